"""Label Studio's flat exports, turned back into tasks.

A row is an annotation, and nothing marks a column as the task's data or as an answer.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from annotool.formats.options import ReadOptions
from annotool.formats.source import Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tools.fields import is_address, text_field
from annotool.formats.tools.label_studio.results import UNTYPED
from annotool.formats.tools.label_studio.tasks import Task
from annotool.formats.tools.objects import Object, located
from annotool.model.errors import InputError
from annotool.model.messages import listed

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
