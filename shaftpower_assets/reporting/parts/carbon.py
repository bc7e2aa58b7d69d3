"""Carbon intensity: each year's rating, and the outlook."""

from typing import Any

import pandas as pd

from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import heading, listing, number
from shaftpower_assets.performance.carbon.intensity import AS_NOW, FEWEST_DAYS, CarbonIntensity
from shaftpower_assets.performance.carbon.rules import POOR_RATINGS, RATINGS
from shaftpower_assets.reporting.parts.part import Card, Part, Section, TextColumn, TextTable
from shaftpower_assets.reporting.summary import Action

_MOODS = {"A": "fine", "B": "fine", "D": "watch", "E": "clean"}
_COLUMNS: dict[str, TextColumn | str] = {
    "year": TextColumn("Year", word=str),
    "scenario": TextColumn("From now on", word=heading),
    "distance_nm": "Miles",
    "co2_t": "CO₂, t",
    "attained": TextColumn("Attained", number, 2),
    "required": TextColumn("Required", number, 2),
    "rating": TextColumn("Rating", str),
    "best_rating": TextColumn("At best, if certified", str),
    "days": "Days covered",
    "days_in_port": "In port or manoeuvring",
}


@Section("carbon", "Carbon intensity", "Decisions", 60)
def carbon_part(carbon: CarbonIntensity) -> Part:
    limits = zip(RATINGS[1:], carbon.limits, strict=True)
    shown = {
        "years": TextTable.of(carbon.years.rename(columns={"note": "remark"})[::-1], _COLUMNS),
        "outlook": TextTable.of(carbon.outlook.replace(AS_NOW, "no change"), _COLUMNS),
        "limits": listing(f"{rating} from {limit:.0%}" for rating, limit in limits),
    }
    if not (rated := carbon.years.dropna(subset="rating").to_dict("records")):
        return Part(say("carbon.unrated", notes=carbon.notes[max(carbon.notes)]), shown=shown)

    # A new year takes the last one's place once it has enough days, or as many.
    year: Any = max(rated, key=lambda one: (min(one["days"], FEWEST_DAYS), one["year"]))
    ahead = _ratings_ahead(year, carbon.outlook)
    text = [say("carbon.attained", **year)]
    if year["best_rating"] in set(RATINGS) - {year["rating"]}:
        text.append(say("carbon.at_best", **year))
    text += [say("carbon.ahead", **one) for one in ahead] + _remedy(carbon.outlook)
    reasons = [say("carbon.task_rated", **year)] if year["rating"] in POOR_RATINGS else []
    reasons += [say("carbon.task_ahead", **one) for one in ahead if one["rating"] in POOR_RATINGS]
    title = say("carbon.title", **year)
    figure = say("carbon.rating", **year)
    card = Card(title, figure, say("common.text", text=text), _MOODS.get(year["rating"], ""))
    actions = [Action("carbon", say("carbon.task"), reason) for reason in reasons[:1]]
    summary = {"carbon_year": year["year"], "carbon_rating": year["rating"]}
    finding = say("carbon.finding", **year)
    return Part(finding, shown=shown, cards=[card], actions=actions, summary=summary)


def _ratings_ahead(year: dict[str, Any], outlook: pd.DataFrame) -> list[dict[str, Any]]:
    """The next year's, and this year's if it will change. Without an outlook, the CII holds."""
    as_now = outlook.loc[outlook["scenario"] == AS_NOW, ["year", "rating"]].to_dict("records")
    ahead = as_now or [{"year": year["year"] + 1, "rating": year["next_year_rating"]}]
    known = {"year": year["year"], "rating": year["rating"]}
    return [one for one in ahead if pd.notna(one["rating"]) and one != known]


def _remedy(outlook: pd.DataFrame) -> list[Message]:
    """The first change that improves the rating of the outlook's last year."""
    last = outlook[outlook["year"] == outlook["year"].max()].dropna(subset="rating")
    ratings = dict(zip(last["scenario"], last["rating"], strict=True))
    better = [(way, rating) for way, rating in ratings.items() if rating < ratings[AS_NOW]]
    return [say("carbon.better", way=heading(way), rating=rating) for way, rating in better[:1]]
