"""Which header feeds which column, in which unit; and what has to be asked first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from shaftpower_assets.columns import ACCOUNTS, COLUMNS, FLOW_OF, FUEL, OFF_THE_BOW, POSITION, POWER
from shaftpower_assets.intake.columns.fuel_headers import fuel_header
from shaftpower_assets.intake.columns.headers import Meaning, meaning, split_unit, written_unit
from shaftpower_assets.intake.columns.layouts import Layout, fits
from shaftpower_assets.intake.columns.pieces import IN_PIECES, with_pieces
from shaftpower_assets.intake.columns.reading import CONVENTION, HEADER, SETTINGS, Reading
from shaftpower_assets.intake.columns.units import unit_named
from shaftpower_assets.intake.columns.words import PATH_SEPARATOR, plain, words
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.messages import say
from shaftpower_assets.settings.sources import ColumnSource, Source
from shaftpower_assets.units import UNITS

# Ships report these in several units, and the values seldom tell which.
_NO_CUSTOMARY_UNIT = {"wind speed", "flow speed", "torque", "energy", "mass flow"}
_BEAUFORT_NAMES = ("windforce", "windscale", "beaufort", "beaufortscale", "bft", "bf")
_DOUBTFUL_NAMES = {"horsepower", "shp", "bhp", "seastate", "stateofsea", "swell"}
_ADDED_UP = {POWER, "shaft_speed_rpm", "shaft_torque_knm", "shaft_energy_kwh", *FUEL}
COUNTED = {"duration", "count", "distance", "energy", "mass"}  # quantities that a meter adds up


def find_header(wanted: str, headers: list[str]) -> str | None:
    """The header meant by `wanted`: exactly, else in any case, else without its unit or group."""
    if wanted in headers:
        return wanted
    fitting = [header for header in headers if plain(header) == plain(wanted)]
    fitting += [header for header in headers if plain(split_unit(header)[0]) == plain(wanted)]
    leaves = {header.rpartition(PATH_SEPARATOR)[2]: header for header in reversed(headers)}
    if not fitting and leaves.keys() != set(headers):
        return leaves.get(find_header(wanted, list(leaves)) or "\0")
    return fitting[0] if fitting and plain(wanted) else None


def map_headers(
    headers: list[str], source: Source, layout: Layout
) -> tuple[list[Reading], list[str]]:
    """Readings from the settings first, then from the layout, then from known spellings.

    Beside them come the headers that are neither read, ignored nor part of the layout.
    """
    readings: list[Reading] = []
    for column, entries in source.columns.items():
        readings += [_declared(column, entry, headers) for entry in entries]
    ignored = {find_header(header, headers) for header in source.ignore}

    def free() -> list[str]:
        taken = ignored.union(*(reading.headers for reading in readings))
        return [header for header in headers if header not in taken]

    def add(found: Iterator[Reading]) -> None:
        # A layout's fuel, engine by engine, only fills the gaps in the totals.
        have = {r.column for r in readings if r.is_declared or r.column not in FUEL}
        have |= {compass for compass, relative in OFF_THE_BOW.items() if relative in have}
        readings.extend(reading for reading in found if reading.column not in have)

    add(_from_layout(free(), layout))
    rest = [header for header in free() if not layout.knows(header)]
    add(_from_spellings(rest))
    add(_from_fuel_words([header for header in rest if not meaning(header)]))
    readings = [_unless_repeated(_with_unit(reading, layout), headers) for reading in readings]
    readings = with_pieces(readings, headers, free())
    return readings, [header for header in free() if not layout.knows(header)]


def _declared(column: str, entry: ColumnSource, headers: list[str]) -> Reading:
    found = tuple(_declared_header(wanted, column, headers) for wanted in entry.header)
    if column in FLOW_OF and unit_named(entry.unit or split_unit(found[0])[1], "mass flow"):
        column = FLOW_OF[column]
    quantity = COLUMNS[column].quantity
    unit = unit_named(entry.unit or "", quantity) or ""
    if entry.unit and not unit:
        units = list(UNITS[quantity]) or ["no unit"]
        raise Refused(say("questions.no_such_unit", column=column, unit=entry.unit, units=units))
    if len(found) > 1 and column not in _ADDED_UP | IN_PIECES:
        raise Refused(say("questions.several_headers", column=column))
    fitting = {
        "convention": quantity == "direction" or column == "following_current_ms",
        "counts": quantity in COUNTED,
        "grade": column in FUEL,
        "density_kg_l": column in FUEL,
    }
    for key, fits_column in fitting.items():
        if getattr(entry, key) and not fits_column:
            raise Refused(say("questions.no_such_key", column=column, key=key))
    rest = entry.model_dump(exclude={"header", "unit"})
    return Reading(column, found, unit, SETTINGS if unit else "", is_declared=True, **rest)


def _declared_header(wanted: str, column: str, headers: list[str]) -> str:
    if found := find_header(wanted, headers):
        return found
    nearest = get_close_matches(wanted, headers, n=1, cutoff=0)[0]
    raise Refused(say("questions.no_such_header", column=column, header=wanted, nearest=nearest))


def _from_layout(headers: list[str], layout: Layout) -> Iterator[Reading]:
    for pattern, column, _ in layout.entries:
        if found := tuple(header for header in headers if fits(pattern, header)):
            headers = [header for header in headers if header not in found]
            used = found if column in _ADDED_UP else found[:1]
            # A template that is filled with zeros has no running hours, and the next entry serves.
            zero = (0,) if "running" in pattern else ()
            yield Reading(column, used, basis=layout.name, missing=zero, is_optional=column in FUEL)


def _from_spellings(headers: list[str]) -> Iterator[Reading]:
    known: dict[str, dict[str, Meaning]] = defaultdict(dict)
    for header in headers:
        if sense := meaning(header):
            known[sense.column][header] = sense
    for column, rivals in known.items():
        header = min(rivals, key=lambda rival: (rivals[rival].rank, _is_piece(rival)))
        best = rivals[header]
        # No file is refused for what it can do without, or for a name that is only likely.
        is_optional = best.is_variant or column in (*ACCOUNTS, *POSITION)
        reading = Reading(column, (header,), is_optional=is_optional)
        alike = [h for h in rivals if rivals[h] == best and _differ_in_group(h, header)]
        if best.is_one_of_several:
            several = [rival for rival in rivals if rivals[rival].is_one_of_several]
            # Engine 1 and shaft 1 are the same power measured twice.
            shafts = [rival for rival in several if "shaft" in rivals[rival].stem]
            reading = replace(reading, headers=tuple(shafts or several))
        elif column in OFF_THE_BOW and _is_vague(best):
            question = say("questions.convention", relative=OFF_THE_BOW[column])
            reading = reading.asking(question, convention="from|towards")
            reading = replace(reading, unit=unit_named(split_unit(header)[1], "direction") or "")
        elif alike and column not in POSITION:
            question = say("questions.rival", other=alike[0], column=column)
            reading = reading.asking(question, header="|".join([header, *alike]))
        yield reading


def _is_piece(header: str) -> bool:
    return bool({"minutes", "seconds"} & set(words(header)))


def _is_vague(sense: Meaning) -> bool:
    return sense.stem.endswith(("dir", "direction")) and not sense.stem.startswith("truewind")


def _differ_in_group(one: str, other: str) -> bool:
    """Whether two headers differ only in a group above them, as `Today` and `Voyage` do."""
    return one != other and one.split(PATH_SEPARATOR)[-1] == other.split(PATH_SEPARATOR)[-1]


def _from_fuel_words(headers: list[str]) -> Iterator[Reading]:
    alike = defaultdict(list)
    for header in headers:
        if (said := fuel_header(header)) and said.is_understood:
            alike[said.column, written_unit(header, said.column)].append(header)
    for (column, _), group in alike.items():
        yield Reading(column, tuple(group), is_optional=True)


def _with_unit(reading: Reading, layout: Layout) -> Reading:
    """The unit from the settings, else the header, else the layout, else the trade's custom."""
    column = COLUMNS[reading.column]
    if reading.unit or "convention" in reading.choices or column.is_label:
        return reading
    pieces = reading.headers[: 1 if column.name in IN_PIECES else None]
    written = {written_unit(header, column.name) for header in pieces}
    units = {unit_named(text, column.quantity) for text in written}
    sense = meaning(reading.header)
    stem = sense.stem if sense else plain(split_unit(reading.header)[0])
    if len(units) > 1:
        return reading.asking(say("questions.units_differ"))
    if unit := units.pop():
        return replace(reading, unit=unit, basis=HEADER)
    if any(written):
        return reading.asking(say("questions.unit_does_not_fit", column=column.name))
    for pattern, name, unit in layout.entries:
        if name == column.name and fits(pattern, reading.header):
            return replace(reading, unit=unit, basis=layout.name)
    if plain(reading.header) == plain(column.name):
        return replace(reading, unit=column.unit, basis=HEADER)
    if column.name == "wind_speed_ms" and stem.endswith(_BEAUFORT_NAMES):
        return replace(reading, unit="beaufort", basis=CONVENTION)
    if column.quantity in _NO_CUSTOMARY_UNIT or stem in _DOUBTFUL_NAMES:
        return reading.asking(say("questions.unit"))
    return replace(reading, unit=column.unit, basis=CONVENTION)


def _unless_repeated(reading: Reading, headers: list[str]) -> Reading:
    alike = [header for header in reading.headers if f"{header} #2" in headers]
    if alike and not reading.is_declared:
        second = f"{alike[0]} #2"
        return reading.asking(say("questions.twice", second=second), header=f"{alike[0]}|{second}")
    return reading
