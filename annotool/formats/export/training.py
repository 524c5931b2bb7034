"""Folders that training libraries open: a Hugging Face dataset, and spaCy's corpus files."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotool.files import whole_file
from annotool.formats.conllu import UNIVERSAL_TAGS, UPOS
from annotool.formats.export.conll import ConllWriter
from annotool.formats.export.options import HUGGING_FACE, WriteOptions, Written
from annotool.formats.export.tagged import conllu_column, tagged_items
from annotool.formats.tables.names import FIELD_PREFIX
from annotool.kinds import kind_named
from annotool.kinds.base import Form
from annotool.kinds.shown import field_text, shown_fields
from annotool.kinds.tokens.words import spaces_after
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray
from annotool.model.columnar import taken
from annotool.model.errors import InputError, OutputError
from annotool.model.items import TEXT, TOKENS
from annotool.model.media import Media, naming_fields
from annotool.model.messages import Notice
from annotool.model.parts import GRAY_LABEL

# The name of the one part of gold that has no splits.
WHOLE = "all"
_HUGGING_FACE_SPLITS = {WHOLE: "train", "dev": "validation"}
# By column of CoNLL-U, where a `Doc` takes its tags. The tagger learns from `tags`.
_SPACY_ATTRIBUTES = {
    "upos": ("pos", "tags"),
    "xpos": ("tags",),
    "feats": ("morphs",),
    "lemma": ("lemmas",),
    "deprel": ("tags",),
}


class TrainingSet(NamedTuple):
    """Gold values, one row per item in the order of the items."""

    values: Answers
    # The rows of each split.
    parts: Mapping[str, BoolArray]
    # Further columns, such as the weights.
    numbers: Mapping[str, FloatArray]
    # Markdown.
    card: str
    # Gives the bytes of a clip or picture, if they are to be part of the files.
    read_media: Callable[[Media], bytes] | None = None


class _Column(NamedTuple):
    cells: pl.Series
    # Its type, as a dataset card declares it.
    feature: Mapping[str, Any]


def write_training_set(path: Path, data: TrainingSet, options: WriteOptions) -> Written:
    """Write a folder with one file per split, and the card as README.md."""
    if options.force and path.exists() and (path.is_file() or any(path.iterdir())):
        raise OutputError(
            "folder_taken",
            "This export is a folder, and never replaces files. {path} holds some. Choose another "
            "name.",
            path=path,
        )
    name = (options.format or "").lower()
    write = _write_dataset if name == HUGGING_FACE.name else _write_corpus
    with whole_file(path, force=options.force) as folder:
        folder.mkdir()
        header, notices = write(folder, data, options)
        (folder / "README.md").write_bytes((header + data.card).encode())
    return Written(path, name, len(data.values), notices, len(data.parts) + 1)


class _Tagger(ConllWriter):
    """Gives the tokens and tags that a CoNLL file would have."""

    def __init__(self, values: Answers, options: WriteOptions, labels: list[str]) -> None:
        super().__init__(values, options)
        self._labels = {label: label for label in (*labels, GRAY_LABEL)}
        del self.changed["renamed_labels"]

    def tagged(self) -> Iterator[tuple[str, list[tuple[int, int]], list[str]]]:
        """Each item's text, the ends of its tokens, and their IOB2 tags, empty where gray."""
        for item, own in self._by_item():
            text, [spans] = self.text_of(item), own.values()
            tokens = self._item_tokens(text, own)
            tags = self._tags(self.items.ids[item], tokens, [start for start, _ in tokens], spans)
            known = {place: "" if tag[2:] == GRAY_LABEL else tag for place, tag in tags.items()}
            yield text, tokens, [known.get(place, "O") for place in range(len(tokens))]


def _labels(values: Answers) -> list[str]:
    used = kind_named(values.task.kind).labels_among(values.values)
    names = dict.fromkeys([*values.task.label_names, *used])
    return [name for name in names if name != GRAY_LABEL]


def _write_dataset(
    folder: Path, data: TrainingSet, options: WriteOptions
) -> tuple[str, list[Notice]]:
    """Parquet files. Returns the card's header, which declares the splits and the label names."""
    answers, notices = _answer_columns(data.values, options)
    answers |= {
        name: _Column(pl.Series(cells), {"dtype": "float64"})
        for name, cells in data.numbers.items()
    }
    ids = [data.values.items.ids[item] for item in data.values.item.tolist()]
    columns = {"id": _strings(ids)}
    for name, cells in _content(data.values, options.with_text).items():
        read = data.read_media
        column = _files(cells, read) if read and any(map(Media.of, cells)) else _strings(cells)
        columns[FIELD_PREFIX + name if name in ("id", *answers) else name] = column
    columns |= answers
    frame, files = pl.DataFrame({name: column.cells for name, column in columns.items()}), []
    for part, rows in data.parts.items():
        split = _HUGGING_FACE_SPLITS.get(part, part)
        files.append({"split": split, "path": f"{split}.parquet"})
        with (folder / f"{split}.parquet").open("wb") as file:
            frame.filter(rows).write_parquet(file)
    header = {
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": [{"name": n, **c.feature} for n, c in columns.items()]},
    }
    # JSON is valid YAML.
    lines = (f"{key}: {json.dumps(part, ensure_ascii=False)}\n" for key, part in header.items())
    return f"---\n{''.join(lines)}---\n\n", notices


def _strings(cells: list[Any]) -> _Column:
    texts = [None if cell is None else field_text(cell) for cell in cells]
    return _Column(pl.Series(texts, dtype=pl.String), {"dtype": "string"})


def _files(cells: list[Any], read: Callable[[Media], bytes]) -> _Column:
    """In the form that `datasets` decodes."""
    found = list(map(Media.of, cells))
    rows = [{"bytes": read(each), "path": each.file_name} if each else None for each in found]
    sorts = {"audio" if each.is_audio else "image" for each in found if each}
    if len(sorts) > 1:
        raise InputError(
            "mixed_media", "A dataset's column holds audio or pictures, not both. Export a table."
        )
    struct = pl.Struct({"bytes": pl.Binary, "path": pl.String})
    return _Column(pl.Series(rows, dtype=struct), {"dtype": sorts.pop()})


def _content(values: Answers, with_text: bool | None) -> dict[str, list[Any]]:
    """By default, the parts of the items that annotators saw."""
    if with_text is False:
        return {}
    items = list(values.items.take(values.item.tolist()))
    seen = {name for item in items for name in shown_fields([values.task], item)}
    kind = kind_named(values.task.kind)
    seen.update(kind.needed_fields)
    seen.update(naming_fields(values.items))
    names = [name for name in (TEXT, *values.items.fields) if with_text or name in seen]
    names = [name for name in names if name not in kind.anchor_fields]
    columns = {name: [item.get(name) for item in items] for name in names}
    return {name: cells for name, cells in columns.items() if any(c is not None for c in cells)}


def _answer_columns(
    values: Answers, options: WriteOptions
) -> tuple[dict[str, _Column], list[Notice]]:
    kind, labels = kind_named(values.task.kind), _labels(values)
    gold = taken(values.values, values.value)
    form = kind.form(values.task)
    if kind.is_tag_per_token:
        _, sentences, tagged = zip(*tagged_items(values), strict=True)
        words = _Column(pl.Series(sentences, dtype=pl.List(pl.String)), {"sequence": "string"})
        return {TOKENS: words, "tags": _class_lists(list(map(_known, tagged)), labels)}, []
    if Form.TAGS in kind.forms:
        tagger, tokens, tags = _Tagger(values, options, labels), [], []
        for text, ends, own in tagger.tagged():
            tokens.append([text[start:end] for start, end in ends])
            tags.append(own)
        names = ["O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")]
        words = _Column(pl.Series(tokens, dtype=pl.List(pl.String)), {"sequence": "string"})
        return {"tokens": words, "ner_tags": _class_lists(tags, names)}, tagger.notices()
    if form is Form.LABELS:
        return {"labels": _class_lists([list(kind.labels_in(v)) for v in gold], labels)}, []
    if form is Form.LABEL:
        codes = pl.Series(gold, dtype=pl.Enum(labels)).to_physical().cast(pl.Int64)
        return {"label": _Column(codes, {"dtype": _class_label(labels)})}, []
    if form is Form.NUMBER:
        return {"label": _Column(pl.Series(gold, dtype=pl.Float64), {"dtype": "float64"})}, []
    return {"label": _strings(list(kind.to_cells(gold)))}, []


def _known(tags: Sequence[str]) -> list[str]:
    return ["" if tag == GRAY_LABEL else tag for tag in tags]


def _class_lists(rows: list[list[str]], names: list[str]) -> _Column:
    # To Hugging Face, -1 is a missing label.
    place = {"": -1} | {name: code for code, name in enumerate(names)}
    codes = pl.Series([[place[name] for name in row] for row in rows], dtype=pl.List(pl.Int64))
    return _Column(codes, {"sequence": _class_label(names)})


def _class_label(names: list[str]) -> dict[str, Any]:
    return {"class_label": {"names": {str(code): name for code, name in enumerate(names)}}}


def _write_corpus(
    folder: Path, data: TrainingSet, options: WriteOptions
) -> tuple[str, list[Notice]]:
    """Spans become entities, and labels the categories of a text."""
    values, kind = data.values, kind_named(data.values.task.kind)
    if Form.TAGS not in kind.forms and kind.form(values.task) not in (Form.LABEL, Form.LABELS):
        raise InputError(
            "not_for_spacy",
            "spaCy trains on spans and labels, and the task {task!r} has neither.",
            task=values.task.name,
        )
    try:
        import spacy
        from spacy.tokens import Doc, DocBin
    except ImportError:
        raise InputError(
            "spacy_missing", "Only spaCy can write its files. Install annotool[spacy]."
        ) from None

    nlp, labels, docs, notices = spacy.blank("xx"), _labels(values), [], []
    if kind.is_tag_per_token:
        docs = [Doc(nlp.vocab, **parts) for parts in _tagged_docs(values)]
    elif Form.TAGS in kind.forms:
        tagger = _Tagger(values, options, labels)
        for text, ends, tags in tagger.tagged():
            words, spaces = spacy.util.get_words_and_spaces([text[a:b] for a, b in ends], text)
            docs.append(Doc(nlp.vocab, words, spaces, ents=_with_white_space(words, tags)))
        notices = tagger.notices()
    else:
        items = values.items.take(values.item.tolist())
        for item, code in zip(items, values.value.tolist(), strict=True):
            held = set(kind.labels_in(values.values[code]))
            docs.append(nlp.tokenizer("\n\n".join(shown_fields([values.task], item).values())))
            docs[-1].cats = {label: float(label in held) for label in labels}
    for part, rows in data.parts.items():
        own = (docs[row] for row in np.flatnonzero(rows).tolist())
        DocBin(docs=own).to_disk(folder / f"{part}.spacy")
    return "", notices


def _tagged_docs(values: Answers) -> Iterator[dict[str, Any]]:
    """The arguments of a `Doc` for each sentence. To spaCy, an empty tag is a missing one."""
    column = conllu_column(values) or "xpos"
    if column not in _SPACY_ATTRIBUTES:
        raise InputError(
            "not_for_spacy", "spaCy cannot train on the column {name!r} alone.", name=column
        )
    # spaCy refuses any other part of speech, such as a mistyped one.
    is_universal = set(_labels(values)) <= UNIVERSAL_TAGS
    names = _SPACY_ATTRIBUTES[column if is_universal or column != UPOS else "xpos"]
    for item, tokens, tags in tagged_items(values):
        spaces = spaces_after(tokens, item.text or "")
        yield {"words": tokens, "spaces": spaces} | dict.fromkeys(names, _known(tags))


def _with_white_space(words: list[str], tags: list[str]) -> list[str]:
    """spaCy makes tokens of all white space but single spaces. Inside a span, they belong to it."""
    filled, place = [], 0
    for word in words:
        tag = tags[place] if place < len(tags) else "O"
        filled.append("O" if word.isspace() and not tag.startswith("I-") else tag)
        place += not word.isspace()
    return filled
