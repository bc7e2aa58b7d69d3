"""Which rows are modelled, and how."""

from typing import Literal

from pydantic import Field, PositiveFloat

from shaftpower_assets.settings.section import Section

Method = Literal["standard", "paper"]


class Filters(Section):
    """Which rows count as sailing."""

    # Unset, the paper method takes 10 kn and the standard one suits it to each voyage.
    min_speed_kn: PositiveFloat | None = None


class Modelling(Section):
    """How models are searched and fitted."""

    seed: int = Field(default=0, ge=0, lt=2**31)
    search_each_voyage: bool = False
    sisters: tuple[str, ...] = ()
