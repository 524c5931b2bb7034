"""Agreement on tags. Each token is judged, and whole sentences are resampled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from math import ceil

import numpy as np

from annotool.kinds.agreement import Builders, Clashes, Marks, Study
from annotool.kinds.cells import ValueOperations
from annotool.kinds.label_agreement import LabelStudy
from annotool.kinds.tokens.tags import CodedTags, TokenVotes
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.ragged import offsets_of, owners
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.item_statistics import ItemDesign, ItemStatistics


class TokensStudy(Study):
    unit = "token"

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        super().__init__(kind, votes, settings)
        self.labels = self.labels_used()
        self._tags = CodedTags.of(votes.values, self.labels)
        self._whole = LabelStudy(kind, self._tokens.votes, replace(settings, level="nominal"))
        self.effort = ceil(len(self._tokens.votes) / max(1, len(votes)))

    @cached_property
    def _tokens(self) -> TokenVotes:
        return TokenVotes.of(self.votes, self._tags)

    @cached_property
    def _by_token(self) -> LabelStudy:
        study = self._whole.on(self._tokens.votes)
        study.pooling = self.pooling
        study.ratings = replace(study.ratings, keep_items=True)
        return study

    @property
    def pools_pairs(self) -> bool:
        return self._by_token.pools_pairs

    def builders(self) -> Builders:
        whole: Builders = {"sentence_agreement": lambda: percent_agreement(self.ratings)}
        return self._by_sentence(self._by_token.builders()) | whole

    def label_builders(self, label: int) -> Builders:
        return self._by_sentence(self._by_token.label_builders(label))

    def _by_sentence(self, builders: Builders) -> Builders:
        def summed(build: Callable[[], ItemStatistics]) -> ItemStatistics:
            return build().under(ItemDesign(groups=self._tokens.sentence))

        return {key: partial(summed, build) for key, build in builders.items()}

    def defaults(self) -> list[str]:
        return [*self._by_token.defaults(), "sentence_agreement"]

    def pair_measures(self) -> list[str]:
        return self._by_token.pair_measures()

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        pair, one, other, _ = self.clashes(first, second)
        longer = np.maximum(self._tags.lengths[first], self._tags.lengths[second])
        return np.bincount(pair, one == other, len(first)) / longer

    @property
    def value_sizes(self) -> FloatArray:
        return self._tags.lengths.astype(float)

    def marks(self) -> Marks:
        return Marks(owners(self._tags.offsets), self._tags.codes)

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        tags = self._tags
        lengths = np.minimum(tags.lengths[first], tags.lengths[second])
        pair = owners(offsets_of(lengths))
        return Clashes(pair, tags.heads(first, lengths), tags.heads(second, lengths))
