"""A panel's settings as sliders."""

from sim.app.panel import Panel
from sim.numerals import fixed, plain
from sim.run.tuning import SliderSetting, Tunable, tunable
from sim.views.controls import Slider


def tunable_in(panel: Panel) -> Tunable:
    run, across = panel.run, panel.live_run.value_map.axes[0]
    return panel.memo.once_for((run.world, run.settings, across), tunable, run, across).at_rates_of(run)


def slider(setting: SliderSetting) -> Slider:
    track, value = setting.scale, setting.value
    decimals = min(track.decimals, 2)
    shown = fixed(value, decimals) if round(value, decimals) == value else _with_more_digits(value)
    command = ("bins",) if setting.name == "bins" else ("set", setting.name)
    return Slider(setting.label, setting.does, shown, track.share(value), track.share(setting.chosen), track, command)


def _with_more_digits(value: float) -> str:
    return "<.0001" if 0 < value < 1e-4 else fixed(value, 4) if abs(value) < 0.01 else plain(round(value, 3))
