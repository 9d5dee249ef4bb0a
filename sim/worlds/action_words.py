"""Actions' names in words that can be typed, where the window shows arrows."""

from sim.settings import Settings
from sim.worlds.world import State, World

WORDS = {"←": "left", "↓": "down", "→": "right", "↑": "up"}


def action_words(world: World, settings: Settings, state: State = None) -> tuple[str, ...]:
    """Given a state, they are the names that the actions have there."""
    names = world.actions(settings) if state is None else world.actions_in(settings, state)
    return tuple(WORDS.get(name, name) for name in names)
