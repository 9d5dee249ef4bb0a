"""The other agents are compiled once, in another process, and only to the end does that count."""

from agents.jit.processes import python_process
from sim.app import compiling_ahead
from sim.app.jobs import Jobs


def test_compiling_ahead_is_tried_until_it_has_finished_and_again_for_a_new_version(tmp_path, monkeypatch):
    tries = tmp_path / "tries"
    monkeypatch.setattr(compiling_ahead, "QUIET_SECONDS", 0)
    monkeypatch.setattr(compiling_ahead.cache, "cache_folder", lambda: tmp_path)
    for version, status, expected in ("2", 1, "x"), ("2", 0, "xx"), ("2", 0, "xx"), ("3", 0, "xxx"):
        process = python_process(f"open({str(tries)!r}, 'a').write('x'); raise SystemExit({status})")
        monkeypatch.setattr(compiling_ahead, "python_process", lambda _, process=process: process)
        compiling_ahead.start(Jobs(simulated=False), version).join(30)
        assert tries.read_text() == expected
