"""The sliders under a panel, and the drawer that holds every live setting."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from pygame import FRect

from sim.app.commands import Command
from sim.app.commands.choosing import bins_across, feature_sets
from sim.app.panel import Panel
from sim.app.value_iteration import METHODS
from sim.numerals import fixed, plain
from sim.run.fitting import fitted, refusal
from sim.run.unused_settings import unused
from sim.settings import EXPLORATIONS, POLICIES, TRACES, Settings
from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.theme import BODY, SMALL
from sim.ui.input.keys import BINDINGS
from sim.worlds.maze.maze import Maze

LABELS = {
    "alpha": "α step size",
    "gamma": "γ discount",
    "actor_alpha": "actor's α",
    "epsilon": "ε explore",
    "temperature": "temperature",
    "n_step": "n steps",
    "lambda": "λ trace",
    "planning": "planning steps",
    "kappa": "κ bonus",
    "slip": "slip",
    "living_reward": "living reward",
    "bins": "bins across",
}
SWITCHES = {
    "alpha_decay": "α decays",
    "epsilon_decay": "ε decays",
    "explore": "softmax",
    "replay": "replay",
    "target_network": "target net",
}
MOST_BINS = 24


class Range(NamedTuple):
    low: float
    high: float
    decimals: int
    curve: float = 1  # Above 1, small values get more of the track.

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0) ** (1 / self.curve)

    def value(self, share: float) -> float:
        return round(self.low + share**self.curve * (self.high - self.low), self.decimals)


RANGES = {
    "actor_alpha": Range(0, 1, 4, curve=3),
    "temperature": Range(0.01, 10, 2, curve=3),
    "n_step": Range(1, 64, 0, curve=2),
    "planning": Range(0, 100, 0, curve=2),
    "kappa": Range(0, 0.1, 4, curve=3),
    "living_reward": Range(-1, 1, 2),
}


def _range(panel: Panel, name: str) -> Range:
    if name == "bins":
        return Range(1, max(2, panel.world.cells.shape[1]) if isinstance(panel.world, Maze) else MOST_BINS, 0)
    if name == "alpha" and panel.settings.agent == "neural":
        return Range(0, 0.1, 4, curve=3)
    return RANGES.get(name, Range(0, 1, 2))


def _state(panel: Panel, name: str) -> widgets.Slider:
    scale = _range(panel, name)
    first = (
        bins_across(panel.live_run) if name == "bins" else getattr(panel.settings, name.replace("lambda", "lambda_"))
    )
    now = panel.run.alpha if name == "alpha" else panel.run.epsilon if name == "epsilon" else first
    decimals = min(scale.decimals, 2)
    shown = fixed(now, decimals) if round(now, decimals) == now else _small(now)
    label = (
        LABELS[name].split()[0] + " decays"
        if now < first and getattr(panel.settings, f"{name}_decay")
        else LABELS[name]
    )
    return widgets.Slider(label, shown, scale.share(now), scale.share(first))


def _small(value: float) -> str:
    return "<.0001" if 0 < value < 1e-4 else fixed(value, 4) if abs(value) < 0.01 else plain(round(value, 3))


def _draw_slider(canvas: Canvas, area: FRect, panel: Panel, name: str) -> None:
    scale = _range(panel, name)

    def command_at(share: float) -> Command:
        return ("bins", int(scale.value(share))) if name == "bins" else ("set", name, scale.value(share))

    state = _state(panel, name)
    looks = state._replace(share=round(state.share, 3)), scale
    canvas.region(f"slider {name}", area.inflate(4, 0), looks, lambda: widgets.slider(canvas, area, state, command_at))


def _unused(canvas: Canvas, panel: Panel) -> dict[str, str]:
    return canvas.keep("unused", (panel.world, panel.settings), lambda: unused(panel.world, panel.settings))


def main_sliders(settings: Settings, idle: Collection[str]) -> list[str]:
    """The four that matter most. An algorithm's own come first, and the world's fill any room that is left."""
    predicts = settings.algorithm.predicts
    optional = {"n_step": predicts or settings.n_step > 1, "lambda": predicts or settings.lambda_ > 0}
    own = ("alpha", "actor_alpha", "epsilon", "temperature", "planning", "kappa", *filter(optional.get, optional))
    ranked = dict.fromkeys((*own, "gamma", "bins", "slip", "lambda", "living_reward"))
    chosen = [name for name in ranked if name not in idle][:4]
    return [name for name in LABELS if name in chosen]


def draw_sliders(canvas: Canvas, area: FRect, panel: Panel) -> None:
    run, method = panel.run, panel.iteration and panel.iteration.method
    state = panel.live_run, run.world, run.settings, run.alpha, run.epsilon, method
    canvas.region("sliders", area.inflate(4, 0), state, lambda: _draw_sliders(canvas, area, panel))


def _draw_sliders(canvas: Canvas, area: FRect, panel: Panel) -> None:
    more, area = layout.take_right(area, 26, 12)
    places = layout.columns(area, 4, 14)
    if panel.iteration:  # Of the agent's settings, sweeps use only γ.
        now = panel.iteration.method
        methods = [widgets.Tab(each.title, ("iterate", name), name == now) for name, each in METHODS.items()]
        discount, row = layout.take_right(area, min(places[0].w, area.w - 350), 10)
        widgets.tabs(canvas, FRect(row.x, row.y + 4, row.w, 28), methods)
        _draw_slider(canvas, discount, panel, "gamma")
        widgets.button(canvas, FRect(more.x, more.y + 6, 26, 24), "×", ("iterate",), tip="Back to the agent (I)")
        return
    for place, name in zip(places, main_sliders(panel.settings, _unused(canvas, panel)), strict=False):
        _draw_slider(canvas, place, panel, name)
    widgets.button(
        canvas, FRect(more.x, more.y + 6, 26, 24), "…", ("dialog", "settings"), tip="Algorithm and all settings (O)"
    )


def draw_drawer(canvas: Canvas, area: FRect, panel: Panel) -> None:
    """Only the settings that are in use."""
    settings, idle = panel.settings, _unused(canvas, panel)
    canvas.box(area, canvas.theme.card, 10)
    canvas.hotspot(area)
    head, rest = layout.take_top(area.inflate(-24, -16), 26, 3)
    switches, rest = layout.take_bottom(rest, 20, 2)
    _draw_head(canvas, head, settings, idle)

    for name, find in (("policy", _policies), ("features", lambda panel: feature_sets(panel.world))):
        if name not in idle and not (name == "features" and settings.has_users_features):
            options = canvas.keep(f"{name} tabs", (panel.world, settings), partial(find, panel))
            row, rest = layout.take_top(rest, 26, 3)
            canvas.text(name.title(), row.x, row.centery, SMALL, canvas.theme.soft)
            _draw_tabs(canvas, layout.take_right(row, row.w - 58)[0], settings, name, options)

    places = [place for row in layout.rows(rest, 2, 0) for place in layout.columns(row, 4, 14)]
    for place, name in zip(places, (name for name in LABELS if name not in idle), strict=False):
        _draw_slider(canvas, FRect(place.x, place.centery - 17, place.w, 34), panel, name)

    names = [name for name in SWITCHES if name not in idle]
    for place, name in zip(layout.columns(switches, max(len(names), 4), 4), names, strict=False):
        off, on = EXPLORATIONS if name == "explore" else (False, True)
        lit = getattr(settings, name) == on
        widgets.switch(canvas, place, SWITCHES[name], lit, ("set", name, off if lit else on))


def _draw_head(canvas: Canvas, area: FRect, settings: Settings, idle: Collection[str]) -> None:
    done, area = layout.take_right(area, 48, 6)
    widgets.button(canvas, done, "Done", ("dialog", "settings"))
    title, menu = settings.algorithm.title, BINDINGS["u"]
    chooser = FRect(area.x, area.y, canvas.measure(title, BODY, "bold") + 34, area.h)
    widgets.button(canvas, chooser, "", menu.command, tip=f"{menu.help} ({menu.cap})")
    canvas.text(title, chooser.x + 9, chooser.centery, face="bold")
    canvas.icon("open", chooser.right - 13, chooser.centery + 1, 9, canvas.theme.soft)
    if "traces" not in idle:
        kinds = [kind for kind in TRACES if kind != "true-online" or "true_online" in settings.algorithm.settings]
        _draw_tabs(canvas, layout.take_right(area, area.w - chooser.w - 6)[0], settings, "traces", kinds)


def _policies(panel: Panel) -> list[str]:
    """Those that go with this rule in this world."""
    world, choices = panel.world, panel.run.choices
    return [each for each in POLICIES if not refusal(world, fitted(world, choices, {"policy": each}))]


def _draw_tabs(canvas: Canvas, area: FRect, settings: Settings, name: str, options: Sequence[str]) -> None:
    now = getattr(settings, name)
    widgets.tabs(canvas, area, [widgets.Tab(each.capitalize(), ("set", name, each), each == now) for each in options])
