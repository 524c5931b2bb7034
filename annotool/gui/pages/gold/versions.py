"""The frozen versions of a task, and what can be done with one."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.formats.export.options import TRAINING_FORMATS
from annotool.gui.exporting import FormatFields
from annotool.gui.jobs import Runner
from annotool.gui.pages.gold.audit import AuditDialog
from annotool.gui.report import ReportView
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    CheckBox,
    Choice,
    Dialog,
    EmptyState,
    Text,
    column,
    confirm,
    form,
    holding,
    row,
    set_tip,
)
from annotool.gui.widgets.markdown import MarkdownView
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.gold import rule_in_words
from annotool.model.gold_version import SPLITS, VersionInfo
from annotool.model.messages import counted
from annotool.model.task import Task
from annotool.workflow.briefs import on_gold
from annotool.workflow.browsing import field_names
from annotool.workflow.gold import Gold
from annotool.workflow.gold.adjudication import Review
from annotool.workflow.gold.exporting import GoldExport
from annotool.workflow.gold.summary import GoldSummary

_SPLITS = ("80,10,10", "70,15,15", "60,20,20", "80,0,20")
# The dialog has said these before the freeze.
_SAID_BEFORE = (
    "unresolved_regions",
    "default_rule",
    "merge_conflicts",
    "unresolved",
    "pending",
    "stale_decisions",
    "rebuilt",
)

_ROWS_IN_SIGHT = 4


class FreezeDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, review: Review, edited: str | None
    ) -> None:
        """`edited` is the id of an item with an edit that is not saved."""
        super().__init__(parent, "Freeze a gold version", action="Freeze", width=520)
        self._workspace, self._task = workspace, review.task.name
        earlier = workspace.operations.read(lambda p: p.gold.versions(task=self._task)).versions
        taken = {info.name for info in earlier}
        self._name = QLineEdit(next(f"v{n}" for n in count(len(taken) + 1) if f"v{n}" not in taken))
        self._name.selectAll()
        inherited = earlier and earlier[-1].split
        shares = {text.replace(",", " / "): text for text in _SPLITS}
        self._split = Choice(
            "Train / dev / test", {"As in the last version" if inherited else "None": None} | shares
        )
        self._group = Choice("Keep together", {"Identical texts": None})
        self._resplit = CheckBox("Draw all parts afresh. Items may then move from train to test.")
        fields = {
            "Name": self._name,
            "Train / dev / test": self._split,
            "Keep together": self._group,
        }
        self.body.addWidget(Text(_contents(review), wrap=True))
        self.body.addWidget(Banner(_cautions(review, edited), "warning"))
        self.body.addLayout(form(fields))
        self.body.addWidget(self._resplit)
        self._resplit.setVisible(bool(inherited))
        self._group.setEnabled(bool(inherited))
        self._split.chosen.connect(lambda split: self._group.setEnabled(bool(split or inherited)))
        workspace.operations.read_later(Runner(self), field_names, self._offer_fields)
        self._name.setFocus()

    def accept(self) -> None:
        self._freeze("Checking", _only_plan, self._warn)

    def _freeze(
        self,
        title: str,
        go_ahead: Callable[[GoldSummary], bool] | None,
        done: Callable[[GoldSummary], None],
    ) -> None:
        work = partial(
            on_gold,
            Gold.freeze,
            name=self._name.text(),
            split=self._split.value,
            group=self._group.value if self._group.isEnabled() else None,
            resplit=self._resplit.isChecked(),
            go_ahead=go_ahead,
            task=self._task,
        )
        self._workspace.operations.write_in_worker(
            title,
            work,
            Change.NOTHING if go_ahead else Change.GOLD,
            done,
            lambda error: self.problem.say(str(error), "danger"),
        )

    def _warn(self, planned: GoldSummary) -> None:
        news = [notice.message for notice in planned.notices if notice.code not in _SAID_BEFORE]
        if not news or confirm(self, "Freeze anyway?", "\n\n".join(news), "Freeze"):
            self._freeze("Freezing", None, self._finish)

    def _offer_fields(self, names: list[str]) -> None:
        fields = {f"Identical texts, and the same {name}": name for name in names}
        self._group.set_options({"Identical texts": None} | fields)

    def _finish(self, frozen: GoldSummary) -> None:
        counts, name = frozen.counts, self._name.text().strip()
        summary = f"Froze {name}: {counts['gold']:,} gold, {counts['gray']:,} gray."
        super().accept()
        self._workspace.toast(summary)


def _only_plan(planned: GoldSummary) -> bool:
    return False


def _contents(review: Review) -> str:
    counts = review.counts
    gold = counts["gold"] + counts["partly"]
    gray = counts["gray"] + counts["unresolved"] + counts["pending"] - counts["partly"]
    return (
        f"{counted(gold, 'item')} will be gold and {gray:,} gray, under the "
        f"rule {rule_in_words(review.rule)}. A version never changes, whatever happens "
        "to the project."
    )


def _cautions(review: Review, edited: str | None) -> str:
    lines = {
        "unresolved": "Still undecided, and going on the gray list as unresolved: {}.",
        "conflicts": "Of those, edited in two copies: {}. You can settle that on the Team page.",
        "pending": "Waiting for assigned answers, and going on the gray list: {}.",
        "partly": "With open disputes, which become gray regions: {}.",
        "stale": "Decided before an answer changed: {}.",
    }
    counts = review.counts
    counts["unresolved"] -= counts["partly"]
    said = [line.format(counted(counts[n], "item")) for n, line in lines.items() if counts[n]]
    if edited is not None:
        said.append(f"Your edit of item {edited} is not saved, and will not be in this version.")
    return "\n".join(said)


class GoldExportDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, task: Task, info: VersionInfo
    ) -> None:
        super().__init__(parent, f"Export {info.name}", action="Export…", width=520)
        self._workspace, self._info = workspace, info
        self._fields = fields = FormatFields()
        self._part = Choice("Part", {"All": None} | {name: name for name in SPLITS})
        self._with_gray = CheckBox("Add the gray items, with a reason and no label")
        self._with_votes = CheckBox("Add how the votes fell")
        self._with_media = CheckBox("Bring the audio and pictures along")
        self._beside = CheckBox("Write the gray list and the data card beside it")
        parts = {"Part": self._part} if info.split else {}
        self.body.addLayout(form({**parts, "Format": fields.format}))
        boxes = fields.with_text, fields.drop_overlaps, self._with_gray, self._with_votes
        for widget in fields.purpose, *boxes, self._with_media, self._beside:
            self.body.addWidget(widget)
        self._with_media.setVisible(workspace.operations.read(lambda project: project.has_media))
        fields.offer([task], *TRAINING_FORMATS.values())
        fields.format.chosen.connect(self._follow)

    def accept(self) -> None:
        info, part = self._info, self._part.value
        name = "-".join(filter(None, [info.task, info.name, part]))
        if not (path := self._fields.choose_path(self, name)):
            return
        options: dict[str, Any] = self._fields.options() | {
            "split": part,
            "with_gray": self._with_gray.isChecked(),
            "with_votes": self._with_votes.isChecked(),
            "with_media": self._with_media.isChecked(),
        }
        if self._beside.isChecked():
            beside = {"gray_list": "gray.csv", "card": "card.md"}
            paths = {key: path.with_name(f"{path.stem}-{end}") for key, end in beside.items()}
            taken = " and ".join(entry.name for entry in paths.values() if entry.exists())
            if taken and not confirm(self, "Replace?", f"This replaces {taken}.", "Replace"):
                return
            options |= paths
        self._workspace.operations.write_in_worker(
            "Exporting",
            partial(
                on_gold,
                Gold.export,
                name=info.name,
                path=path,
                task=info.task,
                force=True,
                **options,
            ),
            Change.NOTHING,
            self._finish,
            lambda error: self.problem.say(str(error), "danger"),
        )

    def _follow(self) -> None:
        is_table = self._fields.chosen.is_table
        for box in self._with_gray, self._with_votes:
            box.setEnabled(is_table)
            box.setChecked(is_table and box.isChecked())

    def _finish(self, result: GoldExport) -> None:
        super().accept()
        self._workspace.announce(result.summary, result.notices)


class VersionsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._task: Task
        self._versions: Sequence[VersionInfo] = ()
        self._runner = Runner(self)
        self._table = DataTable("Versions")
        self._table.keep_in_sight(_ROWS_IN_SIGHT)
        self._table.row_chosen.connect(self._choose)
        self._other = Choice("Compare")
        self._other.chosen.connect(self._show_report)
        self.report = ReportView(workspace)
        card = Button("Data card", self._show_card, icon="file-text")
        audit = Button("Audit…", self._audit)
        set_tip(audit, "Measure this version's error on a random sample")
        buttons = row(
            self._other, STRETCH, audit, card, Button("Export…", self._export, icon="export")
        )
        self._content = holding(column(self._table, buttons, (self.report, 1)))
        self._empty = EmptyState(
            "snowflake",
            "No version yet",
            "Freeze the gold to export it, score against it and cite it. A version never changes.",
        )
        self.setLayout(column(self._content, self._empty))

    def show_versions(self, task: Task) -> None:
        found = self._workspace.operations.read(lambda p: p.gold.versions(task=task.name))
        self._task, unchanged = task, found.versions == self._versions
        self._content.setVisible(bool(found.versions))
        self._empty.setVisible(not found.versions)
        if not unchanged:
            self._versions, table = found.versions, found.table()
            self._table.show_rows(table.columns, table.rows)
            self._table.select_row(len(table.rows) - 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_report()

    @property
    def _chosen(self) -> VersionInfo:
        return self._versions[self._table.current_row or 0]

    def _choose(self) -> None:
        others = [info.name for info in reversed(self._versions) if info != self._chosen]
        self._other.set_options({"Contents": None} | {f"Changes from {n}": n for n in others})
        self._other.setVisible(bool(others))
        self._show_report()

    def _show_report(self) -> None:
        if not (self._versions and self.isVisible()):
            return
        name, task, other = self._chosen.name, self._chosen.task, self._other.value
        if other is None:
            self.report.compute(partial(on_gold, Gold.summary, version=name, task=task))
        else:
            self.report.compute(partial(on_gold, Gold.diff, old=other, new=name, task=task))

    def _show_card(self) -> None:
        info = self._chosen

        def show(markdown: str) -> None:
            view = MarkdownView()
            view.show_markdown(markdown)
            dialog = Dialog(self, info.name, (view, 1), action="Close", cancel=None)
            dialog.resize(self.window().size() * 0.8)
            dialog.ask()

        self._workspace.operations.read_later(
            self._runner, lambda project, _: project.gold.card(info.name, task=info.task), show
        )

    def _audit(self) -> None:
        AuditDialog(self._workspace, self, self._chosen).ask()
        self._show_report()

    def _export(self) -> None:
        GoldExportDialog(self._workspace, self, self._task, self._chosen).ask()
