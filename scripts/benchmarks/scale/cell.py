"""Run one command or show one page, and write down the process's peak memory.

python cell.py SECONDS_OF_CPU WORD...
"""

import os
import re
import resource
import sys
import time
from pathlib import Path


def show_page(name: str, project: str) -> None:
    """From launch until the page's first tab is filled."""
    from PySide6.QtWidgets import QApplication

    from annotool import Project
    from annotool.gui import jobs, settings
    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow

    # Qt hands over what a page raises, and would go on.
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    application = QApplication([])
    theme().apply()
    project = str(Path(project).resolve())
    settings.remember(f"project {project}", {"annotator": "w1"})
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.show_project(Project.open(project), name)
    quiet_turns = 0
    while quiet_turns < 5:
        time.sleep(0.01)
        application.processEvents()
        quiet_turns = quiet_turns + 1 if jobs.idle() else 0
    window.close()


def run(words: list[str]) -> None:
    if words[0] == "page":
        show_page(*words[1:])
        return
    from annotool.cli.main import main

    sys.argv[1:] = words
    try:
        main()
    except SystemExit as end:
        if end.code:
            raise


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]), resource.RLIM_INFINITY))
    run(sys.argv[2:])
    # The process's own high-water mark: ru_maxrss would start from that of its parent.
    Path("peak").write_text(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
