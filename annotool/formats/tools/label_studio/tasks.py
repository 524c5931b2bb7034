"""The answers in Label Studio's tasks."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import number_in
from annotool.formats.json_records import json_records
from annotool.formats.options import ReadOptions
from annotool.formats.source import Source
from annotool.formats.tools.json_fields import (
    Object,
    as_object,
    id_field,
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
from annotool.formats.tools.submissions import (
    Link,
    Question,
    Submission,
    Suggested,
    ToolFile,
)
from annotool.kinds import CATEGORY, RATING, SPANS, TEXT, Kind
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, counted, listed

# A plain text in a flat export, which does not say what kind of control it came from.
UNTYPED = "untyped"
# The type of a relation that was given no label.
UNNAMED = "related"

_OTHER_MEDIA = {"channel", "x", "startOffset"}
_REGION_KEYS = {"start", "x", "points", "rle", "ranges"}

# An uploaded file gets a folder and a random prefix, which differ from one project to the next.
_UPLOAD = re.compile(r"/data/upload/(?:\d+/)?(?:[0-9a-f]{8}-)?(.+)")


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
    """A value for each control. `text_tag` is the `to_name` of the spans on the item's text."""
    values: dict[Question, Any] = {}
    marks: dict[str, list[Mark]] = {}
    links: list[Link] = []
    # A control that is asked for each region has the region's id.
    of_regions: list[Object] = []
    for result in results:
        type_name, value = name_at(result, "type"), object_at(result, "value")
        if is_text_span(result) and result.get("to_name") == text_tag:
            offsets = [(offset_at(value, "start"), offset_at(value, "end"))]
            labels = labels_at(value, "labels")
            file.leave_out("spans without a label", not labels)
            own = marks.setdefault(name_at(result, "from_name"), [])
            covered, id = text_at(value, "text"), _region_id(result)
            own += [Mark(offsets, label, covered, id=id) for label in labels]
        elif is_text_span(result):
            file.leave_out("spans on another field than the item's text")
        elif type_name == "relation":
            links += _links(result)
        elif type_name not in CONTROLS:
            file.cannot_hold(f"{type_name} results")
        elif _REGION_KEYS & value.keys():
            of_regions.append(result)
        else:
            kind, read = CONTROLS[type_name]
            values[Question(name_at(result, "from_name"), kind)] = read(value)
    if of_regions:
        marks = _with_attributes(file, marks, of_regions)
    for name, own in marks.items():
        ids = {mark.id for mark in own} if links else set()
        inside = [link for link in links if link.source in ids and link.target in ids]
        links = [link for link in links if link.source not in ids or link.target not in ids]
        values[Question(name, SPANS)] = file.spans(text, own, inside)
    if links:
        file.cannot_hold("relations that do not join two spans of one control", len(links))
    return values


def _region_id(result: Object) -> str | None:
    return None if result.get("id") is None else name_at(result, "id")


def _links(result: Object) -> list[Link]:
    """One for each of its labels and directions. The arrow "bi" runs both ways."""
    ends = name_at(result, "from_id"), name_at(result, "to_id")
    ways = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(
        text_at(result, "direction") or "", [ends]
    )
    return [Link(*way, type) for type in labels_at(result, "labels") or [UNNAMED] for way in ways]


def _with_attributes(
    file: ToolFile, marks: dict[str, list[Mark]], results: Sequence[Object]
) -> dict[str, list[Mark]]:
    """The marks, each with what the `results` say about its region."""
    attributes: dict[Hashable, list[tuple[str, str]]] = {
        mark.id: [] for own in marks.values() for mark in own if mark.id is not None
    }
    for result in results:
        type_name, id = name_at(result, "type"), _region_id(result)
        if id not in attributes:
            file.cannot_hold(f"{type_name} results on regions")
            continue
        answer = CONTROLS[type_name][1](object_at(result, "value"))
        given = answer if isinstance(answer, list) else [answer]
        name = name_at(result, "from_name")
        attributes[id] += [(name, label_name(each)) for each in given if each not in (None, "")]
    return {
        name: [mark._replace(attributes=attributes.get(mark.id, ())) for mark in own]
        for name, own in marks.items()
    }


def _paths(value: Object, key: str) -> list[str]:
    """A nested choice is the list of the choices that lead to it."""
    paths = (entry if isinstance(entry, list) else [entry] for entry in list_at(value, key))
    return [label_name(" > ".join(map(label_name, path))) for path in paths]


def _written(value: Object) -> str:
    text = value.get("text")
    return text if isinstance(text, str) else "\n".join(map(str, list_at(value, "text")))


CONTROLS: dict[str, tuple[Kind | None, Callable[[Object], Any]]] = {
    "choices": (CATEGORY, lambda value: _paths(value, "choices")),
    "taxonomy": (CATEGORY, lambda value: _paths(value, "taxonomy")),
    "pairwise": (CATEGORY, lambda value: [name_at(value, "selected")]),
    "rating": (RATING, lambda value: value.get("rating")),
    "number": (RATING, lambda value: value.get("number")),
    "textarea": (TEXT, _written),
    UNTYPED: (None, _written),
}
# The values of the option `annotator_column`. The second tells apart the users of one login.
_BY_LOGIN = "completed_by"
_BY_ORDER = "order"
_NO_TAG = object()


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
        # Cloud storage gets one file per annotation, with the task inside it.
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
    """One file per source. `tasks` and `owners` also have an entry for each."""
    files = [_read_file(*own, options) for own in zip(sources, tasks, owners, strict=True)]
    if _from_separate_servers(files, tasks):
        for file, owner in zip(files, owners, strict=True):
            file.submissions = [replace(entry, annotator=owner) for entry in file.submissions]
        notice = Notice(
            "annotators_from_files",
            "The files label the same items under the same user number, as exports from separate "
            "servers do, so each file's name was taken for its annotator.",
        )
        files[0].notices.append(notice)
    return files


def _read_file(source: Source, tasks: Iterable[Task], owner: str, options: ReadOptions) -> ToolFile:
    with located(source, None):
        scan = _TaskScan(source, tasks, owner, options)
        ids = _own_ids(scan.data, options)
    file = ToolFile(source.name, "Label Studio export", local_ids=ids is None)
    for position, task in enumerate(tasks):
        source.progress("Reading annotations", position, len(scan.data))
        with located(source, task.line):
            fields = dict(task.data)
            key = scan.text_key
            text = fields.pop(key) if isinstance(fields.get(key), str) else None
            item_id = ids[position] if ids else task.id
            file.leave_out("drafts", task.drafts)
            file.leave_out("predictions", task.predictions)
            annotations = _annotations(task, owner, options.annotator_column == _BY_ORDER)
            file.leave_out("empty extra annotations", len(task.annotations) - len(annotations))
            for index in scan.indexes(task):
                if index is None:
                    item = file.item(item_id, text, fields, task.line)
                else:
                    item = file.item(
                        f"{item_id}-{index + 1}", text, _entry(fields, index), task.line
                    )
                for annotator, annotation in annotations:
                    results = objects_at(annotation, "result")
                    own = (result for result in results if _item_index(result) == index)
                    values = values_of(file, own, text, scan.text_tag)
                    form = "" if index is None else "per item"
                    entry = Submission(item, annotator, values, task.line, form=form)
                    file.submissions += _with_details(entry, annotation)
    return file


def suggested(source: Source, options: ReadOptions) -> Iterator[Suggested]:
    """Each task's `predictions`, which have the form of annotations."""
    tasks = []
    for line, record in json_records(source):
        with located(source, line):
            entries = list_at(record := as_object(record), "predictions")
            # Some exports list only the predictions' ids.
            own: list[Object] = [entry for entry in entries if isinstance(entry, dict)]
            tasks.append(Task(line, record.get("id"), object_at(record, "data"), own))
    with located(source, None):
        scan = _TaskScan(source, tasks, "", replace(options, as_="items"))
        ids = _own_ids(scan.data, options)
    file = ToolFile(source.name, "Label Studio export")
    for position, task in enumerate(tasks):
        text = cell if isinstance(cell := task.data.get(scan.text_key), str) else None
        id = ids[position] if ids else task.id if text is None else None
        for entry in task.annotations:
            with located(source, task.line):
                values = values_of(file, objects_at(entry, "result"), text, scan.text_tag)
            model = str(entry.get("model_version") or "") or None
            for question, value in (values or {Question(None, None): ()}).items():
                yield Suggested(
                    id, text, task.line, model, question.task, value, entry.get("score")
                )


def _with_details(entry: Submission, annotation: Object) -> list[Submission]:
    """The submission and, if it is flagged as the ground truth, a copy as gold."""
    entry.skipped = _is_cancelled(annotation)
    seconds = None if entry.form else number_in(annotation.get("lead_time"))
    entry.details = {"seconds": seconds, "answered_at": _time(annotation)}
    is_gold = annotation.get("ground_truth") is True and not entry.skipped
    return [entry, replace(entry, gold=True)] if is_gold else [entry]


def _annotations(task: Task, owner: str, by_order: bool) -> list[tuple[str, Object]]:
    """Each with its annotator, oldest first. An empty one never replaces a person's answer."""
    ordered = sorted(task.annotations, key=lambda annotation: _time(annotation) or 0)
    named = [(_annotator(annotation) or owner, annotation) for annotation in ordered]
    answered = {name for name, annotation in named if _has_results(annotation)}
    kept = [(name, entry) for name, entry in named if _has_results(entry) or name not in answered]
    if not by_order:
        return kept
    seen: Counter[str] = Counter()
    numbered = []
    for name, annotation in kept:
        seen[name] += 1
        numbered.append((f"{name} ({seen[name]})", annotation))
    return numbered


def _is_cancelled(annotation: Object) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _has_results(annotation: Object) -> bool:
    return bool(annotation.get("result")) and not _is_cancelled(annotation)


def _item_index(result: Object) -> int | None:
    """Which entry of a list in the task's data a `perItem` control answers."""
    is_per_item = result.get("item_index") is not None and _REGION_KEYS.isdisjoint(
        object_at(result, "value")
    )
    return offset_at(result, "item_index") if is_per_item else None


def _entry(fields: Object, index: int) -> Object:
    return {k: v[index] if isinstance(v, list) and index < len(v) else v for k, v in fields.items()}


class _TaskScan:
    """What only a pass over all tasks can tell, such as the field that the spans lie on."""

    def __init__(
        self, source: Source, tasks: Iterable[Task], owner: str, options: ReadOptions
    ) -> None:
        self.data: list[Object] = []
        self._indexes: set[int | None] = set()
        self._tags: Counter[str | None] = Counter()
        self._holders: Counter[tuple[str | None, str]] = Counter()
        self._annotated = self._repeated = 0
        for task in tasks:
            with located(source, task.line):
                self._add(task, owner)
        if options.as_ != "items":
            self._ask_about_shared_login(options.annotator_column)
        tags = [tag for tag, _ in self._tags.most_common()]
        holders = {tag: self._holder(tag) for tag in tags}
        self.text_key = text_field(
            self.data, options.text_column or next(iter(holders.values()), None)
        )
        self.text_tag = next((t for t in tags if holders[t] in (self.text_key, None)), _NO_TAG)

    def indexes(self, task: Task) -> list[int | None]:
        """None for the task itself, and a number for each of its entries that has an answer."""
        if self._indexes <= {None}:
            return [None]
        results = (result for entry in task.annotations for result in objects_at(entry, "result"))
        own = sorted({index for index in map(_item_index, results) if index is not None})
        return [None, *own] if None in self._indexes else [*own]

    def _add(self, task: Task, owner: str) -> None:
        self.data.append(task.data)
        authors = [_annotator(entry) or owner for entry in task.annotations if _has_results(entry)]
        self._annotated += bool(authors)
        self._repeated += len(set(authors)) < len(authors)
        for result in (r for entry in task.annotations for r in objects_at(entry, "result")):
            self._indexes.add(_item_index(result))
            if is_text_span(result):
                self._tags[tag := text_at(result, "to_name")] += 1
                self._holders.update((tag, key) for key in span_holders(task.data, result["value"]))

    def _holder(self, tag: str | None) -> str | None:
        return next((key for (own, key), _ in self._holders.most_common() if own == tag), None)

    def _ask_about_shared_login(self, chosen: str | None) -> None:
        if chosen not in (None, "annotator", _BY_LOGIN, _BY_ORDER):
            raise InputError(
                "no_such_field",
                "In a Label Studio export, {option.annotator_column} can be {values}.",
                values=listed([_BY_LOGIN, _BY_ORDER]),
            )
        if chosen is None and self._repeated > max(1, self._annotated / 2):
            raise InputError(
                "shared_login",
                "In {tasks}, one user has several annotations. Did several people share a login?",
                tasks=counted(self._repeated, "task"),
                choices=[
                    Choice(
                        Message("by_order", "Yes: each annotation counts, numbered by its order."),
                        {"annotator_column": _BY_ORDER},
                    ),
                    Choice(
                        Message("by_login", "No: each user's last annotation counts."),
                        {"annotator_column": _BY_LOGIN},
                    ),
                ],
            )


def span_holders(data: Object, span: Object) -> list[str]:
    """The fields that have the span's covered text at its start."""
    start, covered = offset_at(span, "start"), text_at(span, "text")
    return [
        key
        for key, text in data.items()
        if covered and isinstance(text, str) and text.startswith(covered, start)
    ]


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
