"""The units that ships use for each quantity, and the constants of time and speed."""

from collections.abc import Mapping
from math import pi

# Within intake a time is a number of microseconds, since 1970 in UTC.
HOUR = 3_600_000_000
DAY = 24 * HOUR
KNOT_MS = 1852 / 3600
UNDER_WAY_KN = 3.0
AT_SEA_KN = 6.0

_SPEEDS_MS = {"kn": KNOT_MS, "m/s": 1, "km/h": 1 / 3.6, "mph": 0.44704}
_LENGTHS_M = {"m": 1, "ft": 0.3048, "cm": 0.01}
_RADIAN_DEG = 180 / pi
# Fuel by volume is taken at 1 kg/l, for the reader to multiply by its density.
_VOLUME_FLOWS = {"l/h": 1, "l/min": 60, "l/s": 3600, "l/day": 1 / 24, "m3/h": 1000}
BY_VOLUME = ("l", "m3", *_VOLUME_FLOWS)
# Each quantity's units as vessel.toml names them, and their size in the vocabulary's unit. A scale
# has none.
UNITS: dict[str, Mapping[str, float | None]] = {
    "text": {},
    "zone": {"utc_offset": None, "zd": None},
    "duration": {"h": 1, "min": 1 / 60, "s": 1 / 3600, "days": 24, "h.mm": None},
    "power": {"kW": 1, "hp": 0.74569987158227, "PS": 0.73549875, "W": 0.001, "MW": 1000},
    "ship speed": {unit: ms / KNOT_MS for unit, ms in _SPEEDS_MS.items()},
    "flow speed": {**_SPEEDS_MS, "cm/s": 0.01},
    "wind speed": {**_SPEEDS_MS, "beaufort": None},
    "length": {**_LENGTHS_M, "fathom": 1.8288},
    "wave height": {**_LENGTHS_M, "douglas": None},
    "direction": {"deg": 1, "points": None, "sectors": None, "rad": _RADIAN_DEG},
    "angle": {"deg": 1, "rad": _RADIAN_DEG, "ddmm": None},
    "temperature": {"degC": 1, "degF": 5 / 9, "K": 1},
    "salinity": {"psu": 1},
    "rotation": {"rpm": 1},
    "torque": {"kNm": 1, "Nm": 0.001},
    "energy": {"kWh": 1, "MWh": 1000},
    "mass": {"t": 1, "kg": 0.001, "l": 0.001, "m3": 1},
    "mass flow": {"kg/h": 1, "t/h": 1000, "t/day": 1000 / 24, "kg/s": 3600, **_VOLUME_FLOWS},
    "distance": {"nm": 1, "km": 1 / 1.852},
    "density": {"kg/l": 1, "kg/m3": 0.001},
    "count": {"rev": 1},
}
