"""A sentence's lines in CoNLL-U, which are kept with its item and written back with other tags."""

import re
from collections.abc import Iterable

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
UPOS = "upos"
# The item field that keeps the lines.
FIELD = "conllu"
# An empty cell. In these columns it says that the word has none, and is an answer.
BLANK = "_"
MAY_BE_BLANK = ("feats", "misc")
UNIVERSAL_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
}
BYTE_ORDER_MARK = "\ufeff"

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINE_OF_OLD_MAC = re.compile(r"[^\r]*\r|[^\r]+")
_WORD = re.compile(r"\ufeff? *\d+\t")


def field_of(annotator: str) -> str:
    """The item field with the lines of one annotator's file. Those of other files are in FIELD."""
    return f"{FIELD} {annotator}"


def is_field(name: str) -> bool:
    return name.partition(" ")[0] == FIELD


def lines_with_ends(text: str) -> list[str]:
    return (_LINE if "\n" in text else _LINE_OF_OLD_MAC).findall(text)


def sentence_blocks(text: str, last_words: Iterable[int]) -> list[str]:
    r"""The text, cut after the blank lines that follow each sentence. Nothing is left out.

    `last_words` are the numbers, from 1, of the lines with each sentence's last word.

    >>> sentence_blocks("# a\n1\tx\n1.1\ty\n\n\n# b\n1\tz", [2, 7])
    ['# a\n1\tx\n1.1\ty\n\n\n', '# b\n1\tz']
    """
    lines, blocks, start = lines_with_ends(text), [], 0
    for end in last_words:
        for is_blank in False, True:
            while end < len(lines) and lines[end].isspace() == is_blank:
                end += 1
        blocks.append("".join(lines[start:end]))
        start = end
    blocks[-1] += "".join(lines[start:])
    return blocks


def cells_in(block: str, column: str) -> list[str]:
    """One column of the words, without multiword tokens and empty nodes."""
    rows = (line.rstrip().split("\t") for line in lines_with_ends(block) if _WORD.match(line))
    return [row[COLUMNS.index(column)] for row in rows if len(row) >= len(COLUMNS)]


def with_column(block: str, column: str, cells: Iterable[str]) -> str:
    """The block with one column of its words replaced."""
    position, remaining = COLUMNS.index(column), iter(cells)

    def replaced(line: str) -> str:
        content = line.rstrip()
        row = content.split("\t")
        row[position] = next(remaining)
        return "\t".join(row) + line[len(content) :]

    return "".join(replaced(line) if _WORD.match(line) else line for line in lines_with_ends(block))


def with_text(block: str, text: str) -> str:
    """The block with another text in its comment, if it has one."""
    return re.sub(r"(?m)^(# ?text = )[^\r\n]*", lambda found: found[1] + text, block, count=1)


def missing_end(block: str) -> str:
    r"""What has to follow the block before another sentence can.

    >>> missing_end("1\tx"), missing_end("1\tx\r\n"), missing_end("1\tx\n\n")
    ('\n\n', '\r\n', '')
    """
    line_end = "\r\n" if "\r\n" in block else "\n"
    blank = block[len(block.rstrip()) :]
    return line_end * max(0, 2 - max(blank.count("\n"), blank.count("\r")))
