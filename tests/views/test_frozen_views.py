"""A part of the frame is redrawn only if its view differs from the last, so a view must never change."""

import copy

import numpy as np
import pytest
from viewer import Viewer

from sim.views.memo import Memo, same


def arrays_in(view):
    if isinstance(view, np.ndarray):
        yield view
    elif isinstance(view, tuple | list | dict):
        for part in view.values() if isinstance(view, dict) else view:
            yield from arrays_in(part)


@pytest.mark.parametrize("in_hall", [False, True])
@pytest.mark.parametrize(
    ("world", "agent", "overlays"),
    [
        ("classic", "tabular", "expected"),
        ("classic", "tabular", "exact"),
        ("classic", "linear", ""),
        ("walk19", "tabular", ""),
        ("cartpole", "tabular", ""),
        ("cartpole", "binned", "q td"),
        ("cartpole", "linear", ""),
        ("cartpole", "neural", ""),
    ],
)
def test_later_steps_change_no_array_of_an_earlier_view(world, agent, overlays, in_hall):
    viewer = Viewer(world, agents=[agent])
    viewer.panel.shown |= set(overlays.split())
    viewer.app.hall.on, viewer.app.hall.chosen = in_hall, ("world", "map", "model", "curve", "errors")
    arrays = list(arrays_in(viewer.learn(200).screen()))
    copies = copy.deepcopy(arrays)
    viewer.learn(1).learn(600).screen()
    assert arrays
    np.testing.assert_equal(arrays, copies)


def test_views_are_the_same_only_if_every_number_is():
    assert same((1, np.arange(3)), (1, np.arange(3)))
    for other in ((1, np.array([0, 1, 3])), (1, np.arange(4)), (1,), (1, np.arange(3), 2), (1, None)):
        assert not same((1, np.arange(3)), other)


def test_a_result_stands_for_one_occasion_and_never_for_none():
    memo, counts = Memo(), iter(range(9))
    assert [memo.once_for(occasion, next, counts) for occasion in ("a", "a", "b", None, None)] == [0, 0, 1, 2, 3]
