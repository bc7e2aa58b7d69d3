"""Each report's verdict: `query` if its cells disagree, `off` if the ship did badly, else `ok`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from shaftpower_assets.columns import COLUMNS
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.intake.crosscheck.wording import cell_name, describe
from shaftpower_assets.messages import Message, say
from shaftpower_assets.performance.daily.expectation import SOG, STW, expect
from shaftpower_assets.schemas.daily import DAILY_CHECKS

if TYPE_CHECKING:
    from shaftpower_assets.performance.inputs import VesselResults

OVERDUE = "daily.overdue"
GRACE = pd.Timedelta(hours=12)
_DAY = pd.Timedelta(hours=24)
_WHOLE_DAY_H = 22.0


@dataclass(frozen=True)
class DailyChecks:
    days: pd.DataFrame
    # The line that stands if no further report comes. It is empty unless the ship is at sea.
    awaited: pd.DataFrame

    @property
    def exceptions(self) -> pd.DataFrame:
        """The lines of the latest day that are not `ok`."""
        is_latest = self.days["time"] > self.days["time"].max() - pd.Timedelta(hours=_WHOLE_DAY_H)
        return self.days[is_latest & (self.days["verdict"] != "ok")]


def check_days(results: "VesselResults") -> DailyChecks:
    return judge(results.operations.periods, results.operations.suspects)


def judge(periods: pd.DataFrame, suspects: pd.DataFrame) -> DailyChecks:
    """`suspects` are the cross-check's, each with the `period` that holds it."""
    if periods.empty:
        raise NotEnoughData(say("daily.no_reports"))
    fuel, speed = expect(periods)
    days = periods[["time", "voyage", "fuel_t", "file", "row"]].assign(
        expected_fuel_t=fuel["expected"][fuel["figure"] == "fuel_t"],
        stated_speed_kn=speed["stated"].combine_first(periods[STW].fillna(periods[SOG])),
        expected_speed_kn=speed["expected"],
    )
    # Later entries outrank earlier ones.
    lines = dict.fromkeys(days.index, _line("ok", say("daily.not_judged")))
    lines |= dict.fromkeys([*fuel.index, *speed.index], _line("ok", say("daily.sound")))
    for judged in (speed, fuel):
        for day in judged[judged[["is_outlier", "is_drifting"]].any(axis=1)].itertuples():
            lines[day.Index] = _off(day)
    for cell in suspects[::-1].itertuples():
        lines[cell.period] = _line("query", describe(cell), cell.field, cell.value, cell.likely)
    days = days.join(pd.DataFrame([lines[period] for period in days.index], days.index))
    overdue = _overdue(periods)
    is_awaited = overdue.index == periods.index[-1]
    days = pd.concat([days, overdue[~is_awaited]]).sort_values("time", kind="stable")
    return DailyChecks(_arranged(days), _arranged(overdue[is_awaited]))


def _line(
    verdict: str, message: Message, field: str = "", value: Any = None, likely: Any = None
) -> dict[str, Any]:
    said = {"reason": str(message), "code": message.code}
    return {"verdict": verdict, "field": field, "value": value, "likely_value": likely, **said}


def _off(day: Any) -> dict[str, Any]:
    message = say(
        "daily.drift" if day.is_drifting else "daily.outlier",
        name=cell_name(day.figure),
        unit=COLUMNS[day.figure].unit,
        value=day.stated,
        expected=day.expected,
        driver=cell_name(day.driver),
        drift_pct=day.drift_pct,
    )
    return _line("off", message, day.figure, day.stated, day.expected)


def _overdue(periods: pd.DataFrame) -> pd.DataFrame:
    """A line for each day at sea that no period follows in time, nor covers afterwards."""
    hours = periods["steaming_h"]
    is_logged_at_sea = (periods["source"] == "log") & (hours >= 0.95 * periods["report_h"])
    is_at_sea = ((hours >= _WHOLE_DAY_H) | is_logged_at_sea) & (periods["distance_nm"] != 0)
    following = periods[["time", "report_h"]].shift(-1)
    resumes = following["time"] - pd.to_timedelta(following["report_h"], unit="h")
    due = periods["time"] + GRACE
    is_followed = (resumes <= due) | (following["time"] <= due + _DAY)
    last = periods.loc[is_at_sea & ~is_followed, ["time", "voyage"]]
    lines = [_line("query", say(OVERDUE, last=time), "time") for time in last["time"]]
    return pd.DataFrame(lines, last.index).assign(time=last["time"] + _DAY, voyage=last["voyage"])


def _arranged(table: pd.DataFrame) -> pd.DataFrame:
    kinds = {"number": float, "text": "str"}
    types = {name: kinds[kind] for name, kind in DAILY_CHECKS.kinds.items() if kind in kinds}
    return DAILY_CHECKS.arranged(table).astype(types).reset_index(drop=True)
