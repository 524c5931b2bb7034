"""Label Studio's tasks: their data as items, and their annotations as submissions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from annotool.formats.cell_parsing import number_in
from annotool.formats.json_records import json_records
from annotool.formats.options import ReadOptions
from annotool.formats.source import Source
from annotool.formats.tools.fields import id_field, text_field
from annotool.formats.tools.label_studio.results import is_text_span, values_of
from annotool.formats.tools.objects import (
    Object,
    as_object,
    list_at,
    located,
    name_at,
    object_at,
    objects_at,
    offset_at,
    text_at,
    time_or_none,
)
from annotool.formats.tools.submissions import Submission, ToolFile
from annotool.model.messages import Notice

# An uploaded file gets a folder and a random prefix, which differ from one project to the next.
_UPLOAD = re.compile(r"/data/upload/(?:\d+/)?(?:[0-9a-f]{8}-)?(.+)")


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
