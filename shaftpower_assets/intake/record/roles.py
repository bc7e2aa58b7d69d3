"""What each file is for: the rows to model, or columns to join to those."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, product

import numpy as np

from shaftpower_assets.columns import POWER
from shaftpower_assets.intake.inventory import Extract, Interval, ReadFile, Received, overlap
from shaftpower_assets.intake.names import folded
from shaftpower_assets.intake.pace import kind_of
from shaftpower_assets.intake.record.extracts import LONGEST_BREAK
from shaftpower_assets.intake.values.fuel import FUEL_RATE
from shaftpower_assets.messages import Message, say
from shaftpower_assets.settings.ship import Fuel
from shaftpower_assets.units import DAY

# A record this long can be modelled, and its hull judged, without any other.
LONG_ENOUGH = 180 * DAY


class Feed(Received):
    """An extract, as one vessel uses it."""

    is_log: bool
    has_power: bool  # a power column, measured or derived from fuel
    shortfall: Message | None = None

    @property
    def is_by_fuel(self) -> bool:
        return self.has_power and FUEL_RATE in self.extract.columns


def assign_roles(held: Sequence[Received], files: Sequence[ReadFile], fuel: Fuel) -> list[Feed]:
    """`files` are those that the rows are `held` in."""
    extracts = [one.extract for one in held]
    has_sfoc = fuel.sfoc_g_per_kwh is not None
    shortfalls = {file.name: file.contents.shortfall for file in files}
    is_measured = any(POWER in one.extract.columns and not shortfalls[one.file] for one in held)
    by_layout = {
        layout: is_log_among([e for e in extracts if e.layout == layout], extracts)
        for layout in {extract.layout for extract in extracts if not extract.kind}
    }
    logs = [e.kind == "log" if e.kind else by_layout[e.layout] for e in extracts]
    meters = [extract for extract in compress(extracts, logs) if POWER in extract.columns]
    by_fuel = [extract for extract in extracts if has_sfoc and FUEL_RATE in extract.columns]
    # An estimate from fuel beside a power meter would pass for a change in the ship, so only
    # one of them is modelled: the meter, unless its record is short and the other is not.
    is_short = _duration(meters) < min(LONG_ENOUGH, _duration(by_fuel) / 3)
    has_meter = is_measured and bool(meters) and not is_short
    feeds = []
    for one, extract, is_log in zip(held, extracts, logs, strict=True):
        is_by_fuel = has_sfoc and FUEL_RATE in extract.columns and not has_meter
        is_by_fuel &= extract.has_speed or is_log  # a second log may hold the speed
        has_power = is_by_fuel or (POWER in extract.columns and not (is_log and is_short))
        shortfall = None if is_by_fuel and extract.has_speed else shortfalls[one.file]
        feeds.append(Feed(**vars(one), is_log=is_log, has_power=has_power, shortfall=shortfall))
    return feeds


def _duration(extracts: Sequence[Extract]) -> int:
    """The time that their rows cover, less any month that has none."""
    spans = np.array(sorted(span for extract in extracts for span in extract.spans)).reshape(-1, 2)
    steps = np.diff(np.maximum.accumulate(spans.ravel()))
    within, between = steps[::2], steps[1::2]
    return int(within.sum() + between[between <= LONGEST_BREAK].sum())


def is_log_among(siblings: list[Extract], extracts: list[Extract]) -> bool:
    """For files too short to show their own pace, such as a one-line report or correction."""
    if kinds := [extract.kind for extract in siblings if extract.kind]:
        return 2 * kinds.count("log") > len(kinds)
    edges = [edge for extract in siblings for span in extract.spans for edge in span]
    if kind := kind_of({"time": np.sort(edges)}, least_rows=2):
        return kind == "log"
    columns = set(siblings[0].columns)
    return POWER in columns and any(p.kind == "log" and columns <= set(p.columns) for p in extracts)


def unusable(feeds: Sequence[Feed]) -> dict[str, Message]:
    """The files that lack power or speed, and that no other file makes up for."""
    speed_logs = [f for f in feeds if f.is_log and f.extract.has_speed and not f.has_power]
    meters = [f for f in feeds if f.is_log and f.has_power and not f.extract.has_speed]
    paired = {one.extract.key for one in meters if any(_overlap(one, log) for log in speed_logs)}
    whole = [feed for feed in feeds if not feed.shortfall or feed.extract.key in paired]

    def is_usable(feed: Feed) -> bool:
        extract = feed.extract
        if feed.has_power:
            # A day in port may leave the power column empty.
            return extract.key in paired or (extract.has_speed and bool(whole))
        if not feed.is_log and any(other.is_log for other in whole):
            return True
        if whole and not extract.has_speed and any(":" in name for name in extract.columns):
            return True  # the fuel of days in port, or a flow meter's log
        hosts = (host for host in whole if host.is_log == feed.is_log and _overlap(feed, host))
        return any(set(extract.columns) - set(host.extract.columns) for host in hosts)

    return {feed.file: feed.shortfall for feed in feeds if feed.shortfall and not is_usable(feed)}


def of_other_ships(held: Sequence[Received], own_names: Sequence[str]) -> dict[str, Message]:
    """The files that name another ship than others of their layout and time do, with the reason.

    The ship's own name stands, or else the one that came first.
    """
    own = set(map(folded, own_names))
    named: dict[tuple[str, str], list[Received]] = defaultdict(list)
    for one in held:
        if one.extract.named and one.extract.rows:
            is_own = one.extract.vessel or folded(one.extract.named) in own
            named[one.extract.layout, "" if is_own else folded(one.extract.named)].append(one)
    kept: dict[str, list[tuple[str | None, Interval]]] = defaultdict(list)  # by layout
    reasons: dict[str, Message] = {}
    for (layout, _), group in sorted(named.items(), key=lambda item: bool(item[0][1])):
        times = [time for one in group for time in one.extract.span]
        span = min(times), max(times)
        if rival := next((name for name, other in kept[layout] if overlap(span, other)), None):
            for one in group:
                reasons[one.file] = say("record.other_ship", named=one.extract.named, other=rival)
        else:
            kept[layout].append((group[0].extract.named, span))
    return reasons


def _overlap(one: Feed, other: Feed) -> bool:
    return any(overlap(*spans) for spans in product(one.extract.spans, other.extract.spans))
