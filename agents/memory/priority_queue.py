"""A queue of numbered items, highest priority first. An item is in it at most once."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import unsigned
from agents.values.model import Array

ABSENT = 0


@compiled
class PriorityQueue(NamedTuple):
    """A binary heap. Its places count from 1, so that the children of place p are 2p and 2p + 1."""

    items: Array  # The item at each place,
    priorities: Array  # and its priority.
    places: Array  # The place of each item, or ABSENT.
    queued: Array  # It holds one number, which is the length of the queue.

    def is_empty(self) -> bool:
        return self.queued[0] == 0

    def insert(self, item: int, priority: float) -> None:
        """An item that is already queued keeps the higher of its two priorities."""
        place = self.places[unsigned(item)]
        if place == ABSENT:
            self.queued[0] += 1
            place = self.queued[0]
        elif self.priorities[unsigned(place)] >= priority:
            return
        while place > 1 and self.priorities[unsigned(place // 2)] < priority:
            self.put(place, self.items[unsigned(place // 2)], self.priorities[unsigned(place // 2)])
            place //= 2
        self.put(place, item, priority)

    def take_first(self) -> int:
        first, size = self.items[1], self.queued[0] - 1
        item, priority, place = self.items[size + 1], self.priorities[size + 1], 1
        while 2 * place <= size:
            child = 2 * place
            child += child < size and self.priorities[unsigned(child + 1)] > self.priorities[unsigned(child)]
            if self.priorities[unsigned(child)] <= priority:
                break
            self.put(place, self.items[unsigned(child)], self.priorities[unsigned(child)])
            place = child
        self.put(place, item, priority)
        self.places[unsigned(first)], self.queued[0] = ABSENT, size
        return first

    def put(self, place: int, item: int, priority: float) -> None:
        self.items[unsigned(place)], self.priorities[unsigned(place)] = item, priority
        self.places[unsigned(item)] = place

    def front(self, most: int) -> list[tuple[int, float]]:
        """The first few items with their priorities, in order."""
        too_deep = 1 << min(most, 30)  # An item at this place or later has `most` items above it.
        priorities = self.priorities[1 : min(self.queued[0] + 1, too_deep)]
        order = np.argsort(-priorities, kind="stable")[:most] + 1
        return list(zip(self.items[order].tolist(), self.priorities[order].tolist(), strict=True))

    def memory(self) -> dict[str, Array]:
        return self._asdict()

    def is_sound(self) -> bool:
        size = int(self.queued[0])
        items = self.items[1 : size + 1]
        if size > len(self.places) or items.max(initial=0) >= len(self.places):
            return False
        return np.array_equal(self.places[items], np.arange(1, size + 1)) and np.count_nonzero(self.places) == size


def empty_queue(items: int) -> PriorityQueue:
    return PriorityQueue(
        np.zeros(items + 1, np.int64), np.zeros(items + 1), np.zeros(items, np.int64), np.zeros(1, np.int64)
    )
