"""Settings that follow from the rewards in a table of transitions."""

from functools import cached_property
from typing import Any

import numpy as np

from agents.catalog import describe
from agents.defaults import scaled_to
from sim.settings import MAX_REWARD, Choices
from sim.worlds.transitions import TransitionTable


class TableDefaults:
    """Defaults that suit a table's rewards. Each move is summarised once, since settings are resolved often and a table
    may be large.
    """

    def __init__(self, table: TransitionTable) -> None:
        legal = np.ones(table.outcomes.shape[:2], bool) if table.legal is None else table.legal
        self._table, self._moves = table, np.nonzero(table.live[:, None] & legal)
        outcomes = table.outcomes[self._moves]
        self._reward = (outcomes["chance"] * outcomes["reward"]).sum(axis=1)
        self._goes_on = (outcomes["chance"] * ~outcomes["terminated"]).sum(axis=1)
        self.has_chance = table.has_chance()

    def for_control(self, choices: Choices, usual_gamma: float) -> dict[str, Any]:
        """The settings that are measured in reward, and a first value so high that a near prize hides no far one."""
        if describe(choices).predicts:
            return {}
        gamma = choices.get("gamma", usual_gamma)
        # No policy earns more than the best move would if it could be repeated for as long as the episode lasted.
        # At γ 1 that may be for ever, so a move is then counted once for each state.
        repeated = self._reward / np.maximum(1 - gamma * self._goes_on, 1 - gamma or 1 / self._table.live.sum())
        best = min(repeated.max(initial=0.0), MAX_REWARD)
        if gamma == 1 and best > 0 and self._has_free_loop:
            # The values in a loop that pays nothing would never lose their optimism, and the agent would stay in it.
            best = 0.0
        value_range = float(np.abs(repeated).max(initial=0.0)) or 1.0
        return {"initial_q": float(f"{best:.3g}"), **scaled_to(value_range, gamma)}

    @cached_property
    def _has_free_loop(self) -> bool:
        """Whether an agent can keep for ever to moves that pay nothing."""
        free = (self._reward == 0) & np.isclose(self._goes_on, 1)
        states, actions = (each[free] for each in self._moves)
        outcomes = self._table.outcomes[states, actions]
        next_states = np.where(outcomes["chance"] > 0, outcomes["next_state"], states[:, None])
        while len(states):
            has_one = np.bincount(states, minlength=len(self._table.live)) > 0
            staying = has_one[next_states].all(axis=1)
            if staying.all():
                return True
            states, next_states = states[staying], next_states[staying]
        return False
