import pytest

from annotool.gui.browsing import ItemsDialog
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change
from annotool.model.items import Items
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_cell,
    named,
    open_tab,
    settle,
    shown,
    words,
)
from tests.projects import answers_of, store, task_of

ANSWERS = {
    "ann": ["low", "mid", "high", "low", "high"],
    "bob": ["mid", "mid", "high", "low", "mid"],
}
ITEMS = Items(list("12345"), [f"text {n}" for n in "12345"], {"source": list("aaabb")})
ROWS = [
    (item, name, label)
    for name in ANSWERS
    for item, label in zip("12345", ANSWERS[name], strict=True)
]


@pytest.fixture
def page(project, open_page):
    store(project, answers_of(task_of(labels=["low", "mid", "high"]), ROWS, ITEMS))
    return open_page(project, "agreement")


def measures(page):
    return {row[0]: row[1].split()[0] for row in cells(shown(page, DataTable)[0])}


def set_options(page, user, *steps):
    def fill_in(dialog):
        settle()
        for step in steps:
            step(dialog)
        click(dialog, "Measure")

    user.does(fill_in)
    click(page, "Options…")


def test_with_nothing_to_compare_it_says_what_to_do(project, open_page):
    store(project, answers_of(task_of(labels="xy"), [("1", "ann", "x")]))
    assert "at least two annotators" in words(open_page(project, "agreement"))


def test_it_shows_the_measures_and_follows_the_gray_zone(page):
    assert measures(page)["Cohen's kappa"] == "0.444"
    page.operations.write(lambda project: project.gray.mark(["1"], "unclear"), Change.GOLD)
    settle()
    assert measures(page)["Cohen's kappa"] == "0.444"
    assert "without the gray zone" in words(page).lower()


def test_a_row_opens_the_items_behind_it(page):
    open_tab(page, "Pairs")
    click_cell(named(page, "By pair", DataTable), 0, 3)
    [dialog] = shown(page.window(), ItemsDialog)
    assert [row[0] for row in cells(shown(dialog, DataTable)[0])] == ["1", "5"]
    dialog.reject()


def test_a_level_changes_the_measures_until_the_defaults_are_back(page, user):
    set_options(page, user, lambda dialog: choose(dialog, "Distance between labels", "Ordinal"))
    assert measures(page)["Krippendorff's alpha, ordinal"] == "0.700"
    user.does(lambda dialog: click(dialog, "Use the defaults"))
    click(page, "Options…")
    assert "Krippendorff's alpha" in measures(page)


def test_more_measures_and_a_field(page, user):
    set_options(
        page,
        user,
        lambda dialog: click(dialog, "Conger's kappa"),
        lambda dialog: choose(dialog, "Break down by", "source"),
    )
    assert measures(page)["Conger's kappa"] == "0.444"
    open_tab(page, "Fields")
    assert [row[:2] for row in cells(shown(page, DataTable)[0])] == [["a", "3"], ["b", "2"]]


def test_batches_and_groups_are_chosen_in_the_options(project, open_page, user):
    task = task_of(labels=["low", "mid", "high"])
    store(project, answers_of(task, [], ITEMS))
    project.team.assign(list(ANSWERS), items=list("123"), batch="Pilot")
    project.team.assign(list(ANSWERS), items=list("45"), batch="Main")
    store(project, answers_of(task, ROWS, ITEMS))
    page = open_page(project, "agreement")
    set_options(
        page,
        user,
        lambda dialog: choose(dialog, "Break down by", "Batch"),
        lambda dialog: choose(dialog, "Resample together", "Items with the same source"),
    )
    assert "resampled together (2 groups)" in words(page)
    open_tab(page, "Fields")
    table = named(page, "By batch", DataTable)
    assert [row[:2] for row in cells(table)] == [["Pilot", "3"], ["Main", "2"]]


def test_own_distances_from_a_file(page, user, tmp_path):
    (path := tmp_path / "far.csv").write_text("low,mid,1\nmid,high,1\nlow,high,2\n")
    user.picks(path)
    from_a_file = "Own distances, from a file…"
    set_options(page, user, lambda dialog: choose(dialog, "Distance between labels", from_a_file))
    assert measures(page)["Weighted kappa, own distances"] == "0.545"
