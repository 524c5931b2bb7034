"""An annotator's labelling session, with no Qt: the window is one of its users."""

from annotool.kinds.shown import shown_fields
from annotool.workflow.desk.briefing import Briefing, News, Reply
from annotool.workflow.desk.own_answers import OwnAnswer
from annotool.workflow.desk.session import ITEM_CHANGED, TASK_CHANGED, Desk
from annotool.workflow.desk.sheet import Sheet, Standing

__all__ = [
    "ITEM_CHANGED",
    "TASK_CHANGED",
    "Briefing",
    "Desk",
    "News",
    "OwnAnswer",
    "Reply",
    "Sheet",
    "Standing",
    "shown_fields",
]
