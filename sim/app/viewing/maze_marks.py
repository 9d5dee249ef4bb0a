"""The latest step in a maze: where the agent is, and which values it has just updated."""

import math

import numpy as np

from agents.values.backups import PLANNED, POLICY, REPLAYED
from sim.app.panel import Panel
from sim.app.sources.playback import Playback
from sim.app.step_animation import is_notable
from sim.app.viewing import step_marks
from sim.app.viewing.looking import Looking
from sim.app.viewing.return_path import return_path
from sim.app.viewing.step_marks import by_td_error, phase_ink, spot_of
from sim.numerals import brief
from sim.run.last_step import Backup, LastStep
from sim.run.readings import Queued
from sim.views.ink import Label, sign_ink
from sim.views.marks import Position, eased
from sim.views.maze import Bonuses, LookaheadMarks, MazeAgent, MazeCells, MazeMarks, MazePlan, Planning, Push, Slip, Tag
from sim.worlds.maze.maze import Maze

BUMP = 0.22  # How far, in cells, the agent gets towards a wall.
RANKED = 6  # How much of a queue is shown.
MOST_WITH_BONUSES = 1000  # In a maze of more cells, the bars would be too small to see.
HALL_PLANNED = 10  # The hall's marks are large, and more of them would hide the values.


def maze_marks(looking: Looking, playback: Playback, maze: Maze, cells: MazeCells) -> MazeMarks:
    panel, last, learning = looking.panel, looking.panel.live_run.last, looking.panel.live_run.greedy is None
    backups = last.backups if last and learning else ()
    marks = MazeMarks(
        agent=_agent(looking, maze, cells),
        changes=() if playback.pending else step_marks.changes(looking),
        traces=step_marks.traces(panel),
        replayed=tuple(by_td_error(panel, each) for each in backups if each.source == REPLAYED),
        bonuses=_bonuses(panel) if learning else None,
        lookahead=_lookahead(panel, maze) if panel.run.algorithm.looks_ahead and looking.lingering else None,
    )
    if not looking.steps_are_seen:
        return marks
    if learning:
        marks = marks._replace(
            path=last and return_path(looking, playback, last),
            planning=_planning(looking, playback),
            pushes=_pushes(panel, playback, cells),
        )
    if last and last.move != last.action and panel.motion.reached("move"):
        marks = marks._replace(slip=Slip(panel.live_run.value_map.place(last.state), last.action, last.move))
    return _with_update(marks, looking, last, last.backup) if last and last.backup else marks


def _with_update(marks: MazeMarks, looking: Looking, last: LastStep, backup: Backup) -> MazeMarks:
    panel, phase, place = looking.panel, looking.panel.motion.phase, looking.panel.live_run.value_map.place
    if not looking.in_hall:  # The hall highlights the values themselves.
        mark = by_td_error(panel, backup)
        mark = mark if panel.motion.reached("error") else mark._replace(ink=phase_ink("before"))
        successor = place(last.next_state) if phase in ("target", "error") and last.looked_to is not None else None
        marks = marks._replace(updated=None if panel.live_run.greedy else mark, successor=successor)
    # In the hall, a callout would draw every eye to a step in which nothing happens.
    if phase is None or phase == "move" or (looking.in_hall and backup.td_error == 0):
        return marks
    text, state = {
        "before": (f"before {brief(backup.before)}", backup.state),
        "target": (f"target {brief(backup.target)}", backup.state if last.looked_to is None else last.next_state),
        "error": (f"δ {brief(backup.td_error, signed=True)}", backup.state),
        "after": (f"{brief(backup.before)} → {brief(backup.after)}", backup.state),
    }[phase]
    callout = Tag(place(state), text, sign_ink(backup.td_error) if phase == "error" else phase_ink(phase))
    return marks._replace(
        callout=callout, callout_on_exit=phase == "target" and last.terminated and state == last.next_state
    )


def _agent(looking: Looking, maze: Maze, cells: MazeCells) -> MazeAgent:
    panel, live_run, travel = looking.panel, looking.panel.live_run, looking.panel.motion.travel
    last, place = live_run.last, live_run.value_map.place(live_run.present)
    under_number = cells.one_value or cells.route is not None or not panel.run.algorithm.learns_policy
    if last is None:
        return MazeAgent(place, (0, 0), under_number, None)
    if maze.waits_in_exit(panel.settings, last.state):  # The exit step goes in no direction.
        return MazeAgent(place, (0, 0), under_number, 1.0 if looking.in_hall and not maze.live[place] else None)
    at = _on_the_way(panel, maze, cells.plan, last, travel) if travel < 1 else place
    on_exit = looking.in_hall and not maze.live[place] and live_run.present == last.next_state
    return MazeAgent(at, cells.plan.directions[last.action], under_number, travel if on_exit else None)


def _on_the_way(panel: Panel, maze: Maze, plan: MazePlan, last: LastStep, travel: float) -> Position:
    """Where the agent is in mid-move.

    A slip, or a move in the wind, sets off the way it meant to go and curves round to the way it really goes.
    """
    source, target = map(panel.live_run.value_map.place, (last.state, last.next_state))
    share, swing = eased(travel), math.sin(math.pi * travel)
    if jump := next((each for each in plan.jumps if each.source == source), None):
        return jump.along(share)
    (real_x, real_y), (meant_x, meant_y) = plan.directions[last.move], plan.directions[last.action]
    wind = maze.wind[source[1]] if maze.wind else 0
    down: float = target[0] - source[0]
    right: float = target[1] - source[1]
    if maze.fell(last.reward, last.terminated, panel.settings.living_reward):  # Only then does it appear at the start.
        down, right = min(max(real_y - wind, -source[0]), len(maze.cells) - 1 - source[0]), real_x
    real = 0 if down * real_y + right * real_x > 0 else BUMP * swing
    meant = BUMP * swing if last.move != last.action else 0
    rise = share * share if wind and real_x else share
    return (
        source[0] + down * rise + real_y * real + meant_y * meant,
        source[1] + right * share + real_x * real + meant_x * meant,
    )


def _lookahead(panel: Panel, maze: Maze) -> LookaheadMarks | None:
    live_run, state = panel.live_run, panel.live_run.present
    if live_run.bellman is None or not maze.live.flat[state] or panel.motion.progress < 1:
        return None
    worth = live_run.bellman.preferences[state].tolist()
    tried, share = divmod(panel.motion.pondering * len(worth), 1)
    labels = tuple(Label(brief(each), "good" if each == max(worth) else "soft") for each in worth[: int(tried)])
    return LookaheadMarks(live_run.value_map.place(state), labels, 0.8 * math.sin(math.pi * share))


def _bonuses(panel: Panel) -> Bonuses | None:
    value_map = panel.live_run.value_map
    if math.prod(value_map.shape) > MOST_WITH_BONUSES or (bonuses := panel.run.bonuses()) is None:
        return None
    largest = float(bonuses.max())
    return Bonuses(value_map.on_map(bonuses) / (largest or 1), f"bonus κ√τ: the longest bar is {largest:.2g}")


def queue_front(panel: Panel, playback: Playback) -> list[Queued]:
    """The front of the queue. It is as the step left it, so it is held back until a slow step has played."""
    slow = panel.motion.phase or panel.motion.extra
    return [] if slow and playback.pending else panel.run.queue(RANKED)


def _planning(looking: Looking, playback: Playback) -> Planning:
    panel, newest = looking.panel, playback.newest
    planned = [each for each in playback.shown if each.source == PLANNED][-HALL_PLANNED * looking.in_hall :]
    changed = {(each.cell, each.column): each for each in planned if is_notable(each)}
    unchanged = {(each.cell, each.column) for each in planned} - changed.keys()
    is_planned = newest is not None and newest.source == PLANNED
    return Planning(
        unchanged=tuple(spot_of(panel, *pair) for pair in unchanged),
        changed=tuple(by_td_error(panel, backup) for backup in changed.values()),
        newest=by_td_error(panel, newest)._replace(strength=playback.share) if newest and is_planned else None,
        queued=tuple(spot_of(panel, each.cell, each.column) for each in queue_front(panel, playback)),
    )


def _pushes(panel: Panel, playback: Playback, cells: MazeCells) -> tuple[Push, ...]:
    """The latest push so far on each of a policy's arrows."""
    if cells.values.chances is None or not cells.values.arrows:
        return ()
    latest = [each for each in playback.shown if each.source == POLICY and cells.plan.live.flat[each.cell]]
    latest = latest[-step_marks.MOST_MARKS :]
    pushes = []
    for spot, push in {spot_of(panel, each.cell, each.column): each for each in latest}.items():
        chance, is_last = float(cells.values.chances[spot]), push is playback.shown[-1]
        if playback.newest and is_last:
            chance = push.before + (chance - push.before) * playback.share
        pushes.append(Push(spot, chance, sign_ink(push.td_error), int(np.sign(push.td_error)) * is_last))
    return tuple(pushes)
