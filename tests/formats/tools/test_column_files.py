"""CoNLL files and qrels, read as answers."""

import pytest

from annotool.model.errors import InputError
from tests.formats.saved import codes
from tests.formats.tools.readings import only_task, tasks_of

NEW_YORK = ((3, 11, "LOC"),)


@pytest.mark.parametrize("tags", ["B-LOC I-LOC", "I-LOC I-LOC", "B-LOC E-LOC", "B-LOC L-LOC"])
def test_every_tag_scheme_gives_the_same_spans(read, tags):
    text = "in O\nNew {}\nYork {}\n\nok O\n\nok O\n".format(*tags.split())
    reading = read({"ann.txt": text})
    assert only_task(reading) == {("1", "ann", NEW_YORK), ("2", "ann", ()), ("3", "ann", ())}
    assert list(reading.items.texts) == ["in New York", "ok", "ok"]


def test_columns_can_be_compared_as_annotators(read):
    files = {"a.conll": "in O O\nNew B-LOC O\nYork I-LOC O\n"}
    with pytest.raises(InputError) as error:
        read(files)
    assert [c.options["label_columns"] for c in error.value.choices][:2] == [("2",), ("3",)]
    rows = only_task(read(files, label_columns="2,3"))
    assert rows == {("1", "a column 2", NEW_YORK), ("1", "a column 3", ())}
    with pytest.raises(InputError, match="from 1 to 3"):
        read(files, label_columns="4")


@pytest.mark.parametrize(
    "text",
    [
        "in O\nNew B_LOC\nYork I_LOC\n",
        "in O\nNew LOC-B\nYork LOC-I\n",
        "in|IN|O New|NNP|B-LOC York|NNP|I-LOC\n",
        "in|O New|B-LOC York|I-LOC\n",
        "in IN B-PP O\nNew NNP B-NP B-LOC\nYork NNP I-NP I-LOC\n",
        "1\tin\tO\t-\t-\n2\tNew\tB-LOC\t-\tana\n3\tYork\tI-LOC\t-\tana\n",
    ],
    ids=["underscores", "suffixes", "spaCy", "spaCy without POS", "CoNLL-2003", "Universal NER"],
)
def test_other_ways_to_write_tags(read, text):
    reading = read({"ann.txt": text})
    assert only_task(reading) == {("1", "ann", NEW_YORK)}
    assert list(reading.items.texts) == ["in New York"]


def test_the_column_of_tags_is_named(read):
    assert "other_columns" in codes(read({"a.conll": "York NNP B-NP B-LOC\n"}))


def test_multiword_tokens_keep_the_stated_text_and_every_word(read):
    rows = [
        "1-2 Vámonos _",
        "1 Vamos VERB",
        "2 nos PRON",
        "3-4 à _",
        "3 a ADP",
        "4 a DET",
        "5 . PUNCT",
    ]
    lines = ["\t".join([n, form, "_", tag, *"______"]) for n, form, tag in map(str.split, rows)]
    files = {"ann.conllu": "\n".join(["# text = Vámonos à.", *lines])}
    assert read(files).items.fields["tokens"] == [["Vamos", "nos", "a", "a", "."]]
    reading = read(files, kind="spans")
    assert list(reading.items.texts) == ["Vámonos à."]
    spans = ((0, 4, "VERB"), (4, 7, "PRON"), (8, 9, "ADP"), (8, 9, "DET"), (9, 10, "PUNCT"))
    assert only_task(reading) == {("1", "ann", spans)}


def test_qrels_with_two_columns_of_numbers_are_asked_about(read):
    files = {"ann.qrels": "1 0 d1 1 0\n1 0 d2 2 1\n"}
    with pytest.raises(InputError) as error:
        read(files)
    assert error.value.code == "unclear_grade_column"
    assert {value for *_, value in only_task(read(files, label_columns="5"))} == {0, 1}


def test_a_folder_an_annotator(read):
    files = {f"{who}/{doc}.conll": f"{doc} B-X\n" for who in ("ann", "bob") for doc in "de"}
    places = {(item, who) for item, who, _ in only_task(read(files))}
    assert places == {(item, who) for item in ("d/1", "e/1") for who in ("ann", "bob")}


def test_conllu_gives_a_tag_or_a_span_per_word(read):
    words = ["1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_", "2\t!\t!\tPUNCT\t_\t_\t1\tpunct\t_\t_"]
    files = {"ann.conllu": "\n".join(["# sent_id = s1", "# text = Go!", *words])}
    assert only_task(read(files)) == {("s1", "ann", ("VERB", "PUNCT"))}
    assert only_task(read(files, label_columns="XPOS", kind="spans")) == {
        ("s1", "ann", ((0, 2, "VB"),))
    }


def test_qrels_are_a_file_an_assessor(read):
    reading = read({"ann.txt": "7 0 a 1\n7 0 b -1\n7 0 a 2\n", "qrels.bob": "7 Q0 b 0\n"})
    [(kind, rows)] = tasks_of(reading.answers).values()
    graded = {(item, who, float(grade)) for item, who, grade in rows}
    assert (kind, graded) == (
        "relevance",
        {("7 a", "ann", 2), ("7 b", "ann", -1), ("7 b", "bob", 0)},
    )
    assert list(reading.items.fields["doc_id"]) == ["a", "b"]
    assert reading.account.replaced == 1
