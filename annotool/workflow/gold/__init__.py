"""From votes to a gold version that can be cited."""

from annotool.workflow.gold.api import Gold, GrayZone

__all__ = ["Gold", "GrayZone"]
