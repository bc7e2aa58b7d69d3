"""`shaftpower status`."""

import json

from rich import box
from rich.table import Column, Table

from shaftpower_assets.cli.terminal import console, echo, printable
from shaftpower_assets.incremental.arrivals import look_at_inbox
from shaftpower_assets.incremental.planner import Request, plan
from shaftpower_assets.incremental.snapshot import snapshot
from shaftpower_assets.incremental.status import freshness, remarks, vessel_status, waits
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.folder import FLEET, DataFolder

EXIT_STATUS = {"fresh": 0, "waiting": 3, "failed": 1}  # 2 is wrong usage


def show_status(deployment: Deployment, as_json: bool) -> int:
    folder = DataFolder.of(deployment)
    folder.check_store()
    inbox = look_at_inbox(folder)
    fleet = snapshot(folder, inbox)
    vessels = [vessel_status(vessel) for vessel in fleet.vessels]
    work = plan(fleet, Request())
    failures: list[object] = [problem for problem in fleet.problems if problem.partition == FLEET]
    if not (vessels or work or failures or inbox.copying):
        failures.append(say("command.empty_inbox", inbox=folder.inbox))
    said = {reason for vessel in vessels for reason in vessel.reasons}
    delays = [wait for wait in waits(fleet, inbox.copying) if str(wait) not in said]
    delays += [say("status.vessel_due", step=one.steps[0]) for one in work if one.vessel == FLEET]
    states = {vessel.state for vessel in vessels}
    state = freshness(failures or "failed" in states, work or delays or "waiting" in states)
    reasons = list(map(str, [*failures, *delays, *remarks(fleet)]))
    if as_json:
        print(json.dumps({"state": state, "reasons": reasons, "vessels": list(map(vars, vessels))}))
        return EXIT_STATUS[state]
    headers = ("Vessel", "State", "Fresh", "Waiting", "Failed", "Why")
    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, caption="Counts are of voyages.")
    for vessel in vessels:
        counts = (vessel.voyages_fresh, vessel.voyages_waiting, vessel.voyages_failed)
        cells = (vessel.vessel, vessel.state, *map(str, counts), "\n".join(vessel.reasons))
        table.add_row(*map(printable, cells))
    if vessels:
        console().print(table)
    for reason in reasons:
        echo(reason)
    return EXIT_STATUS[state]
