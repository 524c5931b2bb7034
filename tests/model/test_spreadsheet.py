import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotool.formats.tables.csv import unescaped
from annotool.model.spreadsheet import escape


@pytest.mark.parametrize("cell", ["=A1", "+1+1", "-1-1", "@SUM(1)", "\tx", " =1", "-1\n=2", "＝1"])
def test_a_formula_gets_an_apostrophe(cell):
    assert escape(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1", "+0.5", "-1,5", "-2e-3", "a=b", "'tis", ""])
def test_numbers_and_words_stay_as_they_are(cell):
    assert escape(cell) == cell


@given(st.text("'=-1 a\t\n", max_size=5))
def test_every_cell_reads_back(cell):
    assert unescaped(pl.DataFrame({"cell": [escape(cell)]})).item() == cell
