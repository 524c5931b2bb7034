"""An item's candidates, rankings of them, and the orders in which they are shown.

Candidates are lettered in the order of the item's list. A ranking is written best first, as in
"B > A = C", and may leave some of them out.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from string import ascii_uppercase
from typing import Any

from annotool.model.arrays import MISSING
from annotool.model.errors import InputError
from annotool.model.items import Item

# Item fields: a list of texts, and a list of the systems that wrote them. Either may be absent.
CANDIDATES = "candidates"
SYSTEMS = "systems"

# An order is stored as one integer, with one hexadecimal digit per candidate.
MAX_CANDIDATES = 15

# Positions in an item's list of candidates. The first entry is the candidate that comes first.
Order = tuple[int, ...]

# A shorter name, or a number, is in an id by chance.
MIN_NAME_LENGTH = 3

_WORD = re.compile(rf"[^\W\d_]{{{MIN_NAME_LENGTH}}}")
_LETTERS = re.compile("[A-Z]{1,2}")


def letter(position: int) -> str:
    """
    >>> letter(0), letter(25), letter(26)
    ('A', 'Z', 'AA')
    """
    block, rest = divmod(position, len(ascii_uppercase))
    return (letter(block - 1) if block else "") + ascii_uppercase[rest]


def _position(name: str) -> int:
    block = _position(name[:-1]) + 1 if name[:-1] else 0
    return block * len(ascii_uppercase) + ascii_uppercase.index(name[-1])


def ranking_of(ranks: Mapping[int, float]) -> str:
    """The ranking in which each candidate has this rank. The lowest number is the best.

    >>> ranking_of({0: 3, 1: 1, 2: 3})
    'B > A = C'
    """
    best_first = sorted(ranks, key=lambda position: (ranks[position], position))
    tiers = groupby(best_first, ranks.__getitem__)
    return " > ".join(" = ".join(map(letter, tier)) for _, tier in tiers)


def named_ranks(ranking: str) -> list[tuple[str, int]]:
    """Whatever stands between the signs, with its rank from 0.

    >>> named_ranks("small>big = huge")
    [('small', 0), ('big', 1), ('huge', 1)]
    """
    tiers = enumerate(re.split(">+", ranking))
    return [(name.strip(), rank) for rank, tier in tiers for name in tier.split("=")]


def ranks_in(ranking: str) -> dict[int, int]:
    """Each candidate's rank, from 0 and without gaps.

    >>> ranks_in("B > A = C")
    {1: 0, 0: 1, 2: 1}
    """
    named = named_ranks(ranking.upper())
    ranks = {_position(name): rank for name, rank in named if _LETTERS.fullmatch(name)}
    if len(named) < 2 or len(ranks) < len(named):
        raise InputError(
            "not_a_ranking",
            "{value!r} is not a ranking. Write each candidate's letter once, the best first, "
            "as in 'B > A = C'.",
            value=ranking[:80],
        )
    return ranks


@lru_cache(maxsize=4096)
def relettered(ranking: str, places: Order) -> str:
    """The same ranking, after each candidate `n` has moved to position `places[n]`.

    >>> relettered("A > B = C", (2, 0, 1))
    'C > A = B'
    """
    check_within(ranking, len(places))
    return ranking_of({places[n]: rank for n, rank in ranks_in(ranking).items()})


def check_within(ranking: str, count: int) -> None:
    """Refuse a ranking that names more than an item's `count` candidates."""
    if (last := max(ranks_in(ranking))) >= count:
        raise InputError(
            "no_such_candidate",
            "This item has no candidate {letter}.",
            letter=letter(last),
        )


def inverse(order: Order) -> Order:
    """The place that each candidate has in the order."""
    return tuple(sorted(range(len(order)), key=order.__getitem__))


def order_code(order: Sequence[int]) -> int:
    """
    >>> hex(order_code((1, 0, 2))), decoded_order(0x213), order_text(0x213)
    ('0x213', (1, 0, 2), 'B, A, C')
    """
    return sum((position + 1) << 4 * n for n, position in enumerate(reversed(order)))


def decoded_order(code: int) -> Order:
    return tuple(int(digit, 16) - 1 for digit in f"{code:x}") if code > 0 else ()


def moved_order(code: int, places: Order) -> int:
    """The code of the same order, after each candidate `n` has moved to position `places[n]`."""
    order = decoded_order(code)
    if not (order and places):
        return code
    fits = max(order) < len(places) and max(places) < MAX_CANDIDATES
    return order_code([places[n] for n in order]) if fits else MISSING


def order_text(code: int) -> str:
    return ", ".join(map(letter, decoded_order(code)))


def order_in(text: str) -> int | None:
    """The code for what `order_text` wrote, or None if this is something else."""
    names = [name.strip() for name in text.split(",")]
    known = ascii_uppercase[:MAX_CANDIDATES]
    if len(set(names) & set(known)) < max(len(names), 2):
        return None
    return order_code([known.index(name) for name in names])


def entries_in(cell: Any) -> list[str]:
    """The texts or names in a field. A table holds such a list as JSON."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    is_list = isinstance(cell, list | tuple) and all(isinstance(entry, str) for entry in cell)
    return list(cell) if is_list else []


def candidates_of(item: Item) -> list[str]:
    return entries_in(item.fields.get(CANDIDATES))


@lru_cache(maxsize=1024)
def name_pattern(systems: frozenset[str]) -> re.Pattern[str]:
    """Finds these systems' names, where they are not a part of a longer word.

    >>> name_pattern(frozenset({"big", "7"})).findall("7_Big_bigger")
    ['Big']
    """
    names = [name for name in systems if len(name) >= MIN_NAME_LENGTH and not name.isdigit()]
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?i)(?<![^\W\d_])(?:{any_name})(?![^\W\d_])")


def id_names_system(item: Item) -> bool:
    return bool(_names_of(item).search(item.id))


def naming_fields(item: Item) -> set[str]:
    """The fields that hold names of the item's systems and no other word, as "big vs small"."""
    names = _names_of(item)
    cells = {name: str(cell) for name, cell in item.fields.items() if name != CANDIDATES}
    return {
        name
        for name, cell in cells.items()
        if names.search(cell) and not _WORD.search(names.sub(" ", cell))
    }


def _names_of(item: Item) -> re.Pattern[str]:
    return name_pattern(frozenset(entries_in(item.fields.get(SYSTEMS))))


def arranged(item: Item, order: Order) -> Item:
    """The item with its candidates in this order, and without the names of their systems."""
    fields = {name: cell for name, cell in item.fields.items() if name != SYSTEMS}
    if texts := candidates_of(item):
        fields[CANDIDATES] = [texts[position] for position in order]
    return replace(item, fields=fields)


def blind_order(item: Item) -> Order:
    """An order that follows from the texts alone, and so tells nothing of their systems."""
    keys = [_digest(item.id, text) for text in candidates_of(item)]
    return tuple(sorted(range(len(keys)), key=keys.__getitem__))


def shuffled_order(item: Item, annotator_uid: str) -> Order:
    """One annotator's order. It puts the same texts in the same places in any package."""
    keys = [_digest(annotator_uid, item.id, *entry) for entry in _numbered(candidates_of(item))]
    return tuple(sorted(range(len(keys)), key=keys.__getitem__))


def places_among(entries: Sequence[str], others: Sequence[str]) -> Order | None:
    """Where each entry stands among the others, with equal ones in turn. None if one is absent.

    >>> places_among(["b", "a", "b"], ["a", "b", "b"]), places_among(["c"], ["a"])
    ((1, 0, 2), None)
    """
    place = {entry: position for position, entry in enumerate(_numbered(others))}
    places = tuple(place[entry] for entry in _numbered(entries) if entry in place)
    return places if len(places) == len(entries) else None


def _numbered(entries: Sequence[str]) -> list[tuple[str, int]]:
    """Each entry, with how many equal ones have come up to it."""
    seen: Counter[str] = Counter()
    numbered = []
    for entry in entries:
        seen[entry] += 1
        numbered.append((entry, seen[entry]))
    return numbered


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts).encode()).digest()
