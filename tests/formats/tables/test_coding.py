import numpy as np
import polars as pl
import pytest

from annotool.formats.tables.coding import coded
from annotool.model.arrays import MISSING

RNG = np.random.default_rng(0)
FEW = RNG.choice(np.array(["a", "b", " b", None]), 3_000).tolist()
COLUMNS = {
    "few values": FEW,
    "a late newcomer": [*FEW, "z"],
    "runs": [None, *np.repeat(RNG.integers(400, size=600), 5).astype(str).tolist()],
    "many values": RNG.integers(2_000, size=3_000).astype(str).tolist(),
    "nothing": [None] * 3_000,
}


@pytest.mark.parametrize("name", COLUMNS)
def test_codes_follow_the_order_of_appearance(name):
    cells = [cell and cell.strip() for cell in COLUMNS[name]]
    expected = {cell: code for code, cell in enumerate(dict.fromkeys(filter(None, cells)))}
    values, codes = coded(pl.Series(COLUMNS[name], dtype=pl.String), strip=True)
    assert values.to_list() == list(expected)
    assert codes.tolist() == [expected.get(cell, MISSING) for cell in cells]
