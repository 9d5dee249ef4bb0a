"""Collects a learner's updates as it plays, and sees first whether they are of a kind that can be judged."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from sim.checking.declared import Declared
from sim.checking.diagnosis import Diagnosis, diagnose
from sim.checking.fitting import ENOUGH
from sim.checking.formulas import best_actions
from sim.checking.update import Update
from sim.checking.wording import Mistake, mistake, place

Rows = Mapping[Hashable, Sequence[float]]
Cell = tuple[Hashable, int]


@dataclass
class Seen:
    update: Update
    next_state: Hashable
    first_state: Hashable  # Of its episode.
    episode: int
    others: list[Cell] = field(default_factory=list)  # What changed, apart from Q(s, a).


def changed_cells(before: Rows, after: Rows) -> list[Cell]:
    """A value that has only now appeared in a dict, and was NaN before, has not changed."""
    rows = ((state, row, after[state]) for state, row in before.items() if row != after.get(state, row))
    return [(s, a) for s, old, new in rows for a in range(len(old)) if abs(old[a] - new[a]) > 0]


class Observations:
    def __init__(self) -> None:
        self.steps: list[Seen] = []
        self.changes = 0  # Steps after which anything had changed.

    def add(self, seen: Seen, before: Rows, after: Rows) -> None:
        update = seen.update
        # Clearing a terminal row is one right way not to look past the end.
        cleared = update.terminated and not any(after[seen.next_state])
        seen.others = [
            (state, action)
            for state, action in changed_cells(before, after)
            if (state, action) != (update.state, update.action) and not (cleared and state == seen.next_state)
        ]
        self.steps.append(seen)
        self.changes += _learned(seen)

    def training(self) -> list[Seen]:
        """Leaves out episodes in which nothing changed, such as those that evaluate the policy."""
        episodes = {seen.episode for seen in self.steps if _learned(seen)}
        return [seen for seen in self.steps if seen.episode in episodes]

    def diagnose(self, rule: str | None, declared: Declared, ends_are_zero: bool = False) -> Diagnosis:
        steps = self.training()
        if any(seen.others for seen in steps):
            wrong = _misplaced(steps)
            return Diagnosis(wrong, None if wrong else _other_method(steps))
        return diagnose([seen.update for seen in steps], rule, declared, ends_are_zero)

    def no_learning(self, declared: Declared) -> Diagnosis:
        """For a learner that was watched to its end, and never changed a value."""
        alpha = next((alpha for alpha in declared.alphas if alpha), None)
        due = [seen.update for seen in self.steps if seen.update.terminated or len(set(seen.update.next_values)) == 1]
        for update in due:
            gamma = update.gamma or next(iter(declared.gammas), 1.0)
            error = update.reward + (0 if update.terminated else gamma * update.next_values[0]) - update.before
            if abs(error) > 0 and len(self.steps) >= 2 * ENOUGH:
                sentence = "No value ever changes."
                if size := update.alpha or alpha:
                    return Diagnosis(mistake(update, update.before + size * error, "no-learning", sentence))
                message = f"{place(update)}: Q should move towards its target, but did not change. {sentence}"
                return Diagnosis(Mistake(update, "no-learning", message))
        return Diagnosis(doubt="It took too few steps to judge.")

    def habits(self, exploration_decays: bool) -> list[str]:
        """Notes on how it chooses its actions. Each may be meant."""
        updates = [seen.update for seen in self.training() if len(seen.update.values) > 1]
        tied = [update.action == 0 for update in updates if len(best_actions(update.values)) == len(update.values)]
        greedy = [update.action in best for update in updates if len(best := best_actions(update.values)) == 1]
        if len(greedy) < 100:
            return []
        chance, share = 1 / len(updates[0].values), sum(greedy) / len(greedy)
        notes = []
        if len(tied) >= 20 and share > chance + 0.3 and sum(tied) / len(tied) > (share + chance) / 2 + 0.1:
            notes.append("Ties always go to the first action, which can make it slow to find a reward.")
        if (exploring := min(1, (1 - share) / (1 - chance))) > 0.7 and not exploration_decays:
            notes.append(
                f"It explored about {exploring:.0%} of the time. Is the comparison with ε the right way round?"
            )
        return notes


def _learned(seen: Seen) -> bool:
    return bool(seen.others) or abs(seen.update.change) > 0


def _misplaced(steps: list[Seen]) -> Mistake | None:
    """The mistake of a learner that always updates one value, for the right action but in the wrong state."""
    elsewhere = [seen for seen in steps if seen.others]
    if len(elsewhere) < ENOUGH or any(abs(seen.update.change) > 0 for seen in elsewhere):
        return None
    for fault, state_of, sentence in (
        ("stale-state", lambda seen: seen.first_state, "The state is never moved on to the next state."),
        ("unknown", lambda seen: seen.next_state, "The state is moved on before the update, and not after it."),
    ):
        if all(seen.others == [(state_of(seen), seen.update.action)] for seen in elsewhere):
            update, state = elsewhere[0].update, state_of(elsewhere[0])
            message = f"{place(update)}: Q should change in state {update.state}, but changed in state {state}."
            return Mistake(update, fault, f"{message} {sentence}")
    return None


def _other_method(steps: list[Seen]) -> str:
    within = [seen for seen in steps if not seen.update.ended and _learned(seen)]
    if len(within) < len(steps) / 10:
        what = "It learns only now and then, as Monte Carlo does at the end of an episode"
    elif sum(abs(seen.update.change) > 0 for seen in within) < len(within) / 2:
        what = "It updates other values than that of the step just taken, as n-step methods do"
    else:
        what = "One step changes several values, as with traces, planning, replay or features"
    return f"{what}. Only one-step updates of a table can be checked."
