"""Scoring one tag per token. A row is a sentence, so that whole sentences are resampled."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby

import numpy as np

from annotool.kinds.category.scoring import CategoryComparison
from annotool.kinds.label_scoring import AVERAGES, F_BETA, LabelComparison, with_system_labels
from annotool.kinds.scoring import (
    NO_PREDICTION,
    Alignment,
    Baseline,
    Confusion,
    Outputs,
    Scoring,
    ScoringInput,
    Sentences,
)
from annotool.kinds.token_checks import other_tokens_notices, refuse_other_lengths
from annotool.kinds.tokens.tags import UNTAGGED, CodedTags
from annotool.kinds.tokens.words import list_in_cell, tokens_of
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.coded_tuples import lengths
from annotool.model.errors import InputError
from annotool.model.items import TOKENS, Item
from annotool.model.messages import Notice, counted
from annotool.model.parts import GRAY_LABEL
from annotool.model.ragged import offsets_of, owners
from annotool.stats.item_statistics import ItemStatistics, ratio_statistics
from annotool.stats.matrices import tabulate
from annotool.stats.resampling import Finish, Formulas

_SENTENCES = "sentence_accuracy"
_MEASURES = ("token_accuracy", _SENTENCES, *AVERAGES, "mcc", "cohen_kappa")
_NAMES = {"accuracy": "token_accuracy"}


def _renamed(finish: Finish[str], totals: FloatArray) -> Mapping[str, FloatArray]:
    found = finish(totals)
    return Formulas({_NAMES.get(name, name): partial(found.__getitem__, name) for name in found})


@dataclass(frozen=True)
class _Tokens:
    """The tokens that are not gray, each scored as an item with one label."""

    comparison: CategoryComparison
    row: IntArray

    @property
    def wrong(self) -> BoolArray:
        return self.comparison.losses() > 0


class TokensComparison(LabelComparison):
    """Both sides hold tuples of tags, which are equally long in each row."""

    @property
    def measures(self) -> Sequence[str]:
        return (*_MEASURES, *self.optional_measures)

    @property
    def headline(self) -> Sequence[str]:
        return "token_accuracy", "macro_f1", _SENTENCES

    def family(self, measure: str) -> str:
        return measure if measure == _SENTENCES else self._tokens.comparison.family(measure)

    def compute(self, family: str) -> ItemStatistics:
        row, rows = self._tokens.row, len(self.gold)
        if family == _SENTENCES:
            scored = (np.bincount(row, minlength=rows) > 0).astype(int)
            right = scored * (self.losses() == 0)
            return ratio_statistics(_SENTENCES, right, scored, "there is nothing to score")
        found = self._tokens.comparison.compute(family)
        members = tabulate(row, found.row_of_item, 1, (rows, found.rows.shape[0]), max_dense=0)
        return replace(
            found,
            rows=members @ found.rows,
            pattern=None,
            finish=partial(_renamed, found.finish),
            alternatives=[partial(_renamed, finish) for finish in found.alternatives],
        )

    def decisions(self) -> ItemStatistics:
        return self.by_row("token_accuracy")

    @property
    def truth(self) -> BoolArray:
        return self._tokens.comparison.truth

    def errors(self, label: int) -> IntArray:
        return np.unique(self._tokens.row[self._tokens.comparison.errors(label)])

    def losses(self) -> FloatArray:
        tokens = self._tokens
        return np.bincount(tokens.row[tokens.wrong], minlength=len(self.gold)).astype(float)

    def caption(self, measures: Sequence[str]) -> str:
        return f"The scores are over {counted(len(self._tokens.row), 'token')}."

    def counts(self, measures: Sequence[str]) -> Mapping[str, Mapping[str, float]]:
        wrong = self._tokens.wrong
        totals = {"correct": int((~wrong).sum()), "tokens": len(wrong)}
        return {"token_accuracy": totals} if "token_accuracy" in measures else {}

    def alignment(self, row: int, item: Item) -> Alignment:
        gold = self.gold[row]
        if (system := self.system[row]) is None:
            return [(" ".join(gold), NO_PREDICTION)]
        pairs = [(a, a if a == GRAY_LABEL else b) for a, b in zip(gold, system, strict=True)]
        if words := _words_of(item, len(gold)):
            pairs = [
                pair
                for word, (a, b) in zip(words, pairs, strict=True)
                for pair in ([(word, word)] if a == b else [(word, word), (a, b)])
            ]
        runs = (list(run) for _, run in groupby(pairs, lambda pair: pair[0] == pair[1]))
        return [(" ".join(a for a, _ in run), " ".join(b for _, b in run)) for run in runs]

    @property
    def has_confusion(self) -> bool:
        return True

    def confusion(self) -> Confusion:
        return replace(self._tokens.comparison.confusion(), row=self._tokens.row)

    def commonest_in_words(self, value: str) -> str:
        return f"the commonest tag, {value!r}"

    def baseline(self) -> Baseline:
        tokens = self._tokens
        uses = np.bincount(tokens.comparison.gold.value, self.weights[tokens.row], 1)
        tag = (*self.task.label_names, GRAY_LABEL)[int(uses.argmax())]
        system = Outputs([(tag,) * len(value) for value in self.gold.values], self.gold.value)
        return Baseline(self.commonest_in_words(tag), replace(self, system=system))

    @cached_property
    def _tokens(self) -> _Tokens:
        labels, answered = self.task.label_names, self.system.answered
        gold, system = (
            CodedTags.of(side.values, [*labels, GRAY_LABEL, UNTAGGED])
            for side in (self.gold, self.system)
        )
        sizes = gold.lengths[self.gold.value]
        row, expected = owners(offsets_of(sizes)), gold.heads(self.gold.value, sizes)
        predicted = np.full(len(row), MISSING)
        predicted[answered[row]] = system.heads(self.system.value[answered], sizes[answered])
        predicted[predicted >= len(labels)] = MISSING
        scored = expected < len(labels)
        wanted, said = (
            Outputs(labels, tags[scored].astype(np.int64)) for tags in (expected, predicted)
        )
        return _Tokens(CategoryComparison(self.task, wanted, said, self.options), row[scored])


class TokensScoring(Scoring):
    comparison = TokensComparison
    offered = (*_MEASURES, *F_BETA)
    settings = ("beta",)
    missing_rule = "Each of their tokens counts as wrong"

    def row_nouns(self, gold: Outputs) -> tuple[str, str]:
        return "sentence", "sentences"

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        gold, *systems = map(_as_tuples, (inputs.gold, *inputs.systems))
        notices = list(inputs.notices)
        for name, given, system in zip(inputs.names, inputs.systems, systems, strict=True):
            rows = np.flatnonzero((gold.value != MISSING) & (system.value != MISSING))
            sizes = (lengths(side.values)[side.value[rows]] for side in (gold, system))
            refuse_other_lengths(inputs, name, rows, *sizes)
            notices += _other_tokens(inputs, name, given)
        if gray := sum(tags.count(GRAY_LABEL) for tags in gold.cells(())):
            notice = Notice(
                "gray_tokens",
                "The scores leave out {tokens}. As they tend to be hard, systems look better "
                "without them.",
                tokens=counted(gray, "gray token"),
            )
            notices.append(notice)
        known, *given_tags = (
            set(chain.from_iterable(side.values)) - {GRAY_LABEL, UNTAGGED}
            for side in (gold, *systems)
        )
        labels = tuple(label for label in inputs.task.labels if label.name != GRAY_LABEL)
        task = replace(inputs.task, labels=labels)
        inputs = replace(inputs, task=task, gold=gold, systems=systems, notices=notices)
        return with_system_labels(inputs, known, chain.from_iterable(given_tags))


def _words_of(item: Item, count: int) -> list[str] | None:
    """The item's tokens. A gold file may have none, or a text that splits in another way."""
    with suppress(InputError):
        for words in tokens_of(item), (item.text or "").split():
            if len(words) == count:
                return words
    return None


def _as_tuples(side: Outputs) -> Outputs:
    if not side.columnar:
        return side
    return side.recoded(*code_values(side.values[n] for n in range(len(side.values))))


def _tokens_in_file(side: Outputs) -> list[list[str] | None] | None:
    """Each row's tokens, where its file has them."""
    sentences = side.values
    if not isinstance(sentences, Sentences) or sentences.words is None:
        return None
    return [None if code == MISSING else sentences.words_of(code) for code in side.value.tolist()]


def _other_tokens(inputs: ScoringInput, name: str, system: Outputs) -> list[Notice]:
    if (ours := _tokens_in_file(system)) is None:
        return []
    theirs = _tokens_in_file(inputs.gold) or map(list_in_cell, inputs.items.fields.get(TOKENS, ()))
    differing = [
        (row, expected, predicted)
        for row, (gold, words) in enumerate(zip(theirs, ours, strict=False))
        if gold and words and gold != words
        for expected, predicted in zip(gold, words, strict=False)
        if expected != predicted
    ]
    return other_tokens_notices(inputs, name, differing)
