"""The power that the ship needs today, by speed, draft and Beaufort force."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.features import physics
from shaftpower_assets.features.catalogue import REFERENCE_CONDITIONS, available
from shaftpower_assets.features.derived import add_features, values, water_speed_kn
from shaftpower_assets.intake.inventory import TrialPoint
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.schemas.trade import CALM_WATER_CURVES

FORCES = np.arange(9)
MOST_DRAFTS = 9
FEWEST_HOURS = 12  # near a cell, for it to be in range
CELL = ["speed_kn", "draft_m", "beaufort"]
_CURVE_POINTS = 25

WIND_ANGLES_DEG = np.arange(22.5, 360, 45)
AS_USUAL = ("water_depth_m", "sea_temperature_c", "salinity_psu")
# Of speed in a hull's power, in any weather that a ship often meets.
PLAUSIBLE_EXPONENTS = (2.0, 5.0)
_KW = ["predicted_kw", "low_kw", "high_kw"]


@dataclass(frozen=True)
class SpeedPowerTable:
    """In `cells`, draft_m or beaufort is empty for a ship that does not report it."""

    conditions: Message  # what all cells assume
    cells: pd.DataFrame
    curves: pd.DataFrame  # in calm water; empty under `paper`


def tabulate_speed_power(results: VesselResults) -> SpeedPowerTable:
    if (model := results.current_model) is None:
        raise NotEnoughData(say("trade.no_model"))
    table = speed_power_table(model, results.table, results.intake.trials)
    power_kw = table.cells["predicted_kw"]
    table.cells["fuel_t_per_day"] = results.consumption.t_per_day(power_kw)
    table.cells["in_range"] &= power_kw <= results.consumption.proven_kw(results.settings.ship)
    return table


def steady_rows(speed_kn: ArrayLike, draft_m: ArrayLike, beaufort: ArrayLike) -> pd.DataFrame:
    """What-if rows for the physics model, which fills in the rest as the speed-power table states.

    A draft or force of NaN is the usual one. The hull is as on the record's last day, unless a
    `time` column is added.
    """
    speed_kn, draft_m, beaufort = np.broadcast_arrays(np.atleast_1d(speed_kn), draft_m, beaufort)
    wind_ms = physics.beaufort_wind_ms(beaufort)
    return pd.DataFrame({"speed_kn": speed_kn, "draft_m": draft_m, "wind_speed_ms": wind_ms})


def speed_power_table(
    model: PowerModel, table: pd.DataFrame, trials: Sequence[TrialPoint] = ()
) -> SpeedPowerTable:
    """Ask the model about each cell, and say whether the ship has sailed near it."""
    forces = physics.beaufort(values(table, "wind_speed_ms"))
    sailed = table.reindex(columns=CELL).assign(speed_kn=water_speed_kn(table), beaufort=forces)
    axes = {
        "speed_kn": _span(sailed["speed_kn"], step=1),
        "draft_m": _drafts(sailed["draft_m"]),
        "beaufort": FORCES if sailed["beaufort"].notna().any() else np.array([np.nan]),
    }
    cells = pd.MultiIndex.from_product(axes.values(), names=CELL).to_frame(index=False)
    if law := model.law:
        cells = cells.join(model.predict_interval(steady_rows(**cells)))
    else:
        cells = cells.join(_forest_answers(model, cells, table))
    cells["hours"] = _hours_near(axes, sailed, table["period_h"].to_numpy()).ravel()
    cells["in_range"] = (cells["in_range"] >= 0.5) & (cells["hours"] >= FEWEST_HOURS)
    if law is None:
        conditions = say("trade.cells_of_trees")
        return SpeedPowerTable(conditions, _supported(cells), CALM_WATER_CURVES.arranged(None))
    conditions = say("trade.cells_of_physics", day=law.history.end)
    return SpeedPowerTable(conditions, cells, _curves(law, sailed, axes["speed_kn"], trials))


def _span(sailed: pd.Series, step: float) -> np.ndarray:
    """Round values that cover all but the rarest of those sailed."""
    low, high = sailed.quantile([0.01, 0.99]) / step
    return np.arange(max(np.floor(low), 1), np.ceil(high) + 1) * step


def _drafts(sailed_m: pd.Series) -> np.ndarray:
    if sailed_m.isna().all():
        return np.array([np.nan])
    spans = [_span(sailed_m, step) for step in (0.5, 1, 2, 4)]
    return next((span for span in spans if len(span) <= MOST_DRAFTS), spans[-1])


def _hours_near(axes: dict[str, np.ndarray], sailed: pd.DataFrame, hours: np.ndarray) -> np.ndarray:
    """Hours sailed within one step of each cell's speed and draft, at its force."""
    speed, draft, force = (_is_near(sailed[name].to_numpy(), axes[name]) for name in CELL)
    return np.stack([(speed[at].T * hours[at]) @ draft[at] for at in force.T], axis=-1)


def _is_near(sailed: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Rows by points of the axis. An axis of one point, such as an unreported one, takes all."""
    if len(axis) == 1:
        return np.ones((len(sailed), 1), bool)
    return np.abs(sailed[:, None] - axis) < axis[1] - axis[0]


def _curves(
    law: PowerLaw, sailed: pd.DataFrame, speeds_kn: np.ndarray, trials: Sequence[TrialPoint]
) -> pd.DataFrame:
    """Calm-water power today: at the drafts of the trials, or else light and deep."""
    calm = law.calm_water
    spanned_kn = [*speeds_kn, *(trial.speed_kn for trial in trials)]
    drafts_m = np.unique(sailed["draft_m"].quantile([0.1, 0.9]).round(1))
    has_trials = calm.is_from_trials and not np.isnan(drafts_m).all()
    grid_kn = np.linspace(min(spanned_kn), max(spanned_kn), _CURVE_POINTS)
    axes = calm.drafts_m if has_trials else drafts_m, grid_kn
    rows = pd.MultiIndex.from_product(axes, names=["draft_m", "speed_kn"]).to_frame(index=False)
    draft_m, speed_kn = rows.to_numpy().T
    return rows.assign(
        service_kw=law.power_kw(rows.assign(**REFERENCE_CONDITIONS)) / law.sea_margin,
        trial_kw=np.exp(calm.log_power(speed_kn, draft_m)) if has_trials else np.nan,
    )


def _forest_answers(model: PowerModel, cells: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The prediction for each cell, as the mean over the wind's directions."""
    answers = model.predict_interval(add_features(_forest_rows(cells, table)))
    return answers.groupby(answers.index // len(WIND_ANGLES_DEG)).mean()


def _supported(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells, blank where the trees have no rows or their power does not rise with speed."""
    known = cells[cells["in_range"]]
    curves = [known["draft_m"].fillna(0), known["beaufort"].fillna(0)]
    logs = np.log(known[["speed_kn", "predicted_kw"]].clip(lower=1))
    speed, power = (logs - logs.groupby(curves).transform("mean")).to_numpy().T
    weighted = known["hours"].to_numpy() * speed
    exponent = weighted @ power / max(weighted @ speed, 1e-9)
    if not PLAUSIBLE_EXPONENTS[0] <= exponent <= PLAUSIBLE_EXPONENTS[1]:
        raise NotEnoughData(say("trade.implausible_trees", exponent=exponent))
    rises = known["predicted_kw"] >= known["predicted_kw"].groupby(curves).cummax()
    in_range = rises.reindex(cells.index, fill_value=False)
    return cells.assign(**cells[_KW].where(in_range, axis=0), in_range=in_range)


def _forest_rows(cells: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Each cell as rows of a log: one for each wind direction, and all else as is usual."""
    # The paper's predictors depend on the heading, so the rows take in the ship's usual ones.
    headings = pd.Series(values(table, "heading_deg")).quantile(WIND_ANGLES_DEG / 360).to_numpy()
    directions = pd.DataFrame({"heading_deg": headings, "wind_angle_deg": WIND_ANGLES_DEG})
    cells = cells.merge(directions, "cross")
    wind_ms = physics.beaufort_wind_ms(cells["beaufort"])
    true_wind = wind_ms * np.exp(1j * np.radians(cells["wind_angle_deg"]))
    apparent = true_wind + cells["speed_kn"] * physics.KNOT_MS
    trim_m = _usual(values(table, "trim_m"), values(table, "draft_m").round(), cells["draft_m"])
    forces = physics.beaufort(values(table, "wind_speed_ms"))
    rows = cells[directions.columns].assign(
        speed_over_ground_kn=cells["speed_kn"],
        current_speed_ms=0.0,
        current_angle_deg=90.0,
        draft_mean_m=cells["draft_m"],
        draft_fore_m=cells["draft_m"] - trim_m / 2,
        draft_aft_m=cells["draft_m"] + trim_m / 2,
        wind_speed_ms=wind_ms,
        apparent_wind_speed_ms=np.abs(apparent),
        apparent_wind_angle_deg=np.degrees(np.angle(apparent)) % 360,
        wave_height_m=_usual(values(table, "wave_height_m"), forces, cells["beaufort"]),
        wave_angle_deg=cells["wind_angle_deg"],
    )
    if available(table, ["rudder_abs_deg"]):
        rows["rudder_angle_deg"] = table["rudder_abs_deg"].median()
    return rows.assign(**table[available(table, AS_USUAL)].median())


def _usual(measured: np.ndarray, beside: np.ndarray, wanted: pd.Series) -> np.ndarray:
    """The median of what was measured beside each wanted value."""
    medians = pd.Series(measured).groupby(beside).median().dropna()
    if medians.empty:
        return np.full(len(wanted), pd.Series(measured).median())
    return np.interp(wanted, medians.index, medians)
