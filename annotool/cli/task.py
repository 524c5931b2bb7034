"""`annotool task`: setting tasks and labels up without the window."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import comma_list, option_group, project_argument, task_option
from annotool.cli.output import echo, shows_result
from annotool.kinds import KINDS
from annotool.model.task import Attribute, RelationType, Task

if TYPE_CHECKING:
    from annotool.reports.result import Result


def _scale(ctx: click.Context, param: click.Parameter, text: str | None) -> list[float] | None:
    try:
        numbers = None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if numbers is not None and len(numbers) not in (2, 3):
        raise click.BadParameter("Write LOW,HIGH or LOW,HIGH,STEP, as in 1,5.")
    return numbers


def _guidelines(ctx: click.Context, param: click.Parameter, path: Path | None) -> str | None:
    from annotool.formats.options import ReadOptions
    from annotool.formats.source import source_at

    return None if path is None else source_at(path, ReadOptions()).text


_settings_options = option_group(
    click.option("--kind", type=click.Choice(list(KINDS)), help="The kind of answer."),
    click.option("--labels", metavar="A,B,C", callback=comma_list, help="The labels, in order."),
    click.option(
        "--scale", metavar="LOW,HIGH[,STEP]", callback=_scale, help="The numeric range of a rating."
    ),
    click.option(
        "--fields", metavar="A,B", callback=comma_list, help="The fields that the desk shows."
    ),
    click.option("--start-from", metavar="FIELD", help="The field with the initial text or tags."),
    click.option("--column", metavar="NAME", help="For token tags, their column in CoNLL-U."),
    click.option("--file-order/--own-order", default=None, help="The same order for all, or not."),
    click.option(
        "--guidelines",
        type=click.Path(path_type=Path),
        callback=_guidelines,
        help="A Markdown file.",
    ),
)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _show(*tasks: Task, remark: str = "") -> None:
    from annotool.workflow.setup import task_summary

    for task in tasks:
        echo(task_summary(task) + remark)


@click.group("task")
def task_command() -> None:
    """Set up tasks and their labels.

    \b
    Example:
      annotool task add study.annotool tone --labels negative,neutral,positive
    """


@task_command.command("list")
@project_argument
def list_tasks(project: str) -> None:
    """List the tasks.

    \b
    Example:
      annotool task list study.annotool
    """
    with annotool.Project.open(project) as opened:
        _show(*opened.tasks)
        _show(*opened.setup.archived_tasks(), remark=" [archived]")


@task_command.command("add")
@project_argument
@click.argument("name")
@_settings_options
def add_task(project: str, name: str, **settings: Any) -> None:
    """Add a task, by default of the kind category.

    \b
    Example:
      annotool task add study.annotool fluency --kind rating --scale 1,5
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.add_task(name, **_given(settings)))


@task_command.command("set")
@project_argument
@task_option
@click.option("--name", help="A new name for the task.")
@_settings_options
def change_task(project: str, task: str | None, **settings: Any) -> None:
    """Change a task. A label that answers use cannot be dropped, only retired or merged.

    \b
    Example:
      annotool task set study.annotool --task tone --guidelines guidelines.md
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.change_task(task, **_given(settings)))


@task_command.command("rename-label")
@project_argument
@click.argument("label")
@click.argument("new_name")
@task_option
def rename_label(project: str, label: str, new_name: str, task: str | None) -> None:
    """Rename a label, in every answer too.

    \b
    Example:
      annotool task rename-label study.annotool neutral mixed --task tone
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.rename_label(task, label, new_name))


@task_command.command("merge-labels")
@project_argument
@click.argument("label")
@click.argument("into")
@task_option
def merge_labels(project: str, label: str, into: str, task: str | None) -> None:
    """Replace LABEL with INTO in every answer, after a backup.

    \b
    Example:
      annotool task merge-labels study.annotool mixed negative --task tone
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.merge_labels(task, label, into))


@task_command.command("retire-label")
@project_argument
@click.argument("label")
@click.option("--message", metavar="TEXT", help="Send its answers back for a redo, saying this.")
@task_option
@shows_result
def retire_label(project: str, label: str, message: str | None, task: str | None) -> Result:
    """Stop offering a label, and list its answers. No item is gold with it.

    \b
    Example:
      annotool task retire-label study.annotool other --message "Choose the nearest label."
    """
    with annotool.Project.open(project) as opened:
        return opened.setup.retire_label(task, label, message=message)


@task_command.command("split-label")
@project_argument
@click.argument("label")
@click.option("--into", metavar="A,B", required=True, callback=comma_list, help="The finer labels.")
@click.option("--message", metavar="TEXT", help="Shown with each redo.")
@task_option
@shows_result
def split_label(
    project: str, label: str, into: list[str], message: str | None, task: str | None
) -> Result:
    """Retire a label, put finer ones in its place, and send its answers back for a redo.

    \b
    Example:
      annotool task split-label study.annotool negative --into angry,sad
    """
    with annotool.Project.open(project) as opened:
        return opened.setup.split_label(task, label, into, message=message)


@task_command.command("restore-label")
@project_argument
@click.argument("label")
@task_option
def restore_label(project: str, label: str, task: str | None) -> None:
    """Offer a retired label again.

    \b
    Example:
      annotool task restore-label study.annotool other
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.restore_label(task, label))


@task_command.command("archive")
@project_argument
@click.argument("name")
def archive_task(project: str, name: str) -> None:
    """Hide a task from desks and lists. It keeps its answers and gold.

    \b
    Example:
      annotool task archive study.annotool fluency
    """
    with annotool.Project.open(project) as opened:
        opened.setup.archive_task(name)
    echo(f"Archived the task {name!r}.")


@task_command.command("restore")
@project_argument
@click.argument("name")
def restore_task(project: str, name: str) -> None:
    """Make an archived task active again.

    \b
    Example:
      annotool task restore study.annotool fluency
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.restore_task(name))


_description_option = click.option("--description", help="What it means, shown to annotators.")


@task_command.command("set-attribute")
@project_argument
@click.argument("name")
@task_option
@click.option("--type", type=click.Choice(["flag", "choice", "text"]), help="By default, a flag.")
@click.option("--choices", metavar="A,B,C", callback=comma_list, help="The values of a choice.")
@_description_option
def set_attribute(project: str, name: str, task: str | None, **settings: Any) -> None:
    """Add an attribute that spans may have, or change it.

    \b
    Example:
      annotool task set-attribute study.annotool certainty --choices sure,likely
    """
    given = _given(settings)
    if given.get("choices"):
        given.setdefault("type", "choice")
    elif given.get("type") in ("flag", "text"):
        given["choices"] = ()
    with annotool.Project.open(project) as opened:
        old = next((a for a in opened.task(task).attributes if a.name == name), Attribute(name))
        _show(opened.setup.set_attribute(task, replace(old, declared=True, **given)))


@task_command.command("set-relation")
@project_argument
@click.argument("name")
@task_option
@click.option("--directed/--undirected", default=None, help="By default, it has a direction.")
@_description_option
def set_relation(project: str, name: str, task: str | None, **settings: Any) -> None:
    """Add a type of relation between spans, or change it.

    \b
    Example:
      annotool task set-relation study.annotool "same as" --undirected
    """
    with annotool.Project.open(project) as opened:
        old = next((r for r in opened.task(task).relations if r.name == name), RelationType(name))
        _show(opened.setup.set_relation(task, replace(old, declared=True, **_given(settings))))


@task_command.command("rename-attribute")
@project_argument
@click.argument("name")
@click.argument("new_name")
@task_option
@click.option("--choice", help="Rename this choice of the attribute instead.")
def rename_attribute(
    project: str, name: str, new_name: str, task: str | None, choice: str | None
) -> None:
    """Rename an attribute or one of its choices, in every answer too.

    \b
    Example:
      annotool task rename-attribute study.annotool certainty --choice likely probable
    """
    with annotool.Project.open(project) as opened:
        if choice is None:
            _show(opened.setup.rename_attribute(task, name, new_name))
        else:
            _show(opened.setup.rename_choice(task, name, choice, new_name))


@task_command.command("rename-relation")
@project_argument
@click.argument("name")
@click.argument("new_name")
@task_option
def rename_relation(project: str, name: str, new_name: str, task: str | None) -> None:
    """Rename a type of relation, in every answer too.

    \b
    Example:
      annotool task rename-relation study.annotool "same as" equals
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.rename_relation(task, name, new_name))


@task_command.command("remove-attribute")
@project_argument
@click.argument("name")
@task_option
def remove_attribute(project: str, name: str, task: str | None) -> None:
    """Remove an attribute that no answer uses.

    \b
    Example:
      annotool task remove-attribute study.annotool certainty
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.remove_attribute(task, name))


@task_command.command("remove-relation")
@project_argument
@click.argument("name")
@task_option
def remove_relation(project: str, name: str, task: str | None) -> None:
    """Remove a type of relation that no answer uses.

    \b
    Example:
      annotool task remove-relation study.annotool equals
    """
    with annotool.Project.open(project) as opened:
        _show(opened.setup.remove_relation(task, name))
