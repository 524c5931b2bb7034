"""The tables of the papers that define each coefficient, with the figures printed there."""

import json

import pytest
from pytest import approx

import annotool


@pytest.fixture
def table(shared_data):
    """The folder's published figures, and a function that measures one of its files."""

    def open_table(name):
        folder = shared_data / "agreement" / name
        published = json.loads((folder / "expected.json").read_text("utf-8"))["published"]

        def measure(file="ratings.csv", **options):
            return annotool.agree(folder / file, **{"measures": "all"} | options)

        return published, measure

    return open_table


@pytest.mark.parametrize("file", ["example1.csv", "example2.csv"])
def test_artstein_and_poesio_2008(table, file):
    published, measure = table("table-artstein-poesio2008")
    printed, found = published[file], measure(file).measures
    assert found["percent_agreement"].value == approx(printed["observed"])
    assert found["brennan_prediger"].value == approx(printed["S"])
    assert found["scott_pi"].value == approx(printed["scott_pi"], abs=1e-3)
    assert found["cohen_kappa"].value == approx(printed["cohen_kappa"], abs=1e-3)


def test_artstein_and_poesio_2008_with_distances(table):
    published, measure = table("table-artstein-poesio2008")
    printed = published["example2.csv"]
    distances = {tuple(pair.split("-")): far for pair, far in printed["distances"].items()}
    found = measure("example2.csv", distances=distances).measures
    assert measure("example2.csv").measures["alpha"].value == approx(printed["alpha"], abs=1e-3)
    assert found["alpha"].value == approx(printed["alpha_weighted"], abs=1e-4)
    assert found["kappa_weighted"].value == approx(printed["kappa_weighted"], abs=1e-4)


@pytest.mark.parametrize(
    ("file", "notices"), [("balanced.csv", []), ("skewed.csv", ["skewed_labels"])]
)
def test_feinstein_and_cicchetti_1990(table, file, notices):
    published, measure = table("table-feinstein-cicchetti1990")
    result = measure(file)
    kappa, printed = result.measures["cohen_kappa"], published[file]
    assert (kappa.value, kappa.observed, kappa.expected) == approx(
        (printed["cohen_kappa"], printed["observed"], printed["expected"]), abs=5e-3
    )
    assert [notice.code for notice in result.notices] == notices


def test_fleiss_1971(table):
    published, measure = table("table-fleiss1971")
    result = measure()
    kappa = result.measures["fleiss_kappa"]
    assert (kappa.value, kappa.observed, kappa.expected) == approx(
        (published["fleiss_kappa"], published["observed"], published["expected"]), abs=1e-3
    )
    rows = result.diagnosis.labels()["by_label"]
    by_label = {row["label"]: row["fleiss_kappa"].value for row in rows}
    assert by_label == approx(published["by_category"], abs=5e-3)


def test_gwet_four_raters_with_missing_answers(table):
    published, measure = table("table-gwet-raw4raters")
    found = measure().measures
    del published["seen_in"]
    for name, printed in published.items():
        assert found[name.removeprefix("krippendorff_")].value == approx(printed["value"], abs=1e-5)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
def test_krippendorff_2011(table, level):
    published, measure = table("table-krippendorff2011")
    alpha = measure(level=level).measures["alpha"]
    assert (alpha.value, alpha.n) == approx((published["alpha"][level], 11), abs=5e-4)


def test_shrout_and_fleiss_1979(table):
    published, measure = table("table-shrout-fleiss1979")
    found = measure(level="interval").measures
    for name, printed in published["icc"].items():
        icc = found[name.lower()]
        assert (icc.value, icc.low, icc.high) == approx(
            (printed, *published["ci95"][name]), abs=5e-3
        )


def test_snow_2008_textual_entailment(shared_data):
    found = annotool.agree(shared_data / "agreement/text-en-rte-snow/labels.csv").measures
    kappa = found["fleiss_kappa"]
    assert (kappa.observed, kappa.expected, kappa.value, found["alpha"].value) == approx(
        (0.628694, 0.510549, 0.241384, 0.241479), abs=1e-6
    )


def test_bratiaa_example_project(table, shared_data):
    published, _ = table("spans-es-brat-bratiaa")
    result = annotool.agree(shared_data / "agreement/spans-es-brat-bratiaa", intervals=False)
    assert result.measures["f_measure"].value == approx(0.89035, abs=1e-5)
    by_label = {
        row["label"]: row["f_measure"].value for row in result.diagnosis.labels()["by_label"]
    }
    assert by_label == approx(published["instance_by_label"], abs=5e-4)
    # bratiaa counts punctuation as tokens, and we do not.
    token_f = result.measures["token_f_measure"].value
    assert token_f == approx(published["token_mean_pairwise_F1"], abs=0.01)
