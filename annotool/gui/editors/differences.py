"""Where one text departs from another, word by word."""

from annotool.gui.editors.reading.units import WORDS, Range


def differences(text: str, other: str) -> list[Range]:
    """The stretches of `text` that `other` lacks; where `other` has more, the gap or word there.

    >>> differences("the black cat sat", "the cat sat down")
    [(4, 9), (16, 17)]
    """
    from rapidfuzz.distance import Indel

    words = list(WORDS.pattern.finditer(text))
    steps = Indel.opcodes([word[0] for word in words], WORDS.pattern.findall(other))
    found: list[Range] = []
    for step in steps:
        if step.tag == "delete":
            found.append((words[step.src_start].start(), words[step.src_end - 1].end()))
    own = {
        edge for step in steps if step.tag == "delete" for edge in (step.src_start, step.src_end)
    }
    for step in steps:
        if step.tag == "insert" and step.src_start not in own and words:
            gap = words[step.src_start - 1].end() if step.src_start else 0
            gap = min(gap, len(text) - 1)
            found.append((gap, gap + 1))
    return sorted(found)
