"""The commands that start long-running servers: Dagster's UI and daemon, and a fleet's worker."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from shaftpower_assets.cli.terminal import echo
from shaftpower_assets.defs.instance import is_serving, open_instance, prepare_instance
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.incremental.migration import open_for_writing
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import DEFINITIONS_VARIABLE, PREFIX, Deployment
from shaftpower_assets.storage.folder import DataFolder

LOOPBACK = "127.0.0.1"  # Dagster's UI has no login
_GRACE_S = 30


def serve_ui(deployment: Deployment, port: int, definitions: Path | None) -> int:
    folder = DataFolder.of(deployment)
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise ShaftpowerError(say("command.port_taken", port=port, cause=reason)) from None
    open_for_writing(folder)
    if isinstance(folder.inbox, Path):
        folder.inbox.mkdir(parents=True, exist_ok=True)
    open_instance(deployment).dispose()  # before the servers, which all open it at once
    echo(say("command.serving", address=f"http://{LOOPBACK}:{port}", inbox=folder.inbox))
    os.environ.setdefault(f"{PREFIX}REPORTS_URL", "/reports")
    module = "shaftpower_assets.defs.extended" if definitions else "shaftpower_assets.definitions"
    with TemporaryDirectory() as private:
        return _supervise(_ui_servers(module, port, Path(private)), definitions)


def _ui_servers(module: str, port: int, private: Path) -> Iterator[list[str] | None]:
    """Each server's command, or None while the next must wait.

    The two share one code server, or the daemon would import every library anew each minute.
    """
    place: dict[str, Any] = {"socket": str(private / "code")}
    if os.name == "nt":
        with socket.create_server((LOOPBACK, 0)) as free:
            place = {"port": free.getsockname()[1]}
    location = {"grpc_server": {**place, "location_name": module}}
    workspace = private / "workspace.yaml"
    workspace.write_text(json.dumps({"load_from": [location]}))
    options = [f"--{name}={value}" for name, value in place.items()] + ["--log-level=error"]
    yield ["dagster", "code-server", "start", "-m", module, "--location-name", module, *options]
    while not is_serving(**place):
        yield None
    common = ["-w", str(workspace), "--log-level", "warning"]
    yield ["shaftpower_assets.defs.webserver", *common, "--host", LOOPBACK, "--port", str(port)]
    yield ["dagster._daemon", "run", *common]


def serve_worker(deployment: Deployment, definitions: Path | None) -> int:
    if not deployment.redis_url:
        raise ShaftpowerError(say("command.worker_needs"))
    prepare_instance(deployment)
    worker = [
        *("celery", "--app", "dagster_celery.app", "worker", "--queues", "dagster"),
        # Without prefetching, a worker that dies takes no waiting run with it.
        *("--concurrency", "1", "--disable-prefetch", "--without-mingle", "--without-gossip"),
        *("--hostname", f"shaftpower-{os.getpid()}@%h", "--loglevel", "WARNING"),
    ]
    return _supervise(iter([worker]), definitions)


def _supervise(modules: Iterator[list[str] | None], definitions: Path | None) -> int:
    """Run the servers until one ends or this process is told to, and then stop them all."""
    environment = {**os.environ, DEFINITIONS_VARIABLE: str(definitions or "")}
    # A shell ignores SIGINT in background jobs, and Dagster would then ignore SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # Dagster would read a .env, and warn about a dagster.yaml, in the user's own folder.
    home = os.environ["DAGSTER_HOME"]
    servers: list[subprocess.Popen] = []
    status = 0
    with suppress(KeyboardInterrupt):
        while all(server.poll() is None for server in servers):
            if module := next(modules, None):
                command = [sys.executable, "-m", *module]
                servers.append(subprocess.Popen(command, cwd=home, env=environment))
            time.sleep(0.5)
        status = 1
    for server in servers:
        server.terminate()
    for server in servers:
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            server.wait(_GRACE_S if len(servers) > 1 else None)  # a worker finishes its run first
        server.kill()
    return status
