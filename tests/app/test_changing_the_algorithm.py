"""In a live window, another algorithm, λ or replay needs other machine code, which is compiled off the frame."""

import threading
import time
from collections import defaultdict

import numpy as np
import pytest
from user import same_memory

from agents.jit.arguments import kind_of
from sim import first_use
from sim.app.commands import perform
from sim.app.launch import launch
from sim.ui.input.events import key_events
from sim.ui.window.session import Session, blank_surface

STEPS = 40
CHANGES = [("rule", "sarsa"), ("rule", "double-q"), ("lambda", 0.8), ("replay", True)]


class SlowCompiler:
    """Gives plain Python, once it is allowed to. It objects to a frame that waits, and to a call with other types."""

    def __init__(self):
        self.allowed, self.loaded = threading.Event(), defaultdict(threading.Event)

    def when_loaded(self, function, *arguments):
        return self.loaded[function, kind_of(arguments)]

    def kernel(self, function, *arguments):
        if function.__module__.startswith("sim.solver"):
            return function
        types = kind_of(arguments)
        if not self.loaded[function, types].is_set():
            assert threading.current_thread() is not threading.main_thread(), "a frame waited for the compiler"
            assert self.allowed.wait(30)
            self.loaded[function, types].set()

        def checked(*given):
            assert kind_of(given) == types
            with np.errstate(over="ignore"):
                function(*given)

        return checked


class LiveWindow:
    def __init__(self, compiler, world="classic", **choices):
        self.compiler, self.app = compiler, launch([world], choices={"initial_q": 1} | choices, simulated=False)
        self.app.paused = True
        self.session = Session(self.app, blank_surface((640, 360)))
        self.finish_compiling().app.panel.live_run.advance(STEPS)

    @property
    def run(self):
        return self.app.panel.run

    def press(self, keys):
        for key in keys.split():
            self.session.frame(key_events(key))
        return self

    def change(self, name, value):
        perform(self.app, ("set", name, value))
        self.session.frame()
        return self

    def finish_compiling(self):
        self.compiler.allowed.set()
        deadline = time.monotonic() + 30
        while self.app.jobs.running:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        self.compiler.allowed.clear()
        self.session.frame()
        assert self.app.panel.live_run.ready
        return self


@pytest.fixture
def compiler(monkeypatch):
    compiler = SlowCompiler()
    monkeypatch.setattr("sim.analysis.fine_map.POINTS", (5, 4))
    monkeypatch.setattr(first_use, "kernel", compiler.kernel)
    monkeypatch.setattr(first_use, "when_loaded", compiler.when_loaded)
    threads = set(threading.enumerate())
    yield compiler
    compiler.allowed.set()
    for thread in set(threading.enumerate()) - threads:
        if thread.daemon:  # A job that outlived the stand-in would go on to the real compiler.
            thread.join(30)


@pytest.mark.parametrize("change", CHANGES)
def test_frames_go_on_and_what_was_learned_is_kept(compiler, change):
    window = LiveWindow(compiler)
    learned = window.run.q
    assert len(np.unique(learned)) > 3
    assert np.array_equal(window.change(*change).run.q, learned)
    twin = window.run.copy()
    window.press("n n b c t n")
    assert (window.run.interpreted, window.run.steps) == (True, STEPS + 2)
    assert not window.finish_compiling().press("n").run.interpreted
    twin.advance(3)
    assert same_memory(window.run, twin)


def test_a_large_network_waits_for_its_code_while_frames_go_on(compiler):
    window = LiveWindow(compiler).change("agent", "neural").change("hidden", "64x64").press("n e left space t space")
    assert (window.app.panel.live_run.ready, window.run.steps) == (False, 0)
    assert window.finish_compiling().press("n").run.steps == 1


@pytest.mark.parametrize("change", CHANGES)
def test_stepping_back_across_a_change_is_exact(compiler, change):
    window = LiveWindow(compiler)
    earlier = window.run.copy()
    window.press("n").change(*change).finish_compiling()
    changed = window.run.copy()
    assert same_memory(window.press("n n b b").run, changed)
    earlier.retune(changed.choices)
    assert same_memory(window.press("b").run, earlier)
    earlier.step()
    assert same_memory(window.press("n").run, earlier)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("keys", [("g", ""), ("", "g")], ids=["greedy before", "greedy after"])
def test_a_greedy_run_never_waits_for_the_compiler(compiler, change, keys):
    window = LiveWindow(compiler).press(keys[0]).finish_compiling()
    window.change(*change).finish_compiling().press(keys[1]).press("n")
    assert (window.run.steps, window.app.panel.live_run.greedy.steps) == (STEPS, 1)


def test_lookahead_is_drawn_while_it_compiles(compiler):
    window = LiveWindow(compiler, "cartpole", rule="prediction", policy="lookahead")
    window.press("2")
    assert window.run.interpreted
    assert window.finish_compiling().press("n").run.steps == 1


def test_the_map_can_be_pointed_at_while_the_agent_compiles(compiler):
    window = LiveWindow(compiler, "cartpole").change("agent", "neural").change("hidden", "64x64")
    perform(window.app, ("point", (1, 1)))
    window.session.frame()
    assert (window.app.panel.live_run.ready, window.app.panel.pinned) == (False, (1, 1))


def test_a_long_wait_for_the_compiler_says_what_it_is_for(compiler):
    window = LiveWindow(compiler).change("rule", "sarsa")
    for paused, words in ((True, ""), (False, "Compiling the tabular agent. Until that is done, it learns slowly.")):
        window.app.paused, window.app.speed = paused, 1000
        window.session.frame(seconds=1)
        assert window.app.long_wait == words
    assert window.session.view().footer.text == words
    assert window.finish_compiling().app.long_wait == ""
