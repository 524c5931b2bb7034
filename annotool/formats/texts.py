"""Items from plain text files: a line an item, or a file an item."""

import os.path
from collections.abc import Sequence

from annotool.formats import limits
from annotool.formats.raw_answers import Ids, Part
from annotool.formats.source import Source
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.lazy import row_numbers


def read_texts(sources: Sequence[Source], unit: str | None) -> list[Part]:
    """By default, a file on its own holds an item a line, and each of several files is an item."""
    if unit is None:
        unit = "file" if len(sources) > 1 or sources[0].found else "line"
    return [_files(sources)] if unit == "file" else [_lines(source) for source in sources]


def _files(sources: Sequence[Source]) -> Part:
    ids = [source.stem for source in sources]
    if len(set(ids)) < len(ids):
        paths = [os.path.abspath(source.path) for source in sources]  # noqa: PTH100
        root = os.path.commonpath([os.path.dirname(path) for path in paths])  # noqa: PTH120
        ids = [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]
    texts = {id: _checked(source.text, source) for id, source in zip(ids, sources, strict=True)}
    shape = "text files" if len(texts) > 1 else "text file"
    return Part(sources[0].name, shape, Items(list(texts), list(texts.values())))


def _lines(source: Source) -> Part:
    texts = [
        _checked(line.removesuffix("\r"), source, number)
        for number, line in enumerate(source.text.split("\n"), start=1)
        if line.strip()
    ]
    if not texts:
        raise InputError("The file is empty.", source.name)
    items = Items(row_numbers(len(texts)), texts)
    return Part(source.name, "text file with an item a line", items, ids=Ids.POSITIONS)


def _checked(text: str, source: Source, line: int | None = None) -> str:
    what = "The text has {} characters"
    limits.refuse_past(limits.FIELD_CHARACTERS, len(text), what, source.name, line)
    return text
