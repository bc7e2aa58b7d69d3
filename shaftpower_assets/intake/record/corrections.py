"""Rows for the same time, settled column by column. The last value to arrive wins.

A row replaces only what its file has columns for. So the engine room's figures complete the
bridge's, and a corrected speed leaves the draft and the fuel as they were.

A row arrives when its values change, not when its file does. So appending to a file, sorting it
or exporting the same rows again never undoes a correction that was made in another file.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.intake.inventory import Extract, Received, outliving, overlap
from shaftpower_assets.intake.pace import LONGEST_REPORT
from shaftpower_assets.intake.record.extracts import ExtractStore
from shaftpower_assets.intake.rows import Rows, base_name, column, concat, take
from shaftpower_assets.storage.blobs import Unreadable
from shaftpower_assets.units import HOUR

JOINED = "joined to another file's rows"
SHORTER_PART = "shorter part of a day"
_ORIGIN = ("time", "file", "row")

_EDITS_REMEMBERED = 10  # of each file


def settle(files: Sequence[tuple[Received, Rows]]) -> tuple[Rows, list[Rows]]:
    """Several files' rows as one table. Each has the file's number as its column `file`.

    Returns:
        One row for each time, in its order, and also the shorter parts of a day. Where a column's
        value comes from another row than the last, `<column>_file` and `<column>_row` say which.
        Then the rows that gave way: their origin, `outcome`, and a `field` and `value` to show.
    """
    # Of rows that arrived together, as a repeated one does with its original, the fuller wins.
    files = sorted(files, key=lambda file: len(file[0].extract.columns))
    rows = concat([part for _, part in files])
    if np.all(rows["time"][1:] > rows["time"][:-1]):
        return rows, []
    arrivals = np.concatenate([_arrivals_of(received, part["row"]) for received, part in files])
    rows = take(rows, np.lexsort((arrivals, rows["time"])))
    follows = np.append(False, rows["time"][1:] == rows["time"][:-1])
    at = np.flatnonzero(follows | np.roll(follows, -1))
    if not len(at):
        return rows, []
    is_copy, is_part = _copies_and_parts(take(rows, at))
    names = sorted(rows.keys() - {*_ORIGIN}, key=lambda name: (name != POWER, name))
    columns_of = {int(part["file"][0]): set(map(base_name, part)) for _, part in files}
    merged = _merge_by_column(rows, at[~is_copy & ~is_part], names, columns_of)
    losses = [(at[is_copy], "duplicate", names[0]), (at[is_part], SHORTER_PART, names[0]), *merged]
    places = np.arange(len(follows))
    rows["is_shorter_part"] = np.isin(places, at[is_part])
    is_lost = np.isin(places, np.concatenate([loss[0] for loss in losses]))
    replaced = [_replaced_rows(rows, *loss) for loss in losses if len(loss[0])]
    return take(rows, ~is_lost | rows["is_shorter_part"]), replaced


def _copies_and_parts(repeats: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Exact copies; and the shorter of one file's reports for a date, whose hours fit in a day."""
    table = pd.DataFrame(repeats, copy=False)
    is_copy = table.drop(columns=["file", "row"]).duplicated(keep="last").to_numpy()
    hours = pd.Series(np.where(is_copy, np.nan, column(repeats, "period_h")))
    days = hours.groupby([repeats["time"], repeats["file"]])
    is_part = (hours < days.transform("max")) & (days.transform("sum") * HOUR <= LONGEST_REPORT)
    return is_copy, is_part.to_numpy()


def _merge_by_column(
    rows: Rows, at: np.ndarray, names: list[str], columns_of: dict[int, set[str]]
) -> Iterator[tuple[np.ndarray, str, str]]:
    """Write each time's values into the last of its rows among `at`.

    Yields the places of the others, with their outcome and the column to show.
    """
    _, firsts, group = np.unique(rows["time"][at], return_index=True, return_inverse=True)
    lasts = np.maximum.reduceat(at, firsts)
    is_open = at != lasts[group]  # it gives way, and has no outcome yet
    is_source = np.zeros(len(at), bool)
    for name in names:
        files = [file for file, columns in columns_of.items() if base_name(name) in columns]
        gives = np.isin(rows["file"][at], files)
        sources = np.maximum.reduceat(np.where(gives, at, -1), firsts)
        sources = np.where(sources < 0, lasts, sources)
        given, final = rows[name][at], rows[name][sources[group]]
        differs = is_open & gives & (given != final) & ~(pd.isna(given) & pd.isna(final))
        yield at[differs], "corrected", name
        is_open &= ~differs
        is_source |= at == sources[group]
        if np.any(sources != lasts):
            rows[name][lasts] = rows[name][sources]
            for place in ("file", "row"):
                rows[f"{base_name(name)}_{place}"] = origins = rows[place].copy()
                origins[lasts] = origins[sources]
    yield at[is_open & is_source], JOINED, names[0]
    yield at[is_open & ~is_source], "duplicate", names[0]


def _replaced_rows(rows: Rows, at: np.ndarray, outcome: str, name: str) -> Rows:
    said = {"outcome": outcome, "field": base_name(name)}
    texts = {label: np.full(len(at), text, object) for label, text in said.items()}
    return {key: rows[key][at] for key in _ORIGIN} | texts | {"value": rows[name][at]}


def receive(
    holdings: Sequence[Received], previous: Sequence[Received], store: ExtractStore
) -> tuple[list[Received], list[Received]]:
    """The holdings with their rows' arrivals, in their order; and what is still remembered."""
    usable = (r for r in previous if not r.removed_on or r.extract.blob_names() <= store.stored)
    known = {earlier.version: earlier for earlier in usable}
    present: list[Received] = []
    for received in holdings:
        if same := known.get(received.version):
            runs = same.row_arrivals
        else:
            runs, edited = _row_arrivals(received, list(known.values()), store)
            known |= {old.version: old.model_copy(update={"was_edited": True}) for old in edited}
        present.append(received.model_copy(update={"row_arrivals": runs}))
        known.setdefault(received.version, present[-1])
    versions = {received.version for received in present}
    gone = [earlier for earlier in known.values() if earlier.version not in versions]
    remembered = {old.version: old for old in (*_with_lost_rows(gone, present), *_edited(gone))}
    return present, outliving(remembered.values())


def _arrivals_of(received: Received, lines: np.ndarray) -> np.ndarray:
    """The arrival of the rows on these lines of the file."""
    starts, arrivals = np.array([(0, received.arrival), *received.row_arrivals]).T
    return arrivals[np.searchsorted(starts, lines, side="right") - 1]


def _row_arrivals(
    new: Received, earlier: Sequence[Received], store: ExtractStore
) -> tuple[tuple[tuple[int, int], ...], list[Received]]:
    """A row that was seen before keeps that arrival. One that its own file changed is new.

    Also gives the versions of its file whose rows it changes.
    """
    rivals = [other for other in earlier if _could_repeat(new.extract, other.extract)]
    if not rivals:
        return (), []
    rows = store.rows(new.extract)
    arrivals = np.full(new.extract.rows, new.arrival)
    unsettled = np.ones(new.extract.rows, bool)
    edited = []
    rivals.sort(key=lambda other: (other.file != new.file, bool(other.removed_on), -other.arrival))
    for other in rivals:
        start, end = other.extract.span
        at = np.flatnonzero(unsettled & (rows["time"] >= start) & (rows["time"] <= end))
        if not len(at):
            continue
        with suppress(Unreadable):
            seen = store.rows(other.extract)
            columns = [name for name in rows if name in seen and name != "row"]
            hashes = _row_hashes(seen, columns)
            is_first = ~hashes.duplicated()
            place = hashes[is_first].get_indexer(_row_hashes(take(rows, at), columns))
            arrivals[at[place >= 0]] = _arrivals_of(other, seen["row"][is_first][place[place >= 0]])
            unsettled[at[place >= 0]] = False
            if other.file == new.file and np.isin(rows["time"][unsettled], seen["time"]).any():
                unsettled &= ~np.isin(rows["time"], seen["time"])
                edited.append(other)
    order = np.argsort(rows["row"])
    starts = order[np.diff(arrivals[order], prepend=new.arrival) != 0]
    runs = zip(rows["row"][starts].tolist(), arrivals[starts].tolist(), strict=True)
    return tuple(runs), edited


def _could_repeat(one: Extract, other: Extract) -> bool:
    are_alike = {one.kind, other.kind} != {"log", "reports"}
    return are_alike and overlap(one.span, other.span) and bool({*one.columns} & {*other.columns})


def _row_hashes(rows: Rows, columns: list[str]) -> pd.Index:
    hashes = np.zeros(len(rows["time"]), "uint64")
    for values in (rows[name] for name in columns):
        if values.dtype.kind == "f":
            # Single precision, because a spreadsheet that saves a file may change the last digits.
            values = filled(values, np.inf).astype("float32") + 0.0
        hashes = 31 * hashes + pd.util.hash_array(values)
    return pd.Index(hashes)


def _with_lost_rows(gone: Sequence[Received], present: Sequence[Received]) -> list[Received]:
    """The fullest earlier version of each file that has gone or shrunk, and may come back."""
    rows_now = {(now.file, now.extract.vessel): now.extract.rows for now in present}
    by_size = sorted(gone, key=lambda old: old.extract.rows)
    fullest = {(old.file, old.extract.vessel): old for old in by_size}
    return [old for name, old in fullest.items() if old.extract.rows > rows_now.get(name, 0)]


def _edited(gone: Sequence[Received]) -> list[Received]:
    """The latest versions with rows that were mended, which the ship's next export may repeat."""
    by_file: dict[str, list[Received]] = defaultdict(list)
    for old in sorted(gone, key=lambda old: old.arrival):
        by_file[old.file] += [old] if old.was_edited else []
    return [old for versions in by_file.values() for old in versions[-_EDITS_REMEMBERED:]]
