"""What the annotators' votes say about a score: the gray items, and the human ceiling."""

from dataclasses import dataclass, replace

import numpy as np

from annotool.kinds import Kind
from annotool.kinds.scoring import MISSING, Comparison, Contest, Outputs, Scoring
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.estimate import Estimate
from annotool.model.gold_rule import MAJORITY, Rule
from annotool.reports.scoring import Ceiling, CeilingRow
from annotool.stats.ragged import offsets_of, ranges
from annotool.stats.scoring.tally import Tally
from annotool.workflow.scoring.items import ChosenItems
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.standard import Standard

# Past this many votes of "the others", the ceiling is estimated on a random share of the items.
_MOST_VOTES = 400_000
_MOST_COMPOSITE_VOTES = 40_000
_MOST_ANNOTATORS = 100
_MOST_WITH_INTERVALS = 30


@dataclass(frozen=True)
class VoteScoring:
    """`standard` has a row for each of the project's items, and `contest` is the prepared one."""

    standard: Standard
    kind: Kind
    contest: Contest
    measure: str
    plan: Plan

    def on_gray(self, system: Outputs) -> Estimate | None:
        """The system against each vote on the gray items. An item's votes together weigh 1."""
        version, gray = self.standard.version, self.standard.gray
        if version is None or not len(gray) or self.kind.scoring.by_query:
            return None
        if not system.answered[gray].any():
            return Estimate(None, undefined="the system has no predictions for gray items")
        votes = version.votes.where(np.isin(version.votes.item, gray))
        if not len(votes):
            return Estimate(None, undefined="the gray items have no votes")
        wanted = _used(Outputs(votes.values, votes.value))
        comparison = self._compared(self.kind.scoring, votes.item, wanted, system.take(votes.item))
        return self._by_item(comparison.tally(self.measure), votes.item, self.measure)

    def ceiling(self) -> Ceiling | None:
        """Each annotator against the majority of the others, where those have one."""
        if self.standard.version is None:
            return None
        votes, sampled = self._overlapping(self.standard.version.votes)
        if not len(votes):
            return None
        rule = Rule(MAJORITY)
        others = self.kind.consensus.vote(_left_out_in_turn(votes), rule)
        judged = np.flatnonzero(~others.tied & (others.value != MISSING))
        if not len(judged):
            return None
        votes, scoring = votes.where(judged), self.kind.scoring.for_votes
        wanted, said = (
            Outputs(others.values, others.value[judged]),
            Outputs(votes.values, votes.value),
        )
        comparison = self._compared(scoring, votes.item, _used(wanted), _used(said))
        measure = self.measure if self.measure in comparison.measures else comparison.headline[0]
        on_gold = np.isin(votes.item, self.standard.scored)

        def row(name: str, chosen: IntArray, intervals: bool) -> CeilingRow:
            scores = [
                self._by_item(
                    comparison.tally_of(part, measure), votes.item[part], measure, intervals
                )
                if len(part)
                else Estimate(None, undefined="no such item has a consensus of the others")
                for part in (chosen[on_gold[chosen]], chosen)
            ]
            return CeilingRow(name, len(chosen), scores[0], scores[1])

        answers = np.bincount(votes.annotator)
        busiest = np.argsort(-answers, kind="stable")[
            : min(_MOST_ANNOTATORS, np.count_nonzero(answers))
        ]
        few = len(busiest) <= _MOST_WITH_INTERVALS
        rows = [
            row(votes.annotators[n], np.flatnonzero(votes.annotator == n), few) for n in busiest
        ]
        everyone = row("All annotators", np.arange(len(votes)), True)
        return Ceiling(measure, everyone, rows, int(np.count_nonzero(answers)), sampled)

    def _overlapping(self, votes: Answers) -> tuple[Answers, bool]:
        """The votes of items that have several, item by item; and whether those were sampled."""
        items = np.union1d(self.standard.scored, self.standard.gray)
        counts = np.bincount(votes.item, minlength=len(self.standard.items))
        items = np.random.default_rng(self.plan.seed).permutation(items[counts[items] > 1])
        most = _MOST_VOTES if self.kind.single else _MOST_COMPOSITE_VOTES
        kept = items[: 1 + np.searchsorted(np.cumsum(counts[items] * (counts[items] - 1)), most)]
        rows = np.flatnonzero(np.isin(votes.item, kept))
        return votes.where(rows[np.argsort(votes.item[rows], kind="stable")]), len(kept) < len(
            items
        )

    def _compared(
        self, scoring: Scoring, items: IntArray, wanted: Outputs, said: Outputs
    ) -> Comparison:
        contest = Contest(
            replace(self.contest.task, labels=self.standard.task.labels),
            self.contest.options,
            ChosenItems(self.standard.items, items),
            wanted,
            [said],
            ["The system"],
        )
        return scoring.compare(scoring.prepare(contest))[0]

    def _by_item(
        self, tally: Tally, items: IntArray, measure: str, intervals: bool = True
    ) -> Estimate:
        """Votes on one item are not independent, so it is items that are resampled."""
        _, place, counts = np.unique(items, return_inverse=True, return_counts=True)
        if len(counts) < len(items):
            tally = tally.grouped(place, 1 / counts[place] if tally.divisible else None)
        intervals = intervals and self.plan.intervals
        return tally.estimates(intervals=intervals, seed=self.plan.seed)[measure]


def _left_out_in_turn(votes: Answers) -> Answers:
    """A new item for each vote, which has the other votes on that vote's item."""
    _, place, counts = np.unique(votes.item, return_inverse=True, return_counts=True)
    fellows = ranges(offsets_of(counts)[place], counts[place])
    own = np.repeat(np.arange(len(votes)), counts[place])
    others = votes.where(fellows[fellows != own])
    return replace(others, items=ChosenItems(votes.items, votes.item), item=own[fellows != own])


def _used(outputs: Outputs) -> Outputs:
    used, value = np.unique(outputs.value, return_inverse=True)
    return Outputs([outputs.values[code] for code in used], value)
