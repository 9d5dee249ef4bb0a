"""Mountain car against Gymnasium's MountainCar-v0, step for step."""

import gymnasium
import numpy as np
import pytest
from uncompiled import uncompiled

from sim.run.run import Run
from sim.worlds.catalog import open_world


@pytest.fixture
def env():
    env = gymnasium.make("MountainCar-v0").unwrapped
    env.reset()
    return env


@pytest.fixture
def run():
    return Run(open_world("mountaincar"))


def assert_next_step_matches(run, env, action=-1):
    step = run.step(action)
    _, reward, terminated, _, _ = env.step(step.action)
    assert step.next_state == pytest.approx(env.state, rel=0, abs=1e-12)
    assert (step.reward, step.terminated, step.truncated) == (reward, terminated, False)
    return step


def test_a_whole_episode_stays_together_and_is_not_cut_at_200_steps(run, env):
    env.state = run.state
    while not assert_next_step_matches(run, env).terminated:
        pass
    assert run.steps > 200


def test_any_state_matches_at_the_wall_the_flag_and_the_speed_limit(run, env):
    rng, steps = np.random.default_rng(0), []
    for _ in range(600):
        run.simulator.car[:] = env.state = tuple(rng.uniform((-1.3, -0.08), (0.7, 0.08)).clip(env.low, env.high))
        steps.append(assert_next_step_matches(run, env, int(rng.integers(3))))
    assert (-1.2, 0) in [tuple(step.next_state) for step in steps]
    assert {-0.07, 0.07} <= {step.next_state[1] for step in steps}
    assert {step.terminated for step in steps if step.next_state[0] > 0.5} == {False, True}


def test_peeking_foretells_a_step_and_moves_nothing(run):
    for action in (0, 1, 2):
        before = run.state
        chance, reward, after, terminated = run.simulator.peek(action, 0)
        assert run.state == before
        step = run.step(action)
        assert (chance, reward, after, terminated) == (1, step.reward, pytest.approx(step.next_state), step.terminated)


def test_episodes_start_at_rest_near_the_bottom(run):
    starts = []
    for _ in range(200):
        run.advance(episodes=1)
        starts.append(run.state)
    positions, speeds = np.transpose(starts)
    assert -0.6 <= positions.min() < -0.59
    assert -0.41 < positions.max() < -0.4
    assert not speeds.any()


def test_the_controller_reaches_gymnasiums_mark(run, env):
    controller, lengths = run.world.controller(), []
    for position in np.linspace(-0.6, -0.4, 21):
        env.state = position, 0
        arrivals = (env.step(int(np.argmax(controller @ (1, *env.state))))[2] for _ in range(200))
        lengths.append(next(steps for steps, arrived in enumerate(arrivals, 1) if arrived))
    assert -np.mean(lengths) > env.spec.reward_threshold


def test_it_opens_with_the_books_agent_which_learns_and_can_drive_gymnasiums_car(run):
    settings = run.settings
    assert (settings.rule, settings.features, settings.tilings, settings.gamma) == ("sarsa", "tiles", 8, 1)
    run.advance(episodes=500)
    assert run.recent_episodes(100)["return"].mean() > -130
    with uncompiled():
        greedy = run.greedy(0, open_world("gym:MountainCar-v0"), {})
        greedy.advance(episodes=5)
    assert greedy.recent_episodes(5)["return"].mean() > -150
