"""brat's standoff files: one folder per annotator, with a .txt and an .ann for each document."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source, with_line_feeds
from annotool.formats.tools.json_fields import located
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.places import in_annotator_folders
from annotool.formats.tools.submissions import Question, Submission, ToolFile, parts_of
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted

_OFFSETS = r"[0-9]{1,9} [0-9]{1,9}"
_TEXT_BOUND = re.compile(rf"T\S*\s+(\S+) ({_OFFSETS}(?:;{_OFFSETS})*)(?:[\t ](.*))?")
_LABEL_COMMENT = re.compile(r"^# annotool label: (\S+) = (\S+)", re.MULTILINE)
_OTHER = re.compile(r"([REAMN#])\d+\S*\s|(\*)\s")
_OTHERS = {
    "R": "relations",
    "*": "relations",
    "E": "events",
    "A": "attributes",
    "M": "attributes",
    "N": "normalisations",
    "#": "notes on spans",
}


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    annotations = _annotation_files(sources)
    files: list[ToolFile] = []
    empty = 0
    by_folder = {a.path.parent: a for a in annotations}
    names = {folder: _label_names(source) for folder, source in by_folder.items()}
    for source, place in zip(annotations, in_annotator_folders(annotations), strict=True):
        sources[0].progress("Reading annotations", len(files), len(annotations))
        file, text = ToolFile(source.name, "brat files"), _document(source)
        with located(source, None):
            spans = file.spans(text, list(_marks(source, file, names[source.path.parent])))
        values = {Question(None, SPANS): spans}
        file.submissions.append(
            Submission(file.item(place.document, text), place.annotator, values)
        )
        files.append(file)
        empty += not spans
    if empty and options.empty_lists is None:
        notice = Notice(
            "empty_files",
            "Read as nothing to mark: {files} without spans. If nobody looked at those documents, "
            "give {option.empty_lists:unseen}.",
            files=counted(empty, ".ann file"),
        )
        files[0].notices.append(notice)
    return parts_of(files, options, empty_may_be_unseen=options.empty_lists == "unseen")


def _annotation_files(sources: Sequence[Source]) -> list[Source]:
    """Either file of a pair stands for both."""
    beside = (s.beside(".ann") if s.suffix == ".txt" else s for s in sources)
    found = {source.path: source for source in beside if source and source.suffix == ".ann"}
    if not found:
        raise InputError(
            "no_annotations",
            "brat's annotations are in .ann files, and there are none.",
            file=sources[0].name,
        )
    return list(found.values())


def _document(annotations: Source) -> str:
    name = f"{annotations.stem}.txt"
    source = annotations.beside(".txt")
    if source is None:
        raise InputError(
            "no_text_file", "Its text, {name}, is not beside it.", name=name, file=annotations.name
        )
    # brat counts a byte order mark as a character of the text.
    return ("\ufeff" if source.data.startswith(codecs.BOM_UTF8) else "") + source.text


def _label_names(annotations: Source) -> dict[str, str]:
    """The label that each type stands for, where annotool exported it under another name."""
    settings = annotations.find(annotations.path.with_name("annotation.conf"))
    text = settings.data.decode(errors="replace") if settings else ""
    return {type_name: unquote(label) for type_name, label in _LABEL_COMMENT.findall(text)}


def _marks(source: Source, file: ToolFile, names: Mapping[str, str]) -> Iterator[Mark]:
    for number, line in enumerate(with_line_feeds(source.text).split("\n"), 1):
        if found := _TEXT_BOUND.fullmatch(line):
            label, offsets, covered = found.groups()
            label = names.get(label, label)
            pairs = (fragment.split() for fragment in offsets.split(";"))
            yield Mark([(int(start), int(end)) for start, end in pairs], label, covered, number)
        elif other := _OTHER.match(line):
            file.leave_out(_OTHERS[other[1] or other[2]])
        elif line.strip():
            raise InputError(
                "bad_line",
                "{text!r} is not a brat annotation, such as 'T1<tab>Type 0 4<tab>text'.",
                text=line[:60],
                line=number,
            )
