"""The data card of a version, in Markdown."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from annotool import __version__
from annotool.kinds import kind_named
from annotool.model.estimate import Estimate
from annotool.model.gold import Basis
from annotool.model.gold_version import GoldContent, SplitPlan
from annotool.model.messages import counted
from annotool.reports.blocks import Table
from annotool.reports.content import utc_time
from annotool.reports.tables import table_text
from annotool.workflow.gold.preview import ERROR_CAUTION
from annotool.workflow.gold.summary import GoldSummary, balance_table
from annotool.workflow.gold.wording import RULE_PHRASES, percent, reason_for


def data_card(content: GoldContent, summary: GoldSummary, agreement: Mapping[str, Estimate]) -> str:
    tables = [
        Table("Version", ("Property", "Value"), _facts(content, summary)),
        summary.basis_table(),
        balance_table(summary.labels),
        _descriptions(content),
        _marked(content),
        Table(
            "Splits",
            ("Part", "Gold items"),
            list(summary.splits.items()),
            _split_method(content.split_plan),
        ),
        Table(
            "Agreement",
            ("Measure", "Value"),
            list(agreement.items()),
            "Of all first-round answers, gray items included, before any adjudication.",
        ),
    ]
    parts = ["## Data card\n", *(table_text(table, "md") for table in tables if table.rows)]
    if guidelines := content.task.guidelines.strip():
        quoted = "".join(f"> {line}".rstrip() + "\n" for line in guidelines.splitlines())
        parts += [f"### Guidelines, revision {content.task.guidelines_revision}\n", quoted]
    return "\n".join(parts)


def _facts(content: GoldContent, summary: GoldSummary) -> list[tuple[str, str]]:
    info, counts, votes = summary.version, summary.counts, content.votes
    assert info is not None
    per_item = np.bincount(votes.item)
    per_item = per_item[per_item > 0]
    answers = f"{len(votes):,} by {counted(len(votes.annotators), 'annotator')}"
    if len(per_item):
        fewest, most = per_item.min(), per_item.max()
        answers += f", {fewest if fewest == most else f'{fewest} to {most}'} an item"
    facts = [
        ("Name", info.name),
        ("Task", f"{content.task.name} ({kind_named(content.task.kind).title.lower()})"),
        ("Frozen", f"{utc_time(info.frozen_at)} with annotool {__version__}"),
        ("SHA-256", info.hash),
        ("Gold items", f"{counts['gold']:,} of {counts['items']:,}"),
        ("Gray items", f"{counts['gray']:,}, of which {counts['unresolved']:,} unresolved"),
        ("Answers", answers),
        ("Rule", f"{content.rule}. {RULE_PHRASES[content.rule.name]}. Decisions come first."),
    ]
    if summary.expected_error is not None:
        facts.append(("Expected error", f"{percent(summary.expected_error)}. {ERROR_CAUTION}"))
    if stale := int(content.standing.stale.sum()):
        facts.append(("Stale decisions", f"{stale:,}, made before an answer changed"))
    return facts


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
