import zipfile

import openpyxl
import pandas as pd
import pytest

from annotool.formats import limits
from annotool.formats.tables import loading
from annotool.model.errors import InputError
from tests.formats.saved import read, save, save_records


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="has 1,000,000,001 bytes; the limit is 1,000,000,000"):
        read(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,{}\n"),
        ("a.jsonl", '\n{{"id": 1, "text": "{}"}}\n'),
        ("a.txt", "a\n{}"),
    ],
)
def test_a_field_past_the_limit(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(limits, "FIELD_CHARACTERS", 100)
    assert read(save(tmp_path, content.format("é" * 100), name)).items.texts[-1] == "é" * 100
    with pytest.raises(InputError, match=r"line 2: .* has 101 characters; the limit is 100"):
        read(save(tmp_path, content.format("é" * 101), name))


def test_json_nested_past_the_limit(tmp_path):
    def nested(depth):
        return save(
            tmp_path, f'{{"text": "[[\\"[", "deep": {"[" * depth}{"]" * depth}}}', "a.jsonl"
        )

    assert len(read(nested(limits.JSON_DEPTH - 1)).items) == 1
    for depth in (limits.JSON_DEPTH, 100_000):
        with pytest.raises(InputError, match="deep; the limit is 100"):
            read(nested(depth))


def test_an_archive_or_a_workbook_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "item,label\n" + "1,x\n" * 2_000)
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as archive:
        archive.write(tmp_path / "a.zip", "a.zip")
    pd.DataFrame({"label": ["x"]}).to_excel(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5_000)
    for name in ("a.zip", "outer.zip", "a.xlsx"):
        with pytest.raises(InputError, match=r"unpacks to .* bytes; the limit is 5,000"):
            read(tmp_path / name)


def test_too_many_columns(tmp_path):
    with pytest.raises(InputError, match="has 20,001 columns"):
        read(save(tmp_path, ("a," * limits.COLUMNS + "a\n") * 2))


def test_half_a_character_in_json(tmp_path):
    assert read(save(tmp_path, '{"text": "\\ud83d\\ude00"}', "a.jsonl")).items.texts == ["😀"]
    with pytest.raises(InputError, match="line 2: A text holds half of a character"):
        read(save(tmp_path, '{"text": "a"}\n{"text": "\\ud83d"}\n', "a.jsonl"))


def test_too_many_keys_are_refused_before_a_table_is_built(tmp_path, monkeypatch):
    monkeypatch.delattr(loading, "as_texts")
    rows = [{"id": n, f"k{n}": 1} for n in range(25_000)]
    with pytest.raises(InputError, match="has 25,001 columns; the limit is 20,000"):
        read(save_records(tmp_path, rows))


@pytest.mark.parametrize("corner", ["ZZ999999", "GH1048576"])
def test_a_stray_cell_in_a_sheets_far_corner(tmp_path, corner):
    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active.append([1, "One"])
    book.active[corner].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert len(read(tmp_path / "a.xlsx").items) == 1
    book.active[corner] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=f"up to {corner}; the limit is 30,000,000"):
        read(tmp_path / "a.xlsx")
