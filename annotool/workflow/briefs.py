"""What the window's pages ask of a result that stays in the worker.

These functions run there, and return small values. The window imports this module only to name
them, so it loads no statistics.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack

from annotool.formats.options import FileKeywords, ReadKeywords
from annotool.model.collocation import Collocations, Context, PairQuery
from annotool.model.items import Item, Items
from annotool.model.progress import Progress
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.workflow.project import Project

if TYPE_CHECKING:
    from annotool.reports.result import Result
    from annotool.workflow.agreement.result import AgreementResult
    from annotool.workflow.corpus.result import CorpusResult
    from annotool.workflow.gold.adjudication import Review
    from annotool.workflow.planning.learning import Learnt
    from annotool.workflow.planning.result import BatchPlan
    from annotool.workflow.sampling.request import FieldChoices
    from annotool.workflow.sampling.result import SampleResult
    from annotool.workflow.scoring.result import ScoreResult

T = TypeVar("T")


class AgreementBrief(NamedTuple):
    task: str
    kind: str
    # Of every measure that the task has, by name.
    titles: dict[str, str]
    shown: list[str]
    compares_anything: bool


def agreement_brief(result: AgreementResult) -> AgreementBrief:
    titles = {name: measure.title for name, measure in result.offered.items()}
    compares = bool(result.counts["shared_items"]) or result.intra_annotator is not None
    return AgreementBrief(result.task, result.kind, titles, result.shown, compares)


class ScoreBrief(NamedTuple):
    task: Task
    systems: list[str]
    # The best system's measures, and the one that ranks the systems.
    measures: list[str]
    ranked_by: str
    is_gold_version: bool
    has_splits: bool
    split: str | None


class Output(NamedTuple):
    """What one system gave for one item."""

    system: str
    differs: bool
    # The gold's value and the system's. Where they have no view of their own, `alignment` does.
    values: tuple[Value | None, Value | None] | None
    alignment: str


def score_files(_: Project, *, files: Sequence[Path], **options: Any) -> ScoreResult:
    from annotool.workflow.scoring import score

    return score(*files, **options)


def add_runs(project: Project, *, files: Sequence[Path], **options: Any) -> None:
    project.score(*files, **options)


def score_brief(result: ScoreResult) -> ScoreBrief:
    return ScoreBrief(
        result.analysis.task,
        [system.name for system in result.systems],
        list(result.ranked[0].measures),
        result.headline[0],
        result.gold.version is not None,
        result.gold.has_splits,
        result.gold.split,
    )


def scored_items(result: ScoreResult) -> Items:
    return result.analysis.all_items


def outputs_for(result: ScoreResult, item: Item) -> list[Output]:
    """The best system first."""
    from annotool.workflow.scoring.report import marked

    row, outputs = result.analysis.row_of(item), []
    for system in result.ranked:
        values = system.comparison.shown(row)
        alignment = marked(system.comparison.alignment(row, item)) if values is None else ""
        outputs.append(Output(system.name, bool(system.losses[row]), values, alignment))
    return outputs


def describe_corpus(
    project: Project,
    *,
    files: Sequence[Path],
    task: str | None,
    progress: Progress,
    **reading: Unpack[ReadKeywords],
) -> CorpusResult:
    """The files' texts, or else the project's."""
    from annotool.workflow.corpus import describe, load_corpus

    if files:
        corpus = load_corpus(*files, progress=progress, **reading)
    else:
        corpus = load_corpus(project, task=task, progress=progress)
    return describe(corpus, PairQuery(), progress)


def is_tagged(result: CorpusResult) -> bool:
    return result.corpus.tags is not None


def corpus_items(result: CorpusResult) -> Items:
    return result.corpus.items


def collocations(result: CorpusResult, query: PairQuery) -> Collocations:
    return result.corpus.collocations(query)


def contexts(result: CorpusResult, query: PairQuery, words: tuple[str, str]) -> list[Context]:
    return result.corpus.contexts(query, *words)


def sample_fields(
    project: Project, *, file: Path | None, progress: Progress, **reading: Unpack[FileKeywords]
) -> FieldChoices:
    from annotool.workflow.sampling.request import field_choices

    return field_choices(file or project, progress, **reading)


def preview_sample(project: Project, *, file: Path | None, **options: Any) -> SampleResult:
    """Drawn from the file, or else from the project, and not kept."""
    from annotool.workflow.sampling import sample

    return sample(file or project, into=project if file else None, keep=False, **options)


def drawn_items(result: SampleResult) -> Items:
    return Items.of(result.items)


def keep_sample(result: SampleResult, address: str, name: str, is_from_file: bool) -> None:
    new_items = result.records.for_project() if is_from_file else None
    with Project.open(address) as project:
        project.samples.keep(result, name, new_items=new_items)


def export_sample(result: SampleResult, path: Path) -> None:
    result.save(path, force=True)


def review_gold(project: Project, *, task: str, progress: Progress) -> Review:
    from annotool.workflow.gold.adjudication import Review

    return Review(project.database, task, progress)


def plan_batch(project: Project, **options: Any) -> BatchPlan:
    from annotool.workflow.planning import choosing

    return choosing.plan_batch(project, **options)


def hand_out_plan(project: Project, **options: Any) -> BatchPlan:
    from annotool.workflow.planning import choosing

    return choosing.hand_out(project, **options)


def learn(project: Project, **options: Any) -> Learnt:
    from annotool.workflow.planning import learning

    return learning.learn(project, **options)


def on_gold(method: Callable[..., T], project: Project, **options: Any) -> T:
    """Call a method of `Gold`, such as `Gold.freeze`, on the project's."""
    return method(project.gold, **options)


def address_of(project: Project) -> str:
    """What the worker opens. It may hold a password, so never show or store it."""
    backend = project.database.backend
    return str(backend.path or backend.engine.url.render_as_string(hide_password=False))


def on_project(address: str, work: Callable[..., T], progress: Progress) -> T:
    """Open the project, and run `work(project, progress=progress)`."""
    with Project.open(address) as project:
        return work(project, progress=progress)


def import_predictions(project: Project, *, files: Sequence[Path], **options: Any) -> Result:
    return project.models.add(*files, **options)


def score_models(project: Project, *, names: Sequence[str], **options: Any) -> Result:
    return project.score(*names, keep=False, **options)


def suggestion_effect(project: Project, *, task: str | None, progress: Progress) -> Result:
    return project.models.effect(task)
