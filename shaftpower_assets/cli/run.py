"""`shaftpower run`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from shaftpower_assets.cli.terminal import echo
from shaftpower_assets.digest.fleet import send_digests
from shaftpower_assets.errors import ShaftpowerError, as_message
from shaftpower_assets.incremental import graph
from shaftpower_assets.incremental.driver import Update
from shaftpower_assets.incremental.planner import Request
from shaftpower_assets.incremental.publishing import FLEET_PAGE, VESSEL_PAGE
from shaftpower_assets.incremental.state import Problem
from shaftpower_assets.incremental.status import remarks, waits
from shaftpower_assets.messages import say
from shaftpower_assets.schemas.models import FEATURE_RANKS
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import FLEET, DataFolder
from shaftpower_assets.storage.locks import COMMAND_LOCK

MOST_VESSELS_SHOWN = 3
MOST_PROBLEMS_SHOWN = 20


def run_pipeline(
    deployment: Deployment, request: Request, as_json: bool = False, always_show: str | None = None
) -> int:
    """`always_show` names a vessel whose ranks are printed even if they have not changed."""
    try:
        update = _run(deployment, request)
    except (ShaftpowerError, OSError) as error:
        if as_json:
            _print_json([], [Problem(FLEET, None, as_message(str(error)))])
        raise
    if as_json:
        _print_json(update.materialized, update.fleet.problems)
    else:
        _print_results(update, always_show)
    notes = [*waits(update.fleet, update.inbox.copying), *remarks(update.fleet)]
    problems = list(dict.fromkeys(map(str, update.fleet.problems)))
    for line in (*notes, *problems[:MOST_PROBLEMS_SHOWN]):
        echo(line, stderr=True)
    if len(problems) > MOST_PROBLEMS_SHOWN:
        echo(say("command.more_problems", count=len(problems)), stderr=True)
    return 1 if problems else 0


def _run(deployment: Deployment, request: Request) -> Update:
    folder = DataFolder.of(deployment)
    folder.check_store()
    if isinstance(folder.inbox, Path) and not folder.inbox.exists():
        raise ShaftpowerError(say("command.no_inbox", inbox=str(folder.inbox)))
    if folder.locks.is_held(COMMAND_LOCK):
        echo(say("command.waiting"), stderr=True)
    # Whatever a library prints must not get into the result on stdout.
    with folder.locks.hold(COMMAND_LOCK), redirect_stdout(sys.stderr):
        update = Update(deployment, request, retry_crashed=True)
        if update.due:
            _carry_out(update)
        else:
            update.prune()
        for unsent in send_digests(deployment):
            echo(unsent, stderr=True)
    return update


def _carry_out(update: Update) -> None:
    # Only now: when nothing has changed, importing Dagster would be most of the cost.
    from shaftpower_assets.cli.side_by_side import SideBySide
    from shaftpower_assets.defs.updating import run_for_command

    with SideBySide() as execute:
        run_for_command(update, execute)


def _print_json(materialized: list[tuple[str, str]], problems: list[Problem]) -> None:
    made = [{"asset": asset, "partition": key or None} for asset, key in materialized]
    rows = ((one.partition or None, one.file, str(one.message)) for one in problems)
    failed = [{"partition": key, "file": file, "reason": reason} for key, file, reason in rows]
    print(json.dumps({"materialized": made, "failed": failed}))


def _print_results(update: Update, always_show: str | None) -> None:
    fleet = update.fleet
    changed = {key for asset, key in update.materialized if asset in graph.VESSEL_STEPS}
    shown = [vessel for vessel in fleet.vessels if vessel.key in changed | {always_show}]
    for vessel in shown:
        reports = update.folder.paths(vessel.key).reports
        if len(shown) <= MOST_VESSELS_SHOWN and graph.VESSEL_RANKS in vessel.ledger.done:
            from shaftpower_assets.cli.rank_table import print_ranks

            print_ranks(vessel, reports / FEATURE_RANKS.name)
        if vessel.voyages and not vessel.model:
            echo(say("command.no_model", vessel=vessel.name, cause=vessel.why_no_model))
        if graph.VESSEL_REPORT in vessel.ledger.done:
            echo(f"Report: {reports / VESSEL_PAGE}")
    if not (fleet.vessels or fleet.problems):
        echo(say("command.empty_inbox", inbox=str(update.folder.inbox)))
    elif not update.outcomes:
        echo(say("command.unchanged"))
    if graph.FLEET_REPORT in fleet.ledger.done:
        echo(f"Fleet:  {update.folder.reports / FLEET_PAGE}")
