"""The Score page."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from annotool.gui.browsing import AnswerList
from annotool.gui.editors import ItemView, value_view_for
from annotool.gui.page import Page
from annotool.gui.report import ReportView
from annotool.gui.theme import GAP
from annotool.gui.widgets import (
    STRETCH,
    Button,
    CheckBox,
    Choice,
    Dialog,
    Divider,
    ElidedText,
    EmptyState,
    MenuButton,
    Text,
    choose_file,
    choose_files,
    column,
    confirm,
    form,
    holding,
    row,
    scrolling,
)
from annotool.gui.widgets.buttons import add_action
from annotool.gui.widgets.readings import ReadingQuestion
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import Kind, kind_named
from annotool.kinds.cells import number_text
from annotool.kinds.measures import title_of
from annotool.kinds.scoring import TOKENIZERS, ScoreOptions
from annotool.model.errors import AnnotoolError, InputError
from annotool.model.gold_version import SPLITS
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.workflow import briefs
from annotool.workflow.briefs import Output, ScoreBrief
from annotool.workflow.project import Project
from annotool.workflow.remote import RemoteResult
from annotool.workflow.scoring.reference import ALL_SPLITS

_AUTOMATIC = "Automatic"
_SWITCHES = {
    "strict": "A span of tags has to open with B or S",
    "lowercase": "Ignore letter case",
    "stem": "Stem English words for ROUGE",
    "exponential_gain": "Exponential gain in nDCG",
}
_NUMBERS = {
    "threshold": "Threshold for scores",
    "beta": "Beta of F-beta",
    "slot_costs": "Cost of wrong type, boundaries, both",
    "relevance_level": "Lowest relevant grade",
}
_COLUMNS = {
    "item_column": "Item id",
    "system_column": "Column of outputs",
    "group": "Field that groups items",
}

_ALL_ITEMS = "All items"


def example(workspace: Workspace, result: RemoteResult[ScoreBrief], item: Item) -> QWidget:
    task, outputs = result.brief.task, result.call(briefs.outputs_for, item)
    best = outputs[0].values
    text = ItemView([task], workspace.media)
    # Spans are drawn on the text, which then need not be there once more.
    text.show_item(item, without_text=kind_named(task.kind).needs_text)
    parts = column(text, gap=GAP + 4)
    if best is not None:
        parts.addLayout(column(Text("Gold", "overline"), _view(task, item, *best), gap=2))
    for output in outputs:
        if output.values is None:
            view: QWidget = Text(output.alignment, wrap=True)
        else:
            view = _view(task, item, output.values[1], output.values[0])
        parts.addLayout(column(_heading(output), view, gap=2))
    if result.brief.is_gold_version and workspace.task is not None:
        answers = AnswerList(workspace)
        answers.show_item(item, workspace.task)
        parts.addLayout(column(Divider(), Text("Annotators' answers now", "overline"), answers))
    return scrolling(column(parts, STRETCH))


def _view(task: Task, item: Item, value: Value | None, beside: Value | None) -> QWidget:
    view = value_view_for(task)
    view.show_value(item, value, [] if beside is None else [beside])
    return view


def _heading(output: Output) -> QLayout:
    verdict = Text("differs", "danger") if output.differs else Text("same", "success")
    return row(Text(output.system, "overline"), verdict, STRETCH)


class SettingsDialog(Dialog):
    """`chosen` holds keyword arguments for `score`, once the dialog is accepted."""

    def __init__(self, parent: QWidget, task: Task, kind: Kind, present: Mapping[str, Any]) -> None:
        self.chosen: dict[str, Any] = {}
        self._readers: dict[str, Callable[[], Any]] = {}
        values = asdict(ScoreOptions()) | dict(present)
        choices = {
            "positive": ("Positive label", task.label_names),
            "tokenize": ("Tokens", TOKENIZERS),
        }
        fields: dict[str, QWidget] = {}
        switches = []
        for name in kind.scoring.settings:
            if name in _SWITCHES:
                switches.append(box := CheckBox(_SWITCHES[name], values[name]))
                self._readers[name] = box.isChecked
            elif name in _NUMBERS:
                fields[_NUMBERS[name]] = self._numbers(name, values[name])
            else:
                fields[choices[name][0]] = self._choice(name, *choices[name], values[name])
        for name, caption in _COLUMNS.items():
            fields[caption] = self._column(name, values.get(name))
        super().__init__(
            parent, "Scoring options", form(fields), *switches, action="Apply", on_accept=self._read
        )

    def _choice(self, name: str, caption: str, options: tuple[str, ...], value: Any) -> Choice:
        choice = Choice(caption, {_AUTOMATIC: None, **{option: option for option in options}})
        choice.value = value
        self._readers[name] = lambda: choice.value
        return choice

    def _column(self, name: str, value: Any) -> QLineEdit:
        line = QLineEdit(value, placeholderText=_AUTOMATIC)
        self._readers[name] = lambda: line.text().strip() or None
        return line

    def _numbers(self, name: str, value: Any) -> QLineEdit:
        several = isinstance(value, tuple | list)
        numbers = value if several else [] if value is None else [value]
        line = QLineEdit("; ".join(map(number_text, numbers)), placeholderText=_AUTOMATIC)

        def read() -> Any:
            try:
                typed = [float(n) for n in line.text().replace(",", ".").split(";") if n.strip()]
            except ValueError:
                raise InputError(
                    "not_a_number",
                    "{field}: {text!r} is not a number.",
                    field=_NUMBERS[name],
                    text=line.text(),
                ) from None
            return None if not typed else tuple(typed) if several else typed[0]

        self._readers[name] = read
        return line

    def _read(self) -> None:
        chosen = {
            name: value for name, read in self._readers.items() if (value := read()) is not None
        }
        ScoreOptions(**{name: chosen[name] for name in chosen.keys() - _COLUMNS.keys()})
        self.chosen = chosen


class ScorePage(Page):
    title = "Score"
    purpose = "How well systems match the gold standard, and where they go wrong."
    watches = Change.GOLD | Change.RUNS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # A gold file and systems' files, scored in place of the project's runs.
        self._files: list[Path] = []
        self._left_out: set[str] = set()
        self._settings: dict[str, Any] = {}
        # The answers to questions about how `_files` are read.
        self._reading: dict[str, Any] = {}
        self._versions: list[str] | None = None
        self._version = Choice("Gold version")
        self._split = Choice("Split", {_ALL_ITEMS: ALL_SPLITS, **{name: name for name in SPLITS}})
        self._rank_by = Choice("Rank by")
        # None until the user chooses, which leaves the choice to the scorer.
        self._chosen_split: str | None = None
        self._split.chosen.connect(self._remember_split)
        self._version.chosen.connect(self._forget_split)
        for choice in (self._version, self._split, self._rank_by):
            choice.chosen.connect(self.invalidate)
        self._systems = MenuButton("Systems", icon="trophy")
        self._in_project = holding(row(Text("Gold", "muted"), self._version, self._split))
        self._gold_file = Text(role="muted")
        self._subject = ElidedText(role="muted")
        self._ranking = holding(row(Text("Rank by", "muted"), self._rank_by))
        options = Button("Options…", self._choose_settings, icon="sliders-horizontal")
        self._add = Button("Add a system…", self._add_systems, icon="plus", role="primary")
        self.report = ReportView(workspace, self._example)
        self.report.loaded.connect(self._follow_result)
        self.report.failed.connect(self._ask)
        self.toolbar.addWidget(self._add)
        chosen = row(self._in_project, self._gold_file, self._ranking)
        self.body.addLayout(row(chosen, (self._subject, 1), self._systems, options))
        self.body.addWidget(self.report, 1)
        workspace.task_chosen.connect(self._start_over)

    def refresh(self) -> None:
        task = self._task_name
        versions, runs = self.operations.read(partial(_kept, task)) if task else ([], [])
        self._show_versions(versions)
        self._show_systems(runs)
        self._subject.setText("")
        self._ranking.setVisible(self._rank_by.count() > 0)
        chosen = [name for name in runs if name not in self._left_out]
        if self._files:
            options = self._options() | self._reading
            work = partial(briefs.score_files, files=self._files, **options)
            self.report.compute(work, brief=briefs.score_brief, items=briefs.scored_items)
        elif not versions:
            to_gold = Button("Go to Gold", lambda: self.workspace.go_to("gold"), role="primary")
            self._explain(
                "No gold version yet",
                "Freeze the gold standard first, so that every score can be traced to it.",
                to_gold,
            )
        elif not chosen:
            text = (
                "Add a system's output: a table with each item's id and its prediction, "
                "or the usual file for the task, such as CoNLL or a TREC run."
            )
            self._explain("No system to score", text, Button("Add a system…", self._add_systems))
        else:
            work = partial(Project.score, runs=chosen, **self._project_options())
            self.report.compute(work, brief=briefs.score_brief)

    @property
    def _task_name(self) -> str | None:
        return self.task.name if self.task else None

    def _options(self) -> dict[str, Any]:
        return {**self._settings, "rank_by": self._rank_by.value}

    def _project_options(self) -> dict[str, Any]:
        gold = {"gold_version": self._version.value, "split": self._chosen_split}
        return {**self._options(), **gold, "task": self._task_name}

    def _explain(self, title: str, text: str, button: Button) -> None:
        files = Button("Score files…", self._choose_files)
        self._ranking.hide()
        self.report.show_empty(EmptyState("target", title, text, button, files))

    def _show_versions(self, names: list[str]) -> None:
        """A version that was just frozen takes over from the one on show."""
        if names != self._versions:
            self._versions = names
            self._version.set_options(names)
            self._version.value = names[0] if names else None
            self._forget_split()
        self._in_project.setVisible(bool(names) and not self._files)
        self._gold_file.setText(f"Gold: {self._files[0].name}, in a file." if self._files else "")
        self._gold_file.setVisible(bool(self._files))
        self._add.setEnabled(bool(names or self._files))

    def _remember_split(self) -> None:
        self._chosen_split = self._split.value

    def _forget_split(self) -> None:
        """Whether a version has splits is known once it has been read."""
        self._chosen_split = None
        self._split.hide()

    def _show_systems(self, names: list[str]) -> None:
        menu = self._systems.menu()
        menu.clear()
        if self._files:
            self._systems.add("Back to the project's runs", self._start_over)
        elif names:
            for name in names:
                action = self._systems.add(name, partial(self._toggle, name))
                action.setCheckable(True)
                action.setChecked(name not in self._left_out)
            menu.addSeparator()
            removal = menu.addMenu("Remove")
            for name in names:
                add_action(removal, f"Remove {name}…", partial(self._remove, name))
        self._systems.add("Score files…", self._choose_files)

    def _follow_result(self, result: RemoteResult[ScoreBrief]) -> None:
        brief = result.brief
        self._rank_by.set_options({title_of(name): name for name in brief.measures})
        self._rank_by.value = brief.ranked_by
        self._ranking.show()
        # A lone system has no leaderboard to name it.
        self._subject.setText(result.title if len(brief.systems) == 1 else "")
        self._split.value = brief.split or ALL_SPLITS
        self._split.setVisible(brief.has_splits)

    def _example(self, item: Item) -> QWidget:
        assert isinstance(self.report.result, RemoteResult)
        return example(self.workspace, self.report.result, item)

    def _add_systems(self) -> None:
        if not (files := choose_files(self, "Systems' outputs")):
            return
        if self._files:
            self._files = [*self._files, *files]
            self.invalidate()
        else:
            self._add_runs(files, {})

    def _add_runs(self, files: list[Path], reading: dict[str, Any]) -> None:
        def ask(error: AnnotoolError) -> None:
            if not error.choices:
                raise error
            question = ReadingQuestion(error, lambda more: self._add_runs(files, reading | more))
            self.report.show_empty(question)

        work = partial(briefs.add_runs, files=files, **self._project_options() | reading)
        self.operations.write_in_worker("Scoring", work, Change.RUNS, failed=ask)

    def _ask(self, error: AnnotoolError) -> None:
        if error.choices and self._files:
            self.report.show_empty(ReadingQuestion(error, self._read_with))

    def _read_with(self, options: dict[str, Any]) -> None:
        self._reading |= options
        self.invalidate()

    def _choose_files(self) -> None:
        if gold := choose_file(self, "The gold standard"):
            systems = choose_files(self, "Systems' outputs")
            self._start_over()
            self._files = [gold, *systems]

    def _choose_settings(self) -> None:
        result = self.report.result
        task = result.brief.task if isinstance(result, RemoteResult) else self.task
        if task is not None:
            dialog = SettingsDialog(self, task, kind_named(task.kind), self._settings)
            if dialog.ask():
                self._settings, self._reading = dialog.chosen, {}
                self.invalidate()

    def _toggle(self, name: str) -> None:
        self._left_out ^= {name}
        self.invalidate()

    def _remove(self, name: str) -> None:
        task = self._task_name
        text = "Its outputs and scores leave the project. The file that they came from stays."
        if confirm(self, f"Remove the run {name}?", text, "Remove", danger=True):
            self.operations.write(lambda project: project.runs.remove(name, task=task), Change.RUNS)

    def _start_over(self) -> None:
        self._files, self._left_out, self._settings, self._versions = [], set(), {}, None
        self._reading = {}
        self._rank_by.set_options(())
        self.invalidate()


def _kept(task: str, project: Project) -> tuple[list[str], list[str]]:
    """The names of the task's gold versions, the latest first, and of its runs."""
    versions, runs = project.gold.versions(task=task).versions, project.runs.list(task).runs
    return [version.name for version in versions][::-1], list(dict.fromkeys(r.name for r in runs))
