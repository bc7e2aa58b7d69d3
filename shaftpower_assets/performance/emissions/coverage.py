"""The share of a voyage or a stay that each scheme covers: ETS Art. 3ga and FuelEU Art. 2."""

from datetime import date
from functools import cache
from typing import NamedTuple

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.messages import say
from shaftpower_assets.performance.emissions import rules
from shaftpower_assets.settings.ship import Particulars
from shaftpower_assets.settings.vessel import VesselSettings


class Territory(NamedTuple):
    state: str  # blank outside the European Economic Area
    is_outermost: bool = False


@cache
def territory(port: str) -> Territory:
    country, place = port[:2], port[2:]
    if country in rules.FRENCH_OUTERMOST.split():
        return Territory("FR", is_outermost=True)
    states = f"{rules.MEMBER_STATES} {rules.ALAND} {rules.EEA_STATES}".split()
    if country not in states or port in rules.EXCLUDED_PORTS.split():
        return Territory("")
    return Territory(country, place in rules.OUTERMOST_PLACES.get(country, "").split())


def require_size(ship: Particulars) -> None:
    """Raise `NotEnoughData` unless the ship is known to be large enough for the schemes."""
    if (size_gt := ship.gross_tonnage) is None:
        raise NotEnoughData(say("eu.needs_tonnage", limit_gt=rules.SIZE_LIMIT_GT))
    if size_gt < rules.SIZE_LIMIT_GT:
        raise NotEnoughData(say("eu.out_of_scope", size_gt=size_gt, limit_gt=rules.SIZE_LIMIT_GT))


def is_transhipment(port: str, year: int, ship: Particulars) -> bool:
    """Whether cargo work there makes no port of call: ETS Art. 3(z) and FuelEU Art. 3(10)."""
    is_listed = port in rules.TRANSHIPMENT_PORTS.of(year)
    if is_listed and ship.type is None:
        raise NotEnoughData(say("eu.needs_type", port=port))
    return is_listed and ship.type == "container"


def is_exempt(origin: str, destination: str, year: int) -> bool:
    """Whether the ETS leaves out a voyage between an outermost region and its own state."""
    first, second = territory(origin), territory(destination)
    is_domestic = first.state == second.state and (first.is_outermost or second.is_outermost)
    return is_domestic and rules.IS_OUTERMOST_EXEMPT.of(year)


def shares(
    origin: str, destination: str, day: date, settings: VesselSettings, *, is_stay: bool = False
) -> tuple[float, float]:
    """The ETS's and FuelEU's. Each end that lies within a scheme brings half of the voyage in.

    A stay has the same port at both ends. Its exemption depends on the voyages beside it.
    """
    ends = territory(origin), territory(destination)
    ets = sum(0.5 for end in ends if end.state)
    has_eea = day >= (settings.eu.norway_iceland_from or date.max)
    not_yet = [] if has_eea else rules.EEA_STATES.split()
    fueleu = sum(0.5 for end in ends if end.state not in ("", *not_yet))
    if not is_stay and any(end.is_outermost for end in ends):
        ets = 0.0 if is_exempt(origin, destination, day.year) else ets
        fueleu = 0.5
    return ets, fueleu * ((settings.ship.gross_tonnage or 0) > rules.SIZE_LIMIT_GT)
