"""The facet of a kind that scores a system's outputs against the gold."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from annotool.kinds.cells import ValueOperations
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.items import Item, Items
from annotool.model.messages import Notice, listed
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.stats.grouping import count_combinations
from annotool.stats.item_statistics import SIMPLE, ItemDesign, ItemStatistics
from annotool.stats.text.scripts import Script

if TYPE_CHECKING:
    import polars as pl

    from annotool.stats.scoring.probabilities import Reliability
    from annotool.stats.text.tokens import Tokens


ROUGE_ASCII = "ascii"
TOKENIZERS = ("13a", "intl", "zh", "char", "none", ROUGE_ASCII)

# Stretches of an item: as the gold has it, and as the system has it.
Alignment = Sequence[tuple[str, str]]
# None is an undefined number.
Columns = dict[str, Sequence[Estimate | float | int | None]]

NO_PREDICTION = "(no prediction)"


@dataclass(frozen=True)
class ScoreOptions:
    # The label that `precision`, `recall` and the like are about.
    positive: str | None = None
    # The score from which a label counts as given.
    threshold: float | None = None
    beta: float = 1.0
    # Spans from tags need a B or S to open them.
    strict: bool = False
    # What a span costs in the slot error rate for a wrong type, wrong boundaries and both.
    slot_costs: tuple[float, float, float] = (0.5, 0.5, 1.0)
    # BLEU's tokens, or with "ascii" ROUGE's.
    tokenize: str | None = None
    lowercase: bool = False
    # Porter's stemmer for ROUGE.
    stem: bool = False
    # The lowest grade that is relevant.
    relevance_level: float | None = None
    exponential_gain: bool = False

    # The rest follow from the data, and hold for any part of it.
    # The texts are transcripts of speech.
    speech: bool = False
    script: Script | None = None
    # Labels that a system gives, and that neither the task nor the gold has.
    strays: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.tokenize not in (None, *TOKENIZERS):
            raise InputError(
                "unknown_tokenizer",
                "There is no tokenizer {name!r}. Choose from {names}.",
                name=self.tokenize,
                names=listed(TOKENIZERS),
            )
        if not 0 < self.beta <= 1000:
            raise InputError("bad_beta", "Beta has to be above 0, and at most 1000.")
        if len(self.slot_costs) != 3 or not all(0 <= cost <= 2 for cost in self.slot_costs):
            raise InputError(
                "bad_slot_costs",
                "The slot costs are three numbers from 0 to 2: for a wrong type, for wrong "
                "boundaries, and for both.",
            )


@dataclass(frozen=True)
class Scores:
    """One row per item and one column per label, with NaN for none.

    A lone column may name no label.
    """

    labels: Sequence[str] | None
    matrix: FloatArray


@dataclass(frozen=True)
class Sentences:
    """Values that are a tag for each token."""

    tags: Tokens
    # The tokens themselves, end to end, where the file has them.
    words: pl.Series | None = None

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, sentence: int) -> tuple[str, ...]:
        return tuple(self.tags.words(sentence))

    def words_of(self, sentence: int) -> list[str] | None:
        first, stop = self.tags.offsets[sentence : sentence + 2].tolist()
        return None if self.words is None else self.words[first:stop].to_list()


@dataclass(frozen=True)
class Rankings:
    """Values that are a query's documents, each with a number: its grade, or its score.

    Query `i` has those from `offsets[i]` up to `offsets[i + 1]`, each once and in any order.
    """

    offsets: IntArray
    documents: pl.Series
    numbers: FloatArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, query: int) -> tuple[tuple[str, float], ...]:
        """The highest number first and, as trec_eval breaks ties, then the highest id."""
        first, stop = self.offsets[query : query + 2].tolist()
        pairs = zip(self.numbers[first:stop].tolist(), self.documents[first:stop], strict=True)
        return tuple((document, number) for number, document in sorted(pairs, reverse=True))


@dataclass(frozen=True)
class Outputs:
    """Row `i` has `values[value[i]]`, or is MISSING. The gold's `scores` are shares of votes."""

    # A list of values or, where that would be slow, `Sentences`, `Rankings` or an array of numbers.
    values: Any
    value: IntArray
    scores: Scores | None = None

    @classmethod
    def each(cls, values: Any) -> Outputs:
        """One row for each of the values."""
        return cls(values, np.arange(len(values)))

    @classmethod
    def of_marks(cls, marks: BoolArray, labels: Sequence[str]) -> Outputs:
        """Sets of labels, from a row for each item and a column for each label.

        >>> Outputs.of_marks(np.array([[True, True], [False, False]]), ["b", "a"]).cells()
        [('a', 'b'), ()]
        """
        packed = np.ascontiguousarray(np.packbits(marks, axis=1))
        rows = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, value = np.unique(rows, return_index=True, return_inverse=True)
        return cls([tuple(sorted(compress(labels, marks[row].tolist()))) for row in first], value)

    @classmethod
    def of_numbers(cls, numbers: FloatArray) -> Outputs:
        """One row for each number, and a missing one for NaN."""
        known = ~np.isnan(numbers)
        return cls(numbers[known], np.where(known, np.cumsum(known) - 1, MISSING))

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, row: int) -> Any:
        code = int(self.value[row])
        return None if code == MISSING else self.values[code]

    @property
    def columnar(self) -> bool:
        return isinstance(self.values, Sentences | Rankings)

    @property
    def numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)

    @property
    def answered(self) -> BoolArray:
        """The rows with a value or a score."""
        if self.scores is None:
            return self.value != MISSING
        return (self.value != MISSING) | ~np.isnan(self.scores.matrix).all(axis=1)

    def cells(self, otherwise: Any = None) -> list[Any]:
        """Each row's value."""
        return list(map([*self.values, otherwise].__getitem__, self.value.tolist()))

    def take(self, rows: IntArray) -> Outputs:
        """The chosen rows, where MISSING chooses none."""
        scores = self.scores
        if scores is not None:
            blank = np.full((1, scores.matrix.shape[1]), np.nan)
            scores = replace(scores, matrix=np.vstack([scores.matrix, blank])[rows])
        return Outputs(self.values, np.append(self.value, MISSING)[rows], scores)

    def recoded(self, values: Any, new_code: Sequence[int] | IntArray) -> Outputs:
        """With `values` in place of the present ones, each of which becomes its `new_code`."""
        if np.array_equal(new_code, np.arange(len(new_code))):
            return replace(self, values=values)
        codes = np.append(np.asarray(new_code, dtype=np.int64), MISSING)
        return replace(self, values=values, value=codes[self.value])


@dataclass(frozen=True)
class Breakdown:
    """Measures and counts for each label, or each query."""

    # As in "label" and "labels".
    unit: str
    units: str
    # None where the units are the rows.
    names: Sequence[str] | None
    columns: Columns
    # The rows on which the system errs about the unit at a position.
    errors: Callable[[int], IntArray] | None = None


@dataclass(frozen=True)
class Confusion:
    """One entry for each thing judged: its row, its label in the gold and the system's label."""

    labels: Sequence[str]
    row: IntArray
    gold: IntArray
    system: IntArray

    def counts(self) -> IntArray:
        """The gold in rows, the system in columns."""
        size = len(self.labels)
        cells = self.gold.astype(np.int64) * size + self.system
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def commonest(self) -> list[tuple[int, int, int]]:
        """The gold's label, the system's and the count of each mistake, the commonest first."""
        wrong = self.gold != self.system
        gold, system, counts = count_combinations(self.gold[wrong], self.system[wrong])
        order = np.argsort(-counts, kind="stable")
        return [(int(gold[n]), int(system[n]), int(counts[n])) for n in order]

    def rows(self, gold: int, system: int) -> IntArray:
        return np.unique(self.row[(self.gold == gold) & (self.system == system)])


@dataclass(frozen=True)
class Curves:
    """One label against the rest, at every threshold."""

    label: str
    false_positive_rate: FloatArray
    recall: FloatArray
    precision: FloatArray


class Baseline(NamedTuple):
    # As in "the commonest label, 'no'".
    answer: str
    comparison: Comparison


@dataclass(frozen=True)
class Comparison(ABC):
    """One system beside the gold. Both have the same rows, as `Scoring.prepare` left them."""

    task: Task
    gold: Outputs
    system: Outputs
    options: ScoreOptions
    # The weights and groups of the rows.
    design: ItemDesign = SIMPLE

    # What `breakdown` has a row for, where there is one.
    unit: ClassVar[str | None] = None

    @property
    @abstractmethod
    def measures(self) -> Sequence[str]:
        """Those that fit these outputs."""

    @property
    @abstractmethod
    def headline(self) -> Sequence[str]:
        """The few to show first. Systems are ranked by the first of them."""

    def family(self, measure: str) -> str:
        """A name for all the measures that are computed together with this one."""
        return measure

    @abstractmethod
    def compute(self, family: str) -> ItemStatistics:
        """The statistics of each row. Only those that are not `divisible` heed the design."""

    @abstractmethod
    def losses(self) -> FloatArray:
        """How badly each row went, and 0 where it is right."""

    @abstractmethod
    def alignment(self, row: int, item: Item) -> Alignment:
        """The gold and the system side by side, on the row of this item."""

    def shown(self, row: int) -> tuple[Value, Value | None] | None:
        """The gold's value and the system's as answers, where they can be shown as such."""
        return self.gold[row], self.system[row]

    def settings(self, measures: Sequence[str]) -> Mapping[str, object]:
        """The options that these measures depend on, for the signature."""
        return {}

    def caption(self, measures: Sequence[str]) -> str:
        """What a reader needs to know to read these measures."""
        return ""

    def counts(self, measures: Sequence[str]) -> Mapping[str, Mapping[str, float]]:
        """For those of the measures that have them, the counts that they are made of."""
        return {}

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown | None:
        return None

    @property
    def has_confusion(self) -> bool:
        """Known without working the confusion out."""
        return False

    def confusion(self) -> Confusion:
        raise NotImplementedError

    def curves(self) -> Sequence[Curves]:
        return ()

    def reliability(self) -> Reliability | None:
        """The system's confidence against the shares of the votes, where both are known."""
        return None

    def baseline(self) -> Baseline | None:
        """The simplest system that gives every item one answer, where the kind has such."""
        return None

    @cached_property
    def weights(self) -> FloatArray:
        """Of the rows, with a mean of 1."""
        return self.design.relative_weights(len(self.gold))

    @property
    def strays(self) -> BoolArray:
        """For each of the task's labels, whether it is there only because a system gives it."""
        return np.array([name in self.options.strays for name in self.task.label_names], bool)

    def always(self, code: int, description: str) -> Baseline:
        """The system that gives every item the gold's value with this code."""
        system = Outputs(self.gold.values, np.full(len(self.gold), code))
        return Baseline(description, replace(self, system=system))

    def by_row(self, measure: str) -> ItemStatistics:
        """The statistics of each row, before weights and groups."""
        family = self.family(measure)
        if family not in self._computed:
            self._computed[family] = self.compute(family)
        return self._computed[family]

    def statistics(self, measure: str) -> ItemStatistics:
        """The statistics to estimate a measure from, or to test it on."""
        return self.by_row(measure).under(self.design)

    def statistics_of(self, rows: IntArray, measure: str) -> ItemStatistics:
        """`statistics` for some of the rows. Within a single group, the rows are resampled."""
        design = self.design.take(rows)
        if design.groups is not None and len(np.unique(design.groups)) < 2:
            design = replace(design, groups=None)
        if (whole := self.by_row(measure)).divisible:
            return whole.take(rows).under(design)
        part = replace(
            self, gold=self.gold.take(rows), system=self.system.take(rows), design=design
        )
        return part.statistics(measure)

    def under(self, design: ItemDesign) -> Self:
        """The comparison in which every measure heeds the rows' weights and groups."""
        other = replace(self, design=design)
        other._computed.update({name: own for name, own in self._computed.items() if own.divisible})
        return other

    def estimates(
        self, measures: Sequence[str], intervals: bool, seed: int, progress: Progress = silent
    ) -> dict[str, Estimate]:
        families: dict[str, list[str]] = {}
        for measure in measures:
            families.setdefault(self.family(measure), []).append(measure)
        found: dict[str, Estimate] = {}
        for names in families.values():
            progress("Scoring", len(found), len(measures))
            found |= self.statistics(names[0]).estimates(names, intervals=intervals, seed=seed)
        return {measure: found[measure] for measure in measures}

    def __getstate__(self) -> dict[str, object]:
        """A pickle has only the fields. What was computed from them is computed again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _computed(self) -> dict[str, ItemStatistics]:
        return {}


@dataclass(frozen=True)
class ScoringInput:
    """The gold and the systems, with one row for each of the gold's items."""

    task: Task
    options: ScoreOptions
    items: Items
    gold: Outputs
    systems: Sequence[Outputs]
    names: Sequence[str]
    notices: Sequence[Notice] = ()
    design: ItemDesign = SIMPLE


@dataclass(frozen=True)
class Scoring:
    """Reads the outputs of one kind, and makes the comparisons."""

    kind: ValueOperations

    comparison: ClassVar[type[Comparison]]
    # Every measure that can be asked for, with K for any cut-off.
    offered: ClassVar[Sequence[str]]
    # The `ScoreOptions` that it heeds.
    settings: ClassVar[Sequence[str]] = ()
    # A row is a query with its documents, and not an item.
    by_query: ClassVar[bool] = False
    # An item may have several values that are right.
    several_references: ClassVar[bool] = False
    # The value of an empty cell, where it has one.
    blank: ClassVar[Value | None] = None
    # Labels may come with scores, which are compared with the shares of the gold's votes.
    label_scores: ClassVar[bool] = False
    # The most pairs of votes that are scored against each other, for the annotators' own score.
    max_vote_pairs: ClassVar[int] = 30_000
    # What becomes of an item with no prediction.
    missing_rule: ClassVar[str]

    def measure_named(self, name: str) -> str | None:
        """The measure's own spelling, if this kind has it."""
        return next((known for known in self.offered if known.lower() == name.lower()), None)

    def coerce(self, task: Task, raw: Any) -> Any:
        """A cell or a Python value, as this facet takes it."""
        return self.kind.coerce(task, raw)

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        """Bring all sides into one form, such as one coding of the labels."""
        return inputs

    def takes(self, outputs: Outputs) -> bool:
        """Whether the outputs can be scored as they are, with no `coerce` of each value."""
        return outputs.columnar

    def row_nouns(self, gold: Outputs) -> tuple[str, str]:
        """What one row is called, and several."""
        return "item", "items"

    def merge_scores(self, scores: FloatArray) -> FloatArray:
        """One column of scores from the columns of labels that were merged into one."""
        return scores.sum(axis=1)

    @property
    def for_votes(self) -> Scoring:
        """The facet that scores one annotator's answer to one item."""
        return self

    def compare(self, inputs: ScoringInput) -> list[Comparison]:
        """One comparison for each system of a prepared input."""
        return [
            self.comparison(inputs.task, inputs.gold, system, inputs.options, inputs.design)
            for system in inputs.systems
        ]
