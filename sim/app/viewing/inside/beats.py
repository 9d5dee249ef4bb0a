"""What the three beats of every model share: the target, the loss, and the change over the map."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.catalog import description
from agents.values.model import Array
from sim.app.panel import Panel
from sim.app.sources.rounding import equals, in_equation, read
from sim.app.sources.update_equations import update_equations, usual_decimals
from sim.inside.explanation import BackupInside, Explanation, Generalisation
from sim.numerals import significant
from sim.views.cards import HIDDEN, Equation, Term
from sim.views.cells import shares
from sim.views.ink import Ink, Label, sign_ink
from sim.views.inside import Beat, Block, Bowl, Heat, Sum, Symbols, Unit
from sim.views.scenes import Force, WorldPicture
from sim.worlds.world import State

MOST_COLUMNS = 4
LONGEST_ROW = 20  # More states than this, in a world that has no map of its own, are folded into rows.
MOST_PLACES = 100  # A map has at most so many places along each side.
SLICE_ASPECT = 1.7
NO_ASIDE = Label("")
NOTHING_LEARNED = "Nothing moves in a greedy run."


class Beats(NamedTuple):
    beats: tuple[Beat, Beat, Beat]
    sentences: tuple[str, str, str]  # What to notice in each beat.


class UpdateFacts:
    """One update, and the words and numbers that all its beats use."""

    def __init__(
        self, panel: Panel, explanation: Explanation, update: BackupInside, unit: Unit | None, moved: bool
    ) -> None:
        self.panel, self.explanation, self.update, self.unit = panel, explanation, update, unit
        self.moved = moved and explanation.learning  # Whether the third beat has come, and changed anything.
        self.backup, self.by_action = update.backup, len(update.before) > 1 or panel.run.algorithm.by_action
        self.error, *change = update_equations(panel, explanation.last, self.backup, readable=False)
        self.change: Equation | None = next(iter(change), None)  # A greedy run makes none.
        self.estimate = self.error.terms[-1]
        self.decimals = usual_decimals(self.backup)
        self.letter = self.backup.formula.value
        self.names = panel.world.actions(panel.settings) if self.by_action else (self.letter,)

    def number(self, value: float, signed: bool = False) -> str:
        """A value as the cards write it. An action that a state lacks gets a dash."""
        return "–" if value == -math.inf else in_equation(value, self.decimals, signed)

    @property
    def columns(self) -> list[int]:
        """The actions that there is room for, with the one that is updated among them."""
        first = min(self.backup.column // MOST_COLUMNS * MOST_COLUMNS, max(len(self.names) - MOST_COLUMNS, 0))
        return list(range(len(self.names)))[first : first + MOST_COLUMNS]

    def headings(self, prefix: str = "") -> tuple[Label, ...]:
        return tuple(Label(prefix + self.names[column], self.ink(column, "soft")) for column in self.columns)

    def ink(self, column: int, otherwise: Ink) -> Ink:
        return "better" if column == self.backup.column else otherwise

    def spare(self, first: int, *kept: int | None) -> tuple[int, ...]:
        """The places in a sheet of the columns that a narrow card may leave out, last first."""
        places = enumerate(self.columns, first)
        return tuple(at for at, column in places if column not in (self.backup.column, *kept))[::-1]

    @property
    def next_column(self) -> int | None:
        """The column of S′ whose value the target took, if it took just one of this estimate's."""
        values, column = self.update.next_values, self.update.next_column
        if values is None or self.backup.terminated or self.update.next_estimate != self.update.estimate:
            return None
        return values.index(self.backup.next_value) if column is None and self.backup.next_value in values else column

    def what_moved(self, anything: bool, words: str) -> str:
        """The third beat's sentence. `words` say what this model does in an update that changes `anything`."""
        last = self.explanation.last
        if not self.explanation.learning:
            return NOTHING_LEARNED
        others = 0 if description(last.algorithm).moves_successor else last.backups_made - 1
        more = f" This step made {others:,} more update{'s' * (others > 1)}." * (others > 0)
        return (words if anything else "Nothing moves in this update.") + more

    def state_name(self, state: int) -> str:
        if self.panel.live_run.value_map.is_grid:
            return "{}, {}".format(*(at + 1 for at in self.panel.live_run.value_map.place(state)))
        return self.panel.world.state_names[state] if self.panel.world.state_names else str(state)


@functools.singledispatch
def beats_of(model: object, facts: UpdateFacts) -> Beats:
    """The three beats for a kind of model.

    This default is for a user's agent, of which only its values before and after are known.
    """
    values = ", ".join(
        f"{name} {facts.number(value)}" for name, value in zip(facts.names, facts.update.before, strict=True)
    )
    beats = predict(facts, Label(f"Its values() gave {values}"), *where(facts)), compare(facts), move(facts)
    moved = f"Your code {'left it as it was' if facts.backup.after == facts.backup.before else 'moves it'}."
    return Beats(beats, ("Your agent says what this state is worth.", why_this_target(facts), moved))


def symbols(tex: str, ink: Ink | None = None) -> Symbols:
    return Symbols((Term(tex, "", ink),))


def sum_of(terms: Sequence[Term]) -> Sum:
    return Sum(tuple((term._replace(number=f"{term.number} "),) for term in terms))


def predict(facts: UpdateFacts, *blocks: Block) -> Beat:
    return Beat("1  Predict", Label(f"{facts.letter} {facts.number(facts.backup.before)}", "better"), blocks)


def where(facts: UpdateFacts) -> tuple[Block, ...]:
    """A picture of the state that is updated, if the world has one, or else its name."""
    world, backup, spread = facts.panel.world, facts.backup, facts.explanation.generalisation
    if world.shape is None and (scene := world.scene(backup.state)):
        way = int(np.sign(2 * backup.column - len(facts.names) + 1))
        return (WorldPicture(scene, Force(way, "better") if way else None, (), "", "", ()),)
    if world.shape is None:
        return ()
    is_grid = facts.panel.live_run.value_map.is_grid
    words = f"S is {'at' if is_grid else 'state'} {facts.state_name(backup.state)}."
    return (heat(facts, spread, np.zeros(spread.largest.shape), words) if spread and is_grid else Label(words, "soft"),)


def target_blocks(facts: UpdateFacts) -> tuple[Block, ...]:
    terms = facts.error.terms[:-2]  # δ is these, less the estimate.
    reward, *ahead = (read(term.number) for term in terms if term.meaning)
    y = Term(
        "y",
        HIDDEN if facts.panel.motion.hidden else facts.number(facts.backup.target),
        "good",
        meaning="The target",
    )
    sign = "=" if y.number == HIDDEN else equals(reward + (math.prod(ahead) if ahead else 0), y.number)
    row = y, Term("=", sign), *terms
    return Symbols(tuple(term for term in row if term.tex)), sum_of(row)


def compare(facts: UpdateFacts, *blocks: Block) -> Beat:
    """The second beat. Unless it is given other blocks, it shows the loss as a bowl."""
    td_error = facts.error.result.number
    aside = Label(f"δ {td_error}", "text" if td_error == HIDDEN else sign_ink(read(td_error)))
    loss = symbols(rf"\text{{loss}} = \frac{{1}}{{2}}(y - {facts.letter})^2"), _bowl(facts)
    return Beat("2  Compare", aside, target_blocks(facts) + (() if facts.panel.motion.hidden else blocks or loss))


def _bowl(facts: UpdateFacts) -> Bowl:
    update, backup, moved = facts.update, facts.backup, facts.moved
    before, after = backup.before - backup.target, backup.after - backup.target
    reach = max(abs(before), abs(after)) / 0.8 or 1.0
    losses = significant(update.loss_before) + f" → {significant(update.loss_after)}" * moved
    return Bowl(
        before / reach,
        after / reach if moved else None,
        facts.number(backup.before),
        facts.number(backup.target),
        losses,
    )


def why_this_target(facts: UpdateFacts) -> str:
    backup, last = facts.backup, facts.explanation.last
    if backup.terminated and backup.formula.reward == "R":
        return "The episode has ended, so the target is the reward alone."
    if backup.terminated:
        return "The target is made of what really followed, and is held constant."
    if description(last.algorithm).moves_successor:
        return "This rule does not hold the target constant: the gradient flows into it too."
    if last.truncated and facts.update.next_state == last.next_state:
        return "A time limit is not an ending, so the target still looks ahead."
    return "The target is held constant: no gradient flows into it."


def move(facts: UpdateFacts, *blocks: Block, working: tuple[Block, ...] | None = None) -> Beat:
    """The third beat.

    Its rule is the equation's, and so are the numbers under that unless some other `working` is given.
    """
    if facts.change is None:
        return Beat("3  Move", NO_ASIDE, (Label("A greedy run works out its update, and does not make it.", "soft"),))
    backup, spread, row = facts.backup, facts.explanation.generalisation, facts.change.row
    aside = Label(f"{facts.number(backup.before)} → {facts.number(backup.after)}", "better")
    rule = Symbols(tuple(term for term in row if term.tex)), *((sum_of(row),) if working is None else working)
    return Beat("3  Move", aside, (*rule, *blocks, *([_spread(facts, spread)] if spread else [])))


def _spread(facts: UpdateFacts, spread: Generalisation) -> Heat:
    table, largest, backup = facts.panel.run.table, spread.largest, facts.backup
    limits = zip(spread.axes, spread.ranges, strict=True)
    on_map = all(low <= backup.state[axis] <= high for axis, (low, high) in limits)
    at_state = abs(backup.after - backup.before) * on_map  # A slice is read at points, and S lies between them.
    count, most = np.count_nonzero(largest), float(np.abs(largest).max(initial=at_state))
    states = largest.size if table is None else np.count_nonzero(table.live)
    extent = f"over {count / states:.0%} of the map" if spread.axes else f"in {count:,} of {states:,} states"
    words = (
        f"{facts.letter} changed {extent}, by up to {significant(most, 3)}."
        if count
        else f"No {facts.letter} on the map changed."
    )
    return heat(facts, spread, largest, words + " S is beyond its edge." * (not on_map))


def heat(facts: UpdateFacts, spread: Generalisation, amounts: Array, words: str) -> Heat:
    """A map of `amounts`, which has a number for each of the generalisation's states.

    On a large map, each block shows its largest.
    """
    value_map, table = facts.panel.live_run.value_map, facts.panel.run.table
    blocked = np.zeros(amounts.shape, bool) if table is None else ~table.live
    if not spread.axes:
        width = len(amounts) if len(amounts) <= LONGEST_ROW else math.ceil(math.sqrt(2 * len(amounts)))
        width = value_map.shape[1] if value_map.is_grid else width
        padding = 0, -len(amounts) % width
        amounts = np.pad(amounts, padding).reshape(-1, width)
        blocked = np.pad(blocked, padding, constant_values=True).reshape(-1, width)
    rows, columns = amounts.shape

    def place(state: State) -> tuple[float, float]:
        if not spread.axes:
            return (state // columns + 0.5) / rows, (state % columns + 0.5) / columns
        sides = (
            (state[axis] - low) / (high - low) for axis, (low, high) in zip(spread.axes, spread.ranges, strict=True)
        )
        right, up, *_ = *(min(max(side, 0), 1) for side in sides), 0.5
        return 1 - up, right

    states: list[tuple[State, Ink]] = [(facts.update.next_state, "good"), (facts.backup.state, "text")]
    marks = tuple((*place(state), ink) for state, ink in states[bool(spread.axes) :] if state is not None)
    if (block := math.ceil(max(rows, columns) / MOST_PLACES)) > 1:
        rises, falls = (_by_block(extreme, amounts, block) for extreme in (np.maximum, np.minimum))
        amounts, blocked = np.where(rises >= -falls, rises, falls), _by_block(np.logical_and, blocked, block)
    return Heat(shares(amounts), blocked, marks, SLICE_ASPECT if spread.axes else columns / rows, words)


def _by_block(operation: np.ufunc, grid: Array, side: int) -> Array:
    for _ in range(2):
        blocks = grid[::side].copy()
        for rest in (grid[first::side] for first in range(1, side)):
            operation(blocks[: len(rest)], rest, out=blocks[: len(rest)])
        grid = blocks.T
    return grid
