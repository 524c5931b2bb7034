"""What became of each drawn item, and the error that these findings show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from annotool.kinds.shown import replaced_parts, shown_fields, shown_media
from annotool.model import eligibility
from annotool.model.arrays import BoolArray
from annotool.model.batch import Purpose
from annotool.model.columnar import taken
from annotool.model.estimate import Estimate
from annotool.model.gold import Basis, Standing, Status
from annotool.model.gold_version import Audit, GoldVersion
from annotool.model.media import Media
from annotool.model.messages import counted
from annotool.model.serialising import json_keys
from annotool.model.typed_text import caseless
from annotool.model.values import Value
from annotool.stats.binomial import exact_interval
from annotool.storage import (
    annotators,
    assignments,
    audits,
    gold_versions,
    items,
    tasks,
)
from annotool.storage.audits import DrawnItem
from annotool.storage.database import Database, Tx
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask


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


def had_a_hand(tx: Tx, version: GoldVersion, auditor: str) -> BoolArray:
    """For each item, whether the auditor voted on it or decided it, under any of their names."""
    former = [old for old, new in annotators.former_names(tx).items() if new == auditor]
    own = set(map(caseless, [auditor, *former]))
    votes, standing = version.votes, version.standing
    codes = [code for code, name in enumerate(votes.annotators) if caseless(name) in own]
    rulings = [key for key, ruling in standing.rulings.items() if caseless(ruling.by) in own]
    involved: BoolArray = np.isin(standing.ruling, rulings) & (standing.basis == Basis.DECIDED)
    involved[votes.item[np.isin(votes.annotator, codes)]] = True
    return involved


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


def audited_items(database: Database, version: GoldVersion) -> list[AuditedItem]:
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
        involved = {name: had_a_hand(tx, version, name) for name in set(work.auditor.values())}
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


def _under_current_names(stored: StoredTask, frozen: Sequence[Value]) -> Sequence[Value]:
    kind, labels = stored.kind, stored.task.label_names
    names = {label: stored.name_among(labels, label) for label in kind.labels_among(frozen)}
    return kind.under_current_names(stored.task, kind.relabel_all(frozen, names))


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
    found = audited_items(database, version)
    return replace(version, audit=measure(version, found)) if found else version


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
    pairs = np.unique([version.standing.value[gold], standing.value[gold]], axis=1)
    frozen = _under_current_names(stored, taken(version.standing.values, pairs[0]))
    same = list(frozen) == list(taken(standing.values, pairs[1]))
    return with_audit(database, version).audit if same else None
