"""Where annotool keeps what belongs to no project: settings, logs and the example."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    return Path(os.environ.get("ANNOTOOL_HOME") or user_data_path("annotool", appauthor=False))


def rescue_folder() -> Path:
    """Where answers go that could not be written back into their project."""
    return home_folder() / "rescued"
