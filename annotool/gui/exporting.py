"""Exporting the answers: which ones, in what format, and where to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.formats.export.options import OUTPUT_FORMATS, OutputFormat
from annotool.gui.widgets import CheckBox, Choice, Dialog, Text, choose_save_file, form
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import kind_named
from annotool.model.messages import Notice
from annotool.model.task import Task
from annotool.model.typed_text import comma_separated


class Exported(Protocol):
    @property
    def summary(self) -> str: ...
    @property
    def notices(self) -> Sequence[Notice]: ...


class FormatFields:
    """The choice of a format and of what goes with it, for any dialog that writes answers."""

    def __init__(self) -> None:
        self.format = Choice("Format")
        self.purpose = Text(role="caption", wrap=True)
        self.with_text = CheckBox("Add the items' text and fields")
        self.drop_overlaps = CheckBox("Where spans overlap, keep only the longest")
        self.format.chosen.connect(self._follow)

    @property
    def chosen(self) -> OutputFormat:
        return self.format.value

    def offer(self, tasks: Sequence[Task], *further: OutputFormat) -> None:
        """Show the formats that can hold these tasks together."""
        self.format.set_options(
            {
                entry.title: entry
                for entry in (*OUTPUT_FORMATS.values(), *further)
                if entry.kind is None
                or (len(tasks) == 1 and entry.holds(kind_named(tasks[0].kind)))
            }
        )
        self._follow()

    def options(self) -> dict[str, Any]:
        return {
            "format": self.chosen.name,
            "with_text": self.with_text.isChecked() or None,
            "drop_overlaps": self.drop_overlaps.isChecked(),
        }

    def choose_path(self, parent: QWidget, name: str) -> Path | None:
        """Free, or the user agreed to replace it."""
        suffixes = self.chosen.suffixes
        if not suffixes:
            return choose_save_file(parent, "Name a new folder for the export", name)
        types = {self.chosen.title: " ".join(f"*{suffix}" for suffix in suffixes)}
        return choose_save_file(parent, "Export to", name + suffixes[0], types)

    def _follow(self) -> None:
        self.purpose.setText(self.chosen.purpose)
        self.with_text.setEnabled(self.chosen.kind is None)
        self.drop_overlaps.setVisible(not self.chosen.overlaps)


class ExportDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, "Export the answers", action="Export…", width=520)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._tasks = Choice("Task", _all_or_one("All tasks", [t.name for t in workspace.tasks]))
        people = workspace.operations.read(lambda project: project.annotators)
        self._annotators = Choice("Answers of", _all_or_one("Everyone", people))
        self._wide = Choice(
            "Layout", {"One row per answer": False, "One column per annotator": True}
        )
        self._pseudonyms = CheckBox("Replace names by pseudonyms, and leave out notes and dates")
        self._keep_fields = QLineEdit(
            placeholderText="Fields to keep all the same, with commas between"
        )
        self._keep_fields.setAccessibleName("Keep fields")
        self._fields = fields = FormatFields()
        choices = (self._tasks, self._annotators, self._wide, fields.format)
        self.body.addLayout(form({choice.accessibleName(): choice for choice in choices}))
        for widget in (fields.purpose, fields.with_text, fields.drop_overlaps, self._pseudonyms):
            self.body.addWidget(widget)
        self.body.addWidget(self._keep_fields)
        self.body.addStretch()
        self._pseudonyms.toggled.connect(self._follow)
        fields.with_text.toggled.connect(self._follow)
        self._tasks.chosen.connect(self._follow)
        fields.format.chosen.connect(self._follow)
        self._follow()

    def accept(self) -> None:
        """The dialog stays open until the file is written, so that a refusal can be put right."""
        name = "-".join([self._workspace.name, *self._tasks.value, "answers"])
        if not (path := self._fields.choose_path(self, name)):
            return
        options: dict[str, Any] = self._fields.options() | {
            "task": self._tasks.value,
            "annotators": self._annotators.value,
            "wide": self._wide.value,
            "pseudonyms": self._pseudonyms.isChecked(),
            "keep_fields": comma_separated(self._keep_fields.text())
            if self._hides_fields
            else None,
        }
        self._workspace.operations.write_later(
            "Exporting",
            lambda project, progress: project.export(
                path, force=True, progress=progress, **options
            ),
            Change.NOTHING,
            self._finish,
            lambda error: self.problem.say(str(error), "danger"),
        )

    @property
    def _hides_fields(self) -> bool:
        return self._pseudonyms.isChecked() and self._fields.with_text.isChecked()

    def _follow(self) -> None:
        self._keep_fields.setVisible(self._hides_fields)
        wanted = self._tasks.value
        tasks = [task for task in self._workspace.tasks if task.name in wanted or not wanted]
        self._fields.offer(tasks)
        chosen = self._fields.chosen
        if chosen.kind is not None:
            self._fields.purpose.setText(f"{chosen.purpose} Each annotator is written separately.")
        may_be_wide = len(tasks) == 1 and chosen.kind is None
        self._wide.setEnabled(may_be_wide)
        self._wide.value = self._wide.value and may_be_wide
        self.action_button.setEnabled(bool(tasks))
        self.problem.say(
            "" if tasks else "There are no answers yet. Import or annotate some first."
        )

    def _finish(self, result: Exported) -> None:
        super().accept()
        self._workspace.announce(result.summary, result.notices)


def _all_or_one(everything: str, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    each: dict[str, tuple[str, ...]] = {name: (name,) for name in names}
    return each if len(names) == 1 else {everything: (), **each}
