"""Pictures of worlds show the right numbers, in the right places."""

import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest
from command_line import refusal, tdlab
from matplotlib.figure import Figure
from uncompiled import uncompiled

from sim import api
from sim.figures import figure_4_1
from sim.plots import fonts
from sim.plots.style import save
from sim.plots.value_map import _name_regions


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def arrows(figure):
    """The row and column of each arrow's cell, and the way that it points."""
    (drawn,) = (each for each in figure.axes[0].collections if each.get_gid() == "arrows")
    found = set()
    for path in drawn.get_paths():
        middle = path.vertices.mean(axis=0)
        right, down = np.sign((middle - middle.round()).round(1))
        found.add(
            (round(middle[1]), round(middle[0]), {(1, 0): "→", (-1, 0): "←", (0, 1): "↓", (0, -1): "↑"}[right, down])
        )
    return found


@pytest.mark.parametrize("show", ["arrows", "values arrows"])
def test_a_grid_has_an_arrow_for_every_tied_move(show):
    figure = api.solve("S . .\n# . G\n", slip=0, gamma=0.5).plot(show=show)
    assert arrows(figure) == {(0, 0, "→"), (0, 1, "→"), (0, 1, "↓"), (0, 2, "↓"), (1, 1, "→")}
    numbers = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert (numbers.get((0, 0)), numbers.get((1, 0))) == (("0.25", "0.50") if "values" in show else (None, None))


def test_a_learner_that_knows_nothing_has_no_arrows():
    assert arrows(api.make("classic").plot(show="arrows")) == set()


def test_a_chain_shows_learned_against_true_values_on_the_axes_given():
    learner, figure = api.make("walk").train(episodes=10), Figure()
    assert learner.plot(figure.add_subplot()) is figure
    true, learned = figure.axes[0].lines
    assert true.get_ydata() == pytest.approx(np.arange(1, 6) / 6)
    assert learned.get_ydata() == pytest.approx(learner.q[1:6, 0])


def test_a_graph_shows_names_as_they_are_written(tmp_path):
    text = "title = $\\bad$\nstate, action, next, chance, reward\n$\\a$, go, end, 1, 4\n$\\a$, stop, end, 1, -7\n"
    figure = api.solve(text).plot()
    save(figure, tmp_path / "graph.svg")
    assert {"$\\a$", "go", "stop", "end", "4", "−7"} <= set(texts(figure))


def named(name):
    return api.solve(f"state,action,next,chance,reward\nhere,go,{name},1,1\n")


def test_a_letter_is_drawn_from_any_font_that_has_it(tmp_path):
    with warnings.catch_warnings(action="error", category=UserWarning):  # Matplotlib warns of each box that it draws.
        named("\N{SCRIPT SMALL G}").plot().savefig(tmp_path / "g.png")  # Its STIX has this letter, and its DejaVu not.


def test_a_letter_that_no_font_has_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(fonts, "_family_with", lambda letter: None)
    save(named("日本").plot(), tmp_path / "g.png")
    assert "no font that has 日本" in capsys.readouterr().err


def test_an_action_that_is_drawn_once_for_all_states_is_marked_in_just_those_where_it_is_best():
    rows = [f"{state},quit,end,1,1\n{state},work,end,1,{pay}" for state, pay in zip("abc", (2, 0, 1), strict=True)]
    figure = api.solve("\n".join(["state,action,next,chance,reward", *rows])).plot(show="arrows")
    # Two curves lead to quit and one leaves it. Work is best in two states, with a curve in and a curve out for each.
    assert sum(line.get_linewidth() > 1 for line in figure.axes[0].lines) == 3 + 4


def test_figure_4_1_has_0_in_its_terminal_corners():
    figure = figure_4_1.draw({})
    plt.close(figure)
    for ax in figure.axes:
        assert [text.get_text() for text in ax.texts if text.get_position() in ((0, 0), (3, 3))] == ["0", "0"]


def test_no_curve_crosses_a_graphs_start_label():
    rows = "a,go,b,.5,1 a,go,a,.5,0 a,stay,a,1,0 b,back,a,1,0"
    ax = api.solve("\n".join(["state,action,next,chance,reward", *rows.split()])).plot().axes[0]
    (label,) = (text for text in ax.texts if text.get_text() == "start")
    points = np.vstack([line.get_xydata() for line in ax.lines])
    assert not (abs(points - label.get_position()) < (1.3 * label.height, 0.6 * label.height)).all(axis=1).any()


def test_every_region_with_room_is_named_and_every_action_at_least_once():
    stripes = np.repeat([0, 1, 0, 1, 0, 2], [10, 10, 10, 18, 1, 1])
    figure, places = Figure(), np.arange(50)
    _name_regions(figure.add_subplot(), np.eye(3, dtype=bool)[np.tile(stripes, (50, 1))], places, places, "abc")
    named = sorted((text.get_position()[0], text.get_text()) for text in figure.axes[0].texts)
    assert [name for _, name in named] == ["abc"[stripes[x]] for x, _ in named] == list("ababc")


def test_mountain_cars_map_is_its_cost_to_go_with_position_across():
    with uncompiled():
        learner = api.make("mountaincar", agent="binned", bins=(4, 3), initial_q=0).train(600)
        ax = learner.plot().axes[0]
        middles = [(-1.2 + 0.45 * (x + 0.5), 0.14 / 3 * (v - 1)) for v in range(3) for x in range(4)]
        costs = -learner.values(middles).max(axis=1)
    assert costs.any() and ax.collections[0].get_array().ravel().tolist() == costs.tolist()
    assert ax.get_xlim() == pytest.approx((-1.2, 0.6))


def test_the_largest_maze_makes_a_small_svg(tmp_path):
    maze = "\n".join(["S" + "." * 299, *["." * 300] * 298, "." * 299 + "G"])
    save(api.make(maze).plot(), tmp_path / "large.svg")
    assert (tmp_path / "large.svg").stat().st_size < 200_000


@pytest.mark.parametrize(
    ("command", "name", "opening"), [("solve", "a.pdf", b"%PDF"), ("train --episodes 50", "a.png", b"\x89PNG")]
)
def test_the_commands_write_a_plot_and_check_its_path_first(command, name, opening, tmp_path):
    assert tdlab(f"{command} --world classic --plot {tmp_path / name}").status == 0
    assert (tmp_path / name).read_bytes().startswith(opening)
    assert "must end in" in refusal(f"{command} --world nowhere --plot {tmp_path}/a.jpg")
    assert "cannot write" in refusal(f"{command} --world nowhere --plot {tmp_path}/missing/a.png")


def test_an_unknown_part_is_refused():
    with pytest.raises(api.InputError, match="show must be"):
        api.solve("classic").plot(show="colours")
