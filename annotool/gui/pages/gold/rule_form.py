"""The fields of a rule."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from annotool.gui.widgets import STRETCH, Choice, Text, column, form, set_tip
from annotool.kinds import kind_named
from annotool.model.gold_rule import AVERAGES, MAJORITY, MEDIAN, MODEL, RULES, Rule
from annotool.model.task import Task
from annotool.reports.gold.wording import RULE_PHRASES

# Under the model, a value that is no likelier right than wrong starts out gray.
_MODEL_CONFIDENCE = 0.51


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
        self._ordered = False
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
        self._ordered = kind_named(task.kind).ordered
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
            average=self._average.value if self._ordered else MEDIAN,
            tolerance=numbers["tolerance"] if self._ordered else None,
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
            self._form.setRowVisible(field, self._ordered)
