"""The vocabulary: every column once, with its unit, valid range and header spellings.

Readers, the schema and the table in docs/files.md all follow this module. A column that a ship
does not report is absent, and a missing value is NaN.
"""

from dataclasses import dataclass
from math import inf

# Each quantity's unit inside the program.
UNITS = {
    "text": "",
    "duration": "h",
    "power": "kW",
    "ship speed": "kn",
    "flow speed": "m/s",
    "wind speed": "m/s",
    "length": "m",
    "wave height": "m",
    "direction": "deg",
    "angle": "deg",
    "temperature": "degC",
    "salinity": "psu",
    "rotation": "rpm",
    "torque": "kNm",
    "energy": "kWh",
    "mass": "t",
    "mass flow": "kg/h",
    "distance": "nm",
}


@dataclass(frozen=True)
class Column:
    name: str
    quantity: str
    description: str
    limits: tuple[float, float] = (-inf, inf)
    # Separated by commas, best first. Case, spaces and punctuation play no part in a match.
    spellings: str = ""
    # Values that can only mean "not measured".
    missing_codes: tuple[float, ...] = ()

    @property
    def unit(self) -> str:
        return UNITS[self.quantity]

    @property
    def is_direction(self) -> bool:
        return self.quantity == "direction"


_COMPASS = (0, 360)

# fmt: off
_LABELS = (
    Column("time", "text", "When the row's period ends, or only its time of day", spellings=(
        "time stamp, timestamp utc, date time, date time utc, utc, noon utc, time utc, utc time, "
        "report time, local time, time lt, date time local, epoch, unix time")),
    Column("date", "text", "The date, with or without a time of day", spellings=(
        "date utc, utc date, telegram date, report date, dated, local date")),
    Column("voyage", "text", "The voyage's name, kept as text", spellings=(
        "voyage number, voyage no, voyage id, voyage nr, voy no, voy")),
    Column("vessel", "text", "The ship's name, in a file of several ships", spellings=(
        "vessel name, ship name, ship, vessel id, ship id, de-identification name, imo, "
        "imo number, imo no")),
    Column("report_type", "text", "Noon, departure or arrival", spellings="telegram type, event"),
)

_MEASUREMENTS = (
    Column("period_h", "duration", "Hours that the row stands for", (0, 750),
           "time since previous report, hours full speed, steaming hours, steaming time, steam, "
           "hours total, hours"),
    Column("shaft_power_kw", "power", "Shaft power, summed over the shafts", (0, 120_000),
           "shaft power, me shaft power, sp power, propulsion power, me power, main engine power, "
           "power, horse power, shp, bhp"),
    Column("speed_over_ground_kn", "ship speed", "Speed over ground", (0, 50),
           "speed vg, speed over ground, sog, speed over gnd, gps speed, speed gps, ground speed, "
           "speed sog, average speed gps, avg speed, average speed, ship speed, speed", (102.3,)),
    Column("speed_through_water_kn", "ship speed", "Speed through water", (0, 50),
           "speed lw, speed through water, stw, speed thr water, speed log, log speed, speed stw, "
           "average speed through water", (102.3,)),
    Column("draft_fore_m", "length", "Draft at the bow", (0.5, 30),
           "draft fore, fore draft, draft for, draft fwd, fwd draft, draft forward, "
           "forward draft, draft actual fore", (0,)),
    Column("draft_aft_m", "length", "Draft at the stern", (0.5, 30),
           "draft aft, aft draft, after draft, draft after, draft actual aft", (0,)),
    Column("draft_mean_m", "length", "Mean draft", (0.5, 30),
           "mean draft, draft mean, avg draft, average draft, mid draft, draft mid, draft", (0,)),
    Column("heading_deg", "direction", "Heading", _COMPASS,
           "ship heading, true heading, heading, hdt, hdg, vessel course, course, cog", (511,)),
    Column("rudder_angle_deg", "angle", "Rudder angle, signed", (-90, 90), "rudder angle, rudder"),
    Column("water_depth_m", "length", "Water depth", (0, 11_000), "water depth, depth", (0,)),
    Column("wind_speed_ms", "wind speed", "True wind speed", (0, 75),
           "true wind speed, tws, wind speed, wind force, wind scale, beaufort, wind"),
    Column("wind_from_deg", "direction", "Compass direction that the true wind comes from",
           _COMPASS, "twd, true wind direction, true wind dir, wind from, wind direction, "
           "wind dir"),
    Column("wind_angle_deg", "direction", "Where the true wind comes from, off the bow",
           _COMPASS, "twa, true wind angle"),
    Column("apparent_wind_speed_ms", "wind speed", "Wind speed felt on board", (0, 90),
           "rel wind speed, relative wind speed, apparent wind speed, aws"),
    Column("apparent_wind_angle_deg", "direction", "Where that wind comes from, off the bow",
           _COMPASS, "rel wind dir, rel wind direction, relative wind direction, "
           "relative wind angle, apparent wind angle, apparent wind direction, awa"),
    Column("wave_height_m", "wave height", "Significant wave height", (0, 25),
           "total wave height, significant wave height, wave height, hs, swh, sea height, "
           "sea state"),
    Column("wave_from_deg", "direction", "Compass direction that waves come from",
           _COMPASS, "wave from, mwd, total wave direction, wave direction, wave dir, "
           "sea direction"),
    Column("wave_angle_deg", "direction", "Where waves come from, off the bow", _COMPASS),
    Column("swell_height_m", "wave height", "Swell height", (0, 25), "swell height, swell"),
    Column("swell_from_deg", "direction", "Compass direction that swell comes from",
           _COMPASS, "swell from, swell direction, swell dir"),
    Column("swell_angle_deg", "direction", "Where swell comes from, off the bow", _COMPASS),
    Column("current_speed_ms", "flow speed", "Speed of the current", (0, 8),
           "current speed, cur spd"),
    Column("current_towards_deg", "direction", "Compass direction that the current flows towards",
           _COMPASS, "current towards, current set, current direction, current dir"),
    Column("current_angle_deg", "direction", "Where the current flows to, off the bow", _COMPASS),
    Column("sea_temperature_c", "temperature", "Sea temperature", (-3, 42),
           "sea surface temp, sea surface temperature, sea water temp, sea water temperature, "
           "sea temperature, sea temp, sw temp, water temperature, temperature water, sst"),
    Column("salinity_psu", "salinity", "Salinity", (0, 50), "sea surface salinity, salinity"),
    Column("latitude_deg", "angle", "Latitude, north positive", (-90, 90), "latitude, lat", (91,)),
    Column("longitude_deg", "angle", "Longitude, east positive", (-180, 180),
           "longitude, lon, long"),
    Column("shaft_speed_rpm", "rotation", "Shaft speed; never a predictor", (-1500, 1500),
           "shaft rpm, shaft speed, shp speed, me avg rpm, me rpm, engine rpm, rpm"),
)

# Read only to derive power or speed where a file has none.
_INGREDIENTS = (
    Column("shaft_torque_knm", "torque", "Gives power, with shaft speed",
           spellings="shaft torque, shp torque, torque"),
    Column("shaft_energy_kwh", "energy", "Work in the period; gives power",
           spellings="shaft energy"),
    Column("fuel_t", "mass", "Main engine fuel in the period; gives power, with an SFOC",
           spellings="me consumption, me cons, me fuel, main engine fuel"),
    Column("fuel_rate_kg_h", "mass flow", "Main engine fuel flow; gives power, with an SFOC",
           spellings="main engine flow rate hr, me fuel rate, me fuel flow"),
    Column("distance_nm", "distance", "Distance in the period; gives speed over ground",
           spellings="distance, obs dist, total distance"),
)
# fmt: on

COLUMNS = {column.name: column for column in (*_LABELS, *_MEASUREMENTS, *_INGREDIENTS)}
MEASUREMENTS = tuple(column.name for column in _MEASUREMENTS)
POWER = "shaft_power_kw"
SPEEDS = ("speed_over_ground_kn", "speed_through_water_kn")
DRAFTS = ("draft_fore_m", "draft_aft_m", "draft_mean_m")
POSITION = ("latitude_deg", "longitude_deg")
WHOLE_RECORD = "all"  # in a result's voyage column: every voyage together
