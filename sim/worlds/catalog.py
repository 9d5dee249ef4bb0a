"""Finds the world that a name means."""

import difflib
import os
import pkgutil
import re
from pathlib import Path
from typing import NamedTuple

from assets import ASSETS
from sim.errors import InputError
from sim.files import read_text
from sim.worlds.graph.graph_file import is_graph, parse_graph
from sim.worlds.graph.rows import EXAMPLE
from sim.worlds.gym.names import GYM_PREFIX
from sim.worlds.maze.files.maze_file import MAX_BYTES, parse_maze
from sim.worlds.world import World

_NOT_CELLS = re.compile(r"(?![sfghxc]+\b)\b[^\W\d_]{3}|\d\.\d|[{}]", re.IGNORECASE)  # A word, a decimal or a brace.


class Bundled(NamedTuple):
    source: str  # A file in assets, or the "module:class" of a World.
    group: str  # Its heading in the menu.
    shows: str  # What it is for, in one line.


# The worlds are listed in the order in which a course would teach them.
WORLDS = {
    "classic": Bundled("mazes/classic.txt", "Mazes", "Value spreads back from the goal, and moves can slip"),
    "bridge": Bundled("mazes/bridge.txt", "Mazes", "The long way round beats a risky bridge"),
    "frozenlake": Bundled("mazes/frozenlake.txt", "Mazes", "The best moves point away from the holes"),
    "frozenlake8": Bundled("mazes/frozenlake8.txt", "Mazes", "A goal that is rarely found by chance"),
    "rooms": Bundled("mazes/rooms.txt", "Mazes", "Value passes through the doors"),
    "labyrinth": Bundled("mazes/labyrinth.txt", "Mazes", "Optimism drains from each dead end"),
    "gridworld": Bundled("mazes/gridworld.txt", "Prediction", "Two teleports, and no end"),
    "corners": Bundled("mazes/corners.txt", "Prediction", "Policy evaluation, sweep by sweep"),
    "walk": Bundled("mazes/walk.txt", "Prediction", "TD against Monte Carlo, in five states"),
    "walk19": Bundled("mazes/walk19.txt", "Prediction", "How many steps to look ahead"),
    "walk1000": Bundled("sim.worlds.graph.long_walk:LongWalk", "Prediction", "Too many states for a value each"),
    "baird": Bundled("sim.worlds.graph.baird:Baird", "Prediction", "Off-policy learning makes the weights explode"),
    "a-split": Bundled("graphs/a-split.txt", "Prediction", "Why TD holds its target constant"),
    "windy": Bundled("mazes/windy.txt", "Control", "SARSA learns to allow for the wind"),
    "cliff": Bundled("mazes/cliff.txt", "Control", "Q-learning takes the edge, and SARSA keeps clear"),
    "max-bias": Bundled("graphs/max-bias.txt", "Control", "A maximum of noisy values is too hopeful"),
    "dyna": Bundled("mazes/dyna.txt", "Planning", "Planning makes much of a few steps"),
    "blocking": Bundled("mazes/blocking.txt", "Planning", "The wall moves, and the model is wrong"),
    "shortcut": Bundled("mazes/shortcut.txt", "Planning", "A gap opens that only curiosity finds"),
    "commute": Bundled("graphs/commute.txt", "Graphs", "The quickest way on a good day is not the best"),
    "machine": Bundled("graphs/machine.txt", "Graphs", "A small cost now saves a large one later"),
    "cartpole": Bundled(
        "sim.worlds.control.cartpole:CartPole", "Physics", "States never repeat, so it must generalise"
    ),
    "mountaincar": Bundled(
        "sim.worlds.control.mountain_car:MountainCar", "Physics", "It must back away from the goal first"
    ),
}


def bundled_worlds() -> list[str]:
    return list(WORLDS)


def is_users_file(name: str) -> bool:
    return name not in WORLDS and not name.startswith(GYM_PREFIX)


def open_world(name: str, legend: str | None = None) -> World:
    """A bundled world, `gym:ID` or a file. A bundled name wins: `./classic` means a file called that."""
    if legend is not None and not is_users_file(name):
        raise InputError(f"a legend says what the symbols in a maze file mean, and {name} is not a maze file of yours")
    if name in WORLDS:
        source = WORLDS[name].source
        if ":" in source:
            return pkgutil.resolve_name(source)()
        return read_world(ASSETS / source, name)
    if name.startswith(GYM_PREFIX):
        from sim.worlds.gym.opening import open_gym  # Gymnasium is slow to import.

        return open_gym(name.removeprefix(GYM_PREFIX))
    path = os.path.expanduser(name) if "\0" not in name else ""  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110  Unlike Path.exists, it accepts a name that is too long.
        raise InputError(f"there is no world or maze file called {name[:300]!r}; {_suggestion(name)}")
    return read_world(Path(path), name, legend)


def read_world(path: Path, name: str, legend: str | None = None) -> World:
    return parse_world(read_text(path, MAX_BYTES), name, legend)


def parse_world(text: str, name: str, legend: str | None = None) -> World:
    """A table of transitions, if the text has the heading of one, and otherwise a maze."""
    if is_graph(text):
        if legend is not None:
            raise InputError(f"a legend is for the symbols of a maze file, and {name} is a table of transitions")
        return parse_graph(text, name)
    try:
        return parse_maze(text, name, legend)
    except InputError:
        if legend is not None or _may_be_maze(text):
            raise
    raise InputError(
        f"{name} is not in a form that TD Lab reads. A table of transitions has {EXAMPLE}. "
        'A maze has rows of cells such as "S . # G", or a legend line that says what its own symbols mean'
    )


def _may_be_maze(text: str) -> bool:
    """Whether it has a legend or a row with a start, is a block of characters, or is mostly rows of cells."""
    lines = [line for line in text.splitlines() if line.strip() and not re.match(r"[\w ]+=[^[]*$", line)]
    has_start = any(re.search(r"\bS\b", line) and not re.search(r"[a-z]{3}", line) for line in lines)
    is_drawn = len(lines) > 1 and len(set(map(len, lines))) == 1 and not re.search(r"[,;\t]", "".join(lines))
    others = sum(bool(_NOT_CELLS.search(line)) for line in lines)
    mostly_cells = 2 * others <= len(lines) and not text.lstrip().startswith("{")
    return "legend" in text.lower() or has_start or is_drawn or mostly_cells


def _suggestion(name: str) -> str:
    stem, _, version = name.rpartition("-v")
    if stem and version.isdigit():
        return f"did you mean {GYM_PREFIX}{name}?"
    if os.path.isfile(f"{name}.txt"):  # noqa: PTH113
        return f"did you mean {name}.txt?"
    if close := difflib.get_close_matches(name.lower(), WORLDS, n=1):
        return f"did you mean {close[0]}?"
    return f"choose {', '.join(WORLDS)}, a maze file's path or {GYM_PREFIX}ID"
