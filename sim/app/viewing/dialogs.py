"""What is laid over the whole window: help, menus, and the question on quitting."""

from sim.app.app import App
from sim.app.keys import GROUPS
from sim.views.controls import Button
from sim.views.screen import Help, Menu, Question

MENUS = {
    "algorithms": Menu(
        "Choose an algorithm for this panel",
        "It carries on from what has been learned, where the values mean the same. Sections are Sutton and Barto's.",
        wide=True,
    ),
    "worlds": Menu(
        "Choose a world for this panel",
        "A maze file or a saved run can also be dropped on the window.",
        columns=3,
        wide=True,
    ),
    "lessons": Menu(
        "Lessons",
        "Take them in order, down each column. A tick marks each one that you have finished.",
        columns=3,
        wide=True,
    ),
    "files": Menu(
        "Open", "These are the working folder's runs, mazes and lessons, and earlier windows. Drop any other file here."
    ),
}
HELP = Help(
    "Keys",
    "Each wedge of a cell is a Q-value: what the agent expects to earn by that move. After every step it works "
    "out its surprise, the TD error δ, and moves that value by α·δ. Point at any cell to see its numbers.",
    tuple(
        (title, tuple(Button(each.help, ("from_help", each.command), key=each.cap) for each in bindings))
        for title, bindings in GROUPS.items()
    ),
)
QUITTING = Question(
    "Keep your edited maze?",
    "It has not been saved. Saving writes a new file in the working folder.",
    (
        Button("Save and quit (Enter)", ("quit", "keep"), lit=True),
        Button("Discard and quit", ("quit", "discard")),
        Button("Stay", ("close",)),
    ),
)


def dialog(app: App) -> Help | Menu | Question | None:
    """The open dialog, if any. The drawer of settings is not one, since it is part of its panel."""
    if app.dialog in MENUS:
        return MENUS[app.dialog]._replace(items=(*app.menu,), highlighted=app.highlighted)
    return HELP if app.dialog == "help" else QUITTING if app.dialog == "quit" else None
