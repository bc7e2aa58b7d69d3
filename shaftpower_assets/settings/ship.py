"""Facts about the ship that its files do not hold."""

from typing import Literal

from pydantic import PositiveFloat

from shaftpower_assets.settings.section import Section


class Particulars(Section):
    """The hull's main dimensions."""

    beam_m: PositiveFloat | None = None


class Fuel(Section):
    """What turns energy into fuel, CO₂ and money."""

    sfoc_g_per_kwh: PositiveFloat | None = None
    type: Literal["HFO", "LFO", "MGO", "LNG"] | None = None
    price_per_tonne: PositiveFloat | None = None
    currency: str = "USD"


class Hull(Section):
    """How the hull's condition is judged."""

    cleaning_cost: PositiveFloat | None = None
