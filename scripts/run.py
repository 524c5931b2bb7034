"""Open the demo or, with arguments, run that annotool command. Installs what it needs first."""

import os
import signal
import subprocess
import sys

from environment import prepare

if __name__ == "__main__":
    python = prepare(window=bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")))
    # Ctrl-C reaches annotool too, which ends by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([str(python), "-m", "annotool", *(sys.argv[1:] or ["demo"])]))
