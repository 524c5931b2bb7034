"""A written answer: a transcription, translation, summary or correction."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.messages import Message, translatable
from annotool.model.task import Task

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class TextKind(Kind):
    name = "text"
    title = "Written text"
    description = translatable("Write a transcription, translation, summary or correction.")
    uses_labels = False
    forms = (Form.TEXT,)

    def coerce(self, task: Task, raw: Any) -> str:
        if not isinstance(raw, str):
            raise InputError("not_a_text", "{value!r} is not a text.", value=raw)
        return str(raw)

    def to_cell(self, value: str) -> str:
        return value

    def labels_in(self, value: str) -> Iterable[str]:
        return ()

    def relabel(self, value: str, names: Mapping[str, str]) -> str:
        return value

    def relabel_all(self, values: Sequence[Any], names: Mapping[str, str]) -> Sequence[str]:
        return values

    def describe(self, value: str, text: str | None = None) -> str:
        return " ".join(value.split()) or str(Message("empty_text", translatable("an empty text")))

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        from annotool.kinds.text.agreement import TextStudy

        return TextStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.text.consensus import TextConsensus

        return TextConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.text.scoring import TextScoring

        return TextScoring(self)
