"""Word and character error rates."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.typed_text import evenly_spaced
from annotool.stats.fractions import ratio
from annotool.stats.item_statistics import ItemStatistics, ratio_statistics
from annotool.stats.text.edits import Sequences, edit_counts, edit_distances
from annotool.stats.text.tokens import tokenize

EDITS = ("substitutions", "deletions", "insertions", "reference_length")

_EMPTY = "the references are empty"


@dataclass(frozen=True)
class ErrorRate:
    """(S + D + I) / N, with the edits and the N units of the references pooled over the corpus.

    A segment takes the reference that needs the fewest edits. The rate can pass 1, and is
    undefined where the references are empty.

    Source: Morris, Maier and Green (2004), "From WER and RIL to MER and WIL".
    """

    name: str
    system: Sequences
    references: Sequence[Sequences]

    @classmethod
    def of_words(cls, system: Sequence[str], references: Sequence[Sequence[str]]) -> ErrorRate:
        """WER, with words split at any white space, in NFC.

        >>> ErrorRate.of_words(["z", "b c d e"], [["a", "b c d e"]]).statistics().values()
        {'wer': 0.2}
        """
        words = tokenize(map(partial(unicodedata.normalize, "NFC"), chain(system, *references)))
        said, *wanted = (side.sequences() for side in words.divided(1 + len(references)))
        return cls("wer", said, wanted)

    @classmethod
    def of_characters(cls, system: Sequence[str], references: Sequence[Sequence[str]]) -> ErrorRate:
        """CER, in which the one space between two words is a character too.

        >>> ErrorRate.of_characters(["a  c"], [["a bc"]]).statistics().values()
        {'cer': 0.25}
        """
        said, *wanted = (list(map(evenly_spaced, side)) for side in (system, *references))
        return cls("cer", said, wanted)

    def statistics(self) -> ItemStatistics:
        lengths = np.fromiter(map(len, self._nearest), np.int64)
        return ratio_statistics(self.name, self.errors, lengths, _EMPTY)

    def match_statistics(self) -> ItemStatistics:
        """With H = N - S - D hits, the match error rate is 1 - H / (N + I), and word information
        lost is 1 - H² / (N × the system's words)."""

        def finish(totals: FloatArray) -> dict[str, FloatArray]:
            substitutions, deletions, insertions, length = totals.T
            hits, said = length - substitutions - deletions, length - deletions + insertions
            return {
                "mer": 1 - ratio(hits, length + insertions),
                "wil": 1 - ratio(hits, length) * ratio(hits, said, 0.0),
            }

        right_and_wrong = np.array([[0, 0, 0, 1], [1, 0, 0, 1]])
        return ItemStatistics(self.edits, finish, _EMPTY, unseen=right_and_wrong)

    @property
    def errors(self) -> IntArray:
        """The number of edits of each segment."""
        return self._distances.min(axis=0)

    @cached_property
    def edits(self) -> IntArray:
        """The `EDITS` of each segment. Telling them apart takes far longer than counting them."""
        return edit_counts(self._nearest, self.system)

    @cached_property
    def _distances(self) -> IntArray:
        return np.stack([edit_distances(one, self.system) for one in self.references])

    @cached_property
    def _nearest(self) -> Sequences:
        best = self._distances.argmin(axis=0).tolist()
        return [self.references[reference][segment] for segment, reference in enumerate(best)]
