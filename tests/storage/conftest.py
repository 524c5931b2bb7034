"""Every test here that takes `project` runs on a file and, where there is one, on PostgreSQL."""

import os
import secrets

import pytest
from sqlalchemy import create_engine, make_url

from annotool import Project


@pytest.fixture
def server_url():
    """A new, empty database on the server that ANNOTOOL_TEST_POSTGRES names."""
    address = os.environ.get("ANNOTOOL_TEST_POSTGRES")
    if not address:
        pytest.skip("ANNOTOOL_TEST_POSTGRES names no PostgreSQL server")
    url, name = make_url(address), f"annotool_test_{secrets.token_hex(4)}"
    server = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "study.annotool")
    return request.getfixturevalue("server_url")


@pytest.fixture
def project(location):
    with Project.create(location) as empty:
        yield empty
