"""Texts in the scripts that put no spaces between words."""

from collections.abc import Sequence
from enum import Enum

import regex

_KANA = r"\p{Hiragana}\p{Katakana}"
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# With the long-vowel mark, and the punctuation that is as wide as a character.
_UNSPACED = rf"\p{{Han}}{_KANA}{_SOUTHEAST_ASIAN}\u30fc\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f"

_CHARACTER = regex.compile(rf"[{_UNSPACED}]\p{{M}}*")
_NOT_CHINESE = regex.compile(rf"[{_KANA}{_SOUTHEAST_ASIAN}]")
_SPACED_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+", regex.V1)
_GAP = regex.compile(rf"(?<=[{_UNSPACED}])\s+(?=[{_UNSPACED}])")

_CHARACTERS_TO_JUDGE = 1000
# Japanese is over half kana. Chinese may quote a few.
_MIN_SHARE_OF_KANA = 0.1


class Script(Enum):
    SPACED = "spaced"
    CHINESE = "Chinese"
    # Japanese, Thai, Lao, Khmer, Burmese and Tibetan.
    UNSPACED = "unspaced"


def script_of(texts: Sequence[str]) -> Script:
    """The script of most of the words.

    >>> [script_of([text]).name for text in ("I like 北京 a lot", "我用 Python 写", "猫が好き")]
    ['SPACED', 'CHINESE', 'UNSPACED']
    """
    sample = " ".join(text[:_CHARACTERS_TO_JUDGE] for text in texts)
    if not _CHARACTER.search("".join(set(sample))):
        return Script.SPACED
    characters = len(_CHARACTER.findall(sample))
    if characters <= len(_SPACED_WORD.findall(sample)):
        return Script.SPACED
    is_chinese = len(_NOT_CHINESE.findall(sample)) < _MIN_SHARE_OF_KANA * characters
    return Script.CHINESE if is_chinese else Script.UNSPACED


def characters_apart(text: str) -> str:
    """With spaces around each character of an unspaced script, so that it counts as a word.

    >>> characters_apart("用Python写").split()
    ['用', 'Python', '写']
    """
    return _CHARACTER.sub(r" \g<0> ", text)


def without_gaps(text: str) -> str:
    """Without the spaces that a word segmenter put between such characters.

    >>> without_gaps("我 爱 New York")
    '我爱 New York'
    """
    return _GAP.sub("", text)
