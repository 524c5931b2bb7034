"""A table as people save or type it gives the clean result, or says what is unclear."""

import csv
import io
import json
import unicodedata

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotool.formats.tables import read_table
from annotool.model.errors import InputError
from tests.formats.saved import codes, read, save, votes
from tests.projects import rows_of

HEADER = ["item", "text", "Zoé", "René"]
FRENCH = [
    ["1", "Le café était déjà froid, hélas.", "négatif", "négatif"],
    ["2", 'Un "chef-d\'œuvre" ; à voir absolument', "positif", "positif"],
    ["3", "Très déçu par la qualité.\nÀ éviter.", "négatif", "positif"],
]
CLEAN = {
    (row[0], name, label) for row in FRENCH for name, label in zip(HEADER[2:], row[2:], strict=True)
}


def as_csv(rows=(HEADER, *FRENCH), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


SAVED = {
    "clean": as_csv(),
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "byte order mark": as_csv().encode("utf-8-sig"),
    "CR LF": as_csv(lineterminator="\r\n"),
    "CR CR LF": as_csv(lineterminator="\r\r\n", quoting=csv.QUOTE_ALL),
    "no last line end": as_csv().rstrip(),
    "Windows-1252": as_csv(delimiter=";").encode("cp1252"),
    "UTF-16": as_csv(delimiter="\t").encode("utf-16"),
    "Excel's sep line": "sep=;\n" + as_csv(delimiter=";"),
    "a title": "Pilot study, round 2\n\n" + as_csv(),
    "a title in two cells": as_csv([["Task:", "mood", "", ""], [], HEADER, *FRENCH]),
    "empty rows": as_csv([[], HEADER, ["", "", "", ""], FRENCH[0], [" "], *FRENCH[1:], [], []]),
    "empty columns": as_csv([["", *row, "", ""] for row in (HEADER, *FRENCH)]),
    "headers in another case": as_csv([[" ITEM", "Text ", *HEADER[2:]], *FRENCH]),
    "the header twice": as_csv([HEADER, FRENCH[0], HEADER, *FRENCH[1:]]),
    "pandas' index": pd.DataFrame(FRENCH, columns=HEADER).to_csv(lineterminator="\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_clean_result(tmp_path, form):
    reading = read(save(tmp_path, SAVED[form]))
    assert votes(reading) == CLEAN
    assert list(reading.items.texts) == [row[1] for row in FRENCH]


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "json", "jsonl", "parquet"])
def test_every_format_gives_the_clean_result(tmp_path, suffix):
    frame, path = (
        pd.DataFrame(FRENCH, columns=HEADER).astype({"item": int}),
        tmp_path / f"a.{suffix}",
    )
    if suffix == "parquet":
        frame.to_parquet(path)
    elif suffix.startswith("json"):
        frame.to_json(path, orient="records", lines=suffix == "jsonl", indent=suffix == "json")
    else:
        frame.to_excel(path, index=False, startrow=2, startcol=1)
    assert votes(read(path)) == CLEAN


def test_frames_give_the_clean_result():
    frame = pd.DataFrame(FRENCH, columns=HEADER)
    for source in (frame, frame.set_index("item"), pl.from_pandas(frame).lazy()):
        assert votes(read(source)) == CLEAN


def test_a_pivoted_frame_with_gaps():
    long = pd.DataFrame({"item": [7, 7, 8], "who": ["a", "b", "a"], "label": [1, 2, 2]})
    wide = long.pivot(index="item", columns="who")
    assert votes(read(wide)) == {("7", "a", "1"), ("7", "b", "2"), ("8", "a", "2")}


def test_json_in_one_object(tmp_path):
    records = [dict(zip(HEADER, row, strict=True)) for row in FRENCH]
    columns = {name: [record[name] for record in records] for name in HEADER}
    for whole in ({"version": 1, "data": records}, columns):
        assert votes(read(save(tmp_path, json.dumps(whole), "a.json"))) == CLEAN


def test_windows_1250(tmp_path):
    text = "item;text;A;B\n1;Příliš žluťoučký kůň úpěl ódy.;špatně;dobře\n2;Těší mě.;dobře;dobře\n"
    assert votes(read(save(tmp_path, text.encode("cp1250")))) == votes(read(save(tmp_path, text)))


def test_decimal_commas(tmp_path):
    reading = read(save(tmp_path, "item;A;B\n1;3,5;4\n2;-0,25;1,0\n"))
    assert reading.answers[0].task.kind == "rating"
    assert votes(reading) == {("1", "A", 3.5), ("1", "B", 4), ("2", "A", -0.25), ("2", "B", 1)}


def test_a_comma_between_codes_is_asked_about(tmp_path):
    path = save(tmp_path, "item;A;B\n1;1,2;1\n2;2;3\n3;2,3;3\n")
    with pytest.raises(InputError, match=r"line 2: '1,2' may be a number or two labels"):
        read(path)
    assert ("1", "A", ("1", "2")) in votes(read(path, kind="multilabel"))
    assert ("1", "A", 1.2) in votes(read(path, kind="rating"))


@pytest.mark.parametrize(
    ("spellings", "label"),
    [
        (["positive ", "Positive", "POSITIVE", "Positive"], "Positive"),
        (["été", unicodedata.normalize("NFD", "été")] * 2, "été"),
        (["1.0", "1", "1.0", " 1"], "1"),
    ],
)
def test_spellings_are_one_label_with_a_notice(tmp_path, spellings, label):
    reading = read(save(tmp_path, "item,A,B\na,{},{}\nb,{},{}\n".format(*spellings)))
    assert reading.answers[0].task.label_names == (label,)
    assert "label_spellings" in codes(reading)


def test_declared_labels_that_differ_in_case_stay_apart(tmp_path):
    path = save(tmp_path, "item,A,B\n1,us,US\n2,uk,us \n")
    assert votes(read(path, labels="us,US,UK")) == {
        *(("1", "A", "us"), ("1", "B", "US"), ("2", "A", "UK"), ("2", "B", "us"))
    }
    with pytest.raises(InputError, match="line 2: 'Us' is not a label"):
        read(save(tmp_path, "item,A,B\n1,us,Us\n"), labels="us,US")


def test_ids_are_text_and_distinct(tmp_path):
    ids = ["007", "7", "1234567890123456788", "1234567890123456789"]
    table = "item,A,B\n" + "".join(f"{id},x,y\n" for id in ids)
    lines = "".join(f'{{"id": {id}, "A": "x", "B": "y"}}\n' for id in ids[1:])
    assert list(read(save(tmp_path, table)).items.ids) == ids
    assert list(read(save(tmp_path, lines, "a.jsonl")).items.ids) == ids[1:]


def test_ids_that_a_spreadsheet_rounded_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 2: The id '1.23457E\+18' has lost digits"):
        read(save(tmp_path, "item,A,B\n1.23457E+18,x,y\n1.23457E+18,y,y\n"))


def test_an_empty_cell_is_no_answer(tmp_path):
    wide = read(save(tmp_path, 'item,A,B,C\n1,x,,""\n2, ,y,x\n'))
    assert votes(wide) == {("1", "A", "x"), ("2", "B", "y"), ("2", "C", "x")}
    long = read(save(tmp_path, "item,annotator,label\n1,a,x\n1,b,\n"))
    assert (long.account.kept, long.account.left_out) == (1, {"cells with no answer": 1})


def test_na_among_numbers_is_no_answer(tmp_path):
    reading = read(save(tmp_path, "item,A,B\n1,1,NA\n2,n/a,2\n"))
    assert votes(reading) == {("1", "A", "1"), ("2", "B", "2")}
    assert "missing_marks" in codes(reading)


@pytest.mark.parametrize("mark", ["NA", "N/A"])
def test_na_among_words_is_asked_about(tmp_path, mark):
    path = save(tmp_path, f"item,A,B\n1,None,null\n2,None,{mark}\n")
    with pytest.raises(InputError, match=f"line 3: '{mark}' may be a label"):
        read(path)
    words = {("1", "A", "None"), ("1", "B", "null"), ("2", "A", "None")}
    assert votes(read(path, missing=mark)) == votes(read(path, labels="None,null")) == words
    for options in ({"missing": ""}, {"labels": f"None,null,{mark}"}):
        assert votes(read(path, **options)) == words | {("2", "B", mark)}


def test_the_later_row_counts_and_the_earlier_is_history(tmp_path):
    reading = read(save(tmp_path, "item,annotator,label\n1,a,x\n1,b,x\n1,a,y\n1,b,x\n"))
    assert votes(reading) == {("1", "a", "y"), ("1", "b", "x")}
    assert ("1", "a", "x") in rows_of(reading.answers[0])
    assert reading.account.fates == {"kept": 2, "duplicate": 1, "replaced": 1, "skipped": 0}
    assert [notice.message.split(", ")[1][:6] for notice in reading.notices] == ["line 5", "line 4"]


@pytest.mark.parametrize("column", ["comment", "date", "gold", "Final label", "topic"])
def test_metadata_is_never_silently_an_annotator(tmp_path, column):
    cells = ("sport", "law") if column == "topic" else ("x", "y")
    reading = read(save(tmp_path, "id,Ana,{},Ben\n1,x,{},x\n2,y,{},x\n".format(column, *cells)))
    assert reading.annotators == ["Ana", "Ben"]
    assert list(reading.items.fields[column]) == list(cells)
    assert f"Not counted as annotators: {column!r}" in reading.notices[0].message


def test_a_column_that_may_be_an_annotator_is_asked_about(tmp_path):
    path = save(tmp_path, "id,rater1,rater2,checked\n1,yes,no,yes\n2,no,no,yes\n")
    with pytest.raises(InputError, match="'checked' may be an annotator or not"):
        read(path)
    assert read(path, ignore_columns="checked").annotators == ["rater1", "rater2"]
    assert len(read(path, label_columns="rater*,checked").annotators) == 3


def test_quotation_marks_typed_into_a_text_stay(tmp_path):
    texts = ['a 5" nail', '"Stop" she said', 'say "hi"']
    for separator in ",\t":
        table = f"id{separator}text\n" + "".join(
            f"{n}{separator}{t}\n" for n, t in enumerate(texts)
        )
        assert list(read(save(tmp_path, table)).items.texts) == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        ("item,annotator,label\n", "a header, but no rows"),
        ('item,text\n1,"two\nlines"\n2,"never closed\n3,c\n', "line 4: A quotation mark opens"),
        ('id,text,label\n1,"a\nb",x\n2,one, two,y\n', "line 4: This row has more cells"),
        ("item,annotator,label\n1,a,x\n\n,b,x\n", "line 4: This row has no item id"),
        ("item,annotator,label\n1,a,x\n1,,x\n", "line 3: This row has an answer, but no annotator"),
        ("item,text,annotator,label\n1,a,p,x\n1,b,q,x\n", "line 3: The item '1' came before"),
        ("item,annotator,label,round\n1,a,x,1\n1,a,x,two\n", "line 3: 'two' in the column 'round'"),
        (bytes(range(256)) * 4, "not a text file"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=f"labels.csv.*{message}"):
        read(save(tmp_path, content))


def test_a_line_in_a_spreadsheet_is_its_row(tmp_path):
    frame = pd.DataFrame({"item": [1, 2], "A": ["x", "z"], "B": ["x", "y"]})
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=3)
    with pytest.raises(InputError, match="line 6: 'z' is not a label"):
        read(tmp_path / "a.xlsx", labels="x,y")


@given(
    st.lists(st.text(' ,;\t"\n\rab😀', min_size=1, max_size=8), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_cells_read_as_the_csv_module_wrote_them(tmp_path_factory, texts, separator):
    rows = [["id", "text", "more"], *([str(n), text, text] for n, text in enumerate(texts))]
    path = save(
        tmp_path_factory.mktemp("csv"),
        as_csv(rows, delimiter=separator, lineterminator="\r\n").encode("utf-8-sig"),
    )
    table = read_table(path)
    assert table.cells("text") == table.cells("more") == texts
