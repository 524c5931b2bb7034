"""Writing answers, or one value per item, in any format that can hold them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotool.files import whole_file
from annotool.formats.export.brat import BratWriter
from annotool.formats.export.conll import ConllWriter
from annotool.formats.export.options import (
    OUTPUT_FORMATS,
    OutputFormat,
    WriteOptions,
    Written,
    output_format,
)
from annotool.formats.export.per_annotator import (
    AnnotatorWriter,
    LinesWriter,
    QrelsWriter,
)
from annotool.formats.export.table import Coded, Column, text_series, write_table
from annotool.formats.export.tagged import ConlluWriter, TagsWriter
from annotool.formats.file_names import file_names
from annotool.formats.raw_answers import DETAILS, or_blank
from annotool.formats.tables import names
from annotool.kinds import kind_named
from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.columnar import taken
from annotool.model.errors import InputError, OutputError
from annotool.model.items import TEXT
from annotool.model.lazy import LazyList
from annotool.model.media import naming_fields
from annotool.model.messages import Message, Notice, counted, listed
from annotool.model.preferences import order_text
from annotool.model.progress import Progress, silent
from annotool.model.ragged import offsets_of

_WRITERS: dict[str, Callable[[Answers, WriteOptions], AnnotatorWriter]] = {
    "conll": lambda votes, options: _conll_writer(votes, options, comments=True),
    "conll-plain": lambda votes, options: _conll_writer(votes, options, comments=False),
    "conllu": ConlluWriter,
    "brat": BratWriter,
    "qrels": QrelsWriter,
    "lines": LinesWriter,
}

Columns = dict[str, Column]

MAX_WIDE_CELLS = 25_000_000
# A field of one of these names would be taken for a part of the answer when it is read back.
_ROLES = {"kind", *names.USUAL, *names.START, *names.END, *chain(*names.DETAILS.values())}


def write_answers(
    path: str | Path, tasks: Sequence[Answers], options: WriteOptions, progress: Progress = silent
) -> Written:
    """Write the answers to one task or several, which share their items, in the order given.

    Only a long table holds everything. What another layout leaves out is counted in a notice.
    """
    path = Path(path)
    chosen = output_format(path, options.format)
    if chosen.kind is None and not options.wide:
        return _write_columns(path, _long_columns(tasks, options), options, progress)
    layout = (
        Message("named_format", "The format {name!r}", name=chosen.name)
        if chosen.kind
        else Message("wide_table", "A wide table")
    )
    if chosen.kind and options.wide:
        raise InputError(
            "not_a_table", "{layout} is not a table, so it cannot be wide.", layout=layout
        )
    if len(tasks) > 1:
        names = listed(answers.task.name for answers in tasks)
        raise InputError(
            "several_tasks",
            "{layout} holds one task. Choose from {names} with {option.task}.",
            layout=layout,
            names=names,
        )
    votes = eligibility.votes(tasks[0])
    if options.wide:
        written = _write_columns(path, _wide_columns(votes, options), options, progress)
    else:
        written = _write_per_annotator(path, chosen, votes, options, progress, named=True)
    return replace(written, notices=[*written.notices, *_left_out(tasks[0], layout, options.wide)])


def write_values(
    path: str | Path,
    values: Answers,
    extra: Mapping[str, Column] | None = None,
    options: WriteOptions | None = None,
    progress: Progress = silent,
) -> Written:
    """Write one value per item, such as a gold standard, with `extra` columns in a table.

    A row without a value has an empty label in a table, and is left out of other formats.
    """
    path, options = Path(path), options or WriteOptions()
    chosen = output_format(path, options.format)
    if chosen.kind is None:
        columns = _value_columns(values, extra or {}, options)
        return _write_columns(path, columns, options, progress)
    written = _write_per_annotator(path, chosen, values.votes(), options, progress, named=False)
    if missing := len(values) - written.records:
        notice = Notice(
            "left_out",
            "Only a table has a place for the {items} with no value.",
            items=counted(missing, "item"),
        )
        return replace(written, notices=[*written.notices, notice])
    return written


def _write_columns(
    path: Path, columns: Mapping[str, Column], options: WriteOptions, progress: Progress
) -> Written:
    return write_table(path, columns, format=options.format, force=options.force, progress=progress)


def _write_per_annotator(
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
        raise OutputError(
            "folder_not_empty",
            "{path} is a folder with files in it, which is never replaced.",
            path=str(path),
        )
    if options.force and path.is_file() and (in_folder or not chosen.suffixes):
        raise OutputError(
            "not_a_folder",
            "{path} is a file, and this export is a folder. Choose another name.",
            path=str(path),
        )
    writer = _WRITERS[chosen.name](votes, options)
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


def _conll_writer(votes: Answers, options: WriteOptions, *, comments: bool) -> AnnotatorWriter:
    writer = TagsWriter if kind_named(votes.task.kind).is_tag_per_token else ConllWriter
    return writer(votes, options, comments=comments)


def _refuse_other_kind(chosen: OutputFormat, answers: Answers) -> None:
    task, kind = answers.task, kind_named(answers.task.kind)
    if chosen.kind and not chosen.holds(kind):
        fitting = listed((e.name for e in OUTPUT_FORMATS.values() if e.holds(kind)), most=12)
        raise InputError(
            "format_for_other_kind",
            "The format {format!r} holds {held} tasks, and {task!r} is a {kind} task. "
            "Choose from {fitting}.",
            format=chosen.name,
            held=chosen.kind.name,
            task=task.name,
            kind=kind.name,
            fitting=fitting,
        )


def _left_out(answers: Answers, layout: Message, wide: bool) -> list[Notice]:
    later = np.zeros(len(answers), bool) if answers.round is None else answers.round > 1
    counts = {
        "skip": ((answers.value == MISSING) & ~later).sum(),
        "later-round answer": later.sum(),
        "purpose": answers.purpose is not None and np.count_nonzero(answers.purpose[~later]),
        "shown order": answers.shown is not None and np.count_nonzero(answers.shown > 0),
        "unsure flag": answers.unsure is not None and answers.unsure.sum(),
        "note": has_detail(answers, "note") and np.count_nonzero(answers.note != ""),
        # An empty cell reads as no answer.
        "empty text": wide
        and "" in answers.values
        and (eligibility.votes(answers).value == answers.values.index("")).sum(),
    }
    lost = ", ".join(counted(int(count), noun) for noun, count in counts.items() if count)
    if not lost:
        return []
    return [
        Notice(
            "left_out",
            "{layout} has no place for {lost}. A long table holds everything.",
            layout=layout,
            lost=lost,
        )
    ]


def _long_columns(tasks: Sequence[Answers], options: WriteOptions) -> Columns:
    """One row per answer. The columns of details are there only if some row needs them."""
    item = np.concatenate([answers.item for answers in tasks])
    task = np.repeat(np.arange(len(tasks), dtype=np.int32), [len(answers) for answers in tasks])
    label = _labels(tasks)
    columns: Columns = {
        "item": Coded(tasks[0].items.ids, item),
        "annotator": Coded(*_joined([(a.annotators, a.annotator) for a in tasks])),
        "label": label,
        "task": Coded([answers.task.name for answers in tasks], task),
        "kind": Coded([answers.task.kind for answers in tasks], task),
    }
    if (skipped := label.codes == MISSING).any():
        columns["skipped"] = skipped
    for name in DETAILS:
        if any(has_detail(answers, name) for answers in tasks):
            column = np.concatenate([_detail(answers, name) for answers in tasks])
            columns[name] = _SPELLINGS[name](column) if name in _SPELLINGS else column
    return columns | _item_columns(tasks, item, options, _has_no_role)


def _wide_columns(votes: Answers, options: WriteOptions) -> Columns:
    """One row per item that has an answer, and one column per annotator."""
    item, row = np.unique(votes.item, return_inverse=True)
    present = np.unique(votes.annotator).tolist()
    if len(item) * len(present) > MAX_WIDE_CELLS:
        raise InputError(
            "too_wide",
            "A wide table of {items:,} items by {annotators:,} annotators would have over "
            "{limit:,} cells. Write a long one, without {option.wide}.",
            items=len(item),
            annotators=len(present),
            limit=MAX_WIDE_CELLS,
        )
    label = _labels([votes])
    answered: Columns = {}
    for annotator in present:
        own = votes.annotator == annotator
        codes = np.full(len(item), MISSING, dtype=np.int32)
        used, codes[row[own]] = np.unique(votes.value[own], return_inverse=True)
        answered[votes.annotators[annotator]] = _some_of(label, used, codes)
    about = _item_columns([votes], item, options, plain=lambda name: False)
    about = {"item": Coded(votes.items.ids, item), **about}
    if clashing := about.keys() & answered.keys():
        raise InputError(
            "column_name_taken",
            "An annotator is called {names}, as another column is. Write a long table.",
            names=listed(clashing),
        )
    return about | answered


def _value_columns(values: Answers, extra: Mapping[str, Column], options: WriteOptions) -> Columns:
    """One row per item, for answers that all come from one source."""
    item = Coded(values.items.ids, values.item)
    columns: Columns = {"item": item, "label": _labels([values]), **extra}
    return columns | _item_columns(
        [values], values.item, options, lambda name: _has_no_role(name) and name not in columns
    )


def has_detail(answers: Answers, name: str) -> bool:
    column = getattr(answers, name)
    if column is None:
        return False
    return bool((~np.isnan(column) if column.dtype.kind == "f" else column != DETAILS[name]).any())


def _detail(answers: Answers, name: str) -> NDArray[Any]:
    column = answers.purposes if name == "purpose" else getattr(answers, name)
    return or_blank(column, DETAILS[name], len(answers))


def _labels(tasks: Sequence[Answers]) -> Coded:
    @cache
    def cells() -> pl.Series:
        each = (kind_named(answers.task.kind).to_cells(answers.values) for answers in tasks)
        return pl.concat(map(text_series, each), rechunk=True)

    return Coded(*_joined([(answers.values, answers.value) for answers in tasks]), cells)


def _some_of(column: Coded, used: IntArray, codes: IntArray) -> Coded:
    def cells() -> pl.Series:
        assert column.cells
        return column.cells().gather(used)

    return Coded(taken(column.values, used), codes, cells)


def _joined(parts: Sequence[tuple[Sequence[Any], IntArray]]) -> tuple[Sequence[Any], IntArray]:
    """Several coded columns, one below the other."""
    if len(parts) == 1:
        return parts[0]
    values, codes = zip(*parts, strict=True)
    starts = offsets_of(list(map(len, values))).astype(np.int32)
    shifted = [np.where(own == MISSING, MISSING, own + starts[n]) for n, own in enumerate(codes)]
    return LazyList(lambda: list(chain.from_iterable(values))), np.concatenate(shifted)


def _item_columns(
    tasks: Sequence[Answers], item: IntArray, options: WriteOptions, plain: Callable[[str], bool]
) -> Columns:
    """A field whose name is not `plain` gets the prefix that keeps a reader from mistaking it."""
    items, kinds = tasks[0].items, [kind_named(answers.task.kind) for answers in tasks]
    needed = {name for kind in kinds for name in kind.needed_fields}
    with_text = options.with_text
    columns: Columns = {}
    if (with_text or (with_text is None and TEXT in needed)) and items.texts is not None:
        columns[TEXT] = Coded(items.texts, item)
    if with_text or (with_text is None and needed - {TEXT}):
        for name, cells in items.fields.items():
            if with_text or name in needed:
                bare = name in needed - {TEXT} or plain(name)
                columns[name if bare else names.FIELD_PREFIX + name] = Coded(cells, item)
    for name in naming_fields(items) if with_text is None and options.has_media else ():
        columns[names.FIELD_PREFIX + name] = Coded(items.fields[name], item)
    return columns


def _has_no_role(name: str) -> bool:
    return names.key(name) not in _ROLES and not name.startswith(names.FIELD_PREFIX)


def _notes(notes: NDArray[Any]) -> Coded:
    written = notes != ""
    return Coded(notes[written].tolist(), np.where(written, np.cumsum(written) - 1, MISSING))


def _orders(codes: IntArray) -> Coded:
    distinct, place = np.unique(codes, return_inverse=True)
    return Coded(list(map(order_text, distinct.tolist())), np.where(codes > 0, place, MISSING))


def _utc_times(unix_times: FloatArray) -> pl.Series:
    seconds = pl.Series(unix_times).cast(pl.Int64, strict=False)
    return pl.from_epoch(seconds).dt.strftime("%Y-%m-%dT%H:%M:%SZ")


_SPELLINGS: dict[str, Callable[[NDArray[Any]], Column]] = {
    "purpose": lambda codes: Coded([purpose.word for purpose in Purpose], codes),
    "shown": _orders,
    "note": _notes,
    "answered_at": _utc_times,
}
