"""Which of an item's candidates are better: a choice between two, or a ranking with ties."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item
from annotool.model.messages import translatable
from annotool.model.preferences import (
    CANDIDATES,
    SYSTEMS,
    check_within,
    entries_in,
    ranking_of,
    ranks_in,
)
from annotool.model.task import Task

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class PreferenceKind(Kind):
    """A value is a ranking as text, such as "B > A = C". See `model.preferences`."""

    name = "preference"
    title = "Preference"
    description = translatable("Choose the better of two candidates, or rank several.")
    uses_labels = False
    forms = (Form.RANKING,)
    default_fields = (TEXT, CANDIDATES)
    needed_fields = (CANDIDATES, SYSTEMS)

    def coerce(self, task: Task, raw: Any) -> str:
        return ranking_of(ranks_in(str(raw)))

    def check_task(self, task: Task) -> None:
        super().check_task(task)
        if task.start_from:
            raise InputError(
                "start_not_used", "A {kind} task starts from no field.", kind=self.name
            )
        if SYSTEMS in task.fields:
            raise InputError(
                "systems_shown",
                "The field {field!r} cannot be shown: annotators must not know which system wrote "
                "a candidate.",
                field=SYSTEMS,
            )

    def check_fit(self, value: str, item: Item) -> None:
        if count := max(len(entries_in(item.fields.get(name))) for name in self.needed_fields):
            check_within(value, count)

    def to_cell(self, value: str) -> str:
        return value

    def labels_in(self, value: str) -> Iterable[str]:
        return ()

    def relabel(self, value: str, names: Mapping[str, str]) -> str:
        return value

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        from annotool.kinds.preference.agreement import PreferenceStudy

        return PreferenceStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.preference.consensus import PreferenceConsensus

        return PreferenceConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.preference.scoring import PreferenceScoring

        return PreferenceScoring(self)
