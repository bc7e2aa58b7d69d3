"""Everything that a vessel's report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.intake.inventory import InboxFile, VesselIntake
from shaftpower_assets.intake.operations.periods import Operations
from shaftpower_assets.intake.weather.sources import WeatherTables
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.evaluation.splits import driven
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.fuel.consumption import Consumption, find_consumption
from shaftpower_assets.performance.fuel.sfoc import metered_runs
from shaftpower_assets.settings.ship import Fuel, Particulars
from shaftpower_assets.settings.vessel import VesselSettings

# What is averaged over each operating period.
WEATHER = ["wind_speed_ms", "wave_height_m", "swell_height_m", "current_along_kn"]

# A ballast draft is about half to two thirds of a laden one. A narrower range is one loading.
_BALLAST_SHARE = 0.75
# A liner, which sails at every draft, has more of its days in the middle third of that range.
_PART_LOADED_SHARE = 0.15
# On a scale from the ballast draft (0) to the laden one (1), the drafts that contradict a flag.
# It is lopsided because a part cargo is laden, and heavy ballast is ballast.
_TOO_LIGHT_FOR_LADEN = 0.1
_TOO_DEEP_FOR_BALLAST = 0.75
_DISTINCT_DRAFTS_M = 1.0  # a ship whose two drafts are closer cannot be checked by them


@dataclass(frozen=True, kw_only=True)
class VesselResults:
    """One vessel's stored results. A table with nothing in it may have no columns either."""

    vessel: str
    settings: VesselSettings
    intake: VesselIntake
    input_files: Sequence[InboxFile] = ()
    notes: Sequence[Message] = ()  # assumptions about the vessel, besides those in `intake`
    voyage_notes: Mapping[str, Sequence[Message]] = field(default_factory=dict)  # and about each

    raw: pd.DataFrame  # every voyage's rows as received, with their flags
    table: pd.DataFrame  # every voyage's engineered rows
    accounting: pd.DataFrame  # voyage, outcome, rows
    findings: pd.DataFrame  # voyage, file, row, time, field, value, rule, action
    operations: Operations = field(default_factory=Operations)  # fuel, miles and hours as reported
    weather: WeatherTables = field(default_factory=WeatherTables)

    model: PowerModel | None = None
    no_model_reason: Message | None = None
    model_is_stale: bool = False  # fitted before the latest rows arrived
    shap: pd.DataFrame | None = None  # the model's attribution of `table`, row for row
    search: pd.DataFrame = field(default_factory=pd.DataFrame)
    held_out: pd.DataFrame = field(default_factory=pd.DataFrame)

    # Of the vessel's model and the voyages' own, with a voyage column.
    metrics: pd.DataFrame = field(default_factory=pd.DataFrame)
    feature_ranks: pd.DataFrame = field(default_factory=pd.DataFrame)
    factor_ranks: pd.DataFrame = field(default_factory=pd.DataFrame)

    voyages_without_model: Mapping[str, Message] = field(default_factory=dict)  # and the reason
    left_out: Sequence[tuple[str, Message]] = ()  # a voyage or file, and the reason

    @property
    def law(self) -> PowerLaw | None:
        """The model's physics. The paper's trees have none."""
        return self.model.law if self.model else None

    @cached_property
    def current_law(self) -> PowerLaw:
        """`law`, with the hull and meters that the latest rows show. Without it, a new fit."""
        if self.law and not self.model_is_stale:
            return self.law
        # Only now: they load numba, which `plan` must not wait for.
        from shaftpower_assets.models.law.fitting import fit_ship_law, updated_law
        from shaftpower_assets.models.law.robust_fit import one_blas_thread
        from shaftpower_assets.models.standard import record_of

        if not driven(self.table).any():
            raise NotEnoughData(say("hull.no_rows"))
        record = record_of(self.table, self.intake.events, self.intake.trials)
        with one_blas_thread():
            return updated_law(self.law, record) if self.law else fit_ship_law(record)[0]

    @property
    def current_model(self) -> PowerModel | None:
        """For what looks ahead. `model` is for what explains the past, as `shap` does."""
        return self.model.with_law(self.current_law) if self.model and self.law else self.model

    @cached_property
    def is_fitted(self) -> np.ndarray:
        """Which rows of `table` date from before the last refit.

        The paper's figures show these, so that they are drawn once a refit and not once a report.
        """
        is_fitted = np.ones(len(self.table), bool)
        if self.model_is_stale and len(self.held_out):
            is_fitted = (self.table["time"] <= self.held_out["time"].max()).to_numpy()
        return is_fitted | ~is_fitted.any()

    @cached_property
    def row_periods(self) -> np.ndarray:
        """For each row of `table`, the place of the operating period in which it ends."""
        ends = ordinals(self.operations.periods["time"], "us")
        return ends.searchsorted(ordinals(self.table.get("time", []), "us")).clip(max=len(ends) - 1)

    @cached_property
    def sailed_days(self) -> pd.DataFrame:
        """What both the charter's claims and the description are judged on."""
        from shaftpower_assets.performance.charter.claims import sailed_days  # it imports this

        return sailed_days(self)

    @cached_property
    def loadings(self) -> pd.Series:
        """Of each operating period."""
        return loadings(self.operations.periods, self.settings.ship)

    @cached_property
    def burnt(self) -> pd.DataFrame:
        """`operations.fuel`, with each line's `cost` and its period's `time` and `voyage`."""
        fuel = self.operations.fuel.join(self.operations.periods[["time", "voyage"]], on="period")
        prices = {grade: self.settings.fuel.price(grade) for grade in fuel["grade"].unique()}
        return fuel.assign(cost=fuel["fuel_t"] * fuel["grade"].map(prices).astype(float))

    @cached_property
    def runs(self) -> pd.DataFrame:
        return metered_runs(self)

    @cached_property
    def consumption(self) -> Consumption:
        return find_consumption(self)

    @property
    def main_engine_fuel(self) -> Fuel:
        """`[fuel]`, with the grade in use, its price, and the SFOC at the usual load."""
        used = self.consumption
        in_use = {"type": used.grade, "price_per_tonne": self.settings.fuel.price(used.grade)}
        sfoc = used.curve and float(used.sfoc_g_per_kwh(used.curve.usual_kw))
        return self.settings.fuel.model_copy(update=in_use | {"sfoc_g_per_kwh": sfoc})


@dataclass(frozen=True)
class OneTable:
    """The base of a result that is a single table. A section asks for it by its own type."""

    rows: pd.DataFrame


def weighted_means(table: pd.DataFrame, weights: Any, by: Any, least: Any = 0) -> pd.DataFrame:
    """Each group's means of its known values, or NaN where their weights sum to under `least`."""
    weights = table.notna().mul(weights, axis=0)
    totals = (table * weights).groupby(by, sort=False).sum()
    known = weights.groupby(by, sort=False).sum()
    return totals / known.where(known.ge(least, axis=0))


def ordinals(times: pd.Series, unit: str) -> np.ndarray:
    """Times or dates as whole units since 1970 in UTC, such as "D" for days or "M" for months."""
    return pd.DatetimeIndex(times).to_numpy(f"datetime64[{unit}]").astype(int)


def loadings(periods: pd.DataFrame, ship: Particulars) -> pd.Series:
    """`laden` or `ballast` for each operating period, or NaN.

    The crew's flag stands unless the draft contradicts it. Without a flag, the nearer of the
    ship's two drafts decides. They are those in `[ship]`, else the medians of the flagged reports,
    else the light and the deep one of a ship that keeps to two.
    """
    draft_m = periods["draft_m"].astype(float)
    stated = periods["loading"].astype(object)
    sailed_m = draft_m[periods["steaming_h"] > 0].dropna()
    light_m, deep_m = sailed_m.quantile([0.1, 0.9])
    is_between = (sailed_m - (light_m + deep_m) / 2).abs() < (deep_m - light_m) / 6
    if not (light_m < _BALLAST_SHARE * deep_m and is_between.mean() < _PART_LOADED_SHARE):
        light_m = deep_m = np.nan
    usual_m = draft_m.groupby(stated).median().dropna()
    laden_m = ship.laden_draft_m or usual_m.get("laden", deep_m)
    ballast_m = ship.ballast_draft_m or usual_m.get("ballast", light_m)
    # A logged day has the flag of the report before it, so it is checked by that draft too.
    draft_m = draft_m.fillna(draft_m.groupby([periods["voyage"], stated]).ffill())
    depth = (draft_m - ballast_m) / (laden_m - ballast_m if laden_m > ballast_m else np.nan)
    by_draft = pd.Series(np.where(depth >= 0.5, "laden", "ballast"), periods.index, object)
    is_plain = (depth < _TOO_LIGHT_FOR_LADEN) | (depth > _TOO_DEEP_FOR_BALLAST)
    is_plain &= laden_m - ballast_m >= _DISTINCT_DRAFTS_M
    return stated.where(stated.notna() & ~is_plain, by_draft.where(depth.notna()))
