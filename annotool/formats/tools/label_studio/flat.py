"""The flat exports, which have one row per annotation, turned back into tasks."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from annotool.formats.json_records import looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.source import Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tools.json_fields import (
    Object,
    is_address,
    located,
    text_field,
)
from annotool.formats.tools.label_studio.tasks import (
    CONTROLS,
    UNTYPED,
    Task,
    is_text_span,
    span_holders,
)
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, listed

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
        if not lists or not types <= CONTROLS.keys():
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
                    fits.update(span_holders({name: row[name] for name in self._fields}, entry))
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
