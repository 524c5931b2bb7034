"""Import, score and sample find the same items and answers in one file."""

import csv
import io
import json
import pickle
import random

import pytest
from pytest import approx

import annotool
from annotool.model.errors import InputError
from tests.formats.saved import read, save

ANSWERS = {
    "category": ["spam", "ham", "Spam ", "not sure"],
    "multilabel": ["joy", "fear", "anger", "joy; fear", "fear; anger"],
    "rating": ["1.5", "2,25", "3", "4.75", "-"],
    "spans": ['[[0, 4, "PER"]]', "[]", '[[0, 4, "PER"], [5, 9, "LOC"]]'],
}
IDS = [
    lambda n: {"id": f"{n:03}"},
    lambda n: {"Item ID": f" x{n} "},
    lambda n: {"tweet_id": str(1234567890123456000 + n)},
    lambda n: {"id": f"{n}.0"},
    lambda n: {"doc_id": f"d{n // 3}", "sentence_id": str(n % 3)},
]


def generated_file(folder, seed):
    chance = random.Random(seed)
    kind, ids, label = (
        chance.choice(list(ANSWERS)),
        chance.choice(IDS),
        chance.choice(["label", "Answer"]),
    )
    cells = ANSWERS[kind] * 3
    chance.shuffle(cells)
    rows = [
        {**ids(n), "text": f'Note {n}: café, "quoted"', label: cell} for n, cell in enumerate(cells)
    ]
    suffix, separator = chance.choice(
        [("csv", ","), ("csv", ";"), ("tsv", "\t"), ("txt", "\t"), ("jsonl", None)]
    )
    if separator is None:
        return kind, save(folder, "".join(json.dumps(row) + "\n" for row in rows), "ana.jsonl")
    text, ending = io.StringIO(), chance.choice(["\n", "\r\n"])
    writer = csv.DictWriter(text, list(rows[0]), delimiter=separator, lineterminator=ending)
    writer.writeheader()
    writer.writerows(rows)
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16"])
    return kind, save(folder, text.getvalue().encode(encoding), f"ana.{suffix}")


@pytest.mark.parametrize("seed", range(40))
def test_import_score_and_sample_agree(tmp_path, seed):
    kind, path = generated_file(tmp_path, seed)
    imported = read(path)
    [answers] = imported.answers
    ids, texts = list(imported.items.ids), list(imported.items.texts)
    by_id = {
        ids[item]: answers.values[code]
        for item, code in zip(answers.item, answers.value, strict=True)
    }

    drawn = annotool.sample(path, len(ids)).items
    assert [(item.id, item.text) for item in drawn] == list(zip(ids, texts, strict=True))

    # The file is right about what import made of it, and the other way round.
    for gold, system in (path, by_id), (by_id, path):
        options = {} if gold is path else {"kind": kind}
        result = annotool.score(gold, system, intervals=False, **options)
        [scored] = result.systems
        assert result.kind == answers.task.kind == kind
        assert (scored.counts["items"], scored.counts["missing"]) == (len(by_id), 0)
        measure, perfect = {"rating": ("mae", 0), "spans": ("f1", 1)}.get(kind, ("accuracy", 1))
        assert scored.measures[measure].value == approx(perfect)


def test_a_gold_with_lists_in_its_cells_is_right_about_itself(tmp_path):
    semicolons = save(tmp_path, "id,label\n1,a; b\n2,a\n3,b\n4,b; c\n5,c\n")
    bars = save(tmp_path, "id,label\n1,b|a\n2,a\n3,b\n4,b|c\n5,c\n", "system.csv")
    for system in semicolons, bars:
        result = annotool.score(semicolons, system, intervals=False)
        assert (result.kind, result.systems[0].measures["micro_f1"].value) == ("multilabel", 1)


@pytest.mark.parametrize(
    ("content", "options", "kind"),
    [
        ('id,label\n1,"1,3"\n2,3\n3,1\n4,"2,3"\n', {"kind": "multilabel"}, "multilabel"),
        ("id,label\n1,NA\n2,NP\n3,VP\n", {"missing": []}, "category"),
    ],
)
def test_what_import_asks_about_scoring_asks_too(tmp_path, content, options, kind):
    path = save(tmp_path, content)
    with pytest.raises(InputError) as importing:
        read(path)
    with pytest.raises(InputError) as scoring:
        annotool.score(path, path)
    assert (scoring.value.code, scoring.value.line) == (importing.value.code, 2)
    assert annotool.score(path, path, intervals=False, **options).kind == kind


@pytest.mark.parametrize(
    "use", [read, lambda path: annotool.score(path, path), lambda path: annotool.sample(path, 1)]
)
def test_ids_that_lost_digits_are_refused(tmp_path, use):
    with pytest.raises(InputError, match="has lost digits"):
        use(save(tmp_path, "id,label\n1.23457E+18,a\n1.23457E+18,a\n1.5E+18,b\n"))


def test_a_system_may_cover_one_document_of_several(tmp_path):
    header = "doc_id,sentence_id,label\n"
    gold = save(tmp_path, header + "a,1,x\na,2,y\nb,1,y\nb,2,x\n")
    system = save(tmp_path, header + "b,2,x\nb,1,y\n", "system.csv")
    [scored] = annotool.score(gold, system, intervals=False).systems
    assert (scored.measures["accuracy"].value, scored.counts["missing"]) == (0.5, 2)


@pytest.mark.parametrize("method", ["random", "reservoir"])
def test_lines_with_commas_are_lines(tmp_path, method):
    path = save(tmp_path, "Hello,world\nGood,morning\nBye,now\nSee,you\n", "lines.txt")
    assert annotool.sample(path, 9, method).population == len(read(path).items) == 4


def test_without_a_name_a_file_that_may_be_a_table_is_asked_about(tmp_path):
    path = save(tmp_path, "town,river\nParis,Seine\nRome,Tiber\n", "places")
    with pytest.raises(InputError) as error:
        annotool.sample(path, 9)
    sizes = [len(annotool.sample(path, 9, **choice.options)) for choice in error.value.choices]
    assert sizes == [2, 3]


@pytest.mark.parametrize(
    "use",
    [
        lambda path: annotool.score(path, path, sheet="A"),
        lambda path: annotool.score(path, path, task="topic"),
        lambda path: annotool.score(path, path, label_separator=";", kind="category"),
        lambda path: annotool.score(["a"], ["a"], system_column="label"),
        lambda path: annotool.sample(path, 1, sheet="A"),
        lambda path: annotool.sample(["a"], 1, text_column="label"),
        lambda path: annotool.corpus(["a b"], text_column="label"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(tmp_path, use):
    with pytest.raises(InputError) as error:
        use(save(tmp_path, "id,label\n1,a\n2,b\n"))
    assert error.value.code == "option_not_applicable"


@pytest.mark.parametrize("method", ["random", "reservoir"])
def test_a_sample_pickles_with_its_records(tmp_path, method):
    drawn = annotool.sample(save(tmp_path, 'id,text\r\n1,"a\nb"\r\n2,c\r\n'), 2, method)
    copy = pickle.loads(pickle.dumps(drawn))
    assert copy.to_json() == drawn.to_json()
    assert copy.records.to_bytes() == b'id,text\r\n1,"a\nb"\r\n2,c\r\n'
