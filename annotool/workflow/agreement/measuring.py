"""From a source of answers to an `AgreementResult`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from math import ceil, inf
from os import PathLike
from typing import Any, Unpack

import numpy as np

from annotool.formats.options import ReadKeywords
from annotool.kinds import study_of
from annotool.kinds.agreement import Study
from annotool.kinds.consensus import disputed_items
from annotool.model import eligibility
from annotool.model.agreement_settings import WANTED_WIDTH, AgreementSettings
from annotool.model.answers import Answers
from annotool.model.defaults import SEED
from annotool.model.deferred import Deferred
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.model.sample import Weighting
from annotool.model.selection import Selection
from annotool.reports.content import content_text
from annotool.stats.agreement.ratings import answers_per_item
from annotool.stats.item_statistics import ItemDesign
from annotool.stats.threads import in_threads
from annotool.workflow.agreement import context, parts
from annotool.workflow.agreement.breakdowns import intra_annotator
from annotool.workflow.agreement.diagnosis import Diagnosis
from annotool.workflow.agreement.preferences import preferences_of
from annotool.workflow.agreement.result import AgreementResult, Description, Grouping, Within
from annotool.workflow.agreement.warnings import RATIOS, warnings_for
from annotool.workflow.sources import load_answers

# How the names start of the measures that do not ask who gave which answer.
_ANONYMOUS = ("percent_agreement", "fleiss_kappa", "brennan_prediger", "gwet_", "alpha", "icc1")

_FEW_UNITS = 30


def agree(
    data: Any,
    kind: str | None = None,
    level: str | None = None,
    measures: str | Sequence[str] | None = None,
    intervals: bool = True,
    *,
    task: str | None = None,
    distances: str | PathLike[str] | Mapping[tuple[Any, Any], float] | None = None,
    by: str | Sequence[str] = (),
    group: str | None = None,
    weighted: bool = True,
    count_singles: bool = False,
    gold: Any = None,
    width: float = WANTED_WIDTH,
    gamma_alpha: float = 1.0,
    gamma_beta: float = 1.0,
    gamma_samples: int | None = None,
    seed: int = SEED,
    details: bool = False,
    progress: Progress = silent,
    **reading: Unpack[ReadKeywords],
) -> AgreementResult:
    """Measure how well annotators agree, on the answers that they gave independently.

    Args:
        data: A project, one or more paths, a pandas or polars frame, or an array with one row
            per item and one column per annotator.
        kind: The kind of task, such as "category" or "spans". By default it is recognised.
        level: The scale for alpha: "nominal", "ordinal", "interval" or "ratio".
        measures: The measures' names, or "all". By default, those that fit the task.
        intervals: Whether to give each measure its 95% interval.
        task: The task to measure, where there are several.
        distances: Your own distances in place of a level: by pair of labels, or a file with rows
            of label, label and distance.
        by: Item fields to break the headline measure down by. "batch" compares the batches.
        group: The item field that says which items belong together, such as a document's
            sentences. Intervals then resample whole groups. By default, the field that the last
            gold version's splits keep together, or one that is plainly named so, such as `doc_id`
            or `speaker`; "none" resamples single items.
        weighted: Whether items that a project's samples drew with unequal chances are weighted
            to stand for the population.
        count_singles: Whether items with one answer count in the chance term of Fleiss' kappa
            and its relatives, as in Gwet's published values.
        gold: A file or frame of gold values to compare each annotator with. By default, the
            project's gold.
        width: The result says how many more items an interval of this width needs.
        gamma_alpha: Gamma's weight for the position of a span.
        gamma_beta: Gamma's weight for the label of a span.
        gamma_samples: How many shifted copies give gamma its chance level. Up to 30 by default.
        seed: The seed of all resampling.
        details: Whether the JSON holds the whole diagnosis. Either way, `result.diagnosis` works
            each part out when you ask for it.
        progress: Called now and then with the stage, the work done and the total.
        **reading: How to read files, such as `labels` or `item_column`.

    Raises:
        InputError: If the data cannot be read, or an option does not fit the task.

    >>> agree([["x", "x"], ["x", "y"], ["y", "y"], ["y", "y"]]).measures["cohen_kappa"].value
    0.5
    """
    if not 0 < width < inf:
        raise InputError(
            "bad_width",
            "The wanted width of the interval must be above 0, not {width}.",
            width=width,
        )
    settings = AgreementSettings(
        level=level,
        measures=_names(measures) or None,
        count_singles=count_singles,
        intervals=intervals,
        seed=seed,
        gamma_alpha=gamma_alpha,
        gamma_beta=gamma_beta,
        gamma_samples=gamma_samples,
    )
    loaded = load_answers(
        data, task=task, kind=kind, level=level, needs_overlap=True, progress=progress, **reading
    )
    answers = loaded.answers
    if distances is not None:
        settings = replace(settings, distances=context.distances_of(distances, answers))
    first = eligibility.independent(answers)
    groups = context.groups_of(loaded, group, first)
    sampling = context.weighting_of(loaded, first) if weighted else Weighting()
    design = ItemDesign(sampling.weights, groups and groups.group)
    study = study_of(first, settings).under(design)
    study.progress = progress = stages = _HeadlineProgress(progress)
    names = _chosen(study)
    dated_votes = Deferred(partial(context.dated, loaded, study.votes))
    fields = context.fields_named(dated_votes, answers.items, _names(by))
    found, offered = _measure(study, names, progress, stages.show)
    headline = min(names, key=lambda name: (name != study.headline, found[name].value is None))

    project_gold = context.project_gold(loaded)
    gray = context.gray_items(project_gold, study.votes)
    clear = study.on(study.votes.where(~np.isin(study.votes.item, gray))) if len(gray) else study
    clear.progress = progress
    truth = (
        context.gold_of(project_gold) if gold is None else context.gold_in(gold, answers, progress)
    )
    notices = [*loaded.notices, *warnings_for(study, found, headline), *study.remarks(found)]
    preferences = preferences_of(study)
    notices += preferences.notices() if preferences else ()
    without_gray = _measure(clear, names, progress)[0] if len(gray) else None
    shared = Deferred(partial(parts.shared, first))
    grouping = groups and Grouping(groups.field, groups.count(shared()))
    within = _within(study, headline, grouping, len(shared())) if intervals else None
    by_item = replace(found[headline], n=len(shared())) if study.unit else found[headline]
    # The result outlives this call, and whoever watched it.
    study.progress = silent
    return AgreementResult(
        task=answers.task.name,
        kind=answers.task.kind,
        understood="" if loaded.database else loaded.understood,
        counts=_counts(study),
        measures=found,
        headline=headline,
        notices=notices,
        settings=settings,
        offered=offered,
        wanted_width=width,
        items_needed=None if within else _items_needed(by_item, width),
        unit=study.unit,
        left_out=eligibility.left_out_of_agreement(answers),
        after_feedback=_after_feedback(study, answers, names, progress),
        groups=grouping,
        within=within,
        sampling=sampling.description or None,
        weighted=sampling.weights is not None,
        pooled_pairs=any(name.endswith(RATIOS) for name in names) and study.pools_pairs,
        level_in_doubt=study.level_in_doubt,
        gray_items=len(gray),
        without_gray=without_gray,
        preferences=preferences,
        intra_annotator=intra_annotator(answers, settings, design, progress),
        diagnosis=Diagnosis(
            study,
            headline,
            answers=answers,
            dated_votes=dated_votes,
            fields=fields,
            gold=truth,
        ),
        by=fields,
        shared=Selection("Items with two or more answers", partial(parts.shared, study.votes)),
        disputed=Selection("Items whose answers differ", partial(disputed_items, study.votes)),
        not_gray=Selection("Disputes outside the gray zone", partial(disputed_items, clear.votes)),
        details=details,
    )


class _HeadlineProgress:
    """Puts the headline figure before each stage once it is known, as the rest may take long."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._figure = progress, ""

    def show(self, title: str, found: Estimate) -> None:
        if found.value is not None:
            self._figure = f"{title}: {content_text(found)}. "

    def __call__(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._progress(self._figure + stage, done, total)


def _names(given: str | Sequence[str] | None) -> list[str]:
    names = given.split(",") if isinstance(given, str) else given or ()
    return list(dict.fromkeys(filter(None, map(str.strip, names))))


def _chosen(study: Study) -> list[str]:
    wanted, offered = study.settings.measures, list(study.measures())
    if study.votes.anonymous:
        needy = [name for name in offered if not name.startswith(_ANONYMOUS)]
        offered = [name for name in offered if name not in needy]
        named = [name for name in wanted or () if name in needy]
        if named or not offered:
            raise InputError(
                "needs_annotators",
                "The votes do not say who gave them, and that is needed for {measures}.",
                measures=listed(named or needy),
            )
    if wanted is None:
        return [name for name in study.defaults() if name in offered]
    if unknown := [name for name in wanted if name not in (*offered, "all")]:
        raise InputError(
            "unknown_measure",
            "A {kind} task has no measure {unknown}. Choose from {offered}, or 'all'.",
            kind=study.votes.task.kind,
            unknown=listed(unknown),
            offered=listed(offered, most=30),
        )
    return list(offered if "all" in wanted else wanted)


def _measure(
    study: Study,
    names: Sequence[str],
    progress: Progress,
    on_headline: Callable[[str, Estimate], None] | None = None,
) -> tuple[dict[str, Estimate], dict[str, Description]]:
    measures, settings = study.measures(), study.settings
    threads = parts.threads_for(study, names)
    # The caller's `progress` is called only from the caller's thread.
    inner = progress if threads == 1 else silent

    def estimate(name: str) -> tuple[Estimate, str | None]:
        return measures[name].estimate(
            intervals=settings.intervals, seed=settings.seed, progress=inner
        )

    found, methods = {}, {}
    headline_first = sorted(names, key=lambda name: name != study.headline)
    with closing(in_threads(estimate, headline_first, threads)) as estimates:
        for done, name in enumerate(headline_first):
            progress(f"Measuring {measures[name].title}", done, len(names))
            found[name], methods[name] = next(estimates)
            if on_headline and name == study.headline:
                on_headline(measures[name].title, found[name])
    return {name: found[name] for name in names}, {
        name: Description(measure.title, measure.variant, methods.get(name))
        for name, measure in measures.items()
    }


def _after_feedback(
    study: Study, answers: Answers, names: Sequence[str], progress: Progress
) -> dict[str, Estimate] | None:
    if (votes := eligibility.revised(answers)) is None:
        return None
    later = study_of(votes, study.settings).under(study.design)
    return _measure(later, [name for name in names if name in later.measures()], progress)[0]


def _within(study: Study, measure: str, groups: Grouping | None, items: int) -> Within | None:
    """A few documents say little about other documents, but may say much about themselves."""
    units = groups.groups if groups else items
    if not 0 < units < _FEW_UNITS:
        return None
    if measure == study.headline and (blocks := study.in_blocks()):
        part, resampled = blocks, "blocks of text"
    elif 1 < units < items:
        part, resampled = study.under(ItemDesign(study.design.weights)), "items"
    else:
        return None
    found = parts.estimates_of(part, {measure: part.measures()[measure]})[measure]
    return None if found.low is None else Within(found, units, resampled)


def _counts(study: Study) -> dict[str, int]:
    answers = answers_per_item(study.votes.item)
    return {
        "items": int(np.count_nonzero(answers)),
        "annotators": len(study.team),
        "answers": len(study.votes),
        "shared_items": int(np.count_nonzero(answers > 1)),
    }


def _items_needed(found: Estimate, width: float) -> int | None:
    """An interval narrows with the square root of the number of items."""
    if found.low is None or found.high is None or found.n is None:
        return None
    return max(0, ceil(found.n * ((found.high - found.low) / width) ** 2) - found.n)
