"""Proposes legends for a grid that cannot be read as it stands. They are offered, and never applied unasked."""

from collections import Counter

from sim.worlds.maze.files.legend import Legend, format_legend, look_up
from sim.worlds.maze.files.lines import SPACE, is_number

# What other programs and people usually write, likeliest first.
USUAL_STARTS = ("start", "P", "A", "@", ">", "<", "^", "V", "R", "I", "M", "2", "O", "B", ">>", "<<", "^^", "VV")
USUAL_GOALS = ("goal", "end", "exit", "E", "$", "T", "*", "B", "D", "Z", "3", "9", "2", "F", ".", "X", "GG")
USUAL_MEANINGS = {
    **dict.fromkeys([SPACE, "0", "O", "·", "□", "░", "⬜", "OPEN", "FREE", "EMPTY", "PATH", "NONE"], "open"),
    **dict.fromkeys(["1", "%", "W", "|", "+", "█", "■", "▓", "⬛", "WG", "WALL"], "wall"),
    **dict.fromkeys(["L", "~", "!", "VR", "LAVA", "FIRE", "PIT", "TRAP"], "pit"),
    "HOLE": "hole",
    "CLIFF": "cliff",
}


def likely_legends(rows: list[list[str]], given: Legend) -> list[str]:
    """Each holds the given legend, and explains every other symbol. There is none unless each has a usual meaning."""
    counts = Counter(cell for row in rows for cell in row)
    # Beside a bare 0, digits are codes. Elsewhere they are rewards.
    coded = "0" in counts or not any(look_up(symbol, given) for symbol in counts)
    unknown = [
        symbol
        for symbol in counts
        if not look_up(symbol, given) and (not is_number(symbol) or (coded and symbol[0].isdigit()))
    ]
    ends = _ends(counts, unknown, given)
    best = {symbol: USUAL_MEANINGS.get(symbol.upper(), "") for symbol in unknown} | ends
    if not best or not all(best.values()):
        return []
    has_walls = "wall" in {best.get(symbol) or look_up(symbol, given) for symbol in counts}
    crosses = {x: "wall" for x in "Xx" if counts[x] > 1 and not has_walls and x not in {*given, *best}}
    best = {symbol: best[symbol] for symbol in counts if symbol in best}
    options = [best | crosses, best, _swapped(best, "wall", "open"), _swapped(best, "start", "goal")]
    return list(dict.fromkeys(format_legend({**given, **option}) for option in options))


def _ends(counts: Counter[str], unknown: list[str], given: Legend) -> dict[str, str]:
    """A start and a goal from among the rare symbols, where the grid lacks them."""
    ends: dict[str, str] = {}
    present = {look_up(symbol, given) for symbol in counts}
    for word, usual in (("start", USUAL_STARTS), ("goal", USUAL_GOALS)):
        if word in present:
            continue
        # In another program's maze, a lone built-in symbol may mean something else: Pac-Man's only dot is a goal.
        foreign = bool(ends) or SPACE in counts
        lone = [symbol for symbol, count in counts.items() if foreign and count == 1 and symbol not in given]
        free = [symbol for symbol in dict.fromkeys(lone + unknown) if symbol not in ends]
        choices = [symbol for name in usual for symbol in free if symbol.upper() == name.upper()]
        if rare := [symbol for symbol in choices if counts[symbol] == 1]:
            ends[rare[0]] = word
    return ends


def _swapped(legend: dict[str, str], one: str, other: str) -> dict[str, str]:
    """The other way round, where there is doubt. Nobody draws walls with spaces."""
    if SPACE in legend and one == "wall":
        return legend
    both = {one, other} <= set(legend.values())
    if not both and (one != "wall" or len(legend) > 1):
        return legend
    return {symbol: {one: other, other: one}.get(word, word) for symbol, word in legend.items()}
