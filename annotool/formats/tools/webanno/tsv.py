"""The lines of a WebAnno TSV 3 file, as a text and the annotations of each span layer."""

import re
from collections import Counter
from dataclasses import dataclass, field

from annotool.formats.line_ends import with_line_feeds
from annotool.formats.source import Source
from annotool.formats.tools.objects import located
from annotool.model.errors import InputError
from annotool.model.messages import counted

_HEADER = re.compile(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)")
_TOKEN = re.compile(r"[0-9]+-[0-9]+(\.[0-9]+)?\t([0-9]{1,9})-([0-9]{1,9})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
# The same number on several tokens joins them into one span.
_JOINT = re.compile(r"\[[0-9]+\]$")
_ESCAPED = re.compile(r"\\(->|[][\\|_;*trnf])")
_CONTROLS = {"t": "\t", "r": "\r", "n": "\n", "f": "\f"}
_LINKS = {"CH": "chain links", "RL": "relations"}
# White space between sentences is not in the file, and real documents have little.
_WIDEST_GAP = 100_000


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
                self._read_line(line.rstrip("\t "), number)
            if not self._units:
                raise InputError("The file has no sentences.")
        self.text = self._units.decode("utf-16-le")

    def _read_line(self, line: str, number: int) -> None:
        if token := _TOKEN.fullmatch(line):
            part, start, end, word, cells = token.groups()
            if not part:
                self._check_token(int(start), int(end), word, number)
            self._read_cells(cells, int(start), int(end), number)
        elif line.startswith("#Text="):
            self._sentence.append(_unescaped(line.removeprefix("#Text=")))
        elif header := _HEADER.fullmatch(line):
            self._add_layer(*header.groups())
        elif line.strip() and not line.startswith("#"):
            cause = f"{line[:60]!r} is not a token, which has a number, offsets and a text."
            raise InputError(cause, line=number)

    def _add_layer(self, type_code: str, name: str, features: str) -> None:
        """A column a feature. The role of a slot has a second one, for what fills it."""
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
            if not 0 <= gap <= _WIDEST_GAP:
                cause = f"The sentence starts at {start}, which is not just after the one before."
                raise InputError(cause, line=number)
            self._units += ("\n" * gap + "\n".join(self._sentence)).encode("utf-16-le")
            self._sentence = []
        found = self._units[2 * start : 2 * end].decode("utf-16-le", "replace")
        if found not in (word, _unescaped(word)):
            cause = f"The token from {start} to {end} is {word!r}, but the text has {found[:60]!r}."
            raise InputError(cause, line=number)

    def _read_cells(self, joined: str, start: int, end: int, number: int) -> None:
        cells = joined.split("\t") if joined else []
        if len(cells) != len(self._columns):
            raise InputError(
                f"The line has {counted(len(cells), 'column')} of annotations, and the header "
                f"names {len(self._columns)}.",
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
