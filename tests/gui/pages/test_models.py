"""Models in the window, and their suggestions at the desk."""

import pytest

from annotool import Span
from tests.desks import furnish
from tests.gui.driving import choose, click, fill, open_tab, settle, words
from tests.gui.hands import press, write
from tests.projects import rows_of, task_of


@pytest.fixture(autouse=True)
def second_item_is_blind(monkeypatch):
    monkeypatch.setattr("annotool.workflow.desk.suggesting.is_blind", lambda _, id, __: id == "i1")


def test_predictions_are_imported_and_turned_on(project, open_page, user, tmp_path):
    furnish(project, task_of("category", ["x", "y"], "topic"), texts=3)
    (tmp_path / "out.csv").write_text("id,label\ni0,x\ni1,y\n")
    page = open_page(project, "models")
    assert "No model yet" in words(page)

    def name_it(dialog):
        fill(dialog, "Name", "gpt")
        click(dialog, "Import")

    user.picks(tmp_path / "out.csv")
    user.does(name_it)
    click(page.toolbar.parentWidget(), "Import predictions…")
    settle()
    open_tab(page, "Suggestions")
    choose(page, "Suggestions from", "gpt")
    click(page, "Apply")
    [model] = project.models.list().models
    assert (model.name, model.predictions, model.blind_share) == ("gpt", 2, 0.2)


@pytest.mark.parametrize(
    ("kind", "labels", "said"),
    [
        ("category", ["x", "y"], "y"),
        ("multilabel", ["x", "y"], ("x", "y")),
        ("rating", ["low", "high"], "high"),
        ("spans", ["A"], (Span(0, 4, "A"),)),
        ("text", [], "A title"),
        ("tokens", ["N", "V"], ("N", "V", "N")),
    ],
)
def test_enter_accepts_a_suggestion(project, open_page, kind, labels, said):
    furnish(project, task_of(kind, labels, "t", file_order=True), texts=3)
    project.models.add(dict.fromkeys(["i0", "i1", "i2"], said), name="m")
    project.models.suggest("m")
    page = open_page(project, "annotate")
    write("ann\r")
    assert "A model suggests" in words(page)
    press("Return")
    assert [(item, value) for item, _, value in rows_of(project.answers())] == [("i0", said)]
    assert project.answers().assisted.tolist() == [True]
    assert "A model suggests" not in words(page)
    assert not page.desk_view.form.active.value()


def test_a_suggestion_is_overruled_or_skipped_and_never_saved_unasked(project, open_page):
    furnish(project, task_of("category", ["x", "y"], "t", file_order=True), texts=3)
    project.models.add(["y"] * 3, name="m")
    project.models.suggest("m")
    open_page(project, "annotate")
    write("ann\r")
    press("1 1 Ctrl+K")
    assert [value for _, _, value in sorted(rows_of(project.answers()))] == ["x", "x", None]
    assert project.answers().assisted.tolist() == [True, False, True]
