"""What holds for `annotool` as a whole."""

import json
import os
import signal
import subprocess
import sys

import pytest

import annotool

ANNOTOOL = [sys.executable, "-m", "annotool"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def test_version(command):
    assert annotool.__version__ in command("--version").stdout


def test_help_and_the_package_load_nothing_heavy():
    script = (
        "import sys, annotool.cli.main as cli\n"
        "cli.annotool(['--help'], standalone_mode=False)\n"
        "heavy = {'PySide6', 'sqlalchemy', 'polars', 'scipy', 'matplotlib', 'sklearn'}\n"
        "sys.exit(', '.join(heavy & set(sys.modules)) or 0)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_the_shell_completes_commands():
    asking = {"_ANNOTOOL_COMPLETE": "bash_complete", "COMP_WORDS": "annotool ag", "COMP_CWORD": "1"}
    run = subprocess.run(ANNOTOOL, env=os.environ | asking, capture_output=True, text=True)
    assert run.stdout.split() == ["plain,agree"]


def test_a_closed_pipe_ends_a_command_quietly(project):
    with subprocess.Popen([*ANNOTOOL, "status", project.location], **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_a_command_quietly():
    words = [*ANNOTOOL, "sample", "-", "-n", "1", "--method", "reservoir"]
    with subprocess.Popen(words, **PIPES) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b"a line of text\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        output = process.communicate()
    assert (process.returncode, *output) == (130, b"", b"")


def test_without_a_display_the_demo_prints_its_agreement_and_says_why(demo_folder):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform != "linux":
        pytest.skip("other systems always have a display")
    bare = {name: value for name, value in os.environ.items() if name not in screens}
    run = subprocess.run([*ANNOTOOL, "demo", demo_folder], env=bare, capture_output=True, text=True)
    assert (run.returncode, "Fleiss" in run.stdout, "No window opened" in run.stderr) == (
        0,
        True,
        True,
    )


def test_ctrl_c_while_the_command_loads_is_quiet(tmp_path):
    (tmp_path / "click.py").write_text("raise KeyboardInterrupt")
    interrupted = os.environ | {"PYTHONPATH": str(tmp_path)}
    run = subprocess.run([*ANNOTOOL, "--help"], env=interrupted, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (130, b"", b"")


@pytest.mark.parametrize(
    ("words", "status"),
    [(["import"], 1), (["status"], 2), (["export", "-o"], 1), (["pack", "--annotator=A", "-o"], 1)],
)
def test_a_misplaced_address_shows_no_password(command, demo, tmp_path, monkeypatch, words, status):
    monkeypatch.chdir(tmp_path)
    address = "postgresql://ann:s3cret@127.0.0.1/study"
    result = command(words[0], demo.location, *words[1:], address, status=status)
    assert "s3cret" not in result.output
    assert "ann@127.0.0.1" in result.output or "server's address" in result.output
    assert not list(tmp_path.glob("postgresql*"))


@pytest.mark.parametrize(
    ("words", "status", "code"), [(["status", "--nope"], 2, "usage"), (["agree"], 2, "usage")]
)
def test_with_json_a_wrong_call_is_json(command, words, status, code):
    assert json.loads(command(*words, "--json", status=status).stdout)["error"]["code"] == code


def test_with_json_bad_input_is_json(command, tmp_path):
    result = command("agree", tmp_path / "gone.csv", "--json", status=1)
    error = json.loads(result.stdout)["error"]
    assert error["code"].isidentifier()
    assert "gone.csv" in error["message"]
    assert error["message"] in result.stderr


def test_wildcards_that_the_shell_left_alone_are_expanded(command, tmp_path):
    for name, labels in (("ann", "xxyy"), ("bob", "xyyy"), ("[cy]", "xxyy")):
        rows = "".join(f"{item},{label}\n" for item, label in zip("abcd", labels, strict=True))
        (tmp_path / f"{name}.csv").write_text(f"id,label\n{rows}")
    report = json.loads(command("agree", tmp_path / "*.csv", "--json").stdout)
    assert report["counts"]["annotators"] == 3
    pair = [tmp_path / "[cy].csv", tmp_path / "b*.csv"]
    report = json.loads(command("agree", *pair, "--json").stdout)
    assert report["measures"]["cohen_kappa"]["value"] == 0.5
    assert "No file matches" in command("agree", tmp_path / "*.tsv", status=1).output


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "text.txt").write_text("žluťoučký kůň " * 20, encoding="utf-8")
    words = [*ANNOTOOL, "corpus", tmp_path / "text.txt"]
    run = subprocess.run(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, **PIPES)
    assert "žluťoučký" in run.stdout.decode()


def test_a_project_as_the_only_argument_opens(command, project, monkeypatch):
    opened = []
    monkeypatch.setattr("annotool.cli.window.run", opened.append)
    command(project.location)
    assert opened == [project.location]
