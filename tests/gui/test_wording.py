"""No message reaches the window in the command line's terms."""

import ast
import re
from pathlib import Path

import annotool
from annotool.gui.widgets import Banner
from annotool.model.gold import Rule

COMMAND_LINE = re.compile(r"(?<!\S)--[a-z]|`annotool ")
# Refusals of calls that the window's forms cannot make.
NOT_FROM_THE_WINDOW = re.compile(
    r"--threshold goes|--min-confidence is|--average and|--into|Add --force|has no use for"
)


def sentences(node):
    """Each string in the code but the docstrings, with a number in an f-string's gaps."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "1" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from sentences(child)


def test_no_message_in_the_source_shows_with_an_option_or_a_command(qtbot):
    package = Path(annotool.__file__).parent
    sources = (
        path.read_text(encoding="utf-8")
        for path in package.rglob("*.py")
        if path.relative_to(package).parts[0] not in ("cli", "gui")
    )
    messages = [
        sentence
        for source in filter(re.compile("--|`annotool").search, sources)
        for sentence in sentences(ast.parse(source))
        if COMMAND_LINE.search(sentence) and not NOT_FROM_THE_WINDOW.search(sentence)
    ]
    assert len(messages) > 50
    messages.append(
        str(Rule("majority", threshold=0.6, min_votes=3, gray_share=0.1, average="mean"))
    )
    assert not [text for m in messages if COMMAND_LINE.search(text := Banner(m).text())]
