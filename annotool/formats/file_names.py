"""Ids and people's names as file names that are safe on every system, and back."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

from annotool.model.errors import InputError
from annotool.model.messages import shortened
from annotool.model.typed_text import caseless

_MAX_BYTES = 240
# Dots at the edges hide a file or leave the folder, and Windows keeps some names for devices.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[._ ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).',
    re.IGNORECASE,
)
_CAPITAL_OR_UNSAFE = re.compile(f"(?-i:[^ -@\\[-~])|{_UNSAFE.pattern}", re.IGNORECASE)


def file_names(names: Sequence[str]) -> list[str]:
    """Percent-encoded where need be, and distinct even where letter case is ignored.

    >>> file_names(["doc 1", "../x", "ann", "Ann"])
    ['doc 1', '%2E.%2Fx', 'ann', '%41nn']
    """
    folded = list(map(caseless, names))
    uses = Counter(folded)
    encoded = [
        (_UNSAFE if uses[key] == 1 else _CAPITAL_OR_UNSAFE).sub(_percent, name)
        for name, key in zip(names, folded, strict=True)
    ]
    for name, file_name in zip(names, encoded, strict=True):
        if len(file_name.encode()) > _MAX_BYTES:
            raise InputError(
                "name_too_long",
                "{name!r} is too long to name a file. Write a table instead.",
                name=shortened(name, 60),
            )
    return encoded


def name_of_file(stem: str) -> str:
    """Undo `file_names`.

    >>> name_of_file("%2E.%2Fx"), name_of_file("100%")
    ('../x', '100%')
    """
    return unquote(printable(stem))


def printable(file_name: str) -> str:
    r"""The name with each byte that is not UTF-8 spelled out, so that it can be shown and stored.

    >>> print(printable("caf\udce9.csv"))
    caf\xe9.csv
    """
    return file_name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())
