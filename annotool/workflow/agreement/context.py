"""What agreement draws on besides the answers: gold, the gray zone, fields and distances."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.distances import read_distances
from annotool.formats.spelling import spelling_key, unify
from annotool.kinds import kind_named
from annotool.kinds.cells import label_name
from annotool.model import eligibility
from annotool.model.agreement_settings import BATCH
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Rule, Standing, Status
from annotool.model.items import Items
from annotool.model.progress import Progress
from annotool.model.sample import Weighting
from annotool.model.values import Value
from annotool.workflow.agreement import parts
from annotool.workflow.item_fields import field_named
from annotool.workflow.item_groups import ItemGroups, find_groups
from annotool.workflow.sources import Loaded, load_answers

_BY_DISAGREEMENT = (Basis.LOW_AGREEMENT, Basis.HIGH_ENTROPY, Basis.LOW_CONFIDENCE)


@dataclass(frozen=True)
class GoldValues:
    """One row per item that has a gold value."""

    item: IntArray
    values: Sequence[Value]
    value: IntArray
    # The rule that gives the other items their gold, which is run without each annotator's vote.
    rule: Rule | None = None
    # The items that the lead has put in the gray zone.
    gray: Sequence[int] = ()


class ProjectGold(NamedTuple):
    standing: Standing
    # That of the last build, if there was one.
    rule: Rule | None


def project_gold(loaded: Loaded) -> ProjectGold | None:
    if loaded.database is None:
        return None
    from annotool.storage import gold_builds, tasks

    with loaded.database.read() as tx:
        stored = tasks.read(tx, loaded.answers.task.name)
        build = gold_builds.last(tx, stored)
        return ProjectGold(gold_builds.current_standing(tx, stored), build and build.rule)


def groups_of(loaded: Loaded, field: str | None, votes: Answers) -> ItemGroups | None:
    """By `field`, or else as declared or plainly named. None if one holds all that is compared."""
    groups = find_groups(loaded.answers.items, field or _declared_group(loaded))
    if field and groups and not groups.group.any():
        raise InputError(
            "one_group",
            "All the items have the same {name!r}. Intervals need several groups.",
            name=groups.field,
        )
    return groups if groups and groups.count(parts.shared(votes)) > 1 else None


def _declared_group(loaded: Loaded) -> str | None:
    """The field that the splits of the last gold version keep together."""
    if loaded.database is None:
        return None
    from annotool.storage import gold_versions

    database, task = loaded.database, loaded.answers.task.name
    with database.read() as tx:
        split = [info for info in gold_versions.infos(tx, task) if info.split]
    plan = gold_versions.split_plan(database, split[-1]) if split else None
    return plan.group if plan and plan.group in loaded.answers.items.fields else None


def weighting_of(loaded: Loaded, votes: Answers) -> Weighting:
    """How the items were sampled. Files do not say."""
    if loaded.database is None or not len(votes):
        return Weighting()
    from annotool.workflow.item_weights import item_weights

    # Only the items that were answered twice enter a figure, so they stand for the rest.
    return item_weights(loaded.database, parts.shared(votes))


def dated(loaded: Loaded, votes: Answers) -> Answers:
    """The votes with their times, which a project's snapshot leaves out to load faster."""
    if loaded.database is None:
        return votes
    from annotool.storage.snapshot import with_times

    return with_times(loaded.database, votes)


def gray_items(gold: ProjectGold | None, votes: Answers) -> IntArray:
    """The gray items with a vote. None of them if disagreement made any gray.

    Without the items that annotators disagree on, even coin flips agree perfectly.
    """
    nothing = np.empty(0, int)
    if gold is None or not len(gray := np.flatnonzero(gold.standing.has(Status.GRAY))):
        return nothing
    gray = gray[np.isin(gray, votes.item, kind="table")]
    basis = gold.standing.basis[gray]
    if np.isin(basis, _BY_DISAGREEMENT).any():
        return nothing
    # The lead sees the votes before marking an item gray, and an unsure annotator does not.
    by_hand = gray[basis != Basis.UNSURE]
    return nothing if eligibility.chosen_by_disagreement(votes, by_hand) else gray


def gold_of(gold: ProjectGold | None) -> GoldValues | None:
    """The values that a person decided or imported, and the rule for the other items."""
    if gold is None or not gold.standing.has(Status.GOLD).any():
        return None
    standing = gold.standing
    item = np.flatnonzero(np.isin(standing.basis, [Basis.DECIDED, Basis.IMPORTED]))
    # Decisions fall on the disputed items, so they are no gold to compare with on their own.
    only_imported = (standing.basis[standing.has(Status.GOLD)] == Basis.IMPORTED).all()
    rule = None if only_imported else gold.rule or Rule()
    gray = np.flatnonzero(standing.has(Status.GRAY) & (standing.ruling != MISSING)).tolist()
    # The build's values are decoded on first use, which most reports can do without.
    values, value = in_use(standing.values, standing.value[item]) if len(item) else ([], item)
    return GoldValues(item, values, value, rule, gray)


def gold_in(source: Any, answers: Answers, progress: Progress) -> GoldValues:
    """From a file or a frame, joined to the answers by item id."""
    task = answers.task
    labels = task.label_names if task.declared and task.labels else None
    loaded = load_answers(source, as_="gold", kind=task.kind, labels=labels, progress=progress)
    gold = loaded.answers.votes()
    index = {key: n for n, key in enumerate(answers.items.ids)}
    item = np.array([index.get(key, -1) for key in gold.items.ids], dtype=int)[gold.item]
    if not (item >= 0).any():
        raise InputError(
            "no_common_items", "The gold values and the answers have no item id in common."
        )
    values = _respelled(gold, task.label_names)
    return GoldValues(item[item >= 0], values, gold.value[item >= 0])


def _respelled(gold: Answers, known: Sequence[str]) -> list[Value]:
    names, kind = unify(gold.task.label_names, known), kind_named(gold.task.kind)
    return [kind.relabel(value, names) for value in gold.values]


def fields_named(votes: Callable[[], Answers], items: Items, wanted: Sequence[str]) -> list[str]:
    """The fields as the items spell them. "batch" needs no field where work was handed out."""
    if BATCH in wanted and votes().batch is not None:
        return [name if name == BATCH else field_named(items, name) for name in wanted]
    if BATCH in wanted and BATCH not in map(spelling_key, items.fields):
        raise InputError(
            "no_batches",
            "These answers were not handed out in batches, and the items have no field {name!r}.",
            name=BATCH,
        )
    return [field_named(items, name) for name in wanted]


def distances_of(
    given: str | PathLike[str] | Mapping[tuple[Any, Any], float], answers: Answers
) -> dict[tuple[str, str], float]:
    """By pair of labels, spelled as the task spells them."""
    distances = given if isinstance(given, Mapping) else read_distances(given)
    pairs = {(label_name(a), label_name(b)): float(far) for (a, b), far in distances.items()}
    name = unify([label for pair in pairs for label in pair], answers.task.label_names)
    return {(name[one], name[other]): distance for (one, other), distance in pairs.items()}
