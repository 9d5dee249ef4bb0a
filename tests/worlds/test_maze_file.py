"""Maze files as people type, paste and export them."""

import random
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sim.errors import InputError
from sim.settings import Settings, check_choices
from sim.worlds.catalog import open_world
from sim.worlds.maze.files.maze_file import MAX_BYTES, format_maze, parse_maze
from sim.worlds.maze.maze import Cell, Maze

GRID = "S.#G\n.C.X\nH...\n"
CELLS = [
    [Cell.START, Cell.OPEN, Cell.WALL, Cell.EXIT],
    [Cell.OPEN, Cell.CLIFF, Cell.OPEN, Cell.EXIT],
    [Cell.EXIT, Cell.OPEN, Cell.OPEN, Cell.OPEN],
]
REWARDS = [[0, 0, 0, 1], [0, 0, 0, -1], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        GRID.lower().replace("\n", "\r"),
        "\ufeffSF#G \r\n\r\n_C_X\r\nHFFF",
        "  S  _  #  +1\n  _  C  _  −1\n +0  _  _  _",
        "S . # 1,0\n. C . -1,0\nH . . .",
        "S\t.\t#\t1e0\n.\tC\t.\t-1.00\nH\t.\t.\t.\t\t",
        "\tS . # G\n\t. C . X\n\tH . . .",
        "S, ., #, G\n., C, ., X\nH, ., ., .",
        ",,,,\n,S,.,#,1\n,.,C,.,-1\n,,,,\n,H,.,.,.",
        '"S",".","#","1"\n".","C",".","-1"\n"","","",""\n"H",".",".","."',
        "sep=;\nS;.;#;1,0\n.;C;.;'-1\nH;.;.;.",
        "S.#G,,\n.C.X,,\nH...,,",
        f"```text\n{GRID}```",
        '["S.#G", ".C.X", "H..."]',
        "desc = [\n  'S.#G',  # top\n  '.C.X',\n  'H...',\n]\n",
        '"4x4": ["S.#G", ".C.X", "H..."],',
        "[['S', '.', '#', 1], ['.', 'C', '.', -1], ['H', '.', '.', '.']]",
        "'S.#G',\n'.C.X',\n'H...',",
    ],
)
def test_every_spelling_is_the_same_maze(text):
    maze = parse_maze(text, "mine.txt")
    assert (maze.cells.tolist(), maze.rewards.tolist()) == (CELLS, REWARDS)
    assert (maze.name, maze.title, maze.header) == ("mine.txt", "mine", {})


@pytest.mark.parametrize(
    "title", ["Maze", "Test", "Maze 1", "Week 3: cliffs", "Slip and slide", "# My first maze", "2025-03-01", "迷路"]
)
@pytest.mark.parametrize("grid", [GRID, "\n".join(map(" ".join, GRID.split()))])
def test_a_title_line_changes_only_the_title(title, grid):
    maze = parse_maze(f"{title}\n{grid}")
    assert (maze.title, maze.cells.tolist(), maze.header) == (title, CELLS, {})


@pytest.mark.parametrize(
    "row",
    ["..QG", "QW.G", "oooG", "..Q.G", "..Q", "..Q G", "SFQW", ". . wall G", "wall wall wall G", "0000", "- - - -"],
)
def test_a_mistyped_first_row_is_never_a_title(row):
    with pytest.raises(InputError, match="line 1"):
        parse_maze(f"{row}\n{GRID}")


@pytest.mark.parametrize(
    "line",
    [
        "living reward = -0.5",
        "Living_Reward: −0,5",
        "livingReward=-.5,,,",
        "living reward,-0.5,,",
        "living reward;-0,5;;",
        "living reward\t=\t-0.5",
        '"living reward = -0,5",,,',
        '"living reward","-0.5","",""',
        "living reward -0.5",
    ],
)
def test_a_setting_is_never_taken_for_a_title(line):
    assert parse_maze(f"{line}\n{GRID}").header == {"living_reward": -0.5}


def test_a_header_takes_any_setting_and_its_aliases():
    maze = parse_maze(f"Title: A, b = c\nγ = 1\nNoise = 0\nrule = SARSA\nbins = 2x3\nreplay = yes\n{GRID}seed = 7")
    assert maze.title == "A, b = c"
    assert maze.header == {"gamma": 1, "slip": 0, "rule": "sarsa", "bins": (2, 3), "replay": True, "seed": 7}


def test_a_single_column_keeps_its_numbers_whole():
    assert parse_maze("S\n.\n12").rewards.tolist() == [[0], [0], [12]]
    assert parse_maze("S.\n12").rewards.tolist() == [[0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n,,\n", "empty"),
        ("gamma = 1", "empty"),
        ("..G", "no start"),
        ("S..\n\n..\n..G", "line 3: the rows are ragged"),
        ("S,,G\n.,.,.", "line 1: column 2 is an empty cell"),
        ("S 0 1", "line 1: column 2 is a bare 0"),
        ("S nan", "'nan', which is not a number"),
        ("S 1e999", "limit"),
        ("S;1,000", "two ways"),
        ("S;1.000", "two ways"),
        ("SG\nsee page 2", "line 2"),
        ("gama = 1\nSG", "line 1: unknown setting 'gama'; did you mean gamma"),
        ("gama 0.5\nSG", "did you mean gamma"),
        ("step cost: -1\nSG", "unknown setting"),
        ("\nslip = 2\nSG", "line 2: slip cannot be 2"),
        ("gamma = 1\ndiscount = 0.5\nSG", "line 2: gamma is set twice"),
        ("agent = Custom\nSG", "custom agent"),
        ("['SF',\n 'FG'", "Python list"),
        ("['SF', print()]", "Python list"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^m.txt: .*{message}"):
        parse_maze(text, "m.txt")


def test_the_largest_maze_is_read():
    assert parse_maze(("S" * 300 + "\n") * 300).shape == (300, 300)


@pytest.mark.parametrize(
    ("piece", "times"), [("S", 301), ("S\n", 301), ("S\n", 900_000), ("S ", 900_000), ("['S',", 300_000)]
)
def test_a_larger_one_is_refused(piece, times):
    with pytest.raises(InputError, match="at most 300×300"):
        parse_maze(piece * times)


@pytest.mark.parametrize(("data", "cause"), [(b"\n", "2 MB"), (b"\xff", "UTF-8")])
def test_a_file_that_is_too_big_or_not_text_is_refused(tmp_path, data, cause):
    path = tmp_path / "m.txt"
    path.write_bytes(b"SG" + data * (MAX_BYTES if cause == "2 MB" else 1))
    with pytest.raises(InputError, match=cause):
        open_world(str(path))


PIECES = [*"SSS...#GXHC01-+e,,;\t \n\n\n\r\"'[]=:\\\0", "title", "gamma", "bins", "sep=", "0.5", "['", "']"]


def test_any_text_is_a_maze_or_one_plain_message():
    rng, read = random.Random(0), 0
    for _ in range(1000):
        strangers = [chr(rng.randrange(2 ** rng.choice([7, 8, 14, 20]))) for _ in range(rng.choice([0, 0, 0, 5, 200]))]
        text = "".join(rng.choices(PIECES + strangers, k=rng.randrange(rng.choice([8, 26]))))
        try:
            maze = parse_maze(text)
        except InputError as error:
            assert "\n" not in str(error), text
        else:
            assert len(maze.table(Settings()).starts) >= 1, text
            read += 1
    assert read > 10


@st.composite
def mazes(draw):
    shape = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    size = {"min_size": shape[0] * shape[1], "max_size": shape[0] * shape[1]}
    cells = np.array(draw(st.lists(st.sampled_from(Cell), **size)), np.uint8).reshape(shape)
    cells.flat[draw(st.integers(0, cells.size - 1))] = Cell.START
    pays = st.sampled_from([0.0, 1.0, -1.0, 10.0, 1.234]) | st.floats(-1e6, 1e6)
    rewards = np.where(cells == Cell.EXIT, np.reshape(draw(st.lists(pays, **size)), shape), 0)
    title = "".join(draw(st.lists(st.integers(0, sys.maxunicode).map(chr)) | st.lists(st.sampled_from(PIECES))))
    every = Settings(gamma=draw(st.floats(0, 1)), living_reward=draw(pays), bins=(2, 3), seed=2**63 - 1).as_choices()
    header = check_choices({name: every[name] for name in draw(st.sets(st.sampled_from(sorted(every))))})
    return Maze(cells, rewards, title=title, header=header)


@settings(max_examples=150)
@given(mazes())
@example(Maze(np.array([[Cell.START]]), np.zeros((1, 1)), title="['x\ud800\nslip = 1"))
def test_what_is_written_reads_back_the_same(maze):
    again = parse_maze(format_maze(maze).encode().decode())
    assert (again.title, again.header) == (maze.title, maze.header)
    assert np.array_equal(again.cells, maze.cells)
    assert np.array_equal(again.rewards, maze.rewards)
