"""Advances a run for a length of time. The compiled loop cannot be interrupted, so it is called in short bursts."""

from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

from agents.values.model import Array
from sim.run.log import RECENT_EPISODES
from sim.run.run import UNLIMITED, Run
from sim.time_budget import Pace

SPELL = 0.1  # Seconds between looks at Ctrl+C or a progress bar.
FIRST_STEPS = 1000  # The most that compiled code takes at once in a spell, when only a single step has been timed.

Advance = Callable[[int, int], None]  # Takes so many steps or episodes, whichever comes first.

# Each run's pace, with the setup that it was timed under: replay or traces can make a step a hundred times slower.
_paces: WeakKeyDictionary[Run, tuple[object, Pace]] = WeakKeyDictionary()


def advance_for(
    run: Run, seconds: float, steps: int = UNLIMITED, episodes: int = UNLIMITED, advance: Advance | None = None
) -> None:
    """Like `run.advance`, but returns after about `seconds`, having taken at least one step.

    Compiling, if the run still needs it, comes on top. The bursts' sizes make no difference to what is learned.
    """
    if run not in _paces or _paces[run][0] is not run.setup:
        can_risk_more = seconds >= SPELL and run.waits_for_compiler and not run.handlers
        _paces[run] = run.setup, Pace(FIRST_STEPS if can_risk_more else 1)
    countdown = run.countdown(steps, episodes)

    def burst(most: int) -> int:
        before = run.steps
        if left := next(countdown, None):
            (advance or run.advance)(min(most, left[0]), left[1])
        return run.steps - before

    _paces[run][1].work_for(seconds, burst)


def spells(
    run: Run, steps: int = UNLIMITED, episodes: int = UNLIMITED, most: int = UNLIMITED, advance: Advance | None = None
) -> Iterator[int]:
    """Advances in spells, each of at most `SPELL` seconds and `most` episodes. Yields how many ended in each.

    `advance` takes the place of `run.advance`, for a caller that records each step.
    """
    for steps_left, episodes_left in run.countdown(steps, episodes):
        before = run.episodes
        advance_for(run, SPELL, steps_left, min(episodes_left, most), advance)
        yield run.episodes - before


def episodes_of(run: Run, steps: int = UNLIMITED, episodes: int = UNLIMITED) -> Iterator[Array]:
    """Like `spells`, but yields the episodes themselves, before the run can forget any."""
    return map(run.recent_episodes, spells(run, steps, episodes, RECENT_EPISODES))
