"""Written answers as a segment a line, with a file an annotator."""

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
                f"It has {counted(len(lines), 'line')} and {sources[0].name} has "
                f"{len(files[0]):,}, so their lines cannot be the same items.",
                source.name,
            )
        records = Records(source.name, "a segment a line")
        for number, line in enumerate(lines, 1):
            records.answer(records.item(None), annotator, line, kind=TEXT, line=number)
        yield records.part()
