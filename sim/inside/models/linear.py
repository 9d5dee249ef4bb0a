"""A linear model explains its update: the inputs times the weights, and each term of the weights' change."""

import numpy as np

from agents.values.features.tiles import Tiles
from agents.values.linear import Linear
from agents.values.model import Array
from agents.values.users_linear import UsersLinear
from sim.inside.explanation import BackupInside, LinearInside, Move
from sim.inside.models.features import layout_of
from sim.inside.models.watched_backup import WatchedBackup, explain_model


@explain_model.register
def _linear(model: Linear | Tiles | UsersLinear, seen: WatchedBackup, update: BackupInside) -> LinearInside:
    layout, backup = layout_of(model, seen.run), update.backup
    assert layout is not None
    before, after = layout.by_feature(seen.before.parameters()), layout.by_feature(model.parameters())

    def inputs(code: int) -> Array:
        return np.broadcast_to(layout.inputs(code), (layout.size, len(update.before)))

    def length(code: int, action: int) -> float:
        return float(np.square(inputs(code)[:, action]).sum()) if layout.normalised else 1.0

    def along(code: int, action: int, amount: float) -> Move:
        direction = np.zeros(before.shape)
        direction[:, min(action, before.shape[1] - 1)] = inputs(code)[:, action]
        symbol = "x" if not moves or moves[0].symbol == "z" else "x′"
        return Move(symbol, float(amount) / length(code, action), direction)

    code, moves = seen.state.code, list[Move]()
    for each in seen.learned:
        moves.append(along(each.code, each.action, each.alpha * each.td_error))
    if seen.spread:
        moves.append(Move("z", seen.spread.change, layout.by_feature(seen.spread.z)))
    if seen.shift is not None:
        moves.append(along(code, backup.column, seen.shift))

    listed = np.arange(layout.size)
    if layout.sparse:
        listed = np.flatnonzero(np.any([each.any(axis=1) for each in (inputs(code), *(m.direction for m in moves))], 0))
    return LinearInside(
        names=tuple(layout.names(listed.tolist())),
        feature_count=layout.size,
        bias=layout.bias,
        column=backup.column,
        inputs=inputs(code)[listed],
        before=before[listed],
        after=after[listed],
        length=length(code, backup.column) if layout.normalised else None,
        step_size=backup.alpha / length(code, backup.column),
        moves=tuple(move._replace(direction=move.direction[listed]) for move in moves),
        old_value=None if seen.shift is None else backup.old_value,
    )
