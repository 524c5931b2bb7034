"""Running a rule, and knowing when its outcome no longer holds."""

from typing import NamedTuple

from annotool.kinds.consensus import Proposals
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.gold import Standing, Status
from annotool.model.gold_rule import MODEL, Rule
from annotool.model.phrases import counted
from annotool.model.progress import Progress
from annotool.storage import decisions, gold_builds, items, tasks
from annotool.storage.database import Tx
from annotool.storage.gold_builds import Build
from annotool.storage.tasks import StoredTask
from annotool.workflow.gold.evidence import Evidence, gather, grounds_now
from annotool.workflow.gold.rules import fit_rule, judge, propose
from annotool.workflow.project import Project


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
