"""Exporting a version: which part, in what format, and with what beside it."""

from typing import Any

from PySide6.QtWidgets import QWidget

from annotool.gui.exporting import FormatFields, announce
from annotool.gui.operations import Change
from annotool.gui.widgets import CheckBox, Choice, Dialog, confirm, form
from annotool.gui.workspace import Workspace
from annotool.model.gold_version import SPLITS, VersionInfo
from annotool.model.task import Task
from annotool.reports.gold.exporting import GoldExport


class GoldExportDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, task: Task, info: VersionInfo
    ) -> None:
        super().__init__(parent, f"Export {info.name}", action="Export…", width=520)
        self._workspace, self._info = workspace, info
        self._fields = fields = FormatFields()
        self._part = Choice("Part", {"All": None} | {name: name for name in SPLITS})
        self._with_gray = CheckBox("Add the gray items, with a reason and no label")
        self._with_votes = CheckBox("Add how the votes fell")
        self._beside = CheckBox("Write the gray list and the data card beside it")
        parts = {"Part": self._part} if info.split else {}
        self.body.addLayout(form({**parts, "Format": fields.format}))
        boxes = fields.with_text, fields.drop_overlaps, self._with_gray, self._with_votes
        for widget in fields.purpose, *boxes, self._beside:
            self.body.addWidget(widget)
        fields.offer([task])
        fields.format.chosen.connect(self._follow)

    def accept(self) -> None:
        info, part = self._info, self._part.value
        if not (
            path := self._fields.choose_path(
                self, "-".join(filter(None, [info.task, info.name, part]))
            )
        ):
            return
        options: dict[str, Any] = self._fields.options() | {
            "split": part,
            "with_gray": self._with_gray.isChecked(),
            "with_votes": self._with_votes.isChecked(),
        }
        if self._beside.isChecked():
            beside = {"gray_list": "gray.csv", "card": "card.md"}
            paths = {key: path.with_name(f"{path.stem}-{end}") for key, end in beside.items()}
            taken = " and ".join(entry.name for entry in paths.values() if entry.exists())
            if taken and not confirm(self, "Replace?", f"This replaces {taken}.", "Replace"):
                return
            options |= paths
        self._workspace.operations.write_later(
            "Exporting",
            lambda project, progress: project.gold.export(
                info.name, path, task=info.task, force=True, progress=progress, **options
            ),
            Change.NOTHING,
            self._finish,
            lambda error: self.problem.say(str(error), "danger"),
        )

    def _follow(self) -> None:
        is_table = self._fields.chosen.kind is None
        for box in self._with_gray, self._with_votes:
            box.setEnabled(is_table)
            box.setChecked(is_table and box.isChecked())

    def _finish(self, result: GoldExport) -> None:
        announce(self._workspace, self, result)
        super().accept()
