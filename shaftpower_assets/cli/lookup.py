"""Finding the settings that a command on one file should use."""

from dataclasses import replace
from pathlib import Path

from shaftpower_assets.incremental.arrivals import look_at_inbox, read_settings
from shaftpower_assets.intake.inbox import SETTINGS_FILE
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.settings.loading import load_settings
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.folder import FLEET, DataFolder


def settings_for_file(deployment: Deployment, file: Path, vessel: str | None) -> VesselSettings:
    """The named vessel's settings, else those that a run would apply to the file where it lies."""
    folders = file.absolute().parents
    data = DataFolder.of(deployment)
    if vessel is None:
        inbox = next((f for f in folders if f == data.inbox or f.name == "inbox"), None)
        nearest = next((f / SETTINGS_FILE for f in folders if (f / SETTINGS_FILE).is_file()), None)
        if inbox:
            data = replace(data, inbox=inbox)
            parts = file.absolute().relative_to(inbox).parts
            vessel = parts[0] if len(parts) > 1 else FLEET
        elif nearest:
            return load_settings((str(nearest), nearest.read_bytes()))
        else:
            # As for a ship with no settings of its own: the inbox's apply only where they fit.
            vessel = file.name
    return read_settings(look_at_inbox(data, vessel, wait=False), vessel)
