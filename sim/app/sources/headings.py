"""The top of a panel: its world, how far it has got, and the choice of algorithm and agent."""

from sim.app.keys import BINDINGS, button_for
from sim.app.panel import Panel
from sim.views.controls import Button
from sim.views.screen import Head

AGENT_KEYS = {"1": "Tabular", "2": "Binned", "3": "Linear", "4": "Neural", "5": "Yours"}


def world_head(panel: Panel, method: str, facts: tuple[str, ...], more: Button) -> Head:
    agents = (
        button_for(key, name, BINDINGS[key].command[1] == panel.settings.agent)
        for key, name in AGENT_KEYS.items()
        if panel.custom or name != "Yours"
    )
    return Head(panel.world.title, facts, button_for("w"), button_for("u", method), (*agents,), more)
