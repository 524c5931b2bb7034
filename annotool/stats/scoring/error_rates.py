"""Word and character error rates."""

from collections.abc import Callable, Sequence

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.typed_text import evenly_spaced
from annotool.stats.fractions import ratio
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.text.edits import edit_counts, words

EDITS = ("substitutions", "deletions", "insertions", "reference_length")

_EMPTY = "the references are empty"
_RIGHT_AND_WRONG = np.array([[0, 0, 0, 1], [1, 0, 0, 1]])


def wer_statistics(system: Sequence[str], references: Sequence[Sequence[str]]) -> ItemStatistics:
    """WER = (S + D + I) / N, with the edits and the N reference words pooled over the corpus.

    With H = N - S - D hits, the match error rate is 1 - H / (N + I), and word information lost is
    1 - H² / (N × the system's words). A segment takes the reference that needs the fewest edits.
    WER can pass 1, and is undefined where the references are empty. The columns are `EDITS`.

    Source: Morris, Maier and Green (2004), "From WER and RIL to MER and WIL".

    >>> wer_statistics(["z", "b c d e"], [["a", "b c d e"]]).values()["wer"]
    0.2
    """

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        substitutions, deletions, insertions, length = totals.T
        hits, said = length - substitutions - deletions, length - deletions + insertions
        return {
            "wer": _rate(totals),
            "mer": 1 - ratio(hits, length + insertions),
            "wil": 1 - ratio(hits, length) * ratio(hits, said, 0.0),
        }

    return ItemStatistics(
        _fewest(system, references, words), finish, _EMPTY, unseen=_RIGHT_AND_WRONG
    )


def cer_statistics(system: Sequence[str], references: Sequence[Sequence[str]]) -> ItemStatistics:
    """CER is WER over characters, the one space between two words included.

    It is undefined where the references are empty.

    >>> cer_statistics(["a  c"], [["a bc"]]).values()
    {'cer': 0.25}
    """
    rows = _fewest(system, references, evenly_spaced)
    return ItemStatistics(
        rows, lambda totals: {"cer": _rate(totals)}, _EMPTY, unseen=_RIGHT_AND_WRONG
    )


def _rate(totals: FloatArray) -> FloatArray:
    return ratio(totals[:, :3].sum(axis=1), totals[:, 3])


def _fewest(
    system: Sequence[str],
    references: Sequence[Sequence[str]],
    units: Callable[[str], Sequence[str]],
) -> IntArray:
    counts = np.stack([edit_counts(map(units, one), map(units, system)) for one in references])
    best = counts[:, :, :3].sum(axis=2).argmin(axis=0)
    return counts[best, np.arange(len(system))].astype(np.int32)
