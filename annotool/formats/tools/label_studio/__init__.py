"""Label Studio's exports: JSON, and the flat forms JSON-MIN, CSV and TSV."""

from collections.abc import Sequence

from annotool.formats.json_records import first_record
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tools.detect import is_label_studio_task
from annotool.formats.tools.label_studio.flat import flat_tasks
from annotool.formats.tools.label_studio.tasks import FullTasks, read_tasks, suggested
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.submissions import parts_of, with_spellings_joined

__all__ = ["read", "suggested"]


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    tasks = [
        FullTasks(source)
        if is_label_studio_task(first_record(source))
        else flat_tasks(source, options)
        for source in sources
    ]
    parts = parts_of(read_tasks(sources, tasks, file_annotators(sources), options), options)
    return with_spellings_joined(parts)
