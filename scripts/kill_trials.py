"""Kill annotool at random moments while it takes each kind of step that writes.

    python scripts/kill_trials.py [TRIALS] [SEED]

After each kill the project must open, pass its check, hold all that was acknowledged, and hold
no step by halves.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np
import soundfile

import annotool
from annotool import Project

ITEMS = 4000
# Enough steps that no worker ends before it is killed.
STEPS = 40
OPERATIONS = 200
CLIPS_PER_STEP = 10
LONGEST_LIFE = 0.4
# Activities whose steps are counted in the log, and the kind of operation that each leaves there.
LOGGED = {name: name for name in ("undo", "retire", "edit", "exclude", "unassign", "redo", "audit")}
LOGGED |= {"split": "label", "predict": "model", "plan": "assign", "media": "import"}
ACTIVITIES = ("label", "import", "merge", "freeze", *LOGGED)


def prepare(folder: Path) -> None:
    """A project with one annotator's answers, and files and packages with the others'."""
    for step in range(STEPS + 1):
        rows = "".join(f"i{item},p{step},{'xyz'[item % 3]}\n" for item in range(ITEMS))
        (folder / f"p{step}.csv").write_text(f"item,annotator,label\n{rows}")
    project = Project.create(folder / "start.annotool")
    project.import_data(folder / f"p{STEPS}.csv")
    for step in range(STEPS):
        package = Project.open(project.team.pack(f"p{step}", folder / f"p{step}.annotool").path)
        package.import_data(folder / f"p{step}.csv")


def work(activity: str, path: Path) -> Iterator[str]:
    """Yield the name of each step once annotool has acknowledged it."""
    project = Project.open(path)
    desk = project.desk("labeller") if activity == "label" else None
    while desk and desk.item:
        item = desk.item.id
        desk.answer("x")
        yield item
    if activity in LOGGED:
        for step in range(OPERATIONS):
            operate(activity, project, step)
            yield f"p{step}"
    for name in (f"p{step}" for step in range(STEPS)):
        if activity == "import":
            project.import_data(path.parent.parent / f"{name}.csv")
        elif activity == "merge":
            project.team.merge(path.parent.parent / f"{name}.annotool")
        else:
            project.gold.freeze(name)
        yield name


def operate(activity: str, project: Project, step: int) -> None:
    """One step that is one operation, after what it needs."""
    if activity == "undo":
        # The only import, and then each undo in turn.
        project.undo(project.log().operations[-1].id)
    elif activity == "retire":
        project.corrections.retire_items([f"i{n}" for n in range(step, ITEMS, OPERATIONS)])
    elif activity == "edit":
        project.corrections.edit_item(f"i{step}", text="Another text", redo=True)
    elif activity == "exclude":
        project.corrections.exclude(project.setup.add_annotator(f"p{step}"), reason="too fast")
    elif activity == "split":
        project.setup.split_label(None, f"s{step - 1}" if step else "x", [f"s{step}", f"t{step}"])
    elif activity == "redo":
        project.team.redo(*(f"i{n}" for n in range(step, ITEMS, OPERATIONS)), message="Again")
    elif activity == "audit":
        project.gold.freeze(f"v{step}")
        project.gold.audit(f"v{step}", 20, f"p{step}")
    elif activity == "predict":
        project.models.add(dict.fromkeys(project.items.ids, "x"), name=f"m{step}")
    elif activity == "plan":
        annotool.plan_batch(project, 20, annotators=[f"p{step + STEPS + 1}"], assign=True)
    elif activity == "media":
        folder = Path(project.location).with_name(f"clips{step}")
        folder.mkdir()
        for clip in range(step * CLIPS_PER_STEP, (step + 1) * CLIPS_PER_STEP):
            noise = np.random.default_rng(clip).uniform(-1, 1, 50_000)
            soundfile.write(folder / f"c{clip}.wav", noise, 16_000)
        project.import_data(folder)
    else:
        project.team.repeat([f"p{STEPS}"], 0.5, batch=f"r{step}")
        project.corrections.unassign(batch=f"r{step}")


def operations_found(activity: str, project: Project) -> set[str]:
    """The steps in the log. The project must stand exactly as that many leave it."""
    # The first operation is the import that every trial starts from.
    steps = sum(operation.kind == LOGGED[activity] for operation in project.log().operations[1:])
    status = project.team.status()
    answers = sum(task.answers for task in status.tasks)
    if activity == "undo":
        assert answers == (0 if steps % 2 else ITEMS)
    elif activity == "retire":
        assert answers == ITEMS - steps * (ITEMS // OPERATIONS)
    elif activity == "edit":
        assert (answers, len(project.team.batches())) == (ITEMS - steps, steps)
    elif activity == "exclude":
        assert len(project.corrections.excluded()) == steps
    elif activity == "split":
        assert (len(project.task().retired_labels), len(project.team.batches())) == (steps, 1)
    elif activity in ("redo", "audit", "plan"):
        assert project.corrections.unassign(preview=True).count == 20 * steps
    elif activity == "predict":
        held = [len(project.models.predictions(m.name)) for m in project.models.list().models]
        assert held == [ITEMS] * steps
    elif activity == "media":
        assert len(project.items) == ITEMS + steps * CLIPS_PER_STEP
    else:
        assert project.corrections.unassign(preview=True).count in (0, ITEMS // 2)
    return {f"p{step}" for step in range(steps)}


def found(activity: str, project: Project) -> set[str]:
    """The steps that the project holds. Each must be whole."""
    if activity in LOGGED:
        return operations_found(activity, project)
    answers = project.answers()
    names = np.array(answers.annotators)[answers.annotator]
    if activity == "label":
        return {answers.items.ids[item] for item in answers.item[names == "labeller"]}
    if activity == "freeze":
        frozen = {entry["name"] for entry in project.gold.versions().to_json()["versions"]}
        assert all(len(project.gold.version(name).standing.basis) == ITEMS for name in frozen)
        return frozen
    assert set(Counter(names).values()) == {ITEMS}, "a file went in by halves"
    return set(answers.annotators) - {f"p{STEPS}"}


def trial(activity: str, folder: Path, random: Random) -> tuple[int, bool]:
    """The steps acknowledged, and whether the kill came in the middle of a write."""
    with tempfile.TemporaryDirectory(dir=folder) as own:
        path = Path(shutil.copy(folder / "start.annotool", own))
        words = [sys.executable, __file__, "worker", activity, str(path)]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as worker:
            assert worker.stdout
            first = worker.stdout.readline()
            time.sleep(random.uniform(0, LONGEST_LIFE))
            assert worker.poll() is None, "the worker ended by itself"
            worker.kill()
            acknowledged = set((first + worker.stdout.read()).split("\n")[:-1])
        mid_write = Path(f"{path}-journal").exists()
        project = Project.open(path)
        assert not project.safety.check().faults
        held = found(activity, project)
        assert acknowledged <= held, f"lost after {activity}: {acknowledged - held}"
        assert len(held - acknowledged) <= 1
        return len(acknowledged), mid_write


def main(trials: int = 200, seed: int = 0) -> None:
    random = Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        results = [trial(name, Path(folder), random) for name in islice(cycle(ACTIVITIES), trials)]
    steps, mid_writes = map(sum, zip(*results, strict=True))
    print(
        f"{trials} kills, {mid_writes} of them in mid-write: all {steps:,} acknowledged steps held."
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["worker"]:
        for name in work(sys.argv[2], Path(sys.argv[3])):
            print(name, flush=True)
    else:
        main(*map(int, sys.argv[1:]))
