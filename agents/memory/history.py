"""A series of any length in a fixed amount of memory."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely
from agents.jit.records import record
from agents.values.model import Array

BUCKETS = 256
# The bucket that is being filled has had `filled` of its `width` values, and they add up to `sum`.
CURSOR = record(int64="bucket width filled", float64="sum")


@compiled
class History(NamedTuple):
    """Sums of consecutive values. When the buckets run out, neighbours merge and each covers twice as many."""

    sums: Array
    cursor: Array

    def append(self, value: float) -> None:
        cursor = self.cursor[0]
        cursor["sum"] += value
        cursor["filled"] += 1
        if rarely(cursor["filled"] == cursor["width"]):
            self.sums[cursor["bucket"]] = cursor["sum"]
            cursor["sum"], cursor["filled"] = 0.0, 0
            cursor["bucket"] += 1
            if cursor["bucket"] == BUCKETS:
                for bucket in range(BUCKETS // 2):
                    self.sums[bucket] = self.sums[2 * bucket] + self.sums[2 * bucket + 1]
                cursor["bucket"] = BUCKETS // 2
                cursor["width"] *= 2

    def curve(self) -> tuple[Array, Array]:
        """For each full bucket, how many values had come by its end, and their mean within it."""
        full, width = int(self.cursor["bucket"][0]), int(self.cursor["width"][0])
        return np.arange(1, full + 1) * width, self.sums[:full] / width

    @property
    def version(self) -> tuple[int, int]:
        """Changes whenever the curve does, which in a long run is seldom."""
        return int(self.cursor["bucket"][0]), int(self.cursor["width"][0])

    def memory(self) -> dict[str, Array]:
        self.sums[self.cursor["bucket"][0] :] = 0  # Equal runs must have equal bytes, so old sums are cleared.
        return self._asdict()


def empty_history() -> History:
    cursor = np.zeros(1, CURSOR)
    cursor["width"] = 1
    return History(np.zeros(BUCKETS), cursor)


def smoothed(values: Array) -> Array:
    """A trailing mean over a sixteenth of the curve, or over five points of a short one."""
    window, sums = max(5, len(values) // 16), np.concatenate(([0.0], np.cumsum(values)))
    ends = np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)
