"""Judges a whole script: its methods, its planning, how it acts, and how it tests what it has learned."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from agents.values.model import Array
from sim.homework.judging import exact
from sim.homework.judging.behaviour import BY_MASKS, judge_behaviour
from sim.homework.judging.diagnosis import SOME_ACTIONS, Diagnosis
from sim.homework.judging.entries import entries_by_table
from sim.homework.judging.episodes import Rows, empty_episodes, judge_tests
from sim.homework.judging.fitting import ENOUGH, FEW
from sim.homework.judging.lines import feeding, places_of
from sim.homework.judging.method import Method
from sim.homework.judging.verdict import MOST_SUMMARIES, Judgement, combined, weigh
from sim.homework.judging.wording import Mistake, bare_update, number, step_words
from sim.homework.recording.declared import declared_by, is_named_as_values, is_named_otherwise
from sim.homework.recording.records import RecordedEpisode
from sim.homework.recording.script_recorder import ScriptRecorder, WritingLine
from sim.homework.recording.tables import RecordedTable, Row, table_in
from sim.homework.recording.variables import within
from sim.homework.running.script import Script
from sim.homework.running.source import names_in, packages_in

NETWORKS = {"torch", "tensorflow", "keras", "jax", "sklearn", "stable_baselines3", "stable_baselines", "chainer"}
# These names suggest a table that is solved for, read from a file, or changed without an assignment.
MADE_ELSEWHERE = {"P", "load", "loadtxt", "read_csv", "at", "setdefault", "put", "__setitem__"}
# For these faults, the line to blame is the one that matches the pattern, among the lines that feed the update.
BLAMED = dict.fromkeys(("wrong-state", "argmax-as-value", "max-from-zero"), "max") | {"wrong-return": "gamma|discount"}
SWEEPS = 10  # An array that is written over this many times, with no step between, is taken for dynamic programming.
Entries = dict[int, dict[Hashable, float]]  # For each episode's number, the values of some entries of a table.


def judge_script(
    recorder: ScriptRecorder, script: Script, methods: list[Method], rule: str | None, finished: bool
) -> Judgement:
    """`methods` are those that learn from steps. Only a script that has finished has a last policy."""
    sources, idle, names = script.sources, _idle_writers(recorder), names_in(*script.sources.values())
    if any(re.search("make_vec|VectorEnv", name) for name in names):
        return Judgement(Diagnosis(doubt="It steps a vector environment, whose episodes at once cannot be told apart."))
    planned = _planned(recorder, script, idle, names) if finished else []
    if places_of(sources, BY_MASKS):
        methods = [_excusing_masks(method) for method in methods]
    methods = weigh([*methods, *(method for method, _ in planned)], rule)
    if finished:
        methods[:MOST_SUMMARIES] = [method._replace(worth=exact.worth(method)) for method in methods[:MOST_SUMMARIES]]
    others = [judge_behaviour(method, sources) for method in methods]
    if library := min(packages_in(*sources.values()) & NETWORKS, default=None):
        others.append(Diagnosis(doubt=f"It uses {library}, and a network cannot be checked."))
    if finished:
        readers: list[Rows] = [partial(_rows_of, method.table) for method in methods if method.table]
        readers += [partial(_planned_rows, q) for _, q in planned if q is not None]
        others.append(Diagnosis(empty_episodes(recorder.starts.values())))
        others.append(judge_tests([each for each in recorder.episodes if _only_plays(each)], readers, sources))
    others += [
        *_learning_in_tests(methods),
        *_forgetting(recorder.episodes, methods),
        *(() if planned else _unjudged_planning(idle)),
    ]
    if not methods:
        others.append(_nothing_learned(recorder, names, finished and not library))
    verdict = combined(methods, others)
    if (wrong := verdict.found.mistake) and wrong.place and wrong.fault in BLAMED and wrong.place.file in sources:
        wrong = wrong._replace(place=feeding(sources, wrong.place, BLAMED[wrong.fault]))
    return verdict._replace(found=verdict.found._replace(mistake=wrong))


def _excusing_masks(method: Method) -> Method:
    """A maximum over the legal actions can look like an action that was drawn again."""
    if method.diagnosis.fault == "redrawn-action":
        return method._replace(diagnosis=Diagnosis(doubt=SOME_ACTIONS))
    return method


def _idle_writers(recorder: ScriptRecorder) -> list[WritingLine]:
    """The lines that write to something other than a table which learns step by step."""
    learners = [each for each in entries_by_table(recorder.episodes).values() if len(each.writes) >= ENOUGH]
    places = {write.place for each in learners for writes in each.writes.values() for write in writes}
    roots = {id(each.table.root) for each in learners}
    return [each for each in recorder.writers.values() if each.place not in places and id(each.root) not in roots]


def _planned(
    recorder: ScriptRecorder, script: Script, idle: list[WritingLine], names: set[str]
) -> list[tuple[Method, Array | None]]:
    trees = [*script.sources.values()]
    worlds = [world for env in recorder.envs if "P" in names and (world := exact.transitions_of(env))]
    is_own = recorder.sets_rewards or not worlds
    variables = list(within(vars(script.module)))
    if worlds and not any(is_named_as_values(writer.name) for writer in recorder.writers.values()):
        # No line wrote a single value, so the script worked on whole arrays, and those are judged.
        gammas = set(declared_by(variables).gammas)
        named = ((name, item) for name, item in variables if is_named_as_values(name) and hasattr(item, "__len__"))
        idle = [
            *idle,
            *(WritingLine(None, name, True, item, SWEEPS * len(item), gammas=gammas) for name, item in named),
        ]
    return list(exact.judge_planning(idle, worlds or [*exact.own_listings(variables)], trees, is_own))


def _unjudged_planning(idle: Sequence[WritingLine]) -> Iterator[Diagnosis]:
    for writer in idle:
        entries = getattr(writer.root, "size", 0) or 4 * len(writer.root)
        if is_named_as_values(writer.name) and writer.writes > SWEEPS * entries and not writer.short_lived:
            yield Diagnosis(doubt=f"It works out {writer.name} in a world of its own, whose steps could not be seen.")


def _learning_in_tests(methods: Sequence[Method]) -> Iterator[Diagnosis]:
    episodes = {update.episode for method in methods for update in method.choices if update.change}
    for words in sorted({each.declared.testing or "" for each in episodes if each and each.declared} - {""}):
        yield Diagnosis(notes=(f"It goes on learning while {words}, so its test changes what it tests.",))


def _forgetting(episodes: Sequence[RecordedEpisode], methods: Sequence[Method]) -> Iterator[Diagnosis]:
    """Finds a table that is made inside the loop, whether from the same values each time or from random ones."""
    places = {method.place for method in methods}
    unchanged: Entries = defaultdict(dict)  # The entries that changed, as they were before that.
    found: Entries = defaultdict(dict)  # All the entries of those rows, as they were first seen,
    left: Entries = defaultdict(dict)  # and as they were last seen.
    for episode in (each for each in episodes if each.begins):
        for write in (write for step in episode.steps for write in step.writes if write.place in places):
            if write.column in write.row and (before := write.row[write.column]) != write.after:
                number, entry = episode.number, (write.place, write.state, write.column)
                row = {(write.place, write.state, column): value for column, value in write.row.items()}
                unchanged[number].setdefault(entry, before)
                found[number].update({each: value for each, value in row.items() if each not in found[number]})
                left[number].update(row | {entry: write.after})
    repeats, carries_on = _agreements(unchanged, unchanged), _agreements(left, found)
    if (repeats and all(repeats)) or (carries_on and not any(carries_on)):
        yield Diagnosis(doubt="Each episode starts afresh. Is the table made inside the loop?")


def _agreements(earlier: Entries, later: Entries) -> list[bool]:
    """Whether each entry of an episode equals the same entry of the next. It is empty if there are too few episodes."""
    pairs = [(earlier[each], later[each + 1]) for each in earlier if each + 1 in later]
    same = [first[entry] == second[entry] for first, second in pairs for entry in first.keys() & second.keys()]
    return same if len(pairs) >= FEW else []


def _only_plays(episode: RecordedEpisode) -> bool:
    """Whether the episode learns nothing. A tally of rewards does not count, nor does planning at its end."""
    writes = [write for step in episode.steps[:-1] for write in step.writes]
    learns = any(write.table.has_rows or is_named_as_values(write.table.name) for write in writes)
    return not (learns or any(step.array_writes for step in episode.steps[:-1]))


def _rows_of(table: RecordedTable, episode: RecordedEpisode) -> list[Row]:
    return episode.rows.get(table, [])


def _planned_rows(q: Array, episode: RecordedEpisode) -> list[Row]:
    steps = episode.steps if not any(step.writes for step in episode.steps) else []
    return [dict(enumerate(q[step.state].tolist())) if step.state in range(len(q)) else {} for step in steps]


def _nothing_learned(recorder: ScriptRecorder, names: set[str], may_accuse: bool) -> Diagnosis:
    if not recorder.episodes:
        return Diagnosis(doubt="No agent class, step or table of transitions was recognised in it.")
    world, steps = recorder.episodes[0].world, [step for episode in recorder.episodes for step in episode.steps]
    actions = getattr(getattr(world.env, "action_space", None), "n", 0)
    written = any(is_named_as_values(each.name) and each.step for each in recorder.writers.values())
    written |= any(step.array_writes or any(write.table.has_rows for write in step.writes) for step in steps)
    is_long = len(steps) >= 4 * ENOUGH and 5 * len(recorder.episodes) > ENOUGH
    if may_accuse and is_long and not (written or names & MADE_ELSEWHERE):
        for name, item in recorder.first_variables:
            if not is_named_otherwise(name) and _is_untouched(name, item, actions):
                update = bare_update(next((step for step in steps if step.reward), steps[0]), world)
                words = f"Q should learn from a reward of {number(update.reward)}. Nothing is ever written to {name}."
                return Diagnosis(Mistake(None, "no-learning", f"{step_words(update)}: {words}"))
    return Diagnosis(doubt="No table of values was seen to learn. If it has one, name it with --table.")


def _is_untouched(name: str, item: object, actions: int) -> bool:
    """Whether it is a table whose values are still all the same. One that was typed in, or trained before, is not."""
    rows = list(item.values()) if isinstance(item, dict) else item
    if isinstance(item, dict) and not item:
        return is_named_as_values(name)
    try:
        return table_in([name], item, actions) is not None and len(np.unique(np.array(rows, float))) == 1
    except (TypeError, ValueError):
        return False
