"""`shaftpower remove`."""

from shaftpower_assets.cli.run import run_pipeline
from shaftpower_assets.cli.terminal import echo
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental.arrivals import look_at_inbox
from shaftpower_assets.incremental.migration import open_for_writing
from shaftpower_assets.incremental.planner import Request
from shaftpower_assets.incremental.pruning import remove_vessel
from shaftpower_assets.incremental.snapshot import snapshot
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import DataFolder


def remove_vessels(deployment: Deployment, names: list[str]) -> int:
    """Files in the inbox are the user's, so a ship that still has some is refused."""
    folder = DataFolder.of(deployment)
    open_for_writing(folder)
    fleet = snapshot(folder, look_at_inbox(folder))
    absent = fleet.removed + fleet.vessels if fleet.emptied else fleet.removed
    gone = {vessel.name: vessel.key for vessel in absent}
    for name in set(names) - gone.keys():
        if name in (vessel.name for vessel in fleet.vessels):
            raise ShaftpowerError(say("command.still_in_inbox", vessel=name))
        raise ShaftpowerError(say("command.not_stored", vessel=name, others=list(gone) or ["none"]))
    for name in names:
        with folder.locks.hold(gone[name]):
            remove_vessel(folder.paths(gone[name]))
        echo(say("command.removed", vessel=name))
    return run_pipeline(deployment, Request(vessels=frozenset()))
