"""A user's code cannot take the program down, or leak into another user's."""

import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from command_line import refusal, report, tdlab

from agents.jit.arguments import kind_of
from sim.app.launch import launch
from sim.run.run import Run
from sim.ui.input.events import key_events
from sim.ui.window.session import Session, blank_surface
from sim.user_code import time_limit
from sim.user_code.copying import Frozen
from sim.user_code.errors import AgentError
from sim.user_code.loading import load_agent
from sim.worlds.catalog import open_world

TEMPLATE = """\
{top}
class Mine:
    def __init__(self, task):
        {init}
    def values(self, state):
        {values}
    def learn(self, step):
        {learn}
"""
LOOP = "while True: pass"
STUBBORN = (
    "while True:\n            try:\n                while True: pass\n            except{}:\n                pass"
)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setenv(time_limit.VARIABLE, "0.15")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def write_agent(name="mine.py", top="", init="pass", values="return [0] * 4", learn="pass"):
    return write(name, TEMPLATE.format(top=top, init=init, values=values, learn=learn))


def run_of(file):
    return Run(open_world("classic"), {"agent": "custom"}, custom=load_agent(file))


# Each agent's own modules


@pytest.mark.parametrize(
    "parts",
    [
        {"top": "import features", "values": "return [features.N] * 4"},
        {"values": "from features import N; return [N] * 4"},
        {"values": "import kit.deep; return [kit.deep.get()] * 4"},
        {"top": "from kit import deep as d", "values": "return [d.get()] * 4"},
        {"top": "import plain.part as part", "values": "return [part.N] * 4"},
        {"top": "from importlib import import_module", "values": "return [import_module('features').N] * 4"},
        {"init": "self.get = lambda: __import__('features').N * task.actions / 4", "values": "return [self.get()] * 4"},
        {"top": "import features", "init": "self.box = features.Box()", "values": "return [self.box.get()] * 4"},
        {"top": "import agents; from sim.api import Task", "values": "return [agents.N] * 4"},
        {"top": "import sim; from sim.api import Task", "values": "return [sim.N] * 4"},
        {"top": "import statistics, numpy", "values": "return numpy.full(4, statistics.N)"},
    ],
)
def test_two_agents_on_two_threads_and_their_copies_each_use_their_own_modules(parts):
    path, modules = list(sys.path), {name: sys.modules.get(name) for name in ("features", "agents", "kit", "sim")}
    for number, folder in enumerate(("alice", "bob"), 1):
        write(f"{folder}/features.py", f"N = {number}\nclass Box:\n    def get(self): import agents; return agents.N")
        for name in ("agents", "sim", "statistics", "kit/__init__", "plain/part"):
            write(f"{folder}/{name}.py", f"N = {number}")
        write(f"{folder}/kit/deep.py", "from . import N\ndef get(): import features; return min(N, 9) * features.N / N")
        write(f"{folder}/numpy/notes.txt", "A folder of data hides no library.")
        write_agent(f"{folder}/agent.py", **parts)

    def seen(folder):
        run = run_of(f"{folder}/agent.py")
        return run.step().q_before, run.values([0])[0, 0]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(seen, ("alice", "bob"))) == [(1, 1), (2, 2)]
    assert sys.path == path and modules == {name: sys.modules.get(name) for name in modules}


def test_a_sweep_gives_each_agent_its_own_modules():
    for folder in ("alice", "bob"):
        write(f"{folder}/features.py", f"def note(): open('{folder}.txt', 'w').close()")
        write_agent(f"{folder}/agent.py", top="import features", init="features.note()")
    report("sweep --world classic --agent alice/agent.py,bob/agent.py --seeds 1 --steps 200 --jobs 1")
    assert Path("alice.txt").exists() and Path("bob.txt").exists()


@pytest.mark.parametrize(("text", "message"), [("\n1 / 0", "line 2: ZeroDivisionError"), ("if", "line 1: SyntaxError")])
def test_a_mistake_in_a_neighbour_names_that_file(text, message):
    write("features.py", text)
    assert f"features.py, {message}" in refusal(
        f"train --world classic --steps 1 --agent {write_agent(top='import features')}"
    )


# Copies


def test_a_copy_has_its_own_closures_but_shares_code_and_globals():
    def counter():
        counts = [0]

        def count(times):
            counts[0] += 1
            return count(times - 1) if times > 1 else (counts[0], globals())

        return count

    class Local:
        def method(self):
            pass

    original, method = Local(), Local.method
    original.count = counter()
    twin = Frozen(original).thaw()
    total, namespace = twin.count(3)
    assert (total, original.count(1)[0]) == (3, 1)
    assert namespace is globals() and type(twin) is Local and Local.method is method


# What `values` may return

TENSOR = """\
class Tensor:
    def __init__(self, data): self.data = data
    def __len__(self): return len(self.data)
    def __iter__(self): return map(Tensor, self.data)
    def __float__(self): return float(self.data)
    def __contains__(self, item): raise RuntimeError("Tensor.__contains__ only supports Tensor or scalar")
    def __array__(self, *args, **options): raise RuntimeError("Can't call numpy() on Tensor that requires grad")
    def tolist(self): return self.data
"""


@pytest.mark.parametrize(
    "values", ["Tensor([1.0, 2.0, 3.0, 4.0])", "list(Tensor([1, 2, 3, 4]))", "np.float32([1, 2, 3, 4])", "range(1, 5)"]
)
def test_values_may_be_a_tensor_or_any_row_of_numbers(values):
    write("tensors.py", TENSOR)
    run = run_of(write_agent(top="from tensors import Tensor; import numpy as np", values=f"return {values}"))
    assert run.values([0]).tolist() == [[1, 2, 3, 4]] and run.step(1).q_before == 2


@pytest.mark.parametrize("values", ["'1234'", "{1, 2, 3, 4}", "[None] * 4", "[[1, 2]] * 4", "dict.fromkeys(range(4))"])
def test_anything_else_is_refused(values):
    with pytest.raises(AgentError, match="line 5: ValueError: values must return a list of 4 numbers"):
        run_of(write_agent(values=f"return {values}")).step()


# Code that does not come back


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"top": LOOP}, "line 1: stopped"),
        ({"init": LOOP}, "line 4: stopped"),
        ({"values": LOOP}, "line 6: stopped"),
        ({"learn": LOOP}, "line 8: stopped"),
        ({"learn": STUBBORN.format(" Exception")}, "line 10: stopped"),
        ({"learn": STUBBORN.format("")}, "line 10: stopped"),
        ({"top": "import sys; sys.exit()"}, "line 1: SystemExit"),
        ({"init": "exit(3)"}, "line 4: SystemExit: 3"),
        ({"learn": "input('Go on?')"}, "line 8: RuntimeError: an agent cannot wait for input()"),
        ({"values": "return self.values(state)"}, "line 6: RecursionError"),
        ({"learn": "raise GeneratorExit"}, "line 8: GeneratorExit"),
    ],
)
def test_train_ends_and_names_the_line(parts, message, short_limit):
    assert f"mine.py, {message}" in refusal(f"train --world classic --steps 9 --agent {write_agent(**parts)}")


def test_the_limit_is_for_each_call_and_spares_a_slow_library(short_limit, monkeypatch, tmp_path):
    write("libraries/large_library.py", "import time; time.sleep(0.3)")
    monkeypatch.syspath_prepend(tmp_path / "libraries")
    run = run_of(write_agent(top="import large_library, time", learn="time.sleep(0.01)"))
    run.advance(25)
    assert run.steps == 25


def test_a_bad_limit_is_refused(monkeypatch):
    monkeypatch.setenv(time_limit.VARIABLE, "soon")
    assert "number of seconds" in refusal(f"train --world classic --steps 9 --agent {write_agent()}")


@pytest.mark.skipif(signal.getsignal(signal.SIGINT) == signal.SIG_IGN, reason="started deaf to Ctrl+C")
def test_ctrl_c_in_a_loop_names_the_line():
    top = "import signal, time; press = lambda: signal.raise_signal(signal.SIGINT)"
    file = write_agent(top=top, learn="while True: time.sleep(0.6); press(); press()")
    ran = tdlab(f"train --world classic --steps 9 --agent {file}")
    assert ran.status == 130 and "mine.py, line 1: KeyboardInterrupt" in ran.err


@pytest.mark.parametrize("learn", [LOOP, "import time; time.sleep(600)"])
def test_a_headless_window_ends_and_names_the_line(learn, short_limit):
    panels = report(f"--headless --world classic --paused --keys 'n n b n' --agent {write_agent(learn=learn)}")[
        "panels"
    ]
    assert "mine.py, line 8: stopped" in panels[0]["error"]


# The live window


class LiveWindow:
    def __init__(self, file, world="classic"):
        self.app = launch([world], [file], simulated=False)
        self.app.paused = True
        self.session = Session(self.app, blank_surface((960, 600)))
        self.until(lambda: self.live_run.ready)

    @property
    def live_run(self):
        return self.app.panel.live_run

    def press(self, keys):
        for key in keys.split():
            self.frame(key_events(key))

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            self.frame()

    def frame(self, events=()):
        self.session.frame(events)
        self.app.start_learning(0.005)
        self.app.finish_learning()


def test_an_agents_types_can_be_sent_to_the_process_that_compiles_for_the_window():
    kind = kind_of(run_of(write_agent()).agent.algorithm)
    assert pickle.loads(pickle.dumps(kind)) == kind


@pytest.mark.parametrize("method", ["init", "values", "learn"])
def test_the_window_answers_while_the_agent_is_held_up_and_loses_no_step(method, monkeypatch):
    entered, go = threading.Event(), threading.Event()
    monkeypatch.setattr(sys, "hold_up", lambda: entered.set() or go.wait(), raising=False)
    hold_up = "sys.hold_up()" + "; return [0] * 4" * (method == "values")
    window = LiveWindow(write_agent(top="import sys", **{method: hold_up}))
    window.press("n n n")
    window.until(entered.is_set)
    window.press("space")
    assert not window.app.paused
    window.press("space")
    assert (window.live_run.run.steps, window.live_run.problem) == (0, None) and window.app.animating()
    go.set()
    window.until(lambda: not window.live_run.stepping)
    assert window.live_run.run.steps == 3


def test_the_window_stops_a_loop_and_can_start_again(short_limit):
    window = LiveWindow(write_agent(init="self.n = 0", learn="self.n += 1\n        while self.n > 2: pass"))
    window.press("n n n n")
    window.until(lambda: window.live_run.problem)
    assert "mine.py, line 9: stopped" in window.live_run.problem
    window.press("r")
    window.until(lambda: window.live_run.ready)
    window.press("n")
    window.until(lambda: window.live_run.run.steps == 1)


def test_a_slow_agents_overlay_lags_and_then_is_right():
    window = LiveWindow(write_agent(top="import time", values="time.sleep(0.02); return [state + 1] * 4"))
    value_map, live = window.live_run.value_map, window.live_run.run.table.live
    window.until(lambda: value_map.readings)
    assert not value_map.current
    window.until(lambda: value_map.current)
    assert np.array_equal(value_map.best, np.where(live, np.arange(12) + 1, 0))


def test_code_can_be_traced_while_a_blocked_call_has_yet_to_stop():
    """The inside view traces a step. Python 3.11 would spin at its first call until the blocked thread woke."""
    go, stopped = threading.Event(), []

    def blocked():
        try:
            go.wait()
        except KeyError:
            stopped.append(True)

    def traced():
        sys.settrace(lambda *_: None)
        write_agent()

    waiting, tracing = threading.Thread(target=blocked), threading.Thread(target=traced)
    waiting.start()
    time.sleep(0.05)
    time_limit.raise_in_thread(waiting.ident, KeyError)
    tracing.start()
    tracing.join(5)
    stuck = tracing.is_alive()
    go.set()
    waiting.join()
    assert stopped and not stuck
