"""The formats that can be written, what a writer is asked for, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotool.kinds import RELEVANCE, SPANS, TEXT, TOKENS, Kind
from annotool.model.errors import InputError
from annotool.model.messages import Notice, listed


@dataclass(frozen=True)
class OutputFormat:
    name: str
    title: str
    # The first is the usual one. A format without any is always a folder.
    suffixes: tuple[str, ...]
    purpose: str
    # The kind that it is made for. A table has none, and holds them all.
    kind: Kind | None = None
    # It can hold spans that overlap.
    overlaps: bool = True

    @property
    def is_table(self) -> bool:
        return self.kind is None and bool(self.suffixes)

    def holds(self, kind: Kind) -> bool:
        has_tags = self.kind is SPANS and not self.overlaps
        return self.kind in (None, kind) or (has_tags and kind.is_tag_per_token)


_FOR_SPREADSHEETS = "Opens anywhere. A cell that looks like a formula gets an apostrophe in front."
_EXACT = "For programs. Every value is exact."
_TOKENS = "One token and its tag per line."
_CONLLU = "The lines that were imported, with the tags replaced."
_COMMENTS = "Keeps each item's id and exact text, in comments that spaCy cannot read."

OUTPUT_FORMATS = {
    entry.name: entry
    for entry in (
        OutputFormat("csv", "CSV", (".csv",), _FOR_SPREADSHEETS),
        OutputFormat("tsv", "TSV", (".tsv", ".tab"), _FOR_SPREADSHEETS),
        OutputFormat("xlsx", "Excel", (".xlsx",), "For reading in a spreadsheet. Text stays text."),
        OutputFormat("jsonl", "JSON Lines", (".jsonl", ".ndjson"), _EXACT),
        OutputFormat("json", "JSON", (".json",), _EXACT),
        OutputFormat("parquet", "Parquet", (".parquet",), "Small and quick, for data frames."),
        OutputFormat("conll-plain", "CoNLL", (".conll", ".iob", ".bio"), _TOKENS, SPANS, False),
        OutputFormat("conll", "CoNLL with ids and texts", (".conll",), _COMMENTS, SPANS, False),
        OutputFormat("conllu", "CoNLL-U", (".conllu",), _CONLLU, TOKENS),
        OutputFormat("brat", "brat", (), "A folder to open in brat.", SPANS),
        OutputFormat("qrels", "TREC qrels", (".qrels",), "For trec_eval.", RELEVANCE),
        OutputFormat("lines", "One segment per line", (".txt",), "For sacrebleu.", TEXT),
    )
}

# Folders of gold to train on, with one file per split.
HUGGING_FACE = OutputFormat(
    "huggingface", "Hugging Face dataset", (), "A folder for load_dataset.", overlaps=False
)
SPACY = OutputFormat("spacy", "spaCy", (), "A folder for spacy train.", overlaps=False)
TRAINING_FORMATS = {entry.name: entry for entry in (HUGGING_FACE, SPACY)}


@dataclass(frozen=True)
class WriteOptions:
    # By default, the one that the file's name ends in.
    format: str | None = None
    # One column per annotator, in place of one row per answer.
    wide: bool = False
    # The items' text and fields. By default, only what the answers mean nothing without.
    with_text: bool | None = None
    # Where a format cannot hold overlapping spans, keep the longest instead of refusing.
    drop_overlaps: bool = False
    force: bool = False
    # Whether an item may have a clip or a picture. If not, no field is read to find out.
    has_media: bool = True


@dataclass(frozen=True)
class Written:
    path: Path
    format: str
    # The rows of a table, or the values in another format.
    records: int
    notices: Sequence[Notice] = ()
    files: int = 1


def output_format(path: Path, name: str | None = None, *, tables: bool = False) -> OutputFormat:
    """The format of that name, or else the one that the path's ending stands for."""
    choices = [entry for entry in OUTPUT_FORMATS.values() if not (tables and entry.kind)]
    for entry in choices:
        if entry.name == name.lower() if name else path.suffix.lower() in entry.suffixes:
            return entry
    if name:
        names = listed((entry.name for entry in choices), most=len(choices))
        raise InputError(
            "unknown_format",
            "The format {name!r} cannot be written. Choose from {names}.",
            name=name,
            names=names,
        )
    endings = ", ".join(dict.fromkeys(entry.suffixes[0] for entry in choices if entry.suffixes))
    if tables:
        raise InputError(
            "format_unclear",
            "The name does not say which format to write. End it in one of {endings}.",
            endings=endings,
            file=path,
        )
    raise InputError(
        "format_unclear",
        "The name does not say which format to write. End it in one of {endings}, or give "
        "{option.format}, as brat needs.",
        endings=endings,
        file=path,
    )
