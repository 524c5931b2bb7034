"""Corpus statistics, with each pair of words in context."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSpinBox, QSplitter, QWidget

from annotool.gui.browsing import show_items
from annotool.gui.jobs import Runner
from annotool.gui.page import Page
from annotool.gui.report import ReportView, ResultDialog
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Choice,
    Dialog,
    ElidedText,
    EmptyState,
    MenuButton,
    ProgressStrip,
    SearchBox,
    choose_files,
    column,
    form,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.collocation import SORTS, WIDEST_WINDOW, PairQuery
from annotool.model.items import Items
from annotool.model.messages import counted
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.workflow.corpus import Corpus, describe, load_corpus, model_perplexity
from annotool.workflow.corpus.result import (
    COLLOCATIONS,
    Collocations,
    Context,
    CorpusResult,
    context_table,
)
from annotool.workflow.corpus.statistics import LOG_BASES

if TYPE_CHECKING:
    from annotool.workflow.project import Project


_PAIRS_SHOWN = 200
_LARGEST_COUNT = 1_000_000


class PairsView(QWidget):
    found = Signal(Collocations)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._corpus: Corpus | None = None
        self._items: Items | None = None
        self._pairs: Collocations | None = None
        self._contexts: Sequence[Context] = ()
        self._searcher, self._quoter = Runner(self), Runner(self)
        self._node, self._pattern = SearchBox("With the word"), SearchBox("Tags, as ADJ NOUN")
        self._sort = Choice("Sort by", {title: name for name, title in SORTS.items()})
        self._sort.value = PairQuery.sort
        self._window = QSpinBox(minimum=1, maximum=WIDEST_WINDOW)
        self._least = QSpinBox(maximum=_LARGEST_COUNT)
        self._least.setSpecialValueText("Auto")
        self._problem = Banner()
        self._caption, self._uses = ElidedText("", "caption"), ElidedText("", "strong")
        self._table, self._context_table = DataTable("Pairs"), DataTable("In context")
        self._table.row_chosen.connect(self._quote)
        self._context_table.cell_activated.connect(self._open_item)
        for signal in (
            *(self._node.searched, self._pattern.searched, self._sort.chosen),
            *(self._window.valueChanged, self._least.valueChanged),
        ):
            signal.connect(self._search)
        controls = row((self._node, 2), (self._pattern, 2), STRETCH)
        captioned = {"Sort by": self._sort, "Window": self._window, "Least count": self._least}
        for caption, field in captioned.items():
            controls.addLayout(form({caption: field}))
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(holding(column(self._caption, (self._table, 1), gap=4)))
        halves.addWidget(holding(column(self._uses, (self._context_table, 1), gap=4)))
        halves.setSizes([5400, 4600])
        self.setLayout(column(controls, self._problem, (halves, 1)))

    def show_corpus(self, corpus: Corpus, items: Items | None) -> None:
        """`items` is None where they are the project's."""
        self._corpus, self._items = corpus, items
        self._pattern.setVisible(corpus.tags is not None)
        self._search()

    def _search(self) -> None:
        if (corpus := self._corpus) is None:
            return
        typed = self._pattern.text().split(",") if corpus.tags is not None else []
        query = PairQuery(
            self._sort.value,
            _PAIRS_SHOWN,
            self._least.value() or None,
            self._window.value(),
            self._node.text().strip() or None,
            tuple(pattern for part in typed if (pattern := part.strip())),
        )
        self._searcher.start(
            lambda _: corpus.collocations(query),
            self._show_pairs,
            lambda error: self._problem.say(str(error), "warning"),
        )

    def _show_pairs(self, pairs: Collocations) -> None:
        self._pairs = pairs
        table = pairs.table()
        self._problem.hide()
        self._caption.setText(table.caption)
        self._table.show_rows(table.columns, table.rows, table.decimals)
        self._quoter.drop()
        self._show_contexts("", ())
        self._table.select_row(0)
        self.found.emit(pairs)

    def _quote(self, row: int) -> None:
        corpus, pairs = self._corpus, self._pairs
        assert corpus is not None and pairs is not None
        pair = pairs.pairs[row]

        def show(contexts: Sequence[Context]) -> None:
            first = f"the first {len(contexts):,} of " if len(contexts) < pair.count else ""
            uses = counted(pair.count, "use")
            self._show_contexts(f"“{' '.join(pair.words)}” in context: {first}{uses}", contexts)

        self._quoter.start(lambda _: corpus.contexts(pairs.query, *pair.words), show)

    def _show_contexts(self, title: str, contexts: Sequence[Context]) -> None:
        self._contexts = contexts
        table = context_table((), contexts)
        self._uses.setText(title)
        self._context_table.show_rows(table.columns, table.rows, stretch=3)

    def _open_item(self, row: int) -> None:
        use = self._contexts[row]
        item = Selection(f"Item {use.item}", lambda: np.array([use.index]))
        show_items(self._workspace, self, item, items=self._items)


class CorpusPage(Page):
    title = "Corpus"
    purpose = "What the texts are made of, and which words go with each label or with dispute."
    watches = Change.ITEMS | Change.ANSWERS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # Described in place of the project's texts.
        self._files: list[Path] = []
        self._runner = Runner(self)
        self._runner.cancelled.connect(lambda: self._explain("Stopped", ""))
        self._pairs = PairsView(workspace)
        self._pairs.found.connect(self._follow_pairs)
        self._report = ReportView(workspace)
        self._report.add_tab(COLLOCATIONS, self._pairs)
        source = MenuButton("Texts", icon="folder-open")
        source.add("The project's items", lambda: self._describe([]))
        source.add("Files…", self._choose_files)
        source.add("A language model's log-probabilities…", self._score_model)
        self.toolbar.addWidget(source)
        self.body.addWidget(ProgressStrip(self._runner))
        self.body.addWidget(self._report, 1)

    def refresh(self) -> None:
        files, task = self._files, self.task and self.task.name

        def work(project: Project, progress: Progress) -> tuple[Corpus, CorpusResult]:
            if files:
                corpus = load_corpus(*files, progress=progress)
            else:
                corpus = load_corpus(project, task=task, progress=progress)
            return corpus, describe(corpus, PairQuery(), progress)

        self.operations.read_later(
            self._runner,
            work,
            lambda both: self._show(*both),
            lambda error: self._explain("Nothing to count yet", str(error)),
        )

    def _show(self, corpus: Corpus, result: CorpusResult) -> None:
        self._report.items = corpus.items if self._files else None
        self._report.show_result(result)
        self._pairs.show_corpus(corpus, self._report.items)

    def _explain(self, title: str, text: str) -> None:
        buttons = Button("Try again", self.refresh), Button("Open files…", self._choose_files)
        self._report.show_empty(EmptyState("text-aa", title, text, *buttons))

    def _follow_pairs(self, pairs: Collocations) -> None:
        """So that a saved report has the pairs that are on show."""
        if isinstance(self._report.result, CorpusResult):
            self._report.result = replace(self._report.result, pairs=pairs)

    def _choose_files(self) -> None:
        if files := choose_files(self, "Texts to describe"):
            self._describe(files)

    def _describe(self, files: list[Path]) -> None:
        self._files = files
        self.refresh()

    def _score_model(self) -> None:
        files = choose_files(self, "Token log-probabilities")
        base = Choice("Base of the logarithms", LOG_BASES.keys())
        if files and Dialog(self, "Perplexity", form({base.accessibleName(): base})).ask():
            log_base = base.value
            self.operations.write_later(
                "Reading",
                lambda project, _: model_perplexity(*files, log_base=log_base),
                Change.NOTHING,
                lambda result: ResultDialog(self.workspace, self, result).ask(),
            )
