"""What the window writes as it closes, and carrying on from it."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from command_line import report, tdlab
from uncompiled import uncompiled
from user import EXAMPLE_AGENT, User, same_memory

from sim.app import autosave, opening, storage
from sim.app.commands import perform
from sim.errors import InputError
from sim.run.run import Run
from sim.saving.archive import load_run, save_run
from sim.ui.window.session import Session
from sim.worlds.catalog import open_world

EDIT = ("paint", 0, 0, "wall")


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TDLAB_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def trained():
    run = Run(open_world("classic"))
    run.advance(500)
    save_run(run, "a.tdlab")
    return run


def at_the_last_frame(monkeypatch, act):
    frame = Session.frame
    monkeypatch.setattr(Session, "frame", lambda session, *given: (frame(session, *given), act(session.app)))


def window(*worlds, drawn=False, **options):
    """A window that has made its opening offer, as a real one does."""
    user = User(*worlds, drawn=drawn, **options)
    opening.make_offer(user.app)
    return user


def close(user):
    storage.keep_window(user.app)
    return user


@pytest.mark.parametrize(
    ("keys", "save"),
    [*((keys, "a.tdlab") for keys in ("2", "r", "l down enter", "w right enter")), ("r " * 9, "./a.tdlab")],
)
def test_a_loaded_file_keeps_its_run_carried_on_and_the_other_goes_beside_it(trained, keys, save):
    Path("a-2.tdlab").write_text("taken")
    ran = tdlab(f'--headless --paused --load a.tdlab --save {save} --keys "n n {keys}"')
    trained.advance(2)
    assert same_memory(load_run("a.tdlab"), trained)
    assert (load_run("a-3.tdlab").steps, Path("a-2.tdlab").read_text()) == (0, "taken")
    assert "a-3.tdlab" in ran.err


@pytest.mark.parametrize("keys", ["n", "n r ctrl+z", "2 1 n"])
def test_nothing_goes_beside_a_file_whose_own_run_is_shown(trained, keys):
    report(f'--headless --paused --load a.tdlab --save a.tdlab --keys "{keys}"')
    assert ([path.name for path in Path().iterdir()], load_run("a.tdlab").steps) == (["a.tdlab"], 501)


def test_a_run_that_diverged_does_not_replace_the_file_that_it_came_from():
    run = Run(open_world("cartpole"), {"features": "raw", "alpha": 1, "gamma": 1})
    save_run(run, "a.tdlab")
    run.advance(1_000_000)
    with pytest.warns(match="diverged"):
        storage.keep_run(run, Path("a.tdlab"), run, Path("a.tdlab"))
    assert (load_run("a.tdlab").diverged, load_run("a-2.tdlab").diverged) == (False, True)


@pytest.mark.parametrize("name", [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)])
def test_an_interrupted_headless_run_saves_and_reports_the_interruption(monkeypatch, name):
    if signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        pytest.skip("the tests were started deaf to this signal")
    at_the_last_frame(monkeypatch, lambda app: (perform(app, EDIT), signal.raise_signal(getattr(signal, name))))
    assert tdlab("--headless --world classic --paused --keys 'n n n' --save a.tdlab").status == 130
    assert (load_run("a.tdlab").steps, len(list(Path().glob("*.txt")))) == (1, 1)


@pytest.mark.parametrize("blocked", ["a.tdlab", "a.png"])
def test_one_failed_output_does_not_cost_the_others(monkeypatch, blocked):
    at_the_last_frame(monkeypatch, lambda app: (perform(app, EDIT), Path(blocked).mkdir()))
    ran = tdlab("--headless --world classic --keys v --save a.tdlab --screenshot a.png --json")
    assert (ran.status, f"cannot write {blocked}" in ran.err, '"panels"' in ran.out) == (2, True, True)
    written = {path.suffix for path in Path().iterdir() if path.is_file() and path.stat().st_size}
    assert written >= {".tdlab", ".png", ".txt", ".mp4"} - {Path(blocked).suffix}


def test_a_terminal_that_has_gone_costs_no_maze(monkeypatch):
    class Gone:
        def write(self, text):
            raise OSError(5, os.strerror(5))

    user = User("classic", "classic", drawn=False)
    for command in (EDIT, ("focus",), EDIT):
        perform(user.app, command)
    monkeypatch.setattr("sys.stderr", Gone())
    storage.keep_edits(user.app)
    assert len(list(Path().glob("*.txt"))) == 2


@pytest.mark.parametrize("then", [[], [("open", "cliff")], [("agent", "binned")], [("undo",), ("redo",)]])
def test_the_maze_saved_on_quitting_holds_the_settings(then):
    user = User("classic", living_reward=-0.25, drawn=False)
    for command in [("set", "gamma", 0.5), EDIT, ("set", "slip", 0.4), *then, ("quit", "keep")]:
        perform(user.app, command)
    settings = open_world(str(next(Path().glob("*.txt")))).resolve({})
    assert (settings.gamma, settings.slip, settings.living_reward) == (0.5, 0.4, -0.25)


def test_the_next_start_offers_every_panel_and_agent_and_they_carry_on_exactly():
    first = window("classic", "cartpole", drawn=True)
    assert "Carry on" not in first.reads()
    perform(first.app, EDIT)
    close(first.learn(2000).press("2 c").learn(300))
    second = window("walk", drawn=True)
    assert "4,600 steps" in second.reads()
    assert "exact" in second.press("enter").panel.shown
    for keys in ("", "1", "tab"):
        assert same_memory(first.press(keys).learn(100).run, second.press(keys).learn(100).run)
    assert second.press("tab ctrl+z").run.world.name == "walk"


@pytest.mark.parametrize("keys", ["", "escape", "space space ? escape 2", "enter"])
def test_a_glance_at_the_window_leaves_the_offer_as_it_was(state, keys):
    close(window("classic").learn(5000))
    before = list(state.iterdir())
    close(window("classic", "cartpole").learn(120).press(keys))
    assert list(state.iterdir()) == before
    assert window("classic", drawn=True).click("Carry on").run.steps == 5000


def test_working_in_other_windows_keeps_the_newest_and_the_most_trained(state):
    for steps in (9000, *range(3001, 3008)):
        close(window("classic").learn(steps))
    assert [each.steps for each in autosave.find(state)] == [3007, 3006, 3005, 3004, 3003, 9000]
    assert window("classic").press("ctrl+o down down right enter").run.steps == 9000


def test_windows_that_close_at_once_each_keep_their_own(state):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(close, [window("classic").learn(steps) for steps in (4000, 5000, 6000)]))
    found = [autosave.reopen(each.path, User("classic", drawn=False).app.jobs) for each in autosave.find(state)]
    assert sorted(panels[0].run.steps for panels, _ in found) == [4000, 5000, 6000]


def test_quitting_in_a_lesson_keeps_the_users_own_panels():
    close(window("classic").learn(4000).press("l enter"))
    assert window("walk").press("enter").run.steps == 4000


@uncompiled()
def test_a_users_own_agent_is_left_out_and_that_is_said(capsys):
    close(window("classic", agents=[EXAMPLE_AGENT]).press("n 1").learn(70))
    assert "custom agent in The classic 4×3 was not kept" in capsys.readouterr().err
    user = window("walk").press("enter")
    assert (user.run.steps, "was not kept" in user.app.notice.text) == (70, True)


def test_a_damaged_or_vanished_state_costs_nothing_else(state):
    for steps in (4000, 5000):
        close(window("classic").learn(steps))
    newest, older = (each.path for each in autosave.find(state))
    newest.write_bytes(newest.read_bytes()[:500])
    user = window("classic", drawn=True).learn(10)
    assert "4,000 steps" in user.reads()
    older.unlink()
    assert (user.press("enter").run.steps, user.app.notice.is_error) == (10, True)


def test_a_folder_that_cannot_be_made_is_reported(state):
    state.write_text("")
    with pytest.raises(InputError, match="cannot keep the window"):
        close(window("classic").press("n"))


def test_headless_runs_and_videos_neither_read_nor_write_it(state):
    close(window("classic").learn(5000))
    before = list(state.iterdir())
    flags = '--world classic --paused --keys "enter ctrl+o enter escape n"'
    assert report(f"--headless {flags}")["panels"][0]["steps"] == 1
    assert tdlab(f"record a.mp4 --seconds 0.2 --size 640x360 {flags}").status == 0
    assert list(state.iterdir()) == before
