"""From a source of answers to an `AgreementResult`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil, inf
from os import PathLike
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.kinds.agreement import Study, study_of
from annotool.model.agreement_settings import WANTED_WIDTH, Settings
from annotool.model.answers import Answers
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.model.selection import Selection
from annotool.workflow.agreement import context, parts
from annotool.workflow.agreement.breakdowns import intra_annotator
from annotool.workflow.agreement.result import AgreementResult, Description, Diagnosis, Findings
from annotool.workflow.agreement.warnings import surprises
from annotool.workflow.sources import load_answers

if TYPE_CHECKING:
    from annotool.workflow.agreement.context import GoldValues
    from annotool.workflow.sources import Loaded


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
    gold: Any = None,
    width: float = WANTED_WIDTH,
    gamma_alpha: float = 1.0,
    gamma_beta: float = 1.0,
    gamma_samples: int | None = None,
    seed: int = SEED,
    details: bool = False,
    progress: Progress = silent,
    **reading: Any,
) -> AgreementResult:
    """Measure how well annotators agree.

    `data` is a project, one or more paths, a pandas or polars frame, or an items-by-annotators
    array. `level` is nominal, ordinal, interval or ratio; `distances` gives your own instead, by
    pair of labels or as a table. `by` names item fields to break the headline down by, `gold` is
    a file to hold each annotator against, and `width` is the wanted width of the interval. The
    diagnosis is worked out when it is looked at; with `details` it is part of the JSON too.

    >>> agree([["x", "x"], ["x", "y"], ["y", "y"], ["y", "y"]]).measures["cohen_kappa"].value
    0.5
    """
    if not 0 < width < inf:
        raise InputError(f"The wanted width of the interval must be above 0, not {width}.")
    settings = Settings(
        level=level,
        measures=_names(measures) or None,
        intervals=intervals,
        seed=seed,
        gamma_alpha=gamma_alpha,
        gamma_beta=gamma_beta,
        gamma_samples=gamma_samples,
    )
    loaded = load_answers(data, task=task, kind=kind, level=level, progress=progress, **reading)
    answers = loaded.answers
    if distances is not None:
        settings = replace(settings, distances=context.distances_of(distances, answers))
    study = study_of(answers, settings)
    study.progress = progress
    names = _chosen(study)
    found, offered = _measure(study, names, progress)
    headline = min(names, key=lambda name: (name != study.headline, found[name].value is None))

    standing = context.standing_of(loaded)
    gray = context.gray_items(standing, study.votes)
    clear = study.on(study.votes.where(~np.isin(study.votes.item, gray))) if len(gray) else study
    clear.progress = progress
    fields = context.fields_named(answers.items, _names(by))
    truth = context.gold_of(standing) if gold is None else context.gold_in(gold, answers, progress)
    return AgreementResult(
        task=answers.task.name,
        kind=answers.task.kind,
        understood="" if loaded.project else loaded.understood,
        counts=_counts(study),
        measures=found,
        headline=headline,
        notices=[*loaded.notices, *surprises(study, found, headline), *study.remarks(found)],
        settings=settings,
        offered=offered,
        wanted_width=width,
        items_needed=_items_needed(found[headline], width),
        gray_items=len(gray),
        without_gray=_measure(clear, names, progress)[0] if len(gray) else None,
        intra_annotator=intra_annotator(answers, settings, progress),
        diagnosis=diagnose(loaded, study, headline, fields, truth),
        by=fields,
        shared=Selection("Items with two or more answers", lambda: parts.shared(study.votes)),
        disputed=parts.disputes("Items whose answers differ", lambda: study.votes),
        not_gray=parts.disputes("Disputes outside the gray zone", lambda: clear.votes),
        details=details,
    )


def headline_figures(answers: Answers) -> dict[str, Estimate]:
    """The main measures that are quick to find, by title and without intervals."""
    study = study_of(answers, Settings(intervals=False))
    names = [name for name in study.defaults() if name in (study.headline, "percent_agreement")]
    found, offered = _measure(study, names, silent)
    return {offered[name].title: estimate for name, estimate in found.items()}


def _names(given: str | Sequence[str] | None) -> list[str]:
    names = given.split(",") if isinstance(given, str) else given or ()
    return list(dict.fromkeys(filter(None, map(str.strip, names))))


def _chosen(study: Study) -> list[str]:
    wanted, offered = study.settings.measures, study.measures()
    if wanted is None:
        return study.defaults()
    if unknown := [name for name in wanted if name not in (*offered, "all")]:
        raise InputError(
            f"A {study.votes.task.kind} task has no measure {listed(unknown)}. "
            f"Choose from {listed(offered, most=30)}, or 'all'."
        )
    return list(offered if "all" in wanted else wanted)


def _measure(
    study: Study, names: Sequence[str], progress: Progress
) -> tuple[dict[str, Estimate], dict[str, Description]]:
    measures, settings = study.measures(), study.settings
    found, methods = {}, {}
    for done, name in enumerate(names):
        progress(f"Measuring {measures[name].title}", done, len(names))
        found[name], methods[name] = measures[name].estimate(
            intervals=settings.intervals, seed=settings.seed, progress=progress
        )
    return found, {
        name: Description(measure.title, measure.variant, methods.get(name))
        for name, measure in measures.items()
    }


def _counts(study: Study) -> dict[str, int]:
    item, _, _, weights = study.ratings.profiles
    return {
        "items": int(weights.sum()),
        "annotators": len(study.team),
        "answers": len(study.votes),
        "shared_items": int(weights[np.bincount(item, minlength=len(weights)) > 1].sum()),
    }


def _items_needed(found: Estimate, width: float) -> int | None:
    """An interval narrows with the square root of the number of items."""
    if found.low is None or found.high is None or found.n is None:
        return None
    return max(0, ceil(found.n * ((found.high - found.low) / width) ** 2) - found.n)


class _Once:
    """A tab and a report that is being saved may ask at the same time, from two threads."""

    def __init__(self, study: Study, find: Callable[[Progress], Findings]) -> None:
        self._study, self._find = study, find
        self._found: Findings | None = None
        self._lock = Lock()

    def __call__(self, progress: Progress = silent) -> Findings:
        with self._lock:
            if self._found is None:
                self._found = self._find(progress)
                self._study.make_room()
            return self._found


def diagnose(
    loaded: Loaded, study: Study, headline: str, fields: Sequence[str], gold: GoldValues | None
) -> Diagnosis:
    # Gamma would have to align every part anew.
    measure = study.headline if headline == "gamma" else headline

    def labels(progress: Progress) -> Findings:
        from annotool.workflow.agreement.labels import by_label

        return by_label(study, progress)

    def confusions(progress: Progress) -> Findings:
        from annotool.workflow.agreement.labels import confusions

        return confusions(study, measure, progress)

    def annotators(progress: Progress) -> Findings:
        from annotool.workflow.agreement.annotators import by_annotator

        return by_annotator(study, measure, loaded.answers, gold, progress)

    def pairs(progress: Progress) -> Findings:
        from annotool.workflow.agreement.annotators import by_pair

        return by_pair(study, progress)

    def by_field(progress: Progress) -> Findings:
        from annotool.workflow.agreement.breakdowns import by_field

        return by_field(study, headline if fields else measure, fields, progress)

    def time(progress: Progress) -> Findings:
        from annotool.workflow.agreement.breakdowns import over_time

        return over_time(loaded, study, measure, progress)

    sides = labels, confusions, annotators, pairs, by_field, time
    return Diagnosis(*(_Once(study, side) for side in sides))
