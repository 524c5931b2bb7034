import json
import subprocess
import sys
from pathlib import Path

from tests.scores import frozen_study

EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"
GOLD, SYSTEM = EXAMPLES / "gold.csv", EXAMPLES / "system.csv"


def test_two_tables_need_no_option(command):
    printed = command("score", GOLD, SYSTEM).stdout
    assert "Accuracy         0.800 [" in printed
    assert "Confusion matrix" in printed


def test_json_is_the_same_for_the_same_seed(command):
    first, second, other = (
        command("score", GOLD, SYSTEM, "--json", "--seed", n).stdout for n in (1, 1, 2)
    )
    assert first == second != other
    content = json.loads(first)
    assert content["systems"][0]["name"] == "system"
    assert content["systems"][0]["measures"]["accuracy"].keys() == {"value", "low", "high", "n"}
    assert {"notices", "signature"} <= content.keys()


def test_the_report_has_the_curves_and_the_errors(command, tmp_path):
    report = tmp_path / "report.html"
    command("score", GOLD, SYSTEM, EXAMPLES / "scoring" / "probabilities.csv", "--report", report)
    page = report.read_text("utf-8")
    for title in (
        "Leaderboard",
        "ROC curves",
        "Accuracy by channel",
        "I cannot remove my saved card.",
    ):
        assert title in page


def test_an_unknown_measure_is_refused_with_the_choices(command):
    assert "'macro_f1'" in command("score", GOLD, SYSTEM, "--measures", "f2", status=1).stderr


def test_runs_are_listed_compared_and_removed(command, project, tmp_path):
    frozen_study(project, "category")
    project.gold.export("v1", tmp_path / "copy.csv")
    assert "latest gold version" in command("score", project.location, tmp_path / "copy.csv").stderr
    assert "copy" in command("runs", project.location).stdout
    assert "copy against v1" in command("score", project.location, "--run", "copy").stdout
    assert "copy" not in command("runs", project.location, "--remove", "copy").stdout


def test_plain_files_load_no_database_and_no_window():
    script = (
        f"import sys, annotool; annotool.score({str(GOLD)!r}, {str(SYSTEM)!r}).to_json();"
        "print({'sqlalchemy', 'PySide6', 'matplotlib', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
