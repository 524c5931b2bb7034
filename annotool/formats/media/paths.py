"""Telling the paths of audio and pictures from other text."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

# Those on the second line cannot be read. They count so that an import names them.
_ENDINGS = (
    "wav|flac|mp3|ogg|oga|opus|jpe?g|png|gif|bmp|tiff?|webp|m4a|aac|wma|aiff?|amr|sph|heic|avif|jp2"
)
_PATH = re.compile(rf"(?!.*://)[^\n]{{1,1000}}\.({_ENDINGS})\s*", re.IGNORECASE)
_SAMPLE = 20


def is_media_path(cell: Any) -> bool:
    """
    >>> list(map(is_media_path, ["clips/a.WAV", "https://example.org/a.png", "a.txt", 3]))
    [True, False, False, False]
    """
    return isinstance(cell, str) and bool(_PATH.fullmatch(cell))


def holds_paths(cells: Iterable[Any]) -> bool:
    """Whether most of a column's first filled cells are paths of media."""
    sample = list(islice(filter(None, cells), _SAMPLE))
    return 2 * sum(map(is_media_path, sample)) > len(sample)


def starts_with_media_path(text: str) -> bool:
    """Whether a text is a list of files, as many data sets come with."""
    return holds_paths(re.split(r"[\t,;|]", line)[0] for line in text.splitlines()[:_SAMPLE])
