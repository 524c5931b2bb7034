"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotool.model.errors import OutputError


def refuse_existing(path: Path, *, force: bool) -> None:
    """Call before long work, so that the user hears of a taken name at once."""
    if path.exists() and not force:
        raise OutputError(
            f"{path} already exists. Choose another name, or replace it with --force."
        )


@contextmanager
def whole_file(path: Path, *, force: bool = False) -> Iterator[Path]:
    """Yield a scratch path to write a file or a folder at; it takes `path`'s name on success.

    A folder never replaces one that holds files, as those may not be ours.
    """
    refuse_existing(path, force=force)
    scratch = path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        if scratch.is_file():
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OutputError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        elif scratch.exists():
            scratch.unlink()


def write_whole(path: Path, content: str | bytes, *, force: bool = False) -> None:
    """Write bytes, or text as UTF-8 with its line ends untouched."""
    with whole_file(path, force=force) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
