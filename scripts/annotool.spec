# PyInstaller's recipe, which bundle.py runs.
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import annotool
from annotool.model.defaults import PROJECT_SUFFIX

package = Path(annotool.__file__).parent

icon = str(Path(CONF["workpath"], "annotool.png"))
drawing = QImageReader(str(package / "gui/theme/images/annotool.svg"))
drawing.setScaledSize(QSize(1024, 1024))
if not drawing.read().save(icon):
    sys.exit(f"The icon could not be drawn: {drawing.errorString()}")

analysis = Analysis(
    [str(package / "__main__.py")],
    pathex=[str(package.parent)],
    # These load by name, so that PyInstaller cannot see them.
    hiddenimports=[
        *collect_submodules("annotool", lambda name: ".migrations." not in name),
        "_cffi_backend",
        "isal.igzip_lib",
        "matplotlib.backends.backend_pdf",
        "matplotlib.backends.backend_svg",
        "qtawesome",
    ],
    datas=[
        *collect_data_files("annotool"),
        *collect_data_files("chardet"),
        *collect_data_files("qtawesome", includes=["fonts/phosphor*"]),
        # Alembic reads the migrations as files.
        (str(package / "storage/migrations"), "annotool/storage/migrations"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    # Libraries use these if they find them, and a developer's environment has them.
    excludes=["IPython", "mypy", "pandas", "pyarrow", "pytest", "tkinter", "torch", "transformers"],
)
modules = PYZ(analysis.pure)
programs = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("annotool-app", False), ("annotool", True))
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="annotool")

if sys.platform == "darwin":
    document = {
        "CFBundleTypeName": "annotool project",
        "CFBundleTypeExtensions": [PROJECT_SUFFIX.lstrip(".")],
        "CFBundleTypeRole": "Editor",
    }
    BUNDLE(
        folder,
        name="annotool.app",
        icon=icon,
        version=annotool.__version__,
        # PyInstaller would take the last program's console to mean an app without windows.
        info_plist={"CFBundleDocumentTypes": [document], "LSBackgroundOnly": False},
    )
