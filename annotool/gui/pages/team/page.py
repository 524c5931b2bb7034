"""The status of the work, with the steps that hand it out and get it back."""

from collections.abc import Callable
from pathlib import Path

from annotool.gui.operations import Change
from annotool.gui.page import Page
from annotool.gui.pages.team.assigning import assign_work
from annotool.gui.pages.team.merging import ConflictDialog, preview_merge
from annotool.gui.report import ReportView
from annotool.gui.widgets import (
    Banner,
    Button,
    Choice,
    Dialog,
    EmptyState,
    Text,
    choose_files,
    choose_folder,
    form,
)
from annotool.gui.workspace import Workspace
from annotool.model.conflict import Conflict
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.phrases import counted
from annotool.reports.team.status import StatusResult


class TeamPage(Page):
    title = "Team"
    purpose = "Hand the work out, follow it, and get it back."
    watches = Change.ITEMS | Change.ANSWERS | Change.TASKS | Change.TEAM
    per_task = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._conflicts: list[Conflict] = []
        self._outcome = Banner()
        self._conflict_banner = Banner("", "warning", Button("Settle…", self._settle))
        self._report = ReportView(workspace)
        self._report.loaded.connect(self._show_conflicts)
        self._pack_button = Button(
            "Pack…", self._pack, icon="package", tip="For work on another machine"
        )
        self._assign_button = Button("Assign…", self._assign, icon="users", role="primary")
        merge = Button("Merge…", self._merge, icon="git-merge", tip="Take packages back")
        for button in (self._pack_button, merge, self._assign_button):
            self.toolbar.addWidget(button)
        self.body.addWidget(self._outcome)
        self.body.addWidget(self._conflict_banner)
        self.body.addWidget(self._report, 1)

    def refresh(self) -> None:
        has_items, people = self.operations.read(lambda p: (len(p.items) > 0, p.annotators))
        self._assign_button.setEnabled(has_items)
        self._pack_button.setEnabled(has_items and bool(self.workspace.tasks))
        if not has_items:
            advice = "Import items, and then share them among your annotators here."
            self._explain("Nothing to hand out yet", advice, "Import…", self.workspace.import_files)
        elif not people:
            advice = (
                "Name your annotators, and share the items among them. Until you do, whoever "
                "opens Annotate gets every item."
            )
            self._explain("Who will label?", advice, "Assign…", self._assign)
        else:
            self._report.load(lambda project, progress: project.team.status(progress=progress))

    def _explain(self, title: str, advice: str, step: str, take_it: Callable[[], None]) -> None:
        button = Button(step, take_it, role="primary")
        self._report.show_empty(EmptyState("users", title, advice, button))

    def _show_conflicts(self, status: StatusResult) -> None:
        self._conflicts = list(status.conflicts)
        count = counted(len(self._conflicts), "answer was", "answers were")
        self._conflict_banner.say(
            f"{count} edited in two copies." if self._conflicts else "", "warning"
        )

    def _assign(self) -> None:
        assign_work(
            self.workspace,
            self,
            lambda result: self._say(result.summary, *(n.message for n in result.notices)),
        )

    def _pack(self) -> None:
        names = self.operations.read(lambda project: project.team.with_work())
        if not names:
            self._outcome.say("Assign items to your annotators first.", "warning")
            return
        whom = Choice("For", {"Everyone": names, **{name: [name] for name in names}})
        about = (
            "Each package holds one annotator's items, and nothing of others' answers or the gold."
        )
        dialog = Dialog(
            self,
            "Pack work",
            Text(about, "muted", wrap=True),
            form({"For": whom}),
            action="Choose a folder…",
        )
        if not dialog.ask():
            return
        chosen = whom.value
        if folder := choose_folder(self, "Where should the packages go?"):
            self._write_packages(chosen, folder)

    def _write_packages(self, names: list[str], folder: Path) -> None:
        self.operations.write_later(
            "Packing",
            lambda project, progress: project.team.pack_all(names, folder, progress=progress),
            Change.NOTHING,
            lambda packed: self._say(
                f"Wrote {counted(len(packed), 'package')} to {folder}.",
                "Each annotator opens theirs in annotool, and sends the same file back.",
            ),
        )

    def _merge(self) -> None:
        if paths := choose_files(self, "Packages to merge", {"Packages": f"*{PROJECT_SUFFIX}"}):
            preview_merge(self.workspace, self, paths, lambda result: self._say(result.summary))

    def _settle(self) -> None:
        ConflictDialog(self.workspace, self, self._conflicts).ask()

    def _say(self, *sentences: str) -> None:
        self._outcome.say(" ".join(sentences), "success")
