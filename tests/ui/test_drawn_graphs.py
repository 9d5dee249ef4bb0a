"""Graphs, tables and chains show the run's own numbers, each where it belongs."""

import re

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from reading import beside, inside, labelled, nearest, number, overlapping, starting
from small_envs import Hall
from uncompiled import uncompiled
from user import User

from sim.ui.maps import graph
from sim.views.graph import shapes


@pytest.fixture(autouse=True)
def without_compiling():
    with uncompiled():
        yield


@pytest.fixture(autouse=True)
def each_layout_found_once(monkeypatch):
    """A frame that is drawn afresh would search for the same layout again."""
    found, arrange = {}, shapes.arrange

    def remembered(*given):
        if repr(given) not in found:
            found[repr(given)] = arrange(*given)
        return found[repr(given)]

    monkeypatch.setattr(shapes, "arrange", remembered)


def under(marks, label):
    return nearest(marks, labelled(marks, label), 1, 0)[0].text


def face(marks):
    return max((mark for mark in marks if mark.kind == "dot" and mark.colour == (255, 255, 255)), key=width).area


def width(mark):
    return mark.area.w


def distance(one, other):
    return np.hypot(*np.subtract(one.center, other.center))


def ring_file(folder, count):
    rows = [
        f"s{at}, {name}, s{(at + step) % count}, 1, {at}"
        for at in range(count)
        for name, step in (("on", 1), ("stay", 0))
    ]
    (folder / "ring.txt").write_text("\n".join(["start = s0", "state, action, next, chance, reward", *rows]))
    return str(folder / "ring.txt")


def test_each_of_ten_parallel_actions_has_its_own_q_and_td_error():
    user = User("max-bias", epsilon=1).learn(400)
    marks, state = user.marks(), user.run.world.state_names.index("B")
    for name in (f"b{each}" for each in range(1, 11)):
        action, label = user.run.world.actions(user.run.settings).index(name), labelled(marks, name)
        assert number(beside(marks, name)) == pytest.approx(user.run.q[state, action], abs=0.051)
        pill = min(
            (mark for mark in marks if mark.kind == "pill"),
            key=lambda mark: abs(mark.area.centery - label.centery) * 50 + abs(mark.area.x - label.x - 100),
        )
        assert number(pill.text) == pytest.approx(user.run.visits(state).td_error[action], abs=0.051)
    assert labelled(marks, "left end").x < labelled(marks, "A").x


def test_sweeps_bring_the_nodes_to_the_values_worked_out_by_hand():
    user = User("commute").press("i")
    user.panel.iteration.sweep(100)
    marks = user.wait(1).marks()
    # At the station v = 2/3 × −2 + 1/3 × (−1 + v), and in the jam v = 1/2 × −2 + 1/2 × (−3 + v).
    assert [number(under(marks, name)) for name in ("home", "station", "jam")] == [-3.5, -2.5, -5]
    assert {"60%, r −3", "40%, r −2", "33%, r −1"} <= {mark.text for mark in marks}


def test_the_agent_passes_the_action_that_it_took_and_rests_where_that_led():
    user = User("commute", seed=1).press("n")
    last, motion, world = user.run.last, user.panel.motion, user.run.world
    cards = [mark.area for mark in user.marks() if mark.text == world.actions(user.run.settings)[last.action]]
    passed = []
    for share in np.linspace(0.3, 0.7, 9):
        motion.duration, motion.elapsed = 0.5, 0.5 * share
        passed.append(min(distance(face(user.marks()), card) for card in cards))
    assert min(passed) < 40
    marks = user.rest().marks()
    closest = min(world.state_names, key=lambda name: distance(face(marks), labelled(marks, name)))
    assert closest == world.state_names[last.next_state]


def test_a_world_too_large_for_a_graph_is_a_table_with_pages(tmp_path):
    user = User(ring_file(tmp_path, 200), epsilon=1, initial_q=0).learn(12)
    marks, state = user.marks(), user.run.world.state_names.index("s2")
    row = [number(mark.text) for mark in nearest(marks, labelled(marks, "s2"), 0, 1)[:2]]
    assert row == pytest.approx(user.run.q[state], abs=0.051)
    assert max(row) > 0
    pages = starting(marks, "1–").area
    assert "s2" not in [text for text, _ in user.drag((pages.x - 16, pages.centery)).texts()]
    assert user.click("Follow the agent").find("s2")


def test_a_gymnasium_world_with_no_picture_is_a_table(monkeypatch):
    monkeypatch.setitem(gymnasium.registry, "Plain-v0", EnvSpec("Plain-v0", Hall))
    user = User("gym:Plain-v0").learn(20)
    marks = user.marks()
    name = min((mark.area for mark in marks if mark.text == "1"), key=lambda area: area.x + area.y)
    assert [number(mark.text) for mark in nearest(marks, name, 0, 1)[:2]] == pytest.approx(user.run.q[1], abs=0.051)


def test_a_chain_plots_each_value_and_its_distance_from_the_truth():
    user = User("walk19").learn(1500)
    marks, values = user.marks(), user.run.q[1:-1, 0]
    dots = [mark.area for mark in inside(marks, user.grid(), "dot") if mark.area.w == pytest.approx(6.4)]
    assert np.corrcoef([dot.centery for dot in dots], values)[0, 1] == pytest.approx(-1)
    error = np.sqrt(np.mean((values - np.linspace(-0.9, 0.9, 19)) ** 2))
    assert number(starting(marks, "RMS error").text) == pytest.approx(error, abs=0.001)
    assert "true value" not in user.press("m").reads()


def test_bairds_weights_are_charted_and_step_back():
    user = User("baird").learn(100).learn(100).press("n n b")
    marks = user.marks()
    shown = [number(beside(marks, f"w{each}")) for each in range(1, 9)]
    assert shown == pytest.approx(user.run.model.parameters(), rel=0.05)
    assert [line.x[-3:].tolist() for line in user.session.canvas.curves if line.name == "w1"] == [[196, 200, 201]]


@pytest.mark.parametrize("theme", ["", "h"])
@pytest.mark.parametrize("worlds", [("commute", "walk19"), ("max-bias", "baird")])
def test_no_text_overlaps(worlds, theme):
    user = User(*worlds).learn(300)
    for keys in (f"{theme} n tab n", "c d tab c d"):
        marks = [mark for mark in user.press(keys).marks() if mark.text and mark.kind in ("text", "pill")]
        assert [mark.text for mark in marks if re.search(r"\b(nan|inf)\b|∞", mark.text)] == []
        assert overlapping([(mark.text, mark.area) for mark in marks]) == []


def test_a_move_that_ends_the_episode_in_a_live_state_says_so(tmp_path):
    rows = ["a, on, b, 1, 1, no", "b, back, a, 1, 2, yes", "b, leave, out, 1, 3, yes"]
    (tmp_path / "done.txt").write_text("\n".join(["state, action, next, chance, reward, done", *rows]))
    assert {"r +1", "r +2, ends", "r +3"} <= {mark.text for mark in User(str(tmp_path / "done.txt")).marks()}


def test_an_action_that_states_share_is_bold_from_just_those_where_it_is_best(tmp_path, monkeypatch):
    rows = [f"{state}, quit, end, 1, 1" for state in "abc"]
    rows += ["a, on, b, 1, 5", "b, on, c, 1, -5", "c, on, a, 1, -9"]
    (tmp_path / "quit.txt").write_text("\n".join(["state, action, next, chance, reward", *rows]))
    user = User(str(tmp_path / "quit.txt"), rule="prediction", policy="lookahead", epsilon=0.5).learn(300)
    widths = []
    monkeypatch.setattr(graph, "_draw_curves", lambda *drawn: widths.append(drawn[4]))
    user.marks()
    # The best moves are on from a, and quit from b and c.
    assert [width > graph.THIN for width in sorted(widths[:6])] == [False] * 3 + [True] * 3
