"""Everything that a user can ask for. Keys, clicks, lessons and headless runs all come through here."""

from sim.app.commands import choosing, dialogs, looking, maze_editor, presenting, stepping  # noqa: F401  (They register.)
from sim.app.commands.registry import COMMANDS, perform

__all__ = ["COMMANDS", "perform"]
