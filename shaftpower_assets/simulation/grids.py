"""The ERA5 and Copernicus Marine files that an analyst would download for a simulated ship.

The simulator knows the weather only where the ship is. Each field is a hindcast of that, with the
errors of the log's own, and turns and grows with the distance from the ship. So a value that is
read at the wrong place, or time, is wrong.
"""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from shaftpower_assets.columns import POSITION
from shaftpower_assets.simulation.sensors import HINDCAST, hindcast
from shaftpower_assets.simulation.ship import SimulatedShip

SOUTH_DEG, WEST_DEG, SIZE_DEG = 6, 98, 33
WAVELENGTH_DEG = 24
_TITLE = {"title": "Simulated weather, for one simulated ship"}
_ERA5_TIME = {"valid_time": {"units": "seconds since 1970-01-01", "dtype": "int64"}}
# Copernicus Marine packs its reanalysis into short integers.
_PACKED = {"dtype": "int16", "scale_factor": 0.002, "_FillValue": -32767}


def without_sea_state(ship: SimulatedShip) -> SimulatedShip:
    """As most ships are: an anemometer, but no speed log and nothing on waves, current or water.

    The noon reports gain the position, and keep the crew's wind.
    """
    unknown = [*HINDCAST, "speed_through_water_kn"]
    places = ship.rows[["time", *POSITION]]
    noon = ship.noon.drop(columns=[n for n in unknown if "wind" not in n], errors="ignore")
    return replace(ship, rows=ship.rows.drop(columns=unknown), noon=pd.merge_asof(noon, places))


def grid_files(ship: SimulatedShip, seed: int = 0) -> Iterator[tuple[str, bytes]]:
    """For each month, ERA5's zip of wind and waves, and Copernicus Marine's file of the water."""
    times = ship.rows["time"].dt.tz_localize(None)
    hours = ((times - times.iloc[0]) / pd.Timedelta(hours=1)).to_numpy()
    met = hindcast(np.random.default_rng(seed), ship.weather, hours)
    met = met.join(ship.rows[list(POSITION)]).set_axis(times)
    steps = pd.date_range(times.iloc[0].floor("3h"), times.iloc[-1].ceil("3h"), freq="h")
    for month, own in steps.groupby(steps.strftime("%Y-%m")).items():
        yield f"weather/era5-{month}.zip", _era5(met, own[own.hour % 3 == 0])
        yield f"weather/cmems-{month}.nc", _copernicus_marine(met, own)


def _era5(met: pd.DataFrame, times: pd.DatetimeIndex) -> bytes:
    wind, wave = _field(met, "wind_from_ms", times, 1), _field(met, "wave_from_m", times, 1.5)
    u10, v10 = (part.assign_attrs(units="m s**-1") for part in (-wind.imag, -wind.real))
    mwd = wave.copy(data=np.angle(wave, deg=True) % 360).assign_attrs(units="Degree true")
    swh = abs(wave).assign_attrs(units="m")
    streams = {"oper": {"u10": u10, "v10": v10}, "wave": {"swh": swh, "mwd": mwd}}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for stream, variables in streams.items():
            grid = xr.Dataset(variables, attrs=_TITLE).rename(time="valid_time")
            grid = grid.sortby("latitude", ascending=False)
            encoding: dict = {name: {"dtype": "float32", "zlib": True} for name in variables}
            content = grid.to_netcdf(engine="h5netcdf", encoding=encoding | _ERA5_TIME)
            archive.writestr(zipfile.ZipInfo(f"data_stream-{stream}_stepType-instant.nc"), content)
    return buffer.getvalue()


def _copernicus_marine(met: pd.DataFrame, times: pd.DatetimeIndex) -> bytes:
    names = ("current_towards_ms", "temperature_c", "salinity_psu")
    current, temperature, salinity = (_field(met, name, times, 1.5) for name in names)
    variables = {
        "uo": (current.imag, "eastward_sea_water_velocity", "m s-1"),
        "vo": (current.real, "northward_sea_water_velocity", "m s-1"),
        "thetao": (temperature, "sea_water_potential_temperature", "degrees_C"),
        "so": (salinity, "sea_water_salinity", "1e-3"),
    }
    named = {n: v.assign_attrs(standard_name=cf, units=u) for n, (v, cf, u) in variables.items()}
    grid = xr.Dataset(named, attrs=_TITLE).expand_dims(depth=[0.494], axis=1)
    encoding = {name: _PACKED | {"zlib": True} for name in variables}
    return bytes(grid.to_netcdf(engine="h5netcdf", encoding=encoding))


def _field(met: pd.DataFrame, name: str, times: pd.DatetimeIndex, step_deg: float) -> xr.DataArray:
    def at_ship(column: str) -> np.ndarray:
        wanted_s, logged_s = (index.as_unit("s").asi8 for index in (times, met.index))
        return np.interp(wanted_s, logged_s, met[column].to_numpy())[:, None, None]

    offsets_deg = np.arange(0, SIZE_DEG + step_deg / 2, step_deg)
    latitudes, longitudes = SOUTH_DEG + offsets_deg, WEST_DEG + offsets_deg
    north = np.sin(2 * np.pi * (latitudes[:, None] - at_ship("latitude_deg")) / WAVELENGTH_DEG)
    east = np.sin(2 * np.pi * (longitudes - at_ship("longitude_deg")) / WAVELENGTH_DEG)
    here = at_ship(name)
    is_vector = here.dtype.kind == "c"
    values = here * np.exp(0.4 * north + 1j * east) if is_vector else here - north + east
    return xr.DataArray(values, {"time": times, "latitude": latitudes, "longitude": longitudes})
