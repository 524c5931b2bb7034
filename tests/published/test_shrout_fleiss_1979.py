"""Shrout and Fleiss (1979), "Intraclass correlations: uses in assessing rater reliability".

Psychological Bulletin 86(2): six targets and four judges. The table and the figures, with their
intervals, are as R's psych::ICC gives them.
"""

import pytest
from pytest import approx

import annotool
from tests.published.tables import from_annotators

RATINGS = from_annotators("9 6 8 7 10 6", "2 1 4 1 5 2", "5 3 6 2 6 4", "8 2 8 6 9 7")


@pytest.mark.parametrize(
    ("measure", "printed"),
    [
        ("icc1", (0.17, -0.133, 0.72)),
        ("icc2", (0.29, 0.019, 0.76)),
        ("icc3", (0.71, 0.342, 0.95)),
        ("icc1k", (0.44, -0.884, 0.91)),
        ("icc2k", (0.62, 0.071, 0.93)),
        ("icc3k", (0.91, 0.676, 0.99)),
    ],
)
def test_correlations_and_their_intervals(measure, printed):
    found = annotool.agree(RATINGS, level="interval", measures=measure).measures[measure]
    assert (found.value, found.low, found.high) == approx(printed, abs=5e-3)
