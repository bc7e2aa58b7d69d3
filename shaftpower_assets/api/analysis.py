"""A ship's files to its results, in memory."""

import os
import warnings
from pathlib import Path

import pandas as pd

from shaftpower_assets.api.inputs import Data, Settings, as_files, as_settings
from shaftpower_assets.api.ship import Ship
from shaftpower_assets.errors import InputError, Unavailable, message_of
from shaftpower_assets.intake.names import folded
from shaftpower_assets.intake.vessel import load_voyage, read_shared, read_vessel
from shaftpower_assets.isolation import leaving_no_trace
from shaftpower_assets.messages import say
from shaftpower_assets.models.standard import Sisters
from shaftpower_assets.performance.analyses import run_analyses
from shaftpower_assets.settings.deployment import usable_cores
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.steps import vessel as vessel_steps
from shaftpower_assets.steps import voyage as voyage_steps
from shaftpower_assets.storage.blobs import MemoryBlobs


def analyse(
    data: Data, settings: Settings = None, *, vessel: str | None = None, threads: int | None = None
) -> Ship:
    """Validate, model and explain one ship's data, as the pipeline does. It writes nothing.

    Args:
        data: A folder, a file, a DataFrame, or a list of them, in which a later one corrects an
            earlier. A dict gives each a file name, as in `{"noon": rows, "events": events}`.
        settings: The path of a vessel.toml, or the same as a dict. Default: the vessel.toml of
            the folder given as `data`, if it has one.
        vessel: The ship's name, which also picks its rows from a file of several ships.
            Default: the name of the folder or file.
        threads: How many cores to use. Default: all.

    Returns:
        The ship. A file that could not be used gives a warning, and is in `ship.left_out`.

    Raises:
        ShaftpowerError: If no file can be used. The message names the cause and the fix.

    Example:
        >>> ship = analyse("exports/", settings={"fuel": {"sfoc_g_per_kwh": 175}})
        >>> ship.ranks.query("voyage == 'all'")
    """
    chosen = as_settings(settings, data)
    with leaving_no_trace():
        record = _read(data, chosen, vessel)
        refusals = record.intake.refusals
        if refusals and not record.intake.voyages:
            message = refusals[0].message
            if message.code == "reading.several_ships":
                message = say("record.pick_a_ship", reason=message)
            raise InputError(refusals[0].file, message)
        ship = analyse_record(record, threads or usable_cores(), {})
    for refusal in refusals:
        warnings.warn(f"{refusal.file}: {refusal.reason}", stacklevel=2)
    return ship


def _read(data: Data, settings: VesselSettings, vessel: str | None) -> vessel_steps.VesselRecord:
    """For a named `vessel`, files of several ships are read as if at the top of an inbox."""
    name = vessel or (Path(data).absolute().stem if isinstance(data, str | os.PathLike) else "ship")
    files, places = as_files(data, name.replace("/", "_"))
    blobs = MemoryBlobs()
    shared = read_shared(places, () if vessel is None else files, settings, blobs, None)
    spellings = {file.name: file.contents.ships for file in shared.files}
    own_names = set(map(folded, (name, *settings.ship.aliases)))
    names = {ship for found in spellings.values() for ship in found if folded(ship) in own_names}
    of_several = {file for file, found in spellings.items() if len(found) > 1}
    if of_several and not names:
        ships = ", ".join(sorted(spellings[min(of_several)])[:20])
        raise InputError(min(of_several), say("record.ship_not_in_file", vessel=name, ships=ships))
    # Beside a fleet's file, one that names a single other ship is not this ship's either.
    of_several |= {file for file, found in spellings.items() if found and of_several}
    common = tuple(file for file in shared.files if file.name in of_several)
    shared = shared.model_copy(update={"files": common})
    own = [file for file in files if file.name not in of_several]
    intake = read_vessel(places, name, own, settings, blobs, None, (shared, blobs), names)
    return vessel_steps.VesselRecord(name, settings, files, intake, blobs)


def analyse_record(record: vessel_steps.VesselRecord, threads: int, sisters: Sisters) -> Ship:
    """Every step after reading, in the order of the assets."""
    voyages = {}
    metrics = {}
    failed = {}
    rows = []
    own_ranks = []
    for voyage in record.intake.voyages:
        raw = load_voyage(voyage, record.blobs)
        try:
            validated = voyage_steps.apply_flags(raw)
            engineered = voyage_steps.engineer_features(validated, record.settings)
            own = voyage_steps.tune_model(engineered, record.settings, threads)
            if not isinstance(own, Unavailable):
                shap = voyage_steps.explain_rows(own.model, engineered.table, threads)
                own_ranks.append(voyage_steps.rank_voyage(engineered.table, shap))
        except Exception as error:  # as in the pipeline, one voyage holds up no other
            failed[voyage.name] = message_of(error)
            continue
        voyages[voyage.name] = engineered
        metrics[voyage.name] = own if isinstance(own, Unavailable) else own.metrics
        rows.append(validated.rows)

    tables = {name: voyage.table for name, voyage in voyages.items()}
    fit = vessel_steps.fit_vessel_model(record, tables.values(), threads, sisters)
    explained = vessel_steps.Attributions(pd.DataFrame(), pd.DataFrame(), {})
    if not isinstance(fit, Unavailable):
        explained = vessel_steps.explain_vessel(fit.model, [*tables], tables.__getitem__, threads)
    ranks = vessel_steps.rank_vessel(explained.blocks, own_ranks, list(tables))
    absent = sorted(set(record.settings.model.sisters) - {record.name, *sisters})
    results = vessel_steps.gather_results(
        record, voyages, metrics, failed, fit, explained.shap, ranks, absent
    )
    return Ship(vessel_steps.stack(rows), results, run_analyses(results))
