"""Undoing any operation in the log, without losing later work.

An undo reverses an operation's changes and is itself an operation, so it can be undone in turn.
Answers and rulings are flagged, never deleted. What the operation added and later work uses, such
as an item or a label, stays. Where later work cannot stand without it, the undo is refused.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Table,
    bindparam,
    delete,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from annotool.kinds.shown import added_parts, replaced_parts
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Message, counted, listed
from annotool.model.operation import Operation
from annotool.model.task import check_task
from annotool.storage import (
    annotators,
    decisions,
    gold_builds,
    item_revisions,
    items,
    operations,
    tasks,
    values,
)
from annotool.storage.bulk import gathered, in_batches, insert_columns, scattered
from annotool.storage.changes import (
    FLAGGED,
    REMOVED,
    Cells,
    Changes,
    Flags,
    Keys,
    Rows,
    changed_cells,
    changed_ids,
    introduced,
    needed_by,
    only_in,
    reverse,
)
from annotool.storage.database import Tx
from annotool.storage.operations import Logged
from annotool.storage.revisions import (
    KEY,
    RANK,
    STANDING,
    Columns,
    elect_current,
    joint_keys,
    read_within,
    rows_where,
)
from annotool.storage.tables import (
    annotator,
    assignment,
    batch,
    decision,
    former_annotator_name,
    guidelines,
    item,
    label,
    metadata,
    operation,
    revision,
    ruling,
    task,
)
from annotool.storage.tasks import StoredTask

_MAX_NAMED = 5


class Undone(NamedTuple):
    target: Operation
    # The undo's own entry in the log.
    undo: Operation
    # What the operation had added, and stays: such as "3 items".
    kept: Sequence[str]
    # The later work that needs it.
    kept_for: Sequence[str]
    # Answers that were edited since, and stand as edited.
    edited: int
    # The versions that were frozen since.
    frozen: Sequence[str]
    # The items of the rulings that were undone or came back.
    ruled_items: list[int]


def latest_standing(tx: Tx) -> int:
    """The latest operation that is neither undone nor an undo, so that undos step further back."""
    found = tx.scalar(select(func.max(operation.c.id)).filter_by(undone=False, undoes=None))
    if found is None:
        raise InputError("nothing_to_undo", "There is no operation to undo.")
    return int(found)


def undo(tx: Tx, id: int) -> Undone:
    target = operations.load(tx, id).operation
    first = target.undoes or target.id
    of_chain = (operation.c.id == first) | (operation.c.undoes == first)
    chain = list(operations.load_where(tx, of_chain))
    if target.undone:
        raise InputError(
            "already_undone",
            "Operation {id} is undone already. To bring it back, undo operation {undo}.",
            id=id,
            undo=chain[-1].operation.id,
        )
    summary = f"{'Undid' if len(chain) % 2 else 'Redid'} {first}: {chain[0].operation.summary}"
    # After an undo and its own undo, the changes to reverse are those of the last.
    reversal = _Reversal(tx, target, chain[-1])
    with operations.recording(tx, "undo", summary, undoes=first):
        tx.execute(update(operation).where(of_chain).values(undone=~operation.c.undone))
        reversal.run()
    made = operations.latest(tx)
    assert made is not None
    changes = operations.load(tx, made.id).changes
    if reversal.kept and not (changes.rows or changes.flags):
        reversal.refuse(reversal.later_work())
    frozen = [
        r for later in reversal.later for r in later.changes.rows if r.table == "gold_version"
    ]
    return Undone(
        target,
        made,
        reversal.kept,
        reversal.later_work() if reversal.kept else [],
        reversal.edited,
        [row[rows.columns.index("name")] for rows in frozen for row in rows.after],
        reversal.ruled_items.tolist(),
    )


def undo_ruling(tx: Tx, ruling_id: int) -> list[int]:
    """Undo the operation that made a ruling, and return the items that it touched.

    Of an import, only the gold goes.
    """
    # Format 0001 had no log.
    summary = "Took back a ruling from before the log began"
    first = select(func.min(operation.c.id)).where(operation.c.rulings_end > ruling_id)
    for maker in operations.load_where(tx, operation.c.id == first.scalar_subquery()):
        if ruling_id not in changed_ids(maker.changes, "ruling", "undone"):
            continue
        if maker.operation.kind == "edit":
            raise InputError(
                "ruling_of_edit",
                "The latest ruling came with {operation}. Take that back with {action.undo}.",
                operation=str(maker.operation),
            )
        if maker.operation.kind != "import":
            return undo(tx, maker.operation.id).ruled_items
        summary = f"Took back the gold of operation {maker.operation.id}"
    with operations.recording(tx, "ruling", summary):
        return decisions.undo(tx, ruling_id)


def bring_back_used(tx: Tx) -> list[str]:
    """Restore what was removed, and has answers or gold again. Returns such as "3 items"."""
    restored = []
    gone = items.removed(tx)
    if len(gone) and len(used := np.intersect1d(gone, _items_in_use(tx))):
        _set_flag(tx, item, REMOVED, used, 0)
        restored.append(counted(len(used), "item"))
    for table in (task, annotator):
        answered: ColumnElement[bool] = exists().where(
            revision.c[f"{table.name}_id"] == table.c.id, STANDING
        )
        if table is task:
            answered |= exists().where(ruling.c.task_id == task.c.id, ~ruling.c.undone)
        wanted = table.c.removed & answered
        if names := tx.scalars(select(table.c.name).where(wanted)).all():
            tx.execute(update(table).where(wanted).values(removed=False))
            restored += [f"the {table.name} {name!r}" for name in names]
    for stored in tasks.read_all(tx, archived=True):
        if removed := set(stored.label_names.values()) - set(stored.label_uids):
            for name in sorted(removed & values.labels_in_use(tx, stored, current=True)):
                row = update(label).filter_by(task_id=stored.id, name=name, merged_into=None)
                tx.execute(row.values(removed=False))
                restored.append(f"the label {name!r}")
    return restored


def work_text(work: Sequence[str]) -> str:
    """The first few entries of a list of later work."""
    more = len(work) - _MAX_NAMED
    return "; ".join([*work[:_MAX_NAMED], *([f"and {more:,} more"] if more > 0 else [])])


class _Reversal:
    """Reverses the changes of `done`, which is `target` or the undo that brought it back."""

    def __init__(self, tx: Tx, target: Operation, done: Logged) -> None:
        self.tx, self.target, self.done = tx, target, done
        self.later = _standing_after(tx, done.operation)
        self.kept: list[str] = []
        self.edited = 0
        self.ruled_items = _ruled_items(tx, done.changes)
        self._returning = _returning_work(tx, done.changes)
        self._tasks = {stored.id: stored for stored in tasks.read_all(tx, archived=True)}

    def run(self) -> None:
        changes = self.done.changes
        self._refuse_overlaps()
        for flags in changes.flags:
            self._reverse_flags(flags)
        try:
            in_order = [table.name for table in metadata.sorted_tables]
            by_table = sorted(changes.rows, key=lambda rows: in_order.index(rows.table))
            for rows in reversed(by_table):
                self._take_out_added(rows)
            for rows in by_table:
                self._put_back(rows)
        except IntegrityError:
            # A name or an id has been taken since, or a row that these point at is gone.
            self.refuse(self._later_on({rows.table for rows in changes.rows}))
        if introduced(changes) or any(flags.table == "revision" for flags in changes.flags):
            self._remove_unused()
        if len(self._returning["item_id"]):
            bring_back_used(self.tx)
        self._check_tasks()

    def refuse(self, work: Sequence[str]) -> NoReturn:
        raise InputError(
            "later_work",
            "Later work depends on {target}: {work}. Nothing was undone.",
            target=str(self.target),
            work=work_text(work) or Message("other_changes", "the project has changed since"),
        )

    def later_work(self, about: ColumnElement[bool] | None = None) -> list[str]:
        """The later answers and rulings, by operation or else by annotator.

        `about` narrows the answers down. By default, those on anything that `done` added count.
        """
        added = introduced(self.done.changes)
        since = (revision.c.id >= self.done.answers_end) & STANDING
        found = read_within(self.tx, since if about is None else since & about, ("id", *KEY))
        if about is None and added and label.name not in added:
            uses = [np.isin(found[f"{name}_id"], list(ids)) for name, ids in added.items()]
            found = rows_where(found, np.any(uses, axis=0))
        work, loose = [], np.ones(len(found["id"]), bool)
        for later in self.later:
            own = np.isin(found["id"], changed_ids(later.changes, "revision", "outdated"))
            if own.any() or (about is None and _builds_on(self.tx, later.changes, added)):
                work.append(str(later.operation))
            loose &= ~own
        names = annotators.names_by_id(self.tx)
        counts = Counter(found["annotator_id"][loose].tolist())
        return work + [f"{counted(n, 'answer')} by {names[who]}" for who, n in counts.items()]

    def _refuse_overlaps(self) -> None:
        """Refuse if a later operation changed the same thing, or needs what would go."""
        changes = self.done.changes
        cells = {cell for cell, _, _ in changed_cells(changes) if cell[2] != REMOVED}
        returning = self._returning
        cells |= {
            ("task", (task_id,), column)
            for task_id in np.unique(returning["task_id"]).tolist()
            for column in ("kind", "settings.scale")
        }
        # An item that would be removed can simply stay.
        watched = [
            (table, column, ids[before == 0] if column == REMOVED else ids)
            for table, column, ids, before, _ in changes.flags
        ]
        watched.append(("item", "revision", returning["item_id"]))

        def overlaps(later: Changes) -> bool:
            return any(cell in cells for cell, _, _ in changed_cells(later)) or any(
                np.isin(changed_ids(later, table, column), ids).any()
                or (table != "item" and np.isin(later.relied_on.get(table, ()), ids).any())
                for table, column, ids in watched
            )

        if blocking := [str(later.operation) for later in self.later if overlaps(later.changes)]:
            self.refuse(blocking)

    def _later_on(self, names: set[str]) -> list[str]:
        """The later operations on these tables, or on those that point at them."""
        names = names | {
            table.name
            for table in metadata.tables.values()
            if any(key.column.table.name in names for key in table.foreign_keys)
        }
        return [
            str(later.operation)
            for later in self.later
            if any(rows.table in names for rows in later.changes.rows)
        ]

    def _take_out_added(self, rows: Rows) -> None:
        table = metadata.tables[rows.table]
        if table.name in FLAGGED or table is guidelines:
            return
        added = [dict(zip(rows.columns, row, strict=True)) for row in only_in(rows, after=True)]
        if table is assignment and added:
            added = self._unanswered(added)
        this_row = [column == bindparam(column.name) for column in table.primary_key]
        if table is batch:
            # It stays as long as it has assignments or answers.
            this_row.append(~exists().where(assignment.c.batch_uid == batch.c.uid))
            this_row.append(~exists().where(revision.c.batch_uid == batch.c.uid, STANDING))
        elif pointing := _pointing_at(self.tx, table, added):
            self.refuse([*self._later_on({table.name}), *pointing])
        if added:
            self.tx.execute(delete(table).where(*this_row), added)

    def _unanswered(self, added: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """An assignment that has been answered since stays, so that the answer keeps its batch."""
        turn = ("annotator_id", "item_id", "round")
        done = read_within(self.tx, STANDING & (revision.c.id >= self.done.answers_end), turn)
        asked = {name: np.array([row[name] for row in added]) for name in turn}
        keys, done_keys = joint_keys(turn, asked, done)
        answered = np.isin(keys, done_keys)
        if answered.any():
            self.kept.append(counted(int(answered.sum()), "answered assignment"))
        return [row for row, stays in zip(added, answered, strict=True) if not stays]

    def _put_back(self, rows: Rows) -> None:
        """Restore the rows that were deleted, and the cells that were changed."""
        table, tx = metadata.tables[rows.table], self.tx
        if deleted := only_in(rows, after=False):
            present = set(map(tuple, tx.execute(select(*(table.c[n] for n in rows.columns)))))
            if missing := [row for row in deleted if row not in present]:
                columns = zip(rows.columns, zip(*missing, strict=True), strict=True)
                insert_columns(tx, table, dict(columns))
        for (_, key, column), before, after in changed_cells(Changes([rows])):
            if table is guidelines:
                tasks.revert_guidelines(tx, key[0], after)
            elif column != REMOVED or not before:
                _write_cell(tx, table, key, column, before)

    def _reverse_flags(self, flags: Flags) -> None:
        table = metadata.tables[flags.table]
        if flags.column == "revision":
            self._restore_contents(flags)
            return
        for value in np.unique(flags.before).tolist():
            if (flags.column, value) != (REMOVED, 1):
                _set_flag(self.tx, table, flags.column, flags.ids[flags.before == value], value)
        if table is revision:
            self._settle_answers(flags)

    def _settle_answers(self, flags: Flags) -> None:
        """Work out again which revision of each of these answers is the current one."""
        names = ("id", *KEY, *RANK, "replaced_by", "outdated")
        found = read_within(self.tx, _near(self.tx, flags.ids), names)
        [keys] = joint_keys(KEY, found)
        newer = (found["id"] >= self.done.answers_end) & (found["outdated"] == MISSING)
        returning = keys[np.isin(found["id"], flags.ids[flags.before == 0])]
        if len(clashes := found["id"][newer & np.isin(keys, returning)]):
            self.refuse(self.later_work(revision.c.id.in_(next(in_batches(clashes.tolist())))))
        affected = np.isin(keys, keys[np.isin(found["id"], flags.ids)])
        self.edited = len(np.unique(keys[newer & affected]))
        elect_current(self.tx, rows_where(found, affected))
        gold_builds.mark_stale(self.tx, np.unique(found["task_id"][affected]).tolist())

    def _restore_contents(self, flags: Flags) -> None:
        tx, indexes = self.tx, flags.ids.tolist()
        now = items.read(tx, indexes)
        contents = item_revisions.read(tx, now)
        earlier = [contents[pair] for pair in zip(indexes, flags.before.tolist(), strict=True)]
        since = (revision.c.id >= self.done.answers_end) & STANDING
        for stored in self._tasks.values():
            changed = [
                new.index
                for old, new in zip(earlier, now, strict=True)
                if replaced_parts(stored.screens, new, old) or added_parts(stored.task, old, new)
            ]
            if not stored.kind.needs_text:
                corrected = item_revisions.corrected_texts(tx, changed)
                olds = {old.index: old.text for old in earlier}
                changed = [index for index in changed if olds[index] not in corrected[index]]
            for some in in_batches(changed):
                about = (revision.c.task_id == stored.id) & revision.c.item_id.in_(some)
                ruled = [
                    str(later.operation)
                    for later in self.later
                    if np.isin(_ruled_items(tx, later.changes, stored), some).any()
                ]
                if ruled or tx.scalar(select(exists().where(since, about))):
                    self.refuse([*dict.fromkeys([*ruled, *self.later_work(about)])])
        item_revisions.return_to(tx, earlier, flags.before.tolist())

    def _remove_unused(self) -> None:
        """Remove what the operation added, and what earlier undos had to keep for its sake."""
        tx, own = self.tx, introduced(self.done.changes)
        _remove(tx, _without(own, [needed_by(later.changes) for later in self.later]))
        first = self.target.undoes or self.target.id
        others = (operation.c.undone, operation.c.undoes.is_(None), operation.c.id != first)
        for source in operations.load_where(tx, *others):
            if added := introduced(source.changes):
                since = operations.load_where(tx, operation.c.undoes == source.operation.id)
                # What its undo did remove, and is there now, was added again by someone.
                spared = [introduced(reverse(undo.changes)) for undo in since]
                spared += [
                    needed_by(later.changes)
                    for later in _standing_after(tx, source.operation)
                    if first not in (later.operation.id, later.operation.undoes)
                ]
                _remove(tx, _without(added, spared))
        self.kept += _still_there(tx, own)

    def _check_tasks(self) -> None:
        """Later answers must still fit their task, and its labels must still be told apart."""
        for stored in tasks.read_all(self.tx, archived=True):
            was = self._tasks.get(stored.id)
            if was is None or was.task == stored.task:
                continue
            try:
                check_task(stored.task)
            except InputError:
                self.refuse(self._later_on({label.name}))
            of_task = revision.c.task_id == stored.id
            since = (revision.c.id >= self.done.answers_end) & STANDING & of_task
            given = set(self.tx.scalars(select(revision.c.value_id).where(since).distinct()))
            later_rulings = select(ruling.c.id).filter_by(task_id=stored.id, undone=False)
            later_rulings = later_rulings.where(ruling.c.id >= self.done.rulings_end)
            decided = select(decision.c.value_id).where(decision.c.ruling_id.in_(later_rulings))
            given = (given | set(self.tx.scalars(decided))) - {None}
            if given and not _fit(self.tx, was, stored, sorted(given)):
                rulings = [
                    str(later.operation)
                    for later in self.later
                    if len(_ruled_items(self.tx, later.changes, stored))
                ]
                self.refuse([*dict.fromkeys([*self.later_work(of_task), *rulings])])


def _standing_after(tx: Tx, done: Operation) -> list[Logged]:
    """The later operations, without those that an undo has cancelled."""
    chains: dict[int, list[Logged]] = defaultdict(list)
    for later in operations.load_where(tx, operation.c.id > done.id):
        chains[later.operation.undoes or later.operation.id].append(later)
    chains.pop(done.undoes or done.id, None)
    # Once redone, an operation goes by its first name again, with the changes of its return.
    return [
        chain[-1]._replace(operation=chain[0].operation)
        for chain in chains.values()
        if len(chain) % 2
    ]


def _pointing_at(tx: Tx, table: Table, rows: Sequence[dict[str, Any]]) -> list[str]:
    """What points at these rows, such as "2 runs"."""
    found = []
    for other in metadata.tables.values():
        for key in (key for key in other.foreign_keys if key.column.table is table):
            count = sum(
                tx.execute(select(func.count()).where(key.parent.in_(some))).scalar_one()
                for some in in_batches([row[key.column.name] for row in rows])
            )
            found += [counted(count, other.name.replace("_", " "))] if count else []
    return found


def _write_cell(tx: Tx, table: Table, key: Cells, column: str, value: Any) -> None:
    this_row = [part == cell for part, cell in zip(table.primary_key, key, strict=True)]
    column, _, setting = column.partition(".")
    if setting:
        settings = json.loads(tx.execute(select(table.c[column]).where(*this_row)).scalar_one())
        value = json.dumps({**settings, setting: value})
    tx.execute(update(table).where(*this_row).values({column: value}))


def _set_flag(tx: Tx, table: Table, name: str, ids: IntArray, value: int) -> None:
    cell = bool(value) if isinstance(table.c[name].type, Boolean) else value or None
    for some in in_batches(ids.tolist()):
        is_run = some[-1] - some[0] == len(some) - 1
        among = table.c.id.between(some[0], some[-1]) if is_run else table.c.id.in_(some)
        tx.execute(update(table).where(among).values({name: cell}))


def _near(tx: Tx, ids: IntArray) -> ColumnElement[bool]:
    """True of every revision of the same answers as these, and of some others."""
    own = revision.alias()
    among = own.c.id.between(int(ids[0]), int(ids[-1]))
    return revision.c.item_id.in_(select(own.c.item_id).where(among))


def _ruled_items(tx: Tx, changes: Changes, stored: StoredTask | None = None) -> IntArray:
    """The items on which these changes made, withdrew or brought back a decision."""
    query = select(gathered(tx, decision.c.item_id))
    if stored:
        query = query.where(
            decision.c.ruling_id.in_(select(ruling.c.id).filter_by(task_id=stored.id))
        )
    found = [
        scattered(tx.scalar(query.where(column.in_(some))))
        for column, ids in (
            (decision.c.ruling_id, changed_ids(changes, "ruling", "undone")),
            (decision.c.id, changed_ids(changes, "decision", "withdrawn_by")),
        )
        for some in in_batches(ids.tolist())
    ]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *found]))


def _returning_work(tx: Tx, changes: Changes) -> Columns:
    """The item and task of each answer and gold value that reversing these changes brings back."""
    found = [np.zeros((2, 0), np.int64)]
    decided = select(decision.c.item_id, ruling.c.task_id).where(
        ruling.c.id == decision.c.ruling_id, decision.c.value_id.is_not(None)
    )
    for flags in changes.flags:
        ids = flags.ids[flags.before == 0]
        if flags.table == revision.name and len(ids):
            rows = read_within(tx, revision.c.id >= int(ids[0]), ("id", "item_id", "task_id"))
            found.append(np.stack([rows["item_id"], rows["task_id"]])[:, np.isin(rows["id"], ids)])
        elif flags.table in (ruling.name, decision.name):
            for some in in_batches(ids.tolist()):
                pairs = tx.execute(decided.where(metadata.tables[flags.table].c.id.in_(some))).all()
                found.append(np.array(pairs, np.int64).reshape(-1, 2).T)
    return dict(zip(("item_id", "task_id"), np.concatenate(found, axis=1), strict=True))


def _without(keys: Keys, others: Sequence[Keys]) -> Keys:
    return {name: own.difference(*(o.get(name, ()) for o in others)) for name, own in keys.items()}


def _builds_on(tx: Tx, changes: Changes, added: Keys) -> bool:
    """Whether these changes, apart from their answers, need any of the added rows."""
    needed = needed_by(changes)
    needed[item.name].update(_ruled_items(tx, changes).tolist())
    for rows in changes.rows:
        for name in (task.name, annotator.name):
            if f"{name}_id" in rows.columns:
                place = rows.columns.index(f"{name}_id")
                needed[name].update(row[place] for row in rows.after)
    ruled = changed_ids(changes, "ruling", "undone")[:1].tolist()
    needed[task.name].update(tx.scalars(select(ruling.c.task_id).where(ruling.c.id.in_(ruled))))
    return any(keys & needed[name] for name, keys in added.items())


def _remove(tx: Tx, unneeded: Keys) -> None:
    """Flag these rows as removed, except for those that answers, gold or assignments use."""
    if indexes := unneeded.get(item.name):
        _set_flag(tx, item, REMOVED, np.setdiff1d(list(indexes), _items_in_use(tx)), 1)
    for stored in tasks.read_all(tx, archived=True):
        if stored.id in unneeded.get(task.name, ()) and not tasks.has_work(tx, stored):
            tasks.remove(tx, stored)
        elif uids := unneeded.get(label.name, set()) & stored.label_names.keys():
            # By uid, as two labels may share a name until one of them is gone.
            rows = select(label.c.uid, func.coalesce(label.c.merged_into, label.c.uid))
            by_uid = replace(stored, label_names=dict(tx.execute(rows).all()))
            used = values.labels_in_use(tx, by_uid)
            unused = list(uids - used)
            for some in in_batches(unused):
                tx.execute(update(label).where(label.c.uid.in_(some)).values(removed=True))
    if people := unneeded.get(annotator.name):
        people = people - set(
            tx.scalars(select(revision.c.annotator_id).where(STANDING).distinct())
        )
        for table in metadata.tables.values():
            if "annotator_id" in table.c and table not in (revision, former_annotator_name):
                people -= set(tx.scalars(select(table.c.annotator_id).distinct()))
        _set_flag(tx, annotator, REMOVED, np.array(sorted(people), np.int64), 1)


def _still_there(tx: Tx, added: Keys) -> list[str]:
    kept = []
    if count := len(np.setdiff1d(list(added.get(item.name, ())), items.removed(tx))):
        kept.append(counted(count, "item"))
    for name in FLAGGED:
        table = metadata.tables[name]
        present = tx.execute(select(*table.primary_key, table.c.name).where(~table.c.removed))
        if names := [row.name for row in present if row[0] in added.get(name, ())]:
            kept.append(f"the {name}{'s' if names[1:] else ''} {listed(names, _MAX_NAMED)}")
    return kept


def _items_in_use(tx: Tx) -> IntArray:
    answered = read_within(tx, STANDING, ["item_id"])["item_id"]
    return np.union1d(answered, decisions.decided_items(tx))


def _fit(tx: Tx, was: StoredTask, now: StoredTask, value_ids: Sequence[int]) -> bool:
    """Whether values that were given to the task as it `was` mean the same `now`."""
    if was.kind.value_type(was.task) != now.kind.value_type(now.task):
        return False
    if was.task.is_rescaled_in(now.task):
        return False
    try:
        for value in values.read(tx, now, value_ids):
            now.kind.check(now.task, value)
    except InputError:
        return False
    return True
