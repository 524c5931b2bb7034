"""Writing brat's standoff files."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from urllib.parse import quote

from annotool.formats.export.options import WriteOptions
from annotool.formats.export.per_annotator import AnnotatorWriter, items_and_values
from annotool.formats.file_names import file_names
from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.coded_tuples import entries_in
from annotool.model.progress import Progress
from annotool.model.values import Span, Spans, are_plain

# brat keeps an annotation on one line, so a span over several is a fragment on each.
_FRAGMENT = re.compile(r"[^\r\n\v\f\x1c-\x1e\x85\u2028\u2029]+")
_NOT_IN_BRAT_TYPE = re.compile(r"[^A-Za-z0-9_-]|^-")
_DISPLAY_NAMES = "[labels]\n{}\n[drawing]\n"
_CONFIGURATION = """[entities]
{entities}
[relations]
{relations}<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
{attributes}"""


class BratWriter(AnnotatorWriter):
    """A text and its annotations for each item, and settings that restore every name.

    A flag or a choice is an attribute, a text is a normalisation, and a relation without a
    direction is an equivalence.
    """

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        self._labels = self.labels()
        self._task = task = kind_named(votes.task.kind).extend_task(votes.task, votes.values)
        spans = [span for span in entries_in(votes.values) if span.attributes or span.relations]
        choices = {choice for each in task.attributes for choice in each.choices}
        names = {
            *(attribute.name for attribute in task.attributes),
            *(relation.name for relation in task.relations),
            *(name for span in spans for name, _ in span.attributes),
            *(relation.type for span in spans for relation in span.relations),
        }
        self._types = _brat_types(sorted({*self._labels, *names, *choices}))
        self._renamed = {own: name for own, name in self._types.items() if own != name}
        self.changed["renamed_labels"] = len(self._renamed)
        self._names = file_names(self.items.ids)

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        shown = "".join(
            f"{name} | {' '.join(label.replace('|', '/').split())}\n"
            for label, name in self._renamed.items()
        )
        settings = self._settings().encode()
        for folder, own in self.by_annotator(paths, progress):
            folder.mkdir()
            (folder / "annotation.conf").write_bytes(settings)
            if shown:
                (folder / "visual.conf").write_bytes(_DISPLAY_NAMES.format(shown).encode())
            for item, spans in items_and_values(own):
                text, name = self.text_of(item), self._names[item]
                (folder / f"{name}.txt").write_bytes(text.encode())
                (folder / f"{name}.ann").write_bytes("".join(self._lines(text, spans)).encode())

    def _settings(self) -> str:
        types, task = self._types, self._task
        comments = [
            f"# annotool label: {name} = {quote(own)}" for own, name in self._renamed.items()
        ]
        relations = [
            f"{types[relation.name]}\tArg1:<ENTITY>, Arg2:<ENTITY>"
            + ("" if relation.directed else ", <REL-TYPE>:symmetric-transitive")
            for relation in task.relations
        ]
        attributes = []
        for attribute in task.attributes:
            values = "|".join(types[choice] for choice in attribute.choices)
            if attribute.type != "text":
                arguments = f"Arg:<ENTITY>, Value:{values}" if values else "Arg:<ENTITY>"
                attributes.append(f"{types[attribute.name]}\t{arguments}")
        return _ended(comments) + _CONFIGURATION.format(
            entities=_ended(types[label] for label in self._labels),
            relations=_ended(relations),
            attributes=_ended(attributes),
        )

    def _lines(self, text: str, spans: Spans) -> Iterator[str]:
        ids: dict[Span, str] = {}
        for number, span in enumerate(spans, 1):
            fragments = [
                found for own in span.fragments for found in _FRAGMENT.finditer(text, *own)
            ]
            if not fragments:
                self.changed["blank_spans"] += 1
                continue
            trimmed = (fragments[0].start(), fragments[-1].end()) != span[:2]
            self.changed["spans_trimmed"] += trimmed
            offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
            covered = " ".join(fragment[0] for fragment in fragments)
            ids[span.bare] = f"T{number}"
            yield f"T{number}\t{self._types[span.label]} {offsets}\t{covered}\n"
        if not are_plain(spans):
            yield from self._detail_lines([span for span in spans if span.bare in ids], ids)

    def _detail_lines(self, spans: Sequence[Span], ids: Mapping[Span, str]) -> Iterator[str]:
        types, number = self._types, count(1)
        choices = {(each.name, choice) for each in self._task.attributes for choice in each.choices}
        for span in spans:
            own = ids[span.bare]
            for name, value in span.attributes:
                if isinstance(value, bool):
                    yield f"A{next(number)}\t{types[name]} {own}\n"
                elif (name, value) in choices:
                    yield f"A{next(number)}\t{types[name]} {own} {types[value]}\n"
                else:
                    key, shown = quote(value, safe="/:"), " ".join(value.split())
                    yield f"N{next(number)}\tReference {own} {types[name]}:{key}\t{shown}\n"
            for type, target, directed in span.relations:
                if target in ids and directed:
                    yield f"R{next(number)}\t{types[type]} Arg1:{own} Arg2:{ids[target]}\n"
                elif target in ids:
                    yield f"*\t{types[type]} {own} {ids[target]}\n"


def _ended(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _brat_types(labels: Sequence[str]) -> dict[str, str]:
    """A distinct name for each label, of the few characters that brat allows.

    >>> _brat_types(["Persön", "first name", "first_name"])
    {'Persön': 'Person', 'first name': 'first_name-2', 'first_name': 'first_name'}
    """
    taken, types = set(labels), {}
    for label in labels:
        letters = (c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
        name = stem = _NOT_IN_BRAT_TYPE.sub("_", "".join(letters)) or "_"
        for number in count(2):
            if name == label or name not in taken:
                break
            name = f"{stem}-{number}"
        taken.add(name)
        types[label] = name
    return types
