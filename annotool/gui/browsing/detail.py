"""One item in full: its text, everyone's answers, how they changed, and its fields."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout

from annotool.gui.browsing.answers import AnswerList
from annotool.gui.editors import ItemView
from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import STRETCH, Divider, Tabs, Text, clear, column, scrolling
from annotool.gui.workspace import Workspace
from annotool.kinds import kind_named
from annotool.model.answer import Revision
from annotool.model.items import Item
from annotool.model.phrases import shortened
from annotool.model.task import Task
from annotool.reports.times import local_time
from annotool.workflow.desk.fields import field_text

_MOST_REVISIONS = 200
_LONGEST_FIELD = 2000
_TALLEST_TEXT = 260


class ItemDetail(Tabs):
    """Without a task, it shows no answers."""

    def __init__(self, workspace: Workspace, task: Task | None) -> None:
        super().__init__()
        self._operations = workspace.operations
        self._task = task
        self._item: Item | None = None
        self._text = ItemView([task] if task else [])
        if task:
            # However long the text, the answers begin in sight.
            self._text.setMaximumHeight(theme().scaled(_TALLEST_TEXT))
        self._answers = AnswerList(workspace)
        self._history = column(gap=GAP + 4)
        self._fields = column(gap=GAP + 4)
        answers = [Divider(), self._answers] if task else []
        self.add("Item", scrolling(column(self._text, *answers, STRETCH, gap=GAP + 4)))
        self._history_tab = self.add("History", scrolling(column(self._history, STRETCH)))
        self._fields_tab = self.add("Fields", scrolling(column(self._fields, STRETCH)))
        self.setTabVisible(self._history_tab, task is not None)
        self.currentChanged.connect(self._fill)

    def show_item(self, item: Item) -> None:
        self._item = item
        self._fill()

    def _fill(self) -> None:
        """Only the tab in sight, so that stepping through items stays quick."""
        item, task = self._item, self._task
        if item is None:
            return
        if self.currentIndex() == self._fields_tab:
            self._show_fields(item)
        elif self.currentIndex() == self._history_tab and task:
            history = self._operations.read(lambda project: project.history(item.id, task.name))
            self._show_history(item, task, history)
        else:
            self._text.show_item(item)
            if task:
                self._answers.show_item(item, task)

    def _show_fields(self, item: Item) -> None:
        clear(self._fields)
        for name, cell in [("id", item.id), *item.fields.items()]:
            self._fields.addLayout(_entry(name, field_text(cell)))

    def _show_history(self, item: Item, task: Task, history: Sequence[Revision]) -> None:
        clear(self._history)
        kind = kind_named(task.kind)
        # Imports and merges store answers in another order than they were given in.
        by_time = sorted(history, key=lambda revision: revision.answered_at or 0)
        for revision in reversed(by_time[-_MOST_REVISIONS:]):
            said = kind.describe_answer(revision.answer, item.text)
            self._history.addLayout(_entry(_circumstances(revision), said, revision.current))
        if not history:
            self._history.addWidget(Text("Nobody has answered this item yet.", "muted"))
        if len(history) > _MOST_REVISIONS:
            self._history.addWidget(
                Text(f"The last {_MOST_REVISIONS} of {len(history):,}.", "muted")
            )


def _entry(caption: str, text: str, current: bool = True) -> QLayout:
    cut = shortened(text, _LONGEST_FIELD)
    body = Text(cut, "" if current else "muted", wrap=True, selectable=True)
    body.setMinimumWidth(1)
    return column(Text(caption, "caption", wrap=True), body, gap=0)


def _circumstances(revision: Revision) -> str:
    answer, when = revision.answer, revision.answered_at
    parts = [
        answer.annotator,
        answer.round > 1 and f"round {answer.round}",
        when and local_time(when),
        answer.seconds and f"{answer.seconds:.1f} s",
        revision.guidelines_revision and f"guidelines {revision.guidelines_revision}",
        not revision.current and "replaced",
    ]
    return " · ".join(str(part) for part in parts if part)
