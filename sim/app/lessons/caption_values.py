"""The numbers that a caption can quote from the run, such as {td_error} or {right_mean_return}."""

import difflib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agents.memory.history import smoothed
from agents.values.growing_table import GrowingTable
from agents.values.model import Array
from sim.app.panel import Panel
from sim.errors import InputError
from sim.run.exact_values import greedy_start_value
from sim.tex.captions import pieces, plain
from sim.tex.parsing import WORDS

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
PRICE = re.compile(r"(?<!\\)\$(?=\$?\{)")  # Before "−2" or "none", this sign could end a formula.
FORMAT = re.compile(r"(?P<sign>\+?)(?P<commas>,?)(?:(?P<digits>\.\d)?(?P<kind>[feg%])|(?P<whole>d))?")
SIDES = {"left": 0, "right": 1}
RECENT = 100
UPDATE_TERMS = ("reward", "q_before", "next_value", "target", "td_error", "alpha", "q_after")
PASSES = 3  # A large maze is surveyed in bands, and each band's expected δ rests on the others.


class Number(NamedTuple):
    read: Callable[[Panel], float | None]
    finite_only: bool = False


def _of_last_update(name: str) -> Number:
    return Number(lambda panel: getattr(panel.live_run.active.last, name, None))


def _of_recent(column: str, count: int) -> Number:
    def read(panel: Panel) -> float | None:
        episodes = panel.live_run.active.recent_episodes(count)[column]
        return float(episodes.mean()) if len(episodes) else None

    return Number(read)


def _of_bellman(name: str) -> Number:
    return Number(lambda panel: getattr(panel.live_run.bellman, name, None), finite_only=True)


def _at_place(panel: Panel, q: Array) -> float:
    """The best value in the cell pointed at, or else at the start."""
    assert panel.run.table is not None
    cells = [panel.live_run.value_map.grid[panel.pinned]] if panel.pinned else panel.run.table.starts
    return float(q[cells].max(axis=1).mean())


def _value(panel: Panel) -> float:
    return _at_place(panel, panel.iteration.values[:, None] if panel.iteration else panel.live_run.value_map.q)


def _chance(panel: Panel) -> float | None:
    policy = panel.live_run.value_map.policy
    return None if policy is None else _at_place(panel, policy)


def _sampled_error(panel: Panel) -> float | None:
    """The mean size of δ at the end of the chart's curve."""
    means = panel.run.curves.errors.curve()[1]
    return float(smoothed(means)[-1]) if len(means) else None


def _greedy_value(panel: Panel) -> float | None:
    table, bellman = panel.run.table, panel.live_run.bellman
    return greedy_start_value(table, panel.settings.gamma, bellman.preferences) if table and bellman else None


def _size(panel: Panel) -> int:
    """A table's rows, a linear model's weights for each action, or all of a network's weights."""
    model = panel.run.model
    if isinstance(model, GrowingTable):
        return int(model.census["rows"][0])
    return model.parameters().size // (1 if panel.settings.agent == "neural" else panel.run.columns)


NUMBERS = {
    "steps": Number(lambda panel: panel.live_run.active.steps),
    "episodes": Number(lambda panel: panel.live_run.active.episodes),
    "solved_at": Number(lambda panel: panel.run.solved_at),
    "mean_return": _of_recent("return", RECENT),
    "last_return": _of_recent("return", 1),
    "last_length": _of_recent("steps", 1),
    "gamma": Number(lambda panel: panel.settings.gamma),
    "epsilon": Number(lambda panel: panel.run.epsilon),
    "size": Number(_size),
    "sampled_error": Number(_sampled_error),
    **{name: _of_last_update(name) for name in UPDATE_TERMS},
    "value": Number(_value, True),
    "exact_value": Number(lambda panel: panel.live_run.exact and _at_place(panel, panel.live_run.exact.q), True),
    "chance": Number(_chance, True),
    "greedy_value": Number(_greedy_value, True),
    "distance": _of_bellman("distance"),
    "expected_error": _of_bellman("mean_expected"),
    "sweeps": Number(lambda panel: panel.iteration.sweeps if panel.iteration else None, True),
}


# In a formula, other braces are TeX's own, and so are those of a label: Q_{target}, \text{reward}.
LABEL = rf"(?:_|\\(?:mathrm|{'|'.join(WORDS)})\*?)\s*\{{\w+\}}"
IN_FORMULA = re.compile(rf"{LABEL}|(?<!\\)\{{((?:left_|right_)?(?:{'|'.join(NUMBERS)})(?::[^{{}}]*)?)\}}")


def _placeholders(caption: str) -> Iterator[re.Match[str]]:
    for text, is_formula in pieces(caption):
        yield from (each for each in IN_FORMULA.finditer(text) if each[1]) if is_formula else PLACEHOLDER.finditer(text)


def quoted_names(caption: str) -> list[str]:
    """The names in a caption's braces, without their formats."""
    return [match[1].partition(":")[0] for match in _placeholders(caption) if match[1] is not None]


def without_side(written: str) -> str:
    side, _, rest = written.partition("_")
    return rest if side in SIDES else written


def name_mistake(written: str) -> str | None:
    if (name := without_side(written)) in NUMBERS:
        return None
    close = difflib.get_close_matches(name, NUMBERS, n=1)
    hint = f"did you mean {{{close[0]}}}?" if close else f"the numbers are {', '.join(NUMBERS)}"
    return f"there is no number called {{{written[:40]}}}; {hint}"


def mistakes(caption: str) -> Iterator[str]:
    """The mistakes in a caption's formulas and braces, which can be found without a world."""
    try:
        plain(caption)
    except InputError as error:
        yield str(error)
    for match in _placeholders(caption):
        if match[0] in ("{", "}"):
            yield "say has a brace on its own; double it to show one"
        elif match[1] is not None:
            name, _, form = match[1].partition(":")
            if mistake := name_mistake(name):
                yield mistake
            elif not FORMAT.fullmatch(form):
                yield f"{{{match[1][:40]}}} has an unknown format; write one such as .2f, +.1f, .0% or ,d"


def number_called(written: str, panels: Sequence[Panel], default: Panel) -> tuple[Panel, Number]:
    """The panel that a name in a caption reads, and the number that it stands for."""
    name, side = without_side(written), SIDES.get(written.partition("_")[0])
    if side is not None and len(panels) < 2:
        raise InputError(f"{{{written}}} needs two worlds; write {{{name}}}")
    panel = default if side is None else panels[side]
    if NUMBERS[name].finite_only and panel.run.table is None:
        raise InputError(f"{{{written}}} needs a list of states, and {panel.world.title} has none")
    return panel, NUMBERS[name]


def wanted(caption: str, panels: Sequence[Panel], default: Panel) -> dict[str, tuple[Panel, Number]]:
    """Each number that a caption quotes, with the panel that it reads. The caption's first mistake is raised."""
    if mistake := next(mistakes(caption), None):
        raise InputError(mistake)
    return {name: number_called(name, panels, default) for name in quoted_names(caption)}


def updating_value_map(panel: Panel) -> Iterator[None]:
    """Brings the panel's exact values and its value map up to date, yielding whenever that takes another frame."""
    live_run = panel.live_run
    panel.inspect(judging=False)
    while live_run.exact is None and panel.results.exact.problem is None and not live_run.problem:
        yield
        panel.inspect(judging=False)
    for _ in range(PASSES):
        live_run.changes += 1
        panel.inspect(judging=False)
        while not (live_run.value_map.current or live_run.problem):
            yield
            panel.inspect(judging=False)


def filled(caption: str, values: dict[str, float | None]) -> str:
    """The caption with each number written in place of its name."""

    def number(placeholder: str) -> str:
        name, _, form = placeholder.partition(":")
        return _written(values[name], form)

    def in_words(match: re.Match[str]) -> str:
        return match[0][0] if match[1] is None else number(match[1])

    def in_formula(match: re.Match[str]) -> str:
        return f"{{\\text{{{number(match[1])}}}}}" if match[1] else match[0]

    return "".join(
        IN_FORMULA.sub(in_formula, text) if is_formula else PLACEHOLDER.sub(in_words, PRICE.sub(r"\\$", text))
        for text, is_formula in pieces(caption)
    )


def as_quoted(caption: str, name: str, value: float) -> Iterator[float]:
    """The value as it is rounded at each place where the caption quotes the number of that name."""
    for match in _placeholders(caption):
        written, _, form = (match[1] or "").partition(":")
        if without_side(written) == name and math.isfinite(value):
            text = _written(value, form).replace("−", "-").replace(",", "")
            yield float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _written(value: float | None, form: str = "") -> str:
    """A number in a caption's format. With no format it has three decimals at most, and no trailing zeros."""
    if value is None or math.isnan(value):
        return "none"
    parts = FORMAT.fullmatch(form)
    assert parts
    if parts["kind"] or parts["whole"]:
        text = format(value, f"{parts['sign']}z{parts['commas']}{parts['digits'] or ''}{parts['kind'] or '.0f'}")
    else:
        decimals = 3 if abs(value) < 10 else 1 if abs(value) < 100 else 0
        text = format(value, f"{parts['sign']}z,.{decimals}f")
        text = text.rstrip("0").rstrip(".") if decimals else text
    return text.replace("-", "−").replace("inf", "∞")
