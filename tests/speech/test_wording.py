"""Captions are worded as a lecturer would say them."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.speech.wording import spoken
from sim.tex.captions import LOWERED, RAISED

LESSONS = Path(__file__).parents[2] / "assets" / "lessons"


@pytest.mark.parametrize(
    ("caption", "words"),
    [
        ("Q(S′, A′) = −0.50", "Q of S prime, A prime equals minus 0.5"),
        ("Q(s', a') is -1", "Q of s prime, A prime is minus 1"),
        (
            r"$Q(S,A) \leftarrow Q(S,A) + \alpha[R + \gamma \max_a Q(S', a) - Q(S,A)]$",
            "Q of S, A becomes Q of S, A plus alpha times, "
            "R plus gamma times the max over A of Q of S prime, A minus Q of S, A",
        ),
        (r"$R_{t+1} + \gamma V(S_{t+1})$", "R t plus 1 plus gamma times V of S t plus 1"),
        (r"$\alpha\delta\nabla\hat{v}(S,\mathbf{w})$", "Alpha times delta times the gradient of v hat of S, w"),
        (r"$\sum_{n=1}^\infty \lambda^{n-1}$", "The sum over n equals 1 to infinity of lambda to the power n minus 1"),
        (r"$\frac{1}{n}$ and $\kappa\sqrt{\tau}$", "1 over n and kappa times the square root of tau"),
        ("So π(a|s), |δ| and ‖x‖².", "So pi of A given s, the size of delta and the length of x squared."),
        ("So γ⁴ = .66, not 1.000 or 10.0.", "So gamma to the power 4 equals 0.66, not 1 or 10."),
        ("1,000 or 12k or 1e-05 or 50%", "1,000 or 12 thousand or 1 times 10 to the power minus 5 or 50 percent"),
        ("Q(s, →) rose: 0.00 → 0.50. Go ↑ then ←.", "Q of s, right rose: 0 goes to 0.5. Go up then left."),
        ("TD(0), ε-greedy and Dyna-Q+ (with a bonus).", "TD 0, epsilon-greedy and Dyna-Q plus, with a bonus."),
        ("It is 1. δ is not.", "It is 1. Delta is not."),
        ("Make α a little larger.", "Make alpha a little larger."),
    ],
)
def test_symbols_and_numbers_are_put_into_words(caption, words):
    assert spoken(caption) == words


@pytest.mark.parametrize("prose", ["The agent's well-known max is 100, and/or less.", "Ça va très bien. Привет!"])
def test_prose_is_left_alone(prose):
    assert spoken(prose) == prose


def test_no_symbol_in_a_bundled_lesson_is_left_for_the_voice_to_guess():
    steps = [
        step for path in LESSONS.rglob("*.toml") for step in tomllib.loads(path.read_text("utf-8")).get("step", [])
    ]
    captions = [re.sub(r"\{[a-z_]{5,}(:[^}]*)?\}", "1", step.get("speak", step.get("say", ""))) for step in steps]
    assert captions
    assert [words for words in map(spoken, captions) if re.search(r"[^A-Za-z0-9 .,:;?!'’“”\"—-]", words)] == []


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(["a", "Q", *"γδ ()[]|_^′-→/.0e∑", *RAISED.values(), *LOWERED.values()]))
def test_any_jumble_of_symbols_comes_out_as_words(jumble):
    assert spoken(jumble).isascii()
