"""Faults that only the whole record shows: a step in the meter, or a direction the wrong way."""

import numpy as np
import pandas as pd

from shaftpower_assets.messages import say
from shaftpower_assets.performance.hull.instruments import power_source
from shaftpower_assets.performance.inputs import OneTable, VesselResults
from shaftpower_assets.schemas.hull import RECORD_FAULTS

# What a step of about each size suggests, and how near it must be in ln(gain).
_UNITS = {1000: ("MW", "kW", 0.5), 1.35: ("kW", "horsepower", 0.06), 2: ("one shaft", "two", 0.08)}
_UNITS |= {1 / gain: (now, was, within) for gain, (was, now, within) in _UNITS.items()}


class RecordFaults(OneTable):
    """A row for each fault."""


def find_record_faults(results: VesselResults) -> RecordFaults:
    law = results.current_law
    rows = results.table.sort_values("time")
    days = law.history.days_on_record(rows)
    source = power_source(results)
    sensor = say(f"hull.{source}")
    field = "fuel_t" if source == "fuel_meter" else "shaft_power_kw"
    found: list[tuple] = []
    for step in (step for step in law.states.meter.steps if not step.is_logged):
        place = min(np.searchsorted(days, step.after_day, side="right"), len(rows) - 1)
        voyage, time = rows[["voyage", "time"]].iloc[place]
        like = [
            say("hull.like_unit", was=was, now=now)
            for gain, (was, now, within) in _UNITS.items()
            if abs(step.size - np.log(gain)) < within and source == "power_meter"
        ]
        gain = np.exp(step.size)
        action = say("hull.step", sensor=sensor, day=time.date(), gain=gain, like=like)
        found.append((voyage, time, field, f"×{gain:.3g}", f"step in the {sensor}", str(action)))
    for name in law.reversed_directions:
        field = name.replace("off_bow", "from").replace("along_kn", "towards_deg")
        action = say("hull.reversed", seen=say(f"hull.{field}"))
        found.append((None, None, field, None, "direction seems reversed", str(action)))
    faults = pd.DataFrame(found, columns=RECORD_FAULTS.required)
    return RecordFaults(faults.astype({"time": results.table["time"].dtype}))
