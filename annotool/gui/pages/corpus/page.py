"""The statistics of the project's texts, or of files."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from annotool.gui.jobs import Runner
from annotool.gui.operations import Change
from annotool.gui.page import Page
from annotool.gui.pages.corpus.pairs import PairsView
from annotool.gui.report import ReportView, ResultDialog
from annotool.gui.widgets import (
    Button,
    Choice,
    Dialog,
    EmptyState,
    MenuButton,
    ProgressStrip,
    choose_files,
    form,
)
from annotool.gui.workspace import Workspace
from annotool.model.collocation import PairQuery
from annotool.model.progress import Progress
from annotool.reports.corpus import Collocations, CorpusResult
from annotool.reports.corpus.result import COLLOCATIONS
from annotool.workflow.corpus import Corpus, describe, load_corpus, model_perplexity
from annotool.workflow.corpus.model import LOG_BASES

if TYPE_CHECKING:
    from annotool.workflow.project import Project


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
