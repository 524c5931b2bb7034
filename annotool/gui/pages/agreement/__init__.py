"""How well annotators agree, and where they do not."""

from annotool.gui.pages.agreement.page import AgreementPage

__all__ = ["AgreementPage"]
