"""Headers that are not known, but look as if they hold something that matters."""

import re
from collections.abc import Iterable

from shaftpower_assets.columns import OFF_THE_BOW, POWER, SPEEDS
from shaftpower_assets.intake.columns.fuel_headers import NOT_BURNT, fuel_header
from shaftpower_assets.intake.columns.headers import LONGEST_HEADER, split_unit
from shaftpower_assets.intake.columns.units import unit_named
from shaftpower_assets.intake.columns.words import OTHER_ROLE, plain, words

# For each column, in the order of trial: the words that suggest it, and those that add weight.
_SIGNS = {
    "time_zone": (r"(?<!eca )zone(?! temperature)|zd|tz|(time|utc) (\w+ )?offset", ""),
    "vessel": (r"^((ship|hull|imo|mmsi|call ?sign|vsl) ?){1,2}(code|id|number|name|ref)?$", ""),
    "wind_speed_ms": (r"wind|windspeed", "speed|force|true"),
    "swell_height_m": (r"swell(?!.* period)", "height"),
    "wave_height_m": (r"wave(?!.* period)|sea (height|state)", "height"),
    "current_speed_ms": (r"(sea|ocean|water|tidal) current|current (\w+ )?(speed|rate)", "speed"),
    "draft_mean_m": (r"draft|tiefgang|calado", "average|mid"),
    "water_depth_m": (r"depth|sounding|sounder", "water"),
    POWER: (
        r"\w*(power|leistung|puissance|potencia|effekt)\w*|bhp|shp",
        r"shaft|me|welle\w*|prop\w*",
    ),
    SPEEDS[0]: (
        r"\w*(speed|fahrt|geschwindigkeit|vitesse|velocidad|velocity)\w*|sog|stw",
        "ground|gps|sog|ship|actual|average|stw|water|log",
    ),
    "period_h": (
        r"(?=.*\b(hours|time|duration)\b).*\b(steam\w*|sail\w*|sea|run\w*|underway|propelling|"
        r"stop\w*|drift\w*|anchor\w*|me)|hours",
        r"steam\w*|sail\w*|sea|underway|propelling",
    ),
}
# What a flow's header is about if it says direction or angle: by the compass, and off the bow.
_FLOWS = ("wind_speed_ms", "wave_height_m", "swell_height_m", "current_speed_ms")
_DIRECTIONS = dict(zip(_FLOWS, OFF_THE_BOW.items(), strict=True))
_UNIT_SIGNS = {POWER: "power", SPEEDS[0]: "ship speed"}
_SIDES = {"port": "port", "ps": "port", "stbd": "stbd", "starboard": "stbd", "sb": "stbd"}


def resembles(header: str) -> str | None:
    """The column that a header's words or unit suggest."""
    if fuel := fuel_header(header):
        return fuel.column
    said = words(header[:LONGEST_HEADER])
    if OTHER_ROLE.intersection(said):
        return None
    name, unit = split_unit(header[:LONGEST_HEADER])
    for column, (signs, _) in _SIGNS.items():
        if re.search(rf"\b({signs})\b", " ".join(said)):
            if column in _DIRECTIONS and {"direction", "angle", "set"}.intersection(said):
                by_compass, off_the_bow = _DIRECTIONS[column]
                return off_the_bow if "relative" in said or "angle" in said else by_compass
            is_turning = column == SPEEDS[0] and "rpm" in plain(header)
            return None if is_turning or (column in _UNIT_SIGNS and unit == "%") else column
    if re.search(r"fuel|foc|bunkercons|verbrauch|brennstoff|kraftstoff", plain(name)):
        is_mass = not unit or unit_named(unit, "mass")
        return "fuel_t" if is_mass and not NOT_BURNT.intersection(said) else None
    return next((c for c, quantity in _UNIT_SIGNS.items() if unit_named(unit, quantity)), None)


def likeliest_first(column: str, headers: Iterable[str]) -> list[str]:
    """Of headers that resemble a column."""
    weighty = _SIGNS.get(column, ("", "me"))[1]

    def doubt(header: str) -> tuple[int, bool, int]:
        weight = sum(bool(re.fullmatch(weighty, word)) for word in words(header))
        has_unit = bool(unit_named(split_unit(header)[1], _UNIT_SIGNS.get(column, "text")))
        return -weight, not has_unit, len(words(header))

    return sorted(headers, key=doubt)


def shaft_of(header: str) -> str:
    """Which of several engines or shafts a header is about, if it says."""
    shafts = (word for word in words(header) if word in _SIDES or re.fullmatch("[0-9]", word))
    return next((_SIDES.get(word, word) for word in shafts), "")
