"""Runs a script once more with test values in its tables, to bring out what its own play left hidden.

Nothing that its world could not do is held against it. An episode is cut short only where there is a time limit.
"""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from sim.homework.judging.diagnosis import SOME_ACTIONS, TOO_FEW, Diagnosis
from sim.homework.judging.formulas import EXPECTED
from sim.homework.judging.lines import places_of
from sim.homework.judging.method import Method
from sim.homework.recording.records import Place, RecordedWorld, Write
from sim.homework.recording.script_recorder import ScriptRecorder
from sim.homework.recording.tables import RecordedTable, State
from sim.homework.running.script import StopScript
from sim.homework.running.source import Sources

STEPS = 700  # Each table is probed for this many steps.
TABLES_AT_ONE_LINE = 4
MOST_ROWS = 200
TIMING_OUT = 0.05  # This is the chance that a step is made to hit the time limit.
LEVEL = 0.3  # This share of the rows gets one value for all actions. Such a row shows α and γ, whatever the rule.
STORED_POLICY = r"^[\w.]+\[.*\] = .*argmax"  # A policy stored like this was chosen before the test values were put in.
NEVER_TIMED_OUT = "It would treat a time limit as an ending, but none of its episodes reached the limit."
NEVER_NEGATIVE = "Its maximum starts at 0. That would be wrong in another world, but here no value is negative."


class Probe(ScriptRecorder):
    """`wanted` counts the tables to probe, by the line of their first update."""

    def __init__(self, wanted: Counter[Place | None]) -> None:
        super().__init__()
        self.probed: dict[RecordedTable, dict[State, None]] = {}  # These are the states that each probed table has met.
        self._wanted, self._written, self._random = wanted.copy(), Counter[RecordedTable](), random.Random(0)

    def add_write(self, write: Write) -> None:
        super().add_write(write)
        table = write.table
        if table not in self.probed and self._wanted[write.place] > 0 and table.has_rows:
            self._wanted[write.place] -= 1
            self.probed[table] = {}
        if table in self.probed:
            self._written[table] += 1
            self.probed[table] |= dict.fromkeys([write.state, *(state for state, _ in write.ahead.values())])

    def _unfinished(self) -> list[RecordedTable]:
        return [table for table in self.probed if self._written[table] < STEPS]

    def begin_episode(
        self, world: RecordedWorld, state: Any, origin: Hashable = None, place: Place | None = None
    ) -> None:
        """Puts test values in the tables. That is done only between episodes, since within one the script may hold on
        to a value that it has read.
        """
        super().begin_episode(world, state, origin, place)
        for table in self._unfinished() if world.env is not None else ():
            for row in list(self.probed[table])[-MOST_ROWS:]:
                low, high = self._random.choice([(-9, -1), (-5, 5), (1, 9)])
                level = round(self._random.uniform(low, high), 2) if self._random.random() < LEVEL else None
                for column in table.row(row) or ():
                    table.put(row, column, level or round(self._random.uniform(low, high), 2))

    def between_steps(self) -> None:
        if not (self._unfinished() or self._wanted.total()):
            raise StopScript

    def after_step(self, env: Any, action: Any, result: tuple[Any, ...], one_ending: bool) -> bool:
        may_time_out = self.episode and self.episode.world.has_time_limit and self._unfinished()
        if may_time_out and not result[2] and self._random.random() < TIMING_OUT:
            result = (*result[:3], True)
        return super().after_step(env, action, result, one_ending)


def worth_probing(methods: Sequence[Method]) -> Counter[Place | None]:
    """How many tables to probe at each line: one, or more where the script's own play left doubts. Nothing is probed if
    a mistake is already plain.
    """
    if any(method.diagnosis.mistake and method.diagnosis.gamma != 0 for method in methods):
        return Counter()
    tables = [method for method in methods if method.world and method.world.env is not None and not method.is_linear]
    unsettled = Counter(method.place for method in tables if method.diagnosis.doubt)
    return Counter({each.place: min(max(unsettled[each.place], 1), TABLES_AT_ONE_LINE) for each in tables})


def revised(methods: Sequence[Method], probed: Sequence[Method], sources: Sources, timed_out: bool) -> list[Method]:
    """`timed_out` says whether any episode of the script's own play reached a time limit."""
    found = {each.place: each.diagnosis for each in sorted(probed, key=lambda each: each.diagnosis.is_wrong)}
    for place, each in found.items():
        if each.fault == "time-limit" and not timed_out:
            found[place] = each._replace(mistake=None, doubt=NEVER_TIMED_OUT)
    return [
        each._replace(diagnosis=_revised(each, found[each.place], sources)) if each.place in found else each
        for each in methods
    ]


def _revised(method: Method, probed: Diagnosis, sources: Sources) -> Diagnosis:
    """Test values settle what a table's own play could not. Otherwise they can add only a note, or the time limit."""
    own, fault = method.diagnosis, probed.fault
    if fault == "max-from-zero" and all(update.reward >= 0 for update in method.choices):
        return own if own.mistake else Diagnosis(doubt=NEVER_NEGATIVE)
    if fault == "redrawn-action" and places_of(sources, STORED_POLICY):
        return Diagnosis(doubt=SOME_ACTIONS) if own.doubt else own
    ends_are_zero = not any(update.terminated and any(update.next_values) for update in method.choices)
    if own.doubt == TOO_FEW and probed.is_right and probed.notes and not ends_are_zero:
        return own
    if own.doubt == TOO_FEW or (own.gamma == 0 and fault and probed.gamma):
        return probed
    # Only rows of equal values can tell Expected SARSA's ε from its α.
    if own.doubt and not own.rule and probed.rule == EXPECTED.rule:
        return probed
    if own.is_right and (fault == "time-limit" or probed.doubt == NEVER_TIMED_OUT):
        return own._replace(mistake=probed.mistake, doubt=probed.doubt)
    return own._replace(notes=(*own.notes, *probed.notes)) if own.is_right and probed.is_right else own
