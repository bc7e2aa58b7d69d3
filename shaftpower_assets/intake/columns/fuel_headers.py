"""Headers of fuel consumption, which crews build from a consumer, a grade and a few stock words."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from shaftpower_assets.columns import CONSUMERS
from shaftpower_assets.fuels import ISO_CATEGORY, SPELLINGS, grade_name
from shaftpower_assets.intake.columns.headers import LONGEST_HEADER, split_unit
from shaftpower_assets.intake.columns.units import is_unit, unit_named
from shaftpower_assets.intake.columns.words import plain, shortenings, word_set, words

_NAME = "|".join(sorted(SPELLINGS, key=len, reverse=True))
# ISO 8217's category and viscosity may follow: `VLSFO RMG 380`, `MGO DMA`.
_GRADE = rf"(?:{_NAME})(?:{ISO_CATEGORY})?(?:[138]80|[57]00|80)?"
_BLEND = r"bio(?:fuel|diesel|blend)?|b\d\d\d?|fame|hvo"
# In the order in which they are tried, so that `methanol` is not taken for the main engine's.
_WORDS = {
    "auxiliary": r"dieselgenerators?|aux(?:iliary|iliaries)?(?:eng(?:ines?)?)?|ae|dg|"
    r"generators?|gensets?|gen",
    "blend": rf"(?:{_BLEND})(?:{_GRADE})?|(?:{_GRADE})(?:{_BLEND})",
    "grade": _GRADE,
    "main_engine": r"maineng(?:ines?)?|enginemain|me|propulsion",
    "boiler": r"boilers?|boil|blr",
    "other": r"inertgas(?:generator)?|igg|gcu|dpp|incinerator|other(?:s|devices)?",
    "burnt": r"consumptions?|consumed|consump|consum|cons|foc(?!on)|burnt|burned|used",
    "flow": r"(?:mass)?flow(?:rate)?(?:meter)?(?:hr)?|rate",
    "fuel": r"fuel(?:oil)?|fo",
    "total": r"total|all",
    "a_day": r"24(?:hours|hrs?|h)|perday",
    "number": r"(?:no)?\d|port(?=me|main)|stbd",
    "filler": r"by|daily|actual|qty|quantity|counter|cumulative|kg|mt|of",
}
_WORD = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _WORDS.items()))
# OVD's letters for methanol, ethanol and other fuels, and its second to fourth bunker notes.
_OVD_ENDING = re.compile(r"(.+consumption)(m|e|o|bdn\d?)")
_OVD_GRADES = {"m": "Methanol", "e": "Ethanol", "o": "OTHER"}
# Beside a consumer and a fuel, these make it something other than fuel that was burnt.
NOT_BURNT = word_set(
    "rob remaining bunkered received temperature density viscosity sulphur sulfur price cost "
    "pressure press lcv type grade bdn lube lub lo cyl cylinder system water fw sfoc specific "
    "index rack level tank sludge co electricity electrical power energy work ordered cp charter "
    "warranted allowed target planned expected predicted reefer"
)
# Fuel for these is burnt, but the boilers' or the auxiliaries' may already hold it.
_CARGO_WORK = word_set("cargo pump")
_MODES = word_set("sea propelling steaming manoeuvring maneuvering shift port harbour anchor")


@dataclass(frozen=True)
class FuelHeader:
    consumer: str
    is_flow: bool
    grade: str
    grade_word: str  # as written, for `fo` may mean any fuel or only the heavy grades
    part: str  # one engine, device, bunker note or mode of operation
    says_total: bool
    says_a_day: bool  # as `ME_CONS_24H` does, which may yet hold each report's own tonnes
    is_understood: bool  # false if it has words besides, which may change its meaning

    @property
    def column(self) -> str:
        return CONSUMERS[self.consumer][self.is_flow]


@lru_cache(maxsize=4096)
def fuel_header(header: str) -> FuelHeader | None:
    """What a header says of fuel that was burnt, or None if it is about something else."""
    name, unit = split_unit(header[:LONGEST_HEADER])
    if re.search(r"consumption_M$|24\W*h(rs?|ours)?$", header, re.IGNORECASE) and "/" not in unit:
        name, unit = header, ""
    is_flow = bool(unit_named(unit, "mass flow"))
    if not (is_flow or unit_named(unit, "mass")):
        if is_unit(unit) or unit == "%" or re.search("kwh|nm", plain(unit)):
            return None
        name = f"{name} {unit}"
    for shorter in shortenings(name.strip()):
        if understood := _understood(plain(shorter), is_flow):
            return understood
        if NOT_BURNT.intersection(words(shorter)):
            return None
    text = re.sub(rf"\b({_NAME}) ({ISO_CATEGORY})\b", r"\1\2", " ".join(words(name)))
    known = list(filter(None, map(_WORD.fullmatch, text.split())))
    if not (said := _from_words(known, is_flow, is_understood=False)):
        return None
    if _CARGO_WORK.intersection(words(name)):
        is_burnt = any(word.lastgroup == "burnt" for word in known)
        return replace(said, consumer="other", part=plain(name)) if is_burnt else None
    return replace(said, part=said.part + "".join(sorted(_MODES.intersection(words(name)))))


def grade_within(text: str) -> str:
    """The one grade that a text such as `BDN-0423-VLSFO` names among its words, if any."""
    found = (_WORD.fullmatch(plain(word)) for word in re.split(r"[\W_]", text))
    named = [word[0] for word in found if word and word.lastgroup in ("grade", "blend")]
    return grade_name(" ".join(named))


def _understood(stem: str, is_flow: bool) -> FuelHeader | None:
    ovd = _OVD_ENDING.fullmatch(stem)
    stem, ending = ovd.groups() if ovd else (stem, "")
    found = list(_WORD.finditer(stem))
    said = _from_words(found, is_flow, is_understood=True)
    if not said or "".join(word[0] for word in found) != stem:
        return None
    if ending in _OVD_GRADES:
        return replace(said, grade=_OVD_GRADES[ending], grade_word=said.grade_word or ending)
    return replace(said, part=said.part + ending)


def _from_words(
    found: list[re.Match[str]], is_flow: bool, is_understood: bool
) -> FuelHeader | None:
    said = {word.lastgroup: word[0] for word in found}
    # An auxiliary boiler is a boiler.
    consumer = next((c for c in ("boiler", "main_engine", "auxiliary", "other") if c in said), "")
    grade_word = said.get("blend") or said.get("grade") or ("fo" * (said.get("fuel") == "fo"))
    if consumer != "other" and "other" in said:
        grade_word = "other"
    names_fuel = bool(grade_word) or "fuel" in said
    # Two signs show fuel that was burnt, whatever other words the header has.
    signs = bool(consumer) + names_fuel + ("burnt" in said) + (names_fuel and "flow" in said)
    is_implied = (consumer and (is_flow or "flow" in said)) or (names_fuel and "total" in said)
    if signs < 2 and not (is_understood and ("burnt" in said or is_implied)):
        return None
    if len({grade_name(word[0]) for word in found if word.lastgroup == "grade"}) > 1:
        grade_word = ""  # a header that names several grades names none
    return FuelHeader(
        consumer or "total",
        is_flow or ("flow" in said and "counter" not in said.values()),
        grade_name("" if grade_word == "fo" else grade_word),
        grade_word,
        part=(said["other"] if consumer == "other" else "") + said.get("number", ""),
        says_total="total" in said,
        says_a_day="a_day" in said,
        is_understood=is_understood,
    )
