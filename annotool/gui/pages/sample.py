"""Drawing samples, with a preview beside the population."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, QTimer, Signal
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from annotool.gui.assigning import assign_work
from annotool.gui.browsing import show_items
from annotool.gui.jobs import Runner
from annotool.gui.page import Page
from annotool.gui.report import ReportView
from annotool.gui.theme import PADDING, theme
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    CheckBox,
    Choice,
    EmptyState,
    MenuButton,
    ProgressStrip,
    Text,
    ask_text,
    choose_file,
    choose_save_file,
    column,
    confirm,
    form,
    row,
    scrolling,
    tell,
)
from annotool.gui.widgets.readings import ReadingQuestion
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.defaults import SEED
from annotool.model.errors import AnnotoolError, InputError
from annotool.model.sample import METHODS, PREFERENCES, Sample
from annotool.workflow import briefs
from annotool.workflow.remote import RemoteResult
from annotool.workflow.sampling.request import FieldChoices
from annotool.workflow.sampling.samples import SampleList
from annotool.workflow.team.plan import AssignResult

_FIRST_SIZE = 100
_LARGEST_NUMBER = 2**31 - 1
_MAX_CLUSTERS = 1000
_ASK_FOR_FILE = Path()

_ROWS_IN_SIGHT = 3

_PANEL_WIDTH = 310
_TYPING_PAUSE_MS = 250
_MAX_NAME_LENGTH = 24
_FILES = {"Tables and texts": "*.csv *.tsv *.xlsx *.jsonl *.json *.parquet *.txt *.gz"}
_TABLES = {"CSV": "*.csv", "Excel": "*.xlsx", "JSON Lines": "*.jsonl"}


class DesignForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._fields = FieldChoices([], [], [], 0)
        self._suggested_size = _FIRST_SIZE
        self._vector_file: Path | None = None
        self._method = Choice("Method", {name.capitalize(): name for name in METHODS})
        self._about = Text(role="caption", wrap=True)
        self._size = QSpinBox(minimum=1, maximum=_LARGEST_NUMBER, value=_FIRST_SIZE)
        self._seed = QSpinBox(minimum=0, maximum=_LARGEST_NUMBER, value=SEED)
        self._by = Choice("Field")
        self._balanced = Choice("Shares", {"Proportional": False, "Equal": True})
        self._mean, self._sd = _number_field(), _number_field()
        self._clusters = QSpinBox(maximum=_MAX_CLUSTERS)
        self._clusters.setSpecialValueText("Automatic")
        self._prefer = Choice(
            "Prefer", {f"{name.capitalize()} items": name for name in PREFERENCES}
        )
        self._vectors = Choice("Similarity")
        self._exclude = Choice("Leave out")
        self._distinct = CheckBox("Leave out duplicate texts")
        self._settings: dict[str, tuple[str, QWidget]] = {
            "by": ("Field", self._by),
            "balanced": ("Shares", self._balanced),
            "mean": ("Mean", self._mean),
            "sd": ("SD", self._sd),
            "prefer": ("Prefer", self._prefer),
            "clusters": ("Clusters", self._clusters),
            "vectors": ("Similarity", self._vectors),
        }
        rows = {"Method": self._method, "Size": self._size, **dict(self._settings.values())}
        self._form = form(rows | {"Seed": self._seed, "Leave out": self._exclude})
        self._form.insertRow(1, self._about)
        self.setLayout(column(self._form, self._distinct, STRETCH))
        self._connect()
        self._show_settings()

    def options(self) -> dict[str, Any]:
        """The arguments of `annotool.sample`, but for the source."""
        settings = {
            "by": self._by.value,
            "balanced": self._balanced.value,
            "mean": _number_in(self._mean),
            "sd": _number_in(self._sd),
            "prefer": self._prefer.value,
            "clusters": self._clusters.value() or None,
            "vectors": self._vectors.value,
        }
        return {
            "n": self._size.value(),
            "method": self._method.value,
            "seed": self._seed.value(),
            "exclude": self._exclude.value or (),
            "distinct": self._distinct.isChecked(),
            **{name: settings[name] for name in METHODS[self._method.value].settings},
        }

    def offer(self, fields: FieldChoices, earlier: Sequence[str]) -> None:
        self._fields = fields
        self._suggest_size(fields.population)
        every = {"All earlier samples": tuple(earlier)} if len(earlier) > 1 else {}
        self._exclude.set_options({"No sample": (), **every, **{name: (name,) for name in earlier}})
        self._form.setRowVisible(self._exclude, bool(earlier))
        self._show_settings()

    def _suggest_size(self, population: int) -> None:
        """At most half of a small population, until the user has set a size."""
        if self._size.value() == self._suggested_size:
            self._suggested_size = min(_FIRST_SIZE, max(1, population // 2))
            with QSignalBlocker(self._size):
                self._size.setValue(self._suggested_size)

    def _connect(self) -> None:
        self._method.chosen.connect(self._show_settings)
        self._vectors.chosen.connect(self._choose_vectors)
        for choice in self.findChildren(Choice):
            choice.chosen.connect(self.changed)
        for number in self.findChildren(QSpinBox):
            number.valueChanged.connect(self.changed)
        for field in (self._mean, self._sd):
            field.textChanged.connect(self.changed)
        self._distinct.toggled.connect(self.changed)

    def _show_settings(self) -> None:
        name = self._method.value
        self._about.setText(METHODS[name].description)
        for setting, (_, widget) in self._settings.items():
            self._form.setRowVisible(widget, setting in METHODS[name].settings)
        names = self._fields.all if name == "stratified" else self._fields.numeric
        in_order = {"In the items' order": None} if name == "systematic" else {}
        self._by.set_options({**in_order, **{field: field for field in names}})
        file = {self._vector_file.name: self._vector_file} if self._vector_file else {}
        fields = {f"Vectors in {field}": field for field in self._fields.vectors}
        self._vectors.set_options(
            {"Words (TF-IDF)": None, **fields, **file, "Vectors in a file…": _ASK_FOR_FILE}
        )
        # A long name must not widen the panel.
        for choice in self.findChildren(Choice):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContentsOnFirstShow)
            choice.setMinimumWidth(1)

    def _choose_vectors(self, chosen: object) -> None:
        if chosen == _ASK_FOR_FILE:
            path = choose_file(
                self, "Vectors, one row per item", {"Vectors": "*.npy *.csv *.jsonl"}
            )
            self._vector_file = path or self._vector_file
            self._show_settings()
            self._vectors.value = path


def _number_field() -> QLineEdit:
    field = QLineEdit(placeholderText="As in the population")
    field.setValidator(QDoubleValidator(field))
    return field


def _number_in(field: QLineEdit) -> float | None:
    number, readable = QLocale().toDouble(field.text())
    return number if readable else None


class KeptSamples(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._samples: Sequence[Sample] = ()
        self._table = DataTable("Kept samples")
        self._table.keep_in_sight(_ROWS_IN_SIGHT)
        self._table.selection_opened.connect(lambda items: show_items(workspace, self, items))
        heading = row(
            (Text("Kept samples", "heading"), 1),
            Button("Assign…", self._assign, icon="users", role="quiet"),
            Button("Remove", self._remove, icon="trash", role="quiet"),
        )
        self.setLayout(column(Card(heading, self._table, gap=4, margin=12)))
        self.hide()

    def show_samples(self, samples: Sequence[Sample]) -> None:
        self._samples = samples
        table = SampleList(samples).table()
        self._table.show_rows(table.columns, table.rows)
        self._table.select_row(len(samples) - 1)
        self.setVisible(bool(samples))

    def _assign(self) -> None:
        if (chosen := self._table.current_row) is not None:
            assign_work(self._workspace, self, self._show_team, self._samples[chosen].name)

    def _show_team(self, result: AssignResult) -> None:
        tell(self, "Assigned", " ".join([result.summary, *(n.message for n in result.notices)]))
        self._workspace.go_to("team")

    def _remove(self) -> None:
        if (chosen := self._table.current_row) is None:
            return
        name = self._samples[chosen].name
        text = "Its items stay in the project, with all work on them. Their weights are lost."
        if confirm(self, f"Remove the sample {name}?", text, "Remove", danger=True):
            self._workspace.operations.write(lambda p: p.samples.remove(name), Change.SAMPLES)


class SamplePage(Page):
    title = "Sample"
    purpose = "Choose which items to label, and see how well they stand for the rest."
    watches = Change.ITEMS | Change.SAMPLES
    per_task = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # Drawn from in place of the project's items.
        self._file: Path | None = None
        self._reading: dict[str, Any] = {}
        self._preview: RemoteResult[int] | None = None
        self._runner = Runner(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._draw)
        self._form = DesignForm()
        self._form.changed.connect(self._redraw_soon)
        self._report = ReportView(workspace)
        self._report.loaded.connect(self._set_preview)
        self._kept = KeptSamples(workspace)
        self._source = MenuButton("From the project", icon="folder-open")
        self._source.add("The project's items", lambda: self._draw_from(None))
        self._source.add("A file…", self._choose_file)
        self._export = Button("Export records…", self._export_records, icon="export")
        self._keep = Button("Keep sample…", self._ask_to_keep, role="primary")
        self.toolbar.addLayout(row(self._source, self._export, self._keep))
        panel = Card(scrolling(self._form))
        panel.setFixedWidth(theme().scaled(_PANEL_WIDTH))
        preview = column(ProgressStrip(self._runner), (self._report, 1), gap=0)
        self.body.addLayout(row(panel, (preview, 1), gap=PADDING), 1)
        self.body.addWidget(self._kept)

    def refresh(self) -> None:
        file = self._file
        self._set_preview(None)
        self._kept.show_samples(kept := self.operations.read(lambda p: p.samples.all()))
        if file is None and not self.operations.read(lambda project: len(project.items)):
            text = "Import your texts, or draw from a large file and add only the sample."
            importing = Button("Import…", self.workspace.import_files)
            drawing = Button("Draw from a file…", self._choose_file)
            self._report.show_empty(EmptyState("funnel", "No items yet", text, importing, drawing))
            return
        self.operations.read_in_worker(
            self._runner,
            partial(briefs.sample_fields, file=file, **self._reading),
            lambda fields: self._offer(fields, kept),
            self._explain,
        )

    def _offer(self, fields: FieldChoices, kept: list[Sample]) -> None:
        self._form.offer(fields, [earlier.name for earlier in kept])
        self._draw()

    def _explain(self, error: AnnotoolError) -> None:
        if error.choices and self._file:
            question = ReadingQuestion(
                error, lambda more: self._draw_from(self._file, self._reading | more)
            )
            self._report.show_empty(question)
        else:
            self._report.show_empty(EmptyState("info", "Nothing can be drawn", str(error)))

    def _redraw_soon(self) -> None:
        self._set_preview(None)
        self._pause.start()

    def _draw(self) -> None:
        self._pause.stop()
        work = partial(
            briefs.preview_sample, file=self._file, **self._form.options(), **self._reading
        )
        self._report.compute(work, brief=len, items=briefs.drawn_items)

    def _set_preview(self, result: RemoteResult[int] | None) -> None:
        # A draw from before the last change of settings or source must not be kept.
        self._preview = None if self._pause.isActive() or self._runner.busy else result
        self._keep.setEnabled(self._preview is not None)
        self._export.setEnabled(self._preview is not None)

    def _choose_file(self) -> None:
        if path := choose_file(self, "Draw from a file", _FILES):
            self._draw_from(path)

    def _draw_from(self, file: Path | None, reading: dict[str, Any] | None = None) -> None:
        self._file, self._reading = file, reading or {}
        self._source.setText(f"From {file.name[:_MAX_NAME_LENGTH] if file else 'the project'}")
        self.refresh()

    def _ask_to_keep(self) -> None:
        result, from_file = self._preview, self._file is not None
        assert result is not None
        name = ask_text(
            self,
            "Keep this sample",
            f"Its {result.brief:,} items are added to the project. Name" if from_file else "Name",
            self.operations.read(lambda project: project.samples.free_name()),
            action="Keep",
            on_accept=self._refuse_taken,
        )
        if name is not None:
            self.operations.write_later(
                "Keeping the sample",
                lambda project, _: result.call(
                    briefs.keep_sample, briefs.address_of(project), name, from_file
                ),
                Change.SAMPLES | Change.ITEMS if from_file else Change.SAMPLES,
                lambda _: self.workspace.toast(f"Kept the sample {name}"),
            )

    def _refuse_taken(self, name: str) -> None:
        if name in self.operations.read(lambda project: project.samples.names):
            raise InputError(
                "sample_exists", "There is already a sample called {name!r}.", name=name
            )

    def _export_records(self) -> None:
        result = self._preview
        assert result is not None
        if path := choose_save_file(self, "Export the drawn records", "sample.csv", _TABLES):
            self.operations.write_later(
                "Exporting",
                lambda project, _: result.call(briefs.export_sample, path.absolute()),
                Change.NOTHING,
                lambda _: self.workspace.toast(f"Saved {path.name}"),
            )
