"""Whatever is done to a good file, its reader gives something that can be used, or one plain message."""

import io
import json
import random
import re
import zipfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from uncompiled import uncompiled

from sim.app.launch import launch
from sim.app.lessons import caption_values
from sim.app.lessons.loading import read_lesson
from sim.errors import InputError
from sim.saving.archive import HEAD, load_run
from sim.saving.table_file import load_table
from sim.saving.world_record import open_record, record_of
from sim.tex.captions import plain
from sim.tex.parsing import COMMANDS
from sim.ui.drawing.formulas import typeset
from sim.worlds.catalog import open_world, parse_world

WORDS = [*"\n\n\t ,;=:\"'[]{}/%-.#\\\0é²٣", "", "0", "-1", "0.5", "1,5", "1e999", "nan", "9" * 30, "true", "gamma"]
GRAPH = """title = T
gamma = 1
start = a, b
state,action,next,chance,reward,noise
a,x,b,1/2,1
a,x,c,50%,2,1
b,y,c,1,0"""
MAZE = """legend = % wall, P start, E +5
wind = 0 1 0 -1
bump reward = -1
teleport = A to a +10
change = step 10: L open, R wall
A . % E
L P a R"""
LESSON = r"""title = "T"
seed = 1
[[world]]
name = "classic"
alpha = 0.5
[[world]]
maze = "S . G"
[[step]]
say = 'It is {value}, and $\gamma = {gamma}$'
edit.wall = [1, 2]
point = [1, 1]
episodes = 5
[[step]]
panel = 2
set = { rule = "sarsa" }
drive = "up left"
"""


@pytest.fixture
def rng():
    return random.Random(0)


@pytest.fixture
def attempt():
    """A block that may be refused. Some must be and some must not, or the test has shown little."""
    outcomes = Counter()

    @contextmanager
    def attempting(given):
        try:
            yield
        except InputError as error:
            first, *listed = str(error).split("\n")  # A lesson's mistakes take a line each.
            assert not listed or first.endswith(f": {len(listed)} mistakes:"), given
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(f"given {given!r}")
            raise
        else:
            outcomes["read"] += 1

    yield attempting
    assert len(outcomes) == 2


@contextmanager
def never_refused():
    try:
        yield
    except InputError as error:
        raise AssertionError(f"accepted at first, and refused in use: {error}") from error


def mistyped(text, rng):
    """With a word or two replaced, added or lost."""
    words = re.findall(r"[\w.]+|\W", text)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(words))
        words[at : at + rng.randint(0, 1)] = [rng.choice(rng.choice([WORDS, words]))]
    return "".join(words)


@pytest.mark.parametrize("good", [GRAPH, MAZE], ids=["graph", "maze"])
def test_a_world_is_refused_or_is_sound_and_survives_saving(good, rng, attempt):
    for _ in range(100):
        with attempt(text := mistyped(good, rng)):
            world = parse_world(text, "w")
            settings = world.resolve({})
            with never_refused():
                again = open_record(record_of(world))
            table = world.table(settings)
            assert np.allclose(table.outcomes["chance"].sum(axis=-1), 1) and table.live[table.starts].all()
            assert np.array_equal(again.table(settings).outcomes, table.outcomes)
            assert (again.title, again.header) == (world.title, world.header)


def test_a_table_of_values_is_refused_or_holds_numbers(rng, attempt, tmp_path):
    np.save(good := io.BytesIO(), np.arange(48.0).reshape(12, 4))
    world, path = open_world("classic"), tmp_path / "q.npy"
    for _ in range(30):
        data = mistyped(good.getvalue().decode("latin-1"), rng).encode("latin-1", "replace")
        path.write_bytes(data)
        with attempt(data[:128]), uncompiled():
            assert np.isfinite(load_table(path, world, {}).q).all()


def places_in(record):
    for key, value in record.items() if isinstance(record, dict) else enumerate(record):
        yield record, key
        if isinstance(value, dict | list):
            yield from places_in(value)


def test_a_saved_run_with_any_description_is_refused_or_goes_on(rng, attempt, tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "saving" / "version2.tdlab") as good:
        entries = {name: good.read(name) for name in good.namelist()}
    path = tmp_path / "run.tdlab"
    for _ in range(25):
        record, key = rng.choice(list(places_in(head := json.loads(entries[HEAD]))))
        record[key] = rng.choice([None, True, 0, 1, -1, 0.5, 2**64, 1e308, "", "graph", "sarsa", "linear", [], [1], {}])
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in (entries | {HEAD: json.dumps(head)}).items():
                archive.writestr(name, data)
        with attempt((key, record[key])), uncompiled():
            run = load_run(path)
            before = run.steps
            with never_refused():
                run.advance(2)
            assert run.steps == before + 2 or run.diverged


def test_a_lesson_is_refused_or_has_a_length(rng, attempt, tmp_path):
    path = tmp_path / "lesson.toml"
    for _ in range(40):
        path.write_text(text := mistyped(LESSON, rng), encoding="utf-8")
        with attempt(text):
            assert 0 <= read_lesson(path).file.seconds < 100


def some_tex(rng):
    marks = [*"{{}}^_'x2+=([.| ~*", "{x}", "{}", "{reward}", "{reward}", "\\", "\\!", "\\{", "\\limits", "\\right)"]
    constructs = [f"\\{name}" for name in ("text", "textrm", "operatorname", "frac", "sqrt", "hat", "left(", "big")]
    pools = marks, marks, constructs, [f"\\{name} " for name in COMMANDS]
    return "".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(1, 5)))


def test_a_formula_is_refused_or_drawn(rng, attempt):
    for _ in range(150):
        with attempt(tex := some_tex(rng)):
            assert typeset(((tex, (255, 255, 255)),), 20, rng.random() < 0.5).sprite.height > 0


def test_a_caption_is_refused_at_first_or_can_be_shown_with_any_numbers(rng, attempt):
    panel = launch(["classic"]).panel
    for _ in range(500):
        caption = "".join(rng.choices([f"${some_tex(rng)}$", "$", "\\$", "{reward}", "{{", " ", "so"], k=3))
        with attempt(caption):
            names = caption_values.wanted(caption, [panel], panel)
            shown = caption_values.filled(caption, dict.fromkeys(names, rng.choice([None, -1.5, 1e4, np.inf])))
            with never_refused():
                plain(shown)
