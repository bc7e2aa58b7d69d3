"""Which of the ship's instruments are wrong today."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.features.catalogue import available
from shaftpower_assets.messages import Message, say
from shaftpower_assets.models.law.level import Z_90, Level
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.performance.hull.decision import with_hysteresis
from shaftpower_assets.performance.hull.track import RECENT_DAYS
from shaftpower_assets.performance.inputs import VesselResults

# In logarithms: a smaller error is allowed for, and is not worth a technician's visit.
_POWER_TOLERANCE = 0.07
_SPEED_TOLERANCE = 0.03
_SPEED_SOURCES = {"speed_through_water_kn": "speed_log", "current_along_kn": "logged_current"}
_SENSORS = {"speed_through_water_kn": "speed_log", "speed_over_ground_kn": "gps"}


class Fault(NamedTuple):
    reason: Message
    action: Message


def power_source(results: VesselResults) -> str:
    """The instrument that the ship's power comes from."""
    return "fuel_meter" if results.operations.has_fuel_but_no_power else "power_meter"


def is_beyond(level: Level, tolerance: float) -> bool:
    """Whether an error has surely passed the tolerance, and has not come back well within it."""
    errors = np.abs(level.filtered or [0])
    return bool(with_hysteresis(errors > tolerance + level.sd, errors > tolerance - level.sd / 2))


def error_pct(level: Level) -> dict[str, float]:
    """The last value, as a message's values."""
    return {"error_pct": 100 * np.expm1(level.values[-1]), "margin_pct": 100 * Z_90 * level.sd}


def meter_fault(law: PowerLaw, source: str) -> Fault | None:
    meter = law.states.meter
    if not is_beyond(meter, _POWER_TOLERANCE):
        return None
    last_right = np.max(meter.days, where=np.abs(meter.values) < _POWER_TOLERANCE, initial=-1)
    sensor = say(f"hull.{source}")
    steps = [s for s in meter.steps if s.first_day > last_right]
    reason = say("hull.meter_drift", sensor=sensor, **error_pct(meter))
    if steps:
        day = law.history.date_of(steps[0].first_day)
        reason = say("hull.meter_step", sensor=sensor, day=day, **error_pct(meter))
    return Fault(reason, say(f"hull.check_{source}"))


def find_faults(results: VesselResults, law: PowerLaw | None) -> Iterator[Fault]:
    source = power_source(results)
    yield from _still_frozen(results.table, results.findings, source)
    if law and (fault := meter_fault(law, source)):
        yield fault
    if law and (log := law.states.log) and is_beyond(log, _SPEED_TOLERANCE):
        times = results.table["time"]
        recent = results.table[times > times.max() - pd.Timedelta(days=RECENT_DAYS)]
        for field in available(recent, _SPEED_SOURCES)[:1]:
            sensor = _SPEED_SOURCES[field]
            yield Fault(say(f"hull.{sensor}_error", **error_pct(log)), say(f"hull.check_{sensor}"))


def _still_frozen(table: pd.DataFrame, findings: pd.DataFrame, source: str) -> Iterator[Fault]:
    """The sensors that never recovered. Validation sets frozen values aside."""
    if findings.empty:
        return
    frozen = findings[findings["rule"] == "frozen sensor"]
    for field, name in ({"shaft_power_kw": source} | _SENSORS).items():
        froze = frozen.loc[frozen["field"] == field, "time"]
        sensor = say(f"hull.{name}")
        if available(table, [field]):
            froze = froze[froze > table.loc[table[field].notna(), "time"].max()]
        if len(froze):
            reason = say("hull.frozen", sensor=sensor, day=froze.min().date())
            yield Fault(reason, say("hull.repair", sensor=sensor))
