import csv
import json

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest

from annotool.formats.export.table import Coded, write_table
from annotool.model.errors import Cancelled, InputError, OutputError
from annotool.model.values import Span

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1"]
PLAIN = ["007", "-1", "1e5", "NA", "TRUE", "a,b", 'say "no"', "two\nlines", "👍", "http://a.b/"]
TEXTS = [*FORMULAS, *PLAIN, "<r><t>x</t></r>", "1234567890123456789"]


def rows_of_csv(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **options))


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_formulas_are_escaped_and_counted_by_the_cell(tmp_path, suffix, separator):
    column = Coded([*FORMULAS, *PLAIN, "=unused"], np.array([0, *range(17)]))
    written = write_table(tmp_path / f"a.{suffix}", {"=name": column})
    cells = [row[0] for row in rows_of_csv(written.path, delimiter=separator)]
    assert cells == ["'=name", "'=1+1", *(f"'{cell}" for cell in FORMULAS), *PLAIN]
    [notice] = written.notices
    assert "9 cells" in notice.message and "JSON Lines" in notice.message


def test_a_plain_table_has_no_notice(tmp_path):
    columns = {"n": np.array([1.5, np.nan]), "ok": [True, None], "any": [{"a": 1}, "x"]}
    written = write_table(tmp_path / "a.csv", columns)
    assert written.path.read_bytes() == b'n,ok,any\n1.5,true,"{""a"": 1}"\n,,x\n'
    assert (written.records, written.notices) == (2, [])


def test_text_in_a_workbook_is_text(tmp_path):
    write_table(tmp_path / "a.xlsx", {"=text": TEXTS, "share": np.full(len(TEXTS), 0.5)})
    texts, shares = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [cell.value for cell in texts] == ["=text", *TEXTS]
    assert {(cell.data_type, cell.hyperlink) for cell in texts} == {("s", None)}
    assert shares[1].value == 0.5


@pytest.mark.parametrize(
    ("column", "cause"),
    [(["x" * 32_768], "32,768 in row 2"), (np.zeros(1_048_576, np.int8), "has 1,048,576")],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, column, cause):
    with pytest.raises(OutputError, match=cause):
        write_table(tmp_path / "a.xlsx", {"text": column})
    assert not list(tmp_path.iterdir())


def test_json_is_exact(tmp_path):
    values = [*TEXTS, 7, 2**70, 0.1, None, True, {"a": [1]}]
    for suffix in ("jsonl", "json"):
        write_table(tmp_path / f"a.{suffix}", {"^a$": values, "n": np.arange(len(values))})
    expected = [{"^a$": value, "n": n} for n, value in enumerate(values)]
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines())) == expected
    assert json.loads((tmp_path / "a.json").read_bytes()) == expected


def test_parquet_keeps_types(tmp_path):
    both = np.array([0, 1, -1])
    columns = {
        "id": ["007", "7", None],
        "labels": Coded([("a", "b"), ()], both),
        "spans": Coded([(), (Span(0, 2, "X"),)], both),
    }
    write_table(tmp_path / "a.parquet", columns)
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pydict() == {
        "id": ["007", "7", None],
        "labels": [["a", "b"], [], None],
        "spans": [[], [{"start": 0, "end": 2, "label": "X"}], None],
    }


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "json", "parquet"])
def test_a_file_is_replaced_only_whole_and_by_force(tmp_path, suffix):
    def cancel(*_):
        raise Cancelled

    path = tmp_path / f"a.{suffix}"
    before = write_table(path, {"a": ["old"]}).path.read_bytes()
    with pytest.raises(OutputError, match="already exists"):
        write_table(path, {"a": ["new"]})
    with pytest.raises(Cancelled):
        write_table(path, {"a": ["new"]}, force=True, progress=cancel)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before
    assert write_table(path, {"a": ["old"]}, force=True).path.read_bytes() == before
    assert write_table(path, {"a": []}, force=True).records == 0


def test_rows_stay_in_order_across_batches(tmp_path):
    columns = {"text": Coded(["x" * 1_000_000], np.zeros(20, int)), "n": np.arange(20)}
    rows = json.loads(write_table(tmp_path / "a.json", columns).path.read_bytes())
    assert [row["n"] for row in rows] == list(range(20))


def test_an_unknown_ending_lists_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"\.csv, .*\.parquet\."):
        write_table(tmp_path / "a.conll", {"a": [1]})
