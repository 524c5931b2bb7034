"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotool.model.errors import OutputError, ProjectError, was_server_url


def refuse_existing(path: Path, *, force: bool) -> None:
    """Call before long work, so that the user hears of a taken name at once."""
    if was_server_url(path):
        raise OutputError(f"Only a file can be written here, and {path} is a server's address.")
    # Unlike `Path.exists`, this leaves a folder that is closed to us for the writing to report.
    if os.path.exists(path) and not force:  # noqa: PTH110
        raise OutputError(
            f"{path} already exists. Choose another name, or replace it with --force."
        )


@contextmanager
def whole_file(path: Path, *, force: bool = False) -> Iterator[Path]:
    """Yield a scratch path to write a file or a folder at; it takes `path`'s name on success.

    A folder never replaces one that holds files, as those may not be ours.
    """
    refuse_existing(path, force=force)
    # A folder of its own also takes whatever the writer leaves beside the file, such as a journal.
    folder = path.parent / f".partial-{secrets.token_hex(4)}"
    scratch = folder / (path.name or "folder")
    try:
        folder.mkdir(parents=True)
        yield scratch
        if scratch.is_file():
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OutputError(f"{path} could not be written: {error.strerror or error}.") from error
    except (OutputError, ProjectError) as error:
        raise type(error)(str(error).replace(str(scratch), str(path))) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_whole(path: Path, content: str | bytes, *, force: bool = False) -> None:
    """Write bytes, or text as UTF-8 with its line ends untouched."""
    with whole_file(path, force=force) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
