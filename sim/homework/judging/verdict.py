"""Finds every method in a recording, and weighs them into one verdict."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis
from sim.homework.judging.entries import Entries, entries_by_table
from sim.homework.judging.fitting import ENOUGH
from sim.homework.judging.formulas import TITLES
from sim.homework.judging.linear import judge_linear
from sim.homework.judging.method import ALL_TITLES, Method
from sim.homework.judging.monte_carlo import judge_monte_carlo, learns_at_the_end
from sim.homework.judging.one_step import judge_one_step
from sim.homework.judging.wording import Mistake
from sim.homework.recording.declared import is_named_as_values, is_named_otherwise
from sim.homework.recording.recorder import Recorder
from sim.homework.recording.records import RecordedEpisode
from sim.homework.recording.tables import RecordedTable

MOST_TABLES = 200
MOST_SUMMARIES = 4
LIKE_WEIGHTS = re.compile(r"^w\d?$|^w_|_w$|weight|theta|θ|param", re.IGNORECASE)


class Judgement(NamedTuple):
    found: Diagnosis  # Its rule, α and γ are those of the first wrong method, or else of the first.
    summary: str = ""  # This says which updates are right, and what their policies are worth.


def methods_in(recorder: Recorder, rule: str | None, name: str | None = None, probed: bool = False) -> list[Method]:
    """Judges each table that is named as values, and any other that learns in episodes in which those do not."""
    tables = [each for each in entries_by_table(recorder.episodes).values() if _may_learn(each, name)]
    tables = tables[:: len(tables) // MOST_TABLES + 1]
    methods, explained, unknown = list[Method](), set[RecordedEpisode](), list[tuple[Entries, Method]]()
    is_alone = len({entries.table.name for entries in tables}) == 1 and tables[0].table.has_rows
    for entries in sorted(tables, key=lambda entries: not _is_named_as_values(entries.table)):
        named = bool(name) or _is_named_as_values(entries.table)
        if named or not explained.issuperset(entries.episodes):
            method = judge_monte_carlo(entries) if learns_at_the_end(entries) else judge_one_step(entries, rule, probed)
            # A tally of rewards fits a rule too, but with γ = 0, so a table with another name needs a γ above 0.
            if named or method.diagnosis.gamma or (is_alone and method.diagnosis.gamma is None):
                methods.append(method)
                explained.update(entries.episodes)
            elif _holds_fractions(entries):
                unknown.append((entries, method))
    for array, episodes in _arrays(recorder.episodes).items() if name is None else ():
        is_weights = LIKE_WEIGHTS.search(array.rpartition(".")[2]) and not explained.issuperset(episodes)
        if is_weights or is_named_as_values(array):
            methods.append(judge_linear(array, episodes, rule))
            explained.update(episodes)
    for entries, method in unknown:  # Such a table may not hold values at all, so it gives a doubt and never a mistake.
        if not explained.issuperset(entries.episodes):
            found = method.diagnosis
            doubt = f"{method.name} may be its table, but fits no rule. If it is, name it with --table."
            methods.append(method._replace(diagnosis=Diagnosis(doubt=found.doubt or doubt, gamma=found.gamma)))
    return methods


def _is_named_as_values(table: RecordedTable) -> bool:
    return any(map(is_named_as_values, table.names))


def _may_learn(entries: Entries, name: str | None) -> bool:
    """Whether the table may hold values, and is not a count, a log of episodes, or a list that was filled in one go."""
    if name:
        return entries.table.is_called(name)
    writes = [write for each in entries.writes.values() for write in each]
    if len(entries.writes) < ENOUGH or all(write.after - entries.before(write) == 1 for write in writes):
        return False
    if _is_named_as_values(entries.table):
        return True
    in_one_episode = {(w.state, w.column, episode) for episode, _, each in entries.steps() for w in each}
    comes_again = len({(write.state, write.column) for write in writes}) < len(in_one_episode)
    return comes_again and not any(map(is_named_otherwise, entries.table.names))


def _holds_fractions(entries: Entries) -> bool:
    return entries.table.has_rows or any(write.after % 1 for each in entries.writes.values() for write in each)


def _arrays(episodes: Iterable[RecordedEpisode]) -> dict[str, list[RecordedEpisode]]:
    """The arrays that are changed whole, again and again, each with the episodes in which that happens."""
    found: dict[str, list[RecordedEpisode]] = {}
    for episode in episodes:
        for step in episode.steps:
            for write in step.array_writes if not step.terminated or len(episode.steps) == 1 else ():
                found.setdefault(write.name, []).append(episode)
    return {name: list(dict.fromkeys(each)) for name, each in found.items() if len(each) >= ENOUGH}


def weigh(methods: Sequence[Method], rule: str | None) -> list[Method]:
    """Drops the repeats of a right method that were too short to judge. Another rule is a mistake only if the script
    lacks the rule that was asked for, since it may be comparing the two.
    """
    right = {method.place for method in methods if method.diagnosis.is_right}
    methods = [each for each in methods if each.diagnosis.doubt != TOO_FEW or each.place not in right]
    if not any(method.diagnosis.rule == rule for method in methods):
        return [_for_rule(method, rule) for method in methods] if rule else methods
    return [
        method._replace(diagnosis=method.diagnosis._replace(mistake=None))
        if method.diagnosis.fault == "other-rule"
        else method
        for method in methods
    ]


def _for_rule(method: Method, rule: str) -> Method:
    found = method.diagnosis
    if not found.is_right or found.rule in TITLES:
        return method
    words = f"This is {ALL_TITLES[found.rule or '']}, and {TITLES[rule]} was asked for."
    return method._replace(diagnosis=found._replace(mistake=Mistake(None, "other-rule", words, method.place)))


def combined(methods: Sequence[Method], others: Sequence[Diagnosis] = ()) -> Judgement:
    """Any mistake makes the submission wrong, and otherwise any doubt leaves it unmarked."""
    parts = [*(method.diagnosis for method in methods), *others]
    first = next((each for each in parts if each.mistake and each.rule), None) or next(iter(parts), Diagnosis())
    found = first._replace(
        mistake=next((each.mistake for each in parts if each.mistake), None),
        doubt=next((each.doubt for each in parts if each.doubt), None),
        notes=tuple(dict.fromkeys(note for each in parts for note in each.notes)),
    )
    summaries = {method.summary: method for method in methods[::-1] if method.diagnosis.is_right}
    words = [f"{summary} {method.worth_words}".strip() for summary, method in summaries.items()]
    return Judgement(found, " ".join(words[::-1][:MOST_SUMMARIES]))
