"""The book's algorithms, written for one whole episode or one step at a time, over values held in a dictionary."""

import copy
import math
from collections import defaultdict

import numpy as np
from obvious_agent import features


class Values:
    """A linear function of a model's features, which starts as the run's own does."""

    def __init__(self, model, run, start=None):
        self.model, self.run, self.alpha = model, run, run.settings.alpha
        self.start = run.settings.initial_q if start is None else start
        self.weights, self._features = defaultdict(float), {}
        if start is None and model in ("table", "raw"):
            first = run.model.q if model == "table" else run.model.weights.T
            self.start, self.weights = 0.0, defaultdict(float, np.ndenumerate(first))

    def x(self, state):
        if state not in self._features:
            self._features[state] = features(self.model, self.run, state)
        return self._features[state]

    def __call__(self, state, column=0):
        return self.start + sum(self.weights[i, column] * x for i, x in self.x(state).items())

    def direction(self, state, column):
        """The gradient, divided by its square unless the features are raw."""
        length = 1 if self.model == "raw" else sum(x**2 for x in self.x(state).values())
        return {(i, column): x / length for i, x in self.x(state).items()}

    def move(self, state, column, target):
        error = target - self(state, column)
        for entry, amount in self.direction(state, column).items():
            self.weights[entry] += self.alpha * error * amount
        return error

    def copy(self):
        twin = copy.copy(self)
        twin.weights = self.weights.copy()
        return twin


def discounted(steps, gamma, rest):
    """The return of some steps, with `rest` for what follows unless the last was terminal."""
    total = sum(gamma**k * step.reward for k, step in enumerate(steps))
    return total if steps[-1].terminated else total + gamma ** len(steps) * rest


def softmax(values, temperature=1.0):
    weights = np.exp(np.array(values) / temperature)
    return weights / weights.sum()


def monte_carlo(values, steps, columns, gamma, rest):
    for t in reversed(range(len(steps))):
        values.move(steps[t].state, columns[t], discounted(steps[t:], gamma, rest))


def n_step(values, steps, columns, gamma, n):
    """`columns` has one more than `steps`: that of the action chosen after the last."""
    for tau in range(len(steps)):
        end = min(tau + n, len(steps))
        target = discounted(steps[tau:end], gamma, values(steps[end - 1].next_state, columns[end]))
        values.move(steps[tau].state, columns[tau], target)


def accumulating(values, steps, columns, gamma, lambda_):
    """Each δ goes to every earlier step, by (γ λ) to the power of its age."""
    for t, step in enumerate(steps):
        error = discounted([step], gamma, values(step.next_state, columns[t + 1])) - values(step.state, columns[t])
        for k in range(t + 1):
            for entry, amount in values.direction(steps[k].state, columns[k]).items():
                values.weights[entry] += values.alpha * error * (gamma * lambda_) ** (t - k) * amount


def online_lambda_return(values, steps, columns, gamma, lambda_):
    """Section 12.4: after each step, do the episode again with λ-returns cut off there. It has no traces."""
    first, ahead = values.copy(), []
    for horizon, step in enumerate(steps, 1):
        ahead.append(values(step.next_state, columns[horizon]))
        values.weights = first.weights.copy()
        for t in range(horizon):
            returns = [discounted(steps[t:end], gamma, ahead[end - 1]) for end in range(t + 1, horizon + 1)]
            shorter = sum((1 - lambda_) * lambda_**n * each for n, each in enumerate(returns[:-1]))
            values.move(steps[t].state, columns[t], shorter + lambda_ ** (len(returns) - 1) * returns[-1])


class Dyna:
    """Sections 8.2 and 8.3. A pair is a state and an action."""

    def __init__(self, q, gamma, actions_of, kappa=None):
        self.q, self.gamma, self.actions_of, self.kappa = q, gamma, actions_of, kappa
        self.model, self.tried_at, self.clock = {}, defaultdict(int), 0

    def target(self, pair):
        reward, next_state, terminated = self.model[pair]
        if self.kappa:
            reward += self.kappa * math.sqrt(self.clock - self.tried_at[pair])
        best = max(self.q(next_state, action) for action in self.actions_of(next_state))
        return reward if terminated else reward + self.gamma * best

    def back_up(self, pair):
        self.q.move(*pair, self.target(pair))

    def experience(self, step):
        self.clock += 1
        pair = step.state, step.action
        self.model[pair], self.tried_at[pair] = (step.reward, step.next_state, step.terminated), self.clock
        self.back_up(pair)
        if self.kappa:
            for action in self.actions_of(step.state):
                self.model.setdefault((step.state, action), (0.0, step.state, False))


class Sweeping:
    """Section 8.4, with counts and expected updates. Real steps have α = 1 / n."""

    def __init__(self, q, gamma, actions_of, theta):
        self.q, self.gamma, self.actions_of, self.theta = q, gamma, actions_of, theta
        self.tries, self.queue = defaultdict(list), {}

    def target(self, step):
        best = max(self.q(step.next_state, action) for action in self.actions_of(step.next_state))
        return step.reward if step.terminated else step.reward + self.gamma * best

    def expected_target(self, pair):
        return sum(map(self.target, self.tries[pair])) / len(self.tries[pair])

    def move(self, pair, target, alpha):
        self.q.alpha = alpha
        self.q.move(*pair, target)
        for other, steps in self.tries.items():
            affected = other == pair or any(step.next_state == pair[0] and not step.terminated for step in steps)
            if affected and (priority := abs(self.expected_target(other) - self.q(*other))) > self.theta:
                self.queue[other] = max(priority, self.queue.get(other, 0))

    def experience(self, step):
        tries = self.tries[step.state, step.action]
        tries.append(step)
        self.move((step.state, step.action), self.target(step), 1 / len(tries))

    def plan(self, pair):
        """Backs up the pair, which must be first in the queue or tie with the first."""
        assert self.queue[pair] >= max(self.queue.values()) - 1e-9
        del self.queue[pair]
        self.move(pair, self.expected_target(pair), 1.0)


def climb_log_chance(h, actions, state, action, amount):
    """θ ← θ + amount × ∇ ln π(A | S), by finite differences, and scaled as the model scales any step."""
    nudge, changes = 1e-5, {}
    for column in actions:
        for entry, direction in h.direction(state, column).items():
            old, logs = h.weights[entry], []
            for sign in 1, -1:
                h.weights[entry] = old + sign * nudge
                logs.append(math.log(softmax([h(state, each) for each in actions])[actions.index(action)]))
            h.weights[entry] = old
            if x := h.x(state)[entry[0]]:
                changes[entry] = amount * (logs[0] - logs[1]) / (2 * nudge) * direction / x
    for entry, change in changes.items():
        h.weights[entry] += change
