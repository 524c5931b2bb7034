import pytest

from annotool.gui.exporting import ExportDialog
from annotool.model.items import Items
from tests.gui.driving import choose, click, named, settle, shown, words
from tests.projects import answers_of, store, task_of


@pytest.fixture
def window(project, open_window):
    items = Items(["1"], ["Bank of France"])
    rows = [("1", "ann", "=money"), ("1", "bob", "travel")]
    store(project, answers_of(task_of(labels=["=money", "travel"], name="topic"), rows, items))
    marks = [("1", "ann", [(0, 14, "ORG"), (8, 14, "LOC")])]
    store(project, answers_of(task_of("spans", ["ORG", "LOC"], name="names"), marks, items))
    return open_window(project)


def open_dialog(window):
    window.view.workspace.export()
    settle()
    return shown(window, ExportDialog)[0]


def formats(dialog):
    choice = named(dialog, "Format")
    return [choice.itemText(n) for n in range(choice.count())]


def test_only_what_fits_the_tasks_is_offered(window):
    dialog = open_dialog(window)
    assert "brat" not in formats(dialog) and not named(dialog, "Layout").isEnabled()
    choose(dialog, "Task", "names")
    assert "brat" in formats(dialog) and "TREC qrels" not in formats(dialog)
    assert named(dialog, "Layout").isEnabled()
    click(dialog, "Cancel")


def test_a_wide_table_with_text(window, user, tmp_path):
    dialog = open_dialog(window)
    choose(dialog, "Task", "topic")
    choose(dialog, "Layout", "One column per annotator")
    click(dialog, "Add the items' text and fields")
    user.picks(tmp_path / "topics")
    click(dialog, "Export…")
    table = (tmp_path / "topics.csv").read_text()
    assert table == "item,text,ann,bob\n1,Bank of France,'=money,travel\n"
    assert "An apostrophe was put before 1 cell" in user.read[-1]
    assert not shown(window, ExportDialog)


def test_one_annotator_under_a_pseudonym(window, user, tmp_path):
    dialog = open_dialog(window)
    choose(dialog, "Answers of", "bob")
    choose(dialog, "Format", "JSON Lines")
    click(dialog, "Replace names by pseudonyms, and leave out notes and dates")
    user.picks(tmp_path / "a.jsonl")
    click(dialog, "Export…")
    [line] = (tmp_path / "a.jsonl").read_text().splitlines()
    assert "travel" in line and "bob" not in line
    assert "Wrote 1 answer" in words(window)


def test_a_refusal_can_be_put_right_in_the_open_dialog(window, user, tmp_path):
    dialog, path = open_dialog(window), tmp_path / "a.conll"
    choose(dialog, "Task", "names")
    choose(dialog, "Format", "CoNLL")
    user.picks(path)
    click(dialog, "Export…")
    assert "overlaps another" in words(dialog) and not path.exists()
    click(dialog, "Where spans overlap, keep only the longest")
    user.picks(path)
    click(dialog, "Export…")
    assert "France\tI-ORG" in path.read_text()
    assert "1 span" in user.read[-1]


def test_an_empty_project_has_nothing_to_export(project, open_window):
    dialog = open_dialog(open_window(project))
    assert "no answers yet" in words(dialog) and not dialog.action_button.isEnabled()
    click(dialog, "Cancel")
