"""Compares a script with the exact answer, in a Gymnasium world that lists its transitions."""

import ast
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from agents.values.model import Array
from sim.errors import InputError
from sim.homework.judging.diagnosis import Diagnosis
from sim.homework.judging.method import EVALUATION, PLANNING, Method
from sim.homework.judging.wording import Mistake, number
from sim.homework.recording.declared import is_named_as_values, is_named_otherwise
from sim.homework.recording.records import Place
from sim.homework.recording.script_recorder import WritingLine
from sim.solver import solver
from sim.worlds.gym.builtin_envs import samples_its_table
from sim.worlds.gym.listing import read_table
from sim.worlds.transitions import TransitionTable

GAMMAS = [*np.arange(0.5, 0.995, 0.01).round(2).tolist(), 0.995, 0.999, 1.0]
SETTLED = 1e-4  # A Bellman error this small, as a share of the largest value, counts as none.
LOOSEST = 0.01  # No larger number in a script is taken for its tolerance.
TOO_HIGH = 0.05  # A value that beats the best by this share of the largest value cannot be any policy's.


@functools.lru_cache(maxsize=16)
def transitions_of(env: Any) -> TransitionTable | None:
    with suppress(InputError, AttributeError, TypeError, ValueError):
        return read_table(env)
    return None


def own_listings(variables: Iterable[tuple[str, Any]]) -> Iterator[TransitionTable]:
    """The script's own tables in the form of Gymnasium's P, with or without a flag for endings."""
    for _, item in variables:
        with suppress(InputError, LookupError, TypeError, ValueError):
            if isinstance(item, dict | list) and isinstance(item[0][0][0], tuple | list):
                states, actions = range(len(item)), range(len(item[0]))
                listed = [[[(*each, False)[:4] for each in item[s][a]] for a in actions] for s in states]
                spaces = {"observation_space": Discrete(len(states)), "action_space": Discrete(len(actions))}
                world = SimpleNamespace(P=listed, isd=np.ones(len(states)) / len(states), **spaces)
                yield read_table(SimpleNamespace(unwrapped=world))  # type: ignore[arg-type]


def worth(method: Method) -> tuple[float, float] | None:
    """What the table's greedy policy is worth from the start, and what the best policy is."""
    table, gamma = method.table, method.diagnosis.gamma
    env = method.world.env if method.world else None
    world = transitions_of(env) if env is not None and samples_its_table(env) else None
    if not (table and gamma and world):
        return None
    states, actions = world.outcomes.shape[:2]
    rows = [table.row(table.state_of(state)) or {} for state in range(states)]
    q = np.nan_to_num([[row.get(action, table.default()) for action in range(actions)] for row in rows], nan=-math.inf)
    with suppress(solver.NoFiniteAnswer):
        greedy = solver.policy_values(world, np.eye(actions)[q.argmax(axis=1)], gamma)
        return solver.start_value(world, greedy), solver.start_value(world, solver.solve(world, gamma).values)
    return None


def judge_planning(
    writers: Sequence[WritingLine], worlds: Sequence[TransitionTable], trees: Sequence[ast.Module], own_rewards: bool
) -> Iterator[tuple[Method, Array | None]]:
    """Each array of values that was swept over, with the Q that follows from it if it is right."""
    constants = (getattr(node, "value", None) for tree in trees for node in ast.walk(tree))
    tolerance = max((each for each in constants if isinstance(each, float) and each <= LOOSEST), default=0.0)
    swept = [(writer, values) for writer in writers if (values := _swept(writer, worlds)) is not None]
    for writer, values in [each for each in swept if each[1].ndim == 1] or swept:
        values = values if values.ndim == 1 else values.max(axis=1)
        fitting = [world for world in worlds if len(world.live) == len(values)]
        judged = [_judge(values, world, sorted(writer.gammas - {0}), tolerance, writer.place) for world in fitting]
        found, q = max(judged, key=lambda each: (each[0].is_right, not each[0].mistake))
        if found.mistake and own_rewards:
            found = Diagnosis(doubt="Its values are not the exact ones, but it may have rewards or endings of its own.")
        yield Method(writer.name, writer.place, found), q


def _swept(writer: WritingLine, worlds: Sequence[TransitionTable]) -> Array | None:
    root = writer.root
    try:
        values = np.array([root[state] for state in range(len(root))] if isinstance(root, dict) else root, float)
    except (LookupError, TypeError, ValueError):
        return None
    shapes = {world.outcomes.shape[:axes] for world in worlds for axes in (1, 2)}
    named = is_named_as_values(writer.name) or (not is_named_otherwise(writer.name) and (values % 1).any())
    return values if values.shape in shapes and named and writer.writes >= 2 * len(values) else None


@np.errstate(over="ignore", invalid="ignore")
def _judge(
    values: Array, world: TransitionTable, declared: list[float], tolerance: float, place: Place | None
) -> tuple[Diagnosis, Array | None]:
    live = world.live
    allowed = max(SETTLED * np.abs(values[live]).max(), 2 * tolerance) if values[live].any() else 0

    def error(gamma: float, combine: Any, table: TransitionTable = world) -> float:
        return float(np.abs(combine(solver.backup(table, values, gamma), axis=1) - values)[live].max())

    for rule, combine in ((PLANNING, np.max), (EVALUATION, np.mean)):
        least = min(error(gamma, combine) for gamma in (*declared, *GAMMAS))
        gamma = next((each for each in (*declared, *GAMMAS[::-1]) if error(each, combine) <= 2 * least), 1.0)
        if least < allowed and not (gamma == 1 and declared and 1 not in declared):
            q = solver.backup(world, values, gamma) if rule == PLANNING else None
            return Diagnosis(None, None, rule, None, gamma), q
        if least < allowed:
            return Diagnosis(_too_far(values, world, declared[0], "no-discount", "The backup lacks γ.", place)), None

    endless = world.outcomes.copy()
    endless["terminated"] = False
    ignores_ends = any(error(gamma, np.max, world._replace(outcomes=endless)) < allowed for gamma in declared)
    if ignores_ends:
        return Diagnosis(doubt="Its values look past the end of an episode, though its policy may be the best."), None
    with suppress(solver.NoFiniteAnswer):
        bests = [solver.solve(world, gamma).values[live] for gamma in declared]
        if bests and not any((values[live] <= np.maximum(v, 0) + TOO_HIGH * np.abs(v).max()).all() for v in bests):
            sentence = "No policy earns that much. Is each outcome weighted by its chance, and discounted?"
            return Diagnosis(_too_far(values, world, declared[-1], "wrong-values", sentence, place)), None
    return Diagnosis(doubt="Its values are not the best ones. It may stop early, or judge a policy of its own."), None


def _too_far(
    values: Array, world: TransitionTable, gamma: float, fault: str, sentence: str, place: Place | None
) -> Mistake:
    exact = solver.solve(world, gamma).values
    state = int(np.where(world.live, np.nan_to_num(np.abs(values - exact), nan=math.inf), 0).argmax())
    words = f"State {state}: at γ = {number(gamma)} its exact value is {number(exact[state])}"
    return Mistake(None, fault, f"{words}, but the script ends with {number(values[state])}. {sentence}", place)
