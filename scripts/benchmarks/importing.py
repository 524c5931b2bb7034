"""Importing a table of answers, beside inserting the same rows with no checks at all."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import polars as pl

import annotool
from benchmarks.labels import simulated_study
from benchmarks.timing import Bench, Row, at_most, timed

_ANSWERS = 1_000_000
_LABELS = ["négatif", "neutre", "positif"]
_LIMIT = 4


def rows(bench: Bench) -> Iterator[Row]:
    count = bench.sized(_ANSWERS)
    for shape, annotators, per_item in (("5 annotators", 5, 5), ("5,000 annotators", 5_000, 3)):
        items = math.ceil(count / per_item)
        study = simulated_study(
            items, len(_LABELS), bench.seed, annotators=annotators, per_item=per_item
        )
        table = study.table(_LABELS, item="item-{}").head(count)
        yield _import(bench, table, f"{count:,} answers, {shape}")


def _import(bench: Bench, table: pl.DataFrame, size: str) -> Row:
    path, plain_rows = bench.folder / "import.csv", table.rows()
    table.write_csv(path)

    def ours() -> int:
        (target := bench.folder / "import.annotool").unlink(missing_ok=True)
        with annotool.Project.create(target) as project:
            return project.import_data(path).tasks[0].answers.new

    def raw() -> int:
        (file := bench.folder / "import.sqlite").unlink(missing_ok=True)
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute("CREATE TABLE answer (item, annotator, label)")
            return connection.executemany(
                "INSERT INTO answer VALUES (?, ?, ?)", plain_rows
            ).rowcount

    (our_time, imported), (raw_time, inserted) = timed(ours), timed(raw)
    np.testing.assert_equal(imported, inserted)
    return at_most("Import", size, our_time, "executemany", raw_time, _LIMIT)
