"""One item with the gold's value and each system's, and what differs between them."""

from PySide6.QtWidgets import QLayout, QWidget

from annotool.gui.browsing.answers import AnswerList
from annotool.gui.editors import ItemView, value_view_for
from annotool.gui.theme import GAP
from annotool.gui.widgets import STRETCH, Divider, Text, column, row, scrolling
from annotool.gui.workspace import Workspace
from annotool.kinds import kind_named
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.reports.scoring import ScoreResult, SystemScore
from annotool.reports.scoring.errors import marked


def example(workspace: Workspace, result: ScoreResult, item: Item) -> QWidget:
    task, position = result.analysis.task, result.analysis.row_of(item)
    shown = [(system, system.comparison.shown(position)) for system in result.ranked]
    best = shown[0][1]
    text = ItemView([task])
    # Spans are drawn on the text, which then need not be there once more.
    text.show_item(item, without_text=kind_named(task.kind).anchored)
    parts = column(text, gap=GAP + 4)
    if best is not None:
        parts.addLayout(column(Text("Gold", "overline"), _view(task, item, *best), gap=2))
    for system, values in shown:
        if values is None:
            view: QWidget = Text(
                marked(system.comparison.alignment(position, item.text)), wrap=True
            )
        else:
            view = _view(task, item, values[1], values[0])
        parts.addLayout(column(_heading(system, position), view, gap=2))
    if result.gold.version is not None and workspace.task is not None:
        answers = AnswerList(workspace)
        answers.show_item(item, workspace.task)
        parts.addLayout(column(Divider(), Text("Annotators' answers now", "overline"), answers))
    return scrolling(column(parts, STRETCH))


def _view(task: Task, item: Item, value: Value | None, beside: Value | None) -> QWidget:
    view = value_view_for(task)
    view.show_value(item, value, [] if beside is None else [beside])
    return view


def _heading(system: SystemScore, position: int) -> QLayout:
    verdict = Text("differs", "danger") if system.losses[position] else Text("same", "success")
    return row(Text(system.name, "overline"), verdict, STRETCH)
