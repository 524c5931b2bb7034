"""The shortcuts of a large study give what measuring each part from scratch gives."""

import tracemalloc
from dataclasses import asdict

import numpy as np
import pytest
from pytest import approx
from rapidfuzz.distance.Levenshtein import normalized_distance

import annotool
from annotool.model.items import Items
from annotool.stats.agreement import f_measure, pair_tables, span_matches
from annotool.stats.agreement.edit_distance import EditDistance
from annotool.stats.agreement.ratings import Ratings
from annotool.workflow.agreement import annotators, labels, pairs, parts
from tests.projects import answers_of, store, task_of

CHOICES = {
    "category": ["a", "b", "c"],
    "rating": [1, 2, 4, 5],
    "multilabel": [(), ("a",), ("a", "b"), ("b", "c"), ("c",)],
    "text": ["thank you", "thanks to you", "no thank you", "soon"],
    "spans": [
        (),
        ((0, 5, "a"), (0, 5, "b")),
        ((0, 5, "b"), (6, 9, "c")),
        ((0, 9, "a"),),
        ((0, 5, "a"), (6, 9, "a")),
    ],
}


def crowd(kind):
    """40 items by 12 annotators, of whom up to 3 answer each item."""
    generator, table = np.random.default_rng(1), np.full((40, 12), None)
    for row in table:
        for annotator in generator.choice(12, 3):
            row[annotator] = CHOICES[kind][generator.integers(len(CHOICES[kind]))]
    return table


def headline(table, kind):
    name = "f_measure" if kind == "spans" else "alpha"
    result = annotool.agree(table, kind, measures=name, intervals=False)
    found = result.measures[name]
    return found.value, found.n


@pytest.mark.parametrize("kind", CHOICES)
def test_a_crowd_without_each_of_its_annotators(kind):
    table = crowd(kind)
    rows = annotool.agree(table, kind, intervals=False).diagnosis.annotators()["by_annotator"]
    assert len(rows) == 12
    for row in rows:
        rest = np.delete(table, int(row["annotator"]) - 1, axis=1)
        assert (row["without"].value, row["without"].n) == approx(headline(rest, kind))


@pytest.mark.parametrize("kind", CHOICES)
def test_pairs_that_are_measured_together_get_their_own_figures(kind, monkeypatch):
    def figures():
        rows = annotool.agree(crowd(kind), kind, intervals=False).diagnosis.pairs()["by_pair"]
        return [asdict(row[key]) for row in rows for key in list(row)[3:]]

    monkeypatch.setattr(pairs, "_PAIRS_PER_PASS", 7)
    together = figures()
    monkeypatch.setattr(pairs, "_FEW_SHARED", 0)
    assert together == list(map(approx, figures()))


@pytest.mark.parametrize("kind", ["category", "spans"])
def test_merging_a_rare_label_measures_only_its_items(kind):
    codes = np.random.default_rng(1).choice(4, (60, 3), p=[0.05, 0.6, 0.3, 0.05])

    def table(names):
        values = [name if kind == "category" else ((0, 5, name), (6, 9, "b")) for name in names]
        return [[values[code] for code in row] for row in codes]

    diagnosis = annotool.agree(table("abcd"), kind, intervals=False).diagnosis
    rows = diagnosis.confusions()["confused_labels"]
    assert len(rows) > 3
    for row in rows:
        kept, gone = sorted([row["label"], row["other"]], key=lambda name: name != "b")
        merged = table("abcd".replace(gone, kept))
        assert (row["merged"].value, row["merged"].n) == approx(headline(merged, kind))


def test_merged_ratings_take_the_lower_point_even_if_it_is_rarer():
    def result(table):
        return annotool.agree(table, "rating", measures="alpha_interval", intervals=False)

    table = np.array([[1, 2], [2, 2], [2, 2], [3, 4], [4, 4]])
    row = result(table).diagnosis.confusions()["confused_labels"][0]
    merged = result(np.where(table == 2, 1, table)).measures["alpha_interval"]
    assert (row["label"], row["merged"].value) == ("1", approx(merged.value))


def test_merged_labels_make_one_span_of_two_that_differed_only_in_them():
    table = crowd("spans")
    rows = annotool.agree(table, "spans").diagnosis.confusions()["confused_labels"]
    assert {"a", "b"} in [{row["label"], row["other"]} for row in rows]
    for row in rows:
        merged = table.copy()
        for place in zip(*np.nonzero(table), strict=True):
            name = {row["other"]: row["label"]}
            merged[place] = tuple((*span[:2], name.get(span[2], span[2])) for span in table[place])
        assert row["merged"].value == approx(headline(merged, "spans")[0])


@pytest.mark.parametrize(
    ("kind", "measures"), [("multilabel", None), ("spans", "token_f_measure"), ("text", None)]
)
def test_batches_and_threads_change_nothing(kind, measures, project, monkeypatch):
    table = crowd(kind)
    items = Items([str(n) for n in range(40)], [f"{'word' * (n % 3)} a b c d e" for n in range(40)])
    task = task_of(kind=kind, labels="" if kind == "text" else "abc")
    rows = [
        (str(item), f"w{annotator}", value)
        for (item, annotator), value in np.ndenumerate(table)
        if value is not None
    ]
    store(project, answers_of(task, rows, items))
    project.gold.build(rule="majority")

    def everything():
        result = project.agree(intervals=False, details=True, measures=measures)
        clashes = result.diagnosis.confusions().tables.values()
        return result.to_json(), [row.selection.find().tolist() for t in clashes for row in t.rows]

    whole = everything()
    assert "gold" in whole[0]["diagnosis"]["annotators"]["by_annotator"][0]
    monkeypatch.setattr(f_measure, "BATCH_SIZE", 17)
    monkeypatch.setattr(span_matches, "BATCH_SIZE", 60)
    monkeypatch.setattr(labels, "_MARKS_PER_BATCH", 7)
    monkeypatch.setattr(pairs, "_BATCH_SIZE", 30)
    monkeypatch.setattr(parts, "_WORTH_THREADS", 0)
    assert everything() == whole


def test_leaving_out_an_annotator_whose_items_have_no_text(tmp_path):
    rows = [
        f'{item},w{item}{side},"[[0, {end}, ""a""]]",{"one two" if item else ""}'
        for item in range(4)
        for side, end in (("x", 3), ("y", 7))
    ]
    (path := tmp_path / "spans.csv").write_text("\n".join(["item,annotator,label,text", *rows]))
    result = annotool.agree(path, measures="token_f_measure", intervals=False)
    found = result.diagnosis.annotators()["by_annotator"]
    assert [row["without"].value for row in found] == approx([2 / 3] * 8)


def test_an_annotator_who_left_early_widens_the_interval_both_ways():
    generator = np.random.default_rng(1)
    table = generator.integers(4, size=(100, 1)).repeat(5, axis=1).astype(float)
    table[:3, -1], table[3:, -1] = (table[:3, 0] + 1) % 4, np.nan
    result = annotool.agree(table, "category", measures="light_kappa")
    kappa = result.measures["light_kappa"]
    assert kappa.low < kappa.value - 0.1 < kappa.value + 0.1 < kappa.high
    assert "jackknife" in result.methods
    assert any(notice.message.startswith("Some pairs") for notice in result.notices)


def test_gamma_gives_up_on_a_control_item_before_it_pairs_the_spans():
    answers = [[((n % 7, 9, "a"), (10, 12, "b")) for n in range(1500)]]
    tracemalloc.start()
    gamma = annotool.agree(answers, "spans", measures="gamma").measures["gamma"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "out of reach" in gamma.undefined
    assert peak < 50_000_000


def test_only_the_worst_of_a_crowd_are_left_out_in_turn(monkeypatch):
    monkeypatch.setattr(annotators, "_MAX_LEFT_OUT", 5)
    rows = annotool.agree(crowd("category")).diagnosis.annotators()["by_annotator"]
    assert [row["without"] is not None for row in rows] == [True] * 5 + [False] * 7


@pytest.mark.parametrize("kind", CHOICES)
def test_a_crowd_with_too_many_pairs_still_gets_its_diagnosis(kind, monkeypatch):
    monkeypatch.setattr(pair_tables, "MAX_PAIRS_OF_ANSWERS", 60)
    result = annotool.agree(crowd(kind), kind, intervals=False, details=True)
    assert result.to_json()["counts"]["items"] == 40
    assert result.diagnosis.pairs().tables["by_pair"].rows


def test_a_pooled_f_measure_needs_no_list_of_pairs():
    ratings = Ratings.of([[c and int(c == "a") for c in row] for row in crowd("category")])
    tables = pair_tables.PairTables.of(ratings).pooled()
    from_pairs = f_measure.f_measure(tables, np.array([0, 1]), np.minimum)
    assert f_measure.pooled_f_measure(ratings, 3).estimate() == from_pairs.estimate()


def test_long_texts_are_as_far_apart_as_short_ones_would_be():
    words = np.random.default_rng(1).choice(["třída", "你好", "x", "😀"], (3, 400))
    words[1, 20:] = words[0, 20:]
    texts, every = list(map(" ".join, words)), np.arange(3)
    distance = EditDistance(texts, Ratings.of([[0, 1], [2, None]]), seed=0)
    expected = [[normalized_distance(one, other) for other in texts] for one in texts]
    assert distance.table(every).tolist() == expected
    assert distance.between_answers(every * 0, every).tolist() == expected[0]
    # The first pairs are far closer than the others.
    second = every.repeat(10)
    assert distance.between(second * 0, second).tolist() == np.repeat(expected[0], 10).tolist()


def test_the_headline_is_reported_before_the_other_measures_are_done():
    stages = []
    table = [["x", "x"], ["x", "y"], ["y", "y"], ["y", "y"]]
    annotool.agree(table, intervals=False, progress=lambda stage, *_: stages.append(stage))
    assert "Krippendorff's alpha: 0.533. Measuring Cohen's kappa" in stages
