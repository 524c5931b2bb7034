"""What any reader makes of its files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotool.model.answers import Answers
from annotool.model.estimate import Notice
from annotool.model.items import Items


@dataclass(frozen=True)
class Account:
    """Where every record went. A record that is refused stops the reading with an `InputError`."""

    kept: int = 0
    duplicate: int = 0
    replaced: int = 0
    skipped: int = 0
    # Records that are no answers, by cause: drafts, rejected work, relations and so on.
    left_out: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """Items, and one `Answers` a task over those same items."""

    # As in "wide table" or "Label Studio export".
    shape: str
    items: Items
    answers: Sequence[Answers] = ()
    # Values that the files give as correct, under a single annotator.
    gold: Sequence[Answers] = ()
    account: Account = field(default_factory=Account)
    notices: Sequence[Notice] = ()
