"""The format of a gold's or a system's file, by import's signs and by those of plain segments."""

import re

from annotool.formats.predictions import segments
from annotool.formats.predictions.base import Request
from annotool.formats.source import CONLL_SUFFIXES, TABLE_SUFFIXES, Source
from annotool.formats.tools.signs import is_conll, is_qrels

TABLE = "table"
TEXT_FORMATS = ("lines", "kaldi", "trn", "conll", "tags", "trec")
FORMAT_SYNONYMS = {"qrels": "trec", "run": "trec", "conllu": "conll", "txt": "lines"}

_BY_SUFFIX = {
    ".trn": "trn",
    **dict.fromkeys((".qrels", ".run", ".trec"), "trec"),
    **dict.fromkeys(CONLL_SUFFIXES, "conll"),
}
# JSON Lines under any name; a header of one name; or rows such as "1,spam" with none.
_ODD_TABLE = re.compile(
    r'\{"|(?:label|prediction|gold)\r?\n|(?:\d+[,;][^\d\s]\S*\r?\n){2}', re.IGNORECASE
)
# A segment may well be "[noise]", "{ um / uh }" or "No, no".
_SPEECH = re.compile(r"[\[{]|[^\t\n]*, ")


def format_of(source: Source, request: Request) -> str:
    """A format that is named says nothing of a table, which the other side may be."""
    named = FORMAT_SYNONYMS.get(request.options.format or "", request.options.format)
    if source.suffix == ".tsv":
        return named if named in TEXT_FORMATS else _of_tabbed(source, request)
    if source.suffix in TABLE_SUFFIXES:
        return TABLE
    if format := named or _BY_SUFFIX.get(source.suffix):
        return format
    is_empty = not source.data
    if not is_empty and _is_table(source):
        return TABLE
    if request.like in TEXT_FORMATS:
        return request.like
    return "lines" if is_empty else _of_plain(source, request)


def _of_tabbed(source: Source, request: Request) -> str:
    if request.like in ("trec", "conll") and not _is_table(source):
        return request.like
    if is_qrels(source):
        return "trec"
    return "conll" if is_conll(source) else TABLE


def _is_table(source: Source) -> bool:
    from annotool.formats.tables.loading import starts_like_a_table

    head = source.head.lstrip()
    if _ODD_TABLE.match(head):
        return True
    return not _SPEECH.match(head) and starts_like_a_table(source) and not is_conll(source)


def _of_plain(source: Source, request: Request) -> str:
    kind, head = request.kind, source.head
    if kind is None or kind.uses_labels:
        from annotool.formats.predictions.trec import looks_like_trec

        if looks_like_trec(head):
            return "trec"
        tagged = kind is not None and kind.anchored
        if (tagged or kind is None) and (bare := segments.format_of_bare_tags(head, tagged=tagged)):
            return bare
        if tagged or is_conll(source):
            return "conll"
    if segments.looks_like_trn(text := source.text):
        return "trn"
    return "kaldi" if segments.looks_like_kaldi(text) else "lines"
