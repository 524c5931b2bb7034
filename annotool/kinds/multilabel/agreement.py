"""Agreement on sets of labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np

from annotool.kinds.agreement import SAMPLED_CHANCE, Clashes, Marks, Measure, Study, labels_used
from annotool.kinds.category.agreement import presence_measures
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.values import LabelSet
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.distances import Jaccard, Masi, Sets
from annotool.stats.agreement.f_measure import f_measure
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.agreement.summed import Summed
from annotool.stats.fractions import ratio
from annotool.stats.ragged import offsets_of, owners


class MultilabelAgreement:
    def study(self, votes: Answers, settings: Settings) -> Study:
        settings.refuse_distances(votes.task.kind)
        return MultilabelStudy(votes, settings)


class MultilabelStudy(Study):
    closeness_title = "Overlap"
    nothing = "(no other label)"
    effort = 10

    def __init__(self, votes: Answers, settings: Settings) -> None:
        super().__init__(votes, settings)
        self.labels = labels_used(votes)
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

    def measures(self) -> dict[str, Measure]:
        ratings = self.ratings
        return {
            "percent_agreement": Measure("Exact agreement", lambda: percent_agreement(ratings)),
            "alpha": Measure(
                "Krippendorff's alpha, MASI",
                lambda: alpha(ratings, self._masi),
                "Krippendorff 2011, with the distance of Passonneau 2006",
            ),
            "alpha_jaccard": Measure(
                "Krippendorff's alpha, Jaccard",
                lambda: alpha(ratings, self._jaccard),
                "Krippendorff 2011",
            ),
            "f_measure": Measure(
                "F-measure", self._f_measure, "over all labels, the mean over pairs"
            ),
        }

    def _f_measure(self) -> Summed:
        return f_measure(self.tables(), self._sets.sizes, self._sets.common)

    def defaults(self) -> list[str]:
        return list(self.measures())

    def pair_measures(self) -> list[str]:
        return ["f_measure", "alpha"]

    def label_measures(self, label: int) -> dict[str, Measure]:
        holds = np.zeros(len(self.votes.values), bool)
        holds[self._marks.value[self._marks.label == label]] = True
        return presence_measures(self.ratings, holds[self.ratings.value], len(self.team))

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        sizes = self._sets.sizes
        return ratio(2 * self._sets.common(first, second), sizes[first] + sizes[second], 1.0)

    def marks(self) -> Marks:
        return self._marks

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        """A label that only one side gave stands against each that only the other gave."""
        return Clashes(*self._sets.standoffs(first, second, nothing=len(self.labels)))

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        sampled = self._masi.sampled and any(name.startswith("alpha") for name in found)
        return [SAMPLED_CHANCE] if sampled else []
