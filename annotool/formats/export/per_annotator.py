"""The formats that hold one annotator's answers per file: brat, CoNLL, qrels and lines."""

import json
import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import numpy as np
import polars as pl

from annotool.formats.conll_columns import DOCUMENT_START, EXACT
from annotool.formats.export.options import WriteOptions
from annotool.formats.export.table import as_flat
from annotool.formats.file_names import file_names
from annotool.kinds import kind_named
from annotool.kinds.rating.points import label_points, points_of
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.items import DOCUMENT_ID, QUERY_ID
from annotool.model.messages import Message, Notice, counted, listed
from annotool.model.progress import Progress
from annotool.model.values import Span, Spans, are_plain, plain_spans

# Each change that a format can force, with the noun that it counts.
_CHANGES = (
    ("label", Message("renamed_labels", "The spelling of {count} was changed to suit the format.")),
    (
        "span",
        Message("overlaps_dropped", "Left out for overlapping a longer or earlier one: {count}."),
    ),
    *(
        (
            noun,
            Message(
                f"{noun}s_left_out",
                "This format has no place for {count}. brat and JSON Lines keep them.",
            ),
        )
        for noun in ("attribute", "relation")
    ),
    (
        "span",
        Message(
            "gaps_split",
            "This format has no gaps, so each part of {count} became a span of its own. brat and "
            "JSON Lines keep them whole.",
        ),
    ),
    ("span", Message("spans_trimmed", "White space was cut from the edges of {count}.")),
    ("span", Message("blank_spans", "Left out for covering only white space: {count}.")),
    ("answer", Message("blank_items", "Left out as the item's text has no token: {count}.")),
    (
        "answer",
        Message("lines_joined", "Line breaks became spaces in {count}. JSON Lines keeps them."),
    ),
    (
        "sentence",
        Message(
            "lines_made_anew",
            "The tokens of {count} have changed since the import, so the other columns are empty.",
        ),
    ),
    (
        "sentence",
        Message(
            "lines_of_first_file",
            "The annotators' files differ in the other columns or comments of {count}. Those of "
            "the file that was imported first were written.",
        ),
    ),
    ("missing answer", Message("empty_lines", "An empty line stands for each of {count}.")),
    (
        "item",
        Message(
            "unanswered",
            "There is no line for {count} without any answer, so the lines do not match a file "
            "of all the items. A table has the ids.",
        ),
    ),
)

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

_LINE_BREAK = re.compile(r"\r\n?|\n")

_BETWEEN_SPACES = re.compile(r"\S+")
_WORD_OR_SIGN = r"\w+(?:['’.,-]\w+)*|(?![\s\x1c-\x1f])\X"
_BATCH_CHARACTERS = 10_000_000

# Each annotator's spans in one item.
_Marks = Mapping[int, Spans]


class AnnotatorWriter(ABC):
    """Made from everyone's votes, and writes each annotator's to a place of its own."""

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        self.votes = votes
        self.items = votes.items
        self.options = options
        # How often the format forced each change, by its code in `_CHANGES`.
        self.changed: Counter[str] = Counter()

    @abstractmethod
    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        """`paths` has an entry for the code of each annotator who voted."""

    def by_annotator(
        self, paths: Mapping[int, Path], progress: Progress
    ) -> Iterator[tuple[Path, Answers]]:
        order = np.argsort(self.votes.annotator, kind="stable")
        ordered = self.votes.annotator[order]
        for code, path in paths.items():
            first, stop = np.searchsorted(ordered, np.array([code, code + 1], ordered.dtype))
            progress("Writing", int(first), len(order))
            yield path, self.votes.where(order[first:stop])

    def notices(self) -> list[Notice]:
        changed = self.changed
        return [
            Notice(change.code, change.template, count=counted(changed[change.code], noun))
            for noun, change in _CHANGES
            if changed[change.code]
        ]

    def text_of(self, item: int) -> str:
        texts = self.items.texts
        text = None if texts is None else texts[item]
        if text is None:
            raise InputError(
                "no_text",
                "The item {item!r} has no text, which this format needs. "
                "Import the texts, or write a table.",
                item=self.items.ids[item],
            )
        return text

    def _flatten(self) -> None:
        """For a format that holds only plain spans: go on with those, and count what is lost."""
        values = cast(Sequence[Spans], self.votes.values)
        if all(map(are_plain, values)):
            return
        uses = np.bincount(self.votes.value, minlength=len(values)).tolist()
        for spans, times in zip(values, uses, strict=True):
            for span in spans:
                self.changed["attributes_left_out"] += times * len(span.attributes)
                self.changed["relations_left_out"] += times * len(span.relations)
                self.changed["gaps_split"] += times if span.gaps else 0
        self.votes = self.votes.with_values(list(map(plain_spans, values)))

    def labels(self) -> list[str]:
        return sorted(kind_named(self.votes.task.kind).labels_among(self.votes.values))


def items_and_values(own: Answers) -> Iterator[tuple[int, Any]]:
    return zip(own.item.tolist(), map(own.values.__getitem__, own.value.tolist()), strict=True)


class BratWriter(AnnotatorWriter):
    """A text and its annotations for each item, and settings that restore every name.

    A flag or a choice is an attribute, a text is a normalisation, and a relation without a
    direction is an equivalence.
    """

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        self._labels = self.labels()
        self._task = task = kind_named(votes.task.kind).extend_task(votes.task, votes.values)
        values = cast(Sequence[Spans], votes.values)
        used = (value for value in values if not are_plain(value))
        spans = [span for value in used for span in value]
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


class QrelsWriter(AnnotatorWriter):
    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        self._queries, self._documents = (self._ids(votes, n) for n in (QUERY_ID, DOCUMENT_ID))
        grades = points_of(votes.task, votes.values)
        used = grades[np.unique(votes.value)]
        if len(unfit := used[(used % 1 != 0) | (abs(used) >= 2**31)]):
            raise InputError(
                "grade_not_whole",
                "Grades in qrels are whole numbers, and {grade:g} is not one.",
                grade=float(unfit[0]),
            )
        self._grades = pl.Series(grades).cast(pl.Int32, strict=False)

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        for path, own in self.by_annotator(paths, progress):
            self._write_own(path, own)

    def _write_own(self, path: Path, own: Answers) -> None:
        lines = pl.select(
            query=self._queries.gather(own.item),
            iteration=0,
            document=self._documents.gather(own.item),
            grade=self._grades.gather(own.value),
        )
        if len(twice := own.item[lines.select("query", "document").is_duplicated().to_numpy()]):
            raise InputError(
                "pair_repeated",
                "The item {item!r} has the same query and document as "
                "another, and qrels hold one grade for each such pair.",
                item=self.items.ids[twice[0]],
            )
        with path.open("wb") as file:
            lines.write_csv(file, separator=" ", include_header=False, quote_style="never")

    def notices(self) -> list[Notice]:
        points = {label: f"{point:g}" for label, point in label_points(self.votes.task).items()}
        if all(label == point for label, point in points.items()):
            return []
        pairs = ", ".join(f"{label} = {point}" for label, point in points.items())
        return [Notice("grades_numbered", "Grades in qrels are numbers: {pairs}.", pairs=pairs)]

    def _ids(self, votes: Answers, field: str) -> pl.Series:
        cells = self.items.fields.get(field, [None] * len(self.items))
        ids = as_flat(cells).distinct.cast(pl.String)
        # A line that starts with # is a comment.
        word = r"^[^\s#]\S*$" if field == QUERY_ID else r"^\S+$"
        fits = ids.str.contains(word).fill_null(False).to_numpy()
        if len(unfit := votes.item[~fits[votes.item]]):
            found = ids[int(unfit[0])]
            raise InputError(
                "id_not_one_word",
                "qrels need one word as the {field!r} of each item, and the item "
                "{item!r} has {found}.",
                field=field,
                item=self.items.ids[unfit[0]],
                found=repr(found) if found else "none",
            )
        return ids


class LinesWriter(AnnotatorWriter):
    """Each item that anyone answered has a line, the same one in every annotator's file."""

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        line_of = {item: n for n, item in enumerate(dict.fromkeys(self.votes.item.tolist()))}
        self.changed["unanswered"] = len(self.items) - len(line_of)
        for path, own in self.by_annotator(paths, progress):
            # The last entry gives the last line its end.
            lines = [""] * (len(line_of) + 1)
            for item, text in items_and_values(own):
                lines[line_of[item]], breaks = _LINE_BREAK.subn(" ", text)
                self.changed["lines_joined"] += bool(breaks)
            self.changed["empty_lines"] += len(line_of) - len(own)
            path.write_bytes("\n".join(lines).encode())


class ConllWriter(AnnotatorWriter):
    """One token per line, with IOB2 tags. `comments` give each item's id and exact text."""

    def __init__(self, votes: Answers, options: WriteOptions, *, comments: bool = True) -> None:
        import regex

        super().__init__(votes, options)
        self._flatten()
        self._comments = comments
        self._labels = one_word_each(self.labels())
        self.changed["renamed_labels"] = sum(label != word for label, word in self._labels.items())
        # Texts whose spans all fall on spaces came as tokens, and keep them.
        self._has_cuts = any(_cuts(self.text_of(item), own) for item, own in self._by_item())
        self._token = regex.compile(_WORD_OR_SIGN) if self._has_cuts else _BETWEEN_SPACES

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        """An item at a time, so that its text is split once for all annotators."""
        waiting: dict[int, list[str]] = {annotator: [] for annotator in paths}
        characters = 0
        for item, own in self._by_item():
            for annotator, sentence in self._sentences(item, own):
                waiting[annotator].append(sentence)
                characters += len(sentence)
            if characters > _BATCH_CHARACTERS:
                progress("Writing", item, len(self.items))
                _append(paths, waiting)
                characters = 0
        _append(paths, waiting)

    def _by_item(self) -> Iterator[tuple[int, _Marks]]:
        votes = self.votes.where(np.argsort(self.votes.item, kind="stable"))
        rows = zip(votes.item.tolist(), votes.annotator.tolist(), votes.value.tolist(), strict=True)
        for item, own in groupby(rows, itemgetter(0)):
            yield item, {annotator: cast(Spans, votes.values[code]) for _, annotator, code in own}

    def _sentences(self, item: int, own: _Marks) -> Iterator[tuple[int, str]]:
        text, item_id = self.text_of(item), self.items.ids[item]
        tokens = self._item_tokens(text, own)
        if not tokens:
            self.changed["blank_items"] += len(own)
            return
        head = (
            comment_line("sent_id", item_id) + comment_line("text", text) if self._comments else ""
        )
        outside = [f"{text[start:end]}\tO\n" for start, end in tokens]
        starts = [start for start, _ in tokens]
        for annotator, spans in own.items():
            lines = outside.copy()
            for token, tag in self._tags(item_id, tokens, starts, spans).items():
                lines[token] = f"{lines[token][:-2]}{tag}\n"
            yield annotator, f"{head}{''.join(lines)}\n"

    def _item_tokens(self, text: str, own: _Marks) -> list[tuple[int, int]]:
        # Tokens also end where anyone's span does, so all annotators' files have the same ones.
        cuts = _cuts(text, own) if self._has_cuts else set()
        tokens = [match.span() for match in self._token.finditer(text)]
        if DOCUMENT_START in text:
            # As one token it would be read as the mark of a new document.
            cuts = cuts | {start + 1 for start, end in tokens if text[start:end] == DOCUMENT_START}
        for cut in cuts:
            position = bisect_left(tokens, (cut,)) - 1
            start, end = tokens[position]
            if start < cut < end:
                tokens[position : position + 1] = pairwise((start, cut, end))
        return tokens

    def _tags(
        self, item_id: str, tokens: list[tuple[int, int]], starts: list[int], spans: Spans
    ) -> dict[int, str]:
        """Those of the tokens in a span."""
        tags: dict[int, str] = {}
        for start, end, label in sorted(spans, key=lambda span: span.start - span.end):
            first, stop = bisect_left(starts, start), bisect_left(starts, end)
            if first == stop:
                self.changed["blank_spans"] += 1
            elif tags.keys().isdisjoint(range(first, stop)):
                word = self._labels[label]
                tags[first] = f"B-{word}"
                for token in range(first + 1, stop):
                    tags[token] = f"I-{word}"
                if starts[first] != start or tokens[stop - 1][1] != end:
                    self.changed["spans_trimmed"] += 1
            elif self.options.drop_overlaps:
                self.changed["overlaps_dropped"] += 1
            else:
                raise InputError(
                    "spans_overlap",
                    "This format has one tag per token, and in the item {item!r} the {label!r} "
                    "span from {start} to {end} overlaps another. Write JSON Lines or brat, or "
                    "keep only the longest of such spans with {option.drop_overlaps}.",
                    item=item_id,
                    label=label,
                    start=start,
                    end=end,
                )
        return tags


def one_word_each(labels: Sequence[str]) -> dict[str, str]:
    """Each label with underscores for its spaces, which separate a line's fields."""
    words = {label: "_".join(label.split()) or "_" for label in labels}
    uses = Counter(words.values())
    if alike := [label for label, word in words.items() if uses[word] > 1]:
        raise InputError(
            "labels_alike",
            "This format allows no spaces in a label, and without them {labels} cannot be told "
            "apart. Rename them, or write a table.",
            labels=listed(alike),
        )
    return words


def _append(paths: Mapping[int, Path], waiting: Mapping[int, list[str]]) -> None:
    """A crowd has more annotators than a process may have open files."""
    for annotator, sentences in waiting.items():
        with paths[annotator].open("ab") as file:
            file.write("".join(sentences).encode())
        sentences.clear()


def _cuts(text: str, own: _Marks) -> set[int]:
    edges = {edge for span in set().union(*own.values()) for edge in span[:2]}
    return {edge for edge in edges if _inside_word(text, edge)}


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and not (text[offset - 1].isspace() or text[offset].isspace())


def comment_line(key: str, text: str) -> str:
    if text.isprintable() and text == text.strip():
        return f"# {key} = {text}\n"
    return f"# {key}{EXACT} = {json.dumps(text)}\n"
