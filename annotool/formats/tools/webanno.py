"""WebAnno TSV 3, as INCEpTION and WebAnno export it: one file per document and annotator."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source, with_line_feeds
from annotool.formats.tables import names
from annotool.formats.tools.json_fields import located
from annotool.formats.tools.offsets import from_utf16
from annotool.formats.tools.places import CURATOR, UNTOUCHED, in_either_layout
from annotool.formats.tools.submissions import Link, Question, Submission, ToolFile, parts_of
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.messages import counted, listed
from annotool.model.values import AttributeValue, Span

_HEADER = re.compile(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)")
_TOKEN = re.compile(r"([0-9]+-[0-9]+(\.[0-9]+)?)\t([0-9]{1,9})-([0-9]{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
# The same number on several tokens joins them into one span.
_JOINT = re.compile(r"\[[0-9]+\]$")
_ESCAPED = re.compile(r"\\(->|[][\\|_;*trnfb\x00-\x07\x0e-\x1f])")
_CONTROLS = {"t": "\t", "r": "\r", "n": "\n", "f": "\f", "b": "\b"}
# The token at which a relation's source starts, and then the numbers of its source and target.
_SOURCE = re.compile(r"([0-9]+-[0-9]+(?:\.[0-9]+)?)(?:\[([0-9]+)_([0-9]+)\])?")
_BASE_TYPE = "BT_"
_TRUTHS = {"true": True, "false": False}
# White space between sentences is not in the file, and real documents have little.
_MAX_GAP = 100_000

_SHAPE = "WebAnno TSV files"
_LABEL_FEATURES = ("value", "label", "posvalue", "chunkvalue", "type", "category", "tag")


@dataclass
class Annotation:
    """Offsets count UTF-16 units. `features` has only those that were filled in."""

    start: int
    end: int
    line: int
    features: dict[str, str] = field(default_factory=dict)


@dataclass
class Arc:
    """A relation. Its ends are keys of the annotations of the layer `base`."""

    base: str = ""
    source: Hashable = None
    target: Hashable = None
    features: dict[str, str] = field(default_factory=dict)


class Document:
    def __init__(self, source: Source) -> None:
        self.layers: dict[str, dict[Hashable, Annotation]] = {}
        self.arcs: dict[str, dict[Hashable, Arc]] = {}
        self.left_out: Counter[str] = Counter()
        self._columns: list[tuple[str, str, str]] = []
        self._units = bytearray()
        self._sentence: list[str] = []
        with located(source, None):
            for number, line in enumerate(with_line_feeds(source.text).split("\n"), 1):
                # A spreadsheet pads every line with tabs. Those of the text are escaped.
                self._read_line(line.rstrip("\t"), number)
            if not self._units:
                raise InputError("empty_file", "The file has no sentences.")
        self.text = self._units.decode("utf-16-le")

    def _read_line(self, line: str, number: int) -> None:
        if token := _TOKEN.fullmatch(line.rstrip("\t ")):
            id, part, start, end, word, cells = token.groups()
            if not part:
                self._check_token(int(start), int(end), word, number)
            self._read_cells(cells, id, int(start), int(end), number)
        elif line.startswith("#Text="):
            self._sentence.append(_unescaped(line.removeprefix("#Text=")))
        elif header := _HEADER.fullmatch(line.rstrip()):
            self._add_layer(*header.groups())
        elif line.strip() and not line.startswith("#"):
            raise InputError(
                "bad_line",
                "{text!r} is not a token, which has a number, offsets and a text.",
                text=line[:60],
                line=number,
            )

    def _add_layer(self, type_code: str, name: str, features: str) -> None:
        """One column per feature. The role of a slot has a second one, for what fills it."""
        layer, previous = name.rpartition(".")[2] or name, ""
        for position, feature in enumerate(features.split("|")):
            if type_code == "RL":
                use = "arc"
            elif type_code == "CH":
                use = "" if position else "chain links"
            elif feature.startswith("ROLE_"):
                use = "slots"
            else:
                use = "" if previous.startswith("ROLE_") else "span"
            self._columns.append((use, layer, previous := feature))
            if use == "span":
                self.layers.setdefault(layer, {})

    def _check_token(self, start: int, end: int, word: str, number: int) -> None:
        if self._sentence:
            gap = start - len(self._units) // 2
            if not 0 <= gap <= _MAX_GAP:
                raise InputError(
                    "bad_offsets",
                    "The sentence starts at {start}, which is not just after the one before.",
                    start=start,
                    line=number,
                )
            self._units += ("\n" * gap + "\n".join(self._sentence).rstrip(" ")).encode("utf-16-le")
            self._sentence = []
        found = self._units[2 * start : 2 * end].decode("utf-16-le", "replace")
        if found not in (word, _unescaped(word)):
            raise InputError(
                "bad_offsets",
                "The token from {start} to {end} is {word!r}, but the text has {found!r}.",
                start=start,
                end=end,
                word=word,
                found=found[:60],
                line=number,
            )

    def _read_cells(self, joined: str, token: str, start: int, end: int, number: int) -> None:
        cells = joined.split("\t") if joined else []
        if len(cells) != len(self._columns):
            raise InputError(
                "bad_line",
                "The line has {found} of annotations, and the header names {expected}.",
                found=counted(len(cells), "column"),
                expected=len(self._columns),
                line=number,
            )
        for (use, layer, feature), cell in zip(self._columns, cells, strict=True):
            entries = _STACKED.findall(cell) if use and cell != "_" else []
            if use == "arc":
                self._read_arcs(layer, feature, entries, token, number)
                continue
            if use != "span":
                self.left_out[use] += sum(e != "*" or use != "slots" for e in entries)
                continue
            for position, entry in enumerate(entries):
                value = _JOINT.sub("", entry)
                key = entry.removeprefix(value) or (token, position)
                span = self.layers[layer].setdefault(key, Annotation(start, end, number))
                span.start, span.end = min(span.start, start), max(span.end, end)
                if value not in ("*", ""):
                    span.features[feature] = _unescaped(value)

    def _read_arcs(
        self, layer: str, feature: str, entries: list[str], token: str, number: int
    ) -> None:
        """A relation stands on the first token of its target, and names its source."""
        for position, entry in enumerate(entries):
            arc = self.arcs.setdefault(layer, {}).setdefault((token, position), Arc())
            if not feature.startswith(_BASE_TYPE):
                if (value := _JOINT.sub("", entry)) not in ("*", ""):
                    arc.features[feature] = _unescaped(value)
            elif found := _SOURCE.fullmatch(entry):
                arc.base = feature.removeprefix(_BASE_TYPE).rpartition(".")[2]
                arc.source, arc.target = _key(found[1], found[2]), _key(token, found[3])
            else:
                raise InputError(
                    "bad_line",
                    "{text!r} is not the source of a relation, such as 1-2 or 1-2[3_0].",
                    text=entry[:60],
                    line=number,
                )


def _key(token: str, number: str | None) -> Hashable:
    """Of an annotation: its number or, if it needs none, its only token."""
    return f"[{number}]" if number and number != "0" else (token, 0)


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    # A project's export also holds each document as it was before anyone annotated it.
    worked = [s for s in sources if s.stem != UNTOUCHED and s.path.parent.name != "source"]
    worked = worked or list(sources)
    documents: list[Document] = []
    for source in worked:
        source.progress("Reading annotations", len(documents), len(worked))
        documents.append(Document(source))
    with located(worked[0], None):
        features = _label_features([each.layers for each in documents], options.label_columns)
    flags = _flags(documents)
    arc_features = _label_features([document.arcs for document in documents], None)
    places = in_either_layout(worked, [document.text for document in documents])
    files = []
    for source, document, (annotator, name) in zip(worked, documents, places, strict=True):
        file = ToolFile(source.name, _SHAPE)
        with located(source, None):
            values = {}
            for layer, feature in features.items():
                spans = _spans(file, document, layer, feature, flags)
                links = _links(file, document, layer, arc_features)
                related = file.related({key: [span] for key, span in spans.items()}, links)
                values[Question(layer, SPANS)] = [*spans.values(), *related]
        unplaced = (a for arcs in document.arcs.values() for a in arcs.values())
        count = sum(arc.base not in features for arc in unplaced)
        file.leave_out("relations that do not join two spans", count)
        for cause, count in document.left_out.items():
            file.leave_out(cause, count)
        gold = annotator == CURATOR or source.path.parent.parent.name == "curation"
        file.submissions.append(
            Submission(file.item(name, document.text), annotator, values, gold=gold)
        )
        files.append(file)
    files[0].leave_out("copies from before annotation", len(sources) - len(worked))
    return parts_of(files, options)


def _flags(documents: Sequence[Document]) -> set[tuple[str, str]]:
    """The layer and the name of each feature that is only ever true or false."""
    uses = {
        (layer, name, value in _TRUTHS)
        for document in documents
        for layer, annotations in document.layers.items()
        for entry in annotations.values()
        for name, value in entry.features.items()
    }
    return {(layer, name) for layer, name, _ in uses if (layer, name, False) not in uses}


def _links(
    file: ToolFile, document: Document, base: str, features: Mapping[str, str]
) -> Iterator[Link]:
    """A relation that was given no label goes by the name of its layer."""
    for layer, arcs in document.arcs.items():
        for arc in (arc for arc in arcs.values() if arc.base == base):
            for other in arc.features.keys() - {features[layer]}:
                file.leave_out(f"values of the relations' feature {other!r}")
            yield Link(arc.source, arc.target, arc.features.get(features[layer], layer))


def _spans(
    file: ToolFile, document: Document, layer: str, feature: str, flags: set[tuple[str, str]]
) -> dict[Hashable, Span]:
    """A span that was given no label goes by the name of its layer.

    Its other features are attributes, but for notes, which are no part of an answer.
    """
    spans = {}
    code_point = from_utf16(document.text)
    for key, entry in document.layers.get(layer, {}).items():
        attributes: dict[str, AttributeValue] = {}
        for name, value in entry.features.items():
            if name != feature and names.key(name) in names.DETAILS["note"]:
                file.leave_out(f"values of the feature {name!r}")
            elif name != feature:
                attributes[name] = _TRUTHS[value] if (layer, name) in flags else value
        start, end = code_point(entry.start), code_point(entry.end)
        if start is None or end is None or start > end:
            raise InputError(
                "bad_offsets",
                "A span cannot run from {start} to {end} in this text.",
                start=entry.start,
                end=entry.end,
                line=entry.line,
            )
        if start == end:
            file.leave_out("spans of no length")
        else:
            spans[key] = Span(start, end, entry.features.get(feature, layer), (), attributes)
    return spans


def _label_features(
    documents: Sequence[Mapping[str, Mapping[Hashable, Annotation | Arc]]],
    wanted: Sequence[str] | None,
) -> dict[str, str]:
    """For each layer, the feature that was asked for, has a usual name, or is most often set."""
    filled: dict[str, Counter[str]] = {}
    for layers in documents:
        for layer, annotations in layers.items():
            uses = filled.setdefault(layer, Counter())
            # A flag is always filled in, which says nothing.
            for entry in annotations.values():
                uses.update({name: v not in _TRUTHS for name, v in entry.features.items()})
    known = dict.fromkeys(name for uses in filled.values() for name in uses)
    if unknown := [name for name in wanted or () if name not in known]:
        raise InputError(
            "no_such_feature",
            "No span has the feature {unknown}, only {known}.",
            unknown=listed(unknown),
            known=listed(known),
        )

    def best(uses: Counter[str]) -> str:
        ranks = {n: (n in (wanted or ()), n.lower() in _LABEL_FEATURES, uses[n]) for n in uses}
        return max(ranks, key=ranks.__getitem__, default="")

    return {layer: best(uses) for layer, uses in filled.items()}
