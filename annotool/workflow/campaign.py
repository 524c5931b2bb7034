"""One report of a whole campaign, from sampling to scores, with one methods section."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from annotool import __version__
from annotool.kinds import kind_named
from annotool.kinds.measures import title_of
from annotool.model.errors import InputError
from annotool.model.gold import rule_in_words
from annotool.model.gold_version import Run
from annotool.model.messages import Notice, counted, listed
from annotool.model.operation import Operation
from annotool.model.progress import Progress
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.reports.blocks import Block, Content, Paragraph, Section, Table
from annotool.reports.content import content_text, notices_of, utc_time
from annotool.reports.result import Result
from annotool.storage import tasks
from annotool.storage.database import Database
from annotool.workflow.agreement import agree
from annotool.workflow.agreement.result import AgreementResult
from annotool.workflow.corrections import Corrections
from annotool.workflow.gold import Gold
from annotool.workflow.gold.summary import NOT_AUDITED, GoldSummary
from annotool.workflow.gold.wording import REASONS, RULE_PHRASES
from annotool.workflow.history import Log, log
from annotool.workflow.locations import OpenProject
from annotool.workflow.sampling.samples import SampleList, Samples
from annotool.workflow.saving import save_report
from annotool.workflow.scoring import score
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.runs import RunList, Runs
from annotool.workflow.scoring.slices import BATCH
from annotool.workflow.team.status import StatusResult, status


@json_keys("name", "agreement", "gold", "scores", "runs", "notices")
@dataclass(frozen=True)
class TaskReport:
    """Each step that the task has reached."""

    task: Task
    agreement: AgreementResult | None
    # Of the frozen version.
    gold: GoldSummary | None
    # The kept runs, scored again with default settings against that version.
    scores: ScoreResult | None
    runs: Sequence[Run]
    # Why a step that the task has reached is missing.
    notices: Sequence[Notice]

    @property
    def name(self) -> str:
        return self.task.name


@json_keys("status", "samples", "excluded", "tasks", "operations", "methods", samples="_samples")
@dataclass(frozen=True)
class CampaignReport(Result):
    """What was done in a project, and what came of it."""

    status: StatusResult
    samples: SampleList
    # The reason for each annotator whose work is left out.
    excluded: Mapping[str, str]
    tasks: Sequence[TaskReport]
    history: Log
    # Unix time.
    made_at: int

    @property
    def title(self) -> str:
        return self.status.name

    @property
    def operations(self) -> Sequence[Operation]:
        return self.history.operations

    @property
    def methods(self) -> str:
        """The methods section, as plain text."""
        return "\n\n".join(paragraph.text for paragraph in self._methods())

    def sections(self) -> Sequence[Section]:
        sections = [Section("Summary", self._summary)]
        if self.samples.samples:
            sections += [Section("Sampling", partial(_main_blocks, self.samples), detailed=True)]
        sections += [Section("Team", self._team, detailed=True)]
        for task in self.tasks:
            steps = {"Scheme": _scheme, "Agreement": _agreement, "Gold": _gold, "Scores": _scores}
            prefix = f"{task.name}: " if len(self.tasks) > 1 else ""
            sections += [
                Section(prefix + title, partial(blocks, task), detailed=True)
                for title, blocks in steps.items()
            ]
        return [
            *sections,
            Section("History", partial(_main_blocks, self.history), detailed=True),
            Section("Methods", self._methods, detailed=True),
        ]

    @property
    def _samples(self) -> list[dict[str, Content]]:
        return list(self.samples.table())

    def _summary(self) -> list[Block]:
        columns = ("Task", "Agreement", "Gold", "Audited error", "Best system")
        rows = [_summary_row(task) for task in self.tasks]
        caption = (
            f"As of {utc_time(self.made_at)}. Agreement is on the answers as they stood then, "
            "and gold and scores are on the frozen version. Intervals are 95%."
        )
        return [Table("", columns, rows, caption, whole=True)]

    def _team(self) -> list[Block]:
        excluded = Table("Excluded", ("Annotator", "Reason"), list(self.excluded.items()))
        return [*_main_blocks(self.status), *([excluded] if self.excluded else [])]

    def _methods(self) -> list[Paragraph]:
        paragraphs = [Paragraph(" ".join(_campaign_methods(self)), quotable=True)]
        for task in self.tasks:
            # Each step's paragraph stands alone elsewhere, so it repeats the sample and the audit.
            sentences = re.split(r"(?<=\.) (?=[A-Z])", " ".join(_task_methods(task)))
            paragraphs.append(Paragraph(" ".join(dict.fromkeys(sentences)), task.name, True))
        return paragraphs


def campaign_report(
    database: Database, task: str | None, gold_version: str | None, progress: Progress
) -> CampaignReport:
    with database.read() as tx:
        chosen = tasks.read_all(tx) if task is None else [tasks.read(tx, task)]
    if gold_version is not None:
        owner = Gold(database).version(gold_version, task=task).info.task
        chosen = [stored for stored in chosen if stored.task.name == owner]
    team = status(database, task, progress)
    return CampaignReport(
        team,
        Samples(database).overview(),
        Corrections(database).excluded(),
        [_task_report(database, stored.task, team, gold_version, progress) for stored in chosen],
        log(database),
        int(time.time()),
    )


def write_report(project: OpenProject, path: Path, progress: Progress) -> None:
    """For the window, which has asked about replacing the file, and needs no result back."""
    save_report(campaign_report(project.database, None, None, progress), path, force=True)


def _task_report(
    database: Database,
    task: Task,
    team: StatusResult,
    version: str | None,
    progress: Progress,
) -> TaskReport:
    project, golds, name = OpenProject(database), Gold(database), task.name
    agreement = gold = scores = None
    notices = []
    if any(entry.name == name and entry.answers for entry in team.tasks):
        batches = [batch for batch in team.batches if name in batch.tasks]
        by = [BATCH] if len(batches) > 1 else []
        try:
            agreement = agree(project, task=name, by=by, progress=progress)
        except InputError as error:
            notices.append(Notice("no_agreement", "No agreement: {cause}", cause=error.cause))
    versions = golds.versions(task=name).versions
    runs = Runs(database).list(name).runs
    if versions:
        version = version or max(versions, key=lambda info: info.id).name
        gold = golds.summary(version, task=name, progress=progress)
    if runs:
        try:
            scores = score(project, task=name, gold_version=version, keep=False, progress=progress)
        except InputError as error:
            notices.append(Notice("no_scores", "No scores: {cause}", cause=error.cause))
    return TaskReport(task, agreement, gold, scores, runs, notices)


def _main_blocks(result: Result | None) -> list[Block]:
    """What the terminal would show of a result."""
    if result is None:
        return []
    shown = (section for section in result.sections() if not section.detailed)
    blocks = [block for section in shown for block in section.blocks()]
    return [*blocks, *(notice for notice in notices_of(result) if notice not in blocks)]


def _summary_row(report: TaskReport) -> list[Content]:
    agreement, gold, scores = report.agreement, report.gold, report.scores
    row: list[Content] = [report.name, None, None, None, None]
    if agreement:
        name = agreement.headline
        row[1] = f"{agreement.offered[name].title}: {content_text(agreement.measures[name])}"
    if gold and gold.version:
        row[2] = f"{gold.version.name}: {gold.counts['gold']:,} gold, {gold.counts['gray']:,} gray"
        row[3] = content_text(gold.audit.error) if gold.audit else "not audited"
    if scores:
        best, name = scores.ranked[0], scores.headline[0]
        row[4] = f"{best.name}: {title_of(name)} {content_text(best.measures[name])}"
    return row


def _scheme(report: TaskReport) -> list[Block]:
    task = report.task
    rows = [
        (label.name + (" (retired)" if label.retired else ""), label.description)
        for label in task.labels
    ]
    blocks: list[Block] = [Paragraph(_kind_of(task)), *report.notices]
    if rows:
        blocks.append(Table("Labels", ("Label", "Description"), rows))
    if text := task.guidelines.strip():
        blocks.append(Paragraph(text, f"Guidelines, revision {task.guidelines_revision}", True))
    return blocks


def _agreement(report: TaskReport) -> list[Block]:
    if report.agreement is None:
        return []
    diagnosis = report.agreement.diagnosis
    findings = (diagnosis.labels(), diagnosis.confusions(), diagnosis.annotators())
    return [*_main_blocks(report.agreement), *(b for found in findings for b in found.blocks())]


def _gold(report: TaskReport) -> list[Block]:
    return _main_blocks(report.gold)


def _scores(report: TaskReport) -> list[Block]:
    if not report.runs:
        return []
    kept = Paragraph("These are the scores that were kept, each with its own settings and version.")
    return [*_main_blocks(report.scores), kept, *_main_blocks(RunList(report.runs))]


def _kind_of(task: Task) -> str:
    return f"The task {task.name!r} is of the kind “{kind_named(task.kind).title.lower()}”."


def _campaign_methods(report: CampaignReport) -> Iterator[str]:
    team = report.status
    yield (
        f"The project was run with annotool {__version__} and holds {counted(team.items, 'item')}."
    )
    for sample in report.samples.table():
        yield (
            f"The sample {sample['Name']!r} drew {sample['Items']:,} of {sample['Population']:,} "
            f"items ({sample['Design']})."
        )
    if team.batches:
        batches = "; ".join(
            f"{batch.name} ({batch.purpose.replace('_', '-')}, "
            f"{counted(batch.item_count, 'item')}, {counted(batch.annotators, 'annotator')})"
            for batch in team.batches
        )
        yield f"Work was handed out in {counted(len(team.batches), 'batch', 'batches')}: {batches}."
    if report.excluded:
        reasons = "; ".join(dict.fromkeys(filter(None, report.excluded.values())))
        who = counted(len(report.excluded), "annotator")
        yield f"The work of {who} was excluded{f' ({reasons})' if reasons else ''}."


def _task_methods(report: TaskReport) -> Iterator[str]:
    task = report.task
    yield _kind_of(task)
    if offered := [label.name for label in task.labels if not label.retired]:
        yield f"Its labels are {listed(offered, 20)}."
    if retired := [label.name for label in task.labels if label.retired]:
        yield f"Retired during the work: {listed(retired, 20)}."
    if task.guidelines_revision > 1:
        yield f"The guidelines went through {task.guidelines_revision} revisions."
    if report.agreement:
        yield report.agreement.methods
    if report.gold:
        yield from _gold_methods(report.gold)
    if report.scores:
        yield report.scores.methods


def _gold_methods(gold: GoldSummary) -> Iterator[str]:
    assert gold.version is not None
    counts = gold.counts
    bases = "; ".join(
        f"{REASONS[basis].lower()}: {gold.basis[basis.word]:,}"
        for basis in REASONS
        if basis.word in gold.basis
    )
    yield (
        f"The gold standard {gold.version.name!r} (SHA-256 {gold.version.hash}) has "
        f"{counted(counts['gold'], 'gold item')} and {counted(counts['gray'], 'gray item')}. "
        f"Its rule was “{rule_in_words(gold.version.rule)}”. {RULE_PHRASES[gold.rule.name]}. "
        f"The items stand as follows ({bases})."
    )
    yield gold.audit.summary if gold.audit else NOT_AUDITED
