"""Where the work on one task stands, from a project or from plain files alike."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.kinds import kind_named
from annotool.kinds.consensus import Proposals
from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.gold import MODEL, Rule
from annotool.model.messages import Notice, listed
from annotool.model.progress import Progress
from annotool.model.values import Value
from annotool.workflow.locations import using_database
from annotool.workflow.sources import as_list, is_lone_project, load_answers

if TYPE_CHECKING:
    from annotool.storage.database import Database


def _none() -> IntArray:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class State:
    # Every answer and skip. Whoever has only been assigned work is among its `annotators` too.
    answers: Answers
    votes: Answers
    notices: tuple[Notice, ...] = ()
    rule: Rule = field(default_factory=lambda: Rule(MODEL))
    # The values that the lead decided or imported, by item.
    known: Mapping[int, Value] = field(default_factory=dict)
    # The items that are decided or marked gray, and those that are retired.
    decided: IntArray = field(default_factory=_none)
    retired: IntArray = field(default_factory=_none)
    # One row per assignment that has no answer yet.
    open_item: IntArray = field(default_factory=_none)
    open_annotator: IntArray = field(default_factory=_none)
    open_purpose: IntArray = field(default_factory=_none)

    def weigh(self, progress: Progress) -> Proposals:
        """What the `model` rule makes of the votes, before any text is read."""
        consensus = kind_named(self.votes.task.kind).consensus
        if not len(self.votes):
            return consensus.vote(self.votes, self.rule)
        rule = consensus.fitted(self.votes, self.rule)
        return consensus.weigh(self.votes, rule, self.known, progress)

    def indexes_of(self, ids: Iterable[Any]) -> IntArray:
        wanted = [ids] if isinstance(ids, str) else list(map(str, ids))
        index = {id: n for n, id in enumerate(self.answers.items.ids)} if wanted else {}
        if unknown := [id for id in wanted if id not in index]:
            raise InputError(
                "unknown_item",
                "There is no item {ids}. The first item's id is {first!r}.",
                ids=listed(unknown, most=3),
                first=next(iter(index), ""),
            )
        return np.array([index[id] for id in wanted], np.int64)


def project_among(data: Any) -> Any | None:
    """The project, or None for plain data."""
    sources = as_list(data)
    return sources[0] if is_lone_project(sources) else None


def read_state(data: Any, progress: Progress, options: Mapping[str, Any]) -> State:
    """`options` are those of `load_answers`."""
    if (project := project_among(data)) is None:
        answers, _, notices, _ = load_answers(data, progress=progress, **options)
        return State(answers, eligibility.votes(answers), notices)
    from annotool.formats.options import ReadOptions

    ReadOptions.of(**options).refuse(options.keys() - {"task"}, "a project")
    with using_database(project) as database:
        return _of_project(database, options.get("task"), progress)


def _of_project(database: Database, task: str | None, progress: Progress) -> State:
    from annotool.storage import annotators, assignments, decisions, gold_builds, items
    from annotool.storage.revisions import joint_keys
    from annotool.storage.snapshot import take_snapshot

    database.refuse_package()
    stored, answers, _ = take_snapshot(database, task, progress=progress)
    count = len(answers.items)
    with database.read() as tx:
        asked, names = assignments.of_task(tx, stored), annotators.names_by_id(tx)
        set_aside = annotators.set_aside(tx)
        decided, retired = decisions.in_force(tx, stored), items.retired(tx)
        last = gold_builds.last(tx, stored)
    asked = asked.where((asked.item_id < count) & ~np.isin(asked.annotator_id, set_aside))
    people = list(dict.fromkeys([*answers.annotators, *names.values()]))
    code = {name: n for n, name in enumerate(people)}
    code_of_id = np.zeros(max(names, default=0) + 1, np.int64)
    code_of_id[list(names)] = [code[name] for name in names.values()]
    asked = asked._replace(annotator_id=code_of_id[asked.annotator_id])
    if len(asked.item_id):
        rounds = np.ones(len(answers), np.int64) if answers.round is None else answers.round
        done = {"annotator_id": answers.annotator, "item_id": answers.item, "round": rounds}
        asked_keys, done_keys = joint_keys(list(done), asked._asdict(), done)
        asked = asked.where(~np.isin(asked_keys, done_keys))
    rule = last.rule if last else Rule()
    return State(
        replace(answers, annotators=people),
        eligibility.votes(answers),
        rule=Rule(MODEL, average=rule.average, tolerance=rule.tolerance)
        if rule.name == MODEL
        else Rule(MODEL),
        known=decided.known(count),
        decided=decided.item[decided.item < count],
        retired=retired[retired < count],
        open_item=asked.item_id,
        open_annotator=asked.annotator_id,
        open_purpose=asked.purpose,
    )
