"""What each column of a table is for, and how strongly the table says so."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Any, Self

from annotool.formats.reading import Preview, Role
from annotool.formats.tables.table import ROW_NUMBER, Table
from annotool.kinds import MULTILABEL, Kind
from annotool.model.messages import Message, Notice, listed
from annotool.model.typed_text import comma_joined

_PREVIEW_ROWS = 50
_MAX_NAMES_SHOWN = 20
_MAX_NAMES_TYPED = 6


class Shape(Enum):
    """Each value is the shape's title."""

    ITEMS = "table of items"
    LONG = "long table"
    SINGLE = "one file per annotator"
    SPANS = "span table"
    # Who saw which item.
    COVERAGE = "coverage table"
    VOTES = "anonymous votes"
    WIDE = "wide table"
    RATERS_IN_ROWS = "table with raters in rows"
    COUNTS = "vote counts"
    CONTINGENCY = "contingency table"


# For each shape, the options that choose it and what its columns of answers are.
_MEANINGS: dict[Shape, tuple[dict[str, Any], str]] = {
    Shape.VOTES: ({"shape": "votes"}, "votes"),
    Shape.WIDE: ({"shape": "wide"}, "annotators"),
    Shape.RATERS_IN_ROWS: ({"raters_in_rows": True}, "items"),
    Shape.COUNTS: ({"shape": "counts"}, "labels"),
    Shape.CONTINGENCY: ({"shape": "contingency"}, "labels"),
}
_ROW_PER_ANSWER = ({"shape": "long"}, "answers")


@dataclass(frozen=True)
class Layout:
    """One reading of a table."""

    table: Table
    shape: Shape = Shape.ITEMS
    # The columns that together are an item's id.
    ids: tuple[str, ...] = ()
    text: str | None = None
    annotator: str | None = None
    labels: tuple[str, ...] = ()
    # The column for each of: start, end, covered, task, kind, and `names.DETAILS`.
    details: Mapping[str, str] = field(default_factory=dict)
    fields: tuple[str, ...] = ()
    kind: Kind | None = None
    # The question that `labels` answer, where the table has several.
    question: str | None = None
    gold: bool = False
    # Each of `labels` is named after a label, and ticks it or not.
    ticked: bool = False
    # An annotator has one row for each label that they gave an item.
    row_per_label: bool = False
    notices: Sequence[Notice] = ()

    @property
    def verbatim(self) -> bool:
        """Only annotool's own exports say what kind their answers are."""
        return "kind" in self.details

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that tell items apart. Without any, each row is an item."""
        repeats_texts = self.annotator or self.shape in (Shape.SPANS, Shape.VOTES)
        return self.ids or ((self.text,) if self.text and repeats_texts else ())

    @property
    def used(self) -> set[str]:
        named = (self.text, self.annotator, *self.ids, *self.labels, *self.details.values())
        return {name for name in named if name}

    def options(self) -> dict[str, Any]:
        """The reading options that state this layout."""
        if self.shape is Shape.ITEMS:
            return {"as_": "items"}
        options, meaning = _MEANINGS.get(self.shape, _ROW_PER_ANSWER)
        options = dict(options)
        if meaning != "items":
            options["item_column"] = comma_joined(self.ids)
        if self.text and not self.ids:
            options["text_column"] = self.text
        if meaning in ("answers", "items"):
            options["annotator_column"] = self.annotator or ""
        if "task" in self.details:
            options["task_column"] = self.details["task"]
        if self.labels:
            options["label_columns"] = self._label_patterns()
        if self.question:
            options["task"] = self.question
        if self.row_per_label or self.ticked:
            options["kind"] = MULTILABEL.name
        return options

    def _label_patterns(self) -> tuple[str, ...]:
        pattern = re.split(r"[0-9]", self.labels[0])[0] + "*"
        is_long = len(self.labels) > _MAX_NAMES_TYPED and len(pattern) > 1
        is_exact = is_long and self.table.columns([pattern]) == list(self.labels)
        return (pattern,) if is_exact else self.labels

    def description(self) -> str:
        """The shape and every column that the answers depend on.

        As in "long table (item 'id'; annotator 'worker'; answers 'label')".
        """
        meaning = _MEANINGS.get(self.shape, _ROW_PER_ANSWER)[1]
        roles = {
            "item": self.ids,
            "text": [self.text],
            "annotator": [self.annotator],
            meaning: self.labels,
            **{role: [self.details.get(role)] for role in ("task", "round", "start", "end")},
        }
        named = {role: [n for n in names if n and n != ROW_NUMBER] for role, names in roles.items()}
        columns = [f"{role} {listed(n, _MAX_NAMES_SHOWN)}" for role, n in named.items() if n]
        title = "table of gold values" if self.gold else self.shape.value
        return f"{title} ({'; '.join(columns)})" if columns else title

    def preview(self) -> Preview:
        roles: dict[str | None, Role] = {
            **dict.fromkeys(self.fields, Role.FIELD),
            **dict.fromkeys(self.details.values(), Role.DETAIL),
            **dict.fromkeys(self.labels, Role.LABEL),
            **dict.fromkeys(self.ids, Role.ITEM),
            self.text: Role.TEXT,
            self.annotator: Role.ANNOTATOR,
        }
        columns = {name: roles.get(name, Role.IGNORED) for name in self.table.header}
        return Preview(self.table.name, columns, self.table.frame.head(_PREVIEW_ROWS).rows())


class Support(IntEnum):
    """How strongly a table points to a reading."""

    # It fits, so it is offered. It is never taken without asking.
    POSSIBLE = 0
    # One annotator's answers, which nearly any table could be.
    FALLBACK = 1
    # The cells point to it.
    LIKELY = 2
    # The options, plain column names or exact arithmetic say so.
    PLAIN = 3


@dataclass(frozen=True)
class Proposal:
    layout: Layout
    support: Support
    # Why the table cannot be read so without asking, although it looks as if it could.
    doubt: Message | None = None

    def at_most(self, support: Support) -> Self:
        return replace(self, support=min(self.support, support))
