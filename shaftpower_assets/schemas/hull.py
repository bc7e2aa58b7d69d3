"""The hull, the engine and the instruments."""

from shaftpower_assets.schemas.analysis import Analysis
from shaftpower_assets.schemas.table import Table

HULL_CONDITION = Table(
    "hull_condition.csv",
    "A day on which the hull could be judged",
    "date:date speed_loss_pct low_pct high_pct extra_power_pct extra_power_low_pct "
    "extra_power_high_pct measured_pct stretch",
    key="date",
)
HULL_DECISION = Table(
    "hull_decision.csv",
    "Today's advice, with the loss, and what a cleaning would save before the next dry dock",
    "advice:text action:text reference:text speed_loss_pct speed_loss_margin_pct extra_power_pct "
    "monthly_fuel_t monthly_cost cleaning_gain_pct low_cleaning_gain_pct high_cleaning_gain_pct "
    "saving_t low_saving_t high_saving_t net_saving low_net_saving high_net_saving payback_months "
    "sensor_error_pct sensor_margin_pct",
)
HULL_EVENTS = Table(
    "hull_events.csv",
    "A logged event, with the speed and power that it won, and what it has saved to date",
    "date:date event:text speed_change_pct low_pct high_pct note:text power_change_pct "
    "power_low_pct power_high_pct cost",
    optional="monthly_fuel_t_saved monthly_cost_saved fuel_t_saved cost_saved payback_months",
    key="date event",
)
RECORD_FAULTS = Table(
    "record_faults.csv",
    "A fault that only the whole record shows",
    "voyage:text time:time field:text value:text rule:text action:text",
)
FUEL_TOTALS = Table(
    "fuel_totals.csv",
    "What one consumer burnt of one grade, on a voyage within a year",
    "year voyage:text consumer:text grade:text fuel_t co2_t cost",
)
SFOC = Table(
    "sfoc.csv",
    "A report or logged day with both main-engine fuel and measured power",
    "time:time voyage:text steaming_h shaft_power_kw fuel_t sfoc_g_per_kwh corrected_g_per_kwh "
    "trend_g_per_kwh",
)
SFOC_CURVE = Table(
    "sfoc_curve.csv",
    "A point of the ship's own SFOC by load, today",
    "shaft_power_kw load_pct sfoc_g_per_kwh",
)
ENGINE = Table(
    "engine.csv",
    "Today's verdict on the engine and its meters, with the SFOC at the usual load",
    "advice:text reason:text shaft_power_kw sfoc_g_per_kwh error_pct margin_pct",
)

RECORD_FAULTS_ANALYSIS = Analysis(
    "record_faults",
    "Steps in the power meter, and directions that act backwards.",
    "record_faults:find_record_faults",
    {"rows": RECORD_FAULTS},
    version=3,
)
HULL_CONDITION_ANALYSIS = Analysis(
    "hull_condition",
    "Speed lost at the same power, day by day; what each cleaning won; and whether to clean.",
    "hull.condition:assess_hull",
    {"series": HULL_CONDITION, "events": HULL_EVENTS, "decision": HULL_DECISION},
    after=("eu_emissions",),
    version=3,
)
FUEL_USE_ANALYSIS = Analysis(
    "fuel_use",
    "Fuel as reported; the ship's own SFOC by load and over time; and a verdict on the engine.",
    "fuel.engine:assess_fuel",
    {"totals": FUEL_TOTALS, "series": SFOC, "curve": SFOC_CURVE, "engine": ENGINE},
    version=3,
)
