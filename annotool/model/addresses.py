"""Telling a database server's URL from a path, and keeping its password out of messages."""

import re

_SCHEME = r"(?i)postgres(?:ql)?(?:\+\w+)?:"


def is_server_url(location: object) -> bool:
    return isinstance(location, str) and bool(re.match(_SCHEME + "//", location))


def was_server_url(path: object) -> bool:
    """A URL that was taken for a path has lost one of its slashes."""
    return bool(re.match(_SCHEME + r"[/\\]", str(path)))


def without_passwords(message: str) -> str:
    """
    >>> without_passwords("postgresql://ann:secret@db/study?password=secret is no file")
    'postgresql://ann@db/study?password=*** is no file'
    """
    message = re.sub(_SCHEME + r"[/\\]+[^\s:/@]*(:\S*)(?=@)", _less_group, message)
    return re.sub(r"(?i)([?&]\w*password=)[^&\s]+", r"\1***", message)


def _less_group(found: re.Match[str]) -> str:
    return found[0].removesuffix(found[1])
