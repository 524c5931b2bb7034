"""Who gave which labels to which items, and the information in that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from annotool.kinds import kind_named
from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.items import Items
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.stats.corpus.information import dependence_of, shuffled_information
from annotool.stats.corpus.keywords import FALSE_DISCOVERIES, WordUse, keywords
from annotool.stats.grouping import count_combinations
from annotool.stats.text.tokens import Tokens, coded
from annotool.workflow.item_fields import groups_of

_MAX_LABELS = 100
_MAX_FIELD_VALUES = 50
_MAX_SCALE_POINTS = 12

_WORDS_PER_LABEL = 10
_WORDS_OF_DISPUTE = 25


@dataclass(frozen=True)
class LabelInformation:
    """How much one thing, such as the annotator or a field, tells of the label. In bits."""

    given: str
    entropy: float
    conditional_entropy: float
    mutual_information: float
    # What chance alone gives.
    shuffled_mutual_information: float
    n: int

    @classmethod
    def of(
        cls, given: str, codes: IntArray, labels: IntArray, unit: IntArray | None = None
    ) -> "LabelInformation":
        by_chance = shuffled_information(codes, labels, unit)
        return cls(given, *dependence_of(codes, labels), by_chance, len(labels))


@json_keys("word", "inside", "outside", "g2")
@dataclass(frozen=True)
class Keyword:
    word: str
    # How many items use it: in the group, and among the others.
    inside: int
    outside: int
    g2: float
    selection: Selection = field(repr=False, compare=False)


@json_keys("label", "items", "other_items", "words")
@dataclass(frozen=True)
class KeywordGroup:
    """The words that set the items with one label, or the disputed items, apart."""

    # None for the disputed items.
    label: str | None
    items: int
    other_items: int
    words: Sequence[Keyword]
    selection: Selection = field(repr=False, compare=False)


@dataclass(frozen=True)
class Labelling:
    """The votes on a corpus, as the labels that each of them uses."""

    item: IntArray
    annotator: IntArray
    # The labels of each vote, each once.
    labels: Tokens
    votes_per_item: IntArray
    # For each item, the share of its pairs of votes that differ.
    differing: FloatArray

    @classmethod
    def of(cls, answers: Answers) -> "Labelling | None":
        """None where there is no vote."""
        if not len(votes := eligibility.votes(answers)):
            return None
        size = np.bincount(votes.item, minlength=len(votes.items))
        item, _, same = count_combinations(votes.item, votes.value)
        equal_pairs = np.bincount(item, same * (same - 1), len(size))
        differing = 1 - equal_pairs / np.maximum(size * (size - 1), 1)
        labels = _labels_of_values(votes).take(votes.value)
        return cls(votes.item, votes.annotator, labels, size, differing)

    def information(self, items: Items) -> list[LabelInformation]:
        uses = self.labels.lengths
        item, annotator = self.item.repeat(uses), self.annotator.repeat(uses)
        labels, found = self.labels.codes, []
        vote = np.arange(len(uses)).repeat(uses)
        if np.bincount(item).max() > 1:
            found.append(LabelInformation.of("the item", item, labels, vote))
        if annotator.min() < annotator.max():
            found.append(LabelInformation.of("the annotator", annotator, labels, vote))
        for name, cells in items.fields.items():
            if 1 < len(set(map(str, cells))) <= min(_MAX_FIELD_VALUES, len(items) / 2):
                group = groups_of(cells).group[item]
                found.append(LabelInformation.of(f"the field {name}", group, labels, item))
        return found

    def members(self) -> Iterator[tuple[str, BoolArray]]:
        """The most used labels, each with the items for which most votes have it."""
        labels, item = self.labels, self.item.repeat(self.labels.lengths)
        for code in np.argsort(-labels.frequencies(), kind="stable")[:_MAX_LABELS].tolist():
            votes = np.bincount(item[labels.codes == code], minlength=len(self.votes_per_item))
            yield labels.vocabulary[code], 2 * votes > self.votes_per_item

    def disputed(self, among: BoolArray) -> BoolArray:
        """The items on which more pairs of votes differ than on the median one.

        With ten annotators nearly every item has some dissent, so any dissent would say little.
        """
        middle = np.median(self.differing[among])
        disputed = among & (self.differing > middle)
        return among & (self.differing == middle) if middle and not disputed.any() else disputed


def _labels_of_values(votes: Answers) -> Tokens:
    """Numbers on a fine scale are taken in thirds."""
    kind = kind_named(votes.task.kind)
    if not isinstance(votes.values[0], float):
        return coded(list(dict.fromkeys(kind.labels_in(value))) for value in votes.values)
    if len(votes.values) <= _MAX_SCALE_POINTS:
        return coded([kind.to_cell(number)] for number in votes.values)
    numbers = np.array(votes.values, float)
    cuts = np.quantile(numbers[votes.value], [1 / 3, 2 / 3])
    names = [f"up to {cuts[0]:.3g}", f"up to {cuts[1]:.3g}", f"over {cuts[1]:.3g}"]
    return coded([names[third]] for third in np.searchsorted(cuts, numbers))


def keyword_groups(
    labelling: Labelling, tokens: Tokens
) -> tuple[list[KeywordGroup], KeywordGroup | None]:
    """The keywords of each label, and of the disputed items. `tokens` has one text per item."""
    use, worded = WordUse(tokens), tokens.lengths > 0

    def group_of(
        label: str | None, members: BoolArray, among: BoolArray, overall: IntArray, lists: int
    ) -> KeywordGroup | None:
        size, total = int(members.sum()), int(among.sum())
        if size in (0, total):
            return None
        title = "Disputed items" if label is None else f"Items labelled {label!r}"
        top = _WORDS_OF_DISPUTE if label is None else _WORDS_PER_LABEL
        indexes = np.flatnonzero(members)

        def keyword(code: int, inside: int, everywhere: int, g2: float) -> Keyword:
            word = tokens.vocabulary[code]
            uses = Selection(f"{title}, with {word!r}", partial(_with_word, indexes, tokens, code))
            return Keyword(word, inside, everywhere - inside, g2, uses)

        found = keywords(use.counts(members), size, overall, total, FALSE_DISCOVERIES / lists)
        words = list(map(keyword, *(column[:top].tolist() for column in found)))
        return KeywordGroup(label, size, total - size, words, Selection(title, indexes))

    labelled = worded & (labelling.votes_per_item > 0)
    overall = use.counts(labelled)
    labels = min(_MAX_LABELS, len(np.unique(labelling.labels.codes)))
    groups = (
        group_of(label, members & labelled, labelled, overall, labels)
        for label, members in labelling.members()
    )
    by_label = [group for group in groups if group is not None]
    if not (compared := worded & (labelling.votes_per_item > 1)).any():
        return by_label, None
    disputed = labelling.disputed(compared)
    return by_label, group_of(None, disputed, compared, use.counts(compared), 1)


def _with_word(indexes: IntArray, tokens: Tokens, code: int) -> IntArray:
    return np.intersect1d(indexes, tokens.texts_with(code))
