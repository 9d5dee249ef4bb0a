"""Figure 12.3: the off-line λ-return algorithm and n-step TD on the 19-state random walk."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from sim import api

RUNS = 200
LAMBDAS = [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]
N_STEPS = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]
ALPHAS = [0, 0.01, 0.02, 0.03, 0.05, 0.075, *(twentieths / 20 for twentieths in range(2, 21))]
SETTINGS: dict = {"episodes": 10, "gamma": 1, "initial_q": 0, "step_limit": 5000}  # No walk lasts so long.
PANELS = {"λ": "Off-line λ-return algorithm", "n": "n-step TD"}


def experiment(runs: int = RUNS) -> dict[str, np.ndarray]:
    data = {"alpha": np.array(ALPHAS)}
    for lambda_ in LAMBDAS:
        sweep = api.sweep("walk19", seeds=runs, rule="lambda-return", lambda_=lambda_, alpha=ALPHAS, **SETTINGS)
        data[f"λ = {lambda_}"] = sweep.scores("rms")
    for n in N_STEPS:
        sweep = api.sweep("walk19", seeds=runs, rule="prediction", n_step=n, alpha=ALPHAS, **SETTINGS)
        data[f"n = {n}"] = sweep.scores("rms")
    return data


def draw(data: dict[str, np.ndarray]) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(11.5, 4.6), sharey=True, layout="constrained")
    for ax, (symbol, title) in zip(axes, PANELS.items(), strict=True):
        labels = [label for label in data if label.startswith(symbol)]
        for line, (label, shade) in enumerate(zip(labels, np.linspace(0, 0.85, len(labels)), strict=True)):
            ax.plot(data["alpha"], data[label], "--" if line % 2 else "-", color=plt.colormaps["plasma"](shade))
        ax.set(xlabel="α", xlim=(0, 1), ylim=(0.23, 0.55), title=title)
        ax.legend(labels, loc="center left", bbox_to_anchor=(1, 0.5))
    axes[0].set_ylabel("RMS error over 19 states and the first 10 episodes")
    return figure


if __name__ == "__main__":
    draw(experiment())
    plt.show()
