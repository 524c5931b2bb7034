"""SQL that only PostgreSQL has. Unlike `postgres.py`, this module loads without psycopg."""

from typing import Any

from sqlalchemy import Connection, func, select

from annotool.files import APPLICATION_ID

# The advisory lock by which writers take turns.
WRITE_LOCK = int.from_bytes(APPLICATION_ID)
# The SQLSTATE with which the server refuses an answer that a login was not asked for.
NOT_ASKED = "AT001"

_DESK_PREFIX = "annotool_desk_"
_WRITTEN = """SELECT relname FROM pg_locks JOIN pg_class ON pg_class.oid = relation
    WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock'"""


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def as_jsonb(json_text: str) -> str:
    """SQL that parses a JSON text. jsonb cannot hold U+0000, so another character stands in."""
    return rf"replace({json_text}, E'\\u0000', E'\\u0001')::jsonb"


def run(tx: Connection, *statements: str) -> None:
    """Run statements that take no parameters, so that a percent sign or a colon means itself."""
    for statement in statements:
        tx.exec_driver_sql(statement, execution_options={"no_parameters": True})


def home_schema(tx: Connection) -> str:
    """The schema of the project's tables, or for a limited login that of its views."""
    return tx.scalar(select(func.current_schema())) or ""


def desk_schema(tx: Connection) -> str:
    """The quoted name of the schema that holds the views of the project's limited logins."""
    return quoted(_DESK_PREFIX + home_schema(tx))


def is_limited(tx: Connection) -> bool:
    path: str = tx.exec_driver_sql("SHOW search_path").scalar_one()
    return path.strip('"').startswith(_DESK_PREFIX)


def written_tables(tx: Connection) -> set[str]:
    """The names of the tables that this transaction has written to, and of their indexes."""
    return set(tx.exec_driver_sql(_WRITTEN).scalars())


def password_verifier(tx: Connection, role: str, password: str) -> str:
    """The salted hash that the server keeps of a password, worked out on this side."""
    driver: Any = tx.connection.driver_connection
    hashed = driver.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256")
    return str(hashed.decode())
