"""Runs every example in docs/mazes.md."""

import re
from fractions import Fraction

import pytest
from command_line import ROOT, report, tdlab

from sim.errors import InputError
from sim.worlds.catalog import bundled_worlds, open_world
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.maze.maze import Maze

PAGE = (ROOT / "docs" / "mazes.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def table(first_heading):
    lines = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)[1].splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def test_the_table_of_bundled_mazes_is_true():
    rows = table("Name")
    assert [row[0] for row in rows] == [name for name in bundled_worlds() if isinstance(open_world(name), Maze)]
    for name, size, gamma, slip, value, _ in rows:
        maze = open_world(name)
        assert "×".join(map(str, maze.shape)) == size
        assert (maze.header["gamma"], maze.header["slip"]) == (float(gamma), float(Fraction(slip)))
        assert f"{report(f'solve --world {name}')['start_value']:.3f}" == value


def test_the_bridge_wins_once_slip_is_low():
    start, up, right = 27, 3, 2
    assert report("solve --world bridge")["policy"][start] == up
    assert report("solve --world bridge --slip 0.02")["policy"][start] == right


def test_the_first_file_is_solved_as_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "risky.txt").write_text(blocks("maze")[0], encoding="utf-8")
    (session,) = blocks("console")
    command, shown = session.removeprefix("$ tdlab ").split("\n", 1)
    assert tdlab(command) == (0, shown, "")


def test_the_other_files_are_bundled_mazes():
    for text, name in zip(blocks("maze")[1:], ["classic", "classic", "frozenlake"], strict=True):
        maze, bundled = parse_maze(text), open_world(name)
        assert (maze.cells.tolist(), maze.rewards.tolist()) == (bundled.cells.tolist(), bundled.rewards.tolist())


@pytest.mark.parametrize("row", table("File"))
def test_the_refusals_say_what_is_shown(row):
    with pytest.raises(InputError, match=row[1]):
        parse_maze(row[0].replace("/", "\n"))


@pytest.mark.parametrize("row", table("Textbook"))
def test_the_textbook_values_appear_with_the_exit_step(row):
    solved = (report(f"solve --world classic {flags}") for flags in (row[1], row[1].replace("--exit-step", "")))
    assert [f"{each['start_value']:.3f}" for each in solved] == row[2:]


def test_the_gymnasium_example_runs():
    (example,) = blocks("python")
    names = {}
    exec(example, names)
    assert names["state"] == 4
