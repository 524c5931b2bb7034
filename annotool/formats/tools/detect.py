"""How each tool's files are recognised. This runs on every file, so it loads no reader."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import polars as pl

from annotool.formats.json_records import first_record
from annotool.formats.source import (
    CONLL_SUFFIXES,
    DELIMITED_SUFFIXES,
    SHEET_SUFFIXES,
    TABLE_SUFFIXES,
    Source,
    open_archive,
)
from annotool.formats.tables import names, read_table
from annotool.model.errors import InputError

DOCCANO_LABEL_KEYS = ("label", "labels", "cats", "entities")
DOCCANO_OWN_KEYS = ("Comments", "annotation_approver")
MTURK_COLUMNS = ("WorkerId", "AssignmentStatus")
ARGILLA_USERS = ".responses.users"

_POTATO_BOOKKEEPING = ("task_assignment.json",)
_POTATO_USER_FILES = ("user_state.json", "annotation_order.txt")
_DOCCANO_HEADER = re.compile(r'"?id\W+text\W(?:.*\W)?label\W+Comments\W*?\r?\n')
_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_PREFIXED_TAG = re.compile(r"[ \t][BISU]-\S+\s*$", re.MULTILINE)
# Room for a title above the header, and for a workbook's styles before its cells.
_LINES_TO_HEADER = 10
_BYTES_TO_HEADER = 100_000


def is_brat(source: Source) -> bool:
    if source.suffix == ".txt":
        return source.beside(".ann") is not None
    return source.suffix == ".ann" or source.path.name in _BRAT_SETTINGS


def is_webanno(source: Source) -> bool:
    may_be = source.suffix in (".tsv", ".tsv3", ".txt", "")
    return may_be and _head(source).lstrip().startswith("#FORMAT=WebAnno TSV 3")


def is_label_studio(source: Source) -> bool:
    flat_columns = ("annotation_id", "annotator", "lead_time")
    return is_label_studio_task(first_record(source)) or _has_columns(source, flat_columns)


def is_label_studio_task(record: Mapping[str, Any]) -> bool:
    if isinstance(record.get("task"), dict):
        return "result" in record and "completed_by" in record
    lists = record.keys() & {"annotations", "completions", "predictions"}
    return isinstance(record.get("data"), dict) and bool(lists)


def is_prodigy(source: Source) -> bool:
    record = first_record(source)
    return "answer" in record and ("_input_hash" in record or "_task_hash" in record)


def is_doccano(source: Source) -> bool:
    if source.suffix == ".csv":
        return _DOCCANO_HEADER.match(_head(source)) is not None or _has_joined_labels(source)
    record = first_record(source)
    is_current = "Comments" in record and isinstance(record.get("id"), int)
    if is_current and isinstance(record.get("filename"), str):
        return True
    if not isinstance(record.get("text", record.get("data")), str):
        return False
    is_numbered = isinstance(record.get("id"), int) and "tokens" not in record
    has_a_person = {"item", *names.ANNOTATOR} & set(map(names.key, record))
    return (
        any(isinstance(record.get(key), list) for key in (*DOCCANO_LABEL_KEYS, "annotations"))
        and (is_numbered or any(key in record for key in DOCCANO_OWN_KEYS))
        and (not has_a_person or (is_current and isinstance(record["Comments"], list)))
    )


def _has_joined_labels(source: Source) -> bool:
    """Whether it is a doccano CSV file that was edited, and still has labels such as a#b."""
    if "#" not in _head(source) or not _has_columns(source, ("id", "text", "label", "comments")):
        return False
    with suppress(InputError):
        table = read_table(source)
        labels = table.frame[table.column("label")]
        return not table.find(names.ANNOTATOR) and bool(labels.str.contains(r"\w#\w").any())
    return False


def is_argilla(source: Source) -> bool:
    record = first_record(source)
    if isinstance(record.get("fields"), dict) and isinstance(record.get("responses"), dict):
        return True
    if source.suffix == ".parquet":
        return any(name.endswith(ARGILLA_USERS) for name in _parquet_columns(source))
    return _has_columns(source, [ARGILLA_USERS])


def is_potato(source: Source) -> bool:
    """Whether it has Potato's answers, or is one of the files that Potato keeps beside them."""
    if has_potato_answers(source):
        return True
    if not source.found or source.suffix not in (".json", ".jsonl", ".txt"):
        return False
    return source.path.name in _POTATO_BOOKKEEPING or any(
        source.find(source.path.with_name(name)) for name in _POTATO_USER_FILES
    )


def has_potato_answers(source: Source) -> bool:
    record = first_record(source)
    if "instance_id_to_label_to_value" in record or "label_annotations" in record:
        return "user_id" in record or "span_annotations" in record
    return _has_columns(source, ("instance_id", "displayed_text", ":::"))


def refuse_unread_format(source: Source) -> None:
    """Refuse a file of a known format that would otherwise pass for lines of text."""
    head = _head(source).lstrip()
    if head.startswith('File type = "ooTextFile') or source.suffix == ".textgrid":
        name = "Praat"
    elif head.startswith("<?xml") or source.suffix in (".xml", ".xmi", ".eaf"):
        name = "XML"
    else:
        return
    raise InputError(
        "format_not_read",
        "{name} files are not read. Export the annotations as a table, with the columns item, "
        "annotator and label.",
        name=name,
        file=source.name,
    )


def is_mturk(source: Source) -> bool:
    """With no `Answer.` column and no rejected work to leave out, it is an ordinary table."""
    is_plain = source.suffix in DELIMITED_SUFFIXES and not re.search(
        r"answer\.|rejected", _head(source), re.IGNORECASE
    )
    return not is_plain and _has_columns(source, MTURK_COLUMNS)


def is_qrels(source: Source) -> bool:
    if source.suffix == ".qrels" or not _may_be_columns(source):
        return source.suffix == ".qrels"
    from annotool.formats.tools.trec_columns import looks_like_qrels

    head = _head(source)
    # Four columns of numbers may as well be ratings, but those would not all be 0 in the second.
    seconds = set(re.findall(r"^[ \t]*[^#\s]\S*[ \t]+(\S+)[ \t]", head, re.MULTILINE))
    return ("qrel" in source.path.name.lower() or seconds <= {"0", "Q0"}) and looks_like_qrels(head)


def is_conll(source: Source) -> bool:
    if source.suffix in CONLL_SUFFIXES or not _may_be_columns(source):
        return source.suffix in CONLL_SUFFIXES
    # A table with empty rows and labels in capitals looks much like sentences with plain tags.
    if source.suffix in TABLE_SUFFIXES and not _PREFIXED_TAG.search(_head(source)):
        return False
    from annotool.formats.conll_columns import looks_like_conll

    return looks_like_conll(_head(source))


def _may_be_columns(source: Source) -> bool:
    return source.suffix == ".tsv" or source.suffix not in TABLE_SUFFIXES


def _has_columns(source: Source, columns: Iterable[str]) -> bool:
    if source.suffix in SHEET_SUFFIXES:
        candidates = [_start_of_sheets(source)]
    elif source.suffix in (*DELIMITED_SUFFIXES, ".txt", "") and not first_record(source):
        candidates = _head(source).splitlines()[:_LINES_TO_HEADER]
    else:
        candidates = [",".join(first_record(source))]
    wanted = list(map(_letters, columns))
    return any(all(name in text for name in wanted) for text in map(_letters, candidates))


def _head(source: Source) -> str:
    """Empty for a file that is not text, as a folder may hold anything."""
    with suppress(InputError):
        return source.head
    return ""


def _parquet_columns(source: Source) -> list[str]:
    # Whatever is wrong with the file, the table reader will say.
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return list(pl.read_parquet_schema(source.data))
    return []


def _letters(text: str) -> str:
    return re.sub("[ _-]", "", text.lower())


def _start_of_sheets(source: Source) -> str:
    starts = []
    # Whatever is wrong with the workbook, the table reader will say.
    with suppress(Exception), open_archive(source) as archive:
        for name in archive.namelist():
            if name.endswith(("sharedStrings.xml", "sheet1.xml", "content.xml")):
                with archive.open(name) as member:
                    starts.append(member.read(_BYTES_TO_HEADER).decode(errors="replace"))
    return " ".join(starts)
