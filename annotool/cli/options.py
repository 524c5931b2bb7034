"""Options that mean the same on every command that has them."""

import glob
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from annotool.model.defaults import SEED
from annotool.model.errors import InputError, is_server_url
from annotool.model.typed_text import comma_separated

Command = TypeVar("Command", bound=Callable[..., Any])


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator for several options, which the help lists in this order."""

    def add_to(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_to


def comma_list(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else comma_separated(text)


def files_argument(name: str, metavar: str, *, required: bool = True) -> Callable[[Any], Any]:
    """Any number of files. Windows shells leave wildcards for the program to expand."""

    def expand(ctx: click.Context, param: click.Parameter, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(file for word in words for file in _matches(word))

    return click.argument(name, metavar=metavar, nargs=-1, required=required, callback=expand)


def _matches(word: str) -> list[str]:
    if os.path.lexists(word) or is_server_url(word):
        return [word]
    files = sorted(glob.glob(word))  # noqa: PTH207
    if not files and "*" in word:
        raise InputError("no_such_file", "No file matches this pattern.", file=word)
    return files or [word]


FILE = click.Path(dir_okay=False, path_type=Path)
SHARE = click.FloatRange(0, 1)

project_argument = click.argument("project")
task_option = click.option("--task", metavar="NAME", help="The task, where there are several.")
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=SEED, show_default=True, help="The random seed."
)
force_option = click.option("--force", is_flag=True, help="Replace a file that exists.")
measures_option = click.option(
    "--measures",
    metavar="A,B",
    callback=comma_list,
    help="The measures to give, or 'all'. By default, those that fit.",
)
group_option = click.option(
    "--group",
    metavar="FIELD",
    help="Resample items with the same value together. Found by name if not given; or `none`.",
)
confidence_option = click.option(
    "--confidence-column", metavar="COLUMN", help="A model's confidence in each answer."
)
intervals_option = click.option(
    "--no-intervals",
    "intervals",
    is_flag=True,
    flag_value=False,
    default=True,
    help="Leave out the 95% intervals.",
)
