"""What to run next. Pure: the sensors, the schedule and the CLI all ask it the same way."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import takewhile

from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.state import FleetState, State, VesselState
from shaftpower_assets.settings.analysis import Method
from shaftpower_assets.storage.folder import FLEET


@dataclass(frozen=True)
class Request:
    """What a trigger asks for."""

    vessels: frozenset[str] | None = None  # their keys; None for all
    through: str = graph.FLEET_REPORT  # the last step to bring up to date
    refit: bool = False  # also refit models that have not seen the newest voyages
    method: Method | None = None  # instead of the one in vessel.toml
    retry_failed: bool = False  # try again whatever has failed on the same input

    @property
    def steps(self) -> list[str]:
        return graph.ORDER[: graph.ORDER.index(self.through) + 1]

    def includes(self, key: str) -> bool:
        """The fleet's own steps are a part of every request."""
        return self.vessels is None or key in self.vessels or key == FLEET

    def vessels_of(self, fleet: FleetState) -> list[VesselState]:
        return [vessel for vessel in fleet.vessels if self.includes(vessel.key)]


@dataclass(frozen=True)
class Work:
    """Some steps of one stage. Those that are done already are passed over."""

    vessel: str  # its key, or FLEET
    steps: tuple[str, ...]
    voyages: tuple[str, ...] = ()  # their partitions

    @property
    def stage(self) -> graph.Stage:
        return graph.STEPS[self.steps[0]].stage


def plan(fleet: FleetState, request: Request, just_read: Set[str] = frozenset()) -> list[Work]:
    """The work that can start now. Ask again when it ends, until there is none.

    Files that were `just_read` are not read again, or one that never stops growing would starve
    the rest.
    """
    if fleet.emptied:
        return []
    if _must_read(fleet, graph.SHARED_INBOX, FLEET in just_read):
        # Until the shared files are read, it is not known which ships' voyages they change.
        return [Work(FLEET, (graph.SHARED_INBOX,))]
    upcoming = {v.key: next_work(v, request, v.key in just_read) for v in fleet.vessels}
    work: list[Work] = []
    for vessel in request.vessels_of(fleet):
        own = upcoming[vessel.key]
        of_sisters = (upcoming.get(sister.key) for sister in vessel.sisters)
        awaited = [theirs for theirs in of_sisters if theirs and theirs.stage != "vessel"]
        # A model that pools sisters waits for their rows, or it would be fitted twice.
        work += [own] if own and not (awaited and own.stage == "vessel") else awaited
    if work or request.through != graph.FLEET_REPORT or not (fleet.manifest or fleet.removed):
        return list(dict.fromkeys(work))
    return [Work(FLEET, (graph.FLEET_REPORT,))] if fleet.is_due(graph.FLEET_REPORT) else []


def next_work(vessel: VesselState, request: Request, just_read: bool = False) -> Work | None:
    """The vessel's next stage: its inbox, then its voyages, then its own chain."""
    if vessel.namesake or graph.VESSEL_INBOX not in request.steps:
        return None
    if _must_read(vessel, graph.VESSEL_INBOX, just_read, _has_another_method(vessel, request)):
        return Work(vessel.key, (graph.VESSEL_INBOX,))
    if vessel.waiting:
        steps = tuple(step for step in graph.VOYAGE_STEPS if step in request.steps)
        voyages = tuple(one.partition for one in vessel.waiting if vessel.next_steps[one] in steps)
        return Work(vessel.key, steps, voyages) if voyages else None
    steps = tuple(step for step in due_steps(vessel, request.refit) if step in request.steps)
    return Work(vessel.key, steps) if steps else None


def due_steps(vessel: VesselState, refit: bool) -> list[str]:
    """The vessel's own steps that are not up to date, and could be made so."""
    if vessel.manifest is None:
        return []
    if vessel.is_due(graph.VESSEL_MODEL) and (refit or not vessel.model_is_behind):
        return list(graph.VESSEL_STEPS)  # all else follows from the model, which comes first
    # Ranks and reports can do without a model, but not without any other step before them.
    reachable = takewhile(lambda step: not vessel.final_failure(step), graph.VESSEL_STEPS[1:])
    return list(filter(vessel.is_due, reachable))


def _must_read(state: State, step: str, just_read: bool, regardless: bool = False) -> bool:
    wanted = (state.changed and not just_read) or step in state.ledger.failures
    return (wanted or state.outdated or regardless) and state.is_due(step)


def _has_another_method(vessel: VesselState, request: Request) -> bool:
    """The results of `run --method` stand until the next full run, or until a file changes."""
    if vessel.manifest is None or not (request.refit or request.method):
        return False
    return vessel.manifest.settings.method != (request.method or vessel.manifest.configured_method)
