"""Corpus statistics, with each pair of words in context."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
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
    SearchBox,
    choose_files,
    column,
    form,
    holding,
    row,
)
from annotool.gui.widgets.readings import ReadingQuestion
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.collocation import SORTS, WIDEST_WINDOW, Collocations, Context, PairQuery
from annotool.model.errors import AnnotoolError
from annotool.model.messages import counted
from annotool.model.selection import Selection
from annotool.workflow import briefs
from annotool.workflow.corpus import model_perplexity
from annotool.workflow.corpus.result import (
    COLLOCATIONS,
    collocations_table,
    context_table,
)
from annotool.workflow.corpus.statistics import LOG_BASES
from annotool.workflow.remote import RemoteResult

_PAIRS_SHOWN = 200
_LARGEST_COUNT = 1_000_000


class PairsView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._corpus: RemoteResult[bool] | None = None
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
        captioned = {"Sort by": self._sort, "Window": self._window, "Minimum count": self._least}
        for caption, field in captioned.items():
            controls.addLayout(form({caption: field}))
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(holding(column(self._caption, (self._table, 1), gap=4)))
        halves.addWidget(holding(column(self._uses, (self._context_table, 1), gap=4)))
        halves.setSizes([5400, 4600])
        self.setLayout(column(controls, self._problem, (halves, 1)))

    def show_corpus(self, corpus: RemoteResult[bool]) -> None:
        """Its `brief` says whether the texts are tagged."""
        self._corpus = corpus
        self._pattern.setVisible(corpus.brief)
        self._search()

    def stop(self) -> None:
        self._searcher.drop()
        self._quoter.drop()

    def _search(self) -> None:
        if (corpus := self._corpus) is None:
            return
        typed = self._pattern.text().split(",") if corpus.brief else []
        query = PairQuery(
            self._sort.value,
            _PAIRS_SHOWN,
            self._least.value() or None,
            self._window.value(),
            self._node.text().strip() or None,
            tuple(pattern for part in typed if (pattern := part.strip())),
        )
        self._searcher.start(
            lambda _: corpus.call(briefs.collocations, query),
            self._show_pairs,
            lambda error: self._problem.say(str(error), "warning"),
        )

    def _show_pairs(self, pairs: Collocations) -> None:
        self._pairs = pairs
        table = collocations_table(pairs)
        self._problem.hide()
        self._caption.setText(table.caption)
        self._table.show_rows(table.columns, table.rows, table.decimals)
        self._quoter.drop()
        self._show_contexts("", ())
        self._table.select_row(0)
        if self._corpus:
            # A saved report has the pairs that are on show.
            self._corpus.changes = {"pairs": pairs}

    def _quote(self, row: int) -> None:
        corpus, pairs = self._corpus, self._pairs
        assert corpus is not None and pairs is not None
        pair = pairs.pairs[row]

        def show(contexts: Sequence[Context]) -> None:
            first = f"the first {len(contexts):,} of " if len(contexts) < pair.count else ""
            uses = counted(pair.count, "use")
            self._show_contexts(f"“{' '.join(pair.words)}” in context: {first}{uses}", contexts)

        self._quoter.start(lambda _: corpus.call(briefs.contexts, pairs.query, pair.words), show)

    def _show_contexts(self, title: str, contexts: Sequence[Context]) -> None:
        self._contexts = contexts
        table = context_table((), contexts)
        self._uses.setText(title)
        self._context_table.show_rows(table.columns, table.rows, stretch=3)

    def _open_item(self, row: int) -> None:
        use = self._contexts[row]
        item = Selection(f"Item {use.item}", np.array([use.index]))
        show_items(self._workspace, self, item, items=self._corpus.items if self._corpus else None)


class CorpusPage(Page):
    title = "Corpus"
    purpose = "What the texts are made of, and which words go with each label or with dispute."
    watches = Change.ITEMS | Change.ANSWERS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # Described in place of the project's texts.
        self._files: list[Path] = []
        self._reading: dict[str, Any] = {}
        self._pairs = PairsView(workspace)
        self._report = ReportView(workspace)
        self._report.loaded.connect(self._pairs.show_corpus)
        self._report.failed.connect(self._explain)
        self._report.add_tab(COLLOCATIONS, self._pairs)
        source = MenuButton("Texts", icon="folder-open")
        source.add("The project's items", lambda: self._describe([]))
        source.add("Files…", self._choose_files)
        source.add("A language model's log-probabilities…", self._score_model)
        self.toolbar.addWidget(source)
        self.body.addWidget(self._report, 1)

    def refresh(self) -> None:
        self._pairs.stop()
        task = self.task.name if self.task else None
        work = partial(briefs.describe_corpus, files=self._files, task=task, **self._reading)
        items = briefs.corpus_items if self._files else None
        self._report.compute(work, brief=briefs.is_tagged, items=items)

    def _explain(self, error: AnnotoolError) -> None:
        if error.choices and self._files:
            question = ReadingQuestion(
                error, lambda more: self._describe(self._files, self._reading | more)
            )
            self._report.show_empty(question)
            return
        buttons = Button("Try again", self.refresh), Button("Open files…", self._choose_files)
        self._report.show_empty(EmptyState("text-aa", "Nothing to count yet", str(error), *buttons))

    def _choose_files(self) -> None:
        if files := choose_files(self, "Texts to describe"):
            self._describe(files)

    def _describe(self, files: list[Path], reading: dict[str, Any] | None = None) -> None:
        self._files, self._reading = files, reading or {}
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
