""" "Converged" is a claim about the answer, so each claim is checked against a slow, obvious solver."""

import numpy as np
import pytest
from command_line import report, tdlab
from uncompiled import uncharted
from user import User

from sim import api
from sim.analysis.convergence import judge
from sim.analysis.evidence import gather
from sim.run.exact_values import find_exact

MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))


def random_maze(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([".", "#", "X"], rng.integers(3, 9, 2), p=[0.8, 0.13, 0.07])
    cells[0, 0], cells[-1, -1] = "S", "G"
    return cells, float(rng.choice([0.9, 0.97])), float(rng.choice([0, 0.2]))


def start_value(cells, gamma, slip, choose):
    """Iterates V(s) ← choose(Q(s, ·)), with the transitions written out cell by cell."""
    rows, columns = cells.shape
    goes, pays = np.zeros((cells.size, 4, cells.size)), np.zeros((cells.size, 4))
    for row, column in np.argwhere(np.isin(cells, [".", "S"])):
        for action in range(4):
            for turn, chance in ((0, 1 - slip), (1, slip / 2), (3, slip / 2)):
                down, right = np.add((row, column), MOVES[(action + turn) % 4])
                if not (0 <= down < rows and 0 <= right < columns) or cells[down, right] == "#":
                    down, right = row, column
                goes[row * columns + column, action, down * columns + right] += chance
                pays[row * columns + column, action] += chance * {"G": 1, "X": -1}.get(cells[down, right], 0)
    values = np.zeros(cells.size)
    for _ in range(200 if gamma <= 0.9 else 500):
        values = choose(pays + gamma * (goes @ values))
    return values[0]


def following(q):
    best = q == q.max(axis=1, keepdims=True)
    chances = best / best.sum(axis=1, keepdims=True)
    return lambda exact: np.einsum("sa,sa->s", exact, chances)


def write(path, cells, gamma, slip):
    path.write_text(f"gamma = {gamma}\nslip = {slip}\n" + "\n".join(map(" ".join, cells)))
    return str(path)


@uncharted()
def test_converged_is_never_wrong_in_random_mazes(tmp_path):
    claims = 0
    for seed in range(30):
        maze = random_maze(seed)
        learner, best = api.make(write(tmp_path / "maze.txt", *maze)), start_value(*maze, lambda q: q.max(axis=1))
        run, checked = learner.run, set()
        truth = find_exact(run.table, maze[1], False, None)
        for steps in np.geomspace(200, 500_000, 20).astype(int):
            q = learner.train(steps=steps - run.steps).q
            verdict, policy = judge(gather(run, q, None), truth), (q == q.max(axis=1, keepdims=True)).tobytes()
            claims += bool(verdict and verdict.converged)
            if verdict and verdict.converged and policy not in checked:
                checked.add(policy)
                assert start_value(*maze, following(q)) >= best - 0.02 * abs(best) - 1e-6, (seed, steps)
    assert claims > 60


STEPS_TO_CONVERGE = {
    **dict.fromkeys(("classic", "bridge", "cliff", "rooms"), "3e6"),
    **dict.fromkeys(("walk", "frozenlake", "labyrinth"), "1e7"),
    "frozenlake8": "3e7",
}


@pytest.mark.parametrize(("world", "steps"), STEPS_TO_CONVERGE.items())
def test_each_bundled_maze_converges(world, steps):
    assert report(f"train --world {world} --steps {steps}")["converged"]


def test_small_errors_over_a_poor_policy_are_not_called_converged(tmp_path):
    cells = np.full((20, 20), ".")
    cells[0, 0], cells[-1, -1] = "S", "G"
    field = write(tmp_path / "field.txt", cells, 0.9, 0.2)
    trained = report(f"train --world {field} --steps 410000")
    assert not trained["converged"]
    assert trained["greedy_value"] == pytest.approx(start_value(cells, 0.9, 0.2, following(np.array(trained["q"]))))
    assert trained["greedy_value"] < 0.5 * trained["optimal_value"]
    assert "converged" not in User(field).learn(410_000).reads()
    assert "converged" not in User("labyrinth", gamma=0.9).learn(260_000).reads()


def test_sarsa_converges_on_the_detour_that_its_exploring_calls_for():
    trained = report("train --world cliff --rule expected-sarsa --epsilon 0.1 --steps 5e6")
    assert (trained["converged"], trained["greedy_value"], trained["optimal_value"]) == (True, -15, -13)


def test_a_model_that_stops_short_has_settled_and_says_how_far():
    user = User("classic", agents=["binned"])
    for _ in range(10):
        user.learn(1_000_000)
    cells = np.array([list("S..."), list(".#.X"), list("...G")])  # The classic maze, upside down.
    upside_down = user.run.q.reshape(3, 4, 4)[::-1, :, [0, 3, 2, 1]].reshape(12, 4)
    short = 1 - start_value(cells, 0.9, 0.2, following(upside_down)) / 0.545204
    assert short > 0.02
    assert f"settled {short:.0%} short" in user.reads()
    assert f"Settled {short:.0%} short" in tdlab("train --world classic --agent binned --steps 1e7").out


def test_an_edit_withdraws_the_claim():
    user = User("classic").learn(3_000_000)
    assert "converged" in user.reads()
    assert "converged" not in user.slide("slip", 0.9).reads()


def test_a_prediction_converges_only_on_the_true_values():
    assert not report("train --world walk --agent binned --steps 1e6")["converged"]
    assert not report("train --world walk --alpha 0 --steps 1e5")["converged"]  # Its start is right from the first.
