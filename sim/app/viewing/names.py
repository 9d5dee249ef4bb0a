"""Names panels that are shown together by what sets them apart."""

from collections.abc import Callable, Sequence

from sim.app.panel import Panel
from sim.numerals import plain

SYMBOLS = {
    "alpha": "α",
    "gamma": "γ",
    "epsilon": "ε",
    "lambda_": "λ",
    "n_step": "n",
    "planning": "planning",
    "slip": "slip",
}


def _model(panel: Panel) -> str:
    settings = panel.settings
    return f"Linear, on {settings.features} features" if settings.agent == "linear" else settings.agent.title()


def _setting(name: str) -> Callable[[Panel], str]:
    return lambda panel: f"{SYMBOLS[name]} = {plain(getattr(panel.settings, name))}"


TRAITS: tuple[Callable[[Panel], str], ...] = (
    lambda panel: panel.world.title,
    lambda panel: panel.run.algorithm.title,
    _model,
    *map(_setting, SYMBOLS),
    lambda panel: f"seed {panel.settings.seed}",
)


def distinct_names(panels: Sequence[Panel]) -> list[str]:
    """A name for each panel, by the first of the traits that tell the most panels apart."""
    return max(([trait(panel) for panel in panels] for trait in TRAITS), key=lambda names: len(set(names)))
