"""A vessel's voyages with the grids' weather, reading a grid only for the tracks that are new."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from shaftpower_assets.columns import MEASUREMENTS, POSITION
from shaftpower_assets.intake import inventory
from shaftpower_assets.intake.files import FolderReader
from shaftpower_assets.intake.inbox import Refused
from shaftpower_assets.intake.inventory import ReadFile, Refusal, VesselIntake, today
from shaftpower_assets.intake.quality.flags import FLAG, usable
from shaftpower_assets.intake.record.ship_record import NOON, ShipRecord, whole_days
from shaftpower_assets.intake.record.voyage_rows import VoyageRows
from shaftpower_assets.intake.rows import between
from shaftpower_assets.intake.weather.grids import may_cover, sample
from shaftpower_assets.intake.weather.ranking import join_weather
from shaftpower_assets.intake.weather.records import Loss, Sample, VoyageWeather, Weather
from shaftpower_assets.intake.weather.track import LONGEST_LEG, Points, Track, fixes_of, track_of
from shaftpower_assets.messages import say
from shaftpower_assets.schemas.weather import GRID_SAMPLES, WEATHER_SPANS
from shaftpower_assets.storage.fingerprint import fingerprint, table_fingerprint

# The paper's method drops each row that lacks a value which others have.
_PAPERS_LEAST_SHARE = 0.5


def add_weather(
    reader: FolderReader,
    files: Sequence[ReadFile],
    record: ShipRecord,
    voyages: Sequence[VoyageRows],
    intake: VesselIntake,
) -> tuple[Weather, list[Refusal]]:
    """Join the grids among `files` to the voyages, and store the rows. `intake` is the last one.

    Returns:
        The record of that, and a refusal for each grid that could not be read after all. Such a
        grid, like one that is refused, keeps what it gave to any track that has not changed.
    """
    previous = intake.weather
    grids = sorted((f for f in files if f.contents.grids), key=lambda f: (f.arrival, f.name))
    is_located = any(source.rows.keys() >= set(POSITION) for source in record.sources)
    reports = whole_days(usable(record.reports.rows)) if record.reports else {"time": np.zeros(0)}
    delay = NOON * (not record.logs and all(feed.extract.dates_only for feed in record.feeds))
    known = {one.key: one for one in previous.voyages if one.blob_names() <= reader.store.stored}
    keys, tracks = {}, {}
    for voyage in voyages if grids and is_located else ():
        # A voyage's first report describes the way from the last one of the voyage before.
        start, end = voyage.rows["time"][[0, -1]] + [-LONGEST_LEG, LONGEST_LEG]
        near = (f for f in grids if any(grid.meets(start, end) for grid in f.contents.grids))
        versions = [(file.name, file.attempt.key, bool(file.refusal)) for file in near]
        fixes = fixes_of(between(reports, start, end))
        inputs = (voyage.rows_hash, voyage.measured, table_fingerprint(fixes._asdict()))
        keys[voyage.name] = fingerprint(inputs, versions, delay, reader.settings.method)
        if keys[voyage.name] not in known:
            tracks[voyage.name] = track_of(usable(voyage.rows), voyage.is_log, fixes, delay)

    samples = defaultdict(list)
    refusals = {}
    old = (one for voyage in previous.voyages for one in voyage.samples)
    kept = {(one.track, one.file): one for one in old if one.blob_name in reader.store.stored}
    for file in grids:
        crossing = {name: track for name, track in tracks.items() if _is_crossed(file, track)}
        if not file.refusal and (refusal := _take_samples(reader, file, crossing, intake)):
            refusals[file.name] = refusal
            keys |= dict.fromkeys(crossing, "")  # so that it is tried again
        for name, track in crossing.items():
            if not file.refusal and file.name not in refusals:
                samples[name].append(_sample(file, track))
            elif (track.fingerprint, file.name) in kept:
                samples[name].append(kept[track.fingerprint, file.name])
    new = [voyage for voyage in voyages if voyage.name in tracks]
    fresh = {v.name: _join(reader, v, keys[v.name], tracks[v.name], samples[v.name]) for v in new}
    joined = [fresh.get(name) or known[key] for name, key in keys.items()]
    covered = {v.name: 0 for v in voyages} | {one.voyage: one.covered for one in joined}
    lost = _lost(previous, grids, covered)
    return Weather(has_grids=bool(grids), voyages=joined, lost=lost), list(refusals.values())


def _is_crossed(file: ReadFile, track: Track) -> bool:
    return any(may_cover(grid, track.points).any() for grid in file.contents.grids)


def _sample(file: ReadFile, track: Track) -> Sample:
    return Sample(file=file.name, version=file.attempt.key, track=track.fingerprint)


def _take_samples(
    reader: FolderReader, file: ReadFile, tracks: dict[str, Track], intake: VesselIntake
) -> Refusal | None:
    """Store what is not stored. All at once, so that a chunk which several share is read once."""
    wanted = {_sample(file, track).blob_name: track.points for track in tracks.values()}
    new = {name: points for name, points in wanted.items() if name not in reader.store.stored}
    if not new:
        return None
    place = reader.place_of(file.name)
    assert not isinstance(place, bytes)
    try:
        table = sample(place, Points(*map(np.concatenate, zip(*new.values(), strict=True))))
    except Refused as error:
        is_kept = file.name in intake.weather.files
        message = say("reading.weather_kept", cause=error.message) if is_kept else error.message
        since = next((r.since for r in intake.refusals if r.file == file.name), None)
        return Refusal(file=file.name, message=message, since=since or today())
    table = table.sort_values("point", kind="stable")
    firsts = np.cumsum([0, *(len(points.times) for points in new.values())])
    edges = table["point"].searchsorted(firsts)
    for name, first, start, end in zip(new, firsts, edges, edges[1:], strict=False):
        own = table.iloc[start:end]
        reader.store.put(name, own.assign(point=own["point"] - first), GRID_SAMPLES)
    return None


def _join(
    reader: FolderReader, voyage: VoyageRows, key: str, track: Track, samples: list[Sample]
) -> VoyageWeather:
    rows = usable(voyage.rows)
    tables = {one.file: reader.store.blobs.get_table(one.blob_name) for one in samples}
    least_share = _PAPERS_LEAST_SHARE * (reader.settings.method == "paper")
    new, spans = join_weather(rows, voyage.measured, tables, track, least_share)
    # A column that the grids wrote in has lost its faulty values, and so its flags.
    written = {n: new[n] for n in MEASUREMENTS if new.get(n) is not rows.get(n)}
    kept = {n: own for n, own in voyage.rows.items() if n.removesuffix(FLAG) not in written}
    joined = VoyageWeather(
        voyage=voyage.name,
        key=key,
        rows_hash=replace(voyage, rows=kept | written).stored(reader.store).rows_hash,
        spans_hash=table_fingerprint(spans),
        samples=samples,
        covered=spans["rows"][spans["source"] == "grid"].sum(),
    )
    reader.store.put(joined.spans_name, spans, WEATHER_SPANS)
    return joined


def _lost(previous: Weather, grids: Sequence[ReadFile], covered: Mapping[str, int]) -> list[Loss]:
    """`covered` is how many values the grids now give each voyage."""
    standing = {file.attempt.key for file in grids}
    refused = {file.name for file in grids if file.refusal}
    files: set[str] = set()
    before = {}
    for voyage in previous.voyages:
        gone = {one.file for one in voyage.samples if one.version not in standing} - refused
        if gone and covered.get(voyage.voyage, voyage.covered) < voyage.covered:
            files |= gone
            before[voyage.voyage] = voyage.covered
    lost = []
    for one in (*previous.lost, Loss(files=sorted(files), since=today(), covered=before)):
        short = {name: had for name, had in one.covered.items() if covered.get(name, had) < had}
        if short and today() - one.since <= inventory.KEPT_AFTER_REMOVAL:
            lost.append(one.model_copy(update={"covered": short}))
    return lost
