"""Every message is data, and names only settings and steps that exist."""

import ast
import re
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest

import annotool
from annotool.cli.main import CommandLine
from annotool.cli.main import annotool as main
from annotool.gui.wording import ACTIONS, WINDOW
from annotool.model.errors import InputError
from annotool.model.messages import PYTHON, Message, using_vocabulary

PACKAGE = Path(annotool.__file__).parent
MESSAGES = {
    "Message",
    "Notice",
    "AnnotoolError",
    "InputError",
    "OutputError",
    "ProjectError",
    "NotATable",
    "WorkerError",
}


@pytest.fixture(scope="module")
def nodes():
    """Each syntax node of the source but the docstrings, with the name of its file."""
    found = []
    for path in PACKAGE.rglob("*.py"):
        every = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in every if isinstance(node, ast.Expr)}
        name = path.relative_to(PACKAGE).as_posix()
        found += [(name, node) for node in every if node not in docstrings]
    return found


@pytest.fixture(scope="module")
def strings(nodes):
    return [
        (name, node.value)
        for name, node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]


def commands(group=main, words=("annotool",)):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield " ".join([*words, name]), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))


def named(strings, what):
    return {name for _, text in strings for name in re.findall(rf"\{{{what}\.(\w+)", text)}


def test_users_text_never_becomes_part_of_a_template(nodes):
    assert not [
        f"{name}:{node.lineno}"
        for name, node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in MESSAGES
        and any(isinstance(argument, ast.JoinedStr) for argument in node.args[1:2])
    ]


def test_no_text_is_put_together_before_it_is_translated(nodes):
    assert not [
        f"{name}:{node.lineno}"
        for name, node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in ("tr", "tr_plural", "translatable")
        and isinstance(node.args[0], ast.JoinedStr | ast.BinOp)
    ]


def test_each_message_has_a_code(nodes):
    assert not [
        f"{name}:{node.lineno}"
        for name, node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in MESSAGES
        and isinstance(code := node.args[0], ast.Constant)
        and not (code.value.isidentifier() and len(node.args) == 2)
    ]


def test_only_the_command_line_spells_flags(strings):
    spelled = re.compile(r"(?<!\S)--[a-z]{2}|`annotool [a-z]")
    outside = [(name, text) for name, text in strings if not name.startswith(("cli/", "gui/app"))]
    assert not [(name, text) for name, text in outside if spelled.search(text)]


def test_each_option_in_a_message_is_a_flag(strings):
    flags = {
        flag
        for _, command in commands()
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
    }
    names = named(strings, "option")
    assert len(names) > 20
    spellings = {name: {CommandLine().option(name, v) for v in ("", "False")} for name in names}
    assert not [name for name in names if not spellings[name] & flags]


def test_each_action_in_a_message_is_a_command_and_a_place_in_the_window(strings):
    names, known = named(strings, "action"), dict(commands())
    assert len(names) > 5
    assert not [name for name in names if CommandLine().action(name).strip("`") not in known]
    assert not names - set(ACTIONS)


def test_each_action_in_a_message_is_a_python_function(strings, project):
    for name in named(strings, "action"):
        dotted = PYTHON.action(name).strip("`()")
        owner, _, rest = dotted.partition(".")
        assert callable(attrgetter(rest)(project) if owner == "project" else resolve_name(dotted))


def test_each_interface_words_a_message_its_own_way():
    template = "{name!r}: give {option.kind:text}, or use {action.merge}."
    error = InputError("example", template, name="{--kind}", file="a.csv", line=3)
    assert (
        str(error) == "a.csv, line 3: '{--kind}': give kind='text', or use `project.team.merge()`."
    )
    with using_vocabulary(CommandLine()):
        assert str(error.cause) == "'{--kind}': give --kind text, or use `annotool merge`."
    with using_vocabulary(WINDOW):
        assert str(Message("example", "Set {option.kind:text}.")) == "Set “Kind” as “Written text”."
