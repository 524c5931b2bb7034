import json
import sys

import click
import pytest
from click.testing import CliRunner

from annotool import AnnotoolError
from annotool.cli import output as progress_line
from annotool.cli.output import shows_result
from tests.reports.showcase import NOTICE, Showcase


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return []


@pytest.fixture
def run(calls):
    @click.command()
    @shows_result
    def work(progress, force):
        progress("Working")
        calls.append(force)
        return Showcase()

    def invoke(*words, charset="utf-8"):
        return CliRunner(charset=charset).invoke(work, words, catch_exceptions=False)

    return invoke


def test_the_result_goes_to_stdout_and_its_notices_to_stderr(run):
    shown = run()
    assert "0.241 [0.220, 0.260]" in shown.stdout
    assert NOTICE.message not in shown.stdout
    assert shown.stderr == f"Note: {NOTICE.message}\n"
    assert "Add --details to see: Methods." in shown.stdout
    assert "We computed alpha." in run("--details").stdout


def test_a_console_that_is_not_utf_8_gets_what_it_can_show(run):
    assert "\\u80af" in run(charset="cp437").stdout
    assert json.loads(run("--json", charset="cp437").stdout) == Showcase().to_json()


def test_a_report_tables_and_charts_are_saved(run, tmp_path):
    shown = run("--json", "--report", "r.html", "--tables", "t.csv", "--charts", "c.svg")
    assert json.loads(shown.stdout)
    assert "Saved r.html" in shown.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        *("c.confusion.svg", "c.curve.svg", "c.shares.svg"),
        *("r.html", "t.by-label.csv", "t.confusion.csv"),
    ]


@pytest.mark.parametrize(("name", "taken"), [("t.md", "t.md"), ("t.csv", "t.by-label.csv")])
def test_a_taken_name_is_refused_before_the_work(run, calls, tmp_path, name, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(AnnotoolError, match="already exists"):
        run("--tables", name)
    assert (calls, (tmp_path / taken).read_text()) == ([], "mine")
    run("--tables", name, "--force")
    assert calls == [True]
    assert "Kappa" in (tmp_path / taken).read_text(encoding="utf-8")


def test_a_report_cannot_take_the_place_of_another_type_of_file(run, calls):
    with pytest.raises(AnnotoolError, match=r"must end in \.html"):
        run("--report", "study.annotool", "--force")
    assert not calls


def test_progress_shows_on_a_terminal_after_a_delay_and_is_wiped(capsys, monkeypatch):
    clock = iter([0, 0.1, 5])
    monkeypatch.setattr(progress_line, "monotonic", lambda: next(clock))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_line.terminal_progress() as progress:
        progress("Reading", 1, 4)
        assert capsys.readouterr().err == ""
        progress("Reading", 2, 4)
    assert capsys.readouterr().err == f"\r\rReading... 50%\r{' ' * 14}\r"
