"""Keeping a folder's files parsed: each version once, with one date order for each source."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from shaftpower_assets.columns import POWER, SPEEDS
from shaftpower_assets.intake import inventory
from shaftpower_assets.intake.formats.raw_table import shown_row
from shaftpower_assets.intake.formats.signatures import PACKED
from shaftpower_assets.intake.inbox import CannotOpen, Refused, check_limit, is_grid, read_bytes
from shaftpower_assets.intake.inspection import Inspection
from shaftpower_assets.intake.inventory import Attempt, Contents, InboxFile, ReadFile, Refusal, now
from shaftpower_assets.intake.names import count_ships
from shaftpower_assets.intake.opening import OpenFile, sources_for
from shaftpower_assets.intake.parsing import FileRows, parse, shortfall, without_stray_dates
from shaftpower_assets.intake.record.extracts import ExtractStore
from shaftpower_assets.intake.side_tables import holds_events, read_side_table
from shaftpower_assets.intake.tables import side_table_kind
from shaftpower_assets.intake.weather.grids import survey
from shaftpower_assets.intake.weather.netcdf import holds_grid
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.sources import DateOrder
from shaftpower_assets.settings.vessel import VesselSettings
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.places import Place

# Raise this when the same bytes would be read differently, so that stored rows are made again.
READER_VERSION = 3

# The folder that files' names are relative to, or each file's own path or content.
Locations = Place | Mapping[str, Path | bytes]


@dataclass(frozen=True)
class FolderReader:
    inbox: Locations
    vessel: str | None  # None for the files at the top of the inbox
    settings: VesselSettings
    store: ExtractStore

    def read(self, files: Sequence[InboxFile], previous: Sequence[ReadFile]) -> list[ReadFile]:
        """The files in order of arrival, then those lately removed."""
        files = sorted(files, key=lambda file: (file.arrival, file.name))
        stored = self.store.stored
        whole = (file.attempt for file in previous if file.attempt.contents.blob_names() <= stored)
        known = {one.key: one for one in whole if not (one.expires and one.expires <= now())}
        attempts = {file.name: Attempt(key="", reason=file.fault) for file in files if file.fault}
        for file in (file for file in files if not file.fault):
            key = self._key(file)
            known[key] = attempts[file.name] = known.get(key) or self._attempt(file, None)
        orders = _orders(attempts.values())
        before = {file.name: file for file in previous}
        results = []
        for file in files:
            attempt = attempts[file.name]
            order = orders.get(attempt.source)
            if attempt.needs_order and attempt.order_given != order:
                attempt = self._attempt(file, order)
            read = ReadFile(name=file.name, arrival=file.arrival, attempt=attempt)
            old = before[file.name].contents if file.name in before else Contents()
            reason = attempt.reason or _lost_power(attempt.contents, old)
            if attempt.order_shown not in (None, order):
                reason = say("reading.against_order", shown=attempt.order_shown, order=order)
            if _is_cut_short(attempt.contents, old):
                reason = say("reading.still_copying")
            results.append(self.refuse(read, reason, before.get(file.name)) if reason else read)
        arrivals = {file.arrival for file in files}  # a file that was renamed keeps its own
        gone = [f for f in previous if f.name not in attempts and f.arrival not in arrivals]
        return [*results, *inventory.outliving(f for f in gone if f.blob_names() <= stored)]

    def refuse(self, file: ReadFile, message: Message, before: ReadFile | None = None) -> ReadFile:
        """Refuse a file, keeping the rows of its last good version, at their old precedence."""
        old = before.contents if before else Contents()
        if before and old != Contents() and old.blob_names() <= self.store.stored:
            file = file.model_copy(update={"earlier": old, "arrival": before.arrival})
            message = say(f"reading.{'weather' if old.grids else 'rows'}_kept", cause=message)
        since = (before and before.refusal and before.refusal.since) or inventory.today()
        is_events = self._kind(file.name) == "events"
        refusal = Refusal(file=file.name, message=message, since=since, is_event_log=is_events)
        return file.model_copy(update={"refusal": refusal})

    def place_of(self, name: str) -> Place | bytes:
        return self.inbox[name] if isinstance(self.inbox, Mapping) else self.inbox / name

    @property
    def _own_names(self) -> tuple[str, ...]:
        return (self.vessel, *self.settings.ship.aliases) if self.vessel else ()

    def _relative(self, name: str) -> str:
        return name.partition("/")[2] if self.vessel else name

    def _kind(self, name: str) -> str | None:
        return side_table_kind(self._relative(name), self.settings.events.files)

    def _key(self, file: InboxFile) -> str:
        if is_grid(file.name):
            return fingerprint(READER_VERSION, file.sha256)
        sources = list(sources_for(self._relative(file.name), self.settings.sources).items())
        about = (self._kind(file.name), self.settings.simulated, self._own_names)
        return fingerprint(READER_VERSION, file.sha256, self.settings.events, sources, *about)

    def _attempt(self, file: InboxFile, order: DateOrder | None) -> Attempt:
        """`order` is the order of dates that the other files of its source show."""
        key = self._key(file)
        outcome = partial(Attempt, key=key, order_given=order)
        try:
            place = self.place_of(file.name)
            if holds_grid(place):
                grids, notes = survey(place)
                return outcome(contents=Contents(grids=grids, notes=notes))
            content = place if isinstance(place, bytes) else read_bytes(place)
            if kind := self._kind(file.name):
                return outcome(contents=self._side_table(content, kind))
            opened = OpenFile(content, self._relative(file.name), self.settings.sources)
            found = Inspection(opened, order)
            source = opened.source_name or opened.signature
            times = found.clock.times
            outcome = partial(outcome, source=source, needs_order=times.needs_order)
            if holds_events(found):
                return outcome(contents=self._side_table(content, "events"))
            # A simulated record starts on a fixed day, and may run on for decades.
            read = without_stray_dates(parse(found), None if self.settings.simulated else now())
            extracts = self._extracts(fingerprint(key, order, read.expires), read)
        except CannotOpen as error:
            return Attempt(key="", reason=error.message)
        except Refused as error:
            return outcome(reason=error.message)
        ending = _ending(content)
        lack = shortfall(read.rows, found)
        contents = Contents(extracts=extracts, ending=ending, notes=read.notes, shortfall=lack)
        return outcome(contents=contents, order_shown=times.order_shown, expires=read.expires)

    def _side_table(self, content: bytes, kind: str) -> Contents:
        if kind != "events" and self.vessel is None:
            raise Refused(say("tables.one_ships"))
        listed = read_side_table(content, kind, self.settings.events)
        contents = Contents.model_validate({kind: listed, "ending": _ending(content)})
        if self.vessel is None and not all(ship for ship, _ in contents.events):
            raise Refused(say("tables.event_without_ship"))
        self._check_one_ship(ship for ship, _ in contents.events)
        return contents

    def _check_one_ship(self, names: Iterable[str | None]) -> None:
        if self.vessel and count_ships(names, self._own_names) > 1:
            raise Refused(say("reading.several_ships"))

    def _extracts(self, key: str, read: FileRows) -> list[inventory.Extract]:
        rows = read.rows
        ships = read.found.ships
        self._check_one_ship(ships)
        if self.vessel or len(ships) == 1:
            return [self.store.add(key, None if self.vessel else ships[0], read)]
        if not ships:
            raise Refused(say("reading.no_vessel"))
        check_limit(len(ships), "ships")
        for line in rows["row"][rows["time"].notna() & rows["vessel"].isna()]:
            raise Refused(say("reading.row_without_ship", row=shown_row(line)))
        # A row too broken to name its ship is reported with the ship of the row above.
        owners = rows["vessel"].where(rows["vessel"].isin(ships)).ffill().bfill()
        extracts = []
        for ship, ship_rows in rows.groupby(owners, observed=True):
            findings = read.findings[read.findings["row"].isin(ship_rows["row"])]
            share = replace(read, rows=ship_rows, findings=findings)
            extracts.append(self.store.add(fingerprint(key, ship), ship, share))
        return extracts


def _ending(content: bytes) -> inventory.Ending | None:
    if content.startswith(PACKED):
        return None  # such a file cannot be read at all until it is whole
    tail = content[-200:].replace(b"\0", b"").rstrip(b" \x1a").decode("latin-1")
    last_cell = re.split(r"[,;|\t\r\n]", tail.rstrip())[-1]
    return inventory.Ending(has_line_break=tail.endswith(("\n", "\r")), last_cell=last_cell)


def _is_cut_short(new: Contents, old: Contents) -> bool:
    """Whether a file whose last version ended its lines now stops in the middle of one."""
    if not (new.ending and old.ending and old.ending.has_line_break) or new.ending.has_line_break:
        return False
    if not new.extracts:  # side tables are typed by hand, and an added line is whole
        kept = {*new.events, *new.trials, *new.port_calls}
        return not kept >= {*old.events, *old.trials, *old.port_calls}
    # An editor may drop the final line break of a file that still ends as it did.
    is_as_long = [e.rows for e in new.extracts] == [e.rows for e in old.extracts]
    return not (is_as_long and new.ending.last_cell == old.ending.last_cell)


def _lost_power(new: Contents, old: Contents) -> Message | None:
    """An empty power column passes in a new file, as a day in port, but not after an edit."""
    columns = {name for extract in new.extracts for name in extract.columns}
    was_whole = old.extracts and not old.shortfall
    return new.shortfall if was_whole and POWER in columns and columns & set(SPEEDS) else None


def _orders(attempts: Iterable[Attempt]) -> dict[str, DateOrder]:
    """Each source's date order: the one that most of its files show, else the earliest's."""
    votes = Counter((a.source, a.order_shown) for a in attempts if a.order_shown)
    return {source: order for (source, order), _ in reversed(votes.most_common())}
