"""Saved runs: exact, self-contained, and safe to open."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from uncompiled import uncompiled

from agents.values import backups
from sim.errors import InputError
from sim.run import log
from sim.run.loop import Budget, interact
from sim.run.run import Run
from sim.saving import archive
from sim.saving.archive import load_run, save_run
from sim.saving.contents import contents_of, fields_of
from sim.worlds.catalog import WORLDS, Bundled, open_world
from sim.worlds.control import cartpole
from sim.worlds.maze.files.maze_file import parse_maze
from sim.worlds.world import World

WITH_MEMORY = {"lambda": 0.8, "replay": True, "batch": 3, "replay_size": 100}
HERE = Path(__file__).parent
VERSION_1, VERSION_2 = HERE / "version1" / "small-maze.tdlab", HERE / "version2.tdlab"
STEPS = 2001


@uncompiled()
def make_run():
    """The start of the run in `VERSION_1` and `VERSION_2`. Users' files look like those, so never write them again."""
    maze = parse_maze("title = Fixture\nslip = 0\n\nS . .\n. # G\n", "fixture.txt")
    run = Run(maze, {"alpha": 0.5, "lambda": 0.5, "replay": True, "replay_size": 50, "seed": 1})
    run.advance(60)
    return run


def advance_in_python(run, steps):
    interact(*run.kernels.loop_arguments, Budget(steps, steps, -1))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.tdlab"


def assert_same(run, other):
    assert (run.settings, run.choices, run.last) == (other.settings, other.choices, other.last)
    assert run.rng.random() == other.rng.random()
    assert run.memory().keys() == other.memory().keys()
    for name, array in run.memory().items():
        assert np.array_equal(array, other.memory()[name]), name


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def edit_head(path, change):
    contents = entries(path)
    head = json.loads(contents["run.json"])
    change(head)
    write(path, contents | {"run.json": json.dumps(head)})


@pytest.mark.parametrize(
    ("world", "choices"),
    [
        ("classic", {}),
        ("classic", {"rule": "sarsa", **WITH_MEMORY}),
        ("classic", {"rule": "prediction", "policy": "frozen"}),
        ("classic", {"rule": "double-q"}),
        ("cartpole", {"agent": "tabular"}),
        ("cartpole", {"agent": "binned", **WITH_MEMORY}),
        ("cartpole", WITH_MEMORY),
        ("cartpole", {"features": "raw"}),
        ("cartpole", {"agent": "neural"}),
        ("gym:CliffWalking-v1", {"slip": 0.1}),
        ("gym:Blackjack-v1", {}),
        ("gym:MountainCar-v0", WITH_MEMORY),
    ],
)
@uncompiled()
def test_save_load_and_continue_equals_an_unbroken_run(world, choices, path):
    teacher = None
    if choices.get("policy") == "frozen":
        teacher = Run(open_world(world))
        teacher.advance(300)
    unbroken = Run(open_world(world), choices, teacher=teacher)
    before, after = (37, 30) if unbroken.settings.replay and world == "cartpole" else (177, 100)
    unbroken.advance(before)
    save_run(unbroken, path)
    resumed = load_run(path)
    for run in (unbroken, resumed):
        run.advance(after)
    assert resumed.steps == before + after
    assert_same(resumed, unbroken)


def test_a_saved_maze_outlives_its_file(tmp_path, path):
    maze = tmp_path / "my maze.txt"
    maze.write_text("title = Mine\ngamma = 0.5\n\nS . 0.125\n")
    save_run(Run(open_world(str(maze))), path)
    maze.unlink()
    run = load_run(path)
    assert (run.world.title, run.settings.gamma, run.world.rewards.tolist()) == ("Mine", 0.5, [[0, 0, 0.125]])


class Moon(World):
    name, title, header = "moon", "Moon", {}
    actions, variables = cartpole.CartPole.actions, cartpole.CartPole.variables
    defaults, simulator = cartpole.CartPole.defaults, cartpole.CartPole.simulator


def test_registering_a_world_is_enough_to_save_its_runs(path, monkeypatch):
    monkeypatch.setitem(WORLDS, "moon", Bundled(f"{__name__}:Moon", "Space", ""))
    run = Run(open_world("moon"))
    save_run(run, path)
    loaded = load_run(path)
    assert isinstance(loaded.world, Moon)
    assert_same(loaded, run)


def test_new_defaults_do_not_alter_a_saved_run(path, monkeypatch):
    original = Run(open_world("cartpole"), {"seed": 5})
    original.advance(500)
    save_run(original, path)
    original.retune({"seed": 5, "gamma": 0.9})
    original.advance(500)
    defaults = cartpole.CartPole.defaults
    changes = {"alpha": 0.123, "order": 2, "gamma": 0.5}
    monkeypatch.setattr(cartpole.CartPole, "defaults", lambda *given: {**defaults(*given), **changes})
    monkeypatch.setattr(cartpole, "TRACK_LIMIT", 9.0)  # The range of a variable; compiled code keeps its own.
    resumed = load_run(path).copy()
    resumed.retune({**resumed.choices, "gamma": 0.9})
    resumed.advance(500)
    assert_same(resumed, original)
    assert Run(resumed.world, resumed.choices).settings.alpha == 0.123


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
@uncompiled()
def test_a_file_of_each_version_still_loads_and_learns(file):
    run = load_run(file)
    assert (run.world.title, run.steps, run.settings.lambda_) == ("Fixture", STEPS, 0.5)
    assert run.q[:3].max(axis=1) == pytest.approx([0.81, 0.9, 1], abs=1e-3)
    run.advance(200)
    assert run.q[:3].max(axis=1) == pytest.approx([0.81, 0.9, 1], abs=1e-6)


LASTING_ARRAYS = """curves.errors curves.lengths curves.returns model.q recent.returns recent.steps replay.next_states
    replay.states replay.steps.action replay.steps.reward replay.steps.terminated replay.stored visits.count
    visits.decay_count visits.last_backup visits.last_td_error visits.last_value"""
COUNTERS = """alpha backups decay_episodes diverged episodes epsilon recent_return_sum restart_backup restart_step
    solved_at steps errors_left_over errors_left_over_sum errors_width lengths_left_over lengths_left_over_sum
    lengths_width returns_left_over returns_left_over_sum returns_width"""


def test_the_names_in_a_saved_run_do_not_change(path):
    save_run(make_run(), path)
    for file, version, added in ((VERSION_2, 2, ""), (path, 3, " curves.by_step curves.weights")):
        contents = entries(file)
        head = json.loads(contents.pop("run.json"))
        lasting = {name.removesuffix(".npy") for name in contents if not name.startswith("episode/")}
        assert (head["version"], lasting) == (version, set((LASTING_ARRAYS + added).split()))
        assert head["run"]["counters"].keys() == set(COUNTERS.split())


def test_numpy_reads_the_file_as_plain_arrays_without_pickle(path):
    run = make_run()
    save_run(run, path)
    with np.load(path, allow_pickle=False) as file:
        arrays = {name: file[name] for name in file if name != "run.json"}
    assert all(array.dtype.kind in "biufU" for array in arrays.values())
    assert np.array_equal(arrays["model.q"], run.model.q)
    assert np.array_equal(arrays["visits.count"], run.visits().visits)
    assert np.array_equal(arrays["recent.returns"], run.recent_episodes(STEPS)["return"])
    assert_same(load_run(path), run)


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
def test_a_new_field_in_the_log_leaves_files_readable(file, monkeypatch):
    before = dict(fields_of(load_run(file).memory()))
    records = (log, "PROGRESS"), (log, "LAST_STEP"), (log, "EPISODE"), (backups, "BACKUP"), (backups, "COUNTS")
    for module, name in records:
        old = getattr(module, name)
        monkeypatch.setattr(module, name, np.dtype([("added", int), *((field, old[field]) for field in old.names)]))
    after = dict(fields_of(load_run(file).memory()))
    assert len(after) == len(before) + len(records)
    for name, array in after.items():
        assert np.array_equal(array, before.get(name, np.zeros_like(array))), name


@uncompiled()
def test_an_episode_of_another_version_is_dropped_and_the_rest_kept(path):
    run = make_run()
    while run.episode.steps != 2:
        run.step()
    assert run.trail(9)
    save_run(run, path)
    edit_head(path, lambda head: head["run"].update(episode_version=99))
    loaded = load_run(path)
    assert (loaded.state, loaded.episode, loaded.trail(9)) == (0, (0, 0), [])
    assert loaded.last is None
    kept, original = contents_of(loaded), contents_of(run)
    assert kept.counters == original.counters
    for name in LASTING_ARRAYS.split():
        assert np.array_equal(kept.arrays[name], original.arrays[name]), name
    loaded.advance(episodes=1)
    assert (loaded.episodes, loaded.last.terminated) == (run.episodes + 1, True)


def test_a_failed_save_leaves_the_earlier_file(path, monkeypatch):
    path.write_text("earlier")

    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(archive.os, "fsync", fail)
    with pytest.raises(InputError, match="No space"):
        save_run(make_run(), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda head: head.update(version=archive.VERSION + 1, run=None), "newer"),
        (lambda head: head.update(format="other"), "not a saved run"),
        (lambda head: head["run"].pop("random_state"), "damaged"),
        (lambda head: head["run"].update(ranges=[[0, 0], [0, 1]]), "damaged"),
        (lambda head: head["run"]["world"].update(kind="gym", name="gym:this:X-v0"), "names a module"),
        (lambda head: head["run"]["world"].update(kind="bundled", name="gym:this:X-v0"), "no bundled world"),
        (lambda head: head["run"]["world"].update(text="S . . G"), "damaged"),
        (lambda head: head["run"]["settings"].update(agent="custom"), "own agent"),
        (lambda head: head["run"]["settings"].update(replay_size=10**12), "replay_size"),
        (lambda head: head.update(padding=" " * archive.MAX_HEAD), "limit"),
    ],
)
def test_a_wrong_description_is_refused(change, cause, path):
    save_run(make_run(), path)
    edit_head(path, change)
    with pytest.raises(InputError, match=cause):
        load_run(path)


@pytest.mark.parametrize("array", [np.zeros((7, 4)), np.full((6, 4), np.nan), np.full((6, 4), None)])
def test_a_wrong_array_is_refused(array, path):
    save_run(make_run(), path)
    write(path, entries(path) | {"model.q.npy": npy(array)})
    with pytest.raises(InputError, match="damaged"):
        load_run(path)


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
def test_a_file_that_has_lost_an_array_is_refused(file, path):
    contents = entries(file)
    for lost in sorted(contents.keys() - {"log.replayed.npy"}):  # Release 1.0 only drew that one, and it is not read.
        write(path, {name: data for name, data in contents.items() if name != lost})
        with pytest.raises(InputError, match="damaged"):
            load_run(path)


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
@settings(max_examples=150)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_a_cut_or_changed_file_is_refused_or_unharmed(tmp_path_factory, file, place, flip):
    data = bytearray(file.read_bytes())
    at = int(place * len(data))
    data[at] ^= flip
    path = tmp_path_factory.getbasetemp() / "damaged.tdlab"
    path.write_bytes(data if flip else data[:at])
    try:
        run = load_run(path)
    except InputError as error:
        assert "cannot load" in str(error)
    else:
        assert_same(run, load_run(file))


def spoilings(contents):
    """Each array, field and counter of a file in turn, far too large and then negative: its name, and the change."""
    for number in (1_000_099, -1_000_099):
        for name in sorted(contents.keys() - {"run.json"}):
            array = np.load(io.BytesIO(contents[name]))
            for field in array.dtype.names or [...]:
                spoiled = array.copy()
                spoiled[field] = np.array(number).astype(spoiled[field].dtype)
                yield name.removesuffix(".npy"), {name: npy(spoiled)}
        for name in json.loads(contents["run.json"])["run"].get("counters", ()):
            head = json.loads(contents["run.json"])
            head["run"]["counters"][name] = number
            yield name, {"run.json": json.dumps(head)}


def refusals(contents, path):
    """Run as plain Python, the loop checks its indices, which it does not when compiled."""
    refused = set()
    for name, change in spoilings(contents):
        write(path, contents | change)
        try:
            run = load_run(path)
        except InputError:
            refused.add(name)
            continue
        advance_in_python(run, 7)
        assert run.last is not None or run.diverged
    return refused


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("world", ["classic", "gym:MountainCar-v0"])
def test_no_number_in_a_file_takes_the_loop_out_of_bounds(world, path):
    sound = Run(open_world(world), {**WITH_MEMORY, "rule": "sarsa", "step_limit": 5})
    advance_in_python(sound, 203)
    save_run(sound, path)
    indices = {"episode/traces.listed", "episode/traces.counts.listed", "episode/next_action.chosen"}
    assert indices | {"replay.steps.action", "steps"} <= refusals(entries(path), path)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["sarsa-traces-replay", "gym-mountaincar"])
def test_no_number_in_a_version_1_file_takes_the_loop_out_of_bounds(name, path):
    refused = refusals(entries(VERSION_1.with_stem(name)), path)
    indices = {"traces.active", "traces.used", "replay.steps"} if "replay" in name else {"world.actions"}
    assert indices | {"log.progress"} <= refused


def test_a_large_network_saved_in_64_bits_opens_with_the_nearest_32(path, monkeypatch):
    run = Run(open_world("cartpole"), {"agent": "neural", "hidden": "300x300"})
    contents = contents_of(run)
    weights = np.random.default_rng(0).normal(size=run.model.parameters().size)
    wide = contents._replace(arrays={**contents.arrays, "model.weights": weights})
    monkeypatch.setattr(archive, "contents_of", lambda run: wide)
    save_run(run, path)
    assert np.array_equal(load_run(path).model.parameters(), weights.astype(np.float32))
