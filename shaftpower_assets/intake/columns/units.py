"""Units and scales as ships write them, converted to the vocabulary's."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from shaftpower_assets.columns import BEAUFORT_LIMITS_MS, DOUGLAS_LIMITS_M, Column
from shaftpower_assets.units import UNITS

_FREEZING_POINTS = {"degF": 32, "K": 273.15}
_OTHER_SPELLINGS = {
    "h": "hh hr hrs hour hours hh:mm h:mm hh:mm:ss",
    "min": "mins minutes",
    "s": "sec seconds",
    "h.mm": "hh.mm",
    "kW": "kilowatt kilowatts",
    "W": "watt watts",
    "MW": "megawatt megawatts",
    "hp": "bhp shp horsepower",
    "PS": "metric_hp",
    "kn": "kt kts knot knots",
    "m/s": "ms mps m_s m/sec ms-1",
    "km/h": "kmh kph km_h",
    "beaufort": "bft bf",
    "m": "metre metres meter meters mtr",
    "ft": "feet foot",
    "fathom": "fathoms",
    "douglas": "dss",
    "deg": "° degree degrees °t degt",
    "rad": "radians",
    "ddmm": "ddmm.mm",
    "degC": "°c c celsius",
    "degF": "°f f fahrenheit",
    "K": "kelvin",
    "psu": "ppt ‰ g/kg",
    "rpm": "1/min r/min rev/min min-1",
    "kNm": "kn·m kn-m kn.m",
    "Nm": "n·m n-m",
    "t": "mt mts ton tons tonne tonnes",
    "kg/h": "kg/hr kg_h",
    "t/h": "mt/h",
    "t/day": "t/d mt/day mt/d t/24h mt/24h",
    "l": "ltr ltrs litre litres liter liters",
    "m3": "cbm",
    "l/h": "l/hr ltr/h ltr/hr lph l_h",
    "l/day": "l/d",
    "m3/h": "m3/hr",
    "kg/l": "t/m3 mt/m3 g/cm3 g/ml",
    "rev": "revs",
    "nm": "nmi miles n.m.",
}
_ALL_UNITS = {unit for units in UNITS.values() for unit in units}
_SPELLED = {unit: {unit.casefold(), *_OTHER_SPELLINGS.get(unit, "").split()} for unit in _ALL_UNITS}
_ALL_SPELLINGS = set().union(*_SPELLED.values())


def _middles(upper_limits: Sequence[float], top: float) -> list[float]:
    return [0, *np.convolve(upper_limits, [0.5, 0.5], "valid"), top]


# A scale's first step, and what each step stands for. Bands count at their middle.
_SCALES = {
    "beaufort": (0, _middles(BEAUFORT_LIMITS_MS, 35)),
    "douglas": (0, _middles(DOUGLAS_LIMITS_M, 16)),
    "points": (0, [22.5 * step for step in range(16)]),
    "sectors": (1, [45.0 * step for step in range(8)]),
}


def unit_named(text: str, quantity: str) -> str | None:
    """The unit of this quantity that `text` spells, if any. It tells `Nm` from `nm`."""
    spelling = _folded(text)
    return next((unit for unit in UNITS[quantity] if spelling in _SPELLED[unit]), None)


def is_unit(text: str) -> bool:
    return _folded(text) in _ALL_SPELLINGS


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text.replace("º", "°")).casefold().split())


def convert(values: np.ndarray, unit: str, column: Column) -> np.ndarray:
    """Values in the column's own unit. A step that its scale does not have becomes NaN."""
    if unit == column.unit:
        return values
    if unit in _SCALES:
        first, meanings = _SCALES[unit]
        steps = first + np.arange(len(meanings))
        return np.interp(values, steps, meanings, left=np.nan, right=np.nan)
    if unit in ("h.mm", "ddmm"):
        fraction, whole = np.modf(values / (100 if unit == "ddmm" else 1))
        return np.where(np.abs(fraction) < 0.6, whole + fraction / 0.6, np.nan)
    return (values - _FREEZING_POINTS.get(unit, 0)) * UNITS[column.quantity][unit]
