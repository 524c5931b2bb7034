"""Lists of items, each beside its answers: the Items page, and what lies behind a figure."""

from annotool.gui.browsing.browser import Detail, ItemBrowser
from annotool.gui.browsing.dialog import ItemsDialog, show_items

__all__ = ["Detail", "ItemBrowser", "ItemsDialog", "show_items"]
