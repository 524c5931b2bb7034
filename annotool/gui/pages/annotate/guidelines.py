"""A task's labels with their descriptions, and its guidelines."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from annotool.gui.widgets.markdown import MarkdownView
from annotool.kinds import kind_named
from annotool.model.task import Task


class Guidelines(QStackedWidget):
    """Each task's page is made once, and keeps its place when another task takes a turn."""

    def __init__(self) -> None:
        super().__init__()
        self._views: dict[str, MarkdownView] = {}

    def show_task(self, task: Task) -> None:
        if task.name not in self._views:
            self._views[task.name] = view = MarkdownView()
            view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            view.show_markdown(_page_of(task))
            self.addWidget(view)
        self.setCurrentWidget(self._views[task.name])


def _page_of(task: Task) -> str:
    described = [
        f"**{_literal(label.name)}**: {_literal(label.description)}"
        for label in task.labels
        if label.description
    ]
    plain = f"## {_literal(task.name)}\n\n{kind_named(task.kind).description}"
    return "\n\n".join(
        [task.guidelines or plain, *(["## Labels", *described] if described else [])]
    )


def _literal(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
