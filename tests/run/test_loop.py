"""The learning loop: the same numbers at any speed, a true log, and none of the faults of similar tools."""

import functools
import threading
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from obvious_agent import MODELS
from uncompiled import uncharted, uncompiled
from user import bytes_of

from agents.algorithm import wrapper
from agents.catalog import RULES, description
from agents.jit.arguments import kind_of
from agents.jit.compiler import calls, matrix_calls  # noqa: F401
from agents.jit.compiler.references import numba_type
from agents.memory.history import BUCKETS, empty_history
from agents.values.backups import EXPERIENCED, REPLAYED
from sim.errors import InputError
from sim.run.loop import Budget, interact
from sim.run.run import UNLIMITED, Run
from sim.worlds.catalog import open_world
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.transitions import simulate

LEFT, DOWN, RIGHT, UP = range(4)
CONTROL_RULES = [rule for rule in RULES if not description(rule).predicts]
RECKLESS = {"agent": "linear", "features": "raw", "alpha": 1, "gamma": 1}

world_named = functools.cache(open_world)


def assert_identical(run, other):
    """Byte for byte."""
    mine, theirs = run.memory(), other.memory()
    assert mine.keys() == theirs.keys()
    assert [name for name in mine if bytes_of(mine[name]) != bytes_of(theirs[name])] == []
    assert run.rng.random() == other.rng.random()


@pytest.mark.parametrize("model", MODELS)
@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    chunks=st.lists(st.tuples(st.integers(1, 40), st.sampled_from([1, 3, UNLIMITED])), min_size=2, max_size=12),
    rule=st.sampled_from(CONTROL_RULES),
    lambda_=st.sampled_from([0, 0.7]),
    replay=st.booleans(),
    seed=st.integers(0, 1000),
)
@uncompiled()
@uncharted()
def test_any_chunking_gives_identical_memory(model, chunks, rule, lambda_, replay, seed):
    world, choices = MODELS[model]
    algorithm = description(rule)
    assume(not algorithm.lists_states or model in ("table", "bins"))
    lambda_, replay = lambda_ * ("lambda" in algorithm.settings), replay and "replay" in algorithm.settings
    choices = choices | {"rule": rule, "lambda": lambda_, "replay": replay, "seed": seed, "step_limit": 25, "batch": 3}
    choices["order"] = 1  # The 81 waves of order 2 are slow as plain Python.
    pieces, whole = Run(world_named(world), choices), Run(world_named(world), choices)
    for steps, episodes in chunks:
        pieces.advance(steps, episodes)
        pieces.values([pieces.state])
    whole.advance(pieces.steps)
    assert_identical(pieces, whole)


@pytest.mark.parametrize(
    "choices",
    [
        *({"rule": rule} for rule in RULES),
        {"rule": "sarsa", "lambda": 0.5, "replay": True},
    ],
)
def test_compiled_code_in_pieces_gives_the_same_numbers_as_plain_python(choices):
    compiled, plain = (Run(world_named("classic"), {"agent": "tabular"} | choices) for _ in range(2))
    for steps in 1, 99, 300:
        compiled.advance(steps)
    with uncompiled():
        plain.advance(400)
        values = plain.values([plain.state])
    assert np.array_equal(compiled.values([compiled.state]), values)
    assert_identical(compiled, plain)


@uncompiled()
def test_a_step_with_fifty_backups_records_each_in_turn():
    run = Run(open_world("classic"), {"replay": True, "batch": 50, "living_reward": -0.1})
    seen = set()
    for _ in range(30):
        q, step = run.model.q.copy(), run.step()
        seen.add((step.state, step.action))
        assert step.backups_made == 50
        assert [backup.source for backup in step.backups] == [EXPERIENCED] + [REPLAYED] * 49
        assert (step.backup, step.backup.state, step.backup.column) == (step.backups[0], step.state, step.action)
        for backup in step.backups:
            assert (backup.state, backup.column) in seen
            assert backup.before == q[backup.state, backup.column]
            assert backup.target == backup.reward + (0 if backup.terminated else backup.discount * backup.next_value)
            q[backup.state, backup.column] += backup.alpha * backup.td_error
            assert backup.after == q[backup.state, backup.column]
        assert np.array_equal(q, run.model.q)
    assert run.visits().visits.sum() == run.steps == 30


@wrapper
class OnlyAtExits(NamedTuple):
    inner: Any

    def update(self, step, rates, rng):
        if step.terminated:
            self.inner.update(step, rates, rng)


@uncompiled()
def test_a_step_with_no_backup_shows_none_and_not_the_one_before():
    run = Run(parse_maze("S . G"), {"slip": 0, "living_reward": -1})
    world, algorithm, *rest = run.kernels.loop_arguments
    run.kernels.loop_arguments = world, OnlyAtExits(algorithm), *rest
    _, learned, idle = (run.step(RIGHT) for _ in range(3))
    assert (learned.backups_made, learned.backup.state) == (1, 1)
    assert (idle.state, idle.action, idle.reward, idle.next_state) == (0, RIGHT, -1, 1)
    assert (idle.backups_made, idle.backups, idle.backup, idle.td_error) == (0, (), None, None)
    assert (run.steps, run.visits().visits.sum()) == (3, 1)


def test_the_log_agrees_with_the_steps():
    run = Run(open_world("classic"), {"agent": "tabular", "living_reward": -0.04, "step_limit": 12})
    steps = [run.step() for _ in range(2000)]
    ends = [count for count, step in enumerate(steps, 1) if step.terminated or step.truncated]
    episodes = run.recent_episodes(len(steps))
    assert episodes["steps"].tolist() == np.diff([0, *ends]).tolist()
    totals = np.cumsum([0, *(step.reward for step in steps)])[[0, *ends]]
    assert episodes["return"] == pytest.approx(np.diff(totals))

    visits = np.zeros((12, 4), int)
    for step in steps:
        visits[step.state, step.action] += 1
        assert step.q_after == step.q_before + step.alpha * (step.target - step.q_before)
    assert (run.visits().visits == visits).all()
    assert run.curves.errors.curve()[1] == pytest.approx(
        np.abs([s.td_error for s in steps]).reshape(-1, 8).mean(axis=1)
    )


@pytest.mark.parametrize("length", [0, 1, BUCKETS - 1, BUCKETS, 5000])
def test_a_history_holds_the_means_of_equal_stretches(length):
    history, series = empty_history(), np.random.default_rng(0).random(length)
    for value in series:
        history.append(value)
    ends, means = history.curve()
    assert min(length, BUCKETS // 2) <= len(ends) < BUCKETS
    assert means.tolist() == pytest.approx([stretch.mean() for stretch in np.split(series, ends)[:-1]])


def test_solved_means_a_mean_of_475_over_a_hundred_episodes():
    run = Run(open_world("cartpole"), {"agent": "linear", "features": "fourier"})
    run.advance(episodes=400)
    sums = np.convolve(run.recent_episodes(400)["return"], np.ones(100), "valid")
    assert run.solved_at == 100 + np.flatnonzero(sums >= 47_500)[0]


def test_alpha_and_epsilon_decay_by_their_half_lives():
    rates = {"alpha": 0.4, "epsilon": 0.2, "alpha_decay": True, "epsilon_decay": True}
    run = Run(open_world("cartpole"), {"agent": "binned", "alpha_half_life": 10, "epsilon_half_life": 5} | rates)
    run.advance(episodes=10)
    assert (run.epsilon, run.step().alpha) == pytest.approx((0.05, 0.2))

    run = Run(parse_maze("S G"), {"agent": "tabular", "slip": 0, "alpha_half_life": 2, "surprise": 0} | rates)
    assert [run.step(action).alpha for action in (LEFT, LEFT, UP, LEFT)] == pytest.approx([0.4, 0.4 / 1.5, 0.4, 0.2])


@pytest.mark.parametrize("uneven", [False, True])
def test_moves_are_drawn_with_the_chances_in_the_table(uneven):
    run = Run(open_world("classic"), {"agent": "tabular", "slip": 0.2})
    outcomes, start = run.table.outcomes.copy(), run.state
    if uneven:
        outcomes["chance"][start, UP] = 0.5, 0.0, 0.5
    simulator, moves = simulate(run.table._replace(outcomes=outcomes, even=False)), []
    for _ in range(4000):
        simulator.reset(run.rng)
        moves.append(simulator.step(UP, run.rng)[3])
    wanted = [0.5, 0, 0, 0.5] if uneven else [0.1, 0, 0.1, 0.8]
    assert np.bincount(moves) / 4000 == pytest.approx(wanted, abs=0.025)


def test_ties_do_not_always_pick_the_first_action():
    world = open_world("classic")
    moves = {Run(world, {"agent": "tabular", "epsilon": 0, "seed": seed}).step().action for seed in range(100)}
    assert moves == {LEFT, DOWN, RIGHT, UP}


def test_a_time_limit_still_bootstraps():
    choices = {"step_limit": 1, "alpha": 1, "gamma": 0.9, "living_reward": 1, "initial_q": 10, "agent": "tabular"}
    step = Run(parse_maze("S . . G"), choices).step()
    assert (step.truncated, step.terminated, step.q_after) == (True, False, 10)


@pytest.mark.parametrize("lambda_", [0, 1])
def test_no_reward_leaks_across_a_reset(lambda_):
    run = Run(parse_maze("S G"), {"agent": "tabular", "slip": 0, "alpha": 1, "initial_q": 5, "lambda": lambda_})
    run.advance(episodes=2, action=RIGHT)
    assert run.q[0].tolist() == [5, 5, 1, 5]


@pytest.mark.parametrize("extra", [{}, {"replay": True}, {"lambda": 0.9}])
def test_a_diverging_agent_stops_with_finite_weights_at_any_speed(extra):
    whole, pieces = (Run(open_world("cartpole"), RECKLESS | extra) for _ in range(2))
    with uncompiled() if extra else nullcontext():
        whole.advance(1_000_000)
        pieces.advance(7)
    assert whole.diverged
    assert whole.steps < 1_000_000
    assert np.isfinite([*whole.agent.model.parameters(), *whole.curves.errors.sums, whole.last.q_after]).all()
    while not pieces.diverged:
        pieces.advance(7)
    pieces.advance(100)
    assert_identical(whole, pieces)


def test_a_value_that_is_not_a_number_stops_the_run_before_it_spreads():
    run = Run(open_world("classic"), {"agent": "tabular"})
    run.model.q[run.state] = np.nan
    run.advance(100)
    assert (run.diverged, run.steps, np.isnan(run.model.q).sum()) == (True, 0, 4)


def test_choosing_a_policy_to_predict_keeps_an_agent_that_learns_q():
    run = Run(open_world("classic"))
    run.advance(500)
    learned = run.q
    run.retune({"policy": "lookahead"})
    assert learned.any() and np.array_equal(run.q, learned)
    with pytest.raises(InputError, match="new agent"):
        Run(run.world, {"rule": "prediction"}).retune({"rule": "prediction", "policy": "lookahead"})


@pytest.mark.parametrize(("world", "agent"), [("classic", "tabular"), ("cartpole", "linear"), ("cartpole", "neural")])
def test_the_usual_loops_do_not_need_the_whole_of_numba(world, agent):
    """The whole of Numba links code of its own into any function that it translates."""
    arguments = *Run(world_named(world), {"agent": agent}).kernels.loop_arguments, Budget(0, 0, 0)
    calls.register_functions()
    libraries = [calls.translate(interact, tuple(numba_type(kind_of(each)) for each in arguments)).library]
    for library in libraries:
        assert isinstance(library, calls._Unbuilt)
        libraries += set(library.callees) - set(libraries)
    assert len(libraries) > 40


@pytest.mark.parametrize("agent", ["tabular", "binned", "linear", "neural"])
@pytest.mark.parametrize("hand_over", [1, 37])
def test_the_numbers_do_not_depend_on_when_the_machine_code_arrives(agent, hand_over, monkeypatch):
    early, late = (Run(world_named("cartpole"), {"agent": agent}) for _ in range(2))
    early.advance(60)
    late.waits_for_compiler = False
    with monkeypatch.context() as patch:
        patch.setattr("sim.first_use.when_loaded", lambda *call: threading.Event())
        patch.setattr("sim.first_use.kernel", None)
        late.advance(hand_over)
    late.advance(60 - hand_over)
    assert_identical(early, late)
