"""The example project: support messages, simulated annotators, a gray zone and two systems."""

from pathlib import Path

from annotool.files import home_folder, whole_file
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.progress import Progress, silent


def build_demo(
    folder: str | Path | None = None,
    *,
    media: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> Path:
    """The example's path. One that is there already is kept, with whatever was done in it.

    With `media`, it is the small one of pictures and clips.
    """
    name = "demo-media" if media else "demo"
    path = Path(folder or home_folder() / "example", name + PROJECT_SUFFIX)
    if force or not path.exists():
        if media:
            from annotool.workflow.demo.counting import build
        else:
            from annotool.workflow.demo.building import build
        from annotool.workflow.safety import set_aside

        with whole_file(path, replace_project=True) as scratch:
            build(scratch, progress)
            if path.exists():
                set_aside(path, "before rebuilding")
    return path
