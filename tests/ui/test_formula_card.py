"""The formula on screen, worked out again from what its symbols mean."""

import math

import numpy as np
import pytest
from coarse import uncompiled_and_coarse
from every_algorithm import ALGORITHMS
from explained import look
from formula_card import equations, symbols_and_marks
from pytest import approx
from reading import maze_file
from uncompiled import uncompiled
from user import User

from sim.ui.drawing.theme import THEMES

GAMMA, ALPHA, EPSILON = 0.9, 0.4, 0.3
PAPER = {"gamma": GAMMA, "alpha": ALPHA, "epsilon": EPSILON, "initial_q": 0.3, "living_reward": -0.07}


def meanings(tables, path, next_action):
    """What each symbol is worth, from the tables before the step and the moves that the update covers."""
    first, last = path[0], path[-1]
    state, action, ahead = first.state, first.action, last.next_state
    total = sum(GAMMA**k * step.reward for k, step in enumerate(path))
    q, q1, q2 = (tables.get(name, tables[None]) for name in (None, "Q₁", "Q₂"))
    return {
        "R": lambda: [last.reward],
        "G": lambda: [total],
        r"\sum_k γ^{k-1} R_k": lambda: [total],
        "γ": lambda: [GAMMA],
        "γ^n": lambda: [GAMMA ** len(path)],
        "V(S)": lambda: [q[state, 0]],
        "V(S′)": lambda: [q[ahead, 0]],
        "V(S_n)": lambda: [q[ahead, 0]],
        "Q(S, A)": lambda: [q[state, action]],
        "Q_1(S, A)": lambda: [q1[state, action]],
        "Q_2(S, A)": lambda: [q2[state, action]],
        r"\max_a Q(S′, a)": lambda: [q[ahead].max()],
        "Q(S′, A′)": lambda: [q[ahead, next_action]],
        "Q(S_n, A_n)": lambda: [q[ahead, next_action]],
        r"\sum_a π(a|S′) Q(S′, a)": lambda: [(1 - EPSILON) * q[ahead].max() + EPSILON * q[ahead].mean()],
        r"Q_2(S′, \argmax_a Q_1(S′, a))": lambda: q2[ahead][q1[ahead] == q1[ahead].max()],
        r"Q_1(S′, \argmax_a Q_2(S′, a))": lambda: q1[ahead][q2[ahead] == q2[ahead].max()],
    }


def check_sums(error, update):
    """At the digits shown if it says =, and all but if it says ≈."""
    reward, *future, before = (each.number for each in error[2:])
    sums = reward + (math.prod(future) if future else 0) - before
    moved = update[2].number + math.prod(each.number for each in update[3:])
    for (result, sign, *_), worked_out in ((error, sums), (update, moved)):
        units = abs(result.number - worked_out) * 10 ** len(result.text.partition(".")[2])
        assert units < 0.5001 if sign.text == "=" else 0.5 < units < 3


OTHER_STEPS = ["off-policy-td", "batch-td", "batch-monte-carlo", "lambda-return", "residual-gradient"]


@pytest.mark.parametrize("name", OTHER_STEPS)
@uncompiled()
def test_an_update_with_terms_of_its_own_adds_up(tmp_path, name):
    user = User(maze_file(tmp_path, "S . G"), gamma=GAMMA, initial_q=0.3, **ALGORITHMS[name])
    for _ in range(3):
        error, update = equations(user.press("e").wait(1) if "batch" in name or "return" in name else user.press("n"))
        check_sums(error, update)
        assert update[0].number == approx(user.run.last.q_after, abs=0.00051)


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name not in OTHER_STEPS])
@uncompiled()
def test_each_symbol_stands_over_its_own_value(tmp_path, name):
    user = User(maze_file(tmp_path, "S . . G"), **PAPER | ALGORITHMS[name]).learn(60).press("e")
    run, path, ends = user.run, [], set()
    while len(ends) < (1 if "monte" in name or name == "reinforce" else 2):
        tables = {each: run.values(np.arange(4), each).copy() for each in (None, *run.other_estimates)}
        user.panel.live_run.advance(1)
        last = run.last
        path = [*path, last][-run.settings.n_step :]
        covered, path = path, [] if last.ended else path
        if last.backup is None or last.terminated in ends:
            continue
        ends.add(last.terminated)
        user.panel.motion.begin(0.3)
        error, update = equations(user.wait(1))
        user.panel.live_run.advance(1)
        path = [] if run.last.ended else [*path, run.last]
        worth = meanings(tables, covered, run.last.action)
        assert len(error) == (4 if last.terminated else 6)
        for each in (*error[2:], update[2]):
            assert any(each.number == approx(value, abs=0.00051) for value in worth[each.tex]()), each
        assert [(each.tex, each.number) for each in update[3:]] == [("α", ALPHA), ("δ", error[0].number)]
        assert update[0].number == approx(last.q_after, abs=0.00051)
        check_sums(error, update)
        assert error[-1].colour == update[0].colour == user.theme.better
        assert last.terminated or error[-2].colour == user.theme.good


X, Z, W, LENGTH = r"\mathbf{x}", r"\mathbf{z}", r"\mathbf{w}", r"\|\mathbf{x}\|^2"
RAW = {"agent": "linear", "features": "raw", "alpha": 0.05}
TRUE_ONLINE = {"agent": "linear", "rule": "sarsa", "lambda": 0.8, "traces": "true-online"}
DRIFT = r"Q - Q_\text{old}"


def worked_out(columns, vectors):
    """The numbers in a row of the card, multiplied together. A letter stands for its vector."""
    return math.prod(
        eval(each.text.replace("−", "-").replace(" x", "*x").replace("′", "2"), vectors) for each in columns
    )


@pytest.mark.parametrize(
    ("world", "choices", "symbols"),
    [
        ("cartpole", {"agent": "linear"}, [f"{W}_A", f"(α/{LENGTH})", "δ", X]),
        ("cartpole", {"agent": "linear", "features": "tiles"}, [f"{W}_A", f"(α/{LENGTH})", "δ", X]),
        ("cartpole", {"agent": "linear", "features": "quadratic"}, [f"{W}_A", f"(α/{LENGTH})", "δ", X]),
        ("cartpole", RAW, [f"{W}_A", "α", "δ", X]),
        ("cartpole", {"agent": "linear", "lambda": 0.8}, [W, "α", "δ", Z]),
        ("cartpole", TRUE_ONLINE, [W, f"α(δ + {DRIFT})", Z, f"(α({DRIFT})/{LENGTH})", X]),
        ("cartpole", {"agent": "linear", "rule": "residual-gradient"}, [W, f"(α/{LENGTH})", "δ", f"({X} - γ {X}′)"]),
        ("baird", {}, [W, "αρ", "δ", X]),
    ],
)
@uncompiled_and_coarse()
def test_a_linear_models_equation_gives_the_change_of_its_weights(world, choices, symbols):
    user = User(world, **{"replay": False} | choices)
    for _ in range(3):
        user.press("n")
        while not user.run.last.alpha:
            user.press("n")
        _, update = equations(user)
        assert [each.tex for each in update[2:]] == symbols
        user.panel.live_run.explaining = True
        linear = look(user.panel.live_run).model
        vectors = {move.symbol.replace("′", "2"): move.direction for move in linear.moves}
        change = worked_out(update[3:5], vectors) - worked_out(update[5:], vectors) if choices is TRUE_ONLINE else None
        if change is None:
            change = worked_out(update[3:], vectors)
            size = float(update[0].text.split()[2]) * (1 if "+" in update[0].text else -1)
            assert size == approx(linear.moves[0].size, abs=0.0005)
        moved = linear.after - linear.before
        assert change == approx(moved, abs=0.05 * np.abs(moved).max())


@uncompiled_and_coarse()
def test_a_networks_equation_is_adams_step_on_the_batch():
    user = User("cartpole", agent="neural", alpha=0.02).press("n")
    assert "".join(each.text for each in equations(user)[1][3:5]) == "0.02Adam("
    assert equations(user)[1][-1].text == "∇Q)"  # Nothing has been replayed yet.
    error, update = equations(user.press("n"))
    assert (
        "Q^{-}" in error[-2].tex and update[-2].text == error[0].text.removeprefix("+") and update[-1].text == "∇Q + …)"
    )


@uncompiled_and_coarse()
def test_the_equation_keeps_to_the_settings_under_which_its_step_was_taken():
    user = User("cartpole", **RAW).press("n")
    user.panel.live_run.retune(user.run.choices | {"lambda": 0.5}, user.run.world)
    assert equations(user.wait(1))[1][-1].tex == X
    assert equations(user.press("n"))[1][-1].tex == Z


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("rule", ["double-q", "actor-critic"])
@uncompiled()
def test_in_the_hall_no_part_of_the_formula_leaves_the_frame_or_covers_another(theme, rule):
    user = User("classic", rule=rule).learn(200).press("z n" + " h" * (theme == "light"))
    symbols, marks = symbols_and_marks(user)
    lines = list({tuple(area): area for _, area in symbols}.values())
    assert len(lines) == 2 + (rule == "actor-critic")
    for line in lines:
        assert user.session.canvas.area.inflate(-40, 0).contains(line)
        assert not any(line.colliderect(mark.area) for mark in marks)
