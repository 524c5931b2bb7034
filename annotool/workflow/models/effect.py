"""What suggestions did to people's answers: assisted items against the random blind share."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.reports.blocks import Block, Content, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.prediction_powered import sample_mean
from annotool.stats.significance import unpaired_difference
from annotool.storage import predictions, suggestions, tasks, values
from annotool.storage.database import Database
from annotool.workflow.desk.suggesting import on_a_step


@dataclass(frozen=True)
class Contrast:
    name: str
    assisted: Estimate
    blind: Estimate
    # Assisted less blind.
    change: Estimate


@dataclass(frozen=True)
class SuggestionEffect(Result):
    task: str
    models: Sequence[str]
    # The share of answers that equal the model's.
    agreement: Contrast
    # The geometric mean, which a break for coffee hardly moves.
    seconds: Contrast
    # The share of answers that have each label.
    labels: Sequence[Contrast]
    notices: Sequence[Notice] = ()

    @property
    def title(self) -> str:
        return f"What the suggestions of {', '.join(self.models)} did"

    def sections(self) -> Sequence[Section]:
        return [Section("Assisted against blind", self._blocks)]

    def _blocks(self) -> list[Block]:
        def rows(contrasts: Sequence[Contrast]) -> list[list[Content]]:
            return [[own.name, own.assisted, own.blind, own.change] for own in contrasts]

        assisted, blind = self.agreement.assisted.n or 0, self.agreement.blind.n or 0
        summary = (
            f"Items answered with a suggestion: {assisted:,}. Kept blind at random: {blind:,}. "
            "As chance alone decided which is which, a change whose interval leaves out 0 is the "
            "suggestions' doing."
        )
        columns = ["", "Assisted", "Blind", "Change"]
        blocks: list[Block] = [
            Paragraph(summary),
            Table("Answers and time", columns, rows([self.agreement, self.seconds]), whole=True),
        ]
        return (
            [*blocks, Table("Answers with each label", columns, rows(self.labels))]
            if self.labels
            else blocks
        )


def effect(database: Database, task: str | None) -> SuggestionEffect:
    with database.read() as tx:
        stored = tasks.read(tx, task)
        rows, names = suggestions.offered_answers(tx, stored), predictions.names_by_uid(tx)
        uids = [uid for uid in np.unique(rows["prediction_uid"]).tolist() if uid in names]
        sets = {uid: predictions.read(tx, stored, uid, current=False) for uid in uids}
        ids, codes = np.unique(rows["value_id"], return_inverse=True)
        distinct, recoded = code_values(values.read(tx, stored, ids.tolist()))
    item, value, code = rows["item_id"], recoded[codes], {v: n for n, v in enumerate(distinct)}
    # A blind item counts only if it would have had a suggestion.
    suggested, counts = np.full(len(item), MISSING), np.zeros(len(item), bool)
    for uid, predicted in sets.items():
        own = rows["prediction_uid"] == uid
        shown = [code.get(on_a_step(stored, said), MISSING) for said in predicted.values]
        suggested[own] = np.array([*shown, MISSING])[predicted.value[item[own]]]
        counts[own] = predicted.value[item[own]] != MISSING
    assisted = rows["assisted"] == 1
    if not (counts & assisted).any():
        raise InputError("no_assisted_answers", "Nobody has answered with a suggestion yet.")

    def sides(
        column: FloatArray, among: BoolArray, bounds: tuple[int, int] | None
    ) -> list[Estimate]:
        return [
            sample_mean(_by_item(item, column, among & own), bounds)
            for own in (assisted, ~assisted)
        ]

    def share(name: str, column: BoolArray) -> Contrast:
        return _contrast(name, *sides(column.astype(float), counts, (0, 1)))

    timed = counts & (rows["milliseconds"] > 0)
    logarithms = sides(np.log(rows["milliseconds"].clip(1) / 1000), timed, None)
    has = [set(stored.kind.labels_in(own)) for own in distinct]
    return SuggestionEffect(
        stored.task.name,
        list(dict.fromkeys(names[uid] for uid in uids)),
        share("Same answer as the model", value == suggested),
        _contrast("Seconds per answer", *map(_exponentiated, logarithms)),
        [share(n, np.array([n in own for own in has])[value]) for n in stored.task.label_names],
    )


def _by_item(item: IntArray, column: FloatArray, rows: BoolArray) -> FloatArray:
    """Items were drawn to be blind, not answers, so each item counts once."""
    place = np.unique(item[rows], return_inverse=True)[1]
    means: FloatArray = np.bincount(place, column[rows]) / np.bincount(place)
    return means


def _contrast(name: str, assisted: Estimate, blind: Estimate) -> Contrast:
    return Contrast(name, assisted, blind, unpaired_difference(blind, assisted)[0])


def _exponentiated(found: Estimate) -> Estimate:
    if found.value is None or found.low is None or found.high is None:
        return found
    return Estimate(exp(found.value), exp(found.low), exp(found.high), found.n)
