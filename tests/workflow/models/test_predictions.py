import json

import numpy as np
import polars as pl
import pytest

from annotool import AnnotoolError, Project, Span, estimate

TEXTS = ["Ann is here.", "Bob left.", "It rains.", "All good."]


def set_up(project, kind="category", **task):
    project.import_data(pl.DataFrame({"id": list("abcd"), "text": TEXTS}))
    project.setup.add_task("t", kind, **task)
    return project


@pytest.fixture
def tone(project):
    return set_up(project, labels=["good", "bad", "mixed"])


def said(project, name="m"):
    found = project.models.predictions(name)
    return [None if code < 0 else found.values[code] for code in found.value]


def code_of(call):
    with pytest.raises(AnnotoolError) as caught:
        call()
    return caught.value.code


def test_off_list_answers_are_counted_and_never_become_labels(tone, tmp_path, command):
    path = tmp_path / "m.csv"
    path.write_text("id,label,confidence\nb,BAD,0.7\na,good,0.9\nc,I cannot say,0.1\nz,good,1\n")
    done = json.loads(
        command("import", tone.location, path, "--as", "predictions", "--json").stdout
    )

    assert (done["models"][0]["predictions"], done["models"][0]["off_list"]) == (2, 1)
    assert {"off_list", "extra_predictions"} <= {notice["code"] for notice in done["notices"]}
    assert said(tone) == ["good", "bad", None, None]
    assert tone.models.predictions("m").confidence[:2].tolist() == [0.9, 0.7]
    assert tone.task().label_names == ("good", "bad", "mixed")
    assert (tone.annotators, len(tone.answers())) == ([], 0)


def test_probabilities_give_the_answer_and_follow_a_merge_of_labels(tone):
    frame = pl.DataFrame(
        {"id": ["a", "b"], "good": [0.5, 0.1], "bad": [0.2, 0.7], "mixed": [0.3, 0.2]}
    )
    tone.import_data(frame, as_="predictions", name="m")
    assert said(tone) == ["good", "bad", None, None]
    assert tone.models.predictions("m").confidence[:2].tolist() == [0.5, 0.7]

    tone.setup.merge_labels(None, "mixed", "bad")
    found = tone.models.predictions("m")
    assert (found.labels, found.scores[1].round(6).tolist()) == (["good", "bad"], [0.1, 0.9])


@pytest.mark.parametrize(
    ("kind", "task", "given", "expected"),
    [
        ("rating", {"scale": (1, 5)}, ["3.5", "7", "no idea", "2"], [3.5, None, None, 2]),
        (
            "rating",
            {"labels": ["low", "high"]},
            ["low", "2", "High", None],
            ["low", None, "high", None],
        ),
        (
            "multilabel",
            {"labels": ["x", "y"]},
            ["x|y", "z|x", "[]", "y"],
            [("x", "y"), None, (), ("y",)],
        ),
        ("text", {}, ["one", "two", "three", "four"], ["one", "two", "three", "four"]),
        (
            "spans",
            {"labels": ["P"]},
            ['[[0,3,"P"]]', '[[0,99,"P"]]', "Sorry!", '[[0,3,"Q"]]'],
            [(Span(0, 3, "P"),), None, None, None],
        ),
    ],
)
def test_every_kind_keeps_only_valid_answers(project, kind, task, given, expected):
    set_up(project, kind, **task)
    [model] = project.models.add(
        pl.DataFrame({"id": list("abcd"), "output": given}), name="m"
    ).models
    assert said(project) == expected
    assert model.off_list == expected.count(None) - given.count(None)


def test_scores_of_two_labels_and_a_pipelines_records(project):
    set_up(project, labels=["yes", "no"])
    project.models.add(np.array([0.1, 0.9, 0.6, 0.3]), name="m")
    assert said(project) == ["no", "yes", "yes", "no"]
    project.models.add([{"label": "NO", "score": 0.8}] * 4, name="m")
    assert said(project) == ["no"] * 4
    assert project.models.predictions("m").confidence == pytest.approx([0.8] * 4)


@pytest.mark.parametrize(
    "entry",
    [
        [{"label": "bad", "score": 0.7}, {"label": "good", "score": 0.3}],
        {"sequence": "Text", "labels": ["bad", "good"], "scores": [0.7, 0.3]},
    ],
)
def test_a_pipelines_scores_for_each_label(tone, entry):
    tone.models.add([entry] * 4, name="m")
    assert said(tone) == ["bad"] * 4
    assert tone.models.predictions("m").confidence == pytest.approx([0.7] * 4)


def test_spans_in_records(project):
    set_up(project, "spans", labels=["P"])
    found = {"entity_group": "P", "score": np.float32(0.9), "word": "Ann", "start": 0, "end": 3}
    project.models.add([[found], [], [], []], name="m")
    assert said(project) == [(Span(0, 3, "P"),), (), (), ()]
    project.models.add([{"id": "b", "spans": [[0, 3, "P"]]}], name="m")
    assert said(project) == [None, (Span(0, 3, "P"),), None, None]


def test_another_tools_ids_give_way_to_the_texts(tone):
    tone.models.add([{"id": 7, "text": TEXTS[2], "label": "bad"}], name="m")
    assert said(tone) == [None, None, "bad", None]


def test_an_estimate_counts_texts_that_start_alike():
    texts = [f"Dear customer service, I am writing about order {n}" for n in range(40)]
    model = pl.DataFrame({"text": texts, "label": ["x", "y"] * 20})
    people = model.head(10).with_columns(annotator=pl.lit("ana"), id=pl.Series(list("abcdefghij")))
    assert estimate(people, model).items == 40


def test_grades_find_their_items_by_query_and_document(project, tmp_path):
    pairs = {"id": list("abcd"), "text": TEXTS, "query_id": list("qqrr"), "doc_id": list("1212")}
    project.import_data(pl.DataFrame(pairs), as_="items", item_column="id")
    project.setup.add_task("t", "relevance", labels=["0", "1"])
    (path := tmp_path / "m.qrels").write_text("r 0 1 1\nq 0 2 0\n")
    project.models.add(path)
    assert said(project) == [None, "0", "1", None]


def test_tags_have_to_fit_their_tokens(project):
    set_up(project, "tokens", labels=["N", "V"])
    [model] = project.models.add({"b": ["N", "V", "N"], "c": ["N"]}, name="m").models
    assert (said(project), model.off_list) == ([None, ("N", "V", "N"), None, None], 1)


def test_one_file_may_hold_several_models(tone, tmp_path):
    nested = tmp_path / "llms.json"
    nested.write_text(json.dumps({"x": {"a": "good", "b": "bad"}, "y": {"c": "bad"}}))
    tone.models.add(nested)
    tone.models.add(pl.DataFrame({"id": ["a", "a"], "model": ["p", "q"], "label": ["good", "bad"]}))
    tone.models.add(pl.DataFrame({"id": ["d"], "u": ["good"], "v": ["bad"]}), label_columns="u,v")
    assert [model.name for model in tone.models.list().models] == list("pquvxy")
    assert [said(tone, name) for name in "qvy"] == [
        ["bad", None, None, None],
        [None, None, None, "bad"],
        [None, None, "bad", None],
    ]


def test_a_field_of_the_items(tone):
    tone.import_data(pl.DataFrame({"id": ["b"], "guess": ["bad"], "p": [0.6]}), as_="items")
    tone.models.add(field="guess", confidence_column="p")
    assert said(tone, "guess") == [None, "bad", None, None]
    assert tone.models.predictions("guess").confidence[1] == 0.6


def test_label_studio_predictions_find_their_items_by_text(tone, tmp_path):
    result = {"from_name": "s", "to_name": "text", "type": "choices", "value": {"choices": ["bad"]}}
    prediction = {"model_version": "m", "score": 0.8, "result": [result]}
    path = tmp_path / "export.json"
    path.write_text(
        json.dumps([{"id": 1, "data": {"text": TEXTS[2]}, "predictions": [prediction]}])
    )
    tone.models.add(path)
    assert said(tone) == [None, None, "bad", None]
    assert tone.models.predictions("m").confidence[2] == 0.8


def test_argilla_suggestions(tone, tmp_path):
    suggestions = {"s": {"value": "mixed", "score": 0.4, "agent": "m"}}
    record = {"id": "d", "fields": {"text": TEXTS[3]}, "responses": {}, "suggestions": suggestions}
    path = tmp_path / "records.json"
    path.write_text(json.dumps([record]))
    tone.models.add(path)
    assert said(tone) == [None, None, None, "mixed"]


def test_mistakes_are_refused(tone):
    shifted = pl.DataFrame({"id": ["a", "b"], "text": TEXTS[2:], "label": ["good", "bad"]})
    assert code_of(lambda: tone.models.add(shifted)) == "ids_of_other_items"
    assert code_of(lambda: tone.models.add({"a": "POS", "b": "NEG"})) == "no_usable_predictions"
    assert code_of(lambda: tone.models.add(["good", "bad"])) == "unequal_rows"
    assert not tone.models.list().models
    tone.models.add(shifted, join="text", name="m")
    assert said(tone) == [None, None, "good", "bad"]


def test_an_import_replaces_the_last_and_can_be_undone(tone):
    tone.models.add({"a": "good"}, name="m")
    steps = len(tone.log().operations)
    assert not tone.models.add({"a": "good"}, name="m").notices
    assert len(tone.log().operations) == steps
    tone.models.add({"b": "bad"}, name="m")
    assert said(tone) == [None, "bad", None, None]
    tone.undo()
    assert said(tone) == ["good", None, None, None]
    tone.undo()
    assert not tone.models.list().models


def test_a_prediction_goes_with_the_text_that_it_was_made_on(tone):
    tone.models.add(["good"] * 4, name="m")
    tone.import_data(pl.DataFrame({"id": ["a"], "source": ["web"]}), as_="items")
    tone.corrections.edit_item("b", text="Bob came.")
    assert said(tone) == ["good", None, "good", "good"]


def test_an_annotator_can_be_declared_a_model(tone):
    labels = {"ana": ["good", "bad"], "ben": ["good", "bad"], "m": ["bad", "good"]}
    tone.import_data(pl.DataFrame({"item": ["a", "b"], **labels}), as_="labels")
    assert code_of(lambda: tone.models.add({"a": "good"}, name="M")) == "model_is_annotator"

    tone.models.declare("m")
    assert tone.agree(intervals=False).measures["alpha"].value == 1
    assert (
        tone.annotators
        == [person.name for person in tone.team.status().annotators]
        == ["ana", "ben"]
    )
    assert said(tone) == ["bad", "good", None, None]
    assert code_of(lambda: tone.team.assign(["ana", "m"])) == "annotator_is_model"
    assert code_of(lambda: tone.desk("m")) == "annotator_is_model"

    tone.import_data(pl.DataFrame({"item": ["c"], "annotator": ["m"], "label": ["mixed"]}))
    assert said(tone) == ["bad", "good", "mixed", None]


def test_a_backup_keeps_the_predictions(tone, tmp_path, command):
    tone.models.add(np.eye(3)[[0, 1, 2, 0]], name="m")
    command("copy", tone.location, tmp_path / "copy.annotool")
    command("check", tmp_path / "copy.annotool")
    with Project.open(tmp_path / "copy.annotool") as copy:
        assert said(copy) == ["good", "bad", "mixed", "good"]
