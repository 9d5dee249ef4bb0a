"""A script in a panel: it is stepped and paused as an agent is, and says how it is getting on."""

import math
import time
from pathlib import Path

from sim.app.jobs import Jobs
from sim.app.live_run import FRAME_WAIT, LiveRun
from sim.errors import InputError
from sim.homework.watching.script_run import ScriptRun
from sim.homework.watching.script_thread import ScriptThread
from sim.run.run import UNLIMITED

SLOW = 2.0  # After so many seconds without a step, the window says where the script is.
STUCK = 30.0  # With no window to say so in, the script is stopped after so many. Importing PyTorch is slow.
# No more steps are asked for at once, so that an endless episode cannot hold up the simulated clock.
MOST_STEPS = 20_000
SCRIPTS_SHARE = 0.5  # The script gets this share of a frame's time for learning, and reading its steps gets the rest.


def start_script(path: Path, table_name: str | None, jobs: Jobs) -> "LiveScript":
    """Runs the script as far as its first step, which tells what its world is."""
    runner = ScriptThread(path, table_name)
    try:
        _wait_for(runner)
        if runner.ended and runner.steps and not runner.failure:
            raise InputError(f"{path} has a world of its own, and only Gymnasium's can be drawn. tdlab check judges it")
        if runner.ended:
            raise InputError(runner.failure or f"{path} ended without taking a step in a Gymnasium environment")
        if table_name and not any(f".{name}".endswith(f".{table_name}") for name, _ in runner.first_variables):
            raise InputError(f"{path} has no variable called {table_name} when it takes its first step")
        return LiveScript(ScriptRun(runner, jobs.start), jobs)
    except BaseException:
        runner.stop()
        raise


def _wait_for(runner: ScriptThread) -> None:
    while not runner.resting.wait(0.05):
        if time.monotonic() - runner.last_call > STUCK:
            runner.stop(f"{runner.place()}: it took no step for {STUCK:g} s, and was stopped")


class LiveScript(LiveRun):
    run: ScriptRun
    why_stopped = "The script has ended"
    can_be_explained = compiling = False

    def __init__(self, run: ScriptRun, jobs: Jobs) -> None:
        self.runner = run.script
        self._owed = False  # Whether steps have been asked for, and not yet taken in.
        super().__init__(run, jobs)
        self.first_mistake = lambda: run.fit.first_mistake()  # Each table that it learns has a fit of its own.

    def _start_compiling(self) -> None:
        """A script needs no compiling."""

    @property
    def ready(self) -> bool:
        return True

    @property
    def can_run(self) -> bool:
        return self._owed or not self.runner.ended

    @property
    def stepping(self) -> bool:
        return self._owed

    def advance(self, steps: int = UNLIMITED, episodes: int = UNLIMITED, seconds: float | None = None) -> None:
        if not self._owed:
            self._owed = True
            self.runner.allow(min(steps, MOST_STEPS), episodes, seconds and seconds * SCRIPTS_SHARE)
        self.wait(seconds or 0.0)

    def wait(self, seconds: float) -> None:
        if self._jobs.simulated:
            _wait_for(self.runner)
        if self._owed and self.runner.resting.wait(min(seconds, 0.1) + FRAME_WAIT):
            task = self.run.setup
            try:
                self.run.catch_up()
            except InputError as error:
                self.runner.stop(str(error))
            self.changes += self.run.setup is not task or self.runner.ended
            self._owed = False
        self._jobs.unfinished = True

    @property
    def failure(self) -> str | None:
        return self.runner.failure and self.runner.failure.replace(str(self.runner.path), self.runner.path.name)

    @property
    def status(self) -> str:
        """How the script is getting on, or else what is known of its learning."""
        runner = self.runner
        if self.failure:
            return f"Stopped. {self.failure}"
        if self._owed and (waited := time.monotonic() - runner.last_call) > SLOW:
            return f"It has taken no step for {math.floor(waited)} s, and is at {runner.place()}"
        words = ["The script has ended."] if runner.ended else []
        if self.run.overflowed:
            words.append("Its values have grown without limit, and are cut off here: tdlab check may say why.")
        elif self.run.has_table and runner.table:
            words += [f"Its table is {runner.table.name}.", self._rule_words()]
        return " ".join(words)

    def _rule_words(self) -> str:
        run, fit = self.run, self.run.fit
        alpha, gamma = (
            f"{value:.4g}" if name in fit.known else f"{value:.4g} (assumed)"
            for name, value in (("alpha", run.alpha), ("gamma", fit.gamma))
        )
        rule = f"{run.algorithm.title} with α = {alpha} and γ = {gamma}"
        if run.followed.changes_several and not fit.fitted:
            words = f"A step changes several values, as in Monte Carlo or traces. The equation is {rule}."
            return f"{words} This update does not follow it." if run.unexplained else words
        words = f"Its updates fit {rule}." if fit.fitted else f"The equation is {rule}, until its updates show more."
        if run.unexplained and len(fit.known) == 2:  # An update cannot be blamed for differing from a guess.
            return f"{words} This update does not follow that rule: tdlab check may say why."
        return words

    @property
    def why_no_values(self) -> str | None:
        if self.run.has_table:
            return None
        if self.runner.table:
            return f"The script sorts states into the rows of {self.runner.table.name} itself, so no map is drawn."
        return "No table of Q-values was found, as with a neural network. If it has one, name it with --table."
