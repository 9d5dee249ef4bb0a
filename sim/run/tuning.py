"""The settings of a run that can be tuned in the window, with all that is needed to show them."""

from typing import Any, NamedTuple

from sim.run.fitting import fitted, refusal
from sim.run.readings import RunReadings
from sim.run.unused_settings import unused
from sim.settings import DEFINITIONS, EXPLORATIONS, FIELDS, Settings, options_of
from sim.views.controls import Track
from sim.worlds.maze.maze import Maze

MAIN_SLIDERS = 4


class SliderSetting(NamedTuple):
    name: str
    label: str
    does: str
    scale: Track
    value: float  # The value in force, which for α and ε is after any decay.
    chosen: float  # The value that was set.
    is_main: bool  # It is one of the few that matter most to this agent.


class SwitchSetting(NamedTuple):
    name: str
    label: str
    does: str
    is_on: bool
    other_value: Any  # What the setting becomes when it is switched.


class NamedSetting(NamedTuple):
    name: str
    label: str
    does: str
    options: tuple[str, ...]  # Only those that this agent can use in this world.
    value: str


class Tunable(NamedTuple):
    sliders: tuple[SliderSetting, ...]
    switches: tuple[SwitchSetting, ...]
    named: tuple[NamedSetting, ...]

    def at_rates_of(self, run: RunReadings) -> "Tunable":
        """The same, with α and ε as they have now decayed. Nothing else changes until the world or a setting does."""
        rates = {"alpha": run.alpha, "epsilon": run.epsilon}
        return self._replace(
            sliders=tuple(_decayed(each, rates[each.name]) if each.name in rates else each for each in self.sliders)
        )


def tunable(run: RunReadings, across: int | None = None) -> Tunable:
    """Only the settings that have an effect. `across` is the variable whose bins the slider for bins counts."""
    values, idle = run.settings.as_choices(), unused(run.world, run.settings)
    used = {name: each for name, each in DEFINITIONS.items() if name not in idle}
    if across is None or isinstance(run.world, Maze):
        across = 1 if isinstance(run.world, Maze) else run.world.map_axes[0]
    values["bins"] = values["bins"][min(across, len(values["bins"]) - 1)]

    main = [name for name in _by_importance(run.settings) if name in used][:MAIN_SLIDERS]
    sliders = [
        SliderSetting(name, each.label, each.does, scale, values[name], values[name], name in main)
        for name, each in used.items()
        if (scale := _scale(run, name))
    ]
    switches = [
        SwitchSetting(name, each.label, each.does, values[name], not values[name])
        for name, each in used.items()
        if FIELDS[name].annotation is bool
    ]
    if "explore" in used:  # There are only two ways to explore, so a switch chooses between them.
        epsilon_greedy, softmax = EXPLORATIONS
        is_on = values["explore"] == softmax
        other = epsilon_greedy if is_on else softmax
        switches.append(SwitchSetting("explore", softmax, "explore by value, not by ε", is_on, other))
    named = [
        NamedSetting(name, used[name].label, used[name].does, _options(run, name), values[name])
        for name in ("policy", "features", "traces")
        if name in used and not (name == "features" and run.settings.has_users_features)
    ]
    return Tunable(tuple(sliders), tuple(switches), tuple(named)).at_rates_of(run)


def _by_importance(settings: Settings) -> list[str]:
    """An algorithm's own settings come first, and the world's fill any room that is left."""
    predicts = settings.algorithm.predicts
    optional = {"n_step": predicts or settings.n_step > 1, "lambda": predicts or settings.lambda_ > 0}
    own = ("alpha", "actor_alpha", "epsilon", "temperature", "planning", "kappa", *filter(optional.get, optional))
    return list(dict.fromkeys((*own, "gamma", "bins", "slip", "lambda", "living_reward")))


def _scale(run: RunReadings, name: str) -> Track | None:
    definition = DEFINITIONS[name]
    if name == "bins" and isinstance(run.world, Maze):  # A maze has no use for more bins than columns.
        return Track(1, max(2, run.world.cells.shape[1]), 0)
    return (run.settings.agent == "neural" and definition.network_scale) or definition.scale


def _decayed(slider: SliderSetting, value: float) -> SliderSetting:
    label = DEFINITIONS[f"{slider.name}_decay" if value < slider.chosen else slider.name].label
    return slider._replace(label=label, value=value)


def _options(run: RunReadings, name: str) -> tuple[str, ...]:
    world, choices = run.world, run.choices
    return tuple(each for each in options_of(name) if not refusal(world, fitted(world, choices, {name: each})))
