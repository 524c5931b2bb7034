"""An item's tokens: finding them, placing them in its text, and following a corrected text."""

import json
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from annotool.model.errors import InputError
from annotool.model.items import TOKENS, Item
from annotool.model.values import Stretch

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
# A word with its inner marks, a number, an ellipsis, or any other single character.
_TOKEN = rf"(?V1){_LETTERS}(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTERS})*|\.{{2,}}|(?![\s\x1c-\x1f])\X"
# How alike a corrected token must be to count as the same word.
_MIN_LIKENESS = 0.5


def split_text(text: str) -> list[str]:
    """Split a text into words and marks. In Chinese and Japanese, each character is a token.

    >>> split_text("It's 3.5 km, well-lit... 你好")
    ["It's", '3.5', 'km', ',', 'well-lit', '...', '你', '好']
    """
    import regex

    return regex.findall(_TOKEN, text)


def list_in_cell(cell: Any) -> list[Any] | None:
    """The entries of a field that holds a list, be it as JSON in a table's cell."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    return list(cell) if isinstance(cell, list | tuple) else None


def tokens_of(item: Item) -> list[str]:
    """The tokens that are recorded with the item, or else those that its text splits into."""
    cell = item.fields.get(TOKENS)
    if cell is None:
        return split_text(item.text or "")
    tokens = list_in_cell(cell)
    if tokens is None and isinstance(cell, str) and _solid(item.text or cell) == _solid(cell):
        return cell.split()
    if tokens is None or not all(isinstance(token, str | int | float) for token in tokens):
        raise InputError(
            "bad_tokens",
            "The field {name!r} of the item {item!r} has to list its tokens, and is {cell!r}. "
            "Rename that column, or leave it out.",
            name=TOKENS,
            item=item.id,
            cell=str(cell)[:60],
        )
    return list(map(str, tokens))


def _solid(text: str) -> str:
    return "".join(text.split())


@lru_cache(maxsize=16)
def spaced_places(tokens: tuple[str, ...]) -> list[Stretch]:
    """Where each token stands when they are joined with spaces."""
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return [(start, after - 1) for start, after in pairwise(starts)]


def _places(tokens: Sequence[str], text: str) -> list[Stretch]:
    """Where each token stands in the text. The words of a contraction share its letters.

    >>> _places(("a", "el", "mar", "."), "al mar.")
    [(0, 1), (1, 2), (3, 6), (6, 7)]
    """
    solid = [place for place, character in enumerate(text) if not character.isspace()]
    if not solid:
        return [(0, 0)] * len(tokens)
    spelled, written = _solid("".join(tokens)), _solid(text)
    edges = list(accumulate((len(_solid(token)) for token in tokens), initial=0))
    if spelled != written:
        moved = [0] * len(spelled) + [len(written)]
        for _, a, b, c, d in SequenceMatcher(None, spelled, written, autojunk=False).get_opcodes():
            moved[a:b] = (min(c + n, d) for n in range(b - a))
        edges = [moved[edge] for edge in edges]
    ends = ((start, max(end, 1) - 1) for start, end in pairwise(edges))
    return [(solid[min(start, last)], solid[last] + 1) for start, last in ends]


def spaces_after(tokens: Sequence[str], text: str) -> list[bool]:
    """Whether white space follows each token in the text."""
    places = _places(tokens, text)
    return [*(end < start for (_, end), (start, _) in pairwise(places)), False]


def corrected_tokens(tokens: Sequence[str], old: str, new: str) -> list[str]:
    """The tokens of a corrected text. Only the stretch that changed is split again.

    >>> corrected_tokens(["New York", "is", "bgi", "."], "New York is bgi.", "New York is big.")
    ['New York', 'is', 'big', '.']
    """
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    places = _places(tokens, old)
    first = sum(end < head for _, end in places)
    stop = max(first, sum(start <= len(old) - tail for start, _ in places))
    start = places[first - 1][1] if first else 0
    end = places[stop][0] if stop < len(places) else len(old)
    changed = new[start : end + len(new) - len(old)]
    # Where spaces alone gave the tokens, as in `U.S.`, they do so again.
    by_spaces = old[start:end].split() == list(tokens[first:stop])
    is_alike = by_spaces and len(changed.split()) == stop - first
    return [
        *tokens[:first],
        *(changed.split() if is_alike else split_text(changed)),
        *tokens[stop:],
    ]


def _shared_start(one: str, other: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def are_same_words(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the tokens correspond one to one, with at most their spelling changed."""
    return len(old) == len(new) and all(
        a == b or SequenceMatcher(None, a.lower(), b.lower()).ratio() >= _MIN_LIKENESS
        for a, b in zip(old, new, strict=True)
    )
