"""What a reader makes of one file, before it is checked and joined with the others."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from numpy.typing import NDArray

from annotool.formats.guessing import guess_kind
from annotool.formats.options import ReadOptions
from annotool.formats.reading import Preview
from annotool.formats.source import Source
from annotool.kinds import Kind
from annotool.model.arrays import IntArray
from annotool.model.items import Items
from annotool.model.messages import Notice

# The optional columns of `Answers` that files can give, each with its value where they do not.
DETAILS: dict[str, Any] = {
    "round": 1,
    "unsure": False,
    "note": "",
    "seconds": float("nan"),
    "answered_at": float("nan"),
}

# Causes for leaving a record out.
NO_ANSWER = "cells with no answer"
OTHER_TASKS = "answers to other tasks"

_SAMPLE = 20


class Ids(Enum):
    """What a file's item ids are worth."""

    SHARED = auto()
    # They mean nothing outside the file.
    LOCAL = auto()
    # The file has none, so these are row numbers.
    POSITIONS = auto()


@dataclass(frozen=True)
class RawAnswers:
    """One file's answers to one task, coded like `Answers`, with values as they were written."""

    item: IntArray
    annotators: Sequence[str]
    annotator: IntArray
    # Whatever `Kind.coerce` takes.
    values: Sequence[Any]
    value: IntArray
    line: IntArray | None = None
    details: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    task: str | None = None
    kind: Kind | None = None
    gold: bool = False
    # A program wrote these labels, so none is a slip of the hand or a mark for "missing".
    verbatim: bool = False
    # The rows say only who saw what: "nothing to mark", unless another row says more.
    coverage: bool = False
    # By its very shape, no two rows have the same item and annotator.
    distinct: bool = False
    # For the spans of one value after another, the texts that they should cover and their lines.
    covered: tuple[Sequence[str | None], IntArray] | None = None

    @property
    def is_anchored(self) -> bool:
        kind = self.kind or guess_kind(self.values[:_SAMPLE], len(self.item))
        return kind.anchored


@dataclass(frozen=True)
class Part:
    file: str | None
    shape: str
    items: Items
    answers: Sequence[RawAnswers] = ()
    ids: Ids = Ids.SHARED
    left_out: Mapping[str, int] = field(default_factory=dict)
    notices: Sequence[Notice] = ()
    preview: Preview | None = None


class Format(NamedTuple):
    """Another tool's files. `read` is given all those that it recognised."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Sequence[Source], ReadOptions], Iterable[Part]]
