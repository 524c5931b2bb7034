"""A lead and two annotators take random steps, and the project is compared with a plain model.

To add an operation, add a rule that takes the step and updates `self.model`. The invariants then
hold it to account after every step. For a longer hunt, set ANNOTOOL_CAMPAIGNS to a number of runs.
"""

import os
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from annotool import Project
from annotool.model.errors import InputError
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


class Campaign(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.folder = Path(self.cleanup.enter_context(TemporaryDirectory()))
        self.serial = count(1)
        self.model, self.packages, self.backups = Model(), [], []
        self.project = Project.create(self.folder / "study.annotool")
        self.import_texts(self.model.texts)
        self.project.setup.add_task("tone", labels=self.model.labels, file_order=True)
        for name in self.model.people:
            self.project.setup.add_annotator(name)
        self.last_import = None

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

    def frozen(self):
        return {
            entry["name"]: entry["hash"]
            for entry in self.project.gold.versions().to_json()["versions"]
        }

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


TestCampaign = Campaign.TestCase
TestCampaign.settings = settings(
    max_examples=int(os.environ.get("ANNOTOOL_CAMPAIGNS", 4)), stateful_step_count=25
)
