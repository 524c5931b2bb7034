"""Everyone's current answers to one item, with those who agree shown together."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from annotool.gui.editors import value_view_for
from annotool.gui.theme import GAP
from annotool.gui.widgets import Text, clear, column
from annotool.gui.workspace import Workspace
from annotool.kinds import kind_named
from annotool.model.answer import Answer, State
from annotool.model.items import Item
from annotool.model.phrases import counted, shortened
from annotool.model.task import Task
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value

_MOST_VALUES = 12
_MOST_NAMES = 30


class AnswerList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._operations = workspace.operations
        self._list = column(gap=GAP + 6)
        self.setLayout(self._list)

    def show_item(self, item: Item, task: Task) -> None:
        history = self._operations.read(lambda project: project.history(item.id, task.name))
        clear(self._list)
        current = [r.answer for r in history if r.current and r.answer.state != State.WITHDRAWN]
        by_value: dict[Value | None, list[Answer]] = defaultdict(list)
        for answer in current:
            if answer.round == 1:
                by_value[answer.value].append(answer)
        values = sorted(by_value, key=lambda value: (value is None, -len(by_value[value])))
        for value in values[:_MOST_VALUES]:
            rivals = [other for other in values if other is not None and other != value]
            self._list.addLayout(_group(item, task, by_value[value], rivals))
        if not values:
            self._list.addWidget(Text("Nobody has answered this item yet.", "muted", wrap=True))
        if rest := values[_MOST_VALUES:]:
            self._list.addWidget(Text(f"And {counted(len(rest), 'other answer')}.", "muted"))
        if repeats := [answer for answer in current if answer.round > 1]:
            self._list.addWidget(_repeats(item, task, repeats))


def _repeats(item: Item, task: Task, answers: Sequence[Answer]) -> QWidget:
    describe = kind_named(task.kind).describe_answer
    lines = [
        f"{answer.annotator}, round {answer.round}: "
        + shortened(evenly_spaced(describe(answer, item.text)), 200)
        for answer in answers[:_MOST_NAMES]
    ]
    return Text("\n".join(lines), "caption", wrap=True)


def _group(item: Item, task: Task, answers: Sequence[Answer], rivals: list[Value]) -> QLayout:
    names = ", ".join(a.annotator + " (unsure)" * a.unsure for a in answers[:_MOST_NAMES])
    if len(answers) > _MOST_NAMES:
        names += f" and {len(answers) - _MOST_NAMES:,} more"
    notes = [f"{answer.annotator}: “{answer.note}”" for answer in answers if answer.note]
    return column(
        Text(names, "overline", wrap=True),
        _value_view(item, task, answers[0].value, rivals),
        *(Text(note, "caption", wrap=True, selectable=True) for note in notes[:_MOST_NAMES]),
        gap=GAP // 2,
    )


def _value_view(item: Item, task: Task, value: Value | None, rivals: list[Value]) -> QWidget:
    if value is None:
        return Text("Skipped", "muted")
    view = value_view_for(task)
    view.show_value(item, value, rivals)
    return view
