"""What makes a double-clicked project or package open in the bundled app.

macOS learns the file type from the bundle itself, and sends the file as an event. Windows and Linux
are told for the current user at each start, since the app's folder may have moved.
"""

import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from annotool.gui.theme import APP_ICON
from annotool.model.defaults import PROJECT_SUFFIX

_MEDIA_TYPE = "application/x-annotool"
_MEDIA_TYPE_FILE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{_MEDIA_TYPE}">
    <comment>annotool project</comment>
    <glob pattern="*{PROJECT_SUFFIX}"/>
  </mime-type>
</mime-info>
"""
_MENU_ENTRY = """[Desktop Entry]
Type=Application
Name=annotool
Comment=From raw texts to a gold standard you can defend
Exec="{program}" open %f
Icon={icon}
Categories=Science;
MimeType={media_type};
StartupWMClass=annotool
"""


class Application(QApplication):
    file_opened = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(event.file())
        return super().event(event)


def register_file_type(program: Path) -> None:
    """Offer `program` for projects. Where the system forbids it, File > Open still works."""
    with suppress(OSError):
        if sys.platform == "win32":
            import winreg

            classes = {
                PROJECT_SUFFIX: "annotool.project",
                "annotool.project": "annotool project",
                r"annotool.project\DefaultIcon": f'"{program}",0',
                r"annotool.project\shell\open\command": f'"{program}" open "%1"',
            }
            for key, value in classes.items():
                path = rf"Software\Classes\{key}"
                winreg.SetValue(winreg.HKEY_CURRENT_USER, path, winreg.REG_SZ, value)
        elif sys.platform == "linux":
            _register_on_linux(program)


def _register_on_linux(program: Path) -> None:
    share = user_data_path()
    # A quoted argument is escaped twice: as an argument, and as a value of the file.
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(program)).replace("\\", "\\\\").replace("%", "%%")
    entry = _MENU_ENTRY.format(program=quoted, icon=APP_ICON, media_type=_MEDIA_TYPE)
    for tool, folder, name, text in (
        ("update-mime-database", "mime", "packages/annotool.xml", _MEDIA_TYPE_FILE),
        ("update-desktop-database", "applications", "annotool.desktop", entry),
    ):
        path = share / folder / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if shutil.which(tool):
            subprocess.run([tool, share / folder], capture_output=True, check=False)
