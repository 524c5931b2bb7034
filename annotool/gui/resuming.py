"""Opening the desk as it was left. At launch, it reads the database while Qt loads."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from annotool.gui import settings
from annotool.model.errors import AnnotoolError
from annotool.workflow.desk import Desk
from annotool.workflow.project import Project

# One thread, so that the steps at a desk happen in order.
DESK_THREAD = ThreadPoolExecutor(1, "desk")


def open_desk(project: Project, annotator: str) -> Desk:
    """On the tasks that the annotator chose last."""
    left_out = settings.recall_for(project.location, "tasks left out", {}).get(annotator, [])
    return project.desk(annotator, [t.name for t in project.tasks if t.name not in left_out])


def resume_desk(file: str) -> Future[Desk] | None:
    """None unless the window will start on that project's desk, with someone at it."""
    location = str(Path(file).absolute())
    annotator = settings.recall_for(location, "annotator")
    if annotator and settings.recall_for(location, "page") == "annotate":
        # The window meets the same error, and can show it.
        with suppress(AnnotoolError):
            project = Project.open(location)
            if annotator in project.annotators:
                return DESK_THREAD.submit(open_desk, project, annotator)
    return None
