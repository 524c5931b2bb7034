"""A search for pairs of words, above the uses of the chosen pair."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSpinBox, QSplitter, QWidget

from annotool.gui.browsing import show_items
from annotool.gui.jobs import Runner
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Choice,
    ElidedText,
    SearchBox,
    column,
    form,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Workspace
from annotool.model.collocation import SORTS, WIDEST_WINDOW, PairQuery
from annotool.model.items import Items
from annotool.model.phrases import counted
from annotool.model.selection import Selection
from annotool.reports.corpus import Collocations, Context
from annotool.reports.corpus.collocations import context_table
from annotool.workflow.corpus import Corpus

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
