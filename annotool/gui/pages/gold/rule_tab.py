"""Trying a rule and a gray share, and seeing what they would leave before applying them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.report.chart import ChartView
from annotool.gui.theme import MARGIN, theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Card,
    Choice,
    ProgressStrip,
    Text,
    column,
    form,
    holding,
    row,
    scrolling,
    set_tip,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import kind_named
from annotool.model.errors import AnnotoolError
from annotool.model.gold import AVERAGES, MAJORITY, MEDIAN, MODEL, RULES, Rule
from annotool.model.messages import listed
from annotool.model.task import Task
from annotool.workflow.briefs import on_gold
from annotool.workflow.gold import Gold
from annotool.workflow.gold.preview import MAX_PERCENT, RANKING_CAUTION, GrayPreview
from annotool.workflow.gold.summary import GoldSummary, balance_table
from annotool.workflow.gold.wording import RULE_PHRASES

# Under the model, a value that is no likelier right than wrong starts out gray.
_MODEL_CONFIDENCE = 0.51

_FORM_WIDTH = 290


class _Number(QDoubleSpinBox):
    """One step below its range, it reads `unset` and stands for None. Shares show in percent."""

    def __init__(self, high: float, step: float, unset: str = "", suffix: str = "", low: float = 0):
        super().__init__(suffix=suffix)
        self.setKeyboardTracking(False)
        self.setSpecialValueText(unset)
        self._scale = 100 if suffix == "%" else 1
        self._low = low
        self.setDecimals(0 if step >= 1 else 2)
        self.setRange(low - step if unset else low, high)
        self.setSingleStep(step)

    @property
    def number(self) -> float | None:
        return None if self.value() < self._low else round(self.value() / self._scale, 4)

    @number.setter
    def number(self, number: float | None) -> None:
        self.setValue(self.minimum() if number is None else number * self._scale)


class RuleForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._heeded: tuple[str, ...] = ()
        self._name = Choice("Rule", {name.capitalize(): name for name in RULES})
        self._about = Text(role="caption", wrap=True)
        self._average = Choice("Average", {name.capitalize(): name for name in AVERAGES})
        self._numbers = numbers = {
            "threshold": _Number(100, 1, "Over half", "%"),
            "min_votes": _Number(1000, 1, low=1),
            "tolerance": _Number(1e9, 0.25, "To fit the scale"),
            "max_unsure": _Number(100, 1, suffix="%"),
            "min_agreement": _Number(100, 1, "Off", "%"),
            "min_confidence": _Number(100, 1, "Off", "%"),
            "max_entropy": _Number(20, 0.1, "Off", " bits"),
        }
        set_tip(numbers["tolerance"], "How far a rating may lie from the average and still agree")
        self._form = form(
            {
                "Rule": self._name,
                "Votes needed": numbers["threshold"],
                "Fewest answers": numbers["min_votes"],
                "Average": self._average,
                "Tolerance": numbers["tolerance"],
                "Unsure flags above": numbers["max_unsure"],
                "Agreement below": numbers["min_agreement"],
                "Confidence below": numbers["min_confidence"],
                "Vote entropy above": numbers["max_entropy"],
            }
        )
        self._form.insertRow(5, Text("Gray where", "strong"))
        self._form.insertRow(1, self._about)
        self.setLayout(column(self._form, STRETCH))
        self._name.chosen.connect(self._choose_rule)
        self._average.chosen.connect(self.changed)
        for field in numbers.values():
            field.valueChanged.connect(self.changed)

    def show_rule(self, task: Task, rule: Rule) -> None:
        self._heeded = kind_named(task.kind).rule_settings
        self._name.value, self._average.value = rule.name, rule.average
        self.blockSignals(True)
        shown = replace(rule, max_unsure=rule.unsure_limit)
        for name, field in self._numbers.items():
            field.number = getattr(shown, name)
        self.blockSignals(False)
        self._show_fitting()

    def rule(self, gray_share: float) -> Rule:
        name = self._name.value
        numbers = {key: field.number for key, field in self._numbers.items()}
        rule = Rule(
            name,
            threshold=numbers["threshold"] if name == MAJORITY else None,
            min_votes=int(numbers["min_votes"] or 1),
            average=self._average.value if "average" in self._heeded else MEDIAN,
            tolerance=numbers["tolerance"] if "tolerance" in self._heeded else None,
            gray_share=gray_share or (0 if name == MODEL else None),
            min_agreement=numbers["min_agreement"],
            min_confidence=numbers["min_confidence"],
            max_entropy=numbers["max_entropy"],
        )
        unsure = numbers["max_unsure"]
        return rule if unsure == rule.unsure_limit else replace(rule, max_unsure=unsure)

    def _choose_rule(self, name: str) -> None:
        self.blockSignals(True)
        self._numbers["min_confidence"].number = _MODEL_CONFIDENCE if name == MODEL else None
        self._numbers["tolerance"].number = None
        self.blockSignals(False)
        self._show_fitting()
        self.changed.emit()

    def _show_fitting(self) -> None:
        name = self._name.value
        self._about.setText(f"{RULE_PHRASES[name]}.")
        self._form.setRowVisible(self._numbers["threshold"], name == MAJORITY)
        for field in self._average, self._numbers["tolerance"]:
            self._form.setRowVisible(field, bool(self._heeded))


class RuleTab(QWidget):
    # The user has changed a setting of the rule, without applying it.
    tried = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[Task, Rule] | None = None
        # The applied rule as the form puts it.
        self._applied: Rule | None = None
        self._preview: GrayPreview | None = None
        self._runner = Runner(self)
        self._form = RuleForm()
        self._form.changed.connect(self.outdate)
        self._form.changed.connect(self.tried)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(MAX_PERCENT)
        self._slider.setAccessibleName("Gray share")
        self._slider.valueChanged.connect(self._show_step)
        self._share = Text(role="strong")
        self._share.setFixedWidth(theme().scaled(230))
        self._figures = {name: Text(role="title") for name in ("Gold", "Gray", "To decide")}
        self._captions = {name: Text(name, "muted") for name in self._figures}
        cards = [
            (Card(self._captions[n], f, gap=0, margin=10), 1) for n, f in self._figures.items()
        ]
        self._warning = Banner()
        self._chart: ChartView | None = None
        self._balance = DataTable("Label balance", sortable=False)
        self._plot = Card(Text(RANKING_CAUTION, "caption", wrap=True), STRETCH, margin=10)
        self._plot_area = scrolling(self._plot)
        below = row((self._plot_area, 5), (self._balance, 4))
        self._outcome = holding(column(row(*cards), self._warning, (below, 1)))
        side = holding(column((self._form, 1), Button("Apply", self.apply, role="primary")))
        side.setFixedWidth(theme().scaled(_FORM_WIDTH))
        self._problem = Banner()
        main = column(
            row(self._share, (self._slider, 1)),
            self._problem,
            (self._outcome, 1),
            ProgressStrip(self._runner, cancellable=False),
        )
        self.setLayout(row(side, (main, 1), gap=MARGIN))

    def show_rule(self, task: Task, rule: Rule) -> None:
        """What the user has tried and not applied stays, unless the task or its rule changed."""
        if self._shown != (task, rule):
            self._shown = task, rule
            self._form.show_rule(task, rule)
            self._slider.setValue(round(100 * (rule.gray_share or 0)))
            self._applied = self._rule()
        self.outdate()

    @property
    def is_trial(self) -> bool:
        return self._rule() != self._applied

    def apply(self, then: Callable[[], None] = lambda: None) -> None:
        assert self._shown
        task, rule = self._shown[0].name, self._rule()

        def finish(built: GoldSummary) -> None:
            self._applied = rule
            self._announce(built)
            then()

        self._workspace.operations.write_in_worker(
            "Building the gold",
            partial(on_gold, Gold.build, rule=rule, task=task),
            Change.GOLD,
            finish,
        )

    def outdate(self) -> None:
        self._preview = None
        self._runner.drop()
        if self.isVisible():
            self._load()

    def showEvent(self, event: QShowEvent) -> None:
        if self._preview is None:
            self._load()

    def _load(self) -> None:
        if self._shown is None:
            return
        task, rule = self._shown[0].name, self._form.rule(0)
        rule = replace(rule, max_unsure=rule.unsure_limit)
        self._outcome.setEnabled(False)
        self._problem.say("")
        self._show_step()
        self._workspace.operations.read_in_worker(
            self._runner,
            partial(on_gold, Gold.preview, rule=rule, task=task),
            self._show_preview,
            self._show_problem,
        )

    def _show_preview(self, preview: GrayPreview) -> None:
        self._preview = preview
        self._outcome.setEnabled(True)
        self._show_step()

    def _show_problem(self, error: AnnotoolError) -> None:
        self._problem.say(str(error), "info")

    def _show_step(self) -> None:
        self._share.setText(f"Set aside the least certain {self._slider.value()}%")
        if self._preview is None:
            return
        for name, caption in self._captions.items():
            caption.setText(
                name if self._preview.unit == "item" else f"{name} ({self._preview.unit}s)"
            )
        step = self._preview.steps[self._slider.value()]
        counts = (f"{count:,}" for count in (step.gold, step.gray, step.unresolved))
        for figure, text in zip(self._figures.values(), counts, strict=True):
            figure.setText(text)
        emptied = f"Mostly lost, far more than other labels: {listed(step.emptied)}."
        self._warning.say(emptied if step.emptied else "", "warning")
        rows = [(label, gold, shift) for label, gold, _, shift in balance_table(step.labels).rows]
        self._balance.show_rows(("Label", "Gold", "Share: all → gold"), rows)
        self._balance.setVisible(bool(rows))
        chart = self._preview.chart(step.share)
        # Where all items are equally certain, there is no curve to read.
        self._plot_area.setVisible(len(set(chart.series[0].y)) > 1)
        if self._chart is None:
            self._chart = ChartView(chart)
            self._plot.body.insertWidget(0, self._chart)
        else:
            self._chart.show_chart(chart)

    def _rule(self) -> Rule:
        return self._form.rule(self._slider.value() / 100)

    def _announce(self, built: GoldSummary) -> None:
        gold, gray, unresolved = (built.counts[name] for name in ("gold", "gray", "unresolved"))
        summary = f"Applied: {gold:,} gold, {gray:,} gray and {unresolved:,} to decide."
        ties = [notice for notice in built.notices if notice.code == "ties_broken"]
        self._workspace.announce(summary, ties)
