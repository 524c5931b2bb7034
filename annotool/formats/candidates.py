"""One list of candidates per item, however each file orders them, and rankings lettered by it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import repeat
from types import NoneType
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, RawAnswers
from annotool.kinds import KINDS, Kind
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING
from annotool.model.columnar import first_uses, numbered, taken
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import listed
from annotool.model.preferences import (
    CANDIDATES,
    SYSTEMS,
    Order,
    check_within,
    entries_in,
    moved_order,
    named_ranks,
    places_among,
    ranking_of,
    ranks_in,
    relettered,
)
from annotool.stats.grouping import pair_patterns

# Verdicts on two candidates, where a table does not say that there are only two.
FIRST_WINS, SECOND_WINS, TIE = "A >", "B >", "="
_VERDICTS = {FIRST_WINS: "A > B", SECOND_WINS: "B > A", TIE: "A = B"}


class Candidates(NamedTuple):
    """An item's. Either list may be empty."""

    texts: tuple[str, ...] = ()
    systems: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return max(len(self.texts), len(self.systems))


_NO_CANDIDATES = Candidates()


def ranks(kind: Kind | None) -> bool:
    """Whether the kind's values are rankings of an item's candidates."""
    return kind is not None and kind.ranks_candidates


def has_rankings(parts: Sequence[Part], options: ReadOptions) -> bool:
    """Whether the parts rank candidates, or the options ask for candidates to be ranked."""
    is_asked_for = options.as_ == "outputs" or bool(options.candidate_columns)
    kinds = [KINDS.get(options.kind or ""), *(raw.kind for part in parts for raw in part.answers)]
    return is_asked_for or any(map(ranks, kinds))


def code_for(*parts: object, length: int = 12) -> str:
    """An id, or a part of one, that tells nothing of what it is made from."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:length]


@lru_cache(maxsize=4096)
def ranking_in(cell: str, systems: tuple[str, ...], count: int) -> str:
    """The ranking in a cell, for an item with `count` candidates, or 0 if that is unknown.

    >>> [ranking_in(cell, ("big", "small"), 2) for cell in ("small", "big = small", "b>a", TIE)]
    ['B > A', 'A = B', 'B > A', 'A = B']
    """
    if cell in systems and systems.count(cell) == 1:
        cell = (FIRST_WINS, SECOND_WINS)[systems.index(cell) > 0]
    if cell in _VERDICTS:
        if count > 2:
            raise InputError(
                "winner_of_many",
                "A winner alone does not rank {count} candidates. Write a ranking, as in "
                "'B > A = C'.",
                count=count,
            )
        return _VERDICTS[cell]
    named = named_ranks(cell)
    if len(named) > 1 and (places := places_among([name for name, _ in named], systems)):
        return ranking_of({n: rank for n, (_, rank) in zip(places, named, strict=True)})
    if len(named) == 1:
        raise InputError(
            "unknown_winner",
            "{cell!r} names neither a candidate nor a tie. Say what the cells mean with "
            "{option.winners}: the first wins, the second wins, and then any ties.",
            cell=cell[:80],
        )
    if count:
        check_within(cell, count)
    return ranking_of(ranks_in(cell))


def candidates_in(items: Items) -> list[Candidates]:
    fields = items.fields
    texts, systems = (fields.get(name) or [None] * len(items) for name in (CANDIDATES, SYSTEMS))
    # A table's cells are JSON, and the same few lists of systems come again and again.
    is_json = {*map(type, texts), *map(type, systems)} <= {str, NoneType}
    return list(map(cache(_candidates) if is_json else _candidates, texts, systems))


def _candidates(texts: Any, systems: Any) -> Candidates:
    return Candidates(tuple(entries_in(texts)), tuple(entries_in(systems)))


class Register:
    """Each item's candidates by its id: in the project's order, or else in the first file's."""

    def __init__(self, known: Items | None) -> None:
        self._known = known

    @cached_property
    def _lists(self) -> dict[str, Candidates]:
        pairs = zip(self._known.ids, candidates_in(self._known), strict=True) if self._known else ()
        return {id: own for id, own in pairs if own.size}

    def __getitem__(self, id: str) -> Candidates:
        return self._lists.get(id, _NO_CANDIDATES)

    def lists_of(self, ids: Iterable[str]) -> list[Candidates]:
        return list(map(self._lists.get, ids, repeat(_NO_CANDIDATES)))

    def known_ids(self, ids: Iterable[str]) -> list[str]:
        """With a code in place of each id that was hidden for naming a system."""
        if not (lists := self._lists):
            return list(ids)
        return [id if id in lists or code_for(id) not in lists else code_for(id) for id in ids]

    def enter(self, id: str, own: Candidates) -> Order | None:
        """Where these candidates stand in the item's list. None if the item has other ones."""
        known = self._lists.setdefault(id, own) if any(own) else own
        if known == own:
            return ()
        if known.systems and own.systems:
            if not (known.texts or own.texts):
                more = tuple(name for name in own.systems if name not in known.systems)
                known = Candidates((), known.systems + more)
            places = places_among(own.systems, known.systems)
        elif known.texts and own.texts:
            places = places_among(own.texts, known.texts)
        else:
            # Texts in one file and names in another: both say which is first.
            places = tuple(range(own.size)) if own.size == known.size else None
        if places is None:
            return None
        if known.texts and own.texts and own.texts != tuple(known.texts[n] for n in places):
            return None
        if own.size == known.size:
            moved = (tuple(e for _, e in sorted(zip(places, c, strict=False))) for c in own)
            known = Candidates(*(old or new for old, new in zip(known, moved, strict=True)))
        self._lists[id] = known
        return places

    def replace(self, id: str, own: Candidates) -> None:
        self._lists[id] = own

    def ranking(self, id: str, own: Candidates, places: Order, cell: Any) -> str:
        """A file's cell about its `own` candidates, in the letters of the item's list."""
        among = own if own.size else self[id]
        ranking = ranking_in(str(cell).strip(), among.systems, among.size)
        return relettered(ranking, places) if places else ranking


def other_candidates(id: str, own: Candidates, file: str | None) -> InputError:
    return InputError(
        "other_candidates",
        "Its candidates for the item {id!r}, {names}, are not those that the item has elsewhere. "
        "Each comparison needs an id of its own.",
        id=id,
        names=listed(own.systems or [text[:30] for text in own.texts], 3),
        file=file,
    )


def with_common_candidates(parts: Sequence[Part], known: Items | None) -> list[Part]:
    """The parts, with each item's candidates in one order, and their rankings lettered by it."""
    register, lists = Register(known), [candidates_in(part.items) for part in parts]
    ids: dict[int, list[str]] = {}
    places: dict[int, list[Order]] = {}
    # Files with the texts set the order.
    for n in sorted(range(len(parts)), key=lambda n: not any(own.texts for own in lists[n])):
        ids[n], places[n] = register.known_ids(parts[n].items.ids), []
        for id, own in zip(ids[n], lists[n], strict=True):
            if (found := register.enter(id, own)) is None:
                if parts[n].answers or not known:
                    raise other_candidates(id, own, parts[n].file)
                # The project decides whether its item may change.
                register.replace(id, own)
            places[n].append(found or ())
    return [_placed(part, register, ids[n], lists[n], places[n]) for n, part in enumerate(parts)]


def _placed(
    part: Part, register: Register, ids: list[str], lists: list[Candidates], places: list[Order]
) -> Part:
    common = register.lists_of(ids)
    _, setting = numbered(zip(common, lists, places, strict=True))

    def lettered(raw: RawAnswers) -> RawAnswers:
        # Most items have the same few lists of candidates, and each cell is read once for each.
        *_, case = pair_patterns(setting[raw.item], raw.value)
        firsts, rankings = first_uses(case), list[str | None]()
        for row in firsts.tolist():
            n, code = raw.item.item(row), raw.value.item(row)
            cell = None if code == MISSING else raw.values[code]
            try:
                rankings.append(cell and register.ranking(ids[n], lists[n], places[n], cell))
            except InputError as error:
                line = None if raw.line is None else int(raw.line[row])
                raise InputError(error.cause, file=part.file, line=line) from None
        values, codes = code_values(ranking or None for ranking in rankings)
        value = codes[np.argsort(case[firsts])][case]
        details = dict(raw.details)
        if "shown" in details and any(places):
            rows = zip(raw.item.tolist(), details["shown"].tolist(), strict=True)
            details["shown"] = np.array([moved_order(code, places[n]) for n, code in rows])
        return replace(raw, values=values, value=value, details=details)

    def fields() -> dict[str, Sequence[Any]]:
        distinct, place = numbered(common)
        texts, systems = (taken([list(own[n]) or None for own in distinct], place) for n in (0, 1))
        own = {CANDIDATES: texts, SYSTEMS: systems}
        return {**part.items.fields, **{name: cells for name, cells in own.items() if any(cells)}}

    items = Items(ids, part.items.texts, fields)
    answers = [lettered(raw) if ranks(raw.kind) else raw for raw in part.answers]
    return replace(part, items=items, answers=answers)
