"""Each month's totals, and why its fuel differs from an earlier month's."""

import numpy as np
import pandas as pd

from shaftpower_assets.attribution.ranks import factor_terms
from shaftpower_assets.columns import WHOLE_RECORD
from shaftpower_assets.errors import NotEnoughData, Unavailable
from shaftpower_assets.features.derived import Columns, values
from shaftpower_assets.intake.arrays import filled
from shaftpower_assets.performance.hull.results import HullCondition
from shaftpower_assets.performance.inputs import OneTable, VesselResults, ordinals, weighted_means
from shaftpower_assets.performance.operating_totals import OperatingTotals
from shaftpower_assets.schemas.months import AMOUNTS, CAUSES, CHANGES, COMPARISONS, MONTHS

# The model's factors behind each cause. Depth, water and steering count among the rest.
_FACTORS = {
    "speed": ["speed"],
    "loading": ["loading"],
    "weather": ["wind", "waves", "current"],
    "hull": ["hull"],
}
_BY_GRADE = ["co2_t", "total_fuel_cost"]  # a grade of fuel may lack its factor or its price


class MonthlyReview(OneTable):
    """A row for each calendar month."""


def review_months(
    results: VesselResults, totals: OperatingTotals | Unavailable, hull: HullCondition
) -> MonthlyReview:
    """Amounts are sums of days.csv. `speed_loss_pct` is that of the month's last day judged."""
    if isinstance(totals, Unavailable):
        raise NotEnoughData(totals.message)
    days = totals.days
    month = ordinals(days["date"], "M")
    amounts = days[[*AMOUNTS, "hours"]].assign(known_h=days["hours"] * days["total_fuel_known_pct"])
    months = amounts.assign(days=1).groupby(month).sum(min_count=1)
    is_lacking = days[_BY_GRADE].isna() & days[["total_fuel_t"]].notna().to_numpy()
    has_all = ~is_lacking.groupby(month).any()
    months = months.assign(
        month=months.index.to_numpy().astype("datetime64[M]").astype(str),
        total_fuel_known_pct=months["known_h"] / months["hours"],
        t_per_kwh=_t_per_kwh(results),
    ).join([has_all.add_prefix("has_all_"), _sailing(results)])
    if len(hull.series):
        loss_pct = hull.series["speed_loss_pct"]
        months["speed_loss_pct"] = loss_pct.groupby(ordinals(hull.series["date"], "M")).last()
    # A grade without a factor or a price is no saving.
    now = months.select_dtypes("number").assign(**months[_BY_GRADE].where(has_all))
    for prefix, back in COMPARISONS.items():
        before = now.reindex(now.index - back).set_axis(now.index)
        changes = (now - before)[list(AMOUNTS)].join(split_change(now, before))
        months = months.join(changes.add_prefix(f"{prefix}_"))
    return MonthlyReview(months.reindex(columns=MONTHS.required).reset_index(drop=True))


@np.errstate(divide="ignore", invalid="ignore")  # a month may have no miles
def split_change(now: pd.DataFrame, before: pd.DataFrame) -> pd.DataFrame:
    """The change in fuel by cause, in tonnes: the additive log-mean Divisia index (LMDI-I).

    The main engine's modelled fuel is F = D · (P / V) · s, with D the miles, P the model's mean
    power (kW), V the mean speed (kn) and s the tonnes per kWh. A cause that changes ln F by δ is
    charged L(F₁, F₀) · δ, where L is the logarithmic mean. A factor whose mean SHAP value changes
    by Δφ kW changes ln P by Δφ / L(P₁, P₀). The rest has auxiliaries, time in port, and what the
    model does not explain.

    References
    ----------
    B. W. Ang, "The LMDI approach to decomposition analysis: a practical guide", Energy Policy 33
    (2005), 867–871.
    """
    # A month without steady sailing is taken to have been like the other.
    rates = ["predicted_kw", "speed_kn", "t_per_kwh", *_FACTORS]
    old = {name: filled(values(before, name), values(now, name)) for name in rates}
    new = {name: filled(values(now, name), old[name]) for name in rates}
    growth = {name: np.log(new[name] / old[name]) for name in rates}
    mean_kw = _log_mean(old["predicted_kw"], new["predicted_kw"])
    shifts = {name: (new[name] - old[name]) / mean_kw for name in _FACTORS}
    other = growth["predicted_kw"] - np.nansum([*shifts.values()], axis=0)
    shifts["speed"] -= growth["speed_kn"]
    shifts["engine"] = growth["t_per_kwh"]
    old_t, new_t = _engine_fuel_t(before, old), _engine_fuel_t(now, new)
    weight_t = _log_mean(old_t, new_t)
    causes = {cause: weight_t * shift for cause, shift in shifts.items()}
    # As a remainder, which equals L · ln(D₁ / D₀) and holds for a month in port too.
    causes["distance"] = new_t - old_t - (np.nansum([*causes.values()], axis=0) + weight_t * other)
    fuel = "total_fuel_t" if now["total_fuel_t"].count() else "fuel_t"
    change_t = values(now, fuel) - values(before, fuel)
    causes["rest"] = change_t - np.nansum([*causes.values()], axis=0)
    known_t = {f"{name}_t": np.where(np.isnan(change_t), np.nan, causes[name]) for name in CAUSES}
    return pd.DataFrame(known_t, now.index)


def _engine_fuel_t(months: pd.DataFrame, rates: Columns) -> np.ndarray:
    miles = np.nan_to_num(values(months, "distance_nm"))
    return miles * rates["predicted_kw"] / rates["speed_kn"] * rates["t_per_kwh"]


def sum_fleet(months: pd.DataFrame) -> pd.DataFrame:
    """Ships' months, followed by the fleet's. A change counts the ships that have both months."""
    added = months.copy()
    for prefix in COMPARISONS:
        has_total = months[f"{prefix}_total_fuel_t"].notna()
        # The causes must sum to the change in the total.
        added.loc[~has_total, [f"{prefix}_{cause}_t" for cause in CAUSES]] = np.nan
        for name in (f"{prefix}_{amount}" for amount in _BY_GRADE):
            added.loc[has_total & months[name].isna(), name] = np.inf  # which blanks its sum
    sums = added.groupby("month")[[*AMOUNTS, "days", *CHANGES]].sum(min_count=1)
    sums = sums.replace(np.inf, np.nan).reset_index()
    flags = [f"has_all_{name}" for name in _BY_GRADE]
    sums[flags] = months.groupby("month")[flags].all().to_numpy()
    currencies = months.loc[months["total_fuel_cost"].notna(), "currency"].unique()
    if len(currencies) != 1:
        sums[[name for name in sums if name.endswith("cost")]] = np.nan
    fleet = sums.assign(vessel=WHOLE_RECORD, currency=currencies[0] if len(currencies) == 1 else "")
    return pd.concat([months, fleet], ignore_index=True)


def _log_mean(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    return np.where(np.isclose(old, new), old, (old - new) / np.log(old / new))


def _sailing(results: VesselResults) -> pd.DataFrame:
    """Monthly means over the hours of steady sailing. The paper's trees give no causes."""
    rows = results.table.reindex(columns=["speed_kn", "predicted_kw", *_FACTORS])
    if results.law and results.shap is not None:
        terms = factor_terms(results.shap)
        rows["predicted_kw"] = values(results.shap, "predicted_kw")
        for cause, factors in _FACTORS.items():
            rows[cause] = terms.filter(factors).to_numpy().sum(axis=1)
    months = ordinals(results.table.get("time", []), "M")
    return weighted_means(rows, values(results.table, "period_h"), months)


def _t_per_kwh(results: VesselResults) -> pd.Series | float:
    """The main engine's SFOC in each month with fuel and measured power; else the usual one."""
    if (runs := results.runs).empty:
        return (results.settings.fuel.sfoc_g_per_kwh or np.nan) / 1e6
    amounts = runs[["fuel_t"]].assign(kwh=runs["true_kw"] * runs["steaming_h"])
    sums = amounts.groupby(ordinals(runs["time"], "M")).sum()
    return sums["fuel_t"] / sums["kwh"]
