import csv
import re

import pytest

from annotool.model.errors import InputError
from annotool.workflow.gold.adjudication import Queue, Review
from tests.golds import codes, standing_of, voted
from tests.projects import task_of


def test_no_rebuild_overwrites_a_decision_and_a_later_answer_makes_it_stale(project):
    voted(project, {"a": "xy", "b": "xy"})
    for item in "ab":
        project.gold.decide(item, "z", reason="Neither fits", by="Lea")
    built = voted(project, {"a": "xx"}).gold.build("majority")
    assert codes(built) == ["stale_decisions"]
    told = project.gold.explain("a")
    assert (told.values, told.stale, told.ruling.by) == (("z",), True, "Lea")
    assert "Neither fits" in told.verdict
    assert [entry.item for entry in project.gold.disputes().items] == ["a"]
    project.gold.decide("a", "z")
    assert not project.gold.disputes().items


def test_an_answer_to_another_task_makes_nothing_stale(project):
    voted(project, {"a": "xy"}).gold.decide("a", "x")
    voted(project, {"a": "xy"}, task_of(labels="xy", name="other"))
    assert not project.gold.explain("a", task="label").stale
    assert standing_of(project, "other") == {"a": ("tied",)}


def test_an_answer_that_came_while_the_lead_was_looking_makes_the_decision_stale(project):
    review = Review(voted(project, {"a": "xy"}).database, None)
    case = review.case(project.database, 0)
    voted(project, {"a": "xyy"})
    review.decide(project.database, case, ["x"])
    assert review.queue(Queue.STALE).tolist() == [0]


def test_undo_walks_back_and_the_history_keeps_everything(project):
    gold = voted(project, {"a": "xy"}).gold
    steps = [
        lambda: gold.decide("a", "x"),
        lambda: gold.decide("a", "y"),
        lambda: project.gray.mark("a"),
        lambda: project.gray.clear("a"),
        lambda: gold.reopen("a"),
    ]
    states = [standing_of(project)["a"]]
    for step in steps:
        step()
        states.append(standing_of(project)["a"])
    assert states == [
        ("tied",),
        ("decided", "x"),
        ("decided", "y"),
        ("marked",),
        states[2],
        ("tied",),
    ]
    for state in reversed(states[:-1]):
        gold.undo()
        assert standing_of(project)["a"] == state
    assert [past.values for past in gold.explain("a").history] == [("x",), ("y",), ()]
    with pytest.raises(InputError, match="to undo"):
        gold.undo()


def test_the_gray_list_says_who_or_which_rule_and_why(project):
    voted(project, {"a": "xx", "b": "xxy", "c": "xy"}).gold.build(min_agreement=0.9)
    project.gray.mark("a", "Not English", by="Lea")
    assert [(entry.item, entry.reason, entry.by) for entry in project.gray.list().items] == [
        ("a", "Not English", "Lea"),
        ("b", "Low agreement", "rule unanimous"),
        ("c", "Low agreement", "rule unanimous"),
    ]
    with pytest.raises(InputError, match="tied on 'c'"):
        project.gray.clear(["a", "b", "c"])
    assert codes(project.gray.clear(["a", "b"])) == ["proposal_accepted"]
    assert list(standing_of(project).values())[:2] == [("unanimous", "x"), ("decided", "x")]


def test_accepting_in_bulk_leaves_ties_and_weak_proposals(project):
    voted(project, {"a": "xxxy", "b": "xxy", "c": "xy"})
    assert [entry.item for entry in project.gold.disputes().items] == ["c", "b", "a"]
    assert project.gold.accept(min_confidence=0.7).items == 1
    assert project.gold.accept(min_confidence=0).items == 1
    assert standing_of(project) == {"a": ("accepted", "x"), "b": ("accepted", "x"), "c": ("tied",)}


def test_what_was_accepted_in_bulk_does_not_pass_for_a_decision_by_hand(project, tmp_path):
    voted(project, {"a": "xxxy", "b": "xxy"}).gold.decide("b", "x")
    project.gold.accept(min_confidence=0, reason="Good enough")
    project.gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold.csv", card=tmp_path / "card.md")
    rows = csv.DictReader((tmp_path / "gold.csv").read_text("utf-8-sig").splitlines())
    found = [(row["basis"], float(row["confidence"])) for row in rows]
    assert found == [("accepted", 0.75), ("decided", 1)]
    assert re.search(r"Decided by hand *\| *1 ", (tmp_path / "card.md").read_text("utf-8"))
    assert project.gold.explain("a").ruling.reason == "Good enough"
    frozen = project.gold.explain("a", version="v1")
    assert frozen.ruling == project.gold.explain("a").ruling


def test_a_reason_cannot_make_a_decision_pass_for_one_in_bulk(project):
    voted(project, {"a": "xy"}).gold.decide("a", "x", reason="Accepted in bulk, then checked")
    assert standing_of(project) == {"a": ("decided", "x")}


def test_a_decision_follows_a_merge_of_labels(project):
    voted(project, {"a": "xy", "b": "yz"}).gold.build()
    project.gold.decide("a", "z")
    project.setup.merge_labels(None, "z", "y")
    assert standing_of(project) == {"a": ("decided", "y"), "b": ("unanimous", "y")}


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda project: project.gold.decide("a", "w"), "not a label"),
        (lambda project: project.gold.decide("a", "x", "y"), "one gold value"),
        (lambda project: project.gold.decide("a"), "needs a value"),
        (lambda project: project.gray.mark(["a", "nope"]), "no item 'nope'"),
        (lambda project: project.gray.clear("a"), "Not in the gray zone"),
        (lambda project: project.gold.reopen("a"), "no decision on 'a'"),
    ],
)
def test_a_refused_ruling_changes_nothing(project, act, cause):
    with pytest.raises(InputError, match=cause):
        act(voted(project, {"a": "xy"}))
    assert not project.gold.explain("a").history


def import_text(project, folder, text):
    (folder / "items.csv").write_text(f"id,text\na,{text}\n")
    project.import_data(folder / "items.csv", as_="items", join="id")


def test_a_value_chosen_for_one_text_is_not_saved_on_another(project, tmp_path):
    import_text(project, tmp_path, "We met Anna in Paris")
    project.setup.add_task("names", kind="spans", labels=["PER"])
    review = Review(project.database, None)
    case = review.case(project.database, 0)
    import_text(project, tmp_path, "We all met Anna in Paris")
    with pytest.raises(InputError) as error:
        review.decide(project.database, case, [[(7, 11, "PER")]])
    assert error.value.code == "item_changed"
    assert not project.gold.explain("a").history


def test_a_text_cannot_change_under_a_decision_that_an_undo_could_bring_back(project, tmp_path):
    import_text(project, tmp_path, "We met Anna in Paris")
    project.setup.add_task("names", kind="spans", labels=["PER"])
    project.gold.decide("a", [(7, 11, "PER")])
    project.gold.reopen("a")
    with pytest.raises(InputError) as error:
        import_text(project, tmp_path, "We all met Anna in Paris")
    assert error.value.code == "item_answered"
