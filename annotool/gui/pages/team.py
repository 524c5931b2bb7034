"""The Team page: progress, batches, questions, packages and their conflicts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from annotool.gui import corrections
from annotool.gui.assigning import assign_work
from annotool.gui.browsing import ItemDetail
from annotool.gui.editors import ItemView
from annotool.gui.item_actions import Group, ItemActions, message_field
from annotool.gui.jobs import Runner
from annotool.gui.logins import LoginsDialog
from annotool.gui.page import Page
from annotool.gui.planning import plan_next_batch
from annotool.gui.report import ReportView
from annotool.gui.theme import theme
from annotool.gui.widgets import (
    Banner,
    Button,
    Card,
    Choice,
    Dialog,
    EmptyState,
    MenuButton,
    Text,
    choose_files,
    choose_folder,
    column,
    form,
    row,
    set_role,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.answers import Conflict
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.messages import counted, shortened
from annotool.model.typed_text import evenly_spaced
from annotool.workflow.team import inbox
from annotool.workflow.team.packages import COLUMNS, MergeResult, conflict_row
from annotool.workflow.team.packing import PackageContents
from annotool.workflow.team.status import StatusResult


def preview_merge(
    workspace: Workspace,
    parent: QWidget,
    paths: Sequence[Path],
    done: Callable[[MergeResult], None],
) -> None:
    """Show what the files would bring, and merge them if the user agrees."""
    operations = workspace.operations

    def confirm(preview: MergeResult) -> None:
        view = ReportView(workspace)
        view.setMinimumHeight(theme().scaled(420))
        view.show_result(preview)
        dialog = Dialog(parent, "Merge packages", (view, 1), action="Merge", width=820)
        dialog.action_button.setEnabled(preview.has_news)
        if dialog.ask():
            operations.write_later(
                "Merging",
                lambda project, progress: project.team.merge(*paths, progress=progress),
                Change.ALL,
                done,
            )

    operations.write_later(
        "Reading packages",
        lambda project, progress: project.team.merge(*paths, preview=True, progress=progress),
        Change.NOTHING,
        confirm,
    )


class ConflictDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, conflicts: Sequence[Conflict]):
        self._operations = workspace.operations
        self._conflicts = list(conflicts)
        self._table = DataTable("Conflicts")
        self._table.setMinimumHeight(theme().scaled(220))
        self._item_text = Text(role="muted", wrap=True, selectable=True)
        about = Text(
            "Choose which answer counts. The other stays in the item's history.", wrap=True
        )
        super().__init__(
            parent,
            "Settle conflicts",
            about,
            (self._table, 1),
            self._item_text,
            action="Close",
            cancel=None,
            width=820,
        )
        self.buttons.insertWidget(0, Button("Keep what counts now", lambda: self._settle(False)))
        self.buttons.insertWidget(1, Button("Take the other copy's", lambda: self._settle(True)))
        self._table.row_chosen.connect(self._show_item)
        self._show_rows()

    def _show_rows(self) -> None:
        self._table.show_rows(COLUMNS, [*map(conflict_row, self._conflicts)])
        self._table.select_row(0)

    def _show_item(self, row: int) -> None:
        self._item_text.setText(shortened(evenly_spaced(self._conflicts[row].item.text or ""), 400))

    def _settle(self, take_rival: bool) -> None:
        if (row := self._table.current_row) is None:
            return
        conflict = self._conflicts[row]
        self._operations.write(
            lambda project: project.team.settle(conflict, take_rival=take_rival), Change.ANSWERS
        )
        del self._conflicts[row]
        if self._conflicts:
            self._show_rows()
        else:
            self.accept()


class InboxDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._operations = workspace.operations
        self._questions: Sequence[inbox.Question] = ()
        self._table = DataTable("Questions")
        self._detail = ItemDetail(workspace, workspace.task)
        self._asked = Text(wrap=True, selectable=True)
        self._message = message_field()
        self._send = Button("Reply", self._reply, role="primary")
        self._actions = ItemActions(workspace, self._chosen)
        about = (
            "A reply shows at the annotator's desk, or in their next package. An answer that they "
            "change afterwards counts for the gold, and not for agreement."
        )
        replying = column(
            (self._table, 1),
            self._asked,
            self._message,
            row((Text(about, "caption", wrap=True), 1), self._send),
        )
        both = row((replying, 3), (Card((self._detail, 1)), 2))
        super().__init__(parent, "Inbox", (both, 1), action="Close", cancel=None, width=900)
        self.action_button.setDefault(False)
        set_role(self.action_button, "")
        self.buttons.insertWidget(0, self._actions)
        self.resize(parent.window().size() * 0.85)
        self._runner = Runner(self)
        self._table.row_chosen.connect(self._show_question)
        self._message.textChanged.connect(self._allow_reply)
        self._load()

    @property
    def _question(self) -> inbox.Question | None:
        row = self._table.current_row
        return None if row is None else self._questions[row]

    def _chosen(self) -> list[Group]:
        question = self._question
        return [Group("This item", 1, lambda _: [question.item.id])] if question else []

    def _load(self) -> None:
        self._send.setEnabled(False)
        self._operations.read_later(
            self._runner, lambda project, _: project.team.inbox(replied=True), self._show
        )

    def _show(self, found: inbox.Inbox) -> None:
        self._questions = found.questions
        self._table.show_rows(inbox.COLUMNS, [q.row() for q in self._questions], stretch=2)
        self._asked.setText(
            "Nobody has asked anything. At the desk, “Ask” makes a note a question."
        )
        self._table.select_row(0)
        self._message.setEnabled(bool(self._questions))
        self._message.setFocus()

    def _show_question(self, row: int) -> None:
        question = self._questions[row]
        self._asked.setText(f"{question.annotator} asks: {shortened(question.text, 600)}")
        self._detail.show_item(question.item)
        self._allow_reply()

    def _allow_reply(self) -> None:
        self._send.setEnabled(bool(self._question and self._message.toPlainText().strip()))

    def _reply(self) -> None:
        question, text = self._question, self._message.toPlainText()
        assert question

        def clear(_: object) -> None:
            self._message.clear()
            self._load()

        self._operations.write_later(
            "Replying",
            lambda project, _: project.team.reply(
                question.item.id, text, annotator=question.annotator
            ),
            Change.TEAM,
            clear,
        )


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
        self._report.loaded.connect(self._follow_status)
        self._pack_button = Button(
            "Pack…", self._pack, icon="package", tip="For work on another machine"
        )
        self._assign_button = Button("Assign…", self._assign, icon="users", role="primary")
        self._plan_button = Button(
            "Plan the next batch…", self._plan, tip="The items most worth another answer"
        )
        merge = Button("Merge…", self._merge, icon="git-merge", tip="Take packages back")
        self._inbox = Button("Inbox", self._open_inbox, icon="tray", tip="Annotators' questions")
        self._take_back = MenuButton("Take back", icon="arrow-counter-clockwise")
        self._take_back.add("Unassign…", lambda: corrections.unassign(workspace, self))
        self._take_back.add("Exclude an annotator…", self._exclude)
        self._including = self._take_back.add("Include an annotator again…", self._include)
        handing_out = self._plan_button, self._assign_button
        for button in (self._inbox, self._take_back, self._pack_button, merge, *handing_out):
            self.toolbar.addWidget(button)
        if workspace.on_server:
            logins = Button("Logins…", self._open_logins, icon="user", tip="Let annotators connect")
            self.toolbar.insertWidget(self.toolbar.indexOf(self._pack_button), logins)
        self.body.addWidget(self._outcome)
        self.body.addWidget(self._conflict_banner)
        self.body.addWidget(self._report, 1)

    def refresh(self) -> None:
        has_items, people = self.operations.read(lambda p: (len(p.items) > 0, p.annotators))
        self._assign_button.setEnabled(has_items)
        self._take_back.setEnabled(bool(people))
        self._pack_button.setEnabled(has_items and bool(self.workspace.tasks))
        self._plan_button.setEnabled(has_items and bool(self.workspace.tasks))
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

    def _follow_status(self, status: StatusResult) -> None:
        self._inbox.setText(f"Inbox ({status.questions:,})" if status.questions else "Inbox")
        self._including.setEnabled(any(person.excluded for person in status.annotators))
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

    def _plan(self) -> None:
        plan_next_batch(self.workspace, self, lambda plan: self._say(plan.summary))

    def _pack(self) -> None:
        names = self.operations.read(lambda project: project.team.with_work())
        if not names:
            self._outcome.say("Assign items to your annotators first.", "warning")
            return
        self.operations.write_later(
            "Looking at the items",
            lambda project, _: project.team.preview_package(*names),
            Change.NOTHING,
            lambda contents: self._confirm_packing(names, contents),
        )

    def _confirm_packing(self, names: list[str], contents: PackageContents) -> None:
        whom = Choice("For", {"Everyone": names, **{name: [name] for name in names}})
        about = (
            "Each package holds one annotator's items, and nothing of others' answers or the gold. "
            "Here is a sample item, as it will be packed."
        )
        sample = column()
        for name, example in contents.rows:
            if name not in contents.media:
                sample.addWidget(Text(name, "caption"))
                sample.addWidget(Text(example, wrap=True, selectable=True))
        media = ItemView([], self.workspace.media)
        media.show_media(contents.media)
        sample.addWidget(media)
        dialog = Dialog(
            self,
            "Pack work",
            Text(about, "muted", wrap=True),
            Card(sample),
            Text(contents.caption, wrap=True),
            form({"For": whom}),
            action="Choose a folder…",
            width=640,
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
                "Each annotator opens theirs in annotool, and returns it with “Send my answers”. "
                "A new package offers to bring in what they have not sent from an earlier one.",
            ),
        )

    def _merge(self) -> None:
        if paths := choose_files(self, "Packages to merge", {"Packages": f"*{PROJECT_SUFFIX}"}):
            preview_merge(self.workspace, self, paths, lambda result: self._say(result.summary))

    def _exclude(self) -> None:
        names = self.operations.read(lambda project: project.team.active())
        if name := self._choose_annotator("Exclude an annotator", names, "Next"):
            corrections.exclude(self.workspace, self, name)

    def _include(self) -> None:
        names = self.operations.read(lambda project: list(project.corrections.excluded()))
        if name := self._choose_annotator("Let their answers count again", names, "Include"):
            corrections.include(self.workspace, name)

    def _choose_annotator(self, title: str, names: Sequence[str], action: str) -> str | None:
        who = Choice("Annotator", sorted(names, key=str.casefold))
        chosen = Dialog(self, title, form({"Annotator": who}), action=action).ask()
        return who.value if chosen and names else None

    def _open_logins(self) -> None:
        LoginsDialog(self.workspace, self).ask()

    def _open_inbox(self) -> None:
        InboxDialog(self.workspace, self).ask()

    def _settle(self) -> None:
        ConflictDialog(self.workspace, self, self._conflicts).ask()

    def _say(self, *sentences: str) -> None:
        self._outcome.say(" ".join(sentences), "success")
