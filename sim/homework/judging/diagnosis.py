"""What judging one part of a submission found: a mistake, a reason for doubt, or the rule that it follows."""

from typing import NamedTuple

from sim.homework.judging.wording import Mistake

TOO_FEW = "It made too few updates to judge."
SOME_ACTIONS = "It may look ahead to only some of the actions, and that cannot be checked."


class Diagnosis(NamedTuple):
    """The updates are right if there is neither a mistake nor a doubt."""

    mistake: Mistake | None = None
    doubt: str | None = None  # This says why the updates cannot be judged.
    rule: str | None = None
    alpha: float | None = None  # If α decays, this is its first value.
    gamma: float | None = None
    alpha_decays: bool = False
    notes: tuple[str, ...] = ()

    @property
    def fault(self) -> str | None:
        return self.mistake.fault if self.mistake else None

    @property
    def is_wrong(self) -> bool:
        return self.mistake is not None

    @property
    def is_right(self) -> bool:
        return not (self.mistake or self.doubt)
