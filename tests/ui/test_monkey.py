"""The window survives a random user."""

import pytest
from monkey import play
from user import User

# Each of these would compile another loop, run thirty seeds or start a lesson. The long stream has them.
COSTLY = ("gym:", "algorithm", "explore", "traces", "lambda", "features", "next_variant", "band", "lessons", "record")


@pytest.mark.parametrize("seed", [0, 1])
def test_random_events_raise_nothing_and_show_no_nan(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user = User("classic", "cartpole")
    first = [panel.live_run for panel in user.app.panels]
    play(user, 300, seed, lambda command: not any(word in str(command) for word in (*COSTLY, "worlds")))
    assert [panel.live_run for panel in user.app.panels] != first
