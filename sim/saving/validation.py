"""Checks a run whose arrays came from a file. The compiled loop checks no index, so each is checked here."""

import math

from agents.catalog import RULES, VARIANTS, description
from agents.exploration import UNDECIDED
from agents.memory.history import BUCKETS
from agents.values.backups import POLICY, SUCCESSOR
from sim.run.run import Run
from sim.run.step_curves import own_weights
from sim.saving.contents import fields_of

LARGEST = 1e100  # Squaring a number this size still gives a finite one.
MAX_COUNT = 1 << 60
Limits = dict[str, tuple[float, float]]


def first_fault(run: Run) -> str | None:
    """The name of an array that holds something impossible, or None if all is well."""
    fields = dict(fields_of(run.memory()))
    algorithm = str(fields.pop("log.algorithm")[0])
    if algorithm not in (*RULES, *VARIANTS):
        return "log.algorithm"
    limits = _limits(run) | {"estimate": (0, len(description(algorithm).formulas) - 1)}
    for name, array in fields.items():
        usual = (-LARGEST, LARGEST) if array.dtype.kind == "f" else (0, MAX_COUNT)
        least, most = limits.get(name) or limits.get(name.rpartition(".")[2]) or usual
        excused = run.diverged and (least, most) == (-LARGEST, LARGEST) and not name.startswith(("world.", "log.last_"))
        if array.size and not excused and not least <= array.min().item() <= array.max().item() <= most:
            return name
    backups = run.log.backups.latest
    # Under V, only a policy's backups name an action, and a step's first backup is never one of those.
    of_policy = backups["source"] == POLICY
    if of_policy[0] or (backups["column"][~of_policy] >= run.columns).any():
        return "log.backups.latest.column"
    for name, history in run.curves._asdict().items():
        if history.cursor["filled"][0] >= history.cursor["width"][0]:
            return f"curves.{name}"
    if not _has_sound_step_curves(run):
        return "curves.by_step"
    unsound = (
        name for name, kept in run.agent.kept.items() if hasattr(kept.part, "is_sound") and not kept.part.is_sound()
    )
    return next(unsound, None)


def _has_sound_step_curves(run: Run) -> bool:
    """Whether the curves against steps can be drawn. A number in them is NaN where it is not known."""
    steps = [-1, *(point.step for point in run.step_curves.points), run.steps + 1]
    numbers, weights = run.step_curves.numbers(), run.step_curves.weights()
    fits = len(weights) == 0 or weights.shape[1:] == own_weights(run).shape
    return fits and steps == sorted(set(steps)) and not ((numbers < 0) | (numbers > LARGEST)).any()


def _limits(run: Run) -> Limits:
    """The least and the most that an index may be, by the last word of its name. Any other whole number is a count."""
    actions = len(run.world.actions(run.settings))
    limits: Limits = {
        **dict.fromkeys(("action", "actions", "move"), (0, actions - 1)),
        **dict.fromkeys(("alpha", "epsilon"), (0, 1)),
        "log.backups.latest.alpha": (0, LARGEST),
        "chosen": (UNDECIDED, actions - 1),
        "cell": (0, run.cells.size - 1),
        "column": (0, actions - 1),
        "episode.traces.trail.column": (0, run.columns - 1),
        "source": (0, SUCCESSOR),
        "bucket": (0, BUCKETS - 1),
        "keys": (0, math.inf),
        "episode.traces.listed": (0, run.model.parameters().size - 1),
        "world.episode.taken": (0, len(run.simulator.memory().get("actions", ())) - 1),
    }
    if run.world.shape:
        holders = "position", "observation", "states", "next_states", "last_states"
        limits |= dict.fromkeys(holders, (0, math.prod(run.world.shape) - 1))
    return limits
