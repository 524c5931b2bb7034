"""Logins that the server limits to one annotator's items and answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import clean_name
from annotool.reports.blocks import Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage import annotators
from annotool.storage.database import Database, Tx
from annotool.storage.logins import roles


@dataclass(frozen=True)
class Credentials:
    """What an annotator needs to connect. It is no `Result`, so that no report can hold it."""

    annotator: str
    # Without the password.
    url: str
    # Nothing keeps it, so it can only be replaced.
    password: str = field(repr=False)


@dataclass(frozen=True)
class Login:
    # None if the project no longer has them. The login then opens nothing.
    annotator: str | None
    user: str
    url: str


@dataclass(frozen=True)
class Logins(Result):
    logins: Sequence[Login]

    @property
    def title(self) -> str:
        return "Logins"

    def sections(self) -> Sequence[Section]:
        rows = [(each.annotator or "(nobody)", each.user, each.url) for each in self.logins]
        table = Table("", ("Annotator", "User", "Address"), rows, whole=True)
        return [Section(self.title, [table if rows else Paragraph("Nobody has a login yet.")])]


def logins(database: Database) -> Logins:
    _require_server(database)
    with database.read() as tx:
        found = roles.read_all(tx)
    return Logins(
        [Login(name, role, roles.address_for(database.backend, role)) for role, name in found]
    )


def grant(database: Database, annotator: str) -> Credentials:
    _require_server(database)
    with database.write() as tx:
        roles.require_rights(tx)
        name = _recipient(tx, annotator)
        if any(each.annotator == name for each in roles.read_all(tx)):
            raise InputError(
                "login_exists",
                "{name} has a login already. You can reset its password, or revoke it.",
                name=name,
            )
        role = roles.create(tx, name)
        return Credentials(
            name, roles.address_for(database.backend, role), roles.new_password(tx, role)
        )


def reset_password(database: Database, annotator: str) -> Credentials:
    _require_server(database)
    with database.write() as tx:
        role, name = _login_of(tx, annotator)
        password = roles.new_password(tx, role)
    # Only now can the old password open no further session.
    with database.write() as tx:
        roles.end_sessions(tx, role)
    return Credentials(name or annotator, roles.address_for(database.backend, role), password)


def revoke(database: Database, annotator: str) -> None:
    _require_server(database)
    with database.write() as tx:
        roles.drop(tx, _login_of(tx, annotator).role)


def _require_server(database: Database) -> None:
    database.refuse_login()
    if database.backend.path is not None:
        raise InputError(
            "logins_need_server",
            "{location} is a file, and only a project on PostgreSQL has logins. Copy it to a "
            "server, or send packages.",
            location=database.backend.location,
        )


def _recipient(tx: Tx, typed: str) -> str:
    """The name as the project has it."""
    known = annotators.people(tx).values()
    [name] = annotators.as_known(tx, [typed if typed in known else clean_name(typed, "annotator")])
    annotators.id_of(tx, name)
    return name


def _login_of(tx: Tx, typed: str) -> roles.Login:
    """`typed` may also be the login's user name."""
    roles.require_rights(tx)
    found = roles.read_all(tx)
    by_name = {each.annotator or each.role: each for each in found}
    known = {each.role: each for each in found} | by_name
    if login := known.get(typed) or known.get(annotators.as_known(tx, [typed])[0]):
        return login
    raise InputError(
        "no_login",
        "{name!r} has no login. Those who have one: {known}.",
        name=typed,
        known=listed(by_name) or "nobody",
    )
