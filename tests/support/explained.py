"""A run with its inside view open, and no window."""

from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun
from sim.run.building import build_run
from sim.worlds.catalog import open_world


def live(world, steps=0, explaining=True, **choices):
    live_run = LiveRun(build_run(open_world(str(world)), choices), Jobs(simulated=True))
    live_run.explaining = explaining
    if steps:
        live_run.advance(steps)
    return live_run


def look(live_run):
    live_run.inspect(None, held=True)
    return live_run.explanation


def step(live_run):
    """Returns copies of the run's arrays from before the step, and the step's explanation."""
    before = live_run.run.snapshot().arrays
    live_run.advance(1)
    explanation = look(live_run)
    assert (explanation.step, explanation.last, explanation.missing) == (live_run.active.steps, live_run.last, "")
    return before, explanation
