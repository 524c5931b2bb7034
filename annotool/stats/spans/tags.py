"""From a tag on each token to spans of tokens."""

import re
from collections.abc import Sequence

import numpy as np

from annotool.model.arrays import MISSING
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.text.tokens import Tokens

OUTSIDE = "O"

# BILOU and BMES are BIOES under other letters.
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_OTHER_SPELLINGS = (
    re.compile(r"(?P<role>[BIMELSU])_(?P<label>.+)"),
    re.compile(r"(?P<label>.+)[-_](?P<role>[BIMELSU])"),
)


def standard_tags(tag_set: Sequence[str]) -> Sequence[str]:
    """The tags with prefixes such as B-, if most are written as B_PER or as PER-B.

    >>> standard_tags(["PER-B", "O", "PER-I"]), standard_tags(["NN", "VB", "NP-B"])
    (['B-PER', 'O', 'I-PER'], ['NN', 'VB', 'NP-B'])
    """
    marking = [tag for tag in tag_set if tag != OUTSIDE]
    for spelling in _OTHER_SPELLINGS:
        found = [m for tag in marking if tag[1:2] != "-" and (m := spelling.fullmatch(tag))]
        if 2 * len(found) > len(marking) and any(match["role"] in "BI" for match in found):
            standard = {match[0]: match.expand(r"\g<role>-\g<label>") for match in found}
            return [standard.get(tag, tag) for tag in tag_set]
    return tag_set


def split_tag(tag: str) -> tuple[str, str]:
    """The tag's role (B, I, E, S or O) and its label. One with no prefix is a span of one token.

    >>> split_tag("B-LOC"), split_tag("VBD"), split_tag("O"), split_tag("I")
    (('B', 'LOC'), ('S', 'VBD'), ('O', ''), ('I', 'span'))
    """
    if tag == OUTSIDE:
        return OUTSIDE, ""
    if tag in ("B", "I"):
        return tag, "span"
    if len(tag) > 2 and tag[0] in _ROLES and tag[1] == "-":
        return _ROLES[tag[0]], tag[2:]
    return "S", tag


def labels_of(tags: Sequence[str]) -> list[str]:
    """The labels that the tags name, sorted."""
    return sorted({label for _, label in map(split_tag, standard_tags(tags)) if label})


def spans_from_tags(tags: Tokens, labels: Sequence[str], *, strict: bool = False) -> SpanColumns:
    """A row for each sentence, with starts and ends counted in tokens.

    IOB1, IOB2, BIOES and BILOU are read as conlleval reads them: any tag that cannot continue a
    span opens one. With `strict`, a span counts only if B or S opens it and, where the tags
    include E, only if E or S closes it.

    >>> from annotool.stats.text.tokens import coded
    >>> tags = coded([["O", "I-LOC", "I-LOC"]])
    >>> spans_from_tags(tags, ["LOC"]).value(0, ["LOC"])
    (Span(start=1, end=3, label='LOC'),)
    >>> spans_from_tags(tags, ["LOC"], strict=True).value(0, ["LOC"])
    ()
    """
    parts = list(map(split_tag, standard_tags(tags.vocabulary)))
    codes = tags.codes.astype(np.intp)
    code = {name: n for n, name in enumerate(labels)} | {"": MISSING}
    label = np.array([code[name] for _, name in parts], dtype=np.int32).take(codes)
    opens = np.array([role in "BS" for role, _ in parts], dtype=bool).take(codes)
    closes = np.array([role in "ES" for role, _ in parts], dtype=bool).take(codes)
    # Whether there is a break before each token, and after the last.
    breaks = np.ones(len(label) + 1, dtype=bool)
    breaks[1:-1] = (label[1:] != label[:-1]) | opens[1:] | closes[:-1]
    breaks[tags.offsets] = True
    inside = label >= 0
    first = np.flatnonzero(breaks[:-1] & inside)
    last = np.flatnonzero(breaks[1:] & inside)
    if strict:
        needs_closing = any(role == "E" for role, _ in parts)
        valid = opens[first] & (closes[last] | (not needs_closing))
        first, last = first[valid], last[valid]
    offsets = np.searchsorted(first, tags.offsets)
    origin = np.repeat(tags.offsets[:-1], np.diff(offsets))
    return SpanColumns(first - origin, last + 1 - origin, label[first], offsets)
