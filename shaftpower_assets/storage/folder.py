"""The data folder's layout, and the checks that keep its parts apart from each other's files."""

import json
import re
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path, PurePath, PurePosixPath

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import PREFIX, Deployment
from shaftpower_assets.storage.blobs import PARTIAL, Blobs, Unreadable
from shaftpower_assets.storage.listing import list_files, list_folders
from shaftpower_assets.storage.locks import FileLocks, Locks, PostgresLocks
from shaftpower_assets.storage.places import Place

STORE_FORMAT = 3
FORMAT_FILE = "format.json"
MOVABLE_PARTS = ("inbox", "store", "reports")  # each has a setting of its name
FLEET = ""  # stands for the whole fleet wherever a vessel's key is expected
# The names that this program gives, in any format, within a vessel's or the fleet's store.
# Nothing else there is ever deleted.
OWN_FILE = re.compile(
    rf"""
      records/(manifest|ledger|[\w-]+\.(done|failed))\.json
    | (intake|results|figures|pending)/[\w-]*[0-9a-f]{{20}}[\w-]*(\.\w+|/\w+\.(parquet|json|npz))
    | (records|intake|results(/\w+)?|figures|pending)/{PARTIAL.pattern}
    """,
    re.VERBOSE,
)


class StorePaths:
    """What belongs to one vessel, or to the fleet as a whole."""

    def __init__(self, store: Place, reports: Place) -> None:
        self.store = store
        self.reports = reports
        # What is done and what has failed. Written last, so they name only finished files.
        self.records = Blobs(store / "records")
        self.intake = Blobs(store / "intake")
        # New results go beside the old, never over them, so no reader sees half an update.
        self.results = Blobs(store / "results")
        self.figures = Blobs(store / "figures")
        # Reports that wait for another program to close the file that they replace.
        self.pending = Blobs(store / "pending")


@dataclass(frozen=True)
class DataFolder:
    """A deployment's places, and the locks that are held to write to them."""

    inbox: Place
    store: Place
    reports: Place
    dagster: Path
    locks: Locks

    @classmethod
    def of(cls, deployment: Deployment) -> "DataFolder":
        """Refuses parts that overlap, because one's housekeeping would meet the other's files."""
        data = deployment.data
        places = {name: _locate(getattr(deployment, name), data / name) for name in MOVABLE_PARTS}
        parts = {**places, "dagster": data / "dagster"}
        for (name, place), (other_name, other) in permutations(parts.items(), 2):
            if _real(place).is_relative_to(_real(other)):
                both = {"name": name, "place": place, "other_name": other_name, "other": other}
                raise ShaftpowerError(say("record.folders_overlap", **both, prefix=PREFIX))
        database = deployment.postgres_url
        locks = PostgresLocks(database) if database else FileLocks(data / "dagster/locks")
        return cls(**places, dagster=data / "dagster", locks=locks)

    def paths(self, vessel_key: str) -> StorePaths:
        if vessel_key == FLEET:
            return StorePaths(self.store / "fleet", self.reports)
        return StorePaths(self.store / "vessels" / vessel_key, self.reports / vessel_key)

    def stored_vessels(self) -> list[str]:
        return list_folders(self.store / "vessels")

    def check_store(self) -> bool:
        """Refuse a newer release's store, or somebody else's folder. True if of this format."""
        try:
            marker = json.loads(Blobs(self.store).get(FORMAT_FILE))
        except (Unreadable, ValueError):
            self._require_only_own_files()
            return False
        found = marker.get("format") if isinstance(marker, dict) else None
        if not isinstance(found, int):
            raise self._foreign(FORMAT_FILE)
        if found > STORE_FORMAT:
            formats = {"found": found, "known": STORE_FORMAT}
            raise ShaftpowerError(say("record.newer_store", store=self.store, **formats))
        return marker == {"format": STORE_FORMAT}

    def mark_store(self, **state: bool) -> None:
        Blobs(self.store).put(FORMAT_FILE, json.dumps({"format": STORE_FORMAT, **state}).encode())

    def _require_only_own_files(self) -> None:
        for top, depth in (("fleet", 0), ("vessels", 1)):
            for file in list_files(self.store / top, lambda name: name.startswith(".")):
                if not OWN_FILE.fullmatch(file.name.split("/", depth)[-1]):
                    raise self._foreign(f"{top}/{file.name}")

    def _foreign(self, name: str) -> ShaftpowerError:
        fault = say("record.foreign_store", store=self.store, name=name, prefix=PREFIX)
        return ShaftpowerError(fault)


def _real(place: Place) -> PurePath:
    """With links followed, so that two names of one folder compare."""
    return place.resolve() if isinstance(place, Path) else PurePosixPath("s3:", place.path)


def _locate(location: str | None, default: Path) -> Place:
    if location is None:
        return default
    if "://" not in location:
        return Path(location).expanduser().absolute()
    # Other machines write to the bucket too, so a remembered listing would be stale.
    from upath import UPath

    return UPath(location, use_listings_cache=False)
