import json

import pytest

from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Write files, given as text or as JSON records by their names, and read their folder."""

    def run(files, **options):
        for name, content in files.items():
            if not isinstance(content, str):
                lines = "".join(json.dumps(record) + "\n" for record in content)
                content = lines if name.endswith(".jsonl") else json.dumps(content)
            path = tmp_path / "export" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
        return read_sources([tmp_path / "export"], ReadOptions.of(**options))

    return run
