"""Checking files against a project, and then writing them in one transaction."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

import numpy as np

from annotool.formats.assembly import Aliases, Known
from annotool.formats.candidates import has_rankings
from annotool.formats.detect import read_sources
from annotool.formats.file_names import printable
from annotool.formats.media.reading import MediaFile, MediaReader
from annotool.formats.options import ImportKeywords, ReadOptions
from annotool.formats.reading import Reading
from annotool.formats.spelling import read_as
from annotool.kinds import PREFERENCE, kind_named
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, IntArray
from annotool.model.columnar import taken
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, counted, listed
from annotool.model.preferences import CANDIDATES
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.storage import annotators, items, media, operations, predictions, tasks
from annotool.storage.answer_import import AddedAnswers, add_answers, record_names
from annotool.storage.bulk import in_batches
from annotool.storage.database import Database, Tx
from annotool.storage.decisions import AddedGold, add_gold
from annotool.storage.item_revisions import ID_COLLISIONS
from annotool.storage.items import AddedItems
from annotool.storage.tasks import StoredTask
from annotool.workflow.importing.names import (
    EarlierNames,
    earlier_names,
    name_record,
    present_aliases,
)
from annotool.workflow.importing.result import Changes, ImportResult, TaskChanges
from annotool.workflow.importing.segmenting import Unit, read_split
from annotool.workflow.locations import is_project_location
from annotool.workflow.safety import Safety
from annotool.workflow.sources import as_list

NamesAs = Literal["now", "before"]

_MAX_EXAMPLES = 4


@dataclass(frozen=True)
class ImportPlan:
    reading: Reading
    # The files' names, to be kept with what they brought.
    source: str
    # As they will be after the import.
    tasks: Sequence[Task]
    # The project as it was when the files were checked against it.
    known_tasks: Sequence[Task]
    known_annotators: Sequence[str]
    known_items: int
    # How the files' names were read.
    aliases: Aliases
    # The user has said that an id means the same item, whatever its text.
    trust_ids: bool
    notices: Sequence[Notice] = ()
    # The audio and pictures that the project lacks.
    media: Sequence[MediaFile] = ()


def plan_import(
    database: Database | None,
    sources: Sequence[Any],
    *,
    names_as: NamesAs | None = None,
    split_into: Unit | None = None,
    progress: Progress = silent,
    **reading: Unpack[ImportKeywords],
) -> ImportPlan:
    """Read and check the sources, with nothing written. `database` is None for a new project."""
    if names_as not in (None, *get_args(NamesAs)):
        raise InputError("bad_names_as", "{option.names_as} is either 'now' or 'before'.")
    if split_into not in (None, *get_args(Unit)):
        raise InputError("bad_unit", "{option.split_into} is either 'sentences' or 'paragraphs'.")
    package_for = database.package_for if database else None
    options = ReadOptions.of(**{"owner": package_for, **reading})
    sources = [each for source in sources for each in as_list(source)]
    for source in filter(is_project_location, sources):
        raise InputError(
            "project_as_source",
            "This is a project. Bring its answers in with {action.merge}.",
            file=source,
        )
    known = _known(database) if database else Known()
    reader = MediaReader(known.items, _stored_media(database), progress)

    def plan_with(aliases: Aliases) -> ImportPlan:
        named = replace(known, aliases=aliases)
        return _plan(sources, options, named, split_into, reader, progress)

    plan = plan_with(known.aliases)
    if package_for and plan.reading.gold:
        raise InputError(
            "gold_in_package",
            "This is a package, and gold in it would never be merged. Import the gold into the "
            "project itself, or give {option.as_:labels}.",
        )
    if database is None or names_as == "now":
        return plan
    return _with_names_settled(database, plan, plan_with, as_before=names_as == "before")


def apply(database: Database, plan: ImportPlan, progress: Progress = silent) -> ImportResult:
    """Back the project up, and write the plan."""
    progress("Backing up")
    Safety(database).before("import")
    with operations.record(database, "import") as tx:
        result = _write(tx, plan, progress)
        for done, file in enumerate(plan.media):
            progress("Saving audio and pictures", done, len(plan.media))
            media.add(tx, file.media, file.content())
        news = result.count_text(lambda changes: changes.new + changes.changed)
        operations.describe(tx, f"Imported {plan.source}: {news or 'labels or annotators'}")
        # The last chance to stop.
        progress("Saving")
    return result


def dry_run(
    database: Database | None, plan: ImportPlan, progress: Progress = silent
) -> ImportResult:
    """What `apply` would report, with the project left as it is."""
    if database is not None and plan.known_items:
        with database.rehearse() as tx:
            return replace(_write(tx, plan, progress), written=False)
    reading = plan.reading
    each = [
        TaskChanges(task, _all_new(reading.answers, task.name), _all_new(reading.gold, task.name))
        for task in plan.tasks
    ]
    return replace(_result(plan, Changes(len(reading.items)), each, []), written=False)


def _known(database: Database) -> Known:
    with database.read() as tx:
        stored, names = tasks.read_all(tx), annotators.names_by_id(tx)
        aliases = present_aliases(tx)
    known_tasks = [each.task for each in stored]
    return Known(items.present_items(database), known_tasks, list(names.values()), aliases)


def _stored_media(database: Database | None) -> frozenset[str]:
    if database is None:
        return frozenset()
    with database.read() as tx:
        return media.digests(tx)


def _plan(
    sources: Sequence[Any],
    options: ReadOptions,
    known: Known,
    split_into: Unit | None,
    reader: MediaReader,
    progress: Progress,
) -> ImportPlan:
    if split_into:
        options.refuse(["media_folder"], "documents that are split")
        reading = read_split(sources, options, known, split_into, progress)
    else:
        reading = read_sources(sources, options, known, progress, media=reader)
    found = {"labels": reading.answers, "gold": reading.gold}.get(options.as_ or "")
    if found is not None and not found:
        raise InputError(
            "no_answers",
            "There are no answers here, only {items}. "
            "If a column holds them, name it with {option.label_column}.",
            items=counted(len(reading.items), "item"),
        )
    before = {task.name: task for task in known.tasks}
    after: dict[str, Task] = {}
    for answers in (*reading.answers, *reading.gold):
        name = answers.task.name
        if name in before:
            _refuse_misfit(before[name], answers, options)
        scale = after.get(name, answers.task).scale
        after[name] = kind_named(answers.task.kind).fit_task(answers.task, answers.values, scale)
    if not after and (task := _task_for_candidates(reading, options, known)):
        after[task.name] = task
    names = (
        printable(Path(s).name) if isinstance(s, str | PathLike) else "Python" for s in sources
    )
    return ImportPlan(
        reading,
        ", ".join(dict.fromkeys(names)),
        list(after.values()),
        known.tasks,
        known.annotators,
        len(known.items or ()),
        known.aliases,
        trust_ids=options.join == "id",
        notices=_renamed_annotators(reading, known.aliases),
        media=reader.files_of(reading.items),
    )


def _task_for_candidates(reading: Reading, options: ReadOptions, known: Known) -> Task | None:
    """Candidates that come without answers get a task, unless the project has one for them."""
    if not has_rankings((), options) or CANDIDATES not in reading.items.fields:
        return None
    names = [task.name for task in known.tasks]
    is_there = any(kind_named(task.kind).ranks_candidates for task in known.tasks)
    name = options.task or (PREFERENCE.name if TASK_NAME in names else TASK_NAME)
    return None if name in names or (is_there and not options.task) else Task(name, PREFERENCE.name)


def _refuse_misfit(old: Task, answers: Answers, options: ReadOptions) -> None:
    new, kind = answers.task, kind_named(answers.task.kind)
    if lost := [name for name in old.label_names if name not in new.label_names]:
        raise InputError(
            "labels_left_out",
            "{option.labels} leaves out {labels}, which the task {task!r} has.",
            labels=listed(lost),
            task=old.name,
        )
    if new.kind != old.kind or (old.scale and new.labels):
        raise InputError(
            "other_kind",
            "The task {task!r} takes other answers than these. Name a new task with {option.task}.",
            task=old.name,
        )
    if options.task or not old.labels:
        return
    used = kind.labels_among(answers.values)
    if len(used) > 1 and set(used).isdisjoint(old.label_names):
        raise InputError(
            "all_labels_new",
            "The labels {labels} are all new to the task {task!r}, which has {known}. "
            "Name this task or a new one with {option.task}.",
            labels=listed(sorted(used), _MAX_EXAMPLES),
            task=old.name,
            known=listed(old.label_names, _MAX_EXAMPLES),
        )


def _renamed_annotators(reading: Reading, aliases: Aliases) -> list[Notice]:
    pairs = [(old, new) for old, new in reading.names.items() if aliases.annotators.get(old) == new]
    template = "Annotators were read under the names that they have now: {pairs}."
    return [Notice("former_names", template, pairs=read_as(pairs))] if pairs else []


def _with_names_settled(
    database: Database,
    plan: ImportPlan,
    plan_with: Callable[[Aliases], ImportPlan],
    *,
    as_before: bool,
) -> ImportPlan:
    """Choose between the meanings of names that have changed owners since an import.

    A reading under which the project holds every answer already is the right one: these files
    were imported before, or exported since. Any other file has to be asked about.
    """
    with database.read() as tx:
        meanings = earlier_names(tx, plan.aliases, plan.reading.names)
    rivals = []
    for earlier in meanings:
        # Files that cannot be read with those names were not written with them.
        with suppress(InputError):
            if _content(rival := plan_with(earlier.aliases)) != _content(plan):
                rivals.append((earlier, replace(rival, notices=[_read_as_before(earlier)])))
    if not rivals or (not as_before and _has_no_news(database, plan)):
        return plan
    for _, rival in rivals:
        if _has_no_news(database, rival):
            return rival
    earlier, rival = rivals[0]
    if as_before:
        return rival
    if not earlier.is_latest:
        return plan
    pairs = read_as(earlier.moved.items())
    now = Message("names_now", "The files use the names that the project has now.")
    before = Message("names_before", "The files use the names of then: read {pairs}.", pairs=pairs)
    raise InputError(
        "ambiguous_names",
        "At an earlier import, {names} stood for something else than now.",
        names=listed(earlier.moved, _MAX_EXAMPLES),
        choices=[Choice(now, {"names_as": "now"}), Choice(before, {"names_as": "before"})],
    )


def _read_as_before(earlier: EarlierNames) -> Notice:
    return Notice(
        "earlier_names",
        "Names were read as at an earlier import: {pairs}. To take them as they are now, "
        "give {option.names_as:now}.",
        pairs=read_as(earlier.moved.items()),
    )


def _content(plan: ImportPlan) -> list[object]:
    """All that two readings of the same files can differ in."""
    return [
        (found.task.name, found.annotators, found.values, found.value.tobytes())
        for found in (*plan.reading.answers, *plan.reading.gold)
    ]


def _has_no_news(database: Database, plan: ImportPlan) -> bool:
    changes = [part for each in dry_run(database, plan).tasks for part in (each.answers, each.gold)]
    return all(part.unchanged == part.total for part in changes)


def _all_new(found: Sequence[Answers], task: str) -> Changes:
    own = [answers for answers in found if answers.task.name == task]
    return Changes(sum(len(a) - (0 if a.replaced is None else int(a.replaced.sum())) for a in own))


def _write(tx: Tx, plan: ImportPlan, progress: Progress) -> ImportResult:
    present = {stored.task.name: stored for stored in tasks.read_all(tx)}
    # Newcomers may join meanwhile, but a name must not change owners.
    people = list(annotators.names_by_id(tx).values())[: len(plan.known_annotators)]
    item_count = items.count(tx) - len(items.removed(tx))
    now = ([stored.task for stored in present.values()], people, item_count)
    if now != (list(plan.known_tasks), list(plan.known_annotators), plan.known_items):
        raise InputError(
            "project_changed", "The project changed while the files were read. Import them again."
        )
    added = _add_items(tx, plan, progress)
    each, edited, overruled = [], 0, 0
    for task in plan.tasks:
        stored = present.get(task.name)
        stored = tasks.change(tx, stored, task) if stored else tasks.add(tx, task)
        answers, gold = _add_to_task(tx, stored, plan, added.indexes, progress)
        each.append(TaskChanges(task, Changes(*answers[:3]), Changes(*gold[:3])))
        edited += answers.edited
        overruled += gold.overruled
    predictions.adopt_answers(tx)
    has_new_task = any(task.name not in present for task in plan.tasks)
    items.prepare(tx, None if has_new_task else added.indexes)
    unchanged = len(added.indexes) - added.new - added.changed
    notices = _notices(added.hidden_changes, edited, overruled)
    return _result(plan, Changes(added.new, added.changed, unchanged), each, notices)


def _add_items(tx: Tx, plan: ImportPlan, progress: Progress) -> AddedItems:
    try:
        return items.add_items(tx, plan.reading.items, progress, trust_ids=plan.trust_ids)
    except InputError as error:
        if error.code not in ID_COLLISIONS:
            raise
        others = Message(
            "join_by_text", "They are other items. Match by text, and add the new ones."
        )
        same = Message("join_by_id", "They are corrections. Replace the project's content.")
        by_text = [] if plan.reading.items.texts is None else [Choice(others, {"join": "text"})]
        raise InputError(
            error.cause, file=plan.source, choices=[*by_text, Choice(same, {"join": "id"})]
        ) from None


def _add_to_task(
    tx: Tx, stored: StoredTask, plan: ImportPlan, indexes: IntArray, progress: Progress
) -> tuple[AddedAnswers, AddedGold]:
    reading, task = plan.reading, stored.task.name
    answers = next((found for found in reading.answers if found.task.name == task), None)
    gold = next((found for found in reading.gold if found.task.name == task), None)
    added, added_gold = AddedAnswers(0, 0, 0), AddedGold(0, 0, 0, 0)
    if stored.kind.anchor_fields or stored.kind.ranks_candidates:
        for found in filter(None, (answers, gold)):
            _check_fit(tx, stored, found, indexes, plan.source)
    # Only annotators who are in the project can go on record.
    annotators.ids_for(tx, answers.annotators if answers else ())
    names = name_record(tx, stored, plan.aliases, reading.names)
    if answers:
        added = add_answers(tx, stored, answers, indexes, plan.source, progress, names)
    record_names(tx, stored, plan.source, names)
    if gold:
        given = np.flatnonzero(gold.value != MISSING)
        values = list(taken(gold.values, gold.value[given]))
        added_gold = add_gold(tx, stored, indexes[gold.item[given]], values, plan.source)
    return added, added_gold


def _check_fit(tx: Tx, stored: StoredTask, found: Answers, indexes: IntArray, source: str) -> None:
    """Check the values against the project's items, which may hold more than the files do."""
    given = found.where(found.value != MISSING)
    for rows in in_batches(np.argsort(given.item).tolist()):
        own = items.read(tx, indexes[given.item[rows]].tolist())
        for item, code in zip(own, given.value[rows].tolist(), strict=True):
            try:
                stored.kind.check_fit(given.values[code], item)
            except InputError as error:
                raise InputError(error.cause, file=source) from None


def _notices(hidden_changes: Sequence[str], edited: int, overruled: int) -> list[Notice]:
    notices = []
    if hidden_changes:
        notices.append(
            Notice(
                "fields_changed",
                "Items with answers or gold values get other values for {fields}. No desk shows "
                "those fields, so the answers stay.",
                fields=listed(hidden_changes),
            )
        )
    if edited:
        notices.append(
            Notice(
                "edited_since",
                "The project differs from the files on {answers}, edited at a desk since the "
                "last import. The edits stand.",
                answers=counted(edited, "answer"),
            )
        )
    if overruled:
        notices.append(
            Notice(
                "gold_overruled",
                "On {items}, someone has decided otherwise than the imported gold. "
                "Their decision stands.",
                items=counted(overruled, "item"),
            )
        )
    return notices


def _result(
    plan: ImportPlan, item_changes: Changes, each: list[TaskChanges], notices: list[Notice]
) -> ImportResult:
    reading = plan.reading
    return ImportResult(
        reading.understood,
        reading.account.fates,
        reading.account.left_out,
        reading.annotators,
        item_changes,
        each,
        (*reading.notices, *plan.notices, *notices),
    )
