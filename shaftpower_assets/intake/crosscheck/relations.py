"""What must hold between the cells of one row: the table of relations.

Each is a power law, ``ratio = Π cell ** exponent``, so it is linear in the cells' logarithms.
The scatters are those of eight container ships' noon reports, rounded.
"""

from dataclasses import dataclass
from itertools import accumulate
from math import hypot, inf

from shaftpower_assets.columns import DRAFTS, POWER, SPEEDS

SOG, STW = SPEEDS
HOURS, DISTANCE, RPM = "period_h", "distance_nm", "shaft_speed_rpm"
FLOW, FUEL, TOTAL = "fuel_rate_kg_h", "fuel_t", "total_fuel_t"
FORE, AFT, MEAN = DRAFTS
# Of two measures of one speed. The nearest slips of unit are km/h and m/s, at 1.85 and 0.51.
POSSIBLE_SPEED_RATIOS = (0.65, 1.55)
# Fuel energy for a unit of shaft work: from beyond the best diesel's to a steam turbine's.
POSSIBLE_MJ_PER_KWH = (5.2, 14.0)
_POSSIBLE_KWH_PER_MJ = (1 / POSSIBLE_MJ_PER_KWH[1], 1 / POSSIBLE_MJ_PER_KWH[0])


@dataclass(frozen=True, eq=False)
class Relation:
    exponents: dict[str, float]
    scatter: float  # of ln(ratio) from day to day, at least: a ship's own may be wider
    possible: tuple[float, float] = (0, inf)  # the ship's usual ratio is learnt within these
    idle_scatter: float = 0  # added for each unit of ln(hours covered / hours steamed)
    weather_scatter: float = 0  # added in Beaufort 7, and growing with the wind's square
    is_ceiling: bool = False  # only a ratio above the usual one is a fault
    unless: tuple[str, ...] = ()  # it applies to rows that lack these cells


def eliminate(first: Relation, second: Relation) -> Relation:
    """The relation that two imply for a row that lacks the cell which links them."""
    link = next(name for name in second.exponents if name in first.exponents)
    power = -first.exponents[link] / second.exponents[link]
    scaled = {name: power * exponent for name, exponent in second.exponents.items()}
    exponents = first.exponents | {n: first.exponents.get(n, 0) + scaled[n] for n in scaled}
    ends = second.possible if power > 0 else second.possible[::-1]
    low, high = (a * b**power for a, b in zip(first.possible, ends, strict=True))
    return Relation(
        {name: exponent for name, exponent in exponents.items() if abs(exponent) > 1e-9},
        hypot(first.scatter, power * second.scatter),
        (low, high),
        hypot(first.idle_scatter, power * second.idle_scatter),
        hypot(first.weather_scatter, power * second.weather_scatter),
        first.is_ceiling,
        unless=(*first.unless, link),
    )


# From the miles to the fuel, each cell follows from the one before. They hold under way.
_PROPULSION = (
    Relation({DISTANCE: 1, SOG: -1, HOURS: -1}, 0.015, (0.9, 1.1), idle_scatter=0.25),
    Relation({SOG: 1, STW: -1}, 0.03, POSSIBLE_SPEED_RATIOS, idle_scatter=0.05),
    Relation({STW: 1, RPM: -1}, 0.04, idle_scatter=0.08, weather_scatter=0.12),
    Relation({RPM: 3, POWER: -1}, 0.06, idle_scatter=0.15),  # the propeller law
)
FUEL_USE = (
    Relation({POWER: 1, FLOW: -1, "mj_per_kg": -1}, 0.04, _POSSIBLE_KWH_PER_MJ),
    Relation({FLOW: 1, FUEL: -1, HOURS: 1}, 0.015, (900, 1100), idle_scatter=0.25),
    Relation({FUEL: 1, TOTAL: -1}, 0.15, (0.3, 1), idle_scatter=0.25),
)
_CHAIN = (*_PROPULSION, *FUEL_USE)
UNDER_WAY = [r for start in range(len(_CHAIN)) for r in accumulate(_CHAIN[start:], eliminate)]


def _at_most(part: str, whole: str, scatter: float) -> Relation:
    return Relation({part: 1, whole: -1}, scatter, (1, 1), is_ceiling=True)


def _burn_rate(consumer: str, least_t_h: float) -> Relation:
    """A boiler that is seldom lit rightly burns many times its usual, hence `least_t_h`."""
    return Relation({consumer: 1, "covered_h": -1}, 0.3, (least_t_h, inf), is_ceiling=True)


ALWAYS = (
    _at_most(HOURS, "clock_h", 0.03),
    _at_most("report_h", "clock_h", 0.03),
    _at_most(HOURS, "report_h", 0.03),
    _at_most("position", DISTANCE, 0.05),
    *(_at_most(part, TOTAL, 0.02) for part in (FUEL, "auxiliary_fuel_t", "boiler_fuel_t")),
    *(_burn_rate(name, 0.5) for name in (FUEL, TOTAL, "boiler_fuel_t", "other_fuel_t")),
    _burn_rate("auxiliary_fuel_t", 0.15),
    *(Relation({draft: 1, f"earlier_{draft}": -1}, 0.08, (1, 1)) for draft in DRAFTS),
    Relation({MEAN: 1, FORE: -0.5, AFT: -0.5}, 0.03, (1, 1.1)),
    Relation({"loading": 1, MEAN: -1}, 0.1, (1, 1)),
)

# Each cell against the ship's own earlier values. These accuse no cell, but tell which of two that
# disagree is the odd one.
PRIORS = (
    *(Relation({name: 1}, 0.15) for name in (SOG, STW, RPM)),
    *(Relation({name: 1}, 0.45) for name in (POWER, FLOW)),
    *(Relation({name: 1, HOURS: -1}, 0.45, idle_scatter=0.25) for name in (FUEL, TOTAL)),
    Relation({DISTANCE: 1, HOURS: -1}, 0.15, idle_scatter=0.25),
    *(Relation({name: 1}, 0.2, (24, inf), is_ceiling=True) for name in (HOURS, "report_h")),
)
