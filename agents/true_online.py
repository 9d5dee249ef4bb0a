"""True online TD(λ) and SARSA(λ): traces that give exactly the λ-return's updates, as they come (sections 12.5, 12.7).

z ← γ λ z + (1 − α γ λ z·x) x;  w ← w + α (δ + Q − Q_old) z − α (Q − Q_old) x;  Q_old ← Q′
"""

from typing import Any, NamedTuple

from agents.jit.decorators import compiled
from agents.values.backups import Target
from agents.values.gradients import Gradient


@compiled
class TrueOnline(NamedTuple):
    """A kind of trace, so TD prediction and SARSA use it as they do any other."""

    unused: int = 0  # Numba cannot call the methods of an empty tuple.

    def mark_visit(self, z: Any, x: Gradient, alpha: float) -> None:
        """`z` has already faded by γ λ."""
        x.accumulate(z, 1 - alpha * x.along(z.strength))

    def apply(self, z: Any, x: Gradient, before: float, target: Target, alpha: float) -> None:
        now = z.counts[0]
        drift = before - now["old_value"]  # How far the last update moved the value that its own target was built on.
        z.spread(alpha * (target.value - before + drift))
        x.shift(z.weights, -alpha * drift)
        now["old_value"] = target.next_value
