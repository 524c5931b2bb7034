"""The lead's rulings: making them, taking them back, and reading those in force."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Row, exists, insert, select, update

from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.columnar import taken
from annotool.model.gold import Decisions, PastDecision, Ruling, RulingKind
from annotool.model.parts import Part, Verdict
from annotool.model.values import Value
from annotool.stats.grouping import renumber
from annotool.storage import operations, tables, values
from annotool.storage.bulk import gathered, in_batches, insert_columns, scattered
from annotool.storage.database import Tx
from annotool.storage.items import revisions_of
from annotool.storage.revisions import FOR_VOTING, NOT_UNDONE
from annotool.storage.tables import decision, next_id, revision, ruling
from annotool.storage.tasks import StoredTask

_IMPORTED = ruling.c.kind == RulingKind.IMPORTED.value
_STANDS = decision.c.withdrawn_by.is_(None) & ~ruling.c.undone
_COUNTS = ~exists().where(tables.item.c.id == decision.c.item_id, tables.item.c.retired)
_WHOLE = decision.c.verdict.is_(None)
_WITH_RULINGS = decision.join(ruling, decision.c.ruling_id == ruling.c.id)


def add_ruling(
    tx: Tx, stored: StoredTask, kind: RulingKind, by: str, reason: str, answers_end: int | None
) -> int:
    """Add a ruling and return its id.

    `answers_end` is the first revision id that its maker has not seen; None for an import.
    """
    new_id = next_id(tx, ruling)
    tx.execute(
        insert(ruling).values(
            id=new_id,
            task_id=stored.id,
            kind=kind.value,
            made_by=by,
            made_at=int(time.time()),
            reason=reason,
            answers_end=answers_end,
            undone=False,
        )
    )
    return new_id


def add(
    tx: Tx,
    stored: StoredTask,
    ruling_id: int,
    items: IntArray,
    decided: Sequence[Value | None],
    verdicts: Sequence[Verdict] | IntArray = (),
) -> None:
    """Add a ruling's decisions. None is gray. An item listed again gets several values.

    With `verdicts`, each value is that of one part.
    """
    distinct, codes = code_values(decided)
    columns = {
        "id": next_id(tx, decision) + np.arange(len(items)),
        "ruling_id": np.full(len(items), ruling_id),
        "item_id": items,
        "item_revision": revisions_of(tx, items),
        "value_id": np.append(values.ids_for(tx, stored, distinct), MISSING)[codes],
    }
    if len(verdicts):
        columns["verdict"] = np.array(verdicts)
    insert_columns(tx, decision, columns)


def withdraw(
    tx: Tx, stored: StoredTask, ruling_id: int, items: Sequence[int], *, gray_only: bool
) -> None:
    """Take back the items' gray marks, which uncovers what lay beneath, or all their decisions."""
    of_task = decision.c.ruling_id.in_(select(ruling.c.id).filter_by(task_id=stored.id))
    chosen = update(decision).where(of_task, decision.c.withdrawn_by.is_(None))
    if gray_only:
        chosen = chosen.where(decision.c.value_id.is_(None))
    for batch in in_batches(items):
        tx.execute(chosen.where(decision.c.item_id.in_(batch)).values(withdrawn_by=ruling_id))


def ruling_of(tx: Tx, ruling_id: int) -> Ruling:
    return _rulings(tx, [ruling_id])[ruling_id]


def latest_ruling(tx: Tx, stored: StoredTask) -> Ruling | None:
    """The last ruling that is not undone."""
    query = select(ruling).filter_by(task_id=stored.id, undone=False).order_by(ruling.c.id.desc())
    row = tx.execute(query.limit(1)).first()
    return None if row is None else _ruling(row)


def undo(tx: Tx, ruling_id: int) -> list[int]:
    """Undo a ruling that no logged operation made, and return the items that it touched."""
    withdrawn = decision.c.withdrawn_by == ruling_id
    touched = select(decision.c.item_id).where(withdrawn | (decision.c.ruling_id == ruling_id))
    items = sorted(set(tx.scalars(touched)))
    tx.execute(update(ruling).filter_by(id=ruling_id).values(undone=True))
    tx.execute(update(decision).where(withdrawn).values(withdrawn_by=None))
    return items


def in_force(
    tx: Tx, stored: StoredTask, *only: ColumnElement[bool], retired: bool = False
) -> Decisions:
    """The decisions in force on whole items, in their order. With `retired`, on those items too."""
    wanted = (ruling.c.task_id == stored.id, _STANDS, _WHOLE, *only, *_counting(retired))
    ids, item, ruled, value_id = _columns(tx, wanted, "id", "item_id", "ruling_id", "value_id")
    rulings = _rulings(tx, np.unique(ruled).tolist())
    imported = np.isin(
        ruled, [entry.id for entry in rulings.values() if entry.kind is RulingKind.IMPORTED]
    )
    order = np.lexsort((ids, -ruled, imported, item))
    ids, item, ruled, value_id = ids[order], item[order], ruled[order], value_id[order]
    first = np.diff(item, prepend=-1) != 0
    further = ~first & (ruled == ruled[first][np.cumsum(first) - 1])

    value_ids = np.setdiff1d(value_id[first | further], [MISSING])
    found = values.read(tx, stored, value_ids.tolist())
    value = np.where(value_id == MISSING, MISSING, np.searchsorted(value_ids, value_id))
    alternatives: dict[int, tuple[Value, ...]] = {}
    for index, code in zip(item[further].tolist(), value[further].tolist(), strict=True):
        alternatives[index] = (*alternatives.get(index, ()), found[code])
    stale = np.isin(ids[first], _columns(tx, [*wanted, *_outrun(tx)], "id")[0])
    barred = stored.kind.with_retired_label(stored.task, found)
    return Decisions(
        item[first], found, value[first], rulings, ruled[first], stale, alternatives, barred
    )


def in_force_on(tx: Tx, stored: StoredTask, items: Sequence[int]) -> Decisions:
    """The decisions in force on these items at least. It is quick where they are few."""
    return in_force(tx, stored, *_among(items))


def _counting(retired: bool) -> list[ColumnElement[bool]]:
    return [] if retired else [_COUNTS]


def _among(items: Sequence[int] | None) -> list[ColumnElement[bool]]:
    few = items is not None and len(list(in_batches(items))) <= 1
    return [decision.c.item_id.in_(items or ())] if few else []


class PartDecisions(NamedTuple):
    """Decisions on parts, one per row. Later ones come later."""

    parts: Sequence[Part]
    rulings: Mapping[int, Ruling]
    item: IntArray
    part: IntArray
    verdict: IntArray
    ruling: IntArray

    def where(self, rows: BoolArray) -> "PartDecisions":
        return PartDecisions(self.parts, self.rulings, *(column[rows] for column in self[2:]))

    def among(self, items: IntArray) -> "PartDecisions":
        return self.where(np.isin(self.item, items))

    def after(self, whole: Decisions) -> "PartDecisions":
        """Those that no value for their whole item covers. An imported one covers none."""
        imported = [n for n, made in whole.rulings.items() if made.kind is RulingKind.IMPORTED]
        covers = (whole.value != MISSING) & ~np.isin(whole.ruling, imported)
        since = np.append(whole.ruling * covers, 0)[whole.item.searchsorted(self.item)]
        return self.where(~np.isin(self.item, whole.item) | (self.ruling >= since))


def on_parts(
    tx: Tx, stored: StoredTask, items: Sequence[int] | None = None, *, retired: bool = False
) -> PartDecisions:
    """The standing decisions on parts, of these items at least."""
    wanted = (ruling.c.task_id == stored.id, _STANDS, ~_WHOLE, *_among(items), *_counting(retired))
    ids, *columns = _columns(tx, wanted, "id", "item_id", "value_id", "verdict", "ruling_id")
    order = np.argsort(ids, kind="stable")
    item, value_id, verdict, ruled = (column[order] for column in columns)
    value_ids, part = renumber(value_id)
    parts = stored.kind.parts
    found = parts.from_values(values.read(tx, stored, value_ids.tolist())) if parts else []
    return PartDecisions(found, _rulings(tx, np.unique(ruled).tolist()), item, part, verdict, ruled)


def _columns(tx: Tx, wanted: Sequence[ColumnElement[bool]], *names: str) -> list[IntArray]:
    query = select(*(gathered(tx, decision.c[name]) for name in names)).select_from(_WITH_RULINGS)
    return list(map(scattered, tx.execute(query.where(*wanted)).one()))


def outrun(
    tx: Tx, stored: StoredTask, items: Sequence[int] | None = None, *, retired: bool = False
) -> dict[int, dict[int, int]]:
    """By item and ruling, the `answers_end` of each standing decision that an answer came after."""
    query = select(decision.c.item_id, ruling.c.id, ruling.c.answers_end).select_from(_WITH_RULINGS)
    wanted = (
        ruling.c.task_id == stored.id,
        _STANDS,
        *_among(items),
        *_counting(retired),
        *_outrun(tx),
    )
    found: dict[int, dict[int, int]] = {}
    for item, ruling_id, end in tx.execute(query.where(*wanted).distinct()):
        found.setdefault(item, {})[ruling_id] = end
    return found


class ItemRuling(NamedTuple):
    """What one ruling says of one item: its values or, with `verdicts`, those of some parts."""

    ruling: Ruling
    values: list[Value]
    verdicts: list[Verdict]


def rulings_for(tx: Tx, stored: StoredTask, index: int) -> list[ItemRuling]:
    """What is in force on one item, retired or not, in the order in which it applies."""
    whole = in_force(tx, stored, decision.c.item_id == index, retired=True)
    found = [
        ItemRuling(whole.rulings[whole.ruling.item()], list(accepted), [])
        for accepted in _accepted(whole).values()
    ]
    amending = on_parts(tx, stored, [index], retired=True).after(whole)
    for key in dict.fromkeys(amending.ruling.tolist()):
        own = amending.where(amending.ruling == key)
        given = [part.value for part in taken(own.parts, own.part)]
        found.append(ItemRuling(own.rulings[key], given, list(map(Verdict, own.verdict.tolist()))))
    return found


def decided_items(tx: Tx) -> IntArray:
    """The items with a decision that stands, in any task. Some may come twice."""
    return _columns(tx, [_STANDS], "item_id")[0]


def history(tx: Tx, stored: StoredTask, item: int) -> list[PastDecision]:
    """Every decision ever made on one item as a whole, oldest first."""
    rows = tx.execute(
        select(ruling, decision.c.value_id, decision.c.withdrawn_by)
        .select_from(_WITH_RULINGS)
        .where(decision.c.item_id == item, ruling.c.task_id == stored.id, _WHOLE)
        .where(~(_IMPORTED & ruling.c.undone))
        .order_by(decision.c.id)
    ).all()
    past: dict[int, PastDecision] = {}
    for row in rows:
        earlier = past[row.id].values if row.id in past else ()
        decided = values.read(tx, stored, [] if row.value_id is None else [row.value_id])
        taken_back = row.undone or row.withdrawn_by is not None
        past[row.id] = PastDecision(_ruling(row), (*earlier, *decided), taken_back)
    return list(past.values())


def _outrun(tx: Tx) -> list[ColumnElement[bool]]:
    later_answer = exists().where(
        revision.c.item_id == decision.c.item_id,
        revision.c.id >= ruling.c.answers_end,
        revision.c.task_id == ruling.c.task_id,
        FOR_VOTING,
        NOT_UNDONE,
    )
    return [ruling.c.answers_end < next_id(tx, revision), later_answer]


def _rulings(tx: Tx, ids: Sequence[int]) -> dict[int, Ruling]:
    return {
        row.id: _ruling(row)
        for batch in in_batches(ids)
        for row in tx.execute(select(ruling).where(ruling.c.id.in_(batch)).order_by(ruling.c.id))
    }


def _ruling(row: Row[*tuple[object, ...]]) -> Ruling:
    return Ruling(row.id, row.made_by, row.made_at, row.reason, RulingKind(row.kind))


class AddedGold(NamedTuple):
    """What an import of gold did, in counts of items."""

    new: int
    changed: int
    unchanged: int
    # Of all those, the items on which a person has decided otherwise. That decision stands.
    overruled: int


def add_gold(
    tx: Tx, stored: StoredTask, item_indexes: IntArray, values: Sequence[Value], source: str
) -> AddedGold:
    """Store checked values, one for each index. An item listed again gets several references."""
    given: dict[int, tuple[Value, ...]] = {}
    for item, value in dict.fromkeys(zip(item_indexes.tolist(), values, strict=True)):
        given[item] = (*given.get(item, ()), value)
    imported = in_force(tx, stored, _IMPORTED, retired=True)
    before = _accepted(imported)
    by_hand = _accepted(in_force(tx, stored, ~_IMPORTED))
    news = [item for item, accepted in given.items() if before.get(item) != accepted]
    given_again = np.isin(imported.item, list(given)) & ~np.isin(imported.item, news)
    operations.rely_on(tx, ruling, np.unique(imported.ruling[given_again]))
    if news:
        ruling_id = add_ruling(tx, stored, RulingKind.IMPORTED, source, "", answers_end=None)
        items = np.array([item for item in news for _ in given[item]])
        add(tx, stored, ruling_id, items, [v for item in news for v in given[item]])
    changed = sum(item in before for item in news)
    overruled = sum(given.get(item, accepted) != accepted for item, accepted in by_hand.items())
    return AddedGold(len(news) - changed, changed, len(given) - len(news), overruled)


def _accepted(found: Decisions) -> dict[int, tuple[Value, ...]]:
    return {
        item: () if code == MISSING else (found.values[code], *found.alternatives.get(item, ()))
        for item, code in zip(found.item.tolist(), found.value.tolist(), strict=True)
    }
