"""The Items page: every item, with search and filters, and each one's answers and history."""

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from annotool.gui.browsing import ItemBrowser
from annotool.gui.jobs import Runner
from annotool.gui.page import Page
from annotool.gui.widgets import (
    Banner,
    Button,
    Choice,
    EmptyState,
    ProgressStrip,
    SearchBox,
    Text,
    holding,
    row,
)
from annotool.gui.workspace import Change, Workspace
from annotool.model.arrays import IntArray
from annotool.model.messages import counted
from annotool.workflow.browsing import ItemFilter, ItemFinder, Show, counts


class ItemsPage(Page):
    title = "Items"
    purpose = "The texts to label, and the answers so far."
    watches = Change.ITEMS | Change.ANSWERS | Change.TEAM

    _finder: ItemFinder

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._total = self._retired = 0
        self._runner = Runner(self)
        self._export = Button("Export…", workspace.export, icon="export")
        self.toolbar.addWidget(self._export)
        self.toolbar.addWidget(Button("Import…", workspace.import_files, icon="plus"))

        self._search = SearchBox("Search ids, texts and fields")
        self._search.searched.connect(self._find)
        QShortcut(QKeySequence.StandardKey.Find, self, self._search.setFocus)
        self._show = Choice("Show", {show.value: show for show in Show})
        self._annotator = Choice("Annotator")
        self._label = Choice("Label")
        self._choices = (self._show, self._annotator, self._label)
        for choice in self._choices:
            choice.chosen.connect(self._find)
        self._filters = holding(row((self._search, 1), *self._choices))
        self._count = Text(role="caption")

        set_up = Button("Set up a task…", workspace.add_task, role="primary")
        self._next_step = Banner("", "info", set_up)
        self.browser = ItemBrowser(workspace)
        self._no_items = EmptyState(
            "tray",
            "Bring in your texts",
            "Drop files here, or import them: texts to label, labels that you already have, or "
            "another tool's export.",
            Button("Import files…", workspace.import_files, role="primary"),
        )
        self._no_match = EmptyState(
            "magnifying-glass", "No item matches", "", Button("Show all items", self._show_all)
        )
        self._stack = QStackedWidget()
        for view in (self.browser, self._no_items, self._no_match):
            self._stack.addWidget(view)
        progress = ProgressStrip(self._runner, cancellable=False)
        self.body.addWidget(self._next_step)
        self.body.addWidget(self._filters)
        self.body.addWidget(self._stack, 1)
        self.body.addLayout(row((self._count, 1), progress, self.browser.item_actions))

    def refresh(self) -> None:
        task, read = self.task, self.operations.read
        self._finder = read(lambda project: ItemFinder(project, task.name if task else None))
        self._total, self._retired = read(counts)
        annotators = sorted(read(lambda project: project.annotators), key=str.casefold)
        labels = task.label_names if task else ()
        self._annotator.set_options({"Any annotator": None} | {name: name for name in annotators})
        self._label.set_options({"Any label": None} | {name: name for name in labels})
        for choice in self._choices:
            choice.setVisible(task is not None and choice.count() > 1)
        self._show.setVisible(task is not None or self._retired > 0)
        self._filters.setVisible(self._total + self._retired > 0)
        self._export.setEnabled(self._total > 0)
        needs_task = self._total > 0 and task is None
        self._next_step.say("Next, say what to ask about these items." if needs_task else "")
        self._find()

    def _find(self) -> None:
        finder, words = self._finder, self._search.text()
        narrowing = [choice.value for choice in self._choices] if self.task else []
        if self._show.value is Show.RETIRED:
            narrowing = narrowing or [Show.RETIRED]
        wanted = ItemFilter(words, *narrowing)
        self._runner.start(lambda progress: finder.find(wanted, progress), self._show_found)

    def _show_found(self, indexes: IntArray) -> None:
        self.browser.show_indexes(indexes)
        nothing = self._no_match if self._total + self._retired else self._no_items
        self._stack.setCurrentWidget(self.browser if len(indexes) else nothing)
        retired = self._show.value is Show.RETIRED
        self.browser.item_actions.on_retired = retired
        total, noun = (self._retired, "retired item") if retired else (self._total, "item")
        share = "" if len(indexes) == total else f"{len(indexes):,} of "
        self._count.setText(share + counted(total, noun) if total else "")

    def _show_all(self) -> None:
        self._search.clear()
        for choice in self._choices:
            choice.setCurrentIndex(0)
        self._find()
