"""The things to label, one at a time and as columns.

An item's `index` is its position among its fellows. In a project it never changes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    import polars as pl

    from annotool.model.arrays import IntArray

T = TypeVar("T")
Loadable: TypeAlias = T | Callable[[], T]
Fields = Mapping[str, Sequence[Any]]

TEXT = "text"
# The fields that identify an item that is a query and a document.
QUERY_ID = "query_id"
DOCUMENT_ID = "doc_id"
# The field that lists an item's tokens.
TOKENS = "tokens"


@dataclass(frozen=True)
class Item:
    """One thing to annotate.

    Attributes:
        index: Its position in the project or the file, from 0.
        id: Its unique id.
        text: Its text, if it has one.
        fields: Its other data, by name.
    """

    index: int
    id: str
    text: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)

    def get(self, name: str) -> Any:
        """The field called `name`. The name "text" gives the item's text."""
        return self.text if name == TEXT else self.fields.get(name)


class Items:
    """A sequence of `Item`, stored as the columns `ids`, `texts` and `fields`.

    Each is given as it is, or as a function that loads it on first use, since most figures never
    look at an id or a text. `length` spares loading the ids to count them. `fetch` gives single
    items without loading any column.

    >>> items = Items(["a", "b"], lambda: ["Hello", "Bye"], {"year": [2020, None]})
    >>> len(items), items[1]
    (2, Item(index=1, id='b', text='Bye', fields={}))
    """

    def __init__(
        self,
        ids: Loadable[Sequence[str]],
        texts: Loadable[Sequence[str | None] | None] = None,
        fields: Loadable[Fields | None] = None,
        *,
        length: int | None = None,
        fetch: Callable[[Sequence[int]], list[Item]] | None = None,
    ) -> None:
        self._ids, self._texts, self._fields = ids, texts, fields
        self._length = length
        self._fetch = fetch

    @classmethod
    def of(cls, items: Sequence[Item]) -> Items:
        """Make the columns from a sequence of `items`."""
        names = dict.fromkeys(name for item in items for name in item.fields)
        fields = {name: [item.fields.get(name) for item in items] for name in names}
        return cls([item.id for item in items], [item.text for item in items], fields)

    @classmethod
    def numbered(cls, count: int, texts: Loadable[Sequence[str | None] | None] = None) -> Items:
        """Make `count` items with the ids "1", "2" and so on, and with optional `texts`."""
        return cls(lambda: list(map(str, range(1, count + 1))), texts, length=count)

    @cached_property
    def ids(self) -> Sequence[str]:
        """The id of each item."""
        return _loaded(self._ids)

    @cached_property
    def texts(self) -> Sequence[str | None] | None:
        """The text of each item, or None if no item has a text."""
        return _loaded(self._texts)

    @cached_property
    def fields(self) -> Fields:
        """Columns of JSON values, with None where an item lacks the field."""
        return _loaded(self._fields) or {}

    def __len__(self) -> int:
        return len(self.ids) if self._length is None else self._length

    def __getitem__(self, index: int) -> Item:
        return self.take([range(len(self))[index]])[0]

    def __iter__(self) -> Iterator[Item]:
        return map(self.of_columns, range(len(self)))

    def __repr__(self) -> str:
        return f"<Items: {len(self):,}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A loader belongs to its process, so the columns travel loaded."""
        texts = None if self.texts is None else list(self.texts)
        fields = {name: list(column) for name, column in self.fields.items()}
        return Items, (list(self.ids), texts, fields)

    def loaded(self) -> Items:
        """The same items, with nothing left to load.

        :meta private:
        """
        return Items(self.ids, self.texts, self.fields)

    def take(self, indexes: Sequence[int]) -> list[Item]:
        """The items at these `indexes`, as a list."""
        return self._fetch(indexes) if self._fetch else [self.of_columns(int(i)) for i in indexes]

    def subset(self, indexes: IntArray) -> Items:
        """The items at these `indexes`, which may repeat. Each item keeps its `index`."""

        def gathered(column: Sequence[Any]) -> list[Any]:
            return list(map(column.__getitem__, indexes.tolist()))

        return Items(
            lambda: gathered(self.ids),
            lambda: None if self.texts is None else gathered(self.texts),
            lambda: {name: gathered(column) for name, column in self.fields.items()},
            length=len(indexes),
            fetch=lambda chosen: self.take(indexes[list(chosen)].tolist()),
        )

    def to_frame(self) -> pl.DataFrame:
        """A polars frame with one row per item: `id`, `text` and the fields."""
        import polars as pl

        texts = {} if self.texts is None else {TEXT: self.texts}
        columns = {"id": self.ids, **texts}
        columns |= {f"{n}_field" if n in columns else n: c for n, c in self.fields.items()}
        return pl.DataFrame({name: list(cells) for name, cells in columns.items()}, strict=False)

    def of_columns(self, index: int) -> Item:
        """One item from the whole columns, which is quicker than `take` for going through many.

        :meta private:
        """
        cells = {name: column[index] for name, column in self.fields.items()}
        text = None if self.texts is None else self.texts[index]
        filled = {name: cell for name, cell in cells.items() if cell is not None}
        return Item(index, self.ids[index], text, filled)


def _loaded(column: Loadable[T]) -> T:
    return column() if callable(column) else column
