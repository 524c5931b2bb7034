"""The questions of a HIT's form, told from the `Answer.` cells of a whole batch."""

import json
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from annotool.formats.tables import names
from annotool.formats.tools.objects import Object, labels_at, name_at, objects_at, offset_at
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.submissions import Question, ToolFile
from annotool.kinds import CATEGORY, SPANS, TEXT
from annotool.model.errors import InputError
from annotool.model.messages import listed

_REMARK_WORDS = {"comment", "comments", "feedback", "note", "notes", "remark", "remarks"}
_TICKS = {"true", "false"}
# MTurk's own spelling of a field that was left empty.
_EMPTY = (None, "", "{}")


class Form:
    def __init__(self, rows: Sequence[Object], wanted: Sequence[str] | None, kind: str | None):
        cells: dict[str, set[str]] = {}
        for row in rows:
            for key, cell in row.items():
                cells.setdefault(key, set()).update({cell} - {None})
        self._remarks = [key for key in cells if _REMARK_WORDS & set(names.words(key))]
        keys = _matching(cells, wanted) if wanted else [k for k in cells if k not in self._remarks]
        if not any(cells[key] for key in keys):
            raise InputError("The batch has no column `Answer.…` with answers in it.")
        self._widgets = {key: _widget(key, cells[key], kind) for key in keys if cells[key]}

    def note(self, row: Object) -> str:
        return "\n".join(row[k] for k in self._remarks if row.get(k) and k not in self._widgets)

    def values(self, file: ToolFile, row: Object, text: str | None) -> dict[Question, Any]:
        values: dict[Question, Any] = {}
        for key, widget in self._widgets.items():
            if (cell := row.get(key)) is None:
                continue
            group, _, option = key.rpartition(".")
            if widget == "tick":
                ticked = values.setdefault(Question(group, CATEGORY), [])
                ticked += [option] if cell.lower() == "true" else []
            elif widget == "entities":
                values[Question(group, SPANS)] = file.spans(text, _marks(cell), utf16=True)
            elif widget == "labels":
                values[Question(group, CATEGORY)] = labels_at({key: _parsed(cell, key)}, key)
            elif widget == "boxes":
                values[Question(key, CATEGORY)] = cell.split("|")
            else:
                values[
                    Question(group if option.lower() in ("label", "on") and group else key, None)
                ] = cell
        return values


def flattened(cells: Object) -> dict[str, str | None]:
    """The cells, with those that a batch packs into `taskAnswers` as columns of their own."""
    flat = {key: None if cell in _EMPTY else cell for key, cell in cells.items()}
    if packed := flat.pop("taskAnswers", None):
        for entry in objects_at({"taskAnswers": _parsed(packed, "taskAnswers")}, "taskAnswers"):
            flat |= _leaves(entry, "")
    return flat


def _leaves(entry: Object, prefix: str) -> Iterator[tuple[str, str | None]]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            cell = value if isinstance(value, str | None) else json.dumps(value)
            yield prefix + key, cell or None


def _widget(key: str, cells: set[str], kind: str | None) -> str:
    group, _, option = key.rpartition(".")
    if group and option.lower() in ("entities", "labels"):
        return option.lower()
    # A check box on its own is called `on`, and is a question of yes or no.
    if group and option.lower() != "on" and {cell.lower() for cell in cells} <= _TICKS:
        return "tick"
    return "boxes" if kind != TEXT.name and any("|" in cell for cell in cells) else "plain"


def _matching(keys: Iterable[str], wanted: Sequence[str]) -> list[str]:
    patterns = [name.lower() + ending for name in wanted for ending in ("", ".*")]
    found = [key for key in keys if any(fnmatchcase(key.lower(), p) for p in patterns)]
    if not found:
        raise InputError(f"The batch has no answers called {listed(wanted)}, only {listed(keys)}.")
    return found


def _marks(cell: str) -> list[Mark]:
    spans = objects_at({"entities": _parsed(cell, "entities")}, "entities")
    return [
        Mark(
            [(offset_at(span, "startOffset"), offset_at(span, "endOffset"))], name_at(span, "label")
        )
        for span in spans
    ]


def _parsed(cell: str, key: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        raise InputError(f"The answer {key!r} should be JSON, and is {cell[:60]!r}.") from None
