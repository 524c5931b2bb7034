"""Markdown that may come from a stranger: showing it reads no file and makes no request."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser

from annotool.gui.language import tr
from annotool.gui.theme import GAP, PADDING, theme
from annotool.gui.widgets.text import set_role, set_tip
from annotool.model.messages import translatable

_DIALECT = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub
    | QTextDocument.MarkdownFeature.MarkdownNoHTML
)
_WEB_SCHEMES = ("http", "https", "mailto")


class MarkdownView(QTextBrowser):
    """Tags show as text and images as their descriptions. A web link opens when it is clicked."""

    # One of the theme's text sizes. None is that of body text.
    text_size: str | None = None

    def __init__(self, name: str = translatable("Guidelines")) -> None:
        super().__init__()
        self._markdown = ""
        self._document: QTextDocument | None = None
        self.setAccessibleName(tr(name))
        self.setOpenLinks(False)
        set_role(self, "bare")
        self.anchorClicked.connect(self._follow)
        self.highlighted.connect(lambda url: set_tip(self, url.toDisplayString()))
        theme().changed.connect(self._render)

    def show_markdown(self, markdown: str) -> None:
        if markdown != self._markdown:
            self._markdown = markdown
            self._render()

    def _render(self) -> None:
        # Images load when a document is laid out, so they go before this one is attached.
        document = QTextDocument(self)
        document.setDefaultFont(theme().font(self.text_size))
        document.setDocumentMargin(0)
        document.setIndentWidth(theme().scaled(22))
        document.setMarkdown(self._markdown, _DIALECT)
        block = document.begin()
        while block.isValid():
            _tidy(block)
            block = block.next()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _rule(frame)
        scrolled = self.verticalScrollBar().value()
        self.setDocument(document)
        self.verticalScrollBar().setValue(scrolled)
        if self._document:
            self._document.deleteLater()
        self._document = document

    def _follow(self, url: QUrl) -> None:
        if url.scheme() in _WEB_SCHEMES:
            QDesktopServices.openUrl(url)


def _rule(table: QTextTable) -> None:
    look = table.format()
    look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    look.setBorderBrush(QColor(theme().colours.strong_border))
    look.setTopMargin(GAP)
    look.setBottomMargin(GAP)
    table.setFormat(look)


def _tidy(block: QTextBlock) -> None:
    cursor = QTextCursor(block)
    spacing = block.blockFormat()
    if heading := spacing.headingLevel():
        spacing.setTopMargin(PADDING if block.position() else 0)
        spacing.setBottomMargin(GAP / 2)
        cursor.setBlockFormat(spacing)
    for run in reversed(block.textFormats()):
        cursor.setPosition(block.position() + run.start)
        cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
        look = run.format
        if look.isImageFormat():
            description = look.stringProperty(QTextFormat.Property.ImageAltText)
            words = tr("[image: {description}]", description=description or tr("not shown"))
            cursor.insertText(words, QTextCharFormat())
            continue
        if look.isAnchor():
            look.setForeground(QColor(theme().colours.link))
        if heading:
            look.setProperty(QTextFormat.Property.FontSizeAdjustment, 1 if heading < 3 else 0)
        cursor.setCharFormat(look)
