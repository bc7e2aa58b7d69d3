"""The ship's own specific fuel oil consumption: reported fuel over metered work."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

from shaftpower_assets.columns import POWER
from shaftpower_assets.features.derived import values
from shaftpower_assets.intake.arrays import MAD_TO_SD
from shaftpower_assets.intake.crosscheck.relations import POSSIBLE_MJ_PER_KWH
from shaftpower_assets.models.law.level import Z_90
from shaftpower_assets.models.law.signals import SFOC_EFFECTS, less_effects

if TYPE_CHECKING:
    from shaftpower_assets.performance.inputs import VesselResults

FEWEST_PERIODS = 10
RECENT = pd.Timedelta(days=180)
# In a shorter run, manoeuvring and rounding are too much of the fuel.
SHORTEST_RUN_H = 6.0
_TREND_WINDOW = "91D"
_CURVE_POINTS = 15
_WILD_SDS = 2.5


class SfocCurve(BaseModel, frozen=True):
    """The fuel energy that a kWh at the shaft takes today. It is flat beyond its ends."""

    power_kw: tuple[float, ...]
    mj_per_kwh: tuple[float, ...]
    usual_kw: float
    margin: float = 0.0  # half the 90% interval of a day's, as a share

    def at(self, power_kw: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(power_kw, float), self.power_kw, self.mj_per_kwh)


def delivered_kw(results: "VesselResults", rows: pd.DataFrame) -> np.ndarray:
    """The rows' power without the meter's errors, those that passed included.

    A few weeks of high readings would otherwise flatter the SFOC and the proven power.
    """
    if not results.law or rows.empty:
        return values(rows, POWER)
    return results.current_law.true_power_kw(rows) / results.current_law.passing_meter_gain(rows)


def metered_runs(results: "VesselResults") -> pd.DataFrame:
    """The periods that have both fuel and measured power, with `true_kw` and `mj_per_kwh`."""
    periods = results.operations.periods
    has_both = (periods["fuel_energy_gj"] > 0) & (periods[POWER] > 0)
    columns = ["time", "voyage", "steaming_h", POWER, "fuel_t", "fuel_energy_gj"]
    runs = periods.loc[has_both & (periods["steaming_h"] >= SHORTEST_RUN_H), columns]
    true_kw = delivered_kw(results, runs)
    mj_per_kwh = 1000 * runs["fuel_energy_gj"] / (true_kw * runs["steaming_h"])
    return runs.assign(true_kw=true_kw, mj_per_kwh=mj_per_kwh).reset_index(drop=True)


def possible(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["mj_per_kwh"].between(*POSSIBLE_MJ_PER_KWH)].reset_index(drop=True)


def fit_sfoc(runs: pd.DataFrame) -> SfocCurve | None:
    """The shape by load from the whole record, at the level of its last 180 days.

    The shape comes from changes between reports, so that wear in a year of slow steaming does
    not pass for the effect of load.
    """
    runs = possible(runs)
    if len(runs) < FEWEST_PERIODS:
        return None
    times = runs["time"]
    power_kw = runs["true_kw"].to_numpy(float)
    logs = np.log(runs["mj_per_kwh"].to_numpy(float))
    work = power_kw * runs["steaming_h"]
    usual_kw = np.average(power_kw, weights=runs["steaming_h"])

    def terms(power_kw: np.ndarray) -> np.ndarray:
        return np.log(power_kw / usual_kw)[:, None] ** [1, 2]

    levels, shape = less_effects(logs, terms(power_kw), *SFOC_EFFECTS)
    levels = winsorised(times, levels)
    recent = latest(times)
    today = np.average(np.exp(levels[recent]), weights=work[recent])
    grid_kw = np.linspace(np.quantile(power_kw, 0.01), np.quantile(power_kw, 0.99), _CURVE_POINTS)
    return SfocCurve(
        power_kw=tuple(grid_kw),
        mj_per_kwh=tuple(today * np.exp(terms(grid_kw) @ shape)),
        usual_kw=usual_kw,
        margin=Z_90 * levels[recent].std(),
    )


def latest(times: pd.Series, span: pd.Timedelta = RECENT) -> np.ndarray:
    """Which of these rising times are the recent ones: never fewer than `FEWEST_PERIODS`."""
    is_among_last = np.arange(len(times)) >= len(times) - FEWEST_PERIODS
    return (times > times.max() - span).to_numpy() | is_among_last


def winsorised(times: pd.Series, logs: np.ndarray) -> np.ndarray:
    """The values, with the wild ones drawn in towards their neighbours'."""
    middle = _rolling(times, logs).median()[0].to_numpy()
    reach = _WILD_SDS * MAD_TO_SD * np.median(np.abs(logs - middle))
    return logs.clip(middle - reach, middle + reach)


def trend(times: pd.Series, logs: np.ndarray) -> np.ndarray:
    """The mean of the three months around each time."""
    return _rolling(times, logs).mean()[0].to_numpy()


def _rolling(times: pd.Series, values: np.ndarray) -> "pd.api.typing.Rolling":
    return pd.DataFrame(values, pd.DatetimeIndex(times)).rolling(_TREND_WINDOW, center=True)
