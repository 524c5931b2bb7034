"""The import wizard."""

from annotool.gui.importing.wizard import ImportWizard

__all__ = ["ImportWizard"]
