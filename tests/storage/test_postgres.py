import socket
from contextlib import suppress
from select import select as readable
from threading import Event, Thread

import pytest
from sqlalchemy import create_engine, make_url, select

from annotool import Project
from annotool.model.errors import AnnotoolError, ProjectError
from annotool.model.items import Items
from annotool.storage.tables import metadata
from annotool.workflow.safety import restore
from tests.projects import answers_of, rows_of, store, task_of

postgres = pytest.importorskip("annotool.storage.postgres")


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


def test_the_server_indexes_only_the_flagged_rows(server_url):
    query = "SELECT indexname FROM pg_indexes WHERE strpos(indexdef, ' WHERE ') > 0"
    with Project.create(server_url) as project, project.database.read() as tx:
        partial = set(tx.exec_driver_sql(query).scalars())
    assert partial == {"ix_item_set_aside", "ix_revision_replaced", "ix_revision_unsure"}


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


@pytest.fixture
def relay(server_url):
    """The server's address through a loopback relay, and an event that makes the relay stall."""
    url, stalled, over = make_url(server_url), Event(), Event()
    listener = socket.create_server(("127.0.0.1", 0))
    peers = {}

    def serve():
        while not over.is_set():
            for ready in readable([listener, *peers], [], [], 0.02)[0]:
                if ready is listener:
                    client, server = (
                        listener.accept()[0],
                        socket.create_connection((url.host, url.port)),
                    )
                    peers.update({client: server, server: client})
                    continue
                data = b""
                with suppress(OSError):
                    data = ready.recv(1 << 16)
                if not data and ready in peers:
                    for end in (peers.pop(peers[ready]), peers.pop(ready)):
                        end.close()
                elif data and not stalled.is_set():
                    peers[ready].sendall(data)

    thread = Thread(target=serve)
    thread.start()
    relayed = url.set(host="127.0.0.1", port=listener.getsockname()[1])
    yield relayed.render_as_string(hide_password=False), stalled
    over.set()
    thread.join()
    for end in (listener, *peers):
        end.close()


def test_a_stalled_server_times_out_and_the_save_can_be_repeated(relay, monkeypatch):
    address, stalled = relay
    monkeypatch.setattr(postgres, "BUSY_SECONDS", 2)
    with Project.create(address) as project:
        with monkeypatch.context() as patch:
            with pytest.raises(ProjectError) as in_a_write, project.database.write():
                patch.setattr(postgres, "STALL_SECONDS", 0.2)
                stalled.set()
            with pytest.raises(ProjectError) as connecting:
                project.setup.add_annotator("A")
        assert in_a_write.value.code == connecting.value.code == "server_stalled"
        stalled.clear()
        project.setup.add_annotator("A")
        assert project.annotators == ["A"]


def test_copy_and_restore_keep_what_they_replace_on_a_server(server_url, relay, tmp_path):
    project = Project.create(tmp_path / "study.annotool")
    store(project, answers_of(task_of(labels="x"), [("a", "A", "x")]))
    project.safety.copy(server_url)
    with Project.open(server_url) as team:
        team.desk("B").answer("x")
        both = rows_of(team.answers())
        with pytest.raises(AnnotoolError) as under_another_name:
            team.safety.copy(relay[0], force=True)
        assert under_another_name.value.code == "copy_onto_itself"
    kept = project.safety.copy(server_url, force=True).kept
    assert rows_of(Project.open(kept).answers()) == both
    assert len(Project.open(restore(server_url, force=True).kept).answers()) == 1
    with Project.open(server_url) as team:
        assert rows_of(team.answers()) == both


def test_text_survives_whatever_encoding_the_client_defaults_to(server_url, monkeypatch):
    monkeypatch.setenv("PGCLIENTENCODING", "LATIN1")
    with Project.create(server_url) as project:
        project.setup.add_annotator("李 😀")
        assert project.annotators == ["李 😀"]


def test_a_database_that_cannot_hold_every_character_is_refused(server_url):
    url = make_url(server_url)
    name = f"{url.database}_latin"
    server = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:
        connection.exec_driver_sql(
            f"CREATE DATABASE {name} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"
        )
        with pytest.raises(ProjectError) as error:
            Project.create(url.set(database=name).render_as_string(hide_password=False))
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()
    assert error.value.code == "database_encoding"


def test_the_item_that_holds_a_nul_is_named(server_url, tmp_path):
    items = Items(["fine", "t17"], ["one", "before\0after"])
    answers = answers_of(task_of(labels="x"), [("fine", "A", "x")], items)
    project = Project.create(tmp_path / "study.annotool")
    store(project, answers)
    with pytest.raises(ProjectError, match="item 't17'"):
        project.safety.copy(server_url)
    with Project.create(server_url) as on_server:
        with pytest.raises(ProjectError, match="item 't17'"):
            store(on_server, answers)
        with pytest.raises(ProjectError, match=r"U\+0000.*'A\\x00B'"):
            on_server.setup.add_annotator("A\0B")
