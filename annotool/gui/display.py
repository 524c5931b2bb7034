"""Finding out whether a window can open. Qt itself would abort, and blame the wrong library."""

import ctypes
import os
import sys
from pathlib import Path


def why_no_window() -> str | None:
    needs_x = sys.platform == "linux" and not (os.environ.get("QT_QPA_PLATFORM") or _has_wayland())
    if needs_x and not os.environ.get("DISPLAY"):
        return "There is no display: neither DISPLAY nor WAYLAND_DISPLAY names one."
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401

        if needs_x:
            plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
            ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    except (ImportError, OSError) as error:
        return f"Qt cannot start: {error}. Install that library with your system's package manager."
    if needs_x and not _x_answers():
        return f"The display {os.environ['DISPLAY']} does not answer."
    return None


def _has_wayland() -> bool:
    name = os.environ.get("WAYLAND_DISPLAY")
    return bool(name and Path(os.environ.get("XDG_RUNTIME_DIR", ""), name).exists())


def _x_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open, as a server without a desktop resets itself when its last client leaves.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
