import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from annotool import Project
from annotool.cli.main import annotool
from annotool.workflow.demo import build_demo
from tests.logins import lead, lead_url, log_in  # noqa: F401

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["ANNOTOOL_AUDIO_BACKEND"] = "null"

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """Real labels and system outputs, kept outside the project as they are not ours."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def own_settings_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ANNOTOOL_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "study.annotool") as empty:
        yield empty


@pytest.fixture
def command():
    """Run `annotool` with these arguments, and check its exit status."""

    def run(*arguments, status=0, stdin=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(annotool, words, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """Built once. Copy it before changing anything."""
    return build_demo(tmp_path_factory.mktemp("demo")).parent


@pytest.fixture
def demo(demo_folder, tmp_path):
    with Project.open(shutil.copy(demo_folder / "demo.annotool", tmp_path)) as example:
        yield example
