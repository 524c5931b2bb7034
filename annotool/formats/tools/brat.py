"""brat's standoff files: one folder per annotator, with a .txt and an .ann for each document."""

import codecs
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from urllib.parse import unquote

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source, with_line_feeds
from annotool.formats.tools.json_fields import located
from annotool.formats.tools.offsets import Mark
from annotool.formats.tools.places import in_annotator_folders
from annotool.formats.tools.submissions import Link, Question, Submission, ToolFile, parts_of
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.values import AttributeValue

_OFFSETS = r"[0-9]{1,9} [0-9]{1,9}"
_TEXT_BOUND = re.compile(rf"(T\S*)\s+(\S+) ({_OFFSETS}(?:;{_OFFSETS})*)(?:[\t ](.*))?")
_LABEL_COMMENT = re.compile(r"^# annotool label: (\S+) = (\S+)", re.MULTILINE)
_RELATION = re.compile(r"R\S*\s+(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)\s*(?:\t.*)?")
_EQUIVALENCE = re.compile(r"^\*[\t ]+(\S+)((?: \S+)+)[\t ]*$", re.MULTILINE)
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (\S+)(?: ([^\t]*))?(?:\t.*)?")
_NORMALISATION = re.compile(r"N\S*\s+\S+ (\S+) ([^\s:]+):(\S+)(?:\t(.*))?")
_SYMMETRIC = re.compile(r"^\s*([^\s#<]\S*)\s.*<REL-TYPE>:\S*symmetric", re.MULTILINE)
_OTHER = re.compile(r"([E#])\d+\S*\s")
_OTHERS = {"E": "events", "#": "notes on spans"}


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    annotations = _annotation_files(sources)
    files: list[ToolFile] = []
    empty = 0
    by_folder = {a.path.parent: a for a in annotations}
    settings = {folder: _settings(source) for folder, source in by_folder.items()}
    names = {folder: _own_names(text) for folder, text in settings.items()}
    undirected = {name for text in settings.values() for name in _SYMMETRIC.findall(text)}
    undirected |= {found[1] for a in annotations for found in _EQUIVALENCE.finditer(_lines(a))}
    for source, place in zip(annotations, in_annotator_folders(annotations), strict=True):
        sources[0].progress("Reading annotations", len(files), len(annotations))
        file, text = ToolFile(source.name, "brat files"), _document(source)
        with located(source, None):
            found = _Annotations(file, names[source.path.parent], undirected)
            found.read(_lines(source))
            spans = file.spans(text, found.marks(), found.links)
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


def _lines(annotations: Source) -> str:
    return with_line_feeds(annotations.text)


def _settings(annotations: Source) -> str:
    settings = annotations.find(annotations.path.with_name("annotation.conf"))
    return settings.data.decode(errors="replace") if settings else ""


def _own_names(settings: str) -> dict[str, str]:
    """What each name stands for, where annotool had to export it under another."""
    return {name: unquote(own) for name, own in _LABEL_COMMENT.findall(settings)}


class _Annotations:
    """The lines of one .ann file, which may refer to spans that come later."""

    def __init__(self, file: ToolFile, names: Mapping[str, str], undirected: set[str]) -> None:
        self.links: list[Link] = []
        self._file = file
        self._names = names
        self._undirected = undirected
        self._marks: list[Mark] = []
        self._attributes: defaultdict[Hashable, list[tuple[str, AttributeValue]]]
        self._attributes = defaultdict(list)

    def read(self, lines: str) -> None:
        for number, line in enumerate(lines.split("\n"), 1):
            if line.strip():
                self._read_line(line, number)

    def marks(self) -> list[Mark]:
        if not self._attributes:
            return self._marks
        others = self._attributes.keys() - {mark.id for mark in self._marks}
        count = sum(len(self._attributes[other]) for other in others)
        self._file.leave_out("attributes that are not of a span", count)
        return [mark._replace(attributes=self._attributes.get(mark.id, ())) for mark in self._marks]

    def _read_line(self, line: str, number: int) -> None:
        if found := _TEXT_BOUND.fullmatch(line):
            id, label, offsets, covered = found.groups()
            pairs = (fragment.split() for fragment in offsets.split(";"))
            fragments = [(int(start), int(end)) for start, end in pairs]
            self._marks.append(Mark(fragments, self._name(label), covered, number, id))
        elif found := _RELATION.fullmatch(line):
            type, source, target = found.groups()
            self.links.append(Link(source, target, self._name(type), type not in self._undirected))
        elif found := _EQUIVALENCE.fullmatch(line):
            ends, type = combinations(found[2].split(), 2), self._name(found[1])
            self.links += [Link(one, other, type, directed=False) for one, other in ends]
        elif found := _ATTRIBUTE.fullmatch(line):
            name, id, value = found.groups("")
            self._attributes[id].append((self._name(name), self._name(value.strip()) or True))
        elif found := _NORMALISATION.fullmatch(line):
            id, name, key, shown = found.groups("")
            # annotool writes a text as a key without spaces, and shows the text itself.
            is_own = unquote(key).split() == shown.split()
            self._attributes[id].append((self._name(name), unquote(key) if is_own else key))
        elif other := _OTHER.match(line):
            self._file.leave_out(_OTHERS[other[1]])
        else:
            raise InputError(
                "bad_line",
                "{text!r} is not a brat annotation, such as 'T1<tab>Type 0 4<tab>text'.",
                text=line[:60],
                line=number,
            )

    def _name(self, written: str) -> str:
        return self._names.get(written, written)
