"""Which columns a score comes from, in files where the last or the fourth is the wrong one."""

import json
import zlib

import pytest
from pytest import approx

import annotool
from annotool.formats.predictions.archive import unpacked
from annotool.model.errors import InputError
from tests.scores import value, written

RUN = "1 Q0 d1 1 3 r\n1 Q0 d3 2 2 r\n1 Q0 d4 3 1 r\n"


def choices(*files):
    with pytest.raises(InputError) as error:
        annotool.score(*files)
    return [choice.options for choice in error.value.choices]


def test_tags_are_found_before_columns_of_remarks(tmp_path):
    lines = "1\tAnn\t{}\t-\tana\n2\tmet\t{}\t-\t-\n3\tBob\t{}\t-\tana\n"
    gold, system = lines.format("B-PER", "O", "B-PER"), lines.format("O", "B-LOC", "O")
    result = annotool.score(*written(tmp_path, a_iob2=gold, b_iob2=system), intervals=False)
    assert result.systems[0].measures["f1"].value == 0
    assert [line[-24:] for line in result.to_json()["understood"]] == [
        "tags from column 3 of 5."
    ] * 2


def test_two_layers_of_tags_are_asked_about(tmp_path):
    lines = "#\tnews\t[2009-10-17]\n1\tFC\t{}\tO\n2\tBayern\t{}\tB-LOC\n3\tsiegt\t{}\tO\n"
    gold, system = lines.format("B-ORG", "I-ORG", "O"), lines.format("O", "O", "B-PER")
    files = written(tmp_path, gold_tsv=gold, system_tsv=system)
    likeliest = choices(*files)[0]
    assert likeliest == {"gold_column": "3", "system_column": "3"}
    assert value("f1", *files, **likeliest) == 0


@pytest.mark.parametrize("system", ["a B-X O\nb B-X B-X\n", "a O B-X\nb B-X B-X\n"])
def test_a_copy_of_the_golds_tags_is_not_the_systems(tmp_path, system):
    assert value("recall", *written(tmp_path, a_conll="a B-X\nb B-X\n", b_conll=system)) == 0.5


@pytest.mark.parametrize("spelling", ["{label}-{role}", "{role}_{label}"])
def test_other_spellings_of_tags_give_whole_spans(tmp_path, spelling):
    def spelled(sentences, spelling=spelling):
        def tag(usual):
            return usual if usual == "O" else spelling.format(role=usual[0], label=usual[2:])

        return [list(map(tag, sentence.split())) for sentence in sentences]

    def columns(sentences):
        return "\n".join("".join(f"w {tag}\n" for tag in tags) for tags in sentences)

    gold = spelled(["B-PER I-PER O B-LOC", "B-ORG I-ORG I-ORG O"])
    said = ["B-PER I-PER O B-LOC", "B-ORG I-ORG O O"]
    for system in spelled(said), spelled(said, "{role}-{label}"):
        files = written(tmp_path, a_conll=columns(gold), b_conll=columns(system))
        assert value("f1", *files) == value("f1", gold, system) == approx(2 / 3)


def test_spacys_iob_files(tmp_path):
    gold = "Ann|NNP|B-PER met|VBD|O Bob|NNP|B-PER\nEve|NNP|B-PER saw|VBD|O\n"
    files = written(tmp_path, gold_iob=gold, system_iob=gold.replace("Bob|NNP|B-PER", "Bob|NNP|O"))
    assert value("recall", *files) == approx(2 / 3)
    assert annotool.sample(files[0], 2).records.to_bytes() == gold.encode()


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("à al", [[0, 1, "ADP"], [0, 1, "DET"], [2, 3, "ADP"], [3, 4, "DET"]]),
        ("a a a el", [[0, 1, "ADP"], [2, 3, "DET"], [4, 5, "ADP"], [6, 8, "DET"]]),
    ],
)
def test_multiword_tokens_fit_a_gold_that_spells_them_either_way(tmp_path, text, spans):
    rows = ["1-2 à _", "1 a ADP", "2 a DET", "3-4 al _", "3 a ADP", "4 el DET"]
    lines = ["\t".join([n, form, "_", tag, *"______"]) for n, form, tag in map(str.split, rows)]
    gold = json.dumps({"item": "1", "text": text, "label": spans})
    system = "\n".join(["# text = à al", *lines])
    assert value("f1", *written(tmp_path, gold_jsonl=gold, system_conllu=system)) == 1


def test_qrels_with_five_columns_are_asked_about(tmp_path):
    qrels = "1 0 d1 1 0\n1 0 d2 1 1\n1 0 d3 2 -1\n1 0 d4 2 0\n"
    files = written(tmp_path, qrels_txt=qrels, run_txt=RUN)
    assert [value("map", *files, **options) for options in choices(*files)] == [0.75, 0]


@pytest.mark.parametrize("numbers", [("1", "2", "3"), ("0", "1", "2"), ("9.5", "8", "7")])
def test_a_run_of_three_columns_has_ranks_or_scores(tmp_path, numbers):
    run = "".join(
        f"1\t{document}\t{n}\n" for document, n in zip((12, 13, 11), numbers, strict=True)
    )
    files = written(tmp_path, qrels_tsv="1\t0\t11\t1\n", run_tsv=run)
    assert value("mrr", *files) == approx(1 / 3)


def test_whole_numbers_that_do_not_count_up_are_not_taken_for_ranks(tmp_path):
    with pytest.raises(InputError) as error:
        annotool.score(*written(tmp_path, qrels_tsv="1\t0\ta\t1\n", run_tsv="1\ta\t2\n1\tb\t1\n"))
    assert error.value.code == "ranks_or_scores"


def test_two_systems_in_one_table_are_asked_about(tmp_path):
    [both] = written(tmp_path, both_csv="id,gold,bert_pred,gpt_pred\n1,a,a,b\n2,b,b,b\n")
    assert {o["system_column"]: value("accuracy", both, **o) for o in choices(both)} == {
        "bert_pred": 1,
        "gpt_pred": 0.5,
    }


@pytest.mark.parametrize(
    ("column", "cells"),
    [("llm", ["A", "a", "unsure"]), ("model_label", ["a", "a", "b"]), ("baseline", "aaa")],
)
def test_a_copy_of_the_golds_labels_is_not_scored_as_perfect(tmp_path, column, cells):
    system = "id,label,{}\n1,a,{}\n2,b,{}\n3,b,{}\n".format(column, *cells)
    files = written(tmp_path, a_csv="id,label\n1,a\n2,b\n3,b\n", b_csv=system)
    assert choices(*files) == [{"system_column": column}, {"system_column": "label"}]


def test_the_columns_of_a_table_are_named(tmp_path):
    files = written(tmp_path, a_csv="id,animal\n1,a\n2,b\n", b_csv="id,pred,p\n1,a,.9\n2,a,.6\n")
    gold, system = map(str, annotool.score(*files, intervals=False).understood)
    assert gold.endswith("a.csv: ids from 'id'; answers from 'animal'.")
    assert system.endswith("b.csv: ids from 'id'; answers from 'pred'; scores from 'p'.")


def test_a_run_as_the_first_release_stored_it():
    stored = (
        b'{"ids":["a","b"],"value":[0,-1],"scores":[null,[[0.9],[NaN]]],"flags":'
        b'{"marks_only":false,"caseless":false,"column":"label"},"fields":{},"values":["spam"]}'
    )
    run = unpacked(zlib.compress(stored), "old")
    assert (run.ids, run.outputs.cells()) == (["a", "b"], ["spam", None])
    assert run.outputs.answered.tolist() == [True, False]
