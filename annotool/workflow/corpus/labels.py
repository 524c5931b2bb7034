"""The information in labels, and the words that go with them or with disagreement."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.selection import Selection
from annotool.reports.corpus import Keyword, LabelInformation, TellingWords
from annotool.stats.corpus.information import dependence_of
from annotool.stats.corpus.keywords import WordUse, keywords
from annotool.stats.grouping import count_combinations
from annotool.stats.text.tokens import Tokens, coded
from annotool.workflow.item_fields import groups_of

_MOST_LABELS = 100
_MOST_FIELD_VALUES = 50
_MOST_SCALE_POINTS = 12
_WORDS_A_LABEL = 10
_WORDS_OF_DISPUTE = 25


@dataclass(frozen=True)
class Labelling:
    votes: Answers
    # A text an item.
    tokens: Tokens

    @cached_property
    def labels(self) -> Tokens:
        """The labels of each vote, each once. Numbers on a fine scale are taken in thirds."""
        votes, kind = self.votes, kind_named(self.votes.task.kind)
        numbers = [value for value in votes.values if isinstance(value, float)]
        if len(numbers) > _MOST_SCALE_POINTS:
            cuts = np.quantile(np.array(numbers)[votes.value], [1 / 3, 2 / 3])
            names = [f"up to {cuts[0]:.3g}", f"up to {cuts[1]:.3g}", f"over {cuts[1]:.3g}"]
            by_value = [[names[third]] for third in np.searchsorted(cuts, numbers)]
        elif numbers:
            by_value = [[kind.to_cell(number)] for number in numbers]
        else:
            by_value = [list(dict.fromkeys(kind.labels_in(value))) for value in votes.values]
        return coded(by_value).take(votes.value)

    def information(self) -> list[LabelInformation]:
        vote, items = self.labels.text_of, self.votes.items
        item, annotator = self.votes.item[vote], self.votes.annotator[vote]
        given = {"the item": item} if np.bincount(item).max() > 1 else {}
        if annotator.min() < annotator.max():
            given["the annotator"] = annotator
        for name, cells in items.fields.items():
            if 1 < len(set(map(str, cells))) <= min(_MOST_FIELD_VALUES, len(items) / 2):
                given[f"the field {name}"] = groups_of(cells).group[item]
        return [
            LabelInformation(name, *dependence_of(codes, self.labels.codes), len(codes))
            for name, codes in given.items()
        ]

    def words_by_label(self) -> list[TellingWords]:
        among = (self._votes_an_item > 0) & (self.tokens.lengths > 0)
        overall = self._use.counts(among)
        groups = (
            self._telling(label, members & among, among, overall, _WORDS_A_LABEL)
            for label, members in self._members()
        )
        return [group for group in groups if group is not None]

    def disagreement(self) -> TellingWords | None:
        """The items on which more pairs of answers differ than on the median item.

        With ten annotators nearly every item has some dissent, so any dissent would say little.
        """
        votes, size = self.votes, self._votes_an_item
        among = (size > 1) & (self.tokens.lengths > 0)
        if not among.any():
            return None
        item, _, same = count_combinations(votes.item, votes.value)
        equal_pairs = np.bincount(item, same * (same - 1), len(size))
        differing = 1 - equal_pairs / np.maximum(size * (size - 1), 1)
        middle = np.median(differing[among])
        disputed = among & (differing > middle)
        if middle and not disputed.any():
            disputed = among & (differing == middle)
        return self._telling(None, disputed, among, self._use.counts(among), _WORDS_OF_DISPUTE)

    @cached_property
    def _use(self) -> WordUse:
        return WordUse(self.tokens)

    @cached_property
    def _votes_an_item(self) -> IntArray:
        return np.bincount(self.votes.item, minlength=len(self.tokens))

    def _members(self) -> Iterator[tuple[str, BoolArray]]:
        """The most used labels, each with the items for which most votes have it."""
        labels, item = self.labels, self.votes.item[self.labels.text_of]
        for code in np.argsort(-np.bincount(labels.codes), kind="stable")[:_MOST_LABELS]:
            votes = np.bincount(item[labels.codes == code], minlength=len(self.tokens))
            yield labels.vocabulary[code], 2 * votes > self._votes_an_item

    def _telling(
        self, label: str | None, members: BoolArray, among: BoolArray, overall: IntArray, top: int
    ) -> TellingWords | None:
        size, total = int(members.sum()), int(among.sum())
        if size in (0, total):
            return None
        title = "Disputed items" if label is None else f"Items labelled {label!r}"
        indexes = np.flatnonzero(members)

        def keyword(code: int, inside: int, everywhere: int, g2: float) -> Keyword:
            word = self.tokens.vocabulary[code]
            uses = Selection(
                f"{title}, with {word!r}",
                lambda: np.intersect1d(indexes, self._use.items_with(code)),
            )
            return Keyword(word, inside, everywhere - inside, g2, uses)

        found = keywords(self._use.counts(members), size, overall, total, top)
        words = list(map(keyword, *(column.tolist() for column in found)))
        return TellingWords(label, size, total - size, words, Selection(title, lambda: indexes))
