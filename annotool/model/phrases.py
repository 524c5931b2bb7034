"""Wording that messages share."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "item"), counted(1200, "item"), counted(2, "query", "queries")
    ('1 item', '1,200 items', '2 queries')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """
    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [repr(str(name)) for name in names]
    rest = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def shortened(text: str, longest: int) -> str:
    """Unlike `textwrap.shorten`, it keeps the start of a text that has no spaces.

    >>> shortened("abcde", 5), shortened("abcdef", 5)
    ('abcde', 'abcd…')
    """
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
