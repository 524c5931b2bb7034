import subprocess
import sys

import pytest

from annotool import Project
from annotool.model.errors import Cancelled, InputError
from annotool.model.task import Scale
from annotool.storage import revisions, tasks
from annotool.workflow.importing import apply, import_at, plan_import
from annotool.workflow.importing.result import Changes
from tests.formats.saved import save
from tests.projects import rows_of

HEAD = "item,annotator,label\n"
LABELS = HEAD + "1,ana,x\n1,ben,y\n2,ana,y\n"
ROWS = {("1", "ana", "x"), ("1", "ben", "y"), ("2", "ana", "y")}
MANY = HEAD + "".join(f"{n},chloe,x\n" for n in range(45_000))


@pytest.fixture
def bring(project, tmp_path):
    return lambda content, **options: project.import_data(save(tmp_path, content), **options)


@pytest.fixture
def file_of(project, tmp_path):
    return (tmp_path / "study.annotool").read_bytes


def test_the_same_file_again_changes_nothing(project, bring):
    first, again = bring(LABELS), bring(LABELS)
    assert first.summary == "Added 2 items, 3 answers."
    assert (again.items, again.tasks[0].answers) == (Changes(unchanged=2), Changes(unchanged=3))
    assert rows_of(project.answers()) == ROWS
    assert len(project.history("1")) == 2


def test_a_changed_answer_keeps_its_history_and_a_backup(project, bring):
    bring(LABELS)
    assert bring(HEAD + "1,ANA,Y\n").summary == "Changed 1 answer."
    assert [r.answer.value for r in project.history("1") if r.answer.annotator == "ana"] == [
        "x",
        "y",
    ]
    assert len(project.safety.backups().backups) == 1


def test_items_and_answers_come_in_either_order(project, bring):
    bring(LABELS)
    assert bring("id,text,source\n2, Two ,web\n3,Three,\n").items == Changes(new=1, changed=1)
    assert (project.item("2").text, project.item("2").fields) == (" Two ", {"source": "web"})
    with pytest.raises(InputError, match="'2' has another text"):
        bring("id,text\n2,Other\n")


def test_files_without_ids_find_their_items_by_text(project, bring):
    bring("id,text\n2,One\nb,Two\n")
    bring("text,A,B\nTwo,x,y\nThree,y,y\n")
    assert list(zip(project.items.ids, project.items.texts, strict=True))[1:] == [
        ("b", "Two"),
        ("3", "Three"),
    ]
    assert ("b", "A", "x") in rows_of(project.answers())


def test_found_labels_grow_and_declared_ones_do_not(project, bring):
    bring(LABELS)
    bring(HEAD + "3,ana,z\n3,ben,x\n")
    assert project.task().label_names == ("x", "y", "z")
    project.setup.change_task(labels=["z", "y", "x"])
    with pytest.raises(InputError, match="line 3: 'w' is not a label of the task 'label'"):
        bring(HEAD + "4,ana,x\n4,ben,w\n")
    with pytest.raises(InputError, match="leaves out 'z'"):
        bring(LABELS, labels="x,y")


def test_a_file_may_use_a_labels_former_name(project, bring):
    bring(LABELS)
    project.setup.rename_label(None, "x", "yes")
    bring(HEAD + "3,ana,X\n")
    assert project.task().label_names == ("yes", "y")
    assert ("3", "ana", "yes") in rows_of(project.answers())


def test_answers_to_another_question_do_not_replace_the_first(project, bring):
    bring(LABELS)
    other = HEAD + "1,ana,4\n2,ana,5\n"
    with pytest.raises(InputError, match=r"all new to the task 'label'.*task="):
        bring(other)
    bring(other, task="stars", kind="rating")
    bring("item,annotator,start,end,label\n1,ana,0,1,X\n")
    assert [task.name for task in project.tasks] == ["label", "stars", "spans"]
    assert rows_of(project.answers("label")) == ROWS
    with pytest.raises(InputError, match="Choose one with task="):
        bring(LABELS)


def test_a_found_scale_widens_and_a_declared_one_does_not(project, bring):
    bring(HEAD + "1,ana,2\n2,ana,4\n", kind="rating")
    bring(HEAD + "3,ana,4.5\n")
    assert project.task().scale == Scale(2, 4.5, 0)
    project.setup.add_task("stars", "rating", scale=(1, 5))
    with pytest.raises(InputError, match="line 2: 6 is off the scale"):
        bring(HEAD + "1,ana,6\n", task="stars")


def test_annotators_can_be_renamed_joined_and_left_out(project, bring):
    result = bring(LABELS + "2,a2,x\n", annotator_names={"a2": "ana", "ben": ""})
    assert rows_of(project.answers()) == {("1", "ana", "x"), ("2", "ana", "x")}
    assert (project.annotators, result.left_out) == (["ana"], {"answers of unwanted annotators": 1})
    with pytest.raises(InputError, match="no annotator 'nobody'"):
        bring(LABELS, annotator_names={"nobody": "ana"})


def test_gold_is_no_vote_and_its_export_reads_back(project, bring, tmp_path):
    bring(LABELS)
    assert bring("item,label\n1,y\n2,x\n", as_="gold").summary == "Added 2 gold values."
    assert rows_of(project.answers()) == ROWS
    project.gold.freeze("v1")
    project.gold.export("v1", tmp_path / "final.csv")
    with Project.create(tmp_path / "copy.annotool") as copy:
        assert copy.import_data(tmp_path / "final.csv").summary == "Added 2 items, 2 gold values."
        assert not copy.annotators and not copy.items.fields


def test_a_dry_run_foretells_the_import_and_writes_nothing(bring, file_of):
    for content in (LABELS + "1,ana,y\n", HEAD + "1,ana,x\n1,ben,y\n9,ben,y\n"):
        before, foretold = file_of(), bring(content, dry_run=True)
        assert file_of() == before
        assert bring(content).to_json() == foretold.to_json() | {"written": True}


def test_a_bad_last_line_leaves_the_project_as_it_was(bring, file_of):
    bring(LABELS, labels="x,y")
    before = file_of()
    with pytest.raises(InputError, match="line 45002: 'z' is not a label"):
        bring(MANY + "0,ben,z\n")
    assert file_of() == before


def test_a_cancelled_import_leaves_the_project_as_it_was(bring, file_of):
    def cancel(stage, done=0, total=0):
        if stage == "Saving":
            raise Cancelled

    before = file_of()
    with pytest.raises(Cancelled):
        bring(LABELS, progress=cancel)
    assert file_of() == before


KILLED = """
import os, sys
from annotool.workflow.importing import import_at

def die(stage, done=0, total=0):
    if stage == "Saving answers" and done:
        os._exit(9)

import_at(*sys.argv[1:], progress=die)
"""


def test_a_killed_import_leaves_the_project_as_it_was(project, bring, tmp_path):
    bring(LABELS)
    words = [sys.executable, "-c", KILLED, project.location, save(tmp_path, MANY)]
    assert subprocess.run(words, check=False).returncode == 9
    assert (tmp_path / "study.annotool-journal").exists()
    assert (rows_of(project.answers()), len(project.items)) == (ROWS, 2)
    assert project.annotators == ["ana", "ben"]


def test_a_failed_import_makes_no_project(tmp_path):
    def cancel(stage, done=0, total=0):
        if stage == "Saving answers":
            raise Cancelled

    path = save(tmp_path, LABELS)
    with pytest.raises(InputError):
        import_at(str(tmp_path / "new.annotool"), path, labels="x")
    with pytest.raises(Cancelled):
        import_at(str(tmp_path / "new.annotool"), path, progress=cancel)
    assert list(tmp_path.iterdir()) == [path]


def test_a_plan_does_not_outlive_a_change_of_the_project(project, bring, tmp_path):
    bring(LABELS)
    plan = plan_import(project.database, [save(tmp_path, LABELS)])
    project.setup.rename_label(None, "x", "yes")
    with pytest.raises(InputError, match="The project changed"):
        apply(project.database, plan)


def test_each_answer_keeps_its_history(project, bring):
    rows = [f"{item},ana,{label}\n" for label in "xy" for item in range(5)]
    bring("item,annotator,label\n" + "".join(rows))
    result = bring("item,annotator,label\n0,ana,y\n1,ana,x\n2,ana,y\n3,ana,x\n4,ana,x\n5,ana,x\n")
    assert result.tasks[0].answers == Changes(new=1, changed=3, unchanged=2)
    with project.database.read() as tx:
        [stored] = tasks.read_all(tx)
        histories = [revisions.of_item(tx, stored, item, history=True) for item in range(6)]
    said = ["".join(each.answer.value for each in history) for history in histories]
    assert said == ["xy", "xyx", "xy", "xyx", "xyx", "x"]
    assert all(history[-1].current for history in histories)
    assert sum(each.current for history in histories for each in history) == 6
