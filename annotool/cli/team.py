"""`annotool assign`, `status`, `pack`, `merge` and `settle`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import (
    comma_list,
    files_argument,
    project_argument,
    seed_option,
    task_option,
)
from annotool.cli.output import echo, shows_result
from annotool.model.errors import InputError
from annotool.model.messages import counted, listed
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


_SHARE = click.FloatRange(0, 1)


@click.command("assign")
@project_argument
@click.option(
    "--annotators", metavar="A,B,C", required=True, callback=comma_list, help="Who takes the items."
)
@click.option(
    "--per-item", type=click.IntRange(1), metavar="K", help="Annotators per item.  [default: 2]"
)
@click.option(
    "--overlap", type=_SHARE, metavar="S", help="The share of items that get K; the rest get one."
)
@click.option("--sample", metavar="NAME", help="Assign this sample's items, not all.")
@click.option("--batch", metavar="NAME", help="A name for this hand-out.  [default: numbered]")
@click.option("--disputed", is_flag=True, help="Get one more opinion on each disputed item.")
@click.option("--from", "leaver", metavar="NAME", help="Share out what NAME has not started.")
@click.option(
    "--repeats",
    type=_SHARE,
    metavar="S",
    help="Hide this share of each one's items in their queue a second time.",
)
@task_option
@seed_option
@shows_result
def assign_command(
    project: str,
    annotators: list[str],
    batch: str | None,
    disputed: bool,
    leaver: str | None,
    repeats: float | None,
    task: str | None,
    seed: int,
    **sharing: Any,
) -> Result:
    """Hand items out, evenly between people and between pairs.

    Whoever holds an item already counts, so running it twice changes nothing.

    \b
    Examples:
      annotool assign study.annotool --annotators A,B,C --per-item 2
      annotool assign study.annotool --annotators A,B,C --overlap 0.2 --sample pilot
      annotool assign study.annotool --annotators A,B,C --repeats 0.05
      annotool assign study.annotool --annotators A,B --from C
      annotool assign study.annotool --annotators D --disputed
    """
    sharing = {name: value for name, value in sharing.items() if value is not None}
    if sum([bool(sharing), disputed, leaver is not None, repeats is not None]) > 1:
        raise click.UsageError("--disputed, --from and --repeats are each a step of their own.")
    if leaver is not None and batch is not None:
        raise click.UsageError("--from leaves the items in their batches, so it takes no --batch.")
    with annotool.Project.open(project) as opened:
        if disputed:
            return opened.team.ask_again(annotators, task=task, batch=batch, seed=seed)
        if leaver is not None:
            return opened.team.reassign(leaver, annotators, seed=seed)
        if repeats is not None:
            return opened.team.repeat(annotators, repeats, batch=batch, seed=seed)
        return opened.team.assign(annotators, batch=batch, seed=seed, **sharing)


@click.command("status")
@project_argument
@click.option("--task", metavar="NAME", help="Count this task alone.")
@shows_result
def status_command(project: str, task: str | None, progress: Progress) -> Result:
    """Show each annotator's progress, pace, skips and unsure flags.

    \b
    Example:
      annotool status study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.team.status(task, progress=progress)


@click.command("pack")
@project_argument
@click.option("--annotator", metavar="NAME", required=True, help="Whom the package is for.")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="The package to write.")
@click.option("--preview", is_flag=True, help="Show a sample item as packed, and write nothing.")
@shows_result
def pack_command(
    project: str, annotator: str, output: str | None, preview: bool, force: bool
) -> Result:
    """Write one annotator's package, to label on another machine.

    It is itself a project, with their items and no trace of others' answers or of the gold.
    Check the sample item that is shown before you send it.

    \b
    Examples:
      annotool pack study.annotool --annotator A --preview
      annotool pack study.annotool --annotator A -o A.annotool
    """
    if output is None and not preview:
        raise click.UsageError("Name the package with -o FILE, or give --preview.")
    with annotool.Project.open(project) as opened:
        if preview or output is None:
            return opened.team.preview_package(annotator)
        return opened.team.pack(annotator, output, force=force)


@click.command("merge")
@project_argument
@files_argument("files", "FILE...")
@click.option("--preview", is_flag=True, help="Show what would change, and change nothing.")
@shows_result
def merge_command(project: str, files: list[str], preview: bool, progress: Progress) -> Result:
    """Take packages back, as often as they arrive and in any order.

    \b
    Example:
      annotool merge study.annotool A.annotool B.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.team.merge(*files, preview=preview, progress=progress)


@click.command("settle")
@project_argument
@click.argument("items", nargs=-1)
@click.option(
    "--keep",
    type=click.Choice(["current", "other"]),
    required=True,
    help="Which of the two answers counts.",
)
def settle_command(project: str, items: list[str], keep: str) -> None:
    """Choose between answers that were edited in two copies.

    `annotool status` lists these conflicts. Without ITEMS, all are settled.

    \b
    Example:
      annotool settle study.annotool t017 --keep other
    """
    with annotool.Project.open(project) as opened:
        conflicts = [c for c in opened.team.conflicts() if not items or c.item.id in items]
        if peaceful := set(items) - {conflict.item.id for conflict in conflicts}:
            raise InputError(
                "no_conflict", "There is no conflict on {ids}.", ids=listed(sorted(peaceful))
            )
        opened.team.settle(*conflicts, take_rival=keep == "other")
    echo(f"Settled {counted(len(conflicts), 'conflict')}.")
