"""A ship's ports of call, the voyages and stays between them, and the fuel of each."""

from datetime import datetime
from itertools import pairwise
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.intake.operations.periods import Operations
from shaftpower_assets.intake.tables import side_table_kind
from shaftpower_assets.messages import say
from shaftpower_assets.performance.emissions.coverage import is_exempt, is_transhipment, shares
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.ports import port_code
from shaftpower_assets.settings.vessel import VesselSettings

_ENDS = ["from_port", "to_port"]
_MOST_STEAMING_H = 72  # in the reports of one stay: the approach, and shifts between berths

SHARES = ["ets_share", "fueleu_share"]
_HOUR = pd.Timedelta(hours=1)
_INSTANT_H = 1e-6  # a report of no duration belongs to the leg that ends with it
_USUAL_BERTH_RATIO = 0.1  # of the fuel of a day at sea, for a ship that reports no day in port


class Call(NamedTuple):
    port: str | None  # None stands for calls that the reports skip
    arrival: pd.Timestamp
    departure: pd.Timestamp
    purpose: str = "cargo"


def ports_of_call(results: VesselResults) -> list[Call]:
    """The stops to work cargo, in order. Any other stop is part of the voyage around it."""
    for refusal in results.intake.refusals:
        if side_table_kind(refusal.file) == "port_calls":
            raise NotEnoughData(say("eu.calls_refused", file=refusal.file, reason=refusal.reason))
    listed = results.intake.port_calls
    stops = [Call(one.port, _utc(one.arrival), _utc(one.departure), one.purpose) for one in listed]
    stops = stops or _reported_stops(results.operations.periods)
    ship = results.settings.ship
    calls = [stop for stop in stops if stop.purpose == "cargo"]
    calls = [one for one in calls if not is_transhipment(one.port or "", one.arrival.year, ship)]
    if len(calls) < 2:
        raise NotEnoughData(say("eu.needs_calls"))
    _check_times(stops, results.operations.periods)
    return calls


def _check_times(stops: list[Call], periods: pd.DataFrame) -> None:
    """Refuse calls that overlap, as two files' may, or during which the reports show a passage."""
    for stop, following in pairwise(stops):
        if following.arrival < stop.departure:
            ports = [stop.port, following.port]
            raise NotEnoughData(say("eu.calls_overlap", ports=ports, day=following.arrival))
    sailed_h = np.append(0, periods["steaming_h"].fillna(0).cumsum())
    firsts = periods["time"].searchsorted([stop.arrival for stop in stops], "right")
    lasts = periods["time"].searchsorted([stop.departure for stop in stops], "right")
    for stop, hours in zip(stops, sailed_h[lasts] - sailed_h[firsts], strict=True):
        if hours > _MOST_STEAMING_H:
            raise NotEnoughData(say("eu.under_way", port=stop.port, day=stop.arrival, hours=hours))


def _utc(time: datetime) -> pd.Timestamp:
    """A stored time has pydantic's UTC, which pandas will not put in one column with its own."""
    return pd.Timestamp(time).tz_convert("UTC")


def _reported_stops(periods: pd.DataFrame) -> list[Call]:
    """A passage is a run of reports from one port. The stops are what lies between passages."""
    named = periods.reindex(columns=_ENDS).dropna()
    if named.empty:
        return []
    codes = named.map({text: port_code(text) for text in set(named.stack())}.get)
    for place in codes.index[codes.isna().any(axis=1)]:
        text = named.loc[place][codes.loc[place].isna()].iloc[0]
        file, row = periods.loc[place, ["file", "row"]]
        raise NotEnoughData(say("eu.unknown_port", file=file, row=row, text=text))
    reports = periods.loc[named.index].assign(**codes)
    events = reports.reindex(columns=["is_departure", "is_arrival"]).eq(True)
    sailed = reports.assign(**events)[(reports["steaming_h"] > 0) | events.any(axis=1)]
    since = reports["time"].iloc[0] - pd.Timedelta(hours=reports["report_h"].iloc[0])
    until = reports["time"].iloc[-1]
    stops: list[Call] = []
    for _, passage in sailed.groupby((sailed["from_port"] != sailed["from_port"].shift()).cumsum()):
        start, end = _berth_to_berth(passage)
        origin = passage["from_port"].iloc[0]
        last = stops.pop() if stops else Call(origin, min(since, start), start)
        start = max(start, last.arrival)
        if last.port == origin:
            stops.append(last._replace(departure=start))
        else:
            ended = last._replace(departure=last.arrival)
            stops += [ended, Call(None, start, start), Call(origin, start, start)]
        stops.append(Call(passage["to_port"].iloc[-1], max(start, end), max(start, end, until)))
    stated = periods.reindex(columns=["time", "call_purpose"]).dropna()
    return [stop._replace(purpose=_purpose(stop, stated)) for stop in stops]


def _berth_to_berth(passage: pd.DataFrame) -> tuple[pd.Timestamp, pd.Timestamp]:
    """By its departure and arrival reports, or else by its first and last steaming hours."""
    first, last = passage.iloc[0], passage.iloc[-1]
    start = first["time"] - pd.Timedelta(hours=first["steaming_h"])
    idle_h = last["report_h"] - last["steaming_h"] if len(passage) > 1 else 0
    start = min(passage.loc[passage["is_departure"], "time"], default=start)
    arrivals = passage.loc[passage["is_arrival"] & (passage["time"] > start), "time"]
    return start, min(arrivals, default=last["time"] - pd.Timedelta(hours=idle_h))


def _purpose(stop: Call, stated: pd.DataFrame) -> str:
    purposes = set(stated.loc[stated["time"].between(stop.arrival, stop.departure), "call_purpose"])
    return "cargo" if "cargo" in purposes or not stop.port else min(purposes, default="cargo")


def cut_legs(
    calls: list[Call], start: pd.Timestamp, end: pd.Timestamp, settings: VesselSettings
) -> pd.DataFrame:
    """Legs that fill the time from `start` to `end`, each within one year.

    Before the first call and after the last, one end is not known, and the shares are NaN.
    """
    padded = [Call(None, start, start), *calls, Call(None, end, end)]
    lines = []
    for place, (call, following) in enumerate(pairwise(padded)):
        port = call.port
        beside = [other.port for other in (padded[place - 1], following) if other.port]
        for kind, since, until, destination in (
            ("stay", call.arrival, call.departure, call.port),
            ("voyage", call.departure, following.arrival, following.port),
        ):
            for first, last in _within_years(max(since, start), min(until, end)):
                ets = fueleu = nan
                if port and destination:
                    is_stay = kind == "stay"
                    ets, fueleu = shares(port, destination, first.date(), settings, is_stay=is_stay)
                    if is_stay and any(is_exempt(port, other, first.year) for other in beside):
                        ets = 0.0
                lines.append((first, last, port, destination, kind, first.year, ets, fueleu))
    columns = ["start", "end", "from_port", "to_port", "kind", "year", *SHARES]
    return pd.DataFrame(lines, columns=columns).astype({"from_port": "str", "to_port": "str"})


def _within_years(start: pd.Timestamp, end: pd.Timestamp) -> list[tuple[pd.Timestamp, ...]]:
    new_years = [pd.Timestamp(y + 1, 1, 1, tz="UTC") for y in range(start.year, end.year)]
    return [(first, last) for first, last in pairwise([start, *new_years, end]) if first < last]


def share_out(operations: Operations, legs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each report's fuel by leg, and the legs with what the reports leave out.

    A report that spans several legs is shared by its hours in each. The main engine's fuel goes to
    the hours under way, and fuel of no named consumer by the ship's own rates at sea and in port.

    Returns
    -------
    burns
        `leg`, `voyage`, `time`, `consumer`, `grade` and `fuel_t`, with the leg's year and shares.
    legs
        With `days_missing`, which lack their ports or some of their fuel, and `missing_fuel_t`,
        which the ship would burn in them at its usual rates.
    """
    pieces = _overlaps(operations.periods, legs)
    sea_t_per_h, berth_t_per_h, mean_t_per_h = _usual_rates(operations.periods)
    burns = pieces.merge(operations.fuel[["period", "consumer", "grade", "fuel_t"]].reset_index())
    # The main engine's weight is just above zero, for a report that lies wholly in port.
    at_berth = {"main_engine": 1e-12, "unassigned": max(berth_t_per_h / sea_t_per_h, 1e-12)}
    weight = burns["consumer"].map(at_berth).astype(float).where(burns["is_stay"]).fillna(1)
    weight *= burns["hours"]
    burns["fuel_t"] *= weight / weight.groupby(burns["index"]).transform("sum")
    burns = burns.join(legs[["year", *SHARES]], on="leg", how="inner")

    def by_leg(rows: pd.DataFrame, name: str) -> pd.Series:
        return rows.groupby("leg")[name].sum().reindex(legs.index, fill_value=0)

    is_known = legs["ets_share"].notna()
    reported_h = by_leg(pieces[pieces["is_whole"]], "hours") * is_known
    # To the hour, since the reports' own hours are rounded.
    missing_h = ((legs["end"] - legs["start"]) / _HOUR - reported_h).round().clip(0) + 0.0
    t_per_h = np.where(legs["kind"] == "stay", berth_t_per_h, sea_t_per_h)
    expected_t = missing_h * np.where(is_known, t_per_h, mean_t_per_h)
    partial_t = by_leg(burns[~burns["is_whole"]], "fuel_t") * is_known
    missing_t = (expected_t - partial_t).clip(0)
    return burns, legs.assign(days_missing=missing_h / 24, missing_fuel_t=missing_t)


def _overlaps(periods: pd.DataFrame, legs: pd.DataFrame) -> pd.DataFrame:
    """A row for each period and leg that share some hours. Leg −1 is the time before the first."""
    origin = legs["start"].iloc[0]
    edges = np.array([-np.inf, *((legs["start"] - origin) / _HOUR), np.inf])
    ends = ((periods["time"] - origin) / _HOUR).to_numpy()
    starts = ends - np.fmax(periods["report_h"].to_numpy(float), _INSTANT_H)
    first = np.searchsorted(edges, starts, "right") - 1
    counts = np.searchsorted(edges, ends, "left") - first
    row = np.repeat(np.arange(len(periods)), counts)
    span = first[row] + np.arange(len(row)) - np.repeat(counts.cumsum() - counts, counts)
    pieces = periods[["period", "voyage", "time"]].iloc[row]
    return pieces.assign(
        leg=span - 1,
        hours=np.minimum(ends[row], edges[span + 1]) - np.maximum(starts[row], edges[span]),
        is_stay=np.array([False, *(legs["kind"] == "stay")])[span],
        is_whole=periods["total_fuel_t"].notna().to_numpy()[row],
    )


def _usual_rates(periods: pd.DataFrame) -> tuple[float, float, float]:
    """Tonnes an hour of all consumers: at sea, in port, and over the whole record."""
    whole = periods.loc[periods["total_fuel_t"].notna(), ["total_fuel_t", "report_h", "steaming_h"]]
    fuel_t, hours, steaming_h = whole.to_numpy(float).T

    def rate(rows: np.ndarray, otherwise: float) -> float:
        return fuel_t[rows].sum() / hours[rows].sum() if fuel_t[rows] @ hours[rows] else otherwise

    mean = rate(hours >= 0, nan)
    at_sea = rate(steaming_h > 0.9 * hours, mean)
    return at_sea, rate(steaming_h == 0, _USUAL_BERTH_RATIO * at_sea), mean
