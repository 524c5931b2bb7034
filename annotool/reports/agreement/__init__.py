"""The result of measuring agreement."""

from annotool.reports.agreement.result import AgreementResult

__all__ = ["AgreementResult"]
