"""Choosing the items most worth another answer, and handing them out."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Unpack

import numpy as np

from annotool.formats.options import ReadKeywords
from annotool.kinds import kind_named
from annotool.kinds.consensus import Proposals
from annotool.model import eligibility
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.gold import MAJORITY, Rule
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress, silent
from annotool.model.task import clean_name
from annotool.model.typed_text import as_names
from annotool.stats import next_batch
from annotool.stats.next_batch import Reason
from annotool.workflow.locations import using_database
from annotool.workflow.planning.result import BatchPlan, Forecast, Load, Request
from annotool.workflow.planning.state import State, project_among, read_state
from annotool.workflow.text_prior import TEXT_USED, with_text

_CURVE_POINTS = 40


def next_items(
    data: Any, n: int, exclude: Iterable[Any] = (), seed: int = SEED, *, task: str | None = None
) -> list[str]:
    """The ids of the `n` items most worth another answer, best first. See `plan_batch`.

    Args:
        data: A project, plain files, a frame, or an array of items by annotators.
        n: How many items to choose. Fewer come back if there are no more.
        exclude: The ids of items to pass over. An array's rows have the ids "1", "2" and so on.
        seed: Draws the random share, and breaks ties. Keep it from one batch to the next.
        task: The task, where there are several.

    >>> next_items([["a", "a"], ["a", "b"], ["b", "b"], [None, None]], 2)
    ['4', '2']
    """
    return plan_batch(data, n, exclude=exclude, seed=seed, task=task).ids


def plan_batch(
    data: Any,
    n: int,
    *,
    annotators: Sequence[str] | None = None,
    max_load: int | None = None,
    available: Mapping[str, Collection[str]] | None = None,
    exclude: Iterable[Any] = (),
    sample: str | None = None,
    assign: bool = False,
    batch: str | None = None,
    seed: int = SEED,
    task: str | None = None,
    kind: str | None = None,
    level: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[ReadKeywords],
) -> BatchPlan:
    """Choose `n` items for one more answer each, and who should give it.

    First comes a random share, until enough items have two independent answers to measure
    agreement. Then come the items without an answer, and then those on which an answer is expected
    to remove the most doubt. Decided and retired items are passed over.

    Args:
        data: A project, plain files, a frame, or an array of items by annotators.
        n: How many answers to ask for.
        annotators: Who may be asked. Without them, only the items are chosen.
        max_load: The most items of this task that anyone may have to do, with those they have
            already. The most reliable are then filled first. By default, loads are even.
        available: For some item ids, the only annotators who can answer them.
        exclude: The ids of items to pass over.
        sample: Choose only among the items of this kept sample.
        assign: Hand the batch out. It needs a project and `annotators`.
        batch: A name for the hand-out. By default it is numbered.
        seed: Draws the random share, and breaks ties. Keep it from one batch to the next.
        task: The task, where there are several.
        kind: The kind of task, where a file does not settle it.
        level: Any but "nominal" reads a file's labels as ordered.
        progress: Told how far the work is.
        reading: How to read plain files, as for `agree`.
    """
    project = project_among(data)
    _check(n, max_load, annotators, available, assign, batch, sample, project)
    names = _names(annotators, project)
    state = read_state(data, progress, {"task": task, "kind": kind, "level": level, **reading})
    proposals = with_text(state.votes, state.weigh(progress), progress)
    progress("Choosing the items")
    items, reason = _ranked(state, proposals, _scope(state, project, sample), exclude, seed)
    places: IntArray = np.arange(min(n, len(items)))
    takers, loads = None, []
    if names is not None:
        team = _Team(state, proposals, names, available or {})
        places, takers = next_batch.match(
            items, reason, n, team.free, team.reliability, team.load, max_load, seed
        )
        loads = team.loads(takers)
    change = _chances_of_change(proposals, items)
    plan = BatchPlan(
        state.votes.task.name,
        _requests(state, proposals, items[places], reason[places], names, takers),
        loads,
        None if change is None else _forecast(change, reason, places),
        proposals.used_text,
        [*state.notices, *_notices(n, reason[places], proposals, project is None)],
    )
    return hand_out(project, plan, batch) if assign else plan


def hand_out(
    project: Any, plan: BatchPlan, batch: str | None = None, progress: Progress = silent
) -> BatchPlan:
    """Assign exactly what was planned, as one batch that can be undone."""
    from annotool.workflow.team.plan import planning

    progress("Assigning")
    names = list(dict.fromkeys(each.annotator for each in plan.items if each.annotator))
    if not names:
        return plan
    with (
        using_database(project) as database,
        planning(database, names, tasks=plan.task, batch=batch, seed=SEED, preview=False) as step,
    ):
        id_of = dict(zip(names, step.ids.tolist(), strict=True))
        people = np.array([id_of[each.annotator or ""] for each in plan.items])
        items = np.array([each.position for each in plan.items])
        if np.isin(people << 32 | items, step.held.annotator_id << 32 | step.held.item_id).any():
            raise InputError(
                "plan_outdated",
                "Some of these items were given to the same annotators meanwhile. Plan again.",
            )
        for purpose in eligibility.FIRST_PURPOSES:
            rows = np.array([each.purpose == purpose.word for each in plan.items])
            step.hand_out(people[rows], items[rows], purpose)
        made = step.finish()
    return replace(plan, batch=made.batch, notices=[*plan.notices, *made.notices])


def _check(
    n: int,
    max_load: int | None,
    annotators: object,
    available: object,
    assign: bool,
    batch: str | None,
    sample: str | None,
    project: object,
) -> None:
    for count in (n, 0 if max_load is None else max_load):
        if not isinstance(count, Integral) or count < 0:
            raise InputError(
                "bad_count", "A number of items is a whole number, not {count!r}.", count=count
            )
    if project is None and (assign or sample is not None):
        raise InputError(
            "needs_project", "{option.assign} and {option.sample} need a project, not plain files."
        )
    if annotators is None and (assign or max_load is not None or available is not None):
        raise InputError("no_annotators", "Name who may be asked with {option.annotators}.")
    if batch is not None and not assign:
        raise InputError("batch_without_assign", "{option.batch} goes with {option.assign}.")


def _names(annotators: Sequence[str] | None, project: Any) -> list[str] | None:
    if annotators is None:
        return None
    names = list(dict.fromkeys(clean_name(str(name), "annotator") for name in as_names(annotators)))
    if not names:
        raise InputError("no_annotators", "Name at least one annotator to take the items.")
    if project is None:
        return names
    from annotool.storage import annotators as stored
    from annotool.workflow.team.plan import refuse_excluded

    with using_database(project) as database, database.read() as tx:
        names = list(dict.fromkeys(stored.as_known(tx, names)))
        refuse_excluded(tx, names)
    return names


def _scope(state: State, project: Any, sample: str | None) -> BoolArray:
    """The items that the campaign is about."""
    inside = np.full(len(state.answers.items), sample is None)
    if sample is not None:
        from annotool.storage import samples

        with using_database(project) as database, database.read() as tx:
            inside[samples.read(tx, sample).items] = True
    inside[state.retired] = False
    return inside


def _ranked(
    state: State, proposals: Proposals, scope: BoolArray, exclude: Iterable[Any], seed: int
) -> tuple[IntArray, IntArray]:
    def per_item(*columns: IntArray) -> IntArray:
        return np.bincount(np.concatenate(columns), minlength=len(scope))

    votes, askable = state.votes, scope.copy()
    askable[state.decided] = askable[state.indexes_of(exclude)] = False
    awaited = state.open_item[np.isin(state.open_purpose, eligibility.VOTING_PURPOSES)]
    # An assisted answer counts here, as a further one would be assisted too.
    independent = per_item(
        eligibility.independent(state.answers).item,
        votes.item[:0] if votes.assisted is None else votes.item[votes.assisted],
        state.open_item[state.open_purpose == Purpose.INDEPENDENT],
    )
    wanted = next_batch.random_items_wanted(int(scope.sum())) - int((independent[scope] > 1).sum())
    if proposals.beliefs:
        gain = np.sum([belief.gain() for belief in proposals.beliefs], axis=0)
    else:
        # The model doubts a long value even where all agree on it, so the votes have a say too.
        backing = kind_named(votes.task.kind).consensus.vote(votes, Rule(MAJORITY)).confidence
        gain = np.nan_to_num(1 - proposals.confidence * backing)
    asked, waiting = per_item(votes.item, awaited), per_item(awaited) > 0
    return next_batch.ranked(gain, asked, independent, waiting, askable, max(wanted, 0), seed)


class _Team:
    """The people who may be asked, by their positions among `names`."""

    def __init__(
        self,
        state: State,
        proposals: Proposals,
        names: Sequence[str],
        available: Mapping[str, Collection[str]],
    ) -> None:
        answers, self._names = state.answers, names
        self._position = {name: n for n, name in enumerate(names)}
        known = [None] * len(answers.annotators) if answers.anonymous else answers.annotators
        position = np.array([self._position.get(name or "", MISSING) for name in known], np.int64)
        holder = position[np.concatenate([answers.annotator, state.open_annotator])]
        item = np.concatenate([answers.item, state.open_item])[holder != MISSING]
        order = np.argsort(item, kind="stable")
        self._holders = holder[holder != MISSING][order]
        self._start = np.searchsorted(item[order], np.arange(len(answers.items) + 1))
        limited = state.indexes_of(available).tolist()
        self._available = dict(zip(limited, available.values(), strict=True))
        busy = position[state.open_annotator]
        self.load = np.bincount(busy[busy != MISSING], minlength=len(names))
        self.reliability: FloatArray = np.zeros(len(names))
        if proposals.beliefs:
            own = np.mean([belief.reliability() for belief in proposals.beliefs], axis=0)
            ours = position[: len(own)]
            # Someone new is taken to be as good as the rest.
            self.reliability += own.mean()
            self.reliability[ours[ours != MISSING]] = own[ours != MISSING]

    def free(self, item: int) -> IntArray:
        names = self._available.get(item)
        is_free = np.full(len(self._names), names is None)
        if names:
            is_free[[self._position[name] for name in names if name in self._position]] = True
        is_free[self._holders[self._start[item] : self._start[item + 1]]] = False
        return is_free.nonzero()[0]

    def loads(self, takers: IntArray) -> list[Load]:
        added = np.bincount(takers, minlength=len(self._names))
        return list(map(Load, self._names, added.tolist(), (self.load + added).tolist()))


def _chances_of_change(proposals: Proposals, items: IntArray) -> FloatArray | None:
    """That one more answer changes each item's value. It is 0 for an item that has none yet."""
    if not proposals.beliefs:
        return None
    stays = np.prod([1 - belief.change(items) for belief in proposals.beliefs], axis=0)
    return np.where(proposals.value[items] == MISSING, 0, 1 - stays)


def _forecast(change: FloatArray, reason: IntArray, places: IntArray) -> Forecast:
    doubtful = places[reason[places] == Reason.DOUBT]
    answers = np.unique(np.linspace(0, len(change), _CURVE_POINTS + 1).round().astype(int))
    changes = np.append(0, change.cumsum())[answers]
    return Forecast(
        float(change[places].sum()),
        float(change[doubtful].mean()) if len(doubtful) else None,
        list(zip(answers.tolist(), changes.tolist(), strict=True)),
    )


def _requests(
    state: State,
    proposals: Proposals,
    items: IntArray,
    reason: IntArray,
    names: Sequence[str] | None,
    takers: IntArray | None,
) -> list[Request]:
    kind, votes = kind_named(state.votes.task.kind), state.votes
    counts = np.bincount(votes.item, minlength=len(votes.items))
    ids = dict(zip(items.tolist(), (i.id for i in votes.items.take(items.tolist())), strict=True))
    people = [names[n] for n in takers] if names and takers is not None else [None] * len(items)
    requests = []
    for index, why, person in zip(items.tolist(), reason.tolist(), people, strict=True):
        purpose = Purpose.TIE_BREAK if why == Reason.DOUBT else Purpose.INDEPENDENT
        code = int(proposals.value[index])
        value = None if code == MISSING else kind.describe(proposals.values[code])
        about = Reason(why).name.lower(), purpose.word, int(counts[index]), value
        requests.append(Request(ids[index], person, *about, index))
    return requests


def _notices(n: int, reason: IntArray, proposals: Proposals, is_plain: bool) -> list[Notice]:
    notices = [TEXT_USED] if proposals.used_text else []
    if len(reason) < n:
        notices.append(
            Notice(
                "short_batch",
                "Only {items} can be asked for. The others are decided, left out or waiting for an "
                "answer, or nobody who lacks them has room.",
                items=counted(len(reason), "item"),
            )
        )
    if is_plain and (reason == Reason.DOUBT).any():
        notices.append(
            Notice(
                "keep_purposes",
                "Keep each new answer's purpose in a column called “purpose”. Without it, "
                "agreement counts the tie-breaks too, and comes out wrong.",
            )
        )
    return notices
