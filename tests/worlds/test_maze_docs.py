"""The bundled mazes, and what the manual says about mazes."""

import re

import pytest
from command_line import report, tdlab
from manual import examples, read

from sim.errors import InputError
from sim.worlds.catalog import bundled_worlds, open_world
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.maze.maze import Maze

# Each has its shape, γ, slip and start value.
BUNDLED = {
    "classic": ((3, 4), 0.9, 0.2, 0.545),
    "bridge": ((5, 9), 0.95, 0.05, 0.493),
    "frozenlake": ((4, 4), 0.99, 2 / 3, 0.542),
    "frozenlake8": ((8, 8), 0.99, 2 / 3, 0.415),
    "rooms": ((11, 11), 0.97, 0.2, 0.475),
    "labyrinth": ((21, 21), 0.99, 0.1, 0.56),
    "gridworld": ((5, 5), 0.9, 0, 0.905),
    "corners": ((4, 4), 1, 0, -18.286),
    "walk": ((1, 7), 1, 0, 0.5),
    "walk19": ((1, 21), 1, 0, 0.0),
    "windy": ((7, 10), 1, 0, -15.0),
    "cliff": ((4, 12), 1, 0, -13.0),
    "dyna": ((6, 9), 0.95, 0, 0.513),
    "blocking": ((6, 9), 0.95, 0, 0.63),
    "shortcut": ((6, 9), 0.95, 0, 0.463),
}
SOLVED = """\
Near or far: gamma 0.95, slip 0.2, living reward -0.01
Start value 1.38742

Values
[+0.5]  1.2780  1.3874  1.5246  1.9589    [+2]
     #  1.1804  1.1258       X  1.8396  1.9589

Policy
[+0.5]  →  →  →  →  [+2]
     #  ↑  ←  X  →     ↑

0.5 or 2 is an exit paying that much, X is a fire pit paying −1, . is open, S is the start and # is a wall.
"""


def test_the_bundled_mazes_keep_their_rules_and_values():
    assert list(BUNDLED) == [name for name in bundled_worlds() if isinstance(open_world(name), Maze)]
    for name, expected in BUNDLED.items():
        maze, value = open_world(name), round(report(f"solve --world {name}")["start_value"], 3)
        assert (maze.shape, maze.header["gamma"], maze.header["slip"], value) == expected


def test_the_bridge_wins_once_slip_is_low():
    start, up, right = 27, 3, 2
    assert report("solve --world bridge")["policy"][start] == up
    assert report("solve --world bridge --slip 0.02")["policy"][start] == right


def test_the_manuals_first_maze_is_solved_and_its_symbols_are_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "risky.txt").write_text(examples("docs/mazes.md", "maze")[0], encoding="utf-8")
    assert tdlab("solve --world risky.txt") == (0, SOLVED, "")


def test_the_manuals_other_ways_of_writing_give_bundled_mazes():
    texts = [examples("docs/mazes.md", "maze")[1], *examples("docs/formats.md", "maze")]
    for text, name in zip(texts, ["classic", "classic", "frozenlake"], strict=True):
        maze, bundled = parse_maze(text), open_world(name)
        assert (maze.cells.tolist(), maze.rewards.tolist()) == (bundled.cells.tolist(), bundled.rewards.tolist())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("..QG/S...", "typo"),
        ("Discount factor,0.5/S,G", "may be a setting"),
        ("1,2,3/S,.,G", "column headings"),
        ("#####/#S G#/#####", "space open"),
        ("S01/00G", "bare 0"),
        ("S../.G", "ragged"),
        ("S,,G", "empty cell"),
        ("S;1,000", "two ways"),
        ("change: step 1,000: L open/SLG", "change cannot be"),
        ("gama = 0.5/SG", "did you mean gamma"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        parse_maze(lines.replace("/", "\n"))


def test_the_textbook_values_appear_with_the_exit_step():
    rows = re.findall(r"\| `--exit-step (.*)` \| (.*) \| (.*) \|", read("docs/mazes.md"))
    assert len(rows) == 2
    for flags, *values in rows:
        solved = (report(f"solve --world classic {flags} {switch}") for switch in ("--exit-step", ""))
        assert [f"{each['start_value']:.3f}" for each in solved] == values
