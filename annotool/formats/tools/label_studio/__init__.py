"""Label Studio's exports: JSON, and the flat forms JSON-MIN, CSV and TSV."""

from collections.abc import Sequence

from annotool.formats.json_records import first_record
from annotool.formats.options import ReadOptions
from annotool.formats.part import Format, Part
from annotool.formats.source import Source
from annotool.formats.tools.headers import has_columns
from annotool.formats.tools.label_studio.flat import flat_tasks
from annotool.formats.tools.label_studio.tasks import full_tasks, is_full, read_tasks
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.submissions import parts_of

_FLAT_COLUMNS = ("annotation_id", "annotator", "lead_time")


def _recognises(source: Source) -> bool:
    return is_full(first_record(source)) or has_columns(source, _FLAT_COLUMNS)


def _read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    tasks = [
        full_tasks(source) if is_full(first_record(source)) else flat_tasks(source, options)
        for source in sources
    ]
    return parts_of(read_tasks(sources, tasks, file_annotators(sources), options), options)


LABEL_STUDIO = Format("label-studio", _recognises, _read)
