from tests.gui.fixtures import open_page, open_window, user  # noqa: F401
