"""Each command's flags. Nothing slow is imported here, so that --help and mistakes are answered at once."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sim.cli.flags import Parser, add_settings, duration, output, size, suggestion, take_settings, whole
from sim.cli.ranges import listed_values
from sim.errors import InputError
from sim.notes import note
from sim.settings import CUSTOM, FIELDS, MAZE_RULES, check_choices, flag_name, is_agent_file

VERSION = "3.0.0"  # As in pyproject.toml, which an installed copy does not have.
VOICE = "en_US-ljspeech-medium"
MAX_PANELS = 2
MAX_COUNT = 10**15
MAX_SWEEPS = 10**6
WORLD = "a bundled world (classic, cartpole, ...), a maze file, a table of transitions or gym:ID"
JSON = "print one JSON object and nothing else"
PICTURE = ".png, .svg or .pdf"
TABLE = "the script's table of values, such as Q or agent.q_values, if it is not found"
SCRIPTS_OWN = "a script sets its own world, agent and settings; change them in its file"
SCRIPT_NOT_SAVED = "a script's training cannot be saved as a run; have it save its table with numpy.save"
CHECKED_RULES = ("q-learning", "sarsa", "expected-sarsa", "prediction")  # The checker itself is slow to import.
SUMMARIES = {
    "train": "Learns at full speed, with no window.",
    "evaluate": "Runs a saved agent greedily, without learning.",
    "solve": "Prints a finite world's exact values and policy.",
    "sweep": "Compares settings over many seeds.",
    "figure": "Redraws a figure of Sutton and Barto's from fresh runs.",
    "record": "Renders a video of the window, or a lesson's handout.",
    "watch": "Shows your own Gymnasium script's training in the window.",
    "check": "Checks scripts and agents, and names their mistakes.",
}


def _command(name: str, usage: str, epilog: str | None = None) -> Parser:
    return Parser(f"tdlab {name}", f"{usage} [flags]", SUMMARIES[name], epilog)


def _add_scene(parser: Parser) -> None:
    add = parser.add_argument
    add("--world", dest="worlds", action="append", default=[], metavar="W", help=f"{WORLD}; at most twice")
    agents = "tabular, binned, linear, neural or your own FILE.py; once per world"
    add("--agent", dest="agents", action="append", default=[], metavar="NAME", help=agents)
    add("--load", type=Path, metavar="FILE", help="open a saved run, or a .npy table of values for --world")
    add("--lesson", metavar="NAME_OR_FILE", help="play a lesson")
    add("--scene", type=int, metavar="N", help="start the lesson at this scene")
    add("--inside", action="store_true", help="the inside view: the model's weights, and the code that moves them")
    voices = "speak the lesson: a voice's name, a model's .onnx file, or a folder of recordings (1.wav, 2.wav, ...)"
    add("--voice", nargs="?", const=VOICE, metavar="VOICE", help=voices)
    add_settings(parser, [name for name in FIELDS if name != "agent"])


def _add_view(parser: Parser) -> None:
    add = parser.add_argument
    add("--size", type=size, metavar="WxH", help="in pixels, such as 1280x720")
    add("--theme", choices=("dark", "light"), default="dark", help="the colours")
    add("--hall", action="store_true", help="the hall view: large, for a projector")
    add("--speed", metavar="SPEED", help="a multiple of real time, such as 0.25 or 16, or max")
    add("--paused", action="store_true", help="start paused")
    add("--keys", default="", metavar='"K K"', help='keys to press, one a frame, such as "n n tab 2"')


def _window() -> Parser:
    listing = "\n".join(f"  {name:<10}{summary}" for name, summary in SUMMARIES.items())
    about = "Shows temporal-difference learning as it happens. With no command, opens the window."
    parser = Parser("tdlab", "[COMMAND] [flags]", f"{about}\n\ncommands (each has its own --help):\n{listing}")
    parser.add_argument("--version", action="version", version=f"tdlab {VERSION}")
    _add_scene(parser)
    parser.add_argument("--save", type=output, metavar="FILE", help="save the focused run on closing")
    _add_window(parser)
    return parser


def _watch() -> Parser:
    parser = _command("watch", "SCRIPT.py", "The script sets its own world, agent and settings.")
    parser.add_argument("script", type=Path, metavar="SCRIPT.py", help="a training script or notebook, unchanged")
    parser.add_argument("--table", metavar="NAME", help=TABLE)
    _add_window(parser)
    # The flags that set up a scene are not accepted, but each is refused with the reason.
    _add_scene(refused := _command("watch", ""))
    parser.set_defaults(worlds=[], agents=[], load=None, lesson=None, voice=None, save=None)
    parser.refusals = dict.fromkeys([*refused.flags(), "--legend"], SCRIPTS_OWN) | {"--save": SCRIPT_NOT_SAVED}
    return parser


def _add_window(parser: Parser) -> None:
    _add_view(parser)
    add = parser.add_argument
    add("--headless", action="store_true", help="use no display, and a simulated 60 Hz clock")
    add("--frames", type=whole(0, MAX_COUNT), metavar="N", help="close after this many frames")
    add("--screenshot", type=output, metavar="FILE.png", help="save the last frame")
    add("--json", action="store_true", help=JSON)


def _record() -> Parser:
    parser = _command("record", "FILE")
    parser.add_argument("file", type=output, metavar="FILE", help="a video (.mp4, .gif, .webm) or a handout (.pdf)")
    parser.add_argument("--seconds", type=duration, metavar="S", help="the video's length")
    parser.add_argument("--fps", type=whole(1, 240), metavar="N", help="frames a second")
    _add_scene(parser)
    _add_view(parser)
    return parser


def _add_length(parser: Parser) -> None:
    parser.add_argument("--steps", type=whole(0, MAX_COUNT), metavar="N", help="stop after this many steps")
    parser.add_argument("--episodes", type=whole(0, MAX_COUNT), metavar="N", help="stop after this many episodes")


def _train() -> Parser:
    parser = _command("train", "--world W (--steps N | --episodes N)")
    add = parser.add_argument
    add("--world", metavar="W", help=WORLD)
    _add_length(parser)
    add("--csv", type=output, metavar="FILE", help="write a row for each finished episode")
    add("--trace", type=output, metavar="FILE", help="write a row for each update")
    add("--plot", type=output, metavar="FILE", help=f"draw what was learned: {PICTURE}")
    add("--save", type=output, metavar="FILE", help="save the run")
    add("--load", type=Path, metavar="FILE", help="carry on from a saved run, or from a .npy table of values")
    add("--policy-from", type=Path, metavar="FILE", help="predict the value of a saved agent's greedy policy")
    add("--json", action="store_true", help=JSON)
    add_settings(parser)
    return parser


def _evaluate() -> Parser:
    parser = _command("evaluate", "FILE")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a saved run, or a .npy table of values for --world")
    add("--world", metavar="W", help="another world with the same states and actions")
    add("--episodes", type=whole(1, MAX_COUNT), default=100, metavar="N", help="how many to run (100)")
    add("--json", action="store_true", help=JSON)
    add_settings(parser, (*MAZE_RULES, "step_limit", "seed"))
    return parser


def _solve() -> Parser:
    parser = _command("solve", "--world W")
    parser.add_argument("--world", default="classic", metavar="W", help=WORLD)
    parser.add_argument("--sweeps", type=whole(0, MAX_SWEEPS), metavar="K", help="the values after K sweeps from 0")
    parser.add_argument("--plot", type=output, metavar="FILE", help=f"draw the values and the policy: {PICTURE}")
    parser.add_argument("--json", action="store_true", help=JSON)
    add_settings(parser)
    return parser


def _sweep() -> Parser:
    epilog = (
        "Any setting takes a list or a range: --alpha 0.05,0.1:1:0.1.\n"
        "Every combination runs on every seed, and the seeds count up from --seed.\n"
        "A run lasts 500 episodes unless you give --episodes or --steps."
    )
    parser = _command("sweep", "--world W --seeds N", epilog)
    add = parser.add_argument
    add("--world", default="classic", metavar="W", help=WORLD)
    add("--seeds", type=whole(1, MAX_COUNT), default=10, metavar="N", help="runs of each combination (10)")
    _add_length(parser)
    add("--csv", type=output, metavar="FILE", help="write a row for each run")
    add("--curves", type=output, metavar="FILE", help="write the mean learning curves as CSV")
    add("--plot", type=output, metavar="FILE", help=f"draw the learning curves: {PICTURE}")
    add("--x", metavar="SETTING", help="plot the mean over whole runs against this setting instead")
    add("--metric", choices=("return", "steps", "rms"), help="rank and plot by return, steps or RMS error")
    add("--jobs", type=whole(1, 1024), metavar="N", help="how many cores to use (all)")
    add("--json", action="store_true", help=JSON)
    add_settings(parser, lists=True)
    return parser


def _figure() -> Parser:
    parser = _command("figure", "(NAME OUT | --list)")
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="its number in the book, such as 7.2 or example-6.5")
    written = f"the picture to write: {PICTURE}; or a .py file, for its script"
    add("out", nargs="?", type=output, metavar="OUT", help=written)
    add("--runs", type=whole(1, MAX_COUNT), metavar="N", help="how many runs to average (each figure has its own)")
    add("--csv", type=output, metavar="FILE", help="write the numbers that are drawn")
    add("--list", action="store_true", help="list the figures")
    return parser


def _check() -> Parser:
    parser = _command("check", "PATH...", "The files are run with your permissions: this is not a sandbox.")
    add = parser.add_argument
    add("paths", type=Path, nargs="+", metavar="PATH", help="a script, a notebook, an agent's file, or a folder")
    add("--rule", choices=CHECKED_RULES, metavar="NAME", help=f"the rule asked for: {', '.join(CHECKED_RULES)} (any)")
    add("--table", metavar="NAME", help=TABLE)
    add("--csv", type=output, metavar="FILE", help="write a row for each submission")
    add("--jobs", type=whole(1, 1024), metavar="N", help="how many to check at once (one for each core)")
    add("--seconds", type=duration, default=60.0, metavar="S", help="the time that each may take (60)")
    add("--json", action="store_true", help=JSON)
    return parser


PARSERS: dict[str, Callable[[], Parser]] = {
    "window": _window,
    "train": _train,
    "evaluate": _evaluate,
    "solve": _solve,
    "sweep": _sweep,
    "figure": _figure,
    "record": _record,
    "watch": _watch,
    "check": _check,
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The flags, with `command` naming the module to run and `choices` holding the checked settings.

    For the window and `record`, `choices` is a list with one entry for each panel, if any were given. For
    `sweep`, `grid` holds each setting's values as typed. For `train`, `agent_file` is the user's own agent. `check`,
    `watch` and `figure` have no settings.
    """
    command = "window"
    if argv and not argv[0].startswith("-"):
        command, *argv = argv
        if command not in SUMMARIES:
            hint = suggestion(command, SUMMARIES) or f"; the commands are {', '.join(SUMMARIES)}"
            raise InputError(f"unknown command {command[:40]!r}{hint}")
    parser = PARSERS[command]()
    parser.set_defaults(command=command)
    if command in ("check", "watch", "figure"):
        return parser.read(argv)
    parser.add_argument("--legend", metavar="TEXT", help='what a maze file\'s symbols mean, such as "1 wall, 0 open"')
    args = parser.read(argv)
    if args.legend and command in ("train", "evaluate") and not args.world:
        raise InputError("--legend needs a maze file: give one to --world")
    given = take_settings(args)
    if command in ("window", "record"):
        args.choices = _panel_choices(args, given)
    elif command == "sweep":
        args.grid = {name: listed_values(name, values) for name, values in given.items()}
    else:
        last = {name: values[-1] for name, values in given.items()}
        for name in [name for name, values in given.items() if len(set(values)) > 1]:
            note(f"{flag_name(name)} is given more than once; only the last has an effect.")
        args.agent_file = Path(last["agent"]) if is_agent_file(last.get("agent")) else None
        args.choices = check_choices(last | ({"agent": CUSTOM} if args.agent_file else {}))
    return args


def _panel_choices(args: argparse.Namespace, given: dict[str, list[str]]) -> list[dict[str, Any]]:
    """A setting given once is for both panels, and one given twice is for each in turn."""
    if len(args.worlds) > MAX_PANELS:
        raise InputError(f"--world can be given at most {MAX_PANELS} times")
    panels = len(args.worlds) + bool(args.load) or MAX_PANELS
    for name, values in (given | {"agent": args.agents}).items():
        if len(values) > panels:
            raise InputError(f"{flag_name(name)} can be given once for each --world")
    # Beside a loaded run, which has settings of its own, those given once are for the new panel alone.
    skipped = 1 if args.load and args.worlds else 0

    def choices_for(panel: int) -> dict[str, Any]:
        own = {name: values for name, values in given.items() if len(values) > 1 or panel >= skipped}
        return check_choices({name: values[panel % len(values)] for name, values in own.items()})

    return [choices_for(panel) for panel in range(panels)] if given else []
