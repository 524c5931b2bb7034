"""The data card of a version, in Markdown."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from annotool import __version__
from annotool.kinds import kind_named
from annotool.kinds.parts import marked_standing
from annotool.model.gold import Basis
from annotool.model.gold_version import GoldContent, GoldVersion, SplitPlan
from annotool.model.messages import counted
from annotool.reports.blocks import Table
from annotool.reports.content import utc_time
from annotool.reports.tables import table_text
from annotool.workflow.gold.summary import NOT_AUDITED, GoldSummary, Holdings, balance_table
from annotool.workflow.gold.wording import RULE_PHRASES, reason_for
from annotool.workflow.text_prior import TEXT_USED

if TYPE_CHECKING:
    from annotool.workflow.agreement.result import AgreementResult


def data_card(
    content: GoldContent, summary: GoldSummary, agreement: AgreementResult | None, used_text: bool
) -> str:
    prior = [("Text prior", str(TEXT_USED.message))] if used_text else []
    spans = _part_counts(content, summary)
    tables = [
        Table("Version", ("Property", "Value"), _facts(content, summary) + prior),
        summary.basis_table(),
        spans if spans.rows else balance_table(summary.labels),
        _descriptions(content),
        _marked(content),
        Table(
            "Splits",
            ("Part", "Gold items"),
            list(summary.splits.items()),
            _split_method(content.split_plan),
        ),
    ]
    if agreement and any(found.value is not None for found in agreement.measures.values()):
        rows = [
            (agreement.offered[name].title, found) for name, found in agreement.measures.items()
        ]
        tables.append(Table("Agreement", ("Measure", "Value"), rows, agreement.methods))
    parts = ["## Data card\n", *(table_text(table, "md") for table in tables if table.rows)]
    if guidelines := content.task.guidelines.strip():
        quoted = "".join(f"> {line}".rstrip() + "\n" for line in guidelines.splitlines())
        parts += [f"### Guidelines, revision {content.task.guidelines_revision}\n", quoted]
    return "\n".join(parts)


def current_card(version: GoldVersion) -> str:
    """The card that was written at the freeze, with what the audit says by now."""
    # Release 0.1 gave the model's doubt as an error rate.
    card = re.sub(r"(?m)^\| *Expected error .*\n", "", version.card)
    rows = [("Error", NOT_AUDITED)]
    if audit := version.audit:
        rows = [
            ("Error", audit.summary),
            ("Sample", f"{counted(audit.drawn, 'gold item')}, drawn at random and answered blind"),
            ("Auditors", f"{len(audit.auditors):,}"),
            ("Disagreements", f"{audit.disagreements:,}, of which {audit.wrong:,} count as wrong"),
            ("Interval", "Clopper-Pearson"),
        ]
    section = table_text(Table("Audit", ("Property", "Value"), rows), "md")
    second_table = card.index("\n### ", card.index("### ")) + 1
    return f"{card[:second_table]}{section}\n{card[second_table:]}"


def _facts(content: GoldContent, summary: GoldSummary) -> list[tuple[str, str]]:
    info, counts, votes = summary.version, summary.counts, content.votes
    assert info is not None
    per_item = np.bincount(votes.item)
    per_item = per_item[per_item > 0]
    answers = f"{len(votes):,} by {counted(len(votes.annotators), 'annotator')}"
    if len(per_item):
        fewest, most = per_item.min(), per_item.max()
        answers += f", {fewest if fewest == most else f'{fewest} to {most}'} per item"
    facts = [
        ("Name", info.name),
        ("Task", f"{content.task.name} ({kind_named(content.task.kind).title.lower()})"),
        ("Frozen", f"{utc_time(info.frozen_at)} with annotool {__version__}"),
        ("SHA-256", info.hash),
        ("Gold items", f"{counts['gold']:,} of {counts['items']:,}"),
        ("Gray items", f"{counts['gray']:,}, of which {counts['unresolved']:,} unresolved"),
        ("Votes", f"{answers}. Tie-breaks and redone answers vote; audits and models do not."),
        ("Sampling", content.sampling.description or "No sample was recorded."),
        ("Rule", f"{content.rule}. {RULE_PHRASES[content.rule.name]}. Decisions come first."),
    ]
    if parts := summary.parts:
        left_out = f"Scores leave out the gray regions of {counted(len(content.gray), 'item')}."
        facts.append(
            (f"{parts.noun.capitalize()}s", f"{parts}. {left_out if content.gray else ''}")
        )
    if stale := int(content.standing.stale.sum()):
        facts.append(("Stale decisions", f"{stale:,}, made before an answer changed"))
    return facts


def _part_counts(content: GoldContent, summary: GoldSummary) -> Table:
    """No rows for a task whose values hold no spans or tokens."""
    kind = kind_named(content.task.kind)
    if (parts := kind.parts) is None:
        return Table("Labels", (), [])
    standing = marked_standing(parts, content)
    gold = parts.main_parts(standing.values_of(content.gold_items()))
    holdings = Holdings(content.task, parts.to_values(gold.entries))
    uses = dict(zip(holdings.labels, holdings.count(gold.code).tolist(), strict=True))
    rows = [(entry.label, uses.get(entry.label, 0), entry.gold) for entry in summary.labels]
    total = f"The gold has {counted(sum(row[1] for row in rows), parts.noun)}."
    return Table(
        "Labels", ("Label", f"Gold {parts.noun}s", "Gold items that have one"), rows, total
    )


def _descriptions(content: GoldContent) -> Table:
    rows = [(label.name, label.description) for label in content.task.labels if label.description]
    return Table("What the labels mean", ("Label", "Description"), rows)


def _marked(content: GoldContent) -> Table:
    standing = content.standing
    rulings = standing.ruling[standing.basis == Basis.MARKED].tolist()
    reasons = Counter(reason_for(Basis.MARKED, standing.rulings[ruling]) for ruling in rulings)
    return Table("Excluded by hand", ("Reason", "Items"), reasons.most_common())


def _split_method(plan: SplitPlan | None) -> str:
    if plan is None:
        return ""
    group = f", nor are items with the same {plan.group!r}" if plan.group else ""
    return f"Stratified, with seed {plan.seed}. Identical texts are never separated{group}."
