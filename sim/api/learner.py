"""One agent: make it, train it, and read what it learned as NumPy arrays."""

import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from agents.parts import SECOND
from agents.values.model import Array
from sim.analysis.named_weights import named_weights
from sim.api.arguments import WorldLike, as_count, as_world
from sim.api.report import report_on
from sim.api.results import NoEffectWarning, Pictured, Record, read_only
from sim.api.scoring import score
from sim.api.training import EPISODE_HEADINGS, Training, episode_rows
from sim.api.updates import HEADINGS, Row, Updates
from sim.errors import InputError
from sim.interrupts import deferring_interrupts
from sim.run.building import build_run
from sim.run.log import EPISODE
from sim.run.run import Run
from sim.run.unused_settings import no_effect_notes
from sim.settings import Choices, changed, check_choices


class Learner(Pictured):
    """A run that also keeps every episode it finishes, at 16 bytes each."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._training = Training(run)
        self._episodes = [np.zeros(0, EPISODE)]
        self._updates: list[Row] = []

    def __repr__(self) -> str:
        run = self.run
        return f"<Learner: {run.settings.agent} in {run.world.name}, {run.steps:,} steps, {run.episodes:,} episodes>"

    def train(self, steps: int | None = None, episodes: int | None = None, *, trace: bool = False) -> "Learner":
        """Learns for so many more steps or episodes, whichever comes first. An interrupt loses nothing.

        With `trace` it keeps every update for `updates`, which is far slower.
        """
        if steps is None and episodes is None:
            raise InputError("say how long to train: steps=N or episodes=N")
        steps = None if steps is None else as_count("steps", steps, 0, sys.maxsize)
        episodes = None if episodes is None else as_count("episodes", episodes, 0, sys.maxsize)
        run, seen = self.run, self.run.episodes

        def keep_episodes() -> None:
            nonlocal seen
            self._episodes.append(run.recent_episodes(run.episodes - seen))
            seen = run.episodes

        traced = partial(Updates(run).advance, self._updates.extend) if trace else None
        self._training.expect(steps, episodes)
        with deferring_interrupts() as interrupted:
            try:
                self._training.learn(steps, episodes, interrupted, keep_episodes, traced)
            finally:
                keep_episodes()
        return self

    def evaluate(self, episodes: int = 100, world: WorldLike = None, seed: int = 0, **settings: Any) -> Array:
        """The return of each of so many greedy episodes. Nothing is learned, and `settings` hold for these alone."""
        returns = [np.zeros(0)]
        self._score(episodes, world, seed, settings, returns)
        return np.concatenate(returns)

    def score(self, episodes: int = 100, world: WorldLike = None, seed: int = 0, **settings: Any) -> Record:
        """What `tdlab evaluate --json` says of the same episodes."""
        return self._score(episodes, world, seed, settings) or {}

    def _score(
        self, episodes: int, world: WorldLike, seed: int, settings: Choices, kept: list[Array] | None = None
    ) -> Record | None:
        if self.diverged:
            raise InputError("this agent has diverged, so it has no policy to evaluate")
        episodes, settings = as_count("episodes", episodes, least=0), check_choices(settings)
        seed = check_choices({"seed": seed})["seed"]
        greedy = self.run.greedy(seed, None if world is None else as_world(world), settings)
        _warn_of_no_effect(greedy, settings, stacklevel=4)
        greedy.expect(episodes=episodes)
        with deferring_interrupts() as interrupted:
            return score(greedy, episodes, interrupted, kept)

    def set(self, **settings: Any) -> "Learner":
        """Changes settings, such as `alpha` or `slip`, and keeps what has been learned."""
        self.run.retune(changed(self.run.choices, settings))
        _warn_of_no_effect(self.run, check_choices(settings))
        return self

    def report(self) -> Record:
        """What `tdlab train --json` says, without the tables: `converged`, `greedy_value`, `optimal_value` and more."""
        notes: list[str] = []
        report = report_on(self._training, False, notes.append)
        for text in notes:
            warnings.warn(text.removeprefix("warning: "), stacklevel=2)
        return report

    def records(self) -> list[Record]:
        """A record for each episode in `returns`, as `train --csv` writes them."""
        rows = episode_rows(self.run, np.concatenate(self._episodes))
        return [dict(zip(EPISODE_HEADINGS, row, strict=True)) for row in rows]

    def updates(self) -> list[Record]:
        """A record for each update that was made by `train(trace=True)`, as `train --trace` writes them."""
        return [dict(zip(HEADINGS, row, strict=True)) for row in self._updates]

    def plot(self, ax: Any = None, show: str = "values arrows") -> Any:
        """A matplotlib figure of what it has learned. `show` is "values", "arrows" or both."""
        from sim.plots.worlds import plot_run  # Matplotlib is slow to import.

        return plot_run(self.run, ax, show)

    @property
    def steps(self) -> int:
        return self.run.steps

    @property
    def episodes(self) -> int:
        return self.run.episodes

    @property
    def parameters(self) -> Array:
        """A linear model's or a network's weights, or a table's values, in one row. It is a copy, and read-only."""
        if self.run.custom:
            raise InputError("your own agent keeps its own parameters")
        first, second = self.run.model.parameters(), self.run.agent.kept.get(SECOND)
        return read_only((first + second.part.parameters()) / 2 if second else first.copy())

    @property
    def q(self) -> Array:
        """Q[state, action] in a finite world, or V[state, 0] under prediction. It is a copy, and read-only."""
        return read_only(self.run.q)

    def values(self, states: Any) -> Array:
        """The values of any states: a row for each."""
        return read_only(self.run.values(states))

    @property
    def weights(self) -> dict[Any, Any]:
        """Your own features' weights by name: a number each, or an array with one for each action."""
        named = named_weights(self.run)
        return {name: each.item() if len(each) == 1 else read_only(each) for name, each in named.items()}

    @property
    def returns(self) -> Array:
        """The return of every episode since this run was made or loaded."""
        return np.concatenate([part["return"] for part in self._episodes])

    @property
    def lengths(self) -> Array:
        """The steps in each of those episodes."""
        return np.concatenate([part["steps"] for part in self._episodes])

    @property
    def diverged(self) -> bool:
        return self.run.diverged

    def save(self, path: Path | str) -> Path:
        """Returns the path written. If the file at `path` must be kept, the run goes beside it, with a warning."""
        from sim.saving.archive import save_run  # A job that saves nothing need not wait for the format to load.

        return save_run(self.run, path)


def make(
    world: WorldLike = "classic",
    *,
    policy_from: Learner | None = None,
    legend: str | None = None,
    **settings: Any,
) -> Learner:
    """A fresh run. Settings are named as their flags are; write λ as `lambda_`.

    `agent` may also be your own class, or its file. `features` may be your own function, or its file.
    `policy_from` makes it predict that learner's greedy policy.
    """
    run = build_run(as_world(world, legend), settings, policy_from.run if policy_from else None)
    _warn_of_no_effect(run, run.choices)
    return Learner(run)


def load(path: Path | str, world: WorldLike = None, **settings: Any) -> Learner:
    """A saved run, or a .npy table with the `world` that it is for."""
    from sim.saving.archive import load_run
    from sim.saving.table_file import is_table, load_table

    if world is not None:
        learner = Learner(load_table(Path(path), as_world(world), settings))
        _warn_of_no_effect(learner.run, check_choices(settings))
        return learner
    if is_table(path):
        raise InputError(f"cannot load {path}: a table needs its world, as in load(path, world='classic')")
    learner = Learner(load_run(path))
    return learner.set(**settings) if settings else learner


def _warn_of_no_effect(run: Run, given: Choices, stacklevel: int = 3) -> None:
    for note in no_effect_notes([(given, run.world, run.settings)], spell=str):
        warnings.warn(note, NoEffectWarning, stacklevel=stacklevel)
