"""An agent meets another finite world by the names of its states and actions, whatever their order."""

import numpy as np
import pytest
from command_line import refusal, report, tdlab
from hypothesis import given, settings
from hypothesis import strategies as st

from sim import api
from sim.solver import solver
from sim.worlds.graph.graph_file import parse_graph
from sim.worlds.numbering import numbered_like

HEAD = "gamma = 1\nstart = a\nstate,action,next,chance,reward\n"
ROWS = ["a,left,b,1,0", "a,right,end,1,-5", "b,left,end,1,-5", "b,right,end,1,10"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first.txt").write_text(HEAD + "\n".join(ROWS))
    assert tdlab("train --world first.txt --episodes 300 --save a.tdlab").status == 0
    return tmp_path


@pytest.mark.parametrize("order", [(2, 3, 0, 1), (1, 0, 2, 3), (3, 2, 1, 0)])
def test_rows_in_another_order_change_nothing(folder, order):
    (folder / "other.txt").write_text(HEAD + "\n".join(ROWS[row] for row in order))
    assert report("evaluate a.tdlab --world other.txt")["mean_return"] == 10
    assert report("train --load a.tdlab --world other.txt --steps 1 --save b.tdlab")["greedy_value"] == 10
    assert report("evaluate b.tdlab")["mean_return"] == report("evaluate b.tdlab --world first.txt")["min_return"] == 10
    assert report("train --policy-from a.tdlab --world other.txt --episodes 20 --save c.tdlab")["mean_return"] == 10
    assert report("train --load c.tdlab --world first.txt --episodes 20")["mean_return"] == 10


@pytest.mark.parametrize(("old", "new", "words"), [("b", "c", "no state called 'b'"), ("left", "up", "action called")])
def test_another_name_is_refused(folder, old, new, words):
    (folder / "other.txt").write_text(HEAD + "\n".join(ROWS).replace(old, new))
    for command in ("evaluate", "train --steps 1 --load", "train --steps 1 --policy-from"):
        assert words in refusal(f"{command} a.tdlab --world other.txt")


@settings(max_examples=20)
@given(st.data())
def test_a_shuffled_table_is_the_same_world_once_it_is_renumbered(data):
    head, body = api.make("commute").run.world.text.split("reward\n", 1)
    rows = data.draw(st.permutations(body.strip().splitlines()))
    first, shuffled = (parse_graph(f"{head}reward\n{text}", "commute") for text in (body, "\n".join(rows)))
    again = numbered_like(first, shuffled, first.resolve({}))
    assert (again.names, again.action_names) == (first.names, first.action_names)
    assert again.transitions.starts.tolist() == first.transitions.starts.tolist()
    np.testing.assert_array_equal(again.transitions.legal, first.transitions.legal)
    np.testing.assert_allclose(solver.solve(again.transitions, 0.9).q, solver.solve(first.transitions, 0.9).q)
