import ctypes
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="others always have a display")


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def test_without_a_display_the_command_says_so(command):
    assert "There is no display" in command(status=1).stderr


def test_a_missing_library_is_named(command, monkeypatch):
    def missing(name):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file")

    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(ctypes, "CDLL", missing)
    assert "libxcb-icccm.so.4" in command("open", status=1).stderr
