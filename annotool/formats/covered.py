"""Checking a span table's offsets against the text that it says they cover."""

from dataclasses import replace

from annotool.formats.pile import Batch
from annotool.model.answers import SKIPPED
from annotool.model.errors import InputError
from annotool.model.items import Items


def aligned(batch: Batch, items: Items) -> Batch:
    """With offsets in code points. It waits for the join, as the texts may be in another file."""
    raw, texts = batch.raw, items.texts
    if raw.covered is None or texts is None:
        return batch
    from annotool.formats.tools.offsets import Mark, in_code_points

    values = list(raw.values)
    for item, code in zip(raw.item.tolist(), raw.value.tolist(), strict=True):
        if code == SKIPPED or (text := texts[item]) is None:
            continue
        marks = [
            Mark([(start, end)], label, covered, line)
            for (start, end, label), (covered, line) in zip(
                values[code], raw.covered[code], strict=True
            )
        ]
        try:
            placed = in_code_points(text, marks)
        except InputError as error:
            raise InputError(error.cause, batch.file, error.line) from None
        values[code] = [(*own[0], mark.label) for own, mark in zip(placed, marks, strict=True)]
    return Batch(batch.file, replace(raw, values=values))
