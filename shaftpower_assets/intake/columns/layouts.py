"""Published layouts, whose units and conventions need no settings. See layouts.toml."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from shaftpower_assets.intake.columns.headers import split_unit
from shaftpower_assets.intake.columns.words import plain, shortenings


@dataclass(frozen=True)
class Layout:
    name: str
    marker: str
    entries: Sequence[Sequence[str]]
    momentary: Sequence[str] = ()

    def knows(self, header: str) -> bool:
        return bool(self.entries) and fits("|".join(entry[0] for entry in self.entries), header)


def fits(pattern: str, header: str) -> bool:
    return any(map(re.compile(pattern).fullmatch, _stems(header)))


@lru_cache(maxsize=4096)
def _stems(header: str) -> set[str]:
    return {plain(text) for name in shortenings(header) for text in (name, split_unit(name)[0])}


_FILE = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text("utf-8"))
LAYOUTS = {key: Layout(**fields) for key, fields in _FILE.items()}
OVD = LAYOUTS["ovd"]


def grade_header(header: str, headers: list[str]) -> str | None:
    """The column in which OVD names each row's grade, or bunker delivery note, for this fuel."""
    if not (found := re.fullmatch(r"(\w+?)\d?consumption(o|(?:bdn)?(\d?))", plain(header))):
        return None
    # Boilers and the like have no column of their own, and burn what the auxiliaries do.
    consumers = ["me"] if found[1] == "me" else [found[1], "ae"]
    notes = [f"{consumer}fuelbdn{found[3]}" for consumer in consumers]
    wanted = [f"{found[0]}type"] if found[2] == "o" else notes
    return next((h for name in wanted for h in headers if plain(h) == name), None)


def layout_of(headers: list[str]) -> Layout:
    """Headers in no published layout have one without a name or entries."""
    marked = (layout for layout in LAYOUTS.values() if any(fits(layout.marker, h) for h in headers))
    return next(marked, Layout("", "", ()))
