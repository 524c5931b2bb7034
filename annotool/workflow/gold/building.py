"""Running a rule, and knowing when its outcome no longer holds."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.kinds.consensus import Proposals
from annotool.model import eligibility
from annotool.model.answers import Answers, Conflict
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.eligibility import VOTING_PURPOSES
from annotool.model.errors import InputError
from annotool.model.gold import (
    MEDIAN,
    MODEL,
    Basis,
    Decisions,
    Rule,
    Standing,
    Status,
    has_status,
    reaches,
    rule_in_words,
)
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress
from annotool.stats.aggregation.voting import vote_entropy
from annotool.storage import (
    annotators,
    assignments,
    decisions,
    gold_builds,
    items,
    standings,
    tasks,
)
from annotool.storage.assignments import Assignments
from annotool.storage.conflicts import find_conflicts
from annotool.storage.database import Database, Tx
from annotool.storage.gold_builds import Build, unsure_items
from annotool.storage.revisions import joint_keys
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask
from annotool.workflow.gold.part_rules import judge_parts
from annotool.workflow.text_prior import TEXT_USED, with_text


@dataclass(frozen=True)
class Evidence:
    """All that a rule looks at, as of one moment."""

    stored: StoredTask
    # Everyone's answers of every round, and those of them that are votes.
    answers: Answers
    votes: Answers
    # Revisions from this id on came later.
    answers_end: int
    grounds: str
    # For each item: its votes flagged unsure; an assigned answer is missing; somebody skipped it.
    unsure: IntArray
    pending: BoolArray
    skipped: BoolArray
    conflicts: Sequence[Conflict]
    # For each item, the revision of its content.
    item_revision: IntArray
    # The indexes of the retired items.
    retired: Sequence[int] = ()

    @cached_property
    def conflicted(self) -> BoolArray:
        return np.isin(np.arange(len(self.pending)), [c.item.index for c in self.conflicts])

    @cached_property
    def answer_count(self) -> IntArray:
        return np.bincount(self.votes.item, minlength=len(self.pending))

    @cached_property
    def unsure_share(self) -> FloatArray:
        return self.unsure / np.maximum(self.answer_count, 1)

    @cached_property
    def entropy(self) -> FloatArray:
        return vote_entropy(self.votes.item, self.votes.value, len(self.pending))


def gather(database: Database, task: str | None, progress: Progress) -> Evidence:
    stored, answers, end = take_snapshot(database, task, progress=progress)
    with database.read() as tx:
        assigned, names = _asked_to_vote(tx, stored), annotators.names_by_id(tx)
        set_aside = _set_aside(tx)
        conflicts = _conflicts(tx, stored)
        item_revision = items.revisions_of(tx, np.arange(len(answers.items)))
    unsure, waiting, skipped = (
        np.bincount(indexes, minlength=len(answers.items))
        for indexes in (
            unsure_items(database, stored, end),
            _awaited(answers, assigned, names),
            eligibility.first_skips(answers).item,
        )
    )
    grounds = _digest(stored, assigned, conflicts, item_revision, set_aside)
    return Evidence(
        stored,
        answers,
        eligibility.votes(answers),
        end,
        grounds,
        unsure,
        waiting > 0,
        skipped > 0,
        conflicts,
        item_revision,
        set_aside[1],
    )


def _conflicts(tx: Tx, stored: StoredTask) -> list[Conflict]:
    """The unsettled merge conflicts over a vote. One over a note alone changes no outcome."""
    found, (people, retired) = [], _set_aside(tx)
    names = annotators.names_by_id(tx)
    absent = {names[person] for person in people}
    for conflict in find_conflicts(tx):
        if conflict.current.answer.annotator in absent or conflict.item.index in retired:
            continue
        ours, theirs = conflict.current.answer, conflict.rival.answer
        is_vote = ours.task == stored.task.name and conflict.current.purpose in VOTING_PURPOSES
        if is_vote and (ours.value, ours.unsure) != (theirs.value, theirs.unsure):
            found.append(conflict)
    return found


def _set_aside(tx: Tx) -> tuple[list[int], list[int]]:
    """The ids of the annotators, and the indexes of the items, whose answers are no votes."""
    return sorted({*annotators.models(tx), *annotators.excluded(tx)}), items.retired(tx).tolist()


def _asked_to_vote(tx: Tx, stored: StoredTask) -> Assignments:
    assigned, (people, _) = assignments.of_task(tx, stored), _set_aside(tx)
    void = np.isin(assigned.annotator_id, people)
    return assigned.where(np.isin(assigned.purpose, VOTING_PURPOSES) & ~void)


def _awaited(answers: Answers, assigned: Assignments, names: Mapping[int, str]) -> IntArray:
    """The item of each assignment that has neither an answer nor a skip."""
    asked = assigned.where(assigned.item_id < len(answers.items))
    if not len(asked.item_id):
        return asked.item_id
    ids = {name: key for key, name in names.items()}
    unknown = max(names) + 1
    annotator_id = np.array([ids.get(name, unknown) for name in answers.annotators], np.int64)
    turns = {
        "annotator_id": annotator_id[answers.annotator],
        "item_id": answers.item,
        "round": np.ones(len(answers), np.int64) if answers.round is None else answers.round,
    }
    wanted, done = joint_keys(list(turns), asked._asdict(), turns)
    return asked.item_id[~np.isin(wanted, done)]


def _digest(
    stored: StoredTask,
    assigned: Assignments,
    conflicts: Sequence[Conflict],
    item_revision: IntArray,
    set_aside: tuple[list[int], list[int]],
) -> str:
    """A digest of everything but the answers that could change what a rule says."""
    scale = stored.kind.consensus.depends_on(stored.task)
    digest = hashlib.sha256(repr((sorted(stored.label_uids.values()), scale)).encode())
    digest.update(np.sort(assigned.annotator_id << 32 | assigned.item_id).tobytes())
    if retired := stored.task.retired_labels:
        digest.update(repr(sorted(stored.label_uids[name] for name in retired)).encode())
    digest.update(repr(set_aside).encode() if any(set_aside) else b"")
    digest.update(np.array([conflict.rival.id for conflict in conflicts], np.int64).tobytes())
    revised = np.flatnonzero(item_revision)
    digest.update(np.stack([revised, item_revision[revised]]).astype(np.int64).tobytes())
    return digest.hexdigest()


def fit_rule(evidence: Evidence, rule: Rule) -> Rule:
    """The rule with whatever it leaves to the data filled in."""
    kind = evidence.stored.kind
    given = {"tolerance": rule.tolerance is not None, "average": rule.average != MEDIAN}
    if any(given[name] for name in given.keys() - kind.rule_settings):
        raise InputError(
            "rule_needs_ratings",
            "{option.average} and {option.tolerance} are for ratings, and {task!r} is a {kind} "
            "task. Import it with {option.kind:rating} if its labels have an order.",
            task=evidence.stored.task.name,
            kind=kind.name,
        )
    return kind.consensus.fitted(evidence.votes, rule)


def propose(evidence: Evidence, rule: Rule, decisions: Decisions, progress: Progress) -> Proposals:
    """The best value for each item, whether or not it is good enough to be gold."""
    consensus, votes = evidence.stored.kind.consensus, evidence.votes
    if rule.name != MODEL or not len(votes):
        progress("Counting the votes")
        return consensus.vote(votes, rule)
    weighed = consensus.weigh(votes, rule, decisions.known(len(votes.items)), progress)
    return with_text(votes, weighed, progress)


def judge(evidence: Evidence, rule: Rule, proposals: Proposals) -> Standing:
    """Where the rule puts each item, before any decision."""
    basis = before_share(evidence, rule, proposals)
    # Which side of a conflict counts may be chance, so nobody may take that proposal unseen.
    tied = proposals.tied | evidence.conflicted | (basis == Basis.RETIRED_LABEL)
    if parts := evidence.stored.kind.parts:
        return judge_parts(parts, rule, proposals, basis, tied)
    if rule.gray_share:
        order = least_certain_first(evidence, basis, proposals)
        basis = with_share(basis, order, rule.gray_share)
    values, value = proposals.values, proposals.value
    return Standing.undecided(basis, values, value, proposals.confidence, tied)


def before_share(evidence: Evidence, rule: Rule, proposals: Proposals) -> IntArray:
    """Each item's basis, leaving aside only the rule's gray share. The first that fits counts."""
    answers, stored = evidence.answer_count, evidence.stored
    barred = stored.kind.with_retired_label(stored.task, proposals.values)
    cases = [
        (np.isin(np.arange(len(answers)), evidence.retired), Basis.RETIRED),
        (evidence.conflicted, Basis.CONFLICT),
        (evidence.pending, Basis.PENDING),
        ((answers == 0) & evidence.skipped, Basis.SKIPPED),
        (answers == 0, Basis.UNANSWERED),
        (np.isin(proposals.value, barred), Basis.RETIRED_LABEL),
        (answers < rule.min_votes, Basis.TOO_FEW),
        (evidence.unsure_share > rule.unsure_limit, Basis.UNSURE),
    ]
    if proposals.parts is None:
        cases += _doubts(evidence, rule, proposals)
    cases.append((answers == 1, Basis.SINGLE))
    if rule.name != MODEL:
        if "average" in evidence.stored.kind.rule_settings:
            cases.append((evidence.entropy > 0, Basis.AVERAGE))
        cases.append((proposals.confidence == 1, Basis.UNANIMOUS))
    fits, bases = zip(*cases, strict=True)
    return np.select(fits, bases, Basis.MODEL if rule.name == MODEL else Basis.MAJORITY)


def _doubts(evidence: Evidence, rule: Rule, proposals: Proposals) -> list[tuple[BoolArray, Basis]]:
    """The items whose value, taken as a whole, is not good enough for the rule."""
    cases = []
    if rule.min_agreement is not None:
        counted = evidence.stored.kind.consensus.vote(evidence.votes, rule)
        cases.append((~reaches(counted.confidence, rule.min_agreement), Basis.LOW_AGREEMENT))
    if rule.max_entropy is not None:
        cases.append((evidence.entropy > rule.max_entropy + 1e-9, Basis.HIGH_ENTROPY))
    if rule.min_confidence is not None:
        cases.append((~reaches(proposals.confidence, rule.min_confidence), Basis.LOW_CONFIDENCE))
    if rule.name != MODEL or rule.gray_share is None:
        cases += [(proposals.tied, Basis.TIED), (~proposals.settled(rule), Basis.DISPUTED)]
    return cases


def least_certain_first(evidence: Evidence, basis: IntArray, proposals: Proposals) -> IntArray:
    """The items that a gray share is a share of. Those that are gray already count toward it."""
    waiting = np.isin(basis, (Basis.PENDING, Basis.CONFLICT, Basis.RETIRED_LABEL))
    items = np.flatnonzero((evidence.answer_count > 0) & ~waiting)
    # Among equals chance decides, as the order of a file often follows its labels.
    draw = np.random.default_rng(SEED).random(len(basis))
    keys = draw, evidence.answer_count, proposals.confidence, ~has_status(basis, Status.GRAY)
    return items[np.lexsort([key[items] for key in keys])]


def with_share(basis: IntArray, order: IntArray, share: float) -> IntArray:
    chosen = order[: round(share * len(order))]
    shared = basis.copy()
    shared[chosen[~has_status(basis[chosen], Status.GRAY)]] = Basis.LOW_CONFIDENCE
    return shared


class Outcome(NamedTuple):
    """What the task's rule says of the answers as they are now, before any decision."""

    stored: StoredTask
    rule: Rule
    standing: Standing
    answers_end: int
    conflicts: Sequence[Conflict]
    item_revision: IntArray
    used_text: bool
    notices: tuple[Notice, ...] = ()

    def decided(self, database: Database) -> Standing:
        """The standing with the decisions that are in force now."""
        with database.read() as tx:
            return standings.decided(tx, self.stored, self.standing)


def build(database: Database, task: str | None, rule: Rule, progress: Progress) -> Outcome:
    """Run a rule, and keep it and its outcome as the task's last build."""
    evidence = gather(database, task, progress)
    outcome = _run(database, evidence, rule, progress)
    if not len(evidence.votes) and not outcome.decided(database).has(Status.GOLD).any():
        raise nobody_answered(evidence)
    progress("Saving")
    with database.write() as tx:
        built = Build(outcome.rule, evidence.answers_end, evidence.grounds, outcome.used_text)
        gold_builds.save(tx, evidence.stored, built, outcome.standing)
    return outcome


def nobody_answered(evidence: Evidence) -> InputError:
    return InputError(
        "no_answers",
        "Nobody has answered the task {task!r} yet. Import labels, or annotate some items.",
        task=evidence.stored.task.name,
    )


def current_outcome(
    database: Database, task: str | None, progress: Progress, evidence: Evidence | None = None
) -> Outcome:
    """The last build while it holds. Otherwise its rule, or the default one, is run afresh."""
    with database.read() as tx:
        stored = tasks.read(tx, task)
        last = gold_builds.last(tx, stored)
        if last and (saved := _saved_outcome(tx, stored, last, evidence)):
            return saved
    evidence = evidence or gather(database, task, progress)
    outcome = _run(database, evidence, last.rule if last else Rule(), progress)
    if last is None:
        notice = Notice(
            "default_rule", "No rule was chosen with {action.gold_build}, so `unanimous` was used."
        )
    else:
        notice = Notice(
            "rebuilt",
            "Answers, assignments or labels changed after the last build, so its rule ({rule}) "
            "was run again.",
            rule=rule_in_words(last.rule),
        )
    return outcome._replace(notices=(notice, *outcome.notices))


def _saved_outcome(
    tx: Tx, stored: StoredTask, last: Build, evidence: Evidence | None
) -> Outcome | None:
    """The last build's, unless something that it rests on has changed."""
    if gold_builds.answered_since(tx, stored, last.answers_end):
        return None
    if evidence is None:
        conflicts: Sequence[Conflict] = _conflicts(tx, stored)
        item_revision = items.revisions_of(tx, np.arange(items.count(tx)))
        grounds = _digest(
            stored, _asked_to_vote(tx, stored), conflicts, item_revision, _set_aside(tx)
        )
        end = gold_builds.answers_end(tx)
    else:
        conflicts, item_revision = evidence.conflicts, evidence.item_revision
        grounds, end = evidence.grounds, evidence.answers_end
    if grounds != last.grounds or end < last.answers_end:
        return None
    standing = gold_builds.outcome(tx, stored, len(item_revision))
    return Outcome(stored, last.rule, standing, end, conflicts, item_revision, last.used_text)


def _run(database: Database, evidence: Evidence, rule: Rule, progress: Progress) -> Outcome:
    rule = fit_rule(evidence, rule)
    with database.read() as tx:
        decided = decisions.in_force(tx, evidence.stored)
    proposals = propose(evidence, rule, decided, progress)
    standing = judge(evidence, rule, proposals)
    notices = _model_notices(evidence, proposals, standing) if rule.name == MODEL else []
    return Outcome(
        evidence.stored,
        rule,
        standing,
        evidence.answers_end,
        evidence.conflicts,
        evidence.item_revision,
        proposals.used_text,
        tuple(notices),
    )


def _model_notices(evidence: Evidence, proposals: Proposals, standing: Standing) -> list[Notice]:
    notices = [TEXT_USED] if proposals.used_text else []
    if ties := int((proposals.tied & standing.has(Status.GOLD)).sum()):
        notices.append(
            Notice(
                "ties_broken",
                "On {items} the evidence is even, and the value is as good as a guess. "
                "Without {option.gray_share}, such items wait for a decision.",
                items=counted(ties, "item"),
            )
        )
    if evidence.answer_count.max(initial=0) == 1:
        notices.append(
            Notice(
                "no_overlap",
                "No item has two answers, so only known gold can tell how reliable an annotator "
                "is. Without it, the probabilities are assumed and not measured.",
            )
        )
    return notices
