"""doccano's JSON Lines: a file a user or, before 2021, all users in one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from annotool.formats.json_records import json_records
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import names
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
from annotool.formats.tools.signs import DOCCANO_LABEL_KEYS, DOCCANO_OWN_KEYS
from annotool.formats.tools.submissions import Question, Submission, ToolFile, parts_of
from annotool.kinds import CATEGORY, SPANS, TEXT
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError

_METADATA_KEYS = ("meta", "metadata")
_OWN_KEYS = {
    *("id", "text", "data", "annotations", "relations", "comment_count"),
    *DOCCANO_LABEL_KEYS,
    *DOCCANO_OWN_KEYS,
}
_WORDS_OF_A_TEXT = 3
_NO_DETAILS: Object = {}


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    by_text = options.join == "text" or (options.join is None and len(sources) > 1)
    owners = zip(sources, file_annotators(sources), strict=True)
    files = [_read_file(source, annotator, by_text, options) for source, annotator in owners]
    if options.kind == TEXT.name or (options.kind is None and _are_written(files)):
        for file in files:
            _as_written(file)
    return parts_of(files, options, empty_may_be_unseen=True)


def _read_file(source: Source, annotator: str, by_text: bool, options: ReadOptions) -> ToolFile:
    """`by_text` says that a text is all that tells an item, so one that comes twice is one item."""
    file = ToolFile(source.name, "doccano export", local_ids=True)
    first_ids: dict[str | None, object] = {}
    pooled: list[tuple[int, int, set[str]]] = []
    for line, record in json_records(source):
        with located(source, line):
            record = as_object(record)
            text = text_at(record, "text" if "text" in record else "data")
            item_id = record.get("id")
            item_id = first_ids.setdefault(text, item_id) if by_text and text else item_id
            item = file.item(item_id, text, _fields(record), line)
            file.leave_out("relations", len(list_at(record, "relations")))
            if "annotations" in record:
                by_user = _by_user(record, annotator)
                pooled.append((item, line, set(by_user)))
            else:
                keys = filter(record.__contains__, DOCCANO_LABEL_KEYS)
                by_user = {annotator: {key: list_at(record, key) for key in keys}}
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
            from annotool.formats.tables.pooled import votes_or_labels

            raise InputError(votes_or_labels(key, "--format jsonl "))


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
    for key, entries in lists.items():
        # Only a project of intents and slots has two tasks.
        task = key if key in ("cats", "entities") else None
        if entries and isinstance(entries[0], list | dict):
            values[Question(task, SPANS)] = file.spans(text, list(map(_mark, entries)), utf16=True)
        elif entries:
            values[Question(task, CATEGORY)] = list(map(label_name, entries))
    return values


def _mark(entry: Any) -> Mark:
    if isinstance(entry, list):
        entry = dict(zip(("start_offset", "end_offset", "label"), entry, strict=False))
    span = as_object(entry, "A span")
    start, end = ("start", "end") if "start" in span else ("start_offset", "end_offset")
    return Mark([(offset_at(span, start), offset_at(span, end))], name_at(span, "label"))


def _fields(record: Object) -> dict[str, Any]:
    fields = {key: value for key, value in record.items() if key not in _OWN_KEYS}
    for key in _METADATA_KEYS:
        if isinstance(fields.get(key), dict):
            fields |= fields.pop(key)
    return fields


def _note(record: Object) -> str:
    comments = list_at(record, "Comments")
    return "\n".join(str(c.get("comment", "") if isinstance(c, dict) else c) for c in comments)


def _are_written(files: Iterable[ToolFile]) -> bool:
    """A sequence-to-sequence project lists its texts just as another lists its classes."""
    entries = [
        (entry.item, label)
        for file in files
        for entry in file.submissions
        for label in entry.values.get(Question(None, CATEGORY), ())
    ]
    labels = {label for _, label in entries}
    wordy = sum(len(label.split()) >= _WORDS_OF_A_TEXT for label in labels) > len(labels) / 2
    return wordy and len(labels) > 0.8 * len(set(entries))


def _as_written(file: ToolFile) -> None:
    for entry in file.submissions:
        if texts := entry.values.get(Question(None, CATEGORY)):
            entry.values = {Question(None, TEXT): texts[0]}
            file.leave_out("further texts for the same item", len(texts) - 1)
