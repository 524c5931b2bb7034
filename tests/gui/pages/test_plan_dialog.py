from PySide6.QtWidgets import QSpinBox, QTableView

from tests.gui.driving import cells, click, fill, named, open_tab, settle, words
from tests.workflow.test_planning import answers_on_topics


def test_the_batch_on_show_is_the_one_handed_out(project, open_page, user, qtbot):
    project.import_data(answers_on_topics(100)[0].drop("text"))
    page = open_page(project, "team")

    def plan(dialog):
        settle()
        assert "nothing to ask for" in words(dialog)
        assert not dialog.action_button.isEnabled()
        fill(dialog, "New annotators", "B, C")
        named(dialog, "Answers", QSpinBox).setValue(30)
        qtbot.waitUntil(dialog.action_button.isEnabled, timeout=60_000)
        settle()
        assert "More answers still pay" in words(dialog)
        open_tab(dialog, "Items")
        assert len(cells(named(dialog, "Items", QTableView))) == 30
        assert not project.team.batches()
        click(dialog, "Hand out")

    user.does(plan)
    click(page, "Plan the next batch…")
    assert "Asked for 30 answers, as “Batch 1”." in words(page)
    assert project.desk("B").standing.left == 15
