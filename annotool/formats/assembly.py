"""The one step from any readers' parts to a `Reading`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from annotool.formats.candidates import has_rankings, with_common_candidates
from annotool.formats.cell_parsing import list_in
from annotool.formats.join import join_items
from annotool.formats.normalize import Resolved, normalize, resolve_gold, resolve_repeats
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import (
    NO_ANSWER,
    OTHER_TASKS,
    FileAnswers,
    LocatedAnswers,
    Part,
    RawAnswers,
    answer_keys,
    concat,
)
from annotool.formats.reading import Account, Reading
from annotool.formats.spelling import spelling_notice, unify
from annotool.formats.token_alignment import compare_tokens
from annotool.kinds import KINDS, SPANS, Kind, kind_named
from annotool.kinds.base import Form
from annotool.model.answers import SKIPPED, Answers
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Choice, Message, Notice, listed
from annotool.model.task import Task

GOLD_ANNOTATOR = "gold"

# With fewer changes of label than this, or fewer repeats, two teams could be alike by chance.
_MIN_CHANGES = 50
# Fewer answers than this that a later file changes are taken for corrections.
_MIN_REPLACED = 5


@dataclass(frozen=True)
class Aliases:
    """Today's name for names that files may still use. An alias wins over a present name."""

    tasks: Mapping[str, str] = field(default_factory=dict)
    annotators: Mapping[str, str] = field(default_factory=dict)
    # By task.
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Known:
    """What a project holds already, which files must fit in with."""

    items: Items | None = None
    tasks: Sequence[Task] = ()
    annotators: Sequence[str] = ()
    aliases: Aliases = field(default_factory=Aliases)


def assemble(parts: Sequence[Part], options: ReadOptions, known: Known | None = None) -> Reading:
    """`known` is None unless the parts are for a project."""
    tasks, known = known.tasks if known else None, known or Known()
    has_gold = any(raw.gold for part in parts for raw in part.answers)
    parts = [_as_wanted(part, options.as_, has_gold) for part in parts]
    if options.each_file:
        parts = _kept_apart(parts, options)
    if renamed := known.aliases.tasks:
        parts = [_with_tasks_renamed(part, renamed) for part in parts]
        options = replace(options, task=renamed.get(options.task or "", options.task))
    if has_rankings(parts, options):
        # One prompt may be in many comparisons, so only an id can tell which this is.
        options.refuse(["join"] if options.join == "text" else [], "preferences")
        parts, options = with_common_candidates(parts, known.items), replace(options, join="id")
    items, indexes, notices = join_items(parts, options.join, known.items)
    notices = [*notices, *compare_tokens(parts, indexes, items)]
    batches = [
        aligned(FileAnswers(part.file, raw).placed(index), items)
        for part, index in zip(parts, indexes, strict=True)
        for raw in part.answers
    ]
    names, spellings = annotator_names(batches, options, known)
    assembler = _Assembler(items, names, options, known)
    assembler.notices += [*(notice for part in parts for notice in part.notices), *notices]
    assembler.notices += [spellings] if spellings else []
    for part in parts:
        assembler.left_out.update(part.left_out)
    assembler.left_out[OTHER_TASKS] = sum(len(batch.raw.item) for batch in batches)
    for task, group in _by_task(batches, options, tasks):
        assembler.add_task(task, group)
        assembler.left_out[OTHER_TASKS] -= sum(len(batch.raw.item) for batch in group)
    if all(batch.raw.coverage for batch in batches):
        _refuse_coverage(batches)
    return assembler.reading(parts)


def continues_spans(parts: Sequence[Part], options: ReadOptions, known: Known | None) -> bool:
    """Whether tags that were read per token belong to a project's task with one span per word."""
    raws = [raw for part in parts for raw in part.answers if raw.kind and raw.kind.is_tag_per_token]
    if options.kind or not raws or known is None:
        return False
    of_spans = [task for task in known.tasks if kind_named(task.kind) is SPANS]
    if options.task:
        wanted = known.aliases.tasks.get(options.task, options.task)
        return any(task.name == wanted for task in of_spans)
    if any(kind_named(task.kind).is_tag_per_token for task in known.tasks):
        return False
    tags = {str(tag) for raw in raws for value in raw.values for tag in list_in(value) or ()}
    return any(2 * len(tags.intersection(task.label_names)) > len(tags) for task in of_spans)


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


def _kept_apart(parts: Sequence[Part], options: ReadOptions) -> Sequence[Part]:
    """With each file's tasks or annotators named after it."""
    if sum(bool(part.answers) for part in parts) < 2:
        options.refuse(["each_file"], "the answers of one file")
    titles = [part.sheet or Path(part.file or "").stem for part in parts]
    if len(set(titles)) < len(titles):
        titles = [f"{title} {number}".strip() for number, title in enumerate(titles, 1)]

    def named(raw: RawAnswers, title: str, has_tasks: bool) -> RawAnswers:
        if options.each_file == "task":
            return replace(raw, task=f"{title} {raw.task}" if has_tasks else title)
        people = [f"{title} {name}" if raw.annotators[1:] else title for name in raw.annotators]
        return replace(raw, annotators=people) if options.each_file == "annotator" else raw

    return [
        replace(part, answers=[named(raw, title, bool(part.answers[1:])) for raw in part.answers])
        for part, title in zip(parts, titles, strict=True)
    ]


def _refuse_replacing(located: LocatedAnswers) -> None:
    """Files that answer the same items under the same names may be about different questions."""
    if located.file is None:
        return
    answers, keys = located.answers, answer_keys(located.answers)
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero((np.diff(keys[order]) == 0) & (np.diff(located.file[order]) != 0))
    changed = again[answers.value[order[again]] != answers.value[order[again + 1]]]
    if len(changed) < _MIN_REPLACED or len(again) * 10 < len(answers):
        return
    first, second = (located.files[located.file[row]] for row in order[changed[0] :][:2])
    meanings = {
        "task": Message("each_a_task", "Each is a task."),
        "annotator": Message("each_an_annotator", "Each has its own annotators:"),
        "version": Message("each_a_version", "The later answers replace the earlier ones:"),
    }
    raise InputError(
        "files_overlap",
        "It has the same annotators and items as {first}, with other answers. "
        "Say what each is with {option.each_file}.",
        first=first,
        file=second,
        choices=[Choice(meaning, {"each_file": name}) for name, meaning in meanings.items()],
    )


def _with_tasks_renamed(part: Part, renamed: Mapping[str, str]) -> Part:
    answers = [replace(raw, task=renamed.get(raw.task or "", raw.task)) for raw in part.answers]
    return replace(part, answers=answers)


def _refuse_coverage(coverage: Sequence[FileAnswers]) -> None:
    """Who saw what means something only beside spans, or other answers that may be empty."""
    if coverage:
        raise InputError(
            "no_label_column",
            "There is no label column. Name it with {option.label_column}.",
            file=coverage[0].file,
        )


def _as_one_annotator(gold: Sequence[FileAnswers]) -> dict[str, str]:
    return {name: GOLD_ANNOTATOR for batch in gold for name in batch.raw.annotators}


class _Assembler:
    """Normalizes one task after another, and keeps the account."""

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

    def add_task(self, task: Task, batches: Sequence[FileAnswers]) -> None:
        kind = KINDS.get(task.kind)
        coverage = [batch for batch in batches if batch.raw.coverage]
        if not (kind and kind.empty is not None):
            _refuse_coverage(coverage)
        votes = [batch for batch in batches if not batch.raw.gold]
        _refuse_copies(votes, self._names)
        if len(votes) > len(coverage):
            located = self._normalized(concat(task, self._items, votes, self._names))
            if not self._options.each_file and not all(batch.raw.verbatim for batch in votes):
                _refuse_replacing(located)
            is_distinct = len(votes) == 1 and votes[0].raw.distinct
            is_distinct &= len(located.answers.annotators) == len(votes[0].raw.annotators)
            resolved = Resolved(located.answers) if is_distinct else resolve_repeats(located)
            self._keep(resolved, self._answers)
            task = resolved.answers.task
        if gold := [batch for batch in batches if batch.raw.gold]:
            located = concat(task, self._items, gold, _as_one_annotator(gold))
            self._keep(resolve_gold(self._normalized(located)), self._gold)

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

    def _normalized(self, located: LocatedAnswers) -> LocatedAnswers:
        wanted = located.without_annotator("")
        former_names = self._known.aliases.labels.get(located.answers.task.name)
        checked, notices = normalize(wanted, self._options, former_names)
        self.notices += notices
        unwanted = len(located.answers) - len(wanted.answers)
        self.left_out["answers of unwanted annotators"] += unwanted
        self.left_out[NO_ANSWER] += len(wanted.answers) - len(checked.answers)
        return checked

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


def _by_task(
    batches: Sequence[FileAnswers], options: ReadOptions, tasks: Sequence[Task] | None
) -> list[tuple[Task, list[FileAnswers]]]:
    """Each task as far as it is known beforehand. `tasks` are a project's, in an import."""
    groups = _by_name(batches, options, tasks)
    return [(_task(name, group, options, tasks or ()), group) for name, group in groups.items()]


def _by_name(
    batches: Sequence[FileAnswers], options: ReadOptions, tasks: Sequence[Task] | None
) -> dict[str, list[FileAnswers]]:
    """`options.task` picks one of the tasks, or names one that has no name or is imported."""
    real = [batch.raw for batch in batches if not batch.raw.coverage]
    named = list(dict.fromkeys(raw.task for raw in real if raw.task))
    if not real:
        return {}
    if options.task and named and options.task not in named:
        if len(named) > 1 or tasks is None:
            raise InputError(
                "no_such_task",
                "There is no task {name!r} here, only {tasks}.",
                name=options.task,
                tasks=listed(named),
            )
        return {options.task: list(batches)}
    kind = kind_named(options.kind) if options.kind else real[0].kind
    likely = _likely_tasks(kind, real[0].column, tasks or ())
    wanted = [options.task] if options.task else named or likely
    if len(wanted) > 1 and not all(raw.task for raw in real):
        raise task_question(wanted)
    return {name: [b for b in batches if b.raw.task in (None, name)] for name in wanted}


def task_question(names: Sequence[str], file: str | None = None) -> InputError:
    return InputError(
        "several_tasks",
        "There are the tasks {tasks}. Choose one with {option.task}.",
        tasks=listed(names),
        file=file,
        choices=[Choice(Message("task", "{name!r}:", name=name), {"task": name}) for name in names],
    )


def _likely_tasks(kind: Kind | None, column: str | None, tasks: Sequence[Task]) -> list[str]:
    """For answers that name no task: those that could take them, or else a new one."""
    of_column = [task for task in tasks if column is None or task.column in (None, column)]
    fitting = [task.name for task in of_column if kind is None or _could_take(task, kind)]
    if fitting or kind is None:
        return fitting or [TASK_NAME]
    return [column or kind.name if any(task.name == TASK_NAME for task in tasks) else TASK_NAME]


def _could_take(task: Task, kind: Kind) -> bool:
    own = kind_named(task.kind)
    return own is kind or (Form.LABEL is kind.forms[0] and Form.LABEL in own.forms)


def _task(
    name: str, batches: Sequence[FileAnswers], options: ReadOptions, tasks: Sequence[Task]
) -> Task:
    stated = sorted({batch.raw.kind.name for batch in batches if batch.raw.kind})
    column = next((batch.raw.column for batch in batches if batch.raw.column), None)
    for task in tasks:
        if task.name == name:
            if options.kind not in (None, task.kind):
                raise InputError(
                    "task_of_another_kind",
                    "The task {name!r} is of the kind {own!r}, not {kind!r}. "
                    "Name another task with {option.task}.",
                    name=name,
                    own=task.kind,
                    kind=options.kind,
                )
            if column and task.column not in (None, column):
                raise InputError(
                    "task_of_another_column",
                    "The task {name!r} holds the column {own}, not {column}. Choose that with "
                    "{option.label_column}, or name another task with {option.task}.",
                    name=name,
                    own=task.column,
                    column=column,
                )
            takes_column = "column" in kind_named(task.kind).task_settings
            return replace(task, column=column) if column and takes_column else task
    if len(stated) > 1 and not options.kind:
        raise InputError(
            "several_kinds",
            "The files hold answers of the kinds {kinds}. Give {option.kind}.",
            kinds=listed(stated),
            choices=[
                Choice(Message("kind", "{kind}:", kind=kind), {"kind": kind}) for kind in stated
            ],
        )
    return Task(name, options.kind or next(iter(stated), ""), column=column)


def annotator_names(
    batches: Sequence[FileAnswers], options: ReadOptions, known: Known
) -> tuple[dict[str, str], Notice | None]:
    """The final name for each one in the files. It is empty for those to leave out."""
    raws = [batch.raw for batch in batches if not batch.raw.gold]
    written = dict.fromkeys(name for raw in raws for name in raw.annotators)
    typed = (name for raw in raws if not raw.verbatim for name in raw.annotators)
    aliases = known.aliases.annotators
    unified = unify(dict.fromkeys(typed), dict.fromkeys([*known.annotators, *aliases]))
    names = {name: unified.get(name, name) for name in written}
    chosen = options.annotator_names
    if unknown := chosen.keys() - written.keys() - set(names.values()):
        raise InputError(
            "no_such_annotator",
            "There is no annotator {names} to rename.",
            names=listed(sorted(unknown)),
        )
    final = {
        old: chosen.get(old, chosen.get(new, aliases.get(new, new))) for old, new in names.items()
    }
    return final, spelling_notice(unified, "annotator")


def _refuse_copies(batches: Sequence[FileAnswers], names: Mapping[str, str]) -> None:
    """Under the same names, the copy's answers are duplicates, and count once anyway."""
    by_size: dict[tuple[int, int], list[FileAnswers]] = {}
    for batch in batches:
        if len(batch.raw.annotators) > 1:
            by_size.setdefault((len(batch.raw.annotators), len(batch.raw.item)), []).append(batch)
    for alike in filter(lambda group: len(group) > 1, by_size.values()):
        by_pattern: dict[tuple[bytes, ...], list[FileAnswers]] = {}
        for batch in alike:
            if pattern := _pattern(batch.raw):
                by_pattern.setdefault(pattern, []).append(batch)
        for one, other in (pair for same in by_pattern.values() for pair in combinations(same, 2)):
            people = [{names.get(n, n) for n in each.raw.annotators} for each in (one, other)]
            is_renamed = not (people[0] & people[1]) and all(map(any, people))
            if one.file != other.file and (is_renamed or one.raw.anonymous):
                raise InputError(
                    "same_answers",
                    "It holds the same answers as {first}, under other annotators' names, "
                    "so they would count twice. Give only one of the two files.",
                    first=one.file,
                    file=other.file,
                )


def _pattern(raw: RawAnswers) -> tuple[bytes, ...]:
    """For each annotator, where the label changes. That outlasts new ids and new spellings."""
    order = np.argsort(raw.annotator, kind="stable")
    ends = np.flatnonzero(np.diff(raw.annotator[order])) + 1
    changes = [np.diff(own) != 0 for own in np.split(raw.value[order], ends)]
    changed = sum(int(own.sum()) for own in changes)
    # Written answers and measurements change every time, whoever gives them.
    is_distinctive = min(changed, len(order) - len(changes) - changed) >= _MIN_CHANGES
    return tuple(sorted(own.tobytes() for own in changes)) if is_distinctive else ()


def aligned(batch: FileAnswers, items: Items) -> FileAnswers:
    """With offsets in code points. It waits for the join, as the texts may be in another file."""
    raw, texts = batch.raw, items.texts
    if raw.covered is None or texts is None:
        return batch
    from annotool.formats.tools.offsets import Mark, in_code_points

    values, is_moved = list(raw.values), False
    stated = zip(raw.covered[0], map(int, raw.covered[1]), strict=True)
    # Each answer has a value of its own, in the order of the rows.
    for code, item in enumerate(map(int, raw.item)):
        marks = [Mark([span[:2]], span.label, *next(stated)) for span in values[code]]
        if not marks or (text := texts[item]) is None:
            continue
        try:
            placed = in_code_points(text, marks)
        except InputError as error:
            raise InputError(error.cause, file=batch.file, line=error.line) from None
        if placed != [mark.fragments for mark in marks]:
            values[code] = [(*own[0], mark.label) for own, mark in zip(placed, marks, strict=True)]
            is_moved = True
    raw = replace(raw, values=values if is_moved else raw.values, covered=None)
    return FileAnswers(batch.file, raw)
