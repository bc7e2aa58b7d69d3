"""What a mile cost on each voyage, against the ship's usual mile: a variance analysis.

The crew sets the engine, and the weather, the load and the hull then decide how long a mile takes.
So each factor is charged the hours that it added at that setting, and the energy of those hours.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.ranks import factor_terms
from shaftpower_assets.columns import POWER
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.bridge import as_lines, meter_error_kw
from shaftpower_assets.performance.charter.claims import hull_state
from shaftpower_assets.performance.fuel.costing import physics_model
from shaftpower_assets.performance.hull.results import HullCondition
from shaftpower_assets.performance.inputs import VesselResults

# Where the model's speed is further than this factor from the measured one, the row is at fault.
_OUTLIER_FACTOR = 2.0
# In less sailing than this, one wrong report or one tide would pass for a cause.
_FEWEST_ROWS = 3
_FEWEST_HOURS = 6

# A voyage's fuel is the reports' if they cover this much of its steady sailing.
_REPORTED_SHARE = 0.5


@dataclass(frozen=True)
class VoyageCost:
    """Each voyage's way from the ship's usual mile to its own. All lines sum to `measured`.

    Money and CO₂ rest on `costed_fuel_t`, which may be an estimate. `fuel_t` is only ever what was
    reported, so an estimated voyage has it on its `measured` line alone.
    """

    lines: pd.DataFrame
    excess: pd.DataFrame


def cost_voyages(results: VesselResults, hull: HullCondition) -> VoyageCost:
    """Rows whose fuel is unknown are left out of both sides, so they are no gain and no loss."""
    physics_model(results.model)
    assert results.model
    fuel = _row_fuel(results.table, results.operations.periods)
    table = results.table.loc[fuel.index]
    meter_kw = meter_error_kw(results.model, table)
    rpm = values(table, "shaft_speed_rpm")
    hours = table["period_h"]
    amounts = fuel.assign(
        rows=1,
        hours=hours,
        nm=hours * table["speed_kn"],
        kwh=hours * (table[POWER] - meter_kw.get("meter", 0)),
        meter_kwh=hours * meter_kw.get("meter", 0),
        rpm_h=hours * (rpm > 0),
        revolutions=hours * rpm.clip(min=0),
        fouling_h=-hours * hull_state(hull, table["time"], "speed_loss_pct"),
    )
    sums = amounts.groupby(table["voyage"], sort=False).sum()
    pace = hours_per_nm(results.model, table)
    pace -= np.average(pace, axis=0, weights=amounts["nm"])
    line_h = pace.mul(amounts["nm"], axis=0).groupby(table["voyage"], sort=False).sum()
    line_h, line_kwh = _lines(line_h, sums)
    if meter_kw:
        line_kwh.insert(line_kwh.shape[1] - 1, "meter", sums["meter_kwh"])
    line_t, of_fuel = _fuel_lines(line_kwh, sums, results)

    def totalled(parts: pd.DataFrame) -> pd.DataFrame:
        parts = parts.reindex(columns=line_t.columns, fill_value=0.0)
        return parts.assign(measured=parts.sum(axis=1, skipna=False))

    line_h, line_kwh, line_t = map(totalled, (line_h, line_kwh, line_t))
    whole = results.operations.periods.groupby("voyage")[["report_h", "fuel_t"]].sum(min_count=1)
    whole = whole.reindex(sums.index).astype(float)
    # Time that is not compared stands on both sides, as its fuel does.
    uncompared_h = (whole["report_h"] - sums["hours"]).fillna(0)
    basis = of_fuel["fuel_basis"].astype("str")
    quantities = {
        "kwh_per_nm": line_kwh.div(sums["nm"], axis=0),
        "hours": line_h + np.outer(uncompared_h, line_h.columns.isin(["reference", "measured"])),
        "fuel_t": line_t.where(basis == "reported", axis=0).assign(measured=whole["fuel_t"]),
        "costed_fuel_t": line_t,
        "cost": line_t.mul(of_fuel["cost"], axis=0),
        "engine_co2_t": line_t.mul(of_fuel["co2_t"], axis=0),
        "compared_h": line_h,
        "compared_energy_mwh": line_kwh / 1000,
    }
    lines = as_lines(**quantities).join(sums["nm"].rename("compared_nm"), on="voyage")
    compared_pct = 100 * sums["hours"] / results.table.groupby("voyage")["period_h"].sum()
    excess = _excess(quantities, sums, hull).assign(compared_pct=compared_pct, fuel_basis=basis)
    return VoyageCost(lines.join(basis, on="voyage"), excess.reset_index(names="voyage"))


def hours_per_nm(model: PowerModel, table: pd.DataFrame) -> pd.DataFrame:
    """Each row's pace over the ground, in parts that sum to it.

    `engine_setting` is the pace that the row's power gives in average conditions. Each other
    factor has what it added to that, and `unexplained` has the rest. A factor's hours on a row
    are its column times the row's miles.
    """
    law = physics_model(model)
    measured_kn = table["speed_kn"].to_numpy()
    span = np.array([[1 / _OUTLIER_FACTOR], [_OUTLIER_FACTOR]])
    power_kw = law.true_power_kw(table)
    law_kn = law.speed_kn(table, power_kw).clip(*measured_kn * span)
    added_kw = factor_terms(pd.DataFrame(model.added_kw(table.assign(speed_kn=law_kn))))
    added_kw = added_kw.drop(columns="speed")
    # The factors share the loss as they share the kW, along the chord of the average curve.
    average_kw = law.average_power_kw(law_kn)
    total_kw = added_kw.sum(axis=1).to_numpy()
    total_kw = np.where(np.abs(total_kw) < 1e-3 * average_kw, 1e-3 * average_kw, total_kw)
    pace_per_kw = (1 / law_kn - 1 / law.average_speed_kn(average_kw + total_kw)) / total_kw
    parts = added_kw.mul(pace_per_kw, axis=0).set_axis(table.index)
    setting_kn = law.average_speed_kn(power_kw).clip(*measured_kn * span**2)
    parts.insert(0, "engine_setting", 1 / setting_kn)
    return parts.assign(unexplained=1 / measured_kn - parts.sum(axis=1))


def _lines(line_h: pd.DataFrame, sums: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The hours and kWh of every line, from the hours that each added. `unexplained` is last."""
    usual = sums.sum()
    reference = pd.DataFrame(np.outer(sums["nm"], usual / usual["nm"]), sums.index, sums.columns)
    if "hull" in line_h and usual["fouling_h"] > 0:
        # The hull counts from its reference period, as the advice to clean does.
        line_h["hull"] += reference["fouling_h"]
        line_h.insert(0, "usual_fouling", -reference["fouling_h"])
    # At the voyage's mean power, so that hours lost are always energy lost.
    mean_kw = sums["kwh"] / sums["hours"]
    line_kwh = line_h.mul(mean_kw, axis=0)
    line_kwh["engine_setting"] += reference["hours"] * mean_kw - reference["kwh"]
    _hold_to_rpm(line_h, line_kwh, sums, reference["kwh"])
    for lines, name in ((line_h, "hours"), (line_kwh, "kwh")):
        lines.loc[~_has_causes(sums)] = 0.0
        lines.insert(0, "reference", reference[name])
        lines["unexplained"] += sums[name] - lines.sum(axis=1)
    return line_h, line_kwh


def _hold_to_rpm(
    line_h: pd.DataFrame, line_kwh: pd.DataFrame, sums: pd.DataFrame, reference_kwh: pd.Series
) -> None:
    """Cut the engine setting to what the rpm bears out, in place.

    By the propeller law, a setting changes the energy of a mile as rpm². Power beyond that
    is heavy running or a wrong figure. Heavy running grows with the resistance, so the factors
    take the part that a regression on them explains.
    """
    usual_rpm = sums["revolutions"].sum() / max(sums["rpm_h"].sum(), 1e-9)
    borne_kwh = reference_kwh * ((sums["revolutions"] / sums["rpm_h"] / usual_rpm) ** 2 - 1)
    kept = (borne_kwh / line_kwh["engine_setting"]).clip(0, 1).fillna(1)
    loaded = line_kwh.columns.difference(["engine_setting", "current", "unexplained"])
    resistance_kwh = line_kwh[loaded].sum(axis=1)
    cut_kwh = line_kwh["engine_setting"] * (1 - kept)
    slope = np.clip(resistance_kwh @ cut_kwh / max(resistance_kwh @ resistance_kwh, 1e-9), 0, 1)
    # One percent more energy a mile, spent on speed, wins half a percent of the time.
    for lines, gain in ((line_kwh, 1 + slope), (line_h, 1 - slope / 2)):
        lines["engine_setting"] *= kept
        lines[loaded] *= gain


def _has_causes(sums: pd.DataFrame) -> pd.Series:
    return (sums["rows"] >= _FEWEST_ROWS) & (sums["hours"] >= _FEWEST_HOURS)


def _excess(
    quantities: dict[str, pd.DataFrame], sums: pd.DataFrame, hull: HullCondition
) -> pd.DataFrame:
    """`measured` less `reference`, and the line that added most to that."""
    hours = quantities["compared_h"]
    # A meter's error is no energy, and without fuel, energy stands in for it.
    extra = {
        name: lines["measured"] - lines["reference"] - lines.get("meter", 0)
        for name, lines in quantities.items()
    }
    has_fuel = quantities["costed_fuel_t"]["measured"].notna().all()
    basis = "costed_fuel_t" if has_fuel else "compared_energy_mwh"
    changes = quantities[basis].drop(columns=["reference", "meter", "measured"], errors="ignore")
    changes = changes.rename(columns={"usual_fouling": "hull"}).T.groupby(level=0).sum()
    cause = (changes * np.sign(extra[basis])).idxmax().where(_has_causes(sums))
    # A hull that is in question is no saving, even if it has been worse.
    cause = cause.mask((cause == "hull") & (extra[basis] < 0) & (hull.advice != "fine"))
    return pd.DataFrame(index=sums.index).assign(
        extra_pct=100 * extra[basis] / quantities[basis]["reference"],
        extra_fuel_t=extra["costed_fuel_t"],
        extra_cost=extra["cost"],
        extra_days=extra["compared_h"] / 24,
        extra_energy_mwh=extra["compared_energy_mwh"],
        cause=cause.astype("str"),
        setting_speed_kn=sums["nm"] / (hours["reference"] + hours["engine_setting"]),
        usual_speed_kn=sums["nm"] / hours["reference"],
        has_causes=_has_causes(sums),
    )


def _row_fuel(table: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """The `fuel_t` and `fuel_energy_gj` of each row that is compared.

    A voyage that is mostly reported is compared on those rows alone. Any other is estimated whole.
    """
    rows = _fuel_shares(table, periods)
    is_known = rows["fuel_t"] > 0
    sums_h = pd.DataFrame({"known": table["period_h"] * is_known, "all": table["period_h"]})
    sums_h = sums_h.groupby(table["voyage"]).transform("sum")
    is_reported = sums_h["known"] >= _REPORTED_SHARE * sums_h["all"]
    return rows.where(is_reported)[is_known | ~is_reported]


def _fuel_lines(
    line_kwh: pd.DataFrame, sums: pd.DataFrame, results: VesselResults
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tonnes by voyage and line; and each voyage's `fuel_basis`, and `co2_t` and `cost` a tonne.

    `sums` has the compared rows' `kwh`, `fuel_t` and `fuel_energy_gj`, by voyage.
    """
    consumption = results.consumption
    whole = _reported_fuel(results).reindex(sums.index)
    is_reported = (sums["fuel_t"] > 0) & (whole["fuel_t"] > 0)
    usual = {
        "fuel_energy_gj": consumption.mj_per_kg,
        "co2_t": results.settings.fuel.grade(consumption.grade).co2_t_per_t,
        "cost": results.main_engine_fuel.price_per_tonne,
    }
    per_t = whole[list(usual)].div(whole["fuel_t"], axis=0)
    per_t.loc[~is_reported] = np.array(list(usual.values()), float)
    mj_per_kwh = consumption.curve.at(consumption.curve.usual_kw) if consumption.curve else np.nan
    if is_reported.any():
        reported = sums[is_reported].sum()
        mj_per_kwh = 1000 * reported["fuel_energy_gj"] / reported["kwh"]
    t_per_kwh = mj_per_kwh / per_t.pop("fuel_energy_gj") / 1000

    tonnes = line_kwh.mul(t_per_kwh, axis=0)
    if "meter" in tonnes:
        tonnes["meter"] *= 0  # a wrong reading burns nothing
    # Miles outside steady sailing cannot be compared, so their fuel stands on both sides.
    uncompared_t = whole["fuel_t"] - sums["fuel_t"] - whole["port_t"]
    tonnes["reference"] += uncompared_t.where(is_reported, 0)
    gaps = {
        "engine_efficiency": sums["fuel_t"] - sums["kwh"] * t_per_kwh,
        "other_running": whole["port_t"],
    }
    for line, gap in gaps.items():
        if (gap[is_reported].abs() > 1e-9).any():
            tonnes[line] = gap.where(is_reported, 0)
    basis = pd.Series(np.where(is_reported, "reported", "estimated"), sums.index)
    return tonnes, per_t.assign(fuel_basis=basis.where(t_per_kwh.notna()))


def _fuel_shares(table: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """Each row's share of its period's main-engine fuel: by work, or else by hours."""
    amounts = ["fuel_t", "fuel_energy_gj"]
    if not periods["fuel_t"].count():
        return pd.DataFrame(np.nan, table.index, amounts)
    # Of a day's parts, a voyage's rows keep the longest.
    periods = periods.sort_values(["time", "steaming_h"], ascending=[True, False])
    places = periods["time"].searchsorted(table["time"]).clip(max=len(periods) - 1)
    period = periods[["time", POWER, "steaming_h", "report_h", *amounts]].iloc[places]
    period = period.set_axis(table.index)  # each row's own
    before_h = (period["time"] - table["time"]) / pd.Timedelta(hours=1)
    is_within = before_h.between(0, np.fmax(period["report_h"], 24))
    has_power = period[POWER] > 0
    parts = table["period_h"] * table[POWER].where(has_power, 1) * is_within
    reported = period["steaming_h"] * period[POWER].where(has_power, 1)
    wholes = np.fmax(reported, np.bincount(places, parts)[places])
    return period[amounts].mul(parts / wholes.where(is_within & (wholes > 0)), axis=0)


def _reported_fuel(results: VesselResults) -> pd.DataFrame:
    """The main engine's totals by voyage. One that lacks a grade's factor or price is NaN."""
    periods = results.operations.periods
    by_voyage = results.burnt[results.burnt["consumer"] == "main_engine"].groupby("voyage")
    sums = by_voyage[["fuel_t", "co2_t", "cost"]].sum(skipna=False).astype(float)
    # A departure telegram covers no time, so its fuel is not known to be a stay's.
    port_t = periods["fuel_t"].where((periods["steaming_h"] == 0) & (periods["report_h"] > 0))
    fuelled = periods[["fuel_energy_gj"]].assign(port_t=port_t)
    return sums.join(fuelled.groupby(periods["voyage"]).sum())
