"""Where the command starts. It loads the rest itself, so that Ctrl-C is quiet from the first."""

import sys


def start() -> None:
    try:
        if getattr(sys, "frozen", False):
            # A frozen app starts its worker by running itself again.
            from multiprocessing import freeze_support

            freeze_support()
        from annotool.cli.main import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    start()
