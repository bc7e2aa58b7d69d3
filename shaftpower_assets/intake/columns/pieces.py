"""Values spread over several headers: hours and minutes; degrees, minutes and a hemisphere."""

from dataclasses import replace
from itertools import takewhile

from shaftpower_assets.columns import DURATIONS, POSITION
from shaftpower_assets.intake.columns.reading import CONVENTION, Reading
from shaftpower_assets.intake.columns.words import shortenings, words

# Degrees, minutes and hemisphere, or hours and minutes, may each have a header.
IN_PIECES = {*POSITION, *DURATIONS}
_AXES = {
    "latitude_deg": {"latitude", "ns", "north", "south", "n", "s"},
    "longitude_deg": {"longitude", "ew", "east", "west", "e", "w"},
}
_NO_PIECE, _DEGREES, _MINUTES, _SECONDS, _SIDE = range(5)
_PLACES = {"degrees": _DEGREES, "minutes": _MINUTES, "seconds": _SECONDS}
_HEMISPHERE = {"hemisphere", "hem", "hemi", "direction", "indicator", "sign", "h"}


def with_pieces(readings: list[Reading], headers: list[str], free: list[str]) -> list[Reading]:
    """The readings, each with those of the `free` headers that complete it."""
    readings = [_with_minutes(reading, headers, free) for reading in readings]
    for column in POSITION:
        places = {header: _place(header, column) for header in free}
        named = [h for h in free if places[h] and column.removesuffix("_deg") in words(h)]
        degrees = [Reading(column, (h,), "deg", CONVENTION) for h in named if places[h] == _DEGREES]
        reading = next((other for other in (*readings, *degrees) if other.column == column), None)
        if reading and len(reading.headers) == 1:
            after = headers[headers.index(reading.header) + 1 :]
            pieces = dict.fromkeys([*takewhile(places.get, after), *named])
            rest = sorted((h for h in pieces if places[h] > _DEGREES), key=places.__getitem__)
            readings = [other for other in readings if other is not reading]
            readings.append(replace(reading, headers=(*reading.headers, *rest)))
    return readings


def _place(header: str, column: str) -> int:
    """Which piece of a position a header holds. One with no name may be the hemisphere."""
    axis = column.removesuffix("_deg")
    # Groups above the one that names the axis, such as `Position at noon`, play no part.
    names = [header, *(name for name in shortenings(header) if axis in words(name))]
    said = set(words(names[-1].partition(" #")[0])) - {"position", "ship", "noon", "gps"}
    if not said <= _AXES[column] | _HEMISPHERE | _PLACES.keys() or said == {"direction"}:
        return _NO_PIECE
    unmarked = _DEGREES if said == {axis} else _SIDE
    return next((place for word, place in _PLACES.items() if word in said), unmarked)


def _with_minutes(reading: Reading, headers: list[str], free: list[str]) -> Reading:
    if reading.column not in DURATIONS or len(reading.headers) > 1 or reading.unit != "h":
        return reading
    following = headers[headers.index(reading.header) + 1 :][:1]
    name = set(words(reading.header)) - {"hours", "h", "hh"}
    for header in free:
        rest = set(words(header)) - {"minutes", "mm"}
        if rest != set(words(header)) and (rest == name or (header in following and rest <= name)):
            return replace(reading, headers=(reading.header, header))
    return reading
