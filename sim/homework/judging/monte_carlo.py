"""Judges a table that learns when an episode ends, by the returns that its values move towards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis
from sim.homework.judging.entries import Entries
from sim.homework.judging.fitting import ENOUGH, Sample, fit_over_time
from sim.homework.judging.formulas import NO_LOOKAHEAD, TD_ERROR, WrittenFormula
from sim.homework.judging.method import MONTE_CARLO, Method, declared_in
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake, bare_update, number, step_words
from sim.homework.recording.records import RecordedEpisode, RecordedStep, Write

MOST_WRITES = 1500
USUAL_GAMMAS = (1.0, 0.99, 0.95, 0.9)

Returns = Callable[[Sequence[float], float], list[float]]  # It is given an episode's rewards and γ.


def returns(rewards: Sequence[float], gamma: float) -> list[float]:
    return _so_far(rewards[::-1], gamma)[::-1]


def _so_far(rewards: Sequence[float], gamma: float) -> list[float]:
    return list(accumulate(rewards, lambda total, reward: reward + gamma * total))


WRONG_RETURNS: dict[str, Returns] = {
    "Each step is credited with the rewards up to it, and not with those that follow.": _so_far,
    "Each step is credited with its own reward alone.": lambda rewards, _: list(rewards),
    "Each step is credited with the whole episode's return.": lambda r, gamma: returns(r, gamma)[:1] * len(r),
    "Rewards are discounted from the episode's start, and not from the step.": lambda rewards, gamma: [
        gamma**t * each for t, each in enumerate(returns(rewards, gamma))
    ],
}
# Each of these takes the times at which an entry was visited, and gives those that its writes are for, in order.
VISITS: dict[str, Callable[[list[int]], list[int]]] = {
    "first": lambda visits: visits[:1],
    "every": lambda visits: visits[::-1],
    "every, forwards": lambda visits: visits,
    "last": lambda visits: visits[-1:],
}
LAST_VISIT = "Where a state comes up twice in an episode it learns from the last visit. First-visit takes the first."


class Credit(NamedTuple):
    """What one episode wrote to one entry."""

    episode: RecordedEpisode
    visits: list[int]
    writes: list[Write]


def learns_at_the_end(entries: Entries) -> bool:
    within = [writes for episode, step, writes in entries.steps() if step is not episode.steps[-1]]
    return len(within) >= ENOUGH and not any(within)


def judge_monte_carlo(entries: Entries) -> Method:
    place = next(iter(entries.writes.values()))[0].place
    matchings = _by_key(entries, entries.table.has_rows), _by_key(entries, by_action=False), _by_order(entries)
    credits = next(filter(_shows_returns, matchings), None)
    if credits is None:
        doubt = "It learns when an episode ends, as Monte Carlo does, but its entries could not be matched to steps."
        return Method(entries.table.name, place, Diagnosis(doubt=doubt))
    return Method(entries.table.name, place, _diagnose(entries, credits), list(_choices(entries)))


def _shows_returns(credits: list[Credit]) -> bool:
    """Whether enough writes are for steps before the last. The last step's return is its own reward, which says nothing
    of how rewards are added.
    """
    return sum(credit.visits[0] < len(credit.episode.steps) - 1 for credit in credits) >= ENOUGH


def _diagnose(entries: Entries, credits: list[Credit]) -> Diagnosis:
    declared = [gamma for gamma in declared_in(entries.episodes).gammas if gamma]
    gammas = list(dict.fromkeys([*declared, *USUAL_GAMMAS]))
    meant = {visits: _updates(entries, credits, visits, returns, gammas[0]) for visits in VISITS}
    if not any(sum(bool(update.change) for update in updates) >= ENOUGH for updates in meant.values()):
        unmatched = "It learns when an episode ends, but not once from each state or from each visit."
        return Diagnosis(doubt=TOO_FEW if any(meant.values()) else unmatched)
    for (sentence, credited), gamma, visits in product({"": returns, **WRONG_RETURNS}.items(), gammas, VISITS):
        updates = _updates(entries, credits, visits, credited, gamma)
        if (alpha := _step_size(updates)) is None:
            continue
        found = Diagnosis(None, None, MONTE_CARLO, alpha or None, gamma, notes=(LAST_VISIT,) * (visits == "last"))
        fault = "wrong-return"
        if not sentence and gamma == 1 and declared and 1 not in declared:
            sentence, fault = "The return lacks γ.", "no-discount"
        for update, due in zip(updates, meant[visits], strict=True) if sentence else ():
            if abs(update.reward - due.reward) > update.rounding:
                words = f"the return is {number(due.reward)}, but the value moved towards {number(update.reward)}."
                return found._replace(
                    mistake=Mistake(update, fault, f"{step_words(update)}: {words} {sentence}", update.place)
                )
        return found
    return Diagnosis(doubt="It learns when an episode ends, but its values are no average of the returns.")


def _step_size(updates: list[Update]) -> float | None:
    """The constant or first α. It is 0 if each value is a running mean, and None if the updates do not move towards
    these returns at all.
    """
    moving = [update for update in updates if abs(update.reward - update.before) > 1000 * update.rounding]
    if len(moving) < ENOUGH or any(abs(u.change) > abs(u.reward - u.before) + u.rounding for u in updates):
        return None
    counts = [(update.reward - update.before) / update.change for update in moving if update.change]
    if len(counts) < len(moving) or min(counts) < 0.999 or max(counts) < 1.001:
        return None
    are_whole = all(abs(count - round(count)) < 1e-4 * count for count in counts)
    if are_whole and len(set(map(round, counts))) > 2:
        return 0.0
    fit = fit_over_time(WrittenFormula(TD_ERROR, NO_LOOKAHEAD), Sample(updates), [0.0])
    return float(f"{1 / counts[0]:.4g}") if fit else None


def _updates(entries: Entries, credits: list[Credit], visits: str, credited: Returns, gamma: float) -> list[Update]:
    """Updates whose reward is the return. There are none unless each write can be paired with a visit."""
    updates, by_episode = [], dict[RecordedEpisode, list[float]]()
    for episode, times, writes in credits:
        if len(chosen := VISITS[visits](times)) != len(writes):
            return []
        if episode not in by_episode:
            by_episode[episode] = credited([step.reward for step in episode.steps], gamma)
        for time, write in zip(chosen, writes, strict=True):
            update = bare_update(episode.steps[time], episode.world)._replace(reward=by_episode[episode][time])
            updates.append(update._replace(values=[entries.before(write)], after=write.after, place=write.place))
    return sorted(updates, key=lambda update: update.step)


def _by_key(entries: Entries, by_action: bool) -> list[Credit]:
    """Matches writes to visits by their keys. It gives nothing if an episode writes an entry that it never met."""
    table, credits = entries.table, list[Credit]()

    def key_of(step: RecordedStep) -> Hashable:
        if by_action:
            return None if (state := table.state_of(step.state)) is None else (*state, step.action)
        return step.state if isinstance(step.state, tuple) and table.has_rows else (step.state,)

    for episode in _telling(entries):
        visits, writes = defaultdict(list), defaultdict(list)
        for time, step in enumerate(episode.steps):
            visits[key_of(step)].append(time)
        for write in entries.writes[episode.steps[-1]]:
            writes[(*write.state, write.column)].append(write)
        if episode.steps[0].state is None:  # A world of the script's own does not tell where it starts.
            unvisited = Counter(key for key in writes if key not in visits)
            if len(unvisited) != 1:
                continue
            visits[next(iter(unvisited))] = [0]
        if not writes.keys() <= visits.keys():
            return []
        credits += [Credit(episode, visits[key], each) for key, each in writes.items()]
        if len(credits) > MOST_WRITES:
            break
    return credits


def _by_order(entries: Entries) -> list[Credit]:
    """Matches writes to steps by their order, for a table whose keys are not the world's states. That needs one write
    for each step, and actions that show whether the writes run forwards or backwards.
    """
    episodes = [(each, entries.writes[each.steps[-1]]) for each in _telling(entries)][:MOST_WRITES]
    if not entries.table.has_rows or any(len(writes) != len(each.steps) for each, writes in episodes):
        return []
    orders = [
        [Credit(each, [time], [write]) for each, writes in episodes for time, write in enumerate(writes[::way])]
        for way in (1, -1)
    ]
    pairs = [{(c.episode.steps[c.visits[0]].action, c.writes[0].column) for c in order} for order in orders]
    fitting = [order for order, seen in zip(orders, pairs, strict=True) if len(dict(seen)) == len(seen)]
    return fitting[0][:MOST_WRITES] if len(fitting) == 1 else []


def _telling(entries: Entries) -> list[RecordedEpisode]:
    """The episodes that were recorded whole and paid something, so that their returns can be checked."""
    return [each for each in entries.episodes if each.begins and each.ends and any(step.reward for step in each.steps)]


def _choices(entries: Entries) -> Iterator[Update]:
    for episode, step, writes in entries.steps() if entries.table.has_rows else ():
        for write in writes:
            if write.column in (row := entries.filled(write.row)):
                seen = step.number, write.state, list(row).index(write.column), 0.0, list(row.values()), [0.0], 0.0
                yield Update(*seen, False, False, episode=episode)
