import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from annotool import Project, Span
from annotool.gui.report.chart import ChartView
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change
from annotool.kinds import KINDS
from annotool.model.gold import Rule
from annotool.model.task import Scale
from annotool.workflow.gold.adjudication import Review
from tests.desks import furnish, labelled_ids
from tests.golds import EXAMPLES, read_rows, standing_of, voted
from tests.gui.driving import cells, choose, click, fill, named, open_tab, settle, shown, words
from tests.gui.hands import press
from tests.projects import task_of


def test_without_answers_it_says_what_to_do(project, open_page):
    page = open_page(furnish(project, task_of(labels="xy"), texts=2), "gold")
    assert "No answers yet" in words(page)
    assert not named(page, "Freeze…").isEnabled()


@pytest.mark.parametrize("kind", KINDS)
def test_enter_takes_the_proposal_of_any_kind(project, open_page, kind):
    labels, a, b = EXAMPLES[kind]
    voted(project, {"1": [a, b, b]}, task_of(kind, labels), texts=["Some text"])
    open_page(project, "gold")
    press("Return Return" if KINDS[kind].parts else "Return")
    assert standing_of(project) == {"1": ("decided", b)}


def test_many_are_accepted_on_a_filter_and_undone_together(project, open_page, user):
    page = open_page(voted(project, {"a": "xxy", "b": "xxxz", "c": "yyx", "d": "xy"}), "gold")
    choose(page, "Proposed label", "x")
    user.confirms()
    click(page, "Accept many…")
    assert [basis for basis, *_ in standing_of(project).values()] == [
        "accepted",
        "accepted",
        "disputed",
        "tied",
    ]
    click(page, "Undo")
    assert "4 to decide" in words(page)
    assert not named(page, "Undo").isEnabled()


def test_a_stale_decision_comes_back_and_can_be_reopened(project, open_page):
    voted(project, {"a": "xy"}).gold.decide("a", "x")
    page = open_page(project, "gold")
    page.operations.write(lambda opened: voted(opened, {"a": "yy"}), Change.ANSWERS)
    settle()
    assert "An answer has changed since" in words(page)
    click(page, "Reopen")
    assert standing_of(project) == {"a": ("unanimous", "y")}


def test_the_slider_shows_what_stays_before_anything_is_applied(project, open_page):
    votes = {str(n): "yyx" if n < 4 else "xxx" for n in range(20)}
    voted(project, votes).gold.build("majority")
    page = open_page(project, "gold")
    open_tab(page, "Rule and gray zone")
    for _ in range(2):
        QTest.keyClick(named(page, "Gray share"), Qt.Key.Key_PageUp)
    settle()
    assert "Gold\n16\nGray\n4\n" in words(page) and "other labels: 'y'" in words(page)
    assert cells(named(page, "Label balance"))[0] == ["x", "16", "80.0% → 100.0%"]
    assert not project.gray.list().items
    click(page, "Apply")
    assert project.gold.summary().rule == Rule("majority", gray_share=0.2)
    assert "16 gold  ·  4 gray" in words(page)


def test_versions_are_frozen_compared_and_exported(project, open_page, user, tmp_path):
    voted(project, {str(n): "xx" for n in range(10)} | {"tie": "xy"}).gold.freeze("first")
    page = open_page(project, "gold")
    press("2")

    def freeze(dialog):
        fill(dialog, "Name", "first")
        choose(dialog, "Train / dev / test", "80 / 10 / 10")
        click(dialog, "Freeze")
        assert "already has a gold version" in words(dialog)
        fill(dialog, "Name", "second")
        click(dialog, "Freeze")

    user.does(freeze)
    click(page, "Freeze…")
    assert [row[0] for row in cells(named(page, "Versions"))] == ["first", "second"]
    choose(page, "Compare", "Changes from first")
    assert "Added\n1" in words(page)

    def export(dialog):
        choose(dialog, "Part", "train")
        click(dialog, "Write the gray list and the data card beside it")
        click(dialog, "Export…")

    user.does(export)
    user.picks(tmp_path / "train.csv")
    click(page, "Export…")
    assert {row["split"] for row in read_rows(tmp_path / "train.csv")} == {"train"}
    assert (tmp_path / "train-card.md").read_text("utf-8") == project.gold.card("second")


def test_the_keys_work_on_coming_back_from_another_page(project, open_window):
    view = open_window(voted(project, {"a": "xxy"}), "gold").view
    for page in "items", "gold":
        view.go_to(page)
        settle()
    press("Return")
    assert standing_of(project) == {"a": ("decided", "x")}


def test_a_rule_that_is_being_tried_is_applied_before_a_freeze(project, open_page, user):
    page = open_page(voted(project, {"a": "xxy", "b": "yyx"}), "gold")
    open_tab(page, "Rule and gray zone")
    choose(page, "Rule", "Majority")
    user.confirms()
    user.confirms()
    click(page, "Freeze…")
    assert "Apply this rule first?" in user.read[0]
    assert project.gold.version("v1").info.counts["gold"] == 2


def test_escape_ends_an_edit_of_spans_and_asks_before_it_loses_one(project, open_page, user):
    marks = [[Span(0, 3, "PER")], [Span(8, 11, "PER")]]
    voted(project, {"a": marks}, task_of("spans", ["PER"]), texts=["Ann met Bob today"])
    page = open_page(project, "gold")
    press("E Escape")
    assert not named(page, "Show").isEnabled()
    press("Escape")
    assert named(page, "Show").isEnabled()
    user.cancels()
    press("E Escape End 1 Escape")
    assert "Discard the edit?" in user.read[0]
    click(page, "Save")
    click(page, "Take Reject all")
    assert standing_of(project) == {"a": ("decided", (Span(0, 3, "PER"), Span(12, 17, "PER")))}


def test_items_that_wait_for_answers_are_explained_and_counted_as_gray(project, open_page, user):
    voted(project, {"a": "xxx", "b": "xy"}).team.ask_again(["late"])
    page = open_page(project, "gold")
    assert "still missing for 1 item." in words(page)
    user.confirms()
    click(page, "Freeze…")
    assert "1 item will be gold and 1 gray" in user.read[0]
    assert project.gold.version("v1").info.counts["gray"] == 1


def test_no_curve_is_drawn_while_all_gold_is_equally_certain(project, open_page):
    page = open_page(voted(project, {"a": "xxy", "b": "yyy"}), "gold")
    open_tab(page, "Rule and gray zone")
    assert not shown(page, ChartView)
    choose(page, "Rule", "Majority")
    assert shown(page, ChartView)


ANN, TODAY = Span(0, 3, "PER"), Span(12, 17, "PER")


def with_an_edit(project, open_window):
    """A window in which "today" has been marked on the second of two disputes, and not saved."""
    votes = {item: [[ANN], []] for item in "ab"}
    voted(project, votes, task_of("spans", ["PER"]), texts=["Ann met Bob today"] * 2)
    window = open_window(project, "gold")
    press("Down E Escape End 1")
    return window


@pytest.mark.parametrize("button", ["Gray item…", "Gray (G)", "Cancel"])
def test_no_button_discards_an_edit_without_asking(project, open_window, user, button):
    window = with_an_edit(project, open_window)
    user.cancels()
    first = next(b for b in shown(window, QPushButton) if b.text() == button)
    QTest.mouseClick(first, Qt.MouseButton.LeftButton)
    settle()
    assert "Discard the edit?" in user.read[0]
    click(window, "Save")
    assert standing_of(project)["b"] == ("decided", (ANN, TODAY))


def test_an_edit_outlives_a_reload_and_the_window_until_it_is_saved(project, open_window):
    window = with_an_edit(project, open_window)
    window.view.workspace.reload()
    settle()
    assert "Item b" in words(window) and named(window, "Save").isVisible()
    location = project.location
    assert window.close()
    with Project.open(location) as reopened:
        window = open_window(reopened, "gold")
        press("Down")
        click(window, "Save")
        assert standing_of(reopened)["b"] == ("decided", (ANN, TODAY))
        assert Review(reopened.database, None).case(reopened.database, 1).draft is None


def test_a_discarded_edit_does_not_come_back(project, open_window, user):
    window = with_an_edit(project, open_window)
    assert window.view.page.can_leave()
    review = Review(project.database, None)
    assert review.case(project.database, 1).draft.value == (ANN, TODAY)
    user.confirms()
    click(window, "Cancel")
    assert review.case(project.database, 1).draft is None


def test_both_sides_of_a_merge_conflict_get_a_card_and_enter_takes_neither(
    project, open_page, tmp_path
):
    furnish(project, task_of(labels="xy"), texts=1)
    copies = {label: tmp_path / f"{label}.annotool" for label in "xy"}
    for label, path in copies.items():
        project.team.pack("Ana", path)
        with Project.open(path) as package:
            package.desk("Ana").answer(label)
    project.team.merge(*copies.values())
    page = open_page(project, "gold")
    press("Return")
    assert "edited in two copies" in words(page) and "Other copy" in words(page)
    press("2")
    assert list(standing_of(project).values()) == [("decided", "y")]


def test_a_version_is_audited_and_a_disagreement_adjudicated(project, open_page, user):
    voted(project, {"a": "xx", "b": "xx"}, texts=["First", "Second"]).gold.freeze("v1")
    page = open_page(project, "gold")
    open_tab(page, "Versions")
    assert "has not been audited" in words(page)

    def draw(dialog):
        settle()
        fill(dialog, "Auditor", "Dana")
        QTest.keyClick(named(dialog, "Auditor"), Qt.Key.Key_Return)
        settle()
        assert dialog.isVisible()
        assert "waits for 2 of 2" in words(dialog)
        click(dialog, "Close")

    def adjudicate(dialog):
        settle()
        assert "at 100.0%" in words(dialog)
        click(dialog, "Gold is right")
        assert cells(named(dialog, "Disagreements", DataTable))[0][-1] == "Gold is right"
        click(dialog, "Close")

    user.does(draw)
    click(page, "Audit…")
    labelled_ids(project.desk("Dana"), "y")
    user.does(adjudicate)
    click(page, "Audit…")
    assert "error of the gold at 50.0%" in words(page)


def test_a_warning_comes_before_the_freeze_and_can_stop_it(project, open_page, user):
    page = open_page(voted(project, {"a": "x", "b": "yy"}), "gold")

    def try_to_freeze(dialog):
        user.cancels()
        click(dialog, "Freeze")
        click(dialog, "Cancel")

    user.does(try_to_freeze)
    click(page, "Freeze…")
    assert "Only one answer" in user.read[-1]
    assert not project.gold.versions().versions


def test_freezing_waits_for_the_first_gold_item(project, open_page):
    page = open_page(voted(project, {"a": "xy"}), "gold")
    assert not named(page, "Freeze…").isEnabled()
    press("1")
    assert named(page, "Freeze…").isEnabled()


def test_a_grade_has_the_same_key_as_at_the_desk(project, open_page):
    task = task_of("rating", scale=Scale(1, 5))
    open_page(voted(project, {"a": [2, 5], "b": [2, 5]}, task), "gold")
    press("5 3")
    assert standing_of(project) == {"a": ("decided", 5), "b": ("decided", 3)}
