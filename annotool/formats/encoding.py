"""Telling which encoding a file's bytes are in, or asking where that is not sure."""

import codecs
import re
from collections.abc import Mapping

from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, shortened

_LATIN = ("cp1250", "cp1252", "cp1254", "cp1257")
# Those that today's programs save in. Among all there are, a few accents often fit a rare one best.
_USUAL = (
    *_LATIN,
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "euc_jp", "cp949", "gb18030", "big5", "big5hkscs"),
)
# chardet's confidence is low for any short text, so only its ratios say something.
_RARE_RATIO = 2
_CLOSE_RATIO = 2 / 3
_MAX_CHOICES = 4
_FIRST_ACCENT = re.compile(rb"[\x80-\xff]")
_CONTEXT_BYTES = 200


def detect_encoding(sample: bytes, file: str, first_line: int = 1) -> str:
    """The encoding of a file whose first bytes outside ASCII, if it has any, are in `sample`.

    Where nothing speaks for another it is UTF-8, so that decoding names any line that is not.
    """
    # UTF-16 and ISO 2022 can be all ASCII bytes too, but not without these two.
    if sample.isascii() and b"\0" not in sample and b"\x1b" not in sample:
        return "utf-8"
    import chardet

    # chardet weighs only the start, so a late first accent is moved there.
    accent = _FIRST_ACCENT.search(sample) if b"\0" not in sample else None
    start = max(0, accent.start() - _CONTEXT_BYTES) if accent else 0
    results = chardet.detect_all(
        sample[start:],
        ignore_threshold=True,
        prefer_superset=True,
        exclude_encodings=("utf-7", "hz"),
    )
    scores = {codecs.lookup(r["encoding"]).name: r["confidence"] for r in results if r["encoding"]}
    if not scores and b"\0" in sample:
        raise InputError("not_text", "This is not a text file.", file=file)
    best = next(iter(scores), "utf-8")
    if best.startswith(("utf", "iso2022")):
        return best
    usual = next((name for name in scores if name in _USUAL), None)
    if usual is None or best == "ascii" or _is_partly_utf8(sample, usual):
        return "utf-8"
    texts = {name: sample.decode(name, "replace") for name in scores}
    rivals = [
        name for name in scores if texts[name] != texts[usual] and _rivals(name, usual, scores)
    ]
    if rivals:
        candidates = [name for name in scores if name in (*rivals[: _MAX_CHOICES - 1], usual)]
        raise _question({name: texts[name] for name in candidates}, file, first_line)
    # What follows the sample may differ even where the sample does not.
    return "cp1252" if texts.get("cp1252") == texts[usual] else usual


def _is_partly_utf8(sample: bytes, other: str) -> bool:
    """Whether rows in another encoding were added to UTF-8, or the other way round."""
    lines = [line for line in sample.splitlines() if not line.isascii()]
    valid = sum("\ufffd" not in line.decode(errors="replace") for line in lines)
    # In other scripts, a short line is valid UTF-8 now and then by chance.
    return valid > (0 if other in _LATIN else len(lines) / 2)


def _rivals(name: str, usual: str, scores: Mapping[str, float]) -> bool:
    """A rare encoding must fit much better. Western and Turkish text are often taken for others."""
    ratio = _CLOSE_RATIO if name in ("cp1252", "cp1254") else _RARE_RATIO
    return scores[name] > ratio * scores[usual]


def _question(texts: Mapping[str, str], file: str, first_line: int) -> InputError:
    """Shows the first line that the encodings read differently."""
    lines = zip(*(text.split("\n") for text in texts.values()), strict=False)
    number, shown = next((n, own) for n, own in enumerate(lines, first_line) if len(set(own)) > 1)
    choices = [
        Choice(
            Message("as_encoding", "It reads {line!r}.", line=shortened(line.strip(), 70)),
            {"encoding": name},
        )
        for name, line in zip(texts, shown, strict=True)
    ]
    return InputError(
        "encoding_unsure",
        "The file is not UTF-8, and this line can be read in several ways. "
        "Say which with {option.encoding}.",
        file=file,
        line=number,
        choices=choices,
    )
