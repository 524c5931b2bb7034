"""Items from plain text files: one per line, or one per file."""

import hashlib
import os.path
from collections.abc import Sequence
from dataclasses import replace

from annotool.formats import limits
from annotool.formats.file_names import printable
from annotool.formats.raw_answers import Ids, Part
from annotool.formats.source import Source
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.media import FILE_FIELD
from annotool.model.messages import Notice


def read_texts(
    sources: Sequence[Source], unit: str | None, known: Items | None = None
) -> list[Part]:
    """Read a lone file as one item per line and several as one item each, unless `unit` is given.

    `known` are the items of the project that they are for.
    """
    if unit is None:
        unit = "file" if len(sources) > 1 or sources[0].found else "line"
    return [_files(sources, known)] if unit == "file" else [_lines(source) for source in sources]


def _files(sources: Sequence[Source], known: Items | None) -> Part:
    ids = [source.stem for source in sources]
    texts = [_checked(source.text, source) for source in sources]
    part = Part(sources[0].name, "text files" if ids[1:] else "text file", Items(ids, texts))
    if len(set(ids)) == len(ids):
        return part
    # Folders are often named after classes, and annotators see the ids.
    paths = _relative_paths(sources)
    taken = set(known.ids) if known else set()
    by_id = {
        path if path in taken else f"{stem}-{hashlib.sha256(path.encode()).hexdigest()[:8]}": number
        for number, (stem, path) in enumerate(zip(ids, paths, strict=True))
    }
    ids = sorted(by_id)
    texts, paths = ([column[by_id[id]] for id in ids] for column in (texts, paths))
    notice = Notice(
        "file_names_recur",
        "Some files have the same name, so each id ends in a code. The field {field!r} has the "
        "file's path.",
        field=FILE_FIELD,
    )
    return replace(part, items=Items(ids, texts, {FILE_FIELD: paths}), notices=[notice])


def _relative_paths(sources: Sequence[Source]) -> list[str]:
    """Version 0.1 took these for the ids, and a project that holds one keeps it."""
    paths = [os.path.abspath(source.path) for source in sources]  # noqa: PTH100
    root = os.path.commonpath([os.path.dirname(path) for path in paths])  # noqa: PTH120
    return [printable(os.path.relpath(path, root).replace(os.sep, "/")) for path in paths]


def _lines(source: Source) -> Part:
    texts = [
        _checked(line.removesuffix("\n").removesuffix("\r"), source, number)
        for number, line in enumerate(source.lines(), start=1)
        if line.strip()
    ]
    if not texts:
        raise InputError("empty_file", "The file is empty.", file=source.name)
    items = Items.numbered(len(texts), texts)
    return Part(source.name, "text file with one item per line", items, ids=Ids.POSITIONS)


def _checked(text: str, source: Source, line: int | None = None) -> str:
    what = "The text has {} characters"
    limits.refuse_past(limits.FIELD_CHARACTERS, len(text), what, source.name, line)
    return text
