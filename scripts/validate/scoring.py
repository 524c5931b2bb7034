"""Simulated systems against gold standards: files of every kind, documents, waves and people.

Each test set is drawn from a fixed population, whose own scores are the truth. The two systems are
equally good, since a coin decides for each item, or each document, which output is whose.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import annotool
from annotool.kinds.measures import title_of
from scripts.validate.campaigns import Alarm, Campaign, Figure, Trial

Generator = np.random.Generator
# Gives the gold of so many items, and a way to draw a system's outputs for them.
Source = Callable[[Generator, int], tuple[Sequence[Any], Callable[[], Sequence[Any]]]]

POPULATION = 3000
DOCUMENT_SIZE = 10
PERCENTAGES = ("bleu", "chrf")


def classes(labels: int, skill: float, rare_skill: float, generator: Generator, items: int) -> Any:
    """Labels follow Zipf's law, and the system knows the rarer ones less often."""
    shares = 1 / np.arange(1, labels + 1)
    gold = generator.choice(labels, items, p=shares / shares.sum())
    known = np.linspace(skill, rare_skill, labels)[gold]
    guess = partial(generator.integers, labels, size=items)
    return gold, lambda: np.where(generator.random(items) < known, gold, guess())


def by_document(generator: Generator, items: int) -> Any:
    """Each system finds some documents much harder than others."""
    gold = generator.integers(3, size=items)

    def system() -> np.ndarray:
        known = generator.beta(2, 1, items // DOCUMENT_SIZE).repeat(DOCUMENT_SIZE)
        return np.where(generator.random(items) < known, gold, generator.integers(3, size=items))

    return gold, system


def probabilities(generator: Generator, items: int) -> Any:
    gold = (generator.random(items) < 0.35).astype(int)
    signal = 2 * gold - 1.3 + generator.normal(size=items)
    return gold, lambda: 1 / (1 + np.exp(-signal - generator.normal(size=items)))


def label_sets(generator: Generator, items: int) -> Any:
    def named(marks: np.ndarray) -> list[list[str]]:
        return [[f"l{n}" for n in np.flatnonzero(row)] for row in marks]

    gold = generator.random((items, 4)) < [0.5, 0.4, 0.3, 0.2]
    return named(gold), lambda: named(gold ^ (generator.random(gold.shape) < 0.12))


def ratings(generator: Generator, items: int) -> Any:
    gold = generator.integers(1, 6, items)
    return gold, lambda: (gold + generator.normal(size=items)).round().clip(1, 5)


def tags(generator: Generator, items: int) -> Any:
    draw = partial(generator.choice, ["O", "B-PER", "B-LOC"], (items, 8), p=[0.7, 0.2, 0.1])
    gold, ease = draw(), generator.random((items, 1)) ** 0.3
    return gold.tolist(), lambda: np.where(
        generator.random(gold.shape) < ease, gold, draw()
    ).tolist()


def texts(generator: Generator, items: int) -> Any:
    def spelled(words: np.ndarray) -> list[str]:
        return [" ".join(f"w{word}" for word in row) for row in words.tolist()]

    draw = partial(generator.integers, 50, size=(items, 8))
    gold, ease = draw(), generator.random((items, 1)) ** 0.5
    return spelled(gold), lambda: spelled(
        np.where(generator.random(gold.shape) < ease, gold, draw())
    )


def rankings(generator: Generator, items: int) -> Any:
    def named(numbers: np.ndarray) -> list[dict[str, float]]:
        return [{f"d{n}": number for n, number in enumerate(row)} for row in numbers.tolist()]

    grades = generator.choice(3, (items, 15), p=[0.7, 0.2, 0.1])
    # Some relevant documents are never returned.
    return named(grades), lambda: named((grades + 2 * generator.normal(size=grades.shape))[:, :12])


@dataclass(frozen=True)
class TestSets:
    """Test sets of so many `units`, each of which is an item or a whole document."""

    source: Source
    units: int
    options: dict[str, Any] = field(default_factory=dict)
    size: int = 1
    # The measures whose paired tests are watched.
    tested: Sequence[str] = ()

    @cached_property
    def population(self) -> tuple[list[Any], list[Any]]:
        """Every item twice, once with each system's output."""
        gold, system = self.source(np.random.default_rng(0), POPULATION)
        return [*gold, *gold], [*system(), *system()]

    @cached_property
    def truth(self) -> Any:
        rows = np.arange(2 * POPULATION)
        return self.scored(rows, [rows], intervals=False)

    def scored(self, rows: np.ndarray, systems: Sequence[np.ndarray], **options: Any) -> Any:
        gold, outputs = self.population
        wanted: Any = {str(n): gold[row] for n, row in enumerate(rows)}
        if self.size > 1:
            documents = np.arange(len(rows)) // self.size
            wanted = pl.DataFrame({"id": [*wanted], "label": [*wanted.values()], "doc": documents})
        said = [{str(n): outputs[row] for n, row in enumerate(own)} for own in systems]
        return annotool.score(wanted, *said, **self.options | options)

    def __call__(self, generator: Generator, _: Path) -> Trial:
        units = generator.integers(2 * POPULATION // self.size, size=(self.units, 1))
        rows = (units * self.size + np.arange(self.size)).ravel()
        shown, truth = self.truth.headline, self.truth.systems[0].measures
        found = self.scored(rows, [rows], measures=shown).systems[0].measures
        for name in shown:
            scale = 100 if name in PERCENTAGES else 1
            yield Figure(title_of(name), found[name], truth[name].value, scale=scale)
        if self.tested:
            both = [rows, (rows + POPULATION) % (2 * POPULATION)]
            for test in self.scored(rows, both, measures=self.tested).comparisons:
                yield Alarm(f"Paired test of {title_of(test.measure)}", test.significant)


WORDS = np.array(["no", "yes"])


def answers_of(ids: Sequence[str], labels: dict[str, np.ndarray]) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame({"item": ids, "annotator": name, "label": WORDS[own]})
        for name, own in labels.items()
    )


def flipped(truth: np.ndarray, skill: Any, generator: Generator) -> np.ndarray:
    return truth ^ (generator.random(len(truth)) > skill)


def waves(generator: Generator, folder: Path) -> Trial:
    """A tenth of the items are hard. A balanced wave is half of those, and a random one follows."""
    count = 4000
    ids, hard = np.array([f"i{n}" for n in range(count)]), np.arange(count) < count // 10
    truth = generator.integers(2, size=count)
    first, second = (flipped(truth, np.where(hard, 0.6, 0.85), generator) for _ in range(2))
    with annotool.Project.create(folder / "waves.annotool") as project:
        items = pl.DataFrame({"id": ids, "text": ids, "source": np.where(hard, "hard", "easy")})
        project.import_data(items, as_="items")
        draw = partial(project.samples.draw, seed=int(generator.integers(10**6)))
        draw(200, "stratified", by="source", balanced=True, name="first")
        draw(100, name="second", exclude=["first"])
        drawn = np.concatenate([project.samples.get(name).items for name in ("first", "second")])
        project.import_data(answers_of(ids[drawn], {"ana": truth[drawn]}))
        project.gold.freeze("v1")
        said = [dict(zip(ids[drawn], WORDS[own[drawn]], strict=True)) for own in (first, second)]
        result = project.score(*said, keep=False)
    whole = annotool.score(WORDS[truth], WORDS[first], intervals=False).systems[0].measures
    for name in result.headline:
        yield Figure(title_of(name), result.systems[0].measures[name], whole[name].value)
    yield Alarm("Paired test of Accuracy", result.comparisons[0].significant)


# An item's chance of a "yes" from any annotator, and what an overconfident system makes of it.
CHANCES, TOO_SURE = np.array([0.1, 0.35, 0.65, 0.9]), np.array([0.02, 0.15, 0.85, 0.98])


def people(generator: Generator, folder: Path) -> Trial:
    """Three annotators under a random rule. One system is a fourth, and one gives probabilities."""
    ids, level = [f"i{n}" for n in range(300)], generator.integers(len(CHANCES), size=300)
    *votes, fourth = (generator.random((4, 300)) < CHANCES[level]).astype(int)
    with annotool.Project.create(folder / "people.annotool") as project:
        project.import_data(answers_of(ids, dict(zip(("ana", "ben", "cho"), votes, strict=True))))
        project.gold.build(str(generator.choice(["unanimous", "majority", "model"])))
        project.gold.freeze("v1")
        found = project.score(dict(zip(ids, WORDS[fourth], strict=True)), keep=False).people
        said = {i: {"yes": p, "no": 1 - p} for i, p in zip(ids, TOO_SURE[level], strict=True)}
        soft = project.score(said, measures=list(_SOFT), keep=False).systems[0].measures
    yield Figure("One annotator's accuracy", found.score, np.mean(CHANCES**2 + (1 - CHANCES) ** 2))
    yield Figure("A fourth annotator's difference", found.systems[0].difference, 0)
    yield Alarm("A fourth annotator differs", found.systems[0].significant)
    for name, truth in _SOFT.items():
        yield Figure(title_of(name), soft[name], truth)


def _soft_truths() -> dict[str, float]:
    def entropy(p: Any) -> Any:
        return -sum(q * np.log2(np.maximum(q, 1e-300)) for q in (p, 1 - p))

    divergence = 0
    for votes in product([0, 1], repeat=3):
        chance, share = CHANCES ** sum(votes) * (1 - CHANCES) ** (3 - sum(votes)), sum(votes) / 3
        own = entropy((share + TOO_SURE) / 2) - (entropy(share) + entropy(TOO_SURE)) / 2
        divergence += chance * own
    bits = -CHANCES * np.log2(TOO_SURE) - (1 - CHANCES) * np.log2(1 - TOO_SURE)
    return {
        "vote_cross_entropy": bits.mean(),
        "vote_jensen_shannon": np.mean(divergence),
        "vote_calibration_error": np.sqrt(np.mean((CHANCES - TOO_SURE) ** 2)),
    }


_SOFT = _soft_truths()


def _category(labels: int) -> dict[str, Any]:
    return {"kind": "category", "labels": list(range(labels))}


CAMPAIGNS = [
    Campaign(name, simulate, trials, known_limit=name.startswith("Rare"))
    for name, simulate, trials in [
        (
            "4 labels, 300 items",
            TestSets(partial(classes, 4, 0.75, 0.75), 300, tested=["accuracy", "macro_f1"]),
            400,
        ),
        (
            "Rare labels: 25 in 120 items",
            TestSets(partial(classes, 25, 0.75, 0.75), 120, _category(25)),
            300,
        ),
        (
            "Rare labels: 60 in 150 items, the rarest hardest",
            TestSets(partial(classes, 60, 0.9, 0.35), 150, _category(60)),
            300,
        ),
        ("Probabilities, 300 items", TestSets(probabilities, 300, tested=["roc_auc"]), 400),
        ("Several labels, 200 items", TestSets(label_sets, 200, {"kind": "multilabel"}), 400),
        ("Ratings, 200 items", TestSets(ratings, 200, {"kind": "rating"}, tested=["mae"]), 400),
        ("Spans, 150 sentences", TestSets(tags, 150, tested=["f1"]), 400),
        ("Texts, 100 segments", TestSets(texts, 100, {"kind": "text"}, tested=["chrf"]), 400),
        ("Rankings, 50 queries", TestSets(rankings, 50, tested=["map"]), 400),
        (
            "40 documents of 10 items",
            TestSets(by_document, 40, size=DOCUMENT_SIZE, tested=["accuracy"]),
            400,
        ),
        ("A balanced wave, then a random one", waves, 200),
        ("Three annotators, 300 items", people, 200),
    ]
]
