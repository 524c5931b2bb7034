import zipfile

import pandas as pd
import pytest

from annotool.model.errors import InputError
from annotool.model.values import Span
from tests.formats.saved import codes, read, save, votes
from tests.projects import rows_of

TWO_BY_TWO = {("1", "ana", "x"), ("1", "ben", "y"), ("2", "ana", "y"), ("2", "ben", "y")}


@pytest.mark.parametrize(
    "header",
    [
        "item,annotator,label",
        "task,worker,answer",
        "unit,coder,class",
        "ID,User,Rating",
        "doc,rater,mood",
        "sentence_no,WorkerId,sentiment",
    ],
)
def test_long_tables_under_usual_names(tmp_path, header):
    reading = read(save(tmp_path, header + "\n1,ana,x\n1,ben,y\n2,ana,y\n2,ben,y\n"))
    assert votes(reading) == TWO_BY_TWO
    assert reading.understood.startswith("2 annotators, 2 items, long table (item ")
    assert all(repr(name) in reading.understood for name in header.split(","))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("item,ana,ben\n1,x,y\n2,y,y\n", {}),
        ("item,ana,ben\n1.0,x,y\n2.0,y,ｙ\n", {}),
        ("item,ana,ben\n1,x,y\n2,y,y\n\nKappa,0.4,\n", {}),
        ("item,ana,ana conf,ben,seen\n1,x,x,y,2024-01-02\n2,y,x,y,2024-01-02\n", {}),
        ("ana,ben\nx,y\ny,y\n", {}),
        ("text,ana,ben\nOne.,x,y\nTwo.,y,y\n", {}),
        (",ana,ben\n1,x,y\n2,y,y\n", {}),
        ("photo,ana,ben\n1,x,y\n2,y,y\n", {}),
        ("id,item,annotator,label\n10,1,ana,x\n11,1,ben,y\n12,2,ana,y\n13,2,ben,y\n", {}),
        ("text,annotator,label\nOne,ana,x\nOne,ben,y\nTwo,ana,y\nTwo,ben,y\n", {}),
        ("item,annotator,label\n1,ana,x\n1 ,ben,y\n2,Ana,y\n2, ben,y\n", {}),
        ("rater,1,2\nana,x,y\nben,y,y\n", {"raters_in_rows": True}),
        (",1,2\nana,x,y\nben,y,y\n", {"raters_in_rows": True}),
        (
            "item,a1,a2,a3\n1,x,y,z\n2,y,y,z\n",
            {"annotator_names": {"a1": "ana", "a2": "ben", "a3": ""}},
        ),
        (
            "ana,1,x\nben,1,y\nana,2,y\nben,2,y\n",
            {"item_column": "2", "annotator_column": "1", "label_columns": "3"},
        ),
    ],
)
def test_shapes_of_one_file(tmp_path, content, options):
    reading = read(save(tmp_path, content), **options)
    assert votes(reading) == TWO_BY_TWO
    assert reading.answers[0].task.label_names == ("x", "y")


@pytest.mark.parametrize(
    "files",
    [
        {"ana.csv": "item,label\n1,x\n2,y\n", "ben.tsv": "id\tlabel\n2\ty\n1\ty\n"},
        {"ana.csv": "1,x\n2,y\n", "ben.csv": "1,y\n2,y\n"},
        {"ana.csv": "label\nx\ny\n", "ben.csv": "label\ny\ny\n"},
        {"ana.csv": "id,text,mood\n1,A,x\n2,B,y\n", "ben.csv": "id,text,mood\n1,A,y\n2,B,y\n"},
        {"ana.csv": "id,text,label\n1,A,x\n2,B,y\n", "ben.csv": "id,text,Ben\n1,A,y\n2,B,y\n"},
        {"ana/out.csv": "id,label\n1,x\n2,y\n", "ben/out.csv": "id,label\n1,y\n2,y\n"},
        {
            "labels.csv": "item,ana,ben\n1,x,y\n2,y,y\n",
            "items.csv": "item,text,class\n1,A,p\n2,B,q\n",
            "README.md": "About the data",
        },
    ],
)
def test_several_files_as_they_are_in_a_folder_or_in_an_archive(tmp_path, files):
    paths = [save(tmp_path / "data", content, name) for name, content in files.items()]
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for name, content in (files | {"__MACOSX/._ana.csv": "\0"}).items():
            archive.writestr(name, content)
    tables = [path for path in paths if path.suffix != ".md"]
    for sources in (tables, [tmp_path / "data"], [tmp_path / "data.zip"]):
        assert votes(read(*sources)) == TWO_BY_TWO


def test_a_sheet_an_annotator(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"How to": ["Choose x or y."]}).to_excel(book, sheet_name="Help", index=False)
        for name, labels in (("ana", "xy"), ("ben", "yy")):
            pd.DataFrame({"id": [1, 2], "label": [*labels]}).to_excel(
                book, sheet_name=name, index=False
            )
    reading = read(tmp_path / "a.xlsx")
    assert (votes(reading), codes(reading)) == (TWO_BY_TWO, {"sheets_passed_over"})
    assert len(votes(read(tmp_path / "a.xlsx", sheet="BEN"))) == 2


@pytest.mark.parametrize(
    "content",
    [
        "item,annotator,mood,tone\n1,a,x,p\n",
        "id,ana_a,ben_a,ana_b,ben_b\n1,x,y,x,x\n2,x,x,y,y\n",
        "1,7,0\n1,8,1\n2,7,1\n2,8,1\n30,7,0\n30,8,0\n",
        ",".join(f"q{n}x" for n in range(20)) + ("\n" + ",".join("12" * 10)) * 3,
    ],
)
def test_what_the_file_leaves_open_is_asked(tmp_path, content):
    path = save(tmp_path, content)
    with pytest.raises(InputError) as error:
        read(path, as_="labels")
    assert error.value.code == "unsettled_table"
    assert len(error.value.choices) > 1
    assert all(read(path, as_="labels", **each.options).answers for each in error.value.choices)


def test_a_table_of_posts_holds_items_and_no_answers(tmp_path):
    posts = "id,user,text,likes,shares,topic\n" + "".join(
        f"{n},u{n % 3},Post {n},{n * 7},{n * 5},t{n % 2}\n" for n in range(30)
    )
    reading = read(save(tmp_path, posts))
    assert not reading.answers
    assert list(reading.items.fields) == ["user", "likes", "shares", "topic"]


def test_numbers_that_count_up_may_be_answers(tmp_path):
    reading = read(save(tmp_path, "A,B\n" + "".join(f"{n},{n + 0.5}\n" for n in range(100))))
    assert (reading.annotators, len(reading.items)) == (["A", "B"], 100)


def test_tasks_in_a_column_or_in_several(tmp_path):
    by_row = "item,annotator,task,label\n1,a,mood,x\n1,a,topic,p\n"
    by_column = "item,annotator,mood,topic\n1,a,x,p\n"
    for reading in (
        read(save(tmp_path, by_row)),
        read(save(tmp_path, by_column), label_columns="mood,topic"),
    ):
        found = {answers.task.name: rows_of(answers) for answers in reading.answers}
        assert found == {"mood": {("1", "a", "x")}, "topic": {("1", "a", "p")}}
    assert votes(read(save(tmp_path, by_column), task="topic")) == {("1", "a", "p")}


def test_details_of_answers(tmp_path):
    content = (
        "item,annotator,label,round,skipped,unsure,comment,seconds,timestamp\n"
        "1,a,x,1,,yes,hard,2.5,1970-01-02 00:00:00\n"
        "1,a,y,2,,,,,1970-01-02T02:00:00+01:00\n"
        "2,a,,1,true,,,,\n"
    )
    reading = read(save(tmp_path, content))
    [answers] = reading.answers
    assert reading.account.fates == {"kept": 2, "duplicate": 0, "replaced": 0, "skipped": 1}
    assert answers.round.tolist() == [1, 2, 1]
    assert (answers.unsure[0], answers.note[0], answers.seconds[0]) == (True, "hard", 2.5)
    assert answers.answered_at[:2].tolist() == [86_400, 90_000]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("item,annotator,label\n1,a,joy|fear\n2,a,joy\n", {}),
        ("item,annotator,label\n1,a,fear --- joy\n2,a,joy\n", {}),
        ("item,annotator,label\n1,a,\"['joy', 'fear']\"\n2,a,['joy']\n", {}),
        ("item,annotator,label\n1,a,joy; Fear\n2,a,joy\n", {"labels": "joy,fear"}),
        ("item,annotator,label\n1,a,joy+fear\n2,a,joy\n", {"label_separator": "+"}),
        ("item,annotator,label\n1,a,joy\n2,a,joy\n1,a,fear\n", {"kind": "multilabel"}),
        ("item,annotator,joy,fear\n1,a,1,1\n2,a,1,0\n", {"kind": "multilabel"}),
    ],
)
def test_ways_to_write_several_labels(tmp_path, content, options):
    expected = {("1", "a", ("fear", "joy")), ("2", "a", ("joy",))}
    assert votes(read(save(tmp_path, content), **options)) == expected


def test_a_gold_column_is_read_only_as_gold(tmp_path):
    path = save(tmp_path, "item,annotator,label,gold\n1,a,x,y\n1,b,x,y\n2,a,x,x\n")
    assert not read(path).gold
    assert rows_of(read(path, as_="gold").gold[0]) == {("1", "gold", "y"), ("2", "gold", "x")}
    with pytest.raises(InputError, match="line 3: The item '1' came before with another gold"):
        read(save(tmp_path, "item,label\n1,x\n1,y\n"), as_="gold")


def test_two_columns_may_make_an_id(tmp_path):
    path = save(tmp_path, "id,system,rater,label\n1,p,a,x\n1,q,a,y\n")
    assert codes(read(path)) == {"columns_not_kept", "replaced"}
    assert votes(read(path, item_column="id,system")) == {("1 p", "a", "x"), ("1 q", "a", "y")}


def test_sentences_numbered_within_documents_stay_apart(tmp_path):
    reading = read(save(tmp_path, "doc_id,sent_id,A,B\nd,1,x,x\nd,2,x,y\ne,1,y,y\n"))
    assert list(reading.items.ids) == ["d 1", "d 2", "e 1"]
    texts = read(save(tmp_path, "doc_id,text,A,B\nd,One,x,x\nd,Two,x,y\n"))
    assert list(texts.items.texts) == ["One", "Two"]


def test_rounds_in_which_nobody_answers_twice_are_batches(tmp_path):
    content = "item,annotator,label,round\n1,ana,x,1\n1,ben,y,1\n2,ana,y,2\n2,ben,y,2\n"
    assert votes(read(save(tmp_path, content))) == TWO_BY_TWO


def test_written_answers_in_a_wide_table(tmp_path):
    rows = "".join(
        f"{n},it is {n} by now,it is {n} by {'now' if n else 'then'}\n" for n in range(20)
    )
    path = save(tmp_path, "id,ana,ben\n" + rows)
    assert "kind='text'" in read(path).notices[0].message
    assert votes(read(path, kind="text")) == votes(read(path, as_="labels"))
    assert read(path, as_="labels").answers[0].task.kind == "text"


def test_relevance_goes_by_query_and_document(tmp_path):
    reading = read(save(tmp_path, "qid,docno,assessor,grade\nq1,d1,a,2\nq2,d1,a,0\n"))
    assert votes(reading) == {("q1 d1", "a", 2), ("q2 d1", "a", 0)}
    assert reading.items.take([1])[0].fields == {"query_id": "q2", "doc_id": "d1"}


def test_span_tables_tell_nothing_to_mark_from_not_seen(tmp_path):
    spans = save(tmp_path, "item,annotator,start,end,label\n1,a,5,9,Y\n2,a,,,\n1,a,0,4,X\n")
    seen = save(tmp_path, "item,annotator\n1,a\n1,b\n", "coverage.csv")
    marked = {("1", "a", (Span(0, 4, "X"), Span(5, 9, "Y"))), ("2", "a", ())}
    assert votes(read(spans)) == marked
    assert votes(read(spans, seen)) == marked | {("1", "b", ())}


def test_covered_text_settles_what_offsets_count(tmp_path):
    items = save(tmp_path, "item,text\n1,👍 Paris\n", "items.csv")
    head = "item,annotator,start,end,label,text\n"
    spans = save(tmp_path, head + "1,a,3,8,LOC,Paris\n")
    assert votes(read(spans, items)) == {("1", "a", (Span(2, 7, "LOC"),))}
    with pytest.raises(InputError, match=r"line 2: The 'LOC' span .* should cover 'Paris'"):
        read(save(tmp_path, head + "1,a,2,6,LOC,Paris\n"), items)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("3,2,X", "cannot run from 3 to 2"),
        ("0,,X", "needs a start"),
        ("0,9,X", "runs past the end"),
    ],
)
def test_a_bad_span_is_refused(tmp_path, row, message):
    content = f"item,text,annotator,start,end,label\n1,Paris,a,0,2,X\n1,Paris,b,{row}\n"
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read(save(tmp_path, content))
