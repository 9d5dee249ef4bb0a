"""Commands that change only what is shown."""

from sim.analysis.bellman_errors import BellmanErrors
from sim.analysis.value_map import ValueMap
from sim.app.app import App
from sim.app.commands.registry import command


@command
def show(app: App, overlay: str, on: bool | None = None) -> None:
    app.panel.show(overlay, overlay not in app.panel.shown if on is None else on)


@command
def point(app: App, place: tuple[int, int] | None) -> None:
    app.panel.pinned = None if place == app.panel.pinned else place


@command
def next_axis(app: App, which: int) -> None:
    """Shows the next variable across (0) or up (1) the map."""
    live_run = app.panel.live_run
    axes, count = list(live_run.value_map.axes), len(live_run.value_map.counts)
    following = (axes[which] + 1) % count
    axes[which] = following if following != axes[1 - which] else (following + 1) % count
    if count == 2:
        axes = list(reversed(live_run.value_map.axes))
    live_run.value_map = ValueMap(live_run.run, (axes[0], axes[1]))
    live_run.bellman = BellmanErrors(live_run.value_map) if live_run.bellman else None
    app.panel.pinned = None


@command
def focus(app: App, index: int | None = None) -> None:
    app.focus = (app.focus + 1) % len(app.panels) if index is None else index


@command
def enlarge(app: App, on: bool | None = None) -> None:
    app.enlarged = not app.enlarged if on is None else on


@command
def inside(app: App) -> None:
    app.hall.inside = not app.hall.inside


@command
def theme(app: App) -> None:
    app.theme = "light" if app.theme == "dark" else "dark"


@command
def request(app: App, what: str) -> None:
    """Asks the display for what only it can do: a screenshot, a recording or the full screen."""
    app.requests.append(what)
