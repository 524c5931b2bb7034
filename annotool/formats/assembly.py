"""The one step from any readers' parts to a `Reading`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from annotool.formats.joining import join_items
from annotool.formats.options import ReadOptions
from annotool.formats.part import Part
from annotool.formats.pile import Batch, Pile, heap
from annotool.formats.reading import Account, Reading
from annotool.formats.repeats import Resolved, resolve_repeats
from annotool.formats.settling import settle
from annotool.formats.spelling import spelling_notice, unify
from annotool.kinds import kind_named
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import IntArray
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.items import Items
from annotool.model.phrases import listed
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
    has_gold = any(raw.gold for part in parts for raw in part.answers)
    parts = [_as_wanted(part, options, has_gold) for part in parts]
    anchored = any(raw.kind and raw.kind.anchored for part in parts for raw in part.answers)
    joined = join_items(parts, options.join, anchored=anchored, known=known and known.items)
    assembly = _Assembly(joined.items, options, known or Known())
    assembly.notices += [notice for part in parts for notice in part.notices] + [*joined.notices]
    for part in parts:
        assembly.left_out.update(part.left_out)
    batches = [
        Batch(part.file, replace(raw, item=_placed(raw.item, index)))
        for part, index in zip(parts, joined.indexes, strict=True)
        for raw in part.answers
    ]
    names = assembly.annotator_names(batches)
    for name, group in _by_task(batches, options, known).items():
        assembly.add_task(name, group, names)
    return assembly.reading(parts)


def _as_wanted(part: Part, options: ReadOptions, has_gold: bool) -> Part:
    """Without the answers that `as_` does not ask for."""
    if options.as_ == "gold" and not has_gold:
        return replace(part, answers=[replace(raw, gold=not raw.coverage) for raw in part.answers])
    unwanted = {"items": (False, True), "labels": (True,), "gold": (False,)}.get(
        options.as_ or "", ()
    )
    left_out = Counter(part.left_out)
    for raw in part.answers:
        if raw.gold in unwanted:
            left_out["gold values" if raw.gold else "answers"] += len(raw.item)
    answers = [raw for raw in part.answers if raw.gold not in unwanted]
    return replace(part, answers=answers, left_out=left_out)


def _placed(item: IntArray, index: IntArray | None) -> IntArray:
    return item if index is None else index[item]


def _by_task(
    batches: Sequence[Batch], options: ReadOptions, known: Known | None
) -> dict[str, list[Batch]]:
    """--task chooses among the files' tasks. It also names one that has no name, or is imported."""
    real = [batch for batch in batches if not batch.raw.coverage]
    named = list(dict.fromkeys(batch.raw.task for batch in real if batch.raw.task))
    if not real:
        return {}
    if options.task and named and options.task not in named:
        if len(named) > 1 or known is None:
            raise InputError(f"There is no task {options.task!r} here, only {listed(named)}.")
        return {options.task: list(batches)}
    present = named or [task.name for task in (known.tasks if known else ())]
    if not options.task and len(present) > 1 and not all(batch.raw.task for batch in real):
        raise InputError(f"There are the tasks {listed(present)}. Choose one with --task.")
    wanted = [options.task] if options.task else present or [TASK_NAME]
    return {name: [b for b in batches if b.raw.task in (None, name)] for name in wanted}


class _Assembly:
    def __init__(self, items: Items, options: ReadOptions, known: Known) -> None:
        self.notices: list[Notice] = []
        self.left_out: Counter[str] = Counter()
        self._items = items
        self._options = options
        self._known = known
        self._counts: Counter[str] = Counter()
        self._answers: list[Answers] = []
        self._gold: list[Answers] = []

    def annotator_names(self, batches: Sequence[Batch]) -> dict[str, str]:
        """The final name for each one in the files. It is empty for those to leave out."""
        raws = [batch.raw for batch in batches]
        written = dict.fromkeys(name for raw in raws for name in raw.annotators)
        typed = (name for raw in raws if not (raw.verbatim or raw.gold) for name in raw.annotators)
        names = unify(typed, self._known.annotators)
        if notice := spelling_notice(names, "annotator"):
            self.notices.append(notice)
        names = {name: names.get(name, name) for name in written}
        chosen = self._options.annotator_names
        if unknown := chosen.keys() - written.keys() - set(names.values()):
            raise InputError(f"There is no annotator {listed(sorted(unknown))} to rename.")
        return {old: chosen.get(old, chosen.get(new, new)).strip() for old, new in names.items()}

    def add_task(self, name: str, batches: Sequence[Batch], names: Mapping[str, str]) -> None:
        task = self._task(name, batches)
        kind = kind_named(task.kind) if task.kind else None
        if not (kind and (kind.anchored or kind.several)):
            for seen in (batch for batch in batches if batch.raw.coverage):
                raise InputError(
                    "There is no label column. Name it with --label-column.", seen.file
                )
        votes = [batch for batch in batches if not batch.raw.gold]
        if not all(batch.raw.coverage for batch in votes):
            pile = self._settled(heap(task, self._items, votes, names))
            is_distinct = len(votes) == 1 and votes[0].raw.distinct
            is_distinct &= len(pile.answers.annotators) == len(votes[0].raw.annotators)
            resolved = Resolved(pile.answers) if is_distinct else resolve_repeats(pile)
            self._answers.append(self._counted(resolved))
            task = resolved.answers.task
        if gold := [batch for batch in batches if batch.raw.gold]:
            pile = heap(task, self._items, gold, dict.fromkeys(names, GOLD_ANNOTATOR))
            self._gold.append(self._counted(_one_gold_value(self._settled(pile))))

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
        )

    def _task(self, name: str, batches: Sequence[Batch]) -> Task:
        stated = {batch.raw.kind.name for batch in batches if batch.raw.kind}
        wanted = self._options.kind
        for task in self._known.tasks:
            if task.name == name:
                if wanted not in (None, task.kind):
                    raise InputError(
                        f"The task {name!r} is of the kind {task.kind!r}, not {wanted!r}. "
                        "Name another task with --task."
                    )
                return task
        if len(stated) > 1 and not wanted:
            raise InputError(f"The files hold answers of the kinds {listed(sorted(stated))}.")
        return Task(name, wanted or next(iter(stated), ""))

    def _settled(self, pile: Pile) -> Pile:
        answers = pile.answers
        if "" in answers.annotators:
            pile = _without_annotator(pile, answers.annotators.index(""))
            self.left_out["answers of annotators left out"] += len(answers) - len(pile.answers)
        former_names = self._known.former_names.get(answers.task.name)
        settled, notices = settle(pile, self._options, former_names)
        self.notices += notices
        self.left_out["cells with no answer"] += len(pile.answers) - len(settled.answers)
        return settled

    def _counted(self, resolved: Resolved) -> Answers:
        answers = resolved.answers
        skips = answers.value == SKIPPED
        if answers.replaced is not None:
            skips &= ~answers.replaced
        skipped = int(np.count_nonzero(skips))
        kept = len(answers) - skipped - resolved.replaced
        self._counts.update(
            kept=kept, skipped=skipped, duplicate=resolved.duplicate, replaced=resolved.replaced
        )
        self.notices += resolved.notices
        return answers


def _without_annotator(pile: Pile, code: int) -> Pile:
    pile = pile.where(pile.answers.annotator != code)
    answers = pile.answers
    names = [name for name in answers.annotators if name]
    answers = replace(
        answers, annotators=names, annotator=answers.annotator - (answers.annotator > code)
    )
    uses = np.bincount(answers.value + 1, minlength=len(answers.values) + 1)[1:]
    return replace(pile, answers=answers).without_values((uses == 0).tolist())


def _one_gold_value(pile: Pile) -> Resolved:
    """An item may repeat its gold value, as a long table does. Only texts may have several."""
    answers = pile.answers
    pairs = answers.item.astype(np.int64) * (len(answers.values) + 1) + answers.value + 1
    first = np.zeros(len(answers), dtype=bool)
    first[np.unique(pairs, return_index=True)[1]] = True
    pile = pile.where(first)
    item = pile.answers.item
    again = np.setdiff1d(np.arange(len(item)), np.unique(item, return_index=True)[1])
    if len(again) and kind_named(answers.task.kind).uses_labels:
        cause = f"The item {answers.items.ids[item[again[0]]]!r} has another gold value before."
        raise pile.error_at_row(cause, again[0])
    return Resolved(pile.answers, duplicate=len(answers) - len(item))
