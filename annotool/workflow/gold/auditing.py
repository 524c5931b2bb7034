"""Measuring a version's error on a random sample that somebody answers blind."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from annotool.kinds.shown import replaced_parts, shown_fields, shown_media
from annotool.model import eligibility
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.gold import Basis, Standing, Status
from annotool.model.gold_version import Audit, GoldVersion
from annotool.model.media import Media
from annotool.model.messages import Notice, counted, listed
from annotool.model.operation import person
from annotool.model.serialising import json_keys
from annotool.model.task import clean_name
from annotool.model.typed_text import caseless
from annotool.model.values import Value
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.binomial import exact_interval, last_passing, upper_limit
from annotool.storage import (
    annotators,
    assignments,
    audits,
    batches,
    decisions,
    gold_versions,
    items,
    operations,
    tasks,
)
from annotool.storage.audits import DrawnItem
from annotool.storage.database import Database, Tx
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask
from annotool.workflow.gold import deciding
from annotool.workflow.gold.deciding import Act, Ruled
from annotool.workflow.gold.preview import MAX_PERCENT

_VERDICTS = {"right": True, "wrong": False, "open": None}


class Finding(StrEnum):
    """What the audit says of one drawn item."""

    WAITING = "waiting"
    # Skipped, taken back, retired or edited since the freeze.
    UNANSWERED = "unanswered"
    AGREES = "agrees"
    DISAGREES = "disagrees"
    # The lead's verdicts on a disagreement.
    RIGHT = "right"
    WRONG = "wrong"


@json_keys("item", "finding", "gold", "answer", "auditor", "independent", "judged_by", "reason")
@dataclass(frozen=True)
class AuditedItem:
    """One drawn item. `gold` and `answer` are described for a person to read."""

    index: int
    item: str
    # What the desk shows of the item.
    shown: str
    finding: Finding
    gold: str
    answer: str | None
    auditor: str | None
    # The auditor neither voted on the item nor decided it.
    independent: bool
    # Nothing of its sample is waiting. An unfinished sample is not a random one.
    counts: bool
    judged_by: str | None
    reason: str | None
    # The audio and pictures among what is `shown`, by field.
    media: Mapping[str, Media] = field(default_factory=dict)

    @property
    def disputed(self) -> bool:
        return self.finding in (Finding.DISAGREES, Finding.RIGHT, Finding.WRONG)

    @property
    def wrong(self) -> bool:
        return self.finding in (Finding.DISAGREES, Finding.WRONG)

    @property
    def right(self) -> bool:
        """People repeat their own mistakes, so agreeing with their own vote shows nothing."""
        agrees = self.finding is Finding.AGREES and self.independent
        return agrees or self.finding is Finding.RIGHT


@json_keys("error", "gray_share", "bound", "gold", "set_aside", "applied")
@dataclass(frozen=True)
class Target:
    """The smallest gray share under which the audit shows the error to be at most `error`."""

    error: float
    # Of the answered items, with those that are gray already. None if no share is shown to do.
    gray_share: float | None
    # The one-sided 95% limit of the error of what stays gold.
    bound: float | None
    gold: int
    # The indexes of the gold items that have to go, the least certain first.
    leaving: Sequence[int] = field(repr=False)
    applied: bool = False

    @property
    def set_aside(self) -> int:
        return len(self.leaving)

    @property
    def summary(self) -> str:
        target = f"an error of at most {100 * self.error:g}%"
        if self.gray_share is None:
            return (
                f"This audit cannot show {target} at any gray share. More answers, verdicts on its "
                "disagreements, or a higher target may help."
            )
        limit = f"(one-sided 95% limit {self.bound:.1%})"
        if not self.leaving:
            return f"The version has {target} as it is {limit}."
        leaving = counted(self.set_aside, "more item")
        step = f"{leaving} went gray" if self.applied else f"It sets {leaving} aside"
        return (
            f"A gray share of {self.gray_share:.0%} leaves {counted(self.gold, 'gold item')} "
            f"with {target} {limit}. {step}, the least certain first."
        )


@json_keys("task", "audit", "disagreements", "notices", optional=["batch", "target"])
@dataclass(frozen=True)
class AuditResult(Result):
    """The state of a version's audit."""

    task: str
    audit: Audit
    items: Sequence[AuditedItem]
    # The name of the batch that was handed out just now.
    batch: str | None = None
    target: Target | None = None
    notices: Sequence[Notice] = ()

    @property
    def disagreements(self) -> list[AuditedItem]:
        return [entry for entry in self.items if entry.disputed]

    @property
    def title(self) -> str:
        return f"Audit of the gold version {self.audit.version} of {self.task}"

    def sections(self) -> Sequence[Section]:
        blocks: list[Block] = [Paragraph(self.audit.summary)]
        if self.batch:
            blocks.insert(0, Paragraph(f"Drew the sample and assigned it as {self.batch!r}."))
        if self.target:
            blocks.append(Paragraph(self.target.summary))
        if self.disagreements:
            blocks.append(self.table())
        return [Section("", blocks)]

    def table(self) -> Table:
        verdicts = {Finding.RIGHT: "Gold is right", Finding.WRONG: "Gold is wrong"}
        rows = [
            (entry.item, entry.gold, entry.answer, entry.auditor, verdicts.get(entry.finding, ""))
            for entry in self.disagreements
        ]
        return Table("Disagreements", ("Item", "Gold", "Audit", "Auditor", "Verdict"), rows)


class AuditRequest(NamedTuple):
    """`Gold.audit` documents each setting."""

    n: int | None
    auditors: Sequence[str]
    seed: int
    target_error: float | None
    apply: bool

    def check(self) -> None:
        if (self.n is None) == bool(self.auditors):
            raise InputError(
                "audit_incomplete", "A new sample needs both {option.n} and {option.annotator}."
            )
        if self.target_error is not None and not 0 < self.target_error < 1:
            raise InputError(
                "bad_target_error",
                "A target error lies between 0 and 1, such as 0.05 for 5%. It cannot be {given:g}.",
                given=self.target_error,
            )
        if self.apply and (self.target_error is None or self.n is not None):
            raise InputError(
                "nothing_to_apply",
                "{option.apply:True} goes with {option.target_error}, once the sample is answered.",
            )


def audit(
    database: Database, version: GoldVersion, request: AuditRequest, by: str | None
) -> AuditResult:
    request.check()
    batch, target = None, None
    notices: list[Notice] = []
    if request.n is not None:
        batch, notices = _draw(database, version, request.n, request.auditors, request.seed)
    result = _report(database, version)
    if request.target_error is not None:
        target = find_target(version, result.items, request.target_error)
        if request.apply:
            _apply_target(database, version, target, by)
            target = replace(target, applied=True)
    if result.audit.unadjudicated:
        notices.append(
            Notice(
                "audit_disagreements",
                "The auditor may have erred. Say who is right with {action.gold_verdict}.",
            )
        )
    return replace(result, batch=batch, target=target, notices=notices)


def _draw(
    database: Database, version: GoldVersion, n: int, auditors: Sequence[str], seed: int
) -> tuple[str, list[Notice]]:
    """Assign `n` random gold items that no audit of the version has. Returns the batch's name."""
    with database.read() as tx:
        earlier = audits.read(tx, version.info.id)
    alive = {entry.index for entry in _audited_items(database, version)}
    done = f"Drew {counted(n, 'item')} for an audit of {version.info.name}"
    with operations.record(database, "audit", done) as tx:
        stored = tasks.read(tx, version.info.task)
        for taken_back in {row.batch_uid for row in earlier if row.item_id not in alive}:
            audits.remove(tx, taken_back)
        taken = [row.item_id for row in audits.read(tx, version.info.id)]
        free = np.setdiff1d(version.gold_items(), taken)
        if not 0 < n <= len(free):
            raise InputError(
                "bad_audit_size",
                "An audit cannot draw {n:,} items: the version {name!r} has {free} that no audit "
                "has drawn.",
                n=n,
                name=version.info.name,
                free=counted(len(free), "gold item"),
            )
        # The hash gives each version its own sample, so that mending what one audit found does
        # not flatter the next.
        generator = np.random.default_rng([seed, int(version.info.hash, 16), len(taken)])
        chosen = generator.choice(free, n, replace=False)
        names = _auditors(tx, auditors)
        involved = np.array([_involved(tx, version, name)[chosen] for name in names])
        auditor = _share_out(involved)
        batch = batches.create(tx, Purpose.AUDIT, tasks=[stored.uid])
        assignments.hand_out(tx, batch, annotators.ids_for(tx, names)[auditor], chosen)
        audits.add(tx, version.info.id, batch.uid, seed, chosen)
    if not (own := int(involved[auditor, np.arange(n)].sum())):
        return batch.name, []
    notice = Notice(
        "auditor_voted",
        "The auditor voted on or decided {items} of this sample. People repeat their own mistakes, "
        "so such an item can show an error but cannot confirm the gold, and it widens the "
        "interval. To choose somebody else, take {batch!r} back with {action.unassign}.",
        items=counted(own, "item"),
        batch=batch.name,
    )
    return batch.name, [notice]


def _auditors(tx: Tx, typed: Sequence[str]) -> list[str]:
    names = annotators.as_known(tx, [clean_name(name, "annotator") for name in typed])
    known = annotators.names_by_id(tx)
    barred = {known[key] for key in (*annotators.models(tx), *annotators.excluded(tx))}
    if unfit := [name for name in names if name in barred]:
        raise InputError(
            "unfit_auditor",
            "A model or an excluded annotator cannot audit: {names}.",
            names=listed(unfit),
        )
    return names


def _involved(tx: Tx, version: GoldVersion, auditor: str) -> BoolArray:
    """For each item, whether the auditor voted on it or decided it, under any of their names."""
    former = [old for old, new in annotators.former_names(tx).items() if new == auditor]
    own = set(map(caseless, [auditor, *former]))
    votes, standing = version.votes, version.standing
    codes = [code for code, name in enumerate(votes.annotators) if caseless(name) in own]
    rulings = [key for key, ruling in standing.rulings.items() if caseless(ruling.by) in own]
    involved: BoolArray = np.isin(standing.ruling, rulings) & (standing.basis == Basis.DECIDED)
    involved[votes.item[np.isin(votes.annotator, codes)]] = True
    return involved


def _share_out(involved: BoolArray) -> IntArray:
    """For each item (a column), the least busy of the auditors (rows) who had no hand in it."""
    load, auditor = np.zeros(len(involved), np.int64), np.zeros(involved.shape[1], np.int64)
    for item in np.argsort(-involved.sum(axis=0), kind="stable").tolist():
        auditor[item] = np.lexsort((load, involved[:, item]))[0]
        load[auditor[item]] += 1
    return auditor


class _Work(NamedTuple):
    """What became of the drawn items, each under its index."""

    auditor: Mapping[int, str]
    answer: Mapping[int, Value]
    waiting: set[int]


def _work_on(database: Database, version: GoldVersion, drawn: Sequence[DrawnItem]) -> _Work:
    uids = list({row.batch_uid for row in drawn})
    answers = take_snapshot(database, version.info.task, batch_uids=uids).answers
    with database.read() as tx:
        assigned, names = assignments.read(tx), annotators.names_by_id(tx)
        asked = assigned.where(np.isin(assigned.batch_uid, uids))
        loads = [assignments.read_workload(tx, key) for key in set(asked.annotator_id.tolist())]
    waiting = [load.item_id[load.is_open & np.isin(load.batch_uid, uids)] for load in loads]
    given = eligibility.given_for(answers, Purpose.AUDIT)
    answered = given.item.tolist()
    pairs = zip(asked.item_id.tolist(), asked.annotator_id.tolist(), strict=True)
    auditor = {item: names[person] for item, person in pairs}
    auditor |= zip(answered, (given.annotators[code] for code in given.annotator), strict=True)
    answer = dict(zip(answered, (given.values[code] for code in given.value), strict=True))
    return _Work(auditor, answer, {item for own in waiting for item in own.tolist()})


def _audited_items(database: Database, version: GoldVersion) -> list[AuditedItem]:
    """Every drawn item, except those of a sample that was taken back without an answer."""
    with database.read() as tx:
        drawn = audits.read(tx, version.info.id)
    if not drawn:
        return []
    work = _work_on(database, version, drawn)
    alive = {row.batch_uid for row in drawn if row.item_id in work.auditor}
    unfinished = {row.batch_uid for row in drawn if row.item_id in work.waiting}
    drawn = [row for row in drawn if row.batch_uid in alive]
    indexes = [row.item_id for row in drawn]
    with database.read() as tx:
        stored, today = tasks.read(tx, version.info.task), items.read(tx, indexes)
        involved = {name: _involved(tx, version, name) for name in set(work.auditor.values())}
    found = []
    for row, item, now in zip(drawn, version.items.take(indexes), today, strict=True):
        gold = _under_current_names(stored, version.standing.references(item.index))
        auditor = work.auditor.get(item.index)
        answer = None if replaced_parts([stored.task], item, now) else work.answer.get(item.index)
        if answer is None:
            finding = Finding.WAITING if item.index in work.waiting else Finding.UNANSWERED
        elif row.gold_is_right is not None:
            finding = Finding.RIGHT if row.gold_is_right else Finding.WRONG
        else:
            agrees = _agrees(stored, version, item.index, gold, answer)
            finding = Finding.AGREES if agrees else Finding.DISAGREES
        found.append(
            AuditedItem(
                item.index,
                item.id,
                "\n\n".join(shown_fields([stored.task], item).values()),
                finding,
                " / ".join(stored.kind.describe(value, item.text) for value in gold),
                None if answer is None else stored.kind.describe(answer, item.text),
                auditor,
                auditor is not None and not involved[auditor][item.index],
                row.batch_uid not in unfinished,
                row.judged_by,
                row.reason,
                shown_media([stored.task], item),
            )
        )
    return found


def _under_current_names(stored: StoredTask, frozen: Sequence[Value]) -> list[Value]:
    kind, labels = stored.kind, stored.task.label_names
    names = {label: stored.name_among(labels, label) for label in kind.labels_among(frozen)}
    return list(
        kind.under_current_names(stored.task, [kind.relabel(value, names) for value in frozen])
    )


def _agrees(
    stored: StoredTask, version: GoldVersion, item: int, gold: Sequence[Value], answer: Value
) -> bool:
    if (parts := stored.kind.parts) and item in version.gray:
        marks = _under_current_names(stored, [version.gray[item]])
        answer, *gold = parts.outside([answer, *gold], [*marks] * (1 + len(gold)))
    consensus = stored.kind.consensus
    return any(consensus.agree(stored.task, version.rule, value, answer) for value in gold)


def measure(version: GoldVersion, found: Sequence[AuditedItem]) -> Audit:
    """The error that these drawn items show."""
    counting = [entry for entry in found if entry.counts]
    findings = Counter(entry.finding for entry in counting)
    wrong, right = sum(e.wrong for e in counting), sum(e.right for e in counting)
    waiting = sum(entry.finding is Finding.WAITING for entry in found)
    unchecked = len(counting) - wrong - right
    checks = [e.wrong for e in counting if e.independent and e.answer is not None]
    if not counting:
        reason = f"Its audit still waits for {waiting:,} of {counted(len(found), 'answer')}."
        error = Estimate(None, n=0, undefined=reason)
    else:
        low, high = exact_interval(wrong, len(counting), unchecked)
        if checks:
            possible = wrong / len(counting), (wrong + unchecked) / len(counting)
            error = Estimate(float(np.clip(np.mean(checks), *possible)), low, high, len(checks))
        else:
            reason = "Its audit has no answer from anybody who had no hand in the item's gold."
            error = Estimate(None, low, high, 0, undefined=reason)
    return Audit(
        version.info.name,
        error,
        tuple(sorted({entry.auditor for entry in found if entry.auditor})),
        len(found),
        waiting,
        sum(entry.disputed for entry in counting),
        findings[Finding.DISAGREES],
        wrong,
        unchecked,
    )


def with_audit(database: Database, version: GoldVersion) -> GoldVersion:
    """The version, with what its audit says by now."""
    found = _audited_items(database, version)
    return replace(version, audit=measure(version, found)) if found else version


def _report(database: Database, version: GoldVersion) -> AuditResult:
    if not (found := _audited_items(database, version)):
        raise InputError(
            "no_audit",
            "The version {name!r} has no audit yet. Start one with {option.n} and "
            "{option.annotator}.",
            name=version.info.name,
        )
    return AuditResult(version.info.task, measure(version, found), found)


def audit_of_same_gold(database: Database, stored: StoredTask, standing: Standing) -> Audit | None:
    """The audit of the task's latest audited version, as long as this gold is still that one."""
    with database.read() as tx:
        audited = audits.audited_versions(tx)
        infos = [info for info in gold_versions.infos(tx, stored.task.name) if info.id in audited]
    if not infos:
        return None
    version = gold_versions.load(database, infos[-1].name, stored.task.name)
    gold = version.gold_items()
    if not np.array_equal(gold, np.flatnonzero(standing.has(Status.GOLD))):
        return None
    pairs = np.unique([version.standing.value[gold], standing.value[gold]], axis=1).tolist()
    frozen = _under_current_names(stored, [version.standing.values[code] for code in pairs[0]])
    same = frozen == [standing.values[code] for code in pairs[1]]
    return with_audit(database, version).audit if same else None


def judge(
    database: Database, version: GoldVersion, ids: str | Sequence[str], gold: str, act: Act
) -> Ruled:
    """Record whether the gold is right on these disagreements."""
    if gold not in _VERDICTS:
        raise InputError(
            "unknown_verdict",
            "There is no verdict {given!r}. Choose from {known}.",
            given=gold,
            known=listed(_VERDICTS),
        )
    right = _VERDICTS[gold]
    disputed = {entry.index for entry in _report(database, version).disagreements}
    with operations.record(database, "verdict") as tx:
        indexes = deciding.indexes_of(tx, ids)
        if others := [index for index in indexes if index not in disputed]:
            raise InputError(
                "not_a_disagreement",
                "The audit of {name!r} has no disagreement on {items}.",
                name=version.info.name,
                items=listed(item.id for item in items.read(tx, others)),
            )
        by, reason = person(act.by), act.reason.strip()
        audits.judge(tx, version.info.id, indexes, right, by, reason)
        done = "Took back the verdict" if right is None else f"Judged the gold {gold}"
        done += f" on {counted(len(indexes), 'item')} of the audit of {version.info.name}"
        operations.describe(tx, done)
    return Ruled("judged", len(indexes), f"{done}.")


def find_target(version: GoldVersion, found: Sequence[AuditedItem], error: float) -> Target:
    """Walk from a large gray share toward none, for as long as the audit shows `error` is met."""
    order = _least_certain_first(version)
    answered = int((~version.standing.has(Status.UNANSWERED)).sum())
    gray = answered - len(order)
    cuts = np.round(np.arange(MAX_PERCENT + 1) / 100 * answered).astype(np.int64) - gray
    cuts = np.unique(np.append(cuts[(cuts > 0) & (cuts < len(order))], 0))[::-1]
    rank = np.full(len(version.standing), MISSING)
    rank[order] = np.arange(len(order))

    def staying(entries: Sequence[AuditedItem]) -> IntArray:
        return len(entries) - np.searchsorted(np.sort(rank[[e.index for e in entries]]), cuts)

    counting = [entry for entry in found if entry.counts]
    count, doubted = staying(counting), staying([e for e in counting if not e.right])
    if (step := last_passing(doubted, count, error)) is None:
        return Target(error, None, None, len(order), ())
    cut, bound = int(cuts[step]), float(upper_limit(doubted[step], count[step], 0.05))
    return Target(error, (gray + cut) / answered, bound, len(order) - cut, order[:cut].tolist())


def _least_certain_first(version: GoldVersion) -> IntArray:
    """The gold items. The order rests on the version alone, never on what the audit found."""
    standing, gold = version.standing, version.gold_items()
    decided = np.isin(standing.basis, (Basis.DECIDED, Basis.IMPORTED))
    votes = np.bincount(version.votes.item, minlength=len(standing))
    draw = np.random.default_rng(SEED).random(len(standing))
    return gold[np.lexsort([key[gold] for key in (draw, votes, standing.confidence, decided)])]


def _apply_target(database: Database, version: GoldVersion, target: Target, by: str | None) -> None:
    """Mark the items gray in one ruling. Those that were decided since the freeze stay so."""
    if target.gray_share is None:
        raise InputError("target_not_met", "{finding}", finding=target.summary)
    reason = (
        f"Least certain, set aside for an error of at most {100 * target.error:g}% "
        f"(audit of {version.info.name})"
    )
    done = f"Marked a gray share of {target.gray_share:.0%}, from the audit of {version.info.name}"
    with operations.record(database, "gray", done) as tx:
        stored = tasks.read(tx, version.info.task)
        now = decisions.in_force(tx, stored)
        since = now.item[~np.isin(now.ruling, list(version.standing.rulings))]
        if leaving := np.setdiff1d(target.leaving, since).astype(np.int64).tolist():
            deciding.rule_on(tx, stored, leaving, [None] * len(leaving), Act(by, reason))
