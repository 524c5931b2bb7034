"""Answers from a project, plain files, frames or arrays, all alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from annotool.formats.assembly import task_question
from annotool.formats.detect import read_sources
from annotool.formats.normalize import normalize
from annotool.formats.options import ReadKeywords, ReadOptions
from annotool.formats.raw_answers import NO_ANSWER, OTHER_TASKS, LocatedAnswers
from annotool.formats.reading import Reading, describe
from annotool.formats.source import is_frame
from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.workflow.locations import is_project, using_database

if TYPE_CHECKING:
    from annotool.storage.database import Database


class Loaded(NamedTuple):
    answers: Answers
    # As in "3 annotators, 445 items, wide table".
    understood: str
    notices: tuple[Notice, ...]
    # That of the project which the answers come from.
    database: Database | None


def load_answers(
    sources: Any,
    *,
    as_: str = "labels",
    task: str | None = None,
    kind: str | None = None,
    level: str | None = None,
    needs_overlap: bool = False,
    details: bool = False,
    progress: Progress = silent,
    **reading: Unpack[ReadKeywords],
) -> Loaded:
    """One task's answers. `sources` is one source, a list of them, or what was loaded before.

    `needs_overlap` says that the answers are to be compared with each other.
    `details` asks a project for unsure flags, notes and times; files give what they have.
    """
    if isinstance(sources, Loaded):
        return sources
    options = ReadOptions.of(
        as_=as_, task=task, kind=kind, level=level, needs_overlap=needs_overlap, **reading
    )
    if options.labels is None and is_frame(sources):
        options = replace(options, labels=_declared_order(sources))
    sources = as_list(sources)
    if is_lone_project(sources):
        options.refuse(ReadKeywords.__annotations__.keys() - {"labels", "missing"}, "a project")
        with using_database(sources[0]) as database:
            return _from_project(database, options, details, progress)
    place = str(sources[0]) if len(sources) == 1 and _is_path(sources[0]) else None

    def wanted(found: Reading) -> Sequence[Answers]:
        every = found.gold if as_ == "gold" else found.answers
        return [answers for answers in every if not _are_remarks(answers, every)]

    def check(found: Reading) -> None:
        if not wanted(found):
            raise InputError(
                "no_answers",
                "There are no answers here, only {items}. "
                "If a column holds them, name it with {option.label_column}.",
                items=counted(len(found.items), "item"),
                file=place,
            )
        if len(wanted(found)) > 1:
            raise task_question([answers.task.name for answers in wanted(found)], place)

    found = read_sources(sources, options, progress=progress, check=check)
    [answers], notices = wanted(found), _notices(found)
    if others := [each.task.name for each in found.answers if _are_remarks(each, found.answers)]:
        template = "Passed over the occasional texts in {tasks}. To read them, give {option.task}."
        notices += (Notice("remarks_passed_over", template, tasks=listed(others)),)
    return Loaded(answers, found.understood, notices, None)


def _are_remarks(answers: Answers, every: Sequence[Answers]) -> bool:
    """Texts that go with only a few of the answers to another task, as from a comment box."""
    is_written = kind_named(answers.task.kind).is_written
    votes = [len(each.votes()) for each in (answers, *every)] if is_written and every[1:] else [0]
    return votes[0] * 4 < max(votes)


def _declared_order(frame: Any) -> list[str] | None:
    """The order of words that a frame's columns of answers share, as ordered types of theirs."""
    types = frame.collect_schema() if hasattr(frame, "collect_schema") else frame.dtypes
    orders = {
        name: list(held.categories)
        for name, held in types.items()
        if getattr(held, "ordered", False) or type(held).__name__ == "Enum"
    }
    shared = [orders["label"]] * 2 if "label" in orders else list(orders.values())
    if len(shared) < 2 or shared.count(shared[0]) < len(shared):
        return None
    return shared[0] if all(isinstance(label, str) for label in shared[0]) else None


def as_list(sources: Any) -> list[Any]:
    """A list of files or frames is several sources, while a list of rows is one array."""
    if not isinstance(sources, list | tuple):
        return [sources]
    are_sources = all(
        _is_path(each) or is_frame(each) or is_project(each) or getattr(each, "ndim", 0) == 2
        for each in sources
    )
    return list(sources) if are_sources else [sources]


def _is_path(source: object) -> bool:
    return isinstance(source, str | PathLike)


def is_lone_project(sources: list[Any]) -> bool:
    if not any(map(is_project, sources)):
        return False
    if len(sources) > 1:
        raise InputError(
            "project_among_files",
            "Give a project on its own. To add files to it, import them first.",
        )
    return True


def _from_project(
    database: Database, options: ReadOptions, details: bool, progress: Progress
) -> Loaded:
    from annotool.storage.snapshot import take_snapshot

    answers = take_snapshot(database, options.task, details=details, progress=progress).answers
    notices: list[Notice] = []
    if options.kind or options.level or options.labels or options.missing:
        located, notices = normalize(LocatedAnswers(answers), options)
        answers = located.answers
    return Loaded(answers, describe("project", answers.items, [answers]), tuple(notices), database)


def _notices(reading: Reading) -> tuple[Notice, ...]:
    causes = {**reading.account.left_out}
    for expected in (NO_ANSWER, OTHER_TASKS):
        causes.pop(expected, None)
    if not causes:
        return tuple(reading.notices)
    counts = ", ".join(f"{cause} ({count:,})" for cause, count in causes.items())
    return (*reading.notices, Notice("left_out", "Left out: {counts}.", counts=counts))
