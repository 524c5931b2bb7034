"""Potato's output folder: `annotated_instances` in version 1, and `user_state.json` in version 2.

Potato saves the fields of its web form. Each has a scheme, a name and a value, and only these
tell what kind of control it was.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotool.formats.cell_parsing import list_in
from annotool.formats.json_records import first_record, json_records, looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tables import read_table
from annotool.formats.tools.detect import has_potato_answers
from annotool.formats.tools.json_fields import (
    Object,
    as_object,
    list_at,
    located,
    name_at,
    object_at,
    objects_at,
    offset_at,
    text_at,
)
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.places import in_annotator_folders
from annotool.formats.tools.submissions import Question, Submission, ToolFile, parts_of
from annotool.kinds import CATEGORY, RATING, SPANS
from annotool.model.errors import InputError

_SEPARATOR = ":::"
_SCALE_POINT = re.compile(r"scale_([0-9]+)")
# Beside a scheme's options: a box for remarks, and a button that says the item is unfit.
_REMARK = "free_response"
_UNFIT = "bad_text"
# Fields that hold the value of their whole scheme.
_VALUE_FIELDS = ("text_box", "slider", "select-one")
_STATE_LABELS = "instance_id_to_label_to_value"
_STATE_SPANS = "instance_id_to_span_to_value"


class _Instance(NamedTuple):
    """One user's form for one item."""

    line: int
    user: str
    id: str
    text: str | None
    # By scheme and name.
    fields: dict[tuple[str, str], str]
    spans: list[Object]


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    if not any(map(has_potato_answers, sources)):
        raise InputError(
            "no_answers", "These files hold no answers from Potato.", file=sources[0].name
        )
    sources = _users_files(list(filter(has_potato_answers, sources)))
    owners = (place.annotator for place in in_annotator_folders(sources))
    instances = [list(_instances(*own, options)) for own in zip(sources, owners, strict=True)]
    valued = _valued_schemes([instance for own in instances for instance in own])
    files = []
    for source, own in zip(sources, instances, strict=True):
        files.append(file := ToolFile(source.name, "Potato export"))
        for instance in own:
            with located(source, instance.line):
                _add(file, instance, valued)
    return parts_of(files, options)


def _users_files(sources: Sequence[Source]) -> Sequence[Source]:
    """Without the file that repeats, at the top of the folder, what each user's own file holds."""
    tops = {source.path.parent.parent for source in sources}
    return [source for source in sources if source.path.parent not in tops] or sources


def _instances(source: Source, owner: str, options: ReadOptions) -> Iterator[_Instance]:
    if not looks_like_json(source):
        yield from _rows(source, options)
    elif _STATE_LABELS in (state := first_record(source)):
        with located(source, None):
            instances = list(_of_state(state))
        yield from instances
    else:
        seen = set()
        for line, record in json_records(source):
            with located(source, line):
                instance = _of_record(line, as_object(record), owner)
                if (instance.user, instance.id) in seen:
                    raise InputError(
                        "no_annotator",
                        "This file holds several users' answers without their names. "
                        "Give Potato's whole output folder.",
                    )
            seen.add((instance.user, instance.id))
            yield instance


def _of_record(line: int, record: Object, owner: str) -> _Instance:
    schemes = object_at(record, "label_annotations")
    fields = {
        (scheme, name): str(value)
        for scheme in schemes
        for name, value in object_at(schemes, scheme).items()
    }
    user = name_at(record, "user_id") if "user_id" in record else owner
    item = name_at(record, "id" if "id" in record else "instance_id")
    # Potato writes {} for no spans too.
    spans = objects_at(record, "span_annotations") if record.get("span_annotations") else []
    return _Instance(line, user, item, text_at(record, "displayed_text"), fields, spans)


def _of_state(state: Object) -> Iterator[_Instance]:
    labels, spans = object_at(state, _STATE_LABELS), object_at(state, _STATE_SPANS)
    for item in {**labels, **spans}:
        fields = {
            (name_at(key, "schema"), name_at(key, "name")): str(value)
            for key, value in _pairs(labels, item)
            if value not in (None, False, "")
        }
        own = [span for span, _ in _pairs(spans, item)]
        yield _Instance(1, name_at(state, "user_id"), item, None, fields, own)


def _pairs(by_item: Object, item: str) -> Iterator[tuple[Object, Any]]:
    for pair in list_at(by_item, item):
        key, value = pair if isinstance(pair, list) and len(pair) == 2 else (None, None)
        yield as_object(key, "An annotation"), value


def _rows(source: Source, options: ReadOptions) -> Iterator[_Instance]:
    table = read_table(source, options)
    user, item, text = map(table.column, ("user", "instance_id", "displayed_text"))
    for line, row in zip(table.lines.tolist(), table.frame.iter_rows(named=True), strict=True):
        fields, spans = {}, []
        for column, cell in row.items():
            scheme, separator, name = column.partition(_SEPARATOR)
            if scheme == "span_annotation":
                spans += list_in(cell) or []
            elif separator and cell is not None:
                fields[scheme, name] = cell
        with located(source, line):
            spans = objects_at({"spans": spans}, "spans")
            instance = _Instance(
                line, name_at(row, user), name_at(row, item), row[text], fields, spans
            )
        yield instance


def _valued_schemes(instances: Sequence[_Instance]) -> set[str]:
    """The schemes whose fields hold answers. In the others, a field is there if it was ticked."""
    values: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for instance in instances:
        for key, value in instance.fields.items():
            if key[1] not in (_REMARK, _UNFIT):
                values[key].add(value.casefold())
    return {
        scheme
        for (scheme, name), own in values.items()
        if scheme == "slider" or name in _VALUE_FIELDS or not _is_ticked(name, own)
    }


def _is_ticked(name: str, values: set[str]) -> bool:
    """A box always sends the same value: its name, or the key that ticks it."""
    others = {v for v in values - {"true", "on"} if v.rpartition(_SEPARATOR)[2] != name.casefold()}
    return len(others) < 2 and all(len(value.removesuffix(".0")) == 1 for value in others)


def _add(file: ToolFile, instance: _Instance, valued: set[str]) -> None:
    if instance.id.endswith(".html"):
        file.leave_out("pages of consent forms and surveys")
        return
    values: dict[Question, Any] = {}
    remarks = []
    for (scheme, name), value in instance.fields.items():
        if name == _REMARK:
            remarks.append(value)
        elif name == _UNFIT:
            file.leave_out("marks that an item is unfit")
        elif value.startswith(('{"', '[{"')):
            file.cannot_hold("structured answers, such as boxes on images")
        elif scheme in valued:
            values[Question(_task(scheme, name), None)] = value
        elif point := _SCALE_POINT.fullmatch(name):
            values[Question(scheme, RATING)] = int(point[1])
        else:
            values.setdefault(Question(scheme, CATEGORY), []).append(name)
    marks: defaultdict[str, list[Mark]] = defaultdict(list)
    for span in instance.spans:
        if span.get("format_coords") or span.get("additional_parts"):
            file.cannot_hold("spans with gaps or on a page")
            continue
        task = ": ".join(
            filter(None, [text_at(span, "schema") or "spans", text_at(span, "target_field")])
        )
        offsets = [(offset_at(span, "start"), offset_at(span, "end"))]
        label = name_at(span, "annotation" if "annotation" in span else "name")
        marks[task].append(Mark(offsets, label, text_at(span, "span")))
    values |= {Question(task, SPANS): file.spans(instance.text, own) for task, own in marks.items()}
    item = file.item(instance.id, instance.text, line=instance.line)
    details = {"note": "\n".join(remarks)}
    file.submissions.append(Submission(item, instance.user, values, instance.line, details=details))


def _task(scheme: str, name: str) -> str:
    if name in _VALUE_FIELDS:
        return scheme
    # Version 1 puts every slider under one scheme.
    return name if scheme == "slider" else f"{scheme}: {name}"
