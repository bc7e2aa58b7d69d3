"""The CII and its ratings: MEPC.352(78), MEPC.353(78), MEPC.354(78) and MEPC.400(83).

The figures were checked against open implementations, and not the IMO's own text.
"""

from bisect import bisect_right
from math import isnan, nan
from typing import NamedTuple, Self

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.messages import say
from shaftpower_assets.settings.ship import Particulars

RATINGS = "ABCDE"
POOR_RATINGS = ("D", "E")
# Below the reference line of 2019. None is set after 2030.
REDUCTION_PCT = dict(enumerate([0, 1, 2, 3, 5, 7, 9, 11, 13.625, 16.25, 18.875, 21.5], start=2019))


class Band(NamedTuple):
    """The reference line a · capacity^−c, for ships from one size up."""

    least_size: float
    a: float
    c: float
    limits: tuple[float, float, float, float]  # attained ÷ required, between the ratings
    capacity: float | None = None  # where the line fixes it, whatever the size


_BULK = (0.86, 0.94, 1.06, 1.18)
_GENERAL = (0.83, 0.94, 1.06, 1.19)
_SMALL_LNG = (0.78, 0.92, 1.10, 1.37)
_VEHICLES = (0.86, 0.94, 1.06, 1.16)
# fmt: off
BY_DEADWEIGHT = {
    "bulk_carrier": [Band(279_000, 4745, 0.622, _BULK, 279_000), Band(0, 4745, 0.622, _BULK)],
    "tanker": [Band(0, 5247, 0.610, (0.82, 0.93, 1.08, 1.28))],
    "container": [Band(0, 1984, 0.489, (0.83, 0.94, 1.07, 1.19))],
    "general_cargo": [Band(20_000, 31948, 0.792, _GENERAL), Band(0, 588, 0.3885, _GENERAL)],
    "gas_carrier": [Band(65_000, 14405e7, 2.071, (0.81, 0.91, 1.12, 1.44)),
                    Band(0, 8104, 0.639, (0.85, 0.95, 1.06, 1.25))],
    "lng_carrier": [Band(100_000, 9.827, 0, (0.89, 0.98, 1.06, 1.13)),
                    Band(65_000, 14479e10, 2.673, _SMALL_LNG),
                    Band(0, 14779e10, 2.673, _SMALL_LNG, 65_000)],
    "refrigerated_cargo": [Band(0, 4600, 0.557, (0.78, 0.91, 1.07, 1.20))],
    "combination_carrier": [Band(0, 5119, 0.622, (0.87, 0.96, 1.06, 1.14))],
}
BY_GROSS_TONNAGE = {
    "vehicle_carrier": [Band(57_700, 3627, 0.590, _VEHICLES, 57_700),
                        Band(30_000, 3627, 0.590, _VEHICLES), Band(0, 330, 0.329, _VEHICLES)],
    "ro_ro_cargo": [Band(0, 1967, 0.485, (0.76, 0.89, 1.08, 1.27))],
    "ro_ro_passenger": [Band(0, 2023, 0.460, (0.76, 0.92, 1.14, 1.30))],
    "high_speed_craft": [Band(0, 4196, 0.460, (0.76, 0.92, 1.14, 1.30))],
    "cruise_passenger": [Band(0, 930, 0.383, (0.87, 0.95, 1.06, 1.16))],
}
# fmt: on


class Standard(NamedTuple):
    """What one ship is held to."""

    capacity: float
    band: Band

    @classmethod
    def of(cls, ship: Particulars) -> Self:
        """Raises `NotEnoughData`, naming the settings that are missing."""
        size_key = "gross_tonnage" if ship.type in BY_GROSS_TONNAGE else "deadweight_t"
        if missing := [key for key in ("type", size_key) if getattr(ship, key) is None]:
            raise NotEnoughData(say("carbon.needs_settings", keys=missing))
        size = getattr(ship, size_key)
        bands = (BY_DEADWEIGHT | BY_GROSS_TONNAGE)[str(ship.type)]
        return cls(size, next(band for band in bands if size >= band.least_size))

    def rate(self, year: int, distance_nm: float, co2_t: float) -> dict[str, float | str | None]:
        """The attained and the required CII, in g of CO₂ a tonne-mile, and the rating.

        attained = CO₂ ÷ (capacity × distance), with the ship's actual capacity. Only the reference
        line, a · capacity^−c, is capped.
        """
        attained = 1e6 * co2_t / (self.capacity * distance_nm) if distance_nm > 0 else nan
        reference = self.band.a * (self.band.capacity or self.capacity) ** -self.band.c
        required = reference * (1 - REDUCTION_PCT.get(year, nan) / 100)
        ratio = attained / required
        return {
            "year": year,
            "distance_nm": distance_nm,
            "co2_t": co2_t,
            "attained": attained,
            "required": required,
            "rating": None if isnan(ratio) else RATINGS[bisect_right(self.band.limits, ratio)],
        }
