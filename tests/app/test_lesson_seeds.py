"""A lesson's mean over seeds, against runs that are made one by one outside any lesson."""

import time
from concurrent.futures import Future

import numpy as np
import pytest
from command_line import report
from lesson_playing import parse_lesson, scenes, write_lesson
from pytest import approx
from uncompiled import uncompiled

from sim.app.jobs import Jobs
from sim.app.launch import launch_lesson
from sim.app.viewing.bars import lesson_bar
from sim.app.viewing.charts import progress_chart, shared_chart
from sim.errors import InputError
from sim.run.run import Run
from sim.worlds.catalog import open_world

ALPHAS, SEEDS = (0.1, 0.4), (5, 6, 7)
TRUTH = np.arange(1, 6) / 6


def lesson(folder, *steps):
    worlds = [f'name = "walk"\nalpha = {alpha}' for alpha in ALPHAS]
    return write_lesson(folder, *steps, worlds=worlds, top='title = "Seeds"\nseed = 5')


def alone(alpha, seed, episodes):
    """The distance from the true values before and after each episode, and the run."""
    run, distances = Run(open_world("walk"), {"alpha": alpha, "seed": seed}), []
    for episode in range(episodes + 1):
        if episode:
            run.advance(episodes=1)
        distances.append(np.sqrt(np.mean((run.values(np.arange(1, 6))[:, 0] - TRUTH) ** 2)))
    return distances, run


@uncompiled()
def test_the_chart_and_the_caption_give_the_mean_distance_after_each_episode(tmp_path):
    first, second = 'say = "{right_distance}"\nseeds = 2', 'say = "{left_distance} {right_steps}"\nseeds = 3'
    seen, app = scenes(lesson(tmp_path, 'show = "exact"\nepisodes = 2', first, "episodes = 4", second))
    slow, fast = ([alone(alpha, seed, 6) for seed in SEEDS] for alpha in ALPHAS)
    means = [np.mean([distances for distances, _ in runs], axis=0) for runs in (slow, fast)]
    assert seen[0][1] == approx({"right_distance": (fast[0][0][2] + fast[1][0][2]) / 2})
    assert seen[1][1] == approx({"left_distance": means[0][-1], "right_steps": np.mean([r.steps for _, r in fast])})

    chart = shared_chart(dict(enumerate(app.panels)))
    assert (chart.figures[0].text, chart.lines.axes.unit) == ("mean of 3 seeds", "episodes")
    for curve, mean, panel in zip(chart.lines.curves, means, app.panels, strict=True):
        assert list(curve.x) == [*range(7)]
        assert curve.y == approx(mean) == progress_chart(panel).lines.curves[0].y


@uncompiled()
@pytest.mark.parametrize(("change", "seeds"), [("", SEEDS), ("set.seed = 20", (20, 21, 22))])
def test_a_reset_starts_every_seed_again_and_a_short_curve_is_not_smoothed(tmp_path, change, seeds):
    first = f'say = "One."\nsteps = 9\n{change}', "reset = true\nepisodes = 8"
    path = lesson(tmp_path, *first, 'view = "curves"\nsay = "Many."\nseeds = 3')
    (line,) = report(f"--headless --size 320x200 --lesson {path} --scene 2")["panels"][0]["charts"]
    returns = np.mean([alone(ALPHAS[0], seed, 8)[1].recent_episodes(8)["return"] for seed in seeds], axis=0)
    assert line["name"] == "return, mean of 3 seeds"
    assert line["y"] == approx(returns)


@uncompiled()
def test_a_window_gets_the_same_mean_from_its_thread_and_drops_it_when_the_user_takes_over(tmp_path):
    app = launch_lesson(str(lesson(tmp_path, 'episodes = 3\nmove_first = true\nsay = "{steps}"\nseeds = 3')))
    app.jobs.simulated = False
    while not app.lesson.waiting:
        for work in app.lesson.tick(0.1):
            work(0.1)
        time.sleep(0.001)
    assert app.lesson.quoted == approx({"steps": np.mean([alone(ALPHAS[0], seed, 3)[1].steps for seed in SEEDS])})
    assert progress_chart(app.panel).figures[0].text == "mean of 3 seeds"
    app.panel.live_run.advance(1)
    app.lesson.tick(0.1)
    assert progress_chart(app.panel).figures[0].text.startswith("mean of last")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("seeds = 3", "needs a say"),
        ('seeds = 3\nsay = "A"\nsteps = 5', "move_first if the step moves"),
        ('seeds = 3\nsay = "A"\nanswer = "value"', "needs choices"),
        ('seeds = 1\nsay = "A"', "greater than or equal to 2"),
    ],
)
def test_seeds_that_could_not_be_shown_are_refused(tmp_path, step, words):
    with pytest.raises(InputError, match=words):
        parse_lesson(lesson(tmp_path, step, 'say = "B"').read_text())


@uncompiled()
def test_every_seed_follows_the_lesson_into_another_world(tmp_path):
    steps = 'world = "walk19"', "reset = true\nsteps = 1", 'say = "{exact_value}"\npoint = [1, 2]\nseeds = 2'
    seen, _ = scenes(lesson(tmp_path, *steps))
    assert seen[0][1] == approx({"exact_value": -0.9})


@uncompiled()
def test_in_another_world_every_seed_keeps_its_settings_and_none_of_its_steps(tmp_path):
    steps = "set.alpha = 0.3\nepisodes = 5", 'world = "walk"\nepisodes = 3', 'say = "{steps} {value}"\nseeds = 3'
    runs = [alone(0.3, seed, 3)[1] for seed in SEEDS]
    means = {"steps": np.mean([run.steps for run in runs]), "value": np.mean([run.q[3] for run in runs])}
    assert scenes(lesson(tmp_path, *steps))[0][0][1] == approx(means)


@uncompiled()
def test_every_seed_keeps_the_cell_that_was_pointed_at_before_a_reset(tmp_path):
    path = lesson(tmp_path, "point = [1, 6]", "reset = true", 'say = "{exact_value}"\nseeds = 2')
    assert scenes(path)[0][0][1] == approx({"exact_value": TRUTH[-1]})


@uncompiled()
def test_a_long_wait_for_the_seeds_says_what_it_is_for(tmp_path):
    app, job = launch_lesson(str(lesson(tmp_path, 'say = "Many."\nseeds = 3'))), Future()
    app.jobs.simulated, app.jobs.start = False, lambda work: job
    app.tick(0.3)
    assert lesson_bar(app).notice is None
    app.tick(0.3)
    assert lesson_bar(app).notice.text == "Repeating this lesson from 3 seeds…"
    job.set_result([])
    app.jobs.start = Jobs(simulated=True).start
    app.tick(0.3)
    assert (lesson_bar(app).caption.text, lesson_bar(app).notice) == ("Many.", None)
