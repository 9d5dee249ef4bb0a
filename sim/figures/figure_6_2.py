"""Figure 6.2: batch TD(0) against batch Monte Carlo on the five-state random walk."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from sim import api

RUNS = 4000
EPISODES = 100
RULES = {"TD": "batch-td", "MC": "batch-monte-carlo"}
SETTINGS: dict = {"gamma": 1, "initial_q": 0.5}


def experiment(runs: int = RUNS) -> dict[str, np.ndarray]:
    sweep = api.sweep("walk", seeds=runs, episodes=EPISODES, points=EPISODES, rule=list(RULES.values()), **SETTINGS)
    return {"episode": sweep.x, **dict(zip(RULES, sweep.curves("rms"), strict=True))}


def draw(data: dict[str, np.ndarray]) -> Figure:
    figure, ax = plt.subplots(figsize=(6.5, 4.2), layout="constrained")
    for label, colour in zip(RULES, ("#0072B2", "#D55E00"), strict=True):
        ax.plot(data["episode"], data[label], color=colour, label=label)
    ax.set(xlabel="Episodes", ylabel="RMS error over the states", xlim=(0, EPISODES), ylim=(0, 0.25))
    ax.set_title("Batch training on the random walk")
    ax.legend()
    return figure


if __name__ == "__main__":
    draw(experiment())
    plt.show()
