"""The loop of most tutorials: a Gymnasium environment and Q-learning in NumPy."""

import itertools
import time
from typing import Any

import gymnasium
import numpy as np

STEPS = 10_000


def measure(job: dict[str, Any]) -> tuple[float, float]:
    """Steps per CPU second, and steps per episode."""
    model, alpha, gamma, epsilon = job["model"], job["alpha"], job["gamma"], job["epsilon"]
    low, high, bins = np.array(job["low"]), np.array(job["high"]), job["bins"]
    waves = np.pi * np.array(list(itertools.product(range(job["order"] + 1), repeat=len(low))))
    encode, size = {
        "tabular": (lambda s: s, 64),
        "binned": (lambda s: bin_row((s - low) / (high - low), bins), bins**4),
        "raw": (lambda s: np.append(1.0, s), 5),
        "fourier": (lambda s: np.cos(waves @ np.clip((s - low) / (high - low), 0, 1)), len(waves)),
    }[model]
    env = gymnasium.make("FrozenLake8x8-v1" if model == "tabular" else "CartPole-v1", max_episode_steps=job["limit"])
    table, rng = model in ("tabular", "binned"), np.random.default_rng(0)
    weights = np.zeros((size, env.action_space.n))
    x, episodes = encode(env.reset(seed=0)[0]), 1

    start = time.process_time()
    for _ in range(STEPS):
        q = weights[x] if table else x @ weights
        action = rng.integers(len(q)) if rng.random() < epsilon else np.argmax(q + 1e-12 * rng.random(len(q)))
        state, reward, terminated, truncated, _ = env.step(int(action))
        next_x = encode(state)
        next_q = weights[next_x] if table else next_x @ weights
        td_error = reward + (0 if terminated else gamma * next_q.max()) - q[action]
        if table:
            weights[x, action] += alpha * td_error
        else:
            weights[:, action] += alpha * td_error / (x @ x if model == "fourier" else 1) * x
        x = next_x
        if terminated or truncated:
            x, episodes = encode(env.reset()[0]), episodes + 1
    return STEPS / (time.process_time() - start), STEPS / episodes


def bin_row(fractions: Any, bins: int) -> Any:
    return np.clip((fractions * bins).astype(int), 0, bins - 1) @ bins ** np.arange(len(fractions))
