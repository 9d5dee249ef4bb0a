"""The one table of keys. It drives the keyboard, the footer and the help screen."""

import functools
import sys
from typing import NamedTuple

from sim.app.questions import ANSWER_KEYS, meanings
from sim.errors import InputError
from sim.views.controls import Button, Command

CONTROL = "Cmd" if sys.platform == "darwin" else "Ctrl"


class Binding(NamedTuple):
    keys: tuple[str, ...]  # The keys' names, as --keys spells them. The first is the one shown.
    command: Command
    help: str
    footer: str = ""
    repeats: bool = False

    @property
    def cap(self) -> str:
        name = self.keys[0]
        return CAPS.get(name) or name.title().replace("Ctrl", CONTROL)


CAPS = {"left": "←", "down": "↓", "right": "→", "up": "↑", "escape": "Esc", "-": "−"}
CAPS |= {"pagedown": "PgDn", "pageup": "PgUp"}
SPELLINGS = {"esc": "escape", "plus": "+", "minus": "-", "return": "enter", "question": "?"}

GROUPS: dict[str, tuple[Binding, ...]] = {
    "Time": (
        Binding(("space",), ("pause",), "Pause or run", "Pause"),
        Binding(("n",), ("step",), "One step", "Step", repeats=True),
        Binding(("b",), ("back",), "One step back", "Back", repeats=True),
        Binding(("e",), ("finish_episode",), "Finish the episode", "Episode", repeats=True),
        Binding(("+", "="), ("faster", 1), "Faster, up to flat out"),
        Binding(("-",), ("faster", -1), "Slower: watch each term"),
        Binding(("r",), ("reset",), "Reset the agent", "Reset"),
        Binding(("k",), ("ask",), "Ask the class"),
        Binding(("left",), ("drive", "←"), "Drive left"),
        Binding(("down",), ("drive", "↓"), "Drive down"),
        Binding(("right",), ("drive", "→"), "Drive right"),
        Binding(("up",), ("drive", "↑"), "Drive up"),
    ),
    "Agent and world": (
        Binding(("1",), ("agent", "tabular"), "Tabular agent"),
        Binding(("2",), ("agent", "binned"), "Binned agent"),
        Binding(("3",), ("agent", "linear"), "Linear agent"),
        Binding(("4",), ("agent", "neural"), "Neural agent"),
        Binding(("5",), ("agent", "custom"), "Your own agent"),
        Binding(("x",), ("next_variant",), "Next features or bins"),
        Binding(("u",), ("dialog", "algorithms"), "Choose an algorithm"),
        Binding(("o",), ("dialog", "settings"), "All settings", "Settings"),
        Binding(("g",), ("greedy",), "Greedy run, no learning"),
        Binding(("m",), ("edit",), "Edit the maze", "Edit maze"),
        Binding(("w",), ("dialog", "worlds"), "Choose a world", "Worlds"),
        Binding(("l",), ("dialog", "lessons"), "Choose a lesson", "Lessons"),
    ),
    "See": (
        Binding(("q",), ("show", "q"), "Q-values"),
        Binding(("j",), ("show", "v"), "One value per cell"),
        Binding(("t",), ("show", "td"), "TD errors"),
        Binding(("a",), ("show", "policy"), "Policy arrows"),
        Binding(("c",), ("show", "exact"), "Compare with exact Q"),
        Binding(("d",), ("show", "expected"), "Expected δ on cells"),
        Binding(("i",), ("iterate",), "Watch exact sweeps"),
        Binding(("s",), ("show", "band"), "Range of 30 fresh seeds"),
        Binding(("y",), ("inside",), "Inside the model", "Inside"),
        Binding(("tab",), ("focus",), "Other panel", "Panel"),
        Binding(("f",), ("enlarge",), "Enlarge this panel", "Enlarge"),
        Binding(("z",), ("hall",), "Hall view, for a projector"),
        Binding(("h",), ("theme",), "Light theme, large type"),
    ),
    "Files and window": (
        Binding(("v",), ("request", "record"), "Record video, or stop", "Record"),
        Binding(("p",), ("request", "screenshot"), "Save a picture"),
        Binding(("ctrl+z",), ("undo",), "Undo a reset or an edit", repeats=True),
        Binding(("ctrl+y", "ctrl+shift+z"), ("redo",), "Redo it", repeats=True),
        Binding(("ctrl+s",), ("save",), "Save the run or maze"),
        Binding(("ctrl+o",), ("dialog", "files"), "Open a file"),
        Binding(("pagedown",), ("page", 1), "Next scene or step"),
        Binding(("pageup",), ("page", -1), "The one before"),
        Binding(("f11",), ("request", "fullscreen"), "Full screen"),
        Binding(("?", "f1"), ("dialog", "help"), "This help", "All keys"),
        Binding(("escape",), ("close",), "Close what is open"),
        Binding(("ctrl+q",), ("quit",), "Quit"),
    ),
}
BINDINGS = {key: binding for group in GROUPS.values() for binding in group for key in binding.keys}
ENTER = "enter"  # It chooses from a menu, and continues a lesson.
KEYS = tuple(dict.fromkeys([*BINDINGS, ENTER, *ANSWER_KEYS]))


@functools.lru_cache(maxsize=256)
def button_for(key: str, label: str = "", lit: bool = False) -> Button:
    """A button that does what the key does."""
    binding = BINDINGS[key]
    return Button(label, binding.command, lit, binding.cap, binding.help)


def key_names(typed: str) -> list[str]:
    """Reads a list such as "n n tab 2". A number such as -0.5 stands for the keys that type it."""
    words = typed.lower().replace("−", "-").split()
    keys = (key for word in words for key in (word if meanings(word) else [word]))
    names = [SPELLINGS.get(name, name).replace("cmd+", "ctrl+") for name in keys]
    for name in names:
        if name not in KEYS:
            raise InputError(f"unknown key {name[:20]!r}; the keys are {' '.join(KEYS)}")
    return names
