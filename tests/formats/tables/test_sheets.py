import openpyxl
import pytest
import xlsxwriter

from annotool.formats.tables import read_table
from annotool.model.errors import InputError
from tests.formats.saved import read, votes

WIDE = ["item", "ana", "bo"]


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, merged=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_a_merged_cell_has_its_value_throughout(workbook):
    rows = [["a", "x"], ["b", "y", "x"], ["c", None, "y"]]
    assert read_table(workbook(WIDE, *rows, merged=["B2:C2", "B3:B4"])).frame.rows() == [
        ("a", "x", "x"),
        ("b", "y", "x"),
        ("c", "y", "y"),
    ]


def test_merged_ids_under_a_merged_title_away_from_the_corner(workbook):
    rows = [["Round 1"], ["item", "annotator", "label"], ["a", "ana", "x"], [None, "bo", "y"]]
    path = workbook([], *([None, *row] for row in rows), merged=["B2:D2", "B4:B5"])
    assert votes(read(path)) == {("a", "ana", "x"), ("a", "bo", "y")}


def test_error_cells_are_named(workbook):
    reading = read(workbook(WIDE, ["a", "x", "#N/A"], ["b", "y", "#DIV/0!"], ["c", "x", "x"]))
    [notice] = [notice for notice in reading.notices if notice.code == "cells_without_value"]
    assert notice.parameters["cells"] == "'C2', 'C3'"
    assert {label for _, _, label in votes(reading)} == {"x", "y"}


def test_an_answer_that_was_never_computed_is_refused(workbook, tmp_path):
    rows = [WIDE, ["a", "x", '=IF(1,"y")'], ["b", "y", "y"]]
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    for path in workbook(*rows), tmp_path / "b.xlsx":
        with pytest.raises(InputError, match="cell C2 has a formula"):
            read(path)


def test_a_column_of_formulas_beside_the_answers_stops_nothing(workbook):
    path = workbook([*WIDE, "same"], ["a", "x", "y", "=B2=C2"], ["b", "y", "y", "=B3=C3"])
    assert len(votes(read(path))) == 4


def test_numbers_keep_their_digits_and_texts_their_zeros(workbook):
    rows = [["007", 4e-10], ["7", 0.9999999996], ["8", 0.1 + 0.2], ["9", 3]]
    assert read_table(workbook(["id", "score"], *rows)).frame.rows() == [
        ("007", "4e-10"),
        ("7", "0.9999999996"),
        ("8", "0.3"),
        ("9", "3"),
    ]
