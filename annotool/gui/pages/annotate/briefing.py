"""What the lead tells an annotator: above the item, and in the news of a desk that opens."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

from annotool.gui.editors import value_view_for
from annotool.gui.language import tr, translated, translating
from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Dialog,
    Divider,
    Text,
    clear,
    column,
    row,
    scrolling,
)
from annotool.kinds.shown import shown_fields
from annotool.model.items import Item
from annotool.model.messages import shortened
from annotool.model.task import Task
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value
from annotool.workflow.desk import Briefing, Desk, News, Reply

_MAX_ITEM_LENGTH = 160


class BriefingView(QWidget):
    """The message of a redo or of practice, the earlier or the right answer, and replies."""

    def __init__(self) -> None:
        super().__init__()
        self._body = column(gap=GAP)
        self.setLayout(self._body)

    def sizeHint(self) -> QSize:
        """Qt's own hint takes wrapped text to be narrow, and so too tall."""
        return QSize(0, max(self.heightForWidth(self.width()), 0) or super().sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def show_turn(self, desk: Desk) -> bool:
        """Say whether there is anything to show."""
        briefing, item = desk.briefing, desk.item
        clear(self._body)
        if item is None or briefing == Briefing():
            return False
        if briefing.is_redo:
            text = tr(
                "Please look at this item again. Your lead writes: {message}",
                message=briefing.message,
            )
            self._body.addWidget(Banner(text, "warning"))
        elif briefing.solutions:
            self._show_solutions(desk, item)
        elif briefing.is_practice:
            text = tr("This is practice. You will see the right answer after your try.")
            self._body.addWidget(Banner("\n".join(filter(None, [text, briefing.message]))))
        for task in desk.asked:
            if task.name in briefing.earlier:
                title = (
                    tr("Your earlier answer")
                    if len(desk.asked) == 1
                    else tr("Your earlier answer to {task}", task=task.name)
                )
                self._add_value(title, task, item, briefing.earlier[task.name], [])
        for reply in briefing.replies:
            self._body.addWidget(Banner(_exchange(reply)))
        return True

    def _show_solutions(self, desk: Desk, item: Item) -> None:
        solutions, given = desk.briefing.solutions, desk.saved.values
        if all(given.get(name) in solution.values for name, solution in solutions.items()):
            verdict, tone = tr("That is right."), "success"
        else:
            verdict, tone = tr("Compare your answer with the right one."), "warning"
        reasons = dict.fromkeys(solution.reason for solution in solutions.values())
        self._body.addWidget(Banner("\n".join(filter(None, [verdict, *reasons])), tone))
        for task in desk.asked:
            title = (
                tr("The right answer")
                if len(desk.asked) == 1
                else tr("The right answer to {task}", task=task.name)
            )
            rivals = [given[task.name]] if task.name in given else []
            for value in solutions[task.name].values if task.name in solutions else ():
                self._add_value(title, task, item, value, rivals)

    def _add_value(
        self, title: str, task: Task, item: Item, value: Value, rivals: Sequence[Value]
    ) -> None:
        view = value_view_for(task)
        view.show_value(item, value, rivals)
        self._body.addLayout(row(2, Text(title, "muted"), (view, 1)))


def _exchange(reply: Reply) -> str:
    return tr(
        "You asked: {question}\nYour lead replies: {reply}",
        question=reply.question,
        reply=reply.text,
    )


def headline(news: News) -> str:
    sentences = {
        tr("The guidelines have changed."): any(task.guidelines for task in news.tasks),
        tr("The labels have changed."): any(task.labels for task in news.tasks),
        tr("Your lead has replied to you."): bool(news.replies),
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


class NewsDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, go_to: Callable[[Item], None]) -> None:
        self._desk, self._go_to = desk, go_to
        news, parts = desk.news, list[QWidget | QLayout]()
        for task in news.tasks:
            if task.labels:
                parts.append(Text(tr("Labels of {task}", task=task.task), "overline"))
                parts += [
                    Text(translated(change), wrap=True, selectable=True) for change in task.labels
                ]
            if task.guidelines:
                parts.append(Text(tr("Guidelines of {task}", task=task.task), "overline"))
                parts += [_changed_line(*change) for change in task.guidelines]
            parts.append(Divider())
        for reply in news.replies:
            parts += [self._reply(reply), Divider()]
        content = scrolling(column(*parts[:-1], STRETCH, gap=GAP))
        content.setMinimumHeight(theme().scaled(340))
        super().__init__(
            parent, tr("What is new"), (content, 1), action=tr("Close"), cancel=None, width=680
        )

    def _reply(self, reply: Reply) -> QLayout:
        name = Text(tr("Item {name}", name=self._desk.name_of(reply.item)), "overline")
        with translating():
            shown = evenly_spaced(" · ".join(shown_fields(self._desk.tasks, reply.item).values()))
        go = Button(tr("Go to the item"), partial(self._leave_for, reply.item), role="quiet")
        return column(
            row(name, STRETCH, go),
            Text(shortened(shown, _MAX_ITEM_LENGTH), "muted", wrap=True),
            Text(_exchange(reply), wrap=True, selectable=True),
            gap=GAP // 2,
        )

    def _leave_for(self, item: Item) -> None:
        self.accept()
        self._go_to(item)


def _changed_line(added: bool, line: str) -> QLayout:
    mark = Text(tr("Added") if added else tr("Removed"), "success" if added else "danger")
    mark.setFixedWidth(theme().scaled(72))
    text = Text(line, "" if added else "muted", wrap=True, selectable=True)
    return row(column(mark, STRETCH), (text, 1))
