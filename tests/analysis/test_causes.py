"""A verdict says what it covers, and names a cause only where taking that cause away mends the run."""

import numpy as np
import pytest
from command_line import report, tdlab
from uncompiled import uncompiled
from user import User
from viewer import Viewer

from sim.analysis.causes import Shortfall
from sim.analysis.evidence import gather, greedy_value
from sim.run.exact_values import find_exact
from sim.run.run import Run
from sim.worlds.catalog import parse_world

HEADING = "state,action,next,chance,reward,noise\n"


def cause_in(run):
    evidence = gather(run, run.q, None)
    exact = find_exact(run.table, run.settings.gamma, run.algorithm.by_action, None)
    assert greedy_value(evidence) < exact.start_value - 0.01
    cause = Shortfall(evidence, exact, greedy_value(evidence)).cause()
    return cause and cause.words


def test_a_verdict_counts_the_states_that_are_off():
    app = Viewer("classic", slip=0, alpha=0.5, epsilon=0.3).drive("↑↑→→→" * 5).app
    app.panel.live_run.advance(5000)
    app.panel.inspect()
    app.panel.inspect()
    moves_to_goal = np.array([3, 2, 1, 0, 4, 0, 2, 0, 5, 4, 3, 4])
    errors = np.abs(app.panel.run.q.max(axis=1) - 0.9 ** (moves_to_goal - 1))[moves_to_goal > 0]
    off = np.count_nonzero(errors > 0.02)
    assert off > 1
    assert app.panel.results.verdicts.latest.label == f"start converged, {off} states off"


def test_converged_alone_means_every_state():
    trained = report("train --world classic --steps 3e6")
    assert (trained["verdict"], trained["states_off"], trained["cause"]) == ("converged", 0, None)


@uncompiled()
def test_a_policy_whose_total_swings_for_ever_is_said_to_have_no_value(tmp_path):
    path = tmp_path / "swinging.txt"
    path.write_text(f"gamma = 1\n{HEADING}a,go,b,1,1\nb,go,a,1,-1\na,quit,end,1,0.5\nb,quit,end,1,-5\n")
    said = tdlab(f"train --world {path} --steps 3000").out
    assert "nan" not in said
    assert "has no value, since it can loop for ever, and at γ 1 its total reward then swings" in said


@pytest.mark.parametrize(
    ("short", "words", "mended"),
    [
        ("classic --agent binned", "one bin needs two moves", "--bins 3x4"),
        ("cliff --rule expected-sarsa", "a detour to allow for exploring", "--epsilon 0"),
        ("windy --seed 1", "a constant α keeps it noisy", "--alpha-decay"),
        (
            "shortcut --rule dyna-q --planning 1 --epsilon 0.02 --seed 1",
            "the best route is hardly tried",
            "--epsilon 1",
        ),
        ("walk --rule dyna-q-plus", "the bonus outweighs the reward", "--kappa 0"),
        ("walk19 --rule monte-carlo --seed 2", "a free loop ties at γ 1", "--gamma 0.99"),
        ("bridge --rule actor-critic --actor-alpha 100 --seed 1", "sure of a move too soon", "--actor-alpha 0.2"),
    ],
)
def test_a_named_cause_is_one_whose_removal_mends_the_run(short, words, mended):
    before, after = (report(f"train --world {short} {more} --steps 1e6") for more in ("", mended))
    assert before["cause"] == words
    assert words in before["verdict"]
    assert after["greedy_value"] == pytest.approx(after["optimal_value"], rel=0.02)
    assert after["cause"] is None


def test_the_window_names_the_cause():
    assert "one bin needs two moves" in User("classic", agents=["binned"]).learn(1_000_000).reads()


@uncompiled()
def test_maximisation_bias_is_told_from_optimism_that_has_yet_to_drain():
    bets = "".join(f"b,bet {number},end,1,-0.1,1\n" for number in range(6))
    world = parse_world(f"gamma = 1\n{HEADING}a,left,b,1,0\na,right,end,1,0\n{bets}", "bets")
    noisy, hopeful = Run(world, {"alpha": 0.3, "epsilon": 1}), Run(world, {"alpha": 1e-4, "epsilon": 1, "initial_q": 1})
    for run in noisy, hopeful:
        run.advance(3000)
    assert cause_in(noisy) == "maximisation bias"
    assert cause_in(hopeful) is None


@uncompiled()
def test_rough_chances_are_named_where_the_counts_favour_the_worse_move():
    rows = "a,x,end,0.5,1\na,x,end,0.5,0\na,y,end,0.53,1\na,y,end,0.47,0\n"
    run = Run(parse_world(f"gamma = 1\n{HEADING}{rows}", "bets"), {"rule": "prioritized-sweeping", "seed": 8})
    run.advance(600)
    assert run.q[0, 0] > run.q[0, 1]
    assert cause_in(run) == "its model's chances are rough"
