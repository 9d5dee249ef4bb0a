import pytest
from reading import maze_file
from uncompiled import uncompiled
from viewer import Viewer

PAPER = {"slip": 0, "gamma": 0.8, "alpha": 0.5, "epsilon": 0, "initial_q": 0, "living_reward": 0}


@pytest.fixture
def corridor(tmp_path):
    """Every number in it can be worked out on paper."""
    with uncompiled():
        yield lambda plan="S . . G", **changes: Viewer(maze_file(tmp_path, plan), **PAPER | changes)
