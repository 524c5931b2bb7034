"""Prodigy's JSON Lines, as `db-out` writes them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from sys import intern
from typing import Any, NamedTuple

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
from annotool.formats.tools.submissions import Link, Question, Submission, ToolFile, parts_of
from annotool.kinds import CATEGORY, SPANS, TEXT
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, counted, listed

_CHOICE = Question("choice", CATEGORY)
_SPANS = Question("spans", SPANS)
_VERDICT = Question("answer", CATEGORY)
_TOKEN_LABEL = "token"

_MARKING_VIEWS = ("ner_manual", "spans_manual", "pos_manual", "relations")
# Views that may hold any widget, so that only the record tells what was asked.
_OPEN_VIEWS = ("blocks", "review", None)
# What a session is called when nobody put a name to it.
_UNNAMED_SESSION = re.compile(r"(?:\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d|(?:^|-)default)$")
_ANSWER_KEYS = {
    "label",
    "accept",
    "options",
    "spans",
    "tokens",
    "user_input",
    "field_id",
    "audio_spans",
    "config",
}
# Views whose answers annotool cannot hold, and the key of each one's list.
_OTHER_MEDIA = {"audio_manual": "audio_spans", "image_manual": "spans"}
_OWN_KEYS = {
    *("field_id", "field_label", "field_rows", "field_placeholder", "audio_spans", "default"),
    *("text", "answer", "label", "accept", "options", "spans", "tokens", "relations", "config"),
    *("user_input", "flagged", "versions", "sessions", "view_id", "meta", "score", "priority"),
}


class _Record(NamedTuple):
    line: int
    annotator: str
    fields: Object
    gold: bool = False
    # Counts from 1, in a record with several pages.
    page: int = 0


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    reader = _Reader(options)
    files = list(map(reader.read, sources, file_annotators(sources)))
    reader.name_options(files)
    for file in files:
        _add_unmarked(file)
    if reader.rejected:
        notice = Notice(
            "rejected_records",
            "Read as skipped: {records} rejected in a task that is not a yes or no question.",
            records=counted(reader.rejected, "record"),
        )
        files[0].notices.append(notice)
    return parts_of(files, options)


def _records(source: Source, owner: str) -> Iterator[_Record]:
    """One for each person's work on each page. A review also holds the work that it reviewed."""
    for line, entry in json_records(source):
        with located(source, line):
            record = as_object(entry)
            found = [
                _Record(line, _annotator(_session(record), owner), record, "versions" in record)
            ]
            for version in objects_at(record, "versions"):
                fields = {"view_id": _view(record), **version}
                sessions = labels_at(version, "sessions") or [_session(version) or ""]
                found += [_Record(line, _annotator(name, owner), fields) for name in sessions]
            pages = [page for own in found for page in _pages(own)]
        yield from pages


def _pages(record: _Record) -> list[_Record]:
    shared = {key: value for key, value in record.fields.items() if key != "pages"}
    pages = objects_at(record.fields, "pages") if _view(record.fields) == "pages" else []
    return [
        record._replace(fields={**shared, "view_id": None, **page}, page=number)
        for number, page in enumerate(pages, 1)
    ] or [record]


def _view(record: Object) -> str | None:
    return text_at(record, "view_id" if "view_id" in record else "_view_id")


def _session(record: Object) -> str | None:
    return text_at(record, "_annotator_id") or text_at(record, "_session_id")


def _annotator(session: str | None, owner: str) -> str:
    return owner if not session or _UNNAMED_SESSION.search(session) else intern(session)


def _written_keys(source: Source, owner: str, options: ReadOptions) -> tuple[set[str], set[str]]:
    """The keys to read as written answers, and others that hold answers too.

    Prodigy saves a text box under any key that the recipe chose, beside the item's own fields.
    """
    if options.label_columns:
        present = {key for record in _records(source, owner) for key in record.fields}
        if unknown := [key for key in options.label_columns if key not in present]:
            raise InputError(
                "no_such_field",
                "No record has the key {keys}.",
                keys=listed(unknown),
                file=source.name,
            )
        return set(options.label_columns) - {_VERDICT.task}, set()
    cells: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    is_bare = True
    for _, _, fields, _, page in _records(source, owner):
        if _view(fields) == "blocks":
            is_bare &= fields.get("answer") != "reject" and _ANSWER_KEYS.isdisjoint(fields)
            for key, cell in _own_fields(fields).items():
                if isinstance(cell, str):
                    cells[key, f"{fields.get('_task_hash')} {page}"].add(cell)
    differing = {key for (key, _), own in cells.items() if len(own) > 1}
    if not is_bare:
        return set(), differing
    if cells and not differing and options.as_ != "items":
        keys = [*dict.fromkeys(key for key, _ in cells), "answer"]
        raise InputError(
            "answer_field_unclear",
            "No record was rejected, so the answers may be under any of the keys {keys}. "
            "Name them with {option.label_columns}.",
            keys=listed(keys),
            file=source.name,
            choices=[
                Choice(
                    Message("answers_under", "The answers are {key!r}.", key=key),
                    {"label_columns": (key,)},
                )
                for key in keys
            ],
        )
    return differing, set()


class _Reader:
    def __init__(self, options: ReadOptions) -> None:
        self.rejected = 0
        self._options = options
        self._texts_by_hash: defaultdict[str, list[str | None]] = defaultdict(list)
        self._wordings: defaultdict[str, set[str]] = defaultdict(set)
        self._written: set[str] = set()
        self._unread: set[str] = set()

    def read(self, source: Source, owner: str) -> ToolFile:
        file = ToolFile(source.name, "Prodigy export", by_question=True)
        self._written, self._unread = _written_keys(source, owner, self._options)
        unnamed = set()
        for record in _records(source, owner):
            with located(source, record.line):
                file.submissions.append(self._submission(file, record))
                if record.annotator == owner:
                    unnamed.add(_session(record.fields))
        if len(unnamed) > 1:
            notice = Notice(
                "unnamed_sessions",
                "{count:,} unnamed sessions were all read as the work of {owner!r}.",
                count=len(unnamed),
                owner=owner,
            )
            file.notices.append(notice)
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

    def _submission(self, file: ToolFile, found: _Record) -> Submission:
        record = found.fields
        text, verdict = text_at(record, "text"), record.get("answer")
        if verdict not in ("accept", "reject", "ignore"):
            raise InputError(
                "wrong_type",
                "'answer' should be accept, reject or ignore, not {verdict}.",
                verdict=f"{verdict!r:.60}",
            )
        media_key = _other_media_key(record)
        if media_key:
            file.cannot_hold("regions of audio or images", len(list_at(record, media_key)))
        marked = [] if media_key == "spans" else objects_at(record, "spans")
        spans = [span for span in marked if span.get("label") is not None]
        file.leave_out("highlights of patterns", len(marked) - len(spans))
        written = self._written | _text_boxes(record)
        values = self._values(file, record, text, spans, written)
        skipped = verdict == "ignore" or (verdict == "reject" and bool(values))
        self.rejected += skipped and verdict == "reject"
        # A span that the annotator did not mark is what they were asked about.
        shown = [] if _SPANS in values else spans
        fields = _fields(record, text, shown, written | self._unread)
        return Submission(
            file.item(self._id(found, text, bool(shown)), text, fields, found.line),
            found.annotator,
            values if values or media_key else _yes_or_no(record, verdict, bool(shown)),
            found.line,
            skipped=skipped,
            gold=found.gold,
            details={
                "unsure": record.get("flagged") is True,
                "answered_at": number_in(record.get("_timestamp")),
            },
        )

    def _values(
        self,
        file: ToolFile,
        record: Object,
        text: str | None,
        spans: Sequence[Object],
        written: set[str],
    ) -> dict[Question, Any]:
        values: dict[Question, Any] = {}
        if "options" in record or "accept" in record:
            values[_CHOICE] = labels_at(record, "accept")
            if object_at(record, "config").get("choice_style") == "multiple":
                file.several.add(_CHOICE)
            for option in objects_at(record, "options"):
                self._wordings[name_at(option, "id")].add(str(option.get("text") or ""))
        is_alone = not (values or written or "label" in record)
        ends, links = _relations(record)
        if links or _has_marked_spans(record, spans, is_alone):
            values[_SPANS] = file.spans(text, [*map(_mark, spans), *ends], links)
        for key in sorted(written):
            values[Question(key, TEXT)] = text_at(record, key)
        for key in self._unread - written:
            file.leave_out(f"written answers under {key!r}", bool(record.get(key)))
        return values

    def _id(self, found: _Record, text: str | None, about_a_span: bool) -> str | None:
        record = found.fields
        key = "_task_hash" if about_a_span and "_task_hash" in record else "_input_hash"
        if key not in record:
            return None
        hashed = name_at(record, key) + (f"-page{found.page}" if found.page else "")
        # A hash has 32 bits, so two texts of a large corpus may well share one.
        texts = self._texts_by_hash[hashed]
        if text not in texts:
            texts.append(text)
        return f"{hashed}-{texts.index(text) + 1}" if texts.index(text) else hashed


def _other_media_key(record: Object) -> str | None:
    """The key of the regions that the annotator marked in a recording or an image."""
    view = _view(record)
    if view in _OPEN_VIEWS:
        if "audio_spans" in record:
            return "audio_spans"
        return "spans" if any("points" in span for span in objects_at(record, "spans")) else None
    return _OTHER_MEDIA.get(view or "")


def _text_boxes(record: Object) -> set[str]:
    """The keys of the text boxes that the record itself names."""
    blocks = [record, *objects_at(object_at(record, "config"), "blocks")]
    keys = {
        text_at(block, "field_id") or "user_input"
        for block in blocks
        if _view(block) == "text_input" or "field_id" in block
    }
    return keys | ({"user_input"} & record.keys())


def _has_marked_spans(record: Object, spans: Sequence[Object], is_alone: bool) -> bool:
    """Whether the annotator marked spans, and did not just judge one that was suggested."""
    view = _view(record)
    if view not in _OPEN_VIEWS or _other_media_key(record):
        return view in _MARKING_VIEWS
    if "tokens" in record:
        return bool(spans) or is_alone
    # Old records name no view. A model or a pattern gives its one suggestion a score.
    meta = record.get("meta")
    has_score = any(isinstance(own, dict) and "score" in own for own in (*spans, meta))
    return bool(spans) and is_alone and not (len(spans) == 1 and has_score)


def _add_unmarked(file: ToolFile) -> None:
    """Where spans were marked beside other answers, a record without any has nothing to mark."""
    beside = {q for entry in file.submissions if _SPANS in entry.values for q in entry.values}
    for entry in file.submissions:
        if beside & entry.values.keys():
            entry.values = {**entry.values, _SPANS: entry.values.get(_SPANS, [])}


def _yes_or_no(record: Object, verdict: str, about_a_span: bool) -> dict[Question, Any]:
    if about_a_span or record.get("label") is None:
        return {_VERDICT: [verdict]}
    label = name_at(record, "label")
    return {Question(label, CATEGORY): [label if verdict == "accept" else f"not {label}"]}


def _mark(span: Object) -> Mark:
    offsets = (offset_at(span, "start"), offset_at(span, "end"))
    return Mark([offsets], name_at(span, "label"), text_at(span, "text"))


def _relations(record: Object) -> tuple[list[Mark], list[Link]]:
    """The two ends of each relation, and the links from heads to children.

    An end that is a token and not a span has no label of its own.
    """
    ends: dict[Hashable, Mark] = {}
    links = []
    for relation in objects_at(record, "relations"):
        ids = []
        for key in ("head", "child"):
            end = object_at(relation, f"{key}_span") or _token(record, offset_at(relation, key))
            mark = _mark({**end, "label": end.get("label") or _TOKEN_LABEL})
            ids.append((*mark.fragments, mark.label))
            ends[ids[-1]] = mark._replace(id=ids[-1])
        links.append(Link(ids[0], ids[1], name_at(relation, "label")))
    return list(ends.values()), links


def _token(record: Object, position: int) -> Object:
    tokens = objects_at(record, "tokens")
    if position >= len(tokens):
        raise InputError(
            "no_such_token",
            "A relation names the token {position}, which the record does not have.",
            position=position,
        )
    return tokens[position]


def _own_fields(record: Object) -> dict[str, Any]:
    return {k: v for k, v in record.items() if k not in _OWN_KEYS and not k.startswith("_")}


def _fields(
    record: Object, text: str | None, shown: Sequence[Object], answer_keys: set[str]
) -> dict[str, Any]:
    fields = {key: cell for key, cell in _own_fields(record).items() if key not in answer_keys}
    if isinstance(meta := record.get("meta"), dict):
        fields |= meta
    if shown and text is not None:
        marks = map(_mark, shown)
        fields["span"] = ", ".join(f"{text[slice(*m.fragments[0])]} ({m.label})" for m in marks)
    return fields
