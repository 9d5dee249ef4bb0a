"""Work in bursts keeps to its time, on a clock that only the work moves."""

from types import SimpleNamespace

import pytest

from sim import time_budget
from sim.time_budget import Pace


@pytest.fixture
def bursts_of(monkeypatch):
    def run(seconds, each_item, items=10**12):
        bursts = []

        def work(count):
            bursts.append(min(count, items - sum(bursts)))
            return bursts[-1]

        monkeypatch.setattr(time_budget, "time", SimpleNamespace(perf_counter=lambda: sum(bursts) * each_item))
        Pace().work_for(seconds, work)
        return bursts

    return run


@pytest.mark.parametrize("each_item", [1e-8, 1e-5, 1e-3])
def test_it_fills_the_time_in_a_few_bursts(bursts_of, each_item):
    bursts = bursts_of(0.1, each_item)
    assert sum(bursts) * each_item == pytest.approx(0.1, abs=0.001)
    assert bursts[0] == 1 and len(bursts) < 20


def test_it_does_one_item_however_little_time_there_is_and_stops_when_the_work_does(bursts_of):
    assert bursts_of(0, 1.0) == [1]
    assert bursts_of(1, 1e-6, items=20) == [1, 8, 11, 0]
