"""Runs a run for a length of time. The compiled loop cannot be interrupted, so it is called in short bursts."""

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
    last_step, last_episode = run.steps + steps, run.episodes + episodes

    def burst(most: int) -> int:
        before = run.steps
        if before < last_step and run.episodes < last_episode and not run.diverged:
            (advance or run.advance)(min(most, last_step - before), last_episode - run.episodes)
        return run.steps - before

    _paces[run][1].work_for(seconds, burst)


def spells(
    run: Run, steps: int = UNLIMITED, episodes: int = UNLIMITED, most: int = UNLIMITED, advance: Advance | None = None
) -> Iterator[int]:
    """Advances in spells, each of at most `SPELL` seconds and `most` episodes. Yields how many ended in each.

    `advance` takes the place of `run.advance`, for a caller that records each step.
    """
    last_step, last_episode = run.steps + steps, run.episodes + episodes
    while run.steps < last_step and (before := run.episodes) < last_episode and not run.diverged:
        advance_for(run, SPELL, last_step - run.steps, min(last_episode - before, most), advance)
        yield run.episodes - before


def episodes_of(run: Run, steps: int = UNLIMITED, episodes: int = UNLIMITED) -> Iterator[Array]:
    """Like `spells`, but yields the episodes themselves, before the run can forget any."""
    return map(run.recent_episodes, spells(run, steps, episodes, RECENT_EPISODES))
