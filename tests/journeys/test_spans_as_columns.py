"""Many span answers are read as columns, and a few one by one. Both ways give the same."""

import json
import random

import polars as pl
import pytest

from annotool import Project
from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.formats.tables import answers
from annotool.kinds import SPANS
from annotool.kinds.spans import columnar
from annotool.model.errors import InputError
from annotool.model.task import Task
from tests.projects import rows_of

LABELS = ["PER", "třída", 'say "x"', "a],[1,2,", "back\\slash", "{[]}"]


def random_answer(draw):
    starts = draw.choices(range(0, 30, 6), k=draw.randrange(4))
    return [[start, start + draw.choice([3, 3, 5]), draw.choice(LABELS)] for start in starts]


def write_study(folder):
    draw, truth = random.Random(1), {}
    with (folder / "answers.jsonl").open("w") as file:
        for item in range(30):
            truth[item] = random_answer(draw)
            for name in "ABC":
                label = truth[item] if draw.random() < 0.7 else random_answer(draw)
                record = {"item": item, "text": f"{item} word " * 8, "annotator": name}
                print(json.dumps(record | {"label": label}), file=file)
    lines = (json.dumps({"item": item, "label": label}) for item, label in truth.items())
    (folder / "system.jsonl").write_text("\n".join(lines))


def outcome(folder, name):
    with Project.create(folder / f"{name}.annotool") as project:
        project.import_data(folder / "answers.jsonl", kind="spans")
        project.setup.merge_labels(None, "PER", "třída")
        project.gold.build("majority")
        version = project.gold.freeze("v1").version
        project.gold.export("v1", folder / f"{name}.jsonl", with_votes=True)
        project.export(folder / f"{name}.csv")
        agreement = project.agree(measures="f_measure", details=True, intervals=False).to_json()
        score = project.score(folder / "system.jsonl", intervals=False).to_json()
    files = [(folder / name).with_suffix(suffix).read_text() for suffix in (".jsonl", ".csv")]
    return version.hash, files, agreement, score["systems"]


def test_a_study_gives_the_same_either_way(tmp_path, monkeypatch):
    write_study(tmp_path)
    one_by_one = outcome(tmp_path, "few")
    monkeypatch.setattr(columnar, "MIN_CHARACTERS", 0)
    assert outcome(tmp_path, "many") == one_by_one


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("spans", ['[[0, 1, "X"]]', " \x1c ", "[]", '[[0, 2, "x"], [0, 1, "Y"]]']),
        ("text", ["one", "NA", "two\nlines", " "]),
        ("rating", ["1,5", "      NA      ", "2", "-"]),
    ],
)
def test_a_tables_cells_give_the_same_as_a_column_or_a_list(monkeypatch, kind, cells):
    frame = pl.DataFrame({"item": list("abcd"), "annotator": "A", "label": cells})
    frames = [frame, frame.with_columns(annotator=pl.lit("B"))]
    [listed] = read_sources(frames, ReadOptions(kind=kind)).answers
    monkeypatch.setattr(answers, "MAX_LISTED_CELLS", 0)
    [as_column] = read_sources(frames, ReadOptions(kind=kind)).answers
    assert (as_column.task, list(as_column)) == (listed.task, list(listed))


def test_rows_of_spans_under_two_spellings_of_a_name_are_one_answer(tmp_path):
    path = tmp_path / "spans.csv"
    path.write_text("item,annotator,start,end,label\n1,ana,4,6,X\n1,ben,,,\n1,Ana,0,2,Y\n")
    [found] = read_sources([path], ReadOptions()).answers
    assert rows_of(found) == {("1", "ana", ((0, 2, "Y"), (4, 6, "X"))), ("1", "ben", ())}


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_spans_are_exported_beside_other_kinds_either_way(tmp_path, monkeypatch, suffix):
    write_study(tmp_path)
    (tmp_path / "tone.csv").write_text("item,annotator,label\n0,A,calm\n1,A,angry\n")
    with Project.create(tmp_path / "p.annotool") as project:
        project.import_data(tmp_path / "answers.jsonl", kind="spans")
        project.import_data(tmp_path / "tone.csv", kind="category", task="tone")
        few = project.export(tmp_path / f"few{suffix}").path
        monkeypatch.setattr(columnar, "MIN_CHARACTERS", 0)
        assert project.export(tmp_path / f"many{suffix}").path.read_bytes() == few.read_bytes()


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_cells_read_together_equal_cells_read_singly(monkeypatch, ensure_ascii):
    monkeypatch.setattr(columnar, "MIN_CHARACTERS", 0)
    draw = random.Random(2)
    cells = [json.dumps(random_answer(draw), ensure_ascii=ensure_ascii) for _ in range(200)]
    cells.append('[{"start": 4, "end": 6, "label": "PER"}, [0, 1, "PER"]]')
    assert list(SPANS.coerce_cells(cells)) == [
        SPANS.coerce(Task("t", "spans"), cell) for cell in cells
    ]
    assert list(SPANS.coerce_cells(["[]"])) == [()]


@pytest.mark.parametrize(
    "cell",
    [
        '[[3, 3, "X"]]',
        '[[0, 3, ""]]',
        '[[00, 3, "X"]]',
        '[[0, 3, "X"]] or so',
        '[[0, 3, "\ud800"]]',
        '[{"start": 0, "end": 3, "label": "X", "attributes": {"sure": true}}]',
    ],
)
def test_any_other_cell_is_left_to_be_read_singly(monkeypatch, cell):
    monkeypatch.setattr(columnar, "MIN_CHARACTERS", 0)
    assert SPANS.coerce_cells(['[[0, 1, "X"]]', cell]) is None


@pytest.mark.parametrize(
    ("cell", "cause"), [('[[0, 1, ""Y""]]', "not a label"), ('[[0, 9, ""X""]]', "past the end")]
)
def test_an_error_still_names_its_line(tmp_path, monkeypatch, cell, cause):
    monkeypatch.setattr(columnar, "MIN_CHARACTERS", 0)
    path = tmp_path / "answers.csv"
    path.write_text(f'item,text,annotator,label\n1,one,A,"[[0, 1, ""X""]]"\n2,two,A,"{cell}"\n')
    with Project.create(tmp_path / "p.annotool") as project:
        with pytest.raises(InputError, match=cause) as caught:
            project.import_data(path, kind="spans", labels=["X"])
        assert caught.value.line == 3
