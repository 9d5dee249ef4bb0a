"""The top of a panel: its world, how far it has got, and the choice of agents."""

from sim.app.keys import BINDINGS, button_for
from sim.app.panel import Panel
from sim.views.screen import Head

AGENT_KEYS = {"1": "Tabular", "2": "Binned", "3": "Linear", "4": "Neural", "5": "Yours"}


def world_head(panel: Panel) -> Head:
    run = panel.run
    agents = [
        button_for(key, name, lit=BINDINGS[key].command[1] == run.settings.agent)
        for key, name in AGENT_KEYS.items()
        if panel.custom or name != "Yours"
    ]
    facts = f"episode {run.episode_number:,}", f"step {run.steps:,}", run.algorithm.title, f"seed {run.settings.seed}"
    return Head(run.world.title, facts, button_for("w"), (*agents,))
