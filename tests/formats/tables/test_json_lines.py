"""Uniform JSON Lines are read column by column, into the cells that records would give."""

import json

import pytest

from annotool.formats.options import ReadOptions
from annotool.formats.source import source_at
from annotool.formats.tables import json_lines, read_table

TEXTS = ["třída", 'a "b", "label": [] \\ \n\t', "", " x ", "你好 😀", "null", "\u2028"]
SPANS = [[], [{"start": 0, "end": 2, "label": "a, [b]"}, {"start": 3, "end": 4, "label": "{ř"}]]


def records():
    return [
        {
            "item": n - 3,
            "label": [*SPANS, None][n % 3],
            "kind": "spans",
            "text": TEXTS[n % len(TEXTS)],
            "note": None if n < 5 else "late",
            "unsure": n % 2 == 0,
            "seconds": [2.5, 3, None, 0.001, 4.0, 123456.654321][n % 6],
        }
        for n in range(12)
    ]


def written(tmp_path, lines, end="\n"):
    path = tmp_path / "answers.jsonl"
    path.write_bytes(end.join(lines).encode())
    return path


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_cells_are_the_same_either_way(tmp_path, monkeypatch, end):
    path = written(tmp_path, [json.dumps(r, ensure_ascii=False) for r in records()], end)
    by_record = read_table(path)
    monkeypatch.setattr(json_lines, "BATCH_SIZE", 100)
    assert json_lines.uniform_lines(source_at(path, ReadOptions())) is not None
    by_column = read_table(path)
    assert by_column.frame.to_dicts() == by_record.frame.to_dicts()
    assert by_column.lines.tolist() == by_record.lines.tolist()


@pytest.mark.parametrize(
    "change",
    [
        {"more": 1},
        {"item": "x"},
        {"item": 1.5},
        {"item": 10**20},
        {"text": 3},
        {"text": "\ud800"},
        {"label": "x"},
        {"label": [{"start": 0, "end": 2, "label": "}"}]},
        {"label": [{"start": 0, "end": 2, "label": "x", "gaps": []}]},
        None,
    ],
)
def test_one_line_of_another_form_leaves_the_file_to_the_records(tmp_path, monkeypatch, change):
    lines = [json.dumps(record, ensure_ascii=False) for record in records()]
    lines[7] = json.dumps(records()[0] | change) if change else ""
    monkeypatch.setattr(json_lines, "BATCH_SIZE", 100)
    assert json_lines.uniform_lines(source_at(written(tmp_path, lines), ReadOptions())) is None
