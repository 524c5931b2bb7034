"""doccano's exports: one file per user or, before 2021, all users in one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from annotool.formats.json_records import json_records
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tables import names, read_table
from annotool.formats.tools.detect import DOCCANO_LABEL_KEYS, DOCCANO_OWN_KEYS
from annotool.formats.tools.json_fields import (
    Object,
    as_object,
    list_at,
    located,
    name_at,
    objects_at,
    offset_at,
    text_at,
)
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.submissions import (
    Link,
    Question,
    Submission,
    ToolFile,
    are_written,
    parts_of,
)
from annotool.kinds import CATEGORY, MULTILABEL, SPANS, TEXT
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message

_METADATA_KEYS = ("meta", "metadata")
_OWN_KEYS = {"id", "text", "data", "comment_count", *DOCCANO_OWN_KEYS}
# The lists of each type of project. Any other is metadata, which doccano puts beside them.
_ANSWER_KEYS = (
    ("cats", "entities", "relations"),
    ("cats", "entities"),
    ("entities", "relations"),
    *((key,) for key in ("label", "labels", "cats", "entities", "bbox", "segmentation")),
    ("annotations",),
)
_NOT_READ = {"bbox": "boxes", "segmentation": "image segments"}
# Between the labels of a cell. A label such as C# keeps its own.
_JOINER = re.compile("(?<=.)#(?=[^#])")
_LABELS = Question(None, CATEGORY)
_NO_DETAILS: Object = {}


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    by_text = options.join == "text" or (options.join is None and len(sources) > 1)
    owners = zip(sources, file_annotators(sources), strict=True)
    files = [_read_file(source, annotator, by_text, options) for source, annotator in owners]
    _leave_out_idle_members(files)
    entries = [
        (e.item, label) for f in files for e in f.submissions for label in e.values.get(_LABELS, ())
    ]
    # A sequence-to-sequence project lists its texts just as another lists its classes.
    if options.kind == TEXT.name or (options.kind is None and are_written(entries)):
        for file in files:
            _as_written(file)
    parts = parts_of(files, options, empty_may_be_unseen=True)
    if any(source.suffix == ".csv" for source in sources):
        # People edit CSV files, and type their own under the same header.
        return [replace(part, answers=list(map(_as_typed, part.answers))) for part in parts]
    return parts


def _as_typed(raw: RawAnswers) -> RawAnswers:
    return replace(raw, verbatim=False, kind=None) if raw.kind is CATEGORY else raw


def _records(source: Source, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """A CSV file's rows, as the JSON export has them."""
    if source.suffix != ".csv":
        yield from json_records(source)
        return
    table = read_table(source, options)
    own = {table.column(name): name for name in ("id", "text", "label", "Comments")}
    for line, row in zip(table.lines.tolist(), table.frame.iter_rows(named=True), strict=True):
        record = {own.get(column, column): cell for column, cell in row.items()}
        labels = _JOINER.split(record["label"]) if record["label"] else []
        comments = [record["Comments"]] if record["Comments"] else []
        yield line, {**record, "label": labels, "Comments": comments}


def _answer_keys(record: Object) -> Sequence[str]:
    for keys in _ANSWER_KEYS:
        if all(isinstance(record.get(key), list) for key in keys):
            return keys
    return [key for key in DOCCANO_LABEL_KEYS if key in record]


def _leave_out_idle_members(files: Sequence[ToolFile]) -> None:
    """doccano writes a file for every member of a project, also for one who never labelled."""
    idle = [file for file in files if not any(entry.values for entry in file.submissions)]
    for file in idle if len(idle) < len(files) else ():
        file.leave_out("records of members who labelled nothing", len(file.submissions))
        file.submissions = []


def _read_file(source: Source, annotator: str, by_text: bool, options: ReadOptions) -> ToolFile:
    """`by_text` says that a text is all that tells an item, so one that comes twice is one item."""
    file = ToolFile(source.name, "doccano export", local_ids=True)
    first_ids: dict[str | None, object] = {}
    pooled: list[tuple[int, int, set[str]]] = []
    for line, record in _records(source, options):
        with located(source, line):
            record = as_object(record)
            text = text_at(record, "text" if "text" in record else "data")
            item_id = record.get("id") if text else record.get("filename", record.get("id"))
            item_id = first_ids.setdefault(text, item_id) if by_text and text else item_id
            keys = _answer_keys(record)
            item = file.item(item_id, text, _fields(record, keys), line)
            for key in _NOT_READ.keys() & keys:
                file.cannot_hold(_NOT_READ[key], len(list_at(record, key)))
            if "annotations" in keys:
                by_user = _by_user(record, annotator)
                pooled.append((item, line, set(by_user)))
            else:
                by_user = {annotator: {k: list_at(record, k) for k in keys if k not in _NOT_READ}}
                if options.kind is None and options.format is None:
                    _refuse_votes(by_user[annotator])
            details = {"note": note} if (note := _note(record)) else _NO_DETAILS
            for user, lists in by_user.items():
                values = _values(file, text, lists)
                file.submissions.append(Submission(item, user, values, line, details=details))
    users = sorted({user for _, _, present in pooled for user in present})
    for item, line, present in pooled:
        file.submissions += [Submission(item, u, {}, line) for u in users if u not in present]
    return file


def _refuse_votes(lists: dict[str, list[Any]]) -> None:
    """doccano gives an item a label once, so these records only look like its own."""
    for key, entries in lists.items():
        labels = [entry for entry in entries if not isinstance(entry, (list, dict))]
        if len(set(labels)) < len(labels):
            raise InputError(
                "votes_or_labels",
                "The list {key!r} repeats a label, which doccano never writes. It may hold "
                "several people's votes.",
                key=key,
                choices=[
                    Choice(
                        Message("list_is_votes", "Each entry is one person's vote."),
                        {"format": "jsonl", "annotator_column": key},
                    ),
                    Choice(
                        Message("list_is_labels", "Each list is one person's labels."),
                        {"kind": MULTILABEL.name},
                    ),
                ],
            )


def _by_user(record: Object, annotator: str) -> dict[str, dict[str, list[Any]]]:
    """The entries of the older format, as each user's own file would list them."""
    by_user: dict[str, dict[str, list[Any]]] = {}
    for entry in objects_at(record, "annotations"):
        who = next((key for key in entry if _names_a_person(key)), None)
        user = name_at(entry, who) if who else annotator
        labels = by_user.setdefault(user, {"label": []})["label"]
        is_span = "start_offset" in entry or "start" in entry
        labels.append(entry if is_span else entry.get("label", entry.get("text")))
    return by_user


@lru_cache
def _names_a_person(key: str) -> bool:
    return names.key(key) in (*names.ANNOTATOR, *names.MAYBE_ANNOTATOR)


def _values(file: ToolFile, text: str | None, lists: dict[str, list[Any]]) -> dict[Question, Any]:
    values: dict[Question, Any] = {}
    links = [_link(as_object(entry, "A relation")) for entry in lists.pop("relations", ())]
    for key, entries in lists.items():
        # Only a project of intents and slots has two tasks.
        task = key if key in ("cats", "entities") else None
        if entries and isinstance(entries[0], list | dict):
            marks = list(map(_mark, entries))
            values[Question(task, SPANS)] = file.spans(text, marks, links, utf16=True)
        elif entries:
            values[Question(task, CATEGORY)] = list(map(label_name, entries))
    if not any(question.kind is SPANS for question in values):
        file.leave_out("relations that do not join two spans", len(links))
    return values


def _mark(entry: Any) -> Mark:
    if isinstance(entry, list):
        entry = dict(zip(("start_offset", "end_offset", "label"), entry, strict=False))
    span = as_object(entry, "A span")
    start, end = ("start", "end") if "start" in span else ("start_offset", "end_offset")
    offsets = offset_at(span, start), offset_at(span, end)
    id = None if span.get("id") is None else name_at(span, "id")
    return Mark([offsets], name_at(span, "label"), id=id)


def _link(relation: Object) -> Link:
    source, target, type = (name_at(relation, key) for key in ("from_id", "to_id", "type"))
    return Link(source, target, type)


def _fields(record: Object, answer_keys: Sequence[str]) -> dict[str, Any]:
    fields = {
        key: value
        for key, value in record.items()
        if key not in _OWN_KEYS and key not in answer_keys
    }
    for key in _METADATA_KEYS:
        if isinstance(fields.get(key), dict):
            fields |= fields.pop(key)
    return fields


def _note(record: Object) -> str:
    comments = list_at(record, "Comments")
    return "\n".join(str(c.get("comment", "") if isinstance(c, dict) else c) for c in comments)


def _as_written(file: ToolFile) -> None:
    for entry in file.submissions:
        if texts := entry.values.get(_LABELS):
            entry.values = {Question(None, TEXT): texts[0]}
            file.leave_out("further texts for the same item", len(texts) - 1)
