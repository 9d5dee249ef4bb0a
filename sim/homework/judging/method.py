"""One way of learning that a recording shows, with the verdict on its updates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sim.homework.judging.diagnosis import Diagnosis
from sim.homework.judging.formulas import TITLES
from sim.homework.judging.update import Update
from sim.homework.judging.wording import number
from sim.homework.recording.declared import Declared
from sim.homework.recording.records import Place, RecordedEpisode, RecordedWorld
from sim.homework.recording.tables import RecordedTable

MONTE_CARLO, PLANNING, EVALUATION = "monte-carlo", "value-iteration", "policy-evaluation"
ALL_TITLES = TITLES | {MONTE_CARLO: "Monte Carlo", PLANNING: "Dynamic programming", EVALUATION: "Policy evaluation"}


class Method(NamedTuple):
    name: str  # Of its table or weights.
    place: Place | None  # Of its first update.
    diagnosis: Diagnosis
    choices: Sequence[Update] = ()  # Its steps in order, with the values that it chose each action from.
    table: RecordedTable | None = None  # If that has a row of action values for each of the world's own states.
    is_linear: bool = False
    worth: tuple[float, float] | None = None  # From the start: of its last greedy policy, and of the best.

    @property
    def world(self) -> RecordedWorld | None:
        return next((update.episode.world for update in self.choices[:1] if update.episode), None)

    @property
    def worth_words(self) -> str:
        if self.worth is None:
            return ""
        greedy, best = self.worth
        own = f"is worth {number(greedy, 3)} from the start" if math.isfinite(greedy) else "may never end an episode"
        return f"Its greedy policy {own}, and the best is worth {number(best, 3)}."

    @property
    def summary(self) -> str:
        found = self.diagnosis
        assert found.rule and found.gamma is not None
        title = ALL_TITLES[found.rule] + " with linear weights" * self.is_linear
        if found.alpha is None:
            return f"{title}, with γ = {number(found.gamma)}."
        alpha = f"α falling from {number(found.alpha)}" if found.alpha_decays else f"α = {number(found.alpha)}"
        return f"{title}, with {alpha} and γ = {number(found.gamma)}."


def declared_in(episodes: Sequence[RecordedEpisode]) -> Declared:
    """What the script's variables held when it began to learn."""
    return next((episode.declared for episode in episodes if episode.declared), Declared())
