"""The window survives a random user."""

import pytest
from monkey import play
from uncompiled import uncompiled
from user import User

# Each of these would compile another model's reading, run thirty seeds or start a lesson. The long stream has them.
COSTLY = ("gym:", "worlds", "algorithm", "features", "next_variant", "band", "lessons", "record")


@pytest.mark.parametrize("seed", [0, 1])
@uncompiled(reading=False)
def test_random_events_raise_nothing_and_show_no_nan(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sim.app.sources.learner.SIMULATED_EFFORT", 200)
    monkeypatch.setattr("sim.app.scheduler.HURRIED_EFFORT", 200)
    user = User("classic", "cartpole")
    first = [panel.live_run for panel in user.app.panels]
    play(user, 300, seed, lambda command: not any(word in str(command) for word in COSTLY))
    assert [panel.live_run for panel in user.app.panels] != first
