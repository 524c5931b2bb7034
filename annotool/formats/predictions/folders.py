"""One side's answers in a folder or an archive, as brat keeps them."""

from os import PathLike

from annotool.formats.detect import read_sources
from annotool.formats.predictions.base import Predictions, Request
from annotool.kinds import kind_named
from annotool.kinds.scoring import Outputs
from annotool.model.errors import InputError


def read_folder(path: str | PathLike[str], request: Request) -> Predictions:
    reading = read_sources([path], request.options)
    tasks = reading.answers or reading.gold
    if len(tasks) != 1 or len(set((votes := tasks[0].votes()).annotator.tolist())) != 1:
        raise InputError("It has to hold the answers of one annotator or system to one task.", path)
    ids, texts, items = votes.items.ids, votes.items.texts, votes.item.tolist()
    return Predictions(
        str(path),
        Outputs(votes.values, votes.value),
        [ids[item] for item in items],
        kind=kind_named(votes.task.kind),
        texts=texts and [texts[item] for item in items],
        notices=reading.notices,
    )
