"""Lesson files, their mistakes, and playing them in the window."""

import re
import time
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lesson_playing import scenes, write_lesson

from sim.app.commands import perform
from sim.app.launch import launch, launch_lesson
from sim.app.lessons.caption_values import NUMBERS, filled
from sim.app.lessons.lesson_file import LessonStep
from sim.app.lessons.loading import read_lesson
from sim.errors import InputError
from sim.run.run import Run
from sim.tex.captions import plain
from sim.ui.input.events import key_events
from sim.ui.window.session import Session, blank_surface
from sim.worlds.catalog import open_world

DOCS = Path(__file__).parents[2] / "docs"
CLASSIC = 'name = "classic"'
STORY = (
    'say = "One"\nsteps = 300000\nseconds = 1',
    'say = "Two {value} {steps}"\nedit.wall = [1, 2]\nepisodes = 40\nseconds = 1',
    'say = "Three {value} {steps} {distance} {greedy_value} {expected_error}"',
)


def write(folder, *steps, world=CLASSIC):
    return write_lesson(folder, *steps, worlds=[world], top='title = "Test"\nseed = 3')


@pytest.fixture(scope="module")
def story_captions(tmp_path_factory):
    return [caption for caption, _ in scenes(write(tmp_path_factory.mktemp("story"), *STORY))[0]]


def settle(app):
    """Plays as the window does, until the lesson waits for a key."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        app.tick(1 / 60)
        app.start_learning(0.002)
        app.finish_learning()
        if app.lesson.waiting:
            return app.lesson.caption
        time.sleep(0 if app.jobs.simulated else 0.001)
    raise AssertionError("the scene never ended")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("stepz = 3", "unknown key 'stepz'; did you mean steps?"),
        ("save = true", "unknown key 'save'"),
        ("steps = 0", "steps cannot be 0"),
        ("steps = true", "steps cannot be True"),
        ("steps = 1e12", "less than or equal to 1000000000"),
        ("seconds = nan", "seconds cannot be nan"),
        ("steps = 1\nepisodes = 1", "only one of"),
        ('say = "{td_eror}"', "did you mean {td_error}?"),
        ('say = "{value.__class__}"', "no number called {value.__class__}"),
        ('say = "{value:>999999}"', "unknown format"),
        ('say = "{right_value}"', "needs two worlds"),
        ('say = "a { b"', "a brace on its own"),
        (f'say = "{"long " * 60}"', "at most 260"),
        ("point = [4, 1]", "no row 4, column 1"),
        ("point = [0, 0]", "no row 0, column 0"),
        ("edit.wall = [1, 5]", "no row 1, column 5"),
        ("edit.wall = [3, 1]", "remove the start"),
        ("edit.lava = [1, 1]", "'lava'"),
        ("set.alpha = 2", "alpha cannot be 2"),
        ("set.alpah = 1", "did you mean alpha?"),
        ('set.features = "raw"', "Only the linear agent has features"),
        ('agent = "mine.py"', "cannot run code"),
        ('set.Agent = "custom"', "cannot run code"),
        ("panel = 2", "no panel 2"),
        ('world = "gym:CartPole-v1"', "no world called 'gym:CartPole-v1'; choose"),
        ('show = "everything"', "show cannot be 'everything'"),
        ("iterate = true\nepisodes = 1", "value iteration moves by steps"),
        ('greedy = true\ndrive = "up"', "cannot be driven"),
    ],
)
def test_a_mistake_is_reported_up_front_with_its_step(tmp_path, monkeypatch, step, cause):
    monkeypatch.setattr(Run, "prepare", lambda _: pytest.fail("it compiled"))
    with pytest.raises(InputError, match=rf"^lesson\.toml: step 2: .*{re.escape(cause)}"):
        read_lesson(write(tmp_path, "steps = 1", step))


@pytest.mark.parametrize(
    ("world", "step", "cause"),
    [
        ('name = "gym:this:Env-v0"', "", "world 1: a lesson cannot import code"),
        ('name = "nowhere.txt"', "", "world 1: there is no world called"),
        ('maze = "S ? G"', "", "world 1: Maze:"),
        ("alpha = 1", "", "world 1: it needs either a name"),
        ('name = "cartpole"\nslip = 0', "", "world 1: slip does not apply"),
        ('name = "cartpole"', 'say = "{exact_value}"', "step 1: {exact_value} needs a list of states"),
        ('name = "cartpole"', 'drive = "up"', "step 1: Cart-pole has no move up"),
        ('name = "cartpole"', "edit.wall = [1, 1]", "step 1: Cart-pole cannot be edited"),
        (CLASSIC, "say = unquoted", "line 6"),
    ],
)
def test_a_world_that_does_not_fit_is_reported(tmp_path, world, step, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_lesson(write(tmp_path, step, world=world))


WRITTEN = """1 0 -1 2.5 inf true false "" "up" "exact" "move" "{x}" [] [1,2] [[1]] [1,"a"] {} 1979-05-27
{alpha=[]} {wall=[2,3]} {wall=3} {bins={}} {rule='sarsa'}"""
VALUES = st.sampled_from(WRITTEN.split())


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(st.sampled_from(list(LessonStep.model_fields)), VALUES, max_size=2))
def test_any_step_is_refused_plainly_or_plays(tmp_path_factory, step):
    text = "\n".join(f"{key} = {value}" for key, value in step.items())
    path = write(tmp_path_factory.getbasetemp(), text)
    try:
        read_lesson(path)
    except InputError as error:
        assert re.fullmatch(r"lesson.toml: (step 1: .*|\d+ mistakes:(\n  step 1: .*)+)", str(error))
    else:
        assert scenes(path)[1].lesson.waiting


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (r"$\textrm{reward} = {reward}$", "reward = −2"),
        (r"$\text {reward}$", "reward"),
        (r"$\text{it pays {reward}}$", "it pays −2"),
        ("${reward}/${reward}", "$−2/$−2"),
    ],
)
def test_a_number_neither_makes_nor_breaks_a_formula(typed, read):
    assert plain(filled(typed, {"reward": -2})) == read


def test_a_maze_is_found_beside_the_lesson_and_a_caption_is_text(tmp_path):
    (tmp_path / "my maze.txt").write_text("S . G")
    path = write(tmp_path, r'say = "{{x}} %s\u001b\n{exact_value} {reward}"', world='name = "my maze.txt"\nslip = 0')
    path.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(path.read_bytes().splitlines()))
    assert scenes(path)[0][0][0] == "{x} %s 0.9 none"


@pytest.mark.parametrize("fps", [0.1, 3, 144])
def test_a_lesson_learns_exactly_what_a_plain_run_does(tmp_path, fps):
    steps = "steps = 777", "set.alpha = 0.2\nepisodes = 31", "speed = 6\nseconds = 2", 'drive = "up, left"'
    run = Run(open_world("classic"), {"seed": 3})
    run.advance(777)
    run.retune({"seed": 3, "alpha": 0.2})
    run.advance(episodes=31)
    run.advance(40)
    run.step(3), run.step(0)
    played = scenes(write(tmp_path, *steps), fps)[1].panel.run
    assert played.steps == run.steps
    assert np.array_equal(played.q, run.q)


def test_a_step_starts_afresh_in_another_world_with_the_settings_so_far(tmp_path):
    run = Run(open_world("cliff"), {"seed": 3, "alpha": 0.2})
    run.advance(50)
    played = scenes(write(tmp_path, "set.alpha = 0.2\nsteps = 9", 'world = "cliff"\nsteps = 50'))[1].panel.run
    assert np.array_equal(played.q, run.q)


def test_the_window_waits_for_enter_and_gives_the_videos_numbers(tmp_path):
    path = write(tmp_path, *STORY)
    app, captions = launch_lesson(str(path), simulated=False), []
    for _ in STORY:
        captions.append(settle(app))
        steps = app.panel.run.steps
        app.tick(60)
        assert (app.lesson.caption, app.panel.run.steps) == (captions[-1], steps)
        perform(app, ("confirm",))
    assert app.lesson is None
    assert captions == [caption for caption, _ in scenes(path, fps=30)[0]]


def test_heavy_learning_is_kept_off_the_frame(tmp_path):
    app = launch_lesson(str(write(tmp_path, 'say = "Go"', "steps = 1e9\nseconds = 0")), simulated=False)
    while not app.lesson.moving:
        app.tick(1)
    assert app.panel.run.steps == 0
    app.start_learning(0.001)
    app.finish_learning()
    app.tick(1)
    assert 0 < app.panel.run.steps < 1e9
    assert not app.lesson.taken_over


@pytest.mark.parametrize("meddling", [("step",), ("reset",), ("set", "gamma", 0.5), ("open", "cliff"), ("greedy",)])
@pytest.mark.parametrize("midway", [False, True])
def test_after_taking_over_enter_returns_to_the_lessons_own_run(tmp_path, story_captions, meddling, midway):
    path = write(tmp_path, *STORY)
    app = launch_lesson(str(path))
    app.tick(0.1) if midway else settle(app)
    perform(app, meddling)
    app.tick(1)
    assert app.lesson.taken_over
    perform(app, ("confirm",))
    assert settle(app) == story_captions[0 if midway else 1]


def test_space_holds_a_scene_and_enter_hurries_it(tmp_path, story_captions):
    path = write(tmp_path, *STORY)
    app = launch_lesson(str(path))
    app.tick(0.1)
    perform(app, ("pause",))
    steps = app.panel.run.steps
    app.tick(9)
    assert app.panel.run.steps == steps < 300_000
    perform(app, ("confirm",))
    assert settle(app) == story_captions[1]


def test_a_term_is_held_until_the_next_scene(tmp_path):
    app = launch_lesson(str(write(tmp_path, 'say = "a"\nsteps = 1\nterm = "move"', 'say = "b"\nterm = "error"')))
    for term in ("move", "error"):
        for _ in range(600):
            app.tick(1 / 60)
        assert app.panel.motion.phase == term
        perform(app, ("confirm",))


@pytest.mark.parametrize("ending", ["escape", "enter enter enter"])
def test_a_dropped_lesson_loses_none_of_the_users_work(tmp_path, ending):
    session = Session(launch(["classic"]), blank_surface((640, 360)))
    app = session.app
    for order in (("step",), ("paint", 0, 0, "wall"), ("speed", 4)):
        perform(app, order)
    panel, edited = app.panel, app.panel.world
    session.frame([pygame.Event(pygame.DROPFILE, file=str(write(tmp_path, *STORY)))])
    assert (app.lesson.caption, app.panel is panel) == ("One", False)
    for key in ending.split():
        session.frame(key_events(key))
    assert (app.lesson, app.panels, app.unsaved, app.speed, app.paused) == (None, [panel], [edited], 4, True)
    assert panel.run.steps == 1


def test_l_opens_a_lesson_and_its_bar_can_be_clicked():
    session = Session(launch(["classic"]), blank_surface((1280, 720)))
    for key in ("l", "down", "down", "down", "enter"):
        session.frame(key_events(key))
    lesson = session.app.lesson
    assert lesson.file.title.startswith("One TD update")
    for command, scene in ((("next_scene",), 1), (("scene", 4), 4), (("scene", 0), 0)):
        spot = next(spot for spot in session.canvas.hotspots if spot.command == command)
        session.frame(
            [pygame.Event(pygame.MOUSEBUTTONDOWN, pos=np.multiply(spot.area.center, session.canvas.scale), button=1)]
        )
        assert lesson.scene == scene


def test_the_manual_names_every_key_and_number_and_its_example_plays(tmp_path):
    keys, guide = ((DOCS / page).read_text(encoding="utf-8") for page in ("lesson-format.md", "writing-lessons.md"))
    assert [name for name in [*LessonStep.model_fields, *NUMBERS] if f"`{name}`" not in keys] == []
    path = tmp_path / "example.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", guide, re.DOTALL)[1], encoding="utf-8")
    numbers = scenes(path)[0][-1][1]
    assert numbers["value"] == pytest.approx(numbers["exact_value"], abs=0.001)
