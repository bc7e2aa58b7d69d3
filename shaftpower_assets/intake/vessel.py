"""A vessel's files to its record, and the record's views in the store."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from shaftpower_assets.columns import POWER
from shaftpower_assets.intake import inventory
from shaftpower_assets.intake.files import FolderReader, Locations
from shaftpower_assets.intake.formats.raw_table import shown_row
from shaftpower_assets.intake.inbox import LIMITS
from shaftpower_assets.intake.inventory import ReadFile, Refusal, SharedIntake, VesselIntake
from shaftpower_assets.intake.quality.flags import gather
from shaftpower_assets.intake.record import corrections, roles, views
from shaftpower_assets.intake.record.extracts import ExtractStore
from shaftpower_assets.intake.record.ship_record import ShipRecord, check_record, settle_record
from shaftpower_assets.intake.record.voyage_rows import voyage_rows
from shaftpower_assets.intake.record.voyages import voyage_at
from shaftpower_assets.intake.rows import Rows, as_arrays, column
from shaftpower_assets.intake.weather.voyages import add_weather
from shaftpower_assets.messages import Message, say
from shaftpower_assets.schemas.rows import DATA_FINDINGS, FUEL_BURNT, OPERATING_PERIODS, SUSPECTS
from shaftpower_assets.schemas.table import Table
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.blobs import BackgroundBlobs, Blobs, Unreadable
from shaftpower_assets.storage.buffers import to_parquet
from shaftpower_assets.storage.fingerprint import fingerprint

Files = list[ReadFile]


def read_shared(
    inbox: Locations,
    files: Sequence[inventory.InboxFile],
    settings: VesselSettings,
    blobs: Blobs,
    previous: SharedIntake | None,
) -> SharedIntake:
    """Read the files at the top of the inbox, and split them by the ships that they name."""
    reader = FolderReader(inbox, None, settings, ExtractStore(blobs))
    read = reader.read(files, previous.files if previous else ())
    shares: dict[str | None, list[object]] = defaultdict(list)
    for file in (file for file in read if not file.removed_on):
        for extract in file.contents.extracts:
            findings = extract.key if extract.has_findings else None
            share = (file.name, extract.digest, findings, file.contents.notes)
            shares[extract.vessel].append(share)
    vessels = {ship: fingerprint(share) for ship, share in shares.items()}
    return SharedIntake(vessels=vessels, files=read)


def read_vessel(
    inbox: Locations,
    vessel: str,
    files: Sequence[inventory.InboxFile],
    settings: VesselSettings,
    blobs: Blobs,
    previous: VesselIntake | None,
    shared: tuple[SharedIntake, Blobs] | None = None,
    names: Collection[str] = (),
) -> VesselIntake:
    """Read a vessel's folder and its share of the inbox's files. A bad file becomes a refusal.

    `names` are the spellings under which the shared files list it, if not just `vessel`.
    """
    previous = previous or VesselIntake()
    common, common_blobs = shared or (SharedIntake(), blobs)
    repairable = previous.blob_names()
    while True:
        try:
            with BackgroundBlobs(blobs) as quick:
                reader = FolderReader(inbox, vessel, settings, ExtractStore(quick))
                read = reader.read(files, previous.files)
                return build_intake(reader, read, previous, common, common_blobs, names or [vessel])
        except Unreadable as error:
            # The damaged file has been removed, so the next round parses its source again.
            name = error.path.name
            if name in repairable and error.path.parent == blobs.folder:
                repairable.remove(name)
                continue
            if name in common.blob_names():  # what it was copied from is damaged too
                common_blobs.remove(name)
            raise


def build_intake(
    reader: FolderReader,
    files: Sequence[ReadFile],
    previous: VesselIntake,
    shared: SharedIntake,
    shared_blobs: Blobs,
    names: Collection[str],
) -> VesselIntake:
    """Build the record from files that are parsed, and store those of its views that are new."""
    store = reader.store
    fuel = reader.settings.fuel
    read = [file for file in files if not file.removed_on]
    read, unused = _without_unusable(reader, read, shared.present, previous, names)
    present = read + shared.present
    held = held_in(present, names)
    # The vessel keeps its own copy of its share, to compare the next version with.
    shares = (one.extract.blob_names() for one in held if one.extract.vessel)
    for name in set().union(*shares) - store.stored:
        store.blobs.put(name, shared_blobs.get(name))
    held, remembered = corrections.receive(held, previous.received, store)
    feeds = roles.assign_roles(held, present, fuel)
    left_out = roles.unusable(feeds)
    feeds = [feed for feed in feeds if feed.file not in left_out]

    record = settle_record(feeds, [store.rows(feed.extract) for feed in feeds])
    check_record(record, fuel)
    operations, findings = views.operations(record, fuel)
    findings = views.findings(record, [*findings, *_findings_of_files(record, store.blobs)])
    voyages = voyage_rows(record, operations.periods)
    if len(voyages) > LIMITS["voyages"]:
        too_many = say("record.too_many_voyages", limit=LIMITS["voyages"])
        unused.append(Refusal(file=reader.vessel or "", message=too_many))
        voyages = []
    weather, unread = add_weather(reader, present, record, voyages, previous)
    hashes = {one.voyage: one.rows_hash for one in weather.voyages}
    tables = {
        "periods": (operations.periods, OPERATING_PERIODS),
        "fuel": (operations.fuel, FUEL_BURNT),
        "suspects": (operations.suspects, SUSPECTS),
        "findings": (findings, DATA_FINDINGS),
    }

    events = {event for file in read for _, event in file.contents.events}
    events |= {event for ship, event in shared.events if ship in names}
    calls = {call for file in read for call in file.contents.port_calls}
    used = {feed.file for feed in feeds}
    notes = {note for file in present if file.name in used for note in file.contents.notes}
    grids = [file for file in present if file.name in weather.files]
    notes |= {say("record.of_file", file=f.name, note=n) for f in grids for n in f.contents.notes}
    return VesselIntake(
        voyages=[voyage.stored(store, hashes.get(voyage.name)) for voyage in voyages],
        events=sorted(events, key=lambda event: (event.day, event.kind)),
        trials=[point for file in read for point in file.contents.trials],
        port_calls=sorted(calls, key=lambda call: (call.arrival, call.port)),
        refusals=inventory.refusals_of(read) + unused + unread,
        shared_refusals=shared.refusals_for(names, weather.files),
        notes=sorted(notes.union(_notes(record, fuel.sfoc_g_per_kwh)), key=str),
        files=[*read, *(file for file in files if file.removed_on)],
        received=held + remembered,
        left_out=views.rows_left_out(record),
        tables={name: _put(store, name, *table) for name, table in tables.items() if len(table[0])},
        fuel_notes=operations.notes,
        weather=weather,
    )


def held_in(files: Files, names: Collection[str]) -> list[inventory.Received]:
    """The ship's rows in these files, in their order of arrival."""
    return [
        inventory.Received(file=file.name, arrival=file.arrival, extract=extract)
        for file in sorted(files, key=lambda file: (file.arrival, file.name))
        for extract in file.contents.extracts
        if extract.vessel in (None, *names)
    ]


def _without_unusable(
    reader: FolderReader, read: Files, common: Files, previous: VesselIntake, names: Collection[str]
) -> tuple[Files, list[Refusal]]:
    """Refuse the vessel's files that are of no use beside the others; and name such shared ones."""
    spellings = [*names, *reader.settings.ship.aliases]
    sisters = roles.of_other_ships(held_in(read + common, names), spellings)
    read = [reader.refuse(f, sisters[f.name]) if f.name in sisters else f for f in read]
    held = held_in(read + common, names)
    if not held and all(file.contents.grids for file in read):
        return [reader.refuse(file, say("record.grid_alone")) for file in read], []
    reasons = roles.unusable(roles.assign_roles(held, read + common, reader.settings.fuel))
    before = {file.name: file for file in previous.files}
    for at, file in enumerate(read):
        if file.name in reasons and not file.refusal:
            read[at] = reader.refuse(file, reasons[file.name], before.get(file.name))
    unused = [file.name for file in common if file.name in reasons]
    return read, [Refusal(file=name, message=reasons[name]) for name in unused]


def _findings_of_files(record: ShipRecord, blobs: Blobs) -> Iterator[Rows]:
    for number, feed in enumerate(record.feeds):
        if feed.extract.has_findings:
            found = as_arrays(blobs.get_table(feed.extract.findings_name))
            voyages = voyage_at(record.voyages, found["time"])
            yield found | {"file": np.full(len(voyages), number), "voyage": voyages}


def _notes(record: ShipRecord, sfoc: float | None) -> Iterator[Message]:
    if any(voyage.label is None for voyage in record.voyages[1:]):
        told = any(np.any(column(s.rows, "is_departure", bool)) for s in record.sources)
        yield say("record.voyages_by_departures" if told else "record.voyages_by_stays")
    if any(feed.is_by_fuel for feed in record.feeds):
        yield say("record.power_from_fuel", sfoc_g_per_kwh=sfoc)
    if any(POWER in feed.extract.columns and not feed.has_power for feed in record.feeds):
        yield say("record.log_waiting")
    if record.logs and any(feed.extract.dates_only for feed in record.feeds):
        yield say("record.dates_at_noon")


def _put(store: ExtractStore, kind: str, table: pd.DataFrame, schema: Table) -> str:
    """Store a table under a hash of its content, and give that name."""
    content = to_parquet(table)
    name = f"{kind}-{hashlib.sha256(content).hexdigest()[:20]}.parquet"
    if name not in store.stored:
        schema.enforce(table)
        store.blobs.put(name, content)
    return name


def load_voyage(voyage: inventory.Voyage, blobs: Blobs) -> pd.DataFrame:
    """A voyage's rows as received, with their flags. Raises `Unreadable` if they are gone."""
    rows = blobs.get_table(voyage.blob_name)
    rows.insert(1, "voyage", voyage.name)
    return rows


def load_findings(intake: VesselIntake, blobs: Blobs) -> pd.DataFrame:
    """`DATA_FINDINGS`, in order of file and row."""
    name = intake.tables.get("findings")
    findings = blobs.get_table(name) if name else gather([])
    return findings.assign(row=shown_row(findings["row"].to_numpy("int64")))
