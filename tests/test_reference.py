"""The generated reference pages are complete and up to date."""

import ast
import inspect
import re

import click
import pytest

import annotool
from scripts import reference

# The page's introduction describes these once.
COMMON_PARAMETERS = {"self", "cls", "task", "progress", "by", "reason"}


def public_entries():
    for entries in reference.public_api().values():
        for entry in entries:
            yield entry.__name__, entry
            if inspect.isclass(entry):
                for name, function in reference.members(entry):
                    yield f"{entry.__name__}.{name}", function


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_page_is_up_to_date(name):
    is_current = (reference.FOLDER / name).read_text("utf-8") == reference.page(name)
    assert is_current, "Run python scripts/reference.py"


def test_every_public_name_has_a_docstring():
    # A dataclass without a docstring makes one up, so the source is asked.
    bare = [
        name
        for name, entry in public_entries()
        if not ast.get_docstring(reference.definition(entry))
    ]
    assert bare == []


def test_every_parameter_is_documented():
    missing = [
        f"{name}({parameter})"
        for name, entry in public_entries()
        if inspect.isfunction(entry)
        for parameter in inspect.signature(entry).parameters.keys() - COMMON_PARAMETERS
        if not re.search(rf"`{parameter}`|^ +\**{parameter}:", entry.__doc__ or "", re.M)
    ]
    assert missing == []


def test_every_part_of_a_project_has_an_entry(tmp_path):
    with annotool.Project.create(tmp_path / "empty.annotool") as project:
        names = [name for name, _ in reference.members(annotool.Project)]
        types = {type(getattr(project, name)) for name in names}
    parts = {part for part in types if part.__module__.startswith("annotool.workflow")}
    assert parts == set(reference.load(reference.PARTS)) - {annotool.Desk}


def test_every_command_has_an_example_and_every_option_a_help_text():
    for context in reference.commands():
        command, call = context.command, context.command_path
        assert call in command.help.partition("Example")[2], call
        options = [entry for entry in command.params if isinstance(entry, click.Option)]
        assert [option.name for option in options if not option.help] == [], call
