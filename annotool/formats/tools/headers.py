"""Recognising a tool's table by its header, without reading all its rows."""

import re
from collections.abc import Iterable
from contextlib import suppress

from annotool.formats.json_records import first_record
from annotool.formats.source import DELIMITED_SUFFIXES, SHEET_SUFFIXES, Source, open_archive
from annotool.model.errors import InputError

# Room for a title above the header, and for a workbook's styles before its cells.
_LINES_TO_HEADER = 10
_BYTES_TO_HEADER = 100_000


def has_columns(source: Source, columns: Iterable[str]) -> bool:
    if source.suffix in SHEET_SUFFIXES:
        candidates = [_start_of_sheets(source)]
    elif source.suffix in (*DELIMITED_SUFFIXES, ".txt", "") and not first_record(source):
        candidates = head_of(source).splitlines()[:_LINES_TO_HEADER]
    else:
        candidates = [" ".join(first_record(source))]
    wanted = {column.lower() for column in columns}
    return any(wanted <= set(re.findall(r"\w+", text.lower())) for text in candidates)


def head_of(source: Source) -> str:
    """Empty for a file that is not text, as a folder may hold anything."""
    with suppress(InputError):
        return source.head
    return ""


def _start_of_sheets(source: Source) -> str:
    starts = []
    # Whatever is wrong with the workbook, the table reader will say.
    with suppress(Exception), open_archive(source) as archive:
        for name in archive.namelist():
            if name.endswith(("sharedStrings.xml", "sheet1.xml", "content.xml")):
                with archive.open(name) as member:
                    starts.append(member.read(_BYTES_TO_HEADER).decode(errors="replace"))
    return " ".join(starts)
