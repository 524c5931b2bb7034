"""The system's file dialogs, which open where the last one left off.

`kinds` maps a caption to its patterns, as in {"Tables": "*.csv *.xlsx"}.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from annotool.gui.settings import recall, remember
from annotool.gui.widgets.dialogs import confirm
from annotool.model.defaults import PROJECT_SUFFIX

FileTypes = Mapping[str, str]

PROJECT_FILES = {"annotool projects": f"*{PROJECT_SUFFIX}"}

# What one system or another refuses in a file's name.
_UNFIT = re.compile(r'[\\/:*?"<>|\0-\x1f]+')


def start_in(folder: Path) -> None:
    """Where the next file dialog opens."""
    remember("folder", str(folder.absolute()))


def choose_file(parent: QWidget, title: str, types: FileTypes | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _folder(), _filters(types, or_any=True))
    return _chosen(name)


def choose_files(parent: QWidget, title: str, types: FileTypes | None = None) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _folder(), _filters(types, or_any=True))
    return [path for name in names if (path := _chosen(name))]


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, _folder()))


def choose_save_file(
    parent: QWidget, title: str, name: str, types: FileTypes | None = None
) -> Path | None:
    """A path that is free, or that the user agreed to replace: write it with `force`."""
    start = str(Path(_folder(), _UNFIT.sub("-", name)))
    typed, chosen = QFileDialog.getSaveFileName(parent, title, start, _filters(types, or_any=False))
    path = _chosen(typed)
    if path is None or not types or any(map(path.match, " ".join(types.values()).split())):
        return path
    # The dialog asked about the name as it was typed, not about this one.
    pattern = (chosen or _filters(types, or_any=False)).partition("(*")[2].split(")")[0].split()[0]
    path = path.with_name(path.name + pattern)
    text = f"{path} already exists."
    if path.exists() and not confirm(parent, "Replace the file?", text, "Replace", danger=True):
        return None
    return path


def _filters(types: FileTypes | None, *, or_any: bool) -> str:
    offered = {**(types or {}), **({"All files": "*"} if or_any else {})}
    return ";;".join(f"{caption} ({patterns})" for caption, patterns in offered.items())


def _folder() -> str:
    return str(recall("folder", Path.home()))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    start_in(Path(name).parent)
    return Path(name)
