"""A run finds its agent's first wrong update, and accuses no agent that may be right."""

import threading

import numpy as np
import pytest
from uncompiled import uncompiled

from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun
from sim.homework.judging.one_step import judge_one_step
from sim.homework.watching.first_mistake import FirstMistake
from sim.run.run import Run
from sim.run.timeline import Timeline
from sim.worlds.catalog import open_world


def run_of(cls, **choices):
    return Run(open_world("classic"), {"agent": "custom", "living_reward": -0.04, **choices}, custom=cls)


class Right:
    def __init__(self, task):
        self.q, self.visits, self.steps = np.zeros((task.states, task.actions)), np.zeros((12, 4)), []

    def values(self, state):
        return self.q[state]

    def learn(self, step):
        self.q[step.state, step.action] += self.change(step)

    def change(self, step):
        return step.alpha * step.td_error


class Subtracts(Right):
    def change(self, step):
        return -step.alpha * step.td_error


class Undiscounted(Right):
    def change(self, step):
        future = 0 if step.terminated else self.q[step.next_state].max()
        return step.alpha * (step.reward + future - self.q[step.state, step.action])


class OwnAlpha(Right):
    def change(self, step):
        return 0.37 * step.td_error


class WholeSteps(Right):
    def change(self, step):
        return step.td_error


class Averages(Right):
    def change(self, step):
        self.visits[step.state, step.action] += 1
        return step.td_error / self.visits[step.state, step.action]


class Idle(Right):
    def change(self, step):
        return 0


class SharesRows(Right):
    def values(self, state):
        return self.q[state // 4] + self.q[3 + state % 4]

    def learn(self, step):
        self.q[[step.state // 4, 3 + step.state % 4], step.action] += self.change(step)


class ThreeSteps(Right):
    def learn(self, step):
        self.steps = [*self.steps[-2:], step]
        first = self.steps[0]
        total = sum(step.gamma**age * each.reward for age, each in enumerate(self.steps))
        total += step.gamma ** len(self.steps) * self.q[step.next_state].max()
        self.q[first[:2]] += step.alpha * (total - self.q[first[:2]])
        self.steps = [] if step.terminated or step.truncated else self.steps


@pytest.mark.parametrize(("cls", "fault"), [(Subtracts, "sign"), (Undiscounted, "no-discount")])
def test_the_first_step_that_differs_from_a_right_agents_is_found_and_kept(cls, fault):
    wrong, right = run_of(cls), run_of(Right)
    timeline, first_mistake = Timeline(wrong), FirstMistake(wrong)
    while wrong.steps == 0 or wrong.last.q_after == pytest.approx(right.last.q_after, abs=1e-9):
        timeline.advance(1)
        right.step()
    step, state = wrong.steps, wrong.last.state
    timeline.advance(300)
    mistake = first_mistake()
    assert (mistake.fault, mistake.update.step, mistake.update.state) == (fault, step, state)
    timeline.back()
    timeline.advance(5)
    assert first_mistake() == mistake


def test_a_window_is_spared_the_judging(monkeypatch):
    threads = []

    def judge(*arguments):
        threads.append(threading.get_ident())
        return judge_one_step(*arguments)

    monkeypatch.setattr("sim.homework.watching.first_mistake.judge_one_step", judge)
    live = LiveRun(run_of(Subtracts), Jobs(simulated=True))
    for _ in range(20):
        live.advance(7)
        mistake = live.first_mistake()
    assert mistake.fault == "sign" and threads and threading.get_ident() not in threads


@pytest.mark.parametrize("rule", ["q-learning", "sarsa"])
@pytest.mark.parametrize("cls", [Right, OwnAlpha, WholeSteps, Averages, Idle, SharesRows, ThreeSteps])
@uncompiled()
def test_an_agent_that_may_be_right_is_never_accused(cls, rule):
    run = run_of(cls, rule=rule)
    first_mistake = FirstMistake(run)
    for steps in (10, 10, 30, 100, 300):
        run.advance(steps)
        assert first_mistake() is None
