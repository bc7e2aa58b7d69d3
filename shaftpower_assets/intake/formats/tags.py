"""A row for each time and tag, as loggers' databases export, turned into a column for each tag."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shaftpower_assets.columns import POWER, SPEEDS
from shaftpower_assets.intake.columns.headers import meaning
from shaftpower_assets.intake.columns.mapping import find_header
from shaftpower_assets.intake.columns.words import plain
from shaftpower_assets.intake.formats.headings import distinct, names_time, sense_of
from shaftpower_assets.intake.formats.raw_table import AsText, Cells, RawTable, factorize
from shaftpower_assets.intake.inbox import Refused, check_limit
from shaftpower_assets.messages import say

_TAG = r"(data)?(tag|signal|channel|parameter|variable|sensor|metric|measurement|item|field|key|)"
_TAG += "(name|id)?"
_VALUE = r"(tag|signal|sensor|measured|numeric)?(value|val|reading)"
_UNIT = r"units?|uom"


def by_tag(table: RawTable, declared: tuple[str, str] | None) -> RawTable:
    """The table with a column for each tag; or as it is, if it has no tags and values."""
    tag, value = (_named(pattern, table.headers) for pattern in (_TAG, _VALUE))
    if declared:
        tag, value = (find_header(header, table.headers) for header in declared)
        if not (tag and value):
            raise Refused(say("formats.no_tags", headers=declared))
    unit = _named(_UNIT, table.headers)
    others = [header for header in table.headers if header not in (tag, value, unit)]
    is_report = not declared and {POWER, *SPEEDS}.intersection(map(sense_of, others))
    if is_report or not (tag and value and others):
        return table
    keys = list(filter(meaning, others)) if any(map(names_time, others)) else others
    cells = table.read([*keys, tag, *filter(None, [unit])], [value])
    tags = pc.utf8_trim_whitespace(cells[tag])
    if unit:
        units = pc.utf8_trim_whitespace(cells[unit])
        tags = pc.binary_join_element_wise(tags, " [", units, "]", "")
    names, codes = factorize(tags, "NFC")
    check_limit(len(names), "columns")
    headers = distinct([*keys, *(name.removesuffix(" []") for name in names)])
    labels = pa.table(cells.data).select(keys).to_pandas()
    moments = labels.groupby(keys, sort=False).ngroup().to_numpy()
    is_repeat = pd.Index(moments * len(names) + codes).duplicated()

    def read(as_text: AsText) -> Cells:
        """A tag given twice for one time makes a second row, which then corrects the first."""
        wanted = {h: headers.index(h) - len(keys) for h in as_text if h not in keys}
        is_second = is_repeat & np.isin(codes, list(wanted.values()))
        versions = 2 * moments + is_second
        _, firsts, row_of = np.unique(versions, return_index=True, return_inverse=True)
        check_limit(len(firsts) * len(wanted), "tag_cells")
        order = np.argsort(firsts)

        def column(header: str) -> pa.ChunkedArray:
            if header in keys:
                return cells[header].take(firsts[order])
            at = np.flatnonzero(codes == wanted[header])
            places = np.full(len(firsts), -1)
            places[row_of[at]] = at
            # A second row keeps the first one's other tags.
            places = np.where(is_second[firsts] & (places < 0), np.roll(places, 1), places)[order]
            taken = cells[value].take(pa.array(places, mask=places < 0))
            is_text = as_text[header] or taken.type == pa.string()
            return taken.cast(pa.string()).fill_null("") if is_text else taken

        return Cells({h: column(h) for h in as_text}, cells.lines[firsts[order]], cells.ragged)

    note = say("formats.tags", header=tag)
    return RawTable(headers, read, table.delimiter, (note,), has_tags=True)


def _named(pattern: str, headers: list[str]) -> str | None:
    return next((h for h in headers if plain(h) and re.fullmatch(pattern, plain(h))), None)
