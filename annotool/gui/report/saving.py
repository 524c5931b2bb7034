"""The menus that copy and save a result, or one block of it."""

import glob
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from annotool.gui.widgets import add_action, choose_save_file, confirm, toast
from annotool.gui.widgets.progress import wait_for
from annotool.model.messages import listed
from annotool.model.progress import Progress
from annotool.reports.blocks import Chart, Matrix, Table
from annotool.reports.result import Result
from annotool.reports.tables import table_text
from annotool.workflow import saving
from annotool.workflow.remote import RemoteResult

Shown = Result | RemoteResult[Any]

_NAMES = {"html": "HTML", "md": "Markdown", "tex": "LaTeX"}
_MAX_NAME_LENGTH = 60


def copy_text(widget: QWidget, text: str) -> None:
    QApplication.clipboard().setText(text)
    toast(widget, "Copied")


def fill_block_menu(menu: QMenu, owner: QWidget, block: Table | Matrix | Chart) -> None:
    def copy(table: Table | Matrix, format: str) -> None:
        wait_for(owner, "Copying", lambda _: table_text(table, format), partial(copy_text, owner))

    def save(format: str) -> None:
        if path := _choose(owner, block.title, format):
            wait_for(
                owner,
                "Saving",
                lambda _: saving.save_block(block, path, force=True),
                lambda _: toast(owner, f"Saved {path}"),
            )

    if not isinstance(block, Chart):
        for format in saving.TABLE_FORMATS:
            add_action(menu, f"Copy as {_name(format)}", partial(copy, block, format))
        menu.addSeparator()
    for format in saving.formats_for(block):
        add_action(menu, f"Save as {_name(format)}…", partial(save, format))


def fill_result_menu(menu: QMenu, owner: QWidget, shown: Callable[[], Shown | None]) -> None:
    for what, formats, save in (
        ("Report", saving.REPORT_FORMATS[:1], saving.save_report),
        ("Tables", saving.TABLE_FORMATS, saving.save_tables),
        ("Charts", saving.CHART_FORMATS, saving.save_charts),
    ):
        for format in formats:
            on_click = partial(_save_result, owner, shown, format, save)
            add_action(menu, f"{what} as {_name(format)}…", on_click)
        menu.addSeparator()


def _save_result(
    owner: QWidget, shown: Callable[[], Shown | None], format: str, save: Callable[..., list[Path]]
) -> None:
    result = shown()
    if result is None or not (path := _choose(owner, result.title, format)):
        return
    # A file for each table or chart takes names that the file dialog did not ask about.
    taken = [file.name for file in path.parent.glob(f"{glob.escape(path.stem)}.*{path.suffix}")]
    question = f"{path.parent} already holds {listed(taken, most=3)}."
    if taken and not confirm(owner, "Replace the files?", question, "Replace", danger=True):
        return

    def announce(paths: list[Path]) -> None:
        saved = paths[0] if len(paths) == 1 else f"{len(paths)} files in {path.parent}"
        toast(owner, f"Saved {saved}" if paths else "This result has none to save")

    def write(_: Progress) -> list[Path]:
        if isinstance(result, RemoteResult):
            return result.call(partial(save, force=True), path.absolute())
        return save(result, path, force=True)

    wait_for(owner, "Saving", write, announce)


def _choose(owner: QWidget, title: str, format: str) -> Path | None:
    name = f"{title[:_MAX_NAME_LENGTH].strip() or 'result'}.{format}"
    return choose_save_file(owner, f"Save as {_name(format)}", name, {_name(format): f"*.{format}"})


def _name(format: str) -> str:
    return _NAMES.get(format, format.upper())
