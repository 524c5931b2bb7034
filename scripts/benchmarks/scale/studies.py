"""A simulated study of each kind, as files: items, answers, a gold standard and two systems.

There are many labels and annotators, the words are not English, and a few texts are very long.
"""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.words import simulated_texts

ANSWERS_AN_ITEM = 5
_MOST_ANNOTATORS = 500
_LABELS = np.array([f"třída {n}" for n in range(40)], object)
_WORDS, _WORDS_OF_LONG_TEXTS, _LONG_TEXT_EVERY = 40, 2000, 1000
_WORDS_AN_ANSWER = 10
_SPANS_AN_ANSWER = 3
_DOCUMENTS_A_QUERY = 50
_EDITED_EVERY = 50

# From the items' numbers, and how often each one's author slips, to the answers.
Answering = Callable[[np.ndarray, np.ndarray], list]


def write_study(folder: Path, kind: str, answers: int, seed: int, team: int = 0) -> None:
    """A `team` of that many annotators answers every item. Otherwise five of a crowd do."""
    per_item = team or ANSWERS_AN_ITEM
    random, count = np.random.default_rng(seed), answers // per_item
    texts = simulated_texts(count, _WORDS, seed)
    long = simulated_texts(len(texts[::_LONG_TEXT_EVERY]), _WORDS_OF_LONG_TEXTS, seed + 1)
    texts[::_LONG_TEXT_EVERY] = long
    ids, number = pl.DataFrame({"item": [f"doc-{n}" for n in range(count)]}), np.arange(count)
    items = ids.with_columns(text=pl.Series(texts), source=random.choice(list("αβγδεζ"), count))
    if kind == "relevance":
        query = pl.Series(number // _DOCUMENTS_A_QUERY).cast(pl.String)
        ids = pl.DataFrame({"query_id": "q" + query, "doc_id": ids["item"]})
        items = ids.hstack(items.drop("item")).with_columns(query="dotaz " + query)
    items.write_csv(folder / "items.csv")

    answer = KINDS[kind](random, texts)
    annotators = team or min(_MOST_ANNOTATORS, count // 10)
    steps = random.integers(1, max(2, annotators // per_item), (count, per_item)).cumsum(1)
    annotator = (random.integers(annotators, size=(count, 1)) + steps).ravel() % annotators
    item = number.repeat(per_item)
    ids[item].with_columns(
        annotator="w" + pl.Series(annotator).cast(pl.String),
        label=pl.Series(answer(item, random.uniform(0.02, 0.4, annotators)[annotator])),
    ).write_csv(folder / "answers.csv")
    for name, slips in ("gold", 0), ("first", 0.2), ("second", 0.25):
        table = ids.with_columns(label=pl.Series(answer(number, np.full(count, slips))))
        if kind == "relevance" and slips:
            table = ids.with_columns(score=table["label"] + random.random(count))
        table.write_csv(folder / f"{name}.csv")
    # One annotator's later work on two machines, to merge and to settle.
    edited = number[::_EDITED_EVERY]
    for name in "here", "there":
        edits = pl.Series(answer(edited, np.full(len(edited), 0.5)))
        edited_rows = ids[edited].with_columns(annotator=pl.lit("w1"), label=edits)
        edited_rows.write_csv(folder / f"{name}.csv")


def _slipping(random: np.random.Generator, truth: np.ndarray, choices: int) -> Callable:
    """Each part of the true answer is kept, or by a slip drawn at random."""

    def answer(item: np.ndarray, slips: np.ndarray) -> np.ndarray:
        meant = truth[item]
        slipped = (random.random(meant.T.shape) < slips).T
        return np.where(slipped, random.integers(choices, size=meant.shape), meant)

    return answer


def _labelling(random: np.random.Generator, *shape: int) -> Answering:
    answer = _slipping(random, random.zipf(1.5, shape) % len(_LABELS), len(_LABELS))
    return lambda item, slips: _LABELS[answer(item, slips)].tolist()


def _category(random: np.random.Generator, texts: list[str]) -> Answering:
    return _labelling(random, len(texts))


def _multilabel(random: np.random.Generator, texts: list[str]) -> Answering:
    labels = _labelling(random, len(texts), 3)
    return lambda item, slips: ["|".join(sorted(set(row))) for row in labels(item, slips)]


def _grades(random: np.random.Generator, count: int, points: int) -> Answering:
    answer = _slipping(random, random.integers(points, size=count), points)
    return lambda item, slips: answer(item, slips).tolist()


def _spans(random: np.random.Generator, texts: list[str]) -> Answering:
    """Each span is one or two words of its own stretch of the text."""
    shape, stretch = (len(texts), _SPANS_AN_ANSWER), _WORDS // _SPANS_AN_ANSWER
    lengths = np.array([list(map(len, text.split()[:_WORDS])) for text in texts])
    ends = (lengths + 1).cumsum(axis=1) - 1
    first = random.integers(stretch - 1, size=shape) + stretch * np.arange(_SPANS_AN_ANSWER)
    more = _slipping(random, random.integers(2, size=shape), 2)
    labels = _labelling(random, *shape)

    def answer(item: np.ndarray, slips: np.ndarray) -> list[str]:
        row, word = item[:, None], first[item]
        start, end = (ends - lengths)[row, word], ends[row, word + more(item, slips)]
        answers = zip(start.tolist(), end.tolist(), labels(item, slips), strict=True)
        return [json.dumps([*zip(*a, strict=True)], ensure_ascii=False) for a in answers]

    return answer


def _text(random: np.random.Generator, texts: list[str]) -> Answering:
    """The text's first words, some of them wrong."""
    words = np.array([text.split()[:_WORDS_AN_ANSWER] for text in texts], object)
    answer = _slipping(random, np.arange(words.size).reshape(words.shape), words.size)
    return lambda item, slips: list(map(" ".join, words.ravel()[answer(item, slips / 2)].tolist()))


KINDS: dict[str, Callable[[np.random.Generator, list[str]], Answering]] = {
    "category": _category,
    "multilabel": _multilabel,
    "rating": lambda random, texts: _grades(random, len(texts), 101),
    "spans": _spans,
    "text": _text,
    "relevance": lambda random, texts: _grades(random, len(texts), 4),
}
