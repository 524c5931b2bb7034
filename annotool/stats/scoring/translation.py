"""BLEU and chrF, which run from 0 to 100."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import numpy as np
import regex

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.text.chrf import chrf, chrf_counts
from annotool.stats.text.ngrams import ngram_matches, ngram_totals
from annotool.stats.text.tokens import (
    Tokens,
    characters_without_spaces,
    coded,
    mteval_13a,
    punctuation_apart,
    tokenize,
)

ORDER = 4
BLEU_COUNTS = (
    *(f"{n}-gram_{part}" for part in ("matches", "total") for n in range(1, ORDER + 1)),
    *("system_length", "reference_length"),
)

# What sacrebleu takes for Chinese. That includes general punctuation and symbols, from U+2001.
_CHINESE = regex.compile(
    r"[\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5"
    r"\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef]+"
)


def _tokens_13a(texts: Sequence[str]) -> Tokens:
    def cleaned(text: str) -> str:
        return text.rstrip().replace("<skipped>", "").replace("-\n", "")

    # Looking for one character is several times as fast as replacing nothing.
    return tokenize((cleaned(t) if "<" in t or "\n" in t else t for t in texts), mteval_13a)


def _tokens_intl(texts: Sequence[str]) -> Tokens:
    """As mteval-v14: symbols stand apart, and so does punctuation unless digits surround it."""
    after, before = regex.compile(r"(\P{N})(\p{P})"), regex.compile(r"(\p{P})(\P{N})")
    symbol = regex.compile(r"\p{S}")

    @cache
    def spaced(word: str) -> list[str]:
        word = before.sub(r" \1 \2", after.sub(r"\1 \2 ", word))
        return symbol.sub(r" \g<0> ", word).split()

    def split(text: str) -> list[str]:
        # A word takes its spaces along, as punctuation at either end of the text has none.
        padded = " \n ".join(text.split())
        words = (f" {padded}" if text[:1].isspace() else padded).split("\n")
        return list(chain.from_iterable(map(spaced, words)))

    return coded(map(split, texts))


def _tokens_zh(texts: Sequence[str]) -> Tokens:
    """Each Chinese character stands apart, and the rest is split much as by 13a."""
    apart = (_CHINESE.sub(lambda run: f" {' '.join(run[0])} ", text.strip()) for text in texts)
    return tokenize(map(punctuation_apart, apart))


TOKENIZERS: dict[str, Callable[[Sequence[str]], Tokens]] = {
    "13a": _tokens_13a,
    "intl": _tokens_intl,
    "zh": _tokens_zh,
    "char": characters_without_spaces,
    "none": tokenize,
}


def bleu_statistics(
    system: Sequence[str],
    references: Sequence[Sequence[str]],
    tokenizer: str = "13a",
    missing: BoolArray | None = None,
) -> ItemStatistics:
    """The statistics of `bleu`, whose columns are `BLEU_COUNTS`.

    A `missing` segment is empty, and is charged as many wrong n-grams as its reference has.

    >>> round(bleu_statistics(["a b c x e"], [["a b c d e"]]).values()["bleu"], 2)
    42.73
    """
    texts = list(chain(system, *references))
    predicted, *gold = TOKENIZERS[tokenizer](texts).divided(1 + len(references))
    # Sorted, so that of two references equally near in length the shorter counts.
    lengths = np.sort([reference.lengths for reference in gold], axis=0)
    nearest = lengths[np.abs(lengths - predicted.lengths).argmin(axis=0), np.arange(len(predicted))]
    totals = ngram_totals(predicted, ORDER)
    if missing is not None:
        totals[missing] = ngram_totals(gold[0], ORDER)[missing]
    rows = np.column_stack(
        [ngram_matches(predicted, gold, ORDER), totals, predicted.lengths, nearest]
    )
    return ItemStatistics(rows.astype(np.int32), lambda sums: {"bleu": bleu(sums)})


def bleu(counts: IntArray | FloatArray) -> FloatArray:
    """BLEU = 100 × brevity penalty × the geometric mean of the 1- to 4-gram precisions.

    The k-th order with no match counts 1 / 2^k of a match. It is 0 where no word matches or an
    order has no n-grams, and never undefined.

    Sources: Papineni, Roukos, Ward and Zhu (2002), "BLEU"; Post (2018), "A call for clarity in
    reporting BLEU scores".
    """
    matches, totals = counts[:, :ORDER], counts[:, ORDER : 2 * ORDER]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches <= 0, axis=1))
    mean = np.exp(np.log(ratio(smoothed, totals, 1.0)).mean(axis=1))
    scored = (matches[:, 0] > 0) & (totals > 0).all(axis=1)
    return 100 * brevity_penalty(counts) * mean * scored


def brevity_penalty(counts: IntArray | FloatArray) -> FloatArray:
    """exp(1 - reference length / system length), and at most 1."""
    return np.exp(np.minimum(0, 1 - ratio(counts[:, -1], counts[:, -2], np.inf)))


def chrf_statistics(
    system: Sequence[str],
    references: Sequence[Sequence[str]],
    name: str = "chrf",
    missing: BoolArray | None = None,
) -> ItemStatistics:
    """`chrf`, or `chrf++` with word unigrams and bigrams too. `missing` is as for BLEU.

    >>> round(chrf_statistics(["the cat"], [["the cats"]]).values()["chrf"], 2)
    77.57
    """
    rows = chrf_counts(system, references, word_order=2 if name == "chrf++" else 0)
    if missing is not None:
        predicted, gold, _ = np.split(rows, 3, axis=1)
        predicted[missing] = gold[missing]
    return ItemStatistics(rows, lambda sums: {name: chrf(sums)})
