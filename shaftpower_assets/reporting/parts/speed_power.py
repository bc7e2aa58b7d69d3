"""The speed-power table: a panel for each draft, with speeds down and Beaufort forces across."""

from collections import defaultdict

import numpy as np
import pandas as pd

from shaftpower_assets.features.derived import water_speed_kn
from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import number
from shaftpower_assets.models.law.level import Z_90
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.speed_power import SpeedPowerTable
from shaftpower_assets.reporting.figures.charts import calm_water_chart
from shaftpower_assets.reporting.figures.gallery import Gallery, sampled
from shaftpower_assets.reporting.parts.part import Part, Section


@Section("speed_power", "Speed and power", "What drives power", 90, rests_on_model=True)
def speed_power_part(results: VesselResults, table: SpeedPowerTable, gallery: Gallery) -> Part:
    cells = table.cells
    if not cells["in_range"].any():
        return Part(say("trade.too_little_sailing"))
    usual = cells.loc[cells["hours"].where(cells["in_range"]).idxmax()]
    margin_kw = (cells["high_kw"] - cells["low_kw"]) / 2
    decimals = -2 if margin_kw.median() > 600 else -1  # no more digits than the intervals can bear
    margins = ["" if np.isnan(kw) else f"±{kw:,.0f}" for kw in margin_kw.round(decimals).tolist()]
    powers = map(number, cells["predicted_kw"].round(decimals).tolist())
    panels: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    columns = (cells[name].tolist() for name in ("draft_m", "speed_kn", "in_range"))
    for draft_m, speed_kn, *cell in zip(*columns, powers, margins, strict=True):
        panels[_draft(draft_m)][f"{speed_kn:g} kn"].append(cell)
    sailed_m = np.unique(cells["draft_m"][cells["in_range"]])
    shown = {
        "panels": {draft: panels[draft] for draft in map(_draft, sailed_m)},
        "usual": _draft(usual["draft_m"]),
        "forces": ["Any wind" if np.isnan(f) else f"Bft {f:g}" for f in cells["beaufort"].unique()],
        "conditions": table.conditions,
    }
    if law := results.law:
        shown["slope"] = say(f"trade.slope_{law.slope.source}", margin=Z_90 * law.slope.sd)
        shown["has_trials"] = has_trials = table.curves["trial_kw"].count() > 0
        rows = sampled(results.table)
        sailed = water_speed_kn(rows), law.true_power_kw(rows)
        chart = calm_water_chart(table.curves, results.intake.trials if has_trials else (), sailed)
        gallery.chart("calm_water_curves", chart)
    return Part(_finding(usual), shown=shown)


def _draft(draft_m: float) -> str:
    return "" if np.isnan(draft_m) else f"{draft_m:g} m"


def _finding(usual: pd.Series) -> Message:
    codes = {"speed_kn": "at_speed", "draft_m": "at_draft", "beaufort": "in_force"}
    known = usual[list(codes)].dropna()
    conditions = [say(f"trade.{codes[name]}", **known[[name]]) for name in known.index]
    return say("trade.commonest", predicted_kw=usual["predicted_kw"], conditions=conditions)
