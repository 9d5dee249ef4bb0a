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
    name: str  # The script calls its table or weights by this name.
    place: Place | None  # The first update was made on this line.
    diagnosis: Diagnosis
    # These are the steps in order, each with the values that its action was chosen from.
    choices: Sequence[Update] = ()
    # The table is given only if it has a row of action values for each of the world's own states.
    table: RecordedTable | None = None
    is_linear: bool = False
    # These are the start values of the last greedy policy and of the best policy.
    worth: tuple[float, float] | None = None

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
