"""One name for all the ways in which people type it."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from annotool.model.messages import Notice
from annotool.model.typed_text import evenly_spaced

_WHOLE_NUMBER = re.compile(r"\+?(-?[0-9]+)(?:[.,]0{1,2})?")
_DECIMAL_COMMA = re.compile(r"^(-?[0-9]+),([0-9]+)$")
_FULL_STOP = re.compile(r"\.$(?<=[^\W\d]{2}\.)")
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_MAX_EXAMPLES = 4


def tidy(name: str) -> str:
    """
    >>> tidy(" very  good "), tidy("1.0")
    ('very good', '1')
    """
    spaced = evenly_spaced(name.replace("\u200b", ""))
    whole = _WHOLE_NUMBER.fullmatch(spaced)
    return whole[1] if whole else spaced


def spelling_key(name: str) -> str:
    """What all spellings of a name share.

    >>> spelling_key("Ｙｅｓ."), spelling_key("3,5"), spelling_key(".")
    ('yes', '3.5', '.')
    """
    narrow = _FULL_WIDTH.sub(lambda wide: chr(ord(wide[0]) - 0xFEE0), name)
    key = tidy(narrow).casefold()
    return _DECIMAL_COMMA.sub(r"\1.\2", _FULL_STOP.sub("", key))


def unify(spellings: Iterable[str], known: Iterable[str] = ()) -> dict[str, str]:
    """The name for each spelling: a known one where one fits, or else its group's first.

    Known names that differ only in case stay apart, and a third spelling joins neither.

    >>> unify(["Pos", "POS ", "1.0", "NEG"], known=["neg"])
    {'Pos': 'Pos', 'POS ': 'Pos', '1.0': '1', 'NEG': 'neg'}
    """
    groups: dict[str, list[str]] = {}
    for name in known:
        groups.setdefault(spelling_key(name), []).append(name)
    names = {}
    for spelling in spellings:
        neat = tidy(spelling)
        group = groups.setdefault(spelling_key(neat), [neat])
        if len(group) > 1:
            group = [spelling] if spelling in group else [n for n in group if tidy(n) == neat]
        names[spelling] = group[0] if group else neat
    return names


def read_as(pairs: Collection[tuple[str, str]]) -> str:
    """The first few names, each with the one that it was read as.

    >>> read_as([("Pos", "pos"), ("1.0", "1")])
    "'Pos' as 'pos', '1.0' as '1'"
    """
    examples = ", ".join(f"{old!r} as {new!r}" for old, new in islice(pairs, _MAX_EXAMPLES))
    rest = len(pairs) - _MAX_EXAMPLES
    return f"{examples} and {rest:,} more" if rest > 0 else examples


def spelling_notice(names: Mapping[str, str], what: str = "label") -> Notice | None:
    """Says which spellings were joined. Merely tidying a name's one spelling is no news."""
    groups: dict[str, list[str]] = {}
    for spelling, name in names.items():
        groups.setdefault(name, []).append(spelling)
    changes = [
        (spelling, name)
        for name, group in groups.items()
        for spelling in group
        if spelling != name and (len(group) > 1 or tidy(spelling) != name)
    ]
    if not changes:
        return None
    template = "Other spellings or former names of {what}s were replaced: {examples}."
    return Notice(f"{what}_spellings", template, what=what, examples=read_as(changes))
