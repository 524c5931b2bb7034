"""Checking a span table's offsets against the text that it says they cover."""

from dataclasses import replace

from annotool.formats.pile import Batch
from annotool.model.errors import InputError
from annotool.model.items import Items


def aligned(batch: Batch, items: Items) -> Batch:
    """With offsets in code points. It waits for the join, as the texts may be in another file."""
    raw, texts = batch.raw, items.texts
    if raw.covered is None or texts is None:
        return batch
    from annotool.formats.tools.offsets import Mark, in_code_points

    values = list(raw.values)
    stated = zip(raw.covered[0], map(int, raw.covered[1]), strict=True)
    # Each answer has a value of its own, in the order of the rows.
    for code, item in enumerate(map(int, raw.item)):
        marks = [Mark([span[:2]], span.label, *next(stated)) for span in values[code]]
        if not marks or (text := texts[item]) is None:
            continue
        try:
            placed = in_code_points(text, marks)
        except InputError as error:
            raise InputError(error.cause, file=batch.file, line=error.line) from None
        if placed != [mark.fragments for mark in marks]:
            values[code] = [(*own[0], mark.label) for own, mark in zip(placed, marks, strict=True)]
    return Batch(batch.file, replace(raw, values=values, covered=None))
