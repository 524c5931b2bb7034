"""Writers for answers that are one tag per token: CoNLL-U, and CoNLL's two columns."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path

from annotool.formats import conllu
from annotool.formats.export.conll import comment_line, one_word_each
from annotool.formats.export.options import WriteOptions
from annotool.formats.export.per_annotator import AnnotatorWriter, items_and_values
from annotool.kinds.tokens import TAG_COLUMNS, tokens_of
from annotool.kinds.tokens.words import spaces_after
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.parts import GRAY_LABEL
from annotool.model.progress import Progress


def tagged_items(own: Answers) -> Iterator[tuple[Item, list[str], Sequence[str]]]:
    """Each answer's item, its tokens and their tags."""
    for index, tags in items_and_values(own):
        item = own.items.of_columns(index)
        if len(tokens := tokens_of(item)) != len(tags):
            raise InputError(
                "no_tokens",
                "The item {item!r} has no tokens, which this format needs. "
                "Import them, or write a table.",
                item=item.id,
            )
        yield item, tokens, tags


def conllu_column(answers: Answers) -> str | None:
    """The task's column in CoNLL-U: as it is set or named, or UPOS for that column's tags."""
    task = answers.task
    for name in filter(None, (task.column, task.name, task.start_from)):
        if name.lower() in TAG_COLUMNS:
            return name.lower()
    labels = set(task.label_names) - {GRAY_LABEL}
    return conllu.UPOS if 2 * len(labels & conllu.UNIVERSAL_TAGS) > len(labels) else None


class TagsWriter(AnnotatorWriter):
    """One token and its tag per line. `comments` give each item's id and exact text."""

    def __init__(self, votes: Answers, options: WriteOptions, *, comments: bool = True) -> None:
        super().__init__(votes, options)
        self._comments = comments
        self._labels = one_word_each(self.labels())
        self.changed["renamed_labels"] = sum(label != word for label, word in self._labels.items())

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        for path, own in self.by_annotator(paths, progress):
            with path.open("w", encoding="utf-8", newline="") as file:
                block = None
                name = own.annotators[own.annotator[0]] if len(own) else ""
                for item, tokens, tags in tagged_items(own):
                    new = self._sentence(name, item, tokens, [self._labels[tag] for tag in tags])
                    if block is not None:
                        new = conllu.missing_end(block) + new.removeprefix(conllu.BYTE_ORDER_MARK)
                    file.write(block := new)

    def _sentence(self, annotator: str, item: Item, tokens: list[str], tags: list[str]) -> str:
        lines = (f"{_one_line(token)}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True))
        return f"{_heading(item) if self._comments else ''}{''.join(lines)}\n"


class ConlluWriter(TagsWriter):
    """The lines that each sentence was read from, with the task's column replaced."""

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        if (column := conllu_column(votes)) is None:
            raise InputError(
                "column_unknown",
                "The tags of the task {task!r} are not universal parts of speech, so their column "
                "is not known. Set the task's column, such as xpos, with {action.task_set}.",
                task=votes.task.name,
            )
        self._column = column
        # Only tabs separate the columns here.
        self._labels = {label: _one_line(label) for label in self._labels}
        self.changed["renamed_labels"] = sum(label != word for label, word in self._labels.items())

    def _sentence(self, annotator: str, item: Item, tokens: list[str], tags: list[str]) -> str:
        block = self._lines_for(annotator, item)
        forms = conllu.cells_in(block, "form") if isinstance(block, str) else []
        if not isinstance(block, str) or len(forms) != len(tokens):
            self.changed["lines_made_anew"] += block is not None
            block = _new_block(item, tokens)
        elif forms != tokens:
            block = conllu.with_column(block, "form", list(map(_one_line, tokens)))
            block = conllu.with_text(block, _one_line(item.text or ""))
        return conllu.with_column(block, self._column, tags)

    def _lines_for(self, annotator: str, item: Item) -> object:
        """Those of the annotator's own file, of a file of items or gold, or else of the first."""
        for name in conllu.field_of(annotator), conllu.FIELD:
            if name in item.fields:
                return item.fields[name]
        blocks = [str(cell) for name, cell in item.fields.items() if conllu.is_field(name)]
        rest = {conllu.with_column(block, self._column, repeat("")) for block in blocks}
        self.changed["lines_of_first_file"] += len(rest) > 1
        return blocks[0] if blocks else None


def _new_block(item: Item, tokens: list[str]) -> str:
    spaces, lines = spaces_after(tokens, item.text or ""), []
    for number, token in enumerate(tokens, 1):
        last = conllu.BLANK if spaces[number - 1] or number == len(tokens) else "SpaceAfter=No"
        lines.append("\t".join([str(number), _one_line(token), *[conllu.BLANK] * 7, last]) + "\n")
    heading = f"# sent_id = {_one_line(item.id)}\n# text = {_one_line(item.text or '')}\n"
    return f"{heading}{''.join(lines)}\n"


def _heading(item: Item) -> str:
    return comment_line("sent_id", item.id) + comment_line("text", item.text or "")


def _one_line(text: str) -> str:
    return " ".join(text.split()) or conllu.BLANK
