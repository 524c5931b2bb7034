"""Audio clips and pictures as parts of items.

An item holds one in a field, as a reference that names its content: `media:<SHA-256>.<format>`.
Whatever compares, revises or hashes an item's fields therefore covers its media too.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from annotool.model.items import Item, Items
from annotool.model.messages import Message, translatable

# The fields that an import gives an item: its reference, and the names that only the lead sees.
MEDIA_FIELD = "media"
FILE_FIELD = "file"
FOLDER_FIELD = "folder"
NAME_FIELD = "given_id"

# Stored media have one of these formats, whatever they were imported from.
AUDIO_FORMATS = ("wav", "flac", "mp3", "ogg", "opus")
PICTURE_FORMATS = ("jpg", "png")

_PREFIX = "media:"
_REFERENCE = re.compile(
    rf"{_PREFIX}([0-9a-f]{{64}})\.({'|'.join((*AUDIO_FORMATS, *PICTURE_FORMATS))})"
)


@dataclass(frozen=True)
class Media:
    """A clip or a picture, known by the SHA-256 `digest` of its stored bytes.

    >>> media = Media.holding(b"...", "png")
    >>> Media.of(media.reference) == media, media.title, Media.of("cat.png")
    (True, '[picture ab5df6]', None)
    """

    digest: str
    format: str

    @classmethod
    def holding(cls, content: bytes, format: str) -> Media:
        return cls(hashlib.sha256(content).hexdigest(), format)

    @classmethod
    def of(cls, cell: Any) -> Media | None:
        """The media that a field's value refers to, if it is a reference."""
        if isinstance(cell, str) and cell.startswith(_PREFIX):
            found = _REFERENCE.fullmatch(cell)
            return cls(found[1], found[2]) if found else None
        return None

    @property
    def file_name(self) -> str:
        return f"{self.digest}.{self.format}"

    @property
    def reference(self) -> str:
        return _PREFIX + self.file_name

    @property
    def is_audio(self) -> bool:
        return self.format in AUDIO_FORMATS

    @property
    def title(self) -> str:
        """What stands for it in a list or a report."""
        audio, picture = translatable("[audio {code}]"), translatable("[picture {code}]")
        return str(Message("media", audio if self.is_audio else picture, code=self.digest[:6]))


def media_fields(item: Item) -> dict[str, Media]:
    return {name: media for name, cell in item.fields.items() if (media := Media.of(cell))}


def media_in(items: Iterable[Item]) -> set[Media]:
    return {media for item in items for media in media_fields(item).values()}


def media_columns(items: Items) -> list[str]:
    """The fields in which some item has a clip or a picture."""
    return [name for name, cells in items.fields.items() if any(map(Media.of, cells))]


def naming_fields(items: Items) -> list[str]:
    """The fields that say which file an item is, as the ids of clips and pictures do not."""
    names = [name for name in (FILE_FIELD, NAME_FIELD) if name in items.fields]
    return names if names and media_columns(items) else []


def path_parts(path: str) -> tuple[str, ...]:
    r"""
    >>> path_parts(r" .\clips\a.wav")
    ('clips', 'a.wav')
    """
    return PurePosixPath(path.strip().replace("\\", "/")).parts


class FileNames:
    """Finds items by the files that they were imported from, whose names their ids leave out.

    A name is the id that a table gave, or a path. The path may lack its ending, and may start in
    a higher or a lower folder than the item's.

    >>> names = FileNames(Items(["1", "2"], None, {"file": ["cat/a.png", "dog/a.png"]}))
    >>> names.find("/data/dog/a.png"), names.find("cat/a"), names.find("a.png")
    ([1], [0], [0, 1])
    >>> names.find("cow/a.png")
    []
    """

    def __init__(self, items: Items) -> None:
        self._by_id: dict[str, list[int]] = {}
        self._by_name: dict[str, list[tuple[int, tuple[str, ...]]]] = {}
        for index, name in _filled(items.fields.get(NAME_FIELD, ())):
            self._by_id.setdefault(name, []).append(index)
        for index, path in _filled(items.fields.get(FILE_FIELD, ())):
            *folders, name = path_parts(path) or ("",)
            for short in {name, name.rpartition(".")[0], name.partition(".")[0]} - {""}:
                self._by_name.setdefault(short, []).append((index, tuple(reversed(folders))))

    def __bool__(self) -> bool:
        return bool(self._by_id or self._by_name)

    def find(self, name: str) -> list[int]:
        """The positions of the items that fit the name best."""
        if name in self._by_id:
            return self._by_id[name]
        last, *folders = reversed(path_parts(name) or ("",))
        fits = {
            index: (min(len(own), len(folders)), len(own) == len(folders))
            for index, own in self._by_name.get(last, ())
            if all(one == other for one, other in zip(own, folders, strict=False))
        }
        best = max(fits.values(), default=None)
        return [index for index, fit in fits.items() if fit == best]


def _filled(cells: Sequence[Any]) -> list[tuple[int, str]]:
    return [(index, cell) for index, cell in enumerate(cells) if isinstance(cell, str)]
