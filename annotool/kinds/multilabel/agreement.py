"""Agreement on sets of labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np

from annotool.kinds.agreement import SAMPLED_CHANCE, Builders, Clashes, Marks, Study
from annotool.kinds.cells import ValueOperations
from annotool.kinds.label_agreement import presence_builders
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.ragged import offsets_of, owners
from annotool.model.values import LabelSet
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.f_measure import f_measure
from annotool.stats.agreement.label_sets import Jaccard, Masi, Sets
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.fractions import ratio


class MultilabelStudy(Study):
    closeness_title = "Overlap"
    nothing = "(no other label)"
    effort = 10

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        super().__init__(kind, votes, settings)
        self.labels = self.labels_used()
        code = {name: n for n, name in enumerate(self.labels)}
        values = cast(Sequence[LabelSet], votes.values)
        self._marks = Marks(
            owners(offsets_of(list(map(len, values)))),
            np.array([code[label] for value in values for label in value], dtype=int),
        )
        self._sets = Sets(*self._marks, len(values))
        frequency = np.bincount(votes.value, minlength=len(values))
        self._masi = Masi(self._sets, frequency, settings.seed)
        self._jaccard = Jaccard(self._sets, frequency, settings.seed)

    def builders(self) -> Builders:
        return {
            "percent_agreement:exact": lambda: percent_agreement(self.ratings),
            "alpha:masi": lambda: alpha(self.ratings, self._masi),
            "alpha_jaccard": lambda: alpha(self.ratings, self._jaccard),
            "f_measure:sets": lambda: f_measure(
                self.for_ratios(), self._sets.sizes, self._sets.common
            ),
        }

    def pair_measures(self) -> list[str]:
        return ["f_measure", "alpha"]

    def label_builders(self, label: int) -> Builders:
        holds = np.zeros(len(self.votes.values), bool)
        holds[self._marks.value[self._marks.label == label]] = True
        return presence_builders(self, holds[self.ratings.value])

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        sizes = self._sets.sizes
        return ratio(2 * self._sets.common(first, second), sizes[first] + sizes[second], 1.0)

    @property
    def value_sizes(self) -> FloatArray:
        return self._sets.sizes.astype(float)

    def marks(self) -> Marks:
        return self._marks

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        """A label that only one side gave stands against each that only the other gave."""
        return Clashes(*self._sets.clashes(first, second, nothing=len(self.labels)))

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        sampled = self._masi.sampled and any(name.startswith("alpha") for name in found)
        return [SAMPLED_CHANCE] if sampled else []
