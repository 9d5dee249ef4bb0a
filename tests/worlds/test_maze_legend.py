"""Legends, and the lines around a grid that must never be guessed at."""

import gymnasium
import pytest
from command_line import refusal, report, tdlab
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sim.errors import InputError
from sim.worlds.catalog import open_world, parse_world
from sim.worlds.maze.files.legend import reading
from sim.worlds.maze.files.maze_file import format_maze, parse_maze
from sim.worlds.maze.maze import Cell

CLASSIC = "...G/.#.X/S..."
SHEET = ".,.,.,G/.,#,.,X/S,.,.,."


def parse(text, legend=None):
    return parse_maze(text.replace("/", "\n"), "m.txt", legend)


def drawn(maze):
    """The grid in the built-in symbols, with / between rows."""
    return "/".join(format_maze(maze).split("\n\n")[1].replace(" ", "").split())


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text: (tmp_path / "m.txt").write_text(text.replace("/", "\n"), encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("grid = [['#', ' ', ' ', ' ', 5],/ ['S', ' ', ' ', ' ', -5]]", 2.74565),
        (",A,B,C/1,.,.,G/2,.,#,./3,S,.,.", 0.660667),
        ("legend = space open/#######/#S   G#/#######", 0.660438),
        ("legend = % wall, P start, E goal, space open/%%%%%%%/%P  % %/% %  E%/%%%%%%%", 0.556522),
        ("S.X.G/..X../.....", 0.265799),
        ("legend = X wall/S.X.G/..X../.....", 0.392118),
    ],
)
def test_start_values(write, text, value):
    write(text)
    assert report("solve --world m.txt")["start_value"] == pytest.approx(value, rel=3e-6)


@pytest.mark.parametrize(
    "text",
    [
        "[[' ', ' ', ' ', +1], [' ', '#', ' ', -1], ['S', ' ', ' ', ' ']]",
        "[['', '', '', 'G'], ['', '#', '', 'X'], ['S', '', '', '']]",
        "m = np.array([[F, F, F, G], [F, '#', F, X], [S, F, F, F]])",
        "A,B,C,D/" + SHEET,
        "Column1;Column2;Column3;Column4/" + SHEET.replace(",", ";"),
        ",0,1,2,3/0,.,.,.,G/1,.,#,.,X/2,S,.,.,.",
        "  1 2 3 4/3 . . . G/2 . # . X/1 S . . .",
        "row\tA\tB\tC\tD/1\t.\t.\t.\tG/2\t.\t#\t.\tX/3\tS\t.\t.\t.",
        "legend = 0 open, 1 wall, 2 start, 3 goal, 4 pit/0003/0104/2000",
        "legend: 0 = open; 1 = wall/[[0 0 0 G]/ [0 1 0 X]/ [S 0 0 0]]",
        "legend = space open/,,,G/,#,,X/S,,,",
        'legend = space open/["   G", " # X", "S   "]',
        "legend = space open\r/\r/   G  \r/ # X\r/S\r/\r/",
        '"legend = o open, W wall",,,/o,o,o,G/o,w,o,X/S,O,O,O',
        "legend;o;open;/legend;L;-1,0;/o;o;o;G/o;#;o;L/S;o;o;o",
        "legend = comma open, = wall/,,,G/,=,X/S,,,",
        "legend = g open, G goal/gggG/g#gX/Sggg",
        "legend = free open, rock wall/free free free G/free rock free X/S free free free",
        CLASSIC + "/legend = Q cliff",
    ],
)
def test_each_is_the_classic_maze(text):
    maze = parse(text)
    assert (drawn(maze), maze.title) == (CLASSIC, "m")


@pytest.mark.parametrize(
    ("text", "legend", "grid"),
    [
        ("#######/#S   G#/#######", "space open", "#######/#S...G#/#######"),
        ("S   G/#   #", "space open", "S...G/#...#"),
        ('["S #", "  G"]', "space open", "S.#/..G"),
        ("S,,G/,#,", "space open", "S.G/.#."),
        ("%%%%%/%P E%/%%%%%", "% wall, P start, space open, E goal", "#####/#S.G#/#####"),
        ("%%%%%/%P .%/%%%%%", "% wall, P start, space open, . goal", "#####/#S.G#/#####"),
        ("A  #/#  B", "A start, space open, B goal", "S..#/#..G"),
        ("WWEW/WooW/WSWW", "W wall, E goal, o open", "##G#/#..#/#S##"),
        ("XXXXX/XS FX/XXXXX", "space open, F goal, X wall", "#####/#S.G#/#####"),
        ("1111/1203/1111", "1 wall, 2 start, 0 open, 3 goal", "####/#S.G/####"),
        ("[[2, 0], [1, 3]]", "2 start, 0 open, 1 wall, 3 goal", "S./#G"),
        ("WGWGWG/>>  GG/WGVRWG", "WG wall, >> start, space open, GG goal, VR pit", "###/S.G/#X#"),
        ("legend = % wall/%P.G", "% wall, P start", "#S.G"),
    ],
)
def test_another_programs_maze_asks_for_a_legend_and_opens_with_it(text, legend, grid):
    with pytest.raises(InputError, match=r"^m\.txt: .*legend = "):
        parse_world(text.replace("/", "\n"), "m.txt")
    assert drawn(parse(f"legend = {legend}/{text}")) == grid


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4/" + SHEET, "line 1: 1, 2, 3, 4 look like column headings"),
        ("Week 3/0 1 2 3/" + SHEET.replace(",", " "), "line 2: .* column headings"),
        ("1234/" + CLASSIC, "line 1: .* column headings"),
        (SHEET + "/1,2,3,4", "line 4: .* column headings"),
        ("1,.,G/2,S,.", "line 1: .* row headings"),
        ("3 . G/2 . ./1 S .", "line 1: .* row headings"),
        ("west,middle,east,door/" + SHEET, "line 1: column 1 has 'west'"),
        ("Week 3,,,/Discount factor,0.5,,/Slip probability,0,,/" + SHEET, "line 2: .* may be a setting"),
        ("Horizon;50;;/" + SHEET.replace(",", ";"), "line 1: .* may be a setting"),
        ("Slippery,no,,/" + SHEET, "line 1: .* may be a setting"),
        ("Each move -0.04/" + CLASSIC, "line 1: .* may be a setting"),
        ("gamma 0.5, slip 0/" + CLASSIC, "line 1: .* may be a setting"),
        ("title = Mine/γ 1 and noise 0/" + CLASSIC, "line 2: .* may be a setting"),
        ("Mine/rule sarsa, replay yes/" + CLASSIC, "line 2: .* may be a setting"),
        ("(with a discount of 1)/" + CLASSIC, "line 1: .* may be a setting"),
        ("…./.#.X/S..G", "line 1: column 1 has '…'"),
        ("Mine/…Q/.#.X/S..G", "line 2: column 1 has '…'"),
        ("title = Mine/——/.#.X/S..G", "line 2: column 1 has '—'"),
        ("P  E/.#.X/S..G", "line 1: column 1 has 'P'"),
        ("legend = X lava/SX", "line 1: in a legend, X can be"),
        ("legend = X/SX", "line 1: a legend gives each symbol"),
        ("legend = X wall/legend = X pit/SX", "line 2: the legend gives X two meanings"),
        ("legend = L 1e9/SL", "line 1: .* limit"),
        ("legnd = X wall/SX", "line 1: .* did you mean legend"),
        ("legend = space open/S #//  G", "line 3: an empty line"),
        ("legend = space open/S #/\tG", "line 3: a tab"),
        ("0010/0100", "no start; mark a cell with S"),
        ("S . ./. G", "line 2: the rows are ragged.* legend = space open"),
    ],
)
def test_what_is_in_doubt_is_refused_at_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("title", ["Exercise 3.5", "Legend of the lake", "Slippery maze 2", "Step 1: the basics", "Q1"])
def test_words_that_set_nothing_are_still_a_title(title):
    assert parse(f"{title}/{CLASSIC}").title == title


def test_signed_numbers_in_order_are_exits():
    assert parse("+1,+2,+3/S,.,.").rewards[0].tolist() == [1, 2, 3]


def test_a_line_of_spaces_is_a_row():
    assert drawn(parse("legend = space open/   /S #/ /  G/   /")) == ".../S.#/.../..G/..."
    assert drawn(parse("legend = space open/S,,#/,,/,,G")) == "S.#/.../..G"


def test_spaces_after_the_outer_wall_are_no_cells():
    assert drawn(parse("legend = space open/S # / G# ")) == "S.#/.G#"
    assert drawn(parse("legend = space open/S# / G ")) == "S#./.G."


def test_a_given_legend_beats_the_headers_symbol_by_symbol():
    assert drawn(parse("legend = x wall, P start/PxG", "X cliff")) == "SCG"


@pytest.mark.parametrize("name", ["classic", "cartpole", "gym:Taxi-v4"])
def test_only_a_file_takes_a_legend(name):
    with pytest.raises(InputError, match="not a maze file"):
        open_world(name, "X wall")


def test_the_reading_names_each_symbol():
    assert reading(parse("legend = L -5, space open/S LX")) == (
        "L is an exit paying −5, X is a fire pit paying −1, S is the start and space is open."
    )
    assert reading(parse("S")) == "S is the start."


def test_solve_says_how_a_file_was_read(write):
    write("S.X.G/..X../.....")
    assert "X is a fire pit paying −1" in tdlab("solve --world m.txt").out
    assert "X is a wall" in tdlab("solve --world m.txt --json --legend 'X wall'").err
    assert "fire pit" not in tdlab("solve --world classic").out
    write("S0G")
    assert "legend = " in refusal("solve --world m.txt")


def test_the_environment_takes_a_legend(write):
    write("SXG")
    env = gymnasium.make("sim.worlds.maze_env:tdlab/Maze-v0", maze="m.txt", slip=0, legend="X wall")
    env.reset(seed=0)
    assert env.step(2)[:3] == (0, 0, False)


MEANINGS = {
    "start": (Cell.START, 0),
    "open": (Cell.OPEN, 0),
    "wall": (Cell.WALL, 0),
    "goal": (Cell.EXIT, 1),
    "pit": (Cell.EXIT, -1),
    "hole": (Cell.EXIT, 0),
    "cliff": (Cell.CLIFF, 0),
    "-2.5": (Cell.EXIT, -2.5),
}


@st.composite
def written_mazes(draw):
    """A grid of meanings, and a file and a legend that say it in arbitrary symbols."""
    separator = draw(st.sampled_from(["", " ", ",", ";", "\t", "list"]))
    marks = "SGXH#._%@*+-|=:~ABPEWo0123█é" + (" " if separator in ("", "list") else "")
    symbols = dict(zip(MEANINGS, draw(st.permutations(marks)), strict=False))
    height, width = draw(st.integers(1, 4)), draw(st.integers(2, 5))
    grid = [draw(st.lists(st.sampled_from(list(MEANINGS)), min_size=width, max_size=width)) for _ in range(height)]
    grid[draw(st.integers(0, height - 1))][draw(st.integers(0, width - 1))] = "start"
    rows = [[symbols[word] for word in row] for row in grid]
    assume(any(row[-1] != " " for row in rows))  # Spaces after an outer wall are left out.
    text = repr(rows) if separator == "list" else "\n".join(map(separator.join, rows))
    above = draw(st.sampled_from(["", "My first maze\n", "gamma = 0.5\n\n"]))
    return grid, above + text, ", ".join(f"{mark.replace(' ', 'space')} {word}" for word, mark in symbols.items())


@settings(max_examples=200)
@given(written_mazes(), st.booleans())
def test_any_symbols_read_as_their_legend_says_and_survive_saving(written, in_header):
    grid, text, legend = written
    maze = parse_maze(f"legend = {legend}\n{text}") if in_header else parse_maze(text, legend=legend)
    for each in (maze, parse_maze(format_maze(maze))):
        assert each.cells.tolist() == [[MEANINGS[word][0] for word in row] for row in grid]
        assert each.rewards.tolist() == [[MEANINGS[word][1] for word in row] for row in grid]
