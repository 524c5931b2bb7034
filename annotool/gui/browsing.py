"""Lists of items, each beside its answers: the Items page, and what lies behind a figure."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QLayout, QSplitter, QWidget

from annotool.gui.editors import ItemView, value_view_for
from annotool.gui.item_actions import Group, ItemActions, groups_of
from annotool.gui.jobs import Runner
from annotool.gui.theme import GAP, PADDING
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    Dialog,
    Divider,
    ProgressStrip,
    Tabs,
    Text,
    clear,
    column,
    scrolling,
    toast,
)
from annotool.gui.widgets.table import DataTable, Row
from annotool.gui.workspace import Workspace
from annotool.kinds import kind_named
from annotool.kinds.shown import field_text
from annotool.model.answers import Answer, Revision, State
from annotool.model.arrays import IntArray
from annotool.model.batch import Purpose
from annotool.model.errors import AnnotoolError, InputError
from annotool.model.items import Item, Items
from annotool.model.media import FILE_FIELD, media_fields
from annotool.model.messages import counted, shortened
from annotool.model.selection import Selection
from annotool.model.task import Task
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value
from annotool.reports.content import local_time
from annotool.workflow.browsing import ItemSummary, summaries, vote_ids
from annotool.workflow.desk import shown_fields
from annotool.workflow.desk.item_names import code_of

_FETCH_SIZE = 64
_FETCHES_KEPT = 8
_MAX_VALUES_PER_ROW = 6

_MAX_VALUES = 12
_MAX_NAMES = 30

_MAX_REVISIONS = 200
_MAX_FIELD_LENGTH = 2000

# Gives the widget that shows one item.
Detail = Callable[[Item], QWidget]

_UNREAD = ""
_NOT_A_VOTE = {
    p: p.word for p in (Purpose.REPEAT, Purpose.AUDIT, Purpose.CONTROL, Purpose.PRACTICE)
}


class ItemRows(Sequence[Row]):
    """Without a task, there is no column of answers."""

    def __init__(
        self,
        indexes: IntArray,
        task: Task | None,
        fetch: Callable[[list[int]], Sequence[ItemSummary]],
    ) -> None:
        self.columns = ["Item", "Text", *(["Answers"] if task else [])]
        self._indexes = indexes
        self._task = task
        self._part = lru_cache(_FETCHES_KEPT)(
            lambda part: fetch(indexes[part * _FETCH_SIZE :][:_FETCH_SIZE].tolist())
        )

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, row: Any) -> Any:
        summary = self._summary(row)
        item, task = summary.item, self._task
        shown, media = shown_fields([task] if task else [], item), media_fields(item)
        # The lead knows a clip or picture by its file.
        if media and (file := item.get(FILE_FIELD)):
            shown = {FILE_FIELD: field_text(file)} | {n: shown[n] for n in shown if n not in media}
        text = " · ".join(shown.values())
        return [item.id, text, *([_tally(summary, task)] if task else [])]

    def item(self, row: int) -> Item:
        return self._summary(row).item

    def _summary(self, row: int) -> ItemSummary:
        part, place = divmod(row, _FETCH_SIZE)
        return self._part(part)[place]


def _tally(summary: ItemSummary, task: Task) -> str:
    kind, text = kind_named(task.kind), summary.item.text
    votes = [
        (kind.describe(value, text), count) for value, count in summary.votes[:_MAX_VALUES_PER_ROW]
    ]
    if all(said.isdigit() for said, _ in votes) and sum(n for _, n in votes) < _MAX_VALUES_PER_ROW:
        # "2× 4 · 1× 3" would read as arithmetic.
        return ", ".join(said for said, count in votes for _ in range(count))
    return " · ".join(f"{count}× {said}" for said, count in votes)


class AnswerList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._operations = workspace.operations
        self._list = column(gap=GAP + 6)
        self.setLayout(self._list)

    def show_item(self, item: Item, task: Task) -> None:
        history = self._operations.read(lambda project: project.history(item.id, task.name))
        clear(self._list)
        current = [r for r in history if r.current and r.answer.state != State.WITHDRAWN]
        voting = self._operations.read(lambda project: vote_ids(project, task.name, item.index))
        votes = [revision.answer for revision in current if revision.id in voting]
        by_value: dict[Value | None, list[Answer]] = defaultdict(list)
        for answer in votes:
            by_value[answer.value].append(answer)
        values = sorted(by_value, key=lambda value: (value is None, -len(by_value[value])))
        for value in values[:_MAX_VALUES]:
            rivals = [other for other in values if other is not None and other != value]
            self._list.addLayout(_group(item, task, by_value[value], rivals))
        if not current:
            self._list.addWidget(Text("Nobody has answered this item yet.", "muted", wrap=True))
        if rest := values[_MAX_VALUES:]:
            self._list.addWidget(Text(f"And {counted(len(rest), 'other answer')}.", "muted"))
        if others := [revision for revision in current if revision.id not in voting]:
            self._list.addWidget(_not_votes(item, task, others))


def _not_votes(item: Item, task: Task, revisions: Sequence[Revision]) -> QWidget:
    describe = kind_named(task.kind).describe_answer
    lines = [
        f"{r.answer.annotator}, {_NOT_A_VOTE.get(r.purpose, 'does not count')}: "
        + shortened(evenly_spaced(describe(r.answer, item.text)), 200)
        for r in revisions[:_MAX_NAMES]
    ]
    return Text("\n".join(lines), "caption", wrap=True)


def _group(item: Item, task: Task, answers: Sequence[Answer], rivals: list[Value]) -> QLayout:
    names = ", ".join(
        f"{a.annotator} (unsure)" if a.unsure else a.annotator for a in answers[:_MAX_NAMES]
    )
    if len(answers) > _MAX_NAMES:
        names += f" and {len(answers) - _MAX_NAMES:,} more"
    notes = [f"{answer.annotator}: “{answer.note}”" for answer in answers if answer.note]
    return column(
        Text(names, "overline", wrap=True),
        _value_view(item, task, answers[0].value, rivals),
        *(Text(note, "caption", wrap=True, selectable=True) for note in notes[:_MAX_NAMES]),
        gap=GAP // 2,
    )


def _value_view(item: Item, task: Task, value: Value | None, rivals: list[Value]) -> QWidget:
    if value is None:
        return Text("Skipped", "muted")
    view = value_view_for(task)
    view.show_value(item, value, rivals)
    return view


class ItemDetail(Tabs):
    """Without a task, it shows no answers."""

    def __init__(self, workspace: Workspace, task: Task | None) -> None:
        super().__init__()
        self._operations = workspace.operations
        self._task = task
        self._item: Item | None = None
        self._text = ItemView([task] if task else [], workspace.media)
        self._answers = AnswerList(workspace)
        self._history = column(gap=GAP + 4)
        self._fields = column(gap=GAP + 4)
        answers = [Divider(), self._answers] if task else []
        self.add("Item", scrolling(column(self._text, *answers, STRETCH, gap=GAP + 4)))
        self._history_tab = self.add("History", scrolling(column(self._history, STRETCH)))
        self._fields_tab = self.add("Fields", scrolling(column(self._fields, STRETCH)))
        self.setTabVisible(self._history_tab, task is not None)
        self.currentChanged.connect(self._fill)

    def show_item(self, item: Item) -> None:
        self._item = item
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._task:
            # However long the text, the answers begin in sight.
            self._text.setMaximumHeight(self.height() * 2 // 3)

    def _fill(self) -> None:
        """Only the tab in sight, so that stepping through items stays quick."""
        item, task = self._item, self._task
        if item is None:
            return
        if self.currentIndex() == self._fields_tab:
            self._show_fields(item)
        elif self.currentIndex() == self._history_tab and task:
            history = self._operations.read(lambda project: project.history(item.id, task.name))
            self._show_history(item, task, history)
        else:
            self._text.show_item(item)
            if task:
                self._answers.show_item(item, task)

    def _show_fields(self, item: Item) -> None:
        clear(self._fields)
        names = [("id", item.id), ("Its name at desks that hide ids", code_of(item.id))]
        for name, cell in [*names, *item.fields.items()]:
            self._fields.addLayout(_entry(name, field_text(cell)))

    def _show_history(self, item: Item, task: Task, history: Sequence[Revision]) -> None:
        clear(self._history)
        kind = kind_named(task.kind)
        # Imports and merges store answers in another order than they were given in.
        by_time = sorted(history, key=lambda revision: revision.answered_at or 0)
        for revision in reversed(by_time[-_MAX_REVISIONS:]):
            said = kind.describe_answer(revision.answer, item.text)
            self._history.addLayout(_entry(_circumstances(revision), said, revision.current))
        if not history:
            self._history.addWidget(Text("Nobody has answered this item yet.", "muted"))
        if len(history) > _MAX_REVISIONS:
            self._history.addWidget(
                Text(f"The last {_MAX_REVISIONS} of {len(history):,}.", "muted")
            )


def _entry(caption: str, text: str, current: bool = True) -> QLayout:
    cut = shortened(text, _MAX_FIELD_LENGTH)
    body = Text(cut, "" if current else "muted", wrap=True, selectable=True)
    body.setMinimumWidth(1)
    return column(Text(caption, "caption", wrap=True), body, gap=0)


def _circumstances(revision: Revision) -> str:
    answer, when = revision.answer, revision.answered_at
    parts = [
        answer.annotator,
        answer.round > 1 and f"round {answer.round}",
        revision.purpose and revision.purpose.word.replace("_", "-"),
        when and local_time(when),
        answer.seconds and f"{answer.seconds:.1f} s",
        revision.guidelines_revision and f"guidelines {revision.guidelines_revision}",
        not revision.current and "replaced",
    ]
    return " · ".join(str(part) for part in parts if part)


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
        self._indexes: IntArray = np.arange(0)
        # Whoever shows the browser gives this button its place.
        self.item_actions = ItemActions(workspace, self._groups)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._pop_up)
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
        self._indexes, self._rows = indexes, ItemRows(indexes, task, self._fetch)
        self.item_actions.setVisible(self._are_in_project())
        self.table.show_rows(self._rows.columns, self._rows, stretch=1)
        self.table.select_row(int(np.argmax(indexes == self._chosen)) if len(indexes) else 0)

    def _are_in_project(self) -> bool:
        """`items` may come from a file, which can have other items under the same ids."""
        if self._items is None or not len(self._indexes):
            return len(self._indexes) > 0
        [first] = self._items.take(self._indexes[:1].tolist())
        with suppress(InputError):
            own = self._workspace.operations.read(lambda project: project.item(first.id))
            return first.text is not None and own.text == first.text
        return False

    def _groups(self) -> list[Group]:
        return groups_of(self._indexes[self.table.selected_rows], self._indexes, self._items)

    def _pop_up(self, point: QPoint) -> None:
        if self.item_actions.isVisible():
            self.item_actions.menu().popup(self.table.viewport().mapToGlobal(point))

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
        self.buttons.insertWidget(2, self.browser.item_actions)
        self.buttons.insertWidget(3, ProgressStrip(self._runner, cancellable=False))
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
            self._runner, lambda project, _: (items or project.items_by_index).ids, copy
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
