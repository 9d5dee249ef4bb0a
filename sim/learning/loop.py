"""The one learning loop. Every world, agent, rule and speed runs through `learn`."""

import pkgutil
from typing import NamedTuple

from numpy.random import Generator

from agents.catalog import RULES
from agents.compiling import by_index, inline
from agents.exploration import UNDECIDED, best_value, epsilon_greedy
from agents.model import SPARE, Array, value_of
from agents.rules import td_target
from sim.learning.agent import Agent
from sim.learning.log import Log
from sim.learning.tuning import Tuning
from sim.worlds.world import Simulator, State

DIVERGED = 1e12  # No true TD error comes near this, and it stops the weights well short of infinity.

next_value_by_rule = by_index([pkgutil.resolve_name(path) for path in RULES.values()])


class Budget(NamedTuple):
    """How far to go in one call: whichever of the two limits comes first."""

    steps: int
    episodes: int
    forced_action: int


def learn(world: Simulator, agent: Agent, tuning: Tuning, log: Log, rng: Generator, budget: Budget) -> None:
    """Act, observe, and move Q(s, a) towards the TD target; over and over."""
    model, now, last = agent.model, log.progress[0], log.last[0]
    last_episode = now["episodes"] + budget.episodes
    slot, state = 0, world.observe()
    code = agent.see(state, slot)

    for steps_left in range(budget.steps, 0, -1):
        # Choose a.
        values = model.values(code)
        preferences = agent.actor.prefer(values, world, state, agent.senses, model, tuning.gamma)
        action = now["planned_action"] if budget.forced_action == UNDECIDED else budget.forced_action
        if action == UNDECIDED:
            action = epsilon_greedy(preferences, now["epsilon"], rng)
        column = agent.actor.column(action)
        q_before = value_of(values, column)

        # Take it, and observe r and s′.
        reward, terminated, truncated, move = world.step(action, rng)
        truncated = not terminated and (truncated or now["episode_steps"] + 1 >= tuning.step_limit)
        next_state, slot = world.observe(), 1 - slot
        next_code = agent.see(next_state, slot)

        # δ = r + γ Q(s′, ·) − Q(s, a). A time limit is not an ending, so it still bootstraps.
        next_values = model.target_values(next_code)
        next_value, now["planned_action"] = next_value_by_rule(tuning.rule, (next_values, now["epsilon"], rng))
        target = td_target(reward, tuning.gamma, next_value, terminated)
        td_error = target - q_before
        if not abs(td_error) < DIVERGED:
            now["diverged"] = True
            return

        ended = terminated or truncated
        final = steps_left == 1 or (ended and now["episodes"] + 1 == last_episode)
        explored = (final or tuning.trace_decay > 0) and value_of(preferences, action) < best_value(preferences)

        # Q(s, a) ← Q(s, a) + α δ
        cell = log.cells.locate_cell(state, code)
        alpha = log.step_size(tuning, cell, column)
        if tuning.learning:
            if tuning.trace_decay > 0:
                if explored and tuning.off_policy:  # Watkins: earlier steps did not choose this detour.
                    cut_traces(agent, log)
                model.trace(code, column, agent.traces)
                agent.traces.spread(alpha * td_error, tuning.trace_decay)
                log.extend_trail(cell, column)
            else:
                model.learn(code, column, alpha, td_error)
            model.finish_step(alpha, tuning.target_period)
        log.count_step(cell, column, reward, td_error, q_before + alpha * td_error)

        if final:
            world.pack(state, log.last_states[0])
            world.pack(next_state, log.last_states[1])
            last["action"], last["move"], last["reward"] = action, move, reward
            last["terminated"], last["truncated"] = terminated, truncated
            last["explored"], last["by_hand"] = explored, budget.forced_action != UNDECIDED
            last["q_before"], last["next_value"], last["target"] = q_before, next_value, target
            last["td_error"], last["alpha"], last["gamma"] = td_error, alpha, tuning.gamma
            last["q_after"], last["rule"] = model.values(code)[column], tuning.rule

        if tuning.replays > 0:
            remember(world, agent, state, column, reward, next_state, terminated)
            replay(world, agent, tuning, log, rng)

        state, code = next_state, next_code
        if ended:
            log.count_episode(tuning)
            cut_traces(agent, log)
            world.reset(rng)
            state = world.observe()
            code = agent.see(state, slot)
        if final:
            return


@inline
def cut_traces(agent: Agent, log: Log) -> None:
    agent.traces.cut()
    log.progress[0]["trail_length"] = 0


@inline
def remember(
    world: Simulator,
    agent: Agent,
    state: State,
    column: int,
    reward: float,
    next_state: State,
    terminated: bool,
) -> None:
    place = agent.replay.remember(column, reward, terminated)
    world.pack(state, agent.replay.states[place])
    world.pack(next_state, agent.replay.next_states[place])


@inline
def replay(world: Simulator, agent: Agent, tuning: Tuning, log: Log, rng: Generator) -> None:
    """Makes the same update on remembered steps."""
    model, memory, epsilon = agent.model, agent.replay, log.progress[0]["epsilon"]
    for sample in range(tuning.replays):
        place = memory.recall(rng)
        step, state = memory.steps[place], world.unpack(memory.states[place])
        next_values = model.target_values(agent.see(world.unpack(memory.next_states[place]), SPARE + 1))
        next_value, _ = next_value_by_rule(tuning.rule, (next_values, epsilon, rng))
        code, column = agent.see(state, SPARE), int(step["action"])
        target = td_target(step["reward"], tuning.gamma, next_value, step["terminated"])
        td_error = target - value_of(model.values(code), column)
        if not abs(td_error) < DIVERGED:
            log.progress[0]["diverged"] = True
            return
        cell = log.cells.locate_cell(state, code)
        model.learn(code, column, log.step_size(tuning, cell, column), td_error)
        log.count_replay(sample, cell, column, td_error)


def read_values(world: Simulator, agent: Agent, states: Array, values: Array) -> None:
    """Fills `values` with the model's outputs for each packed state. Changes nothing that is learned."""
    for row in range(len(states)):
        outputs = agent.model.values(agent.see(world.unpack(states[row]), SPARE))
        for column in range(len(outputs)):
            values[row, column] = outputs[column]
