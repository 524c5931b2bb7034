"""A project that has a PostgreSQL database to itself."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, create_engine, inspect, make_url
from sqlalchemy.exc import ArgumentError

from annotool.model.errors import ProjectError
from annotool.storage.backend import APPLICATION_ID, BUSY_SECONDS, Backend
from annotool.storage.tables import format_version, metadata

_LOCK_NOT_AVAILABLE = "55P03"
# The classes of SQLSTATE that a user can put right: connection, data, read-only, login, no such
# database, privilege, resources, operator, system.
_OF_THE_ENVIRONMENT = ("08", "22", "25006", "28", "3D", "42501", "53", "54", "57", "58")


class PostgresServer(Backend):
    path = None

    def __init__(self, address: str) -> None:
        url = _parsed(address)
        query = {key: part for key, part in url.query.items() if "password" not in key.lower()}
        public = URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database, query
        )
        self.location = public.render_as_string()
        self.default_name = url.database or "project"
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                connect_args={"connect_timeout": BUSY_SECONDS},
            )
        except ImportError:
            raise ProjectError(
                "A project on PostgreSQL needs annotool's `postgres` extra. "
                'Install it with: pip install "psycopg[binary]"'
            ) from None

    @contextmanager
    def creating(self, *, force: bool) -> Iterator[Connection]:
        try:
            with self.transaction(write=True) as tx:
                present = set(inspect(tx).get_table_names())
                if format_version.name in present and force:
                    metadata.drop_all(tx)
                elif format_version.name in present:
                    raise ProjectError(
                        f"{self.location} already holds a project. Replace it with --force."
                    )
                elif present & set(metadata.tables):
                    raise ProjectError(f"{self.location} is in use. Choose an empty database.")
                yield tx
        finally:
            self.engine.dispose()

    def identify(self, tx: Connection) -> None:
        if not inspect(tx).has_table(format_version.name):
            raise ProjectError(f"{self.location} holds no annotool project.")

    def damage(self, tx: Connection) -> list[str]:
        # The server enforces every link as it is made, and looks after its own pages.
        return []

    def _begin(self, tx: Connection, *, write: bool) -> None:
        if write:
            tx.exec_driver_sql(f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s'")
            tx.exec_driver_sql(f"SELECT pg_advisory_xact_lock({APPLICATION_ID})")
        else:
            tx.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def _explain(self, error: BaseException) -> str | None:
        state = getattr(error, "sqlstate", None)
        if state == _LOCK_NOT_AVAILABLE:
            return f"{self.location} is locked by someone's long job. Try again in a moment."
        # A failure to connect has no SQLSTATE.
        if state is None or state.startswith(_OF_THE_ENVIRONMENT):
            return f"{self.location}: {str(error).splitlines()[0]}"
        return None


def _parsed(address: str) -> URL:
    try:
        url = make_url(address)
        # With a bare @ or / in the password, part of it would pass for the host or the database.
        if "@" not in f"{url.host}{url.database}":
            return url
    except (ArgumentError, ValueError):
        pass
    raise ProjectError(
        "The address must read postgresql://user@host:port/database, with any password after the "
        "user and a colon. In a password, write @ as %40 and / as %2F."
    )
