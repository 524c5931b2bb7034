"""Records with a list of tokens and a tag for each, as Hugging Face's data sets have."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.cell_parsing import list_in
from annotool.formats.conll_columns import Conll
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.loading import as_texts
from annotool.formats.tables.table import Table
from annotool.kinds import TOKENS, kind_named
from annotool.kinds.base import Form
from annotool.model.items import TOKENS as TOKENS_FIELD
from annotool.model.messages import Message

_SAMPLE = 200


def with_tags_read(table: Table, options: ReadOptions) -> Table:
    """With a text made of the tokens, and the tags as spans on it or as one list per row.

    Another table comes back as it is.
    """
    token_column = table.find(names.TOKENS)
    if token_column is None or (options.kind and Form.TAGS not in kind_named(options.kind).forms):
        return table
    # One of annotool's own exports, which needs no help.
    if "kind" in table.header and TOKENS.name in table.frame["kind"]:
        return table
    wanted = list(map(names.key, options.label_columns or names.TAGS))
    by_token = bool(options.kind and kind_named(options.kind).is_tag_per_token)
    if by_token:
        table = _with_lists(table, [token_column, *table.find_all(wanted)])
    lengths = _lengths(table, token_column)
    columns = [name for name in table.find_all(wanted) if _is_aligned(table, name, lengths)]
    if not columns:
        return table
    columns = columns if options.label_columns else columns[:1]
    tokens = _lists(table, token_column)
    starts = np.cumsum([0, *map(len, tokens)])
    cells = [as_texts(list(chain.from_iterable(tokens))).fill_null("")]
    if options.as_ != "items":
        cells += [_tags(table, name, tokens, options.labels) for name in columns]
    stated = table.cells(name) if (name := table.find(["text"])) else []
    texts = {row: text for row, text in enumerate(stated) if text}
    fields = pl.select(pl.concat_list(cells)).to_series()
    conll = Conll(fields, len(cells), starts, table.lines, False, {}, texts)
    made = {"text": as_texts(list(conll.texts))}
    if not options.kind and cells[1:]:
        by_token = not any(map(conll.marks_spans, range(1, len(cells))))
    for position, column in enumerate(columns[: len(cells) - 1], 1):
        values: Sequence[Any]
        if by_token:
            values = [tags or None for tags in conll.by_sentence(cells[position])]
        else:
            values = conll.spans(position)
        answers = as_texts(list(values)).set(table.frame[column].is_null(), None)
        made[column if options.label_columns else "label"] = answers
    rest = table.frame.drop(columns if options.as_ != "items" else [])
    rest = rest.drop([name] if name and stated == conll.texts else [])
    # Other lists of tags would pass for further annotators' spans.
    rivals = {*table.find_all(["text", "label"]), *(n for n in rest.columns if _lengths(table, n))}
    renamed = {name: names.FIELD_PREFIX + name for name in rivals}
    if by_token or options.as_ == "items":
        renamed[token_column] = names.FIELD_PREFIX + TOKENS_FIELD
    frame = rest.rename(renamed, strict=False).with_columns(**made)
    return replace(table, frame=frame, kind=TOKENS if by_token else None)


def _with_lists(table: Table, columns: Sequence[str]) -> Table:
    """With lists in place of the columns' cells, where those have spaces between their entries."""
    lists = {
        name: as_texts([cell and cell.split() for cell in table.cells(name)])
        for name in columns
        if not _lengths(table, name)
    }
    return replace(table, frame=table.frame.with_columns(**lists))


def _lengths(table: Table, column: str) -> dict[int, int]:
    """Of the lists in the first rows. Empty unless each cell that is filled has a flat one."""
    lengths = {}
    for row, cell in enumerate(table.frame[column].head(_SAMPLE)):
        if (entries := list_in(cell)) is not None and not {list, dict} & {*map(type, entries)}:
            lengths[row] = len(entries)
        elif cell is not None:
            return {}
    return lengths


def _is_aligned(table: Table, column: str, lengths: dict[int, int]) -> bool:
    """Most rows are enough, so that a row with a tag too few is refused and not misread."""
    same = [own == lengths.get(row) for row, own in _lengths(table, column).items()]
    return sum(same) * 2 >= len(same) > 0 and max(lengths.values()) > 1


def _lists(table: Table, column: str) -> list[list[Any]]:
    lists = [list_in(cell or "[]") for cell in table.cells(column)]
    if None in lists:
        cause = Message("not_a_list", "{name!r} holds no list in this row.", name=column)
        raise table.error(cause, lists.index(None))
    return [entries or [] for entries in lists]


def _tags(
    table: Table, column: str, tokens: list[list[Any]], tag_names: Sequence[str] | None
) -> pl.Series:
    lists = _lists(table, column)
    for row in table.frame[column].is_null().arg_true():
        lists[row] = [None] * len(tokens[row])
    for row, (tags, words) in enumerate(zip(lists, tokens, strict=True)):
        if len(tags) != len(words):
            cause = Message(
                "tags_and_tokens_differ",
                "There are {tokens} tokens, but {tags} {name!r}.",
                tokens=len(words),
                tags=len(tags),
                name=column,
            )
            raise table.error(cause, row)
        if any(type(tag) is int for tag in tags):
            if not tag_names or any(tag not in range(len(tag_names)) for tag in tags):
                cause = Message(
                    "numbered_tags",
                    "The {name!r} are numbers. Name the tag for each number from 0, "
                    "as in {option.labels:O,B-PER,I-PER}.",
                    name=column,
                )
                raise table.error(cause, row)
            lists[row] = [tag_names[int(tag)] for tag in tags]
    return as_texts(list(chain.from_iterable(lists))).fill_null("")
