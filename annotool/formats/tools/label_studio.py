"""Label Studio's exports: JSON, and the flat forms JSON-MIN, CSV and TSV."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import number_in
from annotool.formats.json_records import first_record, json_records
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tools.json_fields import (
    Object,
    as_object,
    id_field,
    is_address,
    labels_at,
    list_at,
    located,
    name_at,
    object_at,
    objects_at,
    offset_at,
    text_at,
    text_field,
    time_or_none,
)
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.signs import is_label_studio_task
from annotool.formats.tools.submissions import (
    Question,
    Submission,
    ToolFile,
    parts_of,
    with_slips_of_spelling,
)
from annotool.kinds import CATEGORY, RATING, SPANS, TEXT, Kind
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError
from annotool.model.messages import Notice, listed

# A plain text in a flat export, which does not say what kind of control it came from.
UNTYPED = "untyped"

_OTHER_MEDIA = {"channel", "x", "startOffset"}
_REGION_KEYS = {"start", "x", "points", "rle", "ranges"}

# An uploaded file gets a folder and a random prefix, which differ from one project to the next.
_UPLOAD = re.compile(r"/data/upload/(?:\d+/)?(?:[0-9a-f]{8}-)?(.+)")

_OWN_COLUMNS = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("agreement", "was_cancelled", "history", "state"),
)
# The key that gives away the type of a result, whose value is all that a flat export keeps.
_TYPES = {
    **{key: key for key in ("labels", "choices", "taxonomy", "rating", "number")},
    **{f"{of}labels": f"{of}labels" for of in ("rectangle", "polygon", "keypoint", "hypertext")},
    **{f"{of}labels": f"{of}labels" for of in ("brush", "ellipse", "paragraph", "timeseries")},
    "selected": "pairwise",
    "text": "textarea",
}
_ANSWER_NAMES = (*names.LABEL, *names.MAYBE_LABEL, *names.WRITTEN_ANSWER)


def is_text_span(result: Object) -> bool:
    """Labels on audio, images and HTML have the same type."""
    value = object_at(result, "value")
    if result.get("type") != "labels" or "original_length" in result:
        return False
    return _OTHER_MEDIA.isdisjoint(value) and (
        "text" in value or isinstance(value.get("start"), int)
    )


def values_of(
    file: ToolFile, results: Iterable[Object], text: str | None, text_tag: object
) -> dict[Question, Any]:
    """`text_tag` is the `to_name` of the spans that lie on the item's text."""
    values: dict[Question, Any] = {}
    marks: dict[str, list[Mark]] = {}
    for result in results:
        type_name, value = name_at(result, "type"), object_at(result, "value")
        if is_text_span(result) and result.get("to_name") == text_tag:
            offsets = [(offset_at(value, "start"), offset_at(value, "end"))]
            labels = labels_at(value, "labels")
            file.leave_out("spans without a label", not labels)
            own = marks.setdefault(name_at(result, "from_name"), [])
            own += [Mark(offsets, label, text_at(value, "text")) for label in labels]
        elif is_text_span(result):
            file.leave_out("spans on another field than the item's text")
        elif type_name in _CONTROLS and not _REGION_KEYS & value.keys():
            kind, read = _CONTROLS[type_name]
            values[Question(name_at(result, "from_name"), kind)] = read(value)
        else:
            file.leave_out(f"{type_name} results{' on regions' * (type_name in _CONTROLS)}")
    return values | {Question(name, SPANS): file.spans(text, own) for name, own in marks.items()}


def _paths(value: Object, key: str) -> list[str]:
    """A nested choice is the list of the choices that lead to it."""
    paths = (entry if isinstance(entry, list) else [entry] for entry in list_at(value, key))
    return [label_name(" > ".join(map(label_name, path))) for path in paths]


def _written(value: Object) -> str:
    text = value.get("text")
    return text if isinstance(text, str) else "\n".join(map(str, list_at(value, "text")))


_CONTROLS: dict[str, tuple[Kind | None, Callable[[Object], Any]]] = {
    "choices": (CATEGORY, lambda value: _paths(value, "choices")),
    "taxonomy": (CATEGORY, lambda value: _paths(value, "taxonomy")),
    "pairwise": (CATEGORY, lambda value: [name_at(value, "selected")]),
    "rating": (RATING, lambda value: value.get("rating")),
    "number": (RATING, lambda value: value.get("number")),
    "textarea": (TEXT, _written),
    UNTYPED: (None, _written),
}


class Task(NamedTuple):
    line: int
    id: object
    data: Object
    annotations: list[Object]
    drafts: int = 0
    predictions: int = 0


class FullTasks:
    """They are parsed anew for each pass, as their objects take ten times the room of the file."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __iter__(self) -> Iterator[Task]:
        for line, record in json_records(self._source):
            with located(self._source, line):
                task = _task(line, as_object(record))
            yield task


def _task(line: int, record: Object) -> Task:
    if isinstance(record.get("task"), dict):
        # Cloud storage gets a file an annotation, with the task inside it.
        record = {**record["task"], "annotations": [record]}
    annotations = objects_at(record, "annotations") or objects_at(record, "completions")
    others = (len(list_at(record, key)) for key in ("drafts", "predictions"))
    return Task(line, record.get("id"), object_at(record, "data"), annotations, *others)


def read_tasks(
    sources: Sequence[Source],
    tasks: Sequence[Iterable[Task]],
    owners: Sequence[str],
    options: ReadOptions,
) -> list[ToolFile]:
    """`tasks` and `owners` have an entry a source."""
    files = [_read_file(*own, options) for own in zip(sources, tasks, owners, strict=True)]
    if _from_separate_servers(files, tasks):
        for file, owner in zip(files, owners, strict=True):
            file.submissions = [replace(entry, annotator=owner) for entry in file.submissions]
        message = (
            "The files label the same items under the same user number, as exports from separate "
            "servers do, so each file's name was taken for its annotator."
        )
        files[0].notices.append(Notice("annotators_from_files", message))
    return files


def _read_file(source: Source, tasks: Iterable[Task], owner: str, options: ReadOptions) -> ToolFile:
    data, tag, covering = _survey(source, tasks)
    with located(source, None):
        text_key = text_field(data, options.text_column or covering)
        ids = _own_ids(data, options)
    file = ToolFile(source.name, "Label Studio export", local_ids=ids is None)
    for position, task in enumerate(tasks):
        source.progress("Reading annotations", position, len(data))
        with located(source, task.line):
            fields = dict(data[position])
            text = fields.pop(text_key) if isinstance(fields.get(text_key), str) else None
            item = file.item(ids[position] if ids else task.id, text, fields, task.line)
            file.leave_out("drafts", task.drafts)
            file.leave_out("predictions", task.predictions)
            # Of two annotations by one person, the later one counts.
            timed = [(_time(annotation), annotation) for annotation in task.annotations]
            for time, annotation in sorted(timed, key=lambda pair: pair[0] or 0):
                skipped = bool(annotation.get("was_cancelled") or annotation.get("skipped"))
                seconds = number_in(annotation.get("lead_time"))
                entry = Submission(
                    item,
                    _annotator(annotation) or owner,
                    values_of(file, objects_at(annotation, "result"), text, tag),
                    task.line,
                    skipped,
                    details={"seconds": seconds, "answered_at": time},
                )
                file.submissions.append(entry)
                if annotation.get("ground_truth") is True and not skipped:
                    file.submissions.append(replace(entry, gold=True))
    return file


def _survey(source: Source, tasks: Iterable[Task]) -> tuple[list[Object], object, str | None]:
    """The tasks' data, the tag with the most spans, and the field that holds what they cover."""
    data = []
    tags: Counter[str | None] = Counter()
    holders: Counter[tuple[str | None, str]] = Counter()
    for task in tasks:
        data.append(task.data)
        with located(source, task.line):
            results = (r for entry in task.annotations for r in objects_at(entry, "result"))
            for result in filter(is_text_span, results):
                tags[tag := text_at(result, "to_name")] += 1
                start, covered = (
                    offset_at(result["value"], "start"),
                    text_at(result["value"], "text"),
                )
                for key, text in task.data.items():
                    if covered and isinstance(text, str) and text.startswith(covered, start):
                        holders[tag, key] += 1
    tag = max(tags, key=tags.__getitem__, default=None)
    return data, tag, next((key for (own, key), _ in holders.most_common() if own == tag), None)


def _own_ids(data: Sequence[Object], options: ReadOptions) -> list[str] | None:
    """The user's ids or file names, which unlike a task's id are the same on every server."""
    if key := id_field(data, options.item_column):
        return [name_at(fields, key) for fields in data]
    uploads = list(map(_upload, data))
    return uploads if all(uploads) and len(set(uploads)) == len(uploads) else None


def _upload(data: Object) -> str:
    matches = (_UPLOAD.fullmatch(cell) for cell in data.values() if isinstance(cell, str))
    return next((match[1] for match in matches if match), "")


def _annotator(annotation: Object) -> str | None:
    user = annotation.get("completed_by")
    if isinstance(user, dict):
        return name_at(user, "email" if user.get("email") else "id")
    return None if user is None else name_at(annotation, "completed_by")


def _time(annotation: Object) -> float | None:
    return time_or_none(annotation.get("updated_at") or annotation.get("created_at"))


def _from_separate_servers(files: Sequence[ToolFile], tasks: Sequence[Iterable[Task]]) -> bool:
    """Whether each file is one numbered user's, and two with one number have items in common."""
    users = [{entry.annotator for entry in file.submissions} for file in files]
    if len(files) < 2 or any(len(own) > 1 or not all(map(str.isdecimal, own)) for own in users):
        return False
    work = [
        {(*own, _upload(task.data) or repr(task.data)) for task in own_tasks if task.annotations}
        for own, own_tasks in zip(users, tasks, strict=True)
    ]
    return len(set().union(*work)) < sum(map(len, work))


def flat_tasks(source: Source, options: ReadOptions) -> list[Task]:
    table = read_table(source, options)
    own = {name: column for name in _OWN_COLUMNS if (column := table.find([names.key(name)]))}
    own |= {name: table.column(name) for name in ("id", "annotator")}
    others = [column for column in table.header if column not in own.values()]
    rows = table.frame.rows(named=True)
    with located(source, None):
        controls = _controls(table, rows, others, own["id"], options)
    tasks: dict[str | None, Task] = {}
    for line, row in zip(table.lines.tolist(), rows, strict=True):
        about = {name: row[column] for name, column in own.items()}
        if about["id"] is None:
            raise InputError("The row has no id.", source.name, line)
        data = {key: row[key] for key in others if key not in controls and row[key] is not None}
        task = tasks.setdefault(about["id"], Task(line, about["id"], data, []))
        results = [r for name, plain in controls.items() for r in _results(name, row[name], plain)]
        if results or about["annotator"] or about.get("annotation_id"):
            about["was_cancelled"] = str(about.get("was_cancelled")).lower() == "true"
            task.annotations.append(
                {**about, "completed_by": about["annotator"], "result": results}
            )
    return list(tasks.values())


def _controls(
    table: Table, rows: Sequence[Object], others: list[str], task_id: str, options: ReadOptions
) -> dict[str, str]:
    """The columns of answers, each with the type of its plain cells."""
    types = {
        name: {_type(value) for cell in set(table.cells(name)) for value in _values(cell)}
        for name in others
    }
    if options.label_columns is not None:
        chosen = table.columns(options.label_columns)
    else:
        tasks = table.frame[task_id].n_unique()
        differing = [n for n in others if len({(row[task_id], row[n]) for row in rows}) > tasks]
        plain = differing or [name for name in table.find_all(_ANSWER_NAMES) if name in others]
        chosen = [name for name in others if types[name] or name in plain]
        chosen = chosen or _only_candidate(table, rows, others, options)
    return {
        name: next((t for t in ("choices", "textarea") if t in types.get(name, ())), UNTYPED)
        for name in chosen
    }


def _only_candidate(
    table: Table, rows: Sequence[Object], others: list[str], options: ReadOptions
) -> list[str]:
    text = text_field([{name: row[name] for name in others} for row in rows], options.text_column)
    candidates = [n for n in others if n != text and not any(map(is_address, table.cells(n)))]
    if len(candidates) > 1 and options.as_ != "items":
        raise table.error(
            f"Any of the columns {listed(candidates)} may hold the answers. Name them with "
            "--label-column, or export from Label Studio as JSON, which tells."
        )
    return candidates if len(candidates) == 1 else []


def _results(name: str, cell: str | None, plain_type: str) -> Iterator[Object]:
    values = _values(cell)
    for value in values:
        yield {"from_name": name, "type": _type(value), "value": value}
    if not values and cell not in (None, "[]"):
        yield {"from_name": name, "type": plain_type, "value": {"choices": [cell], "text": [cell]}}


def _values(cell: str | None) -> list[Object]:
    """The results' values in a cell, if it holds any."""
    parsed: Any = None
    if cell and cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(cell)
    entries = parsed if isinstance(parsed, list) else [parsed]
    return entries if all(isinstance(entry, dict) and _type(entry) for entry in entries) else []


def _type(value: Object) -> str | None:
    found = next((name for key, name in _TYPES.items() if key in value), None)
    # The turns of a dialogue are data, although each has a text.
    return None if found == "textarea" and not isinstance(value["text"], list) else found


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    tasks = [
        FullTasks(source)
        if is_label_studio_task(first_record(source))
        else flat_tasks(source, options)
        for source in sources
    ]
    parts = parts_of(read_tasks(sources, tasks, file_annotators(sources), options), options)
    return with_slips_of_spelling(parts)
