"""Named locks that are released when their holder dies, however it dies."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import SecretStr

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.fingerprint import fingerprint
from shaftpower_assets.storage.folder import DataFolder

# PostgreSQL then drops the session of a machine that has lost power within about a minute.
_KEEPALIVES = "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5"

# Held by `shaftpower run`. Every other lock is named after a partition, and none holds a colon.
COMMAND_LOCK = ":run"


class Locks(Protocol):
    def hold(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Hold the lock for a `with` block. Gives False if it is taken and `wait` is off."""


@dataclass(frozen=True)
class FileLocks:
    """For one machine."""

    folder: Path

    @contextmanager
    def hold(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / fingerprint(name))
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            held = False
        else:
            held = True
        try:
            yield held
        finally:
            lock.release()


@dataclass(frozen=True)
class PostgresLocks:
    """For several machines: advisory locks, which end with the session that holds them."""

    url: SecretStr

    @contextmanager
    def hold(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        import sqlalchemy

        url = psycopg2_url(self.url)
        engine = sqlalchemy.create_engine(
            url, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT"
        )
        key = int(fingerprint(name)[:15], 16)
        take = sqlalchemy.func.pg_advisory_lock if wait else sqlalchemy.func.pg_try_advisory_lock
        try:
            connection = engine.connect()
        except sqlalchemy.exc.OperationalError as error:
            raise ShaftpowerError(f"PostgreSQL cannot be reached: {error.orig}".strip()) from None
        with connection:
            connection.exec_driver_sql(_KEEPALIVES)
            yield connection.scalar(sqlalchemy.select(take(key))) is not False


def psycopg2_url(url: SecretStr) -> str:
    """Name the driver that dagster-postgres installs, which is not SQLAlchemy's default."""
    return "postgresql+psycopg2://" + url.get_secret_value().partition("://")[2]


def locks_for(deployment: Deployment) -> Locks:
    if deployment.postgres_url:
        return PostgresLocks(deployment.postgres_url)
    return FileLocks(DataFolder.of(deployment).dagster / "locks")


def is_held(locks: Locks, name: str) -> bool:
    with locks.hold(name, wait=False) as taken:
        return not taken
