"""One cell in full, and what stands beside it."""

from collections import defaultdict

from sim.app.panel import Panel
from sim.app.sources.source import cell_name
from sim.app.viewing.looking import Looking
from sim.app.viewing.maze_marks import queue_front
from sim.app.viewing.models import model_view
from sim.numerals import precise
from sim.views.cells import CellValues
from sim.views.details import Bar, CellTable, Details, Guide, Outcomes, Queue, StartValue
from sim.views.ink import Label
from sim.views.marks import Spot
from sim.worlds.maze.maze import Cell, Maze

# These agents' states share weights, so they have more inside than a map shows.
SHARING_AGENTS = "binned", "linear", "neural"


def of_cell(looking: Looking) -> Details:
    """The cell under the pointer, or else the pinned one, or else the one last updated, and where its action leads."""
    spot, maze = looking.pointed or looking.source.subject(), looking.panel.run.layout
    if isinstance(maze, Maze) and looking.panel.settings.exit_step and maze.cells[spot.place] == Cell.EXIT:
        spot = spot._replace(action=maze.exit_action)  # Whichever side of an exit is pointed at, it has one action.
    return Details(_cell_table(looking, spot), _outcomes(looking.panel, spot))


def beside_maze(looking: Looking, cells: CellValues) -> Details:
    if not (looking.detailed or looking.pointed):
        return Details(None, _guide(looking.panel, cells), cells.key)
    details, chosen = of_cell(looking)._replace(key=cells.key), looking.pointed or looking.panel.pinned
    if cells.signed and not looking.pointed:
        return details._replace(more=_start_value(looking.panel, cells))
    if chosen or not looking.source.playback():
        return details
    if queue := _queue(looking):
        return details._replace(more=queue)
    return details._replace(more=model_view(looking)) if looking.panel.settings.agent in SHARING_AGENTS else details


def _guide(panel: Panel, cells: CellValues) -> Guide:
    by_action = panel.run.algorithm.by_action and "v" not in panel.shown
    letter = "Q" if by_action else "V"
    value = f"{letter} is what the agent expects to earn from {'each move' if by_action else 'the cell'}."
    sentences = [Label(f"{value} Blue is high, and orange is low.")] * cells.numbers
    sentences += [Label("δ is its surprise after its last move from there.", "better")] * (cells.td_error is not None)
    return Guide(letter, by_action, (*sentences, Label("Point at a cell, or pause, to see more.", "soft")))


def beside_picture(looking: Looking) -> Details | None:
    panel = looking.panel
    if not (looking.detailed or looking.pointed):
        return None
    is_plain_table = panel.settings.agent == "tabular" and panel.world.shape is not None
    if looking.pointed or panel.pinned or is_plain_table or not looking.source.playback():
        return of_cell(looking)
    return Details(None, model_view(looking))


def in_hall(looking: Looking) -> Details:
    details, cells = of_cell(looking._replace(pointed=None)), looking.source.values()
    if cells.signed:
        return details._replace(more=_start_value(looking.panel, cells))
    return details if looking.panel.pinned else details._replace(more=_queue(looking) or details.more)


def _cell_table(looking: Looking, spot: Spot) -> CellTable:
    panel, table, value_map = looking.panel, looking.panel.run.table, looking.panel.live_run.value_map
    at = int(value_map.grid[spot.place])
    state, title = int(value_map.ids[at]), cell_name(panel, at)
    if table is not None and not table.live[state]:
        return CellTable(title, panel.run.layout.why_no_value(state))
    return looking.source.numbers(spot, title)


def _outcomes(panel: Panel, spot: Spot) -> Outcomes | None:
    world, table, value_map = panel.run.layout, panel.run.table, panel.live_run.value_map
    state = value_map.states[value_map.grid[spot.place]]
    if table is None:
        outcomes = [(1.0, *outcome)] if (outcome := world.follow(state, spot.action)) else []
    else:
        fields = ["chance", "reward", "next_state", "terminated"]
        outcomes = table.outcomes[state, spot.action][fields].tolist() if table.live[state] else []
    chances: dict[str, float] = defaultdict(float)
    for chance, reward, next_state, terminated in outcomes:
        chances[world.outcome_name(panel.settings, state, reward, next_state, terminated)] += chance
    bars = tuple(
        Bar(name, chance, f"{chance:.0%}" if chance >= 0.01 else precise(chance))
        for name, chance in sorted(chances.items(), key=lambda each: -each[1])
        if name and chance
    )
    return Outcomes(f"Where {world.actions_in(panel.settings, state)[spot.action]} leads", bars) if bars else None


def _start_value(panel: Panel, cells: CellValues) -> StartValue:
    exact, greedy, algorithm = panel.live_run.exact, panel.results.greedy_value, panel.run.algorithm
    assert exact is not None and cells.wrong is not None
    best, wrong = Label(precise(exact.start_value)), int(cells.wrong.sum())
    lines = [("greedy policy", Label("…" if greedy is None else precise(greedy))), ("best policy", best)]
    lines = [("this policy", best)] if algorithm.predicts else lines
    return StartValue(
        (*lines, *[("wrong arrows", Label(f"{wrong:,}", "bad" if wrong else "good"))] * algorithm.by_action)
    )


def _queue(looking: Looking) -> Queue | None:
    panel, playback = looking.panel, looking.source.playback()
    if playback is None or panel.live_run.greedy or not panel.run.queue(1):
        return None
    front, bars = queue_front(panel, playback), []
    for cell, action, priority in front:
        (row, column), names = panel.live_run.value_map.place(cell), panel.run.layout.actions_in(panel.settings, cell)
        place = panel.world.state_names[cell] if panel.world.state_names else f"{row + 1}, {column + 1}"
        bars.append(Bar(f"{place} {names[action]}", priority / front[0].priority, precise(priority)))
    return Queue((*bars,))
