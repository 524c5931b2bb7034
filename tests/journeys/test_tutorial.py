"""Steps 1 to 6 of the tutorial, in the window, with the figures that it promises."""

from pathlib import Path

from tests.gui.driving import click, fill, go_to, named, return_to, settle, words
from tests.gui.hands import press

EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"


def test_from_texts_to_a_score(project, open_window, user):
    window = open_window(project, "items")

    def import_file(button, name):
        click(go_to(window, "items"), button)
        user.picks(EXAMPLES / name)
        click(window, "Add files…")
        click(window, "Import")

    def describe_task(dialog):
        fill(dialog, "Name", "topic")
        named(dialog, "Labels").setPlainText("billing\ndelivery\naccount")
        click(dialog, "Add task")

    import_file("Import files…", "items.csv")
    user.does(describe_task)
    click(window, "Set up a task…")
    import_file("Import…", "labels.csv")
    assert "0.755" in words(go_to(window, "agreement"))

    go_to(window, "gold")
    disputes = {"m04": "1", "m06": "G", "m10": "3"}
    while disputes:
        [item] = [item for item in disputes if f"Item {item}" in words(window)]
        if item == "m06":
            user.enters("Both labels fit")
        press(disputes.pop(item))
        settle()
        return_to(window)
    user.confirms()
    click(window, "Freeze…")

    user.picks(EXAMPLES / "predictions.csv")
    click(go_to(window, "score"), "Add a system…")
    assert f"Accuracy\n{9 / 11:.3f}" in words(window)
