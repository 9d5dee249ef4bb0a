"""What the loop notes of steps and episodes: counts, curves, the rates in force, and the last step."""

from typing import Any, NamedTuple

import numpy as np

from agents.algorithm import Step
from agents.jit.decorators import compiled
from agents.jit.records import record
from agents.memory.history import History, empty_history
from agents.rates import Rates
from agents.values.backups import BackupLog
from agents.values.model import Array
from agents.values.states import StateSpace
from sim.run.schedule import Schedule

RECENT_EPISODES = 4096
SOLVED_WINDOW = 100

# `restart_step` and `restart_backup` mark the latest change of task, and `decay_episodes` counts from α's last restart.
# `window_sum` adds up the returns of the latest `SOLVED_WINDOW` episodes.
PROGRESS = record(
    int64="steps episodes episode_steps solved_at decay_episodes restart_step restart_backup",
    float64="episode_return window_sum alpha epsilon",
)
LAST_STEP = record(int64="action move", float64="reward", bool="terminated truncated explored by_hand")
EPISODE = record(int64="steps", float64="return")


@compiled
class Log(NamedTuple):
    progress: Array
    last: Array
    last_states: Array  # S and S′, packed.
    recent: Array  # A ring of the latest episodes.
    returns: History  # Each episode's return,
    lengths: History  # and its count of steps.
    backups: BackupLog  # The agent writes to this log, and the loop only reads it.
    space: StateSpace

    def begin(self) -> Any:
        """Starts a call of the loop, and returns the counts."""
        self.backups.set_recording(False)
        return self.progress[0]

    def rates(self, schedule: Schedule) -> Rates:
        return Rates(self.progress[0]["alpha"], schedule.gamma, self.progress[0]["epsilon"])

    def count_step(self, reward: float) -> None:
        now = self.progress[0]
        now["steps"] += 1
        now["episode_steps"] += 1
        now["episode_return"] += reward

    def count_episode(self, schedule: Schedule) -> None:
        now = self.progress[0]
        episode = self.recent[now["episodes"] % RECENT_EPISODES]
        episode["steps"], episode["return"] = now["episode_steps"], now["episode_return"]
        self.returns.append(now["episode_return"])
        self.lengths.append(float(now["episode_steps"]))

        leaving = self.recent[(now["episodes"] - SOLVED_WINDOW) % RECENT_EPISODES]["return"]
        now["window_sum"] += now["episode_return"] - leaving
        now["episodes"] += 1
        solved = now["episodes"] >= SOLVED_WINDOW and now["window_sum"] >= SOLVED_WINDOW * schedule.solved_return
        if solved and now["solved_at"] == 0:
            now["solved_at"] = now["episodes"]

        now["episode_steps"], now["episode_return"] = 0, 0.0
        now["decay_episodes"] += 1
        now["alpha"] = schedule.alpha / (1 + schedule.alpha_per_episode * now["decay_episodes"])
        # Stopping at zero spares the processor the very slow numbers just above it.
        now["epsilon"] = now["epsilon"] * schedule.epsilon_fade if now["epsilon"] > 1e-300 else 0.0

    def note_step(self, step: Step, move: int, by_hand: bool, explored: bool) -> None:
        """Records a step, and has the backups that it leads to recorded too."""
        self.write_step(step, move)
        self.last[0]["by_hand"], self.last[0]["explored"] = by_hand, explored
        self.backups.set_recording(True)

    def note_divergence(self, step: Step, move: int) -> bool:
        """Records the step that diverged, and says whether it counts. It does not if δ was not even finite."""
        counts = not self.backups.counts[0]["not_a_number"]
        if counts:
            self.write_step(step, move)
        return counts

    def write_step(self, step: Step, move: int) -> None:
        last = self.last[0]
        self.space.pack(step.state.observation, self.last_states[0])
        self.space.pack(step.next_state.observation, self.last_states[1])
        last["action"], last["move"], last["reward"] = step.action, move, step.reward
        last["terminated"], last["truncated"] = step.terminated, step.ended and not step.terminated

    def restart_alpha(self, schedule: Schedule) -> None:
        now = self.progress[0]
        now["alpha"], now["decay_episodes"] = schedule.alpha, 0
        self.note_change()

    def note_change(self) -> None:
        """Marks a change of task. The verdict on convergence counts only the visits that come after it."""
        now = self.progress[0]
        now["restart_step"], now["restart_backup"] = now["steps"], self.backups.counts["experienced"][0]

    def restart_epsilon(self, schedule: Schedule) -> None:
        self.progress["epsilon"] = schedule.epsilon

    def memory(self) -> dict[str, Array]:
        arrays = {name: part for name, part in self._asdict().items() if isinstance(part, np.ndarray)}
        for name in ("returns", "lengths", "backups"):
            arrays |= {f"{name}.{part}": array for part, array in getattr(self, name).memory().items()}
        return arrays


def empty_log(backups: BackupLog, space: StateSpace, schedule: Schedule) -> Log:
    last_states = np.zeros((2, backups.states.shape[1]))
    records = np.zeros(1, PROGRESS), np.zeros(1, LAST_STEP), last_states, np.zeros(RECENT_EPISODES, EPISODE)
    log = Log(*records, empty_history(), empty_history(), backups, space)
    log.restart_alpha(schedule)
    log.restart_epsilon(schedule)
    return log
