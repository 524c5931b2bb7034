"""From raw texts to a gold standard you can defend.

The public names load on first use, so that the command line and the window start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotool.model.errors import AnnotoolError
    from annotool.model.task import Attribute, RelationType
    from annotool.model.values import Relation, Span
    from annotool.workflow.agreement import agree
    from annotool.workflow.corpus import corpus
    from annotool.workflow.models.estimating import estimate
    from annotool.workflow.models.judging import judge
    from annotool.workflow.planning import learn, next_items, plan_batch
    from annotool.workflow.project import Project
    from annotool.workflow.sampling import sample
    from annotool.workflow.scoring import score

__version__ = "0.1.0"
__all__ = [
    "AnnotoolError",
    "Attribute",
    "Project",
    "Relation",
    "RelationType",
    "Span",
    "agree",
    "corpus",
    "estimate",
    "judge",
    "learn",
    "next_items",
    "plan_batch",
    "sample",
    "score",
]

_HOMES = {
    "AnnotoolError": "model.errors",
    "Attribute": "model.task",
    "Project": "workflow.project",
    "Relation": "model.values",
    "RelationType": "model.task",
    "Span": "model.values",
    "agree": "workflow.agreement",
    "corpus": "workflow.corpus",
    "estimate": "workflow.models.estimating",
    "judge": "workflow.models.judging",
    "learn": "workflow.planning",
    "next_items": "workflow.planning",
    "plan_batch": "workflow.planning",
    "sample": "workflow.sampling",
    "score": "workflow.scoring",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'annotool' has no attribute {name!r}")
    return getattr(import_module(f"annotool.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
