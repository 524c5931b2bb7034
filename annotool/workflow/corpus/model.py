"""A language model's perplexity."""

import math
from os import PathLike
from typing import Any

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.source import source_at
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate, Notice
from annotool.model.phrases import counted, listed
from annotool.reports.corpus import ModelResult
from annotool.stats.corpus.information import cross_entropy, perplexity

LOG_BASES = {"e": math.e, "2": 2.0, "10": 10.0}


def model_perplexity(*sources: Any, log_base: str | int = "e", **reading: Any) -> ModelResult:
    """From files of token log-probabilities, or from the numbers themselves. All are pooled.

    >>> model_perplexity([-1, -3], log_base=2).measures["perplexity"].value
    4.0
    """
    from annotool.formats.corpora.log_probabilities import (
        log_probabilities_of,
        read_log_probabilities,
    )

    if str(log_base) not in LOG_BASES:
        raise InputError(f"The logarithms' base is one of {listed(LOG_BASES)}.")
    options, parts, names = ReadOptions.of(**reading), [], []
    for source in sources:
        if isinstance(source, str | PathLike):
            file = source_at(source, options)
            parts.append(read_log_probabilities(file, options))
            names.append(file.name)
        else:
            parts.append(log_probabilities_of(((None, number) for number in source), None))
    given = np.concatenate(parts)
    numbers = given[~np.isnan(given)]
    unscored = len(given) - len(numbers)
    message = f"Left out: {counted(unscored, 'token')} with no log-probability."
    notices = [Notice("tokens_without_value", message)] if unscored else []
    bits = cross_entropy(numbers, LOG_BASES[str(log_base)])
    reason = "The model gave a token a probability of 0, or next to 0."
    measures = {
        name: Estimate(value, n=len(numbers))
        if math.isfinite(value)
        else Estimate(None, n=len(numbers), undefined=reason)
        for name, value in {"cross_entropy": bits, "perplexity": perplexity(bits)}.items()
    }
    return ModelResult(
        ", ".join(names) or "the data", {"tokens": len(numbers)}, measures, str(log_base), notices
    )
