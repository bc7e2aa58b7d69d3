"""Writing among the reports. Call these with the vessel's lock held."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental.records import Ledger, write_ledger
from shaftpower_assets.messages import Message, say
from shaftpower_assets.reporting.notices import IS_OURS, with_notices
from shaftpower_assets.storage.blobs import FileInUse, Unreadable, write_atomically
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import StorePaths
from shaftpower_assets.storage.listing import list_files

VESSEL_PAGE = "report.html"
FLEET_PAGE = "index.html"
_PAGES = (VESSEL_PAGE, FLEET_PAGE)


def write_reports(paths: StorePaths, ledger: Ledger, step: str, files: Mapping[str, bytes]) -> None:
    """Write a started step's reports, pages last, and remove those that it no longer makes."""
    if not own_reports(paths, ledger):  # they lie in another folder, if there are any
        ledger.done = {k: done for k, done in ledger.done.items() if k not in ledger.published}
        ledger.published = {}
    _require_room(paths, ledger, files)
    earlier = set(ledger.published.get(step, ()))
    ledger.published_in = str(paths.reports)
    # From here the old reports are no longer whole, even if the input returns to theirs.
    ledger.done.pop(step, None)
    if files.keys() - earlier:  # a file is recorded as ours before it is written
        ledger.published[step] = tuple(sorted(earlier | files.keys()))
        write_ledger(paths, ledger)
    in_use = {name for name in pages_last(files) if not _write(paths, name, files[name])}
    others = {name for key, names in ledger.published.items() if key != step for name in names}
    for name in earlier - files.keys() - others:
        with suppress(PermissionError):  # open in another program
            (paths.reports / name).unlink(missing_ok=True)
    ledger.published[step] = tuple(sorted(files))
    ledger.pending = tuple(sorted(set(ledger.pending) - earlier | in_use))


def own_reports(paths: StorePaths, ledger: Ledger) -> set[str]:
    """The names that were published, unless the reports have since been given another folder."""
    is_there = ledger.published_in in ("", str(paths.reports)) or _has_our_page(paths)
    return {name for names in ledger.published.values() for name in names if is_there}


def _has_our_page(paths: StorePaths) -> bool:
    pages = (paths.reports / name for name in _PAGES)
    return any(page.is_file() and IS_OURS in page.read_bytes() for page in pages)


def _require_room(paths: StorePaths, ledger: Ledger, files: Mapping[str, bytes]) -> None:
    own = own_reports(paths, ledger)
    new = files.keys() - own
    if not new or (own.isdisjoint(_PAGES) and _has_our_page(paths)):
        return  # with a page that the ledger lacks, these are the reports of a deleted store
    found = list_files(paths.reports, deep=any("/" in name for name in new))
    for name in new.intersection(file.name for file in found):
        if (paths.reports / name).read_bytes() != files[name]:
            raise ShaftpowerError(say("store.not_our_report", path=str(paths.reports / name)))


def publish_pending(paths: StorePaths, ledger: Ledger) -> None:
    """Replace the reports that were open in another program, if they have been closed."""
    for name in ledger.pending:
        try:
            write_atomically(paths.reports / name, paths.pending.get(pending_name(name)))
        except FileInUse:
            continue
        except Unreadable:  # so make it again
            for step in (step for step, names in ledger.published.items() if name in names):
                ledger.done.pop(step, None)
        ledger.pending = tuple(other for other in ledger.pending if other != name)


def post_notices(paths: StorePaths, ledger: Ledger, notices: tuple[Message, ...]) -> None:
    """Change what the vessel's page says at its top, and nothing else of it."""
    with suppress(FileNotFoundError, PermissionError):
        if VESSEL_PAGE in own_reports(paths, ledger):
            page = paths.reports / VESSEL_PAGE
            write_atomically(page, with_notices(page.read_bytes(), notices))
        ledger.notices = notices


def pending_name(report: str) -> str:
    return f"{fingerprint(report)}.report"


def pages_last(names: Collection[str]) -> list[str]:
    """A page shows whose the other files are, and that they are whole."""
    return sorted(names, key=lambda name: name.endswith(".html"))


def _write(paths: StorePaths, name: str, content: bytes) -> bool:
    """False if it has to wait."""
    path = paths.reports / name
    with suppress(FileNotFoundError, PermissionError):
        if path.read_bytes() == content:
            return True
    try:
        write_atomically(path, content)
    except FileInUse:
        paths.pending.put(pending_name(name), content)
        return False
    return True
