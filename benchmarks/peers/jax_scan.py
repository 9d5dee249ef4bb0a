"""Q-learning in JAX at its best: `lax.scan`, with random numbers and reset states drawn in bulk.

It runs in an environment of its own. Each line read is a job as JSON; each line written is the job's
steps per CPU second and steps per episode. Compiling is not timed.
"""

import functools
import itertools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import gymnax
import jax
import jax.numpy as jnp
import numpy as np

CHUNK = 1 << 16  # Steps drawn for at a time, over all seeds: few enough to stay in the processor's cache.
SECONDS = 0.25


def frozen_lake() -> tuple[Callable[..., Any], Callable[..., Any], Callable[..., Any]]:
    table = gymnasium.make("FrozenLake8x8-v1").unwrapped.P
    outcomes = np.array([[(table[state][action] * 3)[:3] for action in range(4)] for state in range(64)])
    next_states, rewards = jnp.array(outcomes[..., 1], int), jnp.array(outcomes[..., 2])
    endings = jnp.array(outcomes[..., 3], bool)

    def step(state: Any, action: Any, roll: Any) -> Any:
        index = state, action, (roll * 3).astype(int)
        return next_states[index], rewards[index], endings[index]

    return lambda key: jnp.int32(0), step, lambda state: state


def cart_pole() -> tuple[Callable[..., Any], Callable[..., Any], Callable[..., Any]]:
    env, params = gymnax.make("CartPole-v1")
    params, unused_key = params.replace(max_steps_in_episode=1 << 30), jax.random.key(0)

    def step(state: Any, action: Any, roll: Any) -> Any:
        _, state, reward, terminated, *_ = env.step_env(unused_key, state, action, params)
        return state, reward, terminated

    return lambda key: env.reset_env(key, params)[1], step, env.get_obs


def encoder(job: dict[str, Any]) -> tuple[Callable[..., Any], int]:
    low, high, bins = jnp.array(job["low"]), jnp.array(job["high"]), job["bins"]
    waves = jnp.pi * jnp.array(list(itertools.product(range(job["order"] + 1), repeat=len(low))))

    def bin_row(s: Any) -> Any:
        return jnp.sum(jnp.clip(((s - low) / (high - low) * bins).astype(int), 0, bins - 1) * bins ** jnp.arange(4))

    return {
        "tabular": (lambda s: s, 64),
        "binned": (bin_row, bins**4),
        "raw": (lambda s: jnp.append(1.0, s), 5),
        "fourier": (lambda s: jnp.cos(waves @ jnp.clip((s - low) / (high - low), 0, 1)), len(waves)),
    }[job["model"]]


@functools.cache
def build(line: str) -> tuple[Callable[..., Any], Any]:
    """A compiled function that learns for one chunk, and what it starts from."""
    job = json.loads(line)
    model, seeds, table = job["model"], job["seeds"], job["model"] in ("tabular", "binned")
    reset, step, observe = frozen_lake() if model == "tabular" else cart_pole()
    encode, size = encoder(job)
    actions = 4 if model == "tabular" else 2

    costly = model == "fourier"  # These features are carried to the next step; the rest are cheaper to make again.

    def begin(key: Any) -> Any:
        state = reset(key)
        return state, encode(observe(state)) if costly else None

    def learn(carry: Any, drawn: Any) -> Any:
        (weights, (state, x), age, episodes), (rolls, fresh) = carry, drawn
        x = x if costly else encode(observe(state))
        q = weights[x] if table else weights @ x
        # The first of equals is taken, which is less work than TD Lab's random choice.
        action = jnp.where(rolls[0] < job["epsilon"], (rolls[0] / job["epsilon"] * actions).astype(int), jnp.argmax(q))
        state, reward, terminated = step(state, action, rolls[1])
        next_x = encode(observe(state))
        next_q = weights[next_x] if table else weights @ next_x
        change = job["alpha"] * (reward + jnp.where(terminated, 0, job["gamma"] * next_q.max()) - q[action])
        if table:
            weights = weights.at[x, action].add(change)
        else:
            weights += jnp.outer(jnp.arange(actions) == action, change / (x @ x if model == "fourier" else 1) * x)
        ended = terminated | (age + 1 >= job["limit"])
        place = jax.tree.map(functools.partial(jnp.where, ended), fresh, (state, next_x if costly else None))
        return (weights, place, jnp.where(ended, 0, age + 1), episodes + ended), None

    def chunk(key: Any, carry: Any) -> Any:
        key, for_rolls, for_resets = jax.random.split(key, 3)
        rolls = jax.random.uniform(for_rolls, (CHUNK // seeds, 2))
        # Reset states are few, since one in many is used; drawing one for each step would cost more than learning.
        pool = jax.vmap(begin)(jax.random.split(for_resets, 64))
        fresh = jax.tree.map(lambda part: jnp.tile(part.T, len(rolls) // 64).T, pool)
        return key, jax.lax.scan(learn, carry, (rolls, fresh))[0]

    def start(key: Any) -> Any:
        weights = jnp.full((size, actions), job["initial_q"], jnp.float32) if table else jnp.zeros((actions, size))
        return key, (weights, begin(key), jnp.int32(0), jnp.int32(1))

    key = jax.random.key(0)
    function, first = (chunk, start(key))
    if seeds > 1:
        function, first = jax.vmap(chunk), jax.vmap(start)(jax.random.split(key, seeds))
    compiled = jax.jit(function)
    return compiled, jax.block_until_ready(compiled(*compiled(*first)))


def measure(line: str) -> tuple[float, float]:
    chunk, (key, carry) = build(line)
    steps, before, start = 0, int(carry[-1].sum()), time.process_time()
    while (seconds := time.process_time() - start) < SECONDS:
        key, carry = jax.block_until_ready(chunk(key, carry))
        steps += CHUNK
    return steps / seconds, steps / max(1, int(carry[-1].sum()) - before)


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(measure(request)), flush=True)
