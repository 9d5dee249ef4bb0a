"""Tables from numpy.save: what opens, what is refused, and that the file survives."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from command_line import refusal, report
from numpy.lib import format as npy

from sim import api
from sim.app.launch import launch
from sim.app.opening import open_anything

Q = np.arange(48.0).reshape(12, 4)
LIVE = [0, 1, 2, 4, 6, 8, 9, 10, 11]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("t.npy", Q)


@pytest.mark.parametrize("command", ["train --world classic --steps 1 --load", "evaluate --world classic"])
def test_a_table_in_a_csv_file_is_shown_the_form_to_use(command):
    np.savetxt("q.csv", Q, delimiter=",")
    assert "numpy.save('q.npy', Q)" in refusal(f"{command} q.csv")


@pytest.mark.parametrize("saved", [Q, Q.reshape(3, 4, 4).astype(np.float32), np.asfortranarray(Q.astype(int))])
def test_each_layout_gives_the_same_values(saved):
    np.save("t.npy", saved)
    assert (api.load("t.npy", "classic").q[LIVE] == Q[LIVE]).all()


def test_v_opens_under_prediction():
    np.save("t.npy", Q[:, 0].reshape(3, 4))
    assert (api.load("t.npy", "classic", rule="prediction").q[LIVE] == Q[LIVE, :1]).all()


def test_evaluate_follows_the_table():
    np.save("t.npy", np.eye(4)[[2, 2, 2, 0, 3, 0, 0, 0, 3, 0, 0, 0]])  # Up, up, right, right, right.
    assert report("evaluate t.npy --world classic --slip 0 --episodes 2")["mean_steps"] == 5


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (Q.T, "transpose"),
        (Q[:, 0], "--rule prediction"),
        (Q * np.nan, "state 0 holds nan"),
        (Q.astype(str), "real numbers"),
        (Q.astype(object), "allow_pickle=True"),
    ],
)
def test_a_bad_table_gets_one_message(saved, words):
    np.save("t.npy", saved)
    assert words in refusal("evaluate t.npy --world classic")


def test_a_huge_table_is_refused_by_its_header():
    with Path("t.npy").open("wb") as file:
        npy.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 4)})
    assert "needs (12, 4) or (3, 4, 4)" in refusal("evaluate t.npy --world classic")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize("name", ["t.pkl", "t.npy"])
def test_a_pickle_is_not_opened(name):
    Path(name).write_bytes(pickle.dumps(Trap()))
    assert "numpy.save('converted.npy'" in refusal(f"train --load {name} --world classic --steps 1")
    assert not Path("sprung").exists()


def test_saving_never_takes_a_tables_place():
    assert "never replaced" in refusal("train --load t.npy --save t.npy --world classic --steps 1")
    with pytest.warns(match="the new file is t-2.tdlab"):
        api.load("t.npy", "classic").save("t.npy")
    assert (np.load("t.npy") == Q).all()


def test_it_can_be_trained_on_and_saved():
    report("train --load t.npy --world classic --steps 1 --save a.tdlab")
    assert np.count_nonzero(api.load("a.tdlab").q[LIVE] != Q[LIVE]) == 1


def test_the_window_shows_it_paused_against_the_exact_answer():
    dropped = launch(["classic"])
    open_anything(dropped, "t.npy")
    for app in (dropped, launch(["classic"], load=Path("t.npy"))):
        assert app.paused and "exact" in app.panel.shown
        assert (app.panel.run.q[LIVE] == Q[LIVE]).all()
