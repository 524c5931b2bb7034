"""brat's standoff files: a folder an annotator, with a .txt and an .ann for each document."""

import codecs
import re
from collections.abc import Iterator, Sequence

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
    for source, place in zip(annotations, in_annotator_folders(annotations), strict=True):
        sources[0].progress("Reading annotations", len(files), len(annotations))
        file, text = ToolFile(source.name, "brat files"), _document(source)
        with located(source, None):
            spans = file.spans(text, list(_marks(source, file)))
        values = {Question(None, SPANS): spans}
        file.submissions.append(
            Submission(file.item(place.document, text), place.annotator, values)
        )
        files.append(file)
        empty += not spans
    if empty and options.empty_lists is None:
        message = (
            f"Read as nothing to mark: {counted(empty, '.ann file')} without spans. If nobody "
            "looked at those documents, add --empty-lists unseen."
        )
        files[0].notices.append(Notice("empty_files", message))
    return parts_of(files, options, empty_may_be_unseen=options.empty_lists == "unseen")


def _annotation_files(sources: Sequence[Source]) -> list[Source]:
    """Either file of a pair stands for both."""
    beside = (s.beside(f"{s.stem}.ann") if s.suffix == ".txt" else s for s in sources)
    found = {source.path: source for source in beside if source and source.suffix == ".ann"}
    if not found:
        raise InputError(
            "brat's annotations are in .ann files, and there are none.", sources[0].name
        )
    return list(found.values())


def _document(annotations: Source) -> str:
    name = f"{annotations.stem}.txt"
    source = annotations.beside(name)
    if source is None:
        raise InputError(f"Its text, {name}, is not beside it.", annotations.name)
    # brat counts a byte order mark as a character of the text.
    return "\ufeff" * source.data.startswith(codecs.BOM_UTF8) + source.text


def _marks(source: Source, file: ToolFile) -> Iterator[Mark]:
    for number, line in enumerate(with_line_feeds(source.text).split("\n"), 1):
        if found := _TEXT_BOUND.fullmatch(line):
            label, offsets, covered = found.groups()
            pairs = (fragment.split() for fragment in offsets.split(";"))
            yield Mark([(int(start), int(end)) for start, end in pairs], label, covered, number)
        elif other := _OTHER.match(line):
            file.leave_out(_OTHERS[other[1] or other[2]])
        elif line.strip():
            cause = f"{line[:60]!r} is not a brat annotation, such as 'T1<tab>Type 0 4<tab>text'."
            raise InputError(cause, line=number)
