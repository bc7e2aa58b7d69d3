"""The month's review: totals against earlier months, and why the fuel changed."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import is_missing, number, signed
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.performance.months import MonthlyReview
from shaftpower_assets.reporting.parts.part import Part, Section
from shaftpower_assets.reporting.parts.waterfall import rounded_to_sum
from shaftpower_assets.schemas.months import AMOUNTS, CAUSES, COMPARISONS, MONTHS

SHOWN_MONTHS = 13


@dataclass(frozen=True)
class Review:
    """One row of months.csv, as the `review` widget shows it."""

    row: dict[str, Any]  # with its `currency`

    @property
    def amounts(self) -> list[tuple[str, ...]]:
        money = f"Fuel cost, {self.row['currency']}"
        labels = ("Miles", "All fuel, t", "Main engine, t", money, "CO₂, t")
        lines = []
        for label, name in zip(labels, AMOUNTS, strict=True):
            if not is_missing(self.row[name]):
                at_least = "" if self.row.get(f"has_all_{name}", True) else "≥ "
                changes = (signed(self.row[f"{comparison}_{name}"]) for comparison in COMPARISONS)
                lines.append((label, at_least + number(self.row[name]), *changes))
        return lines

    @property
    def causes(self) -> list[tuple[str, ...]]:
        """Rounded so that each column adds up."""
        columns = []
        for comparison in COMPARISONS:
            tonnes = np.array([self.row[f"{comparison}_{cause}_t"] for cause in CAUSES], float)
            is_blank = [*np.isnan(tonnes), np.isnan(tonnes).all()]
            rounded = np.where(is_blank, np.nan, rounded_to_sum(np.nan_to_num(tonnes), 0))
            columns.append(map(signed, rounded.tolist()))
        return list(zip([*CAUSES, "change in fuel"], *columns, strict=True))


def _month_name(month: str) -> str:
    return f"{date.fromisoformat(f'{month}-01'):%B %Y}"


def monthly_reviews(months: pd.DataFrame, last_day: date | None) -> dict[str, Any]:
    """The latest months' `reviews`, newest first, and the place of the latest that has ended."""
    latest = sorted(set(months["month"]), reverse=True)[:SHOWN_MONTHS]
    reviews: dict[str, list[Review]] = {_month_name(month): [] for month in latest}
    for row in months[months["month"].isin(latest)].to_dict("records"):
        reviews[_month_name(row["month"])].append(Review(row))
    is_running = last_day and f"{last_day + timedelta(days=1):%Y-%m}" == latest[0]
    return {"reviews": reviews, "chosen": int(bool(is_running) and len(latest) > 1)}


@Section("months", "The month's review", "Decisions", 25)
def months_part(results: VesselResults, review: MonthlyReview) -> Part:
    last_day = results.operations.periods["time"].max().date()
    shown = monthly_reviews(review.rows.assign(currency=results.settings.fuel.currency), last_day)
    finding = _finding(list(shown["reviews"].values())[shown["chosen"]][0].row)
    return Part(finding, shown=shown, fleet_rows={MONTHS.name: review.rows})


def _finding(row: dict[str, Any]) -> Message:
    sailed = {"month": _month_name(row["month"]), "miles": row["distance_nm"]}
    if is_missing(fuel_t := row["total_fuel_t"]):
        return say("page.month_without_fuel", **sailed)
    if is_missing(change_t := row["vs_month_total_fuel_t"]):
        return say("page.first_month", fuel_t=fuel_t, **sailed)
    return say("page.month", fuel_t=fuel_t, change_t=change_t, **sailed)
