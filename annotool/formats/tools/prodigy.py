"""Prodigy's JSON Lines, as `db-out` writes them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from sys import intern
from typing import Any

from annotool.formats.cell_parsing import number_in
from annotool.formats.json_records import json_records
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tools.json_fields import (
    Object,
    as_object,
    labels_at,
    list_at,
    located,
    name_at,
    object_at,
    objects_at,
    offset_at,
    text_at,
)
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.submissions import Question, Submission, ToolFile, parts_of
from annotool.kinds import CATEGORY, SPANS, TEXT
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted

_CHOICE = Question("choice", CATEGORY)
_SPANS = Question("spans", SPANS)
_WRITTEN = Question("user_input", TEXT)

_MARKING_VIEWS = ("ner_manual", "spans_manual", "pos_manual", "relations")
# Views that may hold any widget, so that only the record tells what was asked.
_OPEN_VIEWS = ("blocks", "review", None)
# What a session is called when nobody put a name to it.
_UNNAMED_SESSION = re.compile(r"(?:\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d|(?:^|-)default)$")
_OWN_KEYS = {
    *("text", "answer", "label", "accept", "options", "spans", "tokens", "relations", "config"),
    *("user_input", "flagged", "versions", "sessions", "view_id", "meta", "score", "priority"),
}


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    reader = _Reader()
    files = list(map(reader.read, sources, file_annotators(sources)))
    reader.name_options(files)
    for file in files:
        _add_unmarked(file)
    if reader.rejected:
        message = (
            f"Read as skipped: {counted(reader.rejected, 'record')} rejected in a task that is "
            "not a yes or no question."
        )
        files[0].notices.append(Notice("rejected_records", message))
    return parts_of(files, options)


class _Reader:
    def __init__(self) -> None:
        self.rejected = 0
        self._texts_by_hash: defaultdict[str, list[str | None]] = defaultdict(list)
        self._wordings: defaultdict[str, set[str]] = defaultdict(set)

    def read(self, source: Source, owner: str) -> ToolFile:
        file = ToolFile(source.name, "Prodigy export", by_question=True)
        sessions = set()
        for line, record in json_records(source):
            with located(source, line):
                record = as_object(record)
                session = text_at(record, "_annotator_id") or text_at(record, "_session_id")
                if not session or _UNNAMED_SESSION.search(session):
                    sessions.add(session)
                    session = owner
                file.submissions.append(self._submission(file, record, intern(session), line))
        if len(sessions) > 1:
            message = f"{len(sessions):,} unnamed sessions were all read as the work of {owner!r}."
            file.notices.append(Notice("unnamed_sessions", message))
        return file

    def name_options(self, files: Sequence[ToolFile]) -> None:
        """Numbered options go by their wording, if each number always has the same one."""
        names = {key: min(wordings) for key, wordings in self._wordings.items()}
        steady = sum(map(len, self._wordings.values())) == len(set(names.values()) - {""})
        if steady and all(key.isdecimal() for key in names):
            for file in files:
                for entry in file.submissions:
                    if chosen := entry.values.get(_CHOICE):
                        chosen[:] = [names.get(key, key) for key in chosen]

    def _submission(self, file: ToolFile, record: Object, annotator: str, line: int) -> Submission:
        text, verdict = text_at(record, "text"), record.get("answer")
        if verdict not in ("accept", "reject", "ignore"):
            raise InputError(f"'answer' should be accept, reject or ignore, not {verdict!r:.60}.")
        spans = [span for span in objects_at(record, "spans") if span.get("label") is not None]
        file.leave_out("highlights of patterns", len(list_at(record, "spans")) - len(spans))
        values = self._values(file, record, text, spans)
        skipped = verdict == "ignore" or (verdict == "reject" and bool(values))
        self.rejected += skipped and verdict == "reject"
        # A span that the annotator did not mark is what they were asked about.
        shown = [] if _SPANS in values else spans
        fields = _fields(record, text, shown)
        return Submission(
            file.item(self._id(record, text, bool(shown)), text, fields, line),
            annotator,
            values or _yes_or_no(record, verdict, bool(shown)),
            line,
            skipped=skipped,
            gold="versions" in record,
            details={
                "unsure": record.get("flagged") is True,
                "answered_at": number_in(record.get("_timestamp")),
            },
        )

    def _values(
        self, file: ToolFile, record: Object, text: str | None, spans: Sequence[Object]
    ) -> dict[Question, Any]:
        values: dict[Question, Any] = {}
        view = record.get("view_id", record.get("_view_id"))
        if "options" in record or "accept" in record:
            values[_CHOICE] = labels_at(record, "accept")
            if object_at(record, "config").get("choice_style") == "multiple":
                file.several.add(_CHOICE)
            for option in objects_at(record, "options"):
                self._wordings[name_at(option, "id")].add(str(option.get("text") or ""))
        alone = not values and not {"label", "user_input"} & record.keys()
        marked = (spans or alone) if "tokens" in record else (spans and alone)
        if view in _MARKING_VIEWS or (view in _OPEN_VIEWS and marked):
            values[_SPANS] = file.spans(text, list(map(_mark, spans)))
        if "user_input" in record or view == "text_input":
            values[_WRITTEN] = text_at(record, "user_input")
        file.leave_out("relations", len(list_at(record, "relations")))
        return values

    def _id(self, record: Object, text: str | None, about_a_span: bool) -> str | None:
        key = "_task_hash" if about_a_span and "_task_hash" in record else "_input_hash"
        if key not in record:
            return None
        # A hash has 32 bits, so two texts of a large corpus may well share one.
        texts = self._texts_by_hash[hashed := name_at(record, key)]
        if text not in texts:
            texts.append(text)
        return f"{hashed}-{texts.index(text) + 1}" if texts.index(text) else hashed


def _add_unmarked(file: ToolFile) -> None:
    """Where spans were marked beside other answers, a record without any has nothing to mark."""
    beside = {q for entry in file.submissions if _SPANS in entry.values for q in entry.values}
    for entry in file.submissions:
        if beside & entry.values.keys():
            entry.values = {**entry.values, _SPANS: entry.values.get(_SPANS, [])}


def _yes_or_no(record: Object, verdict: str, about_a_span: bool) -> dict[Question, Any]:
    if about_a_span or record.get("label") is None:
        return {Question("answer", CATEGORY): [verdict]}
    label = name_at(record, "label")
    return {Question(label, CATEGORY): [label if verdict == "accept" else f"not {label}"]}


def _mark(span: Object) -> Mark:
    offsets = (offset_at(span, "start"), offset_at(span, "end"))
    return Mark([offsets], name_at(span, "label"), text_at(span, "text"))


def _fields(record: Object, text: str | None, shown: Sequence[Object]) -> dict[str, Any]:
    fields = {k: v for k, v in record.items() if k not in _OWN_KEYS and not k.startswith("_")}
    if isinstance(meta := record.get("meta"), dict):
        fields |= meta
    if shown and text is not None:
        marks = map(_mark, shown)
        fields["span"] = ", ".join(f"{text[slice(*m.fragments[0])]} ({m.label})" for m in marks)
    return fields
