"""What turns the ship's power and hours into tonnes: as reported, else as it is set."""

from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

from shaftpower_assets.features.derived import values
from shaftpower_assets.fuels import UNKNOWN_GRADE, USUAL_ENERGY_MJ_PER_KG
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.evaluation.intervals import COVERAGE
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.performance.fuel.sfoc import SfocCurve, delivered_kw, fit_sfoc, latest
from shaftpower_assets.settings.ship import Particulars
from shaftpower_assets.settings.vessel import VesselSettings

if TYPE_CHECKING:
    from shaftpower_assets.performance.inputs import VesselResults

_FEWEST_SPANS = 8
_MOST_ROWS = 5000

_AT_SEA_SHARE = 0.9  # of a period's hours
_YEAR = pd.Timedelta(days=365)


class PlanUncertainty(BaseModel, frozen=True):
    """A leg leaves current, depth and waves open, and its days' errors partly cancel.

    The errors follow a two-level variance components model. A share ρ of a day's standard deviation
    lasts, and the rest is independent from day to day, so over n days the relative error is
    √(ρ² + (1 − ρ²)/n) of one day's.
    """

    # A day's interval, as a multiple of the model's for a row of which all is known.
    scale_given_wind: float = 1.0
    scale_without_wind: float = 1.0
    # ρ: of a day's error, what a fortnight leaves. Real ships showed 0.55 to 0.85.
    lasting_share: float = 0.7

    @classmethod
    def of(cls, law: PowerLaw | None, table: pd.DataFrame, held_out: pd.DataFrame) -> Self:
        """From the model's errors on unseen rows, had it known only what a leg states."""
        if law is None or held_out.empty:
            return cls()
        unseen = held_out.iloc[:: len(held_out) // _MOST_ROWS + 1]
        rows = table.merge(unseen[["time", "predicted_kw", "low_kw", "high_kw"]], on="time")
        stated = ["time", "speed_kn", "draft_m"]
        true_kw = law.true_power_kw(rows)
        level = rows["predicted_kw"] / law.power_kw(rows)
        errors_kw = {
            "given_wind": true_kw - level * law.power_kw(rows.filter([*stated, "wind_speed_ms"])),
            "without_wind": true_kw - level * law.power_kw(rows.filter(stated)),
            "margin": (rows["high_kw"] - rows["low_kw"]) / 2,
        }
        errors_kwh = pd.DataFrame(errors_kw).mul(rows["period_h"], axis=0)

        def scales(days: int) -> pd.Series | None:
            sums = errors_kwh.groupby((rows["time"] - rows["time"].min()).dt.days // days).sum()
            sums = sums[sums["margin"] > sums["margin"].median() / 2]
            shares = sums.abs().div(sums["margin"], axis=0)
            return shares.quantile(COVERAGE) if len(sums) >= _FEWEST_SPANS else None

        if (day := scales(days=1)) is None:
            return cls()
        found = {"scale_given_wind": day["given_wind"], "scale_without_wind": day["without_wind"]}
        if (fortnight := scales(days=14)) is not None:
            found["lasting_share"] = min(1, fortnight["given_wind"] / max(day["given_wind"], 1e-9))
        return cls(**found)

    def share_after(self, hours: ArrayLike) -> np.ndarray:
        """The interval of a passage of these hours, as a share of a single day's."""
        lasting = self.lasting_share**2
        return np.sqrt(lasting + (1 - lasting) * 24 / np.maximum(hours, 24))


class Consumption(BaseModel, frozen=True):
    """The ship today. Prices are no part of it."""

    grade: str  # what the main engine has mostly burnt of late
    mj_per_kg: float  # of that grade
    curve: SfocCurve | None  # None without reported fuel or a set SFOC
    is_measured: bool  # the curve is fitted to reports
    auxiliary_t_per_day: dict[str, float]  # by grade: all but the main engine, at sea
    drafts_m: dict[str, float]  # laden and ballast; or deep and light, for a liner
    highest_kw: float  # kept up: the 99.5th percentile of steady sailing
    uncertainty: PlanUncertainty

    def sfoc_g_per_kwh(self, power_kw: ArrayLike) -> np.ndarray:
        if self.curve is None:
            return np.full(np.shape(power_kw), np.nan)
        return 1000 * self.curve.at(power_kw) / self.mj_per_kg

    def t_per_day(self, power_kw: ArrayLike) -> np.ndarray:
        """The main engine's."""
        return np.multiply(power_kw, self.sfoc_g_per_kwh(power_kw)) * 24 / 1e6

    def proven_kw(self, ship: Particulars) -> float:
        """The most power that the ship has kept up and is allowed to use."""
        return min(self.highest_kw, ship.mcr_kw or np.inf)

    def assumptions(self, settings: VesselSettings) -> list[Message]:
        """Where a plan's tonnes and money come from, and the setting that each gap needs."""
        if self.curve is None:
            return [say("plan.needs_sfoc")]
        fuel, hire_per_day = settings.fuel, settings.charter.hire_per_day
        notes = [say("plan.own_sfoc" if self.is_measured else "plan.set_sfoc")]
        if self.grade != UNKNOWN_GRADE:
            notes.append(say("plan.grade", grade=self.grade))
        if not self.auxiliary_t_per_day:
            notes.append(say("plan.needs_auxiliaries"))
        grades = [fuel.grade(name) for name in (self.grade, *self.auxiliary_t_per_day)]
        for name in (grade.name for grade in grades if grade.co2_t_per_t is None):
            code = "plan.needs_type" if name == UNKNOWN_GRADE else "plan.needs_co2"
            notes.append(say(code, grade=name))
        if not all(fuel.price(grade.name) for grade in grades):
            notes.append(say("plan.needs_price"))
        elif hire_per_day is None:
            notes.append(say("plan.needs_hire"))
        else:
            notes.append(say("plan.hire", hire=hire_per_day, currency=fuel.currency))
        return list(dict.fromkeys(notes))


def find_consumption(results: "VesselResults") -> Consumption:
    fuel, burnt = results.settings.fuel, results.burnt
    table = results.table
    grade = fuel.grade(_usual_grade(burnt))
    mj_per_kg = grade.energy_mj_per_kg or USUAL_ENERGY_MJ_PER_KG
    curve = measured = fit_sfoc(results.runs)
    if measured is None and fuel.sfoc_g_per_kwh:
        # The same rule by which power is derived from fuel.
        untyped = mj_per_kg if grade.is_oil else USUAL_ENERGY_MJ_PER_KG
        mj_per_kwh = fuel.sfoc_g_per_kwh / 1000 * (fuel.grade().energy_mj_per_kg or untyped)
        if results.law and results.operations.has_fuel_but_no_power:
            # A step may be the engine's or the fuel's, so tonnes are what the ship now reports.
            mj_per_kwh *= np.exp(results.current_law.states.meter.values[-1])
        curve = SfocCurve(power_kw=(0,), mj_per_kwh=(mj_per_kwh,), usual_kw=0)
    auxiliary = _auxiliary_t_per_day(results, grade.name)
    if not auxiliary and fuel.auxiliary_t_per_day is not None:
        auxiliary = {grade.name: fuel.auxiliary_t_per_day}
    return Consumption(
        grade=grade.name,
        mj_per_kg=mj_per_kg,
        curve=curve,
        is_measured=measured is not None,
        auxiliary_t_per_day=auxiliary,
        drafts_m=_drafts_m(results),
        highest_kw=np.quantile(delivered_kw(results, table), 0.995) if len(table) else 0,
        uncertainty=PlanUncertainty.of(results.law, table, results.held_out),
    )


def _usual_grade(burnt: pd.DataFrame) -> str:
    burnt = burnt[(burnt["consumer"] == "main_engine") & (burnt["grade"] != UNKNOWN_GRADE)]
    if burnt.empty:
        return UNKNOWN_GRADE
    return str(burnt[latest(burnt["time"])].groupby("grade")["fuel_t"].sum().idxmax())


def _auxiliary_t_per_day(results: "VesselResults", usual_grade: str) -> dict[str, float]:
    """Over the last year's whole days at sea, since cargo work and boilers swell a day in port."""
    periods, burnt = results.operations.periods, results.burnt
    beside_t = (periods["total_fuel_t"] - periods["fuel_t"]).fillna(periods["auxiliary_fuel_t"])
    hours = periods["report_h"]
    is_at_sea = (periods["steaming_h"] >= _AT_SEA_SHARE * hours) & (hours > 0) & (beside_t > 0)
    if not is_at_sea.any():
        return {}
    days = periods.index[is_at_sea][latest(periods["time"][is_at_sea], _YEAR)]
    rates = (24 * beside_t / hours)[days]
    t_per_day = np.average(rates.clip(*rates.quantile([0.05, 0.95])), weights=hours[days])
    others = burnt[burnt["period"].isin(days) & (burnt["consumer"] != "main_engine")]
    is_named = (others["consumer"] != "unassigned") & (others["grade"] != UNKNOWN_GRADE)
    by_grade = others.groupby(others["grade"].where(is_named, usual_grade))["fuel_t"].sum()
    # A grade that is a few days' stand-in must not leave every plan without its CO₂ or cost.
    by_grade = by_grade[by_grade >= 0.2 * by_grade.max()]
    return (t_per_day * by_grade / by_grade.sum()).to_dict()


def _drafts_m(results: "VesselResults") -> dict[str, float]:
    periods, ship = results.operations.periods, results.settings.ship
    if np.isnan(sailed_m := values(results.table, "draft_m")).all():
        return {}
    at_sea_m = periods["draft_m"].astype(float).where(periods["steaming_h"] > 0)
    usual_m = at_sea_m.groupby(results.loadings).median().dropna()
    stated = {"laden": ship.laden_draft_m, "ballast": ship.ballast_draft_m}
    drafts_m = {name: given or usual_m.get(name) for name, given in stated.items()}
    if not any(drafts_m.values()):
        drafts_m = dict(zip(("deep", "light"), np.nanquantile(sailed_m, [0.8, 0.2]), strict=True))
    return {name: round(draft_m, 2) for name, draft_m in drafts_m.items() if draft_m}
