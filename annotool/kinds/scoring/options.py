"""Choices that change what a measure means. Each is named in a score's signature."""

from dataclasses import dataclass

from annotool.model.errors import InputError
from annotool.model.phrases import listed

ROUGE_ASCII = "ascii"
TOKENIZERS = ("13a", "intl", "char", "none", ROUGE_ASCII)


@dataclass(frozen=True)
class ScoreOptions:
    # The label that `precision`, `recall` and the like are about.
    positive: str | None = None
    # The score from which a label counts as given.
    threshold: float | None = None
    beta: float = 1.0
    # Spans from tags need a B or S to open them.
    strict: bool = False
    # What a span costs in the slot error rate for a wrong type, wrong boundaries and both.
    slot_costs: tuple[float, float, float] = (0.5, 0.5, 1.0)
    # BLEU's tokens, or with "ascii" ROUGE's.
    tokenize: str | None = None
    lowercase: bool = False
    # Porter's stemmer for ROUGE.
    stem: bool = False
    # The lowest grade that is relevant.
    relevance_level: float | None = None
    exponential_gain: bool = False

    def __post_init__(self) -> None:
        if self.tokenize not in (None, *TOKENIZERS):
            raise InputError(
                f"There is no tokenizer {self.tokenize!r}. Choose from {listed(TOKENIZERS)}."
            )
        if not 0 < self.beta <= 1000:
            raise InputError("Beta has to be above 0, and at most 1000.")
        if len(self.slot_costs) != 3 or not all(0 <= cost <= 2 for cost in self.slot_costs):
            raise InputError(
                "The slot costs are three numbers from 0 to 2: for a wrong type, for wrong "
                "boundaries, and for both."
            )
