"""From raw texts to a gold standard you can defend.

The public names load on first use, so that the command line and the window start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotool.model.answers import Answers as Answers
    from annotool.model.errors import AnnotoolError as AnnotoolError
    from annotool.model.errors import InputError as InputError
    from annotool.model.errors import OutputError as OutputError
    from annotool.model.errors import ProjectError as ProjectError
    from annotool.model.estimate import Estimate as Estimate
    from annotool.model.gold_version import GoldVersion as GoldVersion
    from annotool.model.items import Item as Item
    from annotool.model.items import Items as Items
    from annotool.model.messages import Choice as Choice
    from annotool.model.messages import Notice as Notice
    from annotool.model.task import Attribute as Attribute
    from annotool.model.task import Label as Label
    from annotool.model.task import RelationType as RelationType
    from annotool.model.task import Scale as Scale
    from annotool.model.task import Task as Task
    from annotool.model.values import Relation as Relation
    from annotool.model.values import Span as Span
    from annotool.reports.blocks import Table as Table
    from annotool.reports.result import Result as Result
    from annotool.workflow.agreement import agree as agree
    from annotool.workflow.agreement.result import AgreementResult as AgreementResult
    from annotool.workflow.corpus import corpus as corpus
    from annotool.workflow.desk import Desk as Desk
    from annotool.workflow.models.estimating import estimate as estimate
    from annotool.workflow.models.judging import judge as judge
    from annotool.workflow.planning import learn as learn
    from annotool.workflow.planning import next_items as next_items
    from annotool.workflow.planning import plan_batch as plan_batch
    from annotool.workflow.project import Project as Project
    from annotool.workflow.sampling import sample as sample
    from annotool.workflow.scoring import score as score
    from annotool.workflow.scoring.result import ScoreResult as ScoreResult
    from annotool.workflow.strengths import bradley_terry as bradley_terry

__version__ = "0.2.0"

_NAMES_BY_MODULE = {
    "model.answers": ["Answers"],
    "model.errors": ["AnnotoolError", "InputError", "OutputError", "ProjectError"],
    "model.estimate": ["Estimate"],
    "model.gold_version": ["GoldVersion"],
    "model.items": ["Item", "Items"],
    "model.messages": ["Choice", "Notice"],
    "model.task": ["Attribute", "Label", "RelationType", "Scale", "Task"],
    "model.values": ["Relation", "Span"],
    "reports.blocks": ["Table"],
    "reports.result": ["Result"],
    "workflow.agreement": ["agree"],
    "workflow.agreement.result": ["AgreementResult"],
    "workflow.corpus": ["corpus"],
    "workflow.desk": ["Desk"],
    "workflow.models.estimating": ["estimate"],
    "workflow.models.judging": ["judge"],
    "workflow.planning": ["learn", "next_items", "plan_batch"],
    "workflow.project": ["Project"],
    "workflow.sampling": ["sample"],
    "workflow.scoring": ["score"],
    "workflow.scoring.result": ["ScoreResult"],
    "workflow.strengths": ["bradley_terry"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'annotool' has no attribute {name!r}")
    return getattr(import_module(f"annotool.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
