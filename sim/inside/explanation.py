"""The true numbers of one step, as frozen data. Every array here is a copy that nothing will change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from agents.values.model import Array, Values
from sim.run.last_step import Backup, LastStep
from sim.solver.policies import across
from sim.worlds.world import State, Variable

# The code


class Function(NamedTuple):
    name: str  # With its class, as in QLearning.update.
    file: str
    first_line: int  # The number of the line with `def`.
    source: tuple[str, ...]  # Every line of it, without its class's indent.


class ExecutedLine(NamedTuple):
    """One statement, on one occasion that it ran. Lines are in the order in which they began."""

    function: Function
    line: int
    text: str
    values: Mapping[str, Any]  # The variables that it names, after it. They can be written as JSON.
    results: tuple[str, ...]  # Which of those it assigned. What it returned is called "return".
    backups: range  # Which of the step's backups were made while it ran.
    depth: int  # 0 in a function that the loop called, 1 in a function which that called, and so on.

    @property
    def file(self) -> str:
        return self.function.file


class Code(NamedTuple):
    lines: tuple[ExecutedLine, ...] = ()
    cut_short: bool = False  # The step ran more lines than these.

    @property
    def functions(self) -> tuple[Function, ...]:
        return tuple(dict.fromkeys(line.function for line in self.lines))


NO_CODE = Code()

# What every model has


class BackupInside(NamedTuple):
    """A backup, as the estimate that it moved saw it. An action that a state lacks is worth −∞."""

    backup: Backup
    before: Values  # The value of each action in the backup's state.
    after: Values
    next_state: State | None  # None if the target was made from many next states, as in a batch or a λ-return.
    next_values: Values | None  # What the target was made from: by the lagged copy, or by Double Q's other estimate.
    next_column: int | None  # The column that the target took, unless it took their maximum or their mean.
    next_estimate: int | None  # The number of the estimate that gave them.
    estimate: int  # The number of the estimate that moved.

    @property
    def loss_before(self) -> float:
        return self.backup.td_error * self.backup.td_error / 2

    @property
    def loss_after(self) -> float:
        """The loss after the backup, with the target held where it was."""
        error = self.backup.target - self.backup.after
        return error * error / 2


@dataclass(frozen=True, eq=False)
class Generalisation:
    """The estimate's values over the map, just before the backup and just after it.

    In a finite world each array has a row for every state. Otherwise it is [row, column, …] over the slice through the
    backup's state, with the highest row first, as the map is drawn.
    """

    states: Array
    before: Array  # [..., action]
    after: Array
    axes: tuple[int, ...] = ()  # In a slice, the variables that run across and up.
    ranges: tuple[tuple[float, float], ...] = ()  # The range that each of those covers.
    largest: Array = field(init=False)  # Each state's largest change, whichever action it was in.

    def __post_init__(self) -> None:
        change = self.change
        rises, falls = across(np.maximum, change), across(np.minimum, change)
        object.__setattr__(self, "largest", np.where(rises >= -falls, rises, falls))

    @property
    def change(self) -> Array:
        return np.subtract(self.after, self.before, out=np.zeros_like(self.after), where=self.after != self.before)


# Tables and bins


class TableRow(NamedTuple):
    number: int
    before: Values
    after: Values


class Binned(NamedTuple):
    """One measurement, falling into its bin. A value beyond the edges falls into the outermost bin."""

    variable: Variable
    value: float  # In the world's units, as are the edges.
    edges: tuple[float, ...]
    bin: int
    stride: int  # The row is the sum of bin × stride over the variables.


class TableInside(NamedTuple):
    size: int  # How many rows there are.
    row: int
    rows: tuple[TableRow, ...]  # That row among its neighbours, in order.
    next_row: int | None  # Where S′ was looked up.
    written: int  # How many entries changed. Traces change many.
    trace: float | None  # The entry's own trace, if there are traces.
    old_value: float | None  # True online's Q_old.
    bins: tuple[Binned, ...] = ()
    is_growing: bool = False  # It gains a row for each state that it meets.
    is_new: bool = False  # A growing table has just given the state its row.


# Linear models


class Move(NamedTuple):
    """One term of the weights' change: `size` × `direction`."""

    symbol: str  # The direction's name: x, x′ or z.
    size: float
    direction: Array  # [feature, column]


@dataclass(frozen=True, eq=False)
class LinearInside:
    """Q(S, ·) = (inputs × before).sum(axis=0), and after = before + the sum of the moves.

    Tiles list only the features that are lit or that moved. The rest are 0, and add nothing to any sum.
    """

    names: tuple[str, ...]
    feature_count: int  # It counts the features that are not listed too.
    bias: int | None  # Which feature is the constant 1, whose weights are b.
    column: int  # The action that was taken, or 0 for V.
    inputs: Array  # [feature, action]. The columns differ only for a user's features of a state and an action.
    before: Array  # [feature, action]. With such features, all actions share one column of weights.
    after: Array
    length: float | None  # ‖x‖², if α is divided by it.
    step_size: float  # α, or α / ‖x‖².
    moves: tuple[Move, ...]  # None at all in a greedy run. A trace z has been divided by ‖x‖² already.
    old_value: float | None  # True online's Q_old.

    @property
    def x(self) -> Array:
        return self.inputs[:, self.column]

    @property
    def weight_column(self) -> int:
        return min(self.column, self.before.shape[1] - 1)

    @property
    def z(self) -> Array | None:
        """The traces as this step used them, with its own visit added."""
        return next((move.direction for move in self.moves if move.symbol == "z"), None)


# Networks


class LayerWeights(NamedTuple):
    weights: Array  # [input, unit]
    biases: Array


class Sample(NamedTuple):
    """One step of a batch. Its guess is the backup's `before`, and it has a `target` and a `td_error`."""

    backup: Backup
    place: int | None  # In the replay memory. None for the real step, and for a planned one.
    after: float  # The guess after the gradient step.


class Memory(NamedTuple):
    """The replay memory that the batch was drawn from. It is a ring, so the newest step may lie anywhere."""

    size: int
    capacity: int
    newest: int
    endings: Array  # The places of the steps that reached a terminal state. A time limit leaves no mark.


class LaggedCopy(NamedTuple):
    layers: tuple[LayerWeights, ...]  # As it was when it gave the target.
    period: int
    steps_to_copy: int  # The steps until the next copy. It equals `period` if the copy was made in this step.


@dataclass(frozen=True, eq=False)
class NetworkInside:
    """One step of Adam on the loss Σ δ²/2, summed over the batch, with the targets held constant.

    The batch is all that was replayed since the weights last moved, and then the real step.
    """

    before: tuple[LayerWeights, ...]
    after: tuple[LayerWeights, ...]
    # The gradient of the loss. It is None if no step was taken, as in a greedy run.
    gradient: tuple[LayerWeights, ...] | None
    activations: tuple[Array, ...]  # For the real step: the scaled inputs, each hidden layer, and the outputs.
    blame: tuple[Array, ...] | None  # The slope of its δ²/2 at each hidden layer's sums, and at the outputs.
    batch: tuple[Sample, ...]
    whole_batch: bool  # False if some of it was drawn before the run was loaded, and is only in the gradient.
    memory: Memory | None
    lagged: LaggedCopy | None
    map_inputs: Array  # The scaled inputs of the generalisation's states.

    @property
    def loss_before(self) -> float:
        return sum(each.backup.td_error**2 for each in self.batch) / 2

    @property
    def loss_after(self) -> float:
        return sum((each.backup.target - each.after) ** 2 for each in self.batch) / 2

    def response(self, layer: int, unit: int) -> Array:
        """A hidden unit's activation in each of the generalisation's states. The first hidden layer is 0."""
        below = self.map_inputs
        for weights, biases in self.before[:layer]:
            below = np.maximum(below @ weights + biases, 0)
        weights, biases = self.before[layer]
        return np.maximum(below @ weights[:, unit] + biases[unit], 0)


ModelInside = TableInside | LinearInside | NetworkInside


@dataclass(frozen=True, eq=False)
class Explanation:
    """It may lag behind its run, so it carries all that is known of its own step."""

    step: int  # The run's count of steps, with this one taken.
    last: LastStep
    learning: bool  # False in a greedy run, which works out its update and does not make it.
    code: Code = NO_CODE  # The lines of the algorithm, or those of a user's own agent.
    model_code: Code = NO_CODE  # The lines that moved the weights, in the backup that is shown.
    update: BackupInside | None = None  # None if the step made no backup.
    model: ModelInside | None = None  # It is None for a user's own agent too.
    generalisation: Generalisation | None = None  # It is None whenever `model` is.
    missing: str = ""  # If the step could not be looked into, this says why, and only `last` is known.
