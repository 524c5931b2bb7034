"""The tutorial's campaign, in the window, with three annotators who work in packages."""

import re
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTableView

from annotool import Project
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_cell,
    fill,
    go_to,
    named,
    settle,
    trigger,
    words,
)
from tests.gui.hands import press, write

EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"
TOPICS = {
    item: topic
    for topic, items in {
        "charge": ("m01", "m04", "m11"),
        "refund": ("m08",),
        "delivery": ("m02", "m05", "m09", "m12"),
        "account": ("m03", "m06", "m07", "m10"),
    }.items()
    for item in items
}
BEFORE_THE_SPLIT = {"charge": "billing", "refund": "billing"}
TEAM = ("Ana", "Bo", "Cy")


def label_everything(package, open_window, answer):
    """Work through a package by keys, and return the items in the order shown."""
    opened = Project.open(package)
    names = [label.name for label in opened.task().labels if not label.retired]
    window, seen = open_window(opened, "annotate"), []
    while item := re.search(r"^Item (m\d+)$", words(window), re.M):
        assert item[1] not in seen
        seen.append(item[1])
        press(str(names.index(answer(item[1], window)) + 1))
    window.close()
    return seen


def with_old_labels(item, window):
    return BEFORE_THE_SPLIT.get(TOPICS[item], TOPICS[item])


def with_a_question(item, window):
    if item != "m06":
        return with_old_labels(item, window)
    press("Ctrl+Shift+M")
    write("Is a card billing?\r")
    return "billing"


def test_pilot_revise_redo_and_finish(project, open_window, user, tmp_path):
    project.import_data(EXAMPLES / "items.csv")
    project.setup.add_task("topic", labels=["billing", "delivery", "account"])
    lead = open_window(project, "items")

    def pack(folder):
        user.confirms()
        user.picks(tmp_path / folder)
        click(go_to(lead, "team"), "Pack…")
        return dict(zip(TEAM, sorted((tmp_path / folder).iterdir()), strict=True))

    def merge(packages):
        user.picks(*packages.values())
        user.does(lambda dialog: (settle(), click(dialog, "Merge")))
        click(go_to(lead, "team"), "Merge…")

    def assign(batch, newcomers=""):
        def step(dialog):
            fill(dialog, "New annotators", newcomers)
            named(dialog, "Annotators per item").setValue(3)
            fill(dialog, "Batch name", batch)
            click(dialog, "Assign")

        user.does(step)

    # The pilot: six items for everyone. Ana has a question, and Cy always presses the last key.
    named(lead, "Items", QTableView).setFocus()
    press("Shift+Down " * 5)
    assign("Pilot", ", ".join(TEAM))
    menu = named(lead, "Act on items")
    menu.menu().aboutToShow.emit()
    trigger(menu, "Assign…")

    packages = pack("pilot")
    for name, answer in ("Ana", with_a_question), ("Bo", with_old_labels):
        assert len(label_everything(packages[name], open_window, answer)) == 6
    label_everything(packages["Cy"], open_window, lambda *_: "account")
    merge(packages)
    pilot = project.agree(intervals=False).measures["alpha"].value

    # Revising: a reply, a split label, and the second batch.
    def reply(dialog):
        settle()
        assert "Is a card billing?" in words(dialog)
        QTest.keyClicks(named(dialog, "Message"), "A card on file is account.")
        click(dialog, "Reply")
        click(dialog, "Close")

    def split(dialog):
        settle()
        named(dialog, "Into").setPlainText("charge\nrefund")
        dialog.action_button.click()

    user.does(reply)
    click(lead, "Inbox (1)")
    named(go_to(lead, "setup"), "Labels").choose("billing")
    user.does(split)
    click(lead, "Split…")
    assign("Main")
    click(go_to(lead, "team"), "Assign…")
    assert project.agree(intervals=False).measures["alpha"].value == pilot

    read = {}

    def with_new_labels(item, window):
        read[item] = words(window)
        return TOPICS[item]

    packages = pack("main")
    seen = label_everything(packages["Ana"], open_window, with_new_labels)
    assert (set(seen[:3]), len(seen)) == ({"m01", "m04", "m06"}, 9)
    assert "Your earlier answer" in read["m01"] and "A card on file is account." in read["m06"]
    assert len(label_everything(packages["Bo"], open_window, with_new_labels)) == 8
    assert "A card on file" not in read["m01"] + read["m04"]
    assert len(label_everything(packages["Cy"], open_window, lambda *_: "account")) == 6
    merge(packages)

    # A wrong file comes in, Cy is excluded afterwards, and only the import is undone.
    before = project.agree(intervals=False).counts
    go_to(lead, "items")
    lead.view.workspace.import_files([EXAMPLES / "labels.csv"])
    settle()
    click(lead, "Import")
    assert project.agree(intervals=False).counts["annotators"] == 6

    user.does(lambda dialog: (choose(dialog, "Annotator", "Cy"), click(dialog, "Next")))
    user.does(lambda dialog: (fill(dialog, "Reason", "one key only"), click(dialog, "Exclude")))
    trigger(named(go_to(lead, "team"), "Take back"), "Exclude an annotator…")

    table = go_to(lead, "history").table
    [row] = [n for n, cell in enumerate(cells(table)) if "labels.csv" in cell[3]]
    click_cell(table, row, 3)
    user.confirms()
    click(lead, "Undo…")
    agreement = project.agree(intervals=False)
    assert (before["answers"], agreement.counts["answers"]) == (36, 24)
    assert agreement.measures["percent_agreement"].value == 11 / 12
    assert agreement.after_feedback["percent_agreement"].value == 1

    user.confirms()
    click(go_to(lead, "gold"), "Freeze…")
    assert {item.id: item.value for item in project.gold.version("v1")} == TOPICS

    user.picks(tmp_path / "campaign.html")
    trigger(lead.menuBar(), "Report on the campaign…")
    report = (tmp_path / "campaign.html").read_text(encoding="utf-8")
    for fact in ("Pilot (independent, 6 items", "one key only", "12 gold items", "After feedback"):
        assert fact in report
    assert project.safety.check().sound
