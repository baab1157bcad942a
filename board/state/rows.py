"""Records that are decoded only when they are asked for, so that most commands pay nothing for a large plan."""

import json
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any, Generic, TypeVar

from board.document.model import Item

T = TypeVar("T")


class Rows(MutableMapping[str, T], Generic[T]):
    """Records by id, in the order in which they came. Each is kept as JSON text until it is first read."""

    def __init__(self, decode: Callable[[Any], T], texts: dict[str, str] | None = None) -> None:
        self._decode = decode
        # By id, the text of each record, or "" for one that has changed since it was loaded.
        self._texts = dict(texts or {})
        self._decoded: dict[str, T] = {}

    def __getitem__(self, key: str) -> T:
        if key not in self._decoded:
            self._decoded[key] = self._decode(json.loads(self._texts[key]))
        return self._decoded[key]

    def __setitem__(self, key: str, value: T) -> None:
        self._texts[key], self._decoded[key] = "", value

    def __delitem__(self, key: str) -> None:
        del self._texts[key]
        self._decoded.pop(key, None)

    def __contains__(self, key: object) -> bool:
        return key in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def all(self) -> list[T]:
        """Every record. Those that are still text are decoded together, which is much quicker."""
        if len(self._decoded) < len(self._texts):
            keys = [key for key in self._texts if key not in self._decoded]
            rows = json.loads(f"[{','.join(self._texts[key] for key in keys)}]")
            self._decoded.update(zip(keys, map(self._decode, rows), strict=True))
        return [self._decoded[key] for key in self._texts]

    def maybe_with(self, value: str) -> list[T]:
        """At least the records in which some field has this value, in any case."""
        word = json.dumps(value).lower()
        return [self[key] for key, text in self._texts.items() if not text or word in text.lower()]

    def put_in_order(self, keys: Iterable[str]) -> None:
        """Move these records to the end, in this order."""
        for key in keys:
            if key in self._texts:
                self._texts[key] = self._texts.pop(key)

    def to_json(self) -> dict[str, str]:
        for key, record in self._decoded.items():
            self._texts[key] = self._texts[key] or json.dumps(record, separators=(",", ":"))
        return dict(self._texts)


class Items(MutableMapping[str, Item]):
    """What is open, by id. The tasks are kept apart, since there may be thousands, and they come last."""

    def __init__(self, others: dict[str, Item], tasks: Rows[Item]) -> None:
        self.others = others
        self.tasks = tasks

    def __getitem__(self, key: str) -> Item:
        return self.others.get(key) or self.tasks[key]

    def __setitem__(self, key: str, item: Item) -> None:
        (self.tasks if item.kind == "task" else self.others)[key] = item

    def __delitem__(self, key: str) -> None:
        del (self.others if key in self.others else self.tasks)[key]

    def __contains__(self, key: object) -> bool:
        return key in self.others or key in self.tasks

    def __iter__(self) -> Iterator[str]:
        yield from self.others
        yield from self.tasks

    def __len__(self) -> int:
        return len(self.others) + len(self.tasks)

    def all(self) -> list[Item]:
        return [*self.others.values(), *self.tasks.all()]

    def put_in_order(self, keys: Iterable[str]) -> None:
        """Move these items to the end of their kind, in this order."""
        ordered = list(keys)
        self.tasks.put_in_order(ordered)
        for key in ordered:
            if key in self.others:
                self.others[key] = self.others.pop(key)
