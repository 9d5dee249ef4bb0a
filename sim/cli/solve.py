"""`tdlab solve`: prints a finite world's exact values and policy."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from agents.values.model import Array
from sim.api.solution import Solution
from sim.cli.output import check_plot, deliver, print_json, write_plot
from sim.notes import note
from sim.text import in_columns, printable
from sim.worlds.catalog import is_users_file, open_world
from sim.worlds.maze.files.legend import reading, symbol
from sim.worlds.maze.maze import Cell, Maze


def run(args: argparse.Namespace) -> None:
    check_plot(args.plot)
    world = open_world(args.world, args.legend)
    solution = Solution(world, args.choices, args.sweeps, note)
    if warning := solution.warning:
        note(f"warning: {warning}")
    writers = [lambda: write_plot(args.plot, solution.plot())] if args.plot else []
    deliver(writers, lambda: _print_json(solution) if args.json else _print_text(solution))
    if isinstance(world, Maze) and is_users_file(args.world):
        print(reading(world) if args.json else f"\n{reading(world)}", file=sys.stderr if args.json else sys.stdout)


def _best_actions(solution: Solution) -> list[list[int]]:
    """Each state's best actions. The policy's own comes first, since at γ 1 a move that gets nowhere can tie."""
    if solution.policy is None:
        return [[] for _ in solution.states]
    return [
        sorted(np.flatnonzero(greedy).tolist(), key=lambda action: action != first)
        for greedy, first in zip(solution.greedy, solution.policy.tolist(), strict=True)
    ]


def _print_json(solution: Solution) -> None:
    def only(states: Array, entries: list[Any]) -> list[object]:
        return [entry if wanted else None for wanted, entry in zip(states, entries, strict=True)]

    table = solution.table
    print_json(
        {
            "world": solution.world.name,
            "shape": solution.world.shape,
            "states": solution.states,
            "actions": solution.actions,
            "gamma": solution.settings.gamma,
            "start_value": solution.start_value,
            "values": only(~table.walls, solution.values.tolist()),
            "q": only(~table.walls, solution.q.tolist()),
            "policy": None if solution.policy is None else only(table.live, solution.policy.tolist()),
            "best_actions": None if solution.policy is None else only(table.live, _best_actions(solution)),
        }
    )


def _print_text(solution: Solution) -> None:
    world, settings, table, policy = solution.world, solution.settings, solution.table, solution.policy
    values, states, heading = solution.values, solution.states, solution.heading
    maze_settings = f", slip {settings.slip:g}, living reward {settings.living_reward:g}"
    maze_settings += ", exit step" * settings.exit_step
    print(f"{printable(world.title)}: gamma {settings.gamma:.15g}{maze_settings if isinstance(world, Maze) else ''}")
    print(f"Start value {solution.start_value:.6g}")
    numbers = [f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e6 else f"{value:.1e}" for value in values]
    if all(number.endswith(".0000") for number in numbers):
        numbers = [number.removesuffix(".0000") for number in numbers]
    best = _best_actions(solution)
    joint, names = "" if isinstance(world, Maze) else ", ", partial(world.actions_in, settings)
    actions = [joint.join(map(names(state).__getitem__, row)) for state, row in enumerate(best)]
    if isinstance(world, Maze):
        _print_columns(heading, _grid(world, table.live, numbers))
        if policy is not None:
            _print_columns("Policy", _grid(world, table.live, actions))
    else:
        rows = [[states[state], numbers[state], actions[state]] for state in np.flatnonzero(table.live).tolist()]
        _print_columns(heading, [["state", "value", "" if policy is None else "action"], *rows])
        if world.state_names and not table.live.all():
            print(f"\nTerminal: {', '.join(states[state] for state in np.flatnonzero(~table.live).tolist())}")


def _grid(maze: Maze, live: Array, texts: list[str]) -> Sequence[Sequence[str]]:
    """Each state's text, or its symbol where no agent acts. An exit's reward is bracketed, since it is no value."""
    best = maze.rewards[maze.cells == Cell.EXIT].max(initial=-np.inf)

    def shown(cell: int, reward: float, acts: bool, text: str) -> str:
        if acts:
            return text
        # The best exit may pay −1, as the cliff's does. Its symbol would then be X, which stands for a fire pit.
        written = f"{reward:g}" if cell == Cell.EXIT and reward == best < 0 else symbol(cell, reward)
        return written if len(written) == 1 else f"[{written}]"

    cells = list(map(shown, maze.cells.ravel().tolist(), maze.rewards.ravel().tolist(), live.tolist(), texts))
    return np.reshape(cells, maze.cells.shape).tolist()


def _print_columns(heading: str, rows: Sequence[Sequence[str]]) -> None:
    print("", heading, *in_columns(rows), sep="\n")
