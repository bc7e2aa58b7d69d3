"""Predictions for rows as a file gave them: one for each, with a note on whatever was assumed."""

from collections.abc import Callable
from itertools import compress
from typing import TypeVar

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.ranks import factor_terms
from shaftpower_assets.columns import MEASUREMENTS, POWER
from shaftpower_assets.features.catalogue import HULL_PREDICTORS
from shaftpower_assets.features.derived import add_features, values
from shaftpower_assets.intake.quality.flags import out_of_range
from shaftpower_assets.messages import say
from shaftpower_assets.models.power_model import PowerModel

Remark = TypeVar("Remark")


def predict_rows(model: PowerModel, rows: pd.DataFrame, threads: int = 1) -> pd.DataFrame:
    """The prediction, its interval, `in_range`, each factor's kW, `base_kw`,
    `likely_reading_kw` and a `note`.

    Only speed is needed. A row without one keeps its place, with blanks for the numbers.
    """
    given = [name for name in MEASUREMENTS if name in rows and name != POWER]
    impossible = {n: bad for n in given if (bad := out_of_range(n, values(rows, n))).any()}
    table = add_features(rows.assign(**{n: rows[n].mask(bad) for n, bad in impossible.items()}))
    if "SPEED_VG" in model.predictors:
        # A forest that never met a gap in speed would guess, where the log has the answer.
        table["SPEED_VG"] = table.get("SPEED_VG", table["speed_kn"]).fillna(table["speed_kn"])
    has_speed = table["speed_kn"].notna().to_numpy()
    known = table[has_speed]
    attributions = model.attribute(known, threads)
    numbers = [
        _allowing_for_draft(model, known, threads),
        factor_terms(attributions).add_suffix("_kw"),
        attributions["base_kw"],
        pd.Series(model.likely_reading_kw(known, threads), known.index, name="likely_reading_kw"),
    ]
    result = pd.concat(numbers, axis=1).reindex(table.index)
    result["in_range"] = result["in_range"].eq(True)
    remarks = {
        "model.no_speed": {"speed_kn": ~has_speed},
        "model.impossible": impossible,
        "model.unfamiliar": model.metadata.envelope.unfamiliar(table),
        "model.assumed": {
            name: np.isnan(values(table, name)) & has_speed
            for name in model.predictors
            if name not in HULL_PREDICTORS
        },
    }
    by_name = {(code, name): of for code, names in remarks.items() for name, of in names.items()}
    return result.assign(note=row_notes(by_name, _listed))


def _allowing_for_draft(model: PowerModel, table: pd.DataFrame, threads: int) -> pd.DataFrame:
    """Where the draft is missing, the interval spans all the drafts that the ship has sailed at."""
    result = model.predict_interval(table, threads)
    draft = "draft_m" if model.law else "AvgDraft"
    unknown = table[np.isnan(values(table, draft))]
    for draft_m in model.metadata.envelope.ranges.get(draft, ()):
        at_end = model.predict_interval(unknown.assign(**{draft: draft_m}), threads)
        result["low_kw"] = np.fmin(result["low_kw"], at_end["low_kw"].reindex(result.index))
        result["high_kw"] = np.fmax(result["high_kw"], at_end["high_kw"].reindex(result.index))
    return result


def row_notes(remarks: dict[Remark, np.ndarray], word: Callable[[list[Remark]], str]) -> np.ndarray:
    """Each row's note, from the remarks that apply to it. Each combination is worded once."""
    applies = pd.DataFrame(np.column_stack(list(remarks.values())))
    combination = applies.groupby(list(applies), sort=False).ngroup().to_numpy()
    notes = [word(list(compress(remarks, flags))) for flags in applies.drop_duplicates().to_numpy()]
    return np.array(notes, object)[combination]


def _listed(remarks: list[tuple[str, str]]) -> str:
    """One message for each code, which lists its names."""
    names = {code: ", ".join(n for other, n in remarks if other == code) for code, _ in remarks}
    return "; ".join(str(say(code, names=listed)) for code, listed in names.items())
