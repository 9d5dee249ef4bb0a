"""Explains the steps of a user's own agent. Its code may do anything, so they are watched as they really happen."""

from sim.inside.explanation import Explanation
from sim.inside.watched_step import WatchedStep
from sim.run.last_step import LastStep
from sim.run.loop import Budget
from sim.run.run import UNLIMITED, Run


class UsersSteps:
    """Watches the last step of each call of the run's loop, until it is closed."""

    def __init__(self, run: Run) -> None:
        self.run, run.in_place_of_loop = run, self._interact
        self._latest: tuple[int, WatchedStep] | None = None

    def close(self) -> None:
        self.run.in_place_of_loop = None

    def explanation(self, last: LastStep) -> Explanation | None:
        """The explanation of the run's latest step, or None if that step was not watched."""
        if self._latest and self._latest[0] == self.run.steps:
            return self._latest[1].explanation(self.run.steps, last)
        return None

    def _interact(self, budget: Budget) -> None:
        """Takes the place of the run's loop.

        Where a count of episodes is asked for, any step may prove to be the last, so each is watched.
        """
        run = self.run
        last_step, last_episode = run.steps + budget.steps, run.episodes + budget.episodes
        if budget.steps > 1 and budget.episodes > UNLIMITED // 2:
            run.kernels.interact(budget._replace(steps=budget.steps - 1))
        while run.steps < last_step and run.episodes < last_episode and not self._has_stopped():
            watched = WatchedStep(run)
            watched.take(budget._replace(steps=1))
            self._latest = run.steps, watched

    def _has_stopped(self) -> bool:
        return self.run.diverged or any(handler.failed for handler in self.run.handlers)
