"""Gwet (2014), "Handbook of Inter-Rater Reliability", page 120: four raters, with gaps.

The figures are those of irrCAC 1.4, the author's package, whose chance term counts the item
that has one answer.
"""

import pytest
from pytest import approx

import annotool
from tests.published.tables import from_annotators

RATINGS = from_annotators(
    "1 2 3 3 2 1 4 1 2 . . .",
    "1 2 3 3 2 2 4 1 2 5 . .",
    ". 3 3 3 2 3 4 2 2 5 1 3",
    "1 2 3 3 2 4 4 1 2 5 1 .",
)


@pytest.mark.parametrize(
    ("measure", "printed"),
    [
        ("percent_agreement", 0.81818),
        ("gwet_ac1", 0.77544),
        ("fleiss_kappa", 0.76117),
        ("alpha", 0.74342),
        ("conger_kappa", 0.76282),
        ("brennan_prediger", 0.77273),
    ],
)
def test_coefficients(measure, printed):
    result = annotool.agree(RATINGS, level="nominal", measures=measure, count_singles=True)
    assert result.measures[measure].value == approx(printed, abs=1e-5)
