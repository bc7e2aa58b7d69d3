"""Which rows are modelled, and how."""

from typing import Literal

from shaftpower_assets.settings.section import Section

Method = Literal["standard", "paper"]


class Filters(Section):
    """Which rows count as sailing."""


class Modelling(Section):
    """How models are searched and fitted."""

    seed: int = 0
    search_each_voyage: bool = False
    sisters: tuple[str, ...] = ()
