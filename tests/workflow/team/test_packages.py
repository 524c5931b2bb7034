import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotool import Project
from annotool.model.answers import Answer
from annotool.model.errors import AnnotoolError, InputError
from annotool.model.items import Items
from annotool.storage import items, revisions, tasks
from tests.projects import answers_of, rows_of, store, task_of


def answer(project, name, item, value, task="label", note=""):
    project.setup.add_annotator(name)
    with project.database.write() as tx:
        [index] = items.indexes_of(tx, [item])
        revisions.append(tx, tasks.read(tx, task), Answer(task, index, name, value, note=note))


def packed(project, name, file=None):
    path = Path(project.location).with_name(f"{file or name}.annotool")
    return Project.open(project.team.pack(name, path).path)


def copied(project, file):
    return Project.open(shutil.copy(project.location, Path(project.location).with_name(file)))


def test_a_package_holds_no_byte_of_anyone_elses_work_or_of_the_gold(study):
    study.setup.add_task("summary", "text")
    study.team.assign(["own-name", "other-name"], overlap=0.5)
    for n in range(60):
        answer(study, "other-name", f"i{n}", "other-words", "summary", note="other-note")
    answer(study, "own-name", "i7", "own-words", "summary")
    study.gold.decide("i7", "gold-words", reason="gold-reason", task="summary")
    study.gold.freeze("gold-version", task="summary")
    package = packed(study, "own-name")
    content, whole = Path(package.location).read_bytes(), Path(study.location).read_bytes()
    for secret in (
        b"other-name",
        b"other-words",
        b"other-note",
        b"gold-words",
        b"gold-reason",
        b"gold-version",
        b"hidden-truth",
    ):
        assert secret in whole
        assert secret not in content
    assert rows_of(package.answers("summary")) == {("i7", "own-name", "own-words")}
    assert len(package.items) in (45, 46)
    assert package.safety.check().faults == []


def test_answers_come_back_under_labels_and_names_changed_meanwhile(study):
    package = packed(study, "A")
    for item, value in [("i1", "x"), ("i2", "y"), ("i3", "z")]:
        answer(package, "A", item, value)
    study.setup.rename_label(None, "x", "w")
    study.setup.merge_labels(None, "y", "w")
    study.setup.remove_label(None, "z")
    study.setup.rename_annotator("A", "B")
    study.setup.change_task(name="tone")
    study.team.merge(package.location)
    assert rows_of(study.answers()) == {("i1", "B", "w"), ("i2", "B", "w"), ("i3", "B", "z")}
    assert set(study.task().label_names) == {"w", "z"}


def test_a_preview_and_a_second_or_older_merge_change_no_byte(study):
    package = packed(study, "A")
    answer(package, "A", "i1", "x")
    older = copied(package, "older.annotool")
    answer(package, "A", "i1", "y")
    assert study.team.merge(package.location, preview=True).files[0].new == 1
    assert len(study.answers()) == 0
    study.team.merge(package.location)
    merged = Path(study.location).read_bytes()
    assert not study.team.merge(package.location, older.location).has_news
    assert Path(study.location).read_bytes() == merged
    assert [entry.answer.value for entry in study.history("i1")] == ["x", "y"]


@pytest.mark.parametrize("take_rival", [False, True])
def test_an_answer_edited_in_two_copies_is_a_conflict_until_it_is_settled(study, take_rival):
    answer(study, "A", "i1", "x")
    package = packed(study, "A")
    answer(package, "A", "i1", "y")
    answer(study, "A", "i1", "z")
    [conflict] = study.team.merge(package.location).conflicts
    assert sorted(wordings := (conflict.current_text, conflict.rival_text)) == ["y", "z"]
    study.team.settle(conflict, take_rival=take_rival)
    assert rows_of(study.answers()) == {("i1", "A", wordings[take_rival])}
    assert study.team.merge(package.location).conflicts == []


def test_only_edits_that_differ_conflict_and_several_are_settled_at_once(study):
    package = packed(study, "A")
    for item, here, there in [("i1", "x", "x"), ("i2", "x", "z"), ("i3", "z", "y")]:
        answer(study, "A", item, here)
        answer(package, "A", item, there)
    conflicts = study.team.merge(package.location).conflicts
    assert sorted(conflict.item.id for conflict in conflicts) == ["i2", "i3"]
    study.setup.merge_labels(None, "y", "z")
    assert [conflict.item.id for conflict in study.team.conflicts()] == ["i2"]
    study.team.settle(*conflicts, take_rival=True)
    assert study.team.conflicts() == []


def test_news_that_two_files_share_is_added_once(study):
    package = packed(study, "A")
    answer(package, "A", "i1", "x")
    merged = study.team.merge(package.location, copied(package, "twin.annotool").location)
    assert [(file.revisions_added, file.revisions_known) for file in merged.files] == [
        (1, 0),
        (0, 1),
    ]


def test_a_whole_copy_brings_its_new_items_labels_and_tasks(study):
    copy = copied(study, "copy.annotool")
    store(copy, answers_of(task_of("text", name="gist"), [("new", "B", "words")]))
    for project in (study, copy):
        project.setup.add_label("label", "both")
    copy.setup.add_label("label", "theirs")
    answer(copy, "B", "i1", "both")
    answer(copy, "B", "i2", "theirs")
    study.team.merge(copy.location)
    assert rows_of(study.answers("gist")) == {("new", "B", "words")}
    assert rows_of(study.answers("label")) == {("i1", "B", "both"), ("i2", "B", "theirs")}
    assert study.task("label").label_names == ("x", "y", "z", "both", "theirs")


def test_answers_to_a_text_that_has_changed_stay_out_with_a_notice(study):
    package = packed(study, "A")
    answer(package, "A", "i1", "x")
    answer(package, "A", "i2", "x")
    store(study, answers_of(study.task(), [], Items(["i1"], ["Text of i1, corrected."])))
    [notice] = study.team.merge(package.location).notices
    assert "'i1'" in notice.message
    assert rows_of(study.answers()) == {("i2", "A", "x")}


def test_another_projects_package_stops_the_whole_merge(study, tmp_path):
    package = packed(study, "A")
    answer(package, "A", "i1", "x")
    stranger = Project.create(tmp_path / "stranger.annotool", name="Bird calls")
    with pytest.raises(InputError, match=r"stranger\.annotool.*'Bird calls'"):
        study.team.merge(package.location, stranger.location)
    assert len(study.answers()) == 0


def test_the_project_is_never_merged_into_a_package(study):
    with pytest.raises(InputError, match="Name the project first"):
        packed(study, "A").team.merge(study.location)


def test_force_replaces_neither_the_project_nor_unmerged_answers(study):
    package = packed(study, "A")
    answer(package, "A", "i1", "x")
    for path in (study.location, package.location):
        with pytest.raises(AnnotoolError, match=r"never overwritten|Merge it first"):
            study.team.pack("A", path, force=True)
    study.team.merge(package.location)
    assert study.team.pack("A", package.location, force=True).answers == 1


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from("pq"), st.sampled_from("xyz")), max_size=8
    ),
    st.data(),
)
def test_merging_is_idempotent_and_independent_of_order(edits, data):
    with tempfile.TemporaryDirectory() as folder:
        study = Project.create(Path(folder, "study.annotool"))
        store(study, answers_of(task_of(labels="xyz"), [("p", "A", "x"), ("q", "B", "x")]))
        laptops = [packed(study, name, f"laptop{n}") for n, name in enumerate("AAB")]
        mailed = []
        for n, (laptop, item, value) in enumerate(edits):
            answer(laptops[laptop], laptops[laptop].package_for, item, value)
            mailed.append(copied(laptops[laptop], f"mail{n}.annotool").location)
        other = copied(study, "other.annotool")
        study.team.merge(*(laptop.location for laptop in laptops))
        for path in data.draw(st.permutations(mailed * 2)):
            other.team.merge(path)
        assert outcome(other) == outcome(study)
        assert len(outcome(study)[1]) == 2 + len(edits)


def outcome(project):
    assert project.safety.check().faults == []
    history = [repr(entry.answer) for item in "pq" for entry in project.history(item)]
    conflicts = [(c.item.id, (c.current_text, c.rival_text)) for c in project.team.conflicts()]
    return rows_of(project.answers()), sorted(history), sorted(conflicts)


def test_a_table_imported_into_a_package_is_its_annotators(study, tmp_path):
    (sheet := tmp_path / "done.csv").write_text("item,label\ni1,x\ni2,y\n")
    package = packed(study, "ana")
    with pytest.raises(InputError, match="never be merged"):
        package.import_data(sheet, as_="gold")
    package.import_data(sheet)
    study.team.merge([package.location])
    assert rows_of(study.answers()) == {("i1", "ana", "x"), ("i2", "ana", "y")}
