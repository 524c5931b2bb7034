"""Krippendorff (2011), "Computing Krippendorff's alpha-reliability": four observers, with gaps.

The figures are as transcribed in the krippendorff package and in DKPro Agreement's tests.
"""

import pytest
from pytest import approx

import annotool
from tests.published.tables import from_annotators

RATINGS = from_annotators(
    "1 2 3 3 2 1 4 1 2 . . .",
    "1 2 3 3 2 2 4 1 2 5 . 3",
    ". 3 3 3 2 3 4 2 2 5 1 .",
    "1 2 3 3 2 4 4 1 2 5 1 .",
)


@pytest.mark.parametrize(
    ("level", "printed"),
    [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)],
)
def test_alpha(level, printed):
    alpha = annotool.agree(RATINGS, level=level, intervals=False).measures["alpha"]
    assert (alpha.value, alpha.n) == approx((printed, 11), abs=5e-4)
