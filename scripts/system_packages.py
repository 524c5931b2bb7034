"""The libraries that Qt and sound need on Debian and Ubuntu. Other systems bring their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# Each library, with the package that holds it.
_FOR_QT = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_A_WINDOW = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    # For sound, on PulseAudio and PipeWire desktops alike.
    "libpulse.so.0": "libpulse0",
}


def missing_for_qt(*, window: bool) -> list[str]:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return []
    known = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True).stdout.split()
    needed = {**_FOR_QT, **(_FOR_A_WINDOW if window else {})}
    missing = [package for library, package in needed.items() if library not in known]
    has_font = any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]"))
    return missing if has_font else [*missing, "fonts-dejavu-core"]


def install(packages: list[str]) -> None:
    """Install them where that takes no password. Otherwise print the line that does it."""
    if not packages or not shutil.which("apt-get"):
        return
    steps = [["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq", *packages]]
    prefix = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not prefix or (shutil.which("sudo") and _succeeds([*prefix, "true"], quiet=True)):
        print(f"Installing {', '.join(packages)}.", file=sys.stderr)
        unattended = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive"]
        if [_succeeds([*unattended, *step]) for step in steps][-1]:
            return
    line = f"sudo apt-get update && sudo apt-get install -y {' '.join(packages)}"
    print(f"Some system packages are missing. Install them with:\n\n    {line}\n", file=sys.stderr)


def _succeeds(words: list[str], *, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    return not subprocess.call(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
