"""A frozen version as files. They depend only on the version, and the card also on its audit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotool.files import refuse_existing, whole_file, write_whole
from annotool.formats.export.answers import write_values
from annotool.formats.export.options import (
    HUGGING_FACE,
    TRAINING_FORMATS,
    WriteOptions,
    output_format,
)
from annotool.formats.export.table import Coded, Column, text_series, write_table
from annotool.formats.export.training import WHOLE, TrainingSet, write_training_set
from annotool.formats.tables.names import FIELD_PREFIX
from annotool.kinds import kind_named
from annotool.kinds.parts import Parts, marked_standing
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import numbered
from annotool.model.errors import InputError
from annotool.model.gold import MODEL, Basis, Status
from annotool.model.gold_version import SPLITS, GoldVersion, VersionInfo
from annotool.model.items import Items
from annotool.model.media import Media, media_columns, media_in, naming_fields
from annotool.model.messages import Notice, counted
from annotool.model.parts import GRAY_COLUMN, GRAY_LABEL
from annotool.model.progress import Progress
from annotool.model.task import Label
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result
from annotool.workflow.gold.card import current_card
from annotool.workflow.gold.explaining import listed_items
from annotool.workflow.gold.vote_columns import vote_counts, vote_shares
from annotool.workflow.item_groups import find_groups


@dataclass(frozen=True)
class GoldExport(Result):
    """The files that an export wrote, and how many gold and gray items they hold."""

    version: VersionInfo
    path: Path
    format: str
    gold: int
    gray: int
    with_gray: bool
    gray_list: Path | None
    card: Path | None
    notices: Sequence[Notice]
    # The folder of the audio and pictures.
    media: Path | None = None

    @property
    def title(self) -> str:
        return "Export"

    @property
    def summary(self) -> str:
        gold, gray = counted(self.gold, "gold item"), counted(self.gray, "gray item")
        sentences = [f"Wrote {f'{gold} and {gray}' if self.with_gray else gold} to {self.path}."]
        if self.gray_list:
            sentences.append(f"Wrote {gray} to {self.gray_list}.")
        elif self.gray and not self.with_gray:
            sentences.append(f"Left out {gray}.")
        if self.media:
            sentences.append(f"Wrote their audio and pictures to {self.media}.")
        if self.card:
            sentences.append(f"Wrote the data card to {self.card}.")
        return " ".join(sentences)

    def sections(self) -> Sequence[Section]:
        return [Section("", [Paragraph(self.summary)])]


@dataclass(frozen=True)
class Contents:
    """What an export holds besides the gold values."""

    with_gray: bool = False
    with_votes: bool = False
    split: str | None = None
    gray_list: Path | None = None
    card: Path | None = None
    # Gives the bytes of a clip or picture, if they are to come along.
    read_media: Callable[[Media], bytes] | None = None


def export(
    version: GoldVersion, path: Path, contents: Contents, options: WriteOptions, progress: Progress
) -> GoldExport:
    for_training = (options.format or "").lower() in TRAINING_FORMATS
    is_table = not for_training and output_format(path, options.format).is_table
    _check(path, contents, is_table, force=options.force)
    gold, gray = version.gold_items(contents.split), version.gray_items(contents.split)
    rows = np.sort(np.append(gold, gray)) if contents.with_gray else gold
    folder = _media_folder(version, path, contents, options, is_table)
    standing, task, items = version.standing, version.task, _with_paths(version.items, folder)
    parts = kind_named(task.kind).parts
    # Where no part can be left out of a value, a gray one would pass for gold in a table too.
    if version.gray and parts and not (is_table and parts.optional):
        standing = marked_standing(parts, version)
        task = replace(task, labels=(*task.labels, Label(GRAY_LABEL)))
    value = np.where(standing.has(Status.GOLD), standing.value, MISSING)[rows]
    values = Answers(task, items, ["gold"], standing.values, rows, np.zeros_like(rows), value)
    if for_training:
        data = _training_set(version, values)._replace(read_media=contents.read_media)
        written = write_training_set(path, data, options)
    else:
        extra = _columns(version, rows, value, contents) if is_table else {}
        if folder and not options.with_text:
            extra |= _file_columns(version.items, items, rows)
        with _writing_media(version.items, rows, folder, contents.read_media, progress):
            written = write_values(path, values, extra, options, progress)
    notices = list(written.notices)
    if standing is not version.standing:
        notices += _marked(version, rows, written.format)
    if not is_table:
        notices += _lost(version, rows, contents, written.format)
    if contents.gray_list:
        table: dict[str, Column] = {
            "item": Coded(version.items.ids, gray),
            **_gray_columns(version, gray),
        }
        listed = write_table(contents.gray_list, table, force=options.force, progress=progress)
        notices += listed.notices
    if contents.card:
        write_whole(contents.card, current_card(version), force=options.force)
    return GoldExport(
        version.info,
        written.path,
        written.format,
        len(gold),
        len(gray),
        contents.with_gray,
        contents.gray_list,
        contents.card,
        tuple(notices),
        folder,
    )


def _media_folder(
    version: GoldVersion, path: Path, contents: Contents, options: WriteOptions, is_table: bool
) -> Path | None:
    """Where the audio and pictures go, if that is beside the export."""
    if contents.read_media is None:
        return None
    if not media_columns(version.items):
        raise InputError(
            "no_media", "The items have no audio or pictures. Leave {option.with_media} out."
        )
    if (options.format or "").lower() == HUGGING_FACE.name:
        return None
    if not is_table:
        raise InputError(
            "needs_table", "Only a table or a Hugging Face dataset can have audio and pictures."
        )
    folder = path.with_name(f"{path.stem}-media")
    refuse_existing(folder, force=options.force)
    return folder


def _with_paths(items: Items, folder: Path | None) -> Items:
    """With the path of each exported clip or picture in place of its reference."""
    if folder is None:
        return items
    paths = {
        name: [
            f"{folder.name}/{media.file_name}" if (media := Media.of(cell)) else cell
            for cell in items.fields[name]
        ]
        for name in media_columns(items)
    }
    return Items(items.ids, items.texts, {**items.fields, **paths})


def _file_columns(stored: Items, exported: Items, rows: IntArray) -> dict[str, Column]:
    """Where each clip or picture was written, and what it was first called."""
    paths = {name: name for name in media_columns(stored)}
    names = {FIELD_PREFIX + name: name for name in naming_fields(stored)}
    return {title: Coded(exported.fields[name], rows) for title, name in (paths | names).items()}


@contextmanager
def _writing_media(
    items: Items,
    rows: IntArray,
    folder: Path | None,
    read: Callable[[Media], bytes] | None,
    progress: Progress,
) -> Iterator[None]:
    """A new folder appears only if the block succeeds. An old one keeps its other files."""
    if folder is None or read is None:
        yield
        return
    wanted = media_in(items.take(rows.tolist()))
    with whole_file(folder, force=True) if not folder.is_dir() else nullcontext(folder) as into:
        into.mkdir(exist_ok=True)
        for done, media in enumerate(wanted):
            progress("Writing audio and pictures", done, len(wanted))
            write_whole(into / media.file_name, read(media), force=True)
        yield


def _training_set(version: GoldVersion, values: Answers) -> TrainingSet:
    rows = values.item
    if not len(rows):
        raise InputError("empty_split", "This part of the version has no gold item to train on.")
    parts = {name: version.split[rows] == place for place, name in enumerate(SPLITS)}
    parts = {name: own for name, own in parts.items() if own.any()}
    numbers = {"confidence": version.standing.confidence[rows]}
    if version.sampling.weights is not None:
        numbers["weight"] = version.sampling.weights[rows]
    whole = {WHOLE: np.ones(len(rows), bool)}
    return TrainingSet(values, parts or whole, numbers, current_card(version))


def _check(path: Path, contents: Contents, is_table: bool, *, force: bool) -> None:
    """Every refusal comes before the first file is written."""
    if not is_table and (contents.with_gray or contents.with_votes):
        raise InputError(
            "needs_table",
            "Only a table has a place for gray items or votes. {option.gray_list} writes the gray "
            "items to a file of their own.",
        )
    if contents.gray_list:
        output_format(contents.gray_list, tables=True)
    paths = [entry for entry in (path, contents.gray_list, contents.card) if entry]
    if len({entry.resolve() for entry in paths}) < len(paths):
        raise InputError(
            "same_path", "The gold, the gray list and the data card each need a file of their own."
        )
    for entry in paths:
        refuse_existing(entry, force=force)


def _columns(
    version: GoldVersion, rows: IntArray, value: IntArray, contents: Contents
) -> dict[str, Column]:
    task, standing, kind = version.task, version.standing, kind_named(version.task.kind)
    columns: dict[str, Column] = {
        "confidence": standing.confidence[rows],
        "basis": _basis_column(standing.basis[rows]),
        "answers": np.bincount(version.votes.item, minlength=len(standing))[rows],
    }
    if version.split_plan:
        columns["split"] = Coded(SPLITS, version.split[rows])
    declared = version.split_plan.group if version.split_plan else None
    # Rankings are resampled by query, which their ids name already.
    if (declared or not kind.scoring.by_query) and (groups := find_groups(version.items, declared)):
        columns["group"] = groups.group[rows] + 1
    if version.sampling.weights is not None:
        columns["weight"] = version.sampling.weights[rows]
    if version.gray and kind.parts and kind.parts.optional:
        marks = version.gray.of_each(rows, ())
        columns[GRAY_COLUMN] = Coded(
            marks, np.arange(len(rows)), lambda: text_series(kind.to_cells(marks))
        )
    if kind.parts and (contents.with_votes or version.rule.name == MODEL):
        columns["part_confidence"] = _part_confidences(kind.parts, version, rows, value)
    further = [standing.alternatives.get(item, ()) for item in rows.tolist()]
    for n in range(max(map(len, further), default=0)):
        columns[f"label_{n + 2}"] = [more[n] if n < len(more) else None for more in further]
    if contents.with_gray:
        gray = value == MISSING
        columns["status"] = Coded(("gold", "gray"), gray.astype(np.int8))
        place = np.where(gray, np.cumsum(gray) - 1, MISSING)
        about = _gray_columns(version, rows[gray])
        columns |= {name: Coded(about[name], place) for name in ("reason", "proposal")}
    if contents.with_votes:
        columns["votes"] = vote_counts(version.votes, rows)
    if contents.with_votes or contents.with_gray:
        shares = vote_shares(version.votes)
        columns |= {f"share_{label}": share[rows] for label, share in shares.items()}
    columns["kind"] = Coded([kind.name], np.zeros_like(rows))
    if task.labels and (points := kind.points(task, standing.values)) is not None:
        columns["points"] = Coded(points.tolist(), value)
    return columns


def _part_confidences(parts: Parts, version: GoldVersion, rows: IntArray, value: IntArray) -> Coded:
    """For each row, the confidence of each part of its value that requires no other.

    A gray part that has a place in the value has a confidence of 0.
    """
    standing, gold = version.standing, rows[value != MISSING]
    written = standing if parts.optional else marked_standing(parts, version)
    own = parts.main_parts(written.values_of(gold))
    listed = np.append(standing.parts.among(gold)[0].confidence, 1.0)
    confidence = listed[own.positions_in(standing.parts.parts_of(gold))]
    if written is not standing:
        confidence[own.positions_in(parts.split_all(standing.values_of(gold))) == MISSING] = 0
    lists, place = CodedTuples(*numbered(confidence.tolist()), own.offsets).distinct()
    code = np.full(len(rows), MISSING)
    code[value != MISSING] = place
    return Coded(list(lists.rows_of(lists.entries)), code)


def _basis_column(basis: IntArray) -> Coded:
    return Coded([entry.word for entry in Basis], np.searchsorted(list(Basis), basis))


def _gray_columns(version: GoldVersion, gray: IntArray) -> dict[str, Sequence[object]]:
    standing, kind = version.standing, kind_named(version.task.kind)
    listed = listed_items(version.task, version.rule, version.items, standing, gray)
    proposals = map(standing.best_value, gray.tolist())
    return {
        "basis": [entry.basis.word for entry in listed],
        "reason": [entry.reason for entry in listed],
        "by": [entry.by for entry in listed],
        "proposal": [None if value is None else kind.to_cell(value) for value in proposals],
        "confidence": [entry.confidence for entry in listed],
    }


def _marked(version: GoldVersion, rows: IntArray, format: str) -> list[Notice]:
    if not (marked := len(np.intersect1d(rows, list(version.gray)))):
        return []
    notice = Notice(
        "gray_regions",
        "The gray regions of {items} have {mark}. Leave them out of training and scores.",
        items=counted(marked, "item"),
        mark="missing tags" if format in TRAINING_FORMATS else f"the label {GRAY_LABEL}",
    )
    return [notice]


def _lost(version: GoldVersion, rows: IntArray, contents: Contents, format: str) -> list[Notice]:
    notices = []
    if several := len(np.intersect1d(rows, list(version.standing.alternatives))):
        notices.append(
            Notice(
                "left_out",
                "Only the first reference of {items} fits in this format.",
                items=counted(several, "item"),
            )
        )
    if version.sampling.weights is not None and format != HUGGING_FACE.name:
        notices.append(
            Notice(
                "left_out",
                "This format has no place for the items' sampling weights. Score against the "
                "project, or export a table.",
            )
        )
    if version.split_plan and contents.split is None and format not in TRAINING_FORMATS:
        notices.append(
            Notice(
                "left_out",
                "This format has no place for the splits. Export each one with {option.split}.",
            )
        )
    return notices
