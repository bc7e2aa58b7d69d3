"""`shaftpower predict`: a CSV row on stdout for each row of a file."""

import sys
from pathlib import Path

import pandas as pd

from shaftpower_assets.intake.vessel import read_rows
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.models.prediction import predict_rows
from shaftpower_assets.reporting.exports import csv_bytes
from shaftpower_assets.settings.vessel import VesselSettings


def predict_file(
    model: PowerModel, vessel: str, path: Path, settings: VesselSettings, threads: int
) -> int:
    """Print the predictions. The status is 1 only if no row could be predicted."""
    rows = read_rows(path, settings)
    result = predict_rows(model, rows, threads)
    is_foreign = _of_other_ships(rows, vessel)
    result.loc[is_foreign, result.columns.drop(["in_range", "note"])] = float("nan")
    result.loc[is_foreign, ["in_range", "note"]] = False, f"not a row of {vessel}"
    notes = (rows["problem"].fillna("") + "; " + result.pop("note")).str.strip("; ")
    labels = rows.filter(["time", "voyage", "vessel"])
    sys.stdout.buffer.write(csv_bytes(pd.concat([result, labels, notes.rename("note")], axis=1)))

    predicted = result["predicted_kw"].notna()
    counts = {
        "could not be predicted": ~predicted,
        "lie outside the ship's experience": predicted & ~result["in_range"],
        "lack a value that the model uses": notes.str.contains("assumed"),
    }
    for what, applies in counts.items():
        if applies.any():
            print(f"{applies.sum():,} of {len(rows):,} rows {what}: see `note`.", file=sys.stderr)
    return 0 if predicted.any() else 1


def _of_other_ships(rows: pd.DataFrame, vessel: str) -> pd.Series:
    """As in a vessel's folder, a file of one ship is that vessel's, whatever name it gives."""
    if "vessel" in rows and rows["vessel"].nunique() > 1:
        return rows["vessel"] != vessel
    return pd.Series(False, index=rows.index)
