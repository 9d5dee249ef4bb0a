"""Every view, in both themes and at the smallest size: nothing overlaps, leaves the window or is not a number."""

import itertools
import re
from contextlib import nullcontext

import pytest
from coarse import uncompiled_and_coarse
from user import User

from sim.numerals import brief, count, fixed, plain

VIEWS = [
    (("classic", "cartpole"), "n"),
    (("classic", "cartpole"), "2 n tab 2 n"),
    (("classic", "cartpole"), "3 n tab 1 n"),
    (("classic", "cartpole"), "4 n tab 4 n"),
    (("classic", "cartpole"), "c d n tab x x x e"),
    (("classic", "cartpole"), "i n n tab o"),
    (("classic", "cartpole"), "m tab g e"),
    (("classic",), "c o"),
    (("cartpole",), "n"),
    (("cliff", "walk"), "c n tab c n"),
    (("labyrinth", "bridge"), "c n tab d n"),
]


@pytest.mark.parametrize(("size", "theme"), [((1280, 720), ""), ((1024, 600), ""), ((1280, 720), "h")])
@pytest.mark.parametrize(("worlds", "keys"), VIEWS)
def test_no_text_overlaps_or_is_clipped(worlds, keys, size, theme):
    user = User(*worlds, size=size).learn(20_000)
    # Nothing else needs the kernels of a maze's network, or of the feature sets that X passes through.
    with uncompiled_and_coarse() if (rare := "x" in keys or "4" in keys) else nullcontext():
        user.press(f"{theme} {keys}").learn(40 if rare else 2000)
    texts = [(text, area) for text, area in user.texts() if text]
    window = user.session.canvas.area
    assert [text for text, area in texts if not window.contains(area)] == []
    assert [text for text, _ in texts if re.search(r"\b(nan|inf)\b", text)] == []
    pairs = itertools.combinations(texts, 2)
    assert [(a, b) for (a, first), (b, second) in pairs if first.inflate(-1, -1).colliderect(second)] == []


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (brief(-0.004, signed=True), ".00"),
        (brief(-0.62), "−.62"),
        (brief(0.996), "1.0"),
        (brief(9.96, signed=True), "+10"),
        (fixed(-2.5e7, 2), "−2e7"),
        (plain(-0.04), "−0.04"),
        (count(999_900), "1M"),
        (count(2e15), "2e15"),
    ],
)
def test_numbers_are_rounded_once_and_keep_their_sign(written, expected):
    assert written == expected
