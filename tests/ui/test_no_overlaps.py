"""Every view, in both themes and at the smallest size: nothing overlaps, leaves the window or is not a number."""

import re
from contextlib import nullcontext

import pytest
from coarse import uncompiled_and_coarse
from reading import overlapping
from user import User

from sim.ui.window.session import blank_surface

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


@pytest.mark.parametrize(("worlds", "keys"), VIEWS)
def test_no_text_overlaps_or_is_clipped(worlds, keys):
    user = User(*worlds).learn(20_000)
    # Nothing else needs the kernels of a maze's network, or of the feature sets that X passes through.
    with uncompiled_and_coarse() if (rare := "x" in keys or "4" in keys) else nullcontext():
        user.press(keys).learn(40 if rare else 2000)
    for size, theme in (((1280, 720), "dark"), ((1024, 600), "dark"), ((1280, 720), "light")):
        user.app.theme = theme
        user.session.resize(blank_surface(size))
        texts, window = user.texts(), user.session.canvas.area
        assert [text for text, area in texts if not window.contains(area)] == [], (size, theme)
        assert [text for text, _ in texts if re.search(r"\b(nan|inf)\b", text)] == [], (size, theme)
        assert overlapping(texts) == [], (size, theme)
