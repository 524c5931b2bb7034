"""Real data sets, with the agreement that their sources give."""

import json

import polars as pl
from pytest import approx

import annotool


def test_snow_2008_textual_entailment(shared_data):
    found = annotool.agree(shared_data / "agreement/text-en-rte-snow/labels.csv").measures
    kappa = found["fleiss_kappa"]
    assert (kappa.observed, kappa.expected, kappa.value, found["alpha"].value) == approx(
        (0.628694, 0.510549, 0.241384, 0.241479), abs=1e-6
    )


def test_bratiaa_example_project(shared_data):
    folder = shared_data / "agreement/spans-es-brat-bratiaa"
    published = json.loads((folder / "expected.json").read_text("utf-8"))["published"]
    result = annotool.agree(folder, intervals=False)
    assert result.measures["f_measure"].value == approx(0.89035, abs=1e-5)
    by_label = {
        row["label"]: row["f_measure"].value for row in result.diagnosis.labels()["by_label"]
    }
    assert by_label == approx(published["instance_by_label"], abs=5e-4)
    # bratiaa counts punctuation as tokens, and we do not.
    token_f = result.measures["token_f_measure"].value
    assert token_f == approx(published["token_mean_pairwise_F1"], abs=0.01)


def test_poemo_lines_are_resampled_by_poem(shared_data):
    folder = shared_data / "agreement/text-de-poemo-multilabel"
    lines = (folder / "poemo.german.emotion.withoutgold.tsv").read_text("utf-8").split("\n")
    titles = [n for n, line in enumerate(lines, 1) if line.strip() and "\t" not in line.strip()]
    table = pl.read_csv(folder / "labels.csv")
    table = table.with_columns(poem=pl.Series(titles).search_sorted(table["item"]))
    alpha = annotool.agree(table, measures="alpha").measures["alpha"]
    assert (alpha.low, alpha.high) == approx((0.590, 0.675), abs=0.01)
