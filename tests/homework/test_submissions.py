"""Submissions are written from templates, in many styles, with and without each mistake."""

import itertools
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.homework.judging.td_rules import diagnose
from sim.homework.judging.update import Update
from sim.homework.marking.submission import check_file
from sim.user_code import old_gym

TABLES = {
    "array": "np.zeros((n, m))",
    "float32": "np.zeros((n, m), dtype=np.float32)",
    "optimistic": "np.ones((n, m))",
    "lists": "[[0.0] * m for _ in range(n)]",
    "defaultdict": "defaultdict(lambda: np.zeros(m))",
    "dict": "{s: [0.0] * m for s in range(n)}",
    "integers": "np.zeros((n, m), dtype=int)",
    "integer rows": "defaultdict(lambda: np.zeros(m, dtype=int))",
    "optimistic rows": "defaultdict(lambda: np.ones(m))",
}
AHEAD = {
    "q-learning": "max(Q[s2])",
    "sarsa": "Q[s2][a2]",
    "expected-sarsa": "((1 - eps) * max(Q[s2]) + eps * np.mean(Q[s2]))",
}
UPDATE = "Q[s][a] += alpha * (r + gamma * AHEAD * (not term) - Q[s][a])"
FAULTS = {
    "terminal": (" * (not term)", ""),
    "time-limit": ("not term", "not (term or trunc)"),
    "sign": ("+=", "-="),
    "no-discount": ("gamma * ", ""),
    "no-alpha": ("alpha * ", ""),
    "no-subtraction": (" - Q[s][a]", ""),
    "wrong-state": ("AHEAD", "max(Q[s])"),
    "same-action": ("AHEAD", "Q[s2][a]"),
    "argmax-as-value": ("AHEAD", "np.argmax(Q[s2])"),
    "max-from-zero": ("AHEAD", "max(0, *Q[s2])"),
    "redrawn-action": ("AHEAD", "Q[s2][choose(s2)]"),
    "other-rule": ("AHEAD", AHEAD["expected-sarsa"]),
    "stale-state": ("", ""),
    "integer-table": ("", ""),
    "no-learning": ("Q[s][a] +=", "unused ="),
    "unknown": ("- Q[s][a]", "- gamma * 2 * Q[s][a] / 3"),
}
DECAYS = {
    None: "pass",
    "episode": "alpha = 0.5 * 0.99**episode; eps = max(0.1, 0.6 * 0.98**episode)",
    "step": "alpha *= 0.999",
    "visits": "visits[s, a] += 1; alpha = 1 / visits[s, a]",
}
SCRIPT = """
env = ENV
n, m = env.observation_space.n, env.action_space.n
alpha, gamma, eps = 0.5, 0.9, 0.2
visits = Counter()
Q = TABLE
def choose(s):
    return random.randrange(m) if random.random() < eps else int(np.argmax(Q[s]))
def evaluate(test):
    s, over = test.reset()[0], False
    for _ in range(20):
        if not over:
            s, _, *ends, _ = test.step(int(np.argmax(Q[s])))
            over = any(ends)
env.reset(seed=1)
for episode in range(EPISODES):
    s, _ = env.reset()
    a = choose(s)
    while True:
        s2, r, term, trunc, _ = env.step(a)
        DECAY
        a2 = choose(s2)
        UPDATE
        if term or trunc:
            break
        MOVE
    if episode % 15 == 0:
        evaluate(ENV)
evaluate(env)
"""
IMPORTS = "import random\nfrom collections import Counter, defaultdict\nimport gymnasium as gym\nimport numpy as np\n"
AGENT = """
class Student:
    def __init__(self, task):
        n, m = task.states, task.actions
        self.table, self.visits, self.first = TABLE, Counter(), None
    def values(self, state):
        return self.table[state]
    def end_episode(self):
        self.first = None
    def learn(self, step):
        Q, visits, s, a, r, s2 = self.table, self.visits, step.state, step.action, step.reward, step.next_state
        term, trunc, alpha, gamma, eps = step.terminated, step.truncated, step.alpha, step.gamma, step.epsilon
        a2 = NEXT
        choose = lambda s: random.randrange(4) if random.random() < eps else int(np.argmax(Q[s]))
        DECAY
        UPDATE
"""
LAKE, CLIFF, TAXI = (
    'gym.make("FrozenLake-v1")',
    'gym.make("CliffWalking-v1")',
    'gym.make("Taxi-v3", max_episode_steps=40)',
)
WRAPPED = f"gym.wrappers.RecordEpisodeStatistics(gym.wrappers.TimeLimit({CLIFF}, 30))"


def update_line(rule, fault):
    return UPDATE.replace(*FAULTS.get(fault, ("", ""))).replace("AHEAD", AHEAD[rule])


def script(rule="q-learning", fault=None, table="array", env=LAKE, decay=None, style="plain", update=None, episodes=20):
    parts = {
        "ENV": env,
        "EPISODES": str(episodes),
        "TABLE": TABLES[table],
        "DECAY": DECAYS[decay],
        "UPDATE": update or update_line(rule, fault),
        "MOVE": "a = a2" if fault == "stale-state" else "s, a = s2, a2",
    }
    text = re.sub("|".join(parts), lambda match: parts[match[0]], SCRIPT)
    if style == "attribute":
        text = "class Agent: pass\nagent = Agent()\n" + re.sub(r"\b(Q|gamma)\b", r"agent.\1", text)
    if style == "main":
        for old, new in {"Q": "knowledge", "alpha": "lr", "gamma": "DISCOUNT"}.items():
            text = re.sub(rf"\b{old}\b", new, text)
        text = f"def main():{textwrap.indent(text, '    ')}\nif __name__ == '__main__':\n    main()\n"
    return IMPORTS + text


def agent(rule="q-learning", fault=None, table="array", line="pass", update=None):
    if fault == "stale-state":
        line = "s = self.first = s if self.first is None else self.first"
    text = AGENT.replace("TABLE", TABLES[table]).replace("UPDATE", update or update_line(rule, fault))
    return IMPORTS + text.replace("DECAY", line).replace("NEXT", "step.next_action or 0" if rule == "sarsa" else "0")


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("shape", ["array", "dict", "attribute", "class"])
def test_each_fault_is_named_in_each_shape(check, shape, fault):
    tables = {
        "terminal": ("optimistic", "optimistic rows"),
        "integer-table": ("integers", "integer rows"),
    }.get(fault, ("float32" if shape == "attribute" else "array", "defaultdict"))
    table = tables[shape == "dict"]
    env = WRAPPED if fault in ("max-from-zero", "integer-table", "time-limit") else LAKE  # They do no harm on a lake.
    text = {
        "array": script(fault=fault, table=table, env=env, style="main"),
        "dict": script(fault=fault, table=table, env=WRAPPED, episodes=40 if fault == "terminal" else 12),
        "attribute": script(
            fault=fault, table=table, env=env, style="attribute", decay=None if fault == "unknown" else "episode"
        ),
        "class": agent(fault=fault, table=table),
    }[shape]
    result = check(text, "q-learning" if fault == "other-rule" else None)
    assert (result.verdict, result.fault) == ("wrong", fault), result.message
    assert re.match(r"Step \d+, state \d+, action [a-z]+: Q should ", result.message)


STYLES = zip(
    itertools.product(AHEAD, DECAYS),
    itertools.cycle(["array", "float32", "optimistic", "lists", "defaultdict", "dict", "float32"]),
    itertools.cycle([LAKE, CLIFF, WRAPPED, LAKE, TAXI]),
    itertools.cycle(["plain", "main", "attribute"]),
)


@pytest.mark.parametrize(("rule", "decay", "table", "env", "style"), [(*first[:2], *rest) for first, *rest in STYLES])
def test_a_right_script_is_right(check, rule, decay, table, env, style):
    result = check(script(rule, None, table, env, decay, style))
    assert (result.verdict, result.rule, result.gamma) == ("right", rule, 0.9), result.message
    assert decay or result.alpha == 0.5


@pytest.mark.parametrize("rule", AHEAD)
@pytest.mark.parametrize("line", ["pass", "alpha, gamma = 0.2, 1", DECAYS["visits"]])
def test_a_right_agent_is_right_with_the_given_settings_or_its_own(check, rule, line):
    result = check(agent(rule, line=line, table="float32"))
    assert (result.verdict, result.rule) == ("right", rule), result.message


OTHER_METHODS = {
    "monte carlo": """seen = globals().setdefault("steps", []); seen.append((s, a, r)); G = 0
        while (term or trunc) and seen: x, y, z = seen.pop(); G = z + gamma * G; Q[x][y] += alpha * (G - Q[x][y])""",
    "traces": """e = globals().setdefault("e", np.zeros(Q.shape)); e *= 0.8; e[s, a] += 1
        Q += alpha * (r + gamma * Q[s2][a2] * (not term) - Q[s][a]) * e""",
    "two steps": """old = globals().get("last"); globals()["last"] = None if term or trunc else (s, a, r)
        if old: Q[old[:2]] += alpha * (old[2] + gamma * r + gamma**2 * Q[s2][a2] - Q[old[:2]])""",
    "double": """B = globals().setdefault("model", np.zeros(Q.shape)); x, y = (Q, B)[::random.choice([1, -1])]
        x[s, a] += alpha * (r + gamma * y[s2, x[s2].argmax()] * (not term) - x[s, a]); del x, y, B""",
    "dyna": """known = globals().setdefault("steps", []); known.append((s, a, r, s2, term))
        for x, y, z, w, t in (known[-1], random.choice(known)):
            Q[x, y] += alpha * (z + gamma * Q[w].max() * (not t) - Q[x, y])""",
    "scaled rewards": update_line("q-learning", None).replace("(r +", "((r - 1) / 10 +"),
    "a penalty at the end": update_line("q-learning", None).replace("(r +", "(r - 5 * term +"),
}


@pytest.mark.parametrize("method", OTHER_METHODS)
@pytest.mark.parametrize("write", [script, agent])
def test_other_methods_are_unchecked(check, write, method):
    result = check(write(update=OTHER_METHODS[method]))
    assert result.verdict == "unchecked", result.message


def test_a_maximum_over_legal_actions_is_not_taken_for_a_redrawn_action(check):
    line = UPDATE.replace("AHEAD", "Q[s2][_['action_mask'] == 1].max()")
    assert check(script(env=TAXI, update=line)).verdict == "unchecked"


def test_a_policy_stored_apart_is_not_taken_for_a_redrawn_action(check):
    line = UPDATE.replace("AHEAD", "Q[s2][visits[s2]]") + "; visits[s] = Q[s].argmax()"
    assert check(script(update=line)).verdict != "wrong"


def test_the_message_gives_the_first_wrong_step_in_numbers(check):
    assert check(script(fault="sign", env=WRAPPED).replace("0.9, 0.2", "0.9, 0")).message == (
        "Step 1, state 36, action up: Q should go from 0 to −0.5, but went to 0.5. The update is subtracted, "
        "so its sign is wrong. "
        "See homework.py, line 27."
    )


def test_looking_past_the_end_is_only_a_note_where_terminal_rows_are_zero(check):
    result = check(script(fault="terminal"))
    assert result.verdict == "right"
    assert "past the end" in result.notes[0]


def test_a_missing_mask_is_wrong_where_a_terminal_state_is_also_played_from(check):
    text = script(fault="terminal", table="defaultdict", env='gym.make("Blackjack-v1")', episodes=900)
    result = check(text.replace("env.observation_space.n", "None").replace("0.5, 0.9", "0.01, 0.9"))
    assert (result.fault, result.alpha) == ("terminal", 0.01)


def test_a_gamma_and_alpha_of_one_may_be_meant(check):
    assert check(script(env=CLIFF, episodes=40).replace("0.5, 0.9", "1, 1")).message == (
        "Q-learning, with α = 1 and γ = 1. Its greedy policy is worth −13 from the start, and the best is worth −13."
    )


@pytest.mark.parametrize("write", [script, agent])
@pytest.mark.parametrize(
    ("update", "verdict", "words"),
    [
        ("Q[s][a] = (1 - alpha) * Q[s][a] + alpha * (r + gamma * max(Q[s2]) * (not term))", "right", "Q-learning"),
        ("Q[s][a] = alpha * Q[s][a] + (1 - alpha) * (r + gamma * max(Q[s2]) * (not term))", "unchecked", "1 − α"),
        ("Q[s][a] += gamma * (r + alpha * max(Q[s2]) * (not term) - Q[s][a])", "wrong", "changed places"),
        (UPDATE.replace("AHEAD", "np.mean(Q[s2])"), "unchecked", "plain mean"),
    ],
)
def test_a_slip_that_is_a_right_update_with_other_settings_is_not_passed(check, write, update, verdict, words):
    result = check(write(update=update).replace("0.5, 0.9", "0.2, 0.9"))
    assert result.verdict == verdict and words in result.message, result.message


def test_q_learning_does_not_pass_for_expected_sarsa(check):
    assert check(script(), "expected-sarsa").fault == "other-rule"


def test_a_table_of_16_bits_is_unchecked_and_says_why(check):
    assert "16-bit" in check(script(table="float32").replace("float32", "float16")).message


def test_an_epsilon_that_is_worked_out_draws_no_note(check):
    text = script().replace("    a = choose(s)", "    eps = max(0.05, 1 - episode / 4000)\n    a = choose(s)")
    result = check(text)
    assert (result.mark, result.notes) == (1, ())


def test_habits_are_notes(check):
    assert "first action" in check(script(env=WRAPPED)).notes[0]
    assert "step.td_error" in check(agent(update="Q[s][a] += alpha * step.td_error")).notes[0]
    assert check(agent()).notes == ()


@pytest.mark.parametrize("text", [script(update="1 / 0"), agent(update="1 / 0"), "import os\n1 / 0 +\n"])
def test_a_crash_is_a_failure_with_its_line(check, text):
    line = text[: text.index("1 / 0")].count("\n") + 1
    result = check(text)
    assert result.verdict == "failed"
    assert f"line {line}:" in result.message


def test_a_crash_that_test_values_caused_is_not_held_against_the_script(check):
    text = script(env=CLIFF, update=update_line("q-learning", None) + "; assert Q.max() <= 0")
    assert check(text).verdict == "right"


CORRIDOR = """
import gymnasium as gym, numpy as np
class Corridor(gym.Env):
    observation_space, action_space, P = gym.spaces.Discrete(6), gym.spaces.Discrete(2), np.zeros((6, 2, 6))
    def reset(self):
        self.s = 0
        return 0
    def step(self, a):
        self.s = max(0, self.s + 2 * a - 1)
        return self.s, -1.0, self.s == 5, {}
class Learner:
    Q = np.zeros((6, 2))
    def values(self, s): return self.Q[s]
    def learn(self, env):
        s, done, Q = env.reset(), False, self.Q
        while not done:
            s2, r, done, _ = env.step(a := np.random.randint(2))
            Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() * (not done) - Q[s, a])
            s = s2
env, learner = Corridor(), Learner()
for _ in range(12): learner.learn(env)
"""
OLD_STEP = "s2, r, term, trunc, _ = env.step(a)", "s2, r, done, info = env.step(a)"
OLD_RESET = "s, _ = env.reset()", "s = env.reset()"
OLD_IMPORT = "import gymnasium as gym", "import gym"


def test_a_home_made_world_and_learner_are_judged_on_their_own_terms(check):
    """It has one kind of ending, a P of its own form, and a class with the names of an agent's methods."""
    assert check(CORRIDOR).message == "Q-learning, with α = 0.5 and γ = 0.9."


def test_a_right_script_for_the_old_gym_is_right_with_a_note(check):
    ends = "; trunc = info.get('TimeLimit.truncated', False); term = done and not trunc"
    text = script().replace(*OLD_IMPORT).replace(*OLD_RESET).replace(OLD_STEP[0], OLD_STEP[1] + ends)
    result = check(re.sub(r"def evaluate.*any.ends.", "def evaluate(test): pass", text, flags=re.DOTALL))
    assert (result.verdict, result.notes[-1]) == ("right", old_gym.IMPORT), result.message


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (script().replace(*OLD_STEP), old_gym.STEP),
        (script().replace(*OLD_STEP).replace(*OLD_IMPORT), "non-iterable int object"),
        (script().replace(*OLD_RESET), old_gym.RESET),
        (script(table="defaultdict", style="main").replace(*OLD_RESET).replace(*OLD_IMPORT), old_gym.RESET),
        (script().replace("env.reset(seed=1)", "env.seed(1)"), old_gym.SEED),
        (script().replace("env.reset(seed=1)", "pair = env.reset()\nQ[pair[0] + 99]"), "with size 16"),
        (script().replace("env.reset(seed=1)", "a, b, c, d = range(5)"), "(expected 4)"),
    ],
    ids=["step", "mixed", "reset", "reset with a dict", "seed", "another index", "another unpacking"],
)
def test_only_a_failure_that_the_old_gym_explains_gets_its_hint(check, text, hint):
    result = check(text)
    assert result.verdict == "failed" and result.message.endswith(hint), result.message


def test_a_script_with_no_seed_gets_the_same_result_each_time(check):
    text = script(fault="sign", episodes=6).replace("env.reset(seed=1)", "Q += np.random.default_rng().random()")
    first, second = (check(text) for _ in range(2))
    assert first == second and first.fault == "sign"


def test_control_does_not_pass_for_prediction(check):
    assert check(script(env=WRAPPED, episodes=2), "prediction").verdict == "unchecked"
    assert check(agent() + "    def act(self, state): return misspelt").verdict == "failed"


@pytest.mark.filterwarnings("ignore:act is not called")
def test_an_act_that_a_run_would_not_call_is_not_called(check):
    text = agent().replace("class Student:", "class Student:\n    def act(self, state, epsilon): pass")
    assert check(text).rule == "q-learning"


def test_a_predicting_agent_may_be_a_dict(check):
    text = """
class V(dict):
    def values(self, state): return [self.get(state, 0)]
    def learn(self, step): self[step.state] = self.get(step.state, 0) + step.alpha * step.td_error
"""
    assert check(text).message.startswith("TD(0)")


def test_a_wrong_form_is_shown_at_an_ending_if_that_comes_first():
    updates = [Update(n, 0, 0, n, [1, 0], [0, 2], 1 - 0.5 * (n + 0.8), False, False, 0.5, 0.9) for n in range(2, 30)]
    ending = Update(1, 0, 0, 3, [1, 0], [0, 0], 0, True, False, 0.5, 0.9)
    assert diagnose([ending, *updates], None).mistake[:2] == (ending, "sign")


def test_a_first_state_with_one_action_does_not_make_it_prediction():
    rows = [[1], *[[1, 0]] * 28]
    updates = [
        Update(n, 0, 0, n, row, [0, 2], 1 + 0.5 * (n + 0.8), False, False, 0.5, 0.9) for n, row in enumerate(rows)
    ]
    assert diagnose(updates, None).rule == "q-learning"
    assert "a value for each action" in diagnose(updates, "prediction").doubt


def test_updates_are_judged_only_once_there_are_enough():
    updates = [Update(n, 0, 0, n, [1, 0], [0, 2], 1 - 0.5 * (n + 0.8), False, False, 0.5, 0.9) for n in range(1, 30)]
    assert diagnose(updates[:3], "q-learning").mistake is None
    assert diagnose(updates, "q-learning").mistake[:2] == (updates[0], "sign")


@settings(max_examples=6)
@given(
    st.tuples(*map(st.sampled_from, (list(AHEAD), ["array", "optimistic", "lists", "defaultdict"], list(DECAYS)))),
    st.sampled_from([LAKE, WRAPPED, TAXI]),
    st.tuples(*map(st.sampled_from, ([0.05, 0.3, 0.9, 1], [0.5, 0.95, 1], [0, 0.05, 0.3, 0.5, 0.8, 1]))),
    st.integers(3, 30),
)
def test_no_right_script_gets_a_mark_of_zero(tmp_path_factory, style, env, rates, episodes):
    (rule, table, decay), path = style, tmp_path_factory.mktemp("right") / "homework.py"
    text = script(rule, None, table, env, decay, episodes=episodes).replace("0.5, 0.9, 0.2", str(rates))
    path.write_text(text, encoding="utf-8")
    result = check_file(path, None, None)
    assert result.mark != 0 or (result.fault == "no-exploration" and rates[2] == 0), result.message
