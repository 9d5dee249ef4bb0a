"""Runs of prioritized sweeping that release 2.0 saved open whole. Never write these files again."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from uncompiled import uncompiled

from sim.saving.archive import load_run, save_run

FOLDER = Path(__file__).with_name("sweeping")


@pytest.mark.parametrize("name", ["maze", "graph", "bins"])
@uncompiled()
def test_the_last_outcome_of_each_move_becomes_a_certain_one(name, tmp_path):
    path = FOLDER / f"{name}.tdlab"
    run, old = load_run(path), np.load(path)
    with zipfile.ZipFile(path) as archive:
        settings = json.loads(archive.read("run.json"))["run"]["settings"]
    assert json.loads(json.dumps(run.settings.as_choices())) == settings | {"exit_step": False}
    assert np.array_equal(run.model.q, old["model.q"])
    assert len(run.queue(99)) == old["queue.queued"][0]

    sweeping = run.agent.algorithm
    assert old["sweeping.outcomes.known"].sum() > 3
    for pair in np.flatnonzero(old["sweeping.outcomes.known"]):
        ended, after = old["sweeping.outcomes.terminated"][pair], old["sweeping.next_states"][pair]
        target = old["sweeping.outcomes.reward"][pair] + (0 if ended else 0.5 * run.values([after]).max())
        assert sweeping.model.expected_target(sweeping.q, pair, 0.5).value == pytest.approx(target)
        if not ended:
            outcome = sweeping.predecessors.first_into(run.cells.row(run.log.space.unpack(after)))
            while outcome // sweeping.model.outcomes.shape[1] != pair:
                assert outcome >= 0
                outcome = sweeping.predecessors.following(outcome)

    run.advance(20)
    save_run(run, tmp_path / "again.tdlab")
    assert np.array_equal(load_run(tmp_path / "again.tdlab").model.q, run.model.q)
