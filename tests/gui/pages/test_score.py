import pytest
from PySide6.QtWidgets import QAbstractButton, QDialog, QTableView

from annotool.gui.widgets.table import DataTable
from annotool.kinds import KINDS
from tests.gui.driving import (
    choose,
    click,
    click_cell,
    fill,
    named,
    open_tab,
    pick_reading,
    shown,
    trigger,
    words,
)
from tests.projects import answers_of, store, task_of
from tests.scores import ITEMS, frozen_study, written


def test_without_a_version_it_points_to_the_gold_page(project, open_page):
    store(project, answers_of(task_of(labels="x"), [("a", "ana", "x")]))
    assert "No gold version yet" in words(open_page(project, "score"))


def test_a_system_is_added_kept_and_its_confusions_open_their_items(
    project, open_page, user, tmp_path
):
    answers = frozen_study(project, "category") | {"i0": "very good"}
    lines = "".join(f"{item},{label}\n" for item, label in answers.items())
    page = open_page(project, "score")
    user.picks(*written(tmp_path, mine_csv=f"item,label\n{lines}"))
    click(page, "Add a system…")
    assert "0.833" in words(page)
    assert [run.name for run in project.runs.list().runs] == ["mine"]
    open_tab(page, "Confusion")
    click_cell(shown(page, QTableView)[0], 0, 2)
    [dialog] = shown(page.window(), QDialog)
    assert "Gold NA, mine very good" in words(dialog)
    assert "1 item" in words(dialog) and "differs" in words(dialog)
    dialog.accept()


def test_a_file_that_does_not_fit_is_explained_and_not_kept(project, open_page, user, tmp_path):
    frozen_study(project, "category")
    page = open_page(project, "score")
    user.picks(*written(tmp_path, mine_csv="item,label\nx,NA\n"))
    click(page, "Add a system…")
    assert "None of its ids" in user.read[-1]
    assert not project.runs.list().runs


@pytest.mark.parametrize(
    "kind", [name for name, kind in KINDS.items() if not kind.scoring.by_query]
)
def test_the_items_where_two_systems_differ_show_both(project, open_page, kind):
    answers = frozen_study(project, kind)
    project.score(
        answers, answers | {ITEMS[0]: answers[ITEMS[1]]}, names=["good", "poor"], intervals=False
    )
    page = open_page(project, "score")
    open_tab(page, "Differences")
    click_cell(shown(page, DataTable)[0], 0, 2)
    [dialog] = shown(page.window(), QDialog)
    assert [
        line
        for line in words(dialog).lower().split("\n")
        if line in ("good", "poor", "same", "differs")
    ] == ["good", "same", "poor", "differs"]
    dialog.accept()


def test_systems_are_ranked_left_out_and_removed(project, open_page, user):
    answers = frozen_study(project, "category")
    project.score(answers, answers | {"i0": "=sum"}, names=["good", "poor"], intervals=False)
    page = open_page(project, "score")
    choose(page, "Rank by", "MCC")
    assert "Paired tests of MCC" in words(page)
    trigger(named(page, "Systems", QAbstractButton), "good")
    assert page.report.result.brief.systems == ["poor"]
    user.confirms()
    trigger(named(page, "Systems", QAbstractButton), "Remove poor…")
    assert "No system to score" in words(page)
    assert [run.name for run in project.runs.list().runs] == ["good"]


def test_options_change_the_measures(project, open_page, user):
    project.score(frozen_study(project, "category"), intervals=False)
    page = open_page(project, "score")

    def set_options(dialog):
        fill(dialog, "Beta of F-beta", "much")
        click(dialog, "Apply")
        assert "'much' is not a number" in words(dialog)
        fill(dialog, "Beta of F-beta", "0,5")
        choose(dialog, "Positive label", "very good")
        click(dialog, "Apply")

    user.does(set_options)
    click(page, "Options…")
    assert "positive:very good|beta:0.5" in words(page)


def test_plain_files_are_scored_without_a_gold_version(project, open_page, user, tmp_path):
    gold, system = written(tmp_path, gold_conll="a B-X\nb I-X\n", system_conll="a B-X\nb O\n")
    page = open_page(project, "score")
    user.picks(gold)
    user.picks(system)
    click(page, "Score files…")
    open_tab(page, "Errors")
    click_cell(shown(page, DataTable)[0], 0, 0)
    [dialog] = shown(page.window(), QDialog)
    assert "{[a b]X -> [a]X b}" in words(dialog)
    dialog.accept()


def test_ids_in_another_column_are_named_under_options(project, open_page, user, tmp_path):
    answers = frozen_study(project, "category")
    lines = "".join(f"row{item},{item},{label}\n" for item, label in answers.items())
    files = written(tmp_path, mine_csv=f"id,original,label\n{lines}")
    page = open_page(project, "score")
    user.picks(*files)
    click(page, "Add a system…")
    assert "name it with “Item id”" in user.read[-1]

    def name_it(dialog):
        fill(dialog, "Item id", "original")
        dialog.action_button.click()

    user.does(name_it)
    click(page, "Options…")
    user.picks(*files)
    click(page, "Add a system…")
    assert "Accuracy\n1.000" in words(page)


def test_a_file_with_two_readings_is_asked_about(project, open_page, user, tmp_path):
    answers = frozen_study(project, "category")
    lines = "".join(f"{item},other,{label}\n" for item, label in answers.items())
    rows = "".join(f"{item},{label}\n" for item, label in answers.items())
    gold, system = written(
        tmp_path, gold_csv=f"id,label\n{rows}", mine_csv=f"id,pred_old,pred_new\n{lines}"
    )
    page = open_page(project, "score")
    for picks, button in ([system], "Add a system…"), ([gold, system], "Score files…"):
        for path in picks:
            user.picks(path)
        if button == "Score files…":
            trigger(named(page, "Systems"), button)
        else:
            click(page, button)
        assert "How should mine.csv be read?" in words(page)
        pick_reading(page, "'pred_new', with")
        assert "Accuracy\n1.000" in words(page) or "1.000\nAccuracy" in words(page)
    assert [run.name for run in project.runs.list().runs] == ["mine"]


def test_the_test_part_is_shown_first_and_all_items_can_be_chosen(project, open_page):
    answers = frozen_study(project, "category")
    project.gold.freeze("v2", split=(0.5, 0.0, 0.5))
    project.score(answers, intervals=False)
    page = open_page(project, "score")
    assert page.report.result.brief.split == "test"
    choose(page, "Split", "All items")
    assert page.report.result.brief.split is None
    open_tab(page, "People and gray zone")
    assert "Systems against people" in words(page)
