"""A reference that accepts several wordings in places, as sclite's `{ a / b }` does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import IntArray
from annotool.stats.text.edits import words


@dataclass(frozen=True)
class Alternatives:
    """Each stretch lists its wordings. One that is certain has just one."""

    stretches: tuple[tuple[str, ...], ...]

    def nearest(self, text: str) -> str:
        """The wording that is the fewest word edits from `text`; of equals, the first listed.

        >>> Alternatives((("go",), ("to", "", "into"), ("town",))).nearest("go town")
        'go town'
        """
        said = np.array(words(text), dtype=object)
        # For each stretch, the cost of all that follows it against each end of the text.
        after = [np.arange(len(said) + 1)]
        for wordings in self.stretches[:0:-1]:
            rows = [_continued(after[-1], words(one)[::-1], said[::-1]) for one in wordings]
            after.append(np.min(rows, axis=0))
        before: IntArray = np.arange(len(said) + 1)
        chosen = []
        for wordings, rest in zip(self.stretches, reversed(after), strict=True):
            rows = [_continued(before, words(one), said) for one in wordings]
            best = int(np.argmin([(row + rest[::-1]).min() for row in rows]))
            before = rows[best]
            chosen += words(wordings[best])
        return " ".join(chosen)


def _continued(row: IntArray, reference: Sequence[str], said: NDArray[np.object_]) -> IntArray:
    """The edit distances to each start of `said`, after some more words of the reference."""
    steps = np.arange(len(row))
    for word in reference:
        best = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (said != word)))
        row = np.minimum.accumulate(best - steps) + steps
    return row
