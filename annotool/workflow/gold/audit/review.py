"""Starting an audit, reporting on it, and judging its disagreements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from annotool.model.errors import InputError
from annotool.model.gold_version import Audit, GoldVersion
from annotool.model.messages import Notice, counted, listed
from annotool.model.operation import person
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage import (
    audits,
    items,
    operations,
)
from annotool.storage.database import Database
from annotool.workflow.gold import deciding
from annotool.workflow.gold.audit.drawing import draw
from annotool.workflow.gold.audit.findings import AuditedItem, Finding, audited_items, measure
from annotool.workflow.gold.audit.target import Target, apply_target, find_target
from annotool.workflow.gold.deciding import Act, Ruled

_VERDICTS = {"right": True, "wrong": False, "open": None}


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


def run_audit(
    database: Database, version: GoldVersion, request: AuditRequest, by: str | None
) -> AuditResult:
    request.check()
    batch, target = None, None
    notices: list[Notice] = []
    if request.n is not None:
        batch, notices = draw(database, version, request.n, request.auditors, request.seed)
    result = _report(database, version)
    if request.target_error is not None:
        target = find_target(version, result.items, request.target_error)
        if request.apply:
            apply_target(database, version, target, by)
            target = replace(target, applied=True)
    if result.audit.unadjudicated:
        notices.append(
            Notice(
                "audit_disagreements",
                "The auditor may have erred. Say who is right with {action.gold_verdict}.",
            )
        )
    return replace(result, batch=batch, target=target, notices=notices)


def _report(database: Database, version: GoldVersion) -> AuditResult:
    if not (found := audited_items(database, version)):
        raise InputError(
            "no_audit",
            "The version {name!r} has no audit yet. Start one with {option.n} and "
            "{option.annotator}.",
            name=version.info.name,
        )
    return AuditResult(version.info.task, measure(version, found), found)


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
