"""Written answers with one segment per line and one file per annotator."""

from collections.abc import Iterator, Sequence

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, Records
from annotool.formats.source import Source, lines_of
from annotool.formats.tools.places import file_annotators
from annotool.kinds import TEXT
from annotool.model.errors import InputError
from annotool.model.messages import counted


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    files = [lines_of(source.text) for source in sources]
    for source, lines, annotator in zip(sources, files, file_annotators(sources), strict=True):
        if len(lines) != len(files[0]):
            raise InputError(
                "unequal_lines",
                "It has {lines} and {other} has {count:,}, so they cannot hold the same items.",
                lines=counted(len(lines), "line"),
                other=sources[0].name,
                count=len(files[0]),
                file=source.name,
            )
        records = Records(source.name, "one segment per line")
        for number, line in enumerate(lines, 1):
            records.answer(records.item(None), annotator, line, kind=TEXT, line=number)
        yield records.part()
