"""Repeats a lesson from other seeds, out of sight, so that a scene can show the mean of many runs."""

from collections.abc import Callable, Sequence

import numpy as np

from agents.memory.history import History, smoothed
from agents.values.model import Array
from sim.app.jobs import Jobs
from sim.app.lessons.caption_values import Number, updating_value_map
from sim.app.lessons.lesson_file import LessonStep
from sim.app.lessons.loading import Lesson, change_learning, point
from sim.app.lessons.step_pacing import StepPacing
from sim.app.live_run import LiveRun
from sim.app.panel import MeanCurves, MeanDistances, Panel
from sim.experiments.seed_range import SEED_LIMIT, on_common_buckets
from sim.run.run import Run
from sim.run.step_curves import values_now

MOST_UNSMOOTHED = 64  # A curve of no more episodes than this is not smoothed.
READINGS = 20  # How often in one step of the lesson the distance from the exact values is read.


class Repeat:
    """One of a lesson's panels, from a seed that is `offset` above the lesson's own."""

    def __init__(self, lesson: Lesson, number: int, offset: int) -> None:
        world, choices = lesson.worlds[number - 1]
        self._steps, self._number, self._offset, self._taken = lesson.file.step, number, offset, 0
        self.panel = Panel(Run(world, self._reseeded(dict(choices))), Jobs(simulated=True))
        self._measures = self.panel.run.table is not None and any("exact" in step.show for step in self._steps)
        self._distances: dict[LiveRun, list[tuple[int, int, float]]] = {}

    def _reseeded(self, choices: dict[str, object]) -> dict[str, object]:
        seed = choices.get("seed")
        return choices | {"seed": (seed + self._offset) % SEED_LIMIT} if isinstance(seed, int) else choices

    def play_through(self, index: int) -> None:
        steps = [step for step in self._steps[self._taken : index + 1] if step.panel in (None, self._number)]
        for step in steps if self._taken else _from_last_reset(_without_early_moves(steps)):
            change_learning(self.panel, step.model_copy(update={"set": self._reseeded(step.set)}))
            point(self.panel, step)
            self.panel.run.charted = False
            if not self.distances:
                self._note_distance()
            for piece in _pieces(step, READINGS if self._measures else 1):
                StepPacing(self.panel, piece).catch_up(1.0)
                self._note_distance()
        self._taken = index + 1

    @property
    def distances(self) -> list[tuple[int, int, float]]:
        """The steps, episodes and distance at each reading of the agent now shown."""
        return self._distances.setdefault(self.panel.live_run, [])

    def _note_distance(self) -> None:
        run = self.panel.run
        if self._measures and (exact := self.panel.results.find_exact(self.panel.live_run)):
            self.distances.append((run.steps, run.episodes, values_now(run).distance(exact)))

    def read(self, number: Number) -> float | None:
        if number.finite_only:
            list(updating_value_map(self.panel))
        return number.read(self.panel)


def _without_early_moves(steps: list[LessonStep]) -> list[LessonStep]:
    """Another world starts every agent afresh, so only the settings of the steps before it still matter."""
    last = max((index for index, step in enumerate(steps) if step.world), default=0)
    still: dict[str, object] = {"steps": None, "episodes": None, "speed": None, "drive": []}
    return [*(step.model_copy(update=still) for step in steps[:last]), *steps[last:]]


def _from_last_reset(steps: list[LessonStep]) -> list[LessonStep]:
    """The steps that a new panel must play to catch up.

    It can start at the last reset, unless the world, the agent or the settings were changed before that.
    """
    last = max((index for index, step in enumerate(steps) if step.reset), default=None)
    if last is None or any(step.world or step.agent or step.set or step.edit for step in steps[: last + 1]):
        return steps
    pointing = [LessonStep(point=step.point) for step in steps[:last] if step.point is not None]  # A reset keeps this.
    return [*pointing, steps[last].model_copy(update={"reset": False}), *steps[last + 1 :]]


def _pieces(step: LessonStep, most: int) -> list[LessonStep]:
    """The step's moves, cut into nearly equal parts."""
    key, total = ("steps", step.steps) if step.steps else ("episodes", step.episodes)
    if not total:
        return [step] * step.moves
    count = min(most, total)
    return [step.model_copy(update={key: (total + each) // count}) for each in range(count)]


class ManySeeds:
    """The repeats of a whole lesson, of which the first has the lesson's own seed.

    A later scene carries on with the runs that an earlier one made.
    """

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._repeats: list[list[Repeat]] = [[] for _ in lesson.worlds]
        self._seeds = 0

    def play_through(self, index: int, cancelled: Callable[[], bool]) -> list[MeanCurves]:
        """Each panel's curves after that step, over as many seeds as it asks for."""
        self._seeds = self._lesson.file.step[index].seeds or 0
        for number, repeats in enumerate(self._repeats, 1):
            for offset in range(self._seeds):
                if cancelled():
                    return []
                if offset == len(repeats):
                    repeats.append(Repeat(self._lesson, number, offset))
                repeats[offset].play_through(index)
        return [_mean_curves(repeats[: self._seeds]) for repeats in self._repeats]

    def mean(self, place: int, number: Number) -> float | None:
        """A number's mean over the seeds.

        It is None if any seed lacks it, since the mean of the others would flatter the agent.
        """
        values = [repeat.read(number) for repeat in self._repeats[place][: self._seeds]]
        return None if None in values else float(np.mean(np.array(values)))


def _mean_curves(repeats: Sequence[Repeat]) -> MeanCurves:
    curves = [repeat.panel.run.curves for repeat in repeats]
    returns, lengths = (
        _mean_history([each.returns for each in curves]),
        _mean_history([each.lengths for each in curves]),
    )
    readings = np.array([repeat.distances for repeat in repeats]).reshape(len(repeats), -1, 3)
    steps, episodes, distances = readings.mean(axis=0).T
    by_episode = bool((readings[:, :, 1] == episodes).all() and (readings[:, :, 0] != steps).any())
    known = np.isfinite(distances)
    measured = MeanDistances(steps[known], episodes[known] if by_episode else None, distances[known])
    return MeanCurves(len(repeats), returns, lengths, measured)


def _mean_history(histories: Sequence[History]) -> tuple[Array, Array]:
    """The mean curve, as far as every seed has got.

    Smoothing would blur a short curve, so only a long one is smoothed.
    """
    curves = [history.curve() for history in histories]
    reached = min(int(ends[-1]) if len(ends) else 0 for ends, _ in curves)
    if not reached:
        return np.zeros(0), np.zeros(0)
    ends, means = on_common_buckets(curves, reached)
    mean = means.mean(axis=0)
    return ends, smoothed(mean) if len(mean) > MOST_UNSMOOTHED else mean
