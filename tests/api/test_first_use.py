"""A short job runs as plain Python in place of waiting for the compiler, and learns the same."""

import io
import math
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import redirect_stderr

import numpy as np
import pytest
from command_line import ROOT, report

from agents.jit import cache
from agents.jit.arguments import kind_of
from agents.jit.kernels import is_cached
from sim import api, first_use
from sim.first_use import Costs, Routine
from sim.run import kernels


@pytest.fixture
def compiled(monkeypatch):
    """Makes every kernel look new to this machine, and lists the functions whose machine code is then asked for."""
    asked, kernel, events = [], first_use.kernel, defaultdict(threading.Event)
    monkeypatch.setattr(first_use, "kernel", lambda *call: asked.append(call[0].__name__) or kernel(*call))
    monkeypatch.setattr(first_use, "when_loaded", lambda function, *arguments: events[function, kind_of(arguments)])
    monkeypatch.setattr(first_use, "is_cached", lambda *_: False)
    monkeypatch.setattr(kernels, "LOOP_COSTS", Costs(math.inf, 1e-6))
    monkeypatch.setattr(kernels, "READING_COSTS", Costs(math.inf, 1e-6))
    return asked


def compiled_q(**length):
    learner = api.make("classic")
    learner.run.prepare()
    return learner.train(**length).q


@pytest.mark.parametrize("length", [{"steps": 300}, {"episodes": 20}])
def test_a_short_job_its_report_and_its_score_compile_nothing(compiled, length):
    learner = api.make("classic").train(**length)
    q, told, returns = learner.q, learner.report(), learner.evaluate(3)
    assert compiled == [] and length.items() <= told.items() and len(returns) == 3
    assert q.any() and np.array_equal(q, compiled_q(**length))


def test_a_short_headless_run_compiles_nothing(compiled):
    (panel,) = report("--world classic --headless --speed 64 --frames 20")["panels"]
    assert compiled == [] and panel["steps"] > 20


@pytest.mark.parametrize("job", ["import sim.api; sim.api.make('cliff').train(50).q", "main"])
def test_a_short_job_loads_neither_numba_nor_scipy(job):
    command = "from sim.cli.main import main; main('train --world frozenlake --steps 50'.split())"
    code = f"{command if job == 'main' else job}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True).stdout.split()
    assert b"sim.run.loop" in loaded and not {b"numba", b"llvmlite", b"scipy"} & set(loaded)


def test_a_long_job_compiles_before_its_first_step_and_says_so(compiled, monkeypatch):
    monkeypatch.setattr(kernels, "LOOP_COSTS", Costs(0.5, 1e-6))
    learner, terminal = api.make("classic"), type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    with redirect_stderr(terminal):
        assert learner.train(10**6).steps == 10**6
    assert "interact" in compiled and learner.run.kernels.loop.work.seconds == 0
    assert "Compiling this job's code, on its first use only" in terminal.getvalue()


def test_a_job_that_proves_slow_changes_to_compiled_code_and_learns_the_same(compiled, monkeypatch):
    monkeypatch.setattr(kernels, "LOOP_COSTS", Costs(0.01, 1e-9))
    learner = api.make("classic").train(20_000)
    assert "interact" in compiled and learner.run.kernels.loop.work.seconds > 0
    assert np.array_equal(learner.q, compiled_q(steps=20_000))


def test_many_short_jobs_add_up_to_compiling(compiled, monkeypatch):
    work = api.make("classic").train(100).run.kernels.loop.work
    monkeypatch.setattr(kernels, "LOOP_COSTS", Costs(work.seconds, 1e-9))
    assert compiled == [] and work.items == 100
    assert api.make("classic").train(1).steps == 1 and compiled == ["interact"]


def test_a_job_of_episodes_is_sized_by_the_latest_ones(compiled, monkeypatch):
    run, ahead = api.make("cliff").run, []
    run.advance(episodes=60)
    lengths = run.recent_episodes(60)["steps"]
    monkeypatch.setattr(run.kernels.loop, "next_slice", ahead.append)
    run.expect(episodes=1000)
    assert ahead == [1000 * lengths[-4:].mean()] and lengths[-4:].mean() < lengths.mean() / 1.5


def test_a_few_steps_that_each_solve_for_many_states_are_compiled_at_once(compiled, monkeypatch):
    monkeypatch.setattr(kernels, "LOOP_COSTS", Costs(2.0, 20e-6))
    monkeypatch.setattr(first_use, "kernel", lambda function, *_: compiled.append(function.__name__) or function)
    for world, expected in ("classic", []), ("walk1000", ["interact"]):
        api.make(world, rule="batch-td", agent="tabular").run.expect(steps=200)
        assert compiled == expected


@pytest.mark.parametrize(
    ("items", "on_disk", "loads"),
    [(10, True, False), (1000, False, False), (1000, True, True), (3000, False, True)],
)
def test_code_on_disk_is_loaded_for_a_job_too_short_to_compile_it(compiled, monkeypatch, items, on_disk, loads):
    monkeypatch.delitem(sys.modules, "llvmlite", raising=False)
    monkeypatch.setattr(first_use, "is_cached", lambda *_: on_disk)
    monkeypatch.setattr(first_use, "kernel", lambda function: function)
    routine = Routine(Costs(compiling=2.0, plain_item=0.001), print)
    routine.next_slice(items)
    assert routine.ready == loads


def test_a_loop_is_known_to_be_on_disk_once_it_has_been_compiled(monkeypatch, tmp_path):
    run = api.make("classic").run
    run.prepare()
    assert is_cached(*run.kernels.loop._call)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    assert not is_cached(*run.kernels.loop._call)
