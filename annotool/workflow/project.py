"""The Python API of a project. Each step loads on first use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

from annotool.formats.options import ImportKeywords
from annotool.model.answers import Answers, Revision
from annotool.model.errors import InputError
from annotool.model.items import Item, Items
from annotool.model.media import Media
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.storage import annotators, items, media, revisions, tasks
from annotool.storage.opening import create_database, open_database
from annotool.storage.snapshot import take_snapshot
from annotool.workflow.locations import OpenProject

if TYPE_CHECKING:
    from annotool.workflow import agreement, scoring
    from annotool.workflow.campaign import CampaignReport
    from annotool.workflow.corrections import Corrections
    from annotool.workflow.desk import Desk
    from annotool.workflow.exporting import ExportResult
    from annotool.workflow.gold import Gold, GrayZone
    from annotool.workflow.history import Log, UndoResult
    from annotool.workflow.importing import NamesAs
    from annotool.workflow.importing.result import ImportResult
    from annotool.workflow.importing.segmenting import Unit
    from annotool.workflow.models import estimating, judging
    from annotool.workflow.models.store import Models
    from annotool.workflow.safety import Safety
    from annotool.workflow.sampling.samples import Samples
    from annotool.workflow.scoring.runs import Runs
    from annotool.workflow.setup import Setup
    from annotool.workflow.team.api import Team


class Project(OpenProject):
    """A project in a file or on a PostgreSQL server. Every change is saved immediately.

    Get one from `open` or `create`. Use it in a `with` statement, or call `close`.
    """

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Open an existing project or package. `path` is a file or a `postgresql://` URL."""
        return cls(open_database(path))

    @classmethod
    def create(cls, path: str | Path, *, name: str | None = None, force: bool = False) -> Self:
        """Create an empty project.

        Args:
            path: A file or a `postgresql://` URL.
            name: The project's name. By default, it comes from `path`.
            force: Replace a file at `path`, unless it is a project.
        """
        return cls(create_database(path, name, force=force))

    def close(self) -> None:
        """Close the connection to the file or server."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({self.location!r})"

    @property
    def name(self) -> str:
        """The project's name."""
        return self.database.name

    @property
    def location(self) -> str:
        """The path, or the server's URL without its password."""
        return self.database.backend.location

    @property
    def package_for(self) -> str | None:
        """The annotator for whom this package or limited login was made, or None."""
        return self.database.package_for

    @property
    def tasks(self) -> list[Task]:
        """The tasks, without the archived ones."""
        with self.database.read() as tx:
            return [stored.task for stored in tasks.read_all(tx)]

    def task(self, name: str | None = None) -> Task:
        """The task called `name`, or the only task."""
        with self.database.read() as tx:
            return tasks.read(tx, name).task

    @property
    def annotators(self) -> list[str]:
        """The names of the human annotators."""
        with self.database.read() as tx:
            return list(annotators.people(tx).values())

    @property
    def items(self) -> Items:
        """The items, including retired ones. Items of an undone import are left out."""
        return items.present_items(self.database)

    @property
    def items_by_index(self) -> Items:
        """Every item that the project ever had, each at the position that `Item.index` gives."""
        return items.stored_items(self.database)

    def item(self, id: str) -> Item:
        """The item with this `id`."""
        with self.database.read() as tx:
            return items.read(tx, items.indexes_of(tx, [id]))[0]

    @property
    def has_media(self) -> bool:
        """Whether any audio or picture is stored in the project."""
        with self.database.read() as tx:
            return media.any_stored(tx)

    def media(self, reference: str) -> bytes:
        """The bytes of a clip or picture. `reference` is the value of the item's media field."""
        wanted = Media.of(reference)
        if wanted is None:
            raise InputError(
                "not_a_reference", "{cell!r} refers to no clip or picture.", cell=reference
            )
        return media.load(self.database, wanted)

    def answers(self, task: str | None = None, *, details: bool = False) -> Answers:
        """The current answers as columns; with `details`, also flags, notes and times."""
        return take_snapshot(self.database, task, details=details).answers.current()

    def history(self, id: str, task: str | None = None) -> list[Revision]:
        """Every revision of all answers to the item with this `id`, oldest first."""
        with self.database.read() as tx:
            [index] = items.indexes_of(tx, [id])
            return revisions.of_item(tx, tasks.read(tx, task), index, history=True)

    def import_data(
        self,
        *sources: Any,
        dry_run: bool = False,
        names_as: NamesAs | None = None,
        split_into: Unit | None = None,
        progress: Progress = silent,
        **reading: Unpack[ImportKeywords],
    ) -> ImportResult:
        """Import items, answers or gold values. If there is any error, nothing is imported.

        With `as_="predictions"`, it is `models.add` and takes that method's arguments.

        Args:
            sources: Files, folders, pandas or polars frames, or arrays.
            dry_run: Say what would happen, and write nothing.
            names_as: "now" or "before": what a name means if it has passed to another label,
                annotator or task since an import. It is asked for when the files do not show it.
            split_into: Make an item of each of a document's "sentences" or "paragraphs". Spans
                move along, and the document stays the items' group.
            progress: Told how far the work is.
            reading: How to read the sources, such as `as_="gold"` or `task="tone"`.
        """
        from annotool.workflow.importing import import_data

        if reading.get("as_") == "predictions":
            given: dict[str, Any] = {**reading, "names_as": names_as, "split_into": split_into}
            options = {
                name: own for name, own in given.items() if name != "as_" and own is not None
            }
            return cast(
                Any, self.models.add(*sources, dry_run=dry_run, progress=progress, **options)
            )
        return import_data(
            self.database,
            *sources,
            dry_run=dry_run,
            names_as=names_as,
            split_into=split_into,
            progress=progress,
            **reading,
        )

    def export(
        self,
        path: str | Path,
        *,
        task: str | Sequence[str] | None = None,
        annotators: Sequence[str] | None = None,
        format: str | None = None,
        wide: bool = False,
        with_text: bool | None = None,
        pseudonyms: bool = False,
        pseudonym_key: str | Path | None = None,
        keep_fields: Sequence[str] | None = None,
        drop_overlaps: bool = False,
        force: bool = False,
        progress: Progress = silent,
    ) -> ExportResult:
        """Write the current answers to a file.

        Args:
            path: The file, or the folder for a format that has one file per annotator.
            task: One task or several. By default, every task that the format can hold.
            annotators: Only their answers. By default, everyone's.
            format: The format's name. By default, the ending of `path` decides.
            wide: Write one row per item and one column per annotator.
            with_text: Add the items' text and fields to a table. Spans have their text by default.
            pseudonyms: Replace the names, and leave out notes, dates and fields that hold a name.
            pseudonym_key: Implies `pseudonyms`, and writes who is who to this table.
            keep_fields: Fields to export although `pseudonyms` would leave them out.
            drop_overlaps: In CoNLL, keep the longest of overlapping spans.
            force: Replace an existing file, unless it is a project.
            progress: Told how far the work is.
        """
        from annotool.workflow.exporting import export

        return export(
            self.database,
            path,
            task=task,
            annotators=annotators,
            format=format,
            wide=wide,
            with_text=with_text,
            pseudonyms=pseudonyms,
            pseudonym_key=pseudonym_key,
            keep_fields=keep_fields,
            drop_overlaps=drop_overlaps,
            force=force,
            progress=progress,
        )

    if TYPE_CHECKING:
        # With the project as their first argument, so that their keywords are checked here too.
        agree = agreement.agree
        score = scoring.score
        judge = judging.judge
        estimate = estimating.estimate
    else:

        def agree(self, **options):
            """Measure agreement. It takes the `options` of `annotool.agree`."""
            from annotool.workflow.agreement import agree

            return agree(self, **options)

        def score(self, *systems, **options):
            """Score `systems` against the gold. It takes the `options` of `annotool.score`."""
            from annotool.workflow.scoring import score

            return score(self, *systems, **options)

        def judge(self, *models, **options):
            """Test whether `models` may replace an annotator, with the `options` of `judge`."""
            from annotool.workflow.models.judging import judge

            return judge(self, *models, **options)

        def estimate(self, model=None, **options):
            """Estimate label shares with `model`. It takes the `options` of `annotool.estimate`."""
            from annotool.workflow.models.estimating import estimate

            return estimate(self, model, **options)

    def report(
        self,
        path: str | Path | None = None,
        *,
        task: str | None = None,
        gold_version: str | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> CampaignReport:
        """Report on the whole campaign, from sampling to scores, with one methods section.

        Args:
            path: An HTML file to write it to.
            task: Only this task. By default, all of them.
            gold_version: Only this version and its task. By default, each task's latest.
            force: Replace an existing file, unless it is a project.
            progress: Told how far the work is.
        """
        from annotool.workflow.campaign import campaign_report
        from annotool.workflow.saving import Destinations

        destination = Destinations(report=None if path is None else Path(path))
        destination.check(force=force)
        report = campaign_report(self.database, task, gold_version, progress)
        destination.save(report, force=force, progress=progress)
        return report

    def log(self) -> Log:
        """The lead's operations, oldest first. Answers given at a desk are not among them."""
        from annotool.workflow.history import log

        return log(self.database)

    def undo(self, id: int | None = None, *, preview: bool = False) -> UndoResult:
        """Undo one operation, and leave all later work as it is.

        What the operation added stays where later work uses it, with a notice. Where later work
        cannot stand without the operation, the error `later_work` says which.

        Args:
            id: From `log()`. An undo's own id brings its operation back. By default, the latest
                operation that is neither undone nor an undo, so that each call steps further back.
            preview: Say what would happen, and write nothing.
        """
        from annotool.workflow.history import undo

        return undo(self.database, id, preview=preview)

    def desk(self, annotator: str, tasks: Sequence[str] = ()) -> Desk:
        """Start an annotation session.

        Args:
            annotator: The annotator's name. A new name is added to the project.
            tasks: The tasks to answer. By default, all.
        """
        from annotool.workflow.desk import Desk

        return Desk(self.database, annotator, tasks=tasks)

    @property
    def setup(self) -> Setup:
        """Tasks, labels and annotators. See `Setup`."""
        from annotool.workflow.setup import Setup

        return Setup(self.database)

    @property
    def corrections(self) -> Corrections:
        """Corrections to items, annotators and assignments. See `Corrections`."""
        from annotool.workflow.corrections import Corrections

        return Corrections(self.database)

    @property
    def gold(self) -> Gold:
        """The gold standard: rules, decisions, versions and audits. See `Gold`."""
        from annotool.workflow.gold import Gold

        return Gold(self.database)

    @property
    def gray(self) -> GrayZone:
        """The items that are left out of the gold standard. See `GrayZone`."""
        from annotool.workflow.gold import GrayZone

        return GrayZone(self.database)

    @property
    def models(self) -> Models:
        """Models' predictions, and suggestions at the desk. See `Models`."""
        from annotool.workflow.models.store import Models

        return Models(self.database)

    @property
    def runs(self) -> Runs:
        """The system outputs that were scored against this project. See `Runs`."""
        from annotool.workflow.scoring.runs import Runs

        return Runs(self.database)

    @property
    def samples(self) -> Samples:
        """The stored samples of the items. See `Samples`."""
        from annotool.workflow.sampling.samples import Samples

        return Samples(self.database)

    @property
    def team(self) -> Team:
        """Assignments, feedback, packages and logins. See `Team`."""
        from annotool.workflow.team.api import Team

        return Team(self.database)

    @property
    def safety(self) -> Safety:
        """Backups, copies and integrity checks. See `Safety`."""
        from annotool.workflow.safety import Safety

        return Safety(self.database)
