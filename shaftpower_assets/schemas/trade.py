"""What voyages cost, and what a speed takes."""

from shaftpower_assets.schemas.analysis import Analysis
from shaftpower_assets.schemas.table import Table

VOYAGE_BRIDGE = Table(
    "voyage_bridge.csv",
    "A line of a voyage's bridge, in steady sailing; the others sum to measured",
    "voyage:text line:text mean_kw",
    optional="steady_h steady_energy_mwh",
    key="voyage line",
)
VOYAGE_COST = Table(
    "voyage_cost.csv",
    "A line of what a mile cost on a voyage; the others sum to measured",
    "voyage:text line:text kwh_per_nm hours fuel_t cost costed_fuel_t",
    optional="engine_co2_t compared_h compared_energy_mwh compared_nm fuel_basis:text",
    key="voyage line",
)
VOYAGE_EXCESS = Table(
    "voyage_excess.csv",
    "A voyage against the ship's usual mile: its measured line less its reference line",
    "voyage:text extra_pct extra_fuel_t extra_cost extra_days extra_energy_mwh cause:text "
    "setting_speed_kn usual_speed_kn compared_pct has_causes:flag fuel_basis:text",
    key="voyage",
)
CALM_WATER_CURVES = Table(
    "calm_water_curves.csv",
    "A point of the calm-water curve today, and of the trials'",
    "draft_m speed_kn service_kw trial_kw",
)
SPEED_POWER = Table(
    "speed_power_table.csv",
    "A speed, a draft and a Beaufort force",
    "speed_kn draft_m beaufort predicted_kw low_kw high_kw in_range:flag",
    optional="hours fuel_t_per_day",
)
CHARTERING_TABLE = Table(
    "chartering_table.csv",
    "A loading and a speed in good weather, with what a knot less saves",
    "loading:text draft_m beaufort speed_kn predicted_kw load_pct fuel_t_per_day low_t_per_day "
    "high_t_per_day auxiliary_t_per_day usual_weather_t_per_day cost_per_1000_nm "
    "knot_less_saves_t_per_day knot_less_adds_h_per_1000_nm knot_less_saves_t_per_1000_nm "
    "knot_less_saves_per_1000_nm in_range:flag",
)

VOYAGE_COST_ANALYSIS = Analysis(
    "voyage_cost",
    "What a mile cost on each voyage: the engine setting, and the hours that each factor took.",
    "voyage_cost:cost_voyages",
    {"lines": VOYAGE_COST, "excess": VOYAGE_EXCESS},
    after=("hull_condition",),
    version=4,
)
VOYAGE_BRIDGE_ANALYSIS = Analysis(
    "voyage_bridge",
    "Why each voyage took more or less power than the ship's average.",
    "bridge:bridge_voyages",
    {"lines": VOYAGE_BRIDGE},
    version=2,
)
SPEED_POWER_TABLE_ANALYSIS = Analysis(
    "speed_power_table",
    "The power for each speed, draft and Beaufort force.",
    "speed_power:tabulate_speed_power",
    {"cells": SPEED_POWER, "curves": CALM_WATER_CURVES},
    version=2,
)
CHARTERING_TABLE_ANALYSIS = Analysis(
    "chartering_table",
    "Tonnes a day by speed, laden and in ballast, and what a knot less saves.",
    "charter.description:tabulate_chartering",
    {"rows": CHARTERING_TABLE},
    version=2,
)
