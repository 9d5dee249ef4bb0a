"""The equation's second half: each kind of model writes its own update, forwards from the numbers on record."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from agents.catalog import description
from agents.values.features.tiles import Tiles
from agents.values.growing_table import GrowingTable
from agents.values.linear import Linear
from agents.values.network.network import Network
from agents.values.table import Table
from agents.values.users_linear import UsersLinear
from sim.app.sources.rounding import as_set, bracketed, equals, in_equation, read
from sim.inside.models.features import shares_weights, squared_length
from sim.numerals import plain
from sim.run.last_step import Backup, LastStep
from sim.run.run import Run
from sim.run.users_agent import UsersModel
from sim.views.cards import Equation, Term, operator

PLUS, MINUS, TIMES = operator("+"), operator("−"), Term("", "×")
X, Z, W = r"\mathbf{x}", r"\mathbf{z}", r"\mathbf{w}"
LENGTH = rf"\|{X}\|^2"
DRIFT = r"{0} - {0}_\text{{old}}"


class UpdateTerms(NamedTuple):
    """An update that is to be written out, with the settings under which it was made."""

    run: Run
    last: LastStep
    backup: Backup
    symbol: str  # Such as Q(S, A).
    decimals: int  # The decimals of the numbers that the update is given.
    found: int  # The decimals of the numbers that it works out from those.

    @property
    def has_traces(self) -> bool:
        return self.run.last_settings.has_traces

    @property
    def is_true_online(self) -> bool:
        return self.has_traces and self.run.last_settings.traces == "true-online"

    @property
    def moves_successor(self) -> bool:
        return description(self.last.algorithm).moves_successor and not self.backup.terminated

    @property
    def before(self) -> Term:
        number = in_equation(self.backup.before, self.decimals)
        return Term(self.symbol, number, "better", "before", "The estimate before this update")

    @property
    def alpha(self) -> Term:
        alpha = self.backup.alpha
        number = as_set(alpha) if len(f"{alpha:.12g}") <= 6 else f"{alpha:.{max(self.decimals, 2)}g}"
        return Term(self.backup.formula.step_size, number, None, "", "The step size")

    @property
    def td_error(self) -> Term:
        number = bracketed(in_equation(self.backup.td_error, self.found))
        return Term("δ", number, None, "error", self.backup.formula.error)

    def true_online(self) -> tuple[tuple[str, float], tuple[str, float]]:
        """What multiplies z and what multiplies x, each in symbols and as a number."""
        backup, drift = self.backup, DRIFT.format(self.symbol[0])
        moved = backup.before - backup.old_value
        return (f"α(δ + {drift})", backup.alpha * (backup.td_error + moved)), (f"α({drift})", backup.alpha * moved)


@functools.singledispatch
def change_of(model: Any, update: UpdateTerms) -> Equation:
    return _one_entry(update, "its change")


# One entry


def _entry(update: UpdateTerms, worked_out: float, *step: Term) -> Equation:
    before, after = update.before, in_equation(update.backup.after, update.found)
    result = Term(update.symbol, after, "better", "after", "The estimate after this update")
    return Equation("Update", result, Term("←", equals(read(before.number) + worked_out, after)), (before, PLUS, *step))


def _product(update: UpdateTerms, *factors: Term) -> Equation:
    terms = [term for factor in factors for term in (TIMES, factor)][1:]
    return _entry(update, math.prod(read(factor.number) for factor in factors), *terms)


def _measured(update: UpdateTerms, cause: str) -> Equation:
    """The update of code that is not ours, where only what it did to the value is known."""
    moved = bracketed(in_equation(update.backup.after - update.backup.before, update.decimals))
    return _product(update, Term(rf"\text{{{cause}}}", moved, None, "after", "The change that it made"))


def _one_entry(update: UpdateTerms, otherwise: str) -> Equation:
    backup = update.backup
    if math.isclose(backup.after - backup.before, backup.alpha * backup.td_error, rel_tol=1e-3, abs_tol=1e-6):
        return _product(update, update.alpha, update.td_error)
    return _measured(update, otherwise)


@change_of.register
def _users_agent(model: UsersModel, update: UpdateTerms) -> Equation:
    """A user's agent may do anything, so δ is only what the run's rule makes of the agent's values."""
    if update.last.ended and "end_episode" in update.run.users_methods:
        return _measured(update, "your end_episode()")
    return _one_entry(update, "your learn()")


@change_of.register
def _table(model: Table | GrowingTable, update: UpdateTerms) -> Equation:
    backup = update.backup
    trace = Term("z", bracketed(plain(backup.trace)), None, "", "This entry's trace")
    if update.is_true_online:
        along, back = (
            Term(tex, bracketed(in_equation(size, update.decimals)), None, "error", "True online's correction")
            for tex, size in update.true_online()
        )
        worked_out = read(along.number) * read(trace.number) - read(back.number)
        return _entry(update, worked_out, along, TIMES, trace, MINUS, back)
    if update.has_traces:
        return _product(update, update.alpha, update.td_error, trace)
    if update.moves_successor and _share_a_row(model, update):
        rest = Term("(1 - γ)", as_set(1 - backup.discount), None, "", "S′ has the same entry as S, which moves twice")
        return _product(update, update.alpha, update.td_error, rest)
    return _one_entry(update, "its change")  # A watched script's table may follow no rule.


def _share_a_row(model: Table | GrowingTable, update: UpdateTerms) -> bool:
    states = update.backup.state, update.last.next_state
    with np.errstate(over="ignore"):  # A growing table's keys wrap round.
        return len({model.encode(update.run.model_input(state), 0) for state in states}) == 1


# Weights


def _weights(update: UpdateTerms, name: str, result: str, relation: str, *step: Term) -> Equation:
    backup = update.backup
    value = in_equation(backup.after, update.decimals)
    effect = f"{update.symbol[0]} {update.before.number} → {value}"
    after = Term(
        name,
        result,
        "better",
        "after",
        f"The weights after this update. The estimate goes from {update.before.number} to {value}",
    )
    whose = "The weights" if name == W else "The weights of the action that was taken,"
    before = Term(name, "w", "better", "", f"{whose} before this update")
    return Equation("Update of the weights", after, Term("←", relation), (before, PLUS, *step), effect)


@change_of.register
def _linear(model: Linear | Tiles | UsersLinear, update: UpdateTerms) -> Equation:
    run, backup = update.run, update.backup
    length = squared_length(model, run.model_input(backup.state))
    x = Term(X, "x", None, "", "The state's features")
    divided = "" if length is None else ", each divided by its ‖x‖²"
    z = Term(Z, "z", None, "", f"The traces: a fading sum of recent features{divided}")
    if update.is_true_online:
        (along, along_size), (back, back_size) = update.true_online()
        sizes = (along, along_size), (back if length is None else f"({back}/{LENGTH})", back_size / (length or 1))
        one, other = (
            Term(tex, bracketed(in_equation(size, update.found + 1)), None, "error", "True online's step")
            for tex, size in sizes
        )
        return _weights(update, W, "new w", "=", one, z, MINUS, other, x)

    step, size, direction = update.alpha, backup.alpha * backup.td_error, z if update.has_traces else x
    worked_out = read(step.number) * read(update.td_error.number)
    if length is not None and direction is x:
        divisor = plain(length)
        meaning = "The step size, divided by the sum of the features' squares"
        step = Term(f"({step.tex}/{LENGTH})", f"{step.number}/{divisor}", None, "", meaning)
        size, worked_out = size / length, worked_out / read(divisor)
    if update.moves_successor:
        number = f"(x − {as_set(backup.discount)} x′)"
        direction = Term(f"({X} - γ {X}′)", number, None, "", "The target's features count too")
    shown = in_equation(size, update.found + 1 + (step != update.alpha))
    result = f"w {'−' if shown[0] == '−' else '+'} {shown.lstrip('−')} {direction.number}"
    if update.moves_successor:
        result = result.replace(direction.number, "(…)")
    one_column = run.algorithm.by_action and direction is x and not shares_weights(model)
    terms = step, TIMES, update.td_error, direction
    return _weights(update, f"{W}_A" if one_column else W, result, equals(worked_out, shown), *terms)


@change_of.register
def _network(model: Network, update: UpdateTerms) -> Equation:
    settings, slope = update.run.last_settings, f"∇{update.symbol[0]}"
    batched = (settings.replay or "planning" in settings.algorithm.settings) and update.run.steps > 1
    meaning = "How each weight bears on the estimate"
    meaning += ". Each step that was replayed since the last update adds a term of its own" * batched
    td_error = update.td_error._replace(number=update.td_error.number.strip("()"))
    adam = Term(r"\mathrm{Adam}(", "Adam(", None, "", "Smooths each weight's gradient, and scales it by its usual size")
    rest = Term(slope + r" + ⋯" * batched + ")", slope + " + …" * batched + ")", None, "", meaning)
    return _weights(update, W, "new w", "=", update.alpha, TIMES, adam, td_error, rest)
