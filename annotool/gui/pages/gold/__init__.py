"""Adjudication, the gray zone and frozen versions."""

from annotool.gui.pages.gold.page import GoldPage

__all__ = ["GoldPage"]
