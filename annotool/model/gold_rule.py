"""How votes become gold, and which items are set aside."""

from dataclasses import asdict, dataclass

from annotool.model.arrays import BoolArray, FloatArray
from annotool.model.errors import InputError
from annotool.model.phrases import listed

UNANIMOUS, MAJORITY, MODEL = RULES = ("unanimous", "majority", "model")
MEDIAN, MEAN = AVERAGES = ("median", "mean")

_SHARES = ("threshold", "gray_share", "min_agreement", "min_confidence", "max_unsure")


@dataclass(frozen=True)
class Rule:
    name: str = UNANIMOUS
    # For `majority`, the share of votes that a value needs. None asks for more than half.
    threshold: float | None = None
    # An item with fewer answers goes to the lead.
    min_votes: int = 1
    # Ratings agree when they lie within `tolerance` of their average. None fits it to the scale.
    average: str = MEDIAN
    tolerance: float | None = None

    # The rest send items to the gray zone. `gray_share` takes the least certain ones.
    gray_share: float | None = None
    min_agreement: float | None = None
    min_confidence: float | None = None
    # In bits.
    max_entropy: float | None = None
    # The share of an item's answers that may be flagged unsure.
    max_unsure: float | None = None

    def __post_init__(self) -> None:
        for what, chosen, known in ("rule", self.name, RULES), ("average", self.average, AVERAGES):
            if chosen not in known:
                raise InputError(f"There is no {what} {chosen!r}. Choose from {listed(known)}.")
        for name, number in asdict(self).items():
            if not isinstance(number, int | float):
                continue
            if name in _SHARES and not 0 <= number <= 1:
                raise InputError(f"{_option(name)} is a share from 0 to 1, not {number:g}.")
            if not 0 <= number < float("inf"):
                raise InputError(f"{_option(name)} must be 0 or more, not {number:g}.")
        if self.threshold is not None and self.name != MAJORITY:
            raise InputError("--threshold goes with --rule majority.")

    @property
    def unsure_limit(self) -> float:
        """Half by default, but a gray share of 0 asks that nothing be set aside."""
        if self.max_unsure is not None:
            return self.max_unsure
        return 1.0 if self.gray_share == 0 else 0.5

    def __str__(self) -> str:
        """
        >>> str(Rule("majority", threshold=0.75, min_votes=3))
        'majority --threshold 0.75 --min-votes 3'
        """
        defaults = asdict(Rule(self.name))
        options = (
            f"{_option(name)} {part if isinstance(part, str) else format(part, 'g')}"
            for name, part in asdict(self).items()
            if part != defaults[name]
        )
        return " ".join([self.name, *options])


def reaches(confidence: FloatArray, least: float) -> BoolArray:
    """Whether each is `least` or more. People write two votes in three as 0.67, and mean it."""
    return confidence >= (2 / 3 if 2 / 3 < least <= 0.67 else least)


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
