"""Run the tests with the Windows build of Python, under wine, passing any arguments on to pytest.

It needs micromamba, uv, and Debian's wine, wine64 and binutils-mingw-w64-x86-64. The first run
sets up build/wine, which takes about five minutes.
"""

import hashlib
import os
import shutil
import subprocess
import sys

from environment import ROOT

FOLDER = ROOT / "build" / "wine"
WINDOWS_PYTHON = FOLDER / "python"
LINKER = "x86_64-w64-mingw32-ld"
# Later releases of Qt need a library that wine 8 lacks.
EXTRA_PACKAGES = ("PySide6-Essentials<6.10", "colorama", "tzdata")
ENVIRONMENT = os.environ | {
    "CONDA_OVERRIDE_WIN": "10",
    "QT_QPA_PLATFORM": "offscreen",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b",
    "WINEPATH": f"Z:{WINDOWS_PYTHON / 'Library' / 'bin'}",
    "WINEPREFIX": str(FOLDER / "prefix"),
    "PYTHONPATH": f"Z:{ROOT}",
}


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, cwd=FOLDER, env=ENVIRONMENT)


def install_python() -> None:
    conda = ("--yes", "--quiet", "--platform", "win-64", "--channel", "conda-forge")
    run("micromamba", "create", "--prefix", WINDOWS_PYTHON, *conda, "python=3.11")
    # It would hide Lib, since wine ignores letter case.
    shutil.rmtree(WINDOWS_PYTHON / "lib", ignore_errors=True)

    # polars and fastexcel draw random numbers from a library that wine 8 lacks.
    forward = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    (FOLDER / "random.def").write_text(forward)
    run(LINKER, "--shared", "-e", "0", "random.def", "-o", WINDOWS_PYTHON / "bcryptprimitives.dll")
    run("wine", "winecfg", "-v", "win10")


def install_packages() -> None:
    target = ("--target", WINDOWS_PYTHON / "Lib" / "site-packages")
    platform = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.11")
    wanted = ("--requirements", ROOT / "pyproject.toml", "--extra", "test", *EXTRA_PACKAGES)
    run("uv", "pip", "install", "--quiet", *target, *platform, *wanted)


def run_tests(arguments: list[str]) -> int:
    words = ["wine", str(WINDOWS_PYTHON / "python.exe"), "-m", "pytest", *arguments]
    # Under wine, Python does not start if its output goes straight to a file.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(words, cwd=ROOT, env=ENVIRONMENT, bufsize=0, **pipes) as tests:
        while output := tests.stdout.read(4096):
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return tests.returncode


if __name__ == "__main__":
    if missing := [tool for tool in ("wine", "micromamba", "uv", LINKER) if not shutil.which(tool)]:
        sys.exit(f"Install these first: {', '.join(missing)}.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = FOLDER / f"installed-{digest[:12]}"
    if not any(FOLDER.glob("installed-*")):
        shutil.rmtree(WINDOWS_PYTHON, ignore_errors=True)
        install_python()
    if not stamp.exists():
        install_packages()
        stamp.touch()
    sys.exit(run_tests(sys.argv[1:] or ["--numprocesses=2", "--quiet"]))
