import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "kill_trials.py"


def test_a_kill_during_each_activity_loses_nothing_that_was_acknowledged():
    trials = subprocess.run([sys.executable, SCRIPT, "4"], capture_output=True, text=True)
    assert trials.returncode == 0, trials.stderr
    assert trials.stdout.startswith("4 kills")
