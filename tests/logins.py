"""A project on the test server whose lead is no superuser, and connections to it."""

import os
import secrets
from contextlib import ExitStack

import pytest
from sqlalchemy import make_url

from annotool import Project


def address(url, password=None, **parts):
    url = make_url(url).set(drivername="postgresql", password=password, **parts)
    return url.render_as_string(hide_password=False)


def sql(url, statement, parameters=None):
    """Run one statement with no part of annotool in between, and return any rows."""
    with pytest.importorskip("psycopg").connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def lead_url():
    """An empty database, for its owner. Roles belong to the whole server, so all are dropped."""
    if not (server := os.environ.get("ANNOTOOL_TEST_POSTGRES")):
        pytest.skip("ANNOTOOL_TEST_POSTGRES names no PostgreSQL server")
    server, name, password = address(server), f"lead_{secrets.token_hex(4)}", secrets.token_hex(8)
    sql(server, f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{password}'")
    sql(server, f"CREATE DATABASE {name} OWNER {name}")
    yield address(server, password, username=name, database=name)
    sql(server, f"DROP DATABASE {name} WITH (FORCE)")
    made = "SELECT DISTINCT roleid::regrole::text FROM pg_auth_members WHERE member = %s::regrole"
    for (role,) in [*sql(server, made, [name]), (name,)]:
        sql(server, f"DROP ROLE {role}")


@pytest.fixture
def lead(lead_url):
    with Project.create(lead_url) as empty:
        yield empty


@pytest.fixture
def log_in(lead):
    """Grants someone a login, and returns the project as they open it, and their full address."""
    with ExitStack() as opened:

        def log_in(name):
            given = lead.team.grant(name)
            url = address(given.url, given.password)
            return opened.enter_context(Project.open(url)), url

        yield log_in
