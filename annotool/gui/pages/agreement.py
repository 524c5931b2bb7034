"""How well annotators agree, and where they do not."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLayout, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.page import Page
from annotool.gui.report import ReportView
from annotool.gui.widgets import (
    Button,
    CheckBox,
    Choice,
    Dialog,
    EmptyState,
    Text,
    choose_file,
    form,
)
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import kind_named
from annotool.model.agreement_settings import BATCH, LEVELS, WANTED_WIDTH
from annotool.model.errors import InputError
from annotool.workflow.briefs import AgreementBrief, agreement_brief
from annotool.workflow.browsing import field_names
from annotool.workflow.item_groups import NO_GROUPS
from annotool.workflow.project import Project
from annotool.workflow.remote import RemoteResult

_FROM_A_FILE = "Own distances, from a file…"
_MEASURES_PER_ROW = 3


@dataclass(frozen=True)
class Options:
    """Named as `agree` names them."""

    level: str | None = None
    distances: Path | None = None
    measures: tuple[str, ...] | None = None
    by: tuple[str, ...] = ()
    group: str | None = None
    weighted: bool = True
    count_singles: bool = False
    width: float = WANTED_WIDTH
    gamma_alpha: float = 1.0
    gamma_beta: float = 1.0


class OptionsDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, offer: AgreementBrief, options: Options
    ) -> None:
        self.options = options
        self._shown = set(offer.shown)
        self._distances = options.distances
        self._level = Choice("Distance between labels")
        self._offer_levels(options.distances or options.level)
        self._level.chosen.connect(self._choose_distances)
        self._field = Choice("Break down by")
        self._group = Choice("Resample together")
        self._has_batches = bool(workspace.operations.read(lambda project: project.team.batches()))
        self._offer_fields([*options.by, *filter(None, [options.group])])
        self._field.value, self._group.value = options.by, options.group
        self._weighted = CheckBox("Weight items that were sampled with unequal chances")
        self._weighted.setChecked(options.weighted)
        self._singles = CheckBox("Count items with one answer in kappa's chance term")
        self._singles.setChecked(options.count_singles)
        self._width = _number(options.width, 0.01, 1, step=0.01)
        self._position = _number(options.gamma_alpha, 0.1, 100, step=0.5)
        self._label = _number(options.gamma_beta, 0, 100, step=0.5)
        # `alpha` is also on offer under the name of its level.
        named: dict[str, str] = {}
        for name, title in offer.titles.items():
            if title not in named or name in self._shown:
                named[title] = name
        self._measures = {name: CheckBox(title) for title, name in named.items()}

        fields: dict[str, QWidget | QLayout] = {}
        if kind_named(offer.kind).levels:
            fields["Distance between labels"] = self._level
        fields |= {
            "Break down by": self._field,
            "Resample together": self._group,
            "Wanted width of the interval": self._width,
        }
        if "gamma" in offer.titles:
            fields |= {
                "Gamma: weight of position": self._position,
                "Gamma: weight of label": self._label,
            }
        super().__init__(
            parent,
            "Agreement options",
            form(fields),
            self._weighted,
            *([self._singles] if kind_named(offer.kind).levels else []),
            Text("Measures", "strong"),
            self._measure_boxes(),
            action="Measure",
            on_accept=self._read,
            width=560,
        )
        self.buttons.insertWidget(0, Button("Use the defaults", self._reset, role="quiet"))
        workspace.operations.read_later(Runner(self), field_names, self._offer_fields)

    def _measure_boxes(self) -> QGridLayout:
        grid = QGridLayout()
        for position, (name, box) in enumerate(self._measures.items()):
            box.setChecked(name in self._shown)
            grid.addWidget(box, *divmod(position, _MEASURES_PER_ROW))
        return grid

    def _offer_levels(self, chosen: str | Path | None) -> None:
        levels = {level.capitalize(): level for level in LEVELS}
        own = {self._distances.name: self._distances} if self._distances else {}
        self._level.set_options(
            {"As fits the task": None, **levels, **own, _FROM_A_FILE: _FROM_A_FILE}
        )
        self._level.value = chosen

    def _choose_distances(self, chosen: object) -> None:
        if chosen == _FROM_A_FILE:
            path = choose_file(self, "Distances: rows of label, label and distance")
            self._distances = path or self._distances
            self._offer_levels(self._distances)

    def _offer_fields(self, names: list[str]) -> None:
        batches = {"Batch": (BATCH,)} if self._has_batches else {}
        by_field = {name: (name,) for name in names if (name,) not in batches.values()}
        self._field.set_options({"The fields that make groups": (), **batches, **by_field})
        self._group.set_options(
            {"Items of one document, speaker or query": None, "Nothing: single items": NO_GROUPS}
            | {f"Items with the same {name}": name for name in names if name != NO_GROUPS}
        )

    def _read(self) -> None:
        ticked = tuple(name for name, box in self._measures.items() if box.isChecked())
        if not ticked:
            raise InputError("no_measure", "Tick at least one measure.")
        level = self._level.value
        self.options = Options(
            level=level if level in LEVELS else None,
            distances=level if isinstance(level, Path) else None,
            # Left alone, the measures go on following the level.
            measures=self.options.measures if set(ticked) == self._shown else ticked,
            by=self._field.value,
            group=self._group.value,
            weighted=self._weighted.isChecked(),
            count_singles=self._singles.isChecked(),
            width=self._width.value(),
            gamma_alpha=self._position.value(),
            gamma_beta=self._label.value(),
        )

    def _reset(self) -> None:
        self.options = Options()
        self.done(Dialog.DialogCode.Accepted)


def _number(value: float, low: float, high: float, step: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(minimum=low, maximum=high, singleStep=step)
    box.setValue(value)
    return box


class AgreementPage(Page):
    title = "Agreement"
    purpose = "How well annotators agree. Click any figure to see the items behind it."
    watches = Change.ITEMS | Change.ANSWERS | Change.TEAM | Change.GOLD

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._options: dict[str, Options] = {}
        # The last result of each task says which measures it has, even after a later one failed.
        self._offers: dict[str, AgreementBrief] = {}
        self._choose = Button("Options…", self._choose_options, icon="sliders-horizontal")
        self.toolbar.addWidget(self._choose)
        self.report = ReportView(workspace)
        self.report.loaded.connect(self._note)
        self.body.addWidget(self.report, 1)

    def refresh(self) -> None:
        task = self.task
        self._choose.setEnabled(task is not None and task.name in self._offers)
        if task is None:
            self._show_nothing("Set up a task, or import labels that you already have.")
            return
        options = asdict(self._options.get(task.name, Options()))
        work = partial(Project.agree, task=task.name, **options)
        self.report.compute(work, brief=agreement_brief)

    def _note(self, result: RemoteResult[AgreementBrief]) -> None:
        self._offers[result.brief.task] = result.brief
        self._choose.setEnabled(True)
        if not result.brief.compares_anything:
            self._show_nothing(
                "Agreement takes items that at least two annotators have answered. Give some "
                "items to a second annotator, or import labels that you already have."
            )

    def _show_nothing(self, advice: str) -> None:
        if self.task:
            onward = Button("Go to Team", lambda: self.workspace.go_to("team"), role="primary")
        else:
            onward = Button("Set up a task…", self.workspace.add_task, role="primary")
        importing = Button("Import labels…", self.workspace.import_files)
        self.report.show_empty(
            EmptyState("users-three", "Nothing to compare yet", advice, onward, importing)
        )

    def _choose_options(self) -> None:
        if (task := self.task) is None:
            return
        before = self._options.get(task.name, Options())
        dialog = OptionsDialog(self.workspace, self, self._offers[task.name], before)
        if dialog.ask():
            self._options[task.name] = dialog.options
            self.refresh()
