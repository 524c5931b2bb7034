"""Running a rule, and knowing when its outcome no longer holds."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.kinds.consensus import Proposals
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.gold import (
    MEDIAN,
    MODEL,
    NO_VALUE,
    Basis,
    Decisions,
    Rule,
    Standing,
    Status,
    has_status,
    reaches,
)
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress
from annotool.stats.aggregation.voting import vote_entropy
from annotool.storage import annotators, assignments, decisions, gold_builds, items, tasks
from annotool.storage.assignments import Assignments
from annotool.storage.database import Tx
from annotool.storage.gold_builds import Build, unsure_items
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask
from annotool.workflow.project import Project


@dataclass(frozen=True)
class Evidence:
    stored: StoredTask
    votes: Answers
    # Revisions from this id on came later.
    answers_end: int
    grounds: str
    # For each item: its votes flagged unsure; an assigned answer is missing; somebody skipped it.
    unsure: IntArray
    pending: BoolArray
    skipped: BoolArray

    @cached_property
    def answer_count(self) -> IntArray:
        return np.bincount(self.votes.item, minlength=len(self.pending))

    @cached_property
    def unsure_share(self) -> FloatArray:
        return self.unsure / np.maximum(self.answer_count, 1)

    @cached_property
    def entropy(self) -> FloatArray:
        return vote_entropy(self.votes.item, self.votes.value, len(self.pending))


def gather(project: Project, task: str | None, progress: Progress) -> Evidence:
    stored, answers, end = take_snapshot(project.database, task, progress=progress)
    with project.database.read() as tx:
        assigned, names = assignments.read(tx), annotators.names_by_id(tx)
    first = answers if answers.round is None else answers.where(answers.round == 1)
    unsure, waiting, skipped = (
        np.bincount(items, minlength=len(answers.items))
        for items in (
            unsure_items(project.database, stored, end),
            _awaited(first, assigned, names),
            first.item[first.value == SKIPPED],
        )
    )
    grounds = _digest(stored, assigned)
    return Evidence(stored, first.votes(), end, grounds, unsure, waiting > 0, skipped > 0)


def _awaited(first: Answers, assigned: Assignments, names: Mapping[int, str]) -> IntArray:
    """The item of each first-round assignment that has neither an answer nor a skip."""
    asked = assigned.where((assigned.round == 1) & (assigned.item_id < len(first.items)))
    if not len(asked.item_id):
        return asked.item_id
    ids = {name: key for key, name in names.items()}
    annotator_id = np.array([ids.get(name, -1) for name in first.annotators], np.int64)
    done = np.append(np.sort(annotator_id[first.annotator] << 32 | first.item), -1)
    wanted = asked.annotator_id << 32 | asked.item_id
    return asked.item_id[done[np.searchsorted(done[:-1], wanted)] != wanted]


def grounds_now(tx: Tx, stored: StoredTask) -> str:
    return _digest(stored, assignments.read(tx))


def _digest(stored: StoredTask, assigned: Assignments) -> str:
    """Changes with all but the answers that could change what a rule says."""
    scale = stored.kind.consensus.depends_on(stored.task)
    digest = hashlib.sha256(repr((sorted(stored.label_uids.values()), scale)).encode())
    first = assigned.where(assigned.round == 1)
    digest.update(np.sort(first.annotator_id << 32 | first.item_id).tobytes())
    return digest.hexdigest()


def fit_rule(evidence: Evidence, rule: Rule) -> Rule:
    kind = evidence.stored.kind
    given = {"tolerance": rule.tolerance is not None, "average": rule.average != MEDIAN}
    if any(given[name] for name in given.keys() - kind.rule_settings):
        raise InputError(
            f"--average and --tolerance are for ratings, and {evidence.stored.task.name!r} is a "
            f"{kind.name} task. Import it with --kind rating if its labels have an order."
        )
    return kind.consensus.fitted(evidence.votes, rule)


def propose(evidence: Evidence, rule: Rule, decisions: Decisions, progress: Progress) -> Proposals:
    consensus, votes = evidence.stored.kind.consensus, evidence.votes
    if rule.name != MODEL or not len(votes):
        progress("Counting the votes")
        return consensus.vote(votes, rule)
    # What was accepted unseen would only teach the model its own opinion.
    seen = decisions.basis != Basis.ACCEPTED
    rows = zip(decisions.item[seen].tolist(), decisions.value[seen].tolist(), strict=True)
    count = len(votes.items)
    known = {item: decisions.values[v] for item, v in rows if v != NO_VALUE and item < count}
    return consensus.weigh(votes, rule, known, progress)


def judge(evidence: Evidence, rule: Rule, proposals: Proposals) -> Standing:
    basis = before_share(evidence, rule, proposals)
    if rule.gray_share:
        order = least_certain_first(evidence, basis, proposals)
        basis = with_share(basis, order, rule.gray_share)
    values, value = proposals.values, proposals.value
    return Standing.undecided(basis, values, value, proposals.confidence, proposals.tied)


def before_share(evidence: Evidence, rule: Rule, proposals: Proposals) -> IntArray:
    """Each item's basis, leaving aside only the rule's gray share. The first that fits counts."""
    answers = evidence.answer_count
    cases = [
        (evidence.pending, Basis.PENDING),
        ((answers == 0) & evidence.skipped, Basis.SKIPPED),
        (answers == 0, Basis.UNANSWERED),
        (answers < rule.min_votes, Basis.TOO_FEW),
        (evidence.unsure_share > rule.unsure_limit, Basis.UNSURE),
    ]
    if rule.min_agreement is not None:
        counted = evidence.stored.kind.consensus.vote(evidence.votes, rule)
        cases.append((~reaches(counted.confidence, rule.min_agreement), Basis.LOW_AGREEMENT))
    if rule.max_entropy is not None:
        cases.append((evidence.entropy > rule.max_entropy + 1e-9, Basis.HIGH_ENTROPY))
    if rule.min_confidence is not None:
        cases.append((~reaches(proposals.confidence, rule.min_confidence), Basis.LOW_CONFIDENCE))
    if rule.name != MODEL or rule.gray_share is None:
        cases += [(proposals.tied, Basis.TIED), (~proposals.settled(rule), Basis.DISPUTED)]
    cases.append((answers == 1, Basis.SINGLE))
    if rule.name != MODEL:
        if "average" in evidence.stored.kind.rule_settings:
            cases.append((evidence.entropy > 0, Basis.AVERAGE))
        cases.append((proposals.confidence == 1, Basis.UNANIMOUS))
    fits, bases = zip(*cases, strict=True)
    return np.select(fits, bases, Basis.MODEL if rule.name == MODEL else Basis.MAJORITY)


def least_certain_first(evidence: Evidence, basis: IntArray, proposals: Proposals) -> IntArray:
    """The items that a gray share is a share of. Those that are gray already count toward it."""
    items = np.flatnonzero((evidence.answer_count > 0) & (basis != Basis.PENDING))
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
    notices: tuple[Notice, ...] = ()

    def decided(self, project: Project) -> Standing:
        with project.database.read() as tx:
            return self.standing.under(decisions.in_force(tx, self.stored))


def build(project: Project, task: str | None, rule: Rule, progress: Progress) -> Outcome:
    evidence = gather(project, task, progress)
    outcome = _run(project, evidence, rule, progress)
    if not len(evidence.votes) and not outcome.decided(project).has(Status.GOLD).any():
        raise InputError(
            f"Nobody has answered the task {evidence.stored.task.name!r} yet. "
            "Import labels, or annotate some items."
        )
    progress("Saving")
    with project.database.write() as tx:
        built = Build(outcome.rule, evidence.answers_end, evidence.grounds)
        gold_builds.save(tx, evidence.stored, built, outcome.standing)
    return outcome


def current_outcome(
    project: Project, task: str | None, progress: Progress, evidence: Evidence | None = None
) -> Outcome:
    """The last build while it holds. Otherwise its rule, or the default one, is run afresh."""
    with project.database.read() as tx:
        stored = tasks.read(tx, task)
        last = gold_builds.last(tx, stored)
        if last and _holds(tx, stored, last, evidence):
            end = evidence.answers_end if evidence else gold_builds.answers_end(tx)
            count = len(evidence.pending) if evidence else items.count(tx)
            return Outcome(stored, last.rule, gold_builds.outcome(tx, stored, count), end)
    evidence = evidence or gather(project, task, progress)
    outcome = _run(project, evidence, last.rule if last else Rule(), progress)
    if last is None:
        message = "No rule was chosen with `annotool gold build`, so `unanimous` was used."
        return outcome._replace(notices=(Notice("default_rule", message), *outcome.notices))
    message = (
        "Answers, assignments or labels changed after the last build, so its rule "
        f"({last.rule}) was run again."
    )
    return outcome._replace(notices=(Notice("rebuilt", message), *outcome.notices))


def _holds(tx: Tx, stored: StoredTask, last: Build, evidence: Evidence | None) -> bool:
    if gold_builds.answered_since(tx, stored, last.answers_end):
        return False
    if evidence is None:
        return last.grounds == grounds_now(tx, stored)
    return last.grounds == evidence.grounds and last.answers_end <= evidence.answers_end


def _run(project: Project, evidence: Evidence, rule: Rule, progress: Progress) -> Outcome:
    rule = fit_rule(evidence, rule)
    with project.database.read() as tx:
        decided = decisions.in_force(tx, evidence.stored)
    proposals = propose(evidence, rule, decided, progress)
    standing = judge(evidence, rule, proposals)
    notices = _model_notices(evidence, proposals, standing) if rule.name == MODEL else []
    return Outcome(evidence.stored, rule, standing, evidence.answers_end, tuple(notices))


def _model_notices(evidence: Evidence, proposals: Proposals, standing: Standing) -> list[Notice]:
    notices = []
    if ties := int((proposals.tied & standing.has(Status.GOLD)).sum()):
        message = (
            f"On {counted(ties, 'item')} the evidence is even, and the value is as good as a guess."
            " Without --gray-share, such items wait for a decision."
        )
        notices.append(Notice("ties_broken", message))
    if evidence.answer_count.max(initial=0) == 1:
        message = (
            "No item has two answers, so only known gold can tell how reliable an annotator is. "
            "Without it, the probabilities are assumed and not measured."
        )
        notices.append(Notice("no_overlap", message))
    return notices
