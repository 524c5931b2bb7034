"""What people submitted in another tool, held until all files have shown what the tasks are."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, Records
from annotool.formats.spelling import spelling_key
from annotool.formats.tools.offsets import Fragments, Mark, in_code_points
from annotool.kinds import CATEGORY, MULTILABEL, SPANS, Kind
from annotool.kinds.spans import shared_span
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.values import Span, Spans

_REMARKS = {
    "offsets_converted": "The offsets of {} counted UTF-16 units or short line ends, and were "
    "converted to fit the text.",
    "discontinuous_spans": "A span here is one stretch of text, so each fragment of {} with gaps "
    "became a span of its own.",
}


class Question(NamedTuple):
    """A task as a file shows it. Choices are a list under CATEGORY, however many there are."""

    task: str | None
    # None leaves the kind to be told from the values.
    kind: Kind | None


@dataclass(slots=True)
class Submission:
    item: int
    annotator: str
    values: Mapping[Question, Any]
    line: int | None = None
    skipped: bool = False
    gold: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)


class ToolFile(Records):
    """A question that a submission lacks was shown and left empty, unless `by_question` says
    that each submission names all that it was asked."""

    def __init__(
        self, file: str, shape: str, *, local_ids: bool = False, by_question: bool = False
    ) -> None:
        super().__init__(file, shape, local_ids=local_ids)
        self.by_question = by_question
        self.submissions: list[Submission] = []
        # Questions that the file says allow several choices.
        self.several: set[Question] = set()
        self.remarked: Counter[str] = Counter()

    def spans(self, text: str | None, marks: Sequence[Mark], *, utf16: bool = False) -> Spans:
        """The marks as spans of code points, checked against the text where there is one."""
        if text is None:
            placed = [mark.fragments for mark in marks]
        else:
            placed = in_code_points(text, marks, utf16=utf16)
        spans: list[Span] = []
        for mark, fragments in zip(marks, placed, strict=True):
            before = len(spans)
            for start, end in _joined(text, fragments):
                if start != end:
                    spans.append(shared_span(start, end, mark.label))
            if fragments != mark.fragments:
                self.remarked["offsets_converted"] += 1
            if len(spans) > before + 1:
                self.remarked["discontinuous_spans"] += 1
            elif len(spans) == before:
                self.leave_out("spans of no length")
        return tuple(spans)


def parts_of(
    files: Sequence[ToolFile], options: ReadOptions, *, empty_may_be_unseen: bool = False
) -> list[Part]:
    """`empty_may_be_unseen` is for a tool that also lists the items which a person never opened."""
    asked = [
        dict.fromkeys(question for entry in file.submissions for question in entry.values)
        for file in files
    ]
    kinds = {question: question.kind for questions in asked for question in questions}
    _refuse_mixed_kinds(files, list(kinds))
    for question in _with_several_choices(files, options):
        kinds[question] = MULTILABEL
    for file, questions in zip(files, asked, strict=True):
        own = {question: kinds[question] for question in questions or kinds}
        if not own or (empty_may_be_unseen and _empty_is_unseen(file, own, options)):
            seen = [entry for entry in file.submissions if not _is_empty(entry)] if own else []
            file.leave_out("records without labels", len(file.submissions) - len(seen))
            file.submissions = seen
        for entry in file.submissions:
            for question in entry.values if file.by_question else own:
                file.answer(
                    entry.item,
                    entry.annotator,
                    _value(entry, question, kinds[question]),
                    kind=kinds[question],
                    task=question.task,
                    line=entry.line,
                    gold=entry.gold,
                    **entry.details,
                )
        file.submissions = []
    for code, count in sum((f.remarked for f in files if f.remarked), Counter[str]()).items():
        files[0].notices.append(Notice(code, _REMARKS[code].format(counted(count, "span"))))
    return [file.part() for file in files]


def _refuse_mixed_kinds(files: Sequence[ToolFile], questions: Sequence[Question]) -> None:
    first: dict[str | None, Kind] = {}
    for task, kind in questions:
        if kind and first.setdefault(task, kind) is not kind:
            file, line = next(
                (file.file, entry.line)
                for file in files
                for entry in file.submissions
                if (task, kind) in entry.values
            )
            cause = (
                f"This answer is of the kind {kind.name!r}, and those before {first[task].name!r}."
            )
            raise InputError(cause, file, line)


def _with_several_choices(files: Sequence[ToolFile], options: ReadOptions) -> set[Question]:
    fewest = 0 if options.kind == MULTILABEL.name else 2
    return {question for file in files for question in file.several} | {
        question
        for file in files
        for entry in file.submissions
        for question, value in entry.values.items()
        if question.kind is CATEGORY and len(set(value)) >= fewest
    }


def _value(entry: Submission, question: Question, kind: Kind | None) -> Any:
    """Where a question was left empty: nothing to mark if that is an answer, or else a skip."""
    if entry.skipped:
        return None
    value = entry.values.get(question)
    if kind in (SPANS, MULTILABEL):
        return value or []
    return next(iter(value or ()), None) if kind is CATEGORY else value


def _is_empty(entry: Submission) -> bool:
    return not entry.skipped and all(value in (None, [], ()) for value in entry.values.values())


def _empty_is_unseen(
    file: ToolFile, kinds: Mapping[Question, Kind | None], options: ReadOptions
) -> bool:
    if options.as_ == "items" or not {SPANS, MULTILABEL} & set(kinds.values()):
        return True
    empty = [entry for entry in file.submissions if _is_empty(entry)]
    if empty and options.empty_lists is None:
        raise InputError(
            f"In {counted(len(empty), 'record')} an annotator marked nothing, and the file does "
            "not say whether they found nothing or never saw the item. Say which with "
            "--empty-lists answer or --empty-lists unseen.",
            file.file,
            empty[0].line,
        )
    return options.empty_lists == "unseen"


def _joined(text: str | None, fragments: Fragments) -> Fragments:
    """Fragments with only white space between them are one stretch, as over a line break."""
    if len(fragments) == 1 or text is None:
        return fragments
    stretches: list[tuple[int, int]] = []
    for start, end in sorted(fragments):
        if stretches and not text[stretches[-1][1] : start].strip():
            first, last = stretches.pop()
            start, end = first, max(last, end)
        stretches.append((start, end))
    return stretches


def with_slips_of_spelling(parts: Sequence[Part]) -> list[Part]:
    """A task that has one label in two spellings is read as a typed table is, which joins them."""
    cells: defaultdict[str | None, set[str]] = defaultdict(set)
    for raw in (raw for part in parts for raw in part.answers if raw.kind is None):
        cells[raw.task].update(raw.values)
    typed = {task for task, own in cells.items() if len(set(map(spelling_key, own))) < len(own)}
    return [
        replace(part, answers=[replace(a, verbatim=a.task not in typed) for a in part.answers])
        for part in parts
    ]
