"""Consoles that print users' text as it is, never as markup."""

from rich.console import Console


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str, *, stderr: bool = False) -> None:
    """Print a line unwrapped, so that paths can be clicked and copied."""
    console(stderr=stderr).print(text, soft_wrap=True)
