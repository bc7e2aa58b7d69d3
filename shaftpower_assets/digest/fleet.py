"""The digest of a data folder, as the pipeline last left it."""

from contextlib import suppress

from shaftpower_assets.incremental.results import StoredVessel
from shaftpower_assets.incremental.snapshot import vessel_snapshot
from shaftpower_assets.intake.inventory import now
from shaftpower_assets.messages import Message
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.blobs import Blobs, Unreadable
from shaftpower_assets.storage.folder import DataFolder


def send_digests(deployment: Deployment) -> list[Message]:
    """Mail whatever is new. It may be called at any time, and returns what could not be sent."""
    if not deployment.smtp_host:
        return []
    # Imported late, since it loads pandas, which a run with nothing to do is spared.
    from shaftpower_assets.digest.outbox import Subscription, deliver

    folder = DataFolder.of(deployment)
    ships = {}
    with folder.locks.hold(":digest"):
        for key in folder.stored_vessels():
            state = vessel_snapshot(folder, key)
            summary = None
            with suppress(Unreadable):
                summary = StoredVessel(folder, state).summary
            if state.manifest and not state.ledger.removed_on:
                ships[state.name] = Subscription(state.manifest.settings.alerts.email, summary)
        return deliver(ships, Blobs(folder.store), deployment, now())
