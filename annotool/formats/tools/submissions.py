"""What people submitted in another tool, held until all files have shown what the tasks are."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, Records
from annotool.formats.spelling import spelling_key
from annotool.formats.tools.offsets import Fragments, Mark, in_code_points
from annotool.kinds import CATEGORY, MULTILABEL, Kind
from annotool.kinds.spans import shared_span
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, counted
from annotool.model.values import Relation, Span, Spans, one_value_each

_MIN_WORDS_OF_TEXT = 3
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)\.0")


class Question(NamedTuple):
    """A task as a file shows it. Choices are a list under CATEGORY, however many there are."""

    task: str | None
    # None leaves the kind to be told from the values.
    kind: Kind | None


class Link(NamedTuple):
    """A relation as a tool wrote it, between the ids of two marks."""

    source: Hashable
    target: Hashable
    type: str
    directed: bool = True


class Suggested(NamedTuple):
    """A model's prediction that a tool keeps beside people's answers."""

    # None where the tool's id means something on one server only.
    id: object
    text: str | None
    line: int
    model: str | None
    # None for a result with nothing in it.
    question: str | None
    value: Any
    score: Any


@dataclass(slots=True)
class Submission:
    item: int
    annotator: str
    values: Mapping[Question, Any]
    line: int | None = None
    skipped: bool = False
    gold: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)
    # The submissions of one form were all asked the same questions.
    form: str = ""


class ToolFile(Records):
    """The items and submissions of one file.

    A question that a submission lacks was shown and left empty, unless `by_question` says that
    each submission names all that it was asked.
    """

    def __init__(
        self, file: str, shape: str, *, local_ids: bool = False, by_question: bool = False
    ) -> None:
        super().__init__(file, shape, local_ids=local_ids)
        self.by_question = by_question
        self.submissions: list[Submission] = []
        # Questions that the file says allow several choices.
        self.several: set[Question] = set()
        self.unreadable: Counter[str] = Counter()
        self.converted_spans = 0

    def item(
        self,
        id: object,
        text: str | None = None,
        fields: Mapping[str, Any] | None = None,
        line: int | None = None,
    ) -> int:
        """A tool's ids are whole numbers, which a data frame may have saved as 7.0."""
        if id is not None and (whole := _WHOLE_NUMBER.fullmatch(str(id))):
            id = whole[1]
        return super().item(id, text, fields, line)

    def cannot_hold(self, cause: str, count: int = 1) -> None:
        """Count answers of a form that annotool lacks. Asking for only those is an error."""
        self.unreadable[cause] += count
        self.leave_out(cause, count)

    def spans(
        self,
        text: str | None,
        marks: Sequence[Mark],
        links: Sequence[Link] = (),
        *,
        utf16: bool = False,
    ) -> Spans:
        """The marks as spans of code points, checked against the text where there is one."""
        if text is None:
            placed = [mark.fragments for mark in marks]
        else:
            placed = in_code_points(text, marks, utf16=utf16)
        spans: list[Span] = []
        by_id: defaultdict[Hashable, list[Span]] = defaultdict(list)
        for mark, fragments in zip(marks, placed, strict=True):
            self.converted_spans += fragments != mark.fragments
            if span := _span(text, mark, fragments):
                spans.append(span)
                by_id[mark.id].append(span)
            else:
                self.leave_out("spans of no length")
        by_id.pop(None, None)
        return (*spans, *self.related(by_id, links))

    def related(
        self, spans: Mapping[Hashable, Sequence[Span]], links: Iterable[Link]
    ) -> Iterator[Span]:
        """For each link between the `spans` with its ids, its source with just that relation."""
        for link in links:
            ends = list(product(spans.get(link.source, ()), spans.get(link.target, ())))
            self.leave_out("relations that do not join two spans", not ends)
            # Two ids may stand for one span, and that it is the same as itself says nothing.
            for source, target in (e for e in ends if link.directed or e[0].bare != e[1].bare):
                yield source.bare._replace(relations=[Relation(link.type, target, link.directed)])


def parts_of(
    files: Sequence[ToolFile], options: ReadOptions, *, empty_may_be_unseen: bool = False
) -> list[Part]:
    """One part per file, with each task's kind settled across all of them.

    `empty_may_be_unseen` is for a tool that also lists the items which a person never opened.
    """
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
        forms: dict[str, dict[Question, Any]] = defaultdict(dict)
        for entry in file.submissions:
            forms[entry.form].update(entry.values)
        for entry in file.submissions:
            for question in entry.values if file.by_question else forms[entry.form] or own:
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
    files[0].notices += _span_notices(files)
    parts = [file.part() for file in files]
    if options.as_ in ("labels", "gold") and not any(part.answers for part in parts):
        _refuse_unreadable_answers(files)
    return parts


def _refuse_unreadable_answers(files: Sequence[ToolFile]) -> None:
    if unreadable := sum((file.unreadable for file in files), Counter[str]()):
        raise InputError(
            "answers_not_held",
            "annotool cannot hold the answers in this export: {causes}.",
            causes=", ".join(f"{cause} ({count:,})" for cause, count in unreadable.items()),
            file=files[0].file,
        )


def are_written(entries: Iterable[tuple[int, str]]) -> bool:
    """Whether these (item, answer) pairs are texts that people wrote, and not labels."""
    distinct = set(entries)
    answers = {answer for _, answer in distinct}
    wordy = sum(len(answer.split()) >= _MIN_WORDS_OF_TEXT for answer in answers)
    return wordy > len(answers) / 2 and len(answers) > 0.8 * len(distinct)


def _span_notices(files: Sequence[ToolFile]) -> Iterator[Notice]:
    if count := sum(file.converted_spans for file in files):
        yield Notice(
            "offsets_converted",
            "The offsets of {spans} counted UTF-16 units or short line ends, and were converted "
            "to fit the text.",
            spans=counted(count, "span"),
        )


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
            raise InputError(
                "mixed_kinds",
                "This answer is of the kind {kind!r}, and those before {before!r}.",
                kind=kind.name,
                before=first[task].name,
                file=file,
                line=line,
            )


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
    if kind and kind.empty is not None:
        return value or []
    return next(iter(value or ()), None) if kind is CATEGORY else value


def _is_empty(entry: Submission) -> bool:
    return not entry.skipped and all(value in (None, [], ()) for value in entry.values.values())


def _empty_is_unseen(
    file: ToolFile, kinds: Mapping[Question, Kind | None], options: ReadOptions
) -> bool:
    if options.as_ == "items" or all(not kind or kind.empty is None for kind in kinds.values()):
        return True
    empty = [entry for entry in file.submissions if _is_empty(entry)]
    if empty and options.empty_lists is None:
        raise InputError(
            "empty_lists_unclear",
            "In {records} an annotator marked nothing, and the file does not say whether they "
            "found nothing or never saw the item. Say which with {option.empty_lists}.",
            records=counted(len(empty), "record"),
            file=file.file,
            line=empty[0].line,
            choices=[
                Choice(
                    Message("empty_is_answer", "They found nothing."), {"empty_lists": "answer"}
                ),
                Choice(Message("empty_is_unseen", "They never saw it."), {"empty_lists": "unseen"}),
            ],
        )
    return options.empty_lists == "unseen"


def _span(text: str | None, mark: Mark, fragments: Fragments) -> Span | None:
    """None if it covers nothing."""
    stretches = [(start, end) for start, end in fragments if start != end]
    if len(stretches) == 1 and not mark.attributes:
        return shared_span(*stretches[0], mark.label)
    if not stretches:
        return None
    span = Span.over(stretches, mark.label)
    # brat cannot write a span over a line break but as a fragment on each line.
    gaps = [gap for gap in span.gaps if text is None or not _is_line_break(text[slice(*gap)])]
    return span._replace(gaps=gaps, attributes=one_value_each(mark.attributes))


def _is_line_break(gap: str) -> bool:
    return gap.isspace() and gap.splitlines() != [gap]


def with_spellings_joined(parts: Sequence[Part]) -> list[Part]:
    """A task that has one label in two spellings is read as a typed table is, which joins them."""
    cells: defaultdict[str | None, set[str]] = defaultdict(set)
    for raw in (raw for part in parts for raw in part.answers if raw.kind is None):
        cells[raw.task].update(raw.values)
    typed = {task for task, own in cells.items() if len(set(map(spelling_key, own))) < len(own)}
    return [
        replace(part, answers=[replace(a, verbatim=a.task not in typed) for a in part.answers])
        for part in parts
    ]
