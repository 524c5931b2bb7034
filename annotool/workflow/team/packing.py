"""Packing one annotator's share of a project into a file of its own."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import numpy as np

from annotool.kinds.shown import field_text, handed_out
from annotool.model.batch import Purpose
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import InputError, OutputError, ProjectError
from annotool.model.items import TEXT, Item
from annotool.model.media import Media, media_fields
from annotool.model.messages import counted, listed, shortened
from annotool.model.task import Task, clean_name
from annotool.model.typed_text import evenly_spaced
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage import annotators, assignments, batches, items, media, tasks
from annotool.storage.database import Database, Tx
from annotool.storage.merging import held_by, read_changeset
from annotool.storage.opening import open_database
from annotool.storage.package_writing import packed_indexes, write_package

MAX_EXAMPLE_LENGTH = 200


@dataclass(frozen=True)
class PackageContents(Result):
    """What a package tells its annotator about the items."""

    # A sample item. A part that it lacks comes from the first item that has it.
    id: str
    text: str | None
    fields: dict[str, str]
    # The parts that stay in the project.
    left_out: Sequence[str]
    # How many items go with their gold.
    practice_items: int = 0
    # The clips and pictures among `fields`, and the size of all that go along.
    media: Mapping[str, Media] = field(default_factory=dict)
    media_bytes: int = 0

    @property
    def title(self) -> str:
        return "Package preview"

    @property
    def rows(self) -> list[tuple[str, str]]:
        parts = [("id", self.id), (TEXT, self.text), *self.fields.items()]
        return [
            (name, shortened(evenly_spaced(example), MAX_EXAMPLE_LENGTH))
            for name, example in parts
            if example is not None
        ]

    @property
    def caption(self) -> str:
        left_out = f" Left out: {listed(self.left_out)}." if self.left_out else ""
        practice = counted(self.practice_items, "practice item")
        gold = f" The right answers to {practice} go along." if self.practice_items else ""
        megabytes = max(self.media_bytes / 1e6, 0.1)
        size = f" The audio and pictures take {megabytes:,.1f} MB." if self.media else ""
        return f"Check that no part gives the answer away.{left_out}{gold}{size}"

    def blocks(self) -> list[Block]:
        table = Table("A sample item, as packed", ("Part", "Content"), self.rows, whole=True)
        return [table, Paragraph(self.caption)]

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self.blocks())]


@dataclass(frozen=True)
class PackResult(Result):
    path: Path
    annotator: str
    items: int
    answers: int
    # None where it has been shown already.
    contents: PackageContents | None

    @property
    def title(self) -> str:
        return "Package"

    @property
    def summary(self) -> str:
        own = f", with {counted(self.answers, 'answer')} of their own" if self.answers else ""
        return f"Wrote {self.path}: {counted(self.items, 'item')} for {self.annotator}{own}."

    def sections(self) -> Sequence[Section]:
        sample = self.contents.blocks() if self.contents else []
        return [Section(self.title, [*sample, Paragraph(self.summary)])]


def preview(database: Database, names: Sequence[str]) -> PackageContents:
    """What these annotators' packages would hold. Nothing is written."""
    with database.read() as tx:
        trimmer = _Trimmer(_tasks_to_pack(tx))
        recipients = _recipients(tx, names)
        found = items.read(tx, packed_indexes(tx, recipients).tolist())
        practice = _practice_items(tx, recipients)
    for item in found:
        trimmer.trim(item)
    return trimmer.contents(database, practice)


def pack(database: Database, annotator: str, path: Path, *, force: bool) -> PackResult:
    """Write a package. Of projects, `force` replaces only a package that is fully merged."""
    database.refuse_login()
    with database.read() as tx:
        trimmer = _Trimmer(_tasks_to_pack(tx))
        [annotator] = _recipients(tx, [annotator])
        practice = _practice_items(tx, [annotator])
        is_new = annotator not in annotators.names_by_id(tx).values()
    outdated = _is_merged_package(path, database)
    if outdated and not force:
        raise OutputError(
            "file_exists",
            "{path} is an earlier package. Replace it with {option.force:True}.",
            path=path,
        )
    if is_new:
        with database.write() as tx:
            annotators.ids_for(tx, [annotator])
    packed = write_package(
        database, annotator, trimmer.trim, path, force=force, replace_project=outdated
    )
    contents = trimmer.contents(database, practice)
    return PackResult(path, annotator, packed.items, packed.answers, contents)


def free_path(database: Database, annotator: str, folder: Path) -> Path:
    """Later packages are named after their newest batch, so that none is saved over an earlier."""
    with database.read() as tx:
        person = annotators.ids_by_name(tx).get(annotator)
        own = {} if person is None else assignments.batches_of(tx, person)
        later = [batch.name for batch in batches.read_all(tx) if batch.uid in own][1:]
    stem = re.sub(r"[^\w-]+", "_", "-".join([database.name, annotator, *later[-1:]]))
    stems = chain([stem], (f"{stem}-{n}" for n in count(2)))
    return next(path for s in stems if not (path := folder / f"{s}{PROJECT_SUFFIX}").exists())


class _Trimmer:
    """Cuts items down to what the desk shows, and keeps an example of each part that it lets by."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._id: str | None = None
        self._text: str | None = None
        self._fields: dict[str, str] = {}
        self._names: set[str] = set()
        self._media: set[Media] = set()

    def trim(self, item: Item) -> Item:
        trimmed = handed_out(self._tasks, item)
        self._id, self._text = self._id or item.id, self._text or trimmed.text
        for name, cell in trimmed.fields.items():
            if not self._fields.get(name):
                self._fields[name] = field_text(cell)
        self._names.update(item.fields, [TEXT] if item.text else [])
        self._media.update(media_fields(trimmed).values())
        return trimmed

    def contents(self, database: Database, practice_items: int) -> PackageContents:
        packed = {*self._fields, *([TEXT] if self._text else [])}
        left_out = sorted(self._names - packed)
        sample = {name: found for name, cell in self._fields.items() if (found := Media.of(cell))}
        fields = self._fields | {name: found.title for name, found in sample.items()}
        with database.read() as tx:
            size = media.total_size(tx, self._media)
        return PackageContents(
            self._id or "", self._text, fields, left_out, practice_items, sample, size
        )


def _practice_items(tx: Tx, names: Sequence[str]) -> int:
    people = [n for n, name in annotators.names_by_id(tx).items() if not names or name in names]
    given = assignments.read(tx)
    practice = (given.purpose == Purpose.PRACTICE) & np.isin(given.annotator_id, people)
    return len(np.unique(given.item_id[practice]))


def _tasks_to_pack(tx: Tx) -> list[Task]:
    found = [stored.task for stored in tasks.read_all(tx)]
    if not found or not items.count(tx):
        raise InputError(
            "nothing_to_pack", "There is nothing to pack: the project needs items and a task first."
        )
    return found


def _recipients(tx: Tx, typed: Sequence[str]) -> list[str]:
    """The names as the project has them. While nothing is assigned, they may be new."""
    known = set(annotators.names_by_id(tx).values())
    names = annotators.as_known(
        tx, [n if n in known else clean_name(n, "annotator") for n in typed]
    )
    assigned = assignments.assignees(tx)
    if assigned and (idle := [name for name in names if name not in assigned]):
        raise InputError(
            "nothing_assigned",
            "Nothing is assigned to {names}, only to {assigned}.",
            names=listed(idle),
            assigned=listed(assigned),
        )
    return names or assigned


def _is_merged_package(path: Path, database: Database) -> bool:
    """Whether `path` is a package of this project. Raises if it has answers to merge."""
    try:
        old = open_database(path, in_place=False)
    except ProjectError:
        return False
    with closing(old):
        if old.uid != database.uid or old.package_for is None:
            return False
        if read_changeset(old, held_by(database)).has_news:
            raise OutputError(
                "package_not_merged",
                "{path} holds answers that the project lacks. Merge it first.",
                path=path,
            )
    return True
