"""Reservoir sampling beside a bare loop, and sampling by similarity."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import annotool
from benchmarks.timing import Bench, Row, at_most, command, duration, python, timed
from benchmarks.words import simulated_texts

_BARE_LOOP = """
import sys
with open(sys.argv[1], "rb") as lines:
    for line in lines:
        pass
"""
_SIMILARITY_SECONDS = 60
_REAL_TEXTS = Path(__file__).resolve().parents[3] / "shared" / "data" / "agreement"
_REAL_SAMPLE = 50


def rows(bench: Bench) -> Iterator[Row]:
    yield from _reservoir(bench)
    yield from _by_similarity(bench)
    yield from _closeness()


def _reservoir(bench: Bench) -> Iterator[Row]:
    count = bench.sized(10_000_000)
    texts = simulated_texts(min(count, 10_000), words=10, seed=bench.seed)
    for name, header, line in (
        ("lines.txt", "", "{1}\n"),
        ("quoted.csv", "id,text\n", '{},"{}"\n'),
    ):
        path, part = bench.folder / name, "".join(map(line.format, range(len(texts)), texts))
        with path.open("w", encoding="utf-8") as file:
            file.writelines([header, *[part] * (count // len(texts))])
        words = (
            "sample",
            path,
            "-n",
            1000,
            "--method",
            "reservoir",
            "-o",
            bench.folder / f"drawn-{name}",
            "--force",
        )
        ours, _ = timed(lambda words=words: command(*words))
        bare, _ = timed(lambda path=path: python("-c", _BARE_LOOP, path))
        job = f"Reservoir of 1,000 from {name}, whole process"
        yield at_most(job, f"{count:,} lines", ours, "a bare Python loop", bare, 2)
        path.unlink()


def _by_similarity(bench: Bench) -> Iterator[Row]:
    texts = simulated_texts(bench.sized(200_000), words=40, seed=bench.seed)
    for method in ("representative", "centroid"):
        start = time.perf_counter()
        drawn = annotool.sample(texts, bench.sized(1000), method)
        seconds = time.perf_counter() - start
        assert len(np.unique(drawn.indexes)) == bench.sized(1000)
        yield Row(
            f"A {method} sample of {len(drawn):,}",
            f"{len(texts):,} texts",
            duration(seconds),
            "",
            "",
            f"under {_SIMILARITY_SECONDS} s",
            seconds < _SIMILARITY_SECONDS,
        )


def _closeness() -> Iterator[Row]:
    """Measured with scikit-learn's own TF-IDF, which the sampler does not use."""
    import polars as pl
    from sklearn.feature_extraction.text import TfidfVectorizer

    for path in sorted(_REAL_TEXTS.glob("text-*/items.csv")):
        texts = pl.read_csv(path, infer_schema=False)["text"].drop_nulls().to_list()
        if len(texts) < 4 * _REAL_SAMPLE:
            continue
        vectors = TfidfVectorizer().fit_transform(texts)
        similarity = (vectors @ vectors.T).toarray()
        draws = [annotool.sample(texts, _REAL_SAMPLE, "representative")]
        draws += [annotool.sample(texts, _REAL_SAMPLE, seed=seed) for seed in range(200)]
        ours, *by_chance = (
            np.delete(similarity[:, draw.indexes].max(axis=1), draw.indexes).mean()
            for draw in draws
        )
        yield Row(
            f"Closeness of a representative sample, {path.parent.name}",
            f"{_REAL_SAMPLE} of {len(texts):,} texts",
            f"{ours:.3f}",
            f"200 random samples, mean {np.mean(by_chance):.3f}, best {max(by_chance):.3f}",
            f"{ours / np.mean(by_chance) - 1:.0%} closer",
            "closer than random",
            ours > max(by_chance),
        )
