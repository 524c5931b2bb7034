"""What any reader makes of its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from annotool.model.answers import Answers
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed


class Role(Enum):
    """What a table's column is read as."""

    ITEM = "item id"
    TEXT = "text"
    ANNOTATOR = "annotator"
    LABEL = "answers"
    CANDIDATE = "candidate"
    SYSTEM = "system"
    FIELD = "field"
    # A span's offset, a round, a note and the like, which go by their usual names.
    DETAIL = "detail"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Preview:
    """The top of a table, for someone who checks how it is read."""

    file: str
    roles: Mapping[str, Role]
    rows: Sequence[Sequence[str | None]]


@dataclass(frozen=True)
class Account:
    """Where every record went. A record that is refused stops the reading with an `InputError`."""

    kept: int = 0
    duplicate: int = 0
    replaced: int = 0
    skipped: int = 0
    # Records that are no answers, by cause: drafts, rejected work, relations and so on.
    left_out: dict[str, int] = field(default_factory=dict)

    @property
    def fates(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("kept", "duplicate", "replaced", "skipped")}


@dataclass(frozen=True)
class Reading:
    """Items, and one `Answers` per task over those same items."""

    # As in "wide table" or "Label Studio export".
    shape: str
    items: Items
    answers: Sequence[Answers] = ()
    # Values that the files give as correct, under a single annotator.
    gold: Sequence[Answers] = ()
    account: Account = field(default_factory=Account)
    notices: Sequence[Notice] = ()
    previews: Sequence[Preview] = ()
    # What each annotator of the files is called here.
    names: Mapping[str, str] = field(default_factory=dict)

    @property
    def annotators(self) -> list[str]:
        return list(dict.fromkeys(name for task in self.answers for name in task.annotators))

    @property
    def understood(self) -> str:
        """As in "3 annotators, 445 items, wide table"."""
        return describe(self.shape, self.items, self.answers)

    def summary(self) -> str:
        """As in "3 annotators, 445 items; labels 'yes', 'no'."."""
        found = [*self.answers, *self.gold]
        labels = listed(dict.fromkeys(n for each in found for n in each.task.label_names), 5)
        return _size(self.items, self.answers) + (f"; labels {labels}." if labels else ".")


def describe(shape: str, items: Items, answers: Sequence[Answers]) -> str:
    return f"{_size(items, answers)}, {shape}"


def _size(items: Items, answers: Sequence[Answers]) -> str:
    if not answers:
        return counted(len(items), "item")
    who = counted(len({name for task in answers for name in task.annotators}), "annotator")
    if all(task.anonymous for task in answers):
        who = counted(sum(map(len, answers)), "vote")
    count = _answered_items(items, answers)
    rest = f" ({len(items) - count:,} more without answers)" if count < len(items) else ""
    return f"{who}, {counted(count, 'item')}{rest}"


def _answered_items(items: Items, answers: Sequence[Answers]) -> int:
    answered = np.zeros(len(items), dtype=bool)
    for task in answers:
        has_no_repeats = task.round is None and task.replaced is None
        if has_no_repeats and len(task) == len(items) * len(task.annotators) > 0:
            return len(items)
        answered[task.item.astype(np.intp)] = True
    return int(np.count_nonzero(answered))
