"""Which columns of a table hold one side's values and scores."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotool.formats.cell_parsing import NULLS
from annotool.formats.predictions.base import (
    BLANK,
    Predictions,
    Side,
    are_measurements,
    coded_cells,
    entries_in,
)
from annotool.formats.spelling import spelling_key
from annotool.formats.tables import Table, names
from annotool.formats.tables.coding import as_numbers, coded, numbers
from annotool.formats.tables.rows import ItemRows, item_rows
from annotool.formats.tables.spans import gathered_spans
from annotool.formats.tables.table import is_unnamed
from annotool.kinds import KINDS, MULTILABEL, RELEVANCE, SPANS, Kind
from annotool.kinds.scoring import Outputs, Scores
from annotool.model.arrays import MISSING, FloatArray
from annotool.model.columnar import first_uses
from annotool.model.errors import InputError
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items
from annotool.model.messages import Choice, Message, listed
from annotool.model.typed_text import comma_joined

_PREDICTED = (
    *("prediction", "predictions", "predicted", "pred", "preds", "predictedlabel", "predlabel"),
    *("predictedlabels", "predictedclass", "predictedtags", "predtags", "ypred", "hypothesis"),
    *("hyp", "output", "system", "systemlabel", "guess"),
)
_PREDICTION_WORDS = {"pred", "preds", "predicted", "prediction", "predictions", "hyp", "hypothesis"}
_PROGRAM_WORDS = {"model", "system", "auto"}
_REFERENCES = ("references", "refs")
_GOLD = (
    *(*names.GOLD, *_REFERENCES),
    *("reference1", "ref1", "ytrue", "true", "actual", "ref", "target", "goldtags"),
)
_EITHER = (*names.LABEL, *names.WRITTEN_ANSWER, "nertags", "entities", *names.MAYBE_LABEL)
_SCORE = ("score", "probability", "prob", "proba", "p", "yscore", "yprob", "logit", "similarity")
_DISTRIBUTION = ("probabilities", "probs", "scores", "probas")
_RANK = ("rank",)

_SCORE_WORD = "(?:probability|proba|prob|score|p)"
_SCORE_OF = re.compile(
    rf"{_SCORE_WORD}(?:[ _.:](.+)|\((.+)\))|(.+)[ _.]{_SCORE_WORD}", re.IGNORECASE
)
_OF_DESIGN = re.compile("gray_regions|weight|split|group|share_.+", re.DOTALL)
_FURTHER_REFERENCE = re.compile(r"(?:label|ref|reference)\d+")
_ROWS_TO_JUDGE = 1_000
_MAX_STEPS = 1_000


class _Content(NamedTuple):
    outputs: Outputs
    # The columns that the values and the scores come from.
    values: Sequence[str]
    scores: Sequence[str] = ()
    kind: Kind | None = None


def from_table(table: Table, format: str, side: Side) -> Predictions:
    """One side's rows, with the ids, texts and fields that import would give them."""
    if not len(table):
        raise InputError("no_rows", "There is a header, and no row under it.", file=table.name)
    by_label = {} if side.is_gold else _score_columns(table, side.labels)
    edges = _span_edges(table)
    taken = [*by_label.values(), *edges]
    column = _value_column(table, side, [*taken, *_named_ids(table, side)])
    rows = _item_rows(table, side, column, taken)
    table, taken = rows.table, [*taken, *rows.id_columns]
    column = column or _value_column(table, side, taken)
    if by_label and side.column is None and names.key(column or "") not in _PREDICTED + names.LABEL:
        column = None
    if edges and rows.ids is not None:
        return _from_span_rows(rows, format, edges, column, side)
    content = _content(table, side, column, by_label, taken)
    items = rows.items(without=[*content.values, *by_label.values()])
    predictions = Predictions(
        table.name,
        format,
        content.outputs,
        items,
        has_ids=rows.ids is not None,
        understood=_understood(rows, content),
        kind=RELEVANCE if {QUERY_ID, DOCUMENT_ID} <= {*rows.fields} else content.kind,
        column=names.key(column or ""),
        id_columns=rows.id_columns,
        lines=table.lines,
        notices=rows.notices,
    )
    if not _is_our_export(table):
        return predictions
    design = {name: table.cells(name) for name in table.header if _OF_DESIGN.fullmatch(name)}
    own = [
        *content.values,
        *table.find_all(("status", "kind", "points")),
        *design.keys() - {"split"},
    ]
    exported = Items(lambda: items.ids, None, design, length=len(table))
    predictions = replace(predictions, items=rows.items(without=own), exported=exported)
    return _as_our_export(table, predictions)


def names_predictions(columns: Iterable[str]) -> list[str]:
    """Columns such as `prediction`, `pred_text` and `bert_prediction`, but not `pred_prob`."""
    about = {*_SCORE, *_DISTRIBUTION, "confidence", "conf", "time", "id"}
    words = {name: {*names.words(name)} for name in columns}
    return [name for name, own in words.items() if own & _PREDICTION_WORDS and not own & about]


def _named_ids(table: Table, side: Side) -> list[str]:
    if wanted := side.options.item_column:
        return list(table.listed(wanted))
    if not table.has_header:
        return table.header[:1] if len(table.header) > 1 else []
    return table.find_all((*names.ITEM, *names.QUERY_ID, *names.DOCUMENT_ID))


def _item_rows(table: Table, side: Side, column: str | None, taken: Sequence[str]) -> ItemRows:
    options = side.options
    if options.item_column is None:
        options = replace(options, item_column=_settled_ids(table, side))
    not_ids = [*taken, *table.find_all((*_GOLD, *_PREDICTED, *_SCORE, *_RANK)), column]
    rows = item_rows(table, options, answers=list(filter(None, not_ids)))
    rows.refuse_missing_ids()
    return rows


def _settled_ids(table: Table, side: Side) -> str | None:
    """The id columns where scoring knows more than the table shows, and "" for none."""
    first = table.frame[table.header[0]]
    if not table.has_header:
        return "1" if len(table.header) > 1 else ""
    # A system may cover one document only, in which the sentences' numbers look like ids.
    if side.gold and len(parts := side.gold.id_columns) > 1 and {*parts} <= {*table.header}:
        return None if table.find(["item"]) else comma_joined(parts)
    if own := _id_within_documents(table, side):
        return own
    if side.is_gold or not is_unnamed(first.name) or table.find(names.ITEM):
        return None
    # pandas and R number a system's rows afresh, whichever rows the gold has.
    steps = numbers(first) - np.arange(len(table))
    return "" if steps[0] in (0, 1) and (steps == steps[0]).all() else None


def _id_within_documents(table: Table, side: Side) -> str | None:
    """Beside a column of documents that repeat, an `id` that does not is the item's."""
    own, document = table.find(["id"]), table.find(names.DOCUMENT_ID)
    # In these tables, a row is only a part of an item.
    if table.find(("item", *names.QUERY_ID)) or _span_edges(table) or side.kind is MULTILABEL:
        return None
    distinct = [table.frame[name].n_unique() == len(table) for name in (own, document) if name]
    return own if distinct == [True, False] else None


def _value_column(table: Table, side: Side, taken: Sequence[str]) -> str | None:
    """The column that a name, or the lack of any other, singles out."""
    if side.column is not None:
        return table.column(side.column)
    # Our gold exports have a proposal beside each label, which is no system's answer.
    own_columns = table.find_all(names.ABOUT_GOLD) if _is_our_export(table) else []
    taken = [*taken, *own_columns, *table.columns(side.options.ignore_columns)]

    def named(usual: Sequence[str]) -> list[str]:
        return [name for name in table.find_all(usual) if name not in taken]

    if side.is_gold and (gold := named(_GOLD)):
        return gold[0]
    if not side.is_gold:
        predicted = [name for name in names_predictions(table.header) if name not in taken]
        own = list(dict.fromkeys([*named(_PREDICTED), *predicted]))
        if own or side.combined:
            return _without_rivals(table, side, own[0], own) if own else None
    free = _free_columns(table, taken)
    if usual := named(_EITHER if side.is_gold else (*_EITHER, *_SCORE, *_RANK)):
        programs = [name for name in table.header if _PROGRAM_WORDS & {*names.words(name)}]
        others = [*free, *(name for name in programs if name not in taken)]
        return usual[0] if side.is_gold else _without_rivals(table, side, usual[0], others)
    if free:
        return free[0] if len(free) == 1 else None
    return next(iter(named(names.TEXT if side.is_gold else (*names.TEXT, *_GOLD))), None)


def _without_rivals(table: Table, side: Side, column: str, others: Sequence[str]) -> str:
    """The column, unless another holds the same labels or is named as a prediction too.

    A system's file is often the gold's with one more column, and `label` is then the gold.
    """
    top = table.frame.head(_ROWS_TO_JUDGE)
    labels = set(map(spelling_key, top[column].drop_nulls()))
    predictions = names_predictions(others)

    def is_rival(name: str) -> bool:
        cells = list(map(spelling_key, top[name].drop_nulls()))
        # One number all the way down is more often a setting than a system's only answer.
        is_setting = len(set(cells)) == 1 and _all_numbers(top[name])
        is_alike = 2 * sum(cell in labels for cell in cells) > len(cells)
        is_alike &= not is_setting and names.key(name) not in _SCORE + _RANK
        return is_alike or (name in predictions and names.key(column) not in _PREDICTED)

    if rivals := [name for name in others if name != column and is_rival(name)]:
        raise _which_column(table, side, [*rivals, column])
    return column


def _free_columns(table: Table, taken: Sequence[str]) -> list[str]:
    """Those with no role, and no name that marks them as facts about the item."""
    usual = (*names.TEXT, *names.TOKENS, *_DISTRIBUTION, *_PREDICTED, *_GOLD)
    roles = {*taken, *table.find_all(usual)}
    return [
        name
        for name in table.header
        if name not in roles
        and not (table.has_header and is_unnamed(name))
        and not names.is_metadata(name)
    ]


def _which_column(table: Table, side: Side, candidates: Sequence[str]) -> InputError:
    def choice(name: str) -> Choice:
        cells = listed(table.frame[name].drop_nulls().unique(maintain_order=True).head(3))
        summary = Message("value_column", "{name!r}, with {cells}.", name=name, cells=cells)
        return Choice(summary, side.choosing(name))

    if side.is_gold:
        template = "Which of {columns} holds the gold's answers? Give {option.gold_column}."
    else:
        template = "Which of {columns} holds the system's answers? Give {option.system_column}."
    return InputError(
        "unclear_value_column",
        template,
        columns=listed(candidates or table.header, 12),
        file=table.name,
        choices=list(map(choice, candidates)),
    )


def _content(
    table: Table, side: Side, column: str | None, by_label: Mapping[str, str], taken: Sequence[str]
) -> _Content:
    taken = [*taken, column] if column else taken
    scores, scored = (None, []) if side.is_gold else _scores(table, by_label, taken)
    if column is not None:
        if side.is_gold and (references := _references(table, column)):
            return references
        cells = table.frame[column]
        if _all_numbers(cells.head()) and _all_numbers(cells) and are_measurements(numbers(cells)):
            outputs = Outputs.of_numbers(numbers(cells))
        else:
            outputs = coded_cells(cells)
        return _Content(replace(outputs, scores=scores), [column], scored)
    if scores is not None:
        return _Content(Outputs((), np.full(len(table), MISSING), scores), [], scored)
    free = _free_columns(table, [*taken, *table.columns(side.options.ignore_columns)])
    if not side.combined and (sets := _indicator_sets(table, free)):
        return _Content(sets, free, kind=MULTILABEL)
    if side.combined and not side.is_gold:
        raise InputError(
            "no_system",
            "No column is named as a system's. Give {option.system_column}, or a system's file.",
            file=table.name,
        )
    raise _which_column(table, side, free)


def _understood(rows: ItemRows, content: _Content) -> Message:
    roles = {"ids": rows.id_columns, "answers": content.values, "scores": content.scores}
    parts = (f"{role} from {listed(columns, 12)}" for role, columns in roles.items() if columns)
    return Message("columns_read", "{roles}", roles="; ".join(parts))


def _all_numbers(cells: pl.Series) -> bool:
    return as_numbers(cells).null_count() == cells.null_count()


def _references(table: Table, column: str) -> _Content | None:
    """Each row's references, where they are a list in one column or fill several."""
    if names.key(column) in _REFERENCES:
        lists = [entries_in(cell) or cell or BLANK for cell in table.cells(column)]
        return _Content(Outputs.each(lists), [column])
    stem = names.key(column).rstrip("0123456789")
    numbered = (name for name in table.header if _FURTHER_REFERENCE.fullmatch(names.key(name)))
    more = [name for name in numbered if name != column and names.key(name).startswith(stem)]
    if not more:
        return None
    rows = [
        (first or BLANK, *filter(None, rest)) if any(rest) else first or BLANK
        for first, *rest in table.frame.select(column, *more).iter_rows()
    ]
    return _Content(Outputs.each(rows), [column, *more])


def _indicator_sets(table: Table, labels: Sequence[str]) -> Outputs | None:
    """The labels of each row, where each has a column of 0 and 1."""
    marks = [as_numbers(table.frame[label].fill_null("0")) for label in labels]
    if len(marks) < 2 or not all(mark.is_in([0.0, 1.0]).all(ignore_nulls=False) for mark in marks):
        return None
    return Outputs.of_marks(np.column_stack([mark.to_numpy() for mark in marks]) > 0, labels)


def _score_columns(table: Table, labels: Sequence[str]) -> dict[str, str]:
    """For each label its column, which is called `spam`, `p_spam`, `P(spam)` or `spam_score`."""
    known = {spelling_key(label): label for label in labels}
    bare = {known[key]: name for name in table.header if (key := spelling_key(name)) in known}
    marked = {
        known.get(spelling_key(found[found.lastindex or 0]), found[found.lastindex or 0]): name
        for name in table.header
        if (found := _SCORE_OF.fullmatch(name))
    }
    if marked.keys() & set(labels):
        return marked
    # One label alone may well have the name of a column with another role.
    return {} if len(bare) == 1 and names.key(*bare.values()) in names.USUAL else bare


def _scores(
    table: Table, by_label: Mapping[str, str], taken: Sequence[str]
) -> tuple[Scores | None, list[str]]:
    """The scores and their columns: one per label, one of JSON objects, or a single one."""
    if by_label:
        # A label that the gold never has still takes its share of the probability.
        if len(by_label) > 1:
            others = _free_columns(table, [*taken, *table.find_all(_SCORE)])
            by_label = {**by_label, **{name: name for name in others if _holds_shares(table, name)}}
        matrix = np.column_stack([numbers_in(table, name) for name in by_label.values()])
        return Scores(list(by_label), matrix), list(by_label.values())
    if name := table.find(_DISTRIBUTION):
        return _scores_in_objects(table, name), [name]
    if (name := table.find(_SCORE)) and name not in taken:
        return Scores(None, numbers_in(table, name)[:, np.newaxis]), [name]
    return None, []


def _holds_shares(table: Table, column: str) -> bool:
    found = as_numbers(table.frame[column])
    return bool(found.is_between(0, 1).all(ignore_nulls=False) and (found % 1 > 0).any())


def numbers_in(table: Table, column: str) -> FloatArray:
    """The column as numbers, with NaN for an empty cell."""
    cells = table.frame[column]
    found = as_numbers(cells)
    unread = (found.is_null() & cells.is_not_null()).arg_true()
    odd = unread.filter(~cells.gather(unread).str.strip_chars().str.to_lowercase().is_in(NULLS))
    if len(odd):
        raise InputError(
            "not_a_number",
            "{cell!r} in the column {column!r} is not a number.",
            cell=cells[odd[0]],
            column=column,
            file=table.name,
            line=int(table.lines[odd[0]]),
        )
    return found.to_numpy()


def _scores_in_objects(table: Table, column: str) -> Scores:
    objects = []
    for line, cell in zip(table.lines.tolist(), table.cells(column), strict=True):
        try:
            objects.append({label: float(p) for label, p in json.loads(cell or "{}").items()})
        except (ValueError, TypeError, AttributeError):
            raise InputError(
                "bad_distribution",
                'The column {column!r} needs a number for each label, as in {{"spam": 0.9}}.',
                column=column,
                file=table.name,
                line=line,
            ) from None
    labels = sorted({label for scores in objects for label in scores})
    rows = [[scores.get(n, 0.0 if scores else np.nan) for n in labels] for scores in objects]
    return Scores(labels, np.array(rows).reshape(len(rows), len(labels)))


def _span_edges(table: Table) -> list[str]:
    """The columns of starts and ends. Recordings have those too, but no label."""
    labels = table.find((*_PREDICTED, *names.LABEL, *names.MAYBE_LABEL, *_GOLD))
    start, end = table.find(names.START), table.find(names.END)
    return [start, end] if start and end and labels else []


def _from_span_rows(
    rows: ItemRows, format: str, edges: Sequence[str], column: str | None, side: Side
) -> Predictions:
    table = rows.table
    if column is None:
        raise _which_column(table, side, _free_columns(table, [*edges, *rows.id_columns]))
    if (people := table.find(names.ANNOTATOR)) and table.frame[people].drop_nulls().n_unique() > 1:
        raise InputError(
            "not_one_annotator",
            "The column {column!r} names several annotators. Score one annotator's spans, or "
            "build a gold standard from them in a project.",
            column=people,
            file=table.name,
        )
    assert rows.ids is not None
    items, labels = coded(rows.ids), coded(table.frame[column], strip=True)
    spans = gathered_spans(table, edges[0], edges[1], labels, items.codes, len(items.values))
    outputs = Outputs.each(spans)
    return Predictions(
        table.name,
        format,
        outputs,
        Items(items.values.to_list, length=len(spans)),
        has_ids=True,
        understood=_understood(rows, _Content(outputs, [*edges, column])),
        kind=SPANS,
        id_columns=rows.id_columns,
        lines=table.lines[first_uses(items.codes)],
        marks_only=True,
        notices=rows.notices,
    )


def _is_our_export(table: Table) -> bool:
    return {"confidence", "basis"} <= {*table.header}


def _as_our_export(table: Table, rows: Predictions) -> Predictions:
    """A gold export says what kind it is, which rows are gray, and how its labels are ordered."""
    frame, header = table.frame, table.header
    gray = frame["status"].eq_missing("gray").to_numpy() if "status" in header else None
    outputs = rows.outputs
    if gray is not None:
        outputs = replace(outputs, value=np.where(gray, MISSING, outputs.value))
    stated: dict[str, Any] = {
        "kind": KINDS.get(frame["kind"][0]) if "kind" in header else rows.kind,
        "labels": _scale(frame) if "points" in header else [],
    }
    return replace(rows, outputs=outputs, gray=gray, verbatim=True, **stated)


def _scale(frame: pl.DataFrame) -> list[str]:
    """Words stand at 0, 1, 2 and so on, and a step that no item has still keeps its place."""
    steps = frame.select(as_numbers(frame["points"]), "label").drop_nulls().unique()
    if as_numbers(steps["label"]).null_count() == 0:
        return []
    named = {int(point): label for point, label in steps.rows() if 0 <= point < _MAX_STEPS}
    return [named.get(step, f"step {step}") for step in range(max(named, default=-1) + 1)]
