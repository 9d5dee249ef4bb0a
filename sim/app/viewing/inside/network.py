"""Inside a network: a batch from the replay memory, each guess against its target, and the blame going back."""

import numpy as np

from sim.app.viewing.inside.beats import (
    NOTHING_LEARNED,
    Beats,
    UpdateFacts,
    beats_of,
    compare,
    heat,
    move,
    predict,
    where,
    why_this_target,
)
from sim.inside.explanation import NetworkInside
from sim.numerals import fixed, significant
from sim.views.cells import shares
from sim.views.ink import Label
from sim.views.inside import Batch, Block, Countdown, MemoryStrip, Unit, Wiring

MOST_UNITS = 8  # At most so many units are shown in each layer.


@beats_of.register
def _network(network: NetworkInside, facts: UpdateFacts) -> Beats:
    forwards = predict(
        facts, *_memory(network), _wiring(network, facts, False), *(_response(network, facts) or where(facts))
    )
    backwards = () if network.blame is None else (_wiring(network, facts, True),)
    beats = (
        forwards,
        compare(facts, *_batch(network, facts), *_lagged(network)),
        move(facts, *backwards, working=()),
    )
    units, shown = (
        sum(map(len, network.activations[1:-1])),
        sum(min(len(each), MOST_UNITS) for each in network.activations[1:-1]),
    )
    read = f"The scaled state flows forwards through {units} hidden units" + f", of which {shown} are drawn" * (
        shown < units
    )
    target = why_this_target(facts)
    if network.lagged and not facts.backup.terminated and not facts.explanation.last.truncated:
        target = "The targets come from a lagged copy, so they hold still while the network learns."
    moved = "The blame for δ flows backwards from the action that was taken, and each weight takes its share."
    return Beats(
        beats,
        (f"{read}. Point at one to see what it responds to.", target, moved if network.blame else NOTHING_LEARNED),
    )


def _memory(network: NetworkInside) -> tuple[Block, ...]:
    if (memory := network.memory) is None or not memory.size:
        return ()
    drawn = np.array([each.place for each in network.batch if each.place is not None], int)
    endings, places = (
        ((each - memory.newest - 1) % memory.size + 0.5) / memory.size for each in (memory.endings, drawn)
    )
    return Label(f"{len(drawn)} drawn from {memory.size:,} in memory", "soft"), MemoryStrip(endings, places)


def _batch(network: NetworkInside, facts: UpdateFacts) -> tuple[Block, ...]:
    guesses, targets = np.array([(each.backup.before, each.backup.target) for each in network.batch]).T
    ends = significant(min(*guesses, *targets), 3), significant(max(*guesses, *targets), 3)
    after = f" → {significant(network.loss_after)}" * facts.moved
    loss = f"loss Σ δ²/2 = {significant(network.loss_before)}{after}" + " (in part)" * (not network.whole_batch)
    return Label(loss), Batch(guesses, targets, ends)


def _lagged(network: NetworkInside) -> tuple[Block, ...]:
    if (lagged := network.lagged) is None:
        return (Label("With no lagged copy, the targets move too.", "soft"),)
    left = lagged.steps_to_copy
    words = (
        "Lagged copy: renewed just now"
        if left == lagged.period
        else f"Lagged copy: renewed in {left:,} step{'s' * (left > 1)}"
    )
    return (Countdown(1 - left / lagged.period, words),)


def _response(network: NetworkInside, facts: UpdateFacts) -> tuple[Block, ...]:
    unit, spread, hidden = facts.unit, facts.explanation.generalisation, network.activations[1:-1]
    if unit is None or spread is None or unit.layer >= len(hidden) or unit.number >= len(hidden[unit.layer]):
        return ()
    response = network.response(*unit).reshape(spread.before.shape[:-1])
    here = fixed(hidden[unit.layer][unit.number], 2)
    words = f"Unit {unit.number + 1} is {here} at S, and up to {fixed(response.max(), 2)} on the map."
    return (heat(facts, spread, response, words)._replace(inks=("accent", "accent")),)


def _wiring(network: NetworkInside, facts: UpdateFacts, backwards: bool) -> Wiring:
    """Forwards, a link shows the signal that it carries. Backwards, it shows which way this step pulls its weight."""
    shown = [np.arange(min(len(each), MOST_UNITS)) for each in network.activations[:-1]] + [np.array(facts.columns)]
    glows = [each[units] for each, units in zip(network.activations, shown, strict=True)]
    variables = facts.panel.world.variables(facts.panel.settings)
    if backwards and network.blame:
        pulls = [-each[units] for each, units in zip(network.blame, shown[1:], strict=True)]
        links = [np.outer(below, pull) for below, pull in zip(glows, pulls, strict=False)]
        inputs = [Label(variables[at].symbol, "soft") for at in shown[0]]
        glows, numbers = [np.zeros(len(inputs)), *pulls], [facts.number(each, signed=True) for each in pulls[-1]]
    else:
        layers = zip(glows, network.before, shown, shown[1:], strict=False)
        links = [below[:, None] * layer.weights[np.ix_(rows, columns)] for below, layer, rows, columns in layers]
        inputs = [Label(f"{variables[at].symbol} {fixed(value, 2)}", "soft") for at, value in enumerate(glows[0])]
        numbers = [facts.number(each) for each in glows[-1]]
    return Wiring(
        inputs=(*inputs,),
        hidden=tuple(tuple(Unit(layer, each) for each in units.tolist()) for layer, units in enumerate(shown[1:-1])),
        outputs=tuple(
            Label(f"{name} {number}", ink) for (name, ink), number in zip(facts.headings(), numbers, strict=True)
        ),
        glows=tuple(map(shares, glows)),
        links=tuple(map(shares, links)),
        backwards=backwards,
        pointed=facts.unit,
    )
