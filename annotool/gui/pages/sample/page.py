"""A design on the left, and what it would draw on the right."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from annotool.gui.jobs import Runner
from annotool.gui.operations import Change
from annotool.gui.page import Page
from annotool.gui.pages.sample.design_form import DesignForm
from annotool.gui.pages.sample.kept import KeptSamples
from annotool.gui.report import ReportView
from annotool.gui.theme import PADDING, theme
from annotool.gui.widgets import (
    Button,
    Card,
    EmptyState,
    MenuButton,
    ProgressStrip,
    ask_text,
    choose_file,
    choose_save_file,
    column,
    row,
    scrolling,
)
from annotool.gui.workspace import Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.items import ItemColumns
from annotool.model.progress import Progress
from annotool.model.sample import Sample
from annotool.reports.sampling import SampleResult
from annotool.workflow.sampling import sample
from annotool.workflow.sampling.choices import FieldChoices, field_choices

if TYPE_CHECKING:
    from annotool.workflow.project import Project

_PANEL_WIDTH = 310
_TYPING_PAUSE_MS = 250
_LONGEST_NAME = 24
_FILES = {"Tables and texts": "*.csv *.tsv *.xlsx *.jsonl *.json *.parquet *.txt *.gz"}
_TABLES = {"CSV": "*.csv", "Excel": "*.xlsx", "JSON Lines": "*.jsonl"}


class SamplePage(Page):
    title = "Sample"
    purpose = "Choose which items to label, and see how well they stand for the rest."
    watches = Change.ITEMS | Change.SAMPLES
    per_task = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # Drawn from in place of the project's items.
        self._file: Path | None = None
        self._preview: SampleResult | None = None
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
        self.operations.read_later(
            self._runner,
            lambda project, progress: field_choices(file or project, progress),
            lambda fields: self._offer(fields, kept),
            self._explain,
        )

    def _offer(self, fields: FieldChoices, kept: list[Sample]) -> None:
        self._form.offer(fields, [earlier.name for earlier in kept])
        self._draw()

    def _explain(self, error: AnnotoolError) -> None:
        self._report.show_empty(EmptyState("info", "Nothing can be drawn", str(error)))

    def _redraw_soon(self) -> None:
        self._set_preview(None)
        self._pause.start()

    def _draw(self) -> None:
        file, options = self._file, self._form.options()

        def preview(project: Project, progress: Progress) -> SampleResult:
            into = project if file else None
            result = sample(file or project, into=into, keep=False, progress=progress, **options)
            progress("Comparing")
            # Both are remembered, so the UI thread finds them ready.
            result.compare(), result.items
            return result

        self._pause.stop()
        self._report.load(preview)

    def _set_preview(self, result: SampleResult | None) -> None:
        if result is not None:
            self._report.items = ItemColumns.of(result.items)
        # A draw from before the last change of settings or source must not be kept.
        self._preview = None if self._pause.isActive() or self._runner.busy else result
        self._keep.setEnabled(self._preview is not None)
        self._export.setEnabled(self._preview is not None)

    def _choose_file(self) -> None:
        if path := choose_file(self, "Draw from a file", _FILES):
            self._draw_from(path)

    def _draw_from(self, file: Path | None) -> None:
        self._file = file
        self._source.setText(f"From {file.name[:_LONGEST_NAME] if file else 'the project'}")
        self.refresh()

    def _ask_to_keep(self) -> None:
        result, from_file = self._preview, self._file is not None
        assert result is not None
        name = ask_text(
            self,
            "Keep this sample",
            f"Its {len(result):,} items are added to the project. Name" if from_file else "Name",
            self.operations.read(lambda project: project.samples.free_name()),
            action="Keep",
            on_accept=self._refuse_taken,
        )
        if name is not None:
            self.operations.write_later(
                "Keeping the sample",
                lambda project, _: project.samples.keep(
                    result, name, new_items=result.records.for_project() if from_file else None
                ),
                Change.SAMPLES | Change.ITEMS if from_file else Change.SAMPLES,
                lambda _: self.workspace.toast(f"Kept the sample {name}"),
            )

    def _refuse_taken(self, name: str) -> None:
        if name in self.operations.read(lambda project: project.samples.names):
            raise AnnotoolError(f"There is already a sample called {name!r}.")

    def _export_records(self) -> None:
        result = self._preview
        assert result is not None
        if path := choose_save_file(self, "Export the drawn records", "sample.csv", _TABLES):
            self.operations.write_later(
                "Exporting",
                lambda project, _: result.save(path, force=True),
                Change.NOTHING,
                lambda _: self.workspace.toast(f"Saved {path.name}"),
            )
