"""Batches with their own tasks, controls, practice, questions and examples."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from annotool import Project
from annotool.model import eligibility
from annotool.model.errors import InputError
from annotool.storage.snapshot import take_snapshot
from tests.desks import furnish
from tests.workflow.team.test_assigning import added, work


def package(study, name, tmp_path):
    return Project.open(study.team.pack_all([name], tmp_path)[0].path)


def person(project, name):
    return next(p for p in project.team.status().annotators if p.name == name)


def values(answers):
    return {(row.item, row.annotator): row.value for row in answers}


def code_of(step, *arguments, **options):
    with pytest.raises(InputError) as raised:
        step(*arguments, **options)
    return raised.value.code


@pytest.fixture
def decided(study):
    for n in range(4):
        study.gold.decide(f"i{n}", "z", reason=f"Reason {n}")
    return study


def test_a_new_task_leaves_finished_work_alone_and_goes_to_those_who_had_the_item(study):
    first = study.task().name
    study.team.assign("A,B,C", items=["i1", "i2", "i3"], batch="Pilot")
    had = {name: work(study, name) for name in "ABC"}
    study.setup.add_task("tone", "category", labels=["p", "q"])
    assert [(p.done, p.left) for p in study.team.status().annotators] == [(2, 0)] * 3
    assert [task.unassigned for task in study.team.status().tasks] == [57, 60]

    assert study.team.assign("A,B,C", items=["i1", "i2", "i3"], preview=True).added == 6
    assert len(study.team.batches()) == 1
    study.team.assign("A,B,C", items=["i1", "i2", "i3"])
    assert {name: work(study, name, value={"tone": "p"}) for name in "ABC"} == had

    study.team.assign("A", items=["i9"], task="tone", batch="Tone")
    desk = study.desk("A")
    assert [task.name for task in desk.asked] == ["tone"]
    assert code_of(desk.answer, {first: "x"}) == "task_not_asked"
    batches = study.team.status().batches
    assert [(b.name, b.done, b.left) for b in batches] == [
        ("Pilot", 6, 0),
        ("Batch 1", 6, 0),
        ("Tone", 0, 1),
    ]


def test_a_redo_travels_to_the_top_of_a_package_and_back(study, tmp_path):
    study.team.assign("A,B")
    [item] = work(study, "A", most=1, value="y")
    study.team.redo(item, message="Look again")
    assert (person(study, "A").left, person(study, "A").redos) == (60, 1)
    with package(study, "A", tmp_path) as theirs:
        desk = theirs.desk("A")
        assert (desk.item.id, desk.briefing.message) == (item, "Look again")
        assert list(desk.briefing.earlier.values()) == ["y"]
        assert (desk.standing.done, desk.standing.total) == (0, 60)
        desk.answer("z")
        study.team.merge(theirs.location)
    assert [revision.purpose.word for revision in study.history(item)] == ["independent", "redo"]
    assert (person(study, "A").left, person(study, "A").redos) == (59, 0)


def test_controls_cannot_be_told_in_a_package_and_count_only_for_accuracy(decided, tmp_path):
    assert added(decided.team.assign("A,B", controls=4)) == {"A": 60, "B": 60}
    assert decided.team.assign("A,B").added == 0
    work(decided, "B", value="z")
    for value in "xz":
        with package(decided, "A", tmp_path) as theirs:
            with closing(sqlite3.connect(theirs.location)) as raw:
                marks = "SELECT DISTINCT round, purpose, batch_uid FROM assignment"
                assert len(raw.execute(marks).fetchall()) == 1
                for hidden in ("feedback", "decision", "revision WHERE purpose IS NOT NULL"):
                    assert not raw.execute(f"SELECT * FROM {hidden}").fetchall()
            first = work(theirs, "A", most=30, value=value)
            decided.team.merge(theirs.location)
    right = len({"i0", "i1", "i2", "i3"} & set(first))
    assert person(decided, "A").controls[:2] == (4, right)
    assert person(decided, "B").controls[:2] == (4, 4)
    assert len(eligibility.votes(decided.answers())) == 2 * 56


def test_practice_shows_the_answer_after_one_try_and_counts_for_nothing(decided, tmp_path):
    decided.team.practise("A", items=["i2"])
    assert decided.team.preview_package("A").practice_items == 1
    assert decided.team.preview_package("B").practice_items == 0
    with package(decided, "A", tmp_path) as theirs:
        desk = theirs.desk("A")
        assert (desk.item.id, desk.briefing.solutions) == ("i2", {})
        desk.answer("x")
        assert list(desk.briefing.solutions.values()) == [(("z",), "Reason 2")]
        assert (code_of(desk.answer, "z"), desk.can_undo) == ("already_tried", False)
        assert "i2" not in work(theirs, "A")
        decided.team.merge(theirs.location)
    assert (person(decided, "A").practice[:2], person(decided, "A").left) == ((1, 0), 0)
    assert len(eligibility.votes(decided.answers())) == 59


def test_only_known_gold_can_be_used(decided):
    team = decided.team
    assert code_of(team.assign, "A", controls=5) == "too_little_gold"
    assert code_of(team.practise, "A", items=["i9"]) == "not_decided"
    assert code_of(team.add_example, "i9") == "not_decided"
    team.practise("A", 4)
    assert code_of(team.assign, "B", controls=1) == "too_little_gold"


def test_an_answer_that_a_reply_changed_is_no_longer_independent(study, tmp_path):
    study.team.assign("A", items=["i1", "i2", "i3"])
    with package(study, "A", tmp_path) as theirs:
        desk, ids = theirs.desk("A"), []
        for step in (partial(desk.answer, "x"), partial(desk.answer, "x"), desk.skip):
            ids.append(desk.item.id)
            step(note="x or y?", question=True)
        study.team.merge(theirs.location)
    assert [question.item.id for question in study.team.inbox().questions] == ids
    for id in ids:
        study.team.reply(id, "It is y.")
    assert (study.team.inbox().questions, study.team.status().questions) == ([], 0)
    with package(study, "A", tmp_path) as theirs:
        desk = theirs.desk("A")
        for reply, value in zip(desk.news.replies, "xyy", strict=True):
            desk.go_to_item(reply.item)
            assert [shown.text for shown in desk.briefing.replies] == ["It is y."]
            desk.answer(value)
        desk.mark_news_read()
        assert not theirs.desk("A").news
        study.team.merge(theirs.location)
    kept, changed, skipped = ((id, "A") for id in ids)
    answers = take_snapshot(study.database).answers
    assert values(eligibility.votes(answers)) == {kept: "x", changed: "y", skipped: "y"}
    assert values(eligibility.independent(answers)) == {kept: "x", changed: "x"}


def test_a_reply_goes_to_the_one_who_asked(study, tmp_path):
    study.team.assign("A,B", items=["i1"])
    for name in "AB":
        study.desk(name).answer("x", note=f"{name} wonders", question=True)
    assert code_of(study.team.reply, "i1", "Yes") == "which_annotator"
    assert code_of(study.team.reply, "i2", "Yes") == "no_question"
    study.team.reply("i1", "Only for A", annotator="a")
    path = study.team.pack("B", tmp_path / "b.annotool").path
    assert b"Only for A" not in path.read_bytes()


def test_an_example_is_announced_and_its_item_is_no_longer_blind(decided):
    decided.team.assign("A,B", items=["i1"])
    work(decided, "A")
    open_desk = decided.desk("B")
    assert (decided.team.add_example("i1"), decided.team.add_example("i1")) == (1, 0)
    decided.setup.rename_label(None, "x", "w")
    assert open_desk.is_behind()
    [news] = decided.desk("B").news.tasks
    assert [line for _, line in news.guidelines] == [
        "## Examples",
        "> Text of i1.",
        "**z**: Reason 1",
    ]
    assert [change.code for change in news.labels] == ["label_renamed"]
    work(decided, "B", value="z")
    assert list(values(eligibility.independent(decided.answers()))) == [("i1", "A")]


@pytest.mark.parametrize("overwritten", [False, True])
def test_a_second_package_finds_the_answers_that_were_not_sent(study, tmp_path, overwritten):
    study.team.assign("A", items=["i1", "i2"])
    with package(study, "A", tmp_path) as old:
        work(old, "A")
        old.desk("A").other_packages.keep_copy()
    study.team.assign("A", items=["i3"])
    path = study.team.pack_all(["A"], tmp_path)[0].path
    assert path.name == "study-A-Batch_2.annotool"
    with Project.open(path.replace(old.location) if overwritten else path) as new:
        files, count = new.desk("A").other_packages.with_more_answers()
        assert count == 2
        new.team.merge(*files)
        assert work(new, "A") == ["i3"]
        assert new.desk("A").other_packages.with_more_answers() == ([], 0)
        assert not study.team.merge(new.location).conflicts
    assert person(study, "A").done == 3


def test_a_batch_from_before_the_first_task_takes_no_task_that_comes_after_answers(project):
    furnish(project, texts=2).team.assign("A")
    project.setup.add_task("topic", "category", ["x"])
    assert len(work(project, "A")) == 2
    project.setup.add_task("tone", "category", ["x"])
    assert project.desk("A").standing.left == 0


def test_each_step_of_the_loop_can_be_undone(decided):
    team = decided.team
    team.assign("A,B", items=["i7", "i8"])
    decided.desk("A").answer("x", note="Why?", question=True)
    [question] = team.inbox().questions
    steps = [
        lambda: team.redo(question.item.id, message="Again"),
        lambda: team.reply(question.item.id, "Because."),
        lambda: team.add_example("i0"),
        lambda: team.practise("A", 2),
        lambda: team.assign("A,B", controls=1),
    ]

    def state():
        return team.status().to_json(), decided.task().guidelines, decided.desk("A").briefing

    before = state()
    for step in steps:
        step()
        assert state() != before
        decided.undo()
        assert state() == before


@pytest.mark.parametrize(
    "step",
    [
        lambda team, **how: team.assign("A,New,B", per_item=3, controls=2, **how),
        lambda team, **how: team.practise("New,A", 2, **how),
        lambda team, **how: team.repeat("A", 0.5, **how),
        lambda team, **how: team.reassign("A", "B,New", **how),
    ],
)
def test_a_preview_needs_no_lock_and_gives_the_true_counts(decided, step):
    decided.team.assign("A,B", per_item=1)
    with decided.database.write():
        preview = step(decided.team, preview=True)
    assert preview.added
    assert replace(preview, preview=False) == step(decided.team)
    left = {each.name: each.left for each in decided.team.status().annotators}
    assert all(share.to_do == left[share.name] for share in preview.annotators)
