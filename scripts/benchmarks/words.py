"""Simulated texts with the word frequencies of real ones."""

import numpy as np

_VOCABULARY = 60_000
_TOPICS = 40
_SHARED_WORDS = 200
_LETTERS = list("etaoinsrhldcumfpgwybvkéřč")


def simulated_texts(count: int, words: int, seed: int) -> list[str]:
    """Each follows Zipf's law, and all but the commonest words depend on its topic."""
    random = np.random.default_rng(seed)
    lengths = 2 + np.log(np.arange(_VOCABULARY) + 1).astype(int) // 2
    vocabulary = np.array(["".join(random.choice(_LETTERS, size)) for size in lengths], object)
    weights = 1 / np.arange(1, _VOCABULARY + 1)
    ranks = random.choice(_VOCABULARY, (count, words), p=weights / weights.sum())
    shift = random.integers(_TOPICS, size=(count, 1)) * (_VOCABULARY // _TOPICS)
    codes = np.where(ranks < _SHARED_WORDS, ranks, (ranks + shift) % _VOCABULARY)
    return [" ".join(row).capitalize() + "." for row in vocabulary[codes].tolist()]
