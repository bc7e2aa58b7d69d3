"""What the pipeline stored."""

import os
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.results import StoredVessel
from shaftpower_assets.incremental.snapshot import vessel_snapshot
from shaftpower_assets.intake.names import folded
from shaftpower_assets.isolation import leaving_no_trace
from shaftpower_assets.messages import say
from shaftpower_assets.models.power_model import PowerModel
from shaftpower_assets.performance.analyses import ANALYSES
from shaftpower_assets.performance.hull.results import HullCondition
from shaftpower_assets.settings.deployment import Deployment, load_deployment
from shaftpower_assets.storage.blobs import MemoryBlobs
from shaftpower_assets.storage.folder import STORE_FORMAT, DataFolder
from shaftpower_assets.storage.keys import safe_key

if TYPE_CHECKING:
    from shaftpower_assets.api.ship import Ship
    from shaftpower_assets.performance.fuel.consumption import Consumption

_FUEL_USE = "fuel_use"
_HULL = "hull_condition"


def load(vessel: str, data: str | os.PathLike[str] | None = None) -> "Ship":
    """A ship as the pipeline last read it. It changes nothing.

    Results that have not been built from those rows yet, as after an upgrade, are worked out in
    memory.

    Args:
        vessel: Its folder's name in the inbox, or its name in the shared files.
        data: The data folder. Default: `$SHAFTPOWER_DATA`, else `./data`.

    Raises:
        ShaftpowerError: If the store holds no such ship.

    Example:
        >>> ship = load("aurora", data="data")
        >>> ship.hull.plot(x="date", y="speed_loss_pct")
    """
    deployment = load_deployment(Path(data) if data else None)
    with leaving_no_trace():
        return _ship(_find(deployment, vessel), deployment.cores)


def stored_model(deployment: Deployment, name: str) -> PowerModel:
    """The model alone, which is much quicker than all of `load`."""
    return _model(_find(deployment, name), deployment.cores)


def stored_for_plans(deployment: Deployment, name: str) -> tuple[PowerModel, "Consumption"]:
    """The model and the fuel consumption alone."""
    vessel = _find(deployment, name)
    if not vessel.state.is_done(_FUEL_USE):
        ship = _ship(vessel, deployment.cores)
        return ship.model, ship.analyses[_FUEL_USE].consumption
    return _model(vessel, deployment.cores), vessel.load(_FUEL_USE, only="consumption")


def _model(vessel: StoredVessel, threads: int) -> PowerModel:
    state = vessel.state
    if state.model:
        model = vessel.load(graph.VESSEL_MODEL, only="model")
        if state.model_is_behind and state.is_done(_HULL):
            return model.with_law(vessel.read(*state.target(_HULL), "updated_law", HullCondition))
        return model
    if state.is_due(graph.VESSEL_MODEL):
        return _ship(vessel, threads).model
    raise ShaftpowerError(say("command.no_model", vessel=state.name, cause=state.why_no_model))


def _find(deployment: Deployment, name: str) -> StoredVessel:
    folder = DataFolder.of(deployment)
    folder.check_store()
    keys = folder.stored_vessels()
    key = safe_key(name)
    if key not in keys:
        key = next((other for other in keys if folded(other) == folded(key)), key)
    state = vessel_snapshot(folder, key)
    if state.manifest is None:
        near = get_close_matches(name, set(keys) - {key}, n=1)
        hint = say("command.did_you_mean", name=near[0]) if near else say("command.run_first")
        raise ShaftpowerError(say("command.no_results", vessel=name, store=folder.store, hint=hint))
    return StoredVessel(folder, state)


def _ship(vessel: StoredVessel, threads: int) -> "Ship":
    from shaftpower_assets.api.analysis import analyse_record
    from shaftpower_assets.api.ship import Ship
    from shaftpower_assets.steps.vessel import stack

    needed = (graph.VESSEL_SHAP, graph.VESSEL_RANKS, *ANALYSES)
    if vessel.state.waiting or not all(map(vessel.state.is_done, needed)):
        manifest = vessel.manifest
        blobs = MemoryBlobs(beneath=vessel.paths.intake)
        if manifest.format < STORE_FORMAT:
            from shaftpower_assets.incremental.migration import with_record

            manifest = with_record(vessel.folder, manifest, blobs)
        record = replace(vessel.record, intake=manifest.intake, blobs=blobs)
        return analyse_record(record, threads, vessel.sisters())
    rows = stack(vessel.load_each(graph.VALIDATED_REPORTS, only="rows").values())
    return Ship(rows, vessel.results, {name: vessel.load(name) for name in ANALYSES})
