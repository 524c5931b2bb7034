"""A figure comes only from a settled reading. Otherwise one of the choices gives the right one."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import annotool
from annotool.cli import output
from annotool.cli.main import annotool as command
from annotool.model.errors import InputError
from tests.formats.saved import read, save, save_records, votes

CASES = Path(__file__).parent / "cases"


def agree(*arguments):
    done = CliRunner().invoke(command, ["agree", *map(str, arguments), "--json", "--no-intervals"])
    return done.exit_code, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("name", "level", "alpha"),
    [
        ("vote-counts/named.csv", "nominal", 0.5556),
        ("vote-counts/numbered.csv", "nominal", 0.7422),
        ("majority-column/sheet.csv", "nominal", 0.3611),
        ("rows-without-annotator/votes.csv", "nominal", 0.3889),
        ("whole-number-ratings/sliders.csv", "interval", 0.9914),
        ("line-breaks-between-labels/report.csv", None, 0.5959),
        ("form-columns-as-items/form.csv", "nominal", 0.3524),
        ("form-columns-as-items/poll.csv", "nominal", 0.3524),
        ("label-column-of-lists/votes.jsonl", "nominal", 0.3889),
        ("json-keyed-by-id/by-item.json", "nominal", 0.3889),
        ("json-keyed-by-id/by-item-strings.json", "nominal", 0.3889),
        ("answer-objects/posts.jsonl", "nominal", 0.3889),
        ("answer-objects/responses.jsonl", "nominal", 0.3889),
        ("mturk-like-table/crowd.csv", "nominal", 0.3889),
        ("stray-row-without-id/sheet.csv", "nominal", 0.3889),
        ("qualtrics/survey.csv", "nominal", 0.3253),
        ("qualtrics/survey.csv", "ordinal", 0.7908),
    ],
)
def test_settled_tables(name, level, alpha):
    result = annotool.agree(CASES / name, level=level, intervals=False)
    assert result.measures["alpha"].value == pytest.approx(alpha, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "level", "words", "alpha"),
    [
        ("vote-counts/lettered.csv", "nominal", "Vote counts", 0.745),
        ("questions-as-annotators/study.csv", "nominal", "votes 'Answer.scans'", 0.6857),
        ("ratings-in-one-cell/items.csv", "ordinal", "votes 'Responses[]'", 0.8882),
        ("half-the-rows-replaced/ratings.csv", "interval", "'sentence_id', 'aspect'", 0.9783),
        ("json-keyed-by-id/by-annotator.json", "nominal", "raters in rows", 0.3889),
        ("row-number-taken-as-id/sheet.csv", "nominal", "'conv_id', 'user'", 0.3889),
    ],
)
def test_open_tables_are_asked_about_and_every_choice_works(name, level, words, alpha):
    status, found = agree(CASES / name, "--level", level)
    assert (status, found["error"]["code"]) == (1, "unsettled_table")
    results = {
        choice["description"]: agree(CASES / name, "--level", level, *choice["options"])
        for choice in found["error"]["choices"]
    }
    assert {status for status, _ in results.values()} == {0}
    right = next(result for text, (_, result) in results.items() if words in text)
    assert right["measures"]["alpha"]["value"] == pytest.approx(alpha, abs=1e-4)


def test_a_contingency_table_is_two_annotators():
    result = annotool.agree(CASES / "contingency-table/table.csv", intervals=False)
    assert result.counts["items"] == 37
    assert result.measures["cohen_kappa"].value == pytest.approx(0.7539, abs=1e-4)


def test_anonymous_votes_give_no_measure_of_pairs():
    path = CASES / "vote-counts/named.csv"
    found = annotool.agree(path, intervals=False).measures
    assert set(found) == {"percent_agreement", "fleiss_kappa", "gwet_ac1", "alpha"}
    with pytest.raises(InputError) as error:
        annotool.agree(path, measures="cohen_kappa")
    assert error.value.code == "needs_annotators"


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("majority-column/sheet.csv", [], "level of measurement is nominal"),
        ("whole-number-ratings/sliders.csv", ["--level", "ordinal"], "alpha, ordinal"),
        ("line-breaks-between-labels/report.csv", [], "alpha, MASI"),
    ],
)
def test_the_level_is_named(name, options, words):
    done = CliRunner().invoke(command, ["agree", str(CASES / name), "--no-intervals", *options])
    assert words in done.stdout
    assert ("is nominal" in done.stdout) == ("nominal" in words)


def test_a_terminal_asks_and_goes_on(monkeypatch):
    monkeypatch.setattr(output, "is_interactive", lambda: True)
    arguments = ["agree", str(CASES / "vote-counts/lettered.csv"), "--no-intervals"]
    done = CliRunner().invoke(command, arguments, input="1\n")
    assert done.exit_code == 0
    assert "--shape counts" in done.stderr
    assert "0.745" in done.stdout


def test_paths_lead_into_nested_json(tmp_path):
    rated = {"p": {"by": [{"w": "ana", "s": "x"}]}, "q": {"by": [{"w": "ben", "s": "y"}]}}
    path = save_records(tmp_path, [{"doc": "d", "out": rated}])
    reading = read(path, annotator_column="out[].by[].w", label_columns="out[].by[].s")
    assert votes(reading) == {("d p", "ana", "x"), ("d q", "ben", "y")}


def test_the_text_is_never_chosen_by_its_length(tmp_path):
    content = "id,target,source\n1,It is raining a great deal today.,Es regnet heute sehr.\n"
    reading = read(save(tmp_path, content), as_="items")
    assert list(reading.items.texts) == ["Es regnet heute sehr."]
    assert [notice.code for notice in reading.notices] == ["text_column"]


def test_an_option_that_cannot_apply_is_an_error(tmp_path):
    path, project = save(tmp_path, "item,A,B\n1,x,y\n2,y,y\n"), tmp_path / "a.annotool"
    with annotool.Project.create(project) as made:
        made.import_data(path)
    for source, *options in ([project, "--rename", "A="], [path, "--sheet", "One"]):
        assert agree(source, *options)[1]["error"]["code"] == "option_not_applicable"
