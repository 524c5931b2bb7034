"""Tick marks, and files or sheets that do not say what they are to each other."""

import pytest
import xlsxwriter

import annotool
from annotool.model.errors import InputError
from tests.formats.saved import read, save, votes

ITEMS = range(20)


def asked(*sources, **options):
    with pytest.raises(InputError) as error:
        annotool.agree(list(sources), intervals=False, **options)
    return error.value


def offered(error):
    return [choice.options for choice in error.choices]


def wide(step, header=("id", "A", "B")):
    return [header, *([n, "ab"[n // step % 2], "ab"[(n + 1) // step % 2]] for n in ITEMS)]


def own(step, column="label"):
    return [["id", column], *([n, "ab"[n // step % 2]] for n in ITEMS)]


def csv(folder, name, rows):
    return save(folder, "".join(",".join(map(str, row)) + "\n" for row in rows), name)


def workbook(folder, **sheets):
    with xlsxwriter.Workbook(path := folder / "book.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_an_empty_cell_among_tick_marks_may_mean_no(tmp_path):
    rows = [["id", "A", "B"], *([n, ["x", "X", ""][n % 3], "x" * (n % 2)] for n in ITEMS)]
    path = csv(tmp_path, "ticks.csv", rows)
    assert offered(asked(path)) == [{"ticks": True}, {"ticks": False}]
    said = {(item, who): label for item, who, label in votes(read(path, ticks=True))}
    assert len(said) == 2 * len(ITEMS)
    assert [said["1", "A"], said["2", "A"], said["2", "B"]] == ["yes", "no", "no"]


def test_each_annotator_may_have_their_own_mark(tmp_path):
    for name, mark in ("ana", "x"), ("ben", "1"):
        csv(tmp_path, f"{name}.csv", [["id", "label"], *([n, mark * (n % 2)] for n in ITEMS)])
    assert asked(tmp_path).code == "ticks_or_missing"
    assert annotool.agree(tmp_path, ticks=True, intervals=False).measures["alpha"].value == 1


def test_a_sheet_for_each_question(tmp_path):
    path = workbook(tmp_path, joy=wide(3), fear=wide(5))
    assert offered(asked(path))[:2] == [{"each_file": "task", "task": t} for t in ("joy", "fear")]
    assert votes(read(path, each_file="task", task="fear")) == votes(read(path, sheet="fear"))


def test_a_sheet_with_other_answers_is_not_passed_over(tmp_path):
    path = workbook(tmp_path, joy=wide(3), fear=wide(5, ("id", "rater1", "rater2")))
    assert offered(asked(path))[:2] == [{"sheet": "joy"}, {"sheet": "fear"}]


def test_annotators_name_their_sheets_columns_as_they_like(tmp_path):
    path = workbook(tmp_path, ana=own(3, "label_ana"), ben=own(4, "label_ben"))
    assert offered(asked(path)) == [{"sheet": "ana,ben"}]


def test_a_file_replaces_anothers_answers_only_if_that_is_said(tmp_path):
    first, second = csv(tmp_path, "one.csv", wide(3)), csv(tmp_path, "two.csv", wide(5))
    assert asked(first, second).code == "files_overlap"
    assert votes(read(first, second, each_file="version")) == votes(read(second))
    people = read(first, second, each_file="annotator").annotators
    assert people == ["one A", "one B", "two A", "two B"]


def test_the_agreed_labels_among_annotators_files(tmp_path):
    for step, name in enumerate(["ana", "ben", "consensus"], 2):
        csv(tmp_path, f"{name}.csv", own(step))
    without, _ = offered(asked(tmp_path))
    assert annotool.agree(tmp_path, intervals=False, **without).counts["annotators"] == 2


@pytest.mark.parametrize("option", [{"each_file": "task"}, {"ticks": True, "shape": "counts"}])
def test_options_that_cannot_apply(tmp_path, option):
    assert asked(csv(tmp_path, "one.csv", wide(3)), **option).code == "option_not_applicable"
