"""One update as two equations, the error and the change that it made, in Sutton and Barto's symbols and its numbers."""

import functools
import re
import unicodedata

from agents.catalog import description
from sim.app.panel import Panel
from sim.app.sources.rounding import as_set, bracketed, equals, in_equation, read
from sim.app.sources.update_changes import TIMES, UpdateTerms, change_of
from sim.numerals import decimals_for
from sim.run.last_step import Backup, LastStep
from sim.views.cards import HIDDEN, Equation, Term, operator

# Each pair is a try: the extra decimals of the given numbers, and those of the results.
MORE_DECIMALS = (0, 0), (1, 0), (1, 1)


def update_equations(panel: Panel, last: LastStep, backup: Backup, readable: bool) -> tuple[Equation, ...]:
    """If there is time to read them, numbers gain a decimal where that makes them add up exactly as they are shown."""
    usual, written = usual_decimals(backup), []
    for given, found in MORE_DECIMALS if readable else MORE_DECIMALS[:1]:
        equations = [_error(panel, backup, usual + given, usual + found)]
        if not panel.live_run.greedy:
            terms = UpdateTerms(panel.run, last, backup, _symbol(panel, backup), usual + given, usual + found)
            equations.append(change_of(panel.run.model, terms))
        written.append(equations)
        if all(each.relation.number == "=" for each in equations):
            break
    else:
        equations = written[0]
    return tuple(map(_as_question, equations) if panel.motion.hidden else equations)


def usual_decimals(backup: Backup) -> int:
    return decimals_for(backup.before, backup.after, backup.target, 0 if backup.terminated else backup.next_value)


def _as_question(equation: Equation) -> Equation:
    terms = tuple(term._replace(number=HIDDEN) if term.phase in ("error", "after") else term for term in equation.terms)
    result = equation.result._replace(number=HIDDEN, meaning=equation.result.meaning.partition(". ")[0])
    return equation._replace(result=result, terms=terms, remark="")


@functools.cache
def _subscripted(name: str) -> str:
    return re.sub(r"(\d)", r"_\1", unicodedata.normalize("NFKC", name))


def _symbol(panel: Panel, backup: Backup) -> str:
    return _subscripted(backup.formula.value) + ("(S, A)" if panel.run.algorithm.by_action else "(S)")


def _before(panel: Panel, backup: Backup, number: str) -> Term:
    return Term(_symbol(panel, backup), number, "better", "before", "The estimate before this update")


def _error(panel: Panel, backup: Backup, decimals: int, found: int) -> Equation:
    formula, settings = backup.formula, panel.run.last_settings
    reward, before = as_set(backup.reward, decimals), in_equation(backup.before, decimals)
    paid = "The reward" if formula.reward == "R" else "The rewards that followed, discounted"
    paid = formula.reward_meaning or paid
    terms, total = [Term(formula.reward, reward, None, "move", paid)], read(reward) - read(before)
    if not backup.terminated:
        discount, ahead = as_set(backup.discount, decimals + 1), in_equation(backup.next_value, decimals)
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
    error = in_equation(backup.td_error, found, signed=True)
    remark = {"+": "better than expected", "−": "worse than expected"}.get(error[0], "as expected")
    title = formula.error + (", with nothing to follow" if backup.terminated else "")
    result = Term("δ", error, None, "error", formula.error)
    return Equation(title, result, Term("=", equals(total, error)), tuple(terms), remark)


def successor_rule(panel: Panel, backup: Backup) -> str:
    """The rule that moves the next state's entry of a table too, for which the equation has no room."""
    last = panel.live_run.last
    moves_successor = last and description(last.algorithm).moves_successor and not backup.terminated
    return "V(S′) ← V(S′) - α γ δ" if moves_successor and panel.settings.agent != "linear" else ""
