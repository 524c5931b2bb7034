import json
import pickle
from collections import Counter

import numpy as np
import polars as pl
import pytest

import annotool
from annotool import AnnotoolError, Project
from annotool.stats.aggregation.beliefs import ClassBelief
from annotool.stats.aggregation.voting import Ballots
from scripts import replay

TOPICS = {"sport": "goal match team score", "food": "soup bread salt oven", "law": "court judge"}


def answers_on_topics(items=300, annotators="A", right=0.75, telling=True, seed=0):
    """Noisy answers on texts of which one word in four tells the topic, and the true topics."""
    random, names = np.random.default_rng(seed), list(TOPICS)
    truth = random.choice(names, items, p=[0.5, 0.42, 0.08]).tolist()
    rows = []
    for item, topic in enumerate(truth):
        told = random.choice(TOPICS[topic if telling else "food"].split(), 2)
        text = " ".join([*told, *(f"w{n}" for n in random.integers(200, size=6))])
        for name in annotators:
            label = topic if random.random() < right else names[random.integers(2)]
            rows.append({"item": str(item), "text": text, "annotator": name, "label": label})
    return pl.DataFrame(rows), dict(zip(map(str, range(items)), truth, strict=True))


def model_gold(project):
    project.gold.build("model", gray_share=0)
    project.gold.freeze("v1")
    return {entry.id: entry.value for entry in project.gold.version("v1")}


def code_of(call):
    with pytest.raises(AnnotoolError) as caught:
        call()
    return caught.value.code


@pytest.mark.parametrize("order", [None, np.array([2, 0, 3, 1])])
def test_the_gain_is_the_expected_fall_in_squared_error(order):
    random = np.random.default_rng(0)
    p = random.dirichlet(np.ones(4), 6).T
    belief = ClassBelief(
        Ballots(np.arange(6), np.zeros(6, int), 6), p.argmax(0), np.arange(4), p, order
    )
    right = (p.max(axis=0).sum() + 3) / (6 + 4)

    def risk(q):
        q = q if order is None else q[order].cumsum(axis=0)
        return (q * (1 - q)).sum(axis=0)

    joints = [p * np.where(np.arange(4) == n, right, (1 - right) / 3)[:, None] for n in range(4)]
    after = sum(joint.sum(axis=0) * risk(joint / joint.sum(axis=0)) for joint in joints)
    assert belief.gain() == pytest.approx(risk(p) - after)


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("category", "x", "y"),
        ("multilabel", ["x"], ["x", "y"]),
        ("rating", 1, 5),
        ("text", "good day", "farewell"),
        ("spans", [(0, 2, "X")], [(3, 5, "Y")]),
    ],
)
def test_unanswered_items_come_before_disputed_ones_in_every_kind(kind, one, other):
    rows = [[one, one], [other, other]] * 10 + [[one, other], [None, None]]
    plan = annotool.plan_batch(rows, 2, kind=kind)
    assert [(r.item, r.purpose) for r in plan.items] == [("22", "independent"), ("21", "tie_break")]
    assert pickle.loads(pickle.dumps(plan)).to_json() == json.loads(json.dumps(plan.to_json()))


@pytest.mark.parametrize("scale", [5, 100])
def test_ratings_far_apart_come_before_neighbours(scale):
    agreed = [[point, point] for point in range(1, scale + 1)] * 5
    plan = annotool.plan_batch([[2, 3], [1, scale], *agreed], 2, kind="rating")
    assert plan.ids == ["2", "1"]


def test_the_random_share_comes_first_and_ignores_the_answers():
    def first_batch(seed):
        labels = np.random.default_rng(seed).choice(["x", "y"], (400, 1), p=[0.8, 0.2])
        return annotool.plan_batch(labels, 50).items

    ours, theirs = first_batch(1), first_batch(2)
    assert [r.purpose for r in ours] == ["independent"] * 40 + ["tie_break"] * 10
    assert [r.item for r in ours[:40]] == [r.item for r in theirs[:40]]


def test_excluded_items_are_passed_over_and_unknown_ones_refused():
    rows = np.array([[1, 1], [1, 0], [0, 0], [np.nan, np.nan]])
    assert annotool.next_items(rows, 9, exclude=[4, "2", 1]) == ["3"]
    assert code_of(lambda: annotool.next_items(rows, 1, exclude=[0])) == "unknown_item"
    assert code_of(lambda: annotool.next_items(rows, -1)) == "bad_count"
    assert (
        code_of(lambda: annotool.plan_batch(rows, 1, annotators="A", assign=True))
        == "needs_project"
    )


def test_the_most_reliable_are_filled_first_within_their_load():
    random = np.random.default_rng(0)
    truth = random.random((300, 1)) < 0.5
    cells = (truth ^ (random.random((300, 4)) > [0.8, 0.8, 0.97, 0.6])).astype(float)
    cells[150:, 2:] = np.nan

    def takers(**options):
        plan = annotool.plan_batch(cells, 30, annotators="1,2,3,4", **options)
        assert all(int(r.item) > 150 for r in plan.items)
        return Counter(r.annotator for r in plan.items)

    assert takers(max_load=25) == {"3": 25, "4": 5}
    assert takers(max_load=10) == {"3": 10, "4": 10}
    assert takers() == {"3": 15, "4": 15}


def test_a_batch_is_handed_out_with_its_purposes_and_can_be_undone(project, tmp_path):
    project.import_data(answers_on_topics(100)[0].drop("text"))
    project.gold.decide("0", "law")
    plan = annotool.plan_batch(project, 50, annotators="a,B,C", assign=True, batch="Next")
    assert [(load.name, load.added) for load in plan.annotators] == [("A", 0), ("B", 25), ("C", 25)]
    again = annotool.plan_batch(project, 99, annotators="B,C,D", max_load=30)
    assert {load.to_do for load in again.annotators} == {30}
    assert not {*plan.ids, "0"} & set(again.ids)
    assert {request.reason for request in again.items} == {"doubt"}
    project.undo(max(operation.id for operation in project.log().operations))
    assert annotool.plan_batch(project, 50, annotators="A,B,C", assign=True).items == plan.items
    for packed in project.team.pack_all(["B", "C"], tmp_path):
        with Project.open(packed.path) as package:
            desk = package.desk(package.package_for)
            while desk.item:
                desk.answer("food")
        project.team.merge(packed.path)
    assert Counter(project.answers().to_frame()["purpose"]) == {"independent": 120, "tie_break": 30}
    assert annotool.agree(project).counts["shared_items"] == 20


def test_the_text_prior_corrects_labels_and_the_card_says_so(project):
    answers, truth = answers_on_topics()
    project.import_data(answers)
    gold = model_gold(project)
    alone = sum(label == truth[item] for item, label in answers["item", "label"].iter_rows())
    assert sum(gold[item] == truth[item] for item in truth) > alone + 10
    assert "Text prior" in project.gold.version("v1").card
    assert {r.item: r.label for r in annotool.plan_batch(project, 300).items} == gold


def test_texts_at_chance_change_nothing(project):
    answers, _ = answers_on_topics(telling=False)
    project.import_data(answers)
    assert model_gold(project) == dict(answers["item", "label"].iter_rows())
    assert "Text prior" not in project.gold.version("v1").card
    assert not annotool.learn(project).helps
    assert code_of(lambda: annotool.learn(project, store=True)) == "text_at_chance"


def test_an_item_learns_nothing_from_its_own_group(project):
    labels = np.random.default_rng(0).choice(["x", "y"], 40)
    rows = [
        {"item": n, "text": f"name{n // 5} w{n}", "annotator": "A", "label": labels[n // 5]}
        for n in range(200)
    ]
    assert annotool.learn(pl.DataFrame(rows)).helps
    assert not annotool.learn(pl.DataFrame(rows).with_columns(document=pl.col("item") // 5)).helps


@pytest.mark.parametrize("kind", ["category", "multilabel"])
def test_learning_finds_mistakes_and_examples_and_stores_predictions(project, kind):
    answers, truth = answers_on_topics(400, right=0.85)
    project.import_data(answers["item", "text"], as_="items")
    project.import_data(answers[:300], kind=kind)
    found = annotool.learn(project, top=6, store=True)
    assert found.label == "law"
    assert [truth[each.item] for each in found.examples] == ["law"] * 6
    assert [each.label != truth[each.item] for each in found.mistakes] == [True] * 6
    stored = project.models.predictions("built-in")
    labels = [stored.values[code] for code in stored.value[300:]]
    assert sum(truth[str(n)] in label for n, label in enumerate(labels, 300)) > 85
    assert len(project.answers()) == 300


def test_the_commands(project, command, tmp_path):
    answers, _ = answers_on_topics(120, right=0.9)
    answers.write_csv(tmp_path / "labels.csv")
    project.import_data(answers)
    listed = json.loads(command("next", tmp_path / "labels.csv", "-n", 40, "--json").stdout)
    assert [each["item"] for each in listed["items"]] == annotool.next_items(project, 40)
    command("next", project.location, "-n", 5, "--assign", status=1)
    command("next", project.location, "-n", 5, "--annotators", "B", "--assign", "--batch", "Two")
    assert [batch.name for batch in project.team.batches()] == ["Two"]
    assert json.loads(command("learn", project.location, "--json").stdout)["label"] == "law"


def test_a_short_replay_beats_the_majority_with_fewer_labels(shared_data):
    answers = replay.read_set(shared_data / "agreement" / "crowd-rte")
    gains = [replay.gains(answers, 5, seed, {"60%": (0.6, False)})["60%"] for seed in range(2)]
    assert np.mean(gains) > 1


def test_the_forecast_is_near_the_changes_that_come():
    batches = pl.DataFrame(replay.forecasts(replay.simulated_team(5, 0), 0, batches=12))
    assert batches["Forecast"].sum() == pytest.approx(batches["Changed"].sum(), rel=0.5)
    assert batches["Advice"][[1, -1]].to_list() == ["Pays", "Stop"]
