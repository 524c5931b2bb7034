"""Damaged and muddled files give a reading or a clear error, never a traceback."""

import random
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from annotool.model.errors import InputError
from annotool.workflow.importing.plan import dry_run, plan_import
from tests.formats.saved import save

EXAMPLES = Path(__file__).parents[3] / "resources" / "examples"
ROUNDS = 40
SCRAPS = [*',;\t"\n\r\0[]{}:|*^$-', "NA", "1e999", "9" * 400, "é", "\\ud83d", "null", "\n\n", "''="]
NAMES = [
    *("item", "id", "text", "annotator", "user", "label", "start", "end", "task", "kind", "round"),
    *("skipped", "note", "answered_at", "seconds", "gold", "basis", "qid", "docid", "span"),
    *("A", "B", "rater1", "^a$", "*", "field:x", "column 2", "1"),
]
CELLS = [
    *("", "", " ", "1", "2", "-3", "2,5", "inf", "x", "X", "NA", "a|b", "true", "2024-01-01"),
    *("[]", '[[0,1,"x"]]', "[{}]", "[null]", "[1", "text", "spans", "rating", "Some longer text"),
]
OPTIONS = [
    *({},) * 5,
    *({"as_": what} for what in ("items", "labels", "gold")),
    *(
        {"kind": kind}
        for kind in ("category", "multilabel", "rating", "spans", "text", "relevance")
    ),
    *({"raters_in_rows": True}, {"header": False}, {"labels": "x,1"}, {"missing": "x,1"}),
    *({"join": "text"}, {"label_columns": "1,2"}, {"item_column": ""}, {"task": "x"}),
]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        scrap = rng.choice([rng.choice(SCRAPS).encode(), rng.randbytes(1), b""])
        data[at : at + rng.choice([0, 1, 5, 60])] = scrap
    return bytes(data)


def muddled(rng):
    names = rng.sample(NAMES, rng.randint(1, 6))
    stocks = [rng.sample(CELLS, 3) for _ in names]
    rows = [list(map(rng.choice, stocks)) for _ in range(rng.randint(1, 5))]
    return pd.DataFrame(rows, columns=names)


def try_to_import(sources, options):
    with suppress(InputError):
        plan = plan_import(None, sources, **options)
        result = dry_run(None, plan)
        assert len(set(plan.reading.items.ids)) == result.items.new
        for answers in plan.reading.answers:
            assert answers.value.max() < len(answers.values)


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "xlsx", "parquet"])
def test_damaged_files(tmp_path, suffix):
    rng, path = random.Random(suffix), tmp_path / f"sound.{suffix}"
    for name in ("labels", "wide", "span_table"):
        frame = pd.read_csv(EXAMPLES / f"{name}.csv")
        if suffix.startswith("json"):
            frame.to_json(path, orient="records", lines=suffix == "jsonl")
        else:
            getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
        for _ in range(ROUNDS // 3):
            try_to_import([save(tmp_path, damaged(path.read_bytes(), rng), f"a.{suffix}")], {})


def test_muddled_tables(tmp_path):
    rng = random.Random(0)
    for _ in range(ROUNDS * 2):
        path = save(tmp_path, muddled(rng).to_csv(index=False))
        try_to_import([path, muddled(rng)][: rng.randint(1, 2)], rng.choice(OPTIONS))
