"""Opening and creating a project's database, at a path or a URL."""

from importlib.util import find_spec
from pathlib import Path

from annotool.files import looks_like_address
from annotool.model.errors import ProjectError, is_server_url
from annotool.storage.backend import Backend, bad_address
from annotool.storage.database import Database, lay_out
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import new_uid


def open_database(location: str | Path, *, in_place: bool = True) -> Database:
    """A file of an earlier format is upgraded: in a read-only copy, unless `in_place`."""
    backend = backend_at(location)
    try:
        return Database(backend, in_place=in_place)
    except BaseException:
        backend.close()
        raise


def create_database(location: str | Path, name: str | None, *, force: bool = False) -> Database:
    """`force` replaces a file that is no project."""
    backend = backend_at(location)
    with backend.creating(force=force) as tx:
        lay_out(tx, new_uid(), name or backend.default_name)
    return Database(backend)


def backend_at(location: str | Path) -> Backend:
    """The file or the server at a path or a URL, whether or not it holds a project."""
    if not is_server_url(location):
        if looks_like_address(location):
            raise bad_address()
        return SqliteFile(Path(location))
    if find_spec("psycopg") is None:
        raise ProjectError(
            "postgres_not_installed",
            "A project on PostgreSQL needs annotool's `postgres` extra. "
            'Install it with: pip install "psycopg[binary]"',
        )
    from annotool.storage.postgres import PostgresServer

    return PostgresServer(str(location))
