"""An annotator's labelling session, with no Qt: the window is one of its users."""

from annotool.workflow.desk.fields import shown_fields
from annotool.workflow.desk.own_answers import OwnAnswer
from annotool.workflow.desk.session import Desk
from annotool.workflow.desk.sheet import Sheet, Standing

__all__ = ["Desk", "OwnAnswer", "Sheet", "Standing", "shown_fields"]
