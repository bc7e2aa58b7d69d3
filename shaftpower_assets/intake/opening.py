"""A file, paired with the source in vessel.toml that describes it."""

from collections.abc import Iterable
from functools import cache, partial

from shaftpower_assets.intake.columns.headers import LONGEST_HEADER, split_unit
from shaftpower_assets.intake.columns.layouts import LAYOUTS, layout_of
from shaftpower_assets.intake.columns.mapping import find_header
from shaftpower_assets.intake.columns.words import plain
from shaftpower_assets.intake.formats.detection import open_table
from shaftpower_assets.intake.formats.headings import sense_of
from shaftpower_assets.intake.formats.tags import by_tag
from shaftpower_assets.settings.sources import Source, matches
from shaftpower_assets.storage.fingerprint import fingerprint


class OpenFile:
    """A file's `table`, with the `source` and the published `layout` that describe it."""

    def __init__(
        self, content: bytes, name: str, sources: dict[str, Source], expected: Iterable[str] = ()
    ) -> None:
        """`expected` are headers besides the vocabulary's by which the header row is known."""
        candidates = sources_for(name, sources)
        named = (h for entry in candidates.values() for h in (*entry.headers, *(entry.tags or ())))
        knows = cache(partial(_knows, set(map(plain, (*expected, *named))) - {""}))
        own_first = sorted(candidates.values(), key=lambda source: source.inherited)
        table = open_table(content, knows, next((s.sheets for s in own_first if s.sheets), ()))
        self.table = by_tag(table, next((s.tags for s in own_first if s.tags), None))
        ranks = {key: _rank(source, self.table.headers) for key, source in candidates.items()}
        self.source_name = max(filter(ranks.get, ranks), key=ranks.__getitem__, default=None)
        self.source = Source() if self.source_name is None else sources[self.source_name]
        self.layout = layout_of(self.table.headers)
        # The same for files with the same headers.
        self.signature = fingerprint(sorted({plain(h) for h in self.table.headers if h}))


def sources_for(name: str, sources: dict[str, Source]) -> dict[str, Source]:
    """The sources whose patterns fit a file's path."""
    return {key: source for key, source in sources.items() if matches(source.files, name)}


def _knows(declared: set[str], header: str) -> bool:
    if len(header) > LONGEST_HEADER:
        return False
    names = {plain(header), plain(split_unit(header)[0])}
    in_layout = (layout.knows(header) for layout in LAYOUTS.values())
    return bool(sense_of(header) or names & declared) or any(in_layout)


def _rank(source: Source, headers: list[str]) -> tuple[int, ...]:
    """How well a source describes a file with these headers. Empty if it does not apply."""
    found = sum(find_header(header, headers) is not None for header in source.headers)
    fits = found == len(source.headers)
    names_files = source.files != Source().files
    if source.inherited:
        # It may have been written for a file at the top of the inbox, and not for this ship's.
        is_default = any("*" in pattern for pattern in source.files)
        applies = fits and (found > 0 or is_default)
    else:
        # A source with a misspelt header must still apply, or the mistake would go unseen.
        applies = fits or found > 0 or names_files or len(source.headers) == 1
    return (not source.inherited, names_files, found, fits) if applies else ()
