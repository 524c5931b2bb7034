"""For each kind of task, an editor and a read-only view. This table is their only registration."""

from collections.abc import Callable

from annotool.gui.editors.base import Editor
from annotool.gui.editors.item_view import ItemView
from annotool.gui.editors.labels import OneLabelEditor, SeveralLabelsEditor
from annotool.gui.editors.preference import PreferenceEditor, RankingView
from annotool.gui.editors.rating import rating_editor
from annotool.gui.editors.spans import SpansEditor
from annotool.gui.editors.tokens import TokensEditor, TokensView
from annotool.gui.editors.value_views import LabelsView, SpansView, ValueView, WritingView
from annotool.gui.editors.writing import WritingEditor
from annotool.model.task import Task

__all__ = ["EDITORS", "Editor", "ItemView", "ValueView", "editor_for", "value_view_for"]

EDITORS: dict[str, tuple[Callable[[Task], Editor], type[ValueView]]] = {
    "category": (OneLabelEditor, LabelsView),
    "multilabel": (SeveralLabelsEditor, LabelsView),
    "rating": (rating_editor, LabelsView),
    "spans": (SpansEditor, SpansView),
    "text": (WritingEditor, WritingView),
    "relevance": (rating_editor, LabelsView),
    "tokens": (TokensEditor, TokensView),
    "preference": (PreferenceEditor, RankingView),
}


def editor_for(task: Task) -> Editor:
    return EDITORS[task.kind][0](task)


def value_view_for(task: Task) -> ValueView:
    return EDITORS[task.kind][1](task)
