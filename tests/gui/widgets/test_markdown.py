import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QImage

from annotool.gui.widgets import markdown


@pytest.fixture
def view(user, qtbot):
    qtbot.addWidget(view := markdown.MarkdownView())
    return view


@pytest.mark.parametrize(
    "source",
    ["![alt]({})", "![]({})", "[![alt]({})](x)", "<img src='{}'>", "|a|\n|-|\n|![alt]({})|"],
)
def test_no_image_is_read_from_disk(view, tmp_path, source):
    red = QImage(200, 200, QImage.Format.Format_RGB32)
    red.fill(QColor("red"))
    red.save(str(tmp_path / "red.png"))
    view.show_markdown(source.format((tmp_path / "red.png").as_posix()))
    assert view.grab().toImage().pixelColor(60, 100) != QColor("red")
    assert "\ufffc" not in view.toPlainText()


def test_tags_are_text_and_markdown_is_not(view):
    view.show_markdown("Mark **<s>x</s>** and R&D ![a chart](c.png)")
    assert view.toPlainText() == "Mark <s>x</s> and R&D [image: a chart]"


def test_only_web_links_are_followed(view, monkeypatch):
    opened = []
    monkeypatch.setattr(markdown.QDesktopServices, "openUrl", opened.append)
    for link in ("file:///tmp/run.sh", "other.md", "https://example.org/rules"):
        view.anchorClicked.emit(QUrl(link))
    assert opened == [QUrl("https://example.org/rules")]
