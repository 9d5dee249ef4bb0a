"""A run's world and settings, resolved and checked. A change to either makes a new one of these."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from agents.description import Description
from sim.errors import InputError
from sim.run.compatibility import check_fit, check_settings, structural_changes
from sim.settings import MAZE_RULES, Choices, Settings, check_choices
from sim.worlds.maze.maze import Maze
from sim.worlds.numbering import numbered_like
from sim.worlds.transitions import TransitionTable
from sim.worlds.world import World

WORLD_SETTINGS = (*MAZE_RULES, "step_limit")


@dataclass(frozen=True)
class Origin:
    """What a saved run was built from, which holds even if the program's defaults have changed since."""

    settings: Choices
    low: tuple[float, ...]  # The ranges that its model spreads over.
    high: tuple[float, ...]


class Resolver:
    """Turns choices into settings as the world does, except that a saved run keeps the defaults of its day."""

    def __init__(self, first: Settings, origin: Origin | None) -> None:
        """`first` is what today's defaults make of the run's first choices."""
        today, then = first.as_choices(), origin.settings if origin else {}
        self._changed = {name: (today[name], value) for name, value in then.items() if value != today[name]}
        self._initial_q = then.get("initial_q", today["initial_q"])

    def resolve(self, world: World, choices: Choices) -> Settings:
        now = world.resolve(choices).as_choices()
        kept = {name: then for name, (today, then) in self._changed.items() if now[name] == today}
        kept["initial_q"] = self._initial_q  # Its default follows a maze's best exit, which an edit can change.
        return Settings.model_validate(now | {name: then for name, then in kept.items() if name not in choices})


@dataclass(frozen=True, eq=False)
class Setup:
    world: World
    choices: Choices  # Only the settings that the user has chosen.
    settings: Settings
    table: TransitionTable | None  # The transitions before any timed change.
    resolver: Resolver
    _later_tables: dict[World, TransitionTable | None] = field(default_factory=dict, init=False)

    @cached_property
    def algorithm(self) -> Description:
        return self.settings.algorithm

    def layout_at(self, step: int) -> World:
        """The world as its timed changes have left it after so many steps."""
        return self.world.at(step) if isinstance(self.world, Maze) else self.world

    def table_at(self, step: int) -> TransitionTable | None:
        if (layout := self.layout_at(step)) is self.world:
            return self.table
        if layout not in self._later_tables:
            self._later_tables[layout] = layout.table(self.settings)
        return self._later_tables[layout]

    def next_change(self, step: int) -> int | None:
        """The step of the first timed change after this one."""
        layout = self.layout_at(step)
        return layout.changes[0].step if isinstance(layout, Maze) and layout.changes else None

    def held_at(self, step: int) -> "Setup":
        """This setup, in a world that stays as this one is after so many steps."""
        if not (isinstance(self.world, Maze) and self.world.changes):
            return self
        return replace(self, world=replace(self.world.at(step), changes=()), table=self.table_at(step))

    def carried_on(self, choices: Choices, world: World) -> "Setup":
        """A setup with other settings or an edited world, provided that the same agent can go on learning there."""
        choices = check_choices(choices)
        settings = self.resolver.resolve(world, choices)
        if changed := structural_changes(self.settings, settings):
            raise InputError(f"that change needs a new agent: {', '.join(changed)} cannot change while it learns")
        new = _checked(world, choices, settings, self.resolver)
        if world is self.world:
            return new
        check_fit(self.world, world, new.settings)
        renumbered = numbered_like(self.world, world, new.settings)
        alike = world.name == self.world.name or (self.table is not None and new.table is not None)
        # A saved maze is its text, which cannot say that its moves are in another order.
        if not alike or (renumbered is not world and isinstance(world, Maze)):
            raise InputError(f"a run in {self.world.title} cannot carry on in {world.title}")
        return new if renumbered is world else _resolved(renumbered, choices, self.resolver)

    def for_evaluation(self, world: World, changes: Choices) -> "Setup":
        """Another `world` keeps its own slip, living reward, exit step and step limit, unless `changes` sets them."""
        choices = self.choices
        if world is not self.world:
            check_fit(self.world, world, self.settings)
            world = numbered_like(self.world, world, self.settings)
            choices = {name: value for name, value in self.settings.as_choices().items() if name not in WORLD_SETTINGS}
        return _resolved(world, {**choices, **check_choices(changes)}, self.resolver)


def first_setup(world: World, choices: Choices, origin: Origin | None) -> Setup:
    choices = check_choices(choices)
    settings = world.resolve(choices)
    resolver = Resolver(settings, origin)
    return _checked(world, choices, resolver.resolve(world, choices) if origin else settings, resolver)


def _resolved(world: World, choices: Choices, resolver: Resolver) -> Setup:
    return _checked(world, choices, resolver.resolve(world, choices), resolver)


def _checked(world: World, choices: Choices, settings: Settings, resolver: Resolver) -> Setup:
    check_settings(world, settings)
    return Setup(world, choices, settings, world.table(settings), resolver)
