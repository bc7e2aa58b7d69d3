"""A fitted model of either method, with all that is needed to predict and explain."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from shaftpower_assets.attribution.trees import TreeEnsemble
from shaftpower_assets.features.derived import values
from shaftpower_assets.models.evaluation import intervals
from shaftpower_assets.models.evaluation.envelope import Envelope
from shaftpower_assets.models.law import shapley
from shaftpower_assets.models.law.power_law import ByPredictor, PowerLaw
from shaftpower_assets.models.meter_forecast import ReadingLine, Regressors

_METADATA_FILE = "model.json"


class ModelMetadata(BaseModel, frozen=True):
    """All of a model but its trees."""

    family: str  # under `standard`, the one with the most weight in the meter forecast
    predictors: tuple[str, ...]
    envelope: Envelope
    interval: intervals.Interval | None = None
    law: PowerLaw | None = None
    reading_line: ReadingLine | None = None
    # The zero of ranks and bridges: its measured power, averaged over the hours that were fitted.
    average_kw: float = 0.0
    background: shapley.Background = ()  # of the physics model's SHAP values


@dataclass(frozen=True)
class PowerModel:
    """Tables given to it need the columns of `add_features`. Any of them may be absent or NaN."""

    metadata: ModelMetadata
    trees: TreeEnsemble | None  # the paper's model, or else the meter forecast's correction

    @classmethod
    def from_trees(cls, family: str, trees: TreeEnsemble, training: pd.DataFrame) -> Self:
        """The paper's kind of model: trees that predict kW by themselves."""
        names = trees.feature_names
        envelope = Envelope.of(training, names)
        return cls(ModelMetadata(family=family, predictors=names, envelope=envelope), trees)

    def calibrated(self, held_out: pd.DataFrame, predicted_kw: np.ndarray) -> Self:
        """This model with intervals that fit its errors on held-out rows."""
        spread_kw = intervals.spread_kw(predicted_kw, self.law, held_out)
        errors = (values(held_out, "shaft_power_kw") - predicted_kw) / spread_kw
        return self._with(interval=intervals.Interval.from_errors(errors))

    def zeroed_on(self, table: pd.DataFrame) -> Self:
        """This model with the table's average as its zero. The paper's keeps SHAP's own base."""
        hours = values(table, "period_h") + 1e-9
        return self._with(
            average_kw=float(np.average(values(table, "shaft_power_kw"), weights=hours)),
            background=shapley.background_of(self.law, self.predictors, table) if self.law else (),
        )

    def with_law(self, law: PowerLaw | None) -> Self:
        """This model with the physics that later rows show. The paper's trees stay as they are."""
        return self._with(law=law) if law and self.law else self

    @property
    def law(self) -> PowerLaw | None:
        return self.metadata.law

    @property
    def family(self) -> str:
        return self.metadata.family

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.metadata.predictors

    def inputs(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each predictor's values."""
        dated = self.law.history.predictors(table) if self.law else {}
        columns = {n: dated[n] if n in dated else values(table, n) for n in self.predictors}
        return pd.DataFrame(columns, index=table.index)

    def predict(self, table: pd.DataFrame, threads: int = 1) -> np.ndarray:
        """The power that each row's speed takes; under `paper`, the trees' prediction."""
        if self.law:
            return self.law.power_kw(table)
        assert self.trees
        return self.trees.predict(self.inputs(table), threads)

    def likely_reading_kw(self, table: pd.DataFrame, threads: int = 1) -> np.ndarray:
        """What the meter will most likely show. The paper's trees answer that already."""
        if not self.law or not self.metadata.reading_line:
            return self.predict(table, threads)
        given = Regressors.of(self.law, table)
        reading_kw = self.metadata.reading_line.reading_kw(given) * self.law.meter_gain(table)
        if self.trees is None:
            return reading_kw
        inputs = given.of_trees[list(self.trees.feature_names)]
        return reading_kw * np.exp(self.trees.predict(inputs, threads))

    def predict_interval(self, table: pd.DataFrame, threads: int = 1) -> pd.DataFrame:
        """`predicted_kw`, its 90% interval `low_kw` to `high_kw`, and `in_range`."""
        predicted_kw = self.predict(table, threads)
        low_kw = high_kw = np.full(len(table), np.nan)
        if interval := self.metadata.interval:
            low_kw, high_kw = interval.around(predicted_kw, self.law, table)
        columns = {
            "predicted_kw": predicted_kw,
            "low_kw": low_kw,
            "high_kw": high_kw,
            "in_range": self.metadata.envelope.covers(table),
        }
        return pd.DataFrame(columns, index=table.index)

    def attribute(self, table: pd.DataFrame, threads: int = 1) -> pd.DataFrame:
        """`base_kw` and each predictor's kW, beside the `predicted_kw` that they should sum to."""
        if self.law:
            base_kw = shapley.base_value_kw(self.metadata.background)
            parts = shapley.shapley_kw(self.law, self.predictors, self.metadata.background, table)
        else:
            # Only now: it loads numba.
            from shaftpower_assets.attribution.tree_shap import shap_values

            assert self.trees
            base_kw = self.trees.expected_value
            shap = shap_values(self.trees, self.inputs(table), threads)
            parts = dict(zip(self.predictors, shap.T, strict=True))
        totals = {"base_kw": base_kw, "predicted_kw": self.predict(table, threads)}
        return pd.DataFrame(totals | parts, index=table.index)

    def added_kw(self, table: pd.DataFrame) -> ByPredictor:
        """Each predictor's Shapley value with the row's speed given, so speed's own is zero."""
        assert self.law
        game = self.law, self.predictors, self.metadata.background
        return shapley.shapley_kw(*game, table, at_own_speed=True)

    def partial_dependence(
        self, table: pd.DataFrame, predictor: str, grid: Sequence[float] | np.ndarray
    ) -> np.ndarray:
        """The mean prediction for `table` with the predictor set to each point of `grid`."""
        if self.law is None and self.trees:
            return self.trees.partial_dependence(self.inputs(table), predictor, grid)
        rows = self.inputs(table).assign(**table.filter(["speed_through_water_kn", "time"]))
        rows = rows.iloc[np.tile(np.arange(len(table)), len(grid))]
        swept = rows.assign(**{predictor: np.repeat(grid, len(table))})
        return self.predict(swept).reshape(len(grid), -1).mean(axis=1)

    def _with(self, **metadata: object) -> Self:
        return replace(self, metadata=self.metadata.model_copy(update=metadata))

    def to_bytes(self) -> bytes:
        """A zip of JSON and plain arrays. Equal models give equal bytes."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_METADATA_FILE), self.metadata.model_dump_json())
            for name, array in (self.trees.to_arrays() if self.trees else {}).items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            metadata = ModelMetadata.model_validate_json(archive[_METADATA_FILE])
            return cls(metadata, TreeEnsemble.from_arrays(archive) if len(archive) > 1 else None)
