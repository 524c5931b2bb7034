"""Finding a label among many by typing part of it."""

import unicodedata
from collections.abc import Sequence


class LabelSearch:
    """Case and accents do not matter. The closest matches come first.

    >>> LabelSearch(["Débit card", "Card lost", "Card", "Refund"]).find("card")
    ['Card', 'Card lost', 'Débit card']
    >>> LabelSearch(["Débit card", "Card lost"]).find("ca deb")
    ['Débit card']
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._folded = {name: _folded(name) for name in names}

    def find(self, typed: str) -> list[str]:
        wanted, folded = _folded(typed).strip(), self._folded
        parts = wanted.split()
        found = [name for name in folded if all(part in folded[name] for part in parts)]
        return (
            sorted(
                found,
                key=lambda name: (
                    name != typed,
                    folded[name] != wanted,
                    not folded[name].startswith(wanted),
                    f" {wanted}" not in folded[name],
                ),
            )
            if parts
            else found
        )


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("_", " "))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
