"""Deciding which items of several files are the same item: by id, by text or by position."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.raw_answers import Ids, Part
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Choice, Message, Notice, counted, listed
from annotool.model.typed_text import evenly_spaced

# For each of a part's items, the item that it is already known as.
_Matches = list[int | None]


class Joined(NamedTuple):
    items: Items
    # For each part, where its items are among `items`. None if they are those very items.
    indexes: Sequence[IntArray | None]
    notices: Sequence[Notice]


def join_items(parts: Sequence[Part], join: str | None, known: Items | None = None) -> Joined:
    """`known` are a project's items: those that the parts name keep its ids, and its texts."""
    if len(parts) == 1 and not known:
        return Joined(parts[0].items, [None], [])
    # Where answers point into the texts, those must be the same to the letter.
    anchored = any(raw.is_anchored for part in parts for raw in part.answers)
    pool = _Pool(join, anchored, known)
    # Lists of items set the order, and files with ids lend them to files without.
    order = sorted(range(len(parts)), key=lambda n: (parts[n].ids.value, bool(parts[n].answers)))
    places = {n: pool.add(parts[n]) for n in order}
    used = np.flatnonzero(np.bincount(np.concatenate(list(places.values()))))
    indexes = [np.searchsorted(used, places[n]).astype(np.int32) for n in range(len(parts))]
    has_texts = any(part.items.texts is not None for part in parts)
    return Joined(pool.items(used, needs_texts=anchored or has_texts), indexes, pool.notices())


class _Pool:
    """The items of all the files so far."""

    def __init__(self, join: str | None, anchored: bool, known: Items | None) -> None:
        self._join = join
        self._anchored = anchored
        self._known = known
        self._ids = list(known.ids) if known else []
        self._texts: dict[int, str] = {}
        # Each file's items and their places. Fields are gathered only if someone looks at them.
        self._added: list[tuple[Items, list[int]]] = []
        self._by_id = {id: index for index, id in enumerate(self._ids)}
        self._by_text: dict[str, list[int]] = {}
        # Texts wait here until some file has to be matched by them, which most never are.
        self._unindexed: list[int] = []
        self._ways: set[str] = set()
        self._reworded: list[str] = []
        # The project's items whose text no list of items has given again.
        self._from_project = set(range(len(self._ids)))

    def add(self, part: Part) -> IntArray:
        ids, texts = part.items.ids, part.items.texts
        matches: Sequence[int | None] = self._match(part) if self._ids else [None] * len(ids)
        if None in matches:
            matches = [
                self._new(id, part) if match is None else match
                for id, match in zip(ids, matches, strict=True)
            ]
        places = np.array(matches, dtype=np.int64)
        if texts is not None:
            self._from_project.difference_update(() if part.answers else places.tolist())
            self._add_texts(places.tolist(), texts, overwrite=not part.answers)
        self._added.append((part.items, places.tolist()))
        return places

    def items(self, used: IntArray, *, needs_texts: bool) -> Items:
        places: list[int] = used.tolist()
        if needs_texts and not all(map(self._texts.__contains__, places)):
            self._take_known_texts()
        texts = list(map(self._texts.get, places))
        return Items(
            [self._ids[place] for place in places],
            texts if texts.count(None) < len(texts) else None,
            partial(_gathered_fields, self._added, places),
        )

    def notices(self) -> list[Notice]:
        notices = [_WAYS[way] for way in sorted(self._ways)]
        if reworded := list(dict.fromkeys(self._reworded)):
            notice = Notice(
                "texts_differ",
                "The text of {items} differs from one file to another ({ids}). "
                "They were joined by id, and the first text is kept.",
                items=counted(len(reworded), "item"),
                ids=listed(reworded, 3),
            )
            notices.append(notice)
        return notices

    def _add_texts(
        self, places: Iterable[int], texts: Iterable[str | None], *, overwrite: bool = False
    ) -> None:
        for place, text in zip(places, texts, strict=True):
            if text is not None and place not in self._texts:
                self._texts[place] = text
                self._unindexed.append(place)
            elif text is not None and overwrite:
                self._texts[place] = text

    def _take_known_texts(self) -> None:
        """Only once they are wanted, as a project's texts take much room."""
        known, self._known = self._known, None
        if known and known.texts is not None:
            self._add_texts(range(len(known)), known.texts)

    def _match(self, part: Part) -> _Matches:
        has_texts = part.items.texts is not None
        # A list of items with ids may well reword their texts.
        is_by_id = part.ids is Ids.SHARED and not part.answers and self._join != "text"
        if has_texts and not is_by_id:
            self._take_known_texts()
        comparable = has_texts and not is_by_id and (self._by_text or self._unindexed)
        by_text = self._match_texts(part) if comparable else None
        if self._join == "text" and not has_texts:
            raise InputError(
                "no_text_to_join", "There is no text column to join on.", file=part.file
            )
        by_id = list(map(self._by_id.get, part.items.ids))
        if by_text is not None and by_text != by_id and self._goes_by_text(part, by_id, by_text):
            if any(match is not None for match in by_text):
                self._ways.add("text")
            return by_text
        if part.ids is Ids.POSITIONS and by_text is None:
            return self._match_positions(part, by_id)
        if by_text is not None and by_text != by_id:
            self._compare_texts(part, by_id, by_text)
        return by_id

    def _goes_by_text(self, part: Part, by_id: _Matches, by_text: _Matches) -> bool:
        if part.ids is Ids.POSITIONS and by_id.count(None) == len(by_id):
            # It has no ids to be joined on, though the files beside it may have.
            return True
        if self._join is not None or part.ids is not Ids.SHARED:
            return self._join != "id"
        moved = sum(text not in (None, id) for id, text in zip(by_id, by_text, strict=True))
        # A handful of short texts can recur by chance.
        return moved > max(1, min(len(by_id), len(self._ids)) / 2)

    def _match_texts(self, part: Part) -> _Matches:
        """A text that comes twice is two items, and each finds its counterpart."""
        texts = part.items.texts or ()
        matches: _Matches = [None] * len(texts)
        if part.ids is Ids.SHARED:
            namesakes = zip(map(self._by_id.get, part.items.ids), texts, strict=True)
            matches = [
                n if n is not None and self._texts.get(n) == t else None for n, t in namesakes
            ]
        if None not in matches:
            return matches
        # In the items' order, whichever file their texts came from.
        for index in sorted(self._unindexed):
            self._by_text.setdefault(self._key(self._texts[index]), []).append(index)
        self._unindexed.clear()
        seen: Counter[str] = Counter()
        for row, key in enumerate(self._key(text or "") for text in texts):
            if matches[row] is None and seen[key] < len(same := self._by_text.get(key, ())):
                matches[row] = same[seen[key]]
            seen[key] += 1
        return matches

    def _match_positions(self, part: Part, by_id: _Matches) -> _Matches:
        count = len(by_id)
        numbered_alike = count - by_id.count(None) == len(self._ids)
        if count != len(self._ids) and not (numbered_alike and part.items.texts is not None):
            raise InputError(
                "rows_do_not_match",
                "With no ids, its {rows} cannot be matched with the {items} before. "
                "Name its id column with {option.item_column}.",
                rows=counted(count, "row"),
                items=counted(len(self._ids), "item"),
                file=part.file,
            )
        self._ways.add("position")
        return by_id if numbered_alike else list(range(count))

    def _compare_texts(self, part: Part, by_id: _Matches, by_text: _Matches) -> None:
        shared = [
            (id, old, new)
            for id, match, new in zip(part.items.ids, by_id, part.items.texts or (), strict=True)
            if match is not None and new is not None and (old := self._texts.get(match)) is not None
        ]
        differ = [id for id, old, new in shared if self._key(old) != self._key(new)]
        if not part.answers:
            return
        if differ and (self._anchored or (len(differ) * 2 > len(shared) and not self._join)):
            raise InputError(
                "ids_disagree",
                "Its item {id!r} has another text than before. "
                "Each file may number its items in its own way.",
                id=differ[0],
                file=part.file,
                choices=[
                    Choice(
                        Message("by_text", "Items are the same if their texts are:"),
                        {"join": "text"},
                    ),
                    Choice(
                        Message("by_id", "Items are the same if their ids are:"), {"join": "id"}
                    ),
                ],
            )
        if differ and not self._join:
            self._refuse_other_items(part, set(differ), by_id, by_text)
        self._reworded += differ
        if not shared and not self._join and by_text.count(None) < len(by_text):
            self._ways.add("id")

    def _refuse_other_items(
        self, part: Part, differ: set[str], by_id: _Matches, by_text: _Matches
    ) -> None:
        """Answers must not land on a project's other text, or on the text of a renumbered row."""
        for id, match, elsewhere in zip(part.items.ids, by_id, by_text, strict=True):
            if id in differ and (elsewhere is not None or match in self._from_project):
                by_texts = Message(
                    "join_by_text", "The ids have changed. Match items by their text."
                )
                by_ids = Message("join_by_id", "The ids are right. Keep the texts from before.")
                raise InputError(
                    "other_text",
                    "Its answers to the item {id!r} were given on another text than that id "
                    "had before.",
                    id=id,
                    file=part.file,
                    choices=[Choice(by_texts, {"join": "text"}), Choice(by_ids, {"join": "id"})],
                )

    def _new(self, id: str, part: Part) -> int:
        index, wanted, copy = len(self._ids), id, 1
        if part.ids is Ids.POSITIONS:
            id = wanted = str(index + 1)
        while id in self._by_id:
            copy += 1
            id = f"{wanted}-{copy}"
        self._by_id[id] = index
        self._ids.append(id)
        return index

    def _key(self, text: str) -> str:
        return text if self._anchored else evenly_spaced(text)


def _gathered_fields(
    added: Sequence[tuple[Items, list[int]]], used: Sequence[int]
) -> dict[str, list[Any]]:
    """Each item's first value for each field."""
    fields: dict[str, dict[int, Any]] = {}
    for items, places in reversed(added):
        for name, cells in items.fields.items():
            filled = (pair for pair in zip(places, cells, strict=True) if pair[1] is not None)
            fields.setdefault(name, {}).update(filled)
    order = dict.fromkeys(name for items, _ in added for name in items.fields)
    return {name: list(map(fields[name].get, used)) for name in order}


_WAYS = {
    "text": Notice(
        "joined_by_text", "Items were joined on their texts, as their ids are missing or disagree."
    ),
    "position": Notice("joined_by_position", "Rows without ids were joined in their order."),
    "id": Notice(
        "joined_by_id",
        "Some texts come under different ids, and count as different items. "
        "To make them one, give {option.join:text}.",
    ),
}
