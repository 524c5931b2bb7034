"""A lead and some annotators take random steps, and invariants are checked after each.

`Campaign` compares one task with a plain model, through renames, packages and restores. `StepsBack`
has three kinds of task and every operation of the lead: to add one, pass it to `operate`.
For a longer hunt, set ANNOTOOL_CAMPAIGNS to a number of runs.
"""

import os
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from sqlalchemy import func, select

from annotool import Project, Span
from annotool.model import eligibility
from annotool.model.errors import InputError
from annotool.storage.revisions import STANDING
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tables import operation, revision
from annotool.workflow.safety import restore

ITEMS = ("1", "2", "3")
# The model knows people and labels by number, as their names change.
items, people, labels = st.sampled_from(ITEMS), st.integers(0, 1), st.integers(0, 1)


def text_of(item, edition):
    return f"This is the text of item {item}, in edition {edition}."


@dataclass
class Model:
    people: list = field(default_factory=lambda: ["Ana", "Bo"])
    labels: list = field(default_factory=lambda: ["pos", "neg"])
    texts: dict = field(default_factory=lambda: {item: text_of(item, 0) for item in ITEMS})
    # By item and person, each answer that the project has acknowledged: its text and its label.
    given: dict = field(default_factory=dict)
    # The label that must count. After edits in two places, any that was given on this text may.
    expected: dict = field(default_factory=dict)
    imported: dict = field(default_factory=dict)
    hashes: dict = field(default_factory=dict)

    def acknowledge(self, key, text, label):
        self.given.setdefault(key, set()).add((text, label))
        if text == self.texts[key[0]]:
            self.expected[key] = label

    def is_answered(self, item):
        return any(key[0] == item for key in self.expected)


@dataclass
class Package:
    path: Path
    person: int
    # The project as it was packed.
    model: Model
    # Each answer given in it: item, text and label.
    answers: list = field(default_factory=list)


class InFolder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.folder = Path(self.cleanup.enter_context(TemporaryDirectory()))
        self.serial = count(1)
        self.project = Project.create(self.folder / "study.annotool")

    def teardown(self):
        self.project.close()
        self.cleanup.close()

    def new_path(self, suffix):
        return self.folder / f"{next(self.serial)}{suffix}"

    def table(self, header, rows):
        path = self.new_path(".csv")
        path.write_text(
            "".join(
                f'"{a}"' + "".join(f',"{c}"' for c in rest) + "\n" for a, *rest in [header, *rows]
            )
        )
        return path

    def frozen(self):
        versions = self.project.gold.versions().to_json()["versions"]
        return {entry["name"]: entry["hash"] for entry in versions}


class Campaign(InFolder):
    def __init__(self):
        super().__init__()
        self.model, self.packages, self.backups = Model(), [], []
        self.import_texts(self.model.texts)
        self.project.setup.add_task("tone", labels=self.model.labels, file_order=True)
        for name in self.model.people:
            self.project.setup.add_annotator(name)
        self.last_import = None

    def import_texts(self, texts):
        self.project.import_data(self.table(("id", "text"), texts.items()), as_="items", join="id")

    @staticmethod
    def desk_at(project, name, item):
        desk = project.desk(name)
        desk.go_to(0)
        while desk.item.id != item:
            desk.forward()
        return desk

    @rule(item=items, edition=st.integers(0, 1))
    def correct_a_text(self, item, edition):
        text = text_of(item, edition)
        if text != self.model.texts[item] and self.model.is_answered(item):
            with pytest.raises(InputError) as error:
                self.import_texts({item: text})
            assert error.value.code == "item_answered"
        else:
            self.import_texts({item: text})
            self.model.texts[item] = text

    @rule(item=items, person=people, label=labels)
    def import_an_answer(self, item, person, label):
        model, key = self.model, (item, person)
        row = (item, model.people[person], model.labels[label])
        path = self.table(("item", "annotator", "label"), [row])
        self.project.import_data(path, names_as="now")
        # What equals the last import is no news, and does not undo an edit made since.
        if model.imported.get(key) != label and self.counting().get(key) == label:
            if model.expected.get(key) != label:
                model.imported[key] = label
            model.acknowledge(key, model.texts[item], label)
        else:
            assert model.imported.get(key) == label
        self.last_import = path

    @precondition(lambda self: self.last_import)
    @rule()
    def import_the_last_file_again(self):
        before = self.counting()
        self.project.import_data(self.last_import, names_as="before")
        assert self.counting() == before

    @rule(item=items, person=people, label=labels)
    def answer_at_a_desk(self, item, person, label):
        desk = self.desk_at(self.project, self.model.people[person], item)
        desk.answer(self.model.labels[label])
        self.model.acknowledge((item, person), self.model.texts[item], label)
        self.last_import = None

    @rule(item=items, person=people)
    def correct_a_text_under_a_desk(self, item, person):
        if self.model.is_answered(item):
            return
        desk = self.desk_at(self.project, self.model.people[person], item)
        self.correct_a_text(item, next(self.serial) + 1)
        with pytest.raises(InputError) as error:
            desk.answer(self.model.labels[0])
        assert (error.value.code, desk.item.text) == ("item_changed", self.model.texts[item])

    @rule(of_people=st.booleans(), swap=st.booleans())
    def rename(self, of_people, swap):
        names = self.model.people if of_people else self.model.labels
        first, second, fresh = *names, f"name{next(self.serial)}"
        steps = [(first, fresh), (second, first), (fresh, second)] if swap else [(first, fresh)]
        for old, new in steps:
            if of_people:
                self.project.setup.rename_annotator(old, new)
            else:
                self.project.setup.rename_label(None, old, new)
            names[names.index(old)] = new

    @rule()
    def rename_the_task(self):
        self.project.setup.change_task(name=f"task{next(self.serial)}")

    @rule(person=people, item=items, label=labels)
    def pack_and_answer(self, person, item, label):
        path = self.project.team.pack(self.model.people[person], self.new_path(".annotool")).path
        self.packages.append(Package(path, person, deepcopy(self.model)))
        self.answer_in_a_package(-1, item, label)

    @precondition(lambda self: self.packages)
    @rule(which=st.integers(0, 3), item=items, label=labels)
    def answer_in_a_package(self, which, item, label):
        package = self.packages[which % len(self.packages)]
        with Project.open(package.path) as opened:
            desk = self.desk_at(opened, package.model.people[package.person], item)
            desk.answer(package.model.labels[label])
        package.answers.append((item, package.model.texts[item], label))

    @precondition(lambda self: self.packages)
    @rule(which=st.integers(0, 3))
    def merge(self, which):
        package = self.packages[which % len(self.packages)]
        self.project.team.merge(package.path)
        # A package also brings back what it was packed with, which a restore may have dropped.
        packed = [
            (item, text, label)
            for (item, person), given in package.model.given.items()
            for text, label in given
            if person == package.person and text == package.model.texts[item]
        ]
        for item, text, label in [*packed, *package.answers]:
            key = (item, package.person)
            self.model.given.setdefault(key, set())
            if (item, text, label) in package.answers or text == self.model.texts[item]:
                self.model.given[key].add((text, label))
            if text == self.model.texts[item]:
                self.model.expected[key] = None
        self.last_import = None

    @rule(take_rival=st.booleans())
    def settle(self, take_rival):
        self.project.team.settle(*self.project.team.conflicts(), take_rival=take_rival)
        assert not self.project.team.conflicts()
        self.model.expected = dict.fromkeys(self.model.expected)
        self.last_import = None

    @rule()
    def back_up(self):
        path = self.project.safety.backup(self.new_path(".annotool")).target
        self.backups.append((path, deepcopy(self.model)))

    @precondition(lambda self: self.backups)
    @rule(which=st.integers(0, 3))
    def restore(self, which):
        (path, model), location = self.backups[which % len(self.backups)], self.project.location
        self.project.close()
        restore(location, path, force=True)
        self.project, self.model, self.last_import = Project.open(location), deepcopy(model), None

    @precondition(lambda self: self.model.expected)
    @rule()
    def freeze(self):
        name = f"v{next(self.serial)}"
        self.project.gold.build(rule="majority", min_votes=1)
        try:
            self.project.gold.freeze(name)
        except InputError:
            assert name not in self.frozen()
        else:
            self.model.hashes[name] = self.frozen()[name]

    def counting(self):
        rows = list(self.project.answers())
        model = self.model
        found = {
            (r.item, model.people.index(r.annotator)): model.labels.index(r.value) for r in rows
        }
        assert len(found) == len(rows)
        return found

    @invariant()
    def nobody_counts_twice(self):
        assert self.project.annotators == self.model.people
        assert self.project.task().label_names == tuple(self.model.labels)

    @invariant()
    def every_answer_counts_on_its_own_text(self):
        model, counting = self.model, self.counting()
        assert {item.id: item.text for item in self.project.items} == model.texts
        assert counting.keys() == model.expected.keys()
        for key, label in counting.items():
            assert (model.texts[key[0]], label) in model.given[key]
            assert model.expected[key] in (None, label)
        # From here on, the model follows whichever edit won.
        model.expected = counting

    @invariant()
    def no_answer_is_lost(self):
        model = self.model
        for (item, person), given in model.given.items():
            history = [entry.answer for entry in self.project.history(item)]
            kept = {answer.value for answer in history if answer.annotator == model.people[person]}
            assert {model.labels[label] for _, label in given} <= kept

    @invariant()
    def the_project_is_sound_and_versions_keep_their_hashes(self):
        assert not self.project.safety.check().faults
        assert self.frozen() == self.model.hashes


TEXTS = ("We met Anna in Paris", "Then we met Anna in Paris", "We met Anna in Pariss", "Anna Anna")
TEAM = ("Ana", "Bo", "Cy")
TASKS = ("tone", "names", "stars")
ids, team, tasks = st.sampled_from("1234"), st.sampled_from(TEAM), st.sampled_from(TASKS)
picks = st.integers(0, 11)


def pick(options, number):
    return options[number % len(options)] if options else "none"


def value_for(task, text, number):
    """A span always covers a name, so that one which has slipped shows."""
    offered = [label.name for label in task.labels if not label.retired]
    if task.kind == "spans":
        word = pick([word for word in text.split() if word.startswith(("Anna", "Paris"))], number)
        return [Span(text.index(word), text.index(word) + len(word), pick(offered, number))]
    return pick(offered, number) if offered else 1 + number % 5


class StepsBack(InFolder):
    def __init__(self):
        super().__init__()
        self.packages, self.hashes = [], {}
        rows = [
            (id, TEXTS[0], "pos", label)
            for id, label in zip("123", ("pos", "neg", "neg"), strict=True)
        ]
        self.project.import_data(self.table(("id", "text", "Ana", "Bo"), rows), task="tone")
        self.project.setup.add_task("names", "spans", ["PER", "LOC"])
        self.project.setup.add_task("stars", "rating", scale=(1, 5))
        self.answer(self.project, "Ana", 0)

    def figures(self):
        """All that figures rest on, and the gold as the project would report it."""
        project = self.project
        status = project.team.status()
        found = {
            "items": list(project.items),
            "status": (status.items, status.tasks),
            "people": sorted(project.annotators),
            "excluded": project.corrections.excluded(),
            "open": project.corrections.unassign(preview=True).count,
            "conflicts": len(project.team.conflicts()),
            "versions": self.frozen(),
        }
        for task in project.tasks:
            answers = take_snapshot(project.database, task.name).answers
            chosen = eligibility.independent(answers), eligibility.votes(answers)
            gold = project.gold.summary(task=task.name)
            found[task.name] = (
                replace(task, guidelines_revision=0),
                [sorted(rows, key=repr) for rows in chosen],
                (gold.basis, gold.labels),
            )
        return found

    def operate(self, step, and_back):
        """Take a step. Undoing it must change no figure, and neither must undoing that undo."""
        project, before, count = self.project, self.figures(), len(self.project.log().operations)
        try:
            step(project)
        except InputError:
            assert self.figures() == before
        log = project.log().operations
        assert len(log) <= count + 1
        if len(log) > count:
            after = self.figures()
            undo = project.undo(log[-1].id)
            assert self.figures() == before
            if not and_back:
                project.undo(undo.id)
                assert self.figures() == after

    @staticmethod
    def answer(project, name, number):
        with suppress(InputError):
            desk = project.desk(name)
            if desk.item is None or number % 3 == 2:
                desk.go_to(0)
            if desk.item:
                desk.answer({t.name: value_for(t, desk.item.text, number) for t in desk.asked})

    def label_of(self, project, task, number):
        return pick(project.task(task).label_names, number)

    @rule(name=team, number=picks)
    def answer_at_a_desk(self, name, number):
        self.answer(self.project, name, number)

    @rule(name=team, number=picks)
    def pack_and_answer(self, name, number):
        with suppress(InputError):
            self.packages.append(self.project.team.pack(name, self.new_path(".annotool")).path)
            with Project.open(self.packages[-1]) as package:
                self.answer(package, name, number)

    @precondition(lambda self: self.packages)
    @rule(number=picks, back=st.booleans())
    def merge(self, number, back):
        self.operate(lambda p: p.team.merge(pick(self.packages, number)), back)

    @rule(id=ids, name=team, number=picks, gold=st.booleans(), back=st.booleans())
    def import_labels(self, id, name, number, gold, back):
        row = (id, TEXTS[0], name, pick(("pos", "neg", "meh"), number))
        path = self.table(("item", "text", "annotator", "label"), [row])
        options = {"task": pick(("tone", "tone", "tone", "extra"), number), "names_as": "now"}
        self.operate(
            lambda p: p.import_data(path, as_="gold" if gold else "labels", **options), back
        )

    @rule(id=ids, text=st.sampled_from(TEXTS), number=picks, back=st.booleans())
    def correct_an_item(self, id, text, number, back):
        steps = [
            lambda p: p.corrections.edit_item(id, text=text),
            lambda p: p.corrections.retire_items(id),
            lambda p: p.corrections.edit_item(id, text=text, redo=number > 6),
            lambda p: p.corrections.restore_items(id),
        ]
        self.operate(pick(steps, number), back)

    @rule(name=team, id=ids, number=picks, back=st.booleans())
    def change_the_team(self, name, id, number, back):
        others = [other for other in TEAM if other != name]
        steps = [
            lambda p: p.team.assign(TEAM, per_item=2),
            lambda p: p.corrections.exclude(name, reassign_to=others if number > 5 else ()),
            lambda p: p.corrections.include(name),
            lambda p: p.corrections.unassign(annotator=name),
            lambda p: p.team.redo(id, message="Look again"),
            lambda p: p.team.settle(*p.team.conflicts(), take_rival=number > 5),
        ]
        self.operate(pick(steps, number), back)

    @rule(task=tasks, which=st.integers(0, 7), number=picks, back=st.booleans())
    def change_the_scheme(self, task, which, number, back):
        label, fresh = partial(self.label_of, task=task, number=number), f"x{next(self.serial)}"
        steps = [
            lambda p: p.setup.split_label(task, label(p), [fresh, label(p, number=0)]),
            lambda p: p.setup.retire_label(task, label(p), message="Again" if back else None),
            lambda p: p.setup.rename_label(task, label(p), fresh),
            lambda p: p.setup.merge_labels(task, label(p), label(p, number=0)),
            lambda p: p.setup.change_task(task, guidelines=fresh),
            lambda p: p.setup.archive_task(task),
            lambda p: p.setup.restore_task(task),
            lambda p: p.setup.remove_label(task, label(p)),
        ]
        self.operate(steps[which], back)

    @rule(task=tasks, id=ids, number=picks, back=st.booleans())
    def work_on_the_gold(self, task, id, number, back):
        steps = [
            lambda p: p.gold.decide(
                id, value_for(p.task(task), p.item(id).text, number), task=task
            ),
            lambda p: p.gray.mark(id, task=task),
            lambda p: p.gold.reopen(id, task=task),
            lambda p: p.gold.freeze(f"v{next(self.serial)}", task=task),
        ]
        with suppress(InputError):
            self.project.gold.build(rule="majority", min_votes=1, task=task)
        self.operate(pick(steps, number), back)

    @rule(number=st.integers(0, 30), back=st.booleans())
    def undo_any_operation(self, number, back):
        """No answer that was given after the operation may go with it."""
        project = self.project
        target = pick([entry for entry in project.log().operations if not entry.undone], number)
        if target == "none":
            return
        with project.database.read() as tx:
            chain = (operation.c.id == target.id) | (
                operation.c.undoes == (target.undoes or target.id)
            )
            end = tx.scalar(select(func.max(operation.c.answers_end)).where(chain))
            later = select(revision.c.id).where(STANDING, revision.c.id >= end)
            before = set(tx.scalars(later))
        self.operate(lambda p: p.undo(target.id), back)
        with project.database.read() as tx:
            assert set(tx.scalars(later)) >= before

    @invariant()
    def spans_cover_their_words_and_no_retired_label_is_gold(self):
        for task in self.project.tasks:
            for row in self.project.answers(task.name) if task.kind == "spans" else ():
                text = self.project.item(row.item).text
                assert {text[s.start : s.end] for s in row.value} <= {"Anna", "Paris", "Pariss"}
            gold = self.project.gold.summary(task=task.name).labels
            assert not [
                entry for entry in gold if entry.gold and entry.label in task.retired_labels
            ]

    @invariant()
    def the_project_is_sound_and_versions_keep_their_hashes(self):
        assert not self.project.safety.check().faults
        for name, hash in self.frozen().items():
            assert self.hashes.setdefault(name, hash) == hash


RUNS = int(os.environ.get("ANNOTOOL_CAMPAIGNS", 2))
TestCampaign, TestStepsBack = Campaign.TestCase, StepsBack.TestCase
TestCampaign.settings = settings(max_examples=2 * RUNS, stateful_step_count=25)
TestStepsBack.settings = settings(
    max_examples=RUNS, stateful_step_count=4 * min(RUNS, 8), phases=["generate"]
)
