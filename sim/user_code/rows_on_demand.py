"""A copy of a user's large table that costs only as much as is read of it."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any


class RowsOnDemand(defaultdict[Any, Any]):
    """It starts with the original's own rows, and swaps each for a deep copy before it hands it out."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._own: set[Any] = set()

    def __getitem__(self, key: Any) -> Any:
        if key in self and key not in self._own:
            row = super().__getitem__(key)
            flat = type(row) is list and all(type(item) is float for item in row)
            self[key] = row.copy() if flat else copy.deepcopy(row)
        return super().__getitem__(key)

    def __setitem__(self, key: Any, row: Any) -> None:
        self._own.add(key)
        super().__setitem__(key, row)

    def __iter__(self) -> Iterator[Any]:
        """With this defined, `dict(table)` and `**table` too fetch each row by its key."""
        return super().__iter__()

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def setdefault(self, key: Any, default: Any = None) -> Any:
        self[key] = row = self.get(key, default)
        return row

    def pop(self, key: Any, *default: Any) -> Any:
        self.get(key)
        return super().pop(key, *default)

    def popitem(self) -> tuple[Any, Any]:
        self.get(next(reversed(self), None))
        return super().popitem()

    values, items = Mapping.values, Mapping.items  # type: ignore[assignment]
