"""Bringing results up to date: ask the planner, do what it says, and ask until it says nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental import graph, records
from shaftpower_assets.incremental.arrivals import QUIET_S, Inbox, look_at_inbox
from shaftpower_assets.incremental.building import Builder, Outcome
from shaftpower_assets.incremental.migration import open_for_writing
from shaftpower_assets.incremental.planner import Request, Work, plan
from shaftpower_assets.incremental.pruning import prune_all
from shaftpower_assets.incremental.publishing import publish_pending
from shaftpower_assets.incremental.snapshot import snapshot
from shaftpower_assets.incremental.state import INBOX_STEPS, FleetState
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import DataFolder

# Does a batch of work, of which no part waits for another, and gives each part's outcomes.
Executor = Callable[[Builder, Sequence[Work], FleetState], Iterable[list[Outcome]]]


def one_by_one(builder: Builder, batch: Sequence[Work], _: FleetState) -> Iterable[list[Outcome]]:
    return map(builder.run, batch)


@dataclass
class Update:
    """All the work that a request leads to. Making one does the chores, and finds what is due."""

    deployment: Deployment
    request: Request
    retry_crashed: bool = False  # try again what the machine failed at, however often it has
    quiet_s: float = QUIET_S
    outcomes: list[Outcome] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.folder = DataFolder.of(self.deployment)
        open_for_writing(self.folder)
        self._look(wait=True)
        if self._reset_attempts() | tidy(self.folder, self.inbox, self.fleet):
            self._look()

    def _reset_attempts(self) -> bool:
        """Let the planner try again what is to be retried. True if there was any."""
        is_retry = (self.retry_crashed or self.request.retry_failed) and not self.fleet.emptied
        states = self.fleet.states.values()
        failing = (state.key for state in states if state.ledger.failures or state.ledger.started)
        keys = list(filter(self.request.includes, failing)) if is_retry else []
        for key in keys:
            with records.locked_ledger(self.folder, key) as ledger:
                ledger.reset_attempts(all_kinds=self.request.retry_failed)
        return bool(keys)

    def _look(self, *, wait: bool = False) -> None:
        """Sets the `inbox`, the `fleet` and the work that is `due`."""
        only = None if self.request.through == graph.FLEET_REPORT else self.request.vessels
        self.inbox = look_at_inbox(self.folder, quiet_s=self.quiet_s, wait=wait)
        self.fleet = snapshot(self.folder, self.inbox, only)
        just_read = {outcome.partition for outcome in self.outcomes if outcome.step in INBOX_STEPS}
        self.due = plan(self.fleet, self.request, just_read)

    def run(self, builder: Builder, execute: Executor = one_by_one) -> Iterator[list[Outcome]]:
        """Do the work, giving the outcomes of each part as it ends."""
        tried: Counter[Work] = Counter()
        while self.due:
            tried.update(self.due)
            # The ledger counts failures, so this stops only work that succeeds and stays due.
            [(work, times)] = tried.most_common(1)
            if times > records.MAX_ATTEMPTS + 1:
                raise ShaftpowerError(say("store.undone", step=work.steps[0], vessel=work.vessel))
            for outcomes in execute(builder, self.due, self.fleet):
                self.outcomes += outcomes
                yield outcomes
            self._look()
        self.prune()

    def prune(self) -> None:
        is_last = graph.VESSEL_REPORT in self.request.steps
        built = filter(self.request.includes, self.fleet.states)
        prune_all(self.folder, self.fleet, built if is_last and self.outcomes else ())

    @property
    def materialized(self) -> list[tuple[str, str]]:
        return [(one.step, one.partition) for one in self.outcomes if not one.failure]


def tidy(folder: DataFolder, inbox: Inbox, fleet: FleetState) -> bool:
    """The chores that need no run. True if they changed what the planner would say."""
    changed = False
    for key, state in fleet.states.items():
        is_untidy = bool(state.ledger.pending or state.ledger.started)
        if fleet.emptied or not (is_untidy or state.touched):
            continue
        with folder.locks.hold(key, wait=False) as held:
            if not held:
                continue
            paths = folder.paths(key)
            manifest = state.manifest if state.touched else None
            if manifest and manifest == records.read_manifest(paths, type(manifest)):
                # Or the touched files would be hashed again at every look.
                records.write_manifest(paths, manifest, files=inbox.identify(state.name, manifest))
            with records.editing_ledger(paths) as ledger:
                publish_pending(paths, ledger)
                ledger.count_crash()
        changed |= is_untidy
    return changed
