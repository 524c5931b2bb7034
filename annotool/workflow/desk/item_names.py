"""What an item is called at the desk, so that an annotator and the lead can talk about it."""

import hashlib
import re
from collections.abc import Iterable

from annotool.model.task import Task
from annotool.model.typed_text import caseless

_RANDOM = re.compile(r"[0-9a-fA-F-]{16,}")
_NUMBERED = re.compile(r"(\D*)\d+(\D*)")
_CODE_LENGTH = 6


def ids_are_neutral(ids: Iterable[str], tasks: Iterable[Task]) -> bool:
    """Whether the ids are random, or differ only in one number and spell no label.

    >>> [ids_are_neutral(ids, []) for ids in (["t1", "t20"], ["pos/1", "neg/2"], ["1_0", "2_1"])]
    [True, False, False]
    """
    stem = None
    for id in ids:
        numbered = _NUMBERED.fullmatch(id)
        own = numbered.groups() if numbered else ("", "") if _RANDOM.fullmatch(id) else None
        if own is None or stem not in (None, own):
            return False
        stem = own
    words = re.findall(r"[^\W_]+", caseless(" ".join(stem or ())))
    return not any(caseless(name) in words for task in tasks for name in task.label_names)


def code_of(id: str) -> str:
    """The name of an item whose id must not be shown. It is the same in every package.

    >>> code_of("pos/1")
    '#677acf'
    """
    return "#" + hashlib.sha256(id.encode()).hexdigest()[:_CODE_LENGTH]
