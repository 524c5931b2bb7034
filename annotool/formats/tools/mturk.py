"""The results of a batch on Amazon Mechanical Turk: one row per assignment."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from email.utils import parsedate_to_datetime
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import number_in
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tools.detect import MTURK_COLUMNS
from annotool.formats.tools.json_fields import (
    Object,
    id_field,
    labels_at,
    located,
    name_at,
    objects_at,
    offset_at,
    text_field,
)
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.submissions import (
    Question,
    Submission,
    ToolFile,
    parts_of,
    with_spellings_joined,
)
from annotool.kinds import CATEGORY, SPANS, TEXT
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, listed

_REMARK_WORDS = {"comment", "comments", "feedback", "note", "notes", "remark", "remarks"}
_TICKS = {"true", "false"}
# MTurk's own spelling of a field that was left empty.
_EMPTY = (None, "", "{}")

_PREFIX = re.compile(r"^(?:input|answer)\.", re.IGNORECASE)
_QUESTION_NAMES = {"q", "question", "a", "answer"}
_MAX_TEXTS_OF_ITEM = 3
# The values of the option `item_column` that say what an item is.
_HIT = "HITId"
_HIT_AND_NUMBER = "HITId,number"
_NUMBERED = re.compile(r"([^.]*?[^\d._-])[_-]?([0-9]{1,4})(\..*)?")


class HitForm:
    def __init__(self, rows: Sequence[Object], wanted: Sequence[str] | None, kind: str | None):
        cells: dict[str, set[str]] = {}
        for row in rows:
            for key, cell in row.items():
                cells.setdefault(key, set()).update({cell} - {None})
        self._remarks = [key for key in cells if _is_remark(key)]
        keys = _matching(cells, wanted) if wanted else [k for k in cells if k not in self._remarks]
        if not any(cells[key] for key in keys):
            raise InputError("no_answers", "The batch has no column `Answer.…` with answers in it.")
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
                task = group if group and option.lower() in ("label", "on") else key
                values[Question(task, None)] = cell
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


def _is_remark(key: str) -> bool:
    return not _REMARK_WORDS.isdisjoint(names.words(key))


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
        raise InputError(
            "no_such_column",
            "The batch has no answers called {wanted}, only {names}.",
            wanted=listed(wanted),
            names=listed(keys),
        )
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
        raise InputError(
            "wrong_type",
            "The answer {key!r} should be JSON, and is {cell!r}.",
            key=key,
            cell=cell[:60],
        ) from None


class _Work(NamedTuple):
    """What one worker did with one item. `about` has MTurk's own columns."""

    line: int
    about: Object
    item: str
    inputs: Object
    answers: Object
    one_of_several: bool = False
    # Answers about the HIT as a whole, which belong to none of its items.
    general_answers: int = 0


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    hits = [list(_works(source, read_table(source, options), options)) for source in sources]
    works = [_by_item(source, own, options) for source, own in zip(sources, hits, strict=True)]
    wanted = options.label_columns and [_PREFIX.sub("", name) for name in options.label_columns]
    with located(sources[0], None):
        form = HitForm([work.answers for own in works for work in own], wanted, options.kind)
    files = [_file(*own, form, options) for own in zip(sources, works, strict=True)]
    return with_spellings_joined(parts_of(files, options))


def _file(source: Source, works: Sequence[_Work], form: HitForm, options: ReadOptions) -> ToolFile:
    inputs = list({work.item: work.inputs for work in works}.values())
    with located(source, None):
        text_key = text_field(inputs, _PREFIX.sub("", options.text_column or ""))
        wanted = "" if options.item_column in (_HIT, _HIT_AND_NUMBER) else options.item_column
        id_key = id_field(inputs, _PREFIX.sub("", wanted or ""))
    file = ToolFile(source.name, "MTurk batch", local_ids=id_key is None)
    if any(work.one_of_several for work in works):
        file.notices.append(
            Notice(
                "several_items_a_hit",
                "The inputs and answers of a HIT are numbered alike, so each number is an item.",
            )
        )
    for line, about, hit, given, answers, _, general_answers in works:
        source.progress("Reading annotations", line, works[-1].line)
        with located(source, line):
            fields = dict(given)
            text = fields.pop(text_key, None)
            item = file.item(name_at(given, id_key) if id_key else hit, text, fields, line)
            # The column Reject is where a requester marks the work that is yet to be rejected.
            if str(about["assignmentstatus"]).strip().lower() == "rejected" or about.get("reject"):
                file.leave_out("rejected assignments")
                continue
            if not about["workerid"]:
                raise InputError("no_annotator", "The row has no WorkerId.")
            file.leave_out("answers about a whole HIT of several items", general_answers)
            details = {
                "note": form.note(answers),
                "seconds": number_in(about.get("worktimeinseconds")),
                "answered_at": _time(about.get("submittime")),
            }
            values = form.values(file, answers, text)
            file.submissions.append(
                Submission(item, about["workerid"], values, line, details=details)
            )
    return file


def _works(source: Source, table: Table, options: ReadOptions) -> Iterator[_Work]:
    for required in MTURK_COLUMNS:
        table.column(required)
    ignored = table.columns(options.ignore_columns)
    kept = {name: _PREFIX.sub("", name) for name in table.header if name not in ignored}
    inputs, answers = (
        {name: key for name, key in kept.items() if name.lower().startswith(prefix)}
        for prefix in ("input.", "answer.")
    )
    own = {name: names.key(name) for name in table.header if not _PREFIX.match(name)}
    for line, row in zip(table.lines.tolist(), table.frame.iter_rows(named=True), strict=True):
        source.progress("Reading", line, int(table.lines[-1]))
        about = {key: row[name] for name, key in own.items()}
        given = {key: row[name] for name, key in inputs.items()}
        with located(source, line):
            answered = flattened({key: row[name] for name, key in answers.items()})
        hit = about.get("hitid") or "|".join(map(str, given.values()))
        yield _Work(line, about, hit, given, answered)


def _by_item(source: Source, hits: list[_Work], options: ReadOptions) -> list[_Work]:
    """A HIT of several items numbers its columns: text1 and label1, text2 and label2."""
    _, inputs = _by_number({key: None for hit in hits for key in hit.inputs})
    general, answers = _by_number({key: None for hit in hits for key in hit.answers})
    if len(answers) < 2 or inputs.keys() != answers.keys() or options.item_column == _HIT:
        return hits
    stems = {names.key(key) for own in answers.values() for key in own}
    # One item may have two texts and the questions q1 and q2, or a question about both texts.
    is_doubtful = (len(answers) <= _MAX_TEXTS_OF_ITEM and stems <= _QUESTION_NAMES) or not all(
        map(_is_remark, general)
    )
    if is_doubtful and options.item_column is None and options.as_ != "items":
        raise InputError(
            "hit_or_items",
            "The inputs and answers of a HIT are numbered alike, from {first} to {last}. "
            "Is a HIT one item, or one for each number?",
            first=min(answers),
            last=max(answers),
            file=source.name,
            choices=[
                Choice(Message("hit_is_item", "A HIT is one item."), {"item_column": _HIT}),
                Choice(
                    Message("number_is_item", "Each number is an item."),
                    {"item_column": _HIT_AND_NUMBER},
                ),
            ],
        )
    return [work for hit in hits for work in _split(hit)]


def _split(hit: _Work) -> Iterator[_Work]:
    (shared, inputs), (general, answers) = _by_number(hit.inputs), _by_number(hit.answers)
    remarks = {key: cell for key, cell in general.items() if _is_remark(key)}
    others = sum(cell is not None for key, cell in general.items() if key not in remarks)
    about = {**hit.about, "worktimeinseconds": None}
    for number, own in inputs.items():
        if any(own.values()):
            given, answered = shared | own, remarks | answers.get(number, {})
            yield _Work(hit.line, about, f"{hit.item}-{number}", given, answered, True, others)
            others = 0


def _by_number(cells: Object) -> tuple[dict[str, Any], dict[int, dict[str, Any]]]:
    plain: dict[str, Any] = {}
    numbered: dict[int, dict[str, Any]] = {}
    for key, cell in cells.items():
        if found := _NUMBERED.fullmatch(key):
            numbered.setdefault(int(found[2]), {})[found[1] + (found[3] or "")] = cell
        else:
            plain[key] = cell
    return plain, numbered


def _time(cell: str | None) -> float | None:
    """
    >>> _time("Thu Jan 01 16:00:00 PST 1970")
    86400.0
    """
    try:
        _, month, day, clock, zone, year = (cell or "").split()
        # Unlike strptime, this reads English months under any locale.
        return parsedate_to_datetime(f"{day} {month} {year} {clock} {zone}").timestamp()
    except (ValueError, OverflowError):
        return None
