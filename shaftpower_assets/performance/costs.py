"""Shaft energy as fuel, CO₂ and money."""

from shaftpower_assets.settings.ship import Fuel

CO2_T_PER_FUEL_T = {"HFO": 3.114, "LFO": 3.151, "MGO": 3.206, "LNG": 2.750}


def per_mwh(fuel: Fuel) -> dict[str, float]:
    """The fuel_t, co2_t and cost of one MWh at the shaft: those that the settings allow."""
    if fuel.sfoc_g_per_kwh is None:
        return {}
    rates = {"fuel_t": fuel.sfoc_g_per_kwh / 1000}
    if fuel.type:
        rates["co2_t"] = rates["fuel_t"] * CO2_T_PER_FUEL_T[fuel.type]
    if fuel.price_per_tonne:
        rates["cost"] = rates["fuel_t"] * fuel.price_per_tonne
    return rates
