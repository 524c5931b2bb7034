"""All that someone should see before an import, including one that cannot go ahead yet."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from annotool.formats.detect import preview_tables
from annotool.formats.options import ImportKeywords, ReadOptions
from annotool.formats.reading import Preview, Reading
from annotool.kinds import kind_named
from annotool.kinds.shown import field_text
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING
from annotool.model.errors import InputError
from annotool.model.media import FILE_FIELD, Media
from annotool.model.messages import Choice
from annotool.model.progress import Progress
from annotool.storage.database import Database
from annotool.workflow.importing.plan import ImportPlan, NamesAs, dry_run, plan_import
from annotool.workflow.importing.result import ImportResult

_MAX_ROWS = 200
_MAX_CHARACTERS = 300
# To find what is new in a larger import would hold up other people's saves.
_MAX_REHEARSED = 100_000

_Rows = Sequence[Sequence[str | None]]


@dataclass(frozen=True)
class ImportPreview:
    """Either a plan and what it would do, or the problem."""

    previews: Sequence[Preview]
    # The first answers or items as they were read or, failing that, a table as it stands.
    columns: Sequence[str] = ()
    rows: _Rows = ()
    plan: ImportPlan | None = None
    result: ImportResult | None = None
    problem: str = ""
    # The readings to pick from, where the problem is a question.
    choices: Sequence[Choice] = ()


def preview_import(
    database: Database,
    paths: Sequence[Path],
    names: Mapping[str, str],
    progress: Progress,
    names_as: NamesAs | None = None,
    **reading_options: Unpack[ImportKeywords],
) -> ImportPreview:
    try:
        options: ImportKeywords = {**reading_options, "annotator_names": names}
        plan = plan_import(database, paths, progress=progress, names_as=names_as, **options)
        reading = plan.reading
        is_small = reading.account.kept + len(reading.items) <= _MAX_REHEARSED
        result = dry_run(database if is_small else None, plan, progress)
    except InputError as error:
        previews: Sequence[Preview] = ()
        with suppress(InputError):
            previews = preview_tables(paths, ReadOptions.of(**reading_options))
        table = next((each for each in previews if each.file == error.file), None)
        columns, rows = (list(table.roles), table.rows) if table else ((), ())
        problem = error.message.removeprefix(f"{Path(error.file or '').parent}/")
        return ImportPreview(previews, columns, rows, problem=problem, choices=error.choices)
    return ImportPreview(reading.previews, *_first_rows(reading), plan, result)


def _first_rows(reading: Reading) -> tuple[Sequence[str], _Rows]:
    found = [*reading.answers, *reading.gold]
    if found:
        columns = ["Item", "Text", "Task", "Annotator", "Answer"]
        rows = [
            row for answers in found for row in _answer_rows(answers, _MAX_ROWS // len(found) + 1)
        ]
        if len({answers.task.name for answers in found}) == 1:
            rows = [[*row[:2], None, *row[3:]] for row in rows]
    else:
        items = reading.items.take(range(min(_MAX_ROWS, len(reading.items))))
        fields = reading.items.fields
        columns = ["Item", "Text", *fields]
        rows = [[i.id, *(_short(i.get(name)) for name in ("text", *fields))] for i in items]
    filled = [n for n in range(len(columns)) if any(row[n] is not None for row in rows)]
    return [columns[n] for n in filled], [[row[n] for n in filled] for row in rows]


def _answer_rows(answers: Answers, most: int) -> list[list[str | None]]:
    kind, rows = kind_named(answers.task.kind), answers.item.argsort(kind="stable")[:most]
    items = answers.items.take(answers.item[rows].tolist())
    return [
        [
            item.id,
            _short(item.text or item.get(FILE_FIELD)),
            answers.task.name,
            answers.annotators[annotator],
            "(skipped)"
            if code == MISSING
            else _short(kind.describe(answers.values[code], item.text)),
        ]
        for item, annotator, code in zip(
            items, answers.annotator[rows], answers.value[rows], strict=True
        )
    ]


def _short(cell: object) -> str | None:
    if media := Media.of(cell):
        return media.title
    return None if cell is None else " ".join(field_text(cell)[:_MAX_CHARACTERS].split())
