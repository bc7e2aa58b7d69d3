"""`shaftpower predict`: a CSV row on stdout for each row of a file."""

import sys
from pathlib import Path

import pandas as pd

from shaftpower_assets.intake.vessel import read_rows
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.models.prediction import predict_rows
from shaftpower_assets.reporting.exports import csv_bytes
from shaftpower_assets.settings.vessel import VesselSettings


def predict_file(model: PowerModel, path: Path, settings: VesselSettings, threads: int) -> int:
    """Print the predictions. The status is 1 only if no row could be predicted."""
    rows = read_rows(path, settings)
    result = predict_rows(model, rows, threads)
    notes = (rows["problem"].fillna("") + "; " + result.pop("note")).str.strip("; ")
    labels = rows.filter(["time", "voyage"])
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
