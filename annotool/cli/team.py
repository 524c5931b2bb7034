"""The commands that hand work out, follow it, and get it back."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import (
    SHARE,
    comma_list,
    files_argument,
    project_argument,
    seed_option,
    task_option,
)
from annotool.cli.output import echo, echo_result, is_interactive, shows_result
from annotool.model.errors import InputError
from annotool.model.messages import counted, listed
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


_batch_option = click.option(
    "--batch", metavar="NAME", help="A name for this batch.  [default: numbered]"
)


@click.command("assign")
@project_argument
@click.option(
    "--annotators", metavar="A,B,C", required=True, callback=comma_list, help="Who takes the items."
)
@click.option(
    "--per-item", type=click.IntRange(1), metavar="K", help="Annotators per item.  [default: 2]"
)
@click.option(
    "--overlap", type=SHARE, metavar="S", help="The share of items that get K; the rest get one."
)
@click.option("--sample", metavar="NAME", help="Assign this sample's items, not all.")
@click.option("--item", "items", metavar="ID", multiple=True, help="Assign this item. Repeatable.")
@_batch_option
@click.option(
    "--controls",
    type=click.IntRange(1),
    metavar="N",
    help="Mix N items with known gold into each share, unmarked.",
)
@click.option(
    "--practice",
    type=click.IntRange(0),
    metavar="[N]",
    is_flag=False,
    flag_value=0,
    help="Give everyone N decided items, or those of --item, with the answer after each try.",
)
@click.option("--disputed", is_flag=True, help="Get one more opinion on each disputed item.")
@click.option(
    "--from", "leaver", metavar="NAME", help="Reassign the items that NAME has not started."
)
@click.option(
    "--repeats",
    type=SHARE,
    metavar="S",
    help="Show each annotator this share of their items a second time, unmarked.",
)
@click.option("--task", metavar="NAME", multiple=True, help="Ask only for this task. Repeatable.")
@click.option("--preview", is_flag=True, help="Show the counts, and assign nothing.")
@seed_option
@shows_result
def assign_command(
    project: str,
    annotators: list[str],
    batch: str | None,
    disputed: bool,
    leaver: str | None,
    repeats: float | None,
    practice: int | None,
    items: tuple[str, ...],
    task: tuple[str, ...],
    preview: bool,
    seed: int,
    **sharing: Any,
) -> Result:
    """Assign items, evenly between annotators and between pairs of annotators.

    Existing assignments count, so running it twice changes nothing.

    \b
    Examples:
      annotool assign study.annotool --annotators A,B,C --per-item 2
      annotool assign study.annotool --annotators A,B,C --overlap 0.2 --sample pilot
      annotool assign study.annotool --annotators A,B,C --task tone --batch "Tone 1"
      annotool assign study.annotool --annotators A,B,C --controls 10
      annotool assign study.annotool --annotators D --practice 20
      annotool assign study.annotool --annotators A,B,C --repeats 0.05
      annotool assign study.annotool --annotators A,B --from C
      annotool assign study.annotool --annotators D --disputed
    """
    sharing = {name: value for name, value in sharing.items() if value is not None}
    steps = [disputed, *(step is not None for step in (leaver, repeats, practice))]
    if sum([bool(sharing or (items and practice is None)), *steps]) > 1:
        raise click.UsageError(
            "--disputed, --from, --repeats and --practice are each a step of their own."
        )
    if leaver is not None and (batch is not None or task):
        raise click.UsageError(
            "--from leaves the items in their batches, so it takes no --batch or --task."
        )
    if disputed and len(task) > 1:
        raise click.UsageError("--disputed takes one --task.")
    common: dict[str, Any] = {"batch": batch, "seed": seed, "preview": preview}
    with annotool.Project.open(project) as opened:
        team = opened.team
        if disputed:
            return team.ask_again(annotators, task=next(iter(task), None), **common)
        if leaver is not None:
            return team.reassign(leaver, annotators, seed=seed, preview=preview)
        if repeats is not None:
            return team.repeat(annotators, repeats, task=task, **common)
        if practice is not None:
            return team.practise(annotators, practice or None, items=items, task=task, **common)
        return team.assign(annotators, items=items or None, task=task, **common, **sharing)


@click.command("redo")
@project_argument
@click.argument("items", nargs=-1)
@click.option("--label", metavar="L", help="Only the answers that use this label.")
@click.option("--message", metavar="TEXT", required=True, help="What annotators are to check.")
@click.option("--annotators", metavar="A,B,C", callback=comma_list, help="Only their answers.")
@task_option
@_batch_option
@shows_result
def redo_command(project: str, items: tuple[str, ...], **options: Any) -> Result:
    """Send answers back to those who gave them.

    They come first at the desk, with the message and the earlier answer. The new answer counts for
    the gold. Agreement keeps the earlier one.

    \b
    Examples:
      annotool redo study.annotool t017 t018 --message "Irony counts as negative."
      annotool redo study.annotool --label mixed --message "Choose the stronger feeling."
    """
    with annotool.Project.open(project) as opened:
        return opened.team.redo(*items, **options)


@click.command("inbox")
@project_argument
@click.option("--replied", is_flag=True, help="Also list the questions that have a reply.")
@shows_result
def inbox_command(project: str, replied: bool) -> Result:
    """List the annotators' questions that wait for a reply.

    \b
    Example:
      annotool inbox study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.team.inbox(replied=replied)


@click.command("reply")
@project_argument
@click.argument("item")
@click.option("--message", metavar="TEXT", required=True, help="The reply.")
@click.option("--annotator", metavar="NAME", help="Who asked, if several did.")
@shows_result
def reply_command(project: str, item: str, message: str, annotator: str | None) -> Result:
    """Reply to a question. The annotator sees it at the desk, or in their next package.

    \b
    Example:
      annotool reply study.annotool t017 --message "Quoted speech does not count."
    """
    with annotool.Project.open(project) as opened:
        return opened.team.reply(item, message, annotator=annotator)


@click.command("example")
@project_argument
@click.argument("items", nargs=-1, required=True)
@click.option("--reason", metavar="TEXT", help="Why.  [default: the decision's reason]")
@task_option
def example_command(project: str, items: list[str], reason: str | None, task: str | None) -> None:
    """Add decided items to the guidelines, with their gold.

    Answers on them that are given or changed afterwards do not count for agreement.

    \b
    Example:
      annotool example study.annotool t017 --reason "Irony counts as negative."
    """
    with annotool.Project.open(project) as opened:
        added = opened.team.add_example(*items, task=task, reason=reason)
    echo(f"Added {counted(added, 'example')} to the guidelines.")


@click.command("status")
@project_argument
@click.option("--task", metavar="NAME", help="Count this task alone.")
@shows_result
def status_command(project: str, task: str | None, progress: Progress) -> Result:
    """Show the progress of each annotator and batch, and the accuracy on controls.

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
@click.option("-y", "--yes", is_flag=True, help="At a terminal, write it without asking.")
@shows_result
def pack_command(
    project: str, annotator: str, output: str | None, preview: bool, yes: bool, force: bool
) -> Result:
    """Write one annotator's package, to label on another machine.

    It is itself a project, with their items and no trace of others' answers or of the gold.
    A sample item is shown before anything is written. At a terminal, you are asked to confirm.

    \b
    Examples:
      annotool pack study.annotool --annotator A --preview
      annotool pack study.annotool --annotator A -o A.annotool
    """
    if output is None and not preview:
        raise click.UsageError("Name the package with -o FILE, or give --preview.")
    with annotool.Project.open(project) as opened:
        contents = opened.team.preview_package(annotator)
        if preview or output is None:
            return contents
        if click.get_current_context().params["as_json"]:
            return opened.team.pack(annotator, output, force=force)
        echo_result(contents)
        if is_interactive() and not yes:
            click.confirm("Write the package?", abort=True, err=True)
        return replace(opened.team.pack(annotator, output, force=force), contents=None)


@click.command("merge")
@project_argument
@files_argument("files", "FILE...")
@click.option("--preview", is_flag=True, help="Show what would change, and change nothing.")
@shows_result
def merge_command(project: str, files: list[str], preview: bool, progress: Progress) -> Result:
    """Merge annotators' packages into the project, in any order and as often as needed.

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
        if unknown := set(items) - {conflict.item.id for conflict in conflicts}:
            raise InputError(
                "no_conflict", "There is no conflict on {ids}.", ids=listed(sorted(unknown))
            )
        opened.team.settle(*conflicts, take_rival=keep == "other")
    echo(f"Settled {counted(len(conflicts), 'conflict')}.")
