"""Run one command or show one page, and write down the peak memory of all its processes.

python cell.py SECONDS_OF_CPU WORD...
"""

import math
import os
import re
import resource
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# For the helpers in tests/. It comes last, as an installed release may be the one that is timed.
sys.path.append(str(Path(__file__).resolve().parents[3]))


def show_page(name: str, project: str) -> int:
    """From launch until each of the page's tabs has been filled. Gives the peak memory."""
    # Release 0.1 did this at the start of its command.
    getattr(import_module("annotool.cli.main"), "tune_process", lambda: None)()

    from PySide6.QtWidgets import QApplication

    from annotool import Project
    from annotool.gui import settings
    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow
    from tests.gui.driving import every_tab, settle
    from tests.gui.driving import words as words_in_sight

    # Qt hands over what a page raises, and would go on.
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    QApplication([])
    theme().apply()
    project = str(Path(project).resolve())
    settings.remember_for(project, "annotator", "w1")
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.show_project(Project.open(project), name)
    # The limit is on CPU time.
    list(every_tab(window, lambda: settle(most_seconds=math.inf)))
    if "The calculation stopped" in words_in_sight(window):
        sys.exit("The worker ended early.")
    # Closing the window ends its worker.
    kilobytes = peak_kilobytes()
    window.close()
    return kilobytes


def run_command(words: list[str]) -> int:
    """Gives the peak memory."""
    from annotool.cli.main import main

    sys.argv[1:] = words
    try:
        main()
    except SystemExit as end:
        if end.code:
            raise
    return peak_kilobytes()


def peak_kilobytes() -> int:
    """The peaks of this process and of its children added up, as if they came at one moment."""
    total, own = 0, str(os.getpid())
    for path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            status = dict(re.findall(r"^(\w+):\s*(\d+)", path.read_text(), re.MULTILINE))
            if own in (status["Pid"], status["PPid"]):
                # ru_maxrss would start from that of the parent.
                total += int(status.get("VmHWM", 0))
    return total


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]), resource.RLIM_INFINITY))
    # As the `annotool` command does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = sys.argv[2:]
    peak = show_page(*words[1:]) if words[0] == "page" else run_command(words)
    Path("peak").write_text(str(peak))
