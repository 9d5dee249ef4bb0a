"""Writes docs/commands.md from the tables that also feed `--help` and the window: python -m docs.make_reference"""

from collections.abc import Iterable
from pathlib import Path

from sim.app.keys import CONTROL, GROUPS, Binding
from sim.cli.commands import PARSERS, SUMMARIES
from sim.cli.flags import BERKELEY, TAKE_FILES, meaning_of, range_of
from sim.settings import DEFINITIONS, FIELDS, flag_name, options_of
from sim.worlds.catalog import WORLDS

PAGE = """\
<!-- Written by docs/make_reference.py. -->

# Commands, settings, worlds and keys

## Commands

Each command explains its flags with `--help`. Counts may be written `1e6`, and `--legend` goes with `--world`.

{commands}

## Settings

A flag beats a file's header, which beats [the default](defaults.md). An α or ε that you set stays constant unless you
ask for its decay, or for both with `--decay`. Each switch has an opposite, such as `--no-replay`. In the window, a
setting given twice is for each panel in turn. Changing one marked † makes a new agent.

{settings}

## Worlds

`--world` takes one of these names, [a maze](mazes.md), [a table of transitions](graphs.md) or [`gym:ID`](gymnasium.md).
A name wins over a file, so write `./classic` for a file called that.

{worlds}

## Keys

`?` shows these in the window. `--keys` spells them in lower case, with `left`, `down`, `right`, `up`, `pagedown` and
`pageup` written out. On a Mac, Cmd takes the place of Ctrl.

{keys}
"""


def table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    escaped = ([cell.replace("|", r"\|") for cell in row] for row in (headings, *rows))
    heading, *lines = (f"| {' | '.join(row)} |" for row in escaped)
    return "\n".join([heading, "|---" * len(headings) + "|", *lines])


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def command_row(command: str) -> tuple[str, ...]:
    known = PARSERS[command]().flags()
    # The --rule of `check`, which takes no settings, is a flag of its own.
    settings = {flag_name(prefix + name) for name in FIELDS for prefix in ("", "no_") if "--seed" in known}
    listed_elsewhere = {"-h", "--help", "--decay", *settings, *(flag for each in BERKELEY.values() for flag in each)}
    flags = names(flag for flag in known if flag not in listed_elsewhere)
    if command == "window":
        return "`tdlab`", "Opens the window.", flags
    return f"`tdlab {command}`", SUMMARIES[command], flags


def setting_row(name: str) -> tuple[str, ...]:
    flags = names([flag_name(name), *BERKELEY.get(name, [])]) + " †" * DEFINITIONS[name].new_agent
    values = names(options_of(name) + ["FILE.py"] * (name in TAKE_FILES)) or range_of(name) or "a switch"
    return flags, values, meaning_of(name)


def key_entry(binding: Binding) -> str:
    return f"`{binding.cap.replace(CONTROL, 'Ctrl')}` {binding.help}"


def reference() -> str:
    key_rows = ((group, "<br> ".join(map(key_entry, bindings))) for group, bindings in GROUPS.items())
    return PAGE.format(
        commands=table(("Command", "Does", "Flags, besides settings"), map(command_row, PARSERS)),
        settings=table(("Flag", "Values", "Meaning"), map(setting_row, FIELDS)),
        worlds=table(("Name", "Shows"), ((f"`{name}`", world.shows) for name, world in WORLDS.items())),
        keys=table(("Group", "Keys"), key_rows),
    )


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(reference(), encoding="utf-8", newline="\n")
