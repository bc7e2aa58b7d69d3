"""For each voyage whose factors rank unusually, the conditions that differed."""

import numpy as np
import pandas as pd

from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features.catalogue import STANDARD_PREDICTORS, available
from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.bridge import as_lines
from shaftpower_assets.performance.inputs import OneTable, VesselResults
from shaftpower_assets.schemas.ranks import RANK_SHIFTS

SMALLEST_SHIFT = 2  # places; neighbours swap all the time
NOTABLE_CHANGE = 0.1  # as a share of the whole record's figure


class RankShifts(OneTable):
    """A row for each voyage and factor that ranks unusually."""


def find_rank_shifts(results: VesselResults) -> RankShifts:
    """A row for each factor whose rank on a voyage is clearly not its rank over the whole record.

    Ranks are the vessel model's, which share one reference. An attribution grows when its
    condition sits far from the ship's usual value or varies widely, so both are compared.
    """
    if results.factor_ranks.empty:
        raise NotEnoughData(say("page.no_ranks"))
    ranks = results.factor_ranks[results.factor_ranks["basis"] == "vessel_model"]
    usual = ranks[ranks["voyage"] == WHOLE_RECORD]
    shifts = ranks.merge(usual, on="factor", suffixes=("", "_usual"))
    shifts = shifts.rename(columns={"rank_usual": "usual_rank"})
    has_moved = (shifts["rank"] - shifts["usual_rank"]).abs() >= SMALLEST_SHIFT
    is_doubtful = shifts["usual_rank"].between(shifts["rank_low"], shifts["rank_high"])
    if (shifts := shifts[has_moved & ~is_doubtful]).empty:
        return RankShifts(RANK_SHIFTS.arranged(None))
    candidates = shifts.merge(_conditions(results.table), on=["voyage", "factor"], how="left")
    # Distance from the usual value, as a ratio to the record's own: above 1 lifts a rank.
    offset = candidates["voyage_mean"] - candidates["usual_mean"]
    ratio = np.hypot(offset, candidates["voyage_sd"]) / candidates["usual_sd"]
    candidates["evidence"] = np.sign(candidates["usual_rank"] - candidates["rank"]) * (ratio - 1)
    best = candidates.sort_values("evidence", ascending=False, kind="stable")
    best = best.drop_duplicates(["voyage", "factor"]).sort_index(ignore_index=True)
    wordings = pd.DataFrame(map(_wording, best.to_dict("records")))
    return RankShifts(best.join(wordings)[RANK_SHIFTS.required])


def _conditions(table: pd.DataFrame) -> pd.DataFrame:
    """Each voyage's mean and spread of each condition, beside the whole record's."""
    rows = table[available(table, STANDARD_PREDICTORS)]
    voyages = rows.groupby(table["voyage"], sort=False)
    about = pd.DataFrame([STANDARD_PREDICTORS[name] for name in rows], rows.columns)
    about = about.assign(usual_mean=rows.mean(), usual_sd=rows.std(ddof=0))
    own = as_lines(voyage_mean=voyages.mean(), voyage_sd=voyages.std(ddof=0))
    return own.join(about.rename(columns={"label": "condition"}), on="line")


def _wording(shift: dict) -> dict[str, str]:
    rose = shift["rank"] < shift["usual_rank"]
    cause = _cause(shift, rose)
    words = {"factor": shift["factor"].capitalize(), "way": "rose" if rose else "fell"}
    finding = say("page.shift", cause=cause, **shift | words)
    return {"finding": str(finding), "cause": cause.code.removeprefix("page.shift_")}


def _cause(shift: dict, rose: bool) -> Message:
    effect_kw = shift["mean_abs_shap_kw"]
    usual_kw = shift["mean_abs_shap_kw_usual"]
    if (effect_kw - usual_kw) * (1 if rose else -1) <= NOTABLE_CHANGE * usual_kw:
        return say("page.shift_of_others", effect_kw=effect_kw, usual_kw=usual_kw)
    if shift["factor"] == "hull":
        state = "cleaner" if shift["mean_shap_kw"] < 0 else "fouled"
        return say(f"page.shift_hull_{state if rose else 'usual'}")
    if np.isnan(shift["voyage_mean"]):
        return say("page.shift_no_readings")
    if not shift["evidence"] > NOTABLE_CHANGE:
        return say("page.shift_unexplained")
    digits = sum(shift["usual_sd"] < limit for limit in (1, 10))  # about two significant figures
    is_of_mean = rose and abs(shift["voyage_mean"] - shift["usual_mean"]) > shift["voyage_sd"] / 2
    keys = ("voyage_mean", "usual_mean") if is_of_mean else ("voyage_sd", "usual_sd")
    own, usual = (f"{shift[key]:.{digits}f} {shift['unit']}".replace(" °", "°") for key in keys)
    code = "page.shift_of_mean" if is_of_mean else "page.shift_of_spread"
    return say(code, condition=shift["condition"].lower(), own=own, usual=usual)
