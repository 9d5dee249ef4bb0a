"""Inside a linear model: the inputs times W plus b, and the change to each weight."""

import math

import numpy as np

from agents.values.model import Array
from sim.app.sources.rounding import as_set, bracketed, in_equation
from sim.app.viewing.inside.beats import (
    Beats,
    UpdateFacts,
    beats_of,
    compare,
    move,
    predict,
    symbols,
    where,
    why_this_target,
)
from sim.inside.explanation import LinearInside
from sim.numerals import significant
from sim.views.ink import Ink, Label, sign_ink
from sim.views.inside import Entry, Sheet

MOST_ROWS = 6  # With more features than this, the last row stands for the rest.


@beats_of.register
def _linear(model: LinearInside, facts: UpdateFacts) -> Beats:
    features, decimals = _listed(model), _decimals(model, facts)
    shared = model.before.shape[1] < model.inputs.shape[1]
    rule = r"W^\top \mathbf{x}" if facts.by_action and not shared else r"\mathbf{w}^\top \mathbf{x}"
    estimate = facts.estimate.tex if shared else facts.estimate.tex.replace("A", "·")
    formula = symbols(f"{estimate} = {rule}" + " + b" * (model.bias is not None))
    beats = (
        predict(facts, formula, _sum(model, facts, features, decimals, shared), *where(facts)),
        compare(facts),
        move(facts, _changes(model, facts, features, decimals), working=(_step(model, facts),)),
    )
    read = "Each input is multiplied by its weight, and the products are added up."
    moved = facts.what_moved(bool((model.after != model.before).any()), _how_weights_move(model, facts))
    return Beats(beats, (read, why_this_target(facts), moved))


def _listed(model: LinearInside) -> list[int]:
    """The features to list: all of them, or else those with the largest terms and changes. The bias comes last."""
    others = np.array([feature for feature in range(len(model.names)) if feature != model.bias], int)
    bias = [] if model.bias is None else [model.bias]
    if len(model.names) > MOST_ROWS:
        terms = np.abs(model.x * model.before[:, model.weight_column])
        changes = np.abs(model.after - model.before)[:, model.weight_column]
        ranked = others[np.lexsort((-np.abs(model.x[others]), -changes[others], -terms[others]))]
        others = np.sort(ranked[: MOST_ROWS - 1 - len(bias)])
    return others.tolist() + bias


def _decimals(model: LinearInside, facts: UpdateFacts) -> int:
    """Enough decimals to show two digits of the largest change, up to four."""
    largest = float(np.abs(model.after - model.before).max(initial=0))
    return (
        max(min(1 - math.floor(math.log10(largest)), 4), facts.decimals) if 0 < largest < math.inf else facts.decimals
    )


def _name(model: LinearInside, feature: int) -> Entry:
    return Entry("bias b" if feature == model.bias else model.names[feature], "soft")


def _input(value: float) -> Entry:
    return Entry(in_equation(value, 0 if value == round(value) else 3))


def _sum(model: LinearInside, facts: UpdateFacts, features: list[int], decimals: int, shared: bool) -> Sheet:
    """The sheet of inputs times weights.

    If all actions share their weights, each has inputs of its own, and only the one that was taken is worked out.
    """
    columns = [model.column] if shared else facts.columns
    weights, taken = np.broadcast_to(model.before, model.inputs.shape), model.column

    def entries(values: Array, decimals: int, signed: bool = False, lit: bool = False) -> list[Entry]:
        inks: tuple[Ink, Ink] = ("soft", "better") if lit else ("faint", "text")
        return [
            Entry(in_equation(values[at], decimals, signed), inks[at == taken], lit and at == taken) for at in columns
        ]

    rows = [(_name(model, each), _input(model.x[each]), *entries(weights[each], decimals)) for each in features]
    terms = model.inputs * weights
    if rest := model.feature_count - len(features):
        others = np.delete(terms, features, axis=0).sum(axis=0)
        rows.append((Entry(f"the other {rest:,} add", "soft"), Entry(""), *entries(others, decimals, signed=True)))
    rows.append(
        (Entry(f"sum, {facts.letter}", "soft"), Entry(""), *entries(terms.sum(axis=0), facts.decimals, lit=True))
    )
    headings = facts.headings("W ") if facts.by_action and not shared else (Label("w", "better"),)
    return Sheet((Label(""), Label("x", "soft"), *headings), (*rows,), True, () if shared else facts.spare(2))


def _step(model: LinearInside, facts: UpdateFacts) -> Label:
    """The rule with its numbers, and then what each input or trace was really multiplied by."""
    backup, length = facts.backup, "" if model.length is None else f"/{significant(model.length, 3)}"
    alpha, td_error = significant(backup.alpha, 3), bracketed(facts.number(backup.td_error))
    if model.old_value is not None:
        drift = bracketed(facts.number(backup.before - model.old_value))
        rule = f"{alpha} × (({td_error} + {drift}) z − {drift} x{length})"
    elif model.z is not None:
        rule = f"{alpha} × {td_error} z"
    else:
        direction = f"(x − {as_set(backup.discount)} x′)" if len(model.moves) > 1 else "x"
        rule = f"{f'({alpha}{length})' if length else alpha} × {td_error} {direction}"
    terms = " + ".join(f"{significant(each.size, 3)} {each.symbol}" for each in model.moves).replace("+ −", "− ")
    return Label(f"change = {rule} ≈ {terms or 0}")


def _changes(model: LinearInside, facts: UpdateFacts, features: list[int], decimals: int) -> Sheet:
    column, rows = model.weight_column, []
    for feature in features:
        before, after = model.before[feature, column], model.after[feature, column]
        directions = (_input(each.direction[feature, column]) for each in model.moves)
        change = in_equation(after - before, decimals, signed=True)
        ink = sign_ink((after - before) * (change[0] in "+−"))
        old, new = (in_equation(each, decimals) for each in (before, after))
        weights = Entry(old, "soft"), Entry(change, ink), Entry(new, lit=True)
        rows.append((_name(model, feature), *directions, *weights))
    listed = f"{len(features)} of {model.feature_count:,}" * (len(features) < model.feature_count)
    headings = [Label(text, "soft") for text in (listed, *(each.symbol for each in model.moves), "w", "change")]
    result = Label("new w" + f" {facts.names[column]}" * (model.before.shape[1] > 1), "better")
    return Sheet((*headings, result), (*rows,), spare=(len(headings) - 2,))


def _how_weights_move(model: LinearInside, facts: UpdateFacts) -> str:
    others = np.delete(model.after != model.before, model.weight_column, axis=1)
    if model.old_value is not None:
        old = f"{facts.letter}_old was {facts.number(model.old_value)}"
        return f"Each weight moves along its trace z, less a correction along its input x. {old}."
    if model.z is not None:
        return "Each weight moves in proportion to its trace z" + (
            ", in other actions' columns too." if others.any() else "."
        )
    if len(model.moves) > 1:
        return "Each weight moves with its own input, and against its input in the next state."
    only = f" Only the column of {facts.names[model.column]}, which was taken, learns." * bool(others.size)
    return f"Each weight moves in proportion to its own input.{only}"
