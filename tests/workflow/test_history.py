"""Undoing operations in any order."""

import pickle

import pytest

from annotool import Project
from annotool.model.errors import InputError
from tests.projects import rows_of

LABELS = """\
id,text,Ana,Bo
1,Lovely staff,pos,pos
2,Cold soup,neg,neg
3,It was fine,pos,neg
4,Never again,neg,neg
"""
WRONG = """\
id,text,Cy,Di
3,It was fine,meh,pos
8,Buy pills,pos,meh
9,Click here,neg,neg
"""


@pytest.fixture
def bring(project, tmp_path):
    def run(content, name="labels.csv", **options):
        (tmp_path / name).write_text(content)
        return project.import_data(tmp_path / name, **options)

    return run


@pytest.fixture
def study(project, bring):
    bring(LABELS)
    return project


def figures(project):
    return (
        project.agree(intervals=False, measures=["all"]).to_json()["measures"],
        project.team.status().to_json(),
        project.gold.summary().counts,
        project.tasks,
        project.annotators,
    )


def codes(result):
    return [notice.code for notice in result.notices]


def refused(step, *arguments, **options):
    with pytest.raises(InputError) as error:
        step(*arguments, **options)
    return error.value


def latest(project):
    return project.log().operations[-1].id


def answer(project, name, id, value):
    desk = project.desk(name)
    desk.go_to(0)
    while desk.item.id != id:
        desk.forward()
    desk.answer(value)


def package_with(project, tmp_path, name, answers, file="out.annotool"):
    path = project.team.pack(name, tmp_path / file).path
    with Project.open(path) as package:
        for id, value in answers.items():
            answer(package, name, id, value)
    return path


def test_the_log_names_files_and_leaves_out_what_changed_nothing(study, bring):
    bring(LABELS)
    study.setup.rename_label(None, "pos", "good")
    answer(study, "Ana", "1", "neg")
    log = pickle.loads(pickle.dumps(study.log()))
    assert [(entry.id, entry.kind, entry.summary) for entry in log.operations] == [
        (1, "import", "Imported labels.csv: 4 items, 8 answers"),
        (2, "label", "Renamed the label 'pos' to 'good'"),
    ]


def test_a_wrong_import_leaves_no_trace_and_can_come_back(study, bring, tmp_path):
    study.gold.build(rule="majority")
    before = figures(study)
    bring(WRONG, "wrong.csv", task="label")
    study.gold.build(rule="majority")
    after = figures(study)
    undo = study.undo()
    assert (undo.undone.id, codes(undo), figures(study)) == (2, [], before)
    assert refused(study.item, "8").code == "unknown_item"
    study.export(tmp_path / "all.csv", wide=True, with_text=True)
    assert "pills" not in (tmp_path / "all.csv").read_text()
    assert refused(study.undo, 2).code == "already_undone"
    study.undo(undo.id)
    assert figures(study) == after
    study.undo(2)
    assert figures(study) == before
    assert bring(WRONG, "wrong.csv", task="label").items.new == 2
    assert figures(study) == after
    assert not study.safety.check().faults


def test_the_right_file_takes_the_ids_and_the_task_name_of_an_undone_one(project, bring):
    bring("id,text,Ana,Bo\n1,Buy pills,1,2\n2,Click here,3,3\n", kind="rating")
    undo = project.undo()
    assert (project.tasks, project.annotators) == ([], [])
    bring(LABELS)
    assert (project.item("1").text, project.task().kind) == ("Lovely staff", "category")
    assert "operation 3" in str(refused(project.undo, undo.id))
    assert not project.safety.check().faults


def test_each_undo_without_an_id_steps_further_back(study):
    study.corrections.retire_items("1")
    study.corrections.exclude("Bo")
    assert [study.undo().undone.id for _ in range(3)] == [3, 2, 1]
    assert refused(study.undo).code == "nothing_to_undo"
    assert refused(study.undo, 99).code == "unknown_operation"


def test_a_preview_writes_nothing(study):
    before = figures(study), study.log()
    assert study.undo(preview=True).preview
    assert (figures(study), study.log()) == before


def test_what_later_work_uses_stays_until_that_work_is_undone_too(study, bring):
    bring("item,annotator,label\n1,Cy,pos\n2,Cy,neg\n", "cy.csv")
    [notice] = study.undo(1).notices
    assert notice.code == "kept_for_later_work"
    assert "2 items" in str(notice) and "operation 2 (Imported cy.csv" in str(notice)
    assert rows_of(study.answers()) == {("1", "Cy", "pos"), ("2", "Cy", "neg")}
    study.undo(2)
    assert (study.tasks, study.annotators, study.team.status().items) == ([], [], 0)


def test_an_edit_at_a_desk_outlives_the_import_beneath_it(study):
    answer(study, "Ana", "3", "neg")
    assert "edited_since" in codes(study.undo(1))
    assert rows_of(study.answers()) == {("3", "Ana", "neg")}


def test_an_import_that_changed_answers_gives_the_earlier_ones_back(study, bring):
    before = figures(study)
    bring(LABELS.replace("pos,neg", "neg,neg"))
    assert "operation 2" in str(refused(study.undo, 1))
    study.undo(2)
    assert figures(study) == before


def test_items_that_are_all_answered_name_the_answers(project, bring):
    bring("id,text\n1,Cold soup\n", as_="items")
    project.setup.add_task("tone", labels=["pos", "neg"])
    answer(project, "Ana", "1", "neg")
    for id in (1, 2):
        error = refused(project.undo, id)
        assert error.code == "later_work" and "1 answer by Ana" in str(error)
    assert len(project.log().operations) == 2


def test_a_change_of_the_same_thing_has_to_be_undone_first(study):
    study.setup.rename_label(None, "pos", "good")
    study.setup.rename_label(None, "good", "great")
    study.setup.change_task(guidelines="Be kind.")
    assert "operation 3" in str(refused(study.undo, 2))
    study.undo(3)
    study.undo(2)
    assert (set(study.task().label_names), study.task().guidelines) == ({"pos", "neg"}, "Be kind.")
    study.undo(4)
    # Answers name the revision that they saw, so its number is not used again.
    assert (study.task().guidelines, study.task().guidelines_revision) == ("", 2)


def test_a_merge_of_labels_comes_apart_and_later_answers_stay(study):
    before = rows_of(study.answers())
    study.setup.merge_labels(None, "pos", "neg")
    answer(study, "Cy", "1", "neg")
    study.undo()
    assert rows_of(study.answers()) == before | {("1", "Cy", "neg")}


def test_a_scale_that_people_have_answered_on_stays(project, bring):
    bring("id,text\n1,Cold soup\n", as_="items")
    project.setup.add_task("stars", "rating", scale=(1, 5))
    project.setup.change_task(scale=(1, 7))
    answer(project, "Ana", "1", 4)
    assert "1 answer by Ana" in str(refused(project.undo))


def test_a_merge_is_undone_and_merging_again_brings_it_back(study, tmp_path):
    before = figures(study)
    path = package_with(study, tmp_path, "Ana", {"3": "neg"})
    study.team.merge(path)
    after = figures(study)
    assert study.undo().undone.summary == "Merged out.annotool: 1 answer"
    assert figures(study) == before
    assert codes(study.team.merge(path)) == ["undone_returned"]
    assert figures(study) == after
    assert not study.team.merge(path).has_news


def test_an_earlier_package_does_not_bring_an_undone_import_back(study, bring, tmp_path):
    bring(WRONG, "wrong.csv", task="label")
    path = package_with(study, tmp_path, "Cy", {"1": "pos"})
    study.undo(2)
    assert "undone_withheld" in codes(study.team.merge(path))
    assert {row for row in rows_of(study.answers()) if row[1] == "Cy"} == {("1", "Cy", "pos")}
    assert study.team.status().items == 4
    assert not study.safety.check().faults


def test_a_package_does_not_bring_back_a_merge_that_it_only_carries(study, tmp_path):
    before = rows_of(study.answers())
    study.team.merge(package_with(study, tmp_path, "Ana", {"3": "neg"}))
    second = package_with(study, tmp_path, "Ana", {}, "second.annotool")
    study.undo()
    assert codes(study.team.merge(second)) == ["undone_withheld"]
    assert rows_of(study.answers()) == before


def test_a_conflict_goes_with_the_merge_that_brought_it(study, tmp_path):
    path = package_with(study, tmp_path, "Ana", {"3": "neg"})
    desk = study.desk("Ana")
    desk.go_to(0)
    while desk.item.id != "3":
        desk.forward()
    desk.skip()
    assert study.team.merge(path).conflicts
    study.undo()
    assert not study.team.conflicts()
    assert ("3", "Ana", None) in rows_of(study.answers())


def test_a_freeze_is_undone_and_comes_back_with_its_hash(study):
    frozen = study.gold.freeze("v1").version
    undo = study.undo()
    assert not study.gold.versions().to_json()["versions"]
    study.undo(undo.id)
    assert study.gold.version("v1").info == frozen
    assert "frozen_since" in codes(study.undo(1))
    assert study.gold.version("v1").info == frozen
    assert not study.safety.check().faults


def test_a_version_with_kept_scores_stays(study, tmp_path):
    study.gold.freeze("v1")
    (tmp_path / "system.csv").write_text("id,label\n1,pos\n2,neg\n4,pos\n")
    study.score(tmp_path / "system.csv", intervals=False, keep=True)
    error = refused(study.undo, 2)
    assert error.code == "later_work" and "run" in str(error)


def test_the_commands(study, command):
    path = study.location
    command("items", "retire", path, "1", "2")
    command("annotator", "exclude", path, "Bo", "--reason", "too fast")
    assert "Excluded Bo with 4 answers (too fast)" in command("log", path).output
    assert "Undid operation 2" in command("undo", path, 2).output
    assert "undone already" in command("undo", path, 2, status=1).output
    command("annotator", "include", path, "Bo")
    command("items", "edit", path, "2", "--text", "Cold soup!")
    assert "Lovely" not in command("task", "retire-label", path, "neg").output
    command("task", "restore-label", path, "neg")
    command("task", "split-label", path, "neg", "--into", "sad,angry")
    assert "Took back 5 assignments" in command("unassign", path).output
    command("task", "archive", path, "label")
    assert "[archived]" in command("task", "list", path).output
    command("task", "restore", path, "label")
    assert study.task().retired_labels == {"neg"}
