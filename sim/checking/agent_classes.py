"""Checks an agent class, by playing it in a small world that is made to bring mistakes out.

Its values cannot be written, so the world does the probing: rewards are mostly negative, episodes often run out of
time, and one exit starts as an ordinary state, so that it has values which must not be looked ahead to.
"""

import ast
import random
from pathlib import Path
from typing import Any

import numpy as np

from sim.checking.declared import Declared, declared_in, names_in
from sim.checking.diagnosis import Diagnosis
from sim.checking.formulas import PREDICTION, Q_LEARNING, RULES, SARSA, best_actions
from sim.checking.observations import Observations, Rows, Seen
from sim.checking.update import Update
from sim.user_code.errors import AgentError
from sim.user_code.interface import Task, Transition
from sim.user_code.loading import load_agent
from sim.user_code.user_agent import UserAgent

SHAPE = (3, 4)
STATES, EXIT, LATER_EXIT = 12, 11, 10
ACTIONS = ("up", "right", "down", "left")
ALPHA, GAMMA, EPSILON = 0.25, 0.9, 0.3  # With α = 0.5, mixing up α and 1 − α would not show.
STEPS, LATER_EXIT_OPENS, TIME_LIMIT = 600, 200, 9
WORKED_OUT = ("target", "td_error")


def check_agent(path: Path, tree: ast.Module, rule: str | None) -> Diagnosis:
    """A failure of the agent's own is an `AgentError`."""
    cls, names = load_agent(path), names_in(tree)
    # Where no rule is asked for, it is enough to run under any one.
    rules = [SARSA.rule, Q_LEARNING.rule] if "next_action" in names else [Q_LEARNING.rule, SARSA.rule]
    if not _has_values(UserAgent(cls, _task(len(ACTIONS))), 0):  # Or a crash that takes two actions would go unseen.
        rules.append(PREDICTION.rule)
    errors = []
    for played in [rule] if rule else rules:
        try:
            return Trial(cls, played).judge(rule, declared_in(tree))
        except AgentError as error:
            errors.append(error)
    if _runs_without_numbered_states(cls):
        return Diagnosis(doubt="It needs a world whose states are not numbered. Only tables can be checked.")
    raise errors[0]


def _runs_without_numbered_states(cls: type) -> bool:
    state = (0.0,) * 4  # As in cart-pole.
    agent = UserAgent(cls, Task(2, None, (-1.0,) * 4, (1.0,) * 4, 0.0, np.random.default_rng(0)))
    return _has_values(agent, state) and not _has_values(UserAgent(cls, _task(len(ACTIONS))), 0)


def _has_values(agent: UserAgent, state: Any) -> bool:
    try:
        agent.values(state)
    except AgentError:
        return False
    return True


def _task(actions: int) -> Task:
    return Task(actions, STATES, (), (), 0.0, np.random.default_rng(0), SHAPE)


class Trial:
    def __init__(self, cls: type, rule: str) -> None:
        self._lookahead = RULES[rule]
        self._actions = 1 if rule == PREDICTION.rule else len(ACTIONS)
        self._agent, self._random = UserAgent(cls, _task(self._actions)), random.Random(0)
        self._acts = "act" in self._agent.methods
        self._seen, self._steps = Observations(), 0
        read = self._read = set[str]()

        class NotingTransition(Transition):
            def __getattribute__(self, name: str) -> Any:
                read.add(name)
                return super().__getattribute__(name)

        self._transition = NotingTransition

    def judge(self, rule: str | None, declared: Declared) -> Diagnosis:
        declared = declared.with_variables([{"agent": self._agent.instance}])
        while self._steps < STEPS:
            self._play_episode()
        if self._seen.changes:
            found = self._seen.diagnose(rule, declared)
        elif self._acts:
            found = Diagnosis(doubt="Its values never change, but it chooses its own actions and may learn a policy.")
        else:
            found = self._seen.no_learning(declared)
        notes = [f"It reads step.{name}, which TD Lab works out for it." for name in WORKED_OUT if name in self._read]
        if not found.doubt and not found.mistake and (found.alpha, found.gamma) != (ALPHA, GAMMA):
            notes.append("It uses an α or γ of its own, and not step.alpha and step.gamma.")
        if self._acts and not found.doubt:
            notes += self._seen.habits(declared.exploration_may_decay)
        return found._replace(notes=(*found.notes, *notes))

    def _choose(self, state: int) -> int:
        if self._acts and self._actions > 1:
            return self._agent.act(state)
        if self._random.random() < EPSILON:
            return self._random.randrange(self._actions)
        return self._random.choice(best_actions(self._agent.values(state)) or [0])

    def _rows(self) -> Rows:
        return {state: self._agent.values(state) for state in range(STATES)}

    def _play_episode(self) -> None:
        episode, first_state = self._steps, self._random.randrange(LATER_EXIT)
        state, action, rows = first_state, self._choose(first_state), self._rows()
        for length in range(1, TIME_LIMIT + 1):
            self._steps += 1
            next_state, reward = self._random.randrange(STATES), self._random.randrange(-24, 9) / 4
            terminated = next_state == EXIT or (next_state == LATER_EXIT and self._steps > LATER_EXIT_OPENS)
            truncated = length == TIME_LIMIT and not terminated
            chosen = self._choose(next_state) if self._lookahead is SARSA and not terminated else None
            update = Update(
                *(self._steps, state, action, reward, rows[state], rows[next_state], 0.0, terminated, truncated),
                *(ALPHA, GAMMA, EPSILON, chosen, ACTIONS[action] if self._actions > 1 else None),
            )
            self._learn(update, next_state)
            if not update.ended and chosen is None:
                chosen = self._choose(next_state)
            before, rows = rows, self._rows()
            update = update._replace(after=rows[state][action], next_action=chosen)
            self._seen.add(Seen(update, next_state, first_state, episode), before, rows)
            if update.ended or chosen is None:
                return
            state, action = next_state, chosen

    def _learn(self, update: Update, next_state: int) -> None:
        target = update.reward + (0 if update.terminated else GAMMA * self._lookahead.spans(update)[0][0])
        self._agent.learn(
            self._transition(
                *(update.state, update.action, update.reward, next_state, update.terminated, ALPHA, GAMMA),
                *(target, target - update.before, update.truncated, EPSILON, update.next_action),
            )
        )
        if update.ended:
            self._agent.end_episode()
