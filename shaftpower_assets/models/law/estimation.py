"""Estimating the states of one ship's hull and instruments."""

from functools import partial

import numpy as np

from shaftpower_assets.features.derived import values, water_speed_kn
from shaftpower_assets.models.law import signals
from shaftpower_assets.models.law.breaks import BEYOND_DOUBT, BreakSearch
from shaftpower_assets.models.law.level import Level, LevelShift, States
from shaftpower_assets.models.law.noise import noise_scales
from shaftpower_assets.models.law.power_law import PowerLaw
from shaftpower_assets.models.law.preparation import shortness
from shaftpower_assets.models.law.state_space import LOAD_SHARE, YEAR_DAYS, StateSpace
from shaftpower_assets.models.law.terms import CALM_TERMS, CUBIC
from shaftpower_assets.models.law.training_rows import TrainingRows

# Clear breaks come out before the variances are learnt, which would otherwise swallow them.
_LOG_ODDS_BY_ROUND = (BEYOND_DOUBT, 20, 10, 5, 2, 0, 0)
_MOST_BREAKS_A_ROUND = 8
_TWO_SPEEDS_EFFECTS = (0, 0), (0.1, 0.1)  # their means and sds, on a report of part of a day
_KNOTS = 60
_NUDGE = 0.01  # of a state, to find a slope by finite differences
_FILTERED_PERIODS = 80
_LOGGED_WITHIN_DAYS = 7
_USUAL_MJ_PER_KWH = 7.4  # 180 g/kWh of fuel oil
# No ship's power is this much less than the same ship's: such a stretch is in a larger unit.
_ANOTHER_UNIT = np.log(100)
_SAME_LEVEL = 0.07
_FIRST_LEVEL_WEIGHT = 4  # a step is more often a fault than a repair that nobody logged


def first_states(record: TrainingRows) -> States:
    """Rough states against the Admiralty formula, which keep gross faults out of the first fit."""
    rows = record.rows
    draft = np.log(rows.get("draft_m", rows["speed_kn"] * 0 + 1).ffill().bfill().fillna(1))
    power = np.log(values(rows, "shaft_power_kw") / water_speed_kn(rows) ** CUBIC)
    power -= CALM_TERMS["draft"].prior.mean * np.nan_to_num(draft, neginf=0)
    by_row = {"power": power} | ({"ratio": signals.log_ratio(rows)} if record.has_hull else {})
    return _Estimate(record, by_row, np.ones(len(rows)), _LOG_ODDS_BY_ROUND[:3], {}).states()


def estimate_states(record: TrainingRows, law: PowerLaw) -> States:
    """The states given the physics model, linearised about the states that it has."""
    rows = record.rows
    law_kw = law.power_kw(rows)
    weather = law.weather_share(rows)
    nudged = {"hull": law.scaled(np.exp(_NUDGE))}
    about = {"hull": law.hull_level(record.days)}
    if log := law.states.log:
        faster = log.model_copy(update={"values": np.add(log.values, _NUDGE)})
        nudged["log"] = law.with_states(law.states.model_copy(update={"log": faster}))
        about["log"] = log.at(record.days)
    slopes = {name: np.log(of.power_kw(rows) / law_kw) / _NUDGE for name, of in nudged.items()}
    power = np.log(values(rows, "shaft_power_kw") * law.sea_margin / law_kw)
    power += sum(slopes[name] * about[name] for name in slopes)
    short = shortness(values(rows, "period_h"))
    two_speeds = np.column_stack([short > 0, short])
    by_row = {
        "power": signals.less_effects(power, two_speeds, *_TWO_SPEEDS_EFFECTS)[0],
        "load": signals.log_load(rows, weather),
        "sfoc": signals.log_sfoc(rows, law.true_power_kw(rows)),
        "ratio": signals.log_ratio(rows),
    }
    speed_ratio = law.conditions(rows)["water_speed_kn"] / law.usual.values["speed_kn"]
    scales = noise_scales(speed_ratio.clip(0.3), np.abs(weather) + np.sqrt(short))
    return _Estimate(record, by_row, scales, _LOG_ODDS_BY_ROUND, slopes).states()


class _Estimate:
    """The state-space model fitted to one record, and each state's path by period."""

    def __init__(
        self,
        record: TrainingRows,
        by_row: dict[str, np.ndarray],
        scales: np.ndarray,
        rounds: tuple[int, ...],
        slopes: dict[str, np.ndarray],
    ) -> None:
        """`slopes` are of the power signal in a state, by row."""
        self.record = record
        self.signals = signals.by_period(record, by_row, scales)
        self.model = model = StateSpace(record, self.signals.noise)
        for name in slopes.keys() & model.place:
            sums = np.bincount(record.period_of_row, slopes[name])
            model.loadings[:, 0, model.place[name]] = sums / np.bincount(record.period_of_row)
        observed = self.signals.observed - model.loadings[..., 0] * model.expected[:, None]
        smooth = partial(model.smooth, observed[..., None], self.signals.variances)
        search = BreakSearch(model, record)
        found = smooth()
        for least_log_odds in rounds:
            for _ in range(_MOST_BREAKS_A_ROUND):
                if not search.add_likeliest(found, least_log_odds):
                    break
                found = smooth()
            model.learn(found.r[..., 0], found.n, lasting=least_log_odds == 0)
            found = smooth()
        self.found = found
        self.suspected = search.suspected_rises(found).cumsum()
        self.paths = dict(zip(model.place, found.states[..., 0].T, strict=True))
        self.period_of_row = self._periods_by_the_meter(by_row["power"])
        # Paths are stored at evenly spaced rows, and at those on each side of a step.
        edges = np.flatnonzero(np.diff(np.cumsum(model.jumps.any(axis=1))[self.period_of_row]))
        even = np.linspace(0, len(scales) - 1, _KNOTS).astype(int)
        self.knot_rows = np.unique([*even, *edges, *edges + 1])
        self.knots = self.period_of_row[self.knot_rows]

    def states(self) -> States:
        """The meter's error is counted from its true period, and the others make up for that."""
        model, paths = self.model, self.paths
        true_period = self._true_period()
        zero = paths["meter"][true_period]
        covariance, sds = self._uncertainties(true_period)
        hull = paths["hull"] + model.expected
        gradual_rise = np.diff(hull) @ (model.jumps[1:, 0] == 0)
        load = paths.get("propeller")
        return States(
            hull=self._level("hull", model.expected + zero),
            hull_covariance=covariance.tolist(),
            fouling_per_day=max(gradual_rise, 0) / (np.ptp(model.days) + 1),
            suspected=self._at_knots(self.suspected),
            meter=self._level("meter", -zero, sds["meter"]),
            meter_error=Level(days=model.days, values=paths.get("meter_error", 0 * hull)),
            fuel=self._level("fuel", -zero, sds["fuel"]) if "fuel" in paths else None,
            fuel_level_sd=sds["fuel level"],
            log=self._level("log", 0, sds["log"]) if "log" in paths else None,
            load=None if load is None else self._at_knots(load + LOAD_SHARE * hull),
        )

    def _at_knots(self, path: np.ndarray, **more: object) -> Level:
        return Level(days=self.record.days[self.knot_rows], values=path[self.knots], **more)

    def _level(self, name: str, shift: np.ndarray | float, sd: float = 0) -> Level:
        """A state's path plus `shift`, with its steps."""
        place = self.model.place[name]
        shifts = np.broadcast_to(shift, len(self.model.days))
        stepped = np.flatnonzero(self.model.jumps[:, place]).tolist()
        return self._at_knots(
            self.paths[name] + shifts,
            steps=[self._step(name, at, shifts[at] - shifts[at - 1]) for at in stepped],
            sd=sd,
            filtered=(self.found.filtered[:, place] + shifts)[-_FILTERED_PERIODS:],
        )

    def _step(self, name: str, period: int, expected: float) -> LevelShift:
        """The generalised least-squares size of a shock, r ÷ N, which owes nothing to its prior."""
        model = self.model
        place = self.model.place[name]
        row = np.searchsorted(self.period_of_row, period)
        after_day, first_day = self.record.days[[row - 1, row]]
        reach = _LOGGED_WITHIN_DAYS * (name != "hull")
        near = (of for at, of in model.events.items() if abs(model.days[at] - first_day) <= reach)
        n = self.found.n[period, place] + 1e-9
        return LevelShift(
            after_day=after_day,
            first_day=first_day,
            size=self.found.r[period, place, 0] / n + expected,
            sd=np.sqrt(max(1 / n - model.jumps[period, place], 0)),
            events=sum(near, ()),
        )

    def _periods_by_the_meter(self, power: np.ndarray) -> np.ndarray:
        """Each row's period, with the rows around a meter's step put on their own side of it."""
        periods = self.record.period_of_row.copy()
        rises = np.diff(self.paths["meter"])
        for period in sorted({*self._meter_steps} - self.model.events.keys()):
            first, end = np.searchsorted(periods, [period - 1, period + 1])
            middle = self.signals.observed[period - 1 : period + 1, 0].mean()
            sides = np.sign((power[first:end] - middle) * rises[period - 1])
            split = first + 1 + sides.cumsum()[:-1].argmin()
            periods[first:end] = period - (np.arange(first, end) < split)
        return periods

    @property
    def _meter_steps(self) -> np.ndarray:
        return np.flatnonzero(self.model.jumps[:, self.model.place["meter"]])

    def _true_period(self) -> int:
        """A period in which the power meter is taken to be right.

        That is the first after its last calibration. Else it starts the stretch between steps whose
        SFOC is most like a diesel's, or else whose level has stood longest in all. It is never in
        MW. A fault is mended in about a year, so a period counts by exp(−age ÷ year).
        """
        meter = self.paths["meter"]
        starts = np.append(0, self._meter_steps)
        is_alike = np.abs(meter[starts, None] - meter[starts]) < _SAME_LEVEL
        lengths = np.add.reduceat(np.exp(self.model.days / YEAR_DAYS), starts)
        lengths = is_alike @ (lengths * np.where(is_alike[0], _FIRST_LEVEL_WEIGHT, 1))
        is_in_kw = meter[starts] > meter.max() - _ANOTHER_UNIT
        starts = starts[is_in_kw]
        lengths = lengths[is_in_kw]
        logged = [p for p, kinds in self.model.events.items() if "sensor_calibration" in kinds]
        if logged and starts[0] <= max(logged) + 1:
            return int(starts[starts <= max(logged) + 1][-1])
        if "fuel" not in self.paths:
            return int(starts[lengths.argmax()])
        as_read = self.paths["fuel"] - meter
        return int(starts[np.abs(as_read[starts] - np.log(_USUAL_MJ_PER_KWH)).argmin()])

    def _uncertainties(self, true_period: int) -> tuple[np.ndarray, dict[str, float]]:
        """The hull's covariance at the knots, and the sd of each instrument's present error."""
        model, knots = self.model, self.knots
        zeros = {"meter": [true_period], "fuel": [0], "fuel level": [], "log": []}
        contrasts = np.zeros((*model.jumps.shape, len(knots) + len(zeros)))
        contrasts[knots, 0, np.arange(len(knots))] = 1
        for column, (name, periods) in enumerate(zeros.items(), len(knots)):
            if (place := model.place.get(name.removesuffix(" level"))) is not None:
                contrasts[-1, place, column] += 1
                contrasts[periods, place, column] -= 1
        observed = np.zeros((*self.signals.observed.shape, contrasts.shape[-1]))
        responses = model.smooth(observed, self.signals.variances, contrasts).states
        variances = (contrasts * responses)[..., len(knots) :].sum(axis=(0, 1)).clip(1e-12)
        return responses[knots, 0, : len(knots)], dict(zip(zeros, variances**0.5, strict=True))
