"""Each kind of model explains its own update. A new kind registers with `explain_model` in a file of its own."""

from sim.inside.models import linear, network, table

__all__ = ["linear", "network", "table"]
