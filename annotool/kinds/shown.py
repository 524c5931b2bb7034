"""Which parts of an item an annotator gets to see."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from annotool.kinds import kind_named
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item
from annotool.model.media import Media, media_fields
from annotool.model.preferences import (
    CANDIDATES,
    SYSTEMS,
    candidates_of,
    id_names_system,
    letter,
    naming_fields,
)
from annotool.model.task import Task

ID = "id"

_EMPTY = (None, "")

_CONTENT = re.compile(
    r"(word|term|phrase|sentence|sent|text|title|headline|body|content|premise|hypothesis|question"
    r"|query|context|passage|document|prompt|source|src|input|utterance)[ _]?([0-9]|[ab])?",
    re.IGNORECASE,
)
# Without these, the text beside them cannot be judged.
_OTHER_HALF = re.compile(
    r"premise|hypothesis|question|context|passage|prompt|(sentence|text)[ _]?[2b]", re.IGNORECASE
)
# What the systems were given, besides the text.
_OF_THE_PROMPT = re.compile(r"instruction|prompt|question|input|context|passage", re.IGNORECASE)
_GIVES_AWAY = re.compile(
    r"gold|label|answer|truth|true|correct|class|categor|tag|target|tgt|ref|pred|score|rating|grade"
    r"|vote|major|annot|rater|coder|judg|worker|expert|model|system|output|expect|solution|verdict"
    r"|decision|reason|rationale|expla|justif|comment|note|translat|summar|transcri",
    re.IGNORECASE,
)
_WORDS_OF_PROSE = 4
# Chinese and Japanese prose has no spaces to count words by.
_UNSPACED_PROSE = re.compile(r"[\u3040-\u9fff]{8}")


def shown_fields(tasks: Sequence[Task], item: Item) -> dict[str, str]:
    """The text of each field that the tasks name, in their order, leaving out the empty ones.

    Where no task names any and the item has no text, fields that are plainly the thing to judge
    stand in for it; failing those, the id. A text that is half of a pair shows with its other half.
    A field that may hold a verdict never shows unasked. Audio and pictures do, and are given here
    by their titles.

    >>> item = Item(0, "p1", None, {"premise": "It rains.", "gold": "yes", "ann": "no"})
    >>> shown_fields([Task("entails", "category")], item)
    {'premise': 'It rains.'}
    >>> item = Item(0, "p1", "It rains.", {"hypothesis": "It is wet.", "source": "news"})
    >>> shown_fields([Task("entails", "category")], item)
    {'text': 'It rains.', 'hypothesis': 'It is wet.'}
    >>> shown_fields([], item)
    {'text': 'It rains.', 'hypothesis': 'It is wet.'}
    >>> shown_fields([Task("translation", "text")], item)
    {'text': 'It rains.'}
    """
    media = media_fields(item)
    names = [name for task in tasks for name in _asked_for(task, media)] or [*media, TEXT]
    if not any(task.fields for task in tasks):
        names += [
            name
            for name, cell in item.fields.items()
            if ((item.text is None and not media) or _is_other_half(name, tasks))
            and _is_content(name, cell, tasks)
        ]
    cells = {name: item.get(name) for name in names}
    if _rank_candidates(tasks):
        cells = _with_candidates(cells, tasks, item)
    shown = {name: field_text(cell) for name, cell in cells.items() if cell not in _EMPTY}
    shown |= {name: media[name].title for name in shown if name in media}
    return shown or ({ID: item.id} if item.text is None else {TEXT: item.text})


def shown_media(tasks: Sequence[Task], item: Item) -> dict[str, Media]:
    """The clips and pictures among the `shown_fields`."""
    media = media_fields(item)
    return {name: media[name] for name in shown_fields(tasks, item) if name in media}


def handed_out(tasks: Sequence[Task], item: Item) -> Item:
    """The item with only what a desk needs. Anything else could be the gold, or someone's label.

    >>> handed_out([Task("tone", "category")], Item(0, "t1", "Fine.", {"gold": "pos"})).fields
    {}
    """
    kinds = [kind_named(task.kind) for task in tasks]
    names = {task.start_from for task in tasks}
    names.update(shown_fields(tasks, item) if tasks else (), *(k.anchor_fields for k in kinds))
    if _rank_candidates(tasks):
        names.discard(SYSTEMS)
        _refuse_named_systems(item, names)
    text = item.text if TEXT in names or any(kind.needs_text for kind in kinds) else None
    fields = {name: cell for name, cell in item.fields.items() if name in names}
    return Item(item.index, item.id, text, fields)


def _refuse_named_systems(item: Item, names: set[str | None]) -> None:
    if id_names_system(item):
        raise InputError(
            "id_names_system",
            "The id {id!r} names a system, and annotators could read it. Import the "
            "items into a new project with {option.kind:preference}, which gives them other ids.",
            id=item.id,
        )
    if telling := sorted(naming_fields(item) & names):
        raise InputError(
            "field_names_system",
            "The field {field!r} names the systems of the item {id!r}. Take it off the fields "
            "that the tasks show.",
            field=telling[0],
            id=item.id,
        )


def replaced_parts(tasks: Sequence[Task], before: Item, after: Item) -> list[str]:
    """The parts of `before` that an answer to these tasks rests on, and that `after` replaces.

    >>> before = Item(0, "p1", "It rains.", {"hypothesis": "It is wet.", "source": "news"})
    >>> after = Item(0, "p1", "It rains.", {"hypothesis": "It is dry.", "source": "web"})
    >>> replaced_parts([Task("entails", "category")], before, after)
    ['hypothesis']
    """
    replaced = [name for name in (TEXT, *before.fields) if is_replaced(name, before, after)]
    if moved := _moved_anchors(tasks, before, after):
        return moved
    if not replaced:
        return []
    seen = {name for task in tasks for name in (*shown_fields([task], before), task.start_from)}
    # A ranking says which system won, so it rests on their names too.
    seen |= {SYSTEMS} if _rank_candidates(tasks) else set()
    return [name for name in replaced if name == TEXT or name in seen]


def _moved_anchors(tasks: Sequence[Task], before: Item, after: Item) -> list[str]:
    """The fields that answers point into, and that differ although the text is the same."""
    if before.text is None or before.text != after.text:
        return []
    return [
        name
        for kind in {kind_named(task.kind) for task in tasks}
        for name in kind.anchor_fields
        if kind.prepare_item(before).get(name) != kind.prepare_item(after).get(name)
    ]


def added_parts(task: Task, before: Item, after: Item) -> list[str]:
    """The parts that the task asks to show, and that only `after` has.

    An item that showed nothing but its id was judged on something kept elsewhere. Its content
    may be filled in later, so it has none.
    """
    names = _asked_for(task, media_fields(after))
    added = [name for name in names if before.get(name) in _EMPTY and after.get(name) not in _EMPTY]
    return added if added and shown_fields([task], before) != {ID: before.id} else []


def is_replaced(name: str, before: Item, after: Item) -> bool:
    """Whether both have that part, and it reads differently. The number 3 reads like "3"."""
    old, new = before.get(name), after.get(name)
    return old not in _EMPTY and new is not None and field_text(old) != field_text(new)


def field_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def _asked_for(task: Task, media: Mapping[str, Media]) -> Sequence[str]:
    kind = kind_named(task.kind)
    if task.fields or not media:
        return task.fields or kind.default_fields
    # Where the answer is prose, the text beside a clip or picture may well be its transcript.
    return [*media, *(name for name in kind.default_fields if name != TEXT or not kind.is_written)]


def _rank_candidates(tasks: Sequence[Task]) -> bool:
    return any(kind_named(task.kind).ranks_candidates for task in tasks)


def _with_candidates(cells: dict[str, Any], tasks: Sequence[Task], item: Item) -> dict[str, Any]:
    """All the candidates come last, whichever fields the tasks name, and their systems never do."""
    if not any(task.fields for task in tasks):
        cells = cells | {n: cell for n, cell in item.fields.items() if _OF_THE_PROMPT.fullmatch(n)}
    lettered = (f"{letter(n)}: {text}" for n, text in enumerate(candidates_of(item)))
    rest = {name: cell for name, cell in cells.items() if name not in (CANDIDATES, SYSTEMS)}
    return rest | {CANDIDATES: "\n\n".join(lettered)}


def _is_other_half(name: str, tasks: Sequence[Task]) -> bool:
    kinds = [kind_named(task.kind) for task in tasks]
    return bool(_OTHER_HALF.fullmatch(name)) and all(kind.uses_labels for kind in kinds)


def _is_content(name: str, cell: Any, tasks: Sequence[Task]) -> bool:
    if not isinstance(cell, str) or _rank_candidates(tasks):
        return False
    if any(name == task.name or cell in task.label_names for task in tasks):
        return False
    if _CONTENT.fullmatch(name):
        return True
    # Where the answer is itself prose, any other prose may be someone's answer.
    if _GIVES_AWAY.search(name) or not all(kind_named(task.kind).uses_labels for task in tasks):
        return False
    return len(cell.split()) >= _WORDS_OF_PROSE or bool(_UNSPACED_PROSE.search(cell))
