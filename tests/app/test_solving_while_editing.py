"""A large maze is solved once its edits pause."""

from concurrent.futures import Future
from types import SimpleNamespace

from sim.app import background_results
from sim.app.background_results import BackgroundResults
from sim.app.editing import painted
from sim.app.jobs import Jobs
from sim.run.run import Run
from sim.worlds.catalog import open_world


def test_a_stroke_of_edits_is_solved_only_at_its_end(monkeypatch):
    def at_once(work):
        future = Future()
        future.set_result(work())
        return future

    jobs, clock = Jobs(simulated=False), SimpleNamespace(now=0.0)
    monkeypatch.setattr(jobs, "start", at_once)
    monkeypatch.setattr(background_results, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(background_results, "MANY_STATES", 5)
    results, live_run = (
        BackgroundResults(jobs),
        SimpleNamespace(run=Run(open_world("classic")), ready=True),
    )
    first = results.find_exact(live_run)
    assert first is not None
    for column in (1, 2):
        live_run.run.retune({}, painted(live_run.run.world, 0, column, "pit"))
        assert results.find_exact(live_run) is None
        assert jobs.busy()
        clock.now += 0.3
    assert results.find_exact(live_run) is None
    clock.now += 0.3
    solved = results.find_exact(live_run)
    assert solved is not None and solved is not first
