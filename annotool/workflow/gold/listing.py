"""Items that are not simply gold, each with its reason."""

from annotool.kinds import kind_named
from annotool.model.arrays import IntArray
from annotool.model.gold import Basis, Standing
from annotool.model.gold_rule import Rule
from annotool.model.items import Items
from annotool.model.task import Task
from annotool.reports.gold.listing import ListedItem
from annotool.reports.gold.wording import reason_for


def listed_items(
    task: Task, rule: Rule, items: Items, standing: Standing, chosen: IntArray
) -> list[ListedItem]:
    kind, ids = kind_named(task.kind), items.ids
    texts = items.texts if kind.anchored else None
    by_rule = f"rule {rule.name}"
    reasons = {basis: (basis, reason_for(basis, None)) for basis in Basis}
    columns = standing.basis, standing.ruling, standing.confidence
    listed = []
    for index, code, ruling_id, sure in zip(
        chosen.tolist(), *(column[chosen].tolist() for column in columns), strict=True
    ):
        (basis, reason), ruling = reasons[code], standing.rulings.get(ruling_id)
        value = standing.best_value(index)
        listed.append(
            ListedItem(
                ids[index],
                basis,
                reason_for(basis, ruling) if ruling else reason,
                ruling.by if ruling else by_rule,
                None if value is None else kind.describe(value, texts[index] if texts else None),
                None if value is None else sure,
            )
        )
    return listed
