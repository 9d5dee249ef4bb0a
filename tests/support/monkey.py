"""A seeded stream of keys, clicks, drags, resizes and dropped files.

The suite plays a short one. For a long one: python tests/support/monkey.py EVENTS [SEED]
"""

import contextlib
import faulthandler
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[2]))

from user import EXAMPLE_AGENT, User, pygame

from agents.catalog import AGENTS, RULES
from sim.app.keys import BINDINGS, ENTER
from sim.errors import InputError
from sim.ui.drawing import fonts
from sim.worlds.catalog import WORLDS

FILES = {
    "tiny.txt": "SG",
    "sealed.txt": "gamma = 1\nliving reward = -1\nS#G\n.#.",
    "pocket.txt": "gamma = 1\nliving reward = -1\nS.G\n###\n...",
    "huge rewards.csv": "S,1000000\n-1000000,C",
    "tall é.txt": "title = " + "long 𝔘 " * 20 + "\nS\n" + ".\n" * 40 + "G",
    "wide.txt": "\n".join(["S" + "." * 59, *["." * 60] * 38, "." * 59 + "G"]),
    "no exit.txt": "S.\n..",
    "symbols.txt": "%%%%%\n%P .%\n%%%%%",
    "ragged.txt": "S..\n.",
    "damaged.tdlab": "PK",
    "lesson.toml": "title = [",
}
STREAM, STUCK_SECONDS = 1000, 600
SIZES = [(800, 450), (1024, 600), (1280, 720), (901, 1100), (1700, 620)]


def play(user, events, seed, allowed=lambda command: True, seen=None):
    """Returns the longest that one event took, in seconds. Any exception, or NaN on screen, escapes.

    `seen` counts the events that ended with each algorithm, world, agent and view on screen.
    """
    rng, longest, render = random.Random(seed), 0.0, fonts.render
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    keys = [ENTER, "escape", "escape", ".", "0", "backspace"]
    keys += [key for key, binding in BINDINGS.items() if allowed(binding.command)]

    def checked(text, *arguments):
        assert not re.search(r"(?<!math\.)\b(nan|inf)\b", text), text  # The inside view shows source code.
        return render(text, *arguments)

    def somewhere():
        spots = [spot for spot in user.session.canvas.hotspots if allowed(spot.command or ("drag",))]
        draggable = [spot for spot in spots if spot.drag]
        area = rng.choice(draggable if draggable and rng.random() < 0.4 else spots).area
        return rng.uniform(area.left, area.right), rng.uniform(area.top, area.bottom)

    fonts.render = checked
    try:
        for _ in range(events):
            began, roll = user.app.jobs.clock(), rng.random()
            if roll < 0.5:
                user.press(rng.choice(keys))
            elif roll < 0.97:
                point = somewhere()
                under = user.session.canvas.under(point)
                if under and allowed(under.command or ("drag",)):
                    kind = rng.choice([pygame.MOUSEBUTTONDOWN] * 3 + [pygame.MOUSEMOTION] * 2 + [pygame.MOUSEBUTTONUP])
                    user.mouse(kind, point)
            elif roll < 0.98:
                user.resize(rng.choice(SIZES), rng.choice((1, 2)))
            else:
                user.drop(rng.choice([*FILES, "missing.txt", "."]))
            longest = max(longest, user.app.jobs.clock() - began)
            if seen is not None:
                seen.update(on_screen(user.app))
    finally:
        fonts.render = render
        user.session.close()
    return longest


def on_screen(app):
    found = {f"view {part}" for part in app.hall.parts} if app.in_hall else {f"dialog {app.dialog}"}
    for panel in app.visible:
        found |= {f"algorithm {panel.settings.algorithm_name}", f"agent {panel.settings.agent}"}
        found |= {f"world {panel.world.name}", *(f"overlay {name}" for name in panel.shown)}
    return found


def first_window(seed):
    """Streams start with each world, rule and agent in turn, wherever those go together."""
    worlds, rules = [*WORLDS, "gym:Taxi-v4", "gym:Blackjack-v1", "gym:Acrobot-v1"], [*RULES]
    agents = [*AGENTS, EXAMPLE_AGENT]
    user = User(worlds[seed % len(worlds)], "cartpole")
    with contextlib.suppress(InputError):
        user = User(worlds[seed % len(worlds)], "cartpole", agents=[agents[seed // 3 % len(agents)], "linear"])
    with contextlib.suppress(InputError):
        user.panel.change({"rule": rules[seed % len(rules)]})
    return user.press("z" * (seed % 2))


if __name__ == "__main__":
    total, first, seen = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0, Counter()
    for seed in range(first, first + -(-total // STREAM)):
        faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            # Thirty seeds take seconds, and on the simulated clock each request waits for them.
            slow = play(first_window(seed), min(total, STREAM), seed, lambda command: "band" not in str(command), seen)
            print(f"seed {seed}: longest event {slow:.2f} s", flush=True)
    print(dict(sorted(seen.items())))
