"""Charter claims, with the terms and the days from which the other side can work them again."""

from dataclasses import replace

import pandas as pd

from shaftpower_assets.columns import DOUGLAS_LIMITS_M
from shaftpower_assets.features.catalogue import available
from shaftpower_assets.messages import Message, say
from shaftpower_assets.messages.formats import day, heading, number, signed
from shaftpower_assets.performance.charter.claims import CharterPerformance
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.parts.part import Card, Part, Section, TextColumn, TextTable
from shaftpower_assets.reporting.summary import Action

_LATEST_PASSAGES = 12  # are listed whether or not they have a claim
_PASSAGE: dict[str, TextColumn | str] = {"voyage": "Voyage", "loading": "Loading"}
_FINDINGS: dict[str, TextColumn | str] = _PASSAGE | {
    "evidence": "Evidence",
    "passage_nm": TextColumn("Passage, nm", number, 1),
    "good_weather_hours": TextColumn("Good weather, h", number, 1),
    "good_weather_speed_kn": TextColumn("Its speed, kn", number, 3),
    "good_weather_fuel_t_per_day": TextColumn("Its fuel, t a day", number, 2),
    "hours_lost": TextColumn("Lost, h", number, 1),
    "excess_fuel_t": TextColumn("Excess, t", number, 1),
    "fuel_saved_t": TextColumn("Saved, t", number, 1),
}
_CAUSES: dict[str, TextColumn | str] = _PASSAGE | {
    "passage_h": TextColumn("Took, h", number, 1),
    "shortfall_hours": TextColumn("Over the allowed time", signed, 1),
    "weather_hours": TextColumn("Weather", signed, 1),
    "hull_hours": TextColumn("Hull", signed, 1),
    "other_hours": TextColumn("The rest", signed, 1),
}
_DAYS: dict[str, TextColumn | str] = {
    "time": TextColumn("Up to", lambda time: f"{day(time)} {time:%H:%M}"),
    "loading": "Loading",
    "hours": TextColumn("Hours", number, 2),
    "distance_nm": TextColumn("nm", number, 1),
    "speed_kn": TextColumn("kn", number, 2),
    "fuel_t_per_day": TextColumn("t a day", number, 2),
    "beaufort": "Beaufort",
    "wave_height_m": TextColumn("Sea, m", number, 2),
    "swell_height_m": TextColumn("Swell, m", number, 2),
    "following_current_kn": TextColumn("Current, kn", signed, 2),
    "reason": "Standing",
}


@Section("charter", "Charter claims", "Decisions", 50)
def charter_part(results: VesselResults, charter: CharterPerformance) -> Part:
    fuel = results.main_engine_fuel
    passages = charter.passages[::-1].reset_index(drop=True)
    listed = passages[passages["has_claim"] | (passages.index < _LATEST_PASSAGES)]
    claims = listed.assign(remark=listed["weakness"].map(heading))[listed["has_claim"]]
    days = charter.days[charter.days["voyage"].isin(listed["voyage"]) & (charter.days["hours"] > 0)]
    all_days = TextTable.of(days, _DAYS)  # so that every voyage has the same columns
    by_voyage = days.groupby("voyage", sort=False).indices
    shown = {
        "claims": TextTable.of(claims, _FINDINGS | {"cost": fuel.currency}),
        "others": TextTable.of(listed[~listed["has_claim"]], _FINDINGS),
        "causes": TextTable.of(listed.dropna(subset="weather_hours"), _CAUSES),
        "days": {
            voyage: replace(all_days, rows=[all_days.rows[place] for place in by_voyage[voyage]])
            for voyage in listed["voyage"]
        },
        "most_sea_m": DOUGLAS_LIMITS_M[results.settings.charter.max_douglas],
        "is_over_ground": available(results.operations.periods, ["speed_over_ground_kn"]),
        "price": fuel.price_per_tonne,
    }
    sound, weak = (charter.totals.set_index("evidence").loc[name] for name in ("sound", "weak"))
    figure, finding = _verdict(sound, fuel.currency)
    if weak["claims"]:
        left_out = say("charter.weak_claims", claims=weak["claims"])
        finding = say("common.text", text=[finding, left_out])
    money = None if pd.isna(sound["cost"]) else sound["cost"]
    actions = [Action("charter", say("charter.task"), finding, money)] if sound["claims"] else []
    card = Card("Charter claims", figure, finding, "watch" if actions else "")
    return Part(finding, shown=shown, cards=[card], actions=actions)


def _verdict(sound: pd.Series, currency: str) -> tuple[Message, Message]:
    """The card's figure and the headline, from the total of the sound passages."""
    if not sound["passages"]:
        return say("charter.figure_unjudged"), say("charter.no_evidence")
    if not sound["claims"]:
        return say("charter.figure_none"), say("charter.no_claims", passages=sound["passages"])
    claimed = [name for name in ("hours_lost", "excess_fuel_t") if sound[name]]
    amounts = [say(f"charter.{name}", amount=sound[name]) for name in claimed]
    finding = say("charter.claims", **sound[["claims", "passages"]], amounts=amounts)
    if pd.isna(sound["cost"]):
        return say("charter.figure_claims", claims=sound["claims"]), finding
    return say("charter.figure_money", cost=sound["cost"], currency=currency), finding
