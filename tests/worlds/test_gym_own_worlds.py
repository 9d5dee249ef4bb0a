"""An environment as a course writes it is what its reset and step do."""

import gc
import io
import itertools
import os
import random
import re
import time
from contextlib import redirect_stderr
from types import MethodType

import gymnasium
import numpy as np
import pygame
import pytest
import small_envs
from command_line import report
from gymnasium.envs.registration import WrapperSpec
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv
from gymnasium.envs.toy_text.utils import categorical_sample
from gymnasium.spaces import Box, Discrete
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit, TransformReward
from small_envs import Hall, variant
from uncompiled import uncompiled
from user import User

from sim.errors import InputError
from sim.run.run import Run
from sim.solver.solver import solve, start_value
from sim.ui.drawing.canvas import Canvas
from sim.ui.maps import grid, values_and_arrows
from sim.worlds.gym import check, repeating, simulator, situations
from sim.worlds.gym.opening import open_gym

opened = small_envs.opened
ACROSS_THE_LAKE = (1, 1, 2, 1, 2, 2)
SHARED_GENERATOR, TICKETS = np.random.default_rng(0), itertools.count()


def solved(world, gamma=1.0):
    table = world.table_to_solve(world.resolve({}))
    return start_value(table, solve(table, gamma).values)


def lengths(world, episodes=1):
    run = Run(world)
    run.advance(episodes=episodes)
    return run.recent_episodes(episodes)["steps"].tolist()


def firm_lake(kind=FrozenLakeEnv):
    return kind(is_slippery=False)


def shaped_step(self, action):
    state, reward, *rest = FrozenLakeEnv.step(self, action)
    return state, 10 * reward - 1, *rest


def patched_lake():
    lake = firm_lake()
    lake.step = MethodType(shaped_step, lake)
    return lake


def patched_wrapper():
    wrapper = RecordEpisodeStatistics(firm_lake())
    wrapper.step = lambda action: shaped_step(wrapper.env, action)
    return wrapper


def shaping(env):
    return TransformReward(env, lambda reward: 10 * reward - 1)


@pytest.mark.parametrize(
    "maker",
    [
        lambda: firm_lake(variant(FrozenLakeEnv, step=shaped_step)),
        lambda: shaping(firm_lake()),
        lambda: TimeLimit(shaping(firm_lake()), 50),
        lambda: variant(TimeLimit, step=lambda self, action: shaped_step(self.env, action))(firm_lake(), 50),
        patched_lake,
        patched_wrapper,
    ],
)
@uncompiled()
def test_a_changed_lake_pays_its_own_rewards_and_is_not_solved_as_the_plain_one(opened, maker):
    run = Run(opened(maker))
    assert sum(run.step(action).reward for action in ACROSS_THE_LAKE) == 4
    with pytest.raises(InputError, match=r"cannot be solved exactly: (its step does not do|it has a wrapper)"):
        solved(run.world)


@uncompiled()
def test_a_step_replaced_on_gymnasiums_own_class_counts(opened, monkeypatch):
    monkeypatch.setattr(FrozenLakeEnv, "step", lambda self, action: (0, 7.0, True, False, {}))
    assert Run(opened(firm_lake)).step().reward == 7


def test_a_lake_that_only_looks_different_still_runs_compiled(opened):
    assert Run(opened(lambda: RecordEpisodeStatistics(variant(FrozenLakeEnv, render=lambda self: None)()))).table


@pytest.mark.parametrize(
    ("maker", "keywords"),
    [
        (lambda: TimeLimit(FrozenLakeEnv(), 3), {}),
        (lambda: TimeLimit(TimeLimit(FrozenLakeEnv(), 3), 9), {"max_episode_steps": 50}),
        (lambda: shaping(TimeLimit(FrozenLakeEnv(), 3)), {}),
        (
            FrozenLakeEnv,
            {
                "additional_wrappers": (
                    WrapperSpec("TimeLimit", "gymnasium.wrappers:TimeLimit", {"max_episode_steps": 3}),
                )
            },
        ),
    ],
)
@uncompiled()
def test_a_time_limit_anywhere_is_kept(opened, maker, keywords):
    world = opened(maker, **keywords)
    assert max(lengths(world, 30)) == 3
    with pytest.raises(InputError, match="at most 3 "):
        Run(world, {"step_limit": 4})


def ending_at(last, no=False):
    def step(self, action):
        self.clock += 1
        return 0, 1.0, self.clock == last or no, no, {}

    return variant(Hall, step=step)


@pytest.mark.parametrize(("last", "no"), [(5, None), (5, 0), (5, np.False_), (5, np.array([False])), (2000, False)])
def test_an_episode_lasts_until_the_environment_ends_it(opened, last, no):
    assert lengths(opened(ending_at(last, no))) == [last]


def test_cutting_an_endless_episode_is_said_once(opened, monkeypatch, capsys):
    monkeypatch.setattr(simulator, "MAX_EPISODE", 50)
    assert lengths(opened(ending_at(-1)), 2) == [50, 50]
    assert capsys.readouterr().err.count("cut off at 50 steps") == 1


class Unseeded(Hall):
    def reset(self):
        return 0


def returning(*result, **members):
    return variant(Hall, step=lambda self, action: result, **members)


@pytest.mark.parametrize("observation", [-0.5, 1.5, 3, -1, np.nan, None, "a", (0, 0)])
def test_an_observation_that_is_no_state_is_refused(opened, observation):
    with pytest.raises(InputError, match=r"its observation .* is outside Discrete"):
        lengths(opened(returning(observation, 0, False, False, {})))


def test_a_fraction_is_not_rounded_past_the_last_state(opened):
    def maker():
        hall = returning(-0.5, 0, False, False, {}, reset=lambda self, **_: (-3, {}))()
        hall.observation_space = Discrete(3, start=-3)
        return hall

    with pytest.raises(InputError, match=r"-0\.5 is outside"):
        lengths(opened(maker))


@pytest.mark.parametrize(
    "kind",
    [
        variant(Hall, reset=lambda self, **_: 0),
        variant(Hall, reset=lambda self, **_: (0, 1)),
        Unseeded,
        returning(0, 0.0, False, {}),
        lambda: TimeLimit(returning(0, 0.0, False, {})(), 5),
    ],
)
def test_the_old_interface_is_named(opened, kind):
    with pytest.raises(InputError, match="old Gym interface"):
        lengths(opened(kind))


def broken(*_, **__):
    return random.choice([])


@pytest.mark.parametrize("method", ["__init__", "reset", "step", "bonus"])
def test_an_exception_gives_the_users_file_and_line(opened, method):
    place = f"{__file__}, line {broken.__code__.co_firstlineno + 1}: IndexError"
    with pytest.raises(InputError, match=re.escape(place)):
        lengths(opened(variant(Hall, **{method: broken})))


@pytest.mark.parametrize("name", ["course/Taxi", "course/Blackjack", "MountainCar", "CartPole"])
def test_a_famous_name_alone_means_nothing(opened, name):
    run = Run(opened(Hall, name))
    run.advance(episodes=100)
    assert run.world.actions(run.settings) == ("0", "1")
    assert run.q.shape == (3, 2) and run.q[0].argmax() == 1


# Tables


def listing(kind, change):
    def maker():
        env = kind()
        change(env.P)
        return env

    return maker


def short_lake():
    return FrozenLakeEnv(desc=["SFG"], is_slippery=False)


@pytest.mark.parametrize(("kind", "value"), [(Hall, -2), (short_lake, 1)])
@pytest.mark.parametrize(
    "change",
    [
        lambda P: None,
        lambda P: P[0][1].append((0.0, 4_000_000_000, 0.0, False)),
        lambda P: P[0][0].append((0, None, np.nan, False)),
        lambda P: P.pop(2, None),
        lambda P: P.update({2: {}}),
        lambda P: P.update({2: {0: [], 1: []}}),
    ],
)
def test_usual_ways_to_write_a_table_are_read(opened, kind, value, change):
    assert solved(opened(listing(kind, change))) == pytest.approx(value)


def test_a_state_with_nothing_listed_is_an_ending(opened):
    def change(P):
        P[1][2], P[2] = [(1.0, 2, 5.0, False)], {}

    assert solved(opened(listing(short_lake, change)), 0.5) == 2.5


@pytest.mark.parametrize("kind", [Hall, short_lake])
@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([], "lists nothing"),
        ([(1.0, 1, np.nan, False)], "reward of nan"),
        ([(0.5, 1, 0, False)], "add up to 0.5"),
        ([(np.nan, 1, 0, False)], "add up to nan"),
        ([(1.5, 1, 0, False), (-0.5, 0, 0, False)], "chance of -0.5"),
        ([(1.0, 4_000_000_000, 0, False)], "leads to 4000000000"),
        ([(1.0, -1, 0, True)], "leads to -1"),
        ([(1.0, 0.5, 0, False)], "leads to 0.5"),
        ([(1.0, 1, 0)], "is not a list of"),
    ],
)
def test_a_faulty_table_is_named_with_its_row(opened, kind, entries, cause):
    with pytest.raises(InputError, match=rf"P\[0\]\[1\].*{cause}"):
        solved(opened(listing(kind, lambda P: P[0].update({1: entries}))))


def ticking(self):
    self.clock += 1
    return self.clock == 40


def counting_on_the_class(self):
    type(self).count = getattr(self, "count", 0) + 1
    return self.count == 10**6


@pytest.mark.parametrize(
    "bonus",
    [
        lambda self: self.np_random.random() < 1e-9,
        lambda self: self.np_random.integers(300) == 7,
        lambda self: self.np_random.normal() > 6,
        lambda self: 2 * self.np_random.random() < 1e-9,
        lambda self: random.random() < 1e-9,
        lambda self: random.Random().random() < 1e-9,
        lambda self: np.random.rand() < 1e-9,
        lambda self: np.random.default_rng().random() < 1e-9,
        lambda self: SHARED_GENERATOR.random() < 1e-9,
        lambda self: next(TICKETS) == 10**6,
        lambda self: time.time() < 0,
        ticking,
        counting_on_the_class,
    ],
)
def test_a_rare_reward_that_the_table_lacks_is_never_solved_without(opened, bonus):
    with pytest.raises(InputError, match=r"cannot be solved exactly: it.* its P"):
        solved(opened(variant(Hall, bonus=bonus)))


def test_a_generator_is_watched_though_the_garbage_collector_was_told_to_leave_it(opened):
    world = opened(variant(Hall, bonus=lambda self: np.random.rand() < 1e-9))
    gc.freeze()  # The command line does this once its libraries are loaded.
    with pytest.raises(InputError, match="depends on more than its own attributes"):
        solved(world)


def test_a_counter_is_followed_only_as_far_as_the_time_limit_or_the_budget(opened, monkeypatch):
    assert solved(opened(variant(Hall, bonus=ticking), max_episode_steps=39)) == -2
    monkeypatch.setattr(situations, "MOST_STEPS", 30)
    with pytest.raises(InputError, match="30 steps were too few"):
        solved(opened(variant(Hall, bonus=ticking)))


def test_a_reset_that_starts_elsewhere_is_not_solved(opened):
    with pytest.raises(InputError, match="its reset does not start"):
        solved(opened(variant(Hall, reset=lambda self, **_: (1, {}))))


@pytest.mark.parametrize("pick", [categorical_sample, lambda chances, rng: rng.choice(len(chances), p=chances)])
def test_a_random_step_that_follows_its_table_is_solved(opened, pick):
    def step(self, action):
        listed = self.P[self.s][action]
        _, self.s, reward, ended = listed[pick([entry[0] for entry in listed], self.np_random)]
        return self.s, reward, ended, False, {}

    assert solved(opened(variant(FrozenLakeEnv, step=step)), 0.99) == pytest.approx(0.542026, abs=1e-6)


def by_adding_up(chances, rng):
    roll = rng.random()
    return next((entry for entry, total in enumerate(np.cumsum(chances)) if roll < total), len(chances) - 1)


class Shop(gymnasium.Env):
    """Any state can follow any other, and every step pays 1."""

    observation_space, action_space, isd = Discrete(30), Discrete(2), np.full(30, 1 / 30)
    pick = staticmethod(lambda chances, rng: rng.choice(len(chances), p=chances))

    def __init__(self):
        self.P = [[[((to + 1) / 465, to, 1.0, False) for to in range(30)]] * 2 for _ in range(30)]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = int(self.np_random.integers(30))
        return self.cell, {}

    def step(self, action):
        self.cell = int(self.pick([entry[0] for entry in self.P[self.cell][action]], self.np_random))
        return self.cell, self.pay(), False, False, {}

    def pay(self):
        return 1.0


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(check, "SPOT_CHECKS", 100)
    monkeypatch.setattr(situations, "MOST_STEPS", 400)  # Trying every outcome would take 2,700.


@pytest.mark.parametrize("pick", [Shop.pick, categorical_sample, by_adding_up])
def test_a_dense_table_is_solved_without_trying_every_outcome(opened, few_steps, pick):
    assert solved(opened(variant(Shop, pick=staticmethod(pick))), 0.9) == pytest.approx(10)


@pytest.mark.parametrize(
    "members",
    [{"pay": lambda self: 1.0 + (self.cell == 7)}, {"pick": lambda self, chances, rng: rng.integers(30)}],
)
def test_a_dense_table_that_is_not_its_step_is_refused(opened, few_steps, members):
    with pytest.raises(InputError, match="its step does not do"):
        solved(opened(variant(Shop, **members)), 0.9)


@uncompiled()
def test_a_state_that_only_loops_for_nothing_ends_a_compiled_worlds_episode(opened):
    def change(P):
        P[1][2], P[2] = [(1.0, 2, 5.0, False)], {action: [(1.0, 2, 0.0, False)] for action in range(4)}

    run = Run(opened(listing(short_lake, change)))
    assert [run.step(2).terminated for _ in range(2)] == [False, True]


# Random numbers and rewards


@pytest.mark.parametrize("draw", [np.random.rand, np.random.randn, random.random])
@uncompiled()
def test_a_world_that_draws_from_a_global_generator_repeats_with_its_seed(opened, capsys, draw):
    world = opened(variant(Hall, bonus=lambda self: draw(), __module__=__name__))

    def rewards(seed, meanwhile=lambda: 0):
        run = Run(world, {"seed": seed})
        return [run.step(0).reward + 0 * meanwhile() for _ in range(5)]

    before = random.getstate(), np.random.get_state()[1].tolist()
    first = rewards(1)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
    assert first == rewards(1, meanwhile=draw) != rewards(2)
    assert len(set(first)) == 5 and not capsys.readouterr().err


def test_a_world_that_no_seed_reaches_is_said_not_to_repeat(opened, capsys):
    opened(variant(Hall, bonus=lambda self: np.random.default_rng().random()))
    assert "two different episodes with one seed" in capsys.readouterr().err


def test_several_rewards_at_once_are_blamed_on_the_reward(opened):
    with pytest.raises(InputError, match=r"v0 failed: it paid a reward of \[ 2. -1.\], and a reward must be one"):
        lengths(opened(returning(1, np.array([2.0, -1.0]), True, False, {})))


# Action numbers


def test_a_users_agent_has_gymnasiums_action_numbers(tmp_path):
    (tmp_path / "edge.py").write_text("""
class AlongTheEdge:
    def values(self, state):
        up, right, down, left = np.eye(4)
        return up if state == 36 else down if state == 35 else right

    def learn(self, step):
        pass

import numpy as np
""")
    line = f"train --world gym:CliffWalking-v1 --agent '{tmp_path / 'edge.py'}' --epsilon 0 --episodes 2"
    assert report(line)["mean_return"] == -13


def test_the_cliff_steps_as_gymnasium_does():
    run, env = Run(open_gym("CliffWalking-v1")), CliffWalkingEnv()
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(4, size=200).tolist():
        update = run.step(action)
        assert (update.next_state, update.reward, update.move) == (*env.step(action)[:2], action)


def test_the_cliffs_keys_and_drawing_point_the_way_that_its_actions_go(monkeypatch):
    user = User("gym:CliffWalking-v1", alpha=1.0, size=(1920, 1080))
    assert user.press("up").run.last.action == 0 and user.run.state == 24
    user.wait(120).learn(20_000).wait(120)
    area = user.grid()
    cells = grid.Grid(area, area.w / 12, user.view.world.cells.plan, area)
    x, y = cells.centre(2, 5)
    reach = cells.cell * 0.4
    spots = (x, y - reach), (x + reach, y), (x, y + reach), (x - reach, y)
    assert [cells.locate(spot)[2] for spot in spots] == [0, 1, 2, 3]

    arrows, draw = [], Canvas.arrow
    monkeypatch.setattr(Canvas, "arrow", lambda *given: (arrows.append(given[1:5]), draw(*given)))
    monkeypatch.setattr(values_and_arrows, "ALL_NUMBERS", 0)
    numbers = [(place.centery, text) for text, place in user.texts() if cells.square(2, 5).collidepoint(place.center)]
    assert float(max(numbers)[1].replace("−", "-")) < -100  # Down is over the edge.
    assert [way for *at, _, way in arrows if cells.square(2, 5).collidepoint(at)] == [(1, 0)]


# Pictures and scouting


class Drawn(gymnasium.Env):
    """Like a game or a driving simulator: no bounds, and a drawing that is set up when it is made."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    observation_space, action_space = Box(-np.inf, np.inf, (2,)), Discrete(3)
    pixels, steps = np.full((8, 8, 3), (200, 0, 100), np.uint8), 0

    def __init__(self, render_mode=None):
        if render_mode:
            self.screen = self.pixels

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(2), {}

    def step(self, action):
        type(self).steps += 1
        return self.np_random.random(2), 0.0, False, False, {}

    def render(self):
        return self.screen * (os.environ.get("SDL_VIDEODRIVER") != "dummy")


def shows(user, colour):
    return (pygame.surfarray.array3d(user.session.surface) == colour).all(axis=2).sum() > 1000


@pytest.mark.parametrize(
    ("pixels", "colour"),
    [
        (np.full((8, 8, 4), (200, 0, 100, 255), np.uint8), (200, 0, 100)),
        (np.full((8, 8, 3), (1.0, 0.0, 1.0)), (255, 0, 255)),
        (np.full((8, 8), 77), (77, 77, 77)),
    ],
)
def test_any_usual_picture_is_converted(opened, pixels, colour):
    run = Run(opened(variant(Drawn, pixels=pixels)), {"features": "tiles"})
    assert np.array_equal(run.world.picture(run.simulator), np.full((8, 8, 3), colour))


@pytest.mark.parametrize("driver", ["dummy", ""])
def test_the_picture_shows_whatever_the_video_driver(opened, monkeypatch, driver):
    monkeypatch.setenv("SDL_VIDEODRIVER", driver)
    monkeypatch.setattr(pygame.transform, "smoothscale", pygame.transform.scale)  # Keeps colours exact.
    assert shows(User(opened(Drawn).name, features="tiles").wait(1), (200, 0, 100))
    assert os.environ["SDL_VIDEODRIVER"] == driver


@pytest.mark.parametrize(
    "members",
    [
        {"render": broken},
        {"pixels": np.zeros(5)},
        {"__init__": lambda self, render_mode=None: (render_mode and broken()) or None},
    ],
)
def test_a_failed_picture_costs_only_the_picture(opened, members):
    user = User(opened(variant(Drawn, **members)).name, features="tiles").learn(20)
    assert "no picture" in user.reads() and user.run.steps == 20


@pytest.mark.parametrize("terminal", [True, False])
def test_scouting_is_short_and_shown_on_a_terminal(opened, terminal, monkeypatch):
    monkeypatch.setattr("sim.progress.DELAY", 0)
    kind, screen = variant(Drawn, steps=0), variant(io.StringIO, isatty=lambda self: terminal)()
    with redirect_stderr(screen):
        opened(kind)
    assert kind.steps == 200 + 2 * repeating.TRIAL_STEPS
    shown = screen.getvalue()
    assert "Finding the ranges of" in shown and "/200" in shown if terminal else not shown
