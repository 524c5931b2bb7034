"""The Team page: progress by person, assignments, packages and their conflicts."""

from annotool.gui.pages.team.page import TeamPage

__all__ = ["TeamPage"]
