"""The latest steps of the episode under way, as far as the window has seen them."""

from collections import deque

from sim.run.run import Run
from sim.worlds.world import State

REACH = 150  # How many steps back the path goes.
REMEMBERED = 30  # How many of the latest updated states are kept.


class RecentPath:
    """A run keeps only its last step, so the path begins again wherever steps have gone unseen."""

    def __init__(self) -> None:
        self.states: deque[State] = deque(maxlen=REACH + 1)  # One step apart, oldest first.
        self.updated: deque[State] = deque(maxlen=REMEMBERED)  # Where the latest steps began, in any episode.
        self._episode: tuple[Run, int] | None = None
        self._steps = 0

    def note(self, run: Run) -> None:
        last, now = run.last, run.steps
        episode = run, run.episodes - bool(last and last.ended)
        taken = now - self._steps
        if last and (episode != self._episode or taken > 0):
            self.updated.appendleft(last.state)
        if last is None or episode != self._episode or taken > 2:
            self.states.clear()
        for _ in range(min(2 - taken, len(self.states))):  # The last step's own two states take their place.
            self.states.pop()
        self.states += (last.state, last.next_state) if last else (run.state,)
        self._episode, self._steps = episode, now
