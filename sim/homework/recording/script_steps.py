"""Finds a script's steps and episodes, in a Gymnasium environment or in a world of its own."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import gymnasium
import numpy as np

from sim.homework.recording.recorder import Recorder
from sim.homework.recording.records import Place, RecordedWorld
from sim.homework.recording.tables import NUMBERS, plain
from sim.homework.running.instrumenting import REWARD, Site
from sim.homework.running.source import is_users_source, script_frames

ENDING = re.compile(r"done|term|end|over|finish|fin$|fim|goal|^d$|trunc", re.IGNORECASE)
ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pick up", "drop off"),
    "BlackjackEnv": ("stick", "hit"),
}


class ScriptSteps(Recorder):
    """A Gymnasium environment says where its episodes begin. In a script's own world, one begins whenever the loop
    around its step is entered anew, or the last step was an ending.
    """

    def __init__(self) -> None:
        super().__init__()
        self.sites: list[Site] = []
        self.entries = Counter[int]()  # How often each loop has been entered.
        self.envs: list[Any] = []
        self.in_environment = False
        self.rewards: dict[str, float] = {}  # What the script has called a reward since its last step.
        self.sets_rewards = False
        self.has_written = False  # This says whether the script has written to a container since its last step.
        self._worlds: dict[int, RecordedWorld] = {}
        # Each environment's state is kept, since a script may have a second one for testing.
        self._states: dict[int, Any] = {}
        self._own_world = RecordedWorld(one_ending=True)
        self._inline_world = RecordedWorld(one_ending=True, has_step=False)
        self._loops: dict[tuple[str, int], int | None] = {}  # This gives the innermost loop around each line.
        # This is the loop around the last step, and how often it had been entered.
        self._loop: tuple[int | None, int] | None = None
        self._calls = 0  # This counts the calls under way that may be steps.
        self._has_steps = False  # Whether a function or an environment has been seen to take a step.
        self._inline_reward: Any = None  # This is the latest reward of a script that has neither.
        self._layouts: dict[Site, tuple[list[int], list[int]]] = {}
        self._reward_names: dict[str, bool] = {}

    def between_steps(self) -> None:
        """Called before each step, when the script has learned all that it will from the last."""

    # Gymnasium

    def made(self, env: Any) -> None:
        self.envs = [*self.envs[-9:], env]

    def before_reset(self, env: Any) -> None:
        self.finish()

    def after_reset(self, env: Any, observation: Any) -> None:
        self._begin(env, observation)

    def before_step(self, env: Any) -> None:
        if self.episode is None or self.episode.world.env is not env:
            self._begin(env, self._states.get(id(env)))
        self.between_steps()

    def after_step(self, env: Any, action: Any, result: tuple[Any, ...], one_ending: bool) -> bool:
        observation, reward, terminated, truncated = result
        assert self.episode is not None
        self.episode.world.one_ending, self._has_steps = one_ending, True
        self._states[id(env)] = observation
        self._add(action, reward, observation, terminated, truncated)
        return truncated

    def _begin(self, env: Any, observation: Any) -> None:
        if id(env) not in self._worlds:
            self._worlds[id(env)] = RecordedWorld(
                env, ACTION_NAMES.get(type(env.unwrapped).__name__, ()), _has_limit(env)
            )
        self._states[id(env)] = observation
        places = [Place(frame.f_code.co_filename, frame.f_lineno) for frame in script_frames()]
        self.begin_episode(self._worlds[id(env)], plain(observation), tuple(places), places[0] if places else None)

    def _add(self, action: Any, reward: Any, state: Any, terminated: Any, truncated: Any) -> None:
        self.rewards, self.has_written = {}, False
        if self.is_recording:
            action, state = plain(action), plain(state)
            reward = float(reward if isinstance(reward, NUMBERS) else np.ravel(reward)[0])
        else:  # Most steps are only counted, and must cost the script little.
            action, reward, state = None, 0.0, None
        self.add_step(action, reward, state, bool(terminated), bool(truncated))

    # A world of its own

    def call(self, number: int, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Makes a call with a reward among its results. That counts as a step, unless it takes steps itself."""
        steps, site = self.steps, self.sites[number]
        self._calls += 1
        try:
            results = function(*arguments, **keywords)
        finally:
            self._calls -= 1
        if self.in_environment or not (isinstance(results, tuple | list) and len(results) == len(site.results)):
            return results
        # A reward with another name is known by Gym's order: the next state, a number, and then a flag.
        at = 1 if site.reward is None else site.reward
        if not isinstance(reward := results[at], NUMBERS) or (site.reward is None and not _is_flag(results[2])):
            return results
        if self.steps == steps and not self._worlds and _is_users(function):
            action = dict[Any, Any]([*enumerate(arguments), *keywords.items()]).get(site.action)
            self._has_steps = True
            self._add_own(self._own_world, action, reward, *self._outcome(site, results))
        # The function only passed on the results of a step that it took.
        elif self.steps == steps + 1 and self.step and not self.has_written:
            if self._worlds:
                self.rewards = {site.results[at]: float(reward)} if reward != self.step.reward else {}
            else:
                state, terminated, truncated = self._outcome(site, results)
                self.step.terminated, self.step.truncated = bool(terminated), bool(truncated)
                self.step.reward, self.step.next_state = float(reward), plain(state)
                self.state = self.step.next_state
        return results

    def _outcome(self, site: Site, results: Sequence[Any]) -> tuple[Any, Any, Any]:
        """The next state, `terminated` and `truncated`."""
        if site not in self._layouts:
            self._layouts[site] = _layout(site, results)
        parts, flags = self._layouts[site]
        state = results[parts[0]] if len(parts) == 1 else tuple(results[at] for at in parts) or None
        return state, bool(flags) and results[flags[0]], len(flags) > 1 and results[flags[1]]

    def rewarded(self, number: int, reward: Any) -> None:
        """Notes that the script has set a variable that is named as a reward."""
        if self.in_environment or not isinstance(reward, NUMBERS):
            return
        name, self.sets_rewards = self.sites[number].text, True
        if self._has_steps or self._calls:
            self.rewards = {**self.rewards, name: float(reward)}
        elif self._is_the_reward(name):
            self._inline_reward = reward

    def before_learning(self) -> None:
        """With no function that steps, each write to a table of values is a step, for the latest reward."""
        if not (self._has_steps or self.envs) and self._inline_reward is not None:
            self._add_own(self._inline_world, None, self._inline_reward, None, False, False)

    def _is_the_reward(self, name: str) -> bool:
        """Whether this variable is the reward. A bare `r` counts only if no variable has a longer name for a reward."""
        if name not in self._reward_names:
            named = [site.text for site in self.sites if REWARD.match(site.text.rpartition(".")[2])]
            self._reward_names[name] = name in named or not named
        return self._reward_names[name]

    def _add_own(
        self, world: RecordedWorld, action: Any, reward: Any, state: Any, terminated: Any, truncated: Any
    ) -> None:
        loop = self._loop_now()
        if loop != self._loop or self.episode is None or self.episode.world is not world:
            site = None if loop[0] is None else self.sites[loop[0]]
            self.begin_episode(world, None, loop[0], Place(site.file, site.line) if site else None)
        self.between_steps()
        self._add(action, reward, state, terminated, truncated)
        self._loop = None if terminated or truncated else loop

    def _loop_now(self) -> tuple[int | None, int]:
        """The innermost loop that the script is in, and how often it has been entered."""
        frame: FrameType | None = sys._getframe(3)
        while frame and frame.f_code.co_name != "run_script":
            if (place := (frame.f_code.co_filename, frame.f_lineno)) not in self._loops:
                loops = ((at, site) for at, site in enumerate(self.sites) if site.file == place[0])
                around = (at for at, site in loops if site.line < place[1] <= site.last_line)
                self._loops[place] = max(around, default=None)
            if (loop := self._loops[place]) is not None:
                return loop, self.entries[loop]
            frame = frame.f_back
        return None, 0

    def end(self) -> None:
        """Closes the recording at the script's end. A loop that was entered but took no step is an episode too."""
        self.finish()
        for origin, start in self.starts.items():
            if isinstance(origin, int):
                start.episodes = max(start.episodes, self.entries[origin])
        if self._has_steps:
            self.episodes = [episode for episode in self.episodes if episode.world.has_step]
            kept = {episode.start for episode in self.episodes}
            self.starts = {origin: start for origin, start in self.starts.items() if start in kept}


def _layout(site: Site, results: Sequence[Any]) -> tuple[list[int], list[int]]:
    """Which results make up the next state, and which are flags for an ending: by their names, or else their type."""
    reward = 1 if site.reward is None else site.reward
    others = [at for at in range(len(results)) if at != reward and not isinstance(results[at], dict)]
    named = [at for at in others if ENDING.search(site.results[at]) and plain(results[at]) in (0, 1)]
    flags = named or [at for at in others if _is_flag(results[at])][:1]
    return [at for at in others if at not in flags], flags


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _is_users(function: Callable[..., Any]) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and is_users_source(code.co_filename)


def _has_limit(env: Any) -> bool:
    while isinstance(env, gymnasium.Wrapper) and not isinstance(env, gymnasium.wrappers.TimeLimit):
        env = env.env
    return isinstance(env, gymnasium.wrappers.TimeLimit)
