"""The Python API of the gold standard: `project.gold` and `project.gray`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.gold import UNANIMOUS, Rule, Status
from annotool.model.gold_version import GoldVersion
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.storage import gold_versions, items, media, operations, tasks
from annotool.storage.database import Database
from annotool.workflow.gold import building, deciding, explaining
from annotool.workflow.gold.adjudication import Queue, worst_first
from annotool.workflow.gold.audit.findings import audit_of_same_gold, with_audit
from annotool.workflow.gold.audit.review import AuditRequest, AuditResult, judge, run_audit
from annotool.workflow.gold.card import current_card
from annotool.workflow.gold.deciding import Act, Ruled
from annotool.workflow.gold.disputes import chosen_parts
from annotool.workflow.gold.explaining import Explanation, ItemList, listed_items
from annotool.workflow.gold.preview import GrayPreview, preview
from annotool.workflow.gold.summary import GoldSummary, summarise, summary_of
from annotool.workflow.gold.versions import GoldDiff, VersionList, compare

if TYPE_CHECKING:
    from annotool.workflow.gold.exporting import GoldExport


class Gold:
    """Build, adjudicate, freeze, audit and export the gold standard of a task."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def build(
        self,
        rule: str | Rule = UNANIMOUS,
        *,
        threshold: float | None = None,
        min_votes: int | None = None,
        average: str | None = None,
        tolerance: float | None = None,
        gray_share: float | None = None,
        min_agreement: float | None = None,
        min_confidence: float | None = None,
        max_entropy: float | None = None,
        max_unsure: float | None = None,
        task: str | None = None,
        progress: Progress = silent,
    ) -> GoldSummary:
        """Apply a rule to the answers, and make it the task's rule. Decisions are kept.

        Args:
            rule: "unanimous", "majority" or "model". It may also be a `Rule`, whose settings the
                other arguments override.
            threshold: For "majority", the share of votes that a value needs. By default, more than
                half.
            min_votes: An item with fewer answers needs a decision. By default, 1.
            average: For ratings: "median" (the default) or "mean".
            tolerance: The largest distance from the average at which a rating still agrees.
            gray_share: Make this share of the items gray, the least confident first. With 0, the
                rule makes no item gray.
            min_agreement: Make an item gray if its share of agreeing votes is lower.
            min_confidence: Make an item gray if its confidence is lower.
            max_entropy: Make an item gray if the entropy of its votes is higher, in bits.
            max_unsure: Make an item gray if its share of unsure flags is higher. By default, 0.5.
        """
        chosen = _rule(
            rule,
            threshold=threshold,
            min_votes=min_votes,
            average=average,
            tolerance=tolerance,
            gray_share=gray_share,
            min_agreement=min_agreement,
            min_confidence=min_confidence,
            max_entropy=max_entropy,
            max_unsure=max_unsure,
        )
        outcome = building.build(self._database, task, chosen, progress)
        standing = outcome.decided(self._database)
        return summarise(outcome.stored.task, outcome.rule, standing, outcome.notices)

    def preview(
        self,
        rule: str | Rule = UNANIMOUS,
        *,
        threshold: float | None = None,
        min_votes: int | None = None,
        average: str | None = None,
        tolerance: float | None = None,
        gray_share: float | None = None,
        min_agreement: float | None = None,
        min_confidence: float | None = None,
        max_entropy: float | None = None,
        max_unsure: float | None = None,
        task: str | None = None,
        progress: Progress = silent,
    ) -> GrayPreview:
        """Show how much gold would remain at each gray share. Nothing is changed.

        `rule`, `threshold`, `min_votes`, `average`, `tolerance`, `gray_share`, `min_agreement`,
        `min_confidence`, `max_entropy` and `max_unsure` are as for `build`.
        """
        chosen = _rule(
            rule,
            threshold=threshold,
            min_votes=min_votes,
            average=average,
            tolerance=tolerance,
            gray_share=gray_share,
            min_agreement=min_agreement,
            min_confidence=min_confidence,
            max_entropy=max_entropy,
            max_unsure=max_unsure,
        )
        return preview(self._database, task, chosen, progress)

    def summary(
        self, version: str | None = None, *, task: str | None = None, progress: Progress = silent
    ) -> GoldSummary:
        """Count the items of a frozen `version` by status or, by default, of the current gold."""
        if version is not None:
            frozen = self.version(version, task=task)
            return replace(summary_of(frozen, frozen.info), audit=frozen.audit)
        outcome = building.current_outcome(self._database, task, progress)
        standing = outcome.decided(self._database)
        summary = summarise(outcome.stored.task, outcome.rule, standing, outcome.notices)
        audit = audit_of_same_gold(self._database, outcome.stored, standing)
        return replace(summary, audit=audit)

    def disputes(
        self, show: str = "open", *, task: str | None = None, progress: Progress = silent
    ) -> ItemList:
        """List the items that need a decision, worst first.

        `show` names another list: "stale", "gray", "doubtful", "single", "decided" or "pending".
        """
        queue = Queue.named(show)
        outcome = building.current_outcome(self._database, task, progress)
        standing = outcome.decided(self._database)
        chosen = worst_first(
            queue.holds(standing.basis, standing.stale, standing.partly_gray),
            outcome.standing.confidence,
        )
        about = outcome.stored.task, outcome.rule, items.stored_items(self._database), standing
        return ItemList(queue.value, listed_items(*about, chosen), outcome.notices)

    def decide(
        self,
        id: str,
        *values: Any,
        reason: str = "",
        task: str | None = None,
        by: str | None = None,
    ) -> Ruled:
        """Set the gold value of an item. No rule overwrites it.

        Args:
            id: The item's id.
            values: The value. A text task may have several, which are all kept as references.
        """
        with operations.record(self._database, "ruling", f"Decided the item {id}") as tx:
            stored = tasks.read(tx, task)
            [item] = items.read(tx, deciding.indexes_of(tx, [id]))
            checked = deciding.checked_values(stored, values, item)
            deciding.rule_on(tx, stored, [item.index] * len(checked), checked, Act(by, reason))
        described = " / ".join(stored.kind.describe(value, item.text) for value in checked)
        return Ruled("decided", 1, f"The gold value of {item.id} is now: {described}")

    def settle(
        self,
        id: str,
        dispute: str,
        *,
        take: int | None = None,
        annotator: str | None = None,
        value: Any = None,
        gray: bool = False,
        identical: bool = False,
        reason: str = "",
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> Ruled:
        """Decide one dispute within an item, such as one span. The rest does not change.

        Give exactly one of `take`, `annotator`, `value` and `gray`.

        Args:
            id: The item's id.
            dispute: Its name in `explain(id).disputes`, such as "120-134". For a span that is not
                disputed, give its offsets.
            take: The number of the version to keep. 0 rejects all versions.
            annotator: Keep this person's version.
            value: Use these spans, or this tag, instead of any version.
            gray: Make it a gray region, which scores leave out.
            identical: Also settle the item's other disputes with the same words and versions.
        """
        if sum(entry is not None for entry in (take, annotator, value)) + gray != 1:
            raise InputError(
                "one_choice_needed",
                "Give one of {option.take}, {option.annotator}, {option.value} and {option.gray}.",
            )
        outcome = building.current_outcome(self._database, task, progress)
        with operations.record(self._database, "ruling", f"Settled a dispute in {id}") as tx:
            [item] = items.read(tx, deciding.indexes_of(tx, [id]))
            disputes = explaining.disputes_in(tx, outcome, item)
            number = disputes.named(dispute)
            kept = None if gray else chosen_parts(disputes, number, take, annotator, value)
            verdicts, count = disputes.verdicts(number, kept), 1
            if identical:
                count += len(disputes.identical(number))
                verdicts |= disputes.repeated(number, verdicts)
            act = Act(by, reason, outcome.answers_end)
            disputes.note(verdicts, deciding.settle(tx, outcome, item, verdicts, act))
        what = "gray" if kept is None else disputes.in_words(kept)
        summary = f"Settled {counted(count, 'dispute')} in {item.id}: {what}."
        return Ruled("settled", 1, f"{summary} {len(disputes.waiting):,} left.", outcome.notices)

    def accept(
        self,
        *,
        min_confidence: float,
        reason: str = "",
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> Ruled:
        """Accept the rule's proposal for each undecided item with at least `min_confidence`.

        Ties and merge conflicts stay open.
        """
        outcome = building.current_outcome(self._database, task, progress)
        standing = outcome.decided(self._database)
        chosen = standing.has(Status.OPEN) & deciding.acceptable(standing, min_confidence)
        indexes = np.flatnonzero(chosen)
        what = "the disputes that are sure enough in " if outcome.stored.kind.parts else ""
        summary = f"Accepted the proposal for {what}{counted(len(indexes), 'item')}"
        if len(indexes):
            with operations.record(self._database, "ruling", summary) as tx:
                deciding.accept(tx, outcome, indexes, min_confidence, by, reason)
        return Ruled("accepted", len(indexes), f"{summary}.", outcome.notices)

    def reopen(
        self, ids: str | Sequence[str], *, task: str | None = None, by: str | None = None
    ) -> Ruled:
        """Remove the decisions and imported gold of these `ids`, so that the rule applies."""
        with operations.record(self._database, "ruling", f"Reopened {_named(ids)}") as tx:
            stored, indexes = tasks.read(tx, task), deciding.indexes_of(tx, ids)
            deciding.reopen(tx, stored, indexes, Act(by))
        return Ruled("reopened", len(indexes), f"Reopened {counted(len(indexes), 'item')}.")

    def undo(self, *, task: str | None = None) -> Ruled:
        """Undo the latest decision, gray mark, bulk acceptance or import of gold."""
        with self._database.write() as tx:
            ruling, indexes = deciding.undo_latest(tx, tasks.read(tx, task))
            names = listed((item.id for item in items.read(tx, indexes[:3])), most=3)
        what = names if len(indexes) <= 3 else counted(len(indexes), "item")
        return Ruled("undone", len(indexes), f"Undid the ruling by {ruling.by} on {what}.")

    def explain(
        self,
        id: str,
        *,
        version: str | None = None,
        task: str | None = None,
        progress: Progress = silent,
    ) -> Explanation:
        """Explain why the item `id` is or is not gold, now or in a frozen `version`."""
        with self._database.read() as tx:
            [item] = items.read(tx, deciding.indexes_of(tx, str(id)))
        if version is not None:
            return explaining.explain_frozen(self.version(version, task=task), item)
        outcome = building.current_outcome(self._database, task, progress)
        with self._database.read() as tx:
            return explaining.explain_now(tx, outcome, item)

    def freeze(
        self,
        name: str,
        *,
        split: str | Sequence[float] | None = None,
        group: str | None = None,
        seed: int | None = None,
        resplit: bool = False,
        go_ahead: Callable[[GoldSummary], bool] | None = None,
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> GoldSummary:
        """Store the current gold as a version that never changes.

        If a version has splits, later versions have them too, and each item stays in its split.

        Args:
            name: The new version's name.
            split: The shares of train, dev and test, as "80,10,10" or (0.8, 0.1, 0.1).
            group: An item field. Items with the same value stay in the same split.
            seed: The seed for drawing the splits. By default, 0.
            resplit: Draw the splits again for all items, and not only for new items.
            go_ahead: A function that gets the counts and notices before anything is stored. If it
                returns False, nothing is stored and the result has no `version`.
        """
        from annotool.workflow.gold import freezing

        request = freezing.SplitRequest(split, group, seed, resplit)
        return freezing.freeze(self._database, name, task, request, by, progress, go_ahead)

    def versions(self, *, task: str | None = None) -> VersionList:
        """List the frozen versions of one task or of all tasks, oldest first."""
        with self._database.read() as tx:
            return VersionList(gold_versions.infos(tx, task))

    def version(self, name: str | None = None, *, task: str | None = None) -> GoldVersion:
        """The frozen version `name`, by default the latest."""
        return with_audit(self._database, gold_versions.load(self._database, name, task))

    def card(self, name: str | None = None, *, task: str | None = None) -> str:
        """The data card of the version `name` in Markdown, with the current audit result."""
        return current_card(self.version(name, task=task))

    def audit(
        self,
        name: str,
        n: int | None = None,
        annotator: str | Sequence[str] = (),
        *,
        seed: int = SEED,
        target_error: float | None = None,
        apply: bool = False,
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> AuditResult:
        """Assign a random sample of a version to auditors, or report the error so far.

        Args:
            name: The version's name. Its content and its hash do not change.
            n: Draw and assign this many more gold items. Without it, nothing is drawn.
            annotator: The auditor, or several who share the sample. Choose people who have not
                voted.
            seed: The seed for drawing the sample.
            target_error: Find the smallest gray share that leaves at most this error, such as 0.05.
            apply: Mark the items of that share gray, for the next freeze.
        """
        progress("Reading the audit")
        auditors = [annotator] if isinstance(annotator, str) else list(annotator)
        request = AuditRequest(n, auditors, seed, target_error, apply)
        version = gold_versions.load(self._database, name, task)
        return run_audit(self._database, version, request, by)

    def verdict(
        self,
        name: str,
        ids: str | Sequence[str],
        gold: str,
        *,
        reason: str = "",
        task: str | None = None,
        by: str | None = None,
    ) -> Ruled:
        """Adjudicate disagreements between a version and its audit.

        Args:
            name: The version's name.
            ids: The items.
            gold: "right" or "wrong". "open" removes an earlier verdict.
        """
        version = gold_versions.load(self._database, name, task)
        return judge(self._database, version, ids, gold, Act(by, reason))

    def diff(
        self, old: str, new: str, *, task: str | None = None, progress: Progress = silent
    ) -> GoldDiff:
        """List the changes from the version `old` to the version `new`."""
        progress("Comparing")
        before, after = self.version(old, task=task), self.version(new, task=task)
        with self._database.read() as tx:
            return compare(tasks.read(tx, before.info.task), before, after)

    def export(
        self,
        name: str,
        path: str | Path,
        *,
        format: str | None = None,
        with_text: bool | None = None,
        with_gray: bool = False,
        with_votes: bool = False,
        with_media: bool = False,
        split: str | None = None,
        gray_list: str | Path | None = None,
        card: str | Path | None = None,
        drop_overlaps: bool = False,
        force: bool = False,
        task: str | None = None,
        progress: Progress = silent,
    ) -> GoldExport:
        """Write a version to a file. The same version and options give the same bytes.

        Args:
            name: The version's name.
            path: The file to write, or the folder for brat, Hugging Face and spaCy.
            format: By default, the file's extension decides. "huggingface" and "spacy" write all
                splits at once.
            with_text: Add the items' text and fields. By default, only what the values need.
            with_gray: Add the gray items, with a reason and no label.
            with_votes: Add each item's vote counts. With this or `with_gray`, the `share_LABEL`
                columns hold each label's share of the votes.
            with_media: Also write the audio and pictures: in the folder `NAME-media` beside a
                table, or inside a Hugging Face dataset.
            split: Write only "train", "dev" or "test".
            gray_list: Also write the gray items to this table.
            card: Also write the data card to this Markdown file.
            drop_overlaps: If the format cannot hold overlapping spans, keep the longest.
            force: Replace existing files.
        """
        from annotool.formats.export.options import WriteOptions
        from annotool.workflow.gold.exporting import Contents, export

        apart = [None if entry is None else Path(entry) for entry in (gray_list, card)]
        read = partial(media.load, self._database) if with_media else None
        contents = Contents(with_gray, with_votes, split, apart[0], apart[1], read)
        version = self.version(name, task=task)
        options = WriteOptions(
            format, with_text=with_text, drop_overlaps=drop_overlaps, force=force
        )
        return export(version, Path(path), contents, options, progress)


class GrayZone:
    """Mark, clear and list the gray items, which are left out of the gold standard."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def mark(
        self,
        ids: str | Sequence[str],
        reason: str = "",
        *,
        task: str | None = None,
        by: str | None = None,
    ) -> Ruled:
        """Mark the items with these `ids` as gray. No rule makes them gold again."""
        with operations.record(self._database, "ruling", f"Marked {_named(ids)} gray") as tx:
            stored, indexes = tasks.read(tx, task), deciding.indexes_of(tx, ids)
            deciding.rule_on(tx, stored, indexes, [None] * len(indexes), Act(by, reason))
        return Ruled("marked", len(indexes), f"Marked {counted(len(indexes), 'item')} gray.")

    def clear(
        self,
        ids: str | Sequence[str],
        reason: str = "",
        *,
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> Ruled:
        """Take the items with these `ids` out of the gray zone.

        An item that was marked by hand returns to its earlier status. For an item that the rule
        made gray, the rule's proposal is stored as your decision.
        """
        outcome = building.current_outcome(self._database, task, progress)
        return deciding.clear_gray(self._database, outcome, ids, by, reason)

    def list(
        self,
        ids: Sequence[str] = (),
        *,
        task: str | None = None,
        version: str | None = None,
        progress: Progress = silent,
    ) -> ItemList:
        """List the current gray items, or those of a `version` with its unresolved items.

        With `ids`, only those items are listed.
        """
        notices = []
        if version is not None:
            frozen = gold_versions.load(self._database, version, task)
            about = frozen.task, frozen.rule, frozen.items, frozen.standing
            chosen = frozen.gray_items()
        else:
            outcome = building.current_outcome(self._database, task, progress)
            standing = outcome.decided(self._database)
            about = outcome.stored.task, outcome.rule, items.stored_items(self._database), standing
            chosen = np.flatnonzero(standing.has(Status.GRAY))
            if waiting := int(standing.has(Status.OPEN).sum()):
                notices.append(
                    Notice(
                        "unresolved",
                        "Undecided, and gray too if frozen so: {items}. "
                        "See {action.gold_disputes}.",
                        items=counted(waiting, "item"),
                    )
                )
        if partly := int(about[3].partly_gray.sum()):
            notices.append(
                Notice(
                    "gray_regions",
                    "There are gray regions within {items}. {action.gold_explain} lists an item's.",
                    items=counted(partly, "item"),
                )
            )
        if ids:
            with self._database.read() as tx:
                chosen = np.intersect1d(chosen, deciding.indexes_of(tx, ids))
        return ItemList("Gray zone", listed_items(*about, chosen), tuple(notices), whole=True)


def _named(ids: str | Sequence[str]) -> str:
    return listed([ids] if isinstance(ids, str) else map(str, ids), most=3)


def _rule(rule: str | Rule, **settings: Any) -> Rule:
    given = {name: setting for name, setting in settings.items() if setting is not None}
    return replace(rule if isinstance(rule, Rule) else Rule(rule), **given)
