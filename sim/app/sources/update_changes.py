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
from sim.app.sources.rounding import as_set, bracketed, equals, read
from sim.inside.models.features import shares_weights, squared_length
from sim.numerals import fixed, plain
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
    decimals: int  # For what is given,
    found: int  # and for what is found from it.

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
        number = fixed(self.backup.before, self.decimals)
        return Term(self.symbol, number, "better", "before", "The estimate before this update")

    @property
    def alpha(self) -> Term:
        alpha = self.backup.alpha
        number = as_set(alpha) if len(f"{alpha:.12g}") <= 6 else f"{alpha:.{max(self.decimals, 2)}g}"
        return Term(self.backup.formula.step_size, number, None, "", "The step size")

    @property
    def td_error(self) -> Term:
        return Term("δ", bracketed(fixed(self.backup.td_error, self.found)), None, "error", self.backup.formula.error)

    def true_online(self) -> tuple[tuple[str, float], tuple[str, float]]:
        """What multiplies z and what multiplies x, each in symbols and as a number."""
        backup, drift = self.backup, DRIFT.format(self.symbol[0])
        moved = backup.before - backup.old_value
        return (f"α(δ + {drift})", backup.alpha * (backup.td_error + moved)), (f"α({drift})", backup.alpha * moved)


@functools.singledispatch
def change_of(model: Any, writing: UpdateTerms) -> Equation:
    return _one_entry(writing, "its change")


# One entry


def _entry(writing: UpdateTerms, worked_out: float, *step: Term) -> Equation:
    before, after = writing.before, fixed(writing.backup.after, writing.found)
    result = Term(writing.symbol, after, "better", "after", "The estimate after this update")
    return Equation("Update", result, Term("←", equals(read(before.number) + worked_out, after)), (before, PLUS, *step))


def _product(writing: UpdateTerms, *factors: Term) -> Equation:
    terms = [term for factor in factors for term in (TIMES, factor)][1:]
    return _entry(writing, math.prod(read(factor.number) for factor in factors), *terms)


def _measured(writing: UpdateTerms, cause: str) -> Equation:
    """For code that is not ours, only what it did to the value is known."""
    moved = bracketed(fixed(writing.backup.after - writing.backup.before, writing.decimals))
    return _product(writing, Term(rf"\text{{{cause}}}", moved, None, "after", "The change that it made"))


def _one_entry(writing: UpdateTerms, otherwise: str) -> Equation:
    backup = writing.backup
    if math.isclose(backup.after - backup.before, backup.alpha * backup.td_error, rel_tol=1e-3, abs_tol=1e-6):
        return _product(writing, writing.alpha, writing.td_error)
    return _measured(writing, otherwise)


@change_of.register
def _users_agent(model: UsersModel, writing: UpdateTerms) -> Equation:
    """δ is only what the run's rule makes of the agent's values."""
    if writing.last.ended and "end_episode" in writing.run.users_methods:
        return _measured(writing, "your end_episode()")
    return _one_entry(writing, "your learn()")


@change_of.register
def _table(model: Table | GrowingTable, writing: UpdateTerms) -> Equation:
    backup = writing.backup
    trace = Term("z", bracketed(plain(backup.trace)), None, "", "This entry's trace")
    if writing.is_true_online:
        along, back = (
            Term(tex, bracketed(fixed(size, writing.decimals)), None, "error", "True online's correction")
            for tex, size in writing.true_online()
        )
        worked_out = read(along.number) * read(trace.number) - read(back.number)
        return _entry(writing, worked_out, along, TIMES, trace, MINUS, back)
    if writing.has_traces:
        return _product(writing, writing.alpha, writing.td_error, trace)
    if writing.moves_successor and _share_a_row(model, writing):
        rest = Term("(1 - γ)", as_set(1 - backup.discount), None, "", "S′ has the same entry as S, which moves twice")
        return _product(writing, writing.alpha, writing.td_error, rest)
    return _one_entry(writing, "its change")  # A watched script's table may follow no rule.


def _share_a_row(model: Table | GrowingTable, writing: UpdateTerms) -> bool:
    states = writing.backup.state, writing.last.next_state
    with np.errstate(over="ignore"):  # A growing table's keys wrap round.
        return len({model.encode(writing.run.model_input(state), 0) for state in states}) == 1


# Weights


def _weights(writing: UpdateTerms, name: str, result: str, relation: str, *step: Term) -> Equation:
    backup = writing.backup
    value = fixed(backup.after, writing.decimals)
    effect = f"{writing.symbol[0]} {writing.before.number} → {value}"
    after = Term(
        name,
        result,
        "better",
        "after",
        f"The weights after this update. The estimate goes from {writing.before.number} to {value}",
    )
    whose = "The weights" if name == W else "The weights of the action that was taken,"
    before = Term(name, "w", "better", "", f"{whose} before this update")
    return Equation("Update of the weights", after, Term("←", relation), (before, PLUS, *step), effect)


@change_of.register
def _linear(model: Linear | Tiles | UsersLinear, writing: UpdateTerms) -> Equation:
    run, backup = writing.run, writing.backup
    length = squared_length(model, run.model_input(backup.state))
    x = Term(X, "x", None, "", "The state's features")
    divided = "" if length is None else ", each divided by its ‖x‖²"
    z = Term(Z, "z", None, "", f"The traces: a fading sum of recent features{divided}")
    if writing.is_true_online:
        (along, along_size), (back, back_size) = writing.true_online()
        sizes = (along, along_size), (back if length is None else f"({back}/{LENGTH})", back_size / (length or 1))
        one, other = (
            Term(tex, bracketed(fixed(size, writing.found + 1)), None, "error", "True online's step")
            for tex, size in sizes
        )
        return _weights(writing, W, "new w", "=", one, z, MINUS, other, x)

    step, size, direction = writing.alpha, backup.alpha * backup.td_error, z if writing.has_traces else x
    worked_out = read(step.number) * read(writing.td_error.number)
    if length is not None and direction is x:
        divisor = plain(length)
        meaning = "The step size, divided by the sum of the features' squares"
        step = Term(f"({step.tex}/{LENGTH})", f"{step.number}/{divisor}", None, "", meaning)
        size, worked_out = size / length, worked_out / read(divisor)
    if writing.moves_successor:
        number = f"(x − {as_set(backup.discount)} x′)"
        direction = Term(f"({X} - γ {X}′)", number, None, "", "The target's features count too")
    shown = fixed(size, writing.found + 1 + (step != writing.alpha))
    result = f"w {'−' if shown[0] == '−' else '+'} {shown.lstrip('−')} {direction.number}"
    if writing.moves_successor:
        result = result.replace(direction.number, "(…)")
    one_column = run.algorithm.by_action and direction is x and not shares_weights(model)
    terms = step, TIMES, writing.td_error, direction
    return _weights(writing, f"{W}_A" if one_column else W, result, equals(worked_out, shown), *terms)


@change_of.register
def _network(model: Network, writing: UpdateTerms) -> Equation:
    settings, slope = writing.run.last_settings, f"∇{writing.symbol[0]}"
    batched = (settings.replay or "planning" in settings.algorithm.settings) and writing.run.steps > 1
    meaning = "How each weight bears on the estimate"
    meaning += ". Each step that was replayed since the last update adds a term of its own" * batched
    td_error = writing.td_error._replace(number=writing.td_error.number.strip("()"))
    adam = Term(r"\mathrm{Adam}(", "Adam(", None, "", "Smooths each weight's gradient, and scales it by its usual size")
    rest = Term(slope + r" + ⋯" * batched + ")", slope + " + …" * batched + ")", None, "", meaning)
    return _weights(writing, W, "new w", "=", writing.alpha, TIMES, adam, td_error, rest)
