"""Bring the catalogues up to date with the source, and compile them.

It lists each text that lacks a translation. Write those into the .po files and run it again.
"""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from annotool.gui.language import CATALOGUES, DOMAIN, ENGLISH, LANGUAGES

PACKAGE = CATALOGUES.parents[1]
CODES = [code for code in LANGUAGES if code != ENGLISH]

# Functions, and which of their arguments are texts.
MARKS = {"tr": [0], "tr_plural": [0, 1], "translatable": [0], "Plural": [0, 1]}
MESSAGES = {
    **{name: [1] for name in ("Message", "Notice", "InputError", "OutputError", "ProjectError")},
    "progress": [0],
}
# An annotator's steps run through these modules, so their messages need no mark.
ANNOTATORS_MODULES = (
    "files.py",
    "gui/media/",
    "gui/opening.py",
    "storage/backend.py",
    "storage/conflicts.py",
    "storage/database.py",
    "storage/integrity.py",
    "storage/journal.py",
    "storage/media.py",
    "storage/merging.py",
    "storage/migrations/__init__.py",
    "storage/opening.py",
    "storage/postgres.py",
    "storage/sqlite.py",
    "workflow/desk/",
    "workflow/safety.py",
)


def extract() -> Catalog:
    """Every text to translate, with the modules that use it."""
    texts = Catalog()
    for name in sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py")):
        keywords = MARKS | MESSAGES if name.startswith(ANNOTATORS_MODULES) else MARKS
        for text in _texts_in((PACKAGE / name).read_text(encoding="utf-8"), keywords):
            texts.add(text, locations=[(name, None)])
    return texts


def _texts_in(source: str, keywords: Mapping[str, list[int]]) -> Iterator[str | tuple[str, ...]]:
    # Parsing every module would take several times as long.
    if not re.search(rf"\b({'|'.join(keywords)})\(", source):
        return
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        places = keywords.get(getattr(call.func, "id", ""), [])
        given = [argument for place, argument in enumerate(call.args) if place in places]
        if given and all(isinstance(argument, ast.Constant) for argument in given):
            yield given[0].value if len(given) == 1 else tuple(each.value for each in given)


def path_of(code: str) -> Path:
    return CATALOGUES / code / "LC_MESSAGES" / f"{DOMAIN}.po"


def read(code: str) -> Catalog:
    if not path_of(code).exists():
        comment = "# Model-written. No native speaker has reviewed these translations."
        return Catalog(code, header_comment=comment, project=DOMAIN, fuzzy=False)
    with path_of(code).open("rb") as file:
        return read_po(file, abort_invalid=True)


def compiled(catalogue: Catalog) -> bytes:
    content = BytesIO()
    write_mo(content, catalogue)
    return content.getvalue()


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def faults(catalogue: Catalog, texts: Catalog) -> list[str]:
    """A line for each translation that is missing, stale or unfit for its text."""
    wanted = {tuple(forms(text.id)) for text in texts if text.id}
    present = {tuple(forms(entry.id)): entry for entry in catalogue if entry.id}
    found = dict.fromkeys(wanted - set(present), "missing")
    for text, entry in present.items():
        found[text] = _fault(entry, catalogue.num_plurals) if text in wanted else "stale"
    return sorted(f"{fault}: {text[0]!r}" for text, fault in found.items() if fault)


def _fault(entry: Message, plurals: int) -> str | None:
    translations = forms(entry.string)
    if entry.fuzzy or not any(translations):
        return "missing"
    if not all(translations) or len(translations) != (plurals if entry.pluralizable else 1):
        return "wrong plural forms"
    if any(_placeholders(each) != _placeholders(forms(entry.id)[-1]) for each in translations):
        return "wrong placeholders"
    return None


def _placeholders(template: str) -> set[tuple[str, str | None]] | None:
    """A translation may put its own quotation marks in the place of `!r`."""
    try:
        return {
            (name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None
        }
    except ValueError:
        return None


def update(code: str, texts: Catalog) -> Catalog:
    catalogue, path = read(code), path_of(code)
    catalogue.update(texts, no_fuzzy_matching=True, update_creation_date=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
    path.with_suffix(".mo").write_bytes(compiled(read(code)))
    return catalogue


if __name__ == "__main__":
    texts = extract()
    lines = [f"{code}, {fault}" for code in CODES for fault in faults(update(code, texts), texts)]
    sys.exit("\n".join(lines) or None)
