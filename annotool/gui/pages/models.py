"""The Models page: predictions, suggestions, and what a model is good for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotool.gui.page import Page
from annotool.gui.report import ReportView
from annotool.gui.widgets import (
    STRETCH,
    Button,
    CheckBox,
    Choice,
    Dialog,
    EmptyState,
    MenuButton,
    Tabs,
    Text,
    choose_files,
    column,
    confirm,
    form,
    row,
    tell,
)
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.models import BLIND_SHARE, EPSILON, Model
from annotool.workflow import briefs
from annotool.workflow.project import Project

_EPSILONS = {"Experts (0.2)": EPSILON, "Skilled (0.15)": 0.15, "Crowd workers (0.1)": 0.1}
_FIELD_OPTIONS = {
    "field": "Field of the items",
    "name": "Name",
    "confidence_column": "Field of confidence",
}
_FILE_OPTIONS = {
    "name": "Name",
    "label_columns": "Column of outputs",
    "confidence_column": "Column of confidence",
    "item_column": "Item id",
}


class Tab(QWidget):
    """One report, with its settings in a row above it."""

    title = ""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.report, self.settings = workspace, ReportView(workspace), row()
        self.models: Sequence[Model] = ()
        self.setLayout(column(self.settings, (self.report, 1)))

    @property
    def task(self) -> str | None:
        return self.workspace.task.name if self.workspace.task else None

    def refresh(self) -> None:
        raise NotImplementedError

    def offer_models(self, choice: Choice) -> None:
        choice.set_options([model.name for model in self.models])


class ListTab(Tab):
    title = "Predictions"

    def refresh(self) -> None:
        task = self.task
        self.report.load(lambda project, _: project.models.list(task))


class JudgeTab(Tab):
    title = "Replace an annotator?"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.epsilon = Choice("Annotators", _EPSILONS)
        self.epsilon.chosen.connect(lambda _: self.refresh())
        self.settings.addLayout(row(Text("The annotators are", "muted"), self.epsilon, STRETCH))

    def refresh(self) -> None:
        self.report.compute(partial(Project.judge, task=self.task, epsilon=self.epsilon.value))


class EstimateTab(Tab):
    title = "Estimate"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.model = Choice("Model")
        self.is_random = CheckBox("The answered items are a random sample", False)
        self.model.chosen.connect(lambda _: self.refresh())
        self.is_random.clicked.connect(lambda: self.refresh())
        self.settings.addLayout(row(Text("Model", "muted"), self.model, self.is_random, STRETCH))

    def refresh(self) -> None:
        self.offer_models(self.model)
        options = {"model": self.model.value, "assume_random": self.is_random.isChecked()}
        self.report.compute(partial(Project.estimate, task=self.task, **options))


class SuggestionsTab(Tab):
    title = "Suggestions"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.model = Choice("Suggestions from")
        self.blind = QSpinBox(minimum=5, maximum=95, suffix="%")
        self.blind.setAccessibleName("Kept blind")
        self.apply = Button("Apply", self._apply)
        captions = Text("Suggest at the desk", "muted"), Text("Kept blind", "muted")
        self.settings.addLayout(
            row(captions[0], self.model, captions[1], self.blind, self.apply, STRETCH)
        )

    def refresh(self) -> None:
        self.model.set_options({"Off": None, **{model.name: model.name for model in self.models}})
        on = next((model for model in self.models if model.blind_share is not None), None)
        self.model.value = on.name if on else None
        self.blind.setValue(round(100 * ((on.blind_share if on else None) or BLIND_SHARE)))
        self.report.compute(partial(briefs.suggestion_effect, task=self.task))

    def _apply(self) -> None:
        name, share, task = self.model.value, self.blind.value() / 100, self.task
        done = self.workspace.operations.write(
            lambda project: project.models.suggest(
                name, blind_share=share if name else None, task=task
            ),
            Change.RUNS | Change.TASKS,
        )
        self.workspace.toast(done.summary)


class ScoreTab(Tab):
    title = "Against the gold"

    def refresh(self) -> None:
        names = [model.name for model in self.models]
        self.report.compute(partial(briefs.score_models, names=names, task=self.task))


TABS: list[Callable[[Workspace], Tab]] = [ListTab, JudgeTab, EstimateTab, SuggestionsTab, ScoreTab]


class ImportDialog(Dialog):
    """`chosen` holds keyword arguments for `Models.add`."""

    def __init__(self, parent: QWidget, files: Sequence[Path], typed: Mapping[str, Any]) -> None:
        captions = _FILE_OPTIONS if files else _FIELD_OPTIONS
        self.lines = {
            name: QLineEdit(
                typed.get(name, ""), placeholderText="" if name == "field" else "Automatic"
            )
            for name in captions
        }
        self.join = Choice("Join files on", {"Automatic": None, "Id": "id", "Text": "text"})
        fields: dict[str, QWidget] = {captions[name]: line for name, line in self.lines.items()}
        if files:
            fields["Join files on"] = self.join
        about = Text(", ".join(file.name for file in files) or "From the items", "muted", wrap=True)
        super().__init__(parent, "Import predictions", about, form(fields), action="Import")

    @property
    def chosen(self) -> dict[str, Any]:
        typed = {name: line.text().strip() for name, line in self.lines.items()}
        return {name: text for name, text in {**typed, "join": self.join.value}.items() if text}


class ModelsPage(Page):
    title = "Models"
    purpose = "What a model or an LLM can do for you. Models never vote."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._models: Sequence[Model] = ()
        self.tabs, self.parts = Tabs(), [make(workspace) for make in TABS]
        for part in self.parts:
            self.tabs.add(part.title, part)
        self.tabs.currentChanged.connect(self._show_tab)
        self._more = MenuButton("More")
        self._add = Button("Import predictions…", self._choose_files, icon="plus", role="primary")
        self.toolbar.addLayout(row(self._more, self._add))
        self.body.addWidget(self.tabs, 1)

    def refresh(self) -> None:
        task = self.task and self.task.name
        self._models = self.operations.read(lambda p: p.models.list(task).models) if task else ()
        for button in (self._add, self._more):
            button.setEnabled(bool(task))
        self._more.menu().clear()
        self._more.add("Predictions from a field of the items…", lambda: self.import_files([]))
        self._more.add("An annotator is a model…", self._declare)
        for model in self._models:
            self._more.add(f"Remove {model.name}…", partial(self._remove, model))
        self._show_tab()

    def import_files(self, files: Sequence[Path], typed: Mapping[str, Any] | None = None) -> None:
        """After an error the dialog comes back, as the answer is most often one of its fields."""
        dialog = ImportDialog(self, files, typed or {})
        if not dialog.ask():
            return
        chosen = dialog.chosen

        def ask_again(error: AnnotoolError) -> None:
            tell(self, "The predictions were not imported", str(error))
            self.import_files(files, chosen)

        task = self.task and self.task.name
        work = partial(briefs.import_predictions, files=files, task=task, **chosen)
        self.operations.write_in_worker(
            "Importing predictions", work, Change.RUNS, self._tell, ask_again
        )

    def _show_tab(self) -> None:
        part = self.parts[self.tabs.currentIndex()]
        part.models = self._models
        if self._models:
            part.refresh()
            return
        text = "Import a model's or an LLM's outputs: a table with each item's id and its answer."
        button = Button("Import predictions…", self._choose_files, role="primary")
        button.setEnabled(self.task is not None)
        part.report.show_empty(EmptyState("target", "No model yet", text, button))

    def _choose_files(self) -> None:
        if files := choose_files(self, "A model's predictions"):
            self.import_files(files)

    def _tell(self, done: Any) -> None:
        self.workspace.announce(done.summary, done.notices)

    def _declare(self) -> None:
        who = Choice("Annotator", self.operations.read(lambda project: project.annotators))
        text = Text(
            "Its answers become predictions, and stop counting in agreement and gold.", wrap=True
        )
        fields = form({"Annotator": who})
        dialog = Dialog(self, "An annotator is a model", text, fields, action="Declare")
        if dialog.ask() and who.value:
            self._tell(self.operations.write(lambda p: p.models.declare(who.value), Change.ALL))

    def _remove(self, model: Model) -> None:
        text = "Its predictions are forgotten. History can undo this."
        if confirm(self, f"Remove {model.name}?", text, "Remove", danger=True):
            self.operations.write(
                lambda p: p.models.remove(model.name, task=model.task), Change.RUNS | Change.TASKS
            )
