"""Where one text departs from another, word by word."""

from annotool.gui.editors.reading.units import WORDS, Range

_MISSING = "‸"


def with_differences(text: str, other: str) -> tuple[str, list[Range]]:
    """`text` with a caret wherever `other` has more, and the ranges in it that `other` lacks.

    >>> with_differences("the black cat sat", "the cat sat down")
    ('the black cat sat‸', [(4, 9), (17, 18)])
    """
    from rapidfuzz.distance import Indel

    words = list(WORDS.pattern.finditer(text))
    shared = Indel.editops([word[0] for word in words], WORDS.pattern.findall(other))
    parts: list[str] = []
    ranges: list[Range] = []
    ours = theirs = copied = 0
    for block in shared.as_matching_blocks():
        carets = len(parts)
        if block.a > ours:
            ranges.append((words[ours].start() + carets, words[block.a - 1].end() + carets))
        elif block.b > theirs:
            gap = words[ours - 1].end() if ours else 0
            parts.append(text[copied:gap] + _MISSING)
            ranges.append((gap + carets, gap + carets + 1))
            copied = gap
        ours, theirs = block.a + block.size, block.b + block.size
    return "".join(parts) + text[copied:], ranges
