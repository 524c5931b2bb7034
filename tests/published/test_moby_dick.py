"""Melville's Moby-Dick against nltk's collocations."""

import json

import pytest

from annotool.model.collocation import PairQuery
from annotool.workflow.corpus import describe, load_corpus


@pytest.fixture(scope="module")
def novel(shared_data):
    return load_corpus(shared_data / "scoring" / "text-moby-dick-en" / "corpus.txt")


@pytest.fixture(scope="module")
def expected(shared_data):
    return json.loads(
        (shared_data / "scoring" / "text-moby-dick-en" / "expected.json").read_bytes()
    )


def assert_scores(pairs, rows):
    for pair, row in zip(pairs, rows, strict=True):
        scores = {name: row[name] for name in ("t", "mi", "dice", "logdice") if name in row}
        assert pair.count == row["f_xy"]
        assert {name: getattr(pair, name) for name in scores} == pytest.approx(scores, abs=1e-9)


def test_the_counts_and_the_entropy(novel, expected):
    result = describe(novel, PairQuery())
    assert result.counts == {"items": 1, "tokens": expected["tokens"], "types": expected["types"]}
    assert result.measures["entropy"].value == pytest.approx(
        expected["unigram_entropy_bits"], abs=1e-9
    )
    assert result.measures["perplexity"].value == pytest.approx(
        expected["unigram_perplexity"], rel=1e-9
    )
    assert result.pairs.found == expected["bigrams_at_least_5"]


@pytest.mark.parametrize("sort", ["t", "mi", "logdice"])
def test_the_top_pairs(novel, expected, sort):
    rows = expected["top"][sort]
    pairs = novel.collocations(PairQuery(sort, top=len(rows))).pairs
    assert [" ".join(pair.words) for pair in pairs] == [row["bigram"] for row in rows]
    assert_scores(pairs, rows)


@pytest.mark.parametrize("node", ["whale", "captain"])
def test_the_words_within_five_of_a_node(novel, expected, node):
    rows = expected["window_5L_5R_NOT_from_a_reference_tool"][node]
    query = PairQuery(top=len(rows), window=5, node=node)
    pairs = novel.collocations(query).pairs
    assert [pair.words for pair in pairs] == [(node, row["collocate"]) for row in rows]
    # The table has t and MI for neighbours, and chance gives ten times as many pairs here.
    by_chance = [10 * row["f_xy"] / 2 ** row["mi"] for row in rows]
    for pair, row, chance in zip(pairs, rows, by_chance, strict=True):
        assert (pair.count, pair.logdice) == (row["f_xy"], pytest.approx(row["logdice"]))
        assert pair.t == pytest.approx((pair.count - chance) / pair.count**0.5, abs=1e-3)
        assert 2**pair.mi == pytest.approx(pair.count / chance, rel=1e-4)
    assert len(novel.contexts(query, *pairs[0].words)) == pairs[0].count
