"""annotool's own folders, and writing a file whole or not at all, never in a project's place."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import OutputError, ProjectError

# Marks a project in the header of its SQLite file.
APPLICATION_ID = b"anno"
_APPLICATION_ID_OFFSET = 68

# `scheme:/` or `user:password@host/`. A drive has one letter, and `Path` drops a second slash.
_ADDRESS = re.compile(r"^[\w+.:-]{2,}:[/\\]|\w:[^/\\]+@[^/\\]+[/\\]")


def home_folder() -> Path:
    """Where annotool keeps what belongs to no project: settings, logs and the example."""
    return Path(os.environ.get("ANNOTOOL_HOME") or user_data_path("annotool", appauthor=False))


def rescue_folder() -> Path:
    """Where answers go that could not be written back into their project."""
    return home_folder() / "rescued"


def looks_like_address(path: str | Path) -> bool:
    """Whether a path is a server's address, mistyped or not. It may then hold a password.

    >>> looks_like_address("postgre://db/study"), looks_like_address("C:/work/study")
    (True, False)
    """
    return bool(_ADDRESS.search(str(path)))


def holds_project(path: Path) -> bool:
    """Whether a file is a project or, going by its name, what is left of one."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(_APPLICATION_ID_OFFSET + len(APPLICATION_ID))
    if path.suffix.lower() == PROJECT_SUFFIX:
        return bool(header)
    return header.startswith(b"SQLite") and header[_APPLICATION_ID_OFFSET:] == APPLICATION_ID


def refuse_existing(path: Path, *, force: bool, replace_project: bool = False) -> None:
    """Raise unless `path` may be written. Call it before long work, to fail early.

    `force` allows replacing any file but a project. `replace_project` allows that too: it is for
    callers that have made sure that the project's contents are kept elsewhere.
    """
    if looks_like_address(path):
        raise OutputError(
            "address_for_file", "Only a file can be written here, and that is a server's address."
        )
    with _reporting_failure(path):
        if replace_project or not path.exists():
            return
        if holds_project(path):
            raise OutputError(
                "project_in_the_way",
                "{path} already exists, and a project is never overwritten. Choose another name.",
                path=path,
            )
    if not force:
        raise OutputError(
            "file_exists",
            "{path} already exists. Choose another name, or replace it with {option.force:True}.",
            path=path,
        )


@contextmanager
def whole_file(path: Path, *, force: bool = False, replace_project: bool = False) -> Iterator[Path]:
    """Yield a scratch path to write a file or a folder at; it takes `path`'s name on success.

    A replaced file keeps its permissions, and a symbolic link keeps pointing at it. A folder never
    replaces one that holds files, as those may not be ours.
    """
    refuse_existing(path, force=force, replace_project=replace_project)
    target = path.resolve()
    # A folder of its own also takes whatever the writer leaves beside the file, such as a journal.
    folder = target.parent / f".partial-{secrets.token_hex(4)}"
    scratch = folder / (path.name or "folder")
    try:
        with _reporting_failure(path):
            # On Windows, that mode would cut the file off from its folder's access rules.
            folder.mkdir(0o700 if os.name == "posix" else 0o777, parents=True)
            yield scratch
            # The name may have been taken during long work.
            refuse_existing(path, force=force, replace_project=replace_project)
            if scratch.is_file():
                with scratch.open("r+b") as written:
                    os.fsync(written.fileno())
                if target.is_file():
                    copy_permissions(target, scratch)
            elif target.is_dir():
                # Windows cannot replace a folder, even an empty one.
                target.rmdir()
            scratch.replace(target)
            _sync_folder(target.parent)
    except (OutputError, ProjectError) as error:
        _rename_in(error, scratch, path)
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_whole(path: Path, content: str | bytes, *, force: bool = False) -> None:
    """Write bytes, or text as UTF-8 with its line ends untouched."""
    with whole_file(path, force=force) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def copy_permissions(source: Path, target: Path) -> None:
    """Open a file or a folder to its owner, and to those who may use the file `source`."""
    status = source.stat()
    mode = status.st_mode & 0o666 | 0o600
    if target.is_dir():
        mode |= (mode & 0o444) >> 2
    if os.name == "posix":
        try:
            os.chown(target, -1, status.st_gid)
        except OSError:
            # Another group must not get the rights of the source's group.
            mode &= ~0o070
    # Some disks have no permissions, and a shared folder may be someone else's.
    with suppress(OSError):
        target.chmod(mode)


@contextmanager
def _reporting_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            "write_failed",
            "{path} could not be written: {cause}.",
            path=path,
            cause=error.strerror or str(error),
        ) from error


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows and some network drives cannot sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _rename_in(error: OutputError | ProjectError, scratch: Path, path: Path) -> None:
    """Make an error name the user's file, not the scratch one."""
    for name, value in error.cause.parameters.items():
        if str(value) == str(scratch):
            error.cause.parameters[name] = path
    if str(error.file) == str(scratch):
        error.file = path
