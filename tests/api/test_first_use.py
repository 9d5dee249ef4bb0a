"""A short job runs as plain Python in place of waiting for the compiler, and learns the same."""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from sim import api
from sim.run import first_use, kernels


@pytest.fixture
def compiled(monkeypatch):
    """Makes every loop look new to this machine, and lists the functions whose machine code is then asked for."""
    asked, kernel = [], kernels.kernel
    monkeypatch.setattr(kernels, "kernel", lambda *call: asked.append(call[0].__name__) or kernel(*call))
    monkeypatch.setattr(kernels, "uncompiled_file", lambda *_: Path("new"))
    monkeypatch.setattr(kernels, "when_loaded", lambda *_: kernels.threading.Event())
    monkeypatch.setattr(first_use, "_spent", defaultdict(float))
    monkeypatch.setattr(first_use, "PLAIN_SECONDS", math.inf)
    return asked


def compiled_q(steps):
    learner = api.make("classic")
    learner.run.advance(steps)
    return learner.q


def test_a_short_job_and_its_report_compile_nothing(compiled):
    learner = api.make("classic").train(300)
    q, report = learner.q, learner.report()
    assert compiled == [] and report["steps"] == 300
    assert q.any() and np.array_equal(q, compiled_q(300))


def test_a_long_job_compiles_before_its_first_step(compiled, monkeypatch):
    monkeypatch.setattr(kernels, "as_python", None)
    assert api.make("classic").train(10**6).steps == 10**6
    assert "interact" in compiled


def test_a_job_that_proves_slow_changes_to_compiled_code_and_learns_the_same(compiled, monkeypatch):
    monkeypatch.setattr(first_use, "PLAIN_SECONDS", 1e-9)
    q = api.make("classic").train(300).q
    assert "interact" in compiled and first_use._spent[Path("new")] > 0
    assert np.array_equal(q, compiled_q(300))


def test_many_short_jobs_add_up_to_compiling(compiled, monkeypatch):
    api.make("classic").train(100)
    monkeypatch.setattr(first_use, "PLAIN_SECONDS", first_use._spent[Path("new")])
    monkeypatch.setattr(kernels, "as_python", None)
    assert api.make("classic").train(100).steps == 100
    assert "interact" in compiled


def test_a_loop_is_known_to_be_on_disk_once_it_has_been_compiled(monkeypatch, tmp_path):
    run = api.make("classic").run
    run.prepare()
    call = run.kernels._calls[kernels.LOOP]
    assert kernels.uncompiled_file(*call) is None
    monkeypatch.setattr("agents.jit.cache.cache_folder", lambda: tmp_path)
    assert kernels.uncompiled_file(*call).parent == tmp_path
