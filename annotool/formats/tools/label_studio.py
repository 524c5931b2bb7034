"""Label Studio's exports: JSON, and the flat forms JSON-MIN, CSV and TSV.

A flat export has one row per annotation, and is first turned back into tasks.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import number_in
from annotool.formats.json_records import first_record, json_records, looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tools.detect import is_label_studio_task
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
from annotool.formats.tools.submissions import (
    Link,
    Question,
    Submission,
    Suggested,
    ToolFile,
    parts_of,
    with_spellings_joined,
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

_OWN_COLUMNS = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    "was_cancelled",
)
# Label Studio adds these to some exports, with such cells. A control may have the same name.
_OPTIONAL_COLUMNS = {"agreement": r"^[0-9.,]+$", "history": r"^\[", "state": r"^[A-Z_]+$"}
# With this many tasks annotated twice, a column that never differs is the task's own.
_MIN_TASKS_TO_TELL = 20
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
        elif type_name not in _CONTROLS:
            file.cannot_hold(f"{type_name} results")
        elif _REGION_KEYS & value.keys():
            of_regions.append(result)
        else:
            kind, read = _CONTROLS[type_name]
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
        answer = _CONTROLS[type_name][1](object_at(result, "value"))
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


_CONTROLS: dict[str, tuple[Kind | None, Callable[[Object], Any]]] = {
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
        survey = _Survey(source, tasks, owner, options)
        ids = _own_ids(survey.data, options)
    file = ToolFile(source.name, "Label Studio export", local_ids=ids is None)
    for position, task in enumerate(tasks):
        source.progress("Reading annotations", position, len(survey.data))
        with located(source, task.line):
            fields = dict(task.data)
            key = survey.text_key
            text = fields.pop(key) if isinstance(fields.get(key), str) else None
            item_id = ids[position] if ids else task.id
            file.leave_out("drafts", task.drafts)
            file.leave_out("predictions", task.predictions)
            annotations = _annotations(task, owner, options.annotator_column == _BY_ORDER)
            file.leave_out("empty extra annotations", len(task.annotations) - len(annotations))
            for index in survey.indexes(task):
                if index is None:
                    item = file.item(item_id, text, fields, task.line)
                else:
                    item = file.item(
                        f"{item_id}-{index + 1}", text, _entry(fields, index), task.line
                    )
                for annotator, annotation in annotations:
                    results = objects_at(annotation, "result")
                    own = (result for result in results if _item_index(result) == index)
                    values = values_of(file, own, text, survey.text_tag)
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
        survey = _Survey(source, tasks, "", replace(options, as_="items"))
        ids = _own_ids(survey.data, options)
    file = ToolFile(source.name, "Label Studio export")
    for position, task in enumerate(tasks):
        text = cell if isinstance(cell := task.data.get(survey.text_key), str) else None
        id = ids[position] if ids else task.id if text is None else None
        for entry in task.annotations:
            with located(source, task.line):
                values = values_of(file, objects_at(entry, "result"), text, survey.text_tag)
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


class _Survey:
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
                self._holders.update((tag, key) for key in _holders(task.data, result["value"]))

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


def _holders(data: Object, span: Object) -> list[str]:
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


def flat_tasks(source: Source, options: ReadOptions) -> list[Task]:
    table = read_table(source, options)
    with located(source, None):
        flat = _FlatExport(table, options, keeps_order=looks_like_json(source))
    tasks: dict[str | None, Task] = {}
    for line, row in zip(table.lines.tolist(), flat.rows, strict=True):
        about = {name: row[column] for name, column in flat.own.items()}
        if about["id"] is None:
            raise InputError("no_id", "The row has no id.", file=source.name, line=line)
        task = tasks.setdefault(about["id"], Task(line, about["id"], flat.data(row), []))
        results = list(flat.results(row))
        if results or about["annotator"] or about.get("annotation_id"):
            about["was_cancelled"] = str(about.get("was_cancelled")).lower() == "true"
            task.annotations.append(
                {**about, "completed_by": about["annotator"], "result": results}
            )
    return list(tasks.values())


class _FlatExport:
    """A flat export's rows. Nothing marks a column as the task's data or as a control's answers."""

    def __init__(self, table: Table, options: ReadOptions, *, keeps_order: bool) -> None:
        self.rows = table.frame.rows(named=True)
        self.own = {n: column for n in _OWN_COLUMNS if (column := table.find([names.key(n)]))}
        self.own |= {name: table.column(name) for name in ("id", "annotator")}
        self._table, self._options = table, options
        others = [
            n for n in table.header if n not in self.own.values() and not self._is_optional(n)
        ]
        self._cells = {n: {cell: _entries(cell) for cell in set(table.cells(n))} for n in others}
        self._controls = (
            self._found_controls(keeps_order)
            if options.label_columns is None
            else [name for name in table.columns(options.label_columns) if name in others]
        )
        self._fields = [name for name in others if name not in self._controls]
        self._targets = self._span_targets()
        self._templates = {name: self._template(name) for name in self._controls}

    def data(self, row: Object) -> Object:
        """Lists are restored only where `perItem` answers refer to their entries."""
        has_items = any("item_index" in template for template in self._templates.values())
        return {
            name: entries if has_items and len(entries := self._cells[name][cell]) > 1 else cell
            for name in self._fields
            if (cell := row[name]) is not None
        }

    def results(self, row: Object) -> Iterator[Object]:
        for name, template in self._templates.items():
            for index, entry in enumerate(self._cells[name][row[name]]):
                if isinstance(entry, dict):
                    result = {**template, "type": _type(entry), "value": entry}
                else:
                    value = {"choices": [entry], "text": [entry], **template.get("value", {})}
                    result = {**template, "value": value}
                yield {**result, "item_index": index} if "item_index" in template else result

    def _template(self, name: str) -> Object:
        """What the control's results have in common. Its plain cells lack their type."""
        types = self._types(name)
        plain_type = next((known for known in ("choices", "textarea") if known in types), UNTYPED)
        template = {"from_name": name, "to_name": self._targets.get(name, name), "type": plain_type}
        lists = [entries for entries in self._cells[name].values() if len(entries) > 1]
        if not lists or not types <= _CONTROLS.keys():
            return template
        # A control has several results only if it is asked for each entry or for each region.
        if any(self._are_as_long(name, field) for field in self._fields):
            return {**template, "item_index": 0}
        return {**template, "type": "choices", "value": {"start": 0}}

    def _are_as_long(self, control: str, field: str) -> bool:
        pairs = (
            (self._cells[control][r[control]], self._cells[field][r[field]]) for r in self.rows
        )
        return all(len(answers) in (0, len(entries)) for answers, entries in pairs)

    def _is_optional(self, name: str) -> bool:
        pattern = _OPTIONAL_COLUMNS.get(name.lower())
        matches = pattern and self._table.frame[name].str.contains(pattern).all()
        return bool(matches) and (name.lower() == "history" or not self._differs(name))

    def _differs(self, name: str) -> bool:
        frame, task = self._table.frame, self.own["id"]
        return frame.n_unique([task, name]) > frame[task].n_unique()

    def _types(self, name: str) -> set[str | None]:
        entries = (entry for own in self._cells[name].values() for entry in own)
        return {_type(entry) for entry in entries if isinstance(entry, dict)}

    def _found_controls(self, keeps_order: bool) -> list[str]:
        columns = list(self._cells)
        sure = [name for name in columns if self._types(name) or self._differs(name)]
        doubtful = self._may_be_controls([name for name in columns if name not in sure])
        if keeps_order:
            # JSON-MIN writes the data, then the id unless the data has one, then the answers.
            place = self._table.header.index
            first = min(map(place, sure), default=len(self._table.header))
            sure += [name for name in doubtful if place(name) > first]
            doubtful = [name for name in doubtful if place(self.own["id"]) < place(name) < first]
        if not sure and len(doubtful) < 2:
            return doubtful
        tasks = self._table.frame[self.own["id"]]
        if sure and tasks.filter(tasks.is_duplicated()).n_unique() >= _MIN_TASKS_TO_TELL:
            doubtful = []
        elif sure or any(self._recurs(name) for name in doubtful if self._has_answer_name(name)):
            doubtful = [name for name in doubtful if self._recurs(name)]
        if len(doubtful) > (0 if sure else 1) and self._options.as_ != "items":
            raise _which_controls(sure, sorted(doubtful, key=self._has_answer_name, reverse=True))
        return [name for name in columns if name in sure] or doubtful[:1]

    def _may_be_controls(self, columns: list[str]) -> list[str]:
        """Less the text, ids, notes, addresses, and whatever a task without annotations has too."""
        texts = [
            name
            for name in columns
            if names.key(name) in names.TEXT
            or not (self._has_answer_name(name) or self._recurs(name))
        ]
        text = self._options.text_column or text_field(
            [{n: r[n] for n in texts} for r in self.rows]
        )
        marks = [self.own[name] for name in ("annotator", "annotation_id") if name in self.own]
        unannotated = [row for row in self.rows if not any(row[mark] for mark in marks)]
        return [
            name
            for name in columns
            if name != text
            and "id" not in names.words(name)
            and names.key(name) not in names.DETAILS["note"]
            and any(self._cells[name])
            and not any(map(is_address, self._cells[name]))
            and not any(row[name] for row in unannotated)
        ]

    def _has_answer_name(self, name: str) -> bool:
        return names.key(name) in _ANSWER_NAMES

    def _recurs(self, name: str) -> bool:
        """Whether tasks share its values, as they do labels."""
        return len(self._cells[name]) < self._table.frame[self.own["id"]].n_unique()

    def _span_targets(self) -> dict[str, str]:
        """For each control with spans, the field that they lie on."""
        fitting = {name: self._fitting_fields(name) for name in self._controls}
        fitting = {name: fields for name, fields in fitting.items() if fields}
        known = [fields[0] for fields in fitting.values() if len(fields) == 1]
        unclear = [name for name, fields in fitting.items() if len(fields) > 1]
        if known and unclear and self._options.label_columns is None:
            raise _which_controls([n for n in self._controls if n not in unclear], unclear)
        wanted = [self._options.text_column, *known]
        return {n: next((f for f in wanted if f in own), own[0]) for n, own in fitting.items()}

    def _fitting_fields(self, control: str) -> list[str]:
        """The fields in which most of the control's spans cover the text that they state."""
        fits: Counter[str] = Counter()
        for row in self.rows:
            for entry in self._cells[control][row[control]]:
                if isinstance(entry, dict) and is_text_span({"type": _type(entry), "value": entry}):
                    fits.update(_holders({name: row[name] for name in self._fields}, entry))
        return [name for name, count in fits.items() if count == max(fits.values())]


def _which_controls(sure: list[str], doubtful: list[str]) -> InputError:
    readings = [sure, *([*sure, name] for name in doubtful), [*sure, *doubtful]]
    return InputError(
        "controls_unclear",
        "This export does not say whether the columns {columns} hold answers to the item's text. "
        "Name those that do with {option.label_columns}, or export from Label Studio as JSON.",
        columns=listed(doubtful),
        choices=[
            Choice(
                Message("answers_in", "The answers are in {columns}.", columns=listed(columns)),
                {"label_columns": columns},
            )
            for columns in dict.fromkeys(map(tuple, readings))
            if columns
        ],
    )


def _entries(cell: str | None) -> list[Any]:
    """The results in a cell: each is a result's value, or the one choice or text that it holds."""
    parsed: Any = None
    if cell and cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(cell)
    entries = parsed if isinstance(parsed, list) else [parsed]
    if all(isinstance(e, str) or (isinstance(e, dict) and _type(e)) for e in entries):
        return entries
    return [] if cell is None else [cell]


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
    return with_spellings_joined(parts)
