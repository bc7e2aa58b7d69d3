"""The progress of a run: a bar for the stage, and under it one for the work within."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich import progress as bars

from shaftpower_assets.cli.terminal import console, echo
from shaftpower_assets.messages import Message
from shaftpower_assets.progress import reported_to

Result = TypeVar("Result")

LOG_EVERY_S = 15  # a file or a pipe shows no bars until they end, so it gets lines


def with_progress(results: Iterator[Result], labels: Sequence[Message]) -> Iterator[Result]:
    """The results, of which there is one for each label."""
    label = bars.TextColumn("{task.description:44}", markup=False)
    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    shown = bars.Progress(*columns, console=console(stderr=True), refresh_per_second=2)
    stage = shown.add_task("", total=len(labels))
    within = shown.add_task("", visible=False)
    logged_s = time.monotonic()

    def show(doing: Message, done: int, total: int) -> None:
        nonlocal logged_s
        shown.update(within, description=f"  {doing}", total=total, completed=done)
        shown.update(within, visible=done < total)
        if not shown.console.is_terminal and time.monotonic() - logged_s > LOG_EVERY_S:
            echo(f"{doing} {done}/{total}", stderr=True)
            logged_s = time.monotonic()

    with shown, reported_to(show):
        for doing in labels:
            shown.update(stage, description=str(doing))
            yield next(results)
            shown.advance(stage)
