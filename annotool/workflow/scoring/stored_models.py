"""A project's models as systems, and gold that was made with a system's own suggestions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from annotool.formats.predictions.base import Predictions
from annotool.kinds.measures import title_of
from annotool.kinds.scoring import Outputs, Scores
from annotool.model.arrays import MISSING, IntArray
from annotool.model.items import Items
from annotool.model.messages import Notice, counted
from annotool.model.models import ModelAnswers
from annotool.reports.content import content_text
from annotool.storage import predictions, suggestions, tasks
from annotool.storage.database import Database
from annotool.workflow.scoring.inputs import Sides
from annotool.workflow.scoring.joining import joined
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.scorecard import SystemScore

# Under any name, a system is the one that suggested if this share of its outputs are the same.
_SAME_SYSTEM = 0.98


def with_models(database: Database, reference: Reference, systems: Sequence[Any]) -> list[Any]:
    """The systems, with a model's predictions in place of each name that is no file's."""
    with database.read() as tx:
        stored = tasks.read(tx, reference.version.info.task if reference.version else None)
        uids = {model.name: model.uid for model in predictions.read_all(tx, stored)}
        named = {
            name: predictions.read(tx, stored, uids[name])
            for name in systems
            if isinstance(name, str) and name in uids and not Path(name).is_file()
        }
    # The version may be from before a label was renamed.
    then = {stored.former_names.get(name, name): name for name in reference.task.label_names}
    called = {name: then.get(name, name) for name in stored.label_names.values()}

    def as_system(predicted: ModelAnswers) -> Predictions:
        rows = np.flatnonzero(predicted.value[: len(reference.items)] != MISSING)
        own = predicted.take(rows)
        scores = None if own.scores is None else Scores([called[n] for n in own.labels], own.scores)
        outputs = Outputs([stored.kind.relabel(v, called) for v in own.values], own.value, scores)
        chosen = Items([reference.items.ids[row] for row in rows.tolist()])
        return Predictions(own.name, "run", outputs, chosen, has_ids=True, verbatim=True)

    return [as_system(named[s]) if isinstance(s, str) and s in named else s for s in systems]


def with_blind_scores(
    database: Database, result: ScoreResult, sides: Sides, plan: Plan
) -> ScoreResult:
    """Gold leans toward the suggestions that its annotators saw, which flatters their source."""
    reference = sides.reference
    assert reference.version is not None
    with database.read() as tx:
        stored = tasks.read(tx, reference.version.info.task)
        assisted = suggestions.assisted_items(tx, stored, reference.version.info.frozen_at)
        known = predictions.names_by_uid(tx)
        sets = {u: predictions.read(tx, stored, u, current=False) for u in assisted if u in known}
    systems, notices = list(result.systems), []
    for place, (system, rows) in enumerate(zip(result.systems, sides.systems, strict=True)):
        names = {
            own.name
            for own in sets.values()
            if own.name in (system.name, rows.source) or _is_same(own, rows, sides)
        }
        seen = [assisted[uid] for uid, own in sets.items() if own.name in names]
        tainted = np.isin(reference.scored, np.concatenate(seen) if seen else [])
        if tainted.any():
            blind = np.flatnonzero(~tainted)
            if len(blind) > 1 and not sides.kind.scoring.by_query:
                systems[place] = system = _on_blind_part(system, blind, result.headline[0], plan)
            notices.append(_warning(system, int(tainted.sum()), len(blind), result.headline[0]))
    # First, as the window shows only one notice until it is asked for more.
    return replace(result, systems=systems, notices=[*notices, *result.notices])


def _is_same(suggested: ModelAnswers, rows: Predictions, sides: Sides) -> bool:
    if rows.outputs.columnar or sides.kind.scoring.by_query:
        return False
    outputs = joined(sides.reference, rows, sides.kind).outputs
    theirs = Outputs(suggested.values, suggested.value[: len(outputs)]).cells()
    same = [
        a == b
        for a, b in zip(outputs.cells(), theirs, strict=True)
        if a is not None and b is not None
    ]
    return bool(same) and sum(same) >= _SAME_SYSTEM * len(same)


def _on_blind_part(system: SystemScore, rows: IntArray, measure: str, plan: Plan) -> SystemScore:
    if measure not in system.comparison.measures:
        return system
    statistics = system.comparison.statistics_of(rows, measure)
    return replace(system, blind={measure: plan.estimate(statistics, measure)})


def _warning(system: SystemScore, assisted: int, blind: int, measure: str) -> Notice:
    common = {"name": system.name, "items": counted(assisted, "gold item")}
    if system.blind is None:
        return Notice(
            "gold_assisted",
            "Annotators saw the suggestions of {name} on {items}, which flatters its scores.",
            **common,
        )
    return Notice(
        "gold_assisted",
        "Annotators saw the suggestions of {name} on {items}, which flatters its scores. "
        "{measure} on the other {blind:,}: {figure}.",
        **common,
        measure=title_of(measure),
        blind=blind,
        figure=content_text(system.blind[measure]),
    )
