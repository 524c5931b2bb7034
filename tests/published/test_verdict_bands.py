"""The words for a coefficient, on both sides of every threshold.

Krippendorff (2004), "Content Analysis"; Landis and Koch (1977), "The measurement of observer
agreement for categorical data", whose bands have two decimals; Koo and Li (2016), "A guideline of
selecting and reporting intraclass correlation coefficients for reliability research".
"""

from dataclasses import replace

import pytest

import annotool

BANDS = {
    "alpha": {
        "too low to rely on": (-1, 0.666),
        "fit for tentative conclusions": (0.667, 0.799),
        "reliable": (0.8, 1),
    },
    "cohen_kappa": {
        "poor": (-1, -0.01),
        "slight": (0, 0.204),
        "fair": (0.206, 0.404),
        "moderate": (0.406, 0.604),
        "substantial": (0.606, 0.804),
        "almost perfect": (0.806, 1),
    },
    "icc2": {
        "poor": (-1, 0.499),
        "moderate": (0.5, 0.749),
        "good": (0.75, 0.899),
        "excellent": (0.901, 1),
    },
}


def verdict(measure, **figures):
    ratings = [[1, 1], [2, 3], [3, 3], [1, 2]]
    result = annotool.agree(ratings, level="ordinal", measures=measure, intervals=False)
    return replace(result, measures={measure: replace(result.measures[measure], **figures)}).reading


@pytest.mark.parametrize(
    ("measure", "word", "value"),
    [
        (measure, word, value)
        for measure, bands in BANDS.items()
        for word, ends in bands.items()
        for value in ends
    ],
)
def test_both_ends_of_each_band(measure, word, value):
    assert verdict(measure, value=value).endswith(f" is {word}.")


def test_an_interval_across_bands_names_both():
    assert "from “fair” to “substantial”" in verdict("cohen_kappa", value=0.5, low=0.3, high=0.7)
    assert "interval" not in verdict("cohen_kappa", value=0.5, low=0.45, high=0.55)


def test_a_measure_that_ignores_chance_gets_no_band():
    assert "no agreed scale" in verdict("percent_agreement", value=0.9)
