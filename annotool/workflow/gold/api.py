"""The Python API of the gold standard: `project.gold` and `project.gray`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.gold import UNANIMOUS, Rule, Status
from annotool.model.gold_version import GoldVersion
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.storage import gold_versions, items, media, operations, tasks
from annotool.storage.database import Database
from annotool.workflow.gold import auditing, building, deciding, explaining, freezing
from annotool.workflow.gold.adjudication import Queue, worst_first
from annotool.workflow.gold.auditing import AuditResult
from annotool.workflow.gold.card import current_card
from annotool.workflow.gold.deciding import Act, Ruled
from annotool.workflow.gold.disputes import chosen_parts
from annotool.workflow.gold.explaining import Explanation, ItemList, listed_items
from annotool.workflow.gold.exporting import GoldExport
from annotool.workflow.gold.preview import GrayPreview, preview
from annotool.workflow.gold.summary import GoldSummary, summarise
from annotool.workflow.gold.versions import GoldDiff, VersionList, compare


class Gold:
    """Building, deciding, freezing and exporting a task's gold standard.

    Parameters that several methods share:

    task
        The task's name. A project with only one task needs none.
    by
        Who decides, for the record. By default, your login name.
    reason
        Why, for the record.
    progress
        Called with the stage of a long job and how far it has come.
    """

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
        """Run a rule over the answers, and make it the task's rule. Decisions always stand.

        Parameters
        ----------
        rule
            "unanimous", "majority" or "model", or a `Rule`, whose settings the others override.
        threshold
            For "majority", the share of votes that a value needs. By default, more than half.
        min_votes
            An item with fewer answers waits for a decision. By default, 1.
        average
            For ratings: "median" (the default) or "mean".
        tolerance
            How far a rating may lie from the average and still agree with it.
        gray_share
            Set aside this share of the items, the least certain first. 0 sets none aside.
        min_agreement
            Set aside items with a smaller share of agreeing votes.
        min_confidence
            Set aside items with a lower confidence.
        max_entropy
            Set aside items whose votes have a higher entropy, in bits.
        max_unsure
            Set aside items with a larger share of unsure flags. By default, half.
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
        """What each gray share would leave of the gold. Nothing is changed.

        The parameters are those of `build`.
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
        """The counts of a version or, without one, of what a freeze would hold now."""
        if version is not None:
            frozen = self.version(version, task=task)
            return replace(freezing.summary_of(frozen, frozen.info), audit=frozen.audit)
        outcome = building.current_outcome(self._database, task, progress)
        standing = outcome.decided(self._database)
        summary = summarise(outcome.stored.task, outcome.rule, standing, outcome.notices)
        audit = auditing.audit_of_same_gold(self._database, outcome.stored, standing)
        return replace(summary, audit=audit)

    def disputes(
        self, show: str = "open", *, task: str | None = None, progress: Progress = silent
    ) -> ItemList:
        """The items that need a person, worst first.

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
        """Give the item `id` its gold value. A written answer may have several, as references."""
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
        """Decide one dispute within the item `id`, and leave the rest of it as it is.

        Give one of `take`, `annotator`, `value` and `gray`.

        Parameters
        ----------
        dispute
            Its name among the `disputes` of `explain`, such as "120-134". The offsets of a span
            that all agree on name that span.
        take
            The number of the version to keep. 0 rejects all.
        annotator
            Keep this person's version.
        value
            Keep these spans in place of all versions.
        gray
            Make it a gray region, which scores leave out.
        identical
            Also settle the item's other disputes with the same words and versions.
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
        """Take the proposal for every undecided item with `min_confidence` or more.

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
        """Take back every decision on these items, imported gold too, and let the rule speak."""
        with operations.record(self._database, "ruling", f"Reopened {_named(ids)}") as tx:
            stored, indexes = tasks.read(tx, task), deciding.indexes_of(tx, ids)
            deciding.reopen(tx, stored, indexes, Act(by))
        return Ruled("reopened", len(indexes), f"Reopened {counted(len(indexes), 'item')}.")

    def undo(self, *, task: str | None = None) -> Ruled:
        """Take back the latest decision, gray mark, acceptance or import of gold."""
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
        """Why the item `id` is or is not gold, now or in the frozen `version`."""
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
        """Keep the gold as it is now under a name, for good.

        Once a version has splits, later ones have them too, and items keep their part.

        Parameters
        ----------
        name
            The new version's name.
        split
            The shares of train, dev and test, as "80,10,10" or (0.8, 0.1, 0.1).
        group
            A field. Items that share its value stay in one part.
        seed
            For drawing the parts. By default, 0.
        resplit
            Draw all parts afresh, and not only those of new items.
        go_ahead
            Called with the counts and notices before anything is stored. If it returns False,
            nothing is, and the result has no `version`.
        """
        request = freezing.SplitRequest(split, group, seed, resplit)
        return freezing.freeze(self._database, name, task, request, by, progress, go_ahead)

    def versions(self, *, task: str | None = None) -> VersionList:
        """The frozen versions of one task or of all, oldest first."""
        with self._database.read() as tx:
            return VersionList(gold_versions.infos(tx, task))

    def version(self, name: str | None = None, *, task: str | None = None) -> GoldVersion:
        """The named version, or the latest. Iterate over it, or call its `to_frame`."""
        return auditing.with_audit(self._database, gold_versions.load(self._database, name, task))

    def card(self, name: str | None = None, *, task: str | None = None) -> str:
        """A version's data card in Markdown, with what its audit says by now."""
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
        """Have a random sample of a version answered blind, or see what the answers say.

        Parameters
        ----------
        name
            The version's name. Its content and its hash do not change.
        n
            Draw and assign this many more gold items. Without it, nothing is drawn.
        annotator
            The auditor, or several to share the sample. Choose people who have not voted.
        seed
            For the draw.
        target_error
            Find the smallest gray share under which the error is at most this, such as 0.05.
        apply
            Mark the items of that share gray, for the next freeze.
        """
        progress("Reading the audit")
        auditors = [annotator] if isinstance(annotator, str) else list(annotator)
        request = auditing.AuditRequest(n, auditors, seed, target_error, apply)
        version = gold_versions.load(self._database, name, task)
        return auditing.audit(self._database, version, request, by)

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
        """Adjudicate disagreements between the version `name` and its audit.

        `gold` is "right" or "wrong", or "open" to take a verdict back.
        """
        version = gold_versions.load(self._database, name, task)
        return auditing.judge(self._database, version, ids, gold, Act(by, reason))

    def diff(
        self, old: str, new: str, *, task: str | None = None, progress: Progress = silent
    ) -> GoldDiff:
        """What changed from the version `old` to the version `new`."""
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

        Parameters
        ----------
        name
            The version's name.
        path
            The file to write, or the folder for brat, Hugging Face and spaCy.
        format
            By default, the one that the file's name ends in. "huggingface" and "spacy" write all
            splits at once.
        with_text
            Add the items' text and fields. By default, only what the values need.
        with_gray
            Add the gray items, with a reason and no label.
        with_votes
            Add how the votes on each item fell. With it or `with_gray`, `share_LABEL` columns
            hold each label's share of the votes.
        with_media
            Bring the audio and pictures along: in the folder `NAME-media` beside a table, or
            inside a Hugging Face dataset.
        split
            Write only "train", "dev" or "test".
        gray_list
            Also write the gray items to this table.
        card
            Also write the data card to this Markdown file.
        drop_overlaps
            Where the format cannot hold overlapping spans, keep the longest.
        force
            Replace files that exist.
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
    """The items that are left out of the gold standard. It shares its parameters with `Gold`."""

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
        """Set the items with these `ids` aside. No rule brings them back."""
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

        One that was marked by hand goes back to where it stood before. One that the rule set
        aside gets the rule's proposal as your decision, which is the only way to overrule a rule.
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
        """The gray zone as it is now or, with its unresolved items, as `version` froze it.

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
