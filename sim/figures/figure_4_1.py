"""Figure 4.1: iterative policy evaluation, sweep by sweep."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from sim import api

SWEEPS = {"k = 0": 0, "k = 1": 1, "k = 2": 2, "k = 3": 3, "k = 10": 10, "k = ∞": None}
GAMMA = 1


def experiment() -> dict[str, np.ndarray]:
    row, column = np.indices((4, 4)).reshape(2, -1) + 1
    data = {"row": row, "column": column}
    for label, sweeps in SWEEPS.items():
        data[label] = api.solve("corners", sweeps=sweeps, policy="random", gamma=GAMMA).values
    return data


def draw(data: dict[str, np.ndarray]) -> Figure:
    figure, axes = plt.subplots(2, len(SWEEPS), figsize=(13, 4.8), layout="constrained")
    for (label, sweeps), (above, below) in zip(SWEEPS.items(), axes.T, strict=True):
        solution = api.solve("corners", sweeps=sweeps, policy="random", gamma=GAMMA)
        solution.plot(ax=above, show="values")
        solution.plot(ax=below, show="arrows")
        above.set_title(label)
        below.set_title("")
        for corner in below.texts:  # Beside arrows alone, an exit would show its reward in place of its value.
            corner.set_text("0")
    figure.suptitle("The random policy's values after k sweeps, and the policy that is greedy for them")
    return figure


if __name__ == "__main__":
    draw(experiment())
    plt.show()
