"""`project.team`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotool.model.answers import Conflict
from annotool.model.batch import Batch
from annotool.model.defaults import SEED
from annotool.model.messages import counted
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import as_names
from annotool.storage import annotators, assignments, batches, conflicts, operations
from annotool.storage.database import Database
from annotool.workflow.team import (
    assigning,
    inbox,
    known_gold,
    packages,
    packing,
    redoing,
)
from annotool.workflow.team.inbox import Inbox
from annotool.workflow.team.packages import MergeResult
from annotool.workflow.team.packing import PackageContents, PackResult
from annotool.workflow.team.plan import AssignResult, planning
from annotool.workflow.team.status import StatusResult, status

if TYPE_CHECKING:
    # It loads all that is particular to PostgreSQL.
    from annotool.workflow.team.granting import Credentials, Logins


class Team:
    """Assign items, give feedback, and exchange work by packages or server logins.

    After the first assignment, each desk shows only the items assigned to its annotator.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def assign(
        self,
        annotators: Sequence[str],
        *,
        per_item: int | None = None,
        overlap: float = 1.0,
        sample: str | None = None,
        items: Sequence[str] | None = None,
        task: str | Sequence[str] | None = None,
        batch: str | None = None,
        controls: int = 0,
        seed: int = SEED,
        preview: bool = False,
    ) -> AssignResult:
        """Assign items until each has `per_item` annotators, by default two.

        Whoever holds an item's tasks already counts, unless they are excluded. So asking twice
        changes nothing.

        Args:
            annotators: Who takes the items. New names join the project.
            per_item: How many annotators an item gets.
            overlap: The share of the items that get `per_item` annotators. The rest get one.
            sample: The name of a kept sample. By default, all items are assigned.
            items: The ids of the items to assign, in place of a sample.
            task: The task or tasks to answer. By default, all that there are now.
            batch: A name for this hand-out. By default it is numbered.
            controls: How many items with known gold to mix into each one's share, unmarked.
            seed: The same seed gives the same assignment.
            preview: Count what would be assigned, and write nothing.
        """
        with planning(
            self._database, annotators, tasks=task, batch=batch, seed=seed, preview=preview
        ) as plan:
            chosen = assigning.population(plan, sample, items)
            mixed_in = known_gold.choose_controls(plan, controls) if controls else chosen[:0]
            if items is None:
                chosen = np.setdiff1d(chosen, known_gold.set_apart(plan))
            assigning.share_out(plan, np.setdiff1d(chosen, mixed_in), per_item, overlap, sample)
            known_gold.mix_in(plan, mixed_in)
            result = plan.finish()
        return result if sample or items else assigning.with_sample_notice(self._database, result)

    def ask_again(
        self,
        annotators: Sequence[str],
        *,
        task: str | None = None,
        batch: str | None = None,
        seed: int = SEED,
        preview: bool = False,
    ) -> AssignResult:
        """Assign each disputed item to one more annotator, unless it is waiting for one.

        Args:
            annotators: Who may be asked. Nobody gets an item that they hold already.
            task: The task whose disputes count, and which is asked for.
            batch: A name for this hand-out. By default it is numbered.
            seed: The same seed gives the same assignment.
            preview: Count what would be assigned, and write nothing.
        """
        items = assigning.still_disputed(self._database, task)
        with planning(
            self._database, annotators, tasks=task, batch=batch, seed=seed, preview=preview
        ) as plan:
            assigning.one_more_opinion(plan, items)
            return plan.finish()

    def reassign(
        self, annotator: str, to: Sequence[str], *, seed: int = SEED, preview: bool = False
    ) -> AssignResult:
        """Divide the items that `annotator` has not started among other annotators.

        Args:
            annotator: Whose items are handed over.
            to: Who takes them.
            seed: The same seed gives the same assignment.
            preview: Count what would be assigned, and write nothing.
        """
        with self._database.read() as tx:
            name, *others = annotators.as_known(tx, [annotator, *as_names(to)])
        with planning(self._database, others, seed=seed, preview=preview) as plan:
            assigning.hand_over(plan, name)
            return plan.finish()

    def repeat(
        self,
        annotators: Sequence[str],
        share: float,
        *,
        task: str | Sequence[str] | None = None,
        batch: str | None = None,
        seed: int = SEED,
        preview: bool = False,
    ) -> AssignResult:
        """Show annotators some of their own items again, unmarked, as a second round.

        Args:
            annotators: Who gets repeats.
            share: The share of each one's items that come again, from 0 to 1.
            task: The task or tasks to answer again. By default, all.
            batch: A name for this hand-out. By default it is numbered.
            seed: The same seed gives the same repeats.
            preview: Count what would be assigned, and write nothing.
        """
        with planning(
            self._database, annotators, tasks=task, batch=batch, seed=seed, preview=preview
        ) as plan:
            assigning.hidden_repeats(plan, share)
            return plan.finish()

    def practise(
        self,
        annotators: Sequence[str],
        count: int | None = None,
        *,
        items: Sequence[str] = (),
        task: str | Sequence[str] | None = None,
        batch: str | None = None,
        message: str = "",
        seed: int = SEED,
        preview: bool = False,
    ) -> AssignResult:
        """Assign decided items as practice. After each answer, the desk shows the gold.

        Args:
            annotators: Who practises. Nobody gets an item that they have had.
            count: How many items to choose. Those whose decision has a reason come first.
            items: The ids of the items, in place of `count`.
            task: The task or tasks to practise. By default, all.
            batch: A name for this hand-out. By default it is numbered.
            message: Shown at the desk before each try.
            seed: The same seed gives the same items.
            preview: Count what would be assigned, and write nothing.
        """
        with planning(
            self._database,
            annotators,
            tasks=task,
            batch=batch,
            message=message,
            seed=seed,
            preview=preview,
        ) as plan:
            known_gold.practise(plan, count, as_names(items))
            return plan.finish()

    def redo(
        self,
        *items: str,
        message: str,
        label: str | None = None,
        annotators: Sequence[str] | None = None,
        task: str | None = None,
        batch: str | None = None,
    ) -> AssignResult:
        """Send answers and skips back to those who gave them.

        They come first at the desk, with the message and the earlier answer. The new answer takes
        the earlier one's place in the gold. Agreement still uses the earlier one.

        Args:
            items: The ids of the items. With `label`, they may be left out.
            message: What the annotators are to check.
            label: Only the answers that use this label, which may be retired.
            annotators: Only their answers. By default, everyone's.
            task: Only this task. By default the one that has `label`, or else all.
            batch: A name for this hand-out. By default it is numbered.
        """
        return redoing.redo(self._database, items, label, annotators, task, message, batch)

    def inbox(self, *, replied: bool = False) -> Inbox:
        """List the annotators' questions that have no reply yet.

        Args:
            replied: Also list those that have one.
        """
        with self._database.read() as tx:
            return Inbox([q for q in inbox.questions(tx) if replied or not q.replies])

    def reply(self, item: str, message: str, *, annotator: str | None = None) -> Inbox:
        """Reply to a question. The annotator sees it at the desk, or in their next package.

        An answer that they give or change afterwards counts for the gold, and not for agreement.

        Args:
            item: The id of the item that was asked about.
            message: The reply.
            annotator: Who asked. Needed only if several did.
        """
        return Inbox(inbox.reply(self._database, item, annotator, message))

    def add_example(self, *items: str, task: str | None = None, reason: str | None = None) -> int:
        """Append decided items to the guidelines, with their gold. Returns how many were added.

        Answers on them that are given or changed afterwards do not count for agreement.

        Args:
            items: The ids of the items.
            task: Whose guidelines.
            reason: Why that is the answer. By default, the reason of each decision.
        """
        return known_gold.add_examples(self._database, items, task, reason)

    def batches(self) -> list[Batch]:
        """List the batches of assigned work, oldest first."""
        with self._database.read() as tx:
            return batches.read_all(tx)

    def active(self) -> list[str]:
        """The annotators who can be given work: the people who are not excluded."""
        with self._database.read() as tx:
            set_aside = set(annotators.set_aside(tx))
            return [name for n, name in annotators.names_by_id(tx).items() if n not in set_aside]

    def with_work(self) -> list[str]:
        """The annotators who have items at their desk. Before any assignment, that is everyone."""
        with self._database.read() as tx:
            assigned = set(assignments.assignees(tx))
        return [name for name in self.active() if not assigned or name in assigned]

    def status(self, task: str | None = None, *, progress: Progress = silent) -> StatusResult:
        """Report each annotator's progress and speed, and the open merge conflicts.

        Args:
            task: Count this task alone. By default, all.
            progress: Told how far the work is.
        """
        return status(self._database, task, progress)

    def grant(self, annotator: str) -> Credentials:
        """Make a PostgreSQL login that the server limits to this annotator's items and answers.

        It sees what their package would hold. The password is in the result, and nowhere else.

        Args:
            annotator: Whom it is for. They must be in the project already.
        """
        from annotool.workflow.team.granting import grant

        return grant(self._database, annotator)

    def reset_password(self, annotator: str) -> Credentials:
        """Give a login a new password, and end its sessions.

        Args:
            annotator: Whose login it is.
        """
        from annotool.workflow.team.granting import reset_password

        return reset_password(self._database, annotator)

    def revoke(self, annotator: str) -> None:
        """Remove a login, and end its sessions. The annotator and their answers stay.

        Args:
            annotator: Whose login it is, or its user name.
        """
        from annotool.workflow.team.granting import revoke

        revoke(self._database, annotator)

    def logins(self) -> Logins:
        """List the logins that `grant` has made."""
        from annotool.workflow.team.granting import logins

        return logins(self._database)

    def preview_package(self, *annotators: str) -> PackageContents:
        """Show a sample item as it would be packed, and name what is left out. Nothing is written.

        Args:
            annotators: Whose packages to look at. By default, everyone's.
        """
        return packing.preview(self._database, annotators)

    def pack(self, annotator: str, path: str | Path, *, force: bool = False) -> PackResult:
        """Write a package: a project with only this annotator's items and answers.

        Args:
            annotator: Whom the package is for.
            path: The file to write.
            force: Replace a file at `path`. Of projects, only a fully merged package is replaced.
        """
        return packing.pack(self._database, annotator, Path(path), force=force)

    def pack_all(
        self, annotators: Sequence[str], folder: str | Path, *, progress: Progress = silent
    ) -> list[PackResult]:
        """Write one package per annotator into a folder. No file is replaced.

        Args:
            annotators: Whom the packages are for.
            folder: Where they go.
            progress: Told of each package.
        """
        packed, names = [], as_names(annotators)
        for done, name in enumerate(names):
            progress("Packing", done, len(names))
            packed.append(self.pack(name, packing.free_path(self._database, name, Path(folder))))
        return packed

    def merge(
        self, *paths: str | Path, preview: bool = False, progress: Progress = silent
    ) -> MergeResult:
        """Merge the answers of packages or copies. If there is any error, nothing is merged.

        Answers that were given on another text, shown field or scale than the project has now are
        kept as history, and do not count.

        Args:
            paths: The packages, or whole copies of the project. They are left as they are.
            preview: Say what would happen, and write nothing.
            progress: Told of each file.
        """
        files = [file for p in paths for file in (p if isinstance(p, list | tuple) else [p])]
        return packages.merge(self._database, files, preview=preview, progress=progress)

    def conflicts(self) -> list[Conflict]:
        """List the open merge conflicts: answers that were edited in two copies."""
        with self._database.read() as tx:
            return conflicts.find_conflicts(tx)

    def settle(self, *chosen: Conflict, take_rival: bool = False) -> None:
        """Resolve merge conflicts. By default, the answers that count now are kept.

        Args:
            chosen: Some of `conflicts()`.
            take_rival: Make the other copy's answer count.
        """
        summary = f"Settled {counted(len(chosen), 'conflict')}"
        with operations.record(self._database, "settle", summary) as tx:
            conflicts.settle(tx, chosen, take_rival=take_rival)
