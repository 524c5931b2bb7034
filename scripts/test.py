"""Run the tests, passing any arguments on to pytest. Installs what they need first."""

import subprocess
import sys

from environment import ROOT, prepare

if __name__ == "__main__":
    python = prepare("test", "lint", "postgres")
    arguments = sys.argv[1:] or ["--numprocesses=auto", "--maxprocesses=4", "--quiet"]
    sys.exit(subprocess.call([str(python), "-m", "pytest", *arguments], cwd=ROOT))
