"""However a command ends, and whichever of its files cannot be written, the rest of its work is kept."""

import errno
import io
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import pytest
from command_line import report, rows, start, strict_json, tdlab

from sim import interrupts
from sim.cli.main import main
from sim.run.run import Run
from sim.saving.archive import load_run

posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
TRAIN = "train --world classic --csv a.csv --save run.tdlab"
SWEEP = "sweep --world classic --seeds 2 --episodes 20 --jobs 1 --csv a.csv --curves b.csv --plot c.svg"
DIVERGING = "--alpha 1 --gamma 1 --steps 1e9"
POLE = "train --world cartpole --features raw"
LOOPING_AGENT = """
import os, pathlib, signal, time
class Agent:
    steps = 0
    def values(self, state): return [0.0] * 4
    def learn(self, step):
        self.steps += 1
        if self.steps == 1000:
            {announce}
            while True: {wait}
"""


@pytest.fixture(autouse=True)
def hearing_every_signal():
    """The tests may have been started in the background, or by nohup."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in interrupts.INTERRUPTS}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.fixture
def midway(monkeypatch):
    """Arranges for something to happen once, when a run has finished ten episodes."""

    def arrange(*events):
        advance, waiting = Run.advance, list(events)

        def advance_and_check(run, *arguments):
            advance(run, *arguments)
            while run.episodes >= 10 and waiting:
                waiting.pop(0)()

        monkeypatch.setattr(Run, "advance", advance_and_check)
        monkeypatch.setattr("sim.experiments.sweep.can_restart", lambda run: False)  # Or a sweep would bypass it.

    return arrange


def sending(name):
    return lambda: signal.raise_signal(getattr(signal, name))


def names():
    return sorted(path.name for path in Path().iterdir())


def hold_open(monkeypatch, name):
    """What Windows does to a file that is open in a spreadsheet."""
    replace = Path.replace

    def refuse(draft, target):
        if target.name == name:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    Path(name).write_text("earlier")
    monkeypatch.setattr(Path, "replace", refuse)


@pytest.mark.parametrize("line", [f"train --load q.tdlab {DIVERGING}", f"{POLE} {DIVERGING}"])
def test_a_diverged_run_is_saved_beside_a_good_one(line):
    tdlab(f"{POLE} --alpha 0.001 --steps 100 --save q.tdlab")
    good = Path("q.tdlab").read_bytes()
    ran = tdlab(f"{line} --save q.tdlab")
    assert ran.status == 0 and "q-2.tdlab" in ran.err
    assert Path("q.tdlab").read_bytes() == good and load_run("q-2.tdlab").diverged


def test_a_run_replaces_one_that_is_no_better():
    for line in (f"{POLE} {DIVERGING}", f"{POLE} {DIVERGING}", f"{POLE} --steps 5", "train --load q --steps 5"):
        assert tdlab(f"{line} --save q").status == 0
    assert names() == ["q"] and load_run("q").steps == 10


@posix
@pytest.mark.parametrize(
    ("signals", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP SIGHUP", 129), ("SIGTERM SIGHUP", 143)]
)
def test_every_interrupt_keeps_the_run_and_its_rows(midway, signals, status):
    midway(*map(sending, signals.split()))
    ran = tdlab(f"{TRAIN} --steps 1e15 --json")
    result = strict_json(ran.out)
    assert (ran.status, ran.err, result["interrupted"], names()) == (status, "", True, ["a.csv", "run.tdlab"])
    assert load_run("run.tdlab").episodes == result["episodes"] == len(rows("a.csv"))


def test_a_second_ctrl_c_abandons_the_files(midway):
    midway(sending("SIGINT"), sending("SIGINT"))
    assert (tdlab(f"{TRAIN} --steps 1e15").status, names()) == (130, [])


@posix
def test_a_run_under_nohup_carries_on(midway):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    midway(sending("SIGHUP"))
    assert report(f"{TRAIN} --episodes 9000")["episodes"] == 9000


@posix
@pytest.mark.parametrize(
    ("line", "files"),
    [(f"{TRAIN} --steps 1e15", ["a.csv", "run.tdlab"]), (f"{SWEEP} --seeds 999", ["a.csv", "b.csv", "c.svg"])],
)
def test_files_are_written_when_the_terminal_has_closed(monkeypatch, line, files):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EIO, "Input/output error")

    advance = Run.advance

    def hang_up(run, *arguments):
        advance(run, *arguments)
        if run.settings.seed or run.episodes > 20:
            signal.raise_signal(signal.SIGHUP)

    monkeypatch.setattr(Run, "advance", hang_up)
    monkeypatch.setattr("sim.experiments.sweep.can_restart", lambda run: False)  # Or a sweep would bypass it.
    with redirect_stdout(Closed()), redirect_stderr(Closed()):
        assert main(line.split()) == 129
    assert names() == files


def test_an_interrupted_evaluation_reports_the_episodes_that_ended(midway):
    tdlab("train --world classic --steps 50000 --save agent")
    midway(sending("SIGTERM"))
    ran = tdlab("evaluate agent --slip 0 --episodes 1e12 --json")
    result = strict_json(ran.out)
    assert (ran.status, result["interrupted"], result["mean_return"], result["mean_steps"]) == (143, True, 1, 5)


@posix
def test_outside_a_command_sigterm_still_ends_the_process_after_the_step():
    script = """
import signal
from sim.interrupts import deferring_interrupts
with deferring_interrupts():
    signal.raise_signal(signal.SIGTERM)
    print("the step ended", flush=True)
print("carried on")
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert (ran.returncode, ran.stdout) == (-signal.SIGTERM, "the step ended\n")


@posix
@pytest.mark.parametrize(("command", "wait"), [("train --csv a.csv", "pass"), ("sweep --jobs 1", "time.sleep(999)")])
def test_one_sigterm_ends_a_command_whose_agent_loops(monkeypatch, command, wait):
    monkeypatch.setattr(interrupts, "REPEAT_SECONDS", 0.01)
    monkeypatch.setattr(interrupts, "PATIENCE_SECONDS", 0.1)
    # A call older than this ends with an error that names its line instead, and a busy machine would make it so.
    monkeypatch.setattr("sim.user_code.time_limit.STUCK_SECONDS", 60)
    Path("AG.py").write_text(LOOPING_AGENT.format(announce="signal.raise_signal(signal.SIGTERM)", wait=wait))
    ran = tdlab(f"{command} --world classic --agent AG.py --steps 1e6 --json")
    result = strict_json(ran.out)
    assert (ran.status, result["interrupted"]) == (143, True)
    assert "episodes" not in result or len(rows("a.csv")) == result["episodes"] > 0


@posix
def test_an_interrupt_lets_the_compiler_finish_and_cuts_short_only_what_follows(monkeypatch):
    monkeypatch.setattr(interrupts, "REPEAT_SECONDS", 0)
    monkeypatch.setattr(interrupts, "PATIENCE_SECONDS", 0.01)
    reached = []
    compiling = "signal.raise_signal(signal.SIGINT); time.sleep(0.3); reached.append('compiled')"
    signal.signal(signal.SIGINT, lambda *_: reached.append("handled"))
    with interrupts.deferring_interrupts() as asked, interrupts.cutting_short(asked):
        exec(compiling, {"__name__": "numba.core.compiler", "signal": signal, "time": time, "reached": reached})
        time.sleep(60)
        reached.append("slept")
    assert reached == ["compiled", "handled"]


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_sweeps_workers_end_with_it_even_if_their_agent_loops(name, status):
    announce = "pathlib.Path(f'{os.getpid()}.pid').touch()"
    Path("agent.py").write_text(LOOPING_AGENT.format(announce=announce, wait="time.sleep(0.01)"))
    with start("sweep --world classic --agent agent.py --steps 1e6 --jobs 2") as process:
        try:
            while process.poll() is None and len(list(Path().glob("*.pid"))) < 2:
                time.sleep(0.02)
            process.send_signal(getattr(signal, name))
            assert process.wait(60) == status
            # Workers share the pipe, so it ends only when they all have.
            assert select.select([process.stdout], [], [], 60)[0] and process.stdout.read() == b""
        except BaseException:
            process.kill()
            for worker in Path().glob("*.pid"):
                with suppress(ProcessLookupError):
                    os.kill(int(worker.stem), signal.SIGKILL)
            raise


@pytest.mark.parametrize("failure", ["held open", "now a folder"])
@pytest.mark.parametrize(
    ("line", "name"),
    [(f"{TRAIN} --episodes 50", "a.csv"), (f"{TRAIN} --episodes 50", "run.tdlab"), (SWEEP, "a.csv"), (SWEEP, "b.csv")],
)
def test_a_file_that_cannot_have_its_name_gets_another_and_costs_nothing_else(monkeypatch, midway, line, name, failure):
    line = line.replace(" --plot c.svg", "")
    expected = report(line)
    tables = {path.name: path.read_text() for path in Path().glob("*.csv")}
    files, other = names(), name.replace(".", "-2.")
    for path in files:
        Path(path).unlink()
    hold_open(monkeypatch, name) if failure == "held open" else midway(Path(name).mkdir)
    ran = tdlab(f"{line} --json")
    assert ran.status == 2 and f"cannot write {name}" in ran.err and other in ran.err
    assert strict_json(ran.out) | {"seconds": 0} == expected | {"seconds": 0}
    assert names() == sorted([*files, other])
    assert {table: Path(other if table == name else table).read_text() for table in tables} == tables


def test_a_run_whose_folder_has_gone_is_kept_in_the_working_folder(midway):
    Path("stick").mkdir()
    midway(Path("stick").rmdir)
    ran = tdlab("train --world classic --episodes 50 --save stick/run.tdlab")
    (kept,) = names()
    assert ran.status == 2 and kept in ran.err and load_run(kept).episodes == 50


@posix
def test_a_disk_that_fills_midway_costs_only_the_later_rows():
    import resource

    report("train --world classic --episodes 30000 --csv whole.csv")
    Path("a.csv").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        ran = tdlab(f"{TRAIN} --episodes 30000")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    kept = rows("a-2.csv")
    assert ran.status == 2 and "30,000 episodes" in ran.out and f"up to episode {len(kept):,} " in ran.err
    assert kept == rows("whole.csv")[: len(kept)] and load_run("run.tdlab").episodes == 30000
    assert names() == ["a-2.csv", "a.csv", "run.tdlab", "whole.csv"] and Path("a.csv").read_text() == "earlier"


def test_a_failed_write_is_reported_after_an_interrupt_too(monkeypatch, midway):
    hold_open(monkeypatch, "a.csv")
    midway(sending("SIGTERM"))
    ran = tdlab(f"{TRAIN} --steps 1e15")
    assert ran.status == 143 and "a-2.csv" in ran.err and len(rows("a-2.csv")) == load_run("run.tdlab").episodes
