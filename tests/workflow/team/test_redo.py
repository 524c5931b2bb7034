import pytest

from annotool.model import eligibility
from annotool.model.errors import InputError
from tests.workflow.team.test_assigning import added, work


@pytest.fixture
def answered(study):
    """A and B have answered every item with x, but for five of B's answers, which are y."""
    study.team.assign("A,B")
    work(study, "A")
    study.disputed = work(study, "B", most=5, value="y")
    work(study, "B")
    return study


def test_a_label_goes_back_to_those_who_used_it_and_only_once(answered):
    assert added(answered.team.redo(label="y", message="y is split")) == {"B": 5}
    assert answered.team.redo(label="y", message="y is split").added == 0
    assert work(answered, "A") == []
    assert sorted(work(answered, "B")) == sorted(answered.disputed)


def test_a_redo_counts_for_the_gold_and_not_for_agreement(answered):
    answered.team.redo(*answered.disputed, annotators="B", message="Look again")
    work(answered, "B")
    answers = answered.answers()
    assert sum(row.value == "y" for row in eligibility.votes(answers)) == 0
    assert sum(row.value == "y" for row in eligibility.independent(answers)) == 5


def test_a_redo_leaves_an_unassigned_project_open_to_all(study):
    [item] = work(study, "A", most=1)
    study.team.redo(item, message="Look again")
    assert len(work(study, "A")) == len(work(study, "B")) == 60


@pytest.mark.parametrize(
    ("choice", "code"),
    [
        ({"message": "Why?"}, "nothing_chosen"),
        ({"message": " ", "label": "y"}, "no_message"),
        ({"message": "Why?", "label": "q"}, "unknown_label"),
        ({"message": "Why?", "label": "y", "annotators": "A"}, "nothing_to_send_back"),
    ],
)
def test_a_redo_that_reaches_nobody_is_refused(answered, choice, code):
    with pytest.raises(InputError) as raised:
        answered.team.redo(**choice)
    assert raised.value.code == code


def test_an_item_that_is_sent_back_twice_comes_once_with_both_messages(answered):
    for message in ("First", "Second"):
        answered.team.redo("i0", message=message)
    desk = answered.desk("A")
    assert (desk.standing.left, desk.briefing.message) == (1, "First\nSecond")


def test_the_gold_waits_for_a_redo_but_not_for_another_task_or_an_overtaken_redo(answered):
    task = answered.task().name

    def gold():
        return answered.gold.build(rule="unanimous", task=task).counts["gold"]

    item = next(id for id in answered.items.ids if id not in answered.disputed)
    for message in ("First", "Second"):
        answered.team.redo(item, annotators="A", message=message)
    assert gold() == 54
    work(answered, "A")
    answered.setup.add_task("tone", "category", ["p"])
    answered.team.assign("C", task="tone")
    assert gold() == 55


@pytest.mark.parametrize("archived", ["first", "second"])
def test_the_redo_of_an_archived_task_waits_for_that_task(project, archived):
    for name in ("first", "second"):
        project.import_data([["x", "y"]], task=name)
    project.setup.archive_task(archived)
    sent = project.team.redo(label="y", task=archived, message="Look again")
    assert [share.to_do for share in sent.annotators] == [0]
    project.setup.restore_task(archived)
    assert [batch.tasks for batch in project.team.status().batches] == [[archived]]
