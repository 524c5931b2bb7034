"""The items behind a figure, in a window of their own."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from annotool.gui.browsing.browser import Detail, ItemBrowser
from annotool.gui.jobs import Runner
from annotool.gui.widgets import Button, Dialog, ProgressStrip, Text, toast
from annotool.gui.workspace import Workspace
from annotool.model.arrays import IntArray
from annotool.model.items import Items
from annotool.model.phrases import counted
from annotool.model.selection import Selection


class ItemsDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        selection: Selection,
        detail: Detail | None,
        items: Items | None,
    ) -> None:
        self.browser = ItemBrowser(workspace, detail, items)
        super().__init__(
            parent, selection.description, (self.browser, 1), action="Close", cancel=None
        )
        self._workspace, self._items = workspace, items
        self._indexes: IntArray = np.arange(0)
        self._count = Text(role="muted")
        self._runner = Runner(self)
        self.buttons.insertWidget(0, self._count)
        self.buttons.insertWidget(1, Button("Copy ids", self._copy_ids, icon="copy", role="quiet"))
        self.buttons.insertWidget(2, ProgressStrip(self._runner, cancellable=False))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(parent.size() * 0.9)
        self._runner.start(lambda _: np.asarray(selection.find()), self._show)

    def _show(self, indexes: IntArray) -> None:
        self._indexes = indexes
        self._count.setText(counted(len(indexes), "item"))
        self.browser.show_indexes(indexes)
        self.browser.table.setVisible(len(indexes) != 1)
        self.browser.table.setFocus()

    def _copy_ids(self) -> None:
        items, indexes = self._items, self._indexes

        def copy(ids: Sequence[str]) -> None:
            QApplication.clipboard().setText("\n".join(ids[index] for index in indexes))
            toast(self, f"Copied {counted(len(indexes), 'id')}")

        self._workspace.operations.read_later(
            self._runner, lambda project, _: (items or project.items).ids, copy
        )


def show_items(
    workspace: Workspace,
    parent: QWidget,
    selection: Selection,
    detail: Detail | None = None,
    items: Items | None = None,
) -> ItemsDialog:
    dialog = ItemsDialog(workspace, parent.window(), selection, detail, items)
    dialog.open()
    return dialog
