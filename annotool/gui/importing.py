"""The import wizard."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QCompleter,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QTableView,
    QWidget,
)

from annotool.formats.cell_parsing import NOT_AVAILABLE
from annotool.formats.detect import format_names
from annotool.formats.options import CHOICES
from annotool.formats.reading import Preview, Role
from annotool.gui.jobs import Runner
from annotool.gui.report import BlocksView
from annotool.gui.theme import GAP, MARGIN, PADDING, theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Choice,
    Dialog,
    ElidedText,
    EmptyState,
    ProgressStrip,
    Stack,
    Tabs,
    Text,
    choose_files,
    choose_folder,
    clear,
    column,
    form,
    holding,
    row,
    scrolling,
)
from annotool.gui.widgets.readings import Readings
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import KINDS
from annotool.model.errors import AnnotoolError
from annotool.model.messages import counted
from annotool.workflow.importing import ImportPlan, apply
from annotool.workflow.importing.preview import ImportPreview, preview_import
from annotool.workflow.importing.result import ImportResult, account_table

_IN_FILES, _NAME, _STANDING = range(3)
_HINT = (
    "Type over a name to change it. Give two the same name to make them one person, "
    "or clear a name to leave their answers out."
)

_CAPTIONS = {
    Role.ITEM: "Item id",
    Role.TEXT: "Text",
    Role.ANNOTATOR: "Annotator",
    Role.LABEL: "Answers",
    Role.CANDIDATE: "Candidate",
    Role.SYSTEM: "System's name",
    Role.FIELD: "Field of the item",
    Role.IGNORED: "Leave out",
}
_ONE_COLUMN = {
    Role.TEXT: "text_column",
    Role.ANNOTATOR: "annotator_column",
}
_SEVERAL_COLUMNS = {
    Role.LABEL: "label_columns",
    Role.CANDIDATE: "candidate_columns",
    Role.SYSTEM: "system_names",
}
_MAX_COLUMNS = 200
_EXAMPLES = 8

# The rest show on request, or once a file needs them.
_USUAL_ROWS = 5

_TYPING_PAUSE_MS = 250
_WELCOME = (
    "A spreadsheet or CSV file of any shape, text files, audio, pictures, or an export of Label "
    "Studio, doccano, Prodigy, brat, INCEpTION or MTurk. You will see what is in them before "
    "anything is saved."
)


class AnnotatorMapping(QWidget):
    changed = Signal()

    def __init__(self, known: Sequence[str]) -> None:
        super().__init__()
        self.names: dict[str, str] = {}
        self._known = set(known)
        self._shown: list[str] = []
        self._model = QStandardItemModel(0, 3, self)
        self._model.setHorizontalHeaderLabels(["In the files", "Import as", "Who is"])
        self._model.itemChanged.connect(self._rename)
        table = QTableView()
        table.setAccessibleName("Annotators' names")
        table.setModel(self._model)
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setLayout(column(Text(_HINT, "muted", wrap=True), (table, 1)))

    def show_names(self, names: Mapping[str, str]) -> None:
        if list(names) == self._shown:
            return
        self._shown = list(names)
        self._model.setRowCount(0)
        for old, new in names.items():
            cells = [QStandardItem(text) for text in (old, new, self._standing(new))]
            for place in (_IN_FILES, _STANDING):
                cells[place].setEditable(False)
            self._model.appendRow(cells)

    def _standing(self, name: str) -> str:
        return "left out" if not name else "in the project" if name in self._known else "new"

    def _rename(self, cell: QStandardItem) -> None:
        if cell.column() == _NAME:
            self.names[self._shown[cell.row()]] = name = cell.text().strip()
            self._model.item(cell.row(), _STANDING).setText(self._standing(name))
            self.changed.emit()


class ColumnMapping(QWidget):
    """Only what the user changes becomes an option. The rest is recognised afresh each time."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.options: dict[str, Any] = {}
        self._previews: Sequence[Preview] = ()
        self._choices: dict[str, Choice] = {}
        self._shown: Preview | None = None
        self._file = Choice("File")
        self._file.chosen.connect(self._fill)
        self._note = Text(role="muted", wrap=True)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(PADDING)
        self._grid.setVerticalSpacing(GAP - 2)
        self._grid.setColumnMinimumWidth(0, theme().scaled(150))
        self._grid.setColumnStretch(2, 1)
        rows = scrolling(column(self._grid, self._note, STRETCH))
        self.setLayout(column(row(self._file, STRETCH), (rows, 1)))
        self._file.hide()

    def show_previews(self, previews: Sequence[Preview]) -> None:
        self._previews = previews
        names = [PurePath(preview.file).name for preview in previews]
        names = names if len(set(names)) == len(names) else [each.file for each in previews]
        self._file.set_options({name: number for number, name in enumerate(names)})
        self._file.setVisible(len(previews) > 1)
        self._fill()

    def _fill(self) -> None:
        before, preview = self._shown, self._previews[self._file.value] if self._previews else None
        self._shown, roles = preview, preview.roles if preview else {}
        # The widgets stay while the table does, so that the keyboard's focus stays too.
        if not (before and preview and before.rows == preview.rows and [*before.roles] == [*roles]):
            self._lay_out(preview)
        for name, choice in self._choices.items():
            detail = {"Detail of the answer": Role.DETAIL} if roles[name] is Role.DETAIL else {}
            choice.set_options({caption: role for role, caption in _CAPTIONS.items()} | detail)
            choice.value = roles[name]
        hidden = len(roles) - len(self._choices)
        more = f"{counted(hidden, 'more column')} not shown." if hidden else ""
        self._note.setText(more if preview else "These files have no columns to choose from.")

    def _lay_out(self, preview: Preview | None) -> None:
        clear(self._grid)
        self._choices = {}
        if preview is None:
            return
        for place, heading in enumerate(("Column", "Read as", "First values")):
            self._grid.addWidget(Text(heading, "overline"), 0, place)
        for number, name in enumerate(list(preview.roles)[:_MAX_COLUMNS]):
            self._choices[name] = choice = Choice(f"Read {name} as")
            choice.chosen.connect(partial(self._assign, name))
            cells = dict.fromkeys(cell for cells in preview.rows if (cell := cells[number]))
            examples = "  ·  ".join(
                " ".join(cell[:120].split()) for cell in list(cells)[:_EXAMPLES]
            )
            widgets = (ElidedText(name, "strong"), choice, ElidedText(examples, "muted"))
            for place, widget in enumerate(widgets):
                self._grid.addWidget(widget, number + 1, place)

    def _assign(self, name: str, role: Role) -> None:
        roles = self._shown.roles if self._shown else {}
        old = roles[name]
        now = {**roles, **{other: choice.value for other, choice in self._choices.items()}}
        if old in _ONE_COLUMN:
            self.options[_ONE_COLUMN[old]] = ""
        if role in _ONE_COLUMN:
            self.options[_ONE_COLUMN[role]] = name
        if Role.ITEM in (old, role):
            self.options["item_column"] = ",".join(n for n in now if now[n] is Role.ITEM)
        for changed in _SEVERAL_COLUMNS.keys() & {old, role}:
            self.options[_SEVERAL_COLUMNS[changed]] = [n for n in now if now[n] is changed]
        ignored = [other for other in self.options.get("ignore_columns", ()) if other != name]
        self.options["ignore_columns"] = [*ignored, name] if role is Role.IGNORED else ignored
        self.changed.emit()


class Settings(QWidget):
    changed = Signal()

    def __init__(self, tasks: Sequence[str]) -> None:
        super().__init__()
        self._choices: dict[str, Choice] = {}
        self._lines: dict[str, QLineEdit] = {}
        self._told: dict[str, Any] = {}
        what = {"Items": "items", "Answers": "labels", "Gold values": "gold"}
        content = {
            "Read as": self._choice("as_", what | {"Systems' outputs": "outputs"}),
            "Task": self._line("task", "Automatic", tasks),
            "Kind": self._choice("kind", {kind.title: name for name, kind in KINDS.items()}),
            "Labels": self._line("labels", "In order: low, high"),
            "Split into": self._choice(
                "split_into", {"Sentences": "sentences", "Paragraphs": "paragraphs"}, "Keep whole"
            ),
            "NA cells": self._choice("missing", {"No answer": tuple(NOT_AVAILABLE), "A label": ()}),
            "Also missing": self._line("marks", "As in -99, ?"),
            "Between labels": self._line("label_separator", "Automatic"),
            "Empty cells": self._choice("ticks", {"No answer": False, "Not ticked": True}),
            "Winner cells": self._line("winners", "First, second, tie"),
            "Prompts file": self._line("prompts", "Automatic"),
            "Empty lists": self._choice(
                "empty_lists", {"Nothing to mark": "answer", "Not seen": "unseen"}
            ),
        }
        separators = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Space": " "}
        files = {
            "Format": self._choice("format", {name: name for name in format_names()}),
            "Shape": self._choice("shape", {name.capitalize(): name for name in CHOICES["shape"]}),
            "Annotators": self._choice("raters_in_rows", {"In columns": False, "In rows": True}),
            "Join files on": self._choice("join", {"Id": "id", "Text": "text"}),
            "Each file is": self._choice(
                "each_file", {name.capitalize(): name for name in CHOICES["each_file"]}
            ),
            "Names as": self._choice("names_as", {"Now": "now", "Before": "before"}),
            "Header": self._choice("header", {"Yes": True, "No": False}),
            "Separator": self._choice("separator", separators),
            "Sheet": self._line("sheet", "Automatic"),
            "Encoding": self._line("encoding", "Automatic"),
            "Media folder": self._line("media_folder", "The table's own"),
            "A text item is": self._choice("text_unit", {"A line": "line", "A file": "file"}),
        }
        self._form = form(content | files)
        self._form.setVerticalSpacing(6)
        self._form.insertRow(len(content), Text("How the files are laid out", "overline"))
        self._more = Button("More options", self.show_all, icon="caret-down", role="quiet")
        self.setLayout(column(self._form, self._more, STRETCH))
        for number in range(_USUAL_ROWS, self._form.rowCount()):
            self._form.setRowVisible(number, False)

    def show_all(self) -> None:
        self._more.hide()
        for number in range(_USUAL_ROWS, self._form.rowCount()):
            self._form.setRowVisible(number, True)

    @property
    def is_typing(self) -> bool:
        return isinstance(self.focusWidget(), QLineEdit) and self.focusWidget().hasFocus()

    def options(self) -> dict[str, Any]:
        options = {name: choice.value for name, choice in self._choices.items()}
        options |= {name: line.text().strip() or None for name, line in self._lines.items()}
        if marks := options.pop("marks"):
            options["missing"] = (*(options["missing"] or ()), *map(str.strip, marks.split(",")))
        return {name: value for name, value in options.items() if value is not None}

    def _choice(self, option: str, values: dict[str, Any], default: str = "Automatic") -> Choice:
        self._choices[option] = choice = Choice("", {default: None} | values)
        choice.chosen.connect(self._announce)
        return choice

    def _line(self, option: str, example: str, known: Sequence[str] = ()) -> QLineEdit:
        self._lines[option] = line = QLineEdit(placeholderText=example)
        if known:
            completer = QCompleter(list(known), line)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            line.setCompleter(completer)
        line.textChanged.connect(self._announce)
        return line

    def _announce(self) -> None:
        if (options := self.options()) != self._told:
            self._told = options
            self.changed.emit()


class ImportWizard(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, paths: Sequence[Path] = ()) -> None:
        super().__init__(parent, "Import", action="Import", width=1000)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self._workspace = workspace
        self._paths: list[Path] = []
        self._plan: ImportPlan | None = None
        self._runner = Runner(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self._files = ElidedText("", "strong")
        self._status = Banner()
        self._readings = Readings()
        self._readings.picked.connect(self._reconsider)
        self._settings = Settings([task.name for task in workspace.tasks])
        self._columns = ColumnMapping()
        self._annotators = AnnotatorMapping(workspace.operations.read(lambda p: p.annotators))
        self._rows = DataTable("Preview", sortable=False)
        self._account = BlocksView(workspace)
        self._tabs = Tabs()
        self._pages = Stack()
        self._pages.addWidget(
            EmptyState("upload-simple", "Drop files here", _WELCOME, *self._adders())
        )
        self._pages.addWidget(self._review_page())
        self.body.addWidget(self._pages, 1)
        self.buttons.insertWidget(0, ProgressStrip(self._runner, cancellable=False), 4)
        self._settings.changed.connect(self._reconsider)
        self._columns.changed.connect(self._reconsider)
        self._annotators.changed.connect(self._read)
        self.resize(
            theme().scaled(1080), min(theme().scaled(680), parent.window().height() - MARGIN)
        )
        self._take(paths)

    def accept(self) -> None:
        """The dialog stays open until all is written, so that a refusal can be put right."""
        if plan := self._plan:
            self._workspace.operations.write_later(
                "Importing",
                lambda project, progress: apply(project.database, plan, progress),
                Change.ALL,
                self._finish,
                self._fail,
            )

    def done(self, result: int) -> None:
        self._pause.stop()
        self._runner.drop()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field must not import what nobody has looked at yet.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._pause.isActive():
                self._read()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self._add([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _adders(self) -> tuple[Button, Button]:
        return (
            Button("Add files…", lambda: self._add(choose_files(self, "Files to import"))),
            Button("Add a folder…", lambda: self._add([choose_folder(self, "A folder to import")])),
        )

    def _review_page(self) -> QWidget:
        for title, view in (
            ("Preview", self._rows),
            ("Columns", self._columns),
            ("Annotators", self._annotators),
            ("Details", self._account),
        ):
            self._tabs.add(title, view)
        settings = scrolling(row(self._settings, MARGIN // 2, gap=0))
        settings.setFixedWidth(theme().scaled(310))
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        clearing = Button("Start again", lambda: self._take(()), role="quiet")
        files = row((self._files, 1), *self._adders(), clearing)
        review = column(self._status, self._readings, (self._tabs, 1))
        return holding(column(files, (row((review, 1), settings, gap=MARGIN), 1), gap=MARGIN // 2))

    def _add(self, paths: Sequence[Path | None]) -> None:
        if chosen := [path for path in paths if path]:
            self._take([*self._paths, *chosen])

    def _take(self, paths: Sequence[Path]) -> None:
        self._paths = list(dict.fromkeys(paths))
        self._readings.offer([])
        self._files.setText(", ".join(path.name for path in self._paths))
        self._pages.setCurrentIndex(bool(self._paths))
        # Or Cancel would get the focus, and Enter with it.
        self.setFocus()
        if not self._paths:
            self._columns.options.clear()
            self._annotators.names.clear()
        self._read()

    def _reconsider(self) -> None:
        """Other settings may give other annotators, and typing may go on for a while."""
        self._annotators.names.clear()
        self._annotators.show_names({})
        self._set_plan(None)
        self._runner.drop()
        if self._settings.is_typing:
            self._pause.start()
        else:
            self._read()

    def _read(self) -> None:
        self._pause.stop()
        self._set_plan(None)
        self._runner.drop()
        if not self._paths:
            return
        paths, names = self._paths, dict(self._annotators.names)
        options = self._readings.options | self._settings.options() | self._columns.options
        self._workspace.operations.read_later(
            self._runner,
            lambda project, progress: preview_import(
                project.database, paths, names, progress, **options
            ),
            self._show,
            self._fail,
        )

    def _show(self, preview: ImportPreview) -> None:
        self._set_plan(preview.plan)
        self._columns.show_previews(preview.previews)
        if preview.choices or not self._readings.options:
            before = self._readings.options
            self._readings.offer([(c.description, before | {**c.options}) for c in preview.choices])
        if preview.plan:
            self._annotators.show_names(preview.plan.reading.names)
        self._rows.show_rows(preview.columns, preview.rows)
        result = preview.result
        notices = result.notices if result else []
        account = [account_table(result.account, result.left_out)] if result else []
        self._account.show_blocks([*notices, *account])
        self._tabs.setTabText(3, f"Details ({len(notices)} to note)" if notices else "Details")
        if result and notices:
            advice = f"Read {counted(len(notices), 'note')} under Details before you import."
            self._status.say(f"{result.overview}\n{advice}", "warning")
        elif result:
            self._status.say(result.overview, "success")
        else:
            self._status.say(preview.problem, "warning" if preview.choices else "danger")
        if notices or not result:
            self._settings.show_all()

    def _set_plan(self, plan: ImportPlan | None) -> None:
        self._plan = plan
        self.action_button.setEnabled(plan is not None)

    def _fail(self, error: AnnotoolError) -> None:
        self._status.say(str(error), "danger")
        self._settings.show_all()

    def _finish(self, result: ImportResult) -> None:
        if result.tasks:
            self._workspace.choose_task(result.tasks[0].task.name)
        super().accept()
        self._workspace.toast(result.summary)
