"""Does the hull analysis find simulated fouling, and ignore what only looks like it?

python -m benchmarks.hull [--develop] [--only log|noon]

`hull_replay` measures it on real ships.
"""

import tomllib
from collections import Counter
from dataclasses import replace

import pandas as pd

from benchmarks.hull_replay import judge
from benchmarks.ships import SIMULATED_ROWS, as_ship, parse_options
from benchmarks.timing import print_header, print_row
from shaftpower_assets.performance.hull.results import HullCondition
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.simulation.files import VESSEL_TOML
from shaftpower_assets.simulation.scenario import Scenario
from shaftpower_assets.simulation.ship import SimulatedShip, simulate

PRICED = VesselSettings.model_validate(tomllib.loads(VESSEL_TOML))
CLEAN, FOULING = Scenario(fouling_per_year=0), Scenario(cleaning_every_days=None)
FRESH_SEEDS = range(900, 910)
HELD = ("rpm", "power", "speed")
# Each with the columns that the ship does not report.
SCENARIOS = {
    "Fouling, one cleaning": (Scenario(), []),
    "Fouling, never cleaned": (FOULING, []),
    "The same, without depths or rpm": (FOULING, ["water_depth_m", "shaft_speed_rpm"]),
    "The same, with lasting errors three times as large": (replace(FOULING, lasting_errors=3), []),
    "Clean": (CLEAN, []),
    "Clean, moves to shallow water": (replace(CLEAN, shallow_water=True), []),
    "The same, without depths": (replace(CLEAN, shallow_water=True), ["water_depth_m"]),
    "Clean, stormy season": (replace(CLEAN, stormy_season=True), []),
    "Clean, log drifts −8% a year": (replace(CLEAN, log_drift_pct_per_year=-8), []),
    "Clean, crew logs 1 kn of false current": (replace(CLEAN, false_current_kn=1), []),
    "Clean, logged calibration of +15%": (
        replace(CLEAN, meter_gain=1.15, meter_step_is_logged=True),
        [],
    ),
    "Clean, kW to hp": (replace(CLEAN, meter_gain=1.341), []),
    "Clean, kW to MW": (replace(CLEAN, meter_gain=0.001), []),
    "Clean, unlogged step of +15%": (replace(CLEAN, meter_gain=1.15), []),
    "The same, without rpm": (replace(CLEAN, meter_gain=1.15), ["shaft_speed_rpm"]),
}


def score(truth: SimulatedShip, hull: HullCondition) -> dict[str, object]:
    """Against the true loss since the same reference."""
    daily = truth.truth["speed_loss_pct"].groupby(truth.rows["time"].dt.date).last()
    true = daily.reindex(hull.series["date"], method="ffill").to_numpy()
    then = daily[hull.reference_start : hull.reference_end].mean()
    planted = 100 * ((100 + true) / (100 + then) - 1)
    covered = (hull.series["low_pct"] <= planted) & (planted <= hull.series["high_pct"])
    error = hull.series["speed_loss_pct"].iloc[-1] - planted[-1]
    return {"advice": hull.advice, "error": error, "covered": covered.mean()}


def main() -> None:
    """Seeds take turns to hold rpm, power and speed."""
    options = parse_options(__doc__, ["log", "noon"])
    errors = "Error on the last day, mean (points)", "Worst seed"
    print_header("Simulated ship", "Input", "Advice", *errors, "90% interval covers")
    for name, (scenario, unreported) in SCENARIOS.items():
        found: dict[str, list] = {source: [] for source in options.only}
        for seed in options.seeds if options.develop else FRESH_SEEDS:
            truth = simulate(24, SIMULATED_ROWS, seed, replace(scenario, holds=HELD[seed % 3]))
            for source in found:
                ship = as_ship(truth, source)
                table = replace(ship, rows=ship.rows.drop(columns=unreported)).table
                found[source].append(score(truth, judge((table, ship.events), [], PRICED)[0]))
        for source, scores in ((source, pd.DataFrame(of)) for source, of in found.items()):
            advice = ", ".join(f"{w} {n}" for w, n in Counter(scores["advice"]).most_common())
            error, covered = scores["error"], scores["covered"].mean()
            worst = error.abs().max()
            print_row(
                name, source, advice, f"{error.mean():+.1f}", f"{worst:.1f}", f"{covered:.0%}"
            )


if __name__ == "__main__":
    main()
