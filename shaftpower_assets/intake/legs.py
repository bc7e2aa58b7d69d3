"""The legs of a voyage that is yet to be sailed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shaftpower_assets.columns import COLUMNS, MEASUREMENTS, POWER, SPEEDS, Column
from shaftpower_assets.intake.formats.raw_table import shown_row
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.intake.tables import read_table
from shaftpower_assets.messages import Message, say

LABELS = ("leg", "from", "to", "from_port", "to_port")  # columns that are passed through
_DISTANCE = "distance_nm"
_HOURS = "period_h"
_CURRENT = "following_current_ms"
_ORDERS = [*SPEEDS, POWER, _HOURS]
_COLUMNS = (
    *(Column(name, "text", "A label") for name in LABELS[:3]),
    *(COLUMNS[name] for name in (*LABELS[3:], "loading", _CURRENT)),
    *(COLUMNS[name] for name in MEASUREMENTS if name != _HOURS),
    # A leg, or a sum of legs, is longer than a report.
    *(replace(COLUMNS[name], limits=(0, 100_000)) for name in (_DISTANCE, _HOURS)),
)
_SUM_WORD = r"(?i)\b(?:(?:sub|grand)?totals?|sum)\b"


def read_legs(content: bytes) -> tuple[pd.DataFrame, list[Message]]:
    """The legs in the vocabulary, indexed by line, and notes on what was not used.

    One bad leg refuses the file, because a total without it would be wrong.
    """
    table = read_table(content, _COLUMNS, required=[_DISTANCE])
    legs = table.rows
    table.refuse(legs[_DISTANCE].isna(), "plan.no_distance")
    orders = legs.filter(_ORDERS)
    table.refuse((orders == 0).any(axis=1) & ~(orders > 0).any(axis=1), "plan.zero_order")
    if legs.empty:
        raise Refused(say("plan.no_legs"))
    says_sum = legs.filter(LABELS).apply(lambda text: text.str.contains(_SUM_WORD)).any(axis=1)
    sums = _sum_rows(legs, says_sum.tolist())
    is_wrong_sum = says_sum & orders.isna().all(axis=1) & ~legs.index.isin(sums)
    table.refuse(is_wrong_sum, "plan.wrong_sum")
    notes = [say("plan.sum_row", rows=[shown_row(line) for line in sums])] if sums else []
    notes += [say("plan.unused_columns", headers=table.unused)] if table.unused else []

    legs = legs.assign(**orders.where(orders > 0))
    if _HOURS in legs:
        has_order = legs.filter([*SPEEDS, POWER]).notna().any(axis=1)
        by_hours = legs[_DISTANCE] / legs[_HOURS]
        legs[SPEEDS[0]] = by_hours.mask(has_order, legs.get(SPEEDS[0], np.nan))
    if _CURRENT in legs:
        signed = legs.pop(_CURRENT)
        legs = legs.assign(current_speed_ms=signed.abs(), current_angle_deg=180.0 * (signed < 0))
    return legs.drop(sums), notes


def _sum_rows(legs: pd.DataFrame, is_marked: list[bool]) -> list[int]:
    """The lines whose distance is the sum of the legs above, or of those since a subtotal.

    A real leg can be as long as those before it, so a second sign is needed: a label such as
    "Total"; or in the last row, hours or speeds that add up too, or no other number at all.
    """
    numbers = legs.select_dtypes("number").drop(columns=_DISTANCE)
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    adds_up = (last > 0) & ((last - above.sum()).abs() <= 0.005 * last) & (above.count() > 1)
    is_bare = last.isna().all() and above.count().any()
    is_marked[-1] |= len(legs) > 2 and (adds_up.filter(_ORDERS).any() or is_bare)
    lines = []
    sums_nm = np.zeros(2)  # of all the legs above, and of those since a subtotal
    for line, distance_nm, may_be_sum in zip(legs.index, legs[_DISTANCE], is_marked, strict=True):
        if may_be_sum and np.isclose(sums_nm, distance_nm, rtol=0.005).any():
            lines.append(line)
            sums_nm[1] = 0
        else:
            sums_nm += distance_nm
    return lines
