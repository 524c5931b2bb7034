import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import annotool
from annotool import AnnotoolError
from annotool.model.sample import METHODS

TOPICS = {
    "latin": ["river boat fish water", "goal match team score", "bread oven flour salt"],
    "chinese": ["河 船 鱼 水", "球 队 赛 分", "面 包 炉 盐"],
    "thai": ["แม่น้ำ เรือใบ ปลาทู น้ำตก", "ประตู แข่งขัน ทีมชาติ คะแนน", "ขนมปัง เตาอบ แป้งสาลี เกลือ"],
}


def texts_on_topics(script="latin"):
    """120, 60 and 20 texts on three topics, without spaces where the script has none."""
    random, gap = np.random.default_rng(0), " " if script == "latin" else ""
    topic = np.repeat([0, 1, 2], [120, 60, 20])
    return [gap.join(random.choice(TOPICS[script][n].split(), 12)) for n in topic], topic


@pytest.fixture
def frame():
    texts, topic = texts_on_topics()
    stars = np.random.default_rng(1).permutation(200)
    ids = [f"{n:03}" for n in range(200)]
    return pl.DataFrame({"id": ids, "text": texts, "topic": topic, "stars": stars})


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_distinct_items_that_depend_on_the_seed_alone(frame, method):
    by = {"by": "topic"} if method == "stratified" else {}
    first, again, other = (annotool.sample(frame, 20, method, seed, **by) for seed in (1, 1, 2))
    assert len(set(first.ids)) == 20
    assert first.ids == again.ids == frame["id"].gather(first.indexes).to_list()
    assert first.ids != other.ids or method == "representative"
    assert json.loads(json.dumps(first.to_json(), allow_nan=False))["population"] == 200
    assert "Drew 20 of 200 items" in str(first)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [["one"], ["same", "same", "same"], ["", "?!", "a b"]])
def test_asking_for_too_many_gives_them_all(method, texts):
    by = {"by": "length"} if method == "stratified" else {}
    result = annotool.sample(texts, 5, method, **by)
    assert [item.text for item in result.items] == texts
    assert "holds them all" in str(result)


def test_systematic_steps_along_a_sorted_field(frame):
    result = annotool.sample(frame, 10, "systematic", by="Stars")
    assert set(np.diff(np.sort(frame["stars"].gather(result.indexes)))) == {20}


def test_strata_ignore_spelling_and_keep_the_items_without_a_value():
    sources = ["Web"] * 30 + ["web "] * 30 + ["news"] * 30 + [None] * 10
    rows = [{"text": f"t{n}", "source": source} for n, source in enumerate(sources)]
    [strata, *_] = annotool.sample(rows, 10, "stratified", by="source").compare().distributions
    assert dict(zip(strata.groups, strata.sample_counts, strict=True)) == {
        "Web": 6,
        "news": 3,
        "(empty)": 1,
    }


def test_a_normal_sample_has_the_wanted_mean_and_sd_or_says_why_not():
    table = pd.DataFrame(
        {"score": [None, None, *np.linspace(0, 100, 5000)], "note": ["x"] + [None] * 5001}
    )
    result = annotool.sample(table, 400, "normal", by="score", mean=30, sd=5)
    drawn = table["score"][result.indexes]
    assert drawn.tolist() == [float(item.get("score")) for item in result.items]
    assert (drawn.mean(), drawn.std()) == pytest.approx((30, 5), abs=0.6)
    assert [notice.code for notice in result.notices] == ["no_number"]
    beyond = annotool.sample(table, 400, "normal", by="score", mean=300, sd=5)
    assert beyond.notices[-1].code == "bell_not_reached"


@pytest.mark.parametrize("script", TOPICS)
def test_a_representative_sample_covers_each_topic_in_proportion(script):
    texts, topic = texts_on_topics(script)
    result = annotool.sample(texts, 10, "representative", clusters=3)
    assert np.bincount(topic[result.indexes]).tolist() == [6, 3, 1]
    assert result.probabilities is None


@pytest.mark.parametrize("name", ["text-en-rte-snow", "text-de-poemo-multilabel"])
def test_on_real_texts_a_representative_sample_is_closer_than_any_random_one(shared_data, name):
    path = shared_data / "agreement" / name / "items.csv"
    vectors = TfidfVectorizer().fit_transform(pl.read_csv(path)["text"])

    def closeness(drawn):
        return np.delete((vectors @ vectors[drawn].T).toarray().max(axis=1), drawn).mean()

    random = np.random.default_rng(0)
    by_chance = [closeness(random.choice(vectors.shape[0], 50, replace=False)) for _ in range(50)]
    assert closeness(annotool.sample(path, 50, "representative").indexes) > max(by_chance)


def test_centroid_leans_the_way_it_is_asked_on_the_users_vectors():
    points = np.random.default_rng(0).normal(size=(2000, 2))
    radius = np.linalg.norm(points, axis=1)
    typical, unusual = (
        annotool.sample(range(2000), 300, "centroid", vectors=points, clusters=1, prefer=prefer)
        for prefer in (None, "unusual")
    )
    assert radius[typical.indexes].mean() + 0.15 < radius.mean()
    assert radius[unusual.indexes].mean() - 0.15 > radius.mean()
    for result in (typical, unusual):
        weighted = np.average(radius[result.indexes], weights=1 / result.probabilities)
        assert weighted == pytest.approx(radius.mean(), abs=0.12)


def test_vectors_come_from_a_field_a_npy_file_or_a_table_by_id(frame, tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 3)).round(3)
    np.save(tmp_path / "v.npy", points)
    pl.DataFrame(points).with_columns(frame["id"]).reverse().write_csv(tmp_path / "v.csv")
    frame = frame.with_columns(embedding=pl.Series(points.tolist()))
    drawn = {
        tuple(annotool.sample(frame, 8, "representative", vectors=vectors).ids)
        for vectors in (points, "embedding", tmp_path / "v.npy", tmp_path / "v.csv")
    }
    assert len(drawn) == 1


def test_a_reservoir_takes_any_iterator():
    result = annotool.sample((f"text {n}" for n in range(25_000)), 3, "reservoir")
    assert result.population == 25_000
    assert [item.text for item in result.items] == [f"text {n}" for n in result.indexes]


def test_an_earlier_sample_and_copies_of_its_texts_can_be_left_out(tmp_path):
    (tmp_path / "all.txt").write_text("a\nb\nA \nc\nc\nd\n")
    (tmp_path / "pilot.txt.gz").write_bytes(gzip.compress(b"a\nb\n"))
    options = {"exclude": tmp_path / "pilot.txt.gz", "method": "reservoir"}
    assert annotool.sample(tmp_path / "all.txt", 9, **options).ids == ["3", "4", "5", "6"]
    assert annotool.sample(tmp_path / "all.txt", 9, distinct=True, **options).ids == ["4", "6"]


@pytest.mark.parametrize(
    ("cell", "message"), [("1,200", "thousands or decimals"), ("few", "'few'")]
)
def test_a_field_that_is_not_plainly_numeric_is_refused(cell, message):
    with pytest.raises(AnnotoolError, match=message):
        annotool.sample([{"views": "30"}, {"views": cell}], 1, "normal", by="views")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "whole number of 1 or more"),
        ({"method": "best"}, "no sampling method 'best'"),
        ({"by": "topic"}, "goes with systematic or stratified"),
        ({"method": "stratified"}, "'topic', 'stars', 'length', 'words'"),
        ({"method": "stratified", "by": "genre"}, "no field 'genre'"),
        ({"method": "normal", "sd": -1}, "0 or more"),
        ({"method": "centroid", "vectors": np.ones((3, 2))}, "3 vectors for 200 items"),
        ({"method": "centroid", "vectors": "topic.npy"}, "no field and no file"),
        ({"name": "pilot"}, "into="),
        ({"exclude": "pilot.csv"}, "no such file"),
    ],
)
def test_a_design_that_cannot_be_drawn_says_why(frame, options, message):
    with pytest.raises(AnnotoolError, match=message):
        annotool.sample(frame, **{"n": 5, **options})
