"""Run the tests with each dependency at the oldest version that pyproject.toml allows.

Any arguments go on to pytest. The environment is made in build/lower-bounds.
"""

import subprocess
import sys
import tomllib

from environment import FOLDER, PYTHON, ROOT

OLDEST = ROOT / "build" / "lower-bounds"
# The extras that users install. The others only serve the tests.
EXTRAS = ("postgres", "stem")


def oldest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = [name for extra in EXTRAS for name in project["optional-dependencies"][extra]]
    requirements = [*project["dependencies"], *optional]
    if unbounded := [name for name in requirements if ">=" not in name]:
        sys.exit(f"These have no lower bound: {', '.join(unbounded)}.")
    return [name.replace(">=", "==") for name in requirements]


if __name__ == "__main__":
    python = OLDEST / PYTHON.relative_to(FOLDER)
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", OLDEST], check=True)
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "-e", ".[test]", *oldest_versions()], check=True, cwd=ROOT)
    arguments = sys.argv[1:] or ["--numprocesses=auto", "--maxprocesses=4", "--quiet"]
    # Old libraries use what their newer dependencies have deprecated.
    warnings = ("-W", "ignore::DeprecationWarning")
    sys.exit(subprocess.call([python, "-m", "pytest", *warnings, *arguments], cwd=ROOT))
