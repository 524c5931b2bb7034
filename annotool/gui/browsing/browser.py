"""A list of items of any length, beside the one that is chosen."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QSplitter, QWidget

from annotool.gui.browsing.detail import ItemDetail
from annotool.gui.browsing.rows import ItemRows
from annotool.gui.theme import GAP, PADDING
from annotool.gui.widgets import Card, clear
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Workspace
from annotool.model.arrays import IntArray
from annotool.model.errors import AnnotoolError
from annotool.model.items import Item, Items
from annotool.model.task import Task
from annotool.workflow.browsing import ItemSummary, summaries

# Gives the widget that shows one item.
Detail = Callable[[Item], QWidget]

_UNREAD = ""


class ItemBrowser(QSplitter):
    """Lists the project's items with their answers to the chosen task, or else `items`."""

    def __init__(
        self, workspace: Workspace, detail: Detail | None = None, items: Items | None = None
    ) -> None:
        super().__init__(childrenCollapsible=False)
        self._workspace, self._detail, self._items = workspace, detail, items
        self._task: Task | None = None
        self._rows: ItemRows | None = None
        self._usual: ItemDetail | None = None
        self._chosen = -1
        self.table = DataTable("Items", sortable=False)
        self.table.row_chosen.connect(self._show_row)
        self._pane = Card()
        self._pane.body.setContentsMargins(PADDING, PADDING if detail else GAP // 2, PADDING, GAP)
        self.addWidget(self.table)
        self.addWidget(self._pane)
        self.setSizes([6200, 3800])

    def show_indexes(self, indexes: IntArray) -> None:
        """The item that was chosen stays so, if it is among them."""
        task = self._workspace.task if self._items is None else None
        if task != self._task or not len(indexes):
            self._task, self._usual = task, None
            clear(self._pane.body)
        self._rows = ItemRows(indexes, task, self._fetch)
        self.table.show_rows(self._rows.columns, self._rows, stretch=1)
        self.table.select_row(int(np.argmax(indexes == self._chosen)) if len(indexes) else 0)

    def _fetch(self, indexes: list[int]) -> list[ItemSummary]:
        if self._items is not None:
            return [ItemSummary(item, ()) for item in self._items.take(indexes)]
        task = self._task.name if self._task else None
        try:
            return self._workspace.operations.read(lambda p: summaries(p, task, indexes))
        except AnnotoolError as error:
            # This runs while the table paints, where a dialog would come back with every frame.
            return [ItemSummary(Item(index, _UNREAD, str(error)), ()) for index in indexes]

    def _show_row(self, row: int) -> None:
        assert self._rows is not None
        item = self._rows.item(row)
        if item.id == _UNREAD:
            return
        self._chosen = item.index
        if self._detail:
            clear(self._pane.body)
            self._pane.body.addWidget(self._detail(item))
            return
        if self._usual is None:
            self._usual = ItemDetail(self._workspace, self._task)
            self._pane.body.addWidget(self._usual)
        self._usual.show_item(item)
