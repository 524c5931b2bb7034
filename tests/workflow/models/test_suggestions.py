import numpy as np
import polars as pl
import pytest

from annotool import AnnotoolError, Project, Span
from annotool.model.batch import Purpose

IDS = [f"i{n}" for n in range(60)]


@pytest.fixture
def study(project):
    project.import_data(pl.DataFrame({"id": IDS, "text": [f"Text {id}" for id in IDS]}))
    project.setup.add_task("t", "category", labels=["yes", "no"])
    project.models.add(dict.fromkeys(IDS, "yes"), name="m")
    return project


def follow(project, name):
    """Accept each suggestion at once, and slowly say no otherwise. Returns who was assisted."""
    desk, assisted = project.desk(name), []
    while desk.item:
        if desk.suggestions:
            assisted.append(desk.item.id)
        desk.answer(desk.suggestions or "no", seconds=2 if desk.suggestions else 8)
    return assisted


def test_they_are_off_by_default_and_stay_out_of_packages(study, tmp_path):
    assert study.desk("ana").suggestions == {}
    study.team.pack("ana", tmp_path / "ana.annotool")
    with Project.open(tmp_path / "ana.annotool") as package:
        assert not package.models.list().models


def test_a_package_has_the_same_blind_share_and_none_of_its_predictions(study, tmp_path):
    study.models.suggest("m", blind_share=0.5)
    assisted = follow(study, "ana")
    assert 10 < len(assisted) < 50
    study.team.pack("ben", tmp_path / "ben.annotool")
    with Project.open(tmp_path / "ben.annotool") as package:
        assert package.models.list().models[0].predictions == len(assisted)
        assert set(follow(package, "ben")) == set(assisted)
    study.team.merge(tmp_path / "ben.annotool")

    assert study.answers().assisted.sum() == 2 * len(assisted)
    assert study.agree(intervals=False).counts["items"] == len(IDS) - len(assisted)
    assert len({r.answer.prediction_uid for r in study.history(assisted[0])} - {None}) == 1
    study.models.add(dict.fromkeys(IDS, "no"), name="m")
    effect = study.models.effect()
    assert (effect.agreement.assisted.value, effect.agreement.blind.value) == pytest.approx((1, 0))
    assert effect.agreement.change.low > 0.5
    assert effect.seconds.change.value == pytest.approx(-6)


def test_repeats_are_blind_both_times(study):
    study.team.assign(["ana"])
    study.team.repeat(["ana"], 0.3)
    study.models.suggest("m", blind_share=0.05)
    assisted, answers = follow(study, "ana"), study.answers()
    repeated = {IDS[item] for item in answers.item[answers.purposes == Purpose.REPEAT]}
    assert repeated
    assert assisted
    assert not repeated & set(assisted)


def test_an_answer_given_blind_gets_no_suggestion_later(study):
    desk = study.desk("ana")
    desk.answer("no")
    study.models.suggest("m", blind_share=0.05)
    assert desk.is_behind()
    desk = study.desk("ana")
    desk.go_to(0)
    assert desk.suggestions == {}


def test_scores_warn_and_give_the_blind_part(study):
    study.models.suggest("m", blind_share=0.5)
    follow(study, "ana")
    study.gold.build("majority", min_votes=1)
    study.gold.freeze("v1")
    result = study.score("m", dict.fromkeys(IDS, "yes"), dict.fromkeys(IDS, "no"), keep=False)

    by_name, renamed, other = result.systems
    assert by_name.name == "m"
    assert by_name.measures["accuracy"].value > 0.15
    assert by_name.blind["accuracy"].value == renamed.blind["accuracy"].value == 0
    assert other.blind is None
    codes = [notice.code for notice in result.notices]
    assert codes[:2] == ["gold_assisted"] * codes.count("gold_assisted")


def test_an_estimate_uses_only_a_sample_that_the_project_drew(study):
    chosen = pl.DataFrame({"item": IDS[:30], "annotator": "ana", "label": "no"})
    study.import_data(chosen)
    with pytest.raises(AnnotoolError) as caught:
        study.estimate()
    assert caught.value.code == "no_random_sample"
    assert study.estimate(assume_random=True).sampled == 30

    study.samples.draw(20, name="random")
    study.team.assign(["ben"], sample="random")
    follow(study, "ben")
    result = study.estimate("m")
    assert (result.items, result.sampled, result.shares["no"].value) == (60, 20, pytest.approx(1))
    assert "not_sampled" in [notice.code for notice in result.notices]


def test_the_test_takes_spans_and_shows_accuracy_by_confidence(project):
    right, wrong = [Span(0, 4, "P")], [Span(0, 2, "P")]
    project.import_data(pl.DataFrame({"id": IDS, "text": "Anna ran."}))
    project.setup.add_task("t", "spans", labels=["P"])
    cells = {True: '[[0,4,"P"]]', False: '[[0,2,"P"]]'}
    rows = [(id, who, cells[True]) for id in IDS for who in "abc"]
    project.import_data(pl.DataFrame(rows, ["item", "annotator", "label"], orient="row"))
    sure = np.arange(60) < 30
    said = {"id": IDS, "label": [cells[s] for s in sure], "confidence": np.where(sure, 0.9, 0.2)}
    project.models.add(pl.DataFrame(said), name="half")

    half, good, bad = project.judge("half", [right] * 60, [wrong] * 60).models
    assert [m.advantage_probability for m in (half, good, bad)] == [0.5, 1, 0]
    assert [m.passed for m in (half, good, bad)] == [False, True, False]
    assert [band.accuracy.value for band in half.by_confidence] == pytest.approx([1, 0])
