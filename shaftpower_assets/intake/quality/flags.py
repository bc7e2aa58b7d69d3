"""Quality flags. Beside a column, `<column>_flag` holds the rule that objects to each cell.

The record keeps every value as received. Each view of it reads `usable(rows)`, and the findings
are `list_flags(rows)`, so that no value is set aside without a finding, or in one view only.
A rule's name is the code of its action, in `messages/findings.toml`.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, SPEEDS
from shaftpower_assets.intake.arrays import runs
from shaftpower_assets.intake.rows import Rows, as_table, base_name, column, concat, take
from shaftpower_assets.intake.values.fuel import by_grade, summed
from shaftpower_assets.messages import say
from shaftpower_assets.units import HOUR

FLAG = "_flag"
# A lasting fault, of which each run of rows is one finding.
_SPELLS = ("frozen sensor", "speed reads zero", "depth less than draft", "speeds disagree")
_SET_ASIDE = (
    *("out of range", "probable typing error", "part exceeds total", "running total"),
    *("fuel does not fit the work", *_SPELLS),
)
_KEPT = ("depth under the keel", "gap", "another voyage's name")
RULES = ("", *_SET_ASIDE, *_KEPT)  # a flag is a place in this list
# A dead sensor would otherwise give a finding for each of a million rows. Rows that were
# replaced are all listed, because nothing else shows that they are gone.
MAX_LISTED = 500
PLACE = ("voyage", "file", "row", "time")


def flag(rows: Rows, rule: str, name: str, faulty: np.ndarray) -> None:
    """Flag cells, in place. A cell that is set aside keeps its first rule."""
    if faulty.any():
        flags = column(rows, name + FLAG, "int8")
        rows[name + FLAG] = np.where(faulty & ~is_set_aside(flags), RULES.index(rule), flags)


def out_of_range(name: str, values: np.ndarray) -> np.ndarray:
    """By the vocabulary's limits. The name may be a grade's, as `fuel_t:HFO`."""
    low, high = COLUMNS[base_name(name)].limits
    return (values < low) | (values > high)


def is_set_aside(flags: np.ndarray) -> np.ndarray:
    return (flags > 0) & (flags <= len(_SET_ASIDE))


def is_flagged(rows: Rows, rule: str, name: str) -> bool:
    """In any of the rows."""
    return RULES.index(rule) in rows.get(name + FLAG, ())


def usable(rows: Rows) -> Rows:
    """The values without their flags. One that was set aside is a blank, in all its grades."""
    values = {name: own for name, own in rows.items() if not name.endswith(FLAG)}
    for name, own in values.items():
        flags = rows.get(base_name(name) + FLAG)
        if flags is not None and (is_faulty := is_set_aside(flags)).any():
            values[name] = np.where(is_faulty, np.nan, own)
    return values


def list_flags(rows: Rows) -> Iterator[Rows]:
    """A finding for each flag, at the file and row that gave the value, if `rows` know them."""
    for name in [name.removesuffix(FLAG) for name in rows if name.endswith(FLAG)]:
        flags = rows[name + FLAG]
        origins = {key: rows.get(f"{name}_{key}", rows[key]) for key in PLACE if key in rows}
        for code in np.unique(flags[flags > 0]):
            rule = RULES[code]
            is_listed = flags == code
            if rule in _SPELLS:
                is_listed[1:] &= ~is_listed[:-1] | (rows["voyage"][1:] != rows["voyage"][:-1])
            at = np.flatnonzero(is_listed)
            # Each voyage has `MAX_LISTED` findings of its own.
            for part in runs(rows["voyage"][at]) if len(at) > MAX_LISTED else [slice(None)]:
                shown = _shown(rows, rule, name, at[part])
                yield listed(rule, name, take(origins, at[part]), shown)


def _shown(rows: Rows, rule: str, name: str, at: np.ndarray) -> np.ndarray | list[str]:
    if rule == "gap":
        return [f"{gap / HOUR:.1f} h" for gap in rows["time"][at] - rows["time"][at - 1]]
    if rule == "speeds disagree":
        ratios = pd.Series(rows[name]).div(rows[SPEEDS[1]]).groupby(rows["voyage"]).median()
        return [f"{ratio:.2f} × {SPEEDS[1]}" for ratio in ratios[rows["voyage"][at]]]
    if name == "voyage":
        return rows["label"][at]
    return (summed(rows, name) if by_grade(rows, name) else rows[name])[at]


def listed(rule: str, field: str, place: Rows, values: Sequence | np.ndarray) -> Rows:
    """One finding for each value. The columns of `place` say where each is."""
    most = len(values) if rule == "corrected" else MAX_LISTED
    texts = [f"{v:.10g}" if isinstance(v, float) else str(v)[:200] for v in values[:most]]
    if len(values) > most:
        texts[-1] = str(say("record.and_more", value=texts[-1], more=len(values) - most))
    said = {"field": field, "value": texts, "rule": rule, "action": str(say(f"findings.{rule}"))}
    return take(place, slice(most)) | {n: np.full(len(texts), said[n], object) for n in said}


def gather(findings: Iterable[Rows], place: Sequence[str] = PLACE) -> pd.DataFrame:
    """Findings as one table, which has its columns even when it is empty."""
    names = [*place, "field", "value", "rule", "action"]
    if parts := [{name: own[name] for name in names} for own in findings if len(own["time"])]:
        return as_table(concat(parts))
    return pd.DataFrame(np.empty((0, len(names)), object), columns=names)
