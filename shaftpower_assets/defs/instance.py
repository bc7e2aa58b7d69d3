"""The Dagster instance that every trigger shares: its dagster.yaml and its environment."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dagster import DagsterInstance
from dagster._core.errors import DagsterUserCodeUnreachableError
from filelock import FileLock
from sqlalchemy.exc import DBAPIError

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.messages import say
from shaftpower_assets.settings.deployment import PREFIX, Deployment
from shaftpower_assets.storage.blobs import write_atomically
from shaftpower_assets.storage.folder import MOVABLE_PARTS, DataFolder
from shaftpower_assets.storage.locks import psycopg2_url

HEADER = "# Written by shaftpower from its SHAFTPOWER_* settings at each start. Do not edit.\n"
_POSTGRES = "DAGSTER_POSTGRES_URL"
_BROKER, _BACKEND = "CELERY_BROKER_URL", "CELERY_RESULT_BACKEND"  # Celery's own names


def instance_settings(deployment: Deployment) -> dict[str, Any]:
    """Secrets appear only as the names of environment variables."""
    # A run counts as starting for as long as it waits in Redis for a worker.
    start_s = 3600 if deployment.redis_url else 300
    runs_at_once = deployment.runs_at_once
    settings: dict[str, Any] = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},  # the UI's sign-up dialog
        "python_logs": {"python_log_level": "INFO"},  # keeps Dagster's own events off the terminal
        "compute_logs": {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        },
        "run_queue": {"max_concurrent_runs": runs_at_once, "dequeue_interval_seconds": 1},
        "run_monitoring": {"enabled": True, "start_timeout_seconds": start_s},
        "retention": {
            "sensor": {"purge_after_days": {"skipped": 1, "failure": 7, "success": 7}},
            "schedule": {"purge_after_days": deployment.keep_runs_days},
        },
    }
    if deployment.postgres_url:
        settings["storage"] = {"postgres": {"postgres_url": {"env": _POSTGRES}}}
    else:
        settings["event_log_storage"] = {
            "module": "shaftpower_assets.defs.sqlite_log",
            "class": "OpenSqliteEventLog",
            "config": {"base_dir": str(DataFolder.of(deployment).dagster / "history" / "runs")},
        }
    if deployment.redis_url:
        settings["run_launcher"] = {
            "module": "shaftpower_assets.defs.celery_launcher",
            "class": "CancellingCeleryLauncher",
            "config": {"broker": {"env": _BROKER}, "backend": {"env": _BACKEND}},
        }
    return settings


def prepare_instance(deployment: Deployment) -> None:
    """Write dagster.yaml, and point this process and its children at it."""
    folder = DataFolder.of(deployment)
    text = HEADER + json.dumps(instance_settings(deployment), indent=2)  # JSON is YAML
    write_atomically(folder.dagster / "dagster.yaml", text.encode())
    os.environ["DAGSTER_HOME"] = str(folder.dagster)
    # In full, for children with another working folder.
    os.environ[f"{PREFIX}DATA"] = str(deployment.data)
    for part in MOVABLE_PARTS:
        os.environ[PREFIX + part.upper()] = str(getattr(folder, part))
    if deployment.postgres_url:
        os.environ[_POSTGRES] = psycopg2_url(deployment.postgres_url)
    if deployment.redis_url:
        os.environ[_BROKER] = os.environ[_BACKEND] = deployment.redis_url.get_secret_value()


def is_serving(port: int | None = None, socket: str | None = None) -> bool:
    """Whether a code server answers there."""
    from dagster._grpc.client import DagsterGrpcClient  # slow to import

    with suppress(DagsterUserCodeUnreachableError):
        return bool(DagsterGrpcClient(port, socket).ping("ready"))
    return False


@contextmanager
def plain_errors() -> Iterator[None]:
    """A step's own errors are recorded by the step. These are those of Dagster's database."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = str(getattr(error, "orig", error)).strip()
        raise ShaftpowerError(say("run.history_unusable", cause=cause)) from None


@plain_errors()
def open_instance(deployment: Deployment) -> DagsterInstance:
    """Prepare it and open it. Two processes that made its databases at once would spoil them."""
    prepare_instance(deployment)
    with FileLock(DataFolder.of(deployment).dagster / "opening.lock"):
        return DagsterInstance.get()
