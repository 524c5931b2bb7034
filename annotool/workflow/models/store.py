"""`project.models`: the predictions that a project keeps, and the suggestions made from them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from annotool.formats.file_names import printable
from annotool.formats.predictions.models import ModelOptions
from annotool.model.arrays import MISSING
from annotool.model.batch import Role
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.models import BLIND_SHARE, Model, ModelAnswers
from annotool.model.progress import Progress, silent
from annotool.model.serialising import json_keys
from annotool.model.task import clean_name
from annotool.model.typed_text import caseless
from annotool.reports.blocks import Block, Content, Paragraph, Section, Table
from annotool.reports.content import local_time
from annotool.reports.result import Result
from annotool.storage import annotators, items, operations, predictions, tasks
from annotool.storage.database import Database, Tx
from annotool.storage.tasks import StoredTask
from annotool.workflow.item_fields import field_named
from annotool.workflow.models.effect import SuggestionEffect, effect
from annotool.workflow.models.reading import ModelKeywords, model_options, placed, rows_of
from annotool.workflow.sources import as_list

_MIN_BLIND_SHARE = 0.05


@json_keys("models", "notices")
@dataclass(frozen=True)
class ModelList(Result):
    models: Sequence[Model]
    notices: Sequence[Notice] = ()
    # What was just done, if anything.
    summary: str = ""

    @property
    def title(self) -> str:
        return counted(len(self.models), "model")

    def sections(self) -> Sequence[Section]:
        return [Section("Models", self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.models:
            return [Paragraph(self.summary or "No model's predictions have been imported yet.")]
        rows: list[list[Content]] = [
            [
                *(model.name, model.task, model.predictions, model.off_list),
                "off" if model.blind_share is None else f"on, {model.blind_share:.0%} blind",
                *(model.source, local_time(model.stored_at)),
            ]
            for model in self.models
        ]
        columns = ["Model", "Task", "Predictions", "Off the list", "Suggestions", "From", "Stored"]
        table = Table("", columns, rows, whole=True)
        return [Paragraph(self.summary), table] if self.summary else [table]


class Models:
    """Store the predictions of models, and show them as suggestions.

    Each name refers to one model's latest predictions for one task. Models never vote, never count
    in agreement and never fill an assignment.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def list(self, task: str | None = None) -> ModelList:
        """List the models of one task, or of all tasks."""
        with self._database.read() as tx:
            return ModelList(predictions.read_all(tx, tasks.read(tx, task) if task else None))

    def predictions(self, name: str, task: str | None = None) -> ModelAnswers:
        """The predictions of the model `name`, with one row per item of `items_by_index`."""
        with self._database.read() as tx:
            stored = task_of(tx, task, [name])
            return predictions.read(tx, stored, predictions.find(tx, stored, name).uid)

    def add(
        self,
        *sources: Any,
        name: str | None = None,
        task: str | None = None,
        field: str | None = None,
        dry_run: bool = False,
        progress: Progress = silent,
        **reading: Unpack[ModelKeywords],
    ) -> ModelList:
        """Import predictions. They replace all that a model of the same name had for the task.

        Args:
            sources: Files, frames, sequences or mappings from ids, or another tool's export.
            name: What to call the model. By default, what the data or the file's name say.
            task: The task that they answer, where there are several.
            field: In place of sources, the field of the items that holds the predictions.
            dry_run: Say what would happen, and write nothing.
            progress: Told how far the work is.
            reading: How to read the sources, such as `confidence_column="p"`.
        """
        database, options = self._database, model_options(**reading)
        with database.read() as tx:
            stored, count, gone = tasks.read(tx, task), items.count(tx), items.removed(tx)
        present = items.present_items(database)
        if bool(sources) == bool(field):
            raise InputError("no_source", "Give either files or {option.field}.")
        if field:
            data, options = _field_frame(present, field, options)
            each, origin, name = [data], f"the field {field!r}", name or field
        else:
            each = [s for source in sources for s in _as_sources(source)]
            files = (printable(Path(s).name) if _is_path(s) else "Python" for s in each)
            origin = ", ".join(dict.fromkeys(files))
        progress("Reading")
        found = rows_of(each, stored.task, present, options)
        if name is not None and len(found) > 1:
            found = [own for own in found if own.name == name] or found
        if name is not None and len(found) > 1:
            raise InputError(
                "several_models",
                "There are several models here: {names}. With {option.name}, choose one of them.",
                names=listed(own.name for own in found),
            )
        row = np.full(count, MISSING)
        row[np.delete(np.arange(count), gone)] = np.arange(len(present))
        results, notices = [], []
        for done, own in enumerate(found):
            progress("Checking", done, len(found))
            read = placed(own._replace(name=name or own.name), stored.task, present, options)
            results.append(read.predicted.take(row))
            notices += [*read.notices, *_extra_notice(read.predicted.name, read.extra)]
        listing = self._write(stored, results, origin, dry_run)
        return replace(listing, notices=[*notices, *listing.notices])

    def store(
        self, predicted: ModelAnswers, *, task: str | None = None, source: str = "Python"
    ) -> ModelList:
        """Keep predictions that are valid already, one row for each of `project.items_by_index`.

        :meta private:
        """
        with self._database.read() as tx:
            stored = tasks.read(tx, task)
        return self._write(stored, [predicted], source, dry_run=False)

    def suggest(
        self, name: str | None, *, blind_share: float | None = None, task: str | None = None
    ) -> ModelList:
        """Show a model's predictions at the desk, and send them along in new packages.

        Args:
            name: The model, or None to turn suggestions off.
            blind_share: The random share of items that get no suggestion. By default, 0.2.
            task: The task, where there are several.
        """
        share = BLIND_SHARE if blind_share is None else blind_share
        if not _MIN_BLIND_SHARE <= share < 1 or (name is None and blind_share is not None):
            raise InputError(
                "bad_blind_share",
                "The blind share goes with a model, and is at least {least} and below 1.",
                least=_MIN_BLIND_SHARE,
            )
        summary = f"Turned on the suggestions of {name!r}" if name else "Turned suggestions off"
        with operations.record(self._database, "model", summary) as tx:
            stored = task_of(tx, task, [name] if name else [])
            predictions.set_suggesting(
                tx, stored, name and predictions.find(tx, stored, name).name, share
            )
            listing = predictions.read_all(tx, stored)
        notice = Notice(
            "assisted_not_independent",
            "Agreement will use only the blind items. Packages that are out stay as they are.",
        )
        return ModelList(listing, [notice] if name else [], f"{summary}.")

    def effect(self, task: str | None = None) -> SuggestionEffect:
        """Compare answers with and without suggestions: their labels and their times."""
        return effect(self._database, task)

    def remove(self, name: str, *, task: str | None = None) -> ModelList:
        """Remove the predictions of the model `name`. Assisted answers stay marked as such."""
        with operations.record(self._database, "model", f"Removed the model {name!r}") as tx:
            stored = task_of(tx, task, [name])
            predictions.remove(tx, stored, predictions.find(tx, stored, name).name)
            return ModelList(predictions.read_all(tx), summary=f"Removed {name!r}.")

    def declare(self, annotator: str) -> ModelList:
        """Declare that `annotator` is a model. Its answers become predictions, and not votes."""
        summary = f"Declared {annotator!r} a model"
        with operations.record(self._database, "model", summary) as tx:
            number = annotators.id_of(tx, annotator)
            annotators.set_role(tx, number, Role.MODEL)
            predictions.adopt_answers(tx)
            own = [model for model in predictions.read_all(tx) if model.name == annotator]
        notice = Notice(
            "gold_has_model",
            "Gold that was built or frozen before still has its votes. Use {action.gold_build}.",
        )
        return ModelList(own, [notice], f"{summary}.")

    def _write(
        self, stored: StoredTask, results: Sequence[ModelAnswers], source: str, dry_run: bool
    ) -> ModelList:
        database = self._database
        if database.package_for:
            raise InputError(
                "predictions_in_package", "Import predictions into the project itself."
            )
        results = [replace(own, name=clean_name(own.name, "model")) for own in results]
        names = [own.name for own in results]
        summary = f"Stored the predictions of {listed(names)} from {source}"
        with (
            database.rehearse() if dry_run else operations.record(database, "model", summary) as tx
        ):
            _refuse_people(tx, names)
            if tasks.read(tx, stored.task.name).task != stored.task:
                raise InputError("project_changed", "The task changed meanwhile. Try again.")
            before = {model.name: model.uid for model in predictions.read_all(tx, stored)}
            for own in results:
                predictions.put(tx, stored, own, source)
            after = [model for model in predictions.read_all(tx, stored) if model.name in names]
        renewed = [m.name for m in after if before.get(m.name, m.uid) != m.uid]
        template = (
            "The earlier predictions of {names} are replaced. To get them back, use {action.undo}."
        )
        notices = (
            [Notice("predictions_replaced", template, names=listed(renewed))] if renewed else []
        )
        count = counted(sum(model.predictions for model in after), "prediction")
        done = f"Would store {count}; nothing was written." if dry_run else f"Stored {count}."
        return ModelList(after, notices, done)


def task_of(tx: Tx, task: str | None, models: Sequence[str]) -> StoredTask:
    """The named task, or else the only one that has these models."""
    owners = {model.task for model in predictions.read_all(tx) if model.name in models}
    return tasks.read(tx, owners.pop() if task is None and len(owners) == 1 else task)


def _is_path(source: object) -> bool:
    return isinstance(source, str | PathLike)


def _as_sources(source: Any) -> Sequence[Any]:
    """A list of strings is one model's labels, unless they name files."""
    are_labels = isinstance(source, list) and any(isinstance(s, str) for s in source)
    return [source] if are_labels and not Path(source[0]).is_file() else as_list(source)


def _field_frame(present: Items, field: str, options: ModelOptions) -> tuple[Any, ModelOptions]:
    """The fields as a table, which is then read as any other."""
    options.refuse(["item_column", "label_columns", "annotator_column"], "a field of the items")
    wanted = {"prediction": field, "confidence": options.confidence_column}
    columns = {
        role: [_as_cell(cell) for cell in present.fields.get(field_named(present, name), ())]
        for role, name in wanted.items()
        if name
    }
    if not all(columns.values()):
        raise InputError("not_a_field", "The items have no field {name!r}.", name=field)
    frame = pl.DataFrame(
        {"item": list(present.ids), **columns}, dict.fromkeys(["item", *columns], pl.String)
    )
    return frame, replace(options, item_column="item", confidence_column=None)


def _as_cell(cell: Any) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell)


def _refuse_people(tx: Tx, names: Sequence[str]) -> None:
    people = {caseless(name) for name in annotators.people(tx).values()}
    if taken := [name for name in names if caseless(name) in people]:
        raise InputError(
            "model_is_annotator",
            "{name!r} is an annotator. If that is this model, say so first with "
            "{action.models_declare}. If not, give the model another {option.name}.",
            name=taken[0],
        )


def _extra_notice(name: str, extra: Sequence[str]) -> list[Notice]:
    template = (
        "{name} has {some} for which the project has no item, such as {ids}. They are left out."
    )
    some = counted(len(extra), "prediction")
    return (
        [Notice("extra_predictions", template, name=name, some=some, ids=listed(extra, 3))]
        if extra
        else []
    )
