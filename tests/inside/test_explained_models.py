"""Every number of an explanation, worked out again by plain NumPy from the weights before the step."""

import itertools

import numpy as np
import pytest
from explained import live, look, step
from pytest import approx
from reading import maze_file

ALPHA, GAMMA, LAMBDA = 0.1, 0.9, 0.8
PLAIN = {"alpha": ALPHA, "gamma": GAMMA, "alpha_decay": False, "epsilon": 0.3, "replay": False, "lambda": 0}


def kind_of(last):
    return "ending" if last.terminated else "time limit" if last.truncated else "ordinary"


def steps_of_every_kind(live_run):
    """The time limit is lifted once it has been met, so that the episode can end by itself."""
    kinds = set()
    for _ in range(200):
        before, explanation = step(live_run)
        yield before, explanation
        kinds.add(kind_of(explanation.last))
        if len(kinds) == 3:
            return
        if explanation.last.truncated:
            live_run.retune(live_run.run.choices | {"step_limit": 200}, live_run.run.world)
    raise AssertionError(kinds)


def check_update(explanation, before, after, alpha=ALPHA):
    """`before` and `after` give a state's values. The rule is Q-learning's, or TD(0)'s."""
    last, update, spread = explanation.last, explanation.update, explanation.generalisation
    column = last.action if len(update.before) > 1 else 0
    target = last.reward + (0 if last.terminated else GAMMA * before(last.next_state).max())
    assert update.backup == last.backup and update.backup.alpha == alpha
    assert update.before == approx(before(last.state)) and update.after == approx(after(last.state))
    assert update.next_state == last.next_state and update.next_values == approx(before(last.next_state))
    assert update.loss_before == approx((target - before(last.state)[column]) ** 2 / 2)
    assert update.loss_after == approx((target - after(last.state)[column]) ** 2 / 2)
    for place in np.ndindex(spread.before.shape[:-1]):
        if spread.axes or spread.before[place].any():  # Walls and exits hold 0.
            assert spread.before[place] == approx(before(spread.states[place]))
            assert spread.after[place] == approx(after(spread.states[place]))


def td_error(last, values):
    ahead = 0 if last.terminated else GAMMA * values(last.next_state).max()
    return last.reward + ahead - values(last.state)[last.action if len(values(last.state)) > 1 else 0]


def test_a_table_writes_one_entry_even_where_actions_tie(tmp_path):
    live_run = live(maze_file(tmp_path, "S . G"), **PLAIN, initial_q=0.5, step_limit=2)
    for arrays, explanation in steps_of_every_kind(live_run):
        last, table, q = explanation.last, explanation.model, arrays["model.q"]
        moved = q.copy()
        moved[last.state, last.action] += ALPHA * td_error(last, q.__getitem__)
        check_update(explanation, q.__getitem__, moved.__getitem__)
        assert (table.size, table.row, table.next_row, table.written) == (3, last.state, last.next_state, 1)
        assert [row.number for row in table.rows] == [0, 1, 2]
        assert np.array([(row.before, row.after) for row in table.rows]) == approx(np.stack((q, moved), 1))
        assert np.argwhere(explanation.generalisation.change).tolist() == [[last.state, last.action]]


def test_a_tables_traces_write_the_whole_path():
    live_run = live("rooms", **PLAIN | {"lambda": LAMBDA}, rule="sarsa", traces="accumulating", living_reward=-1)
    z = np.zeros_like(live_run.run.q)
    for _ in range(12):
        _, explanation = step(live_run)
        last = explanation.last
        z *= GAMMA * LAMBDA
        z[last.state, last.action] += 1
        assert explanation.model.trace == approx(z[last.state, last.action])
        assert explanation.model.written == np.count_nonzero(z)
        assert explanation.generalisation.change == approx(ALPHA * last.td_error * z)
        assert explanation.update.next_values[explanation.update.next_column] == last.next_value


def test_double_q_explains_the_estimate_that_moved_and_the_one_that_judged(tmp_path):
    live_run, moved = live(maze_file(tmp_path, "S . G"), 40, **PLAIN, rule="double-q", living_reward=-0.1), set()
    for _ in range(8):
        arrays, explanation = step(live_run)
        last, update = explanation.last, explanation.update
        mine, other = [arrays["model.q"], arrays["second.q"]][:: 1 if last.backup.formula.value == "Q₁" else -1]
        assert update.before == approx(mine[last.state]) and update.next_values == approx(other[last.next_state])
        assert mine[last.next_state, update.next_column] == mine[last.next_state].max()
        moved.add(last.backup.formula.value)
    assert len(moved) == 2


@pytest.mark.parametrize("rule", ["dyna-q", "monte-carlo"])
def test_the_other_backups_of_a_step_are_no_part_of_the_one_that_is_shown(tmp_path, rule):
    live_run = live(maze_file(tmp_path, "S . . G"), 20, **PLAIN, rule=rule, living_reward=-0.1, initial_q=0)
    while (found := step(live_run))[1].last.backups_made < 3:
        assert found[1].update is None and found[1].code.lines
    arrays, explanation = found
    backup, q = explanation.last.backup, arrays["model.q"]
    assert np.count_nonzero(live_run.run.q != q) > 1
    assert explanation.generalisation.before == approx(q)
    q[backup.state, backup.column] += ALPHA * backup.td_error
    assert explanation.generalisation.after == approx(q)


def test_each_measurement_falls_into_its_bin_and_so_to_a_row():
    counts = (2, 3, 4, 5)
    live_run = live("cartpole", **PLAIN, agent="binned", bins=counts, step_limit=3)
    variables = live_run.run.world.variables(live_run.run.settings)
    edges = [np.linspace(each.low, each.high, count + 1) for each, count in zip(variables, counts, strict=True)]

    def bins(state):
        return [int(np.digitize(value, each[1:-1])) for value, each in zip(state, edges, strict=True)]

    def row(state):
        return np.ravel_multi_index(bins(state), counts)

    for arrays, explanation in steps_of_every_kind(live_run):
        last, table, q, moved = explanation.last, explanation.model, arrays["model.q"], arrays["model.q"].copy()
        moved[row(last.state), last.action] += ALPHA * td_error(last, lambda state, q=q: q[row(state)])
        check_update(explanation, lambda state, q=q: q[row(state)], lambda state, q=moved: q[row(state)])
        assert [(each.value, each.bin) for each in table.bins] == list(zip(last.state, bins(last.state), strict=True))
        assert all(each.edges == approx(expected) for each, expected in zip(table.bins, edges, strict=True))
        assert table.row == row(last.state) == sum(each.bin * each.stride for each in table.bins)
        assert table.next_row == row(last.next_state)
        assert explanation.generalisation.change.any(axis=2).mean() == approx(1 / 20)  # One block of the map.


def test_a_growing_table_adds_a_row_and_changes_nothing_else():
    live_run = live("cartpole", 4, **PLAIN, agent="tabular", initial_q=2)
    _, explanation = step(live_run)
    table, action = explanation.model, explanation.last.action
    row = next(each for each in table.rows if each.number == table.row)
    assert (table.size, len(table.rows), table.is_new, table.next_row, table.written) == (5, 5, True, None, 1)
    assert row.before == (2, 2) and row.after[action] == approx(2 + ALPHA * (1 + GAMMA * 2 - 2))
    assert not explanation.generalisation.change.any()


def features_of(name, run):
    """The textbook's definition of each set, and whether a step is divided by |x|²."""
    low, high = run.agent.plan.low, run.agent.plan.high

    def quadratic(state):
        s = (2 * np.array(state) - low - high) / (high - low)
        return np.array([1, *s, *(a * b for a, b in itertools.combinations_with_replacement(s, 2))])

    def fourier(state):
        waves = np.array([each[::-1] for each in itertools.product(range(2), repeat=4)])
        return np.cos(np.pi * waves @ np.clip((state - low) / (high - low), 0, 1))

    def tiles(state):
        x, place = np.zeros((2, 3, 3, 3, 3)), 2 * np.clip((state - low) / (high - low), 0, 1)
        for tiling in range(2):
            x[(tiling, *(place + tiling / 2).astype(int))] = 1
        return x.ravel()

    sets = {"raw": lambda state: np.array([1, *state]), "quadratic": quadratic, "fourier": fourier, "tiles": tiles}
    return sets[name], name != "raw"


def by_feature(name, weights):
    return weights if name == "tiles" else weights.T


SIZES = {"raw": {}, "quadratic": {}, "fourier": {"order": 1}, "tiles": {"tilings": 2, "tiles": 2}}


@pytest.mark.parametrize(("name", "rule"), [*((name, "q-learning") for name in SIZES), ("raw", "prediction")])
def test_a_linear_update_can_be_redone_on_paper(name, rule):
    policy = {"policy": "random"} if rule == "prediction" else {}
    choices = PLAIN | SIZES[name] | policy
    live_run = live("cartpole", **choices, agent="linear", features=name, rule=rule, step_limit=3)
    features, normalised = features_of(name, live_run.run)
    for arrays, explanation in steps_of_every_kind(live_run):
        last, linear, w = explanation.last, explanation.model, by_feature(name, arrays["model.weights"])
        x, column, moved = features(last.state), 0 if policy else last.action, w.copy()
        size = ALPHA / (x @ x) if normalised else ALPHA
        delta = td_error(last, lambda state, w=w: features(state) @ w)
        moved[:, column] += size * delta * x
        check_update(explanation, lambda state, w=w: features(state) @ w, lambda state, w=moved: features(state) @ w)
        listed = np.flatnonzero(x) if name == "tiles" else np.arange(len(x))
        assert (linear.feature_count, len(set(linear.names)), linear.column) == (len(x), len(listed), column)
        assert linear.x == approx(x[listed]) and linear.before == approx(w[listed])
        assert linear.after == approx(moved[listed]) and linear.after.shape[1] == (1 if policy else 2)
        assert linear.step_size == approx(size) and linear.length == (approx(x @ x) if normalised else None)
        (move,) = linear.moves
        assert move.size == approx(size * delta) and linear.before + move.size * move.direction == approx(linear.after)
    if name == "quadratic":
        assert linear.names[:2] + linear.names[5:7] == ("bias", "position", "position²", "position × speed")
    if name == "fourier":
        assert linear.names[:3] == ("bias", "wave 1,0,0,0", "wave 0,1,0,0")


@pytest.mark.parametrize("name", ["raw", "fourier", "tiles"])
@pytest.mark.parametrize("traces", ["accumulating", "true-online"])
def test_a_linear_models_traces_are_those_of_the_book(name, traces):
    choices = PLAIN | SIZES[name] | {"lambda": LAMBDA, "traces": traces}
    live_run = live("cartpole", **choices, agent="linear", features=name, rule="sarsa", step_limit=4)
    features, normalised = features_of(name, live_run.run)
    z, old = 0, 0.0
    for _ in range(7):
        arrays, explanation = step(live_run)
        last, linear, w = explanation.last, explanation.model, by_feature(name, arrays["model.weights"])
        x = np.outer(features(last.state), np.eye(2)[last.action])
        d, q = x / (x * x).sum() if normalised else x, (w * x).sum()
        ahead = (features(last.next_state) @ w)[explanation.update.next_column]
        delta, z = last.reward + GAMMA * ahead - q, GAMMA * LAMBDA * z
        if traces == "true-online":
            z = z + (1 - ALPHA * (z * x).sum()) * d
            moved = w + ALPHA * (delta + q - old) * z - ALPHA * (q - old) * d
        else:
            z = z + d
            moved = w + ALPHA * delta * z
        listed = np.flatnonzero(z.any(axis=1)) if name == "tiles" else np.arange(len(w))
        assert linear.z == approx(z[listed]) and linear.after == approx(moved[listed])
        assert linear.before + sum(move.size * move.direction for move in linear.moves) == approx(linear.after)
        assert linear.old_value == (approx(old) if traces == "true-online" else None)
        z, old = (0, 0.0) if last.ended else (z, ahead)


@pytest.mark.parametrize("name", ["raw", "fourier"])
def test_the_residual_gradient_moves_along_the_next_states_features_too(name):
    choices = PLAIN | SIZES[name] | {"rule": "residual-gradient", "policy": "random"}
    live_run = live("cartpole", **choices, agent="linear", features=name, step_limit=3)
    features, normalised = features_of(name, live_run.run)
    for arrays, explanation in steps_of_every_kind(live_run):
        last, linear, w = explanation.last, explanation.model, arrays["model.weights"].T
        x, next_x = features(last.state), features(last.next_state) * (not last.terminated)
        size = td_error(last, lambda state, w=w: features(state) @ w) * ALPHA / (x @ x if normalised else 1)
        moved = w + size * (x - GAMMA * next_x)[:, None]
        check_update(explanation, lambda state, w=w: features(state) @ w, lambda state, w=moved: features(state) @ w)
        assert [move.symbol for move in linear.moves] == ["x", "x′"][: 2 - last.terminated]
        assert linear.before + sum(move.size * move.direction for move in linear.moves) == approx(moved)


def test_a_worlds_own_features_have_no_bias():
    live_run = live("baird")
    while not (found := step(live_run))[1].last.alpha:
        assert (found[1].model.after == found[1].model.before).all()
    arrays, explanation = found
    x, linear, last = live_run.run.world.own_features()[0][explanation.last.state], explanation.model, explanation.last
    assert linear.bias is None and linear.x == approx(x)
    assert linear.after[:, 0] == approx(arrays["model.weights"][0] + last.alpha * last.td_error * x)


@pytest.mark.parametrize("world", ["classic", "cartpole"])
def test_a_users_features_have_their_names_and_may_share_weights(tmp_path, world):
    path = tmp_path / "mine.py"
    path.write_text("def features(state, action):\n    return {'one': 1.0, 'move': action - 0.5}\n")
    live_run = live(world, 40, **PLAIN, features=str(path))
    arrays, explanation = step(live_run)
    last, linear, w = explanation.last, explanation.model, arrays["model.weights"][0, :2]
    f = np.array([(1, action - 0.5) for action in range(live_run.run.actions)])
    assert linear.names == ("one", "move") and linear.inputs == approx(f.T) and w.all()
    moved = w + ALPHA * td_error(last, lambda state: f @ w) * f[last.action]
    assert linear.after[:, linear.weight_column] == approx(moved)
    assert (linear.inputs * linear.before).sum(axis=0) == approx(explanation.update.before)


NETWORK = {"agent": "neural", "hidden": (5, 3), "gamma": GAMMA, "target_period": 7, "replay_size": 100}


def unpacked(flat, sizes=(4, 5, 3, 2)):
    """A flat array's layers, each [input, unit]. The output layer is stored the other way round."""
    layers, rest = [], flat.astype(float)
    for inputs, units in itertools.pairwise(sizes):
        weights, biases, rest = np.split(rest, [inputs * units, (inputs + 1) * units])
        layers.append((weights.reshape(inputs, units) if len(rest) else weights.reshape(units, inputs).T, biases))
    return layers


def flat(layers):
    return np.concatenate([np.ravel(part) for layer in layers for part in layer])


def forward(run, flat_weights, state, nudges=(0, 0, 0)):
    low, high = run.agent.plan.low, run.agent.plan.high
    layers = [(2 * np.array(state) - low - high) / (high - low)]
    for depth, (weights, biases) in enumerate(unpacked(flat_weights)):
        sums = layers[-1] @ weights + biases + nudges[depth]
        layers.append(sums if depth == 2 else np.maximum(sums, 0))
    return layers


def slopes(function, at):
    return np.array([(function(at + 1e-6 * each) - function(at - 1e-6 * each)) / 2e-6 for each in np.eye(len(at))])


def loss_of(run, weights, batch):
    backups = [each.backup for each in batch]
    return sum((each.target - forward(run, weights, each.state)[-1][each.column]) ** 2 / 2 for each in backups)


def check_gradient(run, network, weights):
    expected = slopes(lambda nudged: loss_of(run, nudged, network.batch), weights.astype(float))
    assert network.whole_batch and np.abs(expected).max() > 0.1
    assert flat(network.gradient) == approx(flat(unpacked(expected)), rel=1e-3, abs=1e-3)


def test_a_network_learns_from_the_batch_that_it_shows():
    live_run = live("cartpole", 104, **NETWORK, batch=6)
    run, close, ended = live_run.run, {"rel": 1e-4, "abs": 1e-4}, False
    while not ended or run.steps < 114:
        arrays, explanation = step(live_run)
        last, network, ended = explanation.last, explanation.model, ended or explanation.last.terminated
        before, after, lagged = arrays["model.weights"], run.model.online.flat, arrays["model.target"]
        assert flat(network.before) == approx(flat(unpacked(before)))
        assert flat(network.after) == approx(flat(unpacked(after)))
        assert flat(network.lagged.layers) == approx(flat(unpacked(lagged)))
        assert (network.lagged.period, network.lagged.steps_to_copy) == (7, 7 - run.steps % 7)
        assert explanation.update.next_values == approx(forward(run, lagged, last.next_state)[-1], **close)

        memory, steps = network.memory, arrays["replay.steps"]
        assert (memory.size, memory.capacity, memory.newest) == (100, 100, (run.steps - 2) % 100)
        assert memory.endings.tolist() == np.flatnonzero(steps["terminated"]).tolist() != []
        assert len(network.batch) == 6 and network.batch[-1][:2] == (last.backup, None)
        for backup, place, guess_after in network.batch[:-1]:
            state, kept = arrays["replay.states"][place], steps[place]
            ahead = forward(run, lagged, arrays["replay.next_states"][place])[-1].max()
            assert backup.state == tuple(state) and backup.column == kept["action"]
            assert backup.target == approx(kept["reward"] + GAMMA * ahead * (not kept["terminated"]), **close)
            assert backup.before == approx(forward(run, before, state)[-1][backup.column], **close)
            assert guess_after == approx(forward(run, after, state)[-1][backup.column], **close)
        assert network.loss_before == approx(loss_of(run, before, network.batch), rel=1e-3)
        assert network.loss_after == approx(loss_of(run, after, network.batch), rel=1e-3)
        assert np.concatenate(network.activations) == approx(np.concatenate(forward(run, before, last.state)))
    check_gradient(run, network, before)

    def real_loss(nudges):
        return (last.target - forward(run, before, last.state, np.split(nudges, [5, 8]))[-1][last.action]) ** 2 / 2

    assert np.concatenate(network.blame) == approx(slopes(real_loss, np.zeros(10)), rel=1e-3, abs=1e-4)
    spread = explanation.generalisation
    for place in np.ndindex(spread.states.shape[:2]):
        layers = forward(run, before, spread.states[place])
        assert (network.response(0, 4)[place], network.response(1, 2)[place]) == approx((layers[1][4], layers[2][2]))
        assert spread.before[place] == approx(layers[-1], **close)
        assert spread.after[place] == approx(forward(run, after, spread.states[place])[-1], **close)


@pytest.mark.parametrize(
    "choices", [{"rule": "double-q", "batch": 4}, {"batch": 70}, {"replay": False, "target_network": False}]
)
def test_a_networks_gradient_is_that_of_its_whole_batch_however_it_was_gathered(choices):
    live_run = live("cartpole", 5, explaining=False, **NETWORK | choices)
    for _ in range(3):
        live_run.explaining = False
        arrays = live_run.run.snapshot().arrays
        live_run.advance(1)
        live_run.explaining = True
        network, owner = look(live_run).model, "second" if live_run.last.backup.formula.value == "Q₂" else "model"
        check_gradient(live_run.run, network, arrays[f"{owner}.weights"])
        assert all(each.backup.state == tuple(arrays["replay.states"][each.place]) for each in network.batch[:-1])
    assert (network.lagged is None) == (network.memory is None) == ("replay" in choices)
