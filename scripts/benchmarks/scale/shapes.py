"""Simulated studies of unusual shapes. Each takes the arguments of `write_study`."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.scale.studies import write_study
from benchmarks.words import simulated_texts

_ITEMS_OF_A_CROWD = 200
_ITEMS_PER_LABEL = 4
_WORDS_OF_LONG_ANSWERS = 3000
_LONG_ANSWERS_PER_ITEM = 3


def write_team(folder: Path, kind: str, answers: int, seed: int) -> None:
    """Five annotators answer every item, so no measure has to pool thin pairs."""
    write_study(folder, kind, answers, seed, team=5)


def write_crowd(folder: Path, kind: str, answers: int, seed: int) -> None:
    """Everyone answers each of 200 items."""
    write_study(folder, kind, answers, seed, team=answers // _ITEMS_OF_A_CROWD)


def write_many_labels(folder: Path, kind: str, answers: int, seed: int) -> None:
    """A gold standard and two systems, with a label for every four items."""
    random, labels = np.random.default_rng(seed), answers // _ITEMS_PER_LABEL
    truth = random.permutation(np.append(np.arange(labels), random.zipf(1.2, answers - labels)))
    for name, slips in ("gold", 0), ("first", 0.2), ("second", 0.25):
        slipped = random.random(answers) < slips
        label = np.where(slipped, random.integers(labels, size=answers), truth % labels)
        table = {"item": np.arange(answers), "label": [f"třída {n}" for n in label]}
        pl.DataFrame(table).write_csv(folder / f"{name}.csv")


def write_long_answers(folder: Path, kind: str, answers: int, seed: int) -> None:
    """Three transcripts of each item, in which one word in ten is wrong."""
    random, count = np.random.default_rng(seed), answers // _LONG_ANSWERS_PER_ITEM
    words = np.array([t.split() for t in simulated_texts(count, _WORDS_OF_LONG_ANSWERS, seed)])
    items = pl.DataFrame({"item": [f"talk-{n}" for n in range(count)]})

    def transcripts() -> pl.DataFrame:
        wrong = random.choice(words.ravel(), words.shape)
        typed = np.where(random.random(words.shape) < 0.1, wrong, words)
        return items.with_columns(label=pl.Series(list(map(" ".join, typed))))

    items.with_columns(text="item").write_csv(folder / "items.csv")
    people = (pl.lit(f"w{n}") for n in range(_LONG_ANSWERS_PER_ITEM))
    given = pl.concat(transcripts().with_columns(annotator=name) for name in people)
    given.write_csv(folder / "answers.csv")
    for name in "gold", "second":
        transcripts().write_csv(folder / f"{name}.csv")


def write_many_tasks(folder: Path, kind: str, answers: int, seed: int) -> None:
    """Each task has two answered items. `there.csv` has another annotator's answers to one."""
    tasks = pl.DataFrame({"task": [f"t{n}" for n in range(answers // 2)], "kind": kind})
    items = pl.DataFrame({"item": ["a", "b"], "label": ["x", "y"]})
    given = items.join(tasks, how="cross")
    given.with_columns(annotator=pl.lit("w0")).write_csv(folder / "answers.csv")
    given.filter(item="a").with_columns(annotator=pl.lit("w1")).write_csv(folder / "there.csv")
    for name in "gold", "second":
        items.write_csv(folder / f"{name}.csv")
