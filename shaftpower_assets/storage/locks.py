"""Named locks that are released when their holder dies, however it dies."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.messages import say
from shaftpower_assets.storage.fingerprint import fingerprint

# PostgreSQL then drops the session of a machine that has lost power within about a minute.
_KEEPALIVES = "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5"

# Held by `shaftpower run`. A vessel's lock is named after its key, which holds no colon.
COMMAND_LOCK = ":run"

_this_thread = threading.local()


class Locks(ABC):
    @contextmanager
    def hold(self, *names: str, wait: bool = True) -> Iterator[bool]:
        """Hold the locks for a `with` block. Gives False if one is taken and `wait` is off.

        A thread may take its own locks again.
        """
        held = vars(_this_thread).setdefault("held", set())
        new = {(self, name) for name in names} - held
        with self._acquire(sorted(name for _, name in new), wait) as taken:
            held |= new if taken else set()
            try:
                yield taken
            finally:
                held -= new

    def is_held(self, name: str) -> bool:
        with self._acquire([name], wait=False) as taken:
            return not taken

    @abstractmethod
    def _acquire(self, names: list[str], wait: bool) -> AbstractContextManager[bool]:
        """Take the locks in the order given, so that two holders cannot wait for each other."""


@dataclass(frozen=True)
class FileLocks(Locks):
    """For one machine."""

    folder: Path

    def path(self, name: str) -> Path:
        return self.folder / fingerprint(name)

    @contextmanager
    def _acquire(self, names: list[str], wait: bool) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            taken = False
            with suppress(Timeout):
                for name in names:
                    held.enter_context(FileLock(self.path(name), blocking=wait))
                taken = True
            yield taken


@dataclass(frozen=True)
class PostgresLocks(Locks):
    """For several machines: advisory locks, which end with the session that holds them."""

    url: SecretStr

    @contextmanager
    def _acquire(self, names: list[str], wait: bool) -> Iterator[bool]:
        import sqlalchemy

        engine = sqlalchemy.create_engine(
            psycopg2_url(self.url), poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT"
        )
        keys = [int(fingerprint(name)[:15], 16) for name in names]
        take = sqlalchemy.func.pg_advisory_lock if wait else sqlalchemy.func.pg_try_advisory_lock
        try:
            connection = engine.connect()
        except sqlalchemy.exc.OperationalError as error:
            raise ShaftpowerError(say("store.no_postgres", cause=str(error.orig).strip())) from None
        with connection:
            connection.exec_driver_sql(_KEEPALIVES)
            yield all(connection.scalar(sqlalchemy.select(take(key))) is not False for key in keys)


def psycopg2_url(url: SecretStr) -> str:
    """Name the driver that dagster-postgres installs, which is not SQLAlchemy's default."""
    return "postgresql+psycopg2://" + url.get_secret_value().partition("://")[2]
