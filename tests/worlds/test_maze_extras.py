"""Wind, teleports, bumps and timed changes: in files, against the textbook, in runs and in the editor."""

import random
from contextlib import suppress
from unittest import mock

import numpy as np
import pytest
from command_line import report
from manual import examples
from uncompiled import uncompiled

from sim.app import editing
from sim.errors import InputError
from sim.run.run import Run
from sim.run.timeline import Timeline
from sim.saving.archive import load_run, save_run
from sim.worlds.catalog import open_world
from sim.worlds.maze import maze as mazes
from sim.worlds.maze.files.maze_file import format_maze, parse_maze
from sim.worlds.maze.maze import DOWN, LEFT, RIGHT, UP, Cell, Teleport
from sim.worlds.maze_env import MazeEnv

WAYS = {LEFT: (0, -1), DOWN: (1, 0), RIGHT: (0, 1), UP: (-1, 0)}
CHANGING = "slip = 0.2\nchange = step 20: L open, R wall\nchange = step 45: R open\n. . G\nL # R\nR S R"


def gridworld(row, column, down, right):
    if (row, column) in ((0, 1), (0, 3)):
        return ((4, 1), 10) if column == 1 else ((2, 3), 5)
    inside = 0 <= row + down < 5 and 0 <= column + right < 5
    return ((row + down, column + right), 0) if inside else ((row, column), -1)


def corners(row, column, down, right):
    if (row, column) in ((0, 0), (3, 3)):
        return (row, column), 0
    return (min(max(row + down, 0), 3), min(max(column + right, 0), 3)), -1


def windy(row, column, down, right):
    if (row, column) == (3, 7):
        return (row, column), 0
    return (min(max(row + down - int("0001112210"[column]), 0), 6), min(max(column + right, 0), 9)), -1


def swept(step, shape, gamma, combine):
    outcomes = {at: [step(*at, *way) for way in WAYS.values()] for at in np.ndindex(shape)}
    values = dict.fromkeys(outcomes, 0.0)
    for _ in range(400):
        values = {at: combine([reward + gamma * values[to] for to, reward in outcomes[at]]) for at in values}
    return list(values.values())


def mean(numbers):
    return sum(numbers) / len(numbers)


@pytest.mark.parametrize(
    ("flags", "oracle", "top_row"),
    [
        ("gridworld", (gridworld, (5, 5), 0.9, mean), [3.3, 8.8, 4.4, 5.3, 1.5]),
        ("gridworld --rule q-learning", (gridworld, (5, 5), 0.9, max), [22.0, 24.4, 22.0, 19.4, 17.5]),
        ("corners", (corners, (4, 4), 1, mean), [0, -14, -20, -22]),
        ("windy", (windy, (7, 10), 1, max), []),
    ],
)
def test_the_values_are_the_textbooks(flags, oracle, top_row):
    values = report(f"solve --world {flags}")["values"]
    assert values == pytest.approx(swept(*oracle), abs=1e-6)
    assert values[: len(top_row)] == pytest.approx(top_row, abs=0.05)


def test_the_best_way_through_the_wind_takes_15_steps():
    policy, env = report("solve --world windy")["policy"], MazeEnv("windy")
    state, endings = env.reset(seed=0)[0], []
    for _ in range(15):
        state, _, terminated, _, _ = env.step(policy[state])
        endings.append(terminated)
    assert endings == [False] * 14 + [True]


def test_an_episode_can_start_in_any_open_cell():
    env = MazeEnv("corners")
    assert {env.reset(seed=seed)[0] for seed in range(200)} == set(range(1, 15))


def test_the_manuals_example_does_what_it_says():
    maze = parse_maze(examples("docs/mazes.md", "maze")[-1])

    def outcome(step, state, action):
        return maze.at(step).table(maze.resolve({})).outcomes[state, action, 0][["next_state", "reward"]].item()

    assert outcome(0, 0, DOWN) == (12, 10)
    assert (outcome(999, 10, UP), outcome(1000, 10, UP)) == ((10, -1), (5, 0))
    assert (outcome(999, 13, RIGHT), outcome(1000, 13, RIGHT)) == ((4, 1), (14, 0))  # A wall stops the wind.
    assert outcome(0, 2, DOWN) == (2, 0)  # Held back by the wind, which is no bump.


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wind = 1 2", "line 1: wind needs a number for each of the 4 columns"),
        ("wind = strong", "line 1: wind cannot be 'strong'"),
        ("wind = 0 0 0 999", "at most 300"),
        ("teleport = S to b", "line 1: no cell is marked b"),
        ("teleport = S to .", "2 are marked"),
        ("teleport = S to G", "column 4 is not open"),
        ("teleprot = S to G", "did you mean teleport"),
        ("bump reward = 1e9", "a bump pays"),
        ("change = step 0: G wall", "step 1 or later"),
        ("change = step 5: S wall", "line 1: the maze would have no start after step 5"),
    ],
)
def test_a_bad_line_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        parse_maze(f"{line}\nS . . G")


def test_a_title_may_begin_with_one_of_the_words():
    assert parse_maze("Change: a first look\nS . G").title == "Change: a first look"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("change: step 1,000: L open", "line 1: change cannot be"),
        ("change: after 100 L open", "line 1: change cannot be"),
        ("teleport: L -> S", "line 1: teleport cannot be"),
        ("change = step 9: L open\nchange = step 9: L pit", "line 2: .* L two meanings"),
    ],
)
def test_a_mistyped_line_is_not_passed_over(lines, message):
    with pytest.raises(InputError, match=message):
        parse_maze(f"{lines}\nlegend = L wall\nS L G")


def test_whatever_the_editor_makes_is_read_back_the_same():
    rng, maze, edits = random.Random(0), open_world("gridworld"), 0
    for _ in range(400):
        place, other = (tuple(map(rng.randrange, maze.shape)) for _ in range(2))
        edit, *arguments = rng.choice(
            [
                (editing.painted, *place, rng.choice(list(editing.TOOLS)), 0.5),
                (editing.painted, *place, "open"),
                (editing.resized, rng.randint(-1, 1), rng.randint(-1, 1)),
                (editing.with_more_wind, place[1]),
                (editing.with_teleport, Teleport(place, other, rng.choice([0.0, -2.5, 10.0]))),
                (editing.with_change, place, rng.choice([10, 20, 3000])),
            ]
        )
        try:
            maze, edits = edit(maze, *arguments), edits + 1
        except InputError:
            continue
        read = parse_maze(format_maze(maze))
        for name in ("wind", "teleports", "changes", "bump_reward", "starts_anywhere"):
            assert getattr(read, name) == getattr(maze, name)
        assert (read.cells.tolist(), read.rewards.tolist()) == (maze.cells.tolist(), maze.rewards.tolist())
    assert edits > 250


def state_of(run):
    return run.steps, run.episodes, run.state, run.q.tolist(), run.table.live.tolist(), run.steps_since_change


@pytest.mark.parametrize("choices", [{"rule": "dyna-q-plus"}, {"rule": "sarsa", "lambda": 0.8}])
@uncompiled()
def test_a_change_is_the_same_however_the_run_is_cut_saved_or_stepped_back(choices, tmp_path):
    maze = parse_maze(CHANGING)
    single, states = Run(maze, choices), {}
    while single.steps < 60:
        single.step()
        states[single.steps] = state_of(single)
        assert single.table.live[3] == (single.steps >= 20) and single.table.live[single.state]

    by_episode = Run(maze, choices)
    while by_episode.steps < 60:
        by_episode.advance(60 - by_episode.steps, episodes=1)
        assert state_of(by_episode) == states[by_episode.steps]

    timeline = Timeline(Run(maze, choices))
    timeline.advance(47)
    while timeline.run.steps > 18:
        timeline.back()
        assert state_of(timeline.run) == states[timeline.run.steps]
        if timeline.run.steps in (19, 20, 21):
            save_run(timeline.run, tmp_path / "run.tdlab")
            loaded = load_run(tmp_path / "run.tdlab")
            assert state_of(loaded) == states[loaded.steps]
            loaded.advance(60 - loaded.steps)
            assert state_of(loaded) == states[60]


@uncompiled()
def test_the_agent_is_not_told_of_a_change():
    choices = {"rule": "dyna-q", "alpha_decay": True, "epsilon_decay": True, "step_limit": 7}
    runs = [Run(parse_maze(f"change = step {step}: L open\nS . G # L"), choices) for step in (30, 999)]
    for run in runs:
        run.advance(60)
    changed, unchanged = runs
    assert changed.table.live[4] and not unchanged.table.live[4]
    assert (changed.q[:2].tolist(), changed.epsilon) == (unchanged.q[:2].tolist(), unchanged.epsilon)
    assert (changed.steps_since_change, unchanged.steps_since_change) == (30, 60)


@uncompiled()
def test_an_agent_where_a_wall_appears_goes_to_the_start():
    maze = parse_maze("slip = 0\nchange = step 1: R wall\nS R G")
    run, env = Run(maze), MazeEnv(maze)
    assert (run.step(RIGHT).next_state, run.state, run.step(RIGHT).next_state) == (1, 0, 0)
    env.reset(seed=0)
    assert [env.step(RIGHT)[0] for _ in range(2)] == [0, 0]


def test_the_environment_changes_over_episodes_and_a_seed_starts_it_again():
    env = MazeEnv(parse_maze("slip = 0\nchange = step 2: L open\nS L G"))
    for _ in range(2):
        env.reset(seed=0)
        assert env.step(RIGHT)[0] == 0
        env.reset()
        assert [env.step(RIGHT)[0] for _ in range(2)] == [0, 1]


@uncompiled()
def test_a_greedy_run_keeps_to_the_present_layout():
    run = Run(parse_maze(CHANGING))
    run.advance(25)
    greedy = run.greedy()
    for _ in range(2):
        assert greedy.layout.cells[1].tolist() == [Cell.OPEN, Cell.WALL, Cell.WALL]
        greedy.advance(50)


@pytest.mark.parametrize("name", ["windy", "gridworld", "cliff", "frozenlake8"])
def test_a_table_brought_up_to_date_after_each_edit_is_the_table_built_afresh(name):
    def afresh(maze):
        return mazes._outcomes(maze, np.arange(maze.cells.size), 0.2, -1.0, False)

    maze, rng, updated_from = open_world(name), random.Random(0), set()
    first, part_of_first = maze, mazes.transitions(maze, 0.2, -1.0).outcomes["next_state"]
    for _ in range(60):
        place = [rng.randrange(side) for side in maze.shape]
        with suppress(InputError):
            maze = editing.painted(maze, *place, rng.choice(list(editing.TOOLS)), rng.choice([1, 2]))
        with mock.patch.object(mazes, "_near_changes", wraps=mazes._near_changes) as near_changes:
            assert np.array_equal(mazes.transitions(maze, 0.2, -1.0).outcomes, afresh(maze))
        updated_from |= {call.args[0] for call in near_changes.call_args_list}
    assert len(updated_from) > 20
    assert np.array_equal(part_of_first, afresh(first)["next_state"])
