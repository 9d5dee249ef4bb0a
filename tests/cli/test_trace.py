"""`train --trace`: each row against one worked by hand."""

import csv
import itertools
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest
from command_line import report, tdlab
from uncompiled import uncharted, uncompiled

from agents.catalog import RULES
from sim import api
from sim.settings import TRACES

LINE = "gamma = 0.5\nstart = a\nstate, action, next, chance, reward\na, go, b, 1, 1\nb, go, end, 1, 4\n"


@pytest.fixture(autouse=True)
def in_python():
    Path("line.csv").write_text(LINE)
    with uncompiled(), uncharted():
        yield


def rows_of(flags):
    report(f"train {flags} --trace t.csv")
    return list(csv.DictReader(Path("t.csv").read_text(encoding="utf-8-sig").splitlines()))


def test_two_episodes_worked_by_hand():
    assert [",".join(row.values()) for row in rows_of("--world line.csv --episodes 2 --alpha 0.5 --initial-q 0")] == [
        "1,1,a,go,go,1.0,b,0.0,0.0,1.0,1.0,0.5,0.5,real,0.5,Q,1.0,",
        "2,1,b,go,go,4.0,end,0.0,0.0,4.0,4.0,0.5,2.0,real,0.5,Q,1.0,",
        "3,2,a,go,go,1.0,b,0.5,2.0,2.0,1.5,0.5,1.25,real,0.5,Q,1.0,",
        "4,2,b,go,go,4.0,end,2.0,0.0,4.0,2.0,0.5,3.0,real,0.5,Q,1.0,",
    ]


def test_cells_and_slips_are_named():
    rows = rows_of("--world classic --steps 60 --slip 0.5")
    assert rows[0]["state"] == "row 3, column 1"
    assert any(row["move"] != row["action"] for row in rows)
    shifts = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
    for row in rows:
        here, there = ((int(row[name][4]), int(row[name][-1])) for name in ("state", "next_state"))
        assert (there[0] - here[0], there[1] - here[1]) in ((0, 0), shifts[row["move"]])


@pytest.mark.parametrize("flags", [*(f"--rule {rule}" for rule in RULES), "--replay", "--rule sarsa --n-step 3"])
def test_rows_add_up_leave_no_gap_and_change_nothing(flags):
    flags = f"--world classic --steps 50 --step-limit 20 --initial-q 0 --living-reward -0.1 {flags}"
    rows, values = rows_of(f"{flags} --save a.tdlab"), defaultdict(float)
    assert rows
    for row in (row for row in rows if row["kind"] != "policy"):
        names = "reward", "discount", "next_value", "target", "before", "td_error", "alpha", "trace", "after"
        n = {name: float(row[name]) for name in names if row[name]}
        key = row["estimate"], row["state"], row["action"] if row["estimate"][0] == "Q" else ""
        assert n["before"] == values[key]
        if row["kind"] != "successor":
            assert n["target"] == pytest.approx(n["reward"] + n["discount"] * n["next_value"])
            assert n["td_error"] == n["target"] - n["before"]
        if "residual" in flags and row["state"] == row["next_state"]:  # Both of the step's moves fall on one value.
            n["trace"] = 1 - n["discount"]
        assert n["after"] == pytest.approx(n["before"] + n["alpha"] * n["td_error"] * n["trace"])
        values[key] = n["after"]
    report(f"train {flags} --save b.tdlab")
    assert (api.load("a.tdlab").q == api.load("b.tdlab").q).all()


def traced_learners():
    """Every algorithm with every kind of trace that it accepts."""
    learners = []
    for rule, kind in itertools.product(RULES, TRACES):
        settings = {"rule": rule, "traces": kind, "lambda_": 0.8, "gamma": 0.9, "living_reward": -0.1, "initial_q": 0}
        with suppress(api.InputError, api.NoEffectWarning), warnings.catch_warnings(action="error"):
            learners.append(api.make("classic", step_limit=30, seed=len(rule), **settings))
    return learners


def value_after(row):
    after = row["before"] + row["alpha"] * row["td_error"] * row["trace"]
    if row["old_value"] is not None:
        after += row["alpha"] * (row["before"] - row["old_value"]) * (row["trace"] - 1)
    return after


def test_every_row_with_traces_can_be_checked_on_paper():
    kinds = set()
    for learner in traced_learners():
        rows = [row for row in learner.train(150, trace=True).updates() if row["kind"] != "policy"]
        assert rows and [row["after"] for row in rows] == pytest.approx(list(map(value_after, rows)), abs=1e-9)
        kinds |= {learner.run.settings.traces for row in rows if abs(row["trace"] - 1) > 0.01}
    assert kinds == {"accumulating", "true-online"}  # A replacing trace is always topped up to 1.


@pytest.mark.parametrize("kind", TRACES)
@pytest.mark.parametrize("features", ["tiles", "fourier"])
def test_so_can_a_linear_agents(kind, features):
    learner = api.make("mountaincar", agent="linear", features=features, rule="sarsa", lambda_=0.8, traces=kind)
    rows = learner.train(30, trace=True).updates()
    assert [row["after"] for row in rows] == pytest.approx(list(map(value_after, rows)), abs=1e-9)


@pytest.mark.parametrize("kind", TRACES)
def test_the_trace_is_the_one_in_the_book(kind):
    rows = rows_of(f"--world classic --rule sarsa --gamma 0.9 --lambda 0.8 --traces {kind} --steps 200")
    for _, episode in itertools.groupby(rows, lambda row: row["episode"]):
        z = {}
        for row in episode:
            z = {key: 0.9 * 0.8 * each for key, each in z.items()}
            faded, alpha = z.get(key := (row["state"], row["action"]), 0), float(row["alpha"])
            z[key] = {"replacing": 1, "accumulating": faded + 1, "true-online": faded + 1 - alpha * faded}[kind]
            assert float(row["trace"]) == pytest.approx(z[key], abs=1e-7)


def test_a_step_may_bring_more_updates_than_the_window_keeps():
    rows = rows_of("--world classic --rule dyna-q --planning 600 --steps 2")
    assert [row["kind"] for row in rows] == (["real"] + ["planned"] * 600) * 2


def test_a_failed_write_does_not_cost_the_saved_run(monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("csv.writer", full)
    ran = tdlab("train --world classic --steps 30 --trace t.csv --save a.tdlab")
    assert ran.status == 2 and "No space" in ran.err and not Path("t.csv").exists()
    assert api.load("a.tdlab").run.steps == 30
