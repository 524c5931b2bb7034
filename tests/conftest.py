import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """Real labels and system outputs, which belong to their authors and stay outside the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def own_settings_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ANNOTOOL_HOME", str(tmp_path_factory.mktemp("home")))
