"""Looking through a project's items: finding some, and seeing how each was answered."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from annotool.kinds import kind_named
from annotool.kinds.consensus import disputed_items
from annotool.kinds.shown import field_text
from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.items import Item
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import caseless
from annotool.model.values import Value
from annotool.storage import items, revisions, tasks
from annotool.storage.snapshot import take_snapshot
from annotool.workflow.desk.item_names import code_of
from annotool.workflow.project import Project


class Show(Enum):
    ALL = "All items"
    ANSWERED = "Answered"
    UNANSWERED = "Not answered"
    DISPUTED = "Disputed"
    AGREED = "Agreed on"
    UNSURE = "Marked unsure"
    NOTED = "With a note"
    SKIPPED = "Skipped"
    # Every other choice leaves these out.
    RETIRED = "Retired"


@dataclass(frozen=True)
class ItemFilter:
    """`annotator` and `label` narrow the answers that `show` looks at.

    Disputes are always judged on everyone's answers.
    """

    words: str = ""
    show: Show = Show.ALL
    annotator: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class ItemSummary:
    item: Item
    # Each value that it was given and by how many, the commonest first.
    votes: Sequence[tuple[Value, int]]


class ItemFinder:
    """Keeps the task's answers from one search to the next: make a new one when they change."""

    def __init__(self, project: Project, task: str | None) -> None:
        self._project = project
        self._task = task
        self._answers: Answers | None = None

    def find(self, wanted: ItemFilter, progress: Progress = silent) -> IntArray:
        """The indexes of the items that pass the filter, in order."""
        with self._project.database.read() as tx:
            found = items.active(tx)
            if wanted.show is Show.RETIRED:
                found = np.setdiff1d(items.retired(tx), items.removed(tx))
                wanted = replace(wanted, show=Show.ALL)
        if wanted != ItemFilter(wanted.words):
            if self._answers is None:
                self._answers = take_snapshot(
                    self._project.database, self._task, details=True, progress=progress
                ).answers.current()
            found = np.intersect1d(found, np.flatnonzero(_answered_as(self._answers, wanted)), True)
        if wanted.words.strip():
            found = np.intersect1d(found, _containing(self._project, wanted.words, progress), True)
        return found


def counts(project: Project) -> tuple[int, int]:
    """How many items are in use, and how many are retired."""
    with project.database.read() as tx:
        set_aside = len(items.retired(tx))
        return items.count(tx) - set_aside, set_aside - len(items.removed(tx))


def summaries(project: Project, task: str | None, indexes: Sequence[int]) -> list[ItemSummary]:
    """For a screenful of items. Without a task, none has votes."""
    votes: dict[int, Counter[Value]] = {index: Counter() for index in indexes}
    with project.database.read() as tx:
        found = items.read(tx, indexes)
        if task is not None:
            for index, value, count in revisions.votes_on(tx, tasks.read(tx, task), indexes):
                votes[index][value] += count
    return [ItemSummary(item, votes[item.index].most_common()) for item in found]


def vote_ids(project: Project, task: str, index: int) -> set[int]:
    """The ids of the revisions that stand as an item's votes, or as skips in their place."""
    with project.database.read() as tx:
        return {vote.id for vote in revisions.of_item(tx, tasks.read(tx, task), index, votes=True)}


def field_names(project: Project, progress: Progress = silent) -> list[str]:
    """Every field that any item has, besides its text."""
    rows = items.scan(project.database, progress, "Reading the items")
    return list(dict.fromkeys(name for *_, fields in rows if fields for name in json.loads(fields)))


def _answered_as(answers: Answers, wanted: ItemFilter) -> BoolArray:
    rows = _rows_of(answers, wanted)
    nothing = np.zeros(len(answers), bool)
    match wanted.show:
        case Show.SKIPPED:
            rows &= answers.value == MISSING
        case Show.UNSURE:
            rows &= nothing if answers.unsure is None else answers.unsure
        case Show.NOTED:
            rows &= nothing if answers.note is None else answers.note != ""
        case Show.ALL:
            pass
        case _:
            rows &= answers.value != MISSING
    passing = np.zeros(len(answers.items), bool)
    passing[answers.item[rows]] = True
    if wanted.show in (Show.DISPUTED, Show.AGREED):
        votes, disputed = eligibility.votes(answers), np.zeros_like(passing)
        disputed[disputed_items(votes)] = True
        agreed = ~disputed & (np.bincount(votes.item, minlength=len(passing)) > 1)
        passing &= disputed if wanted.show is Show.DISPUTED else agreed
    return ~passing if wanted.show is Show.UNANSWERED else passing


def _rows_of(answers: Answers, wanted: ItemFilter) -> BoolArray:
    rows = np.ones(len(answers), bool)
    if wanted.annotator is not None:
        theirs = np.array([name == wanted.annotator for name in answers.annotators], bool)
        rows &= theirs[answers.annotator]
    if wanted.label is not None:
        holds = kind_named(answers.task.kind).has_label(answers.values, wanted.label)
        # MISSING is -1, and so finds the last place.
        rows &= np.append(holds, False)[answers.value]
    return rows


def _containing(project: Project, words: str, progress: Progress) -> IntArray:
    """Items with every word somewhere in their id, text or fields, in any case and script.

    An item's code at the desk finds it too.
    """
    wanted = caseless(words).split()
    by_code = words.strip().startswith("#")
    found = []
    for index, key, text, fields in items.scan(project.database, progress, "Searching"):
        own = caseless(f"{key}\n{text or ''}")
        missing = [word for word in wanted if word not in own]
        has_code = by_code and code_of(key) == wanted[0]
        if has_code or not missing or (fields and _in_fields(missing, fields)):
            found.append(index)
    return np.array(found, dtype=np.int64)


def _in_fields(words: Sequence[str], fields: str) -> bool:
    raw = caseless(fields)
    # Without escapes, a word that is not in the JSON is in no field, and parsing can be spared.
    if "\\" not in raw and not all(word in raw for word in words):
        return False
    cells = caseless("\n".join(map(field_text, json.loads(fields).values())))
    return all(word in cells for word in words)
