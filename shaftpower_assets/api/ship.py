"""One ship's results."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from shaftpower_assets.api.inputs import FilePath, Table
from shaftpower_assets.api.planning import plan_table
from shaftpower_assets.api.prediction import predict_table
from shaftpower_assets.errors import NotEnoughData
from shaftpower_assets.incremental.publishing import VESSEL_PAGE
from shaftpower_assets.incremental.status import refusal_notices
from shaftpower_assets.isolation import leaving_no_trace
from shaftpower_assets.messages import say
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.analyses import ANALYSES
from shaftpower_assets.performance.inputs import VesselResults
from shaftpower_assets.reporting.exports import csv_files
from shaftpower_assets.reporting.notices import with_notices
from shaftpower_assets.reporting.parts.data import all_findings, left_out
from shaftpower_assets.reporting.vessel_report import render_vessel
from shaftpower_assets.schemas.models import FACTOR_RANKS, FEATURE_RANKS, METRICS
from shaftpower_assets.schemas.reports import LEFT_OUT
from shaftpower_assets.schemas.rows import DATA_FINDINGS, ROW_ACCOUNTING
from shaftpower_assets.settings.deployment import usable_cores
from shaftpower_assets.storage.blobs import MemoryBlobs, write_atomically

if TYPE_CHECKING:
    import shap


def _table(name: str, doc: str) -> property:
    return property(lambda ship: ship.tables[name], doc=f"{doc} It is {name}.")


class Ship:
    """What `analyse` and `load` return. A table that the data cannot support has no rows.

    Attributes:
        name: The ship's name.
        settings: The vessel.toml, with the defaults filled in.
        rows: The validated rows, with times in UTC and each column's unit in its name.
        analyses: Each analysis's whole result, such as the advice in `"hull_condition"`.
    """

    ranks = _table(FEATURE_RANKS.name, "Each input's rank and mean SHAP value in kW, by voyage.")
    factor_ranks = _table(FACTOR_RANKS.name, "The same for factors, such as wind or loading.")
    metrics = _table(METRICS.name, "Each model's errors on rows that it had not seen.")
    bridge = _table("voyage_bridge.csv", "From the average power to each voyage's, in kW.")
    hull = _table("hull_condition.csv", "Speed loss in %, day by day; negative is slower.")
    speed_power = _table("speed_power_table.csv", "kW for each speed, draft and Beaufort force.")
    chartering = _table("chartering_table.csv", "Tonnes a day by loading and speed.")
    voyage_cost = _table("voyage_cost.csv", "From the usual mile to each voyage's reported fuel.")
    description = _table("description.csv", "The speed and fuel to warrant, by loading.")
    daily_checks = _table("daily_checks.csv", "Each day's fuel against what was expected.")
    months = _table("months.csv", "Miles, fuel, CO₂ and speed loss, by month.")
    emission_legs = _table("emission_legs.csv", "Each voyage or stay, with the EU's shares.")
    eu_voyages = _table("eu_voyages.csv", "The EU's bills for each voyage.")
    eu_ets = _table("eu_ets.csv", "EU ETS allowances and their cost, by year.")
    fueleu = _table("fueleu.csv", "FuelEU intensity, balance and penalty, by year.")
    findings = _table(DATA_FINDINGS.name, "Each doubtful value, with its file, row and rule.")
    left_out = _table(LEFT_OUT.name, "The files and voyages that could not be used, and why.")

    def __init__(
        self, rows: pd.DataFrame, results: VesselResults, analyses: Mapping[str, Any]
    ) -> None:
        self.name = results.vessel
        self.settings = results.settings
        self.rows = rows
        self.analyses = analyses
        self._results = results

    def __repr__(self) -> str:
        voyages = len(self._results.intake.voyages)
        return f"<Ship {self.name!r}: {voyages:,} voyages, {len(self.rows):,} rows>"

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The ranks, scores, findings and every analysis's tables, by their CSV files' names."""
        results = self._results
        own = {
            FEATURE_RANKS: results.feature_ranks,
            FACTOR_RANKS: results.factor_ranks,
            METRICS: results.metrics,
            DATA_FINDINGS: all_findings(results, self.analyses["record_faults"]),
            ROW_ACCOUNTING: results.accounting,
            LEFT_OUT: pd.DataFrame(left_out(results), columns=LEFT_OUT.required),
        }
        tables = {schema.name: schema.arranged(table) for schema, table in own.items()}
        tables |= results.weather.by_name
        for name, analysis in ANALYSES.items():
            tables |= analysis.tables_of(self.analyses[name])
        return {name: table.reset_index(drop=True) for name, table in tables.items()}

    @property
    def model(self) -> PowerModel:
        """The model of the whole record. Raises `ShaftpowerError` if there is none."""
        if self._results.model is None:
            reason = self._results.no_model_reason
            raise NotEnoughData(say("trade.ship_without_model", vessel=self.name, reason=reason))
        return self._results.model.with_law(self.analyses["hull_condition"].updated_law)

    @cached_property
    def shap(self) -> "shap.Explanation":
        """SHAP values in kW for every row that the model uses, ready for `shap.plots`."""
        with leaving_no_trace():
            from shap import Explanation

        names = list(self.model.predictors)
        values = self._results.shap
        assert values is not None
        return Explanation(
            values[names].to_numpy(),
            base_values=values["base_kw"].to_numpy(),
            data=self.model.inputs(self._results.table).to_numpy(),
            feature_names=names,
        )

    def predict(self, rows: Table) -> pd.DataFrame:
        """Predict shaft power, as `shaftpower predict` does.

        Args:
            rows: A file or a DataFrame, read with the ship's settings. Only a speed is needed;
                a DataFrame without times is taken as sailed at the end of the record.

        Returns:
            A row for each row given: `predicted_kw`, its 90% interval `low_kw` to `high_kw`,
            each factor's kW, and a `note` on whatever was assumed.

        Example:
            >>> ship.predict(pd.DataFrame({"speed_through_water_kn": [12, 14], "draft_mean_m": 8}))
        """
        end = self.rows["time"].max()
        with leaving_no_trace():
            return predict_table(self.model, self.name, rows, self.settings, usable_cores(), end)

    def plan(self, legs: Table, hours: float | None = None) -> pd.DataFrame:
        """Turn legs into hours, fuel, CO₂ and cost, as `shaftpower plan` does.

        Args:
            legs: A file or a DataFrame with `distance_nm`, and any of `draft_m` and `beaufort`.
                Legs with no `speed_kn`, `shaft_power_kw` or `hours` get the cheapest speeds.
            hours: The time allowed for all the legs. If that cannot be met, the plan has the
                earliest arrival, and its `note` says so.

        Returns:
            A row for each leg: `speed_kn`, `hours`, `predicted_kw`, and the main engine's
            `fuel_t`, `co2_t` and `cost`; their 90% interval; totals with auxiliaries, hire and
            carbon; and those totals at a knot less, a knot more and one steady speed.

        Example:
            >>> ship.plan(pd.DataFrame({"distance_nm": [900, 1500], "beaufort": [7, 3]}), hours=190)
        """
        consumption = self.analyses["fuel_use"].consumption
        with leaving_no_trace():
            return plan_table(self.model, consumption, self.settings, legs, hours).legs

    def write_report(self, folder: FilePath) -> Path:
        """Write report.html, its CSV tables and its figures into `folder`. Gives the page's path.

        Example:
            >>> webbrowser.open(ship.write_report("aurora-report").as_uri())
        """
        with leaving_no_trace():
            files = render_vessel(self._results, MemoryBlobs(), self.analyses).files
        files |= csv_files({name: self.tables[name] for name in self.tables.keys() - files.keys()})
        files[VESSEL_PAGE] = with_notices(files[VESSEL_PAGE], refusal_notices(self._results.intake))
        home = Path(folder).expanduser().absolute()
        for name, content in files.items():
            write_atomically(home / name, content)
        return home / VESSEL_PAGE
