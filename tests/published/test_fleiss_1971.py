"""Fleiss (1971), "Measuring nominal scale agreement among many raters".

Psychological Bulletin 76(5), as transcribed in DKPro Agreement's tests.
"""

import pytest
from pytest import approx

import annotool

KAPPAS = {
    "Depression": 0.248,
    "Personality disorder": 0.248,
    "Schizophrenia": 0.517,
    "Neurosis": 0.47,
    "Other": 0.565,
}
# For each of 30 patients, how many of six psychiatrists gave each of those diagnoses.
COUNTS = """
    00060 03003 01401 00006 03030 20400 00402 20310 20040 00006
    10050 11040 03300 10050 02031 00501 30012 51000 02040 10203
    00006 01050 02013 20040 10041 05010 40002 02040 10500 00006
"""


@pytest.fixture(scope="module")
def result():
    patients = [
        [label for label, count in zip(KAPPAS, row, strict=True) for _ in range(int(count))]
        for row in COUNTS.split()
    ]
    return annotool.agree(patients, intervals=False)


def test_kappa(result):
    kappa = result.measures["fleiss_kappa"]
    assert (kappa.observed, kappa.expected, kappa.value) == approx((0.5556, 0.2201, 0.43), abs=1e-3)


def test_kappa_of_each_diagnosis(result):
    rows = result.diagnosis.labels()["by_label"]
    assert {row["label"]: row["fleiss_kappa"].value for row in rows} == approx(KAPPAS, abs=5e-3)
