"""Limited logins, tried through annotool and by plain SQL."""

import json
import zlib

import pytest
from sqlalchemy import Column, Table, Text, event, make_url

from annotool import Project
from annotool.kinds import KINDS
from annotool.model.errors import AnnotoolError
from annotool.model.items import Items
from annotool.model.media import media_in
from annotool.model.preferences import inverse, moved_order, order_code, relettered
from annotool.model.task import Attribute, RelationType, Scale
from annotool.storage import media, tables, tasks
from annotool.storage.bulk import to_json
from annotool.storage.items import add_items
from annotool.storage.logins import tables as login_tables
from annotool.storage.logins import views
from annotool.workflow.desk import Sheet
from annotool.workflow.safety import restore
from tests.desks import assign, furnish, labelled_ids
from tests.logins import address, sql
from tests.media import write_picture
from tests.projects import rows_of, task_of

psycopg = pytest.importorskip("psycopg")


def refused(code, work, *arguments, **options):
    with pytest.raises(AnnotoolError) as raised:
        work(*arguments, **options)
    assert raised.value.code == code


def everything(url):
    """All that plain SQL gets from the project's tables, as one text."""
    with psycopg.connect(url) as connection:
        names = tables.metadata.tables
        return repr([connection.execute(f"SELECT * FROM {name}").fetchall() for name in names])


def save(url, **given):
    answer = {"task_id": 0, "round": 1, "state": 0, "payload": '"fine"', **given}
    return sql(url, "SELECT save_answer(%s)", [json.dumps(answer)])


@pytest.fixture
def none_blind(monkeypatch):
    """Which items get no suggestion depends on the task's random uid."""
    for module in ("storage.suggestions", "workflow.desk.suggesting"):
        monkeypatch.setattr(f"annotool.{module}.is_blind", lambda *_: False)


@pytest.fixture
def study(lead):
    """A has i0 to i2, and B has i2 to i4."""
    texts = ["zero", "one", "two", "three", "SECRET four", "five"]
    furnish(lead, task_of("text", file_order=True), texts=texts, answer=["SECRET field"] * 6)
    assign(lead, "A", [0, 1, 2])
    assign(lead, "SECRET B", [2, 3, 4])
    return lead


def test_every_table_and_column_has_a_stated_rule():
    rules = views.rules("desk", [])
    assert sorted([*rules, *views.CLOSED]) == sorted(tables.metadata.tables)
    for name, rule in rules.items():
        stated = [*rule.kept.split(), *rule.changed]
        assert sorted(stated) == sorted(tables.metadata.tables[name].c.keys()), name


def test_a_table_without_a_rule_is_closed(study, log_in, lead_url):
    added = Table("later", tables.metadata, Column("note", Text))
    try:
        sql(lead_url, "CREATE TABLE later AS SELECT 'SECRET' AS note")
        assert sql(log_in("A")[1], "SELECT * FROM later") == []
    finally:
        tables.metadata.remove(added)


def test_a_login_sees_no_more_than_its_package_holds(study, log_in, lead_url, tmp_path):
    theirs, url = log_in("A")
    desk = study.desk("SECRET B")
    desk.answer("SECRET answer", note="SECRET question", question=True)
    study.team.reply("i2", "SECRET reply")
    labelled_ids(desk, "SECRET answer")
    theirs.desk("A").answer("mine")
    study.gold.decide("i5", "SECRET gold", reason="SECRET reason")
    study.team.assign(["A", "SECRET B"], items=["i3"], controls=1, batch="SECRET batch")
    study.corrections.exclude("A", reason="SECRET reason")
    assert "SECRET" in everything(lead_url)
    assert "SECRET" not in everything(url)
    assert sql(url, "SELECT DISTINCT purpose FROM assignment") == [(0,)]
    with Project.open(study.team.pack("A", tmp_path / "A.annotool").path) as package:
        assert package.items.ids == ["i0", "i1", "i2", "i3", "i5"]
        for part in (
            lambda project: [(each.id, each.text, each.fields) for each in project.items],
            lambda project: (project.annotators, project.tasks, project.package_for),
            lambda project: rows_of(project.answers()),
            lambda project: project.desk("A").standing,
        ):
            assert part(theirs) == part(package)


def test_the_server_refuses_all_but_their_own_answers(study, log_in, lead_url):
    theirs, url = log_in("A")
    study.desk("SECRET B").answer("theirs")
    before = everything(lead_url)
    with psycopg.connect(url, autocommit=True) as connection:
        for name, table in {**tables.metadata.tables, **login_tables.metadata.tables}.items():
            column = table.c.keys()[0]
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(f"SELECT * FROM public.{name}")
            for target in (name, f"public.{name}"):
                for statement in ("DELETE FROM {}", "INSERT INTO {} DEFAULT VALUES"):
                    with pytest.raises(psycopg.Error):
                        connection.execute(statement.format(target))
                with pytest.raises(psycopg.Error):
                    connection.execute(f'UPDATE {target} SET "{column}" = "{column}"')
    for given in ({"item_id": 3}, {"item_id": 0, "round": 2}, {"item_id": 0, "task_id": 7}, {}):
        with pytest.raises(psycopg.Error, match="not asked"):
            save(url, **given)
    for given in ({"payload": '"a","b"'}, {"payload": None}, {"state": 9}, {"state": 1}):
        with pytest.raises(psycopg.DataError):
            save(url, item_id=0, **given)
    refused("login_for_another", theirs.desk, "SECRET B")
    refused("limited_login", theirs.gold.decide, "i0", "mine")
    refused("limited_login", theirs.team.grant, "A")
    refused("limited_login", theirs.safety.backup)
    assert everything(lead_url) == before
    save(url, item_id=2, annotator_id=1, id=0, purpose=3, depth=9)
    assert rows_of(study.answers()) == {("i2", "SECRET B", "theirs"), ("i2", "A", "fine")}
    assert sql(lead_url, "SELECT purpose, depth FROM revision WHERE id = 1") == [(None, 0)]


def span(start, end, **details):
    return {"start": start, "end": end, "label": "x", **details}


LINK = {"type": "likes", "target": span(4, 7)}
# For each kind: its settings, payloads that annotool writes, and others. x and y stand for uids.
PAYLOADS = {
    "category": ({"labels": "xy"}, ["x"], ["z", ["x"], 1.0, None]),
    "rating": ({"scale": Scale(0, 5)}, [0.0, 5.0, 1e-07], [5.5, -1.0, 3, "x", 1e999]),
    "relevance": ({"labels": "xy"}, ["y"], [1.0]),
    "multilabel": ({"labels": "xy"}, [[], ["x", "y"]], ["x", ["x", "z"], [["x"]]]),
    "text": ({}, ["", 'a "b"\n\0 \\u0000 🐎'], [1, ["a"], None, {}]),
    "preference": ({}, ["A > B = C", "C > A"], ["A", "A > A", "A > D", "a > b", 1]),
    "tokens": ({"labels": "xy"}, [["x", "y"]], [["x"], ["x", ""], ["x", "z"], [0, "x"], []]),
    "spans": (
        {
            "labels": "xy",
            "attributes": (Attribute("odd"), Attribute("size", "choice", ("big",))),
            "relations": (RelationType("likes"), RelationType("is", directed=False)),
        },
        [
            [],
            [[0, 3, "x"], [4, 7, "y"]],
            [span(0, 7, gaps=[[1, 2], [3, 4]], attributes={"odd": True, "size": "big"})],
            [span(0, 3, relations=[LINK]), [4, 7, "x"]],
            [span(0, 3, relations=[LINK | {"type": "is", "directed": False}]), [4, 7, "x"]],
        ],
        [
            *([[0, 3, "z"]], [[0, 8, "x"]], [[3, 3, "x"]], [[-1, 3, "x"]], [[0.0, 3, "x"]]),
            *([span(0, 7, gaps=[gap])] for gap in ([0, 2], [3, 2], [5, 9])),
            *([span(0, 3, attributes=a)] for a in ({"new": True}, {"odd": "a"}, {"size": "a"})),
            [span(0, 3, relations=[LINK])],
            [span(0, 3, relations=[LINK | {"type": "is"}]), [4, 7, "x"]],
        ],
    ),
}


def test_the_server_takes_only_values_that_fit(lead, log_in):
    assert PAYLOADS.keys() == KINDS.keys()
    new = [task_of(kind, name=kind, **settings) for kind, (settings, *_) in PAYLOADS.items()]
    furnish(lead, *new, texts=["one t🐎o"], tokens=[["one", "t🐎o"]], candidates=[[*"abc"]])
    assign(lead, "A", [0])
    url = log_in("A")[1]
    with lead.database.read() as tx:
        stored_tasks = tasks.read_all(tx)
    with psycopg.connect(url, autocommit=True) as connection:

        def send(stored, value, **given):
            payload = to_json(value)
            for name, uid in stored.label_uids.items():
                payload = payload.replace(f'"{name}"', f'"{uid}"')
            answer = {"task_id": stored.id, "item_id": 0, "round": 1, "state": 0, **given}
            connection.execute("SELECT save_answer(%s)", [to_json({"payload": payload, **answer})])

        for stored in stored_tasks:
            _, valid, invalid = PAYLOADS[stored.task.kind]
            for value in valid:
                send(stored, value, shown=0x112)
                assert lead.safety.check().sound
            for given in [*({"value": value} for value in invalid), {"payload": "[\n]"}]:
                with pytest.raises(psycopg.DataError):
                    send(stored, **{"value": None} | given)
            saved = [revision.answer for revision in lead.history("i0", stored.task.name)]
            assert [answer.shown for answer in saved] == [None] * len(valid)


def test_a_label_change_works_out_only_the_items_that_hold_it(lead, log_in, lead_url):
    furnish(lead, task_of(labels="xy"), texts=2, hypothesis=["SECRET", "\0"])
    assign(lead, "A", [0, 1])
    url = log_in("A")[1]
    untouched = sql(lead_url, "SELECT source FROM login_item WHERE id = 1")
    lead.setup.add_label(None, "SECRET")
    assert sql(url, "SELECT fields IS NULL FROM item ORDER BY id") == [(True,), (False,)]
    assert sql(lead_url, "SELECT source FROM login_item WHERE id = 1") == untouched
    lead.undo()
    assert sql(url, "SELECT fields IS NULL FROM item ORDER BY id") == [(False,), (False,)]


def campaign(project, at_desk):
    """Every way in which an answer comes about. Returns what the desk showed."""
    furnish(project, task_of(labels="xyz", file_order=True), texts=8)
    project.gold.decide("i6", "y", reason="Plainly.")
    project.gold.decide("i7", "z")
    project.team.practise(["A"], items=["i6"])
    project.team.assign(["A"], items=["i0", "i1", "i2", "i3", "i4"], controls=1)
    project.models.add({f"i{n}": "z" for n in range(8)}, name="m")
    opened, shown = at_desk(), []
    desk = opened.desk("A")
    desk.answer("x")
    shown.append(desk.briefing.solutions)
    desk.resume()
    desk.answer("x", note="Why?", question=True, unsure=True)
    desk.answer("y")
    desk.undo()
    desk.redo()
    desk.draft = Sheet({"label": "y"}, note="Half done")
    desk.keep_drafts()
    shown.append(opened.desk("A").draft)
    desk.skip()
    project.models.suggest("m")
    desk = opened.desk("A")
    while desk.item:
        shown.append((desk.item.id, desk.suggestions))
        desk.answer("z")
    project.team.reply("i0", "Because.")
    project.setup.change_task(guidelines="New.")
    project.team.redo("i3", message="Again, please.")
    desk = opened.desk("A")
    shown += [desk.briefing.message, desk.starting_values, [r.text for r in desk.news.replies]]
    desk.answer("x")
    for id in ("i0", "i1"):
        desk.go_to(desk.answers(id)[0].position)
        desk.answer("z")
    project.team.repeat(["A"], 1.0)
    return [*shown, sorted(labelled_ids(opened.desk("A"), "y"))]


def stored_answers(project):
    query = """SELECT item_id, round, depth, state, value_id, unsure, note, question, purpose,
        assisted, r.replaced_by IS NULL, guidelines_revision, (SELECT name FROM batch
        WHERE uid = batch_uid) FROM revision r ORDER BY 1, 2, 3"""
    with project.database.read() as tx:
        return tx.exec_driver_sql(query).all()


def test_the_server_saves_answers_as_annotool_does(lead, log_in, none_blind, tmp_path):
    with Project.create(tmp_path / "plain.annotool") as plain:
        shown = campaign(plain, lambda: plain)
        assert campaign(lead, lambda: log_in("A")[0]) == shown
        assert stored_answers(lead) == stored_answers(plain)
        assert {row.purpose for row in stored_answers(lead)} == {None, 1, 3, 5, 6}
    assert ("i3", {"label": "z"}) in shown
    assert lead.safety.check().sound


def test_the_servers_functions_equal_their_twins(study, log_in):
    with psycopg.connect(log_in("A")[1]) as connection:

        def call(function, *arguments):
            return connection.execute(f"SELECT {function}", arguments).fetchone()[0]

        for text in ("", '"a"', "žluťoučký 🐎" * 40):
            assert call("checksum(%s)", text) == zlib.crc32(text.encode())
        many = tuple(range(29, -1, -1))
        for ranking, places in (
            ("A > B = C", (2, 1, 0)),
            ("C > A", (1, 2, 0)),
            ("AB = B > Z", many),
        ):
            moved = call("relettered(%s, %s::int[])", json.dumps(ranking), list(places))
            assert json.loads(moved) == relettered(ranking, places)
        for order in ((1, 0, 2), (*range(1, 15), 0)):
            code, places = order_code(order), inverse(order)[::-1]
            assert call("moved_order(%s, %s::int[])", code, list(places)) == moved_order(
                code, places
            )


def test_an_audit_passes_for_a_repeat_and_hides_the_first_answer(lead, log_in, lead_url):
    furnish(lead, task_of(labels="xy"), texts=2).team.assign(["A"])
    theirs, url = log_in("A")
    labelled_ids(theirs.desk("A"), "x")
    for id in ("i0", "i1"):
        lead.gold.decide(id, "y")
    lead.gold.freeze("v1")
    lead.gold.audit("v1", 2, "A")
    assert "udit" not in everything(url)
    assert sql(url, "SELECT DISTINCT purpose FROM assignment WHERE round = 2") == [(1,)]
    assert sql(url, "SELECT id FROM revision UNION SELECT id FROM value") == []
    assert len(labelled_ids(theirs.desk("A"), "y")) == 2
    assert sql(url, "SELECT DISTINCT purpose FROM revision") == [(1,)]
    assert sql(lead_url, "SELECT DISTINCT purpose FROM revision WHERE round = 2") == [(4,)]


def test_suggestions_reach_a_login_only_while_they_are_on(study, log_in, none_blind):
    theirs, url = log_in("A")
    study.models.add({"i0": "offered", "i3": "SECRET"}, name="SECRET model")
    assert sql(url, "SELECT uid FROM prediction_set") == []
    study.models.suggest("SECRET model")
    assert theirs.desk("A").suggestions == {"label": "offered"}
    [(packed,)] = sql(url, "SELECT packed FROM prediction_set")
    assert b"offered" in zlib.decompress(packed)
    assert "SECRET" not in everything(url) + repr(zlib.decompress(packed))
    study.undo()
    assert sql(url, "SELECT uid FROM prediction_set") == []


def test_candidates_hide_their_systems_and_rankings_keep_their_meaning(lead, log_in):
    candidates = [[f"{word} {n}" for word in ("best", "fair", "poor")] for n in range(8)]
    systems = [["SECRET 1", "SECRET 2", "SECRET 3"]] * 8
    furnish(lead, task_of("preference"), texts=8, candidates=candidates, systems=systems)
    lead.team.assign(["A"])
    theirs, url = log_in("A")
    assert len({each.fields["candidates"][0][:4] for each in theirs.items}) > 1
    desk, given = theirs.desk("A"), []
    while desk.item:
        by_word = {text[:4]: "ABC"[n] for n, text in enumerate(desk.item.fields["candidates"])}
        given.append(" = ".join(sorted([by_word["fair"], by_word["poor"]])))
        desk.answer(f"{by_word['best']} > {given[-1]}")
    assert {value for *_, value in rows_of(lead.answers())} == {"A > B = C"}
    for project in (theirs, lead):
        assert [own.sheet.values["label"][4:] for own in project.desk("A").answers()] == given[::-1]
    assert "SECRET" not in everything(url)
    through_login = [revision.answer.shown for n in range(8) for revision in lead.history(f"i{n}")]
    labelled = lead.desk("A")
    for position in range(8):
        labelled.go_to(position)
        labelled.answer("A = B = C")
    assert [lead.history(f"i{n}")[-1].answer.shown for n in range(8)] == through_login


def test_an_id_that_names_a_system_is_not_handed_out(lead):
    pair = {"candidates": [["Yes.", "No."]], "systems": [["alpaca", "vicuna"]]}
    lead.setup.add_task("better", kind="preference")
    with lead.database.write() as tx:
        add_items(tx, Items(["q1-alpaca-vicuna"], ["Why?"], pair))
    lead.team.assign(["A"])
    refused("id_names_system", lead.team.grant, "A")
    assert not lead.team.logins().logins


def test_a_login_gets_only_the_media_of_its_items(lead, log_in, tmp_path):
    for shade in (10, 200):
        write_picture(tmp_path / "pictures" / f"SECRET{shade}.png", shade)
    lead.import_data(tmp_path / "pictures", as_="items")
    lead.setup.add_task("pet", labels=["cat", "dog"])
    assign(lead, "A", [1])
    theirs, url = log_in("A")
    [own] = media_in([theirs.desk("A").item])
    assert media.load(theirs.database, own) == media.load(lead.database, own)
    assert sql(url, "SELECT digest FROM media") == [(own.digest,)]
    assert "SECRET" not in everything(url)


def test_a_login_follows_the_leads_changes_and_their_undoing(study, log_in):
    theirs, url = log_in("A")
    desk = theirs.desk("A")
    study.corrections.edit_item("i0", text="nought")
    refused("item_changed", desk.answer, "mine")
    assert desk.item.text == "nought"
    study.setup.change_task(fields=["text", "answer"])
    assert "SECRET field" in everything(url)
    study.undo()
    assert "SECRET" not in everything(url)
    study.corrections.retire_items("i1")
    desk.answer("mine")
    assert desk.item.id == "i2"
    study.corrections.unassign(annotator="A")
    refused("not_yours", desk.answer, "late")
    assert theirs.items.ids == ["i0"]
    assert theirs.desk("A").item is None
    study.undo()
    study.setup.rename_annotator("A", "Ann")
    assert labelled_ids(theirs.desk("Ann"), "mine") == ["i2"]
    assert [login.annotator for login in study.team.logins().logins] == ["Ann"]


def test_a_login_outlives_a_restore_and_opens_no_other_project(study, log_in, lead_url, tmp_path):
    early = study.safety.backup().target
    theirs, url = log_in("A")
    theirs.desk("A").answer("lost")
    with Project.open(study.safety.copy(tmp_path / "copy.annotool").target) as copy:
        assert copy.package_for is None
        assert copy.safety.check().sound
    restore(lead_url, early, force=True)
    refused("project_replaced", theirs.desk("A").answer, "stale")
    with Project.open(url) as again:
        assert labelled_ids(again.desk("A"), "mine") == ["i0", "i1", "i2"]
    assert "SECRET" not in everything(url)
    with Project.create(tmp_path / "other.annotool") as other:
        assign(furnish(other, task_of("text"), texts=["SECRET"]), "A", [0])
        other.safety.copy(lead_url, force=True)
    refused("login_without_annotator", Project.open, url)
    assert "SECRET" not in everything(url)
    restore(lead_url, early, force=True)
    with Project.open(url) as again:
        assert again.package_for == "A"


def test_granting_resetting_and_revoking(study, lead_url, command):
    def grant(*options, **keywords):
        return command("grant", lead_url, "--annotator", "a", *options, **keywords)

    study.setup.rename_annotator("SECRET B", 'Žofie "%s": O\'Neil')
    given = json.loads(grant("--json").stdout)
    assert "has a login already" in grant(status=1).stderr
    old = address(given["url"], given["password"])
    with psycopg.connect(old, autocommit=True) as session:
        new = address(given["url"], grant("--reset-password").stdout.split()[-1])
        with pytest.raises(psycopg.OperationalError):
            session.execute("SELECT pg_sleep(5)")
    refused("server_error", Project.open, old)
    with Project.open(new) as theirs:
        theirs.desk("A").answer("kept")
    other = study.team.grant(study.annotators[1])
    assert "zofiesoneil_" in command("logins", lead_url).stdout
    command("revoke", lead_url, "--annotator", "A")
    assert not sql(lead_url, "SELECT FROM pg_roles WHERE rolname = %s", [make_url(new).username])
    assert rows_of(study.answers()) == {("i0", "A", "kept")}
    with Project.open(address(other.url, other.password)) as theirs:
        assert theirs.items.ids == ["i2", "i3", "i4"]
    study.team.revoke(other.annotator)
    assert sql(lead_url, "SELECT to_regclass('login')") == [(None,)]


def test_the_password_is_never_sent_or_kept(study, lead_url):
    sent = []
    engine = study.database.backend.engine
    event.listen(engine, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
    given = study.team.grant("A")
    assert "PASSWORD" in repr(sent)
    assert given.password not in repr((sent, given, study.log(), everything(lead_url)))


def test_mistakes_are_named(study, lead_url, tmp_path):
    refused("unknown_annotator", study.team.grant, "Nobody")
    refused("no_login", study.team.revoke, "A")
    with Project.create(tmp_path / "file.annotool") as file:
        refused("logins_need_server", file.team.grant, "A")
    role = make_url(study.team.grant("A").url).username
    sql(lead_url, f"DROP OWNED BY {role}; DROP ROLE {role}")
    refused("role_missing", study.team.reset_password, "A")
    study.team.revoke("A")
    sql(lead_url, "GRANT SELECT ON decision TO PUBLIC")
    refused("database_open_to_all", study.team.grant, "A")
    assert not study.team.logins().logins


def test_taking_back_every_assignment_opens_nothing(study, log_in):
    own, _ = log_in("A")
    assert own.desk("A").item
    study.corrections.unassign()
    assert own.desk("A").item is None
