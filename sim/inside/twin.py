"""Explains a step that has been taken already, by taking it again in a copy of its run."""

from collections.abc import Callable

from sim.inside.explanation import Explanation
from sim.inside.gathering import Gathering
from sim.inside.watched_step import WatchedStep
from sim.run.last_step import LastStep
from sim.run.loop import Budget
from sim.run.run import Run
from sim.run.timeline import Past, Replay

LEAD_IN = 24  # Steps in which a network's batch may have been drawn. Double Q can leave one estimate alone for several.
NOT_KEPT = "What came before this step was not kept. The next step will be shown."
NOT_REPEATED = "This step came out differently when it was taken again: its world or its agent does not repeat itself."


class Twin:
    """A copy of a run. It shares nothing that changes with the run that it copies, so it can work on another thread."""

    def __init__(self, run: Run) -> None:
        run.charted = False
        self._run, self._replay, self._gathering = run, Replay(run), Gathering(run)

    def explain(self, past: Past, last: LastStep, compiled: bool, pause: Callable[[], None]) -> Explanation:
        """Takes the step again, and watches it.

        Unless `compiled`, the steps that lead to it do not wait for their machine code.
        """
        self._run.waits_for_compiler = compiled
        run, replay, learning = self._run, self._replay, self._run.agent.main.learning
        if past.checkpoint.step >= past.step:
            return Explanation(past.step, last, learning, missing=NOT_KEPT)
        lead_in = LEAD_IN if self._gathering.needed else 0
        if not replay.follow(past) or run.steps < past.step - 1 - lead_in:
            replay.advance_to(past.step - 1 - lead_in, pause)
            self._gathering = Gathering(run)
        while run.steps < past.step - 1 and not run.diverged:
            replay.advance_to(run.steps + 1, pause)
            self._gathering.note_step()

        watched: list[WatchedStep] = []

        def watch(budget: Budget) -> None:
            """The watch is set only now, since a change of settings just before the step builds another algorithm."""
            shown = last.backups.index(last.backup) if last.backup else 0
            watched.append(WatchedStep(run, shown, self._gathering, pause))
            watched[0].take(budget, may_stop=not run.custom)
            if not watched[0].finished:
                raise _Unfinished

        run.in_place_of_loop = watch
        try:
            replay.advance_to(past.step, pause)
            self._gathering.note_step()
        except _Unfinished:
            replay.forget()
        finally:
            run.in_place_of_loop = None
        pause()
        if not watched or not _begins_alike(watched[0].recorded(), last):
            replay.forget()
            return Explanation(past.step, last, learning, missing=NOT_REPEATED)
        return watched[0].explanation(past.step, last)


class _Unfinished(Exception):
    """The twin was left in the middle of its step."""


def _begins_alike(again: LastStep, last: LastStep) -> bool:
    """Whether a step that was taken again, perhaps in part, matches the real one.

    They are compared as text, in which NaN equals itself.
    """
    begun = last._replace(backups=last.backups[: len(again.backups)], backups_made=again.backups_made)
    return repr(again) == repr(begun)
