"""The options of every command that reads plain files. It receives them as keyword arguments."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from annotool.cli.options import Command, comma_list, option_group
from annotool.formats.options import CHOICES
from annotool.kinds import KINDS
from annotool.model.typed_text import comma_joined


def as_flags(options: Mapping[str, Any]) -> list[str]:
    """The command-line arguments that stand for these keyword arguments.

    >>> as_flags({"labels": ["a", "b"], "header": False, "annotator_names": {"A": "Ana"}})
    ['--labels', 'a,b', '--no-header', '--rename', 'A=Ana']
    """
    flags = []
    for name, value in options.items():
        flag = name.strip("_").replace("_", "-")
        if name == "annotator_names":
            flags += [part for old, new in value.items() for part in ("--rename", f"{old}={new}")]
        elif value is False:
            flags.append("--raters-in-columns" if name == "raters_in_rows" else f"--no-{flag}")
        elif value is True:
            flags.append(f"--{flag}")
        else:
            flags += [
                f"--{flag}",
                comma_joined(value) if isinstance(value, list | tuple) else str(value),
            ]
    return flags


def _renamings(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str] | None:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form OLD=NEW.")
    return dict(pair.split("=", 1) for pair in pairs) or None


def _column(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(f"--{name}-column", metavar="COLUMN", help=help)


# For a command that reads items only.
file_options = option_group(
    click.option("--format", metavar="NAME", help="The files' format, if it is not recognised."),
    click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1252."),
    click.option("--separator", metavar="CHAR", help="The column separator, or 'tab'."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read."),
    click.option("--header/--no-header", default=None, help="Whether a table has a header."),
    _column("item", "The items' ids, or A,B for two that make one. By name or number."),
    _column("text", "The items' texts."),
    click.option(
        "--ignore-columns",
        "--ignore-column",
        "ignore_columns",
        metavar="A,B",
        callback=comma_list,
        help="Columns to leave out. * matches anything.",
    ),
    click.option(
        "--join", type=click.Choice(CHOICES["join"]), help="How to match items between files."
    ),
    click.option(
        "--text-unit",
        type=click.Choice(CHOICES["text_unit"]),
        help="What makes an item in plain text files.",
    ),
)

# For a command that reads answers.
reading_options = option_group(
    click.option("--kind", type=click.Choice(list(KINDS)), help="The kind of task."),
    click.option(
        "--labels", metavar="A,B,C", callback=comma_list, help="All the labels, lowest first."
    ),
    click.option(
        "--missing",
        metavar="A,B",
        callback=comma_list,
        help="Cells that mean no answer. With '', even NA is a label.",
    ),
    click.option(
        "--shape",
        type=click.Choice(CHOICES["shape"]),
        help="What the answer columns are: tasks (long), annotators (wide), anonymous votes, "
        "counts of votes per label, or a contingency table.",
    ),
    _column("task", "Each row's task, in a long table."),
    _column("annotator", "The annotators' names, in a long table."),
    click.option(
        "--label-columns",
        "--label-column",
        "label_columns",
        metavar="A,B",
        callback=comma_list,
        help="The answers: tasks in a long table, annotators in a wide one.",
    ),
    click.option("--label-separator", metavar="TEXT", help="The separator of labels in a cell."),
    click.option(
        "--raters-in-rows/--raters-in-columns",
        default=None,
        help="Whether a row or a column is an annotator.",
    ),
    click.option(
        "--ticks/--no-ticks",
        default=None,
        help="Whether answers are tick marks, so that an empty cell means no.",
    ),
    click.option(
        "--each-file",
        type=click.Choice(CHOICES["each_file"]),
        help="What files or sheets with the same annotators and items are.",
    ),
    click.option(
        "--empty-lists",
        type=click.Choice(CHOICES["empty_lists"]),
        help="What [] means in a doccano export.",
    ),
    click.option(
        "--candidate-columns",
        metavar="A,B",
        callback=comma_list,
        help="The texts that a preference is between.",
    ),
    click.option(
        "--system-names",
        metavar="A,B",
        callback=comma_list,
        help="The columns that name the candidates' systems.",
    ),
    click.option(
        "--winners",
        metavar="A,B,TIE",
        callback=comma_list,
        help="The cells that mean: the first wins, the second wins, and then any ties.",
    ),
    click.option(
        "--rename",
        "annotator_names",
        metavar="OLD=NEW",
        multiple=True,
        callback=_renamings,
        help="Give an annotator another name, or with OLD= leave them out.",
    ),
    file_options,
)
