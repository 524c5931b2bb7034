"""Where the disagreement lies: by label, annotator, pair, field and time."""

from collections.abc import Callable, Sequence
from functools import partial

from annotool.kinds.agreement import Study
from annotool.model.answers import Answers
from annotool.model.deferred import Deferred
from annotool.model.progress import Progress, silent
from annotool.workflow.agreement import annotators, breakdowns, labels, pairs
from annotool.workflow.agreement.context import GoldValues
from annotool.workflow.agreement.findings import Findings

SIDES = ("labels", "confusions", "annotators", "pairs", "fields", "time")


class Diagnosis:
    """Each side is worked out when it is first asked for."""

    def __init__(
        self,
        study: Study,
        headline: str,
        *,
        answers: Answers,
        dated_votes: Deferred[Answers],
        fields: Sequence[str],
        gold: GoldValues | None,
    ) -> None:
        self._study, self._headline = study, headline
        # Gamma would have to align every part anew.
        self._measure = study.headline if headline == "gamma" else headline
        self._answers, self._dated_votes = answers, dated_votes
        self._fields, self._gold = fields, gold
        self._found: dict[str, Findings] = {}

    @property
    def has_labels(self) -> bool:
        """Whether the answers hold labels. If not, `labels` and `confusions` are empty."""
        return bool(self._study.labels)

    def labels(self, progress: Progress = silent) -> Findings:
        """`by_label`: each label against all the others. For spans, `by_relation` and
        `by_attribute` too."""
        return self._once("labels", labels.by_label, progress)

    def confusions(self, progress: Progress = silent) -> Findings:
        """`confused_labels`, `confusion_matrix` and, for spans, `disputes`."""
        return self._once("confusions", partial(labels.confusions, measure=self._measure), progress)

    def annotators(self, progress: Progress = silent) -> Findings:
        """`by_annotator`: each against the others, and against the gold."""
        find = partial(
            annotators.by_annotator, measure=self._measure, answers=self._answers, gold=self._gold
        )
        return self._once("annotators", find, progress)

    def pairs(self, progress: Progress = silent) -> Findings:
        """`by_pair` and `pair_matrix`."""
        return self._once("pairs", pairs.by_pair, progress)

    def fields(self, progress: Progress = silent) -> Findings:
        """One table per item field, under the field's name."""
        measure = self._headline if self._fields else self._measure
        find = partial(
            breakdowns.by_field, measure=measure, wanted=self._fields, dated_votes=self._dated_votes
        )
        return self._once("fields", find, progress)

    def time(self, progress: Progress = silent) -> Findings:
        """`by_batch`, `by_period` and `by_guidelines`."""
        find = partial(breakdowns.over_time, measure=self._measure, dated_votes=self._dated_votes)
        return self._once("time", find, progress)

    def _once(self, side: str, find: Callable[..., Findings], progress: Progress) -> Findings:
        if side not in self._found:
            self._found[side] = find(self._study, progress=progress)
        return self._found[side]
