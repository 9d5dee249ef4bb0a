"""Four well-known tables of transitions that are not bundled, written as a user would write them."""

from collections.abc import Iterable

from sim.worlds.catalog import parse_world
from sim.worlds.world import World

Row = tuple[object, object, object, float, float]  # A state, an action, the next state, its chance and the reward.


def _table(name: str, gamma: float, start: object, rows: Iterable[Row]) -> World:
    lines = [f"gamma = {gamma}", f"start = {start}", "state, action, next, chance, reward"]
    return parse_world("\n".join(lines + [", ".join(map(str, row)) for row in rows]), name)


def river_swim() -> World:
    """Drifting left pays a little at once. The prize is at the far right, against the current."""
    rows: list[Row] = [(place, "left", max(place - 1, 1), 1, 0.005 * (place == 1)) for place in range(1, 7)]
    rows += [(1, "right", 1, 0.7, 0), (1, "right", 2, 0.3, 0), (6, "right", 6, 0.3, 10), (6, "right", 5, 0.7, 0)]
    for place in range(2, 6):
        rows += [(place, "right", place + move, chance, 0) for move, chance in ((-1, 0.1), (0, 0.6), (1, 0.3))]
    return _table("riverswim", 0.95, 1, rows)


def recycling_robot() -> World:
    """Sutton and Barto's Example 3.3, with numbers for its letters."""
    rows: list[Row] = [("high", "search", "high", 0.7, 2), ("high", "search", "low", 0.3, 2)]
    rows += [("low", "search", "low", 0.6, 2), ("low", "search", "high", 0.4, -3)]
    rows += [("high", "wait", "high", 1, 1), ("low", "wait", "low", 1, 1), ("low", "recharge", "high", 1, 0)]
    return _table("robot", 0.9, "high", rows)


def gambler(goal: int = 100) -> World:
    """Their Example 4.3: a stake is won with chance 0.4, and reaching the goal pays 1."""
    rows: list[Row] = []
    for capital in range(1, goal):
        for stake in range(1, min(capital, goal - capital) + 1):
            rows += [(capital, stake, capital + stake, 0.4, int(capital + stake == goal))]
            rows += [(capital, stake, capital - stake, 0.6, 0)]
    return _table("gambler", 1, goal // 2, rows)


def walk_on() -> World:
    """Quitting pays 1 at any time, and walking on ten times pays 100."""
    rows: list[Row] = []
    for place in range(10):
        rows += [(place, "quit", "end", 1, 1), (place, "on", place + 1 if place < 9 else "end", 1, 100 * (place == 9))]
    return _table("walk-on", 1, 0, rows)


TABLES = {"riverswim": river_swim, "robot": recycling_robot, "gambler": gambler, "walk-on": walk_on}
