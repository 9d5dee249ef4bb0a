"""A network explains its update: the batch, the passes forward and back, and Adam's step."""

import numpy as np

from agents.values.model import Array
from agents.values.network.layers import Perceptron, zero_perceptron
from agents.values.network.network import Network
from agents.values.states import Places
from sim.inside.explanation import BackupInside, LaggedCopy, LayerWeights, Memory, NetworkInside, Sample
from sim.inside.generalisation import map_states
from sim.inside.models.watched_backup import WatchedBackup, explain_model
from sim.run.run import Run


@explain_model.register
def _network(model: Network, seen: WatchedBackup, update: BackupInside) -> NetworkInside:
    run, before, descent, period = seen.run, seen.before, seen.descent, seen.estimate.target_period
    gradient = blame = None
    if descent:
        slopes = zero_perceptron(model.sizes)
        slopes.flat[:] = descent.gradient
        hidden = (each[:width] for each, width in zip(descent.blame, model.sizes[1:-1], strict=True))
        gradient, blame = _layers(slopes), (*hidden, descent.output_blame)
    replayed = tuple(
        Sample(backup, place, float(model.activations(run.model_input(backup.state))[-1][backup.column]))
        for backup, place in seen.gathered.backups
    )
    states, space = map_states(run, update.backup.state)[0], seen.estimate.space
    inputs = space.coordinates[states] if isinstance(space, Places) else states
    countdown = period and period - int(model.adam.taken[0]) % period
    return NetworkInside(
        before=_layers(before.online),
        after=_layers(model.online),
        gradient=gradient,
        activations=tuple(before.activations(run.model_input(update.backup.state))),
        blame=blame,
        batch=(*replayed, Sample(update.backup, None, update.backup.after)),
        whole_batch=seen.gathered.whole,
        memory=_memory(run),
        lagged=LaggedCopy(_layers(before.target), period, countdown) if period else None,
        map_inputs=(inputs - model.middle) * model.scale,
    )


def _layers(net: Perceptron) -> tuple[LayerWeights, ...]:
    pairs: list[tuple[Array, Array]] = [*net.hidden, (net.output.weights.T, net.output.biases)]
    return tuple(LayerWeights(weights.astype(float), biases.astype(float)) for weights, biases in pairs)


def _memory(run: Run) -> Memory | None:
    if "replay" not in run.agent.kept or not run.agent.main.learning:
        return None
    past = run.agent.kept["replay"].part
    stored, capacity = int(past.stored[0]), len(past.steps)
    size = min(stored, capacity)
    return Memory(size, capacity, max(stored - 1, 0) % capacity, np.flatnonzero(past.steps["terminated"][:size]))
