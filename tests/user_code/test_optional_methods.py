"""Agents that choose their own actions or learn at an episode's end, and classes that are not agents yet."""

from contextlib import nullcontext

import numpy as np
import pytest
from uncompiled import uncompiled

from sim.errors import InputError
from sim.homework.watching.first_mistake import FirstMistake
from sim.run.run import Run
from sim.run.timeline import Timeline
from sim.user_code.errors import AgentError
from sim.user_code.loading import load_agent
from sim.worlds.catalog import open_world


def run_of(cls, world="classic", **choices):
    return Run(open_world(world), {"agent": "custom", "alpha_decay": False, **choices}, custom=cls)


def instance(run):
    return run.agent.users.agent.instance


class Table:
    def __init__(self, task):
        self.task, self.q, self.steps, self.chosen = task, np.zeros((task.states, task.actions)), [], []

    def values(self, state):
        return self.q[state]

    def learn(self, step):
        self.steps.append(step)
        self.q[step.state, step.action] += step.alpha * step.td_error


class Sarsa(Table):
    def learn(self, step):
        self.steps.append(step)
        future = 0 if step.terminated else self.q[step.next_state, step.next_action]
        self.q[step.state, step.action] += step.alpha * (step.reward + step.gamma * future - self.q[step[:2]])


class Wandering(Sarsa):
    def act(self, state):
        self.chosen.append((state, self.task.rng.integers(4)))
        return self.chosen[-1][1]


class LeastTried(Table):
    def act(self, state):
        self.chosen.append(state)
        return self.chosen.count(state) % 4


class MonteCarlo(Table):
    def learn(self, step):
        self.steps.append(step)

    def end_episode(self):
        total = 0
        while self.steps:
            step = self.steps.pop()
            total = step.reward + step.gamma * total
            self.q[step[:2]] += step.alpha * (total - self.q[step[:2]])


class Reinforce(MonteCarlo):
    def chances(self, state):
        return np.exp(self.q[state]) / np.exp(self.q[state]).sum()

    def act(self, state):
        return np.searchsorted(self.chances(state).cumsum(), self.task.rng.random())

    def end_episode(self):
        total = 0
        while self.steps:
            step = self.steps.pop()
            total = step.reward + step.gamma * total
            self.q[step.state] += 0.2 * total * (np.eye(4)[step.action] - self.chances(step.state))


@pytest.mark.parametrize(
    ("cls", "rule", "built_in", "limit"),
    [(Sarsa, "sarsa", "sarsa", 12), (MonteCarlo, "q-learning", "monte-carlo", 9999)],
)
@uncompiled()
def test_homework_learns_what_the_built_in_algorithm_does(cls, rule, built_in, limit):
    same = {"alpha": 0.2, "alpha_decay": False, "epsilon": 0.3, "epsilon_decay": False, "step_limit": limit}
    mine, theirs = run_of(cls, rule=rule, **same), Run(open_world("classic"), {"rule": built_in, **same})
    first_mistake = FirstMistake(mine)
    for _ in range(25):
        for run in (mine, theirs):
            run.advance(episodes=1)
        assert mine.q == pytest.approx(theirs.q, abs=1e-12)
        assert mine.last.q_after == mine.q[mine.last.state, mine.last.action]
    assert mine.q.any() and first_mistake() is None


@uncompiled()
def test_under_sarsa_act_is_asked_once_and_its_answer_is_taken():
    run = run_of(Wandering, rule="sarsa", step_limit=12, epsilon=0.25, epsilon_decay=False)
    for _ in range(40):
        run.advance(7)
    run.advance(episodes=1)
    steps, expected = instance(run).steps, []
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        expected += [(step.state, step.action)] + [(step.next_state, step.next_action)] * step.truncated
        assert step.epsilon == 0.25
        assert step.truncated or step.next_action == (None if step.terminated else following.action)
    assert instance(run).chosen == expected and len(expected) > len(steps)


def test_act_chooses_except_by_hand_and_in_greedy_runs_and_steps_back():
    run = run_of(LeastTried)
    timeline = Timeline(run)
    timeline.advance(200)
    taken = [step.action for step in instance(run).steps if step.state == 8]
    assert taken == [(visit + 1) % 4 for visit in range(len(taken))] and len(taken) > 4
    before = run.q
    timeline.drive(2)
    assert (run.last.action, len(instance(run).chosen)) == (2, 200)
    timeline.back()
    assert run.greedy().step().action == before[8].argmax()
    assert np.array_equal(run.q, before) and len(instance(run).chosen) == 200


def test_a_policy_gradient_finds_the_shortest_way():
    run = run_of(Reinforce, slip=0)
    first_mistake = FirstMistake(run)
    run.advance(episodes=400)
    greedy = run.greedy()
    greedy.advance(episodes=1)
    assert greedy.recent_episodes(1).tolist() == [(5, 1)] and first_mistake() is None


@pytest.mark.parametrize(("rule", "running"), [("q-learning", nullcontext), ("sarsa", uncompiled)])
@pytest.mark.parametrize("action", [4, -1, 1.5, None, "up", 2**70, [0, 1]])
def test_a_bad_action_names_its_line_and_is_never_taken(rule, running, action):
    class Bad(Table):
        def act(self, state):
            return action if len(self.steps) > 2 else 0

    run = run_of(Bad, rule=rule, slip=0)
    with running(), pytest.raises(AgentError, match=rf"line {Bad.act.__code__.co_firstlineno}: .*from 0 to 3, not"):
        run.advance(100)
    assert {step.action for step in instance(run).steps} == {0} and run.steps <= 4


@uncompiled()
def test_an_action_that_the_state_lacks_is_refused():
    class Last(Table):
        def act(self, state):
            return int(self.task.legal[state].argmin())

    with pytest.raises(AgentError, match="which this state lacks"):
        run_of(Last, "max-bias").step()


def test_only_a_grid_has_a_shape():
    assert [instance(run_of(Table, world)).task.shape for world in ("classic", "max-bias")] == [(3, 4), None]


@pytest.mark.parametrize("rule", ["monte-carlo", "monte-carlo-prediction", "reinforce"])
def test_rules_that_wait_are_refused(rule):
    with pytest.raises(InputError, match=r"cannot use the custom agent.*end_episode"):
        run_of(MonteCarlo, rule=rule)


def test_a_tutorials_agent_is_told_what_to_change(tmp_path):
    (tmp_path / "a.py").write_text(
        "class Learner:\n"
        "    def __init__(self, env, learning_rate, decay, discount=0.9): pass\n"
        "    def get_action(self, obs): pass\n"
        "    def update(self, obs, action, reward, done, next_obs): pass\n"
        "class World:\n"
        "    def reset(self): pass\n"
        "    def step(self, action): pass\n"
    )
    with pytest.raises(AgentError) as refusal:
        load_agent(tmp_path / "a.py")
    for advice in (
        "Change __init__(self, env, learning_rate, decay, discount) to __init__(self, task)",
        "step.alpha for learning_rate; set decay yourself",
        "Add values(self, state)",
        "Rename update(self, obs, action, reward, done, next_obs) to learn(self, step)",
        "step.terminated for done",
        "rename get_action to act(self, state)",
    ):
        assert advice in str(refusal.value)


def test_an_act_that_takes_other_arguments_is_left_alone_with_a_warning():
    class Other(Table):
        def act(self, state, epsilon):
            return 0

    with pytest.warns(match=r"Change act\(self, state, epsilon\) to act\(self, state\)"):
        run = run_of(Other)
    assert run.step() and run.users_methods == ["values", "learn"]
