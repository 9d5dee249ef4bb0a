"""Checks an agent class, by playing it in a small world that is made to bring mistakes out.

Its values cannot be written, so the world does the probing: rewards are mostly negative, episodes often run out of
time, and one exit starts as an ordinary state, so that it has values which must not be looked ahead to.
"""

import ast
import random
from pathlib import Path
from typing import Any

import numpy as np

from sim.homework.judging.behaviour import judge_behaviour
from sim.homework.judging.diagnosis import TOO_FEW, Diagnosis
from sim.homework.judging.formulas import PREDICTION, Q_LEARNING, RULES, SARSA, best_actions
from sim.homework.judging.update import Update
from sim.homework.judging.verdict import Judgement, combined, methods_in, weigh
from sim.homework.judging.wording import mistake
from sim.homework.recording.agent_recorder import AgentRecorder
from sim.homework.recording.declared import declared_by
from sim.homework.recording.records import RecordedWorld
from sim.homework.recording.variables import within
from sim.homework.running.source import Sources, names_in
from sim.user_code.errors import AgentError
from sim.user_code.interface import METHODS, Task, Transition
from sim.user_code.loading import load_agent
from sim.user_code.user_agent import UserAgent

SHAPE = (3, 4)
STATES, EXIT, LATER_EXIT = 12, 11, 10
ACTIONS = ("up", "right", "down", "left")
ALPHA, GAMMA, EPSILON = 0.25, 0.9, 0.3  # With α = 0.5, mixing up α and 1 − α would not show.
STEPS, LATER_EXIT_OPENS, TIME_LIMIT = 600, 200, 9
WORKED_OUT = ("target", "td_error")


def defines_agent(tree: ast.Module) -> bool:
    """Whether the file defines an agent class. A script's class may have methods of the same names, but its `learn`
    takes more arguments, or plays by itself.
    """
    methods = [item for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for item in node.body]
    found = {
        item.name
        for item in methods
        if isinstance(item, ast.FunctionDef)
        and len(item.args.args) - len(item.args.defaults) == 2
        and not _methods_called(item) >= {"reset", "step"}
    }
    plays = not _methods_called(tree).isdisjoint(("reset", "step", "learn"))
    return found.issuperset(METHODS) or (not plays and not found.isdisjoint(METHODS))


def _methods_called(code: ast.AST) -> set[str]:
    return {getattr(node.func, "attr", "") for node in ast.walk(code) if isinstance(node, ast.Call)}


def check_agent(path: Path, sources: Sources, rule: str | None) -> Judgement:
    """A failure of the agent's own is an `AgentError`."""
    cls, names = load_agent(path), names_in(*sources.values())
    # If no rule is asked for, the agent need only run under one of these.
    rules = [SARSA.rule, Q_LEARNING.rule] if "next_action" in names else [Q_LEARNING.rule, SARSA.rule]
    # TD(0) has one action, so trying it on an agent with action values would hide a crash that needs two.
    has_action_values = _has_values(UserAgent(cls, _task(len(ACTIONS))), 0)
    if not has_action_values:
        rules.append(PREDICTION.rule)
    errors = []
    for played in [rule] if rule else rules:
        try:
            return Trial(cls, played).judge(rule, sources)
        except AgentError as error:
            errors.append(error)
    if not has_action_values and _takes_vectors(cls):
        return Judgement(Diagnosis(doubt="It needs a world whose states are not numbered. Only tables can be checked."))
    raise errors[0]


def _takes_vectors(cls: type) -> bool:
    state = (0.0,) * 4  # The state has four variables, as cart-pole's has.
    agent = UserAgent(cls, Task(2, None, (-1.0,) * 4, (1.0,) * 4, 0.0, np.random.default_rng(0)))
    return _has_values(agent, state)


def _has_values(agent: UserAgent, state: Any) -> bool:
    try:
        agent.values(state)
    except AgentError:
        return False
    return True


def _task(actions: int) -> Task:
    return Task(actions, STATES, (), (), 0.0, np.random.default_rng(0), SHAPE)


class Trial:
    """One agent, played in the small world under one rule."""

    def __init__(self, cls: type, rule: str) -> None:
        self._lookahead = RULES[rule]
        self._actions = 1 if rule == PREDICTION.rule else len(ACTIONS)
        self._agent, self._random = UserAgent(cls, _task(self._actions)), random.Random(0)
        self._acts = "act" in self._agent.methods
        self._recorder = AgentRecorder(RecordedWorld(action_names=ACTIONS if self._actions > 1 else ()), self._agent)
        self._first_due: tuple[Update, float] | None = None  # The first step that should change a value, and to what.
        read = self._read = set[str]()

        class NotingTransition(Transition):
            def __getattribute__(self, name: str) -> Any:
                read.add(name)
                return super().__getattribute__(name)

        self._transition = NotingTransition

    def judge(self, rule: str | None, sources: Sources) -> Judgement:
        while self._recorder.steps < STEPS:
            self._play_episode()
        self._recorder.episodes[0].declared = declared_by(
            [*_constants(sources), *within({"agent": self._agent.instance})]
        )
        methods = weigh(methods_in(self._recorder, rule, self._recorder.table.name), rule)
        notes = [f"It reads step.{name}, which TD Lab works out for it." for name in WORKED_OUT if name in self._read]
        if not self._recorder.has_learned:
            return Judgement(self._no_learning())
        found = methods[0].diagnosis if methods else Diagnosis(doubt=TOO_FEW)
        if found.is_right and (found.alpha, found.gamma) != (ALPHA, GAMMA):
            notes.append("It uses an α or γ of its own, and not step.alpha and step.gamma.")
        acting = [judge_behaviour(method, sources) for method in methods if self._acts and found.is_right]
        # The trial is too short for a falling ε to show what it will become.
        habits = [
            each if each.mistake else Diagnosis(notes=(*each.notes, *filter(None, [each.doubt]))) for each in acting
        ]
        return combined(methods, [found, *habits, Diagnosis(notes=tuple(notes))])

    def _no_learning(self) -> Diagnosis:
        if self._acts or self._first_due is None:
            return Diagnosis(doubt="Its values never change, but it chooses its own actions and may learn a policy.")
        return Diagnosis(mistake(*self._first_due, "no-learning", "No value ever changes."))

    def _choose(self, state: int) -> int:
        if self._acts and self._actions > 1:
            return self._agent.act(state)
        if self._random.random() < EPSILON:
            return self._random.randrange(self._actions)
        return self._random.choice(best_actions(self._agent.values(state)) or [0])

    def _rows(self) -> dict[int, list[float]]:
        return {state: self._agent.values(state) for state in range(STATES)}

    def _play_episode(self) -> None:
        state = self._random.randrange(LATER_EXIT)
        action, rows = self._choose(state), self._rows()
        for length in range(1, TIME_LIMIT + 1):
            next_state, reward = self._random.randrange(STATES), self._random.randrange(-24, 9) / 4
            terminated = next_state == EXIT or (next_state == LATER_EXIT and self._recorder.steps >= LATER_EXIT_OPENS)
            truncated = length == TIME_LIMIT and not terminated
            chosen = self._choose(next_state) if self._lookahead is SARSA and not terminated else None
            update = Update(
                *(self._recorder.steps + 1, state, action, reward, rows[state], rows[next_state], rows[state][action]),
                *(terminated, truncated, ALPHA, GAMMA, EPSILON, chosen, ACTIONS[action] if self._actions > 1 else None),
            )
            step = self._learn(update, next_state)
            before, rows = rows, self._rows()
            self._recorder.add_transition(step, before, rows)
            if update.ended:
                return
            state, action = next_state, self._choose(next_state) if chosen is None else chosen

    def _learn(self, update: Update, next_state: int) -> Transition:
        target = update.reward + (0 if update.terminated else GAMMA * self._lookahead.spans(update)[0][0])
        if self._first_due is None and target != update.before:
            self._first_due = update, update.before + ALPHA * (target - update.before)
        step = Transition(
            *(update.state, update.action, update.reward, next_state, update.terminated, ALPHA, GAMMA),
            *(target, target - update.before, update.truncated, EPSILON, update.next_action),
        )
        self._agent.learn(self._transition(*step))
        if update.ended:
            self._agent.end_episode()
        return step


def _constants(sources: Sources) -> list[tuple[str, Any]]:
    """The named numbers inside the agent's methods. They are read from the source, since a local variable exists only
    while its method runs.
    """
    assignments = [node for tree in sources.values() for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    pairs = [
        pair
        for node in assignments
        for pair in zip(*(getattr(side, "elts", [side]) for side in (node.targets[0], node.value)), strict=False)
    ]
    return [(ast.unparse(name), value.value) for name, value in pairs if isinstance(value, ast.Constant)]
