"""The numbers on the inside view's cards, redone by plain NumPy from the weights before the step."""

import re

import numpy as np
import pytest
from command_line import report
from pytest import approx
from reading import number, numbers, overlapping
from user import User, same_memory

from agents.catalog import RULES
from sim.views.cards import Message
from sim.views.ink import Label
from sim.views.inside import Batch, Binning, Bowl, Countdown, Heat, MemoryStrip, Sheet, Sum, Unit, Wiring

RAW = {"agent": "linear", "features": "raw", "alpha": 0.05, "gamma": 0.9}


def stepped(world, steps, until=lambda last: not last.ended, **choices):
    """A window on the third beat of a step, and the run as it was before that step."""
    user = User(world, drawn=False, **choices).learn(steps).press("y")
    while True:
        before = user.run.copy()
        if until(user.press("n n n").run.last):
            return user.start_drawing(), before


def block(user, beat, kind):
    return next(each for each in user.view.world.beats[beat].blocks if isinstance(each, kind))


def columns(sheet, rows=slice(None)):
    """Each column's numbers, under its heading."""
    cells = zip(sheet.headings[1:], list(zip(*sheet.rows[rows], strict=True))[1:], strict=True)
    return {head.text: np.array([number(each.text) for each in column if each.text]) for head, column in cells}


def worked(user, beat):
    return numbers("".join(term.number for (term,) in block(user, beat, Sum).groups))


@pytest.mark.parametrize("ending", ["none", "fell", "time limit"])
def test_a_linear_update_can_be_redone_on_paper(ending):
    wanted = {"none": (False, False), "fell": (True, False), "time limit": (False, True)}[ending]
    limit = 5 if ending == "time limit" else 500
    user, before = stepped(
        "cartpole", 30, lambda last: (last.terminated, last.truncated) == wanted, step_limit=limit, **RAW
    )
    last, weights = user.run.last, np.vstack((before.model.W, before.model.b))
    x, action = np.append(last.state, 1), last.action
    q, y = x @ weights, 1 + 0.9 * (np.append(last.next_state, 1) @ weights).max() * (ending != "fell")
    delta, arrow = y - q[action], "←→"[action]

    predicted = columns(block(user, 0, Sheet))
    assert predicted["x"] == approx(x, abs=6e-4)
    assert approx(np.vstack((weights, q)), abs=6e-4) == np.array([predicted["W ←"], predicted["W →"]]).T
    assert worked(user, 1)[0] == approx(y, abs=6e-4)
    assert number(user.view.world.beats[1].aside.text) == approx(delta, abs=6e-4)
    bowl, after = block(user, 1, Bowl), q[action] + 0.05 * delta * x @ x
    assert numbers(bowl.losses) == approx([delta**2 / 2, (y - after) ** 2 / 2], rel=1e-3)
    assert (bowl.before, bowl.after) == approx((-0.8 * np.sign(delta), 0.8 * (after - y) / abs(delta)))

    moved, (alpha, td_error, size) = columns(block(user, 2, Sheet)), numbers(block(user, 2, Label).text)
    assert (alpha, td_error, size) == approx((0.05, delta, 0.05 * delta), rel=5e-3)
    assert moved["change"] == approx(0.05 * delta * x, abs=6e-4)
    on_paper = moved["w"] + alpha * td_error * moved["x"]
    assert moved[f"new w {arrow}"] == approx(on_paper, abs=1.2e-3)
    assert np.append(user.run.model.W[:, action], user.run.model.b[action]) == approx(on_paper, abs=1e-3)
    said = user.press("b").view.world.sentence
    assert ("reward alone" in said, "time limit" in said) == wanted


@pytest.mark.parametrize(("world", "features"), [("cartpole", "fourier"), ("mountaincar", "tiles")])
def test_the_largest_terms_and_the_rest_add_up_to_the_value(world, features):
    user, before = stepped(world, 40, agent="linear", features=features, **{"lambda": 0})
    sheet, action = block(user, 0, Sheet), user.run.last.action
    *listed, rest, total = ([row[1].text, row[2 + action].text] for row in sheet.rows)
    true = before.values([user.run.last.state])[0, action]
    assert number(total[1]) == approx(true, abs=0.006)
    assert sum(number(x) * number(w) for x, w in listed) + number(rest[1]) == approx(true, abs=0.03)
    assert (
        len(listed) + number(sheet.rows[-2][0].text.replace(",", ""))
        == before.model.parameters().size // before.actions
    )


def test_with_traces_each_weight_moves_by_its_trace():
    user, before = stepped("cartpole", 30, rule="sarsa", **RAW | {"lambda": 0.8})
    moved, action = columns(block(user, 2, Sheet)), user.run.last.action
    true = np.roll(user.run.model.weights[action] - before.model.weights[action], -1)
    assert numbers(block(user, 2, Label).text)[-1] * moved["z"] == approx(true, abs=6e-4)
    assert moved["change"] == approx(true, abs=6e-4)


def test_a_table_reads_a_row_and_writes_one_entry():
    user, before = stepped("classic", 150, lambda last: last.next_value > 0 and abs(last.next_state - last.state) == 1)
    last, name = user.run.last, lambda state: f"{state // 4 + 1}, {state % 4 + 1}"
    for beat, q in ((0, before.model.q), (2, user.run.model.q)):
        sheet = block(user, beat, Sheet)
        shown = {row[0].text: [number(each.text) for each in row[1:]] for row in sheet.rows}
        assert all(shown[name(state)] == approx(q[state], abs=6e-4) for state in range(12) if name(state) in shown)
        lit = [(row[0].text, at) for row in sheet.rows for at, each in enumerate(row[1:]) if each.lit]
        assert lit == [(name(last.state), last.action)]
    green = [number(each.text) for row in block(user, 0, Sheet).rows for each in row[1:] if each.ink == "good"]
    assert green == [approx(before.model.q[last.next_state].max(), abs=6e-4)]
    heat = block(user, 2, Heat)
    assert np.flatnonzero(heat.shares).tolist() == [last.state] and heat.shares.sum() == np.sign(last.td_error)
    assert numbers(heat.words) == approx([1, 9, abs(last.q_after - last.q_before)], rel=5e-3)


def test_a_growing_table_gives_the_rounded_state_and_does_not_number_its_rows():
    user, _ = stepped("cartpole", 8, agent="tabular")
    shown = np.multiply(user.run.last.state, [1, 1, np.degrees(1), np.degrees(1)])
    assert numbers(block(user, 0, Label).text) == approx(shown, rel=5e-3, abs=5e-4)
    assert sorted(row[0].text for row in block(user, 0, Sheet).rows) == ["S", *["another"] * 4]


def test_bins_pick_a_row_and_a_block_of_the_map_changes():
    user, before = stepped("classic", 150, lambda last: last.td_error, agent="binned", bins="2x2")
    row, column = divmod(user.run.last.state, 4)
    shown = [(each.symbol, number(each.value), each.lit) for each in block(user, 0, Binning).measurements]
    assert shown == [("row", row + 1, int(row > 0)), ("column", column + 1, column // 2)]
    assert numbers(block(user, 0, Label).text)[-1] == 2 * (row > 0) + column // 2
    changed = (user.run.q != before.q).any(axis=1).reshape(3, 4)
    assert changed.sum() > 1 and np.array_equal(block(user, 2, Heat).shares != 0, changed)


def test_a_network_shows_its_batch_its_flows_and_what_a_unit_responds_to():
    user, before = stepped(
        "classic",
        25,
        lambda last: last.td_error,
        agent="neural",
        hidden=6,
        batch=4,
        living_reward=-0.1,
        target_period=10,
    )
    last, explained = user.run.last, user.panel.live_run.explanation.model
    (w1, b1), (w2, b2) = explained.before
    x = np.array(before.model_input(last.state))
    hidden = np.maximum(x @ w1 + b1, 0)
    assert hidden @ w2 + b2 == approx(before.values([last.state])[0], abs=1e-5)

    def shares(values):
        return approx(values / np.abs(values).max(), abs=1e-4)

    forwards, backwards, batch = block(user, 0, Wiring), block(user, 2, Wiring), block(user, 1, Batch)
    assert [number(each.text) for each in forwards.outputs] == approx(hidden @ w2 + b2, abs=6e-4)
    assert (forwards.glows[1], forwards.links[1]) == (shares(hidden), shares(hidden[:, None] * w2))
    pull = last.td_error * w2[:, last.action] * (hidden > 0)
    assert (backwards.glows[1], backwards.links[0]) == (shares(pull), shares(np.outer(x, pull)))
    assert [number(each.text) for each in backwards.outputs] == approx(np.eye(4)[last.action] * last.td_error, abs=6e-4)
    assert (len(batch.guesses), batch.guesses[-1], batch.targets[-1]) == (4, last.q_before, last.target)
    loss = numbers(block(user, 1, Label).text.partition("=")[2])[0]
    assert loss == approx(((batch.targets - batch.guesses) ** 2).sum() / 2, rel=1e-3)
    assert len(block(user, 0, MemoryStrip).drawn) == 3
    assert number(block(user, 1, Countdown).words) == -user.run.steps % 10

    unit = int(hidden.argmax())
    user.hover(next(spot.area for spot in user.session.canvas.hotspots if spot.zone == Unit(0, unit)).center)
    response = np.maximum(np.array([before.model_input(state) for state in range(12)]) @ w1 + b1, 0)[:, unit]
    assert block(user, 0, Heat).shares.ravel() == shares(response)


def test_n_and_b_go_through_the_beats_with_the_running_line_lit():
    user, seen = User("classic").learn(50).press("y"), []
    for key in "nnnnbbb":
        inside = user.press(key).view.world
        lit = inside.code.lines[inside.code.lit].text.split()[0].partition("(")[0]
        seen.append((user.run.steps, sum(bool(beat.blocks) for beat in inside.beats), lit))
    beats = (51, 1, "return"), (51, 2, "target"), (51, 3, "self.q.move_towards")
    assert seen == [*beats, (52, 1, "return"), *beats[::-1]]
    assert "→" not in "".join(line.value.text for line in inside.code.lines if line.value)


def test_a_question_hides_the_answer():
    user = User("classic", living_reward=-0.37).press("y k n")
    assert "0.37" in user.reads() and "δ ?" in user.reads() and not re.search("0.370|0.185", user.reads())
    assert "0.185" in user.press("enter").wait(200).reads()


@pytest.mark.parametrize("rule", RULES)
def test_every_algorithm_is_shown_and_looking_changes_nothing(rule):
    user, unwatched = User("classic", rule=rule).press("y"), User("classic", rule=rule, drawn=False)
    for each in (user, unwatched):
        each.learn(3).press("e").wait(3)
    inside = user.view.world
    assert not isinstance(inside.beats, Message) and inside.code.lit is not None
    assert same_memory(user.run, unwatched.run)


@pytest.mark.parametrize("agent", ["tabular", "binned", "linear", "neural"])
@pytest.mark.parametrize("world", ["classic", "cartpole"])
def test_nothing_overlaps_or_is_cut_short_in_the_smallest_hall(world, agent):
    user = User(world, agent=agent, size=(640, 360)).learn(12).press("y z").wait(1)
    texts, window = user.texts(), user.session.canvas.area
    assert "3  Move" in dict(texts) and all(window.contains(area) for _, area in texts)
    assert overlapping(texts) == []


def test_a_headless_run_reports_the_code_that_ran():
    (panel,) = report("--headless --world classic --paused --inside --keys n --living-reward -1")["panels"]
    (line,) = (each for each in panel["code"] if each["text"].strip().startswith("best ="))
    assert line["file"].endswith("q_learning.py") and line["values"]["best"] == panel["last"]["target"] / 0.9 + 1 / 0.9


def test_double_q_does_not_take_its_target_from_the_table_that_is_shown():
    user, _ = stepped("classic", 20, lambda last: not last.ended and last.next_state == last.state + 1, rule="double-q")
    assert [each for row in block(user, 0, Sheet).rows for each in row[1:] if each.ink == "good"] == []


@pytest.mark.parametrize("agent", ["tabular", "linear"])
def test_nothing_is_said_to_move_where_nothing_did(agent):
    user = User("classic", agent=agent, living_reward=0).press("y n n n")
    assert not user.run.model.parameters().any() and user.view.world.sentence.startswith("Nothing moves")


def test_the_rest_of_a_steps_updates_are_counted():
    user = User("classic", rule="monte-carlo").press("y e").wait(3)
    assert f"made {user.run.steps - 1} more updates" in user.view.world.sentence


def test_a_true_online_update_can_be_redone_on_paper():
    user, before = stepped("cartpole", 32, rule="sarsa", traces="true-online", **RAW | {"lambda": 0.8})
    moved, action = columns(block(user, 2, Sheet)), user.run.last.action
    alpha, td_error, drift, *_ = numbers(block(user, 2, Label).text.replace("+ ", ""))
    true = np.roll(user.run.model.weights[action] - before.model.weights[action], -1)
    assert abs(drift) > 0.01
    assert alpha * ((td_error + drift) * moved["z"] - drift * moved["x"]) == approx(true, abs=3e-4)
    assert "in proportion" not in user.view.world.sentence


def test_the_weights_that_moved_are_listed_before_those_that_did_not():
    user, before = stepped(
        "baird", 3, lambda last: last.next_state == 5 != last.state, rule="residual-gradient", policy="random"
    )
    moved = {f"x{each + 1}" for each in np.flatnonzero(user.run.model.weights != before.model.weights)}
    sheet = block(user, 2, Sheet)
    assert "x6" in moved and moved <= {row[0].text for row in sheet.rows} and sheet.headings[0].text == "5 of 8"


def test_the_largest_change_on_the_map_is_no_less_than_the_change_at_s():
    user, _ = stepped("mountaincar", 40, agent="linear", features="tiles", **{"lambda": 0})
    last = user.run.last
    assert numbers(block(user, 2, Heat).words)[-1] == approx(abs(last.q_after - last.q_before), rel=5e-3)


def test_a_users_line_that_wrote_the_value_is_lit(tmp_path):
    (agent := tmp_path / "counting.py").write_text(
        "class Counting:\n"
        "    def __init__(self, task):\n"
        "        self.q, self.steps = [[0.0] * task.actions for _ in range(task.states)], 0\n"
        "    def values(self, state):\n"
        "        return self.q[state]\n"
        "    def learn(self, step):\n"
        "        self.q[step.state][step.action] += 0.25 * step.td_error\n"
        "        self.steps, least = self.steps - 1, float('-inf')\n"
    )
    user = User("classic", agents=[str(agent)], living_reward=-1).press("y n n n").wait(3)
    *_, writing, counting = (code := user.view.world.code).lines
    assert code.lines[code.lit] == writing
    assert (writing.value.text, counting.value.text) == ("Q: 0 → −0.25", "self.steps = −1, least = −∞")
    assert "S is at 3, 1." in user.reads()


def test_a_run_can_be_watched_as_it_diverges():
    user = User("baird", alpha=1).press("y")
    while not user.run.diverged:
        user.learn(7)
    assert user.wait(2).view.world.beats.title.startswith("Diverged")
