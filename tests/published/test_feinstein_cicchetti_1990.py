"""Feinstein and Cicchetti (1990), "High agreement but low kappa: I".

Journal of Clinical Epidemiology 43(6), as reprinted in Epidemiology Kept Simple, table 10.6.
"""

import pytest
from pytest import approx

import annotool
from tests.published.tables import from_counts

CELLS = [("yes", "yes"), ("yes", "no"), ("no", "yes"), ("no", "no")]


@pytest.mark.parametrize(
    ("counts", "expected", "kappa", "notices"),
    [((40, 9, 6, 45), 0.5, 0.7, []), ((80, 10, 5, 5), 0.78, 0.32, ["skewed_labels"])],
    ids=["balanced", "skewed"],
)
def test_the_same_agreement_gives_different_kappas(counts, expected, kappa, notices):
    result = annotool.agree(from_counts(dict(zip(CELLS, counts, strict=True))))
    found = result.measures["cohen_kappa"]
    assert (found.observed, found.expected, found.value) == approx(
        (0.85, expected, kappa), abs=5e-3
    )
    assert [notice.code for notice in result.notices] == notices
