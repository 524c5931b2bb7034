"""The `annotool` command: finds a subcommand, and turns errors into messages."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from annotool import __version__
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import AnnotoolError, without_passwords
from annotool.model.messages import Vocabulary, shortened, using_vocabulary

# In the order of the work. Each module holds a click command called `<name>_command`.
_MODULES = {
    "open": "window",
    "demo": "window",
    "import": "importing",
    "task": "task",
    "sample": "sample",
    "assign": "team",
    "next": "planning",
    "unassign": "history",
    "grant": "logins",
    "revoke": "logins",
    "logins": "logins",
    "pack": "team",
    "merge": "team",
    "settle": "team",
    "status": "team",
    "inbox": "team",
    "reply": "team",
    "redo": "team",
    "example": "team",
    "agree": "agree",
    "gray": "gold",
    "gold": "gold",
    "learn": "planning",
    "score": "score",
    "runs": "score",
    "report": "report",
    "models": "models",
    "judge": "models",
    "estimate": "models",
    "corpus": "corpus",
    "export": "export",
    "items": "history",
    "annotator": "history",
    "log": "history",
    "undo": "history",
    "check": "safety",
    "backup": "safety",
    "restore": "safety",
    "copy": "safety",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return getattr(import_module(f"annotool.cli.{_MODULES[cmd_name]}"), f"{cmd_name}_command")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A double-clicked project arrives as the only argument.
        if len(args) == 1 and args[0].lower().endswith(PROJECT_SUFFIX):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        ctx.with_resource(using_vocabulary(CommandLine()))
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # click ends quietly on this one.
            raise
        except (AnnotoolError, OSError, UnicodeEncodeError, click.UsageError) as error:
            from annotool.reports.terminal import printable

            report = _error_json(error)
            if as_json:
                # Standard output may be what failed.
                with suppress(OSError):
                    click.echo(json.dumps({"error": report}, indent=2))
            if not isinstance(error, click.UsageError):
                # Our own errors list their choices below the message.
                text = str(error) if isinstance(error, AnnotoolError) else report["message"]
                raise click.ClickException(printable(text)) from error
            # It may quote an argument that holds a password.
            raise click.UsageError(report["message"], error.ctx) from None
        except KeyboardInterrupt:
            ctx.exit(130)


def _error_json(error: Exception) -> dict[str, Any]:
    if isinstance(error, AnnotoolError):
        return error.to_json()
    if isinstance(error, click.UsageError):
        return {"code": "usage", "message": without_passwords(error.format_message())}
    if isinstance(error, UnicodeEncodeError):
        # Python lets the bytes of another encoding into arguments, and no project can store them.
        text = shortened(without_passwords(error.object), 60)
        return {
            "code": "bad_encoding",
            "message": f"{text!r} cannot be written as {error.encoding}.",
        }
    return {"code": "system", "message": without_passwords(str(error))}


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="annotool")
@click.pass_context
def annotool(ctx: click.Context) -> None:
    """From raw texts to a gold standard you can defend.

    Without a command, the desktop app opens.

    \b
    Examples:
      annotool demo
      annotool agree labels.csv
      annotool score gold.csv system.csv
    """
    if ctx.invoked_subcommand is None:
        from annotool.gui.app import run

        run(None)


class CommandLine(Vocabulary):
    def option(self, name: str, value: str) -> str:
        flag = name.strip("_").replace("_", "-")
        if value == "False":
            return f"--no-{flag}"
        return f"--{flag}" if value in ("", "True") else f"--{flag} {value}"

    def arguments(self, options: Mapping[str, Any]) -> list[str]:
        from annotool.cli.reading import as_flags

        return as_flags(options)

    def typed(self, options: Mapping[str, Any]) -> str:
        return shlex.join(self.arguments(options))

    def action(self, name: str) -> str:
        command = name.removesuffix("_data").replace("_", " ", 1).replace("_", "-")
        return f"`annotool {command}`"


def main() -> None:
    # Our matrices are too small to gain from threads, which spin, and lose much on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        # Windows would write to a file or a pipe in its local code page.
        if isinstance(stream, TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # With the arguments given, click leaves `*` alone in patterns for columns on Windows.
    annotool(sys.argv[1:], prog_name="annotool")
