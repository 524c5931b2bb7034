"""Taking in the answers of a package or another copy of the project.

A merge is the union of two sets of revisions. A revision that was given on other content, or on
another scale, is kept as outdated: it is history, and never counts.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import delete, insert, select, true

from annotool.kinds.shown import added_parts, replaced_parts
from annotool.model.answers import State
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Batch
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item, Items
from annotool.model.media import Media, media_in
from annotool.model.messages import counted
from annotool.model.task import details_data
from annotool.model.typed_text import caseless
from annotool.storage import (
    annotators,
    assignments,
    batches,
    item_revisions,
    items,
    media,
    tasks,
    values,
)
from annotool.storage.blinding import Relettering, in_project_order, ranking_tasks
from annotool.storage.bulk import in_batches
from annotool.storage.database import Database, Tx
from annotool.storage.integrity import faults_of
from annotool.storage.revisions import (
    CONTENT,
    KEY,
    LINEAGE,
    NOT_UNDONE,
    RANK,
    Columns,
    insert_revisions,
    joint_keys,
    mark_replaced,
    read_columns,
    read_within,
    rows_where,
)
from annotool.storage.tables import UNDONE, annotator, label, next_id, project, revision
from annotool.storage.tasks import StoredTask
from annotool.storage.undoing import bring_back_used

_Row = Mapping[Any, Any]


class Held(NamedTuple):
    """The uids of a project's revisions before the id `end`."""

    uids: IntArray
    outdated: BoolArray
    undone: BoolArray
    imported: BoolArray
    end: int
    # The digests of its audio and pictures.
    media: frozenset[str]


@dataclass(frozen=True)
class Changeset:
    """What another file has for the project. Every id in here is that file's."""

    location: str
    # Those that the project lacked, those whose merge was undone, and those that it held as
    # outdated, which may fit by now.
    revisions: Columns
    has_news: bool
    # How many more it has, which the project held already.
    known: int
    # Of those, the answers that it only carries along from the project, where they were undone.
    withheld: int
    # The project's revisions from this id on were not looked at.
    held_end: int
    tasks: Sequence[StoredTask]
    batches: Sequence[Batch]
    # Rows of their tables.
    labels: Sequence[_Row]
    annotators: Sequence[_Row]
    items: Mapping[int, Item]
    # By item and item revision.
    contents: Mapping[tuple[int, int], Item]
    payloads: Mapping[int, str]
    # For "task_id" and "annotator_id": a revision's uid for each id. Where the project holds that
    # revision, it shows whom the id means, whatever was renamed in either file.
    witnesses: Mapping[str, Mapping[int, int]]
    # The audio and pictures of `contents` that the project lacks.
    media: Mapping[Media, bytes]


class Merged(NamedTuple):
    # Answers that the project did not have, and those that now have another current revision.
    new: int
    changed: int
    # The other file's revisions.
    added: int
    known: int
    # Where answers do not count: items with other content here, and tasks with another scale.
    changed_items: list[str]
    changed_scales: list[str]
    # What an undo had taken out, and is back: such as "3 answers" or "the label 'neutral'".
    returned: list[str]


def held_by(database: Database) -> Held:
    with database.read() as tx:
        end, digests = next_id(tx, revision), media.digests(tx)
    found = read_columns(database.read, end, true(), ["uid"], ["outdated", "import_batch_id"])
    outdated, imported = found["outdated"], found["import_batch_id"] != MISSING
    return Held(found["uid"], outdated == 1, outdated == UNDONE, imported, end, digests)


def read_changeset(other: Database, held: Held) -> Changeset:
    location = other.backend.location
    if faults := faults_of(other):
        raise InputError(
            "damaged_package",
            "It is damaged, so nothing was merged. {fault}",
            fault=faults[0],
            file=location,
        )
    with other.read() as tx:
        rare = (*CONTENT, "outdated", "import_batch_id")
        every = read_within(
            tx, NOT_UNDONE, ("id", *KEY, *LINEAGE, "item_revision"), (*rare, "replaced_by")
        )
        known = np.isin(every["uid"], held.uids)
        # An undone answer comes back only from the file where it was given, not from a package
        # that merely received it.
        given_there = every["id"] >= tx.execute(select(project.c.packed_end)).scalar_one()
        returns = given_there & np.isin(every["uid"], held.uids[held.undone & ~held.imported])
        withheld = ~returns & np.isin(every["uid"], held.uids[held.undone])
        withheld &= (every["replaced_by"] == MISSING) & (every["state"] != State.WITHDRAWN)
        wanted = ~known | returns | np.isin(every["uid"], held.uids[held.outdated])
        rows = rows_where(every, wanted)
        value_ids = np.setdiff1d(rows["value_id"], [MISSING]).tolist()
        answered = items.read(tx, np.unique(rows["item_id"]).tolist())
        contents = item_revisions.read(tx, answered)
        lacking = [m for m in media_in(contents.values()) if m.digest not in held.media]
        return Changeset(
            location,
            rows,
            bool((~known | returns).any()),
            int((~wanted).sum()),
            int(withheld.sum()),
            held.end,
            tasks.read_all(tx, removed=True),
            batches.read_all(tx),
            tx.execute(select(label).order_by(label.c.position)).mappings().all(),
            tx.execute(select(annotator)).mappings().all(),
            {entry.index: entry for entry in answered},
            contents,
            dict(zip(value_ids, values.payloads_of(tx, value_ids), strict=True)),
            {name: _witnesses(every, known, name) for name in ("task_id", "annotator_id")},
            {each: media.read(tx, each) for each in lacking},
        )


def _witnesses(rows: Columns, known: BoolArray, column: str) -> dict[int, int]:
    """For each id, the oldest of its known revisions or, failing that, of all."""
    order = np.argsort(~known, kind="stable")
    ids, first = np.unique(rows[column][order], return_index=True)
    return dict(zip(ids.tolist(), rows["uid"][order[first]].tolist(), strict=True))


def _in_our_order(tx: Tx, changeset: Changeset) -> Changeset:
    """A package has its candidates in another order, and letters its rankings by that."""
    if not (task_ids := ranking_tasks(changeset.tasks)):
        return changeset
    contents, places = in_project_order(tx, changeset.contents)
    payloads, rows = dict(changeset.payloads), changeset.revisions
    relettering = Relettering(payloads, max(payloads, default=0) + 1)
    keys = zip(rows["item_id"].tolist(), rows["item_revision"].tolist(), strict=True)
    rows = relettering.revisions(rows, task_ids, [places[key] for key in keys])
    return replace(changeset, revisions=rows, contents=contents, payloads=payloads)


def merge_changeset(tx: Tx, changeset: Changeset) -> Merged:
    changeset = _in_our_order(tx, changeset)
    # An earlier changeset, or another merge, may have brought some of its news meanwhile.
    arrived = read_within(tx, revision.c.id >= changeset.held_end, ["uid"])["uid"]
    waiting = read_within(tx, revision.c.outdated.is_not(None), ["id", "uid", "outdated"])
    uids = changeset.revisions["uid"]
    theirs = rows_where(
        changeset.revisions, ~np.isin(uids, arrived) | np.isin(uids, waiting["uid"])
    )

    for each, content in changeset.media.items():
        media.add(tx, each, content)
    task_ids = _task_ids(tx, changeset, np.unique(theirs["task_id"]).tolist())
    used = set(np.unique(theirs["batch_uid"]).tolist())
    batches.adopt(tx, [batch for batch in changeset.batches if batch.uid in used])
    rows = _translated(tx, changeset, theirs, task_ids)
    rows["purpose"] = assignments.with_controls(tx, rows)
    undone = np.isin(rows["uid"], waiting["uid"][waiting["outdated"] == UNDONE])
    rows["item_revision"], other_content = _item_revisions(tx, changeset, theirs, rows["item_id"])
    arriving = undone | ~np.isin(rows["uid"], waiting["uid"])
    other_content &= ~_carry_over(tx, changeset, theirs, rows, other_content & arriving)
    other_scale = _on_another_scale(tx, changeset, theirs, task_ids)
    outdated = other_content | other_scale | (theirs["outdated"] == 1)

    new, changed = _add(tx, rows_where(rows, ~outdated))
    history = outdated & ~np.isin(rows["uid"], waiting["uid"])
    _add_outdated(tx, rows_where(rows, history))
    # One that fits by now has just arrived again, under a new id, for all readers to notice.
    for batch in in_batches(
        waiting["id"][np.isin(waiting["uid"], rows["uid"][~outdated])].tolist()
    ):
        tx.execute(delete(revision).where(revision.c.id.in_(batch)))

    added = int((~outdated | history).sum())
    [keys] = joint_keys(KEY, rows_where(rows, undone & ~outdated))
    returned = [counted(len(np.unique(keys)), "answer")] if len(keys) else []
    answered = theirs["state"] == State.ANSWERED
    item_ids = np.unique(theirs["item_id"][other_content & answered]).tolist()
    rescaled = set(theirs["task_id"][other_scale & answered].tolist())
    return Merged(
        new,
        changed,
        added,
        changeset.known + len(uids) - added,
        [changeset.items[index].id for index in item_ids],
        [stored.task.name for stored in changeset.tasks if stored.id in rescaled],
        returned + (bring_back_used(tx) if added else []),
    )


def _translated(
    tx: Tx, changeset: Changeset, theirs: Columns, task_ids: Mapping[int, int]
) -> Columns:
    """Their rows with our ids. Whatever the project lacks for that is added."""
    value_ids = {MISSING: MISSING}
    their_details = {stored.id: details_data(stored.task) for stored in changeset.tasks}
    present = {stored.id: stored for stored in tasks.read_all(tx, removed=True)}
    for their_task, our_task in task_ids.items():
        used = np.setdiff1d(theirs["value_id"][theirs["task_id"] == their_task], [MISSING]).tolist()
        ours = values.ids_for_payloads(tx, our_task, [changeset.payloads[n] for n in used])
        value_ids.update(zip(used, ours.tolist(), strict=True))
        stored = present[our_task]
        if their_details[their_task] != details_data(stored.task):
            # They may have used an attribute or a relation type that has been removed here.
            arrived = values.read(tx, stored, ours.tolist())
            tasks.change(tx, stored, stored.kind.extend_task(stored.task, arrived, force=True))
    mappings = {
        "task_id": task_ids,
        "annotator_id": _annotator_ids(tx, changeset, set(theirs["annotator_id"].tolist())),
        "value_id": value_ids,
        "item_id": _item_ids(tx, [changeset.items[n] for n in np.unique(theirs["item_id"])]),
    }
    rows = {name: theirs[name] for name in (*KEY, *LINEAGE, *CONTENT)}
    return rows | {name: _mapped(rows[name], ids) for name, ids in mappings.items()}


def _mapped(column: IntArray, ids: Mapping[int, int]) -> IntArray:
    return np.fromiter(map(ids.__getitem__, column.tolist()), np.int64, len(column))


def _witnessed(tx: Tx, changeset: Changeset, column: str, ids: Iterable[int]) -> dict[int, int]:
    """Our id for each of theirs that an earlier merge has already settled."""
    theirs = {changeset.witnesses[column][their_id]: their_id for their_id in ids}
    query = select(revision.c.uid, revision.c[column])
    return {
        theirs[uid]: our_id
        for batch in in_batches(list(theirs))
        for uid, our_id in tx.execute(query.where(revision.c.uid.in_(batch)))
    }


def _task_ids(tx: Tx, changeset: Changeset, wanted: Sequence[int]) -> dict[int, int]:
    """A task is matched by its uid, by an earlier merge, or by its name."""
    present = {stored.id: stored for stored in tasks.read_all(tx, removed=True)}
    by_uid = {stored.uid: stored for stored in present.values()}
    by_name = {stored.task.name: stored for stored in tasks.read_all(tx, archived=True)}
    their_tasks = {stored.id: stored for stored in changeset.tasks}
    strangers = [n for n in wanted if their_tasks[n].uid not in by_uid]
    witnessed = {n: present[k] for n, k in _witnessed(tx, changeset, "task_id", strangers).items()}
    their_labels = defaultdict(list)
    for row in changeset.labels:
        their_labels[row["task_id"]].append(row)
    leads_to = {row.uid: row.merged_into or row.uid for row in tx.execute(select(label))}
    ids = {}
    for theirs in map(their_tasks.__getitem__, wanted):
        ours = by_uid.get(theirs.uid) or witnessed.get(theirs.id) or by_name.get(theirs.task.name)
        if ours is None:
            ours = tasks.add(tx, replace(theirs.task, labels=()), theirs.uid)
        elif ours.kind.value_type(ours.task) != theirs.kind.value_type(theirs.task):
            raise InputError(
                "other_kind",
                "Its task {theirs!r} takes another kind of answer than the project's {ours!r}, "
                "so nothing was merged.",
                theirs=theirs.task.name,
                ours=ours.task.name,
                file=changeset.location,
            )
        _adopt_labels(tx, ours, their_labels[theirs.id], leads_to)
        ids[theirs.id] = ours.id
    return ids


def _adopt_labels(tx: Tx, ours: StoredTask, rows: Sequence[_Row], leads_to: dict[str, str]) -> None:
    """Make every uid of theirs mean something here: our label of that name, or a new one.

    `leads_to` gives the label that each of our uids stands for, and is kept up to date.
    """
    by_name = {old: ours.label_uids.get(new) for old, new in ours.former_names.items()}
    by_name.update(ours.label_uids)
    for row in sorted(rows, key=lambda row: row["merged_into"] is not None):
        if row["uid"] in leads_to:
            continue
        target = leads_to[row["merged_into"]] if row["merged_into"] else by_name.get(row["name"])
        placed = {"task_id": ours.id, "position": len(leads_to), "merged_into": target}
        if any(row["key"] == entry.key for entry in ours.task.labels):
            placed["key"] = ""
        tx.execute(insert(label), {**row, **placed})
        leads_to[row["uid"]] = target or row["uid"]


def _annotator_ids(tx: Tx, changeset: Changeset, wanted: set[int]) -> dict[int, int]:
    """A person is matched by their uid, by an earlier merge, or by a present or former name."""
    ours = tx.execute(select(annotator).order_by(annotator.c.id.desc())).all()
    by_uid, by_name = ({row._mapping[key]: row.id for row in ours} for key in ("uid", "name"))
    # Someone whom their file lists beside the newcomer is another person, however alike the names.
    listed_there = {by_uid.get(row["uid"]) for row in changeset.annotators}
    spellings = {old: by_name[new] for old, new in annotators.former_names(tx).items()} | by_name
    similar = {caseless(name): n for name, n in spellings.items() if n not in listed_there}
    people = [row for row in changeset.annotators if row["id"] in wanted]
    strangers = [row["id"] for row in people if row["uid"] not in by_uid]
    ids = _witnessed(tx, changeset, "annotator_id", strangers)
    for row in people:
        name = row["name"]
        matches = by_uid.get(row["uid"]), ids.get(row["id"]), by_name.get(name)
        found = next((n for n in matches if n is not None), similar.get(caseless(name)))
        if found is None:
            found = next_id(tx, annotator)
            tx.execute(insert(annotator), {**row, "id": found})
        ids[row["id"]] = found
    return ids


def _item_ids(tx: Tx, theirs: Sequence[Item]) -> dict[int, int]:
    known = items.find(tx, [entry.id for entry in theirs], removed=True)
    if new := [entry for entry in theirs if entry.id not in known]:
        added = items.add_items(tx, Items.of(new))
        known.update(zip([entry.id for entry in new], added.indexes.tolist(), strict=True))
    return {entry.index: known[entry.id] for entry in theirs}


def _item_revisions(
    tx: Tx, changeset: Changeset, theirs: Columns, item_ids: IntArray
) -> tuple[IntArray, BoolArray]:
    """For each row, our revision of the content that was on screen, and whether it is outdated."""
    present = {entry.index: entry for entry in items.read(tx, np.unique(item_ids).tolist())}
    screens = {stored.id: stored.screens for stored in changeset.tasks}
    cases = {**theirs, "imported": (theirs["import_batch_id"] != MISSING).astype(np.int64)}
    [keys] = joint_keys(("item_id", "item_revision", "task_id", "imported"), cases)
    _, first, case = np.unique(keys, return_index=True, return_inverse=True)
    numbers, differs = items.revisions_of(tx, item_ids[first]), np.zeros(len(first), bool)
    for position, row in enumerate(first.tolist()):
        seen = changeset.contents[theirs["item_id"][row], theirs["item_revision"][row]]
        now, shown = present[item_ids[row]], screens[theirs["task_id"][row]]
        added = not cases["imported"][row] and added_parts(shown[0], seen, now)
        if added or replaced_parts(shown, seen, now):
            differs[position] = True
            numbers[position] = item_revisions.keep(tx, replace(seen, index=now.index))
    return numbers[case], differs[case]


def _carry_over(
    tx: Tx, changeset: Changeset, theirs: Columns, rows: Columns, among: BoolArray
) -> BoolArray:
    """Which of these rows hold all the same, as the text has only been corrected since.

    Values that point into the text are moved, in `rows`.
    """
    carried = np.zeros(len(among), bool)
    indexes = np.unique(rows["item_id"][among]).tolist()
    corrected = item_revisions.corrected_texts(tx, indexes)
    present = {entry.index: entry for entry in items.read(tx, indexes)}
    stored_tasks = {stored.id: stored for stored in tasks.read_all(tx, removed=True)}
    for row in np.flatnonzero(among).tolist():
        seen = changeset.contents[theirs["item_id"][row], theirs["item_revision"][row]]
        now, stored = present[rows["item_id"][row]], stored_tasks[rows["task_id"][row]]
        only_text = replaced_parts(stored.screens, seen, now) == [TEXT]
        if not only_text or seen.text not in corrected[now.index]:
            continue
        if stored.kind.needs_text and rows["value_id"][row] != MISSING:
            [value] = values.read(tx, stored, [int(rows["value_id"][row])])
            moved = stored.kind.carry_over(value, seen, now)
            if moved is None or not set(stored.kind.labels_in(moved)) <= set(stored.label_uids):
                continue
            rows["value_id"][row] = values.ids_for(tx, stored, [moved]).item()
            rows["item_revision"][row] = items.revisions_of(tx, np.array([now.index])).item()
        carried[row] = True
    return carried


def _on_another_scale(
    tx: Tx, changeset: Changeset, theirs: Columns, task_ids: Mapping[int, int]
) -> BoolArray:
    """The rows that were given on a scale with other ends than ours, or that are off ours."""
    present = {stored.id: stored.task for stored in tasks.read_all(tx, removed=True)}
    misfits = np.zeros(len(theirs["uid"]), bool)
    for stored in changeset.tasks:
        ours = present.get(task_ids.get(stored.id, MISSING))
        if ours is None or ours.scale in (None, stored.task.scale):
            continue
        of_task = theirs["task_id"] == stored.id
        if stored.task.is_rescaled_in(ours):
            misfits |= of_task & (theirs["import_batch_id"] == MISSING)
        used = np.setdiff1d(theirs["value_id"][of_task], [MISSING]).tolist()
        given = values.decode(stored, [changeset.payloads[n] for n in used])
        off_scale = []
        for value_id, value in zip(used, given, strict=True):
            try:
                stored.kind.check(ours, value)
            except InputError:
                off_scale.append(value_id)
        misfits |= np.isin(theirs["value_id"], off_scale)
    return misfits


def _add_outdated(tx: Tx, rows: Columns) -> None:
    ids = next_id(tx, revision) + np.arange(len(rows["uid"]))
    insert_revisions(tx, {**rows, "id": ids, "replaced_by": ids, "outdated": np.ones_like(ids)})


def _add(tx: Tx, rows: Columns) -> tuple[int, int]:
    """Insert revisions. Returns how many answers are new, and how many have changed."""
    if not len(rows["uid"]):
        return 0, 0
    involved = revision.c.annotator_id.in_(np.unique(rows["annotator_id"]).tolist())
    ours = read_within(tx, involved & revision.c.replaced_by.is_(None), ("id", *KEY, *RANK))
    keys, our_keys = joint_keys(KEY, rows, ours)
    order = np.lexsort([*(rows[name] for name in reversed(RANK)), keys])
    rows, keys = rows_where(rows, order), keys[order]
    rows["id"] = next_id(tx, revision) + np.arange(len(keys))
    best = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    _, contested, rival = np.intersect1d(keys[best], our_keys, return_indices=True)
    wins = _outranks(rows, best[contested], ours, rival)
    # A revision that was never current here is replaced by its own arrival.
    rows["replaced_by"] = rows["id"].copy()
    rows["replaced_by"][np.delete(best, contested[~wins])] = MISSING
    insert_revisions(tx, rows)
    mark_replaced(tx, ours["id"][rival[wins]], rows["id"][best[contested[wins]]])
    return len(best) - len(contested), int(wins.sum())


def _outranks(these: Columns, rows: IntArray, those: Columns, rivals: IntArray) -> BoolArray:
    wins = np.zeros(len(rows), dtype=bool)
    for name in reversed(RANK):
        this, that = these[name][rows], those[name][rivals]
        wins = np.where(this == that, wins, this > that)
    return wins
