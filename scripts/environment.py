"""The checkout's own Python environment, made on first use. Needs the standard library alone."""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from system_packages import install, missing_for_qt

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def prepare(*extras: str, window: bool = False) -> Path:
    """The Python of an environment that has annotool with these extras, and Qt's libraries."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("annotool needs Python {}.{} or later.".format(*OLDEST_PYTHON))
    install(missing_for_qt(window=window))
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamps = [FOLDER / f"installed-{extra}-{digest[:12]}" for extra in ("annotool", *extras)]
    if PYTHON.exists() and all(stamp.exists() for stamp in stamps):
        return PYTHON
    print(f"Installing into {FOLDER}. The first time, this takes a few minutes.", file=sys.stderr)
    if not (PYTHON.exists() and any(FOLDER.glob("installed-*"))):
        # Debian ships this part of the standard library apart.
        install([] if find_spec("ensurepip") else ["python3-venv"])
        _run(sys.executable, "-m", "venv", "--clear", FOLDER)
    wanted = f".[{','.join(extras)}]" if extras else "."
    _run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", wanted)
    for stamp in stamps:
        stamp.touch()
    return PYTHON


def _run(*words: object) -> None:
    # Standard input and output belong to the command that the user asked for.
    step = [str(word) for word in words]
    if subprocess.call(step, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"Set-up failed at: {' '.join(step)}")
