"""Writing a project's current answers to a file."""

from annotool.workflow.exporting.answers import export

__all__ = ["export"]
