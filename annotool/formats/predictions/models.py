"""The outputs of one or several models in a file, a frame or another tool's export."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from annotool.formats import detect
from annotool.formats.applicability import is_collection, table_format
from annotool.formats.cell_parsing import number_in
from annotool.formats.predictions.base import Predictions, Side, SideOptions
from annotool.formats.predictions.reading import read_export, read_predictions, table_in
from annotool.formats.predictions.records import from_records
from annotool.formats.predictions.tables import from_table, numbers_in
from annotool.formats.predictions.values import read_values
from annotool.formats.source import Source, is_frame, source_at
from annotool.formats.tables import Table, names, read_table
from annotool.formats.tables.coding import as_numbers
from annotool.formats.tools import argilla, label_studio
from annotool.formats.tools.submissions import Suggested
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, listed

_MODEL = ("model", "modelname", "modelversion", "llm")
_CONFIDENCE = ("confidence", "conf", "certainty", "metascore")
_WITH_SUGGESTIONS = {"label-studio": label_studio.suggested, "argilla": argilla.suggested}


@dataclass(frozen=True)
class ModelOptions(SideOptions):
    confidence_column: str | None = None


class ModelRows(NamedTuple):
    # None where the data name no model.
    name: str | None
    rows: Predictions
    confidence: FloatArray | None = None


def read_models(data: Any, name: str, side: Side, task: str) -> list[ModelRows]:
    """Each model's rows, with values as written. `side.gold` has the items that they are about."""
    assert side.gold is not None
    options = side.options
    if isinstance(data, list):
        data = from_records(data)
    is_path = isinstance(data, str | PathLike)
    source = source_at(data, options) if is_path and not is_collection(data) else None
    if (nested := by_name_and_item(source or data)) and _are_ids(nested, side.gold.items):
        place = source.name if source else name
        return [
            ModelRows(str(model), replace(read_values(own, place, side), verbatim=not source))
            for model, own in nested.items()
        ]
    format = detect.format_of(source, options) if source else None
    if source and format in _WITH_SUGGESTIONS:
        suggested = list(_WITH_SUGGESTIONS[format](source, options))
        return list(_from_suggestions(source, suggested, side, task))
    if is_frame(data):
        return list(_from_table(replace(read_table(data), name=name), "frame", side))
    if source and (table := table_in(source, side)):
        return list(_from_table(table, table_format(source, options), side))
    options.refuse(["confidence_column"], "data that are not a table")
    # Here a file of relevance grades is one answer per pair, and not a ranking.
    rows = read_export(data, side) if format == "qrels" else read_predictions(data, name, side)
    return [ModelRows(None, rows)]


def by_name_and_item(data: Any) -> Mapping[Any, Mapping[Any, Any]] | None:
    """The content of a mapping or a JSON file, if it has the form {name: {item: answer}}.

    >>> by_name_and_item({"ana": {"1": "yes", "2": "no"}})
    {'ana': {'1': 'yes', '2': 'no'}}
    >>> by_name_and_item({"1": {"ana": "yes"}, "2": {"ana": "no"}}) is None
    True
    """
    if isinstance(data, Source) and data.suffix == ".json" and data.text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            data = json.loads(data.text)
    if not isinstance(data, Mapping) or not all(isinstance(v, Mapping) for v in data.values()):
        return None
    return data if len({key for own in data.values() for key in own}) > len(data) else None


def _are_ids(nested: Mapping[Any, Mapping[Any, Any]], items: Items) -> bool:
    """Whether the inner keys are the items' ids, and not the outer ones."""
    known = set(items.ids)
    inner = {str(key) for own in nested.values() for key in own}
    # A frame that pandas wrote by column has the same form.
    is_table = any(names.key(str(key)) in (*names.ITEM, *_CONFIDENCE) for key in nested)
    return not is_table and len(inner & known) > len(known.intersection(map(str, nested)))


def _from_table(table: Table, format: str, side: Side) -> Iterator[ModelRows]:
    """A column may name each row's model, or the options may name one column per model."""
    options = side.options
    assert isinstance(options, ModelOptions)
    chosen = options.annotator_column
    column = table.column(chosen) if chosen else table.find((*_MODEL, *names.ANNOTATOR))
    wanted = table.columns(options.label_columns or ())
    if column and chosen != "" and column not in wanted and options.system_column != column:
        models = table.frame[column].fill_null("")
        rest = replace(table, frame=table.frame.drop(column))
        if len(wanted) > 1:
            raise InputError(
                "models_twice",
                "The column {column!r} names the models. Choose one label column.",
                column=column,
                file=table.name,
            )
        for model in models.unique(maintain_order=True):
            yield _one_model(model or None, rest.where((models == model).to_numpy()), format, side)
    elif len(wanted) > 1:
        options.refuse(["confidence_column"], "several models' columns")
        for model in wanted:
            others = [name for name in wanted if name != model] + table.find_all(_CONFIDENCE)
            own = replace(side, options=replace(options, system_column=model))
            yield _one_model(model, replace(table, frame=table.frame.drop(others)), format, own)
    else:
        yield _one_model(None, table, format, side)


def _one_model(name: str | None, table: Table, format: str, side: Side) -> ModelRows:
    assert isinstance(side.options, ModelOptions)
    chosen = side.options.confidence_column
    column = table.column(chosen) if chosen else table.find(_CONFIDENCE)
    if column is None or chosen == "":
        return ModelRows(name, from_table(table, format, side))
    rows = from_table(replace(table, frame=table.frame.drop(column)), format, side)
    if not chosen and as_numbers(table.frame[column]).is_null().all():
        template = "The column {column!r} holds no numbers, and was not read as a confidence."
        notice = Notice("confidence_unused", template, column=column)
        return ModelRows(name, replace(rows, notices=[*rows.notices, notice]))
    # With one row per span, a confidence is a span's and not an answer's.
    return ModelRows(name, rows, numbers_in(table, column) if len(rows) == len(table) else None)


def _from_suggestions(
    source: Source, suggested: Iterable[Suggested], side: Side, task: str
) -> Iterator[ModelRows]:
    by_question = defaultdict(list)
    for entry in suggested:
        by_question[entry.question].append(entry)
    # An empty result answers whichever question is asked.
    empty = by_question.pop(None, [])
    if not by_question:
        raise InputError("no_predictions", "This export holds no predictions.", file=source.name)
    if side.column not in by_question and (
        side.column or (task not in by_question and len(by_question) > 1)
    ):
        raise InputError(
            "which_question",
            "It has predictions for {questions}. Say with {option.label_column} which of them "
            "answer the task {task!r}.",
            questions=listed(by_question),
            task=task,
            file=source.name,
        )
    asked = next(n for n in (side.column, task, *by_question) if n in by_question)
    by_model = defaultdict(list)
    assert side.kind is not None
    for entry in [*(empty if side.kind.empty is not None else []), *by_question[asked]]:
        by_model[entry.model].append(entry)
    for model, own in by_model.items():
        has_ids = all(entry.id is not None for entry in own)
        texts = [entry.text for entry in own]
        rows = Predictions(
            source.name,
            "export",
            Outputs.each([_cell(entry.value, side) for entry in own]),
            Items([str(e.id) for e in own], texts) if has_ids else Items.numbered(len(own), texts),
            has_ids=has_ids,
            lines=np.array([entry.line for entry in own]),
        )
        scores = np.array([number_in(entry.score) for entry in own], float)
        yield ModelRows(model, rows, None if np.isnan(scores).all() else scores)


def _cell(value: Any, side: Side) -> Any:
    """Tools write a single choice as a list of one."""
    assert side.kind is not None
    if side.kind.empty is not None or not isinstance(value, list):
        return value
    return " | ".join(map(str, value))
