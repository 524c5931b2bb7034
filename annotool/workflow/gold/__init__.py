"""From votes to a gold version that can be cited."""

from annotool.workflow.gold.deciding import GrayZone
from annotool.workflow.gold.standard import Gold

__all__ = ["Gold", "GrayZone"]
