"""Text as people type it, less the differences that they do not mean."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_LISTED_NAME = re.compile(r'\s*"((?:[^",]|"")*,(?:[^"]|"")*)"\s*(?=,|$)|([^,]+)')


def comma_separated(text: str) -> list[str]:
    """A name with a comma in it stands in double quotes, as in CSV.

    >>> comma_separated('low, high, "yes, very",')
    ['low', 'high', 'yes, very']
    """
    parts = (quoted.replace('""', '"') or bare for quoted, bare in _LISTED_NAME.findall(text))
    return [name for part in parts if (name := part.strip())]


def as_names(names: str | Iterable[T]) -> list[T | str]:
    """One string holds names as the commands take them, separated by commas."""
    return [*comma_separated(names)] if isinstance(names, str) else [*names]


def comma_joined(names: Iterable[str]) -> str:
    """The text that `comma_separated` splits into these names."""
    return ",".join('"' + name.replace('"', '""') + '"' if "," in name else name for name in names)


def evenly_spaced(text: str) -> str:
    """With one space between its words, and one spelling of its accents."""
    composed = unicodedata.normalize("NFC", text)
    # Most texts are so already. Of all white space, only the plain space is printable.
    if composed.isprintable() and "  " not in composed:
        return composed.strip(" ")
    return " ".join(composed.split())


def caseless(text: str) -> str:
    r"""
    >>> caseless("ZOE\u0308") == caseless("Zo\u00eb")
    True
    """
    return unicodedata.normalize("NFC", text).casefold()


def unaccented(text: str) -> str:
    """
    >>> unaccented("Débit")
    'Debit'
    """
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def literal_markdown(text: str) -> str:
    r"""One line of Markdown that shows as this text. It escapes only what could be markup.

    >>> print(literal_markdown("1. Is *this* <b>\nfine, then?"))
    1\. Is \*this\* \<b\> fine, then?
    """
    escaped = re.sub(r"[\\`*_\[\]<>#|~&]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", escaped)
