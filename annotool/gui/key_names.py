"""What keys are called on the user's keyboard."""

import re
import sys

from annotool.gui.language import tr
from annotool.model.messages import translatable

_NAMES = {
    translatable("Alt"),
    translatable("Backspace"),
    translatable("Ctrl"),
    translatable("Delete"),
    translatable("End"),
    translatable("Enter"),
    translatable("Esc"),
    translatable("Home"),
    translatable("PgDn"),
    translatable("PgUp"),
    translatable("Shift"),
    translatable("Space"),
    translatable("Tab"),
}
# Qt gives Ctrl's shortcuts to Cmd. The other keys are missing from a MacBook.
_ON_A_MAC = {
    "Alt": "Option",
    "Backspace": "⌫",
    "Ctrl": "Cmd",
    "Delete": "Fn+⌫",
    "End": "Fn+→",
    "Home": "Fn+←",
    "PgDn": "Fn+↓",
    "PgUp": "Fn+↑",
}


def key_names(keys: str) -> str:
    """Keys that are written as on an English PC, such as "Ctrl+Z, Ctrl+Y". Other words stay."""
    return re.sub(r"\w+", lambda word: _name_of(word[0]), keys)


def with_keys(text: str, keys: str) -> str:
    return f"{text} ({key_names(keys)})"


def _name_of(key: str) -> str:
    if sys.platform == "darwin" and key in _ON_A_MAC:
        return _ON_A_MAC[key]
    return tr(key) if key in _NAMES else key
