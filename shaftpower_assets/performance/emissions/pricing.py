"""What a tonne of fuel emits under each scheme, and what that adds to its price."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.fuels import BIOFUELS, GRADES, UNKNOWN_GRADE
from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.emissions import rules
from shaftpower_assets.performance.emissions.coverage import is_transhipment, require_size, shares
from shaftpower_assets.performance.emissions.fueleu import Compliance, limit_g_per_mj
from shaftpower_assets.ports import port_code
from shaftpower_assets.settings.eu import EuSchemes
from shaftpower_assets.settings.ship import BlendComponent
from shaftpower_assets.settings.vessel import VesselSettings

# A blend that comes with no certificate counts as fossil fuel: FuelEU Art. 10(1).
_UNDECLARED = "HFO"


class Factors(NamedTuple):
    """Of a tonne of fuel, or of one component in it, where the schemes cover all of it."""

    allowances_t_per_t: float
    energy_mj_per_t: float
    intensity_g_per_mj: float  # well-to-wake


def fuel_factors(grade: str, consumer: str, year: int, settings: VesselSettings) -> list[Factors]:
    """One for each component, since both schemes treat a blend's components apart."""
    if (name := settings.fuel.grade(grade).name) == UNKNOWN_GRADE:
        raise NotEnoughData(say("eu.needs_grade"))
    declared = settings.fuel.components(name)
    components = declared or [BlendComponent(grade=name if name in GRADES else _UNDECLARED)]
    return [_factors(component, consumer, year, settings.eu) for component in components]


def whole_fuel(grade: str, consumer: str, year: int, settings: VesselSettings) -> Factors:
    allowances_t, energy_mj, intensity = np.array(fuel_factors(grade, consumer, year, settings)).T
    return Factors(allowances_t.sum(), energy_mj.sum(), intensity @ energy_mj / energy_mj.sum())


def _factors(component: BlendComponent, consumer: str, year: int, eu: EuSchemes) -> Factors:
    """MRV Annex II and FuelEU Annex I.

    Well-to-wake intensity = WtT + TtW ÷ LCV. A certified biofuel's WtT is E − Cf_CO₂ ÷ LCV, and
    the ETS rates its CO₂ at zero. Without a certificate, it has the intensity of the fossil fuel.
    """
    biofuel = BIOFUELS.get(component.grade)
    listed = GRADES[biofuel.replaces if biofuel else component.grade]
    pathway = rules.PATHWAYS[listed.taken_as or listed.name]
    slip = _slip(consumer, eu) if listed.name == "LNG" else 0
    intensity = _well_to_wake(pathway, slip, year)
    if biofuel:
        energy = component.energy_mj_per_kg or biofuel.energy_mj_per_kg
        co2 = rules.BIOFUEL_CO2.get(biofuel.name, pathway.co2)
        pathway = pathway._replace(energy_mj_per_kg=energy, co2=co2)
        if component.certified_g_per_mj is not None:
            upstream = component.certified_g_per_mj - 1000 * co2 / energy
            intensity = _well_to_wake(pathway._replace(well_to_tank_g_per_mj=upstream), slip, year)
            pathway = pathway._replace(co2=0)
    surrendered = rules.PHASE_IN.of(year) * (rules.ICE_CLASS_FACTOR.of(year) if eu.ice_class else 1)
    share = component.mass_pct / 100
    return Factors(
        share * surrendered * _tank_to_wake(pathway, slip, *rules.ETS_GWP.of(year)),
        share * 1000 * pathway.energy_mj_per_kg,
        intensity * eu.wind_reward,
    )


def _tank_to_wake(pathway: rules.Pathway, slip: float, gwp_ch4: float, gwp_n2o: float) -> float:
    """t CO₂e for a tonne: (1 − s)(Cf_CO₂ + GWP_CH₄ Cf_CH₄ + GWP_N₂O Cf_N₂O) + s GWP_CH₄."""
    burnt = pathway.co2 + gwp_ch4 * pathway.ch4 + gwp_n2o * pathway.n2o
    return (1 - slip) * burnt + slip * gwp_ch4


def _well_to_wake(pathway: rules.Pathway, slip: float, year: int) -> float:
    on_board = _tank_to_wake(pathway, slip, *rules.FUELEU_GWP.of(year))
    return pathway.well_to_tank_g_per_mj + 1000 * on_board / pathway.energy_mj_per_kg


def _slip(consumer: str, eu: EuSchemes) -> float:
    """The fraction of the gas that leaves unburnt. An open flame, as in a boiler, has none."""
    if consumer in ("boiler", "other"):
        return 0
    engine = eu.lng_auxiliary if consumer == "auxiliary" else eu.lng_main_engine
    if engine is None:
        raise NotEnoughData(say("eu.needs_engine", engines=list(rules.SLIP_PCT)))
    return rules.SLIP_PCT[engine] / 100


class CarbonCosts(NamedTuple):
    """The shares of a plan's legs."""

    settings: VesselSettings
    year: int
    ets_share: np.ndarray
    fueleu_share: np.ndarray
    notes: tuple[Message, ...]  # what to set, for a cost that is left out

    def per_t(self, grade: str, consumer: str = "main_engine") -> tuple[np.ndarray, np.ndarray]:
        """The ETS's and FuelEU's cost of a tonne on each leg, in the fuel's currency."""
        if not (self.ets_share.any() or self.fueleu_share.any()):
            return self.ets_share, self.fueleu_share
        ets, fueleu = cost_per_t(grade, consumer, self.year, self.settings)
        return ets * self.ets_share, fueleu * self.fueleu_share


def carbon_costs(
    settings: VesselSettings, origins: pd.Series | None, destinations: pd.Series | None, year: int
) -> CarbonCosts | None:
    """For legs in the order of sailing; None unless they run between two UN/LOCODEs.

    Any other label is a waypoint, so its legs take the share of the ports before and after it.
    """
    if origins is None or destinations is None:
        return None
    labels = [label for leg in zip(origins, destinations, strict=True) for label in leg]
    codes = {label: port_code(str(label)) for label in set(labels)}
    if not any(codes.values()):
        return None
    try:
        require_size(settings.ship)
        known_ports = filter(None, codes.values())
        skipped = {port for port in known_ports if is_transhipment(port, year, settings.ship)}
    except NotEnoughData as lack:
        nothing = np.zeros(len(origins))
        return CarbonCosts(settings, year, nothing, nothing, (lack.message,))
    ports = pd.Series([codes[label] for label in labels], dtype="str")
    ports = ports.mask(ports.isin(skipped))
    ends = list(zip(ports.ffill().fillna("")[::2], ports.bfill().fillna("")[1::2], strict=True))
    known = {pair: shares(*pair, date(year, 12, 31), settings) for pair in set(ends) if all(pair)}
    ets_share, fueleu_share = np.array([known.get(pair, (0, 0)) for pair in ends], float).T
    notes = missing_prices(settings, year) if ets_share.any() or fueleu_share.any() else []
    if unknown := sum(pair not in known for pair in ends):
        notes.append(say("eu.legs_without_ports", legs=unknown))
    return CarbonCosts(settings, year, ets_share, fueleu_share, tuple(notes))


def cost_per_t(
    grade: str, consumer: str, year: int, settings: VesselSettings
) -> tuple[float, float]:
    """The ETS's and FuelEU's, at a share of 100%, in the fuel's currency; 0 for want of a price.

    FuelEU's is the penalty that the tonne would draw alone. A surplus is given no value.
    """
    allowances_t, energy_mj, intensity = whole_fuel(grade, consumer, year, settings)
    alone = Compliance(energy_mj, intensity, limit_g_per_mj(year))
    rate = exchange_rate(settings) or 0
    ets_eur = allowances_t * (settings.eu.allowance_price(year) or 0)
    fueleu_eur = alone.penalty_eur() * (year >= rules.REDUCTION_PCT.first_year)
    return rate * ets_eur * (year >= rules.PHASE_IN.first_year), rate * fueleu_eur


def exchange_rate(settings: VesselSettings) -> float | None:
    """What a euro costs in the fuel's currency."""
    is_euro = settings.fuel.currency.upper() in ("EUR", "EURO", "€")
    return 1.0 if is_euro else settings.eu.exchange_rate


def missing_prices(settings: VesselSettings, year: int) -> list[Message]:
    notes = [] if settings.eu.allowance_price(year) else [say("eu.needs_price")]
    if exchange_rate(settings) is None:
        notes.append(say("eu.needs_rate", currency=settings.fuel.currency))
    return notes
