"""A vessel's results on their way into and out of the store."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from shaftpower_assets.errors import Unavailable
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.graph import STEPS, VESSEL_MODEL
from shaftpower_assets.incremental.records import Done, NotBuilt, VesselManifest
from shaftpower_assets.incremental.state import VesselState, WantedVoyage
from shaftpower_assets.messages import say
from shaftpower_assets.storage.blobs import Unreadable
from shaftpower_assets.storage.folder import DataFolder

if TYPE_CHECKING:  # `predict` and `plan` read a model without importing the analyses
    import pandas as pd

    from shaftpower_assets.models.standard import Sisters
    from shaftpower_assets.performance.inputs import VesselResults
    from shaftpower_assets.steps.vessel import VesselRecord


class StoredVessel:
    """One vessel in the store. Whoever writes through it holds the vessel's lock."""

    def __init__(self, folder: DataFolder, state: VesselState) -> None:
        self.folder = folder
        self.state = state
        self.paths = folder.paths(state.key)
        self._latest: dict[str, tuple[str, Any]] = {}  # each step's, with its fingerprint

    @property
    def manifest(self) -> VesselManifest:
        if self.state.manifest is None:
            raise NotBuilt(say("run.not_built", step=graph.VESSEL_INBOX, partition=self.state.name))
        return self.state.manifest

    @property
    def record(self) -> "VesselRecord":
        from shaftpower_assets.steps.vessel import VesselRecord

        read = self.manifest
        return VesselRecord(read.vessel, read.settings, read.files, read.intake, self.paths.intake)

    @property
    def summary(self) -> Any:
        """Of its last report, whether or not that is up to date; None if it has had none."""
        report = self.state.ledger.done.get(graph.VESSEL_REPORT)
        return report and self.read(graph.VESSEL_REPORT, report.fingerprint)

    def load(self, step: str, voyage: WantedVoyage | None = None, only: str | None = None) -> Any:
        """The step's current result, or `only` one field of it; or why it is `Unavailable`."""
        key, wanted = self.state.target(step, voyage)
        if step == VESSEL_MODEL:
            if model := self.state.model:
                return self.read(step, model.fingerprint, only)
            return Unavailable(self.state.why_no_model)
        done = self.state.ledger.done.get(key)
        if done is None or done.fingerprint != wanted:
            place = voyage.partition if voyage else self.state.name
            raise NotBuilt(say("run.not_built", step=step, partition=place))
        return Unavailable(done.unavailable) if done.unavailable else self.read(step, wanted, only)

    def read(
        self, step: str, fingerprint: str, only: str | None = None, kind: type | None = None
    ) -> Any:
        """Given the result's `kind`, the code that computes it need not be imported."""
        latest, result = self._latest.get(step, (None, None))
        if latest == fingerprint:
            return getattr(result, only) if only else result
        from shaftpower_assets.storage.archive import unpack  # the planner needs no pandas

        decoder = partial(unpack, kind=kind or STEPS[step].result_type, only=only)
        result = self.paths.results.decode(f"{step}-{fingerprint}.zip", decoder)
        if not only:
            self._latest[step] = fingerprint, result
        return result

    def earlier(self, step: str) -> tuple[Any, set[str]]:
        """The step's last result, and the voyages in it that it would give the same for now."""
        if done := self.state.ledger.done.get(step):
            unchanged = {name for name, _ in self._voyages_in(step).items() & done.voyages.items()}
            with suppress(Unreadable):
                return (self.read(step, done.fingerprint) if unchanged else None), unchanged
        return None, set()

    def _voyages_in(self, step: str) -> dict[str, str]:
        """The fingerprint of each voyage's part in the step's result, where parts can be reused."""
        model = self.state.model
        basis = {graph.VESSEL_SHAP: model and model.fingerprint, graph.VESSEL_RANKS: "own"}
        ready = self.state.ready.values() if basis.get(step) else ()
        return {v.name: f"{v.fingerprint}/{basis[step]}/{graph.CODE_VERSIONS[step]}" for v in ready}

    def store(self, step: str, voyage: WantedVoyage | None, result: Any) -> None:
        """Store a result. It counts once the ledger has been written."""
        from shaftpower_assets.storage.archive import pack

        key, wanted = self.state.target(step, voyage)
        done: dict[str, Any] = {"basis": self.state.model_basis} if step == VESSEL_MODEL else {}
        if isinstance(result, Unavailable):
            done["unavailable"] = result.message
        else:
            name = f"{step}-{wanted}.zip"
            content = pack(result, STEPS[step].tables)
            self.paths.results.put(name, content)
            self._latest[step] = wanted, result
            done |= {"sizes": {f"results/{name}": len(content)}, "voyages": self._voyages_in(step)}
        self.state.ledger.done[key] = Done(fingerprint=wanted, **done)
        if voyage or step == VESSEL_MODEL:  # no fingerprint rests on another step's result
            self.refresh()

    def refresh(self) -> None:
        """Forget what was worked out from the ledger before it changed."""
        self.state = replace(self.state)

    def require_voyages(self) -> None:
        if waiting := [voyage.partition for voyage in self.state.waiting]:
            raise NotBuilt(say("run.voyages_first", voyages=waiting[:20]))

    def load_each(self, step: str, only: str | None = None) -> dict[str, Any]:
        """`load`, for each finished voyage by its name."""
        return {name: self.load(step, voyage, only) for name, voyage in self.state.ready.items()}

    def features(self, voyage: str) -> "pd.DataFrame":
        return self.load(graph.ENGINEERED_FEATURES, self.state.ready[voyage], "table")

    @property
    def tables(self) -> Iterator["pd.DataFrame"]:
        """Each finished voyage's engineered rows."""
        return map(self.features, self.state.ready)

    def sisters(self) -> "Sisters":
        from shaftpower_assets.steps.vessel import stack

        ships = (StoredVessel(self.folder, sister) for sister in self.state.sisters if sister.ready)
        return {s.state.name: (stack(s.tables), s.state.intake.events) for s in ships}

    @cached_property
    def results(self) -> "VesselResults":
        """All that the analyses and the report read, once no voyage is waiting."""
        from shaftpower_assets.steps.vessel import gather_results

        return gather_results(
            self.record,
            voyages=self.load_each(graph.ENGINEERED_FEATURES),
            own_metrics=self.load_each(graph.TUNED_MODELS, only="metrics"),
            failed={voyage.name: failure.message for voyage, failure in self.state.failed.items()},
            fit=self.load(VESSEL_MODEL),
            shap=self.load(graph.VESSEL_SHAP, only="shap"),
            ranks=self.load(graph.VESSEL_RANKS),
            sisters_without_rows=[sister.name for sister in self.state.sisters if not sister.ready],
            model_is_stale=self.state.model_is_behind,
        )
