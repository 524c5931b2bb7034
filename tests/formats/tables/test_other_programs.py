"""Tables as pandas, R, forms and people with their own words write them."""

import gzip
import io
from contextlib import suppress

import pandas as pd
import polars as pl
import pytest
from xlsxwriter import Workbook

from annotool.formats import limits
from annotool.model.errors import InputError
from tests.formats.saved import codes, read, save, votes

ROWS = "1,ana,x\n1,ben,y\n2,ana,y\n2,ben,y\n"
LONG = "item,annotator,label\n" + ROWS
ANSWERS = {tuple(row.split(",")) for row in ROWS.split()}
FRAME = pd.read_csv(io.StringIO(LONG))


def workbook(path, **sheets):
    with Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pandas.csv", FRAME.to_csv()),
        ("pandas.json", FRAME.to_json()),
        ("split.json", FRAME.to_json(orient="split")),
        ("packed.csv.gz", gzip.compress(LONG.encode(), mtime=0)),
        ("r.txt", '"ana" "ben"\n"1" "x" "y"\n"2" "y" "y"\n'),
        ("r.csv", '"ana","ben"\n"1","x","y"\n"2","y","y"\n'),
        ("r.tsv", "item\tana\tben\n7\t1\tx\ty\n8\t2\ty\ty\n"),
        ("spaced.txt", LONG.replace(",", " ")),
        ("markdown.csv", "| item | ana | ben |\n|---|:-:|---|\n| 1 | x | y |\n| 2 | y | y |\n"),
        ("foot.csv", "item,ana,ben\n1,x,y\n2,y,y\n\n,Kappa,0.4\n"),
        ("own-ids.csv", "id,text,coder,label\n5,a,ana,x\n6,a,ben,y\n7,b,ana,y\n8,b,ben,y\n"),
        ("de.csv", "Nummer,Bewerter,Kategorie\n" + ROWS),
        ("zh.csv", "编号,标注者,标签\n" + ROWS),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value[:40] else "",
)
def test_the_same_answers_whoever_wrote_them(tmp_path, name, content):
    assert votes(read(save(tmp_path, content, name))) == ANSWERS


@pytest.mark.parametrize("header", ["file,name,tag", "clip,ear,emotion", "id,email,value"])
def test_annotators_under_an_unusual_title_are_found_and_announced(tmp_path, header):
    reading = read(save(tmp_path, f"{header}\n{ROWS}"))
    assert votes(reading) == ANSWERS
    assert "annotator_column" in codes(reading)


def test_a_comma_in_every_text_is_not_taken_for_row_names(tmp_path):
    with pytest.raises(InputError, match="more cells than the header"):
        read(save(tmp_path, "id,text,label\n1,Hi, you,x\n2,Bye, now,y\n"))


def test_an_index_beside_one_column_is_under_a_header(tmp_path):
    reading = read(save(tmp_path, pd.DataFrame({"text": ["Good day", "Bad day"]}).to_csv()))
    assert (list(reading.items.texts), list(reading.answers)) == (["Good day", "Bad day"], [])


def test_an_index_is_neither_a_field_nor_worth_a_notice(tmp_path):
    assert not read(save(tmp_path, FRAME.to_csv())).notices


@pytest.mark.parametrize("column", ["sentiment", "gold"])
def test_labels_that_became_a_field_are_announced(tmp_path, column):
    reading = read(save(tmp_path, f"id,text,{column}\n1,Good day,x\n2,Bad day,y\n"))
    assert codes(reading) == {"label_as_field"}


def test_ratings_that_count_up_are_not_ids(tmp_path):
    [answers] = read(save(tmp_path, "ana,ben\n1,1\n2,2\n3,3\n4,5\n5,5\n")).answers
    assert list(answers.annotators) == ["ana", "ben"]


def test_a_count_that_could_be_ratings_is_announced_as_ids(tmp_path):
    path = save(tmp_path, "ana,ben,cy\n1,1,2\n2,4,2\n3,3,3\n4,4,4\n")
    assert codes(read(path)) == {"id_column"}
    assert len(votes(read(path, item_column=""))) == 12


def test_a_form_with_a_column_a_question_is_not_read_as_wide(tmp_path):
    form = save(tmp_path, "Email,Q1,Q2,Q3\na@example.org,1,2,3\nb@example.org,1,2,2\n")
    assert read(form).annotators == ["a@example.org", "b@example.org"]


def test_a_sheet_with_notes_is_one_more_annotator_and_a_codebook_is_none(tmp_path):
    path = workbook(
        tmp_path / "book.xlsx",
        Codebook=[["code", "meaning"], *[[n, "Anything at all"] for n in range(20)]],
        ana=[["id", "label"], [1, "x"], [2, "y"]],
        ben=[["ID", "Label", "Notes"], [1, "y", "Hard"], [2, "y"]],
    )
    assert votes(read(path)) == ANSWERS


def test_annotators_may_separate_labels_in_different_ways(tmp_path):
    content = 'id,ana,ben\n1,a; b,"a, b"\n2,a,b\n3,b; c,"c, a"\n4,c,c\n'
    [answers] = read(save(tmp_path, content)).answers
    assert answers.task.label_names == ("a", "b", "c")


def test_a_wide_export_of_written_answers_reads_back(tmp_path):
    content = (
        "item,ana,ben\n1,The brake is broken,Front brake is broken\n"
        "2,Charged twice for a ride,I was charged twice\n"
    )
    assert ("2", "ben", "I was charged twice") in votes(read(save(tmp_path, content)))


def test_a_space_after_every_comma_is_part_of_no_label(tmp_path):
    batch = "HITId, WorkerId, AssignmentStatus, Input.id, Answer.mood\nh, ana, Approved, 1, x\n"
    assert votes(read(save(tmp_path, batch))) == {("1", "ana", "x")}


@pytest.mark.parametrize("label", ["café", "it’s", "“ok”", "größe"])
def test_one_accent_in_a_small_windows_file(tmp_path, label):
    content = f"item;ana;ben\n1;{label};{label}\n2;x;y\n".encode("cp1252")
    assert ("1", "ana", label) in votes(read(save(tmp_path, content)))


def test_a_gzip_file_must_be_whole_and_within_the_limit(tmp_path, monkeypatch):
    packed = gzip.compress(LONG.encode())
    with pytest.raises(InputError, match="not a whole gzip file"):
        read(save(tmp_path, packed[:-9], "cut.csv.gz"))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 20)
    with pytest.raises(InputError, match="unpacks to 21 bytes or more"):
        read(save(tmp_path, packed, "large.csv.gz"))


@pytest.mark.skipif(pl.__version__.startswith("1."), reason="polars 1 prints its own panics")
def test_damaged_parquet_prints_nothing_of_its_own(tmp_path, capfd):
    whole = io.BytesIO()
    pl.read_csv(LONG.encode()).select("label").write_parquet(whole)
    data = whole.getvalue()
    for place in range(0, len(data), 3):
        damaged = data[:place] + b"\x02" + data[place + 1 :]
        with suppress(InputError):
            read(save(tmp_path, damaged, "labels.parquet"))
    assert capfd.readouterr().err == ""


def test_a_stated_separator_that_cannot_be_one_is_refused(tmp_path):
    with pytest.raises(InputError, match="'§' cannot separate columns"):
        read(save(tmp_path, "sep=§\nitem§ana§ben\n1§x§y\n"))


def test_a_name_with_a_comma_is_one_annotator(tmp_path):
    rows = "".join(f"{n}\t{who}\t{'xy'[n % 2]}\n" for n in range(3) for who in ("Li,J", "Roe,A"))
    reading = read(save(tmp_path, "item\tannotator\tlabel\n" + rows, "names.tsv"))
    assert reading.annotators == ["Li,J", "Roe,A"]
