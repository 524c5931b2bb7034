"""A project that has a PostgreSQL database to itself. Importing this module needs psycopg."""

import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from annotool.model.errors import NOT_YOURS, ProjectError
from annotool.storage.backend import BUSY_SECONDS, Backend, bad_address, for_the_lead
from annotool.storage.logins import upkeep
from annotool.storage.postgres_sql import NOT_ASKED, WRITE_LOCK, desk_schema, is_limited, run
from annotool.storage.tables import format_version, metadata, project

T = TypeVar("T")

# Well above the longest statement on a project of a million answers.
STALL_SECONDS = 60

_LOCK_NOT_AVAILABLE = "55P03"
# The classes of SQLSTATE that a user can put right: connection, data, read-only, login, no such
# database, privilege, resources, operator, system.
_ENVIRONMENT_ERRORS = ("08", "22", "25006", "28", "3D", "42501", "53", "54", "57", "58")
# SQL_ASCII stores whatever bytes it is given.
_UNICODE_ENCODINGS = ("UTF8", "SQL_ASCII")
_AROUND_NUL = re.compile(r"[^\0]{0,30}\0.{0,30}")

for _index in (index for table in metadata.tables.values() for index in table.indexes):
    _index.dialect_options["postgresql"]["where"] = _index.dialect_options["sqlite"]["where"]


class _Stalled(psycopg.OperationalError):
    pass


class _TimedConnection(psycopg.Connection[Any]):
    """Gives up on a silent server. libpq's own timeouts cover only connecting and lost packets."""

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._timed(gen), *arguments, **options)

    def _timed(self, operation: PQGen[T]) -> PQGen[T]:
        deadline = monotonic() + STALL_SECONDS
        try:
            awaited = next(operation)
            while True:
                # psycopg wakes the operation ten times a second, ready or not.
                if ready := (yield awaited):
                    deadline = monotonic() + STALL_SECONDS
                elif monotonic() > deadline:
                    self.pgconn.finish()
                    raise _Stalled
                awaited = operation.send(ready)
        except StopIteration as finished:
            result: T = finished.value
            return result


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
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            connect_args={"connect_timeout": BUSY_SECONDS, "client_encoding": "utf8"},
        )
        event.listen(self.engine, "do_connect", _connect)

    @contextmanager
    def creating(
        self, *, force: bool = False, replace_project: bool = False
    ) -> Iterator[Connection]:
        try:
            with self.transaction(write=True) as tx:
                self._refuse_unsuitable(tx, replace_project)
                # The logins' views rest on the tables.
                run(tx, f"DROP SCHEMA IF EXISTS {desk_schema(tx)} CASCADE")
                metadata.drop_all(tx)
                yield tx
                if upkeep.any_granted(tx):
                    upkeep.set_up(tx)
        finally:
            self.engine.dispose()

    def _refuse_unsuitable(self, tx: Connection, replace_project: bool) -> None:
        if is_limited(tx):
            raise for_the_lead()
        present = set(inspect(tx).get_table_names())
        if format_version.name in present and not replace_project:
            raise ProjectError(
                "project_in_the_way",
                "{location} already holds a project. Choose an empty database.",
                location=self.location,
            )
        if format_version.name not in present and present & set(metadata.tables):
            raise ProjectError(
                "database_in_use",
                "{location} is in use. Choose an empty database.",
                location=self.location,
            )
        encoding = tx.exec_driver_sql("SHOW server_encoding").scalar_one()
        if encoding not in _UNICODE_ENCODINGS:
            raise ProjectError(
                "database_encoding",
                "{location} has the encoding {encoding}, which cannot hold every character. "
                "Create the database with ENCODING 'UTF8'.",
                location=self.location,
                encoding=encoding,
            )

    def holds_project(self) -> bool:
        with self.transaction(write=False) as tx:
            return inspect(tx).has_table(format_version.name)

    def identity(self) -> Hashable:
        query = "SELECT pg_postmaster_start_time(), current_database(), current_schema()"
        with self.transaction(write=False) as tx:
            return tuple(tx.exec_driver_sql(query).one())

    def identify(self, tx: Connection) -> None:
        present = inspect(tx).has_table(format_version.name)
        self.is_limited = is_limited(tx)
        if self.is_limited and not (present and tx.scalar(select(project.c.uid))):
            raise ProjectError(
                "login_without_annotator",
                "{location}: this login belongs to no annotator of the project. Ask your lead.",
                location=self.location,
            )
        if not present:
            raise ProjectError(
                "project_missing", "{location} holds no annotool project.", location=self.location
            )

    def damage(self, tx: Connection) -> list[str]:
        # The server enforces every link as it is made, and looks after its own pages.
        return []

    def has_changes(self, tx: Connection) -> bool:
        return tx.exec_driver_sql("SELECT txid_current_if_assigned()").scalar() is not None

    def follow_changes(self, tx: Connection) -> None:
        upkeep.follow_changes(tx)

    def _begin(self, tx: Connection, *, write: bool) -> None:
        if write:
            tx.exec_driver_sql(
                f"SET LOCAL lock_timeout = '{BUSY_SECONDS}s'; SET LOCAL synchronous_commit = on"
            )
            tx.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
        else:
            tx.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def _explain(self, error: DBAPIError) -> ProjectError | None:
        cause = error.orig
        state = getattr(cause, "sqlstate", None)
        if isinstance(cause, _Stalled | psycopg.errors.ConnectionTimeout):
            return ProjectError(
                "server_stalled",
                "{location} does not answer. Check the connection, and try again.",
                location=self.location,
            )
        if state == NOT_ASKED:
            return ProjectError(NOT_YOURS, "Your lead has taken this item back.")
        if state == _LOCK_NOT_AVAILABLE:
            return ProjectError(
                "project_locked",
                "{location} is locked by someone's long job. Try again in a moment.",
                location=self.location,
            )
        if isinstance(cause, psycopg.DataError) and (excerpt := _around_nul(error.params)):
            return ProjectError(
                "nul_in_text",
                "PostgreSQL cannot store the character U+0000. Remove it from {excerpt!r}.",
                excerpt=excerpt,
            )
        # A failure to connect has no SQLSTATE.
        if state is None or state.startswith(_ENVIRONMENT_ERRORS):
            return ProjectError(
                "server_error",
                "{location}: {cause}",
                location=self.location,
                cause=str(cause).partition("\n")[0],
            )
        return None


def _connect(_dialect: Any, _record: Any, arguments: Any, options: Any) -> _TimedConnection:
    return _TimedConnection.connect(*arguments, **options)


def _around_nul(parameters: Any) -> str | None:
    """The text around the first U+0000 in a statement's parameters."""
    if isinstance(parameters, str):
        found = _AROUND_NUL.search(parameters)
        return found[0] if found else None
    if isinstance(parameters, dict):
        parameters = list(parameters.values())
    if isinstance(parameters, list | tuple):
        return next(filter(None, map(_around_nul, parameters)), None)
    return None


def _parsed(address: str) -> URL:
    try:
        url = make_url(address)
        # With a bare @ or / in the password, part of it would pass for the host or the database.
        if "@" not in f"{url.host}{url.database}":
            return url
    except (ArgumentError, ValueError):
        pass
    raise bad_address()
