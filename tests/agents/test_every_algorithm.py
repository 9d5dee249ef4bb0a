"""What holds for every algorithm in the catalog, so a new one is tested as soon as it is listed."""

import itertools
import threading

import numpy as np
import pytest
from every_algorithm import ALGORITHMS, MODELS, WITH_OPTIONS, uneven_world
from uncompiled import uncharted, uncompiled
from user import same_memory

from agents.values.backups import POLICY
from sim.errors import InputError
from sim.experiments.sweep import Sweep
from sim.experiments.tally import Length
from sim.run.run import Run
from sim.run.timeline import Timeline
from sim.saving.archive import load_run, save_run
from sim.saving.contents import fields_of
from sim.saving.validation import first_fault
from sim.worlds.catalog import open_world

BRISK = {"step_limit": 12, "living_reward": -0.1, "epsilon": 0.6, "planning": 3}
BRISK |= {"order": 1, "tilings": 2, "hidden": 4, "batch": 4}  # Small models are quick as plain Python.
every_algorithm = pytest.mark.parametrize("name", WITH_OPTIONS)


@pytest.fixture(autouse=True)
def as_python():
    with uncompiled():
        yield


def after(steps, name, world="classic", model="tabular"):
    run = Run(open_world(world), BRISK | WITH_OPTIONS[name] | MODELS[model])
    run.advance(steps)
    return run


def runs(steps, name):
    """With a table in a maze, and with the most general model that the algorithm allows on cart-pole."""
    yield after(steps, name)
    for model in "neural", "linear", "binned":
        try:
            yield after(steps, name, "cartpole", model)
            return
        except InputError:
            continue


def tables(run):
    """By the names that the equation gives them."""
    names = run.other_estimates or [run.algorithm.learns]
    names = [run.algorithm.learns, *names] if run.algorithm.learns_policy else names
    return {name: run.values(np.arange(12), name) for name in names}


@every_algorithm
@uncharted()
def test_the_recorded_backups_are_the_real_updates(name):
    run, endings = after(0, name), set()
    for _ in range(150):
        expected, step = tables(run), run.step()
        endings.add((step.terminated, step.truncated))
        assert len(step.backups) == step.backups_made
        for backup in step.backups:
            table, entry = expected[backup.formula.value], (backup.state, backup.column)
            assert backup.before == pytest.approx(table[entry], abs=1e-12)
            if backup.source == POLICY:  # All the state's chances move, and the record holds one.
                logits = np.log(table[backup.state])
                logits += backup.alpha * backup.td_error * (np.eye(4)[backup.column] - table[backup.state])
                table[backup.state] = np.exp(logits) / np.exp(logits).sum()
            else:
                ahead = 0 if backup.terminated else backup.discount * backup.next_value
                assert backup.target == pytest.approx(backup.reward + ahead, abs=1e-12)
                is_own_successor = run.algorithm.moves_successor and step.state == step.next_state
                table[entry] += backup.alpha * backup.td_error * (1 - backup.discount * is_own_successor)
            if run.settings.has_traces:  # Traces move other values too, and this one by more.
                table[:] = tables(run)[backup.formula.value]
            assert backup.after == pytest.approx(table[entry], abs=1e-12)
        assert all(np.allclose(table, expected[each], rtol=0, atol=1e-12) for each, table in tables(run).items())
    assert {(True, False), (False, True)} <= endings


@every_algorithm
def test_cutting_a_run_up_stepping_back_and_saving_change_no_byte(name, tmp_path):
    rng = np.random.default_rng(0)
    for straight, run in zip(runs(60, name), runs(0, name), strict=True):
        while run.steps < 31:
            run.advance(min(rng.integers(1, 9), 31 - run.steps), episodes=1)
        save_run(run, tmp_path / "run.tdlab")
        past = Timeline(load_run(tmp_path / "run.tdlab"))
        assert same_memory(past.run, run)
        past.advance(31)
        past.back()
        past.back()
        assert same_memory(past.run, straight)
        assert past.run.last == straight.last


@every_algorithm
@uncharted()
def test_a_greedy_run_changes_nothing(name):
    for run, untouched in zip(runs(40, name), runs(40, name), strict=True):
        greedy = run.greedy()
        greedy.advance(30)
        assert greedy.steps == 30
        assert same_memory(run, untouched)


@every_algorithm
def test_a_spoiled_file_is_refused_or_stays_in_bounds(name):
    """Python checks the indices that compiled code does not, and the suite's time-out would stop an endless loop."""
    run, rng, refused = after(41, name), np.random.default_rng(0), 0
    sound = run.snapshot()
    own = (*run.agent.kept, "log.backups")
    for field, array in fields_of(run.memory()):
        if not field.startswith(own) or (array.dtype.kind == "f" and not field.endswith("states")):
            continue
        for number in 0, 1, 3, 12, 47, 48, 60, 10**6:
            run.restore(sound)
            array.flat[rng.choice(np.flatnonzero(array)) if array.any() and number % 2 == 0 else 0] = number
            if first_fault(run):
                refused += 1
                continue
            assert 0 <= run.alpha <= 1, field
            run.queue(5), run.waiting_steps(5), run.trail(5)
            if not field.startswith("log."):
                run.advance(14)
        run.restore(sound)
        if array.dtype.kind == "i" and not field.startswith("log."):
            array.flat[0] = -2
            assert first_fault(run), field
    assert refused


@every_algorithm
def test_it_sweeps(name):
    choices = BRISK | WITH_OPTIONS[name]
    grid = {setting: [str(value)] for setting, value in choices.items()} | {"alpha": ["0.1", "0.4"]}
    sweep = Sweep(open_world("classic"), grid, 2, Length(4, "episodes"))
    sweep.prepare()
    sweep.run(1, threading.Event())
    assert [sum(len(trials.seeds) for trials in each.trials) for each in sweep.combinations] == [2, 2]


@pytest.mark.parametrize("name", ALGORITHMS)
@uncharted()
def test_each_mix_runs_with_its_defaults_or_is_refused_with_a_reason(name):
    worlds = open_world("classic"), uneven_world(), open_world("cartpole"), open_world("gym:Blackjack-v1")
    for world, model in itertools.product(worlds, MODELS):
        small = {"order": 1, "tilings": 2, "tiles": 2, "bins": 2, "hidden": 4, "batch": 2, "step_limit": 5}
        try:
            run = Run(world, ALGORITHMS[name] | MODELS[model] | small)
        except InputError as error:
            assert len(str(error)) > 30 and "must be" not in str(error), "it was refused for a setting of its own"
            continue
        run.advance(12)
        assert run.steps == 12 and not run.diverged


@pytest.mark.parametrize("name", ALGORITHMS)
@uncharted()
def test_each_option_is_refused_unless_the_algorithm_says_that_it_uses_it(name):
    for option in {"lambda": 0.5}, {"replay": True}, {"lambda": 0.5, "traces": "true-online"}:
        uses = after(0, name).algorithm.settings
        needs = "true_online" if "traces" in option else next(iter(option))
        if needs in uses:
            Run(open_world("classic"), ALGORITHMS[name] | option).advance(20)
        else:
            with pytest.raises(InputError, match=r"must be|no true online form"):
                Run(open_world("classic"), ALGORITHMS[name] | option)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_it_carries_on_from_any_algorithm_whose_values_mean_the_same(name):
    run = after(20, name)
    for other in ALGORITHMS.values():
        choices = BRISK | other
        alike = run.world.resolve(choices)
        if (alike.algorithm.meaning, alike.policy) == (run.algorithm.meaning, run.settings.policy):
            for each in choices, BRISK | ALGORITHMS[name]:
                learned = run.q
                run.retune(each)
                assert run.q == pytest.approx(learned)
                run.advance(7)
                assert first_fault(run) is None
