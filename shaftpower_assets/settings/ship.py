"""Facts about the ship that its files do not hold."""

import re
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from shaftpower_assets.fuels import BIOFUELS, GRADES, UNKNOWN_GRADE, Grade, grade_name
from shaftpower_assets.settings.section import OneOrMore, Section

Name = Annotated[str, Field(coerce_numbers_to_str=True)]
GradeName = Annotated[str, AfterValidator(grade_name)]
# The types for which the IMO rates carbon intensity.
ShipType = Literal[
    "bulk_carrier",
    "tanker",
    "container",
    "general_cargo",
    "gas_carrier",
    "lng_carrier",
    "refrigerated_cargo",
    "combination_carrier",
    "vehicle_carrier",
    "ro_ro_cargo",
    "ro_ro_passenger",
    "high_speed_craft",
    "cruise_passenger",
]
# MEPC.1/Circ.905: a biofuel earns its own CO₂ factor if it is certified at no more than this.
_SUSTAINABLE_G_PER_MJ = 33.0


def _as_type(text: object) -> str:
    """`Bulk carrier` is read as `bulk_carrier`."""
    return re.sub(r"[ -]", "_", str(text).casefold()).removesuffix("_ship")


class Particulars(Section):
    """The ship's other names, type and size."""

    aliases: OneOrMore[Name] = ()
    """Its names in shared files, or IMO number."""
    type: Annotated[ShipType, BeforeValidator(_as_type)] | None = None
    """The IMO's ship type, for the CII."""
    design: Name | None = None
    """Ships of one design are sisters."""
    deadweight_t: PositiveFloat | None = None
    """At the summer load line."""
    gross_tonnage: PositiveFloat | None = None
    """The EU's rules start at 5,000."""
    mcr_kw: PositiveFloat | None = None
    """The engine's rating, or power limit."""
    laden_draft_m: PositiveFloat | None = None
    """The usual draft with cargo."""
    ballast_draft_m: PositiveFloat | None = None
    """The usual draft in ballast."""


class BlendComponent(Section):
    """One fuel in a blend, from the bunker delivery note and the proof of sustainability."""

    grade: GradeName = Field(description=f"A listed grade, or one of {', '.join(BIOFUELS)}")
    mass_pct: float = Field(100.0, gt=0, le=100)
    """Its share of the blend's tonnes."""
    certified_g_per_mj: float | None = Field(None, ge=-200, le=94)
    """A biofuel's certified emissions, E, in g CO₂e/MJ."""
    energy_mj_per_kg: float | None = Field(None, ge=10, le=60)
    """A biofuel's lower calorific value, if not the usual one."""

    @model_validator(mode="after")
    def _is_listed(self) -> Self:
        if self.grade not in GRADES | BIOFUELS:
            raise ValueError(f"a component's grade must be one of {', '.join(GRADES | BIOFUELS)}")
        if self.grade in GRADES and (self.certified_g_per_mj is not None or self.energy_mj_per_kg):
            raise ValueError(f"only a biofuel takes figures of its own, and {self.grade} is none")
        return self

    @property
    def figures(self) -> Grade:
        """As the IMO counts it. A sustainable biofuel's CO₂ factor is E × LCV, and not below 0."""
        if self.grade in GRADES:
            return GRADES[self.grade]
        fossil = GRADES[BIOFUELS[self.grade].replaces]
        energy = self.energy_mj_per_kg or BIOFUELS[self.grade].energy_mj_per_kg
        co2_t_per_t = fossil.co2_t_per_t
        if self.certified_g_per_mj is not None and self.certified_g_per_mj <= _SUSTAINABLE_G_PER_MJ:
            co2_t_per_t = max(self.certified_g_per_mj * energy / 1000, 0)
        return Grade(self.grade, co2_t_per_t, energy, fossil.is_oil)


class GradeFigures(Section):
    """A grade's components, or its own figures."""

    components: OneOrMore[BlendComponent] = ()
    """What it is made of. They serve the CII, the EU ETS and FuelEU."""
    co2_t_per_t: float | None = Field(None, ge=0)
    """Its CO₂ factor. It outranks the components', but not in the EU's bills."""
    energy_mj_per_kg: PositiveFloat | None = None
    """Its lower calorific value."""

    @model_validator(mode="after")
    def _components_add_up(self) -> Self:
        total_pct = sum(component.mass_pct for component in self.components)
        if self.components and abs(total_pct - 100) > 0.11:
            raise ValueError(f"the components' mass_pct must add up to 100, not {total_pct:g}")
        return self

    def blend(self, name: str) -> Grade:
        """Each figure is the components' mean, weighted by mass."""
        parts = [(component.mass_pct / 100, component.figures) for component in self.components]
        co2_t_per_t = sum(share * (grade.co2_t_per_t or 0) for share, grade in parts)
        energy_mj_per_kg = sum(share * (grade.energy_mj_per_kg or 0) for share, grade in parts)
        return Grade(name, co2_t_per_t, energy_mj_per_kg, all(grade.is_oil for _, grade in parts))


class Fuel(Section):
    """What turns energy into fuel, CO₂ and money."""

    sfoc_g_per_kwh: PositiveFloat | None = None
    """The main engine's specific fuel oil consumption."""
    type: GradeName | None = None
    """The grade that the SFOC is for, and of fuel that names none."""
    grades: dict[GradeName, GradeFigures] = Field({})
    """Blends, and grades whose figures are not the usual ones."""
    price_per_tonne: PositiveFloat | None = None
    """The price of fuel."""
    prices: dict[GradeName, PositiveFloat] = Field({})
    """By grade, where it differs from price_per_tonne."""
    currency: str = "USD"
    """Of all prices, hire and costs, but the EU's bills."""
    auxiliary_t_per_day: float | None = Field(None, ge=0)
    """The auxiliaries' fuel at sea, if it is not reported."""

    @model_validator(mode="after")
    def _type_is_known(self) -> Self:
        if self.type and self.type not in GRADES | self.grades:
            raise ValueError(
                f"type must be one of {', '.join(GRADES)} or another everyday name of these; "
                f"for a blend, give its components under [fuel.grades.{self.type}]"
            )
        return self

    def grade(self, name: str = UNKNOWN_GRADE) -> Grade:
        """The figures for a grade as `grade_name` calls it; by default, for the ship's `type`."""
        name = self.type if self.type and name == UNKNOWN_GRADE else name
        if name not in self.grades:
            return GRADES.get(name, Grade(name))
        given = self.grades[name]
        grade = given.blend(name) if given.components else GRADES.get(name, Grade(name))
        own = given.model_dump(exclude_none=True, exclude={"components"})
        return replace(grade, **own, taken_as="" if "co2_t_per_t" in own else grade.taken_as)

    def components(self, name: str) -> tuple[BlendComponent, ...]:
        """Those that are given for the grade, if any."""
        return self.grades[name].components if name in self.grades else ()

    def price(self, name: str = UNKNOWN_GRADE) -> float | None:
        """Of a tonne of that grade."""
        return self.prices.get(self.grade(name).name, self.price_per_tonne)
