"""Numbers as they are written on screen."""

import pytest

from sim.numerals import brief, count, fixed, plain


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
