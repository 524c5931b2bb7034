import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.scores import scored, value

GOLD, SAID = [0, 1, 1, 0], [0, 1, 0, None]


@pytest.mark.parametrize(
    "system",
    [
        pd.Series(SAID, dtype="category"),
        pd.Series(SAID, dtype="Int64"),
        pd.Series(SAID, dtype="Float64"),
        pd.Series([False, True, False, None], dtype="boolean"),
        pd.Series(["0", "1", "0", None], dtype="string"),
        pd.Categorical(SAID),
        pl.Series(SAID),
        np.ma.masked_equal([0, 1, 0, 9], 9),
        [0, 1, 0, pd.NA],
        [0, 1, 0, np.float32("nan")],
    ],
)
def test_every_way_of_leaving_a_value_out_is_a_missing_prediction(system):
    found = scored(pd.Series(GOLD, dtype="category"), system)
    assert (found.measures["accuracy"].value, found.counts["missing"]) == (0.5, 1)


@pytest.mark.parametrize("index", [range(4), [7, 3, 9, 5]])
def test_reordered_rows_are_joined_by_their_pandas_index(index):
    gold = pd.Series(list("abcc"), index)
    assert value("accuracy", gold, gold.iloc[::-1]) == 1
    assert value("accuracy", gold.to_frame("label"), gold.iloc[::-1].to_frame("label")) == 1


def test_an_index_that_only_counts_is_no_id():
    gold = pd.Series(list("abc"), [2, 0, 1])
    assert value("accuracy", gold, pd.Series(list("abc"))) == 1


def test_few_short_texts_are_not_taken_for_labels():
    assert scored(["добрый день"], ["добрый день"]).measures["rouge1"].value == 1
    assert scored([""], ["a b c"]).measures["wer"].value is None
