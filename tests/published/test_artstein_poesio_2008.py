"""Artstein and Poesio (2008), "Inter-coder agreement for computational linguistics".

Computational Linguistics 34(4), pages 558 and 568, as transcribed in DKPro Agreement's tests.
"""

import pytest
from pytest import approx

import annotool
from tests.published.tables import from_counts

TWO_LABELS = from_counts(
    {("Stat", "Stat"): 20, ("IReq", "Stat"): 20, ("Stat", "IReq"): 10, ("IReq", "IReq"): 50}
)
THREE_LABELS = from_counts(
    {
        ("Stat", "Stat"): 46,
        ("IReq", "Stat"): 6,
        ("IReq", "IReq"): 32,
        ("IReq", "Chck"): 6,
        ("Chck", "Chck"): 10,
    }
)
DISTANCES = {("Stat", "IReq"): 1, ("Stat", "Chck"): 0.5, ("IReq", "Chck"): 0.5}


@pytest.mark.parametrize(
    ("table", "measure", "printed"),
    [
        (TWO_LABELS, "percent_agreement", 0.7),
        (TWO_LABELS, "brennan_prediger", 0.4),
        (TWO_LABELS, "scott_pi", 0.341),
        (TWO_LABELS, "cohen_kappa", 0.348),
        (THREE_LABELS, "percent_agreement", 0.88),
        (THREE_LABELS, "brennan_prediger", 0.82),
        (THREE_LABELS, "scott_pi", 0.7995),
        (THREE_LABELS, "cohen_kappa", 0.8013),
        (THREE_LABELS, "alpha", 0.8),
    ],
)
def test_coefficients(table, measure, printed):
    found = annotool.agree(table, measures=measure, intervals=False).measures
    assert found[measure].value == approx(printed, abs=1e-3)


def test_weighted_coefficients():
    found = annotool.agree(THREE_LABELS, distances=DISTANCES, intervals=False).measures
    assert found["alpha"].value == approx(0.8156, abs=1e-4)
    assert found["kappa_weighted"].value == approx(0.8163, abs=1e-4)
