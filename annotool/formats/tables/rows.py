"""A table's rows as items, for the commands that keep every row: score and sample."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from annotool.formats.options import ReadOptions
from annotool.formats.tables.items import coded_ids, field_name
from annotool.formats.tables.recognition import find_layout
from annotool.formats.tables.summaries import without_summary_rows
from annotool.formats.tables.table import Table
from annotool.model.arrays import MISSING
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed


@dataclass(frozen=True)
class ItemRows:
    """The columns have the roles that import gives them, but rows with one id stay apart."""

    table: Table
    # One per row, and null where a row has none.
    ids: pl.Series | None
    id_columns: Sequence[str]
    text_column: str | None
    # The column of each field.
    fields: Mapping[str, str]
    notices: Sequence[Notice]

    def items(self, without: Collection[str] = ()) -> Items:
        """One item per row. The columns in `without` are neither its text nor its fields."""
        frame, text = self.table.frame, self.text_column
        ids = pl.int_range(1, len(frame) + 1, eager=True) if self.ids is None else self.ids
        fields = {name: column for name, column in self.fields.items() if column not in without}
        return Items(
            lambda: ids.cast(pl.String).to_list(),
            frame[text].to_list if text and text not in without else None,
            lambda: {name: frame[column].to_list() for name, column in fields.items()},
            length=len(frame),
        )

    def refuse_missing_ids(self) -> None:
        if self.ids is not None and self.ids.has_nulls():
            raise InputError(
                "no_item_id",
                "The row has no {columns}.",
                columns=listed(self.id_columns),
                file=self.table.name,
                line=int(self.table.lines[self.ids.is_null().arg_true()[0]]),
            )


def item_rows(
    table: Table, options: ReadOptions, *, answers: Sequence[str] = (), whole: bool = True
) -> ItemRows:
    """`answers` are columns that hold no ids. Only a `whole` table may end in summary rows."""
    layout = find_layout(table, replace(options, as_="items", label_columns=answers))
    table, notices = layout.table, list(table.notices)
    own_id = layout.ids if len(layout.ids) == 1 else ()
    if whole and own_id and not table.find(["basis"]):
        height, table = len(table), without_summary_rows(table, own_id[0])
        if len(table) < height:
            rows = counted(height - len(table), "summary row")
            template = "{file}: left out {rows} under the table."
            notices.append(Notice("summary_rows", template, file=table.name, rows=rows))
    ids = None
    if found := coded_ids(replace(layout, table=table)):
        ids = found.values.gather(pl.Series(found.codes).replace(MISSING, None))
    taken = (*own_id, layout.text, *table.columns(options.ignore_columns))
    fields = {field_name(layout, column): column for column in table.header if column not in taken}
    return ItemRows(table, ids, layout.ids, layout.text, fields, notices)
