"""WebAnno TSV 3, as INCEpTION and WebAnno export it: one file per document and annotator."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source, with_line_feeds
from annotool.formats.tools.json_fields import located
from annotool.formats.tools.offsets import from_utf16
from annotool.formats.tools.places import CURATOR, UNTOUCHED, in_either_layout
from annotool.formats.tools.submissions import Question, Submission, ToolFile, parts_of
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.messages import counted, listed
from annotool.model.values import Span

_HEADER = re.compile(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)")
_TOKEN = re.compile(r"[0-9]+-[0-9]+(\.[0-9]+)?\t([0-9]{1,9})-([0-9]{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
# The same number on several tokens joins them into one span.
_JOINT = re.compile(r"\[[0-9]+\]$")
_ESCAPED = re.compile(r"\\(->|[][\\|_;*trnfb\x00-\x07\x0e-\x1f])")
_CONTROLS = {"t": "\t", "r": "\r", "n": "\n", "f": "\f", "b": "\b"}
_LINKS = {"CH": "chain links", "RL": "relations"}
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


class Document:
    def __init__(self, source: Source) -> None:
        self.layers: dict[str, dict[object, Annotation]] = {}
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
            part, start, end, word, cells = token.groups()
            if not part:
                self._check_token(int(start), int(end), word, number)
            self._read_cells(cells, int(start), int(end), number)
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
            if type_code != "SP":
                use = "" if position else _LINKS[type_code]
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

    def _read_cells(self, joined: str, start: int, end: int, number: int) -> None:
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
            if use != "span":
                self.left_out[use] += sum(e != "*" or use != "slots" for e in entries)
                continue
            for position, entry in enumerate(entries):
                value = _JOINT.sub("", entry)
                key = entry.removeprefix(value) or (number, position)
                span = self.layers[layer].setdefault(key, Annotation(start, end, number))
                span.start, span.end = min(span.start, start), max(span.end, end)
                if value not in ("*", ""):
                    span.features[feature] = _unescaped(value)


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
        features = _label_features(documents, options.label_columns)
    places = in_either_layout(worked, [document.text for document in documents])
    files = []
    for source, document, (annotator, name) in zip(worked, documents, places, strict=True):
        file = ToolFile(source.name, _SHAPE)
        with located(source, None):
            values = {
                Question(layer, SPANS): _spans(file, document, layer, feature)
                for layer, feature in features.items()
            }
        for cause, count in document.left_out.items():
            file.leave_out(cause, count)
        gold = annotator == CURATOR or source.path.parent.parent.name == "curation"
        file.submissions.append(
            Submission(file.item(name, document.text), annotator, values, gold=gold)
        )
        files.append(file)
    files[0].leave_out("copies from before annotation", len(sources) - len(worked))
    return parts_of(files, options)


def _spans(file: ToolFile, document: Document, layer: str, feature: str) -> list[Span]:
    """A span that was given no label goes by the name of its layer."""
    annotations = document.layers.get(layer, {}).values()
    for other in (name for entry in annotations for name in entry.features if name != feature):
        file.leave_out(f"values of the feature {other!r}")
    spans = []
    code_point = from_utf16(document.text)
    for entry in annotations:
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
            spans.append(Span(start, end, entry.features.get(feature, layer)))
    return spans


def _label_features(documents: Sequence[Document], wanted: Sequence[str] | None) -> dict[str, str]:
    """For each layer, the feature that was asked for, has a usual name, or is most often set."""
    filled: dict[str, Counter[str]] = {}
    for document in documents:
        for layer, annotations in document.layers.items():
            uses = filled.setdefault(layer, Counter())
            uses.update(name for entry in annotations.values() for name in entry.features)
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
