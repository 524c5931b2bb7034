"""Writing answers, or one value an item, in any format that can hold them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotool.files import whole_file
from annotool.formats.file_names import file_names
from annotool.formats.writers.brat import BratWriter
from annotool.formats.writers.columns import Column
from annotool.formats.writers.conll import ConllWriter
from annotool.formats.writers.layouts import has_detail, long_columns, value_columns, wide_columns
from annotool.formats.writers.lines import LinesWriter
from annotool.formats.writers.qrels import QrelsWriter
from annotool.formats.writers.single import SingleWriter
from annotool.formats.writers.table import write_table
from annotool.formats.writing import (
    OUTPUT_FORMATS,
    OutputFormat,
    WriteOptions,
    Written,
    output_format,
)
from annotool.kinds import kind_named
from annotool.model.answers import SKIPPED, Answers
from annotool.model.errors import InputError, OutputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent

_SINGLE_WRITERS: dict[str, Callable[[Answers, WriteOptions], SingleWriter]] = {
    "conll": ConllWriter,
    "conll-plain": lambda votes, options: ConllWriter(votes, options, comments=False),
    "brat": BratWriter,
    "qrels": QrelsWriter,
    "lines": LinesWriter,
}


def write_answers(
    path: str | Path, tasks: Sequence[Answers], options: WriteOptions, progress: Progress = silent
) -> Written:
    """Write the answers to one task or several, which share their items, in the order given.

    Only a long table holds everything. What another layout leaves out is counted in a notice.
    """
    path = Path(path)
    chosen = output_format(path, options.format)
    if chosen.kind is None and not options.wide:
        return _write_columns(path, long_columns(tasks, options.with_text), options, progress)
    layout = f"The format {chosen.name!r}" if chosen.kind else "A wide table"
    if chosen.kind and options.wide:
        raise InputError(f"{layout} is not a table, so it cannot be wide.")
    if len(tasks) > 1:
        names = listed(answers.task.name for answers in tasks)
        raise InputError(f"{layout} holds one task. Choose from {names} with --task.")
    votes = tasks[0].votes()
    if options.wide:
        written = _write_columns(path, wide_columns(votes, options.with_text), options, progress)
    else:
        written = _write_singly(path, chosen, votes, options, progress, named=True)
    return replace(written, notices=[*written.notices, *_left_out(tasks[0], layout, options.wide)])


def write_values(
    path: str | Path,
    values: Answers,
    extra: Mapping[str, Column] | None = None,
    options: WriteOptions | None = None,
    progress: Progress = silent,
) -> Written:
    """Write one value an item, such as a gold standard, with `extra` columns in a table.

    A row that is `SKIPPED` has an empty label in a table, and is left out of other formats.
    """
    path, options = Path(path), options or WriteOptions()
    chosen = output_format(path, options.format)
    if chosen.kind is None:
        columns = value_columns(values, extra or {}, options.with_text)
        return _write_columns(path, columns, options, progress)
    written = _write_singly(path, chosen, values.votes(), options, progress, named=False)
    if missing := len(values) - written.records:
        message = f"Only a table has a place for the {counted(missing, 'item')} with no value."
        return replace(written, notices=[*written.notices, Notice("left_out", message)])
    return written


def _write_columns(
    path: Path, columns: Mapping[str, Column], options: WriteOptions, progress: Progress
) -> Written:
    return write_table(path, columns, format=options.format, force=options.force, progress=progress)


def _write_singly(
    path: Path,
    chosen: OutputFormat,
    votes: Answers,
    options: WriteOptions,
    progress: Progress,
    named: bool,
) -> Written:
    """Write a format with no place for annotators. Several of them get a file each, in a folder."""
    _refuse_other_kind(chosen, votes)
    present = np.unique(votes.annotator).tolist()
    in_folder = named and (len(present) > 1 or not chosen.suffixes)
    if options.force and path.is_dir() and any(path.iterdir()):
        raise OutputError(f"{path} is a folder with files in it, which is never replaced.")
    if options.force and path.is_file() and (in_folder or not chosen.suffixes):
        raise OutputError(f"{path} is a file, and this export is a folder. Choose another name.")
    writer = _SINGLE_WRITERS[chosen.name](votes, options)
    with whole_file(path, force=options.force) as scratch:
        if in_folder:
            scratch.mkdir()
            names, ending = file_names([votes.annotators[n] for n in present]), chosen.suffixes[:1]
            paths = [scratch / "".join([name, *ending]) for name in names]
            writer.write(dict(zip(present, paths, strict=True)), progress)
        else:
            writer.write({present[0] if present else 0: scratch}, progress)
        files = sum(len(found) for _, _, found in os.walk(scratch)) if scratch.is_dir() else 1
    return Written(path, chosen.name, len(votes), writer.notices(), files)


def _refuse_other_kind(chosen: OutputFormat, answers: Answers) -> None:
    task, kind = answers.task, kind_named(answers.task.kind)
    if chosen.kind and not chosen.holds(kind):
        fitting = listed((e.name for e in OUTPUT_FORMATS.values() if e.holds(kind)), most=12)
        raise InputError(
            f"The format {chosen.name!r} holds {chosen.kind.name} tasks, and {task.name!r} is a "
            f"{kind.name} task. Choose from {fitting}."
        )


def _left_out(answers: Answers, layout: str, wide: bool) -> list[Notice]:
    later = np.zeros(len(answers), bool) if answers.round is None else answers.round > 1
    counts = {
        "skip": ((answers.value == SKIPPED) & ~later).sum(),
        "later-round answer": later.sum(),
        "unsure flag": answers.unsure is not None and answers.unsure.sum(),
        "note": has_detail(answers, "note") and np.count_nonzero(answers.note != ""),
        # An empty cell reads as no answer.
        "empty text": wide
        and "" in answers.values
        and (answers.votes().value == answers.values.index("")).sum(),
    }
    lost = ", ".join(counted(int(count), noun) for noun, count in counts.items() if count)
    message = f"{layout} has no place for {lost}. A long table holds everything."
    return [Notice("left_out", message)] if lost else []
