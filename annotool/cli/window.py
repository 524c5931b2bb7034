"""`annotool` and `annotool open`: the desktop app."""

import click

from annotool.cli.agree import agree_command
from annotool.cli.output import echo, terminal_progress
from annotool.gui.app import run
from annotool.gui.display import why_no_window


@click.command("open")
@click.argument("project", required=False)
def open_command(project: str | None) -> None:
    """Open a project in the desktop app.

    PROJECT is a project file, a package, or a postgresql:// URL. A data file starts a new project.

    \b
    Example:
      annotool open study.annotool
    """
    run(project)


@click.command("demo")
@click.argument("folder", required=False, type=click.Path(file_okay=False))
@click.option("--media", is_flag=True, help="The small example of pictures and clips.")
@click.option("--no-window", is_flag=True, help="Print the agreement report instead.")
@click.option("--force", is_flag=True, help="Build it again. The old one is kept as a backup.")
@click.pass_context
def demo_command(
    ctx: click.Context, folder: str | None, media: bool, no_window: bool, force: bool
) -> None:
    """Build the example project, and open it.

    Its annotators and systems are simulated. By default, it goes in annotool's data folder.

    \b
    Example:
      annotool demo example
    """
    from annotool.workflow.demo import build_demo

    with terminal_progress() as progress:
        path = str(build_demo(folder, media=media, force=force, progress=progress))
    obstacle = None if no_window else why_no_window()
    if not (no_window or obstacle):
        run(path)
        return
    words = [path] if media else [path, "--task", "topic"]
    with agree_command.make_context("agree", words, ctx) as agreeing:
        agree_command.invoke(agreeing)
    echo(f"\nThe example project is {path}", err=True)
    if obstacle:
        echo(f"No window opened. {obstacle}", err=True)
