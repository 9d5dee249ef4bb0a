"""Checks the `P` of an environment that has a `step` of its own, by taking every step that it can ever take.

From each situation that an episode can reach, each action is taken once for each way that `np_random` can fall, so a
rare reward is found as surely as a common one. Only where a large table lists very many outcomes for an action are
just a few of them tried.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.worlds.gym.builtin_envs import wrappers_change_nothing
from sim.worlds.gym.enumerate_draws import every_way
from sim.worlds.gym.env import Env, reset, step, time_limit
from sim.worlds.gym.listing import ROUNDING, NoTable, read_table
from sim.worlds.gym.situations import Situations, self_contained
from sim.worlds.transitions import TransitionTable

FEW_OUTCOMES = 16  # An action that lists no more than these is always checked in full.
SPOT_CHECKS = 3000  # The actions that list more outcomes share this many steps.
MARGIN = 10 * ROUNDING  # A chance may differ from the listed one by this share of it.
NEGLIGIBLE = 1e-14  # A chance this small is lost to rounding in a step that adds chances up.

Outcome = tuple[float, float, bool]  # The next state, the reward and whether the episode terminates.


def checked_table(env: Env) -> TransitionTable:
    """The environment's table. Raises `NoTable`, with the reason, unless it is just what `reset` and `step` do."""
    table = read_table(env)
    if not wrappers_change_nothing(env):
        raise NoTable("it has a wrapper, which may change what its P lists")
    reset(env, 0)  # Some environments make their attributes only at the first reset.
    with self_contained(env.unwrapped):
        situations = Situations(env.unwrapped)
        _Search(situations, table, time_limit(env) or math.inf).check_all()
    if situations.constants_have_changed() or not np.array_equal(read_table(env).outcomes, table.outcomes):
        raise NoTable("it changes its P, or another large attribute, as it runs")
    return table


class _Search:
    """Visits every situation that an episode can reach within the time limit, breadth first."""

    def __init__(self, situations: Situations, table: TransitionTable, limit: float) -> None:
        self._situations, self._table, self._limit = situations, table, limit
        self._waiting: deque[tuple[bytes, int | None, int]] = deque()  # A state of None asks for a reset.
        self._fewest_steps: dict[tuple[bytes, int | None], int] = {}
        self._reached: set[float] = set()
        self._rng = np.random.default_rng(0)
        long_lists = int(np.sum(np.count_nonzero(table.outcomes["chance"], axis=2) > FEW_OUTCOMES))
        self._spot_checks = max(SPOT_CHECKS // long_lists, 1) if long_lists else math.inf

    def check_all(self) -> None:
        table, unchecked = self._table, self._table.live.copy()
        starts = [(1 / len(table.starts), (float(start), 0.0, False)) for start in table.starts]
        self._reach(self._situations.first, None, 0)
        while self._waiting:
            situation, state, steps = self._waiting.popleft()
            if state is None:
                if not self._agrees(situation, lambda env: (reset(env, None), 0.0, False, False), starts, 0):
                    raise NoTable("its reset does not start episodes where its start distribution says")
                continue
            unchecked[state] = False
            for action, outcomes in enumerate(table.outcomes[state]):
                if not self._agrees(situation, partial(step, action=action), _entries(outcomes), steps + 1):
                    raise NoTable(f"its step does not do what its P[{state}][{action}] lists")
        if unchecked.any():
            raise NoTable("its episodes are cut off before all of its P can be checked")

    def _reach(self, situation: bytes, state: int | None, steps: int) -> None:
        if steps < self._fewest_steps.get((situation, state), self._limit):
            self._fewest_steps[situation, state] = steps
            self._waiting.append((situation, state, steps))

    def _agrees(
        self, situation: bytes, call: Callable[[Env], Any], entries: list[tuple[float, Outcome]], steps: int
    ) -> bool:
        """Whether the call has just the listed outcomes. A spot check goes on until all their states are reached."""
        listed: dict[Outcome, float] = defaultdict(float)
        for chance, outcome in entries:
            listed[outcome] += chance
        onward = {to for to, _, terminated in listed if not terminated}
        enough = self._spot_checks if len(entries) > FEW_OUTCOMES else math.inf
        found = dict.fromkeys(listed, 0.0)
        ways = every_way(partial(self._situations.after, situation, call), self._rng)
        for count, (chance, ((to, reward, terminated, truncated), after)) in enumerate(ways, 1):
            if (outcome := (float(to), reward, terminated)) not in listed:
                return False
            found[outcome] += chance
            self._reach(after, None, 0)  # An episode can be cut off anywhere, so a reset can follow any situation.
            if not (terminated or truncated):
                self._reach(after, int(to), steps)
                self._reached.add(float(to))
            if count >= enough and onward <= self._reached:
                return all(found[each] <= listed[each] * (1 + MARGIN) + NEGLIGIBLE for each in listed)
        # Chances are compared by ratio, so the least likely outcome counts as much as any.
        return all(math.isclose(found[each], listed[each], rel_tol=MARGIN, abs_tol=NEGLIGIBLE) for each in listed)


def _entries(outcomes: Array) -> list[tuple[float, Outcome]]:
    rows = outcomes[["chance", "next_state", "reward", "terminated"]].tolist()
    return [(chance, (to, reward, terminated)) for chance, to, reward, terminated in rows if chance]
