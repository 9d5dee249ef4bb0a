"""Watches a script's updates, first in ordinary play, and then with test values and endings of the checker's own."""

import math
import random
from collections import deque
from collections.abc import Hashable
from typing import Any

from sim.checking.declared import Declared
from sim.checking.observations import Observations, Rows, Seen
from sim.checking.update import Update
from sim.user_code.scripts.finding import TableError, candidates, find_table
from sim.user_code.scripts.interception import NeverTruncated, Observer, Outcome, StopScript
from sim.user_code.scripts.running import script_frames
from sim.user_code.scripts.tables import ScriptTable, state_key, state_shape

ORDINARY_STEPS = 120
ENOUGH_CHANGES = 600
IDLE_STEPS = 600  # After so many without learning, episodes are cut short to get to the training, or to the end.
MAX_STEPS = 30_000
MAX_STEPS_WITHOUT_TABLE = 5_000
WHOLE_TABLE_EVERY = 40  # Steps. In between, only the rows near the step are compared.
ENDING_CHANCE = 0.06
ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pick up", "drop off"),
    "BlackjackEnv": ("stick", "hit"),
}


class Episode:
    def __init__(self, number: int, state: Hashable) -> None:
        self.number, self.first_state = number, state
        self.recent = deque([state], maxlen=4)
        self.last: Seen | None = None


class ScriptProbe(Observer):
    def __init__(self, table_name: str | None, declared: Declared, probing: bool = True) -> None:
        self.seen, self.declared = Observations(), declared
        self.table: ScriptTable | None = None
        self.doubt: str | None = None
        self.steps = 0
        self.interfered = False  # Whether the script has met anything that it would not have met alone.
        self.ends_are_zero = True
        self.several_tables = False
        self._name, self._probing, self._random = table_name, probing, random.Random(0)
        self._episodes: dict[int, Episode] = {}  # By environment.
        self._resets = self._idle = 0
        self._held: Any = None
        self._pending: tuple[Seen, Rows, bool] | None = None
        self._written: set[Hashable] = set()
        self._endings: list[tuple[int, float]] = []

    def before_reset(self, env: Any) -> None:
        self.finish_step()

    def after_reset(self, env: Any, observation: Any) -> Any:
        self._resets += 1
        if state_shape(getattr(env, "observation_space", None)) is None:
            self._stop("Its states are not numbered, so it needs bins, features or a network. Those are not checked.")
        self._episodes[id(env)] = Episode(self._resets, state_key(observation))
        return observation

    def before_step(self, env: Any, action: Any) -> None:
        self.finish_step()
        if self.seen.changes >= ENOUGH_CHANGES or self.steps >= (MAX_STEPS if self.table else MAX_STEPS_WITHOUT_TABLE):
            raise StopScript

    def after_step(self, env: Any, action: Any, outcome: Outcome) -> Outcome:
        self.steps += 1
        self._idle += 1
        if (episode := self._episodes.get(id(env))) is None:
            return outcome
        try:
            if (len(episode.recent) == 1 and not self._table_in_use()) or (self.table is None and self.steps % 10 == 0):
                self._find_table(env)
            if self._probing and self.steps > ORDINARY_STEPS:
                outcome = self._with_test_ending(env, episode, outcome)
            if self.table:
                self._begin_step(self.table, env, episode, int(action), outcome)
        except (LookupError, TypeError, ValueError):
            self._stop("Its table could not be read by the environment's states and actions.")
        episode.recent.append(state_key(outcome.observation))
        return outcome

    def finish_step(self) -> None:
        """Reads what the script made of its last step."""
        if self._pending is None or self.table is None:
            return
        (seen, before, whole), self._pending = self._pending, None
        after = self._rows(self.table, before, whole)
        seen.update = seen.update._replace(after=after[seen.update.state][seen.update.action])
        changes = self.seen.changes
        self.seen.add(seen, before, after)
        if self.seen.changes > changes:
            self._idle = 0
            if not changes:
                self._read_names()

    def _stop(self, doubt: str) -> None:
        self.doubt = doubt
        raise StopScript

    def _read_names(self) -> None:
        frames = script_frames()
        self.declared = self.declared.with_variables(n for frame in frames for n in (frame.f_locals, frame.f_globals))

    def _table_in_use(self) -> bool:
        """Whether it learned from the step before this. Looking for another costs as much as several steps."""
        return self.table is not None and self._idle <= 1 and self.table.fetch() is self._held

    def _find_table(self, env: Any) -> None:
        try:
            table = find_table(env, self._name)
        except TableError as error:
            self.doubt = None if self.table else f"It may keep two tables, as Double Q does, or else {error}."
            return
        if table is None or table.fetch() is self._held:
            return
        if self.seen.changes >= ENOUGH_CHANGES / 3:  # A second experiment, which may have other settings.
            raise StopScript
        self.table, self._held, self.doubt = table, table.fetch(), None
        self.seen, self._written, self.several_tables = Observations(), set(), len(candidates(env)) > 1
        self._endings = _endings(env)
        self.ends_are_zero = True
        self._read_names()

    def _with_test_ending(self, env: Any, episode: Episode, outcome: Outcome) -> Outcome:
        """Now and then the step runs out of time, or lands in one of the world's own terminal states."""
        idle = self._idle > IDLE_STEPS and len(episode.recent) > 1
        if outcome.terminated or outcome.truncated or not (idle or self._random.random() < 2 * ENDING_CHANCE):
            return outcome
        self.interfered, world = True, env.unwrapped
        plain = env.observation_space == world.observation_space and getattr(world, "s", None) == outcome.observation
        if self._endings and plain and self._random.random() < 0.5:
            world.s, reward = self._random.choice(self._endings)
            return outcome._replace(observation=world.s, reward=reward, terminated=True)
        if isinstance(outcome, NeverTruncated) and not idle:  # The script could not tell it from a real ending.
            return outcome
        return outcome._replace(truncated=True)

    def _begin_step(self, table: ScriptTable, env: Any, episode: Episode, action: int, outcome: Outcome) -> None:
        state, next_state = episode.recent[-1], state_key(outcome.observation)
        if episode.last:
            episode.last.update = episode.last.update._replace(next_action=action)
        if outcome.terminated and next_state not in self._written and any(abs(_own_row(table, next_state)) > 0):
            self.ends_are_zero = False
        # Q(s, ·) is left alone, since the script may have read it before the step.
        if self._probing and self.steps > ORDINARY_STEPS and next_state != state:
            self._write_test_values(table, next_state)
        whole = self.steps % WHOLE_TABLE_EVERY == 0 and self._idle < IDLE_STEPS
        rows = self._rows(table, {*episode.recent, episode.first_state, next_state}, whole)
        names = ACTION_NAMES.get(type(env.unwrapped).__name__, ())
        update = Update(
            *(self.steps, state, action, float(outcome.reward), rows[state], rows[next_state], math.nan),
            terminated=bool(outcome.terminated),
            truncated=bool(outcome.truncated),
            action_name=names[action] if len(names) == table.actions else None,
            probed=bool(self._written),
        )
        episode.last = Seen(update, next_state, episode.first_state, episode.number)
        self._pending = episode.last, rows, whole

    def _write_test_values(self, table: ScriptTable, state: Hashable) -> None:
        """A level row is the same to every rule, so it shows α and γ. An uneven one then shows the rule."""
        low, high = self._random.choice([(-9, -1), (-5, 5), (1, 9)])
        values = [round(self._random.uniform(low, high), 2) for _ in range(table.actions)]
        if self._random.random() < 0.3:
            values = values[:1] * table.actions
        self.interfered = True
        if all(table.write(state, action, value) for action, value in enumerate(values)):
            self._written.add(state)

    @staticmethod
    def _rows(table: ScriptTable, states: Any, whole: bool) -> Rows:
        rows = (table.entries() if whole else {}) | {state: table.row(state) for state in states}
        return {state: row.tolist() for state, row in rows.items()}


def _endings(env: Any) -> list[tuple[int, float]]:
    """The terminal states and their rewards, if the environment lists its transitions as Gymnasium's own do."""
    try:
        outcomes = [outcome for actions in env.unwrapped.P.values() for each in actions.values() for outcome in each]
        return sorted({(int(state), float(reward)) for _, state, reward, ended in outcomes if ended})
    except (AttributeError, TypeError, ValueError):
        return []


def _own_row(table: ScriptTable, state: Hashable) -> Any:
    """The row that the script would read, which a defaultdict makes only when it is asked."""
    row, factory = table.row(state), getattr(table.fetch(), "default_factory", None)
    if factory and all(map(math.isnan, row)):
        made = factory()
        row[:] = made[0] if isinstance(made, dict) and hasattr(made, "__missing__") else 0
        if not isinstance(made, dict):
            row[:] = made
    return row
