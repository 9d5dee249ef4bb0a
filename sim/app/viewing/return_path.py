"""The steps that a target is made of: those that wait for a backup, and the return as it passes along them."""

import functools
import itertools

from agents.catalog import description
from agents.values.backups import EXPERIENCED, KEPT
from sim.app.sources.playback import Playback
from sim.app.viewing.looking import Looking
from sim.app.viewing.step_marks import by_td_error
from sim.numerals import brief
from sim.run.last_step import LastStep
from sim.views.ink import Ink, sign_ink
from sim.views.marks import Outline, Place, Position, between
from sim.views.maze import ReturnPath, Segment, Tag

MOST_NUMBERED = 16
MOST_LINES = 160

PlacePair = tuple[Place, Place]


def return_path(looking: Looking, playback: Playback, last: LastStep) -> ReturnPath | None:
    panel, live_run, travel = looking.panel, looking.panel.live_run, looking.panel.motion.travel
    waiting = panel.memo.once_for((live_run, live_run.changes, panel.run.steps), _waiting_cells, looking)
    backups = [each for each in last.backups if each.source == EXPERIENCED]
    if not waiting and len(backups) < 2:
        return None

    backwards = not waiting and description(last.algorithm).waits_for_the_end
    cells = [each.cell for each in backups][:: -1 if backwards else 1] + waiting
    if backwards or len(last.backups) == last.backups_made:  # Otherwise the last steps are not on record.
        cells.append(last.next_state)
    moves = list(itertools.pairwise(map(functools.cache(live_run.value_map.place), cells)))
    in_turn, done = moves[::-1] if backwards else moves, sum(each.source == EXPERIENCED for each in playback.shown)
    inks: dict[PlacePair, Ink] = dict.fromkeys(moves[::-1], "good")
    inks.update((move, sign_ink(each.td_error)) for move, each in zip(in_turn, backups[:done], strict=False))
    dots = {start: ink for (start, _), ink in reversed(inks.items())}
    path = ReturnPath(_lines(moves, inks, travel), tuple(itertools.starmap(Outline, dots.items())))

    if waiting and backups:
        counted = [] if len(moves) > MOST_NUMBERED else moves if travel == 1 else moves[:-1]
        last_cell = moves[-1][1] if travel == 1 and not looking.in_hall else None
        return path._replace(counts=_counts(counted), last_cell=last_cell)
    if playback.newest and 0 < done <= len(in_turn):
        earlier, later = in_turn[done - 1]
        carried = Tag(between(later, earlier, min(2 * playback.share, 1)), f"G {brief(playback.newest.target)}", "good")
        return path._replace(updated=by_td_error(panel, playback.newest), carried=carried)
    return path


def _waiting_cells(looking: Looking) -> list[int]:
    return [cell for cell, _ in looking.panel.run.waiting_steps(KEPT)]


def _lines(moves: list[PlacePair], inks: dict[PlacePair, Ink], travel: float) -> tuple[Segment, ...]:
    """A line for each pair of cells that the path joins. A new line grows as the agent moves."""
    lines = {(min(move), max(move)): ink for move, ink in inks.items() if move[0] != move[1]}
    (left, reached), growing = moves[-1], []
    if moves.count((left, reached)) + moves.count((reached, left)) == 1:
        growing.append(Segment(left, between(left, reached, travel), lines.pop((min(moves[-1]), max(moves[-1])))))
    return *growing, *(Segment(*ends, ink) for ends, ink in itertools.islice(lines.items(), MOST_LINES))


def _counts(moves: list[PlacePair]) -> tuple[Tag, ...]:
    """Tags that number the n steps, counting from the cell that is updated."""
    counts: dict[Position, list[str]] = {}
    for count, (start, end) in enumerate(moves, 1):
        counts.setdefault(between(start, end, 0.5), []).append(str(count))
    return tuple(
        Tag(at, ",".join(numbers) if len(numbers) < 4 else f"{numbers[0]}…{numbers[-1]}", "good")
        for at, numbers in counts.items()
    )
