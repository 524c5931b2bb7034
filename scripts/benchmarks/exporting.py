"""Exporting a large project: the time and the peak memory of a whole process."""

import time
from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.timing import MOST_MEGABYTES, Bench, Row, command, duration, python

PHRASE = "Příliš žluťoučký kůň úpěl ďábelské ódy, a pak šel domů spát."

EXPORT = """
import pathlib, sys
import annotool
annotool.Project.open(sys.argv[1]).export(sys.argv[2], with_text=sys.argv[3] == "True")
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def rows(bench: Bench) -> Iterator[Row]:
    count, random = 5 * bench.sized(200_000), np.random.default_rng(bench.seed)
    source, project = bench.folder / "labels.parquet", bench.folder / "large.annotool"
    number = pl.int_range(count)
    pl.select(
        item=pl.format("doc-{}", number // 5),
        annotator=pl.format("rater {}", number % 5),
        label=pl.Series(random.choice(list("abcd"), count)),
        text=pl.format(f"{PHRASE} {{}} {PHRASE}", number // 5),
    ).write_parquet(source)
    command("import", project, source)
    for suffix, with_text in (("csv", False), ("csv", True), ("jsonl", True), ("parquet", True)):
        start = time.perf_counter()
        peak = python("-c", EXPORT, project, bench.folder / f"{with_text}.{suffix}", with_text)
        megabytes, seconds = int(peak) / 1000, time.perf_counter() - start
        yield Row(
            f"Export to {suffix}{', with text' * with_text}",
            f"{count:,} answers",
            f"{duration(seconds)}, {megabytes:.0f} MB",
            "",
            "",
            f"under {MOST_MEGABYTES} MB",
            megabytes < MOST_MEGABYTES,
        )
