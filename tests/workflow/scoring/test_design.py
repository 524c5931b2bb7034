"""Scores follow the gold's design: its labels, groups, weights, splits and votes."""

import pickle

import numpy as np
import polars as pl
import pytest
from pytest import approx

import annotool
from annotool.model.errors import InputError
from annotool.reports.terminal import plain_text
from tests.scores import values

LABELS = np.array(["no", "yes"])


def code_of(call):
    with pytest.raises(InputError) as caught:
        call()
    return caught.value.code


def test_an_answer_outside_the_task_counts_as_missing():
    gold = ["yes", "yes", "no", "no", "no", "no"]
    found = values(gold, ["yes", "yes", "refused", "refused", "refused", "no"])
    assert [found[n] for n in ("f1", "precision", "specificity")] == approx([4 / 7, 0.4, 0.25])
    assert found == values(gold, ["yes", "yes", None, None, None, "no"])


@pytest.mark.parametrize("labels", [None, ["a", "b", "c", "d"]])
def test_one_stray_label_is_no_class_to_average_over(labels):
    gold = list("abc" * 334)[:1000]
    found = values(gold, ["d", *gold[1:]], labels=labels)["macro_f1"]
    assert found == approx(0.999, abs=6e-4)
    assert values(gold, [None, *gold[1:]], labels=labels)["macro_f1"] <= found


def test_a_stray_among_several_labels_is_a_false_alarm():
    found = values([["a"], ["b"]], [["a", "oops"], ["b"]], kind="multilabel")
    assert [found[n] for n in ("macro_f1", "micro_f1", "hamming_loss")] == approx([1, 0.8, 0.25])


def test_the_baseline_gives_the_commonest_label_or_the_median():
    result = annotool.score(list("aaab"), list("abab"))
    assert result.baseline.measures["accuracy"].value == 0.75
    assert "commonest label, 'a'" in result.methods
    ratings = annotool.score([1, 2, 2, 5], [1, 2, 3, 4], kind="rating")
    assert ratings.baseline.measures["mae"].value == 1


def test_documents_are_resampled_and_swapped_whole():
    document = np.arange(200) // 20
    gold = pl.DataFrame({"id": range(200), "label": ["yes", "no"] * 100, "doc_id": document})
    wrong = gold["label"].replace({"yes": "no", "no": "yes"}).to_numpy()
    systems = [dict(enumerate(np.where(document < n, wrong, gold["label"]))) for n in (2, 4)]
    grouped, plain = (annotool.score(gold, *systems, group=group) for group in (None, "none"))
    wide, narrow = (result.systems[0].measures["accuracy"] for result in (grouped, plain))
    assert wide.high - wide.low > 3 * (narrow.high - narrow.low)
    # Two documents differ, so half of all swaps give as large a difference.
    assert grouped.comparisons[0].p == approx(0.5, abs=0.03) and plain.comparisons[0].significant
    assert "10 groups" in grouped.methods and "group:doc_id" in grouped.signature
    assert code_of(lambda: annotool.score(gold, systems[0], group="author")) == "no_such_field"


def answered(project, ids, truth, generator, annotators=("ana", "ben", "cho")):
    frames = [
        pl.DataFrame({"item": ids, "annotator": name, "label": noisy(truth, generator)})
        for name in annotators
    ]
    project.import_data(pl.concat(frames))


def noisy(truth, generator, skill=0.8):
    return LABELS[truth ^ (generator.random(len(truth)) > skill)]


@pytest.fixture
def sampled(project):
    """A balanced sample of 60 common and 60 rare items, from 900 and 100, frozen with splits."""
    ids, generator = [f"i{n}" for n in range(1000)], np.random.default_rng(0)
    fields = {"source": ["common"] * 900 + ["rare"] * 100, "shop": np.arange(1000) % 50}
    project.import_data(pl.DataFrame({"id": ids, "text": ids, **fields}), as_="items")
    project.samples.draw(120, "stratified", by="source", balanced=True, name="first")
    drawn = project.samples.get("first").items
    answered(project, [ids[n] for n in drawn], drawn % 2, generator)
    project.gold.build("unanimous")
    project.gold.freeze("v1", split=(0.5, 0.0, 0.5), group="shop")
    return project


def test_ranks_and_tests_are_weighted_by_the_frozen_design(sampled):
    gold = list(sampled.gold.version("v1"))
    other = {"yes": "no", "no": "yes"}

    def wrong_on(source, step):
        chosen = [item.id for item in gold if item.fields["source"] == source][::step]
        return {item.id: other[item.value] if item.id in chosen else item.value for item in gold}

    systems = wrong_on("common", 2), wrong_on("rare", 1)
    result = sampled.score(*systems, names=["a", "b"], split="all")
    weights = [item.weight for item in gold]
    a, b = (np.average([s[i.id] == i.value for i in gold], weights=weights) for s in systems)
    assert [s.measures["accuracy"].value for s in result.systems] == approx([a, b])
    assert [s.name for s in result.ranked] == ["b", "a"]
    assert result.comparisons[0].difference.value == approx(b - a)
    assert "sampling weights" in result.methods


def test_an_export_scores_as_the_project_does(sampled, tmp_path):
    generator = np.random.default_rng(1)
    said = [
        {f"i{n}": {"yes": p, "no": 1 - p} for n, p in enumerate(generator.random(1000))}
        for _ in range(2)
    ]
    sampled.gold.export("v1", tmp_path / "gold.csv", with_gray=True)
    ours, theirs = (annotool.score(gold, *said) for gold in (sampled, tmp_path / "gold.csv"))
    assert (ours.gold.split, ours.gold.group) == ("test", "shop")
    assert (theirs.gold.split, theirs.gold.groups) == ("test", ours.gold.groups)
    assert ours.systems[0].measures["vote_jensen_shannon"].n > ours.gold.count
    for name, found in ours.systems[0].measures.items():
        again = theirs.systems[0].measures[name]
        assert (again.value, again.n) == (approx(found.value, abs=1e-5), found.n), name
    assert ours.comparisons[0].p == approx(theirs.comparisons[0].p, abs=0.03)
    assert "against the votes" in plain_text(pickle.loads(pickle.dumps(ours)), details=True)


def test_the_test_part_is_the_default(sampled):
    version = sampled.gold.version("v1")
    every = [item.value for item in version]
    counts = [sampled.score(every, split=s, intervals=False).gold.count for s in (None, "all")]
    assert counts == [len(version.gold_items("test")), len(version)]
    on_train = {item.id: item.value for item in version if item.split == "train"}
    assert code_of(lambda: sampled.score(on_train)) == "other_split"


@pytest.mark.parametrize("rule", ["unanimous", "majority", "model"])
def test_one_more_annotator_does_not_differ_from_people(project, rule):
    # Four annotators err on a fifth of the items each, exactly independently.
    ids, truth = [f"i{n}" for n in range(625)], np.arange(625) % 2
    *team, fourth = LABELS[truth ^ (np.indices([5] * 4).reshape(4, -1) == 0)]
    project.import_data(pl.DataFrame({"item": ids, **dict(zip("abc", team, strict=True))}))
    project.gold.build(rule)
    project.gold.freeze("v1")
    systems = (dict(zip(ids, own, strict=True)) for own in (fourth, LABELS[truth]))
    people = project.score(*systems, keep=False).people
    assert people.score.value == approx(0.8**2 + 0.2**2)
    assert [row.difference.value for row in people.systems] == approx([0, 0.8 - 0.68])
    assert [row.significant for row in people.systems] == [False, True]


def test_tie_breaks_stay_out_of_the_comparison_and_batches_are_slices(project):
    ids = list("abcd")
    project.import_data(pl.DataFrame({"id": ids, "text": ids}), as_="items")
    project.setup.add_task("label", "category", labels=["yes", "no"])
    for batch, items in ("pilot", ids[:1]), ("main", ids[1:]):
        project.team.assign(["ana", "ben"], items=items, batch=batch)

    def answer(name, no=""):
        desk = project.desk(name)
        while desk.item is not None:
            desk.answer("no" if desk.item.id in no else "yes")

    answer("ana")
    answer("ben", no="d")
    project.team.ask_again(["cho"])
    answer("cho")
    project.gold.build("majority")
    project.gold.freeze("v1")
    result = project.score(["no", "yes", "yes", "yes"], by="batch")
    assert (result.people.answers, result.people.score.value) == (8, approx(0.75))
    assert [(s.name, s.scores[0].value) for s in result.by.slices] == [("pilot", 0), ("main", 1)]


def test_soft_measures_equal_scipys(project):
    distance = pytest.importorskip("scipy.spatial.distance")
    generator = np.random.default_rng(0)
    ids = [f"i{n}" for n in range(40)]
    answered(project, ids, generator.integers(2, size=40), generator)
    project.gold.build("unanimous")
    project.gold.freeze("v1")
    votes = project.gold.version("v1").votes
    is_yes = np.array(list(votes.values))[votes.value] == "yes"
    share, said = np.bincount(votes.item, is_yes) / 3, generator.random(40)

    def scored(chances):
        system = {i: {"yes": p, "no": 1 - p} for i, p in zip(ids, chances, strict=True)}
        return project.score(system, intervals=False, keep=False).systems[0].measures

    theirs = distance.jensenshannon([share, 1 - share], [said, 1 - said], base=2) ** 2
    assert scored(said)["vote_jensen_shannon"].value == approx(theirs.mean())
    assert scored(share)["vote_calibration_error"].value == approx(0, abs=1e-9)
