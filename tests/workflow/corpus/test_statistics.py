import json
import math

import numpy as np
import pandas as pd
import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

import annotool
from annotool import AnnotoolError
from annotool.formats import limits
from annotool.model.items import Items
from annotool.workflow.corpus import model_perplexity
from tests.projects import answers_of, store, task_of

CONLL = "The DT O\nold JJ O\nman NN O\n\nThe DT O\nold NN O\nman VB B-VP\nboats NNS O\n"


def counts_of(source, **options):
    result = annotool.corpus(source, min_count=1, top=1000, **options)
    return {" ".join(pair.words): pair.count for pair in result.collocations}


def values_of(result):
    return {name: estimate.value for name, estimate in result.measures.items()}


def test_the_scores_equal_nltks():
    words = [f"w{n}" for n in np.random.default_rng(0).zipf(1.5, 3000) % 50]
    finder = BigramCollocationFinder.from_words(words)
    pairs = annotool.corpus([" ".join(words)], min_count=1, top=10_000).collocations
    for ours, peer in {"t": "student_t", "mi": "pmi", "dice": "dice"}.items():
        expected = dict(finder.score_ngrams(getattr(BigramAssocMeasures, peer)))
        assert {p.words: getattr(p, ours) for p in pairs} == pytest.approx(expected, abs=1e-9)


def test_pairs_never_cross_items_and_a_text_file_is_one_item(tmp_path):
    assert counts_of(["a b", "c"]) == {"a b": 1}
    (tmp_path / "a.txt").write_text("a b\nc\n")
    assert counts_of(tmp_path / "a.txt") == {"a b": 1, "b c": 1}
    assert counts_of(tmp_path / "a.txt", text_unit="line") == {"a b": 1}


def test_a_text_too_long_for_a_project_is_still_a_corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FIELD_CHARACTERS", 100)
    (tmp_path / "a.txt").write_text("long words " * 2000)
    assert counts_of(tmp_path / "a.txt") == {"long words": 2000, "words long": 1999}


def test_a_window_is_ordered_but_a_node_looks_both_ways():
    assert counts_of(["a b c"], window=2) == {"a b": 1, "a c": 1, "b c": 1}
    assert counts_of(["a b a c"], node="B") == {"b a": 2}
    assert counts_of(["a b"], node="absent") == {}


def test_token_information_by_hand():
    values = values_of(annotool.corpus(pd.Series(["a b", "a c", "d d", "d d"])))
    assert 0 < values.pop("shuffled_mutual_information") < 1.5
    assert values == pytest.approx(
        {
            "entropy": 1.75,
            "perplexity": 2**1.75,
            "conditional_entropy": 0.5,
            "mutual_information": 1,
        }
    )


def test_without_pairs_their_measures_are_undefined():
    result = annotool.corpus(["one", "two"])
    assert result.measures["mutual_information"].undefined == "No item has two words."
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["collocations"] == []


def test_contexts_quote_the_untouched_text():
    result = annotool.corpus(["😀 Le CAFE\u0301, noir.", "thé", "我爱北京"], window=2)
    [use] = result.contexts("le", "noir")
    assert (use.item, use.before, use.pair, use.after) == ("1", "😀", "Le CAFE\u0301, noir", ".")
    assert [use.before for use in result.contexts("北", "京")] == ["我爱"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", CONLL),
        ("a.txt", CONLL),
        ("a.csv", "text\nThe/DT old/JJ man/NN\nThe/DT old/NN man/VB boats/NNS\n"),
    ],
)
def test_a_pattern_counts_only_the_uses_so_tagged(tmp_path, name, content):
    path = tmp_path / name
    path.write_text(content)
    assert counts_of(path, pattern="jj NN*") == {"old man": 1}
    assert counts_of(path, pattern=["JJ NN", "NN VB"]) == {"old man": 2}
    assert [use.item for use in annotool.corpus(path, pattern="NN VB").contexts("old", "man")] == [
        "2"
    ]
    with pytest.raises(AnnotoolError, match="They are 'DT', 'JJ'"):
        annotool.corpus(path, pattern="ADJ NOUN")


@pytest.fixture
def labelled(project):
    """Texts with "refund" are billing, those with "brake" bike, and those with "maybe" split."""
    kinds = [
        ("refund", "billing", "billing"),
        ("brake", "bike", "bike"),
        ("maybe", "bike", "billing"),
    ]
    ids = [str(n) for n in range(30)]
    texts = [f"the {kinds[n % 3][0]} w{n}" for n in range(30)]
    rows = [(ids[n], who, kinds[n % 3][1 + k]) for n in range(30) for k, who in enumerate("ab")]
    items = Items(ids, texts, {"desk": [kinds[n % 3][0] for n in range(30)]})
    store(project, answers_of(task_of(labels=["billing", "bike"]), rows, items))
    return project


def test_the_words_tied_to_labels_and_to_disagreement(labelled):
    result = annotool.corpus(labelled.location)
    words = {group.label: [word.word for word in group.words] for group in result.words_by_label}
    assert words == {"billing": ["refund"], "bike": ["brake"]}
    [maybe] = result.disagreement.words
    assert (maybe.word, maybe.inside, maybe.outside) == ("maybe", 10, 0)
    assert maybe.selection.find().tolist() == list(range(2, 30, 3))


def test_label_information_by_hand(labelled):
    result = annotool.corpus(labelled)
    assert (values_of(result)["label_entropy"], values_of(result)["label_perplexity"]) == (1, 2)
    given = {row.given: row.conditional_entropy for row in result.label_information}
    expected = {"the item": 1 / 3, "the annotator": math.log2(3) - 2 / 3, "the field desk": 1 / 3}
    assert given == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "labels", "value", "described"),
    [
        ("multilabel", "xy", lambda n: list("xy"[: n % 3]), True),
        ("rating", "", lambda n: n / 7, True),
        ("rating", "", lambda n: n % 3, True),
        ("spans", "x", lambda n: [(0, 1, "x")] * (n % 2), True),
        ("text", "", lambda n: f"answer {n}", False),
    ],
)
def test_every_kind_of_answer_can_be_described(project, kind, labels, value, described):
    items = Items([str(n) for n in range(20)], [f"a w{n % 3}" for n in range(20)])
    rows = [(str(n), who, value(n + (who == "b" and n < 5))) for n in range(20) for who in "ab"]
    store(project, answers_of(task_of(kind, labels), rows, items))
    result = annotool.corpus(project)
    assert bool(result.words_by_label) == ("label_entropy" in result.measures) == described
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["disagreement"]["items"] == 5


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "-1\n-2\n\n-3\n"),
        ("a.txt", "-1 -2\n-3\n"),
        ("a.txt", "token logprob\n<s> None\nthe -1\n-7 -2\n, -3\n"),
        ("a.csv", "-1\n-2\n-3\n"),
        ("a.csv", "Log prob;token\n-1,0;a\n-2,0;b\n-3,0;c\n"),
        ("a.jsonl", '{"tokens": ["a"], "token_logprobs": [null, -1]}\n{"logprobs": [-2, -3]}\n'),
        ("a.json", "[-1, -2, -3]"),
        (
            "a.json",
            '{"choices": [{"logprobs": {"content": [{"logprob": -1}, '
            '{"logprob": -3, "top_logprobs": [{"logprob": -9}]}]}}]}',
        ),
    ],
)
def test_a_models_perplexity_from_each_layout(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    values = values_of(annotool.corpus(tmp_path / name, logprobs=True))
    assert values == pytest.approx({"cross_entropy": 2 / math.log(2), "perplexity": math.e**2})


def test_other_bases_and_tokens_that_are_impossible_or_unscored():
    assert "1 token with no" in model_perplexity([None, -1]).notices[0].message
    assert values_of(model_perplexity([-1, -3], log_base=10))["perplexity"] == pytest.approx(100)
    assert "probability of 0" in model_perplexity([-1, -math.inf]).measures["perplexity"].undefined


def test_probabilities_are_not_taken_for_their_logarithms(tmp_path):
    (tmp_path / "a.txt").write_text("a -1\nb 0.4\n")
    with pytest.raises(AnnotoolError, match=r"a\.txt, line 2: '0\.4' is not a log-probability"):
        model_perplexity(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["?!"], {}, "no words"),
        (["a b"], {"sort": "best"}, "cannot be sorted by 'best'"),
        (["a b"], {"window": 0}, "from 1 to 20"),
        (["a b"], {"node": "don't"}, "not one token, but 'don', 't'"),
        (["a b"], {"pattern": "ADJ NOUN"}, "needs tagged texts"),
        (["a b"], {"context": "a"}, "pair of words"),
    ],
)
def test_what_cannot_be_counted_says_why(texts, options, message):
    with pytest.raises(AnnotoolError, match=message):
        annotool.corpus(texts, **options)


def test_texts_may_come_in_an_array_or_an_iterator_and_with_gaps():
    for texts in (np.array(["a b", "b c"]), iter(["a b", "b c"]), ["a b", None, np.nan, "b c"]):
        assert annotool.corpus(texts).measures["entropy"].value == 1.5


def test_files_may_come_in_a_list_or_an_iterator(tmp_path):
    for name, text in ("one.txt", "a b"), ("two.txt", "b c"):
        (tmp_path / name).write_text(text)
    for files in (tmp_path.glob("*.txt"), list(map(str, tmp_path.glob("*.txt")))):
        found = annotool.corpus(files, measures="entropy, perplexity")
        assert (found.counts["items"], found.measures["entropy"].value) == (2, 1.5)
