"""Taking steps back: `annotool log`, `undo`, `items`, `annotator` and `unassign`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

import annotool
from annotool.cli.options import comma_list, project_argument, seed_option
from annotool.cli.output import shows_result

if TYPE_CHECKING:
    from annotool.reports.result import Result

_items_argument = click.argument("ids", metavar="ITEM...", nargs=-1, required=True)
_preview_option = click.option("--preview", is_flag=True, help="Say what would happen, and stop.")


@click.command("log")
@project_argument
@shows_result
def log_command(project: str) -> Result:
    """List the lead's operations, each with an id.

    \b
    Example:
      annotool log study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.log()


@click.command("undo")
@project_argument
@click.argument("id", type=int, required=False)
@_preview_option
@shows_result
def undo_command(project: str, id: int | None, preview: bool) -> Result:
    """Undo any operation, and keep all later work.

    Without an ID, each call steps one operation further back. An undo has an id of its own: undo
    that to bring the operation back.

    \b
    Examples:
      annotool undo study.annotool
      annotool undo study.annotool 4
    """
    with annotool.Project.open(project) as opened:
        return opened.undo(id, preview=preview)


@click.group("items")
def items_command() -> None:
    """Retire, restore or correct items.

    \b
    Example:
      annotool items retire study.annotool r17 r52
    """


@items_command.command("retire")
@project_argument
@_items_argument
@shows_result
def retire_items(project: str, ids: tuple[str, ...]) -> Result:
    """Take items out of desks, samples, gold and every figure. Their answers are kept.

    \b
    Example:
      annotool items retire study.annotool r17 r52
    """
    with annotool.Project.open(project) as opened:
        return opened.corrections.retire_items(ids)


@items_command.command("restore")
@project_argument
@_items_argument
@shows_result
def restore_items(project: str, ids: tuple[str, ...]) -> Result:
    """Bring retired items back, with their answers.

    \b
    Example:
      annotool items restore study.annotool r17
    """
    with annotool.Project.open(project) as opened:
        return opened.corrections.restore_items(ids)


@items_command.command("edit")
@project_argument
@click.argument("id", metavar="ITEM")
@click.option("--text", required=True, help="The corrected text.")
@click.option("--redo", is_flag=True, help="The meaning has changed: ask for every answer again.")
@shows_result
def edit_item(project: str, id: str, text: str, redo: bool) -> Result:
    """Correct an item's text. Its answers and gold stay.

    Spans move with their words. An answer with a span whose place is in doubt goes back for a redo.

    \b
    Example:
      annotool items edit study.annotool r17 --text "The soup was cold."
    """
    with annotool.Project.open(project) as opened:
        return opened.corrections.edit_item(id, text=text, redo=redo)


@click.group("annotator")
def annotator_command() -> None:
    """Exclude an annotator's work, or include it again.

    \b
    Example:
      annotool annotator exclude study.annotool Cy --reason "failed the controls"
    """


@annotator_command.command("exclude")
@project_argument
@click.argument("name")
@click.option("--reason", default="", help="Why, for the history and for reports.")
@click.option(
    "--reassign-to", metavar="A,B", callback=comma_list, help="Who takes this person's items."
)
@seed_option
@shows_result
def exclude(
    project: str, name: str, reason: str, reassign_to: list[str] | None, seed: int
) -> Result:
    """Leave someone's answers out of every figure and of the gold. They are kept.

    \b
    Example:
      annotool annotator exclude study.annotool Cy --reason "too fast" --reassign-to Ana,Bo
    """
    with annotool.Project.open(project) as opened:
        return opened.corrections.exclude(
            name, reason=reason, reassign_to=reassign_to or (), seed=seed
        )


@annotator_command.command("include")
@project_argument
@click.argument("name")
@shows_result
def include(project: str, name: str) -> Result:
    """Let an excluded annotator's answers count again.

    \b
    Example:
      annotool annotator include study.annotool Cy
    """
    with annotool.Project.open(project) as opened:
        return opened.corrections.include(name)


@click.command("unassign")
@project_argument
@click.option("--batch", metavar="NAME", help="Only the assignments of this batch.")
@click.option("--annotator", metavar="NAME", help="Only this person's assignments.")
@_preview_option
@shows_result
def unassign_command(
    project: str, batch: str | None, annotator: str | None, preview: bool
) -> Result:
    """Cancel the assignments that are not started. Every answer stays.

    \b
    Example:
      annotool unassign study.annotool --batch pilot --annotator Cy
    """
    with annotool.Project.open(project) as opened:
        return opened.corrections.unassign(batch=batch, annotator=annotator, preview=preview)
