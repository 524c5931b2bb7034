import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.scores import scored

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
