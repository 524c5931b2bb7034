"""Collocations beside nltk."""

import re
from collections.abc import Iterator
from pathlib import Path

import annotool
from benchmarks.timing import Bench, Row, faster
from benchmarks.words import simulated_texts

_TOP = 50
_LEAST_COUNT = 5
_WORDS_A_LINE = 20


def rows(bench: Bench) -> Iterator[Row]:
    tokens = bench.sized(1_000_000)
    path = bench.folder / "corpus.txt"
    lines = simulated_texts(max(1, tokens // _WORDS_A_LINE), _WORDS_A_LINE, bench.seed)
    path.write_text("\n".join(lines), encoding="utf-8")
    yield faster(
        "Collocations, from a file",
        f"{tokens:,} tokens",
        lambda: _ours(path),
        "nltk",
        lambda: _nltk(path),
        target=5,
    )


def _ours(path: Path) -> list[float]:
    result = annotool.corpus(path, sort="t", min_count=_LEAST_COUNT, top=_TOP)
    return [pair.t for pair in result.collocations]


def _nltk(path: Path) -> list[float]:
    from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

    words = re.findall(r"[^\W_]+", path.read_text(encoding="utf-8").lower())
    finder = BigramCollocationFinder.from_words(words)
    finder.apply_freq_filter(_LEAST_COUNT)
    return [score for _, score in finder.score_ngrams(BigramAssocMeasures.student_t)[:_TOP]]
