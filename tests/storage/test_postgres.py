import pytest
from sqlalchemy import make_url, select

from annotool import Project
from annotool.model.errors import ProjectError
from annotool.storage.tables import metadata
from tests.projects import answers_of, store, task_of

pytest.importorskip("psycopg")


def contents(project):
    with project.database.read() as tx:
        return {
            name: tx.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
        }


def test_a_project_goes_to_the_server_and_back_whole(server_url, tmp_path):
    project = Project.create(tmp_path / "study.annotool")
    rows = [(f"é{n}%", name, "xy"[n * len(name) % 2]) for n in range(70) for name in ("A", "Bo")]
    store(project, answers_of(task_of(labels="xy"), rows))
    project.setup.rename_label(None, "x", "z")
    project.gold.freeze("v1")
    project.safety.copy(server_url)
    with Project.open(server_url) as on_server:
        assert on_server.safety.check().faults == []
        assert on_server.gold.versions().to_json() == project.gold.versions().to_json()
        on_server.safety.copy(tmp_path / "back.annotool")
    assert contents(Project.open(tmp_path / "back.annotool")) == contents(project)


def test_the_password_stays_out_of_names_and_reports(server_url, command):
    password = make_url(server_url).password or "hunter2"
    address = make_url(server_url).set(password=password).render_as_string(hide_password=False)
    with Project.create(address) as project:
        shown = [project.location, project.name, repr(project), str(project.safety.folder)]
    shown += [command(name, address, "--json").output for name in ("status", "check", "backup")]
    shown.append(command("copy", address, address, status=1).output)
    assert password not in "".join(shown)


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2", "hun/ter2", "hun:ter2"])
def test_the_password_stays_out_of_errors(server_url, password):
    url = make_url(server_url)
    with pytest.raises(ProjectError) as raised:
        Project.open(f"postgresql://nobody:{password}@{url.host}:{url.port}/nothing")
    assert "ter2" not in str(raised.value)


def test_an_empty_database_is_no_project(server_url):
    with pytest.raises(ProjectError, match="holds no annotool project"):
        Project.open(server_url)
