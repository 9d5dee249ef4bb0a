"""Judges how a learner chooses its actions while it trains. A mistake needs evidence that no design would give."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis
from sim.homework.judging.formulas import best_actions
from sim.homework.judging.lines import only_place_of, places_of
from sim.homework.judging.method import MONTE_CARLO, Method
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, number
from sim.homework.running.source import Sources

ENOUGH_CHOICES = 150  # Fewer choices than this say too little about how a learner explores.
CLEAR = 0.35  # Chance alone would not put the share of random moves this far from ε.
MOSTLY = 0.7  # A learner that still moves at random this often, late in its run, needs a reason.
# These patterns are looked for in the submission's source.
BY_CHANCES = r"softmax|boltzmann|temperature|\btau\b|\bucb|choice\(.*\bp=|choices\("
BY_MASKS = r"action_mask|legal|valid|allowed|available|possible"
RANDOM_TEST = r"(rand|uniform).*[<>]|[<>].*(rand|uniform)"
CHOOSING = RANDOM_TEST + r"|exp\("
RANDOM_ACTION = r"randint|randrange|integers\("
ARGMIN = r"argmin|\bmin\(.*key=|index\(min\(|== *(np\.a?)?min\(|==.*\.min\("


class Choice(NamedTuple):
    update: Update
    best: list[int]
    epsilons: Mapping[str, float]  # These are the script's variables for ε, as they were last read.

    @property
    def visibility(self) -> float:
        """The chance that a random move would be seen not to be greedy."""
        return 1 - len(self.best) / len(self.update.values)

    @property
    def explored(self) -> bool:
        return self.update.action not in self.best


def judge_behaviour(method: Method, sources: Sources) -> Diagnosis:
    # A table that fits no rule may not hold action values, so its greedy actions are unknown.
    if method.diagnosis.rule is None and method.diagnosis.doubt != TOO_FEW:
        return Diagnosis()
    every = list(_choices(method.choices))
    choices = [choice for choice in every if choice.visibility]
    by_epsilon = not places_of(sources, BY_CHANCES)  # Softmax, UCB and the like explore without an ε.
    shows_epsilon = by_epsilon and len(choices) >= ENOUGH_CHOICES
    if shows_epsilon and (wrong := _reversed(choices, sources) or _grows(choices, every[0].epsilons, sources)):
        return Diagnosis(wrong)
    if method.diagnosis.rule == MONTE_CARLO:  # Monte Carlo may follow a given policy, or use exploring starts.
        return Diagnosis()
    if wrong := _takes_the_worst(choices, sources) or _reads_another_row(choices, sources):
        return Diagnosis(wrong)
    if by_epsilon and not places_of(sources, BY_MASKS) and (wrong := _leaves_one_out(every, sources)):
        return Diagnosis(wrong)
    if len(every) >= ENOUGH_CHOICES and not any(choice.explored for choice in every):
        return _never_explores(every, method.worth)
    if len(choices) >= ENOUGH_CHOICES and not by_epsilon and _excess(choices) > 1.1:
        return Diagnosis(doubt="It takes its best action less often than chance would. Is a sign the wrong way round?")
    if shows_epsilon and (late := _late_rate(choices)) > MOSTLY:
        return _mostly_random(choices, late, sources)
    tied = [choice.update.action == 0 for choice in every if not choice.visibility]
    if len(tied) >= 20 and len(choices) >= ENOUGH_CHOICES and _rate(choices) < 0.5 and sum(tied) / len(tied) > 0.7:
        return Diagnosis(notes=("Ties always go to the first action, which can make it slow to find a reward.",))
    return Diagnosis()


def _choices(updates: Sequence[Update]) -> Iterator[Choice]:
    epsilons: Mapping[str, float] = {}
    for before, update in zip([None, *updates], updates, strict=False):
        epsilons = update.episode.declared.epsilons if update.episode and update.episode.declared else epsilons
        # SARSA chooses before it updates, so a move that stays in its state was chosen from other values than these.
        if len(update.values) > 1 and not (before and before.change and before.state == update.state):
            yield Choice(update, best_actions(update.values), epsilons)


def _rate(choices: Sequence[Choice]) -> float:
    """The share of moves that were random, counting those that chanced to be greedy."""
    return min(_excess(choices), 1.0)


def _late_rate(choices: Sequence[Choice]) -> float:
    """The share of random moves in the last quarter of the run."""
    return _rate(choices[-len(choices) // 4 :])


def _excess(choices: Sequence[Choice]) -> float:
    """How many moves were not greedy, over how many would be if all were random."""
    return sum(choice.explored for choice in choices) / sum(choice.visibility for choice in choices)


def _follows(choices: Sequence[Choice], name: str, reverse: bool = False) -> bool:
    """Whether the moves were random as often as this variable says, in each quarter of the run."""
    for quarter in range(4):
        part = choices[quarter * len(choices) // 4 : (quarter + 1) * len(choices) // 4]
        chances = [min(max(choice.epsilons.get(name, 0.0), 0.0), 1.0) for choice in part]
        expected = sum(choice.visibility * (1 - p if reverse else p) for choice, p in zip(part, chances, strict=True))
        if abs(sum(choice.explored for choice in part) - expected) > 0.06 * len(part) + 1.5 * math.sqrt(len(part)):
            return False
    return True


def _reversed(choices: Sequence[Choice], sources: Sources) -> Mistake | None:
    late, epsilons = _late_rate(choices), choices[-1].epsilons
    if any(_follows(choices, name) for name in epsilons):
        return None
    for name, value in epsilons.items():
        falls = value < choices[0].epsilons.get(name, 0) - 0.1
        if (falls or value >= 0.01) and late > value + CLEAR and _follows(choices, name, reverse=True):
            words = f"When {name} was {number(value, 2)}, about {late:.0%} of its moves were random."
            sentence = "The comparison with ε is the wrong way round."
            return Mistake(None, "exploration-reversed", f"{words} {sentence}", only_place_of(sources, RANDOM_TEST))
    return None


def _grows(choices: Sequence[Choice], at_first: Mapping[str, float], sources: Sources) -> Mistake | None:
    late = _late_rate(choices)
    for name, last in choices[-1].epsilons.items():
        first = at_first.get(name, last)
        if last > first + 0.2 and late > MOSTLY and _follows(choices, name):
            words = f"{name} rose from {number(first, 2)} to {number(last, 2)}, and {late:.0%} of its last moves"
            bare = name.rpartition(".")[2]
            place = only_place_of(sources, rf"\b{bare} ([-+*/]=|=.*\b{bare}\b)")
            return Mistake(None, "exploration-grows", f"{words} were random. ε should fall, or stay small.", place)
    return None


def _takes_the_worst(choices: Sequence[Choice], sources: Sources) -> Mistake | None:
    worst = sum(choice.update.before == min(choice.update.values) for choice in choices)
    by_chance = sum(
        choice.update.values.count(min(choice.update.values)) / len(choice.update.values) for choice in choices
    )
    if (
        len(choices) >= ENOUGH_CHOICES
        and worst - by_chance > (len(choices) - by_chance) / 3
        and places_of(sources, ARGMIN)
    ):
        words = f"{worst / len(choices):.0%} of its moves took the action with the lowest value."
        return Mistake(None, "argmin", f"{words} A greedy move takes the highest.", only_place_of(sources, ARGMIN))
    return None


def _reads_another_row(choices: Sequence[Choice], sources: Sources) -> Mistake | None:
    """Finds a learner that acts on an earlier state's row. Only moves for which the two rows disagree can show it."""
    rivals: dict[str, list[tuple[Choice, list[int]]]] = {"the episode's first state": [], "the state before": []}
    first: Update | None = None
    previous: Update | None = None
    for choice in choices:
        update = choice.update
        if previous is None or previous.episode is not update.episode:
            first = previous = None
        for found, earlier in zip(rivals.values(), (first, previous), strict=True):
            if earlier and earlier.state != update.state and len(earlier.values) == len(update.values):
                best = best_actions(
                    [*earlier.values[: earlier.action], earlier.after, *earlier.values[earlier.action + 1 :]]
                )
                if set(best).isdisjoint(choice.best):
                    found.append((choice, best))
        first, previous = update if first is None or first.state == update.state else first, update
    for words, found in rivals.items():
        theirs, own = sum(c.update.action in best for c, best in found), sum(not c.explored for c, _ in found)
        if len(found) >= ENOUGH_CHOICES and theirs > 0.6 * len(found) and theirs > 4 * own:
            counts = f"In {theirs:,} of {len(found):,} moves where the two differ, it took the best action of {words}"
            place = only_place_of(sources, "argmax")
            return Mistake(None, "wrong-row", f"{counts}, and not of the state that it was in.", place)
    return None


def _leaves_one_out(choices: Sequence[Choice], sources: Sources) -> Mistake | None:
    """Finds an action that exploring never takes. Where all actions tie, argmax gives the first, so any other action
    counts as exploring.
    """
    count = len(choices[0].update.values) if choices else 0
    if any(len(choice.update.values) != count for choice in choices):
        return None
    explored = [each for each in choices if each.explored or (not each.visibility and each.update.action)]
    taken = Counter(choice.update.action for choice in explored)
    for action in range(count):
        open_to_it = sum(action not in choice.best or (action > 0 and not choice.visibility) for choice in explored)
        if count > 2 and len(taken) > 1 and not taken[action] and open_to_it >= max(20 * count, 60):
            episode = choices[0].update.episode
            names = episode.world.action_names if episode else ()
            name = f"{action} ({names[action]})" if len(names) == count else action
            words = f"None of {open_to_it:,} exploring moves was action {name}. Is the upper end of the draw one short?"
            return Mistake(None, "action-left-out", words, only_place_of(sources, RANDOM_ACTION))
    return None


def _never_explores(choices: Sequence[Choice], worth: tuple[float, float] | None) -> Diagnosis:
    words = f"It never explored: all {len(choices):,} moves that were recorded were greedy"
    if len({choice.update.action for choice in choices}) == 1 and not any(each.update.change for each in choices):
        action = choices[0].update.action_name or choices[0].update.action
        return Diagnosis(Mistake(None, "no-exploration", f"{words}. Each was action {action}, so it learned nothing."))
    if worth and 0 < worth[0] < worth[1] / 2:
        return Diagnosis(Mistake(None, "no-exploration", f"{words}, and it stayed with the first way that it found."))
    if all(not choice.visibility for choice in choices):
        return Diagnosis()
    return Diagnosis(notes=("It never takes a random move, and leaves exploring to its first values.",))


def _mostly_random(choices: Sequence[Choice], late: float, sources: Sources) -> Diagnosis:
    words = f"About {late:.0%} of its last moves were random."
    epsilons = choices[-1].epsilons
    name = next((name for name in epsilons if _follows(choices, name)), None)
    if name and epsilons[name] != choices[0].epsilons.get(name):
        return Diagnosis()
    if name and places_of(sources, "decay"):
        return Diagnosis(doubt=f"{words} It has a decay for {name}, but {name} never changed.")
    if name or not places_of(sources, CHOOSING):  # Q-learning may well learn from moves that are all random.
        return Diagnosis(notes=(words,))
    return Diagnosis(doubt=f"{words} Does it explore the right way round?")
