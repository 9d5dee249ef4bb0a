"""For each state, the outcomes in a model that lead to it."""

from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled
from agents.jit.intrinsics import unsigned
from agents.values.model import Array

NO_MORE = -1


@compiled
class Predecessors(NamedTuple):
    """Each cell has a circular list, linked both ways, of the outcomes that lead to it.

    An outcome's link has the outcome's number. The link at the head of a cell's list has the number `outcomes` + cell.
    """

    onward: Array
    back: Array
    outcomes: int

    def link(self, outcome: int, cell: int) -> None:
        """The outcome now leads to this cell, and no longer to any other."""
        before, after = self.back[outcome], self.onward[outcome]
        self.onward[before], self.back[after] = after, before
        head = self.outcomes + cell
        first = self.onward[head]
        self.onward[head], self.back[outcome], self.onward[outcome], self.back[first] = outcome, head, first, outcome

    def first_into(self, cell: int) -> int:
        return self.following(self.outcomes + cell)

    def following(self, outcome: int) -> int:
        link = self.onward[unsigned(outcome)]
        return link if link < self.outcomes else NO_MORE

    def memory(self) -> dict[str, Array]:
        return {"onward": self.onward, "back": self.back}

    def is_sound(self) -> bool:
        return self.onward.max() < len(self.back) and np.array_equal(self.back[self.onward], np.arange(len(self.back)))


def no_predecessors(cells: int, outcomes: int) -> Predecessors:
    links = np.arange(outcomes + cells)
    return Predecessors(links, links.copy(), outcomes)
