"""Plain files: a segment or its tags a line, Kaldi's `id text`, and sclite's `text (id)`."""

import re
from dataclasses import replace

import numpy as np

from annotool.formats.predictions.base import Predictions, Request
from annotool.formats.source import Source, lines_of
from annotool.kinds import SPANS, TEXT
from annotool.kinds.scoring import Outputs
from annotool.model.errors import InputError
from annotool.model.messages import Notice
from annotool.stats.text.edits import Alternatives

_TRN_ID = re.compile(r"\(([^\s()]+)(?:\s+-?\d+)?\)\s*$")
# One word before a tab, a word such as spk1-003 or utt7, or a number before a single word.
_KALDI_ID = re.compile(r"(\S+)\t|((?=\S*\d)(?:\S+[_-]|utt)\S+)(?:\s|$)|(\d+) \S+\s*$")
_CHUNK_TAG = re.compile(r"O|[BIESLU]-\S+")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_NOTHING = "@"
_LINES_TO_RECOGNISE = 100


def looks_like_trn(text: str) -> bool:
    ids = [_TRN_ID.search(line) for line in _first_records(text)]
    names = {found[1] for found in ids if found and re.search(r"\d", found[1])}
    # Numbers alone in brackets are more often years.
    return len(names) == len(ids) > 1 and not all(map(str.isdigit, names))


def looks_like_kaldi(text: str) -> bool:
    ids = [_KALDI_ID.match(line) for line in _first_records(text)]
    return len({found[found.lastindex or 0] for found in ids if found}) == len(ids) > 1


def format_of_bare_tags(text: str, *, tagged: bool) -> str | None:
    r"""Of a file with tags and no tokens. Tags with no prefix count only if it is `tagged`.

    >>> [format_of_bare_tags(text, tagged=False) for text in ("O B-X\n", "B-X\n\nO\n", "a O\n")]
    ['tags', 'conll', None]
    """
    rows = [line.split() for line in text.split("\n")[:-1][:_LINES_TO_RECOGNISE] or [text]]
    tags, widths = {tag for row in rows for tag in row}, {len(row) for row in rows if row}
    if tags - {"O"} and all(map(_CHUNK_TAG.fullmatch, tags)):
        if max(widths) > 1:
            return "tags"
        return "conll" if [] in rows else None
    # Tokens in capitals would stand in columns, and seldom in more columns than lines.
    in_columns = len(widths) == 1 and max(widths) <= max(len(rows), 2)
    capitals = bool(tags) and all(tag == tag.upper() for tag in tags)
    return "tags" if tagged and capitals and not in_columns else None


def read_tag_lines(source: Source, request: Request) -> Predictions:
    listing = read_lines(source, request)
    sentences = Outputs.each([line.split() for line in listing.outputs.values])
    return replace(listing, outputs=sentences, format="tags", kind=SPANS, verbatim=True)


def read_lines(source: Source, request: Request) -> Predictions:
    lines = lines_of(source.text)
    numbers = np.arange(1, len(lines) + 1)
    return Predictions(source.name, Outputs.each(lines), unit="line", format="lines", lines=numbers)


def read_kaldi(source: Source, request: Request) -> Predictions:
    numbers, lines = _records(source)
    fields = [[*line.split(maxsplit=1), ""] for line in lines]
    message = (
        f"{source.name} was read as an id and a text on each line. If not, say --format lines."
    )
    guessed = request.is_gold and request.options.format is None
    return Predictions(
        source.name,
        Outputs.each([parts[1].rstrip() for parts in fields]),
        [parts[0] for parts in fields],
        format="kaldi",
        lines=np.array(numbers),
        notices=[Notice("read_with_ids", message)] * guessed,
    )


def read_trn(source: Source, request: Request) -> Predictions:
    numbers, lines = _records(source)
    ids, texts = [], []
    for number, line in zip(numbers, lines, strict=True):
        if not (found := _TRN_ID.search(line)):
            raise InputError("The line does not end with an id in brackets.", source.name, number)
        text = line[: found.start()].strip().lower()
        ids.append(found[1])
        texts.append(_with_choices(text, source, number) if request.is_gold else text)
    return Predictions(
        source.name,
        Outputs.each(texts),
        ids,
        format="trn",
        kind=TEXT,
        lines=np.array(numbers),
        caseless=True,
    )


def _with_choices(text: str, source: Source, line: int) -> str | Alternatives:
    parts = _CHOICE.split(text)
    if re.search("[{}]", "".join(parts)):
        cause = "The braces do not pair up as in { a / b }. One pair cannot be inside another."
        raise InputError(cause, source.name, line)
    if len(parts) == 1:
        return text
    return Alternatives(
        tuple(
            tuple("" if one.strip() == _NOTHING else one for one in part.split("/"))
            if position % 2
            else (part,)
            for position, part in enumerate(parts)
        )
    )


def _records(source: Source) -> tuple[list[int], list[str]]:
    lines = re.split(r"\r\n?|\n", source.text)
    records = {n: line for n, line in enumerate(lines, 1) if _is_record(line)}
    return list(records), list(records.values())


def _first_records(text: str) -> list[str]:
    return list(filter(_is_record, text.split("\n", _LINES_TO_RECOGNISE)[:_LINES_TO_RECOGNISE]))


def _is_record(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(";;")
