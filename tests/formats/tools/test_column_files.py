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
    assert "other_columns" in codes(read(files))
    rows = only_task(read(files, label_columns="2,3"))
    assert rows == {("1", "a column 2", NEW_YORK), ("1", "a column 3", ())}
    with pytest.raises(InputError, match="from 1 to 3"):
        read(files, label_columns="4")


def test_a_folder_an_annotator(read):
    files = {f"{who}/{doc}.conll": f"{doc} B-X\n" for who in ("ann", "bob") for doc in "de"}
    places = {(item, who) for item, who, _ in only_task(read(files))}
    assert places == {(item, who) for item in ("d/1", "e/1") for who in ("ann", "bob")}


def test_conllu_gives_a_span_a_word(read):
    words = ["1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_", "2\t!\t!\tPUNCT\t_\t_\t1\tpunct\t_\t_"]
    files = {"ann.conllu": "\n".join(["# sent_id = s1", "# text = Go!", *words])}
    assert only_task(read(files)) == {("s1", "ann", ((0, 2, "VERB"), (2, 3, "PUNCT")))}
    assert only_task(read(files, label_columns="XPOS")) == {("s1", "ann", ((0, 2, "VB"),))}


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
