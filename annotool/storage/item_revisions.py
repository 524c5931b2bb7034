"""Changing an item's content, so that no answer or gold value ends up under other content.

Every change keeps the content before it as a numbered revision.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Integer,
    bindparam,
    cast,
    exists,
    func,
    insert,
    select,
    union_all,
    update,
)

from annotool.kinds.shown import added_parts, field_text, is_replaced, replaced_parts
from annotool.model.answers import State
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item
from annotool.model.messages import listed, shortened
from annotool.model.task import Task
from annotool.model.typed_text import caseless
from annotool.storage import revisions, tasks, values
from annotool.storage.bulk import in_batches
from annotool.storage.database import Tx
from annotool.storage.tables import decision, item, item_revision, revision, ruling
from annotool.storage.tasks import StoredTask

# The codes of the errors for an id that seems to belong to another item.
ID_COLLISIONS = ("item_renumbered", "id_collision")

_CONTENT = ("item_id", "revision", "text", "fields")
_WORD = re.compile(r"\w+")
_ANY_TASK = Task("", "category")
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


class Edit(NamedTuple):
    before: Item
    after: Item

    @property
    def changes_content(self) -> bool:
        """Compared as they are stored, where a tuple is a list."""
        old, new = ((entry.text, fields_json(entry.fields.items())) for entry in self)
        return old != new


class _Work(NamedTuple):
    """An answer or a gold value that rests on an item's content."""

    item_id: int
    value_id: int
    imported: bool


def fields_json(fields: Iterable[tuple[str, Any]]) -> str | None:
    filled = {name: cell for name, cell in fields if cell is not None}
    return _to_json(filled) if filled else None


def revise(tx: Tx, edits: Sequence[Edit], *, trust_ids: bool) -> list[str]:
    """Give the items their new content, or refuse to change any.

    Returns the fields that no desk shows, and that were replaced under answers or gold values.
    """
    stored_tasks = tasks.read_all(tx, archived=True)
    hidden = [name for stored in stored_tasks for name in _protect_work(tx, stored, edits)]
    if not trust_ids:
        screens = [screen for stored in stored_tasks for screen in stored.screens]
        _refuse_collisions(tx, screens or [_ANY_TASK], edits)
    overwrite(tx, edits)
    return list(dict.fromkeys(hidden))


def overwrite(tx: Tx, edits: Sequence[Edit]) -> None:
    """Give the items their new content, and withdraw the answers to what is no longer shown."""
    if edits:
        replace_content(tx, [edit.after for edit in edits])
        for stored in tasks.read_all(tx, removed=True):
            _reopen(tx, stored, edits)


def corrected_texts(tx: Tx, indexes: Sequence[int]) -> dict[int, set[str | None]]:
    """For each item, the earlier texts of which its present one is only a correction."""
    texts: dict[int, set[str | None]] = {index: set() for index in indexes}
    for batch in in_batches(indexes):
        kept = select(item_revision).where(item_revision.c.item_id.in_(batch))
        rows = {(row.item_id, row.revision): row for row in tx.execute(kept)}
        for key in tx.execute(select(item.c.id, item.c.revision).where(item.c.id.in_(batch))):
            row = rows.get(tuple(key))
            while row and (row := rows.get((row.item_id, row.corrects))):
                texts[row.item_id].add(row.text)
    return texts


def read(tx: Tx, current: Sequence[Item]) -> dict[tuple[int, int], Item]:
    """Every content of these items, by index and revision."""
    by_index, contents = {entry.index: entry for entry in current}, {}
    for batch in in_batches(list(by_index)):
        numbers = select(item.c.id, item.c.revision).where(item.c.id.in_(batch))
        for index, number in tx.execute(numbers):
            contents[index, number] = by_index[index]
        others = select(*(item_revision.c[name] for name in _CONTENT)).where(
            item_revision.c.item_id.in_(batch)
        )
        for index, number, text, fields in tx.execute(others):
            key = by_index[index].id
            contents[index, number] = Item(index, key, text, json.loads(fields or "{}"))
    return contents


def keep(tx: Tx, content: Item) -> int:
    """The revision of the item that has this content. It is added, as history, if none has."""
    row = {"text": content.text, "fields": fields_json(content.fields.items())}
    of_item = select(item_revision.c.revision).filter_by(item_id=content.index)
    number: int | None = tx.scalar(of_item.filter_by(**row))
    if number is None:
        number = _free_numbers(tx, [content.index])[content.index]
        tx.execute(insert(item_revision).values(item_id=content.index, revision=number, **row))
    return number


def _protect_work(tx: Tx, stored: StoredTask, edits: Sequence[Edit]) -> set[str]:
    """Raise if an edit changes what was answered. Returns the other fields that it replaces."""
    by_index, screens, hidden = {edit.before.index: edit for edit in edits}, stored.screens, set()
    checked = set()
    for work in _work_on(tx, stored, list(by_index)):
        if (case := work if stored.kind.needs_text else (work.item_id, work.imported)) in checked:
            continue
        checked.add(case)
        before, after = by_index[work.item_id]
        # Whoever labelled in another tool may well have seen what is only now filled in.
        added = [] if work.imported else added_parts(stored.task, before, after)
        if parts := replaced_parts(screens, before, after) or added:
            raise InputError(
                "item_answered",
                "The item {id!r} has another {part} in the project, and answers or gold values "
                "that were given on it. Give the new content an id of its own, or correct a text "
                "with {action.items_edit}.",
                id=before.id,
                part=TEXT if TEXT in parts else listed(parts),
            )
        if stored.kind.needs_text and before.text != after.text:
            _check_fit(tx, stored, work, after)
        hidden |= {name for name in before.fields if is_replaced(name, before, after)}
    return hidden


def _work_on(tx: Tx, stored: StoredTask, indexes: Sequence[int]) -> Iterator[_Work]:
    """Current answers, and the decisions that stand or that an undo could bring back."""
    answers = select(
        revision.c.item_id, revision.c.value_id, revision.c.import_batch_id.is_not(None)
    ).filter_by(task_id=stored.id, state=State.ANSWERED, replaced_by=None)
    decided = (
        select(decision.c.item_id, decision.c.value_id, ruling.c.answers_end.is_(None))
        .join(ruling, ruling.c.id == decision.c.ruling_id)
        .where(ruling.c.task_id == stored.id, ~ruling.c.undone, decision.c.value_id.is_not(None))
    )
    for batch in in_batches(indexes):
        both = union_all(
            answers.where(revision.c.item_id.in_(batch)),
            decided.where(decision.c.item_id.in_(batch)),
        )
        yield from map(_Work._make, tx.execute(both).all())


def _check_fit(tx: Tx, stored: StoredTask, work: _Work, content: Item) -> None:
    """Offsets that came without their text must fit the text that comes later."""
    [value] = values.read(tx, stored, [work.value_id])
    try:
        stored.kind.check_fit(stored.kind.check(stored.task, value, content.text), content)
    except InputError as error:
        raise InputError(
            "text_misfit",
            "This text of the item {id!r} does not fit its answers: {cause}",
            id=content.id,
            cause=error.cause,
        ) from None


def _refuse_collisions(tx: Tx, screens: Sequence[Task], edits: Sequence[Edit]) -> None:
    """Ask whether other content under a known id is a correction or another item.

    There is no doubt only where the old content and the new have the same words, but for
    some at the ends.
    """
    reworded = {after.text: after for before, after in edits if is_replaced(TEXT, before, after)}
    if reworded:
        for key, text in tx.execute(select(item.c.key, item.c.text).filter_by(removed=False)).all():
            if text in reworded:
                raise InputError(
                    "item_renumbered",
                    "The text given for the item {id!r} is that of the project's item {other!r}. "
                    "Were the rows numbered again?",
                    id=reworded[text].id,
                    other=key,
                )
    for before, after in edits:
        parts = replaced_parts(screens, before, after)
        old, new = (" ".join(field_text(e.get(name)) for name in parts) for e in (before, after))
        shorter, longer = sorted(
            (f" {' '.join(_WORD.findall(caseless(t)))} " for t in (old, new)), key=len
        )
        if shorter not in longer:
            raise InputError(
                "id_collision",
                "The id {id!r} belongs to {old!r} in the project, but is given for {new!r}.",
                id=before.id,
                old=shortened(old, 60),
                new=shortened(new, 60),
            )


def replace_content(tx: Tx, contents: Sequence[Item]) -> None:
    """Give each item its content as a new revision. Answers are left as they are."""
    for batch in in_batches(contents):
        numbers = _free_numbers(tx, [entry.index for entry in batch])
        return_to(tx, batch, [numbers[entry.index] for entry in batch])


def correct(tx: Tx, content: Item) -> None:
    """`replace_content`, recording that answers to the content before still hold."""
    before = tx.scalar(select(item.c.revision).filter_by(id=content.index))
    replace_content(tx, [content])
    _keep_present(tx, [content.index], corrects=before)


def return_to(tx: Tx, contents: Sequence[Item], numbers: Sequence[int]) -> None:
    """Make these contents the present ones, under these revision numbers."""
    for batch in in_batches(contents):
        _keep_present(tx, [entry.index for entry in batch])
    rows = [
        {
            "index": entry.index,
            "revision": number,
            "text": entry.text,
            "fields": fields_json(entry.fields.items()),
        }
        for entry, number in zip(contents, numbers, strict=True)
    ]
    tx.execute(update(item).where(item.c.id == bindparam("index")), rows)


def _keep_present(tx: Tx, indexes: Sequence[int], corrects: int | None = None) -> None:
    is_kept = exists().where(
        item_revision.c.item_id == item.c.id, item_revision.c.revision == item.c.revision
    )
    content = (item.c.id, item.c.revision, item.c.text, item.c.fields)
    present = select(*content, cast(corrects, Integer)).where(item.c.id.in_(indexes), ~is_kept)
    tx.execute(insert(item_revision).from_select([*_CONTENT, "corrects"], present))


def _free_numbers(tx: Tx, indexes: Sequence[int]) -> dict[int, int]:
    used = union_all(
        select(item.c.id, item.c.revision).where(item.c.id.in_(indexes)),
        select(item_revision.c.item_id, item_revision.c.revision).where(
            item_revision.c.item_id.in_(indexes)
        ),
    ).subquery()
    rows = tx.execute(select(used.c.id, func.max(used.c.revision) + 1).group_by(used.c.id))
    return dict(rows.all())


def _reopen(tx: Tx, stored: StoredTask, edits: Sequence[Edit]) -> None:
    """Where the screen has changed, a skip no longer holds, and no earlier answer may return."""
    screens = stored.screens
    replaced = [edit.before.index for edit in edits if replaced_parts(screens, *edit)]
    extended = [edit.before.index for edit in edits if added_parts(stored.task, *edit)]
    of_task = revision.c.task_id == stored.id
    at_a_desk = of_task & revision.c.import_batch_id.is_(None)
    for indexes, whose in ((replaced, of_task), (extended, at_a_desk)):
        for batch in in_batches(indexes):
            affected = whose & revision.c.item_id.in_(batch)
            revisions.withdraw(tx, affected)
            outdate_history(tx, affected)


def outdate_history(tx: Tx, condition: ColumnElement[bool]) -> None:
    """Keep the revisions that meet the condition and are not current from ever counting again."""
    history = update(revision).filter_by(outdated=None).where(revision.c.replaced_by.is_not(None))
    tx.execute(history.where(condition).values(outdated=1))
