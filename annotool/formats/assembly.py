"""The one step from any readers' parts to a `Reading`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from annotool.formats.copies import refuse_copies
from annotool.formats.covered import aligned
from annotool.formats.grouping import annotator_names, by_task
from annotool.formats.joining import join_items
from annotool.formats.options import ReadOptions
from annotool.formats.part import NO_ANSWER, OTHER_TASKS, Part
from annotool.formats.pile import Batch, Pile, heap
from annotool.formats.reading import Account, Reading
from annotool.formats.repeats import Resolved, resolve_gold, resolve_repeats
from annotool.formats.settling import settle
from annotool.kinds import KINDS
from annotool.model.answers import SKIPPED, Answers
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice
from annotool.model.task import Task

GOLD_ANNOTATOR = "gold"


@dataclass(frozen=True)
class Known:
    """What a project holds already, which files must fit in with."""

    items: Items | None = None
    tasks: Sequence[Task] = ()
    # By task: today's name for each label that was renamed or merged.
    former_names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    annotators: Sequence[str] = ()


def assemble(parts: Sequence[Part], options: ReadOptions, known: Known | None = None) -> Reading:
    """`known` is None unless the parts are for a project."""
    tasks, known = known.tasks if known else None, known or Known()
    has_gold = any(raw.gold for part in parts for raw in part.answers)
    parts = [_as_wanted(part, options.as_, has_gold) for part in parts]
    items, indexes, notices = join_items(parts, options.join, known.items)
    batches = [
        aligned(Batch(part.file, raw).placed(index), items)
        for part, index in zip(parts, indexes, strict=True)
        for raw in part.answers
    ]
    names, spellings = annotator_names(batches, options, known.annotators)
    tally = _Tally(items, names, options, known)
    tally.notices += [*(notice for part in parts for notice in part.notices), *notices]
    tally.notices += [spellings] if spellings else []
    for part in parts:
        tally.left_out.update(part.left_out)
    tally.left_out[OTHER_TASKS] = sum(len(batch.raw.item) for batch in batches)
    for task, group in by_task(batches, options, tasks):
        tally.add_task(task, group)
        tally.left_out[OTHER_TASKS] -= sum(len(batch.raw.item) for batch in group)
    if all(batch.raw.coverage for batch in batches):
        _refuse_coverage(batches)
    return tally.reading(parts)


def _as_wanted(part: Part, as_: str | None, has_gold: bool) -> Part:
    """Without the answers that `as_` does not ask for."""
    if as_ is None:
        return part
    if as_ == "gold" and not has_gold:
        return replace(part, answers=[replace(raw, gold=not raw.coverage) for raw in part.answers])
    answers, left_out = [], Counter(part.left_out)
    for raw in part.answers:
        if as_ == ("gold" if raw.gold else "labels"):
            answers.append(raw)
        else:
            left_out["gold values" if raw.gold else "answers"] += len(raw.item)
    return replace(part, answers=answers, left_out=left_out)


def _refuse_coverage(coverage: Sequence[Batch]) -> None:
    """Who saw what means something only beside spans, or other answers that may be empty."""
    if coverage:
        raise InputError("There is no label column. Name it with --label-column.", coverage[0].file)


def _as_one_annotator(gold: Sequence[Batch]) -> dict[str, str]:
    return {name: GOLD_ANNOTATOR for batch in gold for name in batch.raw.annotators}


class _Tally:
    """Settles one task after another, and keeps the account."""

    def __init__(
        self, items: Items, names: Mapping[str, str], options: ReadOptions, known: Known
    ) -> None:
        self.notices: list[Notice] = []
        self.left_out: Counter[str] = Counter()
        self._items = items
        self._names = names
        self._options = options
        self._known = known
        self._counts: Counter[str] = Counter()
        self._answers: list[Answers] = []
        self._gold: list[Answers] = []

    def add_task(self, task: Task, batches: Sequence[Batch]) -> None:
        kind = KINDS.get(task.kind)
        coverage = [batch for batch in batches if batch.raw.coverage]
        if not (kind and (kind.anchored or kind.several)):
            _refuse_coverage(coverage)
        votes = [batch for batch in batches if not batch.raw.gold]
        refuse_copies(votes, self._names)
        if len(votes) > len(coverage):
            pile = self._settled(heap(task, self._items, votes, self._names))
            is_distinct = len(votes) == 1 and votes[0].raw.distinct
            is_distinct &= len(pile.answers.annotators) == len(votes[0].raw.annotators)
            resolved = Resolved(pile.answers) if is_distinct else resolve_repeats(pile)
            self._keep(resolved, self._answers)
            task = resolved.answers.task
        if gold := [batch for batch in batches if batch.raw.gold]:
            pile = heap(task, self._items, gold, _as_one_annotator(gold))
            self._keep(resolve_gold(self._settled(pile)), self._gold)

    def reading(self, parts: Sequence[Part]) -> Reading:
        shapes = [part.shape for part in parts if part.answers] or [part.shape for part in parts]
        return Reading(
            " and ".join(dict.fromkeys(shapes)),
            self._items,
            self._answers,
            self._gold,
            Account(**self._counts, left_out=dict(+self.left_out)),
            list(dict.fromkeys(self.notices)),
            [part.preview for part in parts if part.preview],
            self._names,
        )

    def _settled(self, pile: Pile) -> Pile:
        wanted = pile.without_annotator("")
        former_names = self._known.former_names.get(pile.answers.task.name)
        settled, notices = settle(wanted, self._options, former_names)
        self.notices += notices
        self.left_out["answers of unwanted annotators"] += len(pile.answers) - len(wanted.answers)
        self.left_out[NO_ANSWER] += len(wanted.answers) - len(settled.answers)
        return settled

    def _keep(self, resolved: Resolved, among: list[Answers]) -> None:
        answers, duplicate, replaced, notices = resolved
        skips = answers.value == SKIPPED
        if answers.replaced is not None:
            skips &= ~answers.replaced
        skipped = int(np.count_nonzero(skips))
        kept = len(answers) - skipped - replaced
        self._counts.update(kept=kept, skipped=skipped, duplicate=duplicate, replaced=replaced)
        self.notices += notices
        if len(answers):
            among.append(answers)
