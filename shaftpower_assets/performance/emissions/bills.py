"""A ship's EU ETS and FuelEU bills, for each leg, voyage and year.

A priced row's `basis` is `reported`, `missing` (days that lack fuel or ports) or `outlook` (days
to come).
"""

from dataclasses import dataclass
from datetime import date
from math import nan

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.fuels import BIOFUELS, GRADES
from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.emissions import pricing, rules
from shaftpower_assets.performance.emissions.coverage import require_size
from shaftpower_assets.performance.emissions.fueleu import compliance, limit_g_per_mj
from shaftpower_assets.performance.emissions.legs import SHARES, cut_legs, ports_of_call, share_out
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.schemas import emissions as schemas
from shaftpower_assets.settings.eu import EuSchemes
from shaftpower_assets.settings.ship import Fuel
from shaftpower_assets.settings.vessel import VesselSettings

_DAY = pd.Timedelta(days=1)
_FEWEST_DAYS = 30  # of trade, for an outlook
_FUEL = ["grade", "consumer"]
_BILLED = ["basis", "leg", "voyage", "year", "fuel_t", *_FUEL, *SHARES]
_AMOUNTS = ["allowances_t", "energy_mj", "balance_t"]


@dataclass(frozen=True)
class EuEmissions:
    legs: pd.DataFrame
    voyages: pd.DataFrame
    ets: pd.DataFrame
    fueleu: pd.DataFrame
    blends: pd.DataFrame
    engine_cost_per_t: float  # both schemes, at the last year's shares, in the fuel's currency
    notes: tuple[Message, ...]


def assess_emissions(results: VesselResults) -> EuEmissions:
    """From all consumers' fuel as reported. Estimates for other days stay out of the bills."""
    settings = results.settings
    periods = results.operations.periods
    if settings.ship.gross_tonnage:  # a small ship is not asked for its calls
        require_size(settings.ship)
    calls = ports_of_call(results)
    require_size(settings.ship)
    if not (periods["total_fuel_t"] > 0).any():
        raise NotEnoughData(say("eu.needs_fuel"))
    first, end = periods["time"].iloc[[0, -1]]
    # A first report on 1 January reaches into the year before, which counts only if the calls do.
    since = max(first - pd.Timedelta(hours=periods["report_h"].iloc[0]), calls[0].arrival)
    start = pd.Timestamp(max(min(first, since).year, rules.PHASE_IN.first_year), 1, 1, tz="UTC")
    if end <= start:
        raise NotEnoughData(say("eu.too_early", year=start.year))
    burns, legs = share_out(results.operations, cut_legs(calls, start, end, settings))
    known = burns[burns["ets_share"].notna()]
    if not known["fuel_t"].sum():
        raise NotEnoughData(say("eu.calls_elsewhere", start=max(start, first), end=end))

    recent = known[known["time"] > known["time"].max() - 365 * _DAY]
    bases = [known.assign(basis="reported"), _missing(known, legs), *_outlook(recent, legs)]
    priced = _priced(pd.concat(bases)[_BILLED], settings)
    billed = priced[priced["basis"] == "reported"]
    fueleu = _fueleu_years(priced, legs, settings.eu)
    legs["fueleu_share"] *= legs["year"] >= rules.REDUCTION_PCT.first_year
    by_leg = legs.join(_totals(burns, billed, ["leg"]))
    by_leg.loc[legs["ets_share"].isna(), _AMOUNTS] = np.nan
    by_voyage = _totals(burns, billed, ["voyage", "year"]).reset_index()
    for table in (by_leg, by_voyage):
        prices_eur = table["year"].map(settings.eu.allowance_price).astype(float)
        table["cost_eur"] = table["allowances_t"] * prices_eur
    return EuEmissions(
        by_leg[schemas.EMISSION_LEGS.required],
        by_voyage[schemas.EU_VOYAGES.required],
        _ets_years(priced, legs, settings.eu),
        fueleu,
        _clearing_blends(fueleu, priced, settings),
        _engine_cost_per_t(recent, (end + 182 * _DAY).year, settings),
        (*_assumed_grades(known, settings.fuel), *pricing.missing_prices(settings, end.year)),
    )


def _missing(known: pd.DataFrame, legs: pd.DataFrame) -> pd.DataFrame:
    """The missing days' fuel in the ship's usual mix. An unknown leg takes the mean shares."""
    mix = known.groupby(_FUEL)["fuel_t"].sum() / known["fuel_t"].sum()
    usual = {name: np.average(known[name], weights=known["fuel_t"]) for name in SHARES}
    gaps = legs.loc[legs["missing_fuel_t"] > 0, ["year", "missing_fuel_t", *SHARES]].fillna(usual)
    gaps = gaps.merge(mix.reset_index(), "cross")
    return gaps.assign(basis="missing", fuel_t=gaps["fuel_t"] * gaps["missing_fuel_t"])


def _outlook(recent: pd.DataFrame, legs: pd.DataFrame) -> list[pd.DataFrame]:
    """The fuel of the rest of the year, if the ship trades as in its last twelve months."""
    year, end = legs[["year", "end"]].iloc[-1]
    days_left = (pd.Timestamp(year + 1, 1, 1, tz="UTC") - end) / _DAY
    days = recent.drop_duplicates(["period", "leg"])["hours"].sum() / 24
    if days < _FEWEST_DAYS or days_left < 1:
        return []
    fuel_t = recent.groupby([*_FUEL, *SHARES])["fuel_t"].sum() * days_left / days
    return [fuel_t.reset_index().assign(basis="outlook", year=year)]


def _priced(burns: pd.DataFrame, settings: VesselSettings) -> pd.DataFrame:
    """A row for each component of each burn, with its allowances and its pro rata balance."""
    keys = [*_FUEL, "year"]
    factors = [
        (grade, consumer, year, limit_g_per_mj(year), *component)
        for grade, consumer, year in burns[keys].drop_duplicates().itertuples(index=False)
        for component in pricing.fuel_factors(grade, consumer, year, settings)
    ]
    rows = burns.merge(pd.DataFrame(factors, columns=[*keys, "limit", *pricing.Factors._fields]))
    rows["fueleu_share"] *= rows["year"] >= rules.REDUCTION_PCT.first_year
    rows["allowances_t"] = rows["fuel_t"] * rows["allowances_t_per_t"] * rows["ets_share"]
    rows["burnt_mj"] = rows["fuel_t"] * rows["energy_mj_per_t"]
    rows["energy_mj"] = rows["burnt_mj"] * rows["fueleu_share"]
    margin_g_per_mj = rows["limit"] - rows["intensity_g_per_mj"]
    return rows.assign(balance_t=rows["energy_mj"] * margin_g_per_mj / 1e6 + 0.0)  # never −0


def _totals(burns: pd.DataFrame, billed: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    unbilled_t = burns["fuel_t"] * burns["ets_share"].isna()
    fuel = burns[keys].assign(total_fuel_t=burns["fuel_t"], unbilled_fuel_t=unbilled_t)
    fuel = fuel.groupby(keys, sort=False, dropna=False).sum()
    return fuel.join(billed.groupby(keys, dropna=False)[_AMOUNTS].sum())


def _engine_cost_per_t(recent: pd.DataFrame, year: int, settings: VesselSettings) -> float:
    engine = recent[recent["consumer"].isin(["main_engine", "unassigned"])]
    cost = 0.0
    for grade, own in engine.groupby("grade"):
        per_t = pricing.cost_per_t(str(grade), "main_engine", year, settings)
        cost += own["fuel_t"] @ own[SHARES] @ per_t
    return float(cost and cost / engine["fuel_t"].sum())


def _assumed_grades(known: pd.DataFrame, fuel: Fuel) -> list[Message]:
    """The covered grades that are no class in law, and whose components are not given."""
    covered = set(known.loc[known["ets_share"] + known["fueleu_share"] > 0, "grade"])
    return [
        say("eu.taken_as", grade=name, taken_as=GRADES[name].taken_as)
        if name in GRADES
        else say("eu.undeclared_blend", grade=name)
        for name in sorted(covered)
        if name not in rules.PATHWAYS and not fuel.components(name)
    ]


def _ets_years(priced: pd.DataFrame, legs: pd.DataFrame, eu: EuSchemes) -> pd.DataFrame:
    billed = (legs["end"] - legs["start"]) / _DAY - legs["days_missing"]
    years = legs[["year", "days_missing"]].assign(days_billed=billed).groupby("year").sum()
    sums = priced.groupby(["year", "basis"])["allowances_t"].sum().unstack()
    sums = sums.reindex(index=years.index, columns=["reported", "missing", "outlook"])
    years["allowances_t"] = sums["reported"].fillna(0)
    years["missing_allowances_t"] = sums["missing"].fillna(0)
    years["outlook_allowances_t"] = years["allowances_t"] + sums["outlook"]
    prices_eur = [eu.allowance_price(year) or nan for year in years.index]
    for prefix in ("", "missing_", "outlook_"):
        years[f"{prefix}cost_eur"] = years[f"{prefix}allowances_t"] * prices_eur
    years["due"] = [date(year + 1, *rules.SURRENDER_MONTH_DAY) for year in years.index]
    return schemas.EU_ETS.arranged(years.reset_index())


def _fueleu_years(priced: pd.DataFrame, legs: pd.DataFrame, eu: EuSchemes) -> pd.DataFrame:
    """A surplus is banked (Art. 20(1)). A deficit is paid, and raises the next year's penalty."""
    lines = []
    banked_t = 0.0
    years_running = 0  # with a penalty
    for year in legs.loc[legs["year"] >= rules.REDUCTION_PCT.first_year, "year"].unique().tolist():
        banked_t = eu.banked_t.get(year, banked_t)
        if_penalised = eu.earlier_penalties.get(year, years_running) + 1
        rows = priced[priced["year"] == year]
        reported, with_missing, outlook = (
            compliance(rows[rows["basis"].isin(["reported", basis])], year, eu.allocation)
            for basis in ("reported", "missing", "outlook")
        )
        penalty_eur = reported.penalty_eur(banked_t, if_penalised)
        years_running = if_penalised if penalty_eur else 0
        line = reported._asdict() | {
            "year": year,
            "balance_t": reported.balance_t,
            "penalty_eur": penalty_eur,
            "banked_t": banked_t,
            "closing_balance_t": reported.balance_t + banked_t,
            "years_running": years_running,
            "days_missing": legs.loc[legs["year"] == year, "days_missing"].sum(),
            "missing_penalty_eur": with_missing.penalty_eur(banked_t, if_penalised) - penalty_eur,
        }
        if (rows["basis"] == "outlook").any():
            line["outlook_balance_t"] = outlook.balance_t + banked_t
            line["outlook_penalty_eur"] = outlook.penalty_eur(banked_t, if_penalised)
        lines.append(line)
        banked_t = max(line["closing_balance_t"], 0) * eu.banking
    return schemas.FUELEU.arranged(pd.DataFrame(lines))


def _clearing_blends(
    fueleu: pd.DataFrame, priced: pd.DataFrame, settings: VesselSettings
) -> pd.DataFrame:
    """The tonnes of each blend in the settings that clear the deficit at a year's end.

    The blend replaces the same energy of the year's chief fuel, on legs that are wholly in scope:
    tonnes = deficit ÷ (the blend's LCV × (the fuel's intensity − the blend's)).
    """
    fuel = settings.fuel
    lines = []
    balances_t = fueleu["outlook_balance_t"].fillna(fueleu["closing_balance_t"])
    for year, balance_t in zip(fueleu["year"], balances_t, strict=True):
        covered = priced[(priced["year"] == year) & (priced["energy_mj"] > 0)]
        if balance_t >= 0 or covered.empty:
            continue
        usual = str(covered.groupby("grade")["energy_mj"].sum().idxmax())
        old = pricing.whole_fuel(usual, "main_engine", year, settings)
        to_come = covered[(covered["basis"] == "outlook") & (covered["grade"] == usual)]
        left_t = to_come["burnt_mj"].sum() / old.energy_mj_per_t
        for blend in _substitutes(usual, fuel):
            new = pricing.whole_fuel(blend, "main_engine", year, settings)
            if new.intensity_g_per_mj < min(old.intensity_g_per_mj, limit_g_per_mj(year)):
                saved_g_per_mj = old.intensity_g_per_mj - new.intensity_g_per_mj
                blend_t = -1e6 * balance_t / (new.energy_mj_per_t * saved_g_per_mj)
                usual_t = blend_t * new.energy_mj_per_t / old.energy_mj_per_t
                cost = blend_t * fuel.prices.get(blend, nan) - usual_t * (fuel.price(usual) or nan)
                saved_t = usual_t * old.allowances_t_per_t - blend_t * new.allowances_t_per_t
                lines.append((year, blend, blend_t, usual, usual_t, left_t, cost, saved_t))
    return pd.DataFrame(lines, columns=schemas.FUELEU_BLENDS.required)


def _substitutes(grade: str, fuel: Fuel) -> list[str]:
    """The blends that the same engine can burn: any oil for an oil, and else the same fuel."""

    def kind(name: str) -> str:
        name = next((part.grade for part in fuel.components(name)), name)
        fossil = BIOFUELS[name].replaces if name in BIOFUELS else name
        return "oil" if fuel.grade(fossil).is_oil else fossil

    return [name for name in fuel.grades if fuel.components(name) and kind(name) == kind(grade)]
