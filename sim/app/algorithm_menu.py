"""The menu of algorithms, read from their descriptions."""

from collections.abc import Iterator

from agents.catalog import RULES, VARIANT_POLICIES, algorithm_name, describe
from sim.app.exact_sweeps import METHODS
from sim.app.panel import Panel
from sim.run.fitting import fitted, refusal
from sim.settings import Choices, Settings
from sim.views.controls import MenuItem

GROUPS = ("Control", "Planning", "Prediction", "Policy gradient")  # Any others follow these.
USUAL_N, USUAL_LAMBDA = 4, 0.8


def algorithm_menu(panel: Panel) -> list[MenuItem]:
    items = [_item(panel, changes) for changes in _forms(panel.settings)]
    items.sort(key=lambda item: (*GROUPS, item.group).index(item.group))
    why_not = None if panel.run.table else f"It needs a list of states, and {panel.world.title} has none"
    now = panel.iteration and panel.iteration.method
    return items + [
        MenuItem(each.title, ("iterate", name), "Dynamic programming", each.summary, each.section, why_not, name == now)
        for name, each in METHODS.items()
    ]


def _forms(settings: Settings) -> Iterator[Choices]:
    """Each rule's plain form, and then its variants, such as n-step SARSA. An n, λ or policy already chosen is kept."""
    n_step = settings.n_step if settings.n_step > 1 else USUAL_N
    for rule in RULES:
        plain: Choices = {"rule": rule, "n_step": 1, "lambda": 0}
        uses = describe(plain).settings
        if "policy" in uses and settings.policy in VARIANT_POLICIES:
            plain = {**plain, "policy": "random"}
        blends_returns = "lambda" in uses and not describe(plain).can_trace
        yield {**plain, "lambda": settings.lambda_ or USUAL_LAMBDA} if blends_returns else plain
        if "true_online" in uses:  # Only the book's own λ algorithms are listed. The drawer offers traces to the rest.
            yield {**plain, "lambda": settings.lambda_ or USUAL_LAMBDA}
        variants = ({**plain, "n_step": n_step}, *({**plain, "policy": policy} for policy in VARIANT_POLICIES))
        yield from (each for each in variants if algorithm_name(each) != rule)


def _item(panel: Panel, changes: Choices) -> MenuItem:
    algorithm, settings = describe(changes), panel.settings
    why_not = refusal(panel.world, fitted(panel.world, panel.run.choices, changes))
    if why_not:  # A refusal gives its reason last, and names flags, which the window does not have.
        why_not = why_not.rstrip(".").rpartition(". ")[2].replace("--agent binned", "the binned agent")
        why_not = why_not.replace(algorithm.title, "it", 1)
        why_not = why_not[0].upper() + why_not[1:]
    traced = bool(settings.lambda_) and "true_online" in algorithm.settings and settings.algorithm_name in RULES
    adds_traces = bool(changes["lambda"]) and algorithm.can_trace
    in_use = algorithm is settings.algorithm and traced == adds_traces and not panel.iteration
    item = MenuItem(
        algorithm.title, ("algorithm", changes), algorithm.group, algorithm.summary, algorithm.section, why_not, in_use
    )
    if adds_traces:
        summary = "Traces pass each δ back along the path, fading as they go"
        return item._replace(label=f"{algorithm.title} (λ)", summary=summary, section="12")
    return item
