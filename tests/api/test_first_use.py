"""A short job runs as plain Python in place of waiting for the compiler, and learns the same."""

import io
import math
import subprocess
import sys
import threading
from collections import defaultdict
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
import pytest
from command_line import ROOT, report

from agents.jit import cache
from agents.jit.arguments import kind_of
from agents.jit.kernels import uncompiled_file
from sim import api
from sim.run import first_use, kernels
from sim.run.first_use import PlainWork


@pytest.fixture
def compiled(monkeypatch):
    """Makes every kernel look new to this machine, and lists the functions whose machine code is then asked for."""
    asked, kernel, events = [], kernels.kernel, defaultdict(threading.Event)
    monkeypatch.setattr(kernels, "kernel", lambda *call: asked.append(call[0].__name__) or kernel(*call))
    monkeypatch.setattr(kernels, "when_loaded", lambda function, *arguments: events[function, kind_of(arguments)])
    for module in kernels, first_use:
        monkeypatch.setattr(module, "uncompiled_file", lambda *_: Path("new"))
    monkeypatch.setattr(kernels, "LOOP_COSTS", (math.inf, 1e-6))
    monkeypatch.setattr(kernels, "READING_COSTS", (math.inf, 1e-6))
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
    monkeypatch.setattr(kernels, "LOOP_COSTS", (0.5, 1e-6))
    learner, terminal = api.make("classic"), type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    with redirect_stderr(terminal):
        assert learner.train(10**6).steps == 10**6
    assert "interact" in compiled and learner.run.kernels.loop._work.seconds == 0
    assert "Compiling this world and agent" in terminal.getvalue()


def test_a_job_that_proves_slow_changes_to_compiled_code_and_learns_the_same(compiled, monkeypatch):
    monkeypatch.setattr(kernels, "LOOP_COSTS", (0.01, 1e-9))
    learner = api.make("classic").train(20_000)
    assert "interact" in compiled and learner.run.kernels.loop._work.seconds > 0
    assert np.array_equal(learner.q, compiled_q(steps=20_000))


def test_many_short_jobs_add_up_to_compiling(compiled):
    work = api.make("classic").train(100).run.kernels.loop._work
    work.compiling_seconds = work.seconds
    assert compiled == [] and work.items == 100
    assert api.make("classic").train(1).steps == 1 and compiled == ["interact"]


def test_code_on_disk_is_loaded_for_a_job_too_short_to_compile_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    work = PlainWork(compiling_seconds=2.0, least_seconds=0.001)
    ends = {
        (steps, cached): work.should_end(steps, cached.__bool__) for steps in (10, 1000) for cached in (False, True)
    }
    assert [case for case, end in ends.items() if end] == [(1000, True)]
    assert work.should_end(3000, lambda: False)


def test_a_loop_is_known_to_be_on_disk_once_it_has_been_compiled(monkeypatch, tmp_path):
    run = api.make("classic").run
    run.prepare()
    assert uncompiled_file(*run.kernels.loop._call) is None
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    assert uncompiled_file(*run.kernels.loop._call).parent == tmp_path
