"""What an item is called at the desk, so that an annotator and the lead can talk about it."""

import hashlib
import re
from collections.abc import Iterable

from annotool.kinds import kind_named
from annotool.model.preferences import MIN_NAME_LENGTH
from annotool.model.task import Task
from annotool.model.typed_text import caseless

# Reading every id would hold up the first item of a large project.
SAMPLE_SIZE = 900

_RANDOM = re.compile(r"[0-9a-fA-F-]{16,}")
_NUMBERED = re.compile(r"(\D*)\d+(\D*)")
_CODE_LENGTH = 6


class ItemNames:
    """Ids are shown if those of the `sample` are random, or differ only in one number.

    >>> [ItemNames(ids, []).of(ids[0]) for ids in (["t1", "t20"], ["pos/1", "neg/2"])]
    ['t1', '#677acf']
    """

    def __init__(self, sample: Iterable[str], tasks: Iterable[Task]) -> None:
        stems = set(map(_stem, sample))
        self._stem = stems.pop() if len(stems) == 1 else None
        words = re.findall(r"[^\W_]+", caseless(self._stem or ""))
        if any(_may_tell(words, task) for task in tasks):
            self._stem = None

    def of(self, id: str) -> str:
        return id if self._stem is not None and _stem(id) == self._stem else code_of(id)


def _may_tell(words: list[str], task: Task) -> bool:
    """Whether one of an id's words is a label, or may be the name of a candidate's system."""
    if kind_named(task.kind).ranks_candidates:
        return any(len(word) >= MIN_NAME_LENGTH for word in words)
    return any(caseless(name) in words for name in task.label_names)


def _stem(id: str) -> str | None:
    """What an id has around its one number."""
    if _RANDOM.fullmatch(id):
        return " "
    numbered = _NUMBERED.fullmatch(id)
    return " ".join(numbered.groups()) if numbered else None


def code_of(id: str) -> str:
    """The name of an item whose id must not be shown. It is the same in every package.

    >>> code_of("pos/1")
    '#677acf'
    """
    return "#" + hashlib.sha256(id.encode()).hexdigest()[:_CODE_LENGTH]
