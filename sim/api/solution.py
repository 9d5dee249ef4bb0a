"""A finite world's exact values and policy."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.api.arguments import WorldLike, as_count, as_world
from sim.api.results import NoEffectWarning, Pictured, Record, read_only, state_records
from sim.errors import InputError
from sim.plots.finite_values import FiniteValues
from sim.run.assembly import finite_policy
from sim.run.unused_settings import no_effect_notes
from sim.settings import MAZE_RULES, Choices, check_choices, flag_name
from sim.solver import solver
from sim.solver.sweeps import after_sweeps
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World

TASK = {"gamma", *MAZE_RULES, "rule", "policy"}  # The settings that an exact answer can depend on.


class Solution(Pictured):
    """The arrays are read-only. Where no agent acts, `values` and `q` hold 0, and `policy` holds −1.

    `note` is told of anything in the question that makes no difference, with settings' names as `spell` writes them.
    """

    values: Array  # V[state]
    q: Array  # Q[state, action], and −∞ for an action that a state lacks.
    greedy: Array  # [state, action]: whether it is one of the best. For a given policy, one step ahead of `values`.
    policy: Array | None  # One best action for each state. None if these are the values of a given policy.

    def __init__(
        self,
        world: World,
        choices: Choices,
        sweeps: int | None,
        note: Callable[[str], None],
        spell: Callable[[str], str] = flag_name,
    ) -> None:
        self.world, self.sweeps, self.settings = world, sweeps, world.resolve(choices)
        self.table = table = world.table_to_solve(self.settings)
        for text in self._ignored(choices, spell):
            note(text)
        given = self._given_policy()
        answer = self._answer(given)
        self.values, self.q = read_only(answer.values), read_only(answer.q)
        ahead = answer.q if given is None else solver.backup(table, answer.values, self.settings.gamma)
        self.greedy = read_only(solver.best_actions(ahead) & table.live[:, None])
        self.policy = read_only(np.where(table.live, solver.best_policy(table, answer), -1)) if given is None else None
        self.start_value = solver.start_value(table, answer.values)
        self.states = world.state_names or tuple(map(str, range(len(table.live))))
        self.actions = world.actions(self.settings)

    def __repr__(self) -> str:
        return f"<Solution: {self.world.name}, start value {self.start_value:.6g}>"

    @property
    def heading(self) -> str:
        heading = f"Values of the {self._policy_name} policy" if self.policy is None else "Values"
        return heading if self.sweeps is None else f"{heading} after {self.sweeps:,} sweep{'s' * (self.sweeps != 1)}"

    @property
    def warning(self) -> str | None:
        """A sentence if the best exit is out of reach from the start, or nearly so."""
        return solver.goal_warning(self.table, self.settings.gamma)

    def records(self) -> list[Record]:
        """A record for each state that an agent acts in: its value, a best action, and each action's value."""
        return state_records(self._finite_values(), self.policy)

    def plot(self, ax: Any = None, show: str = "values arrows") -> Any:
        """A matplotlib figure. `show` is "values", "arrows" or both. There is an arrow for every best action."""
        from sim.plots.worlds import plot_finite  # Matplotlib is slow to import.

        title = f"{self.world.title}: {self.heading[0].lower()}{self.heading[1:]}, γ = {self.settings.gamma:.15g}"
        return plot_finite(self._finite_values(), title, ax, show)

    def _finite_values(self) -> FiniteValues:
        axes = tuple(each.name for each in self.world.variables(self.settings))
        place = self.world, self.table, self.actions, axes, int(self.table.starts[0])
        return FiniteValues(*place, self.values, self.q, self.greedy, self.settings.algorithm.predicts)

    @property
    def _policy_name(self) -> str:
        return "target" if self.settings.policy == "off-policy" else self.settings.policy

    def _ignored(self, choices: Choices, spell: Callable[[str], str]) -> Iterator[str]:
        task = {name: value for name, value in choices.items() if name in TASK}
        yield from no_effect_notes([(task, self.world, self.settings)], spell=spell)
        for name in sorted(choices.keys() - TASK):
            yield f"{spell(name)} has no effect. The exact answer needs no learning."
        if isinstance(self.world, Maze) and self.world.changes:
            yield f"this maze changes at step {self.world.changes[0].step:,}; these are its values before that."

    def _given_policy(self) -> Array | None:
        """The chances [state, action] of the policy to evaluate, or None where the best values are the answer."""
        world, settings, states = self.world, self.settings, len(self.table.live)
        if settings.follows("frozen"):
            raise InputError("solve has no trained agent to freeze; choose the random or the optimal policy")
        if settings.follows("off-policy") and (own := world.two_policies()):
            picked = own[1]
        elif settings.follows("random"):
            picked = finite_policy(world, settings, "random", states)
        elif self.sweeps is not None and (settings.follows("optimal") or settings.follows("off-policy")):
            picked = finite_policy(world, settings, "optimal", states)
        else:
            return None
        return picked / picked.sum(axis=1, keepdims=True)

    def _answer(self, given: Array | None) -> solver.Answer:
        table, gamma = self.table, self.settings.gamma
        if self.sweeps is not None:
            return after_sweeps(table, gamma, self.sweeps, given)
        if given is None:
            return solver.solve(table, gamma)
        values = solver.policy_values(table, given, gamma)
        if not np.isfinite(solver.start_value(table, values)):
            raise solver.NoFiniteAnswer(
                f"no finite answer exists: at gamma 1 the {self._policy_name} policy may never finish; lower gamma"
            )
        return solver.Answer(values, solver.backup(table, values, gamma))


def solve(
    world: WorldLike = "classic",
    *,
    sweeps: int | None = None,
    policy: str | None = None,
    legend: str | None = None,
    **settings: Any,
) -> Solution:
    """The exact values, or those after so many `sweeps` from 0.

    With `policy`, "random" or "optimal", they are that policy's values, whatever the world's own rule is.
    """
    sweeps = None if sweeps is None else as_count("sweeps", sweeps, least=0)
    if policy is not None:
        settings = {"rule": "prediction", "policy": policy} | settings
    notes: list[str] = []
    solution = Solution(as_world(world, legend), check_choices(settings), sweeps, notes.append, spell=str)
    for text in notes:
        warnings.warn(text, NoEffectWarning, stacklevel=2)
    if warning := solution.warning:
        warnings.warn(warning, stacklevel=2)
    return solution
