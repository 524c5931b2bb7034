"""The words and the characters that a selection snaps to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

Range = tuple[int, int]

# How far back the start of a unit is looked for.
_REACH = 200

_BLANK = r"[\s\u200b\ufeff]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_KATAKANA = r"[\p{Katakana}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
# Soft hyphens and joiners, as in Persian, lie inside a word.
_INSIDE = r"[\p{M}\u00ad\u200c\u200d]"
_CHARACTER = rf"(?!{_BLANK})\X"
_WORD = rf"{_LETTER}[{_LETTER}{_INSIDE}]*|{_KATAKANA}[{_KATAKANA}\p{{M}}]*|{_CHARACTER}"


@dataclass(frozen=True)
class Units:
    """A way to cut a text into pieces. White space belongs to none of them."""

    expression: str

    @cached_property
    def pattern(self) -> regex.Pattern:
        import regex

        return regex.compile(self.expression, regex.V1)

    def after(self, text: str, offset: int) -> Range | None:
        """The first unit that ends after `offset`."""
        return next((unit for unit in self._from(text, offset) if unit[1] > offset), None)

    def before(self, text: str, offset: int) -> Range | None:
        """The last unit that starts before `offset`."""
        for index in range(min(offset, len(text)) - 1, -1, -1):
            if not text[index].isspace() and (unit := self.at(text, index)):
                return unit
        return None

    def at(self, text: str, offset: int) -> Range | None:
        unit = self.after(text, offset)
        return unit if unit and unit[0] <= offset else None

    def covering(self, text: str, start: int, end: int) -> Range | None:
        """The whole units that a range touches.

        >>> WORDS.covering("l'Europe de l'Est", 4, 9)
        (2, 8)
        """
        first, last = self.after(text, start), self.before(text, end)
        return (
            (first[0], last[1]) if first and last and start < end and first[0] < last[1] else None
        )

    def _from(self, text: str, offset: int) -> Iterator[Range]:
        nearest = max(offset - _REACH, 0)
        start = max(text.rfind(" ", nearest, offset), nearest)
        return (match.span() for match in self.pattern.finditer(text, start))


# A run of letters and digits; in scripts written without spaces, and for all else, a character.
WORDS = Units(_WORD)
# What a reader takes for one character, with its accents.
CHARACTERS = Units(_CHARACTER)
