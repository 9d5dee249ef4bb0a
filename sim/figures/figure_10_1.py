"""Figure 10.1: the mountain car's cost-to-go, as semi-gradient SARSA learns it."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from sim import api

RUNS = 1
FIRST_STEPS = 428
EPISODES = [12, 104, 1000, 9000]
# α is shared among the tilings.
SETTINGS: dict = {"rule": "sarsa", "alpha": 0.15, "epsilon": 0, "gamma": 1, "initial_q": 0}
TILES: dict = {"agent": "linear", "features": "tiles", "tilings": 8, "tiles": 8}
POSITION, VELOCITY = np.meshgrid(np.linspace(-1.2, 0.5, 40), np.linspace(-0.07, 0.07, 40))
TITLES = [f"Step {FIRST_STEPS}", *(f"Episode {episode}" for episode in EPISODES)]


def experiment(runs: int = RUNS) -> dict[str, np.ndarray]:
    states = np.column_stack([POSITION.ravel(), VELOCITY.ravel()])
    costs = np.zeros((len(TITLES), len(states)))
    for seed in range(runs):
        learner = api.make("mountaincar", seed=seed, **SETTINGS, **TILES).train(steps=FIRST_STEPS)
        costs[0] -= learner.values(states).max(axis=1)
        for panel, episode in enumerate(EPISODES, 1):
            learner.train(episodes=episode - len(learner.lengths))
            costs[panel] -= learner.values(states).max(axis=1)
    return {"position": states[:, 0], "velocity": states[:, 1], **dict(zip(TITLES, costs / runs, strict=True))}


def draw(data: dict[str, np.ndarray]) -> Figure:
    figure = plt.figure(figsize=(12, 6.8), layout="constrained")
    figure.suptitle("The mountain car's cost-to-go, −max Q(s, a)")
    for panel, title in enumerate(TITLES, 1):
        ax = figure.add_subplot(2, 3, panel, projection="3d")
        ax.plot_surface(POSITION, VELOCITY, data[title].reshape(POSITION.shape), cmap="viridis")
        ax.set(xlabel="Position", ylabel="Velocity", xticks=[-1.2, 0.5], yticks=[-0.07, 0.07])
        ax.set_title(title)
        ax.view_init(elev=45, azim=-60)
        ax.set_box_aspect((1, 1, 0.6), zoom=0.85)
        ax.locator_params(axis="z", nbins=3)
    return figure


if __name__ == "__main__":
    draw(experiment())
    plt.show()
