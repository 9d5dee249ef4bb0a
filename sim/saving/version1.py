"""Reads format version 1, which held release 1.0's own arrays as they were, into the contents of today's."""

import numpy as np

from agents.values.linear import Linear
from agents.values.model import Array, Model
from agents.values.network.network import Network
from sim.run.run import Run
from sim.saving.contents import IN_EPISODE, Contents, curve_counters, fields_of
from sim.worlds.maze.maze import Maze

RULES = ("q-learning", "sarsa", "expected-sarsa", "prediction")
MAZE_MOVES = (0, 1, 2, 3)
RECENT_EPISODES = 4096
ARRAYS = """model.q model.keys model.census model.weights model.target model.gradient model.adam_mean model.adam_square
    model.adam_taken world.position world.pose world.observation world.episode world.actions log.progress log.last
    log.last_states log.ledger log.recent log.trail log.returns_sums log.returns_cursor log.lengths_sums
    log.lengths_cursor log.errors_sums log.errors_cursor traces.strength traces.listed traces.active traces.used
    replay.steps replay.states replay.next_states replay.stored""".split()  # noqa: SIM905

# From today's names to those of version 1.
COUNTERS = {
    **{name: name for name in ("steps", "episodes", "diverged", "solved_at", "alpha", "epsilon", "decay_episodes")},
    "backups": "steps",
    "recent_return_sum": "window_sum",
    "restart_step": "restarted_at",
    "restart_backup": "restarted_at",
}
VISITS = {
    "count": "visits",
    "decay_count": "wear",
    "last_backup": "step",
    "last_td_error": "td_error",
    "last_value": "written",
}
EPISODE = {
    **{f"log.progress.{name}": f"log.progress.{name}" for name in ("episode_steps", "episode_return")},
    **{f"log.last.{name}": f"log.last.{name}" for name in ("action", "move", "reward", "terminated", "truncated")},
    **{name: name for name in ("log.last.explored", "log.last.by_hand", "log.last_states", "traces.strength")},
    "next_action.chosen": "log.progress.planned_action",
    "traces.is_listed": "traces.listed",
    "traces.listed": "traces.active",
    "traces.counts.listed": "traces.used",
    "traces.counts.visited": "log.progress.trail_length",
    "traces.trail.cell": "log.trail.cell",
    "traces.trail.column": "log.trail.column",
}
BACKUP = {
    **{name: name for name in ("reward", "next_value", "target", "alpha", "terminated")},
    "discount": "gamma",
    "before": "q_before",
    "after": "q_after",
}


def upgraded(saved: Contents, run: Run) -> Contents:
    """`run` is a fresh one, built from the same file's settings."""
    found = {name: saved.arrays[name] for name in ARRAYS if name in saved.arrays}
    old = {name: array.copy() for name, array in fields_of(found)}
    if isinstance(run.world, Maze) and run.world.moves != MAZE_MOVES:
        _renumber_actions(old, run, np.array(run.world.moves))

    counters = {name: old[f"log.progress.{then}"].item() for name, then in COUNTERS.items()}
    arrays = {name: array for name, array in old.items() if name.startswith(("model.", "replay."))}
    arrays |= {f"visits.{name}": old[f"log.ledger.{then}"] for name, then in VISITS.items()}
    recent = np.arange(max(counters["episodes"] - RECENT_EPISODES, 0), counters["episodes"]) % RECENT_EPISODES
    arrays |= {"recent.steps": old["log.recent.steps"][recent], "recent.returns": old["log.recent.return"][recent]}
    for curve in ("returns", "lengths", "errors"):
        full, *cursor = (old[f"log.{curve}_cursor.{name}"].item() for name in ("bucket", "width", "filled", "sum"))
        arrays[f"curves.{curve}"] = old[f"log.{curve}_sums"][:full]
        counters |= curve_counters(curve, cursor)

    episode = {name: old[name] for name, _ in fields_of(run.memory()) if name.startswith("world.")}
    episode |= _last_backup(old, run)
    episode |= {
        name: old[then] for name, then in EPISODE.items() if run.settings.lambda_ or not name.startswith("traces.")
    }
    return Contents(counters, arrays | {IN_EPISODE + name: array for name, array in episode.items()}, episode_version=1)


def _last_backup(old: dict[str, Array], run: Run) -> dict[str, Array]:
    """Version 1 kept one update, as a part of its step."""
    backups, packed, rule = run.log.backups, old["log.last_states"][0], RULES[old["log.last.rule"].item()]
    latest, states = np.zeros_like(backups.latest), np.zeros_like(backups.states)
    for name, then in BACKUP.items():
        latest[name][0] = old[f"log.last.{then}"].item()
    latest["cell"][0] = run.cells.row(run.log.space.unpack(packed))
    latest["column"][0], states[0] = run.algorithm.column(old["log.last.action"].item()), packed
    made = np.minimum(old["log.progress.steps"], 1)
    algorithm = np.array([run.settings.algorithm_name if rule == run.settings.rule else rule])
    backup = {"latest": latest, "states": states, "counts.made": made, "counts.recording": made > 0}
    fields = dict(fields_of({f"log.backups.{name}": array for name, array in backup.items()}))
    return fields | {"log.algorithm": algorithm}


def _renumber_actions(old: dict[str, Array], run: Run, moves: Array) -> None:
    """Version 1 numbered the actions of Gymnasium's cliff as a maze's. `moves` has that number for each of today's."""
    today = np.argsort(moves)
    for name in ("log.last.action", "log.last.move", "log.progress.planned_action"):
        old[name] = np.where(old[name] < 0, old[name], today[old[name]])
    if not run.algorithm.by_action:
        return
    for name in {"log.trail.column", "replay.steps.action"} & old.keys():
        old[name] = today[old[name]]
    order = _weights_by_action(run.model, moves)
    for name, array in old.items():
        if name.startswith("log.ledger."):
            old[name] = array[:, moves]
        elif name == "traces.active":
            old[name] = np.argsort(order)[array]
        elif name.startswith(("model.", "traces.")) and array.size == len(order):
            old[name] = array.ravel()[order].reshape(array.shape)


def _weights_by_action(model: Model, moves: Array) -> Array:
    """For each of a model's weights, its place in version 1."""
    places = np.arange(model.parameters().size)
    if isinstance(model, Network):
        rows, biases = np.split(places[-model.online.output.weights.size - len(moves) :], [-len(moves)])
        return np.concatenate([places[: rows[0]], rows.reshape(len(moves), -1)[moves].ravel(), biases[moves]])
    if isinstance(model, Linear):
        return places.reshape(len(moves), -1)[moves].ravel()
    return places.reshape(-1, len(moves))[:, moves].ravel()
