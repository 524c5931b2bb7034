"""The language of the window, through gettext.

Only what the window passes through this module is translated. So reports, stored data and the
command line, which cannot import it, are in English whatever the language.
"""

import gettext
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter
from typing import Any

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from annotool.gui.wording import Window
from annotool.model.messages import using_vocabulary

CATALOGUES = Path(__file__).with_name("locale")
DOMAIN = "annotool"
ENGLISH = "en"
# By code, each under its own name.
LANGUAGES = {ENGLISH: "English", "cs": "Čeština", "fr": "Français"}


@dataclass
class Language(Formatter):
    """It fills templates with its own separators: in French and Czech, 1,200 is 1.2."""

    catalogue: gettext.NullTranslations = field(default_factory=gettext.NullTranslations)
    locale: QLocale = field(default_factory=lambda: QLocale(ENGLISH))

    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        if not isinstance(value, int | float):
            return text
        separators = {",": self.locale.groupSeparator(), ".": self.locale.decimalPoint()}
        return text.translate(str.maketrans(separators))


_language = Language()


def first_known(preferred: Iterable[str]) -> str:
    """
    >>> first_known(["de-CH", "fr-CH", "en"]), first_known(["en-GB", "cs"]), first_known(["C"])
    ('fr', 'en', 'en')
    """
    codes = (tag.partition("-")[0] for tag in preferred)
    return next((code for code in codes if code in LANGUAGES), ENGLISH)


def set_language(chosen: str | None = None) -> None:
    """For the widgets that are made from now on. By default, the system's language."""
    global _language
    code = first_known([chosen or "", *QLocale.system().uiLanguages()])
    catalogue = gettext.translation(DOMAIN, CATALOGUES, [code], fallback=code == ENGLISH)
    _language = Language(catalogue, QLocale(code))
    _translate_qt(code)


def _translate_qt(code: str) -> None:
    """Qt's own words: its file dialog, the menu of a text field, the keys in a menu."""
    application = QCoreApplication.instance()
    assert application
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if code != ENGLISH and translator.load(f"qtbase_{code}", folder):
        application.installTranslator(translator)


def tr(text: str, /, **parameters: Any) -> str:
    """With `parameters`, `text` is a `str.format` template. Users' text goes in those.

    >>> tr("{done:,} of {total:,} done", done=40, total=1200)
    '40 of 1,200 done'
    """
    # The empty text stands for the catalogue's header.
    found = text and _language.catalogue.gettext(text)
    return _language.format(found, **parameters) if parameters else found


def tr_plural(singular: str, plural: str, count: int, /, **parameters: Any) -> str:
    """
    >>> tr_plural("{count:,} item", "{count:,} items", 1200)
    '1,200 items'
    """
    template = _language.catalogue.ngettext(singular, plural, count)
    return _language.format(template, count=count, **parameters)


class _Translating(Window):
    def fill(self, template: str, parameters: Mapping[str, Any]) -> str:
        return tr(template, **parameters)

    def plural(self, singular: str, plural: str, count: int) -> str:
        return tr_plural(singular, plural, count)

    def action(self, name: str) -> str:
        return tr(super().action(name))


def translating() -> AbstractContextManager[None]:
    """Within the block, messages become text in the window's language. Store none of it."""
    return using_vocabulary(_Translating())


def translated(message: object) -> str:
    """A message or an error, to be shown. One that has no translation stays in English."""
    with translating():
        return str(message)
