"""Finding a label among many by typing part of it."""

from collections.abc import Sequence

from annotool.model.typed_text import unaccented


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
        wanted = _folded(typed).strip()
        parts = wanted.split()

        def distance(name: str) -> tuple[bool, ...]:
            folded = self._folded[name]
            starts, starts_a_word = folded.startswith(wanted), f" {wanted}" in folded
            return name != typed, folded != wanted, not starts, not starts_a_word

        found = (name for name, folded in self._folded.items() if all(p in folded for p in parts))
        return sorted(found, key=distance)


def _folded(text: str) -> str:
    return unaccented(text.casefold().replace("_", " "))
