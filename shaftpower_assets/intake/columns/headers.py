"""What a header says: the column that it names, and the unit written in it."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from shaftpower_assets.columns import COLUMNS, FUEL, SPEEDS
from shaftpower_assets.intake.columns.units import is_unit, unit_named
from shaftpower_assets.intake.columns.words import OTHER_ROLE, plain, shortenings, word_set, words

LONGEST_HEADER = 200
_SHAFT = r"(?:me|mainengine)?(?:no)?(?:\d|port|stbd|starboard|ps|sb)"
_OF_A_SHAFT = "{shaft}(me)?(shaft)?{word}(shaft)?|(me)?(shaft)?{word}{shaft}|shaft{shaft}{word}"
# Columns that come once for each shaft.
_SEVERAL = {"power": "shaft_power_kw", "rpm": "shaft_speed_rpm", "torque": "shaft_torque_knm"}
# After the column's own name, before its looser spellings.
_SEVERAL_RANK = 2.5
_VARIANT_RANK = 100
# Words that leave a name's meaning as it is.
_FILLERS = word_set("actual average ship daily today the of value operation positioningsystem")


@dataclass(frozen=True)
class Meaning:
    column: str
    rank: float  # the lowest wins where several headers name one column
    stem: str  # the spelling that the header stands for, in plain form
    is_one_of_several: bool = False
    is_variant: bool = False  # known by its words, and not letter for letter


def _key_words(name: str) -> frozenset[str]:
    return frozenset(words(name)) - _FILLERS


def _spellings() -> tuple[dict[str, Meaning], dict[frozenset[str], Meaning]]:
    by_letters: dict[str, Meaning] = {}
    by_words: dict[frozenset[str], Meaning] = {}
    for column in COLUMNS.values():
        certain = [column.name, *filter(None, column.spellings.split(","))]
        for rank, spelling in enumerate([*certain, *filter(None, column.variants.split(","))]):
            stem = plain(spelling)
            # Beside a column in UTC, a bare "Time" is likely to be the ship's.
            is_utc = "utc" in stem and column.name != "time_zone"
            exact = Meaning(column.name, -1 if is_utc else rank, stem)
            variant = replace(exact, rank=-1 if is_utc else rank + _VARIANT_RANK, is_variant=True)
            # Beside a speed that is called actual or made good, a bare one may be the ordered one.
            if column.name == SPEEDS[0]:
                variant = replace(variant, rank=[*map(plain, certain)].index("speed") - 0.5)
            by_letters[stem] = exact if rank < len(certain) else variant
            # Without its fillers, "ship id" would be any id.
            if column.name != "vessel":
                by_words.setdefault(_key_words(spelling), variant)
    return by_letters, by_words


_BY_LETTERS, _BY_WORDS = _spellings()


@lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str]:
    """A header's name and its unit as written: `SOG [kn]`, `SOG (kn)` or `sog_kn`."""
    header = unicodedata.normalize("NFKC", header).strip()
    if bracketed := re.fullmatch(r"(.+?)\s*[\[(]([^\[(]*)[\])]", header):
        return bracketed[1], bracketed[2].strip()
    for gap in re.finditer(r"[\s_,/]+(?:in\s+)?", header):
        if is_unit(header[gap.end() :]):
            return header[: gap.start()], header[gap.end() :]
    return header, ""


@lru_cache(maxsize=4096)
def meaning(header: str) -> Meaning | None:
    """The column that a header names, if it is known. For fuel, see `fuel_headers`."""
    if len(header) > LONGEST_HEADER:
        return None
    return next(filter(None, map(_meaning, shortenings(header))), None)


def _meaning(header: str) -> Meaning | None:
    name, unit = split_unit(header)
    # What stands in brackets may be a qualifier: `Speed (ordered)`, `Draft (fwd)`, `Time (UTC)`.
    is_qualified = bool(unit) and not is_unit(unit)
    if is_qualified and OTHER_ROLE.intersection(words(unit)):
        return None
    senses = (
        _by_letters(header),
        _BY_WORDS.get(_key_words(header)) if is_qualified else None,
        _by_letters(name) or _by_letters(name.rpartition(":")[2]),
        _BY_WORDS.get(_key_words(header)) or _BY_WORDS.get(_key_words(name)),
        _one_of_several("".join(words(name))),
    )
    return next(filter(None, senses), None)


def _by_letters(text: str) -> Meaning | None:
    return _BY_LETTERS.get(plain(text)) or _one_of_several(text)


def _one_of_several(text: str) -> Meaning | None:
    stem = re.sub("actual|average|number", "", plain(text))
    for word, column in _SEVERAL.items():
        if word in stem and re.fullmatch(_OF_A_SHAFT.format(word=word, shaft=_SHAFT), stem):
            return Meaning(column, _SEVERAL_RANK, stem, is_one_of_several=True)
    return None


def written_unit(header: str, column: str) -> str:
    """The unit in a header, unless what looks like one is only part of its name."""
    unit = split_unit(header)[1]
    if unit_named(unit, COLUMNS[column].quantity) or not plain(unit):
        return unit
    if column in FUEL and not (unit_named(unit, "mass") or unit_named(unit, "mass flow")):
        return ""  # `ME cons (HFO)`; a header with a unit of another kind is no fuel's
    is_name = set(words(unit)) <= _FILLERS or any(
        plain(name) in _BY_LETTERS or _key_words(name) in _BY_WORDS for name in shortenings(header)
    )
    return "" if is_name else unit
