"""One update as two equations, the error and the change that it made, in Sutton and Barto's symbols and its numbers."""

import functools
import math
import re
import unicodedata

from agents.catalog import description
from sim.app.panel import Panel
from sim.app.sources.rounding import as_set, bracketed, equals, read
from sim.numerals import decimals_for, fixed, plain
from sim.run.last_step import Backup, LastStep
from sim.settings import Settings
from sim.views.cards import HIDDEN, Equation, Term, operator

UNSCALED_FEATURES = ("raw", "own")  # The others' steps are divided by |x|².
MORE_DECIMALS = (0, 0), (1, 0), (1, 1)  # For what is given, and for what is found from it.
TIMES = Term("", "×")
X, Z, W = r"\mathbf{x}", r"\mathbf{z}", r"\mathbf{w}"
LENGTH = rf"\|{X}\|^2"


def update_equations(panel: Panel, last: LastStep, backup: Backup, readable: bool) -> tuple[Equation, ...]:
    """If there is time to read them, numbers gain a decimal where that makes them add up exactly as they are shown."""
    usual = decimals_for(backup.before, backup.after, backup.target, 0 if backup.terminated else backup.next_value)
    written = []
    for given, found in MORE_DECIMALS if readable else MORE_DECIMALS[:1]:
        equations = [_error(panel, backup, usual + given, usual + found)]
        if not panel.live_run.greedy:
            equations.append(_change(panel, last, backup, usual + given, usual + found))
        written.append(equations)
        if all(each.relation.number == "=" for each in equations):
            break
    else:
        equations = written[0]
    return tuple(map(_as_question, equations) if panel.motion.hidden else equations)


def _as_question(equation: Equation) -> Equation:
    terms = tuple(term._replace(number=HIDDEN) if term.phase in ("error", "after") else term for term in equation.terms)
    return equation._replace(result=equation.result._replace(number=HIDDEN), terms=terms, remark="")


@functools.cache
def _subscripted(name: str) -> str:
    return re.sub(r"(\d)", r"_\1", unicodedata.normalize("NFKC", name))


def _symbol(panel: Panel, backup: Backup) -> str:
    return _subscripted(backup.formula.value) + ("(S, A)" if panel.run.algorithm.by_action else "(S)")


def _before(panel: Panel, backup: Backup, number: str) -> Term:
    return Term(_symbol(panel, backup), number, "better", "before", "The estimate before this update")


def _error(panel: Panel, backup: Backup, decimals: int, found: int) -> Equation:
    formula, settings = backup.formula, panel.settings
    reward, before = _given(backup.reward, decimals), fixed(backup.before, decimals)
    paid = "The reward" if formula.reward == "R" else "The rewards that followed, discounted"
    paid = formula.reward_meaning or paid
    terms, total = [Term(formula.reward, reward, None, "move", paid)], read(reward) - read(before)
    if not backup.terminated:
        discount, ahead = _given(backup.discount, decimals + 1), fixed(backup.next_value, decimals)
        tex, meaning = formula.next_value, formula.next_meaning
        if settings.agent == "neural" and settings.target_network:
            tex, meaning = re.sub("([QV])", r"\1^{-}", tex, count=1), f"{meaning}, by the lagged target network"
        terms += [
            operator("+"),
            Term(formula.discount, discount, None, "", "The discount"),
            TIMES,
            Term(tex, bracketed(ahead), "good", "target", meaning),
        ]
        total += read(discount) * read(ahead)
    terms += [operator("−"), _before(panel, backup, bracketed(before))]
    error = fixed(backup.td_error, found, signed=True)
    remark = {"+": "better than expected", "−": "worse than expected"}.get(error[0], "as expected")
    title = formula.error + (", with nothing to follow" if backup.terminated else "")
    result = Term("δ", error, None, "error", formula.error)
    return Equation(title, result, Term("=", equals(total, error)), tuple(terms), remark)


def _given(value: float, decimals: int) -> str:
    """A setting keeps its own digits. A sum or a power of settings is rounded."""
    typed = as_set(value)
    return typed if math.isclose(read(typed), value) and len(typed) <= 8 else fixed(value, decimals)


def _change(panel: Panel, last: LastStep, backup: Backup, decimals: int, found: int) -> Equation:
    before, after = fixed(backup.before, decimals), fixed(backup.after, found)
    moved, plain_step = backup.after - backup.before, backup.alpha * backup.td_error
    factor, cause = _how_it_moved(panel, last, backup)
    if cause:
        step = [Term(rf"\text{{{cause}}}", bracketed(fixed(moved, decimals)), None, "after", "The change that it made")]
    else:
        alpha = as_set(backup.alpha) if len(f"{backup.alpha:.12g}") <= 6 else f"{backup.alpha:.{max(decimals, 2)}g}"
        step = [
            Term(backup.formula.step_size, alpha, None, "", "The step size"),
            TIMES,
            Term("δ", bracketed(fixed(backup.td_error, found)), None, "error", backup.formula.error),
        ]
    numbers = [read(term.number) for term in step if term is not TIMES]
    if factor and abs(plain_step) > 1e-12:  # It is not on record, but the change shows what it was.
        size = plain(moved / plain_step)
        step += [TIMES, Term(factor, bracketed(size), None, "", "How strongly the step reaches this estimate")]
        numbers.append(read(size))
    elif factor:
        step += [TIMES, Term(factor, "…", None, "", "It makes no difference, as the step is 0")]
    relation = Term("←", equals(read(before) + math.prod(numbers), after))
    result = Term(_symbol(panel, backup), after, "better", "after", "The estimate after this update")
    return Equation("Update", result, relation, (_before(panel, backup, before), operator("+"), *step))


def _is_unscaled(settings: Settings) -> bool:
    return settings.has_users_features or (settings.agent == "linear" and settings.features in UNSCALED_FEATURES)


def _how_it_moved(panel: Panel, last: LastStep, backup: Backup) -> tuple[str, str]:
    """A factor beside α δ, if there is one. Or, where the change is no multiple of α δ, what made it."""
    settings, moved = panel.settings, backup.after - backup.before
    by_alpha_delta = math.isclose(moved, backup.alpha * backup.td_error, rel_tol=1e-3, abs_tol=1e-6)
    if methods := panel.run.users_methods:  # δ is only what the run's rule makes of the agent's values.
        if last.ended and "end_episode" in methods:
            return "", "your end_episode()"
        return "", "" if by_alpha_delta else "your learn()"
    if settings.agent == "neural":
        return "", "Adam’s step"
    if description(last.algorithm).moves_successor and not backup.terminated:
        if settings.agent == "linear":
            return rf"{X}^\top ({X} - γ {X}′)" + ("" if _is_unscaled(settings) else f"/{LENGTH}"), ""
        return "" if by_alpha_delta else "(1 - γ)", ""  # S′ is in the same row of the table as S.
    if settings.lambda_ and settings.traces == "true-online":
        return "", "true online step"
    if settings.has_traces and settings.agent == "linear":
        return rf"{Z}^\top {X}", ""
    if settings.has_traces:
        return "z", ""
    if _is_unscaled(settings):
        return LENGTH, ""
    return "", "" if by_alpha_delta else "its change"  # As when the traces have been changed since that step.


def weights_rule(panel: Panel, backup: Backup) -> str:
    """What happens to the weights, of which the change in one estimate is only the effect. A table has none,
    unless a second value moves.
    """
    settings, step = panel.settings, f"{W} ← {W} + {backup.formula.step_size} δ \\,"
    if panel.run.users_methods or (settings.lambda_ and settings.traces == "true-online"):
        return ""
    if settings.agent == "neural":
        return rf"{W} ← {W} + \mathrm{{Adam}}(δ \, ∇ {_symbol(panel, backup)})"
    if settings.algorithm.moves_successor and not backup.terminated:
        if settings.agent != "linear":
            return "V(S′) ← V(S′) - α γ δ"
        return f"{step}({X} - γ {X}′)" + ("" if _is_unscaled(settings) else f"/{LENGTH}")
    if settings.agent == "linear":
        return step + (Z if settings.has_traces else X if _is_unscaled(settings) else f"{X}/{LENGTH}")
    return ""
