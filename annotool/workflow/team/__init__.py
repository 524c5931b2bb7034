"""Handing the work out, following it, and getting it back."""

from collections.abc import Sequence
from pathlib import Path

from annotool.model.answers import Conflict
from annotool.model.defaults import SEED
from annotool.model.progress import Progress, silent
from annotool.storage import annotators, assignments, merging
from annotool.workflow.project import Project
from annotool.workflow.sources import as_list
from annotool.workflow.team import assigning, packages, packing
from annotool.workflow.team.assigning import AssignResult
from annotool.workflow.team.packages import MergeResult
from annotool.workflow.team.packing import PackageContents, PackResult
from annotool.workflow.team.status import StatusResult, status


class Team:
    """Once anything is assigned, each desk shows only what is assigned to its annotator."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def assign(
        self,
        annotators: Sequence[str],
        *,
        per_item: int | None = None,
        overlap: float = 1.0,
        sample: str | None = None,
        seed: int = SEED,
    ) -> AssignResult:
        """Bring the sample's items, or all, to `per_item` annotators each: by default two.

        With an `overlap` below 1, that share of the items gets so many, and the rest get one.
        Whoever holds an item already counts, so asking twice changes nothing.
        """
        items = assigning.population(self._project, sample)
        result = assigning.share_out(self._project, annotators, items, per_item, overlap, seed)
        return result if sample else assigning.past_samples(self._project, result)

    def ask_again(
        self, annotators: Sequence[str], *, task: str | None = None, seed: int = SEED
    ) -> AssignResult:
        """Get one more opinion on each disputed item that is not waiting for one already."""
        items = assigning.still_disputed(self._project, task)
        return assigning.one_more_opinion(self._project, annotators, items, seed)

    def reassign(self, annotator: str, to: Sequence[str], *, seed: int = SEED) -> AssignResult:
        """Share what `annotator` has not started among the others."""
        return assigning.hand_over(self._project, annotator, to, seed)

    def repeat(self, annotators: Sequence[str], share: float, *, seed: int = SEED) -> AssignResult:
        """Show each annotator that share of their own items again, unmarked, as a second round."""
        return assigning.hidden_repeats(self._project, annotators, share, seed)

    def with_work(self) -> list[str]:
        """The annotators whose desk has items: all of them, while nothing is assigned."""
        with self._project.database.read() as tx:
            return assignments.assignees(tx) or list(annotators.names_by_id(tx).values())

    def status(self, task: str | None = None, *, progress: Progress = silent) -> StatusResult:
        return status(self._project, task, progress)

    def preview_package(self, *annotators: str) -> PackageContents:
        """Show a sample item as it would be packed, and name what is left out. Nothing is written.

        Args:
            annotators: Whose packages to look at. By default, everyone's.
        """
        return packing.preview(self._project.database, annotators)

    def pack(self, annotator: str, path: str | Path, *, force: bool = False) -> PackResult:
        """Write a project that holds this annotator's items and answers, and nobody else's.

        Args:
            annotator: Whom the package is for.
            path: The file to write.
            force: Replace a file at `path`. Of projects, only a fully merged package is replaced.
        """
        return packing.pack(self._project.database, annotator, Path(path), force=force)

    def pack_all(
        self, annotators: Sequence[str], folder: str | Path, *, progress: Progress = silent
    ) -> list[PackResult]:
        """Write each one's package into a folder, under a name that is free.

        Args:
            annotators: Whom the packages are for.
            folder: Where they go.
            progress: Told of each package.
        """
        packed = []
        for done, name in enumerate(annotators):
            progress("Packing", done, len(annotators))
            packed.append(
                self.pack(name, packing.free_path(self._project.database, name, Path(folder)))
            )
        return packed

    def merge(
        self, *paths: str | Path, preview: bool = False, progress: Progress = silent
    ) -> MergeResult:
        """Take in the answers of packages or copies: all of them or, on any error, none."""
        files = [file for path in paths for file in as_list(path)]
        return packages.merge(self._project, files, preview=preview, progress=progress)

    def conflicts(self) -> list[Conflict]:
        with self._project.database.read() as tx:
            return merging.find_conflicts(tx)

    def settle(self, *chosen: Conflict, take_rival: bool = False) -> None:
        """Confirm the revisions that count now, or make their rivals count: all, or none."""
        with self._project.database.write() as tx:
            merging.settle(tx, chosen, take_rival=take_rival)
