"""Write the reference pages for Python and for the commands, from docstrings and help texts.

Each page keeps its introduction, which is everything above the marker.
"""

import ast
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import Any

import click

import annotool
from annotool import workflow
from annotool.cli.main import annotool as program

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
MARKER = "<!-- scripts/reference.py writes the rest of this page. -->"
# Sphinx's mark for a member that other modules use, but that is no part of the public API.
PRIVATE = ":meta private:"
# An option that this many commands have is described only once.
SHARED_FROM = 4

PARTS = (
    "workflow.setup.Setup",
    "workflow.sampling.samples.Samples",
    "workflow.team.api.Team",
    "workflow.desk.Desk",
    "workflow.gold.Gold",
    "workflow.gold.GrayZone",
    "workflow.scoring.runs.Runs",
    "workflow.models.store.Models",
    "workflow.corrections.Corrections",
    "workflow.safety.Safety",
)
KEYWORDS = tuple(f"formats.options.{n}Keywords" for n in ("File", "Read", "Task", "Import"))
NESTED_TYPES = ("model.gold_version.GoldItem", "workflow.scoring.scorecard.SystemScore")


def load(paths: Iterable[str]) -> list[type]:
    places = (f"annotool.{path}".rsplit(".", 1) for path in paths)
    return [getattr(import_module(module), name) for module, name in places]


def public_api() -> dict[str, list[Any]]:
    """The functions and classes of each chapter."""
    exported = [getattr(annotool, name) for name in annotool.__all__]
    project = [annotool.Project, *load(PARTS)]
    classes = [entry for entry in exported if inspect.isclass(entry) and entry not in project]
    errors = [entry for entry in classes if issubclass(entry, Exception)]
    return {
        "Functions": [entry for entry in exported if not inspect.isclass(entry)],
        "Project and its parts": project,
        "Options for reading files": load(KEYWORDS),
        "Data and results": [entry for entry in classes if entry not in errors]
        + load(NESTED_TYPES),
        "Errors": errors,
    }


def ancestors(owner: type) -> list[type]:
    """The class, and those of our base classes that have no entry of their own."""
    ours = [base for base in owner.__mro__[1:] if base.__module__.startswith("annotool")]
    return [owner, *(base for base in ours if base.__name__ not in annotool.__all__)]


def members(owner: type) -> Iterator[tuple[str, Any]]:
    """Each public method and property, as the function behind it."""
    documented = [base for base in owner.__mro__ if base not in ancestors(owner)]
    for base in ancestors(owner):
        for name, member in vars(base).items():
            if name.startswith("_") or any(name in vars(other) for other in documented):
                continue
            for wrapped in ("fget", "func", "__func__"):
                member = getattr(member, wrapped, member)
            if inspect.isfunction(member) and PRIVATE not in (member.__doc__ or ""):
                yield name, member


def is_property(owner: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(owner, name), property | cached_property)


def definition(entry: Any) -> Any:
    """The parsed source, which writes types briefly, and the same in every Python version."""
    return ast.parse(textwrap.dedent(inspect.getsource(entry))).body[0]


def fields(owner: type) -> list[str]:
    """The names of the annotated attributes."""
    names = (name for base in ancestors(owner)[::-1] for name in inspect.get_annotations(base))
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def return_type(function: Any) -> str:
    returns = definition(function).returns
    return ast.unparse(returns).strip("'") if returns else ""


def signature(name: str, function: Any) -> str:
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(definition(function).args))
    # A reader wants a default's value, and not the name of its constant.
    defaults = function.__globals__
    arguments = re.sub(r"=([A-Z_]{2,})\b", lambda found: f"={defaults[found[1]]!r}", arguments)
    arguments = re.sub(r"(: [^=]+)=", r"\1 = ", arguments)
    returns = return_type(function)
    line = f"{name}({arguments})" + (f" -> {returns}" if returns else "")
    # Lines break only between parameters.
    parts = re.split(r"(?<=,) (?=\*|\w+:)", line)
    lines = [parts[0]]
    for part in parts[1:]:
        if len(lines[-1]) + len(part) < 96:
            lines[-1] += f" {part}"
        else:
            lines.append(f"    {part}")
    return code("py", "\n".join(lines))


def code(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    lines = [header, ["---"] * len(header), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def docstring(text: str) -> Iterator[str]:
    """A docstring in Google's style, as Markdown paragraphs."""
    headers = {"Args:": "Parameter", "Attributes:": "Attribute", "Raises:": "Error"}
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        first, _, rest = paragraph.partition("\n")
        if first in headers:
            entries = re.findall(r"^    (\S+): (.*(?:\n {8}.*)*)", rest, re.M)
            yield table([headers[first], "Meaning"], [(f"`{n}`", text) for n, text in entries])
        elif first.startswith(">>>"):
            yield code("pycon", paragraph)
        else:
            yield paragraph


def class_entry(owner: type) -> Iterator[str]:
    paragraphs = list(docstring(owner.__doc__ or ""))
    for base in ancestors(owner)[1:]:
        paragraphs += [p for p in docstring(base.__doc__ or "") if p.startswith("| Attribute")]
    yield from paragraphs
    others = [name for name in fields(owner) if f"`{name}`" not in "".join(paragraphs)]
    if others and not issubclass(owner, dict):
        yield f"Other attributes: {names(others)}."
    methods = dict(members(owner))
    if properties := {name: methods.pop(name) for name in [*methods] if is_property(owner, name)}:
        rows = [(f"`{n}`", f"`{return_type(get)}`", get.__doc__) for n, get in properties.items()]
        yield table(["Property", "Type", "Meaning"], rows)
    for name, function in methods.items():
        yield from (f"#### {owner.__name__}.{name}", signature(name, function))
        yield from docstring(function.__doc__ or "")


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def other_results(page: str) -> Iterator[tuple[str, str]]:
    """The results that the page's signatures return, and that have no entry of their own."""
    modules = walk_packages(workflow.__path__, "annotool.workflow.")
    found = {
        name: entry
        for module in modules
        for name, entry in vars(import_module(module.name)).items()
        if inspect.isclass(entry) and issubclass(entry, annotool.Result)
    }
    returned = set(re.findall(r"\w+", " ".join(re.findall(r"\) -> (.*)", page))))
    for name in sorted(returned & found.keys() - set(annotool.__all__)):
        yield f"`{name}`", names(fields(found[name]))


def link(title: str) -> str:
    return f"[{title}](#{title.lower().replace(' ', '-')})"


def python_reference() -> Iterator[str]:
    chapters, body = public_api(), []
    for title, entries in chapters.items():
        body.append(f"## {title}")
        for entry in entries:
            body.append(f"### {entry.__name__}")
            if inspect.isclass(entry):
                body += class_entry(entry)
            else:
                body += [signature(entry.__name__, entry), *docstring(entry.__doc__)]
    index = [
        (title, ", ".join(link(entry.__name__) for entry in entries))
        for title, entries in chapters.items()
    ]
    yield from ("## Index", table(["Chapter", "Entries"], index), *body)
    yield from ("## Other results", "Each of these is a [Result](#result).")
    yield table(["Class", "Attributes"], other_results("\n".join(body)))


def commands(context: click.Context | None = None) -> Iterator[click.Context]:
    """The context of each command and subcommand, in the order of the help."""
    context = context or click.Context(program, info_name="annotool")
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            child = click.Context(command, parent=context, info_name=name)
            yield child
            yield from commands(child)


def options(context: click.Context) -> list[tuple[str, str]]:
    """Each option's spelling and help, as `--help` prints them."""
    own = [entry for entry in context.command.params if isinstance(entry, click.Option)]
    records = filter(None, (option.get_help_record(context) for option in own))
    return [(f"`{spelling}`", escaped(text)) for spelling, text in records]


def escaped(text: str) -> str:
    return text.replace("*", r"\*")


def command_help(text: str) -> Iterator[str]:
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        # click's mark for lines that must not be wrapped.
        verbatim = paragraph.startswith("\b")
        yield code("text", paragraph.removeprefix("\b\n")) if verbatim else escaped(paragraph)


def command_reference() -> Iterator[str]:
    contexts = list(commands())
    uses = Counter(option for context in contexts for option in options(context))
    shared = [option for option, count in uses.items() if count >= SHARED_FROM]
    leaves = [context for context in contexts if not isinstance(context.command, click.Group)]
    index = [(link(c.command_path), c.command.get_short_help_str(200)) for c in leaves]
    yield from ("## Index", table(["Command", "What it does"], index))
    yield from ("## Shared options", "Each command's entry says which of these it takes.")
    yield table(["Option", "Meaning"], sorted(shared))
    yield "## All commands"
    for context in leaves:
        usage = [context.command_path, *context.command.collect_usage_pieces(context)]
        yield from (f"### {context.command_path}", code("text", " ".join(usage)))
        yield from command_help(context.command.help)
        if own := [option for option in options(context) if option not in shared]:
            yield table(["Option", "Meaning"], own)
        if context.command.epilog:
            yield from command_help(context.command.epilog)
        if rest := [option for option in options(context) if option in shared]:
            flags = (re.search(r"--[\w-]+", spelling)[0] for spelling, _ in rest)
            yield f"{link('Shared options')}: {names(flags)}."


PAGES = {"python.md": python_reference, "commands.md": command_reference}


def page(name: str) -> str:
    introduction = (FOLDER / name).read_text("utf-8").partition(MARKER)[0].rstrip()
    return "\n\n".join([introduction, MARKER, *PAGES[name]()]) + "\n"


if __name__ == "__main__":
    for name in PAGES:
        (FOLDER / name).write_text(page(name), "utf-8", newline="\n")
