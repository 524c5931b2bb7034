import json

import polars as pl
import pytest

from annotool.model.errors import InputError
from tests.formats.saved import read, save, save_records, votes

TOKENS = [[], ["New", "York", "sleeps", "."], ["Zoë", "too"]]
TAGS = [[], ["B-LOC", "I-LOC", "O", "O"], ["B-PER", "O"]]
SPANS = [(), ((0, 8, "LOC"),), ((0, 3, "PER"),)]


def records(column="ner_tags", tags=TAGS, **others):
    return [{"id": n, "tokens": TOKENS[n], column: tags[n], **others} for n in range(3)]


def spans_by(*annotators):
    return {(str(n), name, spans) for n, spans in enumerate(SPANS) for name in annotators}


@pytest.mark.parametrize("column", ["tags", "ner_tags", "labels"])
def test_tags_are_spans_on_the_joined_tokens(tmp_path, column):
    rows = records(column, annotator="ana") + records(column, annotator="ben")
    array = save(tmp_path, json.dumps(rows), "all.json")
    for source in save_records(tmp_path, rows), array, pl.DataFrame(rows):
        reading = read(source)
        assert votes(reading) == spans_by("ana", "ben")
        assert list(reading.items.texts)[1:] == ["New York sleeps .", "Zoë too"]


def test_a_text_that_consists_of_the_tokens_is_kept(tmp_path):
    row = {"id": 1, "text": "Hi,  Zoë!", "tokens": ["Hi", ",", "Zoë", "!"]}
    reading = read(save_records(tmp_path, [row | {"labels": ["O", "O", "B-PER", "O"]}]))
    assert list(reading.items.texts) == ["Hi,  Zoë!"]
    assert votes(reading) == {("1", "all", ((5, 8, "PER"),))}


def test_other_lists_of_tags_are_fields_unless_chosen(tmp_path):
    rows = [row | {"chunk_tags": ["X"] * len(row["tokens"])} for row in records()]
    file = save_records(tmp_path, rows)
    assert votes(read(file)) == spans_by("all")
    assert read(file, label_columns="chunk_tags").answers[0].task.label_names == ("X",)
    assert len(read(file, as_="gold").gold[0]) == 3
    assert list(read(file, as_="items").items.texts) == list(read(file).items.texts)


def test_numbered_tags_need_their_names(tmp_path):
    file = save_records(tmp_path, records(tags=[[], [3, 4, 0, 0], [1, 0]]))
    with pytest.raises(InputError, match=r"line 2.*O,B-PER"):
        read(file)
    reading = read(file, labels="O,B-PER,I-PER,B-LOC,I-LOC")
    assert votes(reading) == spans_by("all")
    assert reading.answers[0].task.label_names == ("LOC", "PER")


def test_a_tag_too_few_is_refused(tmp_path):
    file = save_records(tmp_path, records(tags=[*TAGS[:2], ["B-PER"]]))
    with pytest.raises(InputError, match=r"line 3.*2 tokens, but 1"):
        read(file)


def test_a_record_without_tags_is_no_answer(tmp_path):
    rows = records(annotator="ana") + records(tags=[*TAGS[:2], None], annotator="ben")
    unanswered = ("2", "ben", SPANS[2])
    assert votes(read(save_records(tmp_path, rows))) == spans_by("ana", "ben") - {unanswered}
