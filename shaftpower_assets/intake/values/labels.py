"""A file's columns of text: ships, voyages, kinds of report, loading and grades of fuel."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.fuels import grade_name
from shaftpower_assets.intake.columns.reading import Reading
from shaftpower_assets.intake.columns.words import plain
from shaftpower_assets.intake.formats.raw_table import Cells, factorize
from shaftpower_assets.intake.values.numbers import BLANKS
from shaftpower_assets.settings.sources import Source

_LOADINGS = {
    "laden": r"l|ldn|laden|loaded|load|cargo|(part(ly|ial|ially)?|full(y)?)(laden|loaded|load)",
    "ballast": r"b|bal|blst|bal+ast|(in|heavy|light|normal)ballast|light|empty",
}
PURPOSES = {
    "cargo": "cargo|load|disch|passenger|pax|embark|commercial",
    "bunkers": "bunker|fuel",
    "stores": "store|suppl|provision",
    "crew": "crew",
    "repair": "repair",
    "dry_dock": "dock",
    "shelter": "shelter",
    "distress": "distress",
    "rescue": "rescue",
    "ship_to_ship": "^sts|shiptoship",
    "transit": "canal|transit",
    "waiting": "anchor|wait|orders",
}
_YES, _NO = ("true", "yes", "y", "1"), ("false", "no", "n", "0")


def read_labels(cells: pa.ChunkedArray) -> pd.Categorical:
    """Names as they are written, less surrounding spaces."""
    names, places = factorize(cells, "NFC")
    if all(re.fullmatch(r"(\d+\.0)?", name) for name in names):
        # An export turns whole numbers into 7.0 as soon as their column has a blank.
        names = [name.removesuffix(".0") for name in names]
    return pd.Categorical([None if n.casefold() in BLANKS else n for n in names]).take(places)


def labels_of(readings: Mapping[str, Reading], cells: Cells, source: Source) -> dict[str, Any]:
    named = [r for r in readings.values() if r.column not in ("time", "date", "time_zone")]
    read = {reading.column: read_labels(cells[reading.header]) for reading in named}
    renamed = f"{WHOLE_RECORD} (voyage)"  # or it would be taken for the results' whole record
    if "voyage" in read and renamed not in read["voyage"].categories:
        read["voyage"] = read["voyage"].rename_categories({WHOLE_RECORD: renamed})
    if (types := read.pop("report_type", None)) is not None:
        for event in ("departure", "arrival"):
            codes = {plain(code) for code in getattr(source, event)}
            read[f"is_{event}"] = types.isin([t for t in types.categories if plain(t) in codes])
    renamings: dict[str, Callable[[str], str | None]] = {
        "loading": lambda text: _loading(plain(text), plain(readings["loading"].header)),
        "fuel_type": grade_name,
        "call_purpose": call_purpose,
    }
    for name in renamings.keys() & read.keys():
        names = pd.Series([*map(renamings[name], read[name].categories), None], dtype="str")
        read[name] = pd.Categorical(names).take(read[name].codes)
    return read


def call_purpose(text: str) -> str | None:
    """Why a ship called at a port. Any work of cargo outranks what else was done there."""
    fitting = (name for name, signs in PURPOSES.items() if re.search(signs, plain(text)))
    return next(fitting, None)


def _loading(text: str, header: str) -> str | None:
    """A flag that is true or false is about whichever of the two its header names."""
    if text in _YES + _NO and ("laden" in header) != ("last" in header):
        return "laden" if (text in _YES) == ("laden" in header) else "ballast"
    return next((name for name, words in _LOADINGS.items() if re.fullmatch(words, text)), None)
