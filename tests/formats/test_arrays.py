import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from annotool.model.errors import InputError
from tests.formats.saved import read, votes

EXPECTED = {("1", "1", "3"), ("1", "2", "7"), ("2", "2", "3")}


@pytest.mark.parametrize(
    "data",
    [
        [[3, 7], [None, 3]],
        [(3.0, "7"), (float("nan"), np.int64(3))],
        [[3, 7], [pd.NA, 3]],
        np.array([[3, 7], [np.nan, 3]], dtype=np.float32),
        np.array([["3", "7"], ["", "3"]]),
        np.ma.masked_equal([[3, 7], [-9, 3]], -9),
    ],
)
def test_every_way_to_say_no_answer(data):
    assert votes(read(data)) == EXPECTED


def test_raters_in_rows_and_a_code_for_missing():
    assert votes(read(np.array([[3, -1], [7, 3]]), raters_in_rows=True, missing=[-1])) == EXPECTED


def test_cells_may_be_sets_of_labels():
    assert votes(read([[{"b", "a"}, []]])) == {("1", "1", ("a", "b")), ("1", "2", ())}


@given(
    arrays(np.int8, (4, 3))
    | arrays(np.uint64, (4, 3), elements=st.integers(0, 2000))
    | arrays(float, (4, 3), elements=st.sampled_from([np.nan, -1, 0, 2, 0.5, 1e6]))
)
def test_each_number_keeps_its_place(cells):
    expected = {
        (str(row + 1), str(column + 1), float(cell))
        for (row, column), cell in np.ndenumerate(cells)
        if cell == cell
    }
    reading = read(cells, kind="rating")
    assert (votes(reading) if reading.answers else set()) == expected


@pytest.mark.parametrize(
    "data", [np.arange(3), [[1, 2], [1]], np.array([[1, np.inf]]), {"a": 1}, 5]
)
def test_what_is_no_table_is_refused(data):
    with pytest.raises(InputError):
        read(data)
