"""The example with pictures and sound: count the dots, or the beeps. All of it is generated."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import soundfile
from PIL import Image, ImageDraw

from annotool.model.progress import Progress
from annotool.workflow.project import Project

_TASK = "how many"
_LABELS = ("one", "two", "three", "four")
_GUIDELINES = "Count the dots in a picture, or the beeps in a clip. Faint ones count too."
# How often each one misses the faint dot or beep.
_ANNOTATORS = {"simulated-A": 0.1, "simulated-B": 0.25, "simulated-C": 0.5}
_SIZE, _RADIUS = (480, 300), 26
_RATE = 8000


def build(path: Path, progress: Progress) -> None:
    with TemporaryDirectory() as folder:
        answers = _simulate(Path(folder))
        with Project.create(path, name="Dots and beeps (example)") as project:
            project.setup.add_task(_TASK, labels=_LABELS, guidelines=_GUIDELINES)
            project.import_data(answers, task=_TASK, media_folder=folder, progress=progress)
            project.gold.build(rule="unanimous")


def _simulate(folder: Path) -> pl.DataFrame:
    """Write the files, and give the answers about them."""
    random, rows = Random(0), []
    for count in range(1, len(_LABELS) + 1):
        (folder / str(count)).mkdir(parents=True)
        for name, write in (("dots.png", _write_dots), ("beeps.flac", _write_beeps)):
            write(folder / str(count) / name, count, random)
            for annotator, slips in _ANNOTATORS.items():
                noticed = count - (count > 1 and random.random() < slips)
                rows.append((f"{count}/{name}", annotator, _LABELS[noticed - 1]))
    return pl.DataFrame(rows, ["item", "annotator", "label"], orient="row")


def _write_dots(path: Path, count: int, random: Random) -> None:
    picture = Image.new("RGB", _SIZE, "#f3efe6")
    drawing = ImageDraw.Draw(picture)
    for number, x in enumerate(random.sample(range(60, _SIZE[0], 90), count)):
        y = random.randrange(2 * _RADIUS, _SIZE[1] - 2 * _RADIUS)
        box = x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS
        drawing.ellipse(box, "#e4e0d2" if number == 1 else "#0072b2")
    picture.save(path)


def _write_beeps(path: Path, count: int, random: Random) -> None:
    times, parts = np.arange(_RATE // 4) / _RATE, []
    for number in range(count):
        beep = np.sin(2 * np.pi * random.uniform(350, 700) * times) * np.hanning(len(times))
        parts += [np.zeros(len(times)), beep * (0.05 if number == 1 else 0.4)]
    soundfile.write(path, np.concatenate([*parts, np.zeros(len(times))]), _RATE)
