"""The results of a batch on Amazon Mechanical Turk: a row an assignment."""

import re
from collections.abc import Iterator, Sequence
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import number_in
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tools.fields import id_field, text_field
from annotool.formats.tools.mturk.form import Form, flattened
from annotool.formats.tools.objects import Object, located, name_at
from annotool.formats.tools.signs import MTURK_COLUMNS
from annotool.formats.tools.slips import with_slips_of_spelling
from annotool.formats.tools.submissions import Submission, ToolFile, parts_of
from annotool.model.errors import InputError
from annotool.model.messages import Notice

_PREFIX = re.compile(r"^(?:input|answer)\.", re.IGNORECASE)
_NUMBERED = re.compile(r"([^.]*?[^\d._-])[_-]?([0-9]{1,4})(\..*)?")


class _Work(NamedTuple):
    """What one worker did with one item. `about` has MTurk's own columns."""

    line: int
    about: Object
    item: str
    inputs: Object
    answers: Object
    one_of_several: bool = False


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    works = [list(_works(source, read_table(source, options), options)) for source in sources]
    wanted = options.label_columns and [_PREFIX.sub("", name) for name in options.label_columns]
    with located(sources[0], None):
        form = Form([work.answers for own in works for work in own], wanted, options.kind)
    files = [_file(*own, form, options) for own in zip(sources, works, strict=True)]
    return with_slips_of_spelling(parts_of(files, options))


def _file(source: Source, works: Sequence[_Work], form: Form, options: ReadOptions) -> ToolFile:
    inputs = list({work.item: work.inputs for work in works}.values())
    with located(source, None):
        text_key = text_field(inputs, _PREFIX.sub("", options.text_column or ""))
        id_key = id_field(inputs, _PREFIX.sub("", options.item_column or ""))
    file = ToolFile(source.name, "MTurk batch", local_ids=id_key is None)
    if any(work.one_of_several for work in works):
        message = "The inputs and answers of a HIT are numbered alike, so each number is an item."
        file.notices.append(Notice("several_items_a_hit", message))
    for line, about, hit, given, answers, _ in works:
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
                raise InputError("The row has no WorkerId.")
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
        yield from _by_item(_Work(line, about, hit, given, answered))


def _by_item(work: _Work) -> Iterator[_Work]:
    """A HIT of several items numbers its columns: text1 and label1, text2 and label2."""
    (shared, inputs), (general, answers) = _by_number(work.inputs), _by_number(work.answers)
    if len(answers) < 2 or inputs.keys() != answers.keys():
        yield work
        return
    about = {**work.about, "worktimeinseconds": None}
    for number, own in inputs.items():
        if any(own.values()):
            item = f"{work.item}-{number}"
            yield _Work(work.line, about, item, shared | own, general | answers[number], True)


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
