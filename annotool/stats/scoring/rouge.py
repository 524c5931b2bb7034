"""ROUGE: the mean over items of each item's F value. With several references the best counts.

Source: Lin (2004), "ROUGE: a package for automatic evaluation of summaries".
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from annotool.model.arrays import IntArray
from annotool.stats.fractions import share
from annotool.stats.item_statistics import ItemStatistics, mean_statistics
from annotool.stats.text.ngrams import ngram_matches, ngram_totals
from annotool.stats.text.tokens import Splitter, Tokens, any_script, tokenize

Sentence = Sequence[int]


@dataclass(frozen=True)
class Rouge:
    """Each measure comes with the mean precision and recall. An item with an empty side scores 0.

    >>> rouge = Rouge(["a b\\nc d"], [["c d\\na b"]])
    >>> [rouge.statistics(name).values()[name] for name in ("rouge1", "rougeL", "rougeLsum")]
    [1.0, 0.5, 1.0]
    """

    system: Sequence[str]
    references: Sequence[Sequence[str]]
    splitter: Splitter = any_script

    def statistics(self, name: str) -> ItemStatistics:
        """ROUGE-1 and -2 count shared n-grams, and ROUGE-L the longest common subsequence.

        Precision and recall divide by the system's and the reference's length; F = 2PR / (P + R).
        None is ever undefined.

        ROUGE-Lsum takes each line as a sentence, and counts the reference's words that are in the
        longest common subsequence with any of the system's sentences.
        """
        order = 2 if name == "rouge2" else 1
        predicted, *gold = (ngram_totals(side, order)[:, -1] for side in self._sides)
        hits = np.stack([self._hits(name, side) for side in range(1, len(self._sides))])
        precision, recall = share(hits, predicted), share(hits, np.stack(gold))
        f = share(2 * precision * recall, precision + recall)
        best = f.argmax(axis=0), np.arange(len(predicted))
        scores = {name: f, f"{name}_precision": precision, f"{name}_recall": recall}
        return mean_statistics({key: score[best] for key, score in scores.items()})

    def _hits(self, name: str, side: int) -> IntArray:
        if name in ("rouge1", "rouge2"):
            return self._ngram_hits[side - 1][:, int(name[-1]) - 1]
        return self._line_hits(side) if name == "rougeLsum" else self._subsequence_hits[side - 1]

    def _line_hits(self, side: int) -> IntArray:
        """Those of ROUGE-L, except where a text has several lines."""
        system, reference = self.system, self.references[side - 1]
        items = [n for n, text in enumerate(system) if "\n" in text or "\n" in reference[n]]
        texts = [own[item].split("\n") for item in items for own in (reference, system)]
        lines = tokenize(chain.from_iterable(texts), self.splitter)
        sentences = (lines.codes[start:end].tolist() for start, end in pairwise(lines.offsets))
        by_text = (list(islice(sentences, len(text))) for text in texts)
        hits = self._subsequence_hits[side - 1].copy()
        hits[items] = [_union_hits(next(by_text), next(by_text)) for _ in items]
        return hits

    @cached_property
    def _sides(self) -> list[Tokens]:
        texts = tokenize(chain(self.system, *self.references), self.splitter)
        return texts.divided(1 + len(self.references))

    @cached_property
    def _ngram_hits(self) -> list[IntArray]:
        return [ngram_matches(self._sides[0], [reference], 2) for reference in self._sides[1:]]

    @cached_property
    def _subsequence_hits(self) -> list[IntArray]:
        system, *references = (side.sequences() for side in self._sides)
        return [cpdist(system, one, scorer=LCSseq.similarity, dtype=np.int64) for one in references]


def _union_hits(reference: Sequence[Sentence], system: Sequence[Sentence]) -> int:
    matched: list[int] = []
    for sentence in reference:
        places: dict[int, int] = {}
        for place, word in enumerate(sentence):
            places[word] = places.get(word, 0) | 1 << place
        union = 0
        for other in system:
            union |= _subsequence([places.get(word, 0) for word in other], len(sentence))
        matched += [word for place, word in enumerate(sentence) if union >> place & 1]
    return (Counter(matched) & Counter(chain.from_iterable(system))).total()


def _subsequence(matches: Sequence[int], length: int) -> int:
    """The reference positions, as bits, of the same longest subsequence that rouge-score picks.

    `matches` has, for each of the system's words, the positions where the reference has it.
    Each column of the usual table is one number, with a 0 bit wherever the length grows
    (Hyyrö 2004).
    """
    column, stops = -1, []
    for match in matches:
        if match:
            rising = column & match
            column = (column + rising) | (column - rising)
        stops.append(match | ~column)
    chosen, remaining = 0, (1 << length) - 1
    for match, stop in zip(reversed(matches), reversed(stops), strict=True):
        if not (stop := stop & remaining):
            break
        bit = 1 << stop.bit_length() - 1
        chosen |= bit & match
        remaining = bit - 1 if bit & match else 2 * bit - 1
    return chosen
