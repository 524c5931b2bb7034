"""Items whose candidates are the outputs in several systems' files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import TABLE_SUFFIXES, Source
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tables.parts import preference_part
from annotool.formats.tables.preference_columns import OUTPUTS, PROMPTS
from annotool.formats.tables.rows import item_rows
from annotool.model.errors import InputError
from annotool.model.items import TEXT
from annotool.model.messages import Choice, Message, Notice, counted, listed

_PROMPT_FILES = frozenset(
    {"source", "sources", "src", "prompt", "prompts", "input", "inputs", "questions", "items"}
)
_UNUSED = ("annotator_column", "label_columns", "task_column", "shape", "labels", "winners")


@dataclass(frozen=True)
class _File:
    source: Source
    # None where the order of the lines is all there is.
    ids: Sequence[str] | None
    outputs: Sequence[str] | None
    # The prompts under TEXT, and other columns.
    about: Mapping[str, Sequence[str | None]]

    def __len__(self) -> int:
        return len(self.outputs or next(iter(self.about.values()), ()))


def read_outputs(sources: Sequence[Any], options: ReadOptions) -> Part:
    """One file per system and perhaps one of prompts, or one table with all the outputs."""
    options.refuse(_UNUSED, "systems' outputs")
    if len(sources) == 1:
        options.refuse(["prompts"], "a single table")
        return _single_table(sources[0], options)
    if not all(isinstance(source, Source) for source in sources):
        raise InputError(
            "outputs_in_frames", "Give one frame, with the columns item, system and output."
        )
    prompts = _prompts_among(sources, options)
    files = [_read(source, options, is_prompts=source is prompts) for source in sources]
    files.sort(key=lambda file: file.outputs is not None)
    if prompts is None and options.prompts is None and not any(TEXT in f.about for f in files):
        raise _which_prompts(sources)
    systems = [file for file in files if file.outputs is not None]
    if len(systems) < 2:
        raise InputError("one_system", "A comparison needs the outputs of at least two systems.")
    table, notices = _long_table(files, _system_names([file.source for file in systems]))
    stated = ReadOptions(as_="outputs", item_column="item", candidate_columns=["output"])
    part = preference_part(table, replace(stated, system_names=["system"]), "")
    assert part is not None
    shape = f"outputs of {listed(table.frame['system'].unique(maintain_order=True), 15)}"
    shape += f", prompts from {prompts.path.name}" if prompts else ""
    return replace(part, shape=shape, preview=None, notices=[*notices, *part.notices])


def _single_table(source: Any, options: ReadOptions) -> Part:
    table = read_table(source, options)
    columns = table.columns(options.candidate_columns or ())
    if columns[1:] and options.system_names is None:
        # Each column is named after its system.
        named = {f"system {n}": pl.lit(name) for n, name in enumerate(columns, 1)}
        table = replace(table, frame=table.frame.with_columns(**named))
    if part := preference_part(table, options, ""):
        return part
    raise InputError(
        "no_outputs",
        "Give one file per system, or name the systems' columns with {option.candidate_columns}.",
        file=table.name,
    )


def _prompts_among(sources: Sequence[Source], options: ReadOptions) -> Source | None:
    if options.prompts == "":
        return None
    if options.prompts is None:
        named = [s for s in sources if _PROMPT_FILES & set(names.words(s.path.name))]
        return named[0] if len(named) == 1 else None
    for source in sources:
        if options.prompts in (source.name, source.path.name, source.stem):
            return source
    raise InputError(
        "no_such_prompts",
        "{option.prompts} has to name one of the files that are read: {files}.",
        files=listed(source.path.name for source in sources),
    )


def _which_prompts(sources: Sequence[Source]) -> InputError:
    choices = [
        Choice(Message("prompts", "{name} has them:", name=name), {"prompts": name})
        for name in _distinct([[s.path.name for s in sources], [s.name for s in sources]])
    ]
    return InputError(
        "unclear_prompts",
        "Which file holds the prompts or source texts? Name it with {option.prompts}.",
        choices=[*choices, Choice(Message("no_prompts", "There are none:"), {"prompts": ""})],
    )


def _distinct(spellings: Sequence[list[str]]) -> list[str]:
    return next((own for own in spellings if len(set(own)) == len(own)), spellings[-1])


def _system_names(sources: Sequence[Source]) -> list[str]:
    """The files' names or, where those are the same, their folders'."""
    paths = [Path(source.path).absolute() for source in sources]
    stems, folders = [source.stem for source in sources], [path.parent.name for path in paths]
    return _distinct([stems, [path.name for path in paths], folders, [s.name for s in sources]])


def _read(source: Source, options: ReadOptions, *, is_prompts: bool) -> _File:
    if source.suffix not in TABLE_SUFFIXES:
        # An empty line is an empty output, and keeps the later ones in step.
        lines = [line.removesuffix("\n").removesuffix("\r") for line in source.lines()]
        return _File(source, None, *((None, {TEXT: lines}) if is_prompts else (lines, {})))
    table = read_table(source, options)
    stated = options.text_column and table.has(options.text_column)
    text = table.column(options.text_column or "") if stated else None
    output = None if is_prompts else _output_column(table, options, text)
    text = text or next((name for name in table.find_all(PROMPTS) if name != output), None)
    taken = [name for name in (output, text) if name]
    rows = item_rows(table, replace(options, as_=None, text_column=""), answers=taken)
    rows.refuse_missing_ids()
    table, ids = rows.table, None if rows.ids is None else rows.ids.to_list()
    if rows.ids is not None and rows.ids.is_duplicated().any():
        row = int(rows.ids.is_duplicated().arg_true()[-1])
        raise table.error(Message("id_twice", "The id {id!r} came before.", id=rows.ids[row]), row)
    about = {name: table.cells(own) for name, own in rows.fields.items() if own not in taken}
    outputs = [cell or "" for cell in table.cells(output)] if output else None
    return _File(source, ids, outputs, about | ({TEXT: table.cells(text)} if text else {}))


def _output_column(table: Table, options: ReadOptions, text: str | None) -> str:
    if options.candidate_columns:
        stated = [name for name in options.candidate_columns if table.has(name)]
        return table.column((stated or options.candidate_columns)[0])
    usual = table.find_all(OUTPUTS) or [n for n in table.find_all([TEXT]) if n != text]
    if len(usual) == 1:
        return usual[0]
    raise InputError(
        "unclear_output_column",
        "Which column holds the system's outputs? Give {option.candidate_columns}, or "
        "{option.prompts} if this file holds the prompts.",
        file=table.name,
        choices=[
            Choice(Message("column", "{name!r}:", name=name), {"candidate_columns": (name,)})
            for name in usual or table.header
        ],
    )


def _long_table(files: Sequence[_File], systems: Sequence[str]) -> tuple[Table, list[Notice]]:
    """One row per item and system. A column is kept where the files do not differ in it."""
    ids = _ids_of(files)
    outputs: dict[str, dict[str, str]] = {id: {} for own in ids for id in own}
    about: dict[str, dict[str, str | None]] = {}
    differing, system = set(), iter(systems)
    for file, own in zip(files, ids, strict=True):
        name = "" if file.outputs is None else next(system)
        for id, output in zip(own, file.outputs or (), strict=False):
            outputs[id][name] = output
        for column, cells in file.about.items():
            known = about.setdefault(column, {})
            changed = [id for id, c in zip(own, cells, strict=True) if known.setdefault(id, c) != c]
            if changed and column == TEXT:
                raise InputError(
                    "other_prompt",
                    "Its prompt for the item {id!r} is not that of the files before it.",
                    id=changed[0],
                    file=file.source.name,
                )
            differing |= {column} if changed else set()
    rows = [(id, *pair) for id, own in outputs.items() if len(own) > 1 for pair in own.items()]
    if not rows:
        raise InputError("no_shared_ids", "No item has outputs from two systems.")
    frame = pl.DataFrame(rows, dict.fromkeys(("item", "system", "output"), pl.String), orient="row")
    kept = about.keys() - differing - {"item", "system", "output"}
    frame = frame.with_columns(
        pl.Series(name, [about[name].get(row[0]) for row in rows], pl.String)
        for name in sorted(kept)
    )
    notice = Notice(
        "outputs_missing",
        "Some system has no output for {items}. Left out, with fewer than two: {left_out}.",
        items=counted(partial := sum(len(o) < len(systems) for o in outputs.values()), "item"),
        left_out=counted(sum(len(own) < 2 for own in outputs.values()), "item"),
    )
    table = Table(files[0].source.name, frame, np.zeros(len(rows), np.int32))
    return table, [notice] if partial else []


def _ids_of(files: Sequence[_File]) -> list[Sequence[str]]:
    """A file without ids goes by those of the first that has some, row for row."""
    first = next((file for file in files if file.ids), files[0])
    for file in files:
        if file.ids is None and len(file) != len(first):
            raise InputError(
                "unequal_rows",
                "It has {rows}, and {first} has {count:,}. Without ids, they have to be equal.",
                rows=counted(len(file), "line"),
                first=first.source.name,
                count=len(first),
                file=file.source.name,
            )
    numbers = [str(number + 1) for number in range(len(first))]
    return [file.ids or first.ids or numbers for file in files]
