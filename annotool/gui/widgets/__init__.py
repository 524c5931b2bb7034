"""The parts that pages are built from. Each shows the text that it is given literally."""

from annotool.gui.widgets.buttons import (
    Button,
    CheckBox,
    IconButton,
    MenuButton,
    add_action,
)
from annotool.gui.widgets.dialogs import (
    Dialog,
    ask_text,
    choose_file,
    choose_files,
    choose_folder,
    choose_save_file,
    confirm,
    tell,
)
from annotool.gui.widgets.fields import CheckList, Choice, SearchBox, form
from annotool.gui.widgets.layout import (
    STRETCH,
    Card,
    Divider,
    Stack,
    Tabs,
    clear,
    column,
    holding,
    row,
    scrolling,
)
from annotool.gui.widgets.notices import Banner, EmptyState, toast
from annotool.gui.widgets.progress import ProgressStrip
from annotool.gui.widgets.text import (
    ElidedText,
    Glyph,
    Text,
    literal_caption,
    literal_tip,
    set_role,
    set_tip,
)

__all__ = [
    "STRETCH",
    "Banner",
    "Button",
    "Card",
    "CheckBox",
    "CheckList",
    "Choice",
    "Dialog",
    "Divider",
    "ElidedText",
    "EmptyState",
    "Glyph",
    "IconButton",
    "MenuButton",
    "ProgressStrip",
    "SearchBox",
    "Stack",
    "Tabs",
    "Text",
    "add_action",
    "ask_text",
    "choose_file",
    "choose_files",
    "choose_folder",
    "choose_save_file",
    "clear",
    "column",
    "confirm",
    "form",
    "holding",
    "literal_caption",
    "literal_tip",
    "row",
    "scrolling",
    "set_role",
    "set_tip",
    "tell",
    "toast",
]
