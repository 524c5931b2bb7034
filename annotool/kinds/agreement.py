"""The agreement facet of a kind: which measures it has, and how its values compare."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np

from annotool.kinds import kind_named
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.progress import Progress, silent
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.agreement.summed import Summed, Undefined


class Agreement(Protocol):
    def study(self, votes: Answers, settings: Settings) -> Study: ...


@dataclass(frozen=True)
class Measure:
    title: str
    build: Callable[[], Summed]
    # The variant and the source, as a methods paragraph gives them in brackets.
    variant: str = ""

    def estimate(
        self, *, intervals: bool, seed: int, progress: Progress = silent
    ) -> tuple[Estimate, str | None]:
        """With the method of its interval, where it has one."""
        try:
            summed = self.build()
        except Undefined as reason:
            return Estimate(None, undefined=str(reason)), None
        found = summed.estimate(intervals=intervals, seed=seed, progress=progress)
        return found, None if found.low is None else summed.method


class Marks(NamedTuple):
    """Every use of a label in the distinct values: which value, and which label."""

    value: IntArray
    label: IntArray


class Clashes(NamedTuple):
    """Which labels stand against each other in pairs of values. `pair` is the pair's position.

    The code after the last label stands for nothing. `cause` indexes `Study.causes`.
    """

    pair: IntArray
    first: IntArray
    second: IntArray
    cause: IntArray | int = 0


class Study(ABC):
    """The votes on one task, ready to be measured as a whole or in part."""

    # The measure that leads the report, and by which parts of the votes are compared.
    headline: ClassVar[str] = "alpha"
    # What `closeness` is called, once averaged.
    closeness_title: ClassVar[str] = "Agreement"
    # What an answer gave in place of a label, where that can be nothing.
    nothing: ClassVar[str | None] = None
    causes: ClassVar[Sequence[str]] = ()
    # How long an answer takes to measure, against a single label.
    effort: ClassVar[int] = 1

    labels: Sequence[str] = ()
    # Where each value lies on a scale, if it does.
    points: FloatArray | None = None
    # Told how the slow measures are getting on.
    progress: Progress = staticmethod(silent)

    def __init__(self, votes: Answers, settings: Settings) -> None:
        self.settings = settings
        self._take(votes)

    def on(self, votes: Answers) -> Self:
        """The study of other votes with the same codes, most often some of its own."""
        part = copy(self)
        part.progress = silent
        part._take(votes)
        return part

    def make_room(self) -> None:
        """Let go of the tables that measures share. They are made again when one is next wanted."""
        self._take(self.votes)

    def _take(self, votes: Answers) -> None:
        self.votes = votes
        self.ratings = ratings = Ratings(
            votes.item, votes.annotator, votes.value, len(votes.annotators), len(votes.values)
        )
        self.tables = cache(lambda: PairTables.of(ratings))

    @property
    def team(self) -> IntArray:
        """The annotators who have a vote."""
        return np.flatnonzero(np.bincount(self.ratings.profiles.annotator))

    @abstractmethod
    def measures(self) -> dict[str, Measure]: ...

    @abstractmethod
    def defaults(self) -> list[str]:
        """The measures that fit these votes."""

    def pair_measures(self) -> list[str]:
        """The measures for one pair of annotators, the main one first."""
        return [self.headline]

    def label_measures(self, label: int) -> dict[str, Measure]:
        """The measures of one label against all else, the main one first."""
        return {}

    @abstractmethod
    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        """How well values agree, from 0 to 1, pair by pair."""

    def marks(self) -> Marks:
        return Marks(np.empty(0, int), np.empty(0, int))

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        return Clashes(*np.empty((3, 0), int))

    def merged(self, one: int, other: int) -> Study | None:
        """As if two labels were one; None where that has no meaning."""
        kind = kind_named(self.votes.task.kind)
        names = {name: name for name in self.labels} | {self.labels[other]: self.labels[one]}
        values = [kind.relabel(value, names) for value in self.votes.values]
        return type(self)(self.votes.with_values(values), self.settings)

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        """What a reader should know of how these estimates were made."""
        return ()


def study_of(answers: Answers, settings: Settings) -> Study:
    """Its votes are the answers' own, row for row, though a study may recode their values."""
    return kind_named(answers.task.kind).agreement.study(answers.votes(), settings)


def labels_used(votes: Answers) -> list[str]:
    """The task's labels in their order, and then any other that a value holds."""
    held = kind_named(votes.task.kind).labels_among(votes.values)
    return list(dict.fromkeys([*votes.task.label_names, *held]))


SAMPLED_CHANCE = Notice(
    "sampled_chance",
    "There are too many distinct answers to compare every two, so alpha's expected disagreement "
    "comes from a large, seeded sample of pairs.",
)
