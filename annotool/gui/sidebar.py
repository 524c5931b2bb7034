"""The list of steps down the left of the window."""

from itertools import groupby

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFrame

from annotool.gui.steps import DESK, STEPS, Step
from annotool.gui.theme import GAP, PADDING, icon, theme
from annotool.gui.widgets import Button, Text, column, scrolling, set_role, set_tip
from annotool.gui.workspace import Workspace

_WIDTH = 184


class Sidebar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._current = ""
        set_role(self, "sidebar")
        name = Text(workspace.name, "heading", wrap=True)
        name.setMinimumWidth(1)
        name.setContentsMargins(10, GAP, 0, 0)
        set_tip(name, workspace.location)
        layout = column(name, gap=2, margin=GAP + 2)
        self.buttons = {step.name: self._button(step) for step in STEPS.values()}
        for stage, steps in groupby(STEPS.values(), lambda step: step.stage):
            heading = Text(stage, "overline")
            heading.setContentsMargins(10, PADDING, 0, 2)
            layout.addWidget(heading)
            for step in steps:
                layout.addWidget(self.buttons[step.name])
        self._blind = Text(role="caption", wrap=True)
        self._blind.setContentsMargins(10, 0, 0, GAP)
        layout.addStretch()
        layout.addWidget(self._blind)
        self.setLayout(column(scrolling(layout)))
        workspace.annotator_changed.connect(self._update)
        theme().changed.connect(self._update)

    def mark(self, name: str) -> None:
        self._current = name
        self._update()

    def _button(self, step: Step) -> Button:
        button = Button(step.title, lambda: self._workspace.go_to(step.name), icon=step.icon)
        set_role(button, "nav")
        button.setCheckable(True)
        return button

    def _update(self) -> None:
        annotator = self._workspace.annotator
        self.setFixedWidth(theme().scaled(_WIDTH))
        self._blind.setText(
            f"Annotating as {annotator}. Others' answers and the gold stay hidden."
            if annotator
            else ""
        )
        for name, button in self.buttons.items():
            current, locked = name == self._current, annotator is not None and name != DESK
            glyph = "lock-simple" if locked else STEPS[name].icon
            button.setIcon(icon(glyph, "link" if current else "muted"))
            button.setIconSize(QSize(1, 1) * theme().scaled(18))
            button.setChecked(current)
