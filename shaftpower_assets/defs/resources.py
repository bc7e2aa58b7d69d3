"""What a run of assets that a person launched works with."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, Literal

import dagster as dg
from pydantic import Field

from shaftpower_assets.defs import history, partitions
from shaftpower_assets.defs.updating import Session, fail_if_any
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.building import Builder, Outcome
from shaftpower_assets.incremental.driver import Update
from shaftpower_assets.incremental.planner import Request, Work
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import FLEET
from shaftpower_assets.storage.keys import vessel_of


class Build(Session):
    """A run of assets. It holds the lock of every vessel that it builds."""

    def rebuild(self, step: str, keys: Sequence[str]) -> None:
        """Build the step anew for these partitions, even where it is fresh."""
        outcomes: list[Outcome] = []
        present = (key for key in keys if not self.builder.has_left(key))
        for vessel, own in groupby(sorted(present), vessel_of):
            voyages = tuple(own) if step in graph.VOYAGE_STEPS else ()
            outcomes += self.builder.run(Work(vessel, (step,), voyages), force=True)
            if step == graph.VESSEL_INBOX:
                self.events.sync_partitions(self.builder.vessel(vessel).state)
        self.log_outcomes(outcomes)
        if step in graph.VOYAGE_STEPS and any(outcome.failure for outcome in outcomes):
            self._finish_voyages([outcome for outcome in outcomes if not outcome.failure])
        fail_if_any(outcomes)

    def _finish_voyages(self, built: list[Outcome]) -> None:
        """Dagster fails a step for all its partitions, so the sound ones are seen through here."""
        selected = history.steps_of(self.events.run)
        for outcome in built:
            self.events.report(self.builder, outcome)
            if later := tuple(selected[selected.index(outcome.step) + 1 :]):
                work = Work(vessel_of(outcome.partition), later, (outcome.partition,))
                for one in self.builder.run(work, force=True):
                    self.events.report(self.builder, one)


class BuildResource(dg.ConfigurableResource[Build]):
    """The data folder. A run first builds whatever its assets rest on."""

    deployment: dg.ResourceDependency[Deployment]  # not config, which is shown: it holds secrets
    method: Literal["as in vessel.toml", "standard", "paper"] = Field(
        default="as in vessel.toml", description="The method for the vessels that this run reads."
    )

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Build]:
        method = None if self.method == "as in vessel.toml" else self.method
        with Build(context, self.deployment, method) as build:
            vessels = frozenset(map(vessel_of, partitions.of_run(build.instance, build.events.run)))
            through = _last_prerequisite(history.steps_of(build.events.run))
            request = Request(vessels or None, through or graph.SHARED_INBOX, method=method)
            update = Update(self.deployment, request)
            if update.fleet.emptied:
                raise dg.Failure(str(update.fleet.emptied), allow_retries=False)
            if through:
                build.carry_out(update)
            for vessel in (vessel for vessel in update.fleet.vessels if vessel.key in vessels):
                build.events.sync_partitions(vessel)
            build.builder.observe = lambda *_: None  # Dagster reports the run's own assets
            build.builder.reset(update.fleet)
            with update.folder.locks.hold(*vessels or [FLEET]):
                yield build
            partitions.drop_departed(build.instance, update.fleet)


def _last_prerequisite(steps: list[str]) -> str | None:
    """The last step that a run of these steps rests on, and does not do itself."""
    before = graph.ORDER[: graph.ORDER.index(steps[-1])] if steps else []
    return next((step for step in reversed(before) if step not in steps), None)


class StoreIOManager(dg.ConfigurableIOManager):
    """Hands a stored result to an asset of the user's. Several partitions come as a dictionary."""

    deployment: dg.ResourceDependency[Deployment]

    def handle_output(self, context: dg.OutputContext, obj: None) -> None:
        """The builder has stored it already, before the ledger that names it."""

    def load_input(self, context: dg.InputContext) -> Any:
        step = context.asset_key.to_user_string()
        builder = Builder(self.deployment)
        results = {key: builder.load(step, key) for key in context.asset_partition_keys}
        return results if len(results) > 1 else results.popitem()[1]
