"""Real comparisons and rankings, with the figures of their papers and of other libraries."""

import json
from collections import Counter
from xml.etree import ElementTree

import polars as pl
import pytest
from pytest import approx

import annotool

STRENGTHS = {
    "strengths": "bradley_terry_ties_half",
    "strengths_without_ties": "bradley_terry_ties_dropped",
    "expected_wins": "expected_wins",
}


def values(estimates):
    return {name: own["value"] for name, own in estimates.items()}


def expected_in(folder):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    return expected["published"], expected["recomputed_here"]


def check_systems(found, expected):
    assert found["comparisons"] == {"all": expected["comparisons"], "ties": expected["ties"]}
    for ours, theirs in STRENGTHS.items():
        assert values(found[ours]) == approx(expected[theirs], abs=1e-6)


def test_pandalm(shared_data, project):
    folder = shared_data / "agreement/preference-en-pandalm"
    published, expected = expected_in(folder)
    project.import_data(path := folder / "testset-v1.json", kind="preference")
    result = project.agree(intervals=False)
    found = result.to_json()
    names = {
        "alpha": "alpha_nominal",
        "alpha_ordinal": "alpha_ordinal",
        "alpha_both_orders": "alpha_nominal_both_orders",
        "fleiss_kappa": "fleiss_kappa",
    }
    for ours, theirs in names.items():
        assert result.measures[ours].value == approx(expected[theirs], abs=1e-6)
    check_systems(found, expected)
    for pair, kappa in expected["cohen_kappa"].items():
        two = {"kind": "preference", "label_columns": [f"annotator{n}" for n in pair.split("-")]}
        own = annotool.agree(path, intervals=False, **two).measures["cohen_kappa"]
        assert own.value == approx(kappa, abs=1e-6)

    project.gold.build("majority")
    project.gold.freeze("v1")
    codes = {"A = B": "0", "A > B": "1", "B > A": "2"}
    gold = project.gold.version("v1").to_frame()["label"]
    assert Counter(map(codes.get, gold)) == published["label_distribution"]


@pytest.fixture
def appraise(shared_data):
    """The folder, and one row per ranking and output. Systems with one output share a row."""
    folder = shared_data / "agreement/ranking-en-appraise-gec"
    rankings = ElementTree.parse(folder / "judgments.xml").iter("ranking-item")
    rows = [
        (n, ranking.get("src-id"), ranking.get("user"), own.get("system"), int(own.get("rank")))
        for n, ranking in enumerate(rankings)
        for own in ranking
    ]
    table = pl.DataFrame(rows, ["ranking", "source", "annotator", "system", "rank"], orient="row")
    return folder, table.filter(pl.col("annotator") != "admin")


def with_screens(table):
    """An item is a source with one set of outputs."""
    outputs = pl.col("system").sort().str.join("|").over("ranking")
    return table.with_columns(item=pl.format("{} {}", "source", outputs))


def agreement_of(table, path):
    table.select("item", "annotator", "system", "rank").write_csv(path)
    return annotool.agree(path, intervals=False)


def test_grundkiewicz_2015_ranking_of_systems(appraise, tmp_path):
    folder, table = appraise
    published, expected = expected_in(folder)
    # The paper counts every ranking, so a judge's repeat is an item of its own.
    table = with_screens(table)
    again = pl.col("ranking").rank("dense").over("item", "annotator")
    table = table.with_columns(item=pl.format("{} {}", "item", again))
    table = table.with_columns(pl.col("system").str.split(" ")).explode("system")
    found = agreement_of(table, tmp_path / "ranks.csv").to_json()
    check_systems(found, expected)
    assert values(found["expected_wins"]) == approx(published["expected_wins"], abs=5e-4)


def test_grundkiewicz_2015_agreement_on_screens(appraise, tmp_path):
    folder, table = appraise
    expected = expected_in(folder)[1]
    table = with_screens(table)
    first = table.filter(pl.col("ranking") == pl.col("ranking").min().over("item", "annotator"))
    found = agreement_of(first, tmp_path / "ranks.csv").measures
    assert found["kendall_tau"].value == approx(expected["kendall_tau_b"]["mean"], abs=1e-6)
    assert found["kendall_w"].value == approx(expected["kendall_W"]["mean"], abs=1e-6)
    assert found["kendall_w"].n == expected["kendall_W"]["screens"]


def test_grundkiewicz_2015_agreement_on_pairs(appraise, tmp_path):
    """Here a pair of outputs is one unit, on whichever screens it came up."""
    folder, table = appraise
    pairs = table.join(table.select("ranking", other="system", other_rank="rank"), on="ranking")
    pairs = pairs.filter(pl.col("system") < pl.col("other")).sort("ranking")
    pairs = pairs.with_columns(item=pl.format("{} {}|{}", "source", "system", "other"))
    pairs = pairs.unique(["item", "annotator"], keep="first")
    others = pairs.with_columns(system="other", rank="other_rank")
    alpha = agreement_of(pl.concat([pairs, others]), tmp_path / "ranks.csv").measures["alpha"]
    expected = expected_in(folder)[1]["pair_alpha"]
    assert (alpha.value, alpha.n) == approx((expected["alpha"], expected["units"]), abs=1e-6)
