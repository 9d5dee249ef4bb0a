"""Keeps a video from standing still: decides which repeated frames are left out."""

import bisect
import itertools

from sim.app.lessons.lesson_file import LessonStep

LONGEST_SECONDS = 5


class StillPictures:
    """Cuts a picture that stands still for too long.

    A lesson keeps its reading time, its questions and every `seconds` that its author wrote.
    """

    def __init__(self, fps: int, steps: dict[int, LessonStep]) -> None:
        """Takes the steps that are played, by their numbers in the lesson's file."""
        self._fps, self._numbers, self._steps = fps, list(steps), list(steps.values())
        self._ends = list(itertools.accumulate(step.duration for step in self._steps))
        self._shown = 0  # For how many frames the present picture has been.
        self._left_out = 0
        self._long_steps: dict[int, float] = {}

    def keeps(self, number: int, repeated: bool) -> bool:
        """Whether the frame with this number goes into the video.

        It is `repeated` if it looks just like the one before.
        """
        self._shown = self._shown + 1 if repeated else 1
        if (seconds := self._shown / self._fps) <= LONGEST_SECONDS:
            return True
        index = bisect.bisect(self._ends, number / self._fps)
        if index == len(self._steps) or not _holds(step := self._steps[index]):
            self._left_out += 1
            return False
        if step.seconds and seconds > step.model_copy(update={"seconds": None}).duration + LONGEST_SECONDS:
            self._long_steps[self._numbers[index]] = seconds
        return True

    def notes(self) -> list[str]:
        """What to tell the author about long stills, and about frames that were left out."""
        notes = [
            f"step {number} shows one picture for {seconds:.0f} s; give it a move, or fewer seconds"
            for number, seconds in self._long_steps.items()
        ]
        if self._left_out:
            notes.append(f"left out {self._left_out / self._fps:.1f} s in which the picture did not change")
        return notes


def _holds(step: LessonStep) -> bool:
    """Whether the step's time is for reading, for thinking or by request, and not just for seeing a move."""
    return step.seconds is not None or bool(step.say) or step.ask or not (step.moves or step.term)
