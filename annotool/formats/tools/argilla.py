"""Argilla's records, nested as `to_json` writes them or flattened into columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import list_in
from annotool.formats.json_records import first_record, json_records, looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import read_table
from annotool.formats.tools.detect import ARGILLA_USERS
from annotool.formats.tools.json_fields import (
    Object,
    as_object,
    list_at,
    located,
    name_at,
    object_at,
    objects_at,
    offset_at,
    text_field,
)
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.submissions import (
    Question,
    Submission,
    Suggested,
    ToolFile,
    are_written,
    parts_of,
)
from annotool.kinds import CATEGORY, MULTILABEL, RATING, SPANS, TEXT, Kind
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, listed

_OWN_KEYS = ("id", "status", "_server_id", "inserted_at", "updated_at")


class _Response(NamedTuple):
    question: str
    user: str
    value: Any
    # None in the nested form, which leaves it out.
    status: str | None


class _Record(NamedTuple):
    line: int
    id: object
    fields: Object
    metadata: Object
    responses: list[_Response]
    # By question: its `value`, and perhaps an `agent` and a `score`.
    suggestions: dict[str, Object]


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    records = [list(_records(source, options)) for source in sources]
    kinds = _kinds([record for own in records for record in own])
    files = [_file(*own, kinds, options) for own in zip(sources, records, strict=True)]
    if any(r.status is None for own in records for record in own for r in record.responses):
        notice = Notice(
            "status_unknown",
            "This export does not say which responses are drafts or were discarded, so all of "
            "them count. Argilla's flattened export says so.",
        )
        files[0].notices.append(notice)
    return parts_of(files, options)


def suggested(source: Source, options: ReadOptions) -> Iterator[Suggested]:
    for record in _records(source, options):
        for question, entry in record.suggestions.items():
            agent, score = str(entry.get("agent") or "") or None, entry.get("score")
            # Labels and spans each have a score of their own.
            least = min(score, default=None) if isinstance(score, list) else score
            yield Suggested(
                record.id, None, record.line, agent, question, entry.get("value"), least
            )


def _records(source: Source, options: ReadOptions) -> Iterator[_Record]:
    is_nested = isinstance(first_record(source).get("responses"), dict)
    for line, record in json_records(source) if looks_like_json(source) else _rows(source, options):
        with located(source, line):
            parsed = (_nested if is_nested else _flat)(line, as_object(record))
        yield parsed


def _rows(source: Source, options: ReadOptions) -> Iterator[tuple[int, Object]]:
    table = read_table(source, options)
    for line, row in zip(table.lines.tolist(), table.frame.iter_rows(named=True), strict=True):
        lists = {key: list_in(cell) for key, cell in row.items() if ".responses" in key}
        yield line, {**row, **{key: own for key, own in lists.items() if own is not None}}


def _nested(line: int, record: Object) -> _Record:
    by_question = object_at(record, "responses")
    responses = [
        _Response(question, name_at(entry, "user_id"), entry.get("value"), entry.get("status"))
        for question in by_question
        for entry in objects_at(by_question, question)
    ]
    fields, metadata = object_at(record, "fields"), object_at(record, "metadata")
    offered = object_at(record, "suggestions")
    suggestions = {question: object_at(offered, question) for question in offered}
    return _Record(line, record.get("id"), fields, metadata, responses, suggestions)


def _flat(line: int, record: Object) -> _Record:
    responses = []
    for question in (k.removesuffix(ARGILLA_USERS) for k in record if k.endswith(ARGILLA_USERS)):
        values, users, statuses = (
            list_at(record, f"{question}.responses{ending}") for ending in ("", ".users", ".status")
        )
        if not len(values) == len(users) == len(statuses or users):
            raise InputError(
                "responses_unmatched",
                "The question {question!r} has not as many users as responses.",
                question=question,
            )
        entries = zip(map(label_name, users), values, statuses or [None] * len(users), strict=True)
        responses += [_Response(question, *entry) for entry in entries]
    fields = {
        key: cell
        for key, cell in record.items()
        if key not in _OWN_KEYS and ".responses" not in key and ".suggestion" not in key
    }
    suggestions: dict[str, Object] = {
        key.removesuffix(".suggestion"): {
            "value": cell,
            **{part: record.get(f"{key}.{part}") for part in ("agent", "score")},
        }
        for key, cell in record.items()
        if key.endswith(".suggestion") and cell is not None
    }
    return _Record(line, record.get("id"), fields, {}, responses, suggestions)


def _kinds(records: Sequence[_Record]) -> dict[str, Kind | None]:
    """Each question's kind, or None for a ranking. The export has only the values."""
    answers: defaultdict[str, list[tuple[int, Any]]] = defaultdict(list)
    for number, record in enumerate(records):
        for response in record.responses:
            if response.value is not None:
                answers[response.question].append((number, response.value))
    return {question: _kind(own) for question, own in answers.items()}


def _kind(answers: Sequence[tuple[int, Any]]) -> Kind | None:
    values = [value for _, value in answers]
    if all(isinstance(value, int | float) for value in values):
        return RATING
    lists = [value for value in values if isinstance(value, list)]
    if not lists:
        return TEXT if are_written((item, str(value)) for item, value in answers) else CATEGORY
    if objects := [entry for entries in lists for entry in entries if isinstance(entry, dict)]:
        return SPANS if "start" in objects[0] else None
    # A ranking lists all the options each time.
    sets = {frozenset(map(str, entries)) for entries in lists}
    return None if len(sets) == 1 < min(len(lists), len(lists[0])) else MULTILABEL


def _file(
    source: Source, records: Sequence[_Record], kinds: dict[str, Kind | None], options: ReadOptions
) -> ToolFile:
    file = ToolFile(source.name, "Argilla export", by_question=True)
    with located(source, None):
        text_key = _text_key(records, SPANS in kinds.values(), options)
    for record in records:
        with located(source, record.line):
            fields = {**record.metadata, **record.fields}
            text = fields.pop(text_key) if isinstance(fields.get(text_key), str) else None
            item = file.item(record.id, text, fields, record.line)
            file.leave_out("suggestions", len(record.suggestions))
            for name, user, value, status in record.responses:
                if status == "draft" or name not in kinds:
                    file.leave_out("drafts")
                elif (kind := kinds[name]) is None:
                    file.cannot_hold("rankings")
                else:
                    values = {Question(name, kind): _value(file, kind, value, text)}
                    skipped = status == "discarded" or value is None
                    file.submissions.append(Submission(item, user, values, record.line, skipped))
    return file


def _text_key(records: Sequence[_Record], has_spans: bool, options: ReadOptions) -> str:
    """Spans name no field, so it must be the only one that is long enough for all of them."""
    if options.text_column or not has_spans:
        return text_field([record.fields for record in records], options.text_column)
    keys = list(dict.fromkeys(key for record in records for key in record.fields))
    for record in records:
        lists = (r.value for r in record.responses if isinstance(r.value, list))
        spans = (s for entries in lists for s in entries if isinstance(s, dict) and "end" in s)
        if end := max((offset_at(span, "end") for span in spans), default=0):
            texts = {key: cell for key, cell in record.fields.items() if isinstance(cell, str)}
            keys = [key for key in keys if len(texts.get(key, "")) >= end]
    if len(keys) > 1:
        raise InputError(
            "span_field_unclear",
            "The spans may lie on any of the fields {keys}. Name one with {option.text_column}.",
            keys=listed(keys),
            choices=[
                Choice(Message("spans_on", "They lie on {key!r}.", key=key), {"text_column": key})
                for key in keys
            ],
        )
    return keys[0] if keys else text_field([record.fields for record in records])


def _value(file: ToolFile, kind: Kind, value: Any, text: str | None) -> Any:
    if kind is SPANS:
        marks = [
            Mark([(offset_at(span, "start"), offset_at(span, "end"))], name_at(span, "label"))
            for span in objects_at({"value": value}, "value")
        ]
        return file.spans(text, marks)
    return [label_name(value)] if kind is CATEGORY and value is not None else value
