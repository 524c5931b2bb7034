"""One side's preferences, with the letters that the gold gives the candidates."""

from dataclasses import replace

import numpy as np

from annotool.formats.candidates import Register, candidates_in, other_candidates, ranks
from annotool.formats.predictions.base import BLANK, Predictions, Side
from annotool.formats.predictions.tables import names_predictions
from annotool.formats.raw_answers import Ids
from annotool.formats.tables import Table
from annotool.formats.tables.parts import preference_part
from annotool.kinds import PREFERENCE, Kind
from annotool.kinds.scoring import Outputs
from annotool.model.answers import code_values
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Choice, Message


def _kind_of(side: Side) -> Kind | None:
    return side.kind or (side.gold.kind if side.gold else None)


def from_preference_table(table: Table, format: str, side: Side) -> Predictions | None:
    """None unless it is a pairwise table or a ranking table."""
    options, kind = side.options, _kind_of(side)
    if kind and not ranks(kind):
        return None
    predicted = [] if side.is_gold else names_predictions(table.header)
    column = side.column or (predicted[0] if len(predicted) == 1 else None)
    options = replace(
        options, kind=kind.name if kind else None, label_columns=(column,) if column else None
    )
    try:
        part = preference_part(table, options, table.name)
    except InputError as error:
        error.choices = tuple(filter(None, (_for_side(choice, side) for choice in error.choices)))
        raise
    if part is None or (side.combined and not (side.is_gold or column)):
        return None
    if len(part.answers) != 1 or len(np.unique(part.answers[0].annotator)) != 1:
        raise InputError(
            "not_one_annotator",
            "It has to hold one answer per item, from one annotator or system. Several "
            "annotators' answers become gold in a project.",
            file=table.name,
        )
    [raw] = part.answers
    # Without ids, a row with no answer still keeps the later ones in step.
    value = np.full(len(part.items), len(raw.values))
    value[raw.item] = raw.value
    lines = np.zeros(len(value), int)
    lines[raw.item] = 0 if raw.line is None else raw.line
    return Predictions(
        table.name,
        format,
        Outputs([*raw.values, BLANK], value),
        part.items,
        has_ids=part.ids is Ids.SHARED,
        understood=Message("export", "{shape}", shape=part.shape),
        kind=PREFERENCE,
        lines=lines,
        notices=part.notices,
    )


def _for_side(choice: Choice, side: Side) -> Choice | None:
    """Each side has one column of answers, under an option of its own."""
    if (columns := choice.options.get("label_columns")) is None:
        return choice
    return replace(choice, options=side.choosing(columns[0])) if len(columns) == 1 else None


def with_gold_letters(rows: Predictions, side: Side) -> Predictions:
    """Preferences as rankings of the gold's candidates, whichever order the file has them in."""
    if not (ranks(rows.kind) or ranks(_kind_of(side))) or rows.outputs.columnar:
        return rows
    gold = None if side.is_gold else side.gold
    register, ids = Register(gold.items if gold else None), list(rows.items.ids)
    if rows.has_ids and gold and gold.has_ids:
        ids = register.known_ids(ids)
        rows = replace(rows, items=Items(ids, rows.items.texts, rows.items.fields))
    elif gold and len(gold) == len(rows):
        ids = list(gold.items.ids)
    else:
        register = Register(None)
    rankings = []
    cells = zip(ids, candidates_in(rows.items), rows.outputs.cells(), strict=True)
    for row, (id, own, cell) in enumerate(cells):
        if (places := register.enter(id, own)) is None:
            raise other_candidates(id, own, rows.source)
        try:
            is_blank = cell is None or not str(cell).strip()
            rankings.append(None if is_blank else register.ranking(id, own, places, cell))
        except InputError as error:
            raise rows.error(error.code, "{cause}", row=row, cause=error.cause) from None
    return replace(rows, outputs=Outputs(*code_values(rankings)), kind=PREFERENCE)
