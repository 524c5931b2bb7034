"""What each column of a table is for."""

from dataclasses import dataclass, field
from enum import Enum

from annotool.formats.reading import Preview, Role
from annotool.formats.tables.table import Table
from annotool.kinds import Kind
from annotool.model.messages import Notice

_PREVIEW_ROWS = 50


class Shape(Enum):
    ITEMS = "table of items"
    LONG = "long table"
    WIDE = "wide table"
    SINGLE = "one file an annotator"
    RATERS_IN_ROWS = "table with raters in rows"
    SPANS = "span table"
    # Who saw which item.
    COVERAGE = "coverage table"


@dataclass
class Layout:
    """Filled in step by step, as columns are recognised."""

    shape: Shape = Shape.ITEMS
    item: str | None = None
    text: str | None = None
    annotator: str | None = None
    labels: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    # The column for each of: start, end, covered, task, kind, and `names.DETAILS`.
    details: dict[str, str] = field(default_factory=dict)
    # Columns that together stand in for an id, as a query's and a document's do.
    id_parts: list[str] = field(default_factory=list)
    # The names that a kind of task knows some fields by.
    field_names: dict[str, str] = field(default_factory=dict)
    kind: Kind | None = None
    gold: bool = False
    # Each of `labels` is named after a label, and ticks it or not.
    ticked: bool = False
    notices: list[Notice] = field(default_factory=list)

    @property
    def verbatim(self) -> bool:
        """Only annotool's own exports say what kind their answers are."""
        return "kind" in self.details

    @property
    def key(self) -> list[str]:
        """The columns that tell items apart, if any do."""
        return [self.item] if self.item else self.id_parts or [*filter(None, [self.text])]

    def varies_within_items(self, table: Table, column: str) -> bool:
        return bool(self.key) and table.varies_within(column, self.key)

    def preview(self, table: Table) -> Preview:
        roles: dict[str | None, Role] = {
            **dict.fromkeys(() if self.shape is Shape.RATERS_IN_ROWS else self.fields, Role.FIELD),
            **dict.fromkeys(self.details.values(), Role.DETAIL),
            **dict.fromkeys(self.labels, Role.LABEL),
            **dict.fromkeys(() if self.item else self.id_parts, Role.ITEM),
            self.item: Role.ITEM,
            self.text: Role.TEXT,
            self.annotator: Role.ANNOTATOR,
        }
        columns = {name: roles.get(name, Role.IGNORED) for name in table.header}
        return Preview(table.name, columns, table.frame.head(_PREVIEW_ROWS).rows())
