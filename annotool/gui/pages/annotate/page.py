"""Who is annotating, and on which tasks. The work itself is the desk view's."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from annotool.gui.language import tr, translated
from annotool.gui.page import Page
from annotool.gui.pages.annotate.desk_view import DeskView
from annotool.gui.pages.annotate.saving import take_step
from annotool.gui.resuming import open_desk
from annotool.gui.theme import MARGIN, theme
from annotool.gui.widgets import STRETCH, Banner, Button, Card, EmptyState, Text, clear, column, row
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.typed_text import caseless, evenly_spaced
from annotool.workflow.desk import Desk

_MAX_LISTED = 200
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class NameChooser(QWidget):
    """Typing narrows the list, but only a click or an arrow picks from it: Ann is not Anna."""

    chosen = Signal(str)

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._names = sorted(names, key=str.casefold)
        self.entry = QLineEdit(placeholderText=tr("Your name"))
        self.entry.setAccessibleName(tr("Your name"))
        self.entry.textEdited.connect(self._narrow)
        self.entry.textChanged.connect(self._say_what_starts)
        self.entry.returnPressed.connect(self._start)
        self.known = QListWidget()
        self.known.setAccessibleName(tr("Annotators"))
        self.known.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.known.setFixedHeight(min(len(names), 6) * theme().scaled(30) + 12)
        self.known.itemClicked.connect(self._start_as)
        self.problem = Banner()
        self._button = Button(tr("Start"), self._start, role="primary")
        card = Card(
            Text(tr("Who is annotating?"), "title"),
            Text(
                tr("You get your own items, in your own order, and see nobody else's answers."),
                "muted",
                wrap=True,
            ),
            4,
            row((self.entry, 1), self._button),
            self.known,
            self.problem,
            margin=MARGIN,
        )
        card.setFixedWidth(theme().scaled(460))
        self.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH, 3 * MARGIN))
        self.setFocusProxy(self.entry)
        self.known.setVisible(bool(names))
        self._narrow("")
        self._say_what_starts()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, count = _STEPS.get(Qt.Key(event.key())), self.known.count()
        if step and count:
            self.known.setCurrentRow(max(self.known.currentRow() + step, -1) % count)
            self.entry.setText(self.known.currentItem().text())
        else:
            event.ignore()

    def _narrow(self, typed: str) -> None:
        wanted = caseless(typed.strip())
        self.known.clear()
        self.known.addItems([n for n in self._names if wanted in n.casefold()][:_MAX_LISTED])

    def _say_what_starts(self) -> None:
        typed = evenly_spaced(self.entry.text()).casefold()
        is_new = typed and self._names and typed not in map(str.casefold, self._names)
        self._button.setText(tr("Join as new") if is_new else tr("Start"))
        self._button.setEnabled(bool(typed))

    def _start(self) -> None:
        if self.entry.text().strip():
            self.chosen.emit(self.entry.text())

    def _start_as(self, entry: QListWidgetItem) -> None:
        self.chosen.emit(entry.text())


class AnnotatePage(Page):
    watches = Change.ITEMS | Change.TASKS | Change.TEAM
    per_task = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.desk_view: DeskView | None = None
        workspace.annotator_changed.connect(self._follow_annotator)
        self.operations.changed.connect(self._follow_project)

    def refresh(self) -> None:
        if self.desk_view:
            return
        workspace = self.workspace
        names, items = self.operations.read(lambda p: (p.annotators, len(p.items)))
        known = workspace.package_for or workspace.recall("annotator")
        resumed, workspace.resumed_desk = workspace.resumed_desk, None
        if not items:
            start = Button(tr("Import texts…"), workspace.import_files, role="primary")
            self._show(
                EmptyState(
                    "rows", tr("Nothing to label yet"), tr("First import some texts."), start
                )
            )
        elif not workspace.tasks:
            start = Button(tr("Set up a task…"), workspace.add_task, role="primary")
            advice = tr("Say what annotators should be asked, and with which labels.")
            self._show(EmptyState("sliders-horizontal", tr("There is no task yet"), advice, start))
        elif resumed:
            take_step(
                self.operations, resumed.result, Change.NOTHING, self._show_desk, self._fail_to_open
            )
        elif known in names:
            self._open(known)
        else:
            self._ask_for_name()

    def can_leave(self) -> bool:
        return self.desk_view is None or self.desk_view.put_away()

    def _ask_for_name(self, error: AnnotoolError | None = None) -> None:
        self.desk_view = None
        chooser = NameChooser(self.operations.read(lambda project: project.annotators))
        chooser.chosen.connect(self._open)
        self._show(chooser)
        chooser.problem.say(translated(error or ""), "danger")

    def _open(self, name: str) -> None:
        self.operations.write_later(
            tr("Opening the desk"),
            lambda project, progress: open_desk(project, name),
            Change.TEAM,
            self._show_desk,
            self._fail_to_open,
        )

    def _fail_to_open(self, error: AnnotoolError) -> None:
        self.workspace.set_annotator(None)
        self._ask_for_name(error)

    def _show_desk(self, desk: Desk) -> None:
        self.desk_view = view = DeskView(desk, self.workspace)
        view.header.tasks_chosen.connect(self._choose_tasks)
        view.header.stop_requested.connect(self._stop)
        view.reopen_requested.connect(self._reopen)
        self._show(view)
        view.show_turn()
        self.workspace.set_annotator(desk.annotator)
        self.workspace.remember("annotator", desk.annotator)

    def _choose_tasks(self, names: list[str]) -> None:
        left_out = [task.name for task in self.workspace.tasks if task.name not in names]
        known = self.workspace.recall("tasks left out", {})
        self.workspace.remember("tasks left out", {**known, self.workspace.annotator: left_out})
        self._reopen()

    def _reopen(self) -> None:
        if self.workspace.annotator and self.can_leave():
            self._open(self.workspace.annotator)

    def _stop(self) -> None:
        if self.can_leave():
            self.workspace.set_annotator(None)

    def _follow_project(self, changes: Change) -> None:
        """The desk's own writes change only answers and the team, and need no new desk."""
        if changes & (Change.ITEMS | Change.TASKS):
            self._reopen()

    def _follow_annotator(self) -> None:
        if self.workspace.annotator is None:
            self.workspace.remember("annotator", None)
            self._ask_for_name()

    def _show(self, content: QWidget) -> None:
        clear(self.body)
        self.body.addWidget(content)
        self.setFocusProxy(content)
        content.show()
        content.setFocus()
