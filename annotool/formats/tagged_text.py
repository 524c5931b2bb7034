"""Texts whose words have part-of-speech tags: CoNLL's columns, or word/TAG."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from annotool.formats.source import Source

_INLINE = re.compile(r"(\S+)[/_]([^\sa-z\d/_][^\sa-z/]{0,11})")
_WORDS_TO_JUDGE = 200


class TaggedText(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str]


def read_tagged(source: Source, column: int | None) -> list[TaggedText]:
    """One text per sentence of a CoNLL file. `column` counts from 1."""
    from annotool.formats.conll_columns import parse_conll

    conll = parse_conll(source.text, source.name)
    if column is not None or conll.is_conllu:
        position = conll.position_of(str(column or "upos"), source.name)
    else:
        # In the shared tasks' files, the part of speech comes straight after the word.
        position = min(1 + conll.numbered, conll.width - 1)
    words, starts = conll.tokens.to_list(), conll.starts.tolist()
    tags = conll.column(position).to_list()
    return [TaggedText(words[a:b], tags[a:b]) for a, b in pairwise(starts)]


def has_inline_tags(texts: Iterable[str]) -> bool:
    """
    >>> has_inline_tags(["The/DT cat/NN ./."]), has_inline_tags(["TCP/IP and/or UDP"])
    (True, False)
    """
    words: list[str] = []
    for text in texts:
        words += text[: 50 * _WORDS_TO_JUDGE].split()[:_WORDS_TO_JUDGE]
        if len(words) >= _WORDS_TO_JUDGE:
            break
    tagged = sum(1 for word in words if _INLINE.fullmatch(word))
    return len(words) > 2 and tagged >= 0.9 * len(words)


def split_inline_tags(text: str) -> TaggedText:
    parts = [(word, _INLINE.fullmatch(word)) for word in text.split()]
    words = [found[1] if found else word for word, found in parts]
    return TaggedText(words, [found[2] if found else "" for _, found in parts])
