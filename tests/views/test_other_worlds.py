"""The views of graphs, chains and continuous worlds, and of the models that learn in them."""

import math

import numpy as np
import pytest
from pytest import approx
from reading import number
from uncompiled import uncompiled
from viewer import Viewer

FORK = """start = fork
state, action, next, chance, reward
fork, ←, lane, 1, -2
fork, →, end, 1, 4
lane, →, end, 1, 6"""


@pytest.fixture
def fork(tmp_path):
    (tmp_path / "fork.txt").write_text(FORK, encoding="utf-8")
    with uncompiled():
        yield lambda **choices: Viewer(str(tmp_path / "fork.txt"), alpha=0.5, gamma=1, initial_q=0, **choices)


def test_each_action_of_a_graph_has_its_own_value_and_td_error(fork):
    graph = fork().drive("→←").world
    states, at, lane = graph.states, graph.states.names.index("fork"), graph.states.names.index("lane")
    assert (states.values[at].tolist(), states.greedy[at].tolist()) == ([-1, 2], [False, True])
    assert [states.pill(at, 0), states.pill(at, 1)] == [("−2.0", "worse"), ("+4.0", "better")]
    assert (states.pill(lane, 1), states.legal[lane].tolist()) == (None, [False, True])
    assert (graph.marks.move, graph.marks.present) == ((at, 0, lane), lane)


def test_a_sweep_calls_a_state_by_its_own_name(fork):
    assert fork().do("iterate", "value").do("step").view.card.place == "lane, →"


@uncompiled()
def test_a_queue_calls_a_state_by_its_own_name(tmp_path):
    rows = ["start = a", "state, action, next, chance, reward", "a, on, b, 1, 0", "b, on, c, 1, 0", "c, on, end, 1, 1"]
    (tmp_path / "line.txt").write_text("\n".join(rows))
    viewer = Viewer(str(tmp_path / "line.txt"), rule="prioritized-sweeping", planning=1, initial_q=0).learn(3)
    viewer.app.hall.on, viewer.app.hall.chosen = True, ("details",)
    assert [bar.label for bar in viewer.screen().parts[0, "details"].more.bars] == ["a on"]


@uncompiled()
def test_a_chain_is_measured_against_the_true_values():
    viewer = Viewer("walk19").learn(400)
    chain, true, learned = viewer.world, np.linspace(-0.9, 0.9, 19), viewer.run.q[1:-1, 0]
    assert chain.curves[0].y == approx(true, abs=1e-6)
    assert np.interp(range(1, 20), chain.curves[1].x, chain.curves[1].y) == approx(learned)
    assert number(chain.distance) == approx(math.sqrt(np.mean((learned - true) ** 2)), abs=0.00051)
    assert chain.rewards == ((0, "−1"), (20, "+1"))


@pytest.mark.parametrize(("arrow", "way"), [("←", -1), ("→", 1)])
def test_the_cart_is_pushed_the_way_of_its_action(arrow, way):
    viewer = Viewer("cartpole", agents=["binned"]).drive(arrow * 4)
    picture, (position, speed, angle, _) = viewer.world.picture, viewer.run.state
    assert picture.force.way == np.sign(speed) == way
    assert (picture.scene.position, picture.scene.angle, picture.total) == (position, angle, "4")
    assert number(picture.readings[2][1]) == approx(math.degrees(angle), abs=0.051)


def test_the_path_on_a_map_ends_at_the_present_state_with_its_newest_step():
    viewer = Viewer("cartpole", agents=["binned"]).drive("→→←→")
    shown = viewer.world.map
    assert shown.trajectory.ages[-1] == 0 and (np.diff(shown.trajectory.ages) < 0).all()
    for axis, share, value in zip(shown.map.axes, shown.trajectory.places[-1], viewer.run.state[2:], strict=True):
        assert np.interp(share, (0, 1), [*map(number, axis.ends)]) == approx(math.degrees(value), abs=1)


def test_each_variable_lights_the_bin_that_it_lies_in():
    viewer = Viewer("cartpole", agents=["binned"], bins="2x2x2x2").drive("→" * 8)
    # The cart has moved to the right, and so the pole falls to the left.
    assert [lit for _, _, lit in viewer.view.side.more.picture.variables] == [1, 1, 0, 0]


def test_a_linear_models_weights_are_listed_by_action():
    viewer = Viewer("cartpole", agents=["linear"], features="raw", initial_q=0)
    before, after = viewer.view.side.more.picture, viewer.drive("→").view.side.more.picture
    moved = after.weights - before.weights
    assert (after.updated, after.names[-1]) == (1, "b")
    assert not moved[:, 0].any() and moved[-1, 1] > 0
    assert viewer.view.side.more.title == "Raw: 2 × 5 weights"
    rows, left_out = after.lines(2)
    assert ([row.name for row in rows], left_out) == (["b"], "and 4 more, none larger")
    assert (len(after.lines(5)[0]), after.lines(5)[1]) == (5, "")


def test_mountain_cars_cost_to_go_is_minus_its_best_value():
    viewer = Viewer("mountaincar", initial_q=-7)
    shown = viewer.world.map.map
    assert shown.values.title == "Cost-to-go"
    for costs in (shown.values.summary, shown.values.values, shown.relief.heights):
        assert costs == approx(7)


def test_a_chain_marks_the_target_of_an_update_and_points_its_arrow_at_the_goal(corridor):
    chain = corridor(". " * 12 + "S G").drive("→").world
    assert (chain.marks.newest, chain.marks.target, chain.states.summary[12]) == (12, (1, "better"), 0.5)
    assert chain.arrows == ((12, (1, 0), "text"),)


def test_a_slow_step_carries_the_cart_from_where_it_was_to_where_it_is():
    viewer = Viewer("cartpole", agents=["binned"]).drive("→→→")
    was, now = viewer.run.state[0], viewer.drive("→").run.state[0]
    assert viewer.during("move", 0.25).world.picture.scene.position == approx(0.75 * was + 0.25 * now)


def test_every_lit_tile_holds_the_state():
    tiles = Viewer("mountaincar").learn(50).view.side.more.picture
    within = np.subtract(tiles.state, tiles.corners)
    assert len(np.unique(tiles.corners, axis=0)) > 1 and (within >= 0).all() and (within < 1).all()


@uncompiled()
def test_bairds_weights_are_numbered_as_in_the_book_and_scaled_by_their_unit():
    weights = Viewer("baird").world.weights
    assert {curve.name: curve.y[-1] for curve in weights.curves if curve.y[-1] != 1} == {"w7": 10}
    grown = weights._replace(curves=tuple(curve._replace(y=curve.y * 3e6) for curve in weights.curves))
    unit, _, curves = grown.first(8)
    assert (unit, curves[6].y[-1]) == ("in units of 1e7", 3)
