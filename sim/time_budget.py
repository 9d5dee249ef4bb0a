"""Fits work that cannot be interrupted, such as a compiled loop, into a length of time by doing it in bursts."""

import time
from collections.abc import Callable
from dataclasses import dataclass

GROWTH = 8  # A burst is at most this many times the largest so far, since that one's speed may have been luck.
SHARE = 0.6  # Each burst aims at this share of the time left, so that a slow one still ends in time.
CLOSE_ENOUGH = 0.0004  # Seconds. A burst aims at no less.


@dataclass
class Pace:
    """How fast one kind of work has gone. Keep it between calls, or each must start again with a single item."""

    most: int = 1  # The most items to risk in one burst.
    per_second: float = 0.0

    def work_for(self, seconds: float, work: Callable[[int], int]) -> None:
        """Calls `work` at least once, and then until the time is up or it does nothing.

        `work(count)` does at most so many items, and returns how many it did.
        """
        now = time.perf_counter()
        deadline = now + seconds
        while True:
            aim = max(SHARE * (deadline - now), min(CLOSE_ENOUGH, seconds))
            done = work(max(1, int(min(self.per_second * aim, self.most))))
            if not done:
                return
            began, now = now, time.perf_counter()
            self.per_second, self.most = done / max(now - began, 1e-9), max(self.most, GROWTH * done)
            if deadline - now < CLOSE_ENOUGH / 2:
                return
