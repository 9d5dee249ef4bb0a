"""`api.sweep`, and the flags that the command shares with it."""

import signal

import numpy as np
import pytest
from command_line import refusal, report
from scipy import stats
from uncompiled import uncompiled

from sim import api
from sim.cli.commands import parse
from sim.experiments.sweep import Sweep
from sim.experiments.tally import Length
from sim.worlds.catalog import open_world


def test_arrays_and_records_follow_the_order_typed():
    alphas, epsilons = [0.9, 0.1, 0.4], np.array([0.5, 0.1])
    results = api.sweep("classic", seeds=3, episodes=20, points=10, alpha=alphas, epsilon=epsilons)
    runs = [api.make(alpha=a, epsilon=e, seed=s).train(episodes=20) for a in alphas for e in epsilons for s in range(3)]
    returns = np.reshape([run.returns for run in runs], (3, 2, 3, 20))
    lengths = np.reshape([run.lengths for run in runs], (3, 2, 3, 20))
    assert results.x.tolist() == list(range(2, 21, 2))
    assert results.scores("return") == pytest.approx(returns.mean(axis=(2, 3)))
    assert results.scores("steps", final=True) == pytest.approx(lengths[..., -2:].mean(axis=(2, 3)))
    assert results.curves("steps") == pytest.approx(lengths.reshape(6, 3, 10, 2).mean(axis=(1, 3)))
    assert results.curves("total") == pytest.approx(returns.cumsum(axis=3).reshape(6, 3, 20).mean(axis=1)[:, 1::2])
    assert [(each["alpha"], each["epsilon"]) for each in results.records()] == [
        (a, e) for a in alphas for e in epsilons
    ]
    assert [each["mean_steps"] for each in results.records()] == pytest.approx(lengths.mean(axis=(2, 3)).ravel())


def test_results_do_not_depend_on_the_jobs_to_the_last_bit():
    one, two = (api.sweep(seeds=300, episodes=9, metric="rms", alpha=[0.1, 0.7], jobs=jobs) for jobs in (1, 2))
    assert one.runs() == two.runs() and np.array_equal(one.curves(), two.curves())


def test_a_title_stays_text_in_a_notebook():
    results = api.sweep("title = <b>mine\nS . G\n", seeds=2, episodes=3, alpha=(0.1, 0.2))
    assert "&lt;b&gt;mine" in results._repr_html_() and results._repr_html_().count("<tr>") == 3
    assert repr(results).startswith("<b>mine: 3 episodes")


@uncompiled()
def test_functions_with_one_name_are_told_apart():
    results = api.sweep(seeds=1, steps=5, features=[lambda state: [1], lambda state: [1, state]], jobs=2)
    assert len({each["features"] for each in results.records()}) == 2


@uncompiled()
def test_an_interrupt_returns_the_runs_that_finished():
    class Impatient:
        steps = 0

        def __init__(self, task):
            self.actions = task.actions

        def values(self, state):
            return [0.0] * self.actions

        def learn(self, step):
            Impatient.steps += 1
            if Impatient.steps == 25:
                signal.raise_signal(signal.SIGINT)

    with pytest.warns(UserWarning, match="stopped early"):
        results = api.sweep(seeds=1, steps=10, agent=Impatient, epsilon=np.linspace(0, 1, 100))
    assert results.interrupted and 2 <= len(results.runs()) < 100
    assert results.curves().shape == (100, 10) and np.isnan(results.scores()[-1])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({"alpha": []}, "at least one"),
        ({"planning": range(10**12)}, "too many"),
        ({"seeds": 2.5}, "whole number"),
        ({"episodes": -1}, "whole number"),
        ({"metric": "speed"}, "choose return"),
        ({"alfa": 1}, "unknown setting"),
    ],
)
def test_a_bad_call_is_refused(call, cause):
    with pytest.raises(api.InputError, match=cause):
        api.sweep(**call)


def test_an_error_that_was_not_measured_is_not_given():
    with pytest.raises(api.InputError, match="metric='rms'"):
        api.sweep(seeds=1, episodes=1).scores("rms")


@pytest.mark.parametrize(
    ("flag", "values"),
    [
        ("--alpha 0.1:1:0.1", "0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1"),
        ("--alpha 0.01,0:0.5:0.2,1", "0.01 0 0.2 0.4 1"),
        ("--living-reward -0.1:-0.3:-0.1", "-0.1 -0.2 -0.3"),
        ("--planning 8:11", "8 9 10 11"),
        ("--step-limit 1e2:3e2:1e2", "100 200 300"),
        ("--agent C:/mine.py", "C:/mine.py"),
    ],
)
def test_ranges_hold_both_ends_and_clean_decimals(flag, values):
    assert list(parse(["sweep", *flag.split()]).grid.values()) == [values.split()]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--alpha 0:1:0", "never lead"),
        ("--alpha 1:0:0.1", "never lead"),
        ("--alpha 0:1:1e-99", "larger steps"),
        ("--alpha 0:1", "FIRST:LAST:STEP"),
        ("--alpha 0:inf:1", "FIRST:LAST:STEP"),
        ("--alpha 0:2:1", "alpha cannot be 2"),
        ("--alpha 0,1 --x gamma", "choose alpha"),
        ("--world cartpole --metric rms", "no table"),
        ("--world blocking --metric rms", "changes by itself"),
    ],
)
def test_a_bad_range_axis_or_metric_is_refused(flags, cause):
    assert cause in refusal(f"sweep --steps 1e15 {flags}")


@pytest.mark.parametrize(
    ("metric", "key", "sign"), [("return", "return", -1), ("steps", "steps", 1), ("rms", "rms_error", 1)]
)
def test_the_metric_decides_the_ranking(metric, key, sign):
    found = report(f"sweep --seeds 5 --episodes 100 --epsilon 0:1:0.2 --metric {metric}")
    costs = [sign * each[f"final_{key}"] for each in found["results"]]
    assert (
        found["ranked_by"] == key
        and costs == sorted(costs)
        and all("final_return" in each for each in found["results"])
    )


def test_the_largest_experiment_in_the_book_is_accepted():
    grid = parse(["sweep", "--alpha", "0.1:1:0.05", "--rule", "sarsa,q-learning,expected-sarsa"]).grid
    assert Sweep(open_world("cliff"), grid, 50_000, Length(100, "episodes")).total == 57 * 50_000


def test_a_drawn_band_is_the_95_percent_interval_of_the_runs():
    returns = [api.make(alpha=0.5, seed=seed).train(episodes=10).returns for seed in range(4)]
    low, high = stats.t.interval(0.95, 3, np.mean(returns, axis=0), stats.sem(returns) + 1e-12)
    (band,) = api.sweep("classic", seeds=4, episodes=10, alpha=[0.5]).plot(metric="return").axes[0].collections
    x, y = band.get_paths()[0].vertices.T
    drawn = [(y[x == episode].min(), y[x == episode].max()) for episode in range(1, 11)]
    assert (high - low).max() > 1
    assert np.transpose(drawn) == pytest.approx(np.array([low, high]), abs=1e-9)
