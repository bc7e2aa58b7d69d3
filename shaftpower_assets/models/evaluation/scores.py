"""How close predictions came to the measured power."""

import numpy as np
import pandas as pd


def score_row(
    voyage: str, model: str, split: str, table: pd.DataFrame, predicted_kw: np.ndarray
) -> dict[str, object]:
    """One row of metrics.csv, for predictions of `table`'s rows."""
    return {"voyage": voyage, "model": model, "split": split, **scores(table, predicted_kw)}


def scores(table: pd.DataFrame, predicted_kw: np.ndarray) -> dict[str, float]:
    measured_kw = table["shaft_power_kw"].to_numpy(float)
    error_kw = np.asarray(predicted_kw) - measured_kw
    is_driving = measured_kw > 0
    shares = pd.Series(np.abs(error_kw[is_driving]) / measured_kw[is_driving])
    variance = measured_kw.var()
    return {
        "rows": len(table),
        "r2": 1 - np.mean(error_kw**2) / variance if variance > 0 else np.nan,
        "rmse_kw": rmse(error_kw),
        "mae_kw": np.abs(error_kw).mean(),
        "mape_pct": 100 * shares.mean(),
        "bias_kw": error_kw.mean(),
        "energy_error_pct": energy_error_pct(table, predicted_kw),
    }


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def energy_error_pct(table: pd.DataFrame, predicted_kw: np.ndarray) -> float:
    """The error in a voyage's energy, averaged over voyages in proportion to their energy."""
    hours = table["period_h"].to_numpy()
    measured_kw = table["shaft_power_kw"].to_numpy()
    voyage = pd.factorize(table["voyage"])[0]
    errors_kwh = np.bincount(voyage, hours * (np.asarray(predicted_kw) - measured_kw))
    measured_kwh = hours @ measured_kw
    return 100 * np.abs(errors_kwh).sum() / measured_kwh if measured_kwh > 0 else np.nan


def coverage_pct(held_out: pd.DataFrame) -> float:
    """The share of rows whose measured power lies within their interval."""
    return 100 * held_out["shaft_power_kw"].between(held_out["low_kw"], held_out["high_kw"]).mean()
