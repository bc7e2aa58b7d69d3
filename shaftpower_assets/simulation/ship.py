"""A ship like the paper's, whose physics is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.messages import say
from shaftpower_assets.simulation import crew, engine, resistance, route
from shaftpower_assets.simulation.noise import LASTING_H, wander
from shaftpower_assets.simulation.resistance import KNOT_MS, Conditions, Design
from shaftpower_assets.simulation.scenario import Scenario
from shaftpower_assets.simulation.sensors import read_sensors
from shaftpower_assets.simulation.weather import HOURS_IN_YEAR, bearing, weather

VOYAGE_MINUTES = 20 * 24 * 60
STEPS_MINUTES = (8, 10, 15, 20, 30, 60)
UNRECORDED_N = 14_000  # the median at 16 kn, where calm water takes about 400,000
# The sd of the errors that last for weeks, as shares: the sensors', and further the crew's.
SENSOR_ERRORS = {"shaft_power_kw": 0.012, "speed_through_water_kn": 0.004}
CREW_ERRORS = {"shaft_power_kw": 0.04, "speed_.*_kn": 0.013}
_AS_IN_THE_WORLD = ("draft_m", "trim_m", "depth_m", "temperature_c", "salinity_psu")
DEMO = Scenario()


@dataclass(frozen=True)
class SimulatedShip:
    """`rows` is the sensor log and `noon` the noon reports, both in the product's vocabulary.

    `events` has a date and an event. `truth` is aligned with `rows`: a column of kW for each
    factor and for `unexplained`, which sum to `power_kw`; `fouling`; and `speed_loss_pct` against
    a clean hull at 16 kn. `weather` is the true weather at each row, as `weather.weather` gives
    it. `design` answers any what-if through `resistance.shaft_power_kw`.
    """

    rows: pd.DataFrame
    noon: pd.DataFrame
    events: pd.DataFrame
    truth: pd.DataFrame
    weather: pd.DataFrame
    design: Design


def simulate(
    voyages: int = 24, rows: int = 89_000, seed: int = 0, scenario: Scenario = DEMO
) -> SimulatedShip:
    """Simulate `rows` in all. Fewer rows are further apart, so a voyage stays near 20 days."""
    if not 1 <= voyages <= rows:
        raise ShaftpowerError(say("simulate.too_few_rows", voyages=voyages, rows=rows))
    rng = np.random.default_rng(seed)
    wanted_minutes = VOYAGE_MINUTES * voyages / rows
    step_minutes = min(STEPS_MINUTES, key=lambda step: abs(step - wanted_minutes))
    design = Design(rng)
    orders_kn = route.TO_A_SCHEDULE if scenario.holds == "speed" else route.AT_ONE_SETTING
    world = route.sail(rng, rows, step_minutes / 60, orders_kn, scenario.service)
    hours = world["hours"].to_numpy()
    changed_h = np.maximum(hours - 24 * scenario.change_day, 0)
    met = weather(rng, world, scenario.stormy_season & (changed_h > 0))
    world = world.join(met)
    if scenario.shallow_water:
        shallow_m = np.minimum(world["depth_m"], 10 + 3 * np.log(world["depth_m"]))
        world["depth_m"] = np.where(changed_h > 0, shallow_m, world["depth_m"])

    cleanings = _cleaning_rows(world, scenario)
    ordered = _as_ordered(rng, world, _fouling(hours, cleanings, scenario))
    at = engine.under_orders(design, ordered, scenario.holds)
    truth = _truth(design, world, at)
    world["metered_kw"] = truth["power_kw"] * np.where(changed_h > 0, scenario.meter_gain, 1)
    world["log_drift"] = scenario.log_drift_pct_per_year / 100 * changed_h / HOURS_IN_YEAR
    world["shaft_rpm"] = resistance.shaft_speed_rpm(design, at)
    log = read_sensors(rng, world, at)
    lasting = rng.spawn(1)[0]

    def misread(log: pd.DataFrame, sds: dict[str, float]) -> pd.DataFrame:
        for pattern, sd in sds.items():
            gain = 1 + scenario.lasting_errors * sd * wander(lasting, hours, LASTING_H)
            log = log.assign(**log.filter(regex=pattern).mul(gain, axis=0).round(2))
        return log

    times = pd.date_range(scenario.service.start, periods=rows, freq=f"{step_minutes}min")
    labels = {"time": times, "voyage": _voyage_names(world, voyages), "period_h": step_minutes / 60}
    log = pd.DataFrame(labels).join(misread(log, SENSOR_ERRORS))
    false_kn = scenario.false_current_kn
    false_current_kn = None if false_kn is None else false_kn * (changed_h > 0)
    noon = crew.noon_reports(rng, misread(log, CREW_ERRORS), false_current_kn)
    return SimulatedShip(log, noon, _events(log, cleanings, scenario), truth, met, design)


def _events(log: pd.DataFrame, cleanings: np.ndarray, scenario: Scenario) -> pd.DataFrame:
    events = [(day, "hull_cleaning") for day in log["time"][cleanings].dt.date]
    if scenario.meter_step_is_logged:
        day = (scenario.service.start + pd.Timedelta(days=scenario.change_day)).date()
        events.append((day, "sensor_calibration"))
    return pd.DataFrame(sorted(events), columns=["date", "event"])


def _cleaning_rows(world: pd.DataFrame, scenario: Scenario) -> np.ndarray:
    """Divers work in port, so each cleaning waits for the next stay."""
    if scenario.cleaning_every_days is None or scenario.fouling_per_year == 0:
        return np.array([], dtype=int)
    in_port = world.loc[world["ordered_kn"] == 0, "hours"]
    every_h = 24 * scenario.cleaning_every_days
    due_h = np.arange(every_h, world["hours"].iloc[-1], every_h)
    stays = np.unique(np.searchsorted(in_port, due_h))
    return in_port.index.to_numpy()[stays[stays < len(in_port)]]


def _fouling(hours: np.ndarray, cleanings: np.ndarray, scenario: Scenario) -> np.ndarray:
    fouling = scenario.fouling_per_year * hours / HOURS_IN_YEAR
    left = 0.0
    for row in cleanings:
        fouling[row:] -= scenario.cleaning_removes * (fouling[row] - left)
        left = fouling[row]
    return fouling


def _as_ordered(rng: np.random.Generator, world: pd.DataFrame, fouling: np.ndarray) -> Conditions:
    """What the ship meets, at the speed through water that was ordered."""
    column = {name: world[name].to_numpy() for name in world}
    hours = column["hours"]
    ordered_kn = column["ordered_kn"]
    to_bow = bearing(-column["heading_deg"])
    wind, wave = column["wind_from_ms"] * to_bow, column["wave_from_m"] * to_bow
    # The autopilot holds helm against a beam wind, and works harder in a sea and in pilotage.
    helm = 0.5 + 0.35 * np.abs(wave) + 0.5 * np.clip(11 - ordered_kn, 0, None)
    rudder = (0.1 * wind.imag + helm * rng.standard_t(5, len(hours))) * (ordered_kn > 0)
    ordered_ms = ordered_kn * KNOT_MS * (1 + 0.003 * wander(rng, hours, 2))
    current = (column["current_towards_ms"] * to_bow).real
    # Swell from afar comes and goes within days; wave period and leeway, within hours.
    unrecorded = 0.7 * wander(rng, hours, 40) + 0.5 * wander(rng, hours, 5)
    return Conditions(
        ground_speed_ms=ordered_ms + current,
        following_current_ms=current,
        **{name: column[name] for name in _AS_IN_THE_WORLD},
        wind_ms=wind,
        wave_m=wave,
        rudder_deg=np.clip(rudder, -35, 35),
        fouling=fouling,
        unrecorded_n=UNRECORDED_N * np.exp(unrecorded) * (ordered_kn / 16) ** 2,
    )


def _truth(design: Design, world: pd.DataFrame, at: Conditions) -> pd.DataFrame:
    under_way = world["ordered_kn"] > 0
    truth = pd.DataFrame(resistance.causes_kw(design, at)).where(under_way, 0, axis=0)
    loss_pct = resistance.speed_loss_pct(design, np.asarray(at.fouling))
    return truth.assign(power_kw=truth.sum(axis=1), fouling=at.fouling, speed_loss_pct=loss_pct)


def _voyage_names(world: pd.DataFrame, voyages: int) -> pd.Series:
    """Equal shares of the rows, each moved to start at a departure if one is near."""
    rows = len(world)
    starts = np.arange(1, voyages) * rows // voyages
    departures = np.flatnonzero(np.diff((world["ordered_kn"] > 0).astype(int), prepend=0) == 1)
    nearest = departures[np.searchsorted((departures[1:] + departures[:-1]) / 2, starts)]
    starts = np.where(np.abs(nearest - starts) < 0.2 * rows / voyages, nearest, starts)
    return pd.Series(1 + np.searchsorted(starts, np.arange(rows), side="right")).astype("str")
