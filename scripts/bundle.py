"""Build a self-contained app for the system that this runs on, and pack it as an archive in dist/.

The app needs no Python. It holds `annotool-app`, the window, and `annotool`, the command.
"""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, prepare

DIST = ROOT / "dist"


def build(python: Path) -> None:
    recipe = Path(__file__).with_name("annotool.spec")
    folders = ["--distpath", DIST, "--workpath", ROOT / "build" / "bundle"]
    words = [python, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *folders, recipe]
    subprocess.run(words, check=True, cwd=ROOT)


def pack() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = DIST / f"annotool-{system}-{platform.machine().lower()}"
    # Only tar keeps the links and the rights to execute that Linux and macOS need.
    kind = "zip" if system == "windows" else "gztar"
    folder = "annotool.app" if system == "macos" else "annotool"
    return shutil.make_archive(str(name), kind, DIST, folder)


if __name__ == "__main__":
    # Qt's libraries for a window are copied into the app, so they have to be installed here.
    build(prepare("bundle", window=True))
    print(pack())
