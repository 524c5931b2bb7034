"""The server's roles behind the logins: making them, giving them passwords and dropping them."""

import re
import secrets
import unicodedata
from typing import NamedTuple

from sqlalchemy import URL, delete, exists, func, insert, select, text

from annotool.model.errors import ProjectError
from annotool.storage import annotators
from annotool.storage.backend import Backend
from annotool.storage.database import Tx
from annotool.storage.logins import upkeep
from annotool.storage.logins.tables import login
from annotool.storage.postgres_sql import desk_schema, home_schema, password_verifier, quoted, run
from annotool.storage.tables import annotator

_MAX_NAME_LENGTH = 40
# The lead's other settings may name their own keys and files.
_SHARED_SETTINGS = ("host", "port", "sslmode")
# What a new role gets from PUBLIC, and would let it past the views.
_OPEN_TABLE = text(
    """SELECT min(relname) FROM pg_class
    WHERE relnamespace = CAST(quote_ident(current_schema()) AS regnamespace) AND relkind = 'r'
    AND (has_any_column_privilege(:role, oid, 'SELECT, INSERT, UPDATE')
        OR has_table_privilege(:role, oid, 'DELETE, TRUNCATE, TRIGGER'))"""
)
_MAY_GRANT = text(
    """SELECT (rolsuper OR rolcreaterole) AND has_database_privilege(current_database(), 'CREATE')
    AND pg_has_role((SELECT relowner FROM pg_class WHERE oid = 'project'::regclass), 'MEMBER')
    FROM pg_roles WHERE rolname = current_user"""
)


class Login(NamedTuple):
    role: str
    # None if the project no longer has them, as after an undo or a restore.
    annotator: str | None


def read_all(tx: Tx) -> list[Login]:
    if not upkeep.any_granted(tx):
        return []
    present = (annotator.c.uid == login.c.annotator_uid) & ~annotator.c.removed
    query = select(login.c.role, annotator.c.name).outerjoin(annotator, present)
    return [Login(*row) for row in tx.execute(query.order_by(login.c.role))]


def address_for(backend: Backend, role: str) -> str:
    url = backend.engine.url
    query = {key: part for key, part in url.query.items() if key in _SHARED_SETTINGS}
    own = URL.create("postgresql", role, None, url.host, url.port, url.database, query)
    return own.render_as_string()


def require_rights(tx: Tx) -> None:
    if not tx.scalar(_MAY_GRANT):
        raise ProjectError(
            "may_not_grant",
            "To manage logins, you must own the database and its tables, and be allowed to create "
            "roles. For the last, the server's administrator runs: ALTER ROLE {role} CREATEROLE",
            role=quoted(tx.execute(select(func.current_user())).scalar_one()),
        )


def create(tx: Tx, name: str) -> str:
    """A role for this annotator, which cannot log in until it has a password."""
    upkeep.set_up(tx)
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "".join(re.findall("[a-z0-9]+", plain))[:_MAX_NAME_LENGTH] or "annotator"
    # All of a server's databases share their roles.
    role, schema = f"{stem}_{secrets.token_hex(3)}", desk_schema(tx)
    database = tx.execute(select(func.current_database())).scalar_one()
    run(
        tx,
        f"CREATE ROLE {quoted(role)} LOGIN",
        # Ending its sessions takes membership.
        f"GRANT {quoted(role)} TO CURRENT_USER",
        f"ALTER ROLE {quoted(role)} SET search_path = {schema}",
        # Compiling a query through the views takes longer than running it.
        f"ALTER ROLE {quoted(role)} SET jit = off",
        f"GRANT CONNECT ON DATABASE {quoted(database)} TO {quoted(role)}",
        f"GRANT USAGE ON SCHEMA {schema} TO {quoted(role)}",
    )
    _refuse_open_database(tx, role)
    uid = annotators.uid_of(tx, annotators.id_of(tx, name))
    tx.execute(insert(login).values(role=role, annotator_uid=uid))
    upkeep.follow_suggestions(tx)
    return role


def _refuse_open_database(tx: Tx, role: str) -> None:
    home = home_schema(tx)
    if tx.scalar(_OPEN_TABLE, {"role": role}):
        remedy = f"REVOKE ALL ON ALL TABLES IN SCHEMA {quoted(home)} FROM PUBLIC"
    elif tx.scalar(select(func.has_schema_privilege(role, home, "CREATE"))):
        remedy = f"REVOKE CREATE ON SCHEMA {quoted(home)} FROM PUBLIC"
    else:
        return
    raise ProjectError(
        "database_open_to_all",
        "Every login has rights in this database, so none can be limited. First run: {remedy}",
        remedy=remedy,
    )


def new_password(tx: Tx, role: str) -> str:
    """The server is sent only a hash of it, so its log cannot hold the password."""
    if not _exists(tx, role):
        raise ProjectError(
            "role_missing",
            "The server no longer has the user {role}. Revoke the login, and grant it again.",
            role=role,
        )
    password = secrets.token_hex(12)
    run(tx, f"ALTER ROLE {quoted(role)} PASSWORD '{password_verifier(tx, role, password)}'")
    return password


def _exists(tx: Tx, role: str) -> bool:
    """A dump of the database brings its logins to another server, but not their roles."""
    return tx.scalar(select(func.to_regrole(quoted(role)))) is not None


def end_sessions(tx: Tx, role: str) -> None:
    run(tx, f"GRANT {quoted(role)} TO CURRENT_USER")
    query = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = :role"
    tx.execute(text(query), {"role": role})


def drop(tx: Tx, role: str) -> None:
    tx.execute(delete(login).filter_by(role=role))
    if _exists(tx, role):
        end_sessions(tx, role)
        run(tx, f"DROP OWNED BY {quoted(role)}", f"DROP ROLE {quoted(role)}")
    if not tx.scalar(select(exists().select_from(login))):
        upkeep.tear_down(tx)
