"""Agreement, under the ways in which teams collect answers.

A simulated team has an exact table of how often two of its members give each pair of answers. The
true figures are those of that table, as two annotators who answered every item would show them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

import annotool
from annotool.workflow.agreement.result import AgreementResult
from scripts.validate.campaigns import Alarm, Campaign, Figure, Trial

TRUTH_ITEMS = 10_000
LEVEL = 0.05

WORDS = ("red", "green", "blue", "grey", "pink")
SETS = (("a",), ("a", "b"), (), ("b", "c"), ("a", "b", "c"))
TEXTS = ("thank you", "thanks to you", "no thank you", "see you soon", "soon")
SPANS = (
    ((0, 5, "X"), (60, 70, "Y")),
    ((0, 9, "X"), (30, 34, "X"), (60, 70, "Y")),
    ((30, 34, "Y"),),
    (),
    ((12, 20, "Y"), (60, 66, "X")),
)
# Of a passage that holds one of those answers.
PASSAGE_LENGTH = 80
FALLING = (0.45, 0.25, 0.15, 0.1, 0.05)
RISING = (0.03, 0.07, 0.15, 0.3, 0.45)


@dataclass(frozen=True)
class Team:
    """Equal annotators, who know an item's answer with probability `skill` and otherwise guess.

    Items are of equally common sorts, one per skill. A guess follows the labels' shares or, on a
    scale, falls near the true point.
    """

    shares: tuple[float, ...]
    skills: tuple[float, ...]
    kind: str = "category"
    values: tuple[object, ...] = WORDS

    @cached_property
    def confusion(self) -> np.ndarray:
        """The chance of each answer, by sort of item and true label."""
        points = np.arange(len(self.shares))
        guess = np.tile(self.shares, (len(points), 1))
        if self.kind == "rating":
            guess = np.exp(-0.5 * (np.subtract.outer(points, points) / 1.2) ** 2)
            guess /= guess.sum(axis=1, keepdims=True)
        return np.array([s * np.eye(len(points)) + (1 - s) * guess for s in self.skills])

    def labels(self, generator: Generator, items: int) -> np.ndarray:
        return generator.choice(len(self.shares), items, p=self.shares)

    def answers(
        self, generator: Generator, truth: np.ndarray, annotators: int, sort: np.ndarray | int = 0
    ) -> np.ndarray:
        """Label codes, with one row per item and one column per annotator."""
        steps = self.confusion[sort, truth].cumsum(axis=1)[:, np.newaxis, :-1]
        return (generator.random((len(truth), annotators, 1)) > steps).sum(axis=2)

    def spelled(self, codes: np.ndarray) -> np.ndarray:
        """The answers themselves. The code -1 is a missing answer."""
        return np.fromiter([*self.values, None], object)[codes]

    def agree(self, codes: np.ndarray, **options: object) -> AgreementResult:
        declared = self.kind in ("category", "rating")
        labels = self.values[: len(self.shares)] if declared else None
        return annotool.agree(self.spelled(codes), self.kind, labels=labels, **options)

    @cached_property
    def exact(self) -> AgreementResult:
        joint = np.einsum("t,sta,stb->ab", self.shares, self.confusion, self.confusion)
        counts = np.rint(TRUTH_ITEMS * joint / joint.sum()).astype(int)
        pairs = np.argwhere(counts >= 0).repeat(counts.ravel(), axis=0)
        shuffled = np.random.default_rng(0).permutation(pairs)
        return self.agree(shuffled, measures="all", intervals=False)

    def truth(self, measure: str, per_item: int = 2) -> float:
        value = self.exact.measures[measure.removesuffix("k")].value
        # Spearman and Brown's formula, for the mean of several ratings.
        return per_item * value / (1 + (per_item - 1) * value) if measure.endswith("k") else value

    def figures(self, result: AgreementResult, per_item: int = 2) -> Iterator[Figure]:
        """Every measure that the report shows, but for the one that needs texts."""
        for name in (name for name in result.shown if name != "token_f_measure"):
            truth, scale = self.truth(name, per_item), 100 if name == "chrf" else 1
            yield Figure(f"`{name}`", result.measures[name], truth, scale=scale)


def rating_team(shares: tuple[float, ...], skill: float) -> Team:
    return Team(shares, (skill,), "rating", (1, 2, 3, 4, 5))


LABELS = Team((0.5, 0.3, 0.2), (0.775,))
SKEWED = Team((0.9, 0.1), (0.8,))
# Each is right on 90% of the items.
NINETY = Team((0.5, 0.5), (0.8,))
COINS = Team((0.5, 0.5), (0.0,))
EASY_AND_HARD = Team((0.5, 0.3, 0.2), (0.95, 0.55))
# Of five equal parts of the population, one is hard.
MOSTLY_EASY = Team((0.5, 0.3, 0.2), (0.4, 0.9, 0.9, 0.9, 0.9))
SCALE = rating_team((0.2,) * 5, 0.3)
SKEWED_SCALE = rating_team(RISING, 0.4)
LABEL_SETS = Team(FALLING, (0.7,), "multilabel", SETS)
WRITTEN = Team(FALLING, (0.7,), "text", TEXTS)
MARKED = Team(FALLING, (0.8,), "spans", SPANS)


def frame(team: Team, codes: np.ndarray, ids: np.ndarray | None = None) -> pl.DataFrame:
    """A long table of the answers, by annotator."""
    annotator, item = np.nonzero(codes.T >= 0)
    return pl.DataFrame(
        {
            "item": [f"i{n}" for n in (item if ids is None else ids[item])],
            "annotator": [f"simulated {n}" for n in annotator],
            "label": team.spelled(codes[item, annotator]).tolist(),
        }
    )


def shared_out(
    team: Team, annotators: int, per_item: int, items: int, generator: Generator, folder: Path
) -> Trial:
    """Each item goes to some of the annotators, chosen at random."""
    codes = team.answers(generator, team.labels(generator, items), annotators)
    codes[generator.random(codes.shape).argsort(axis=1) >= per_item] = -1
    return team.figures(team.agree(codes), per_item)


def partial_overlap(generator: Generator, folder: Path) -> Trial:
    """The items that have one answer were picked for their label."""
    codes = LABELS.answers(generator, LABELS.labels(generator, 400), 2)
    codes[100:] = [2, -1]
    return LABELS.figures(LABELS.agree(codes))


def equal_annotators(generator: Generator, folder: Path) -> Trial:
    diagnosis = LABELS.agree(LABELS.answers(generator, LABELS.labels(generator, 150), 5)).diagnosis
    annotators = diagnosis.annotators()["by_annotator"]
    yield Alarm("Anyone has a “Bias on” label", any(row["bias_label"] for row in annotators))
    first = min(annotators, key=lambda row: row["annotator"])
    yield Figure("One annotator with others", first["others"], LABELS.truth("percent_agreement"))
    yield Figure("Alpha without them", first["without"], LABELS.truth("alpha"))
    rarest, exact = (
        next(row for row in found.labels()["by_label"] if row["label"] == WORDS[2])
        for found in (diagnosis, LABELS.exact.diagnosis)
    )
    yield Figure("The rarest label's kappa", rarest["fleiss_kappa"], exact["cohen_kappa"].value)
    yield Figure("The rarest label's F", rarest["f_measure"], exact["f_measure"].value)


def tie_breaks_in_a_file(generator: Generator, folder: Path) -> Trial:
    """Nothing says that the third answers were asked for because of the first two."""
    codes = COINS.answers(generator, COINS.labels(generator, 200), 3)
    codes[codes[:, 0] == codes[:, 1], 2] = -1
    return COINS.figures(COINS.agree(codes))


def whole_project(generator: Generator, folder: Path) -> Trial:
    """Two equal batches, a third opinion on each dispute, and then reconciled answers."""
    items, names = 200, [f"simulated {n}" for n in range(3)]
    truth = NINETY.labels(generator, items)
    codes = NINETY.answers(generator, truth, 3)
    disputed, ids = codes[:, 0] != codes[:, 1], [f"i{n}" for n in range(items)]
    with annotool.Project.create(folder / "study.annotool") as project:
        project.import_data(pl.DataFrame({"id": ids, "text": ids}), as_="items")
        project.setup.add_task("label", labels=WORDS[:2])
        for half in (ids[: items // 2], ids[items // 2 :]):
            project.team.assign(names[:2], items=half)
        project.import_data(frame(NINETY, codes[:, :2]))
        project.team.ask_again(names[2:])
        project.import_data(frame(NINETY, np.where(np.outer(disputed, [0, 0, 1]), codes, -1)))
        project.gold.build("majority")
        before = project.agree(measures="alpha")
        reconciled = np.where(np.outer(disputed, [1, 1]), truth[:, np.newaxis], codes[:, :2])
        project.import_data(frame(NINETY, reconciled))
        result = project.agree()
        yield from NINETY.figures(result)
        first = min(before.diagnosis.annotators()["by_annotator"], key=lambda r: r["annotator"])
        yield Figure("One annotator with gold", first["gold"], 0.9)
        second = result.diagnosis.time()["by_batch"][1]
        yield Figure("Change between batches", second["change"], 0)
        yield Alarm("The batches differ", second["p"] < LEVEL)


def stratified_waves(generator: Generator, folder: Path) -> Trial:
    """The first wave takes as many hard items as easy ones, and the second is random."""
    sort = np.arange(2000) % len(MOSTLY_EASY.skills)
    ids = [f"i{n}" for n in range(len(sort))]
    population = {"id": ids, "text": ids, "source": np.where(sort, "news", "chat")}
    seed = int(generator.integers(2**31))
    with annotool.Project.create(folder / "study.annotool") as project:
        project.import_data(pl.DataFrame(population), as_="items")
        draw = project.samples.draw
        draw(160, "stratified", by="source", balanced=True, name="first", seed=seed)
        draw(60, exclude="first", name="second", seed=seed)
        drawn = np.concatenate([sample.items for sample in project.samples.all()])
        truth = MOSTLY_EASY.labels(generator, len(drawn))
        codes = MOSTLY_EASY.answers(generator, truth, 2, sort[drawn])
        project.import_data(frame(MOSTLY_EASY, codes, drawn))
        return list(MOSTLY_EASY.figures(project.agree()))


def sentences_in_documents(generator: Generator, folder: Path) -> Trial:
    """A document is easy or hard as a whole, and half of its sentences have its own label."""
    team, documents = EASY_AND_HARD, 50
    document = np.arange(documents).repeat(10)
    own, others = team.labels(generator, documents)[document], team.labels(generator, len(document))
    truth = np.where(generator.random(len(document)) < 0.5, own, others)
    codes = team.answers(generator, truth, 2, generator.integers(2, size=documents)[document])
    table = frame(team, codes).with_columns(doc_id=np.tile(document, 2).astype(str))
    return team.figures(annotool.agree(table))


def long_documents(generator: Generator, folder: Path) -> Trial:
    table = np.empty((3, 2), object)
    for row in table:
        passages = MARKED.spelled(MARKED.answers(generator, MARKED.labels(generator, 120), 2))
        for annotator, own in enumerate(passages.T):
            row[annotator] = [
                (start + n * PASSAGE_LENGTH, end + n * PASSAGE_LENGTH, label)
                for n, spans in enumerate(own)
                for start, end, label in spans
            ]
    within = annotool.agree(table, "spans", measures="f_measure").within
    yield Figure("`f_measure`, from blocks of text", within.estimate, MARKED.truth("f_measure"))


def _design(team: Team, annotators: int, per_item: int, items: int, name: str, trials: int):
    who = f"{annotators} annotators" + (f", {per_item} per item" if per_item < annotators else "")
    simulate = partial(shared_out, team, annotators, per_item, items)
    return Campaign(f"{name}: {who}, {items} items", simulate, trials)


CAMPAIGNS = [
    Campaign("A project with batches, tie-breaks and reconciled answers", whole_project, 300),
    Campaign("Coin flips, with tie-breaks in a file", tie_breaks_in_a_file, 1000),
    Campaign("A balanced wave, then a random one", stratified_waves, 300),
    Campaign("50 documents of 10 sentences", sentences_in_documents, 1000),
    Campaign("Spans in 3 long documents", long_documents, 1000),
    Campaign("100 of 400 items have both answers", partial_overlap, 1000),
    Campaign("5 equal annotators, 150 items", equal_annotators, 1000),
    _design(SKEWED, 3, 3, 200, "Labels skewed 90:10", 1000),
    _design(LABELS, 30, 3, 200, "Labels", 1000),
    _design(SCALE, 30, 3, 200, "Ratings", 1000),
    _design(SCALE, 2, 2, 100, "Ratings", 1000),
    _design(SKEWED_SCALE, 3, 3, 30, "Skewed ratings", 1000),
    _design(LABEL_SETS, 30, 3, 200, "Label sets", 1000),
    _design(WRITTEN, 30, 3, 200, "Texts", 1000),
    _design(MARKED, 2, 2, 100, "Spans", 1000),
]
