from PySide6.QtWidgets import QLineEdit

from annotool import Project
from tests.desks import assign, furnish
from tests.gui.driving import click, named, press, settle, words
from tests.logins import address
from tests.projects import rows_of, task_of


def test_a_file_has_no_logins(project, open_page):
    assert "Logins…" not in words(open_page(project, "team"))


def test_the_lead_makes_and_revokes_a_login(lead, open_page, user):
    assign(furnish(lead, task_of(labels="xy"), texts=2), "A", [0])

    def try_it(dialog):
        url, password = (named(dialog, n, QLineEdit).text() for n in ("Address", "Password"))
        with Project.open(address(url, password)) as theirs:
            assert theirs.package_for == "A"
        click(dialog, "Done")

    def manage(dialog):
        user.does(try_it)
        click(dialog, "Make a login")
        user.confirms()
        user.does(try_it)
        click(dialog, "Reset the password…")
        assert lead.team.logins().logins
        user.confirms()
        click(dialog, "Revoke…")
        click(dialog, "Close")

    user.does(manage)
    click(open_page(lead, "team"), "Logins…")
    assert not lead.team.logins().logins


def test_a_login_opens_on_its_desk(lead, log_in, open_window):
    assign(furnish(lead, task_of(labels="xy", file_order=True), texts=3), "A", [0, 2])
    window = open_window(log_in("A")[0], "gold")
    assert "0 of 2 done" in words(window)
    assert not window.view.sidebar.isVisible()
    press(window.focusWidget(), "1")
    settle()
    lead.corrections.unassign(annotator="A")
    press(window.focusWidget(), "2")
    settle()
    assert rows_of(lead.answers()) == {("i0", "A", "x")}
    assert "All done: 1 item" in words(window)
    assert "Send my answers" not in words(window)
