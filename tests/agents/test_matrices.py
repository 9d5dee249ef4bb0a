"""The matrix routines, against NumPy in 64 bits, and compiled against plain Python to the bit."""

import functools
import inspect
import itertools

import numpy as np
import pytest

from agents.jit import cache, kernels, libraries, machine_code, matrices
from agents.jit.compiler import product_code
from agents.jit.kernels import kernel

ROOM = 144
SHAPES = [
    *itertools.product((1, 3, 9), (3, 34), (1, 16, 30, 40, 50, 70, 85, 96, 117, 128)),
    (37, 70, 117),
    (33, 130, 16),
]


def every_routine(out, gated, values, turned, copy, left, right, start):
    matrices.product(out, left.T, right, start)
    matrices.gated_product(gated, left.T, right, out)
    matrices.rectified_product(out, left.T, right, out)
    matrices.inner_products(values, out, right[:3], start[: len(values[0])])
    matrices.transpose(turned, right)
    matrices.copy_row(copy, right[0])
    return matrices.same_bits(right[0], copy) and not matrices.same_bits(right[0], start)


def for_the_other_kind_of_processor(monkeypatch, folder):
    """Returns `every_routine` as a new function, whose machine code is kept apart from all the rest."""
    other = product_code.NARROW if product_code.TUNING is product_code.WIDE else product_code.WIDE
    monkeypatch.setattr(product_code, "TUNING", other)
    monkeypatch.setattr(cache, "cache_folder", lambda: folder)
    monkeypatch.setattr(kernels, "_codes", {})
    for module, name in (machine_code, "_engine"), (libraries, "load_matrix_routines"):
        monkeypatch.setattr(module, name, functools.cache(inspect.unwrap(getattr(module, name))))
    return type(every_routine)(every_routine.__code__, globals())


@pytest.mark.parametrize(
    ("share_of_zeros", "order", "processor"),
    [(0, "C", "this"), (0.8, "C", "this"), (0.8, "F", "this"), (0.4, "C", "other")],
)
def test_every_shape_of_tile_gives_the_true_product_and_the_bits_of_plain_python(
    share_of_zeros, order, processor, monkeypatch, tmp_path
):
    compiled = every_routine if processor == "this" else for_the_other_kind_of_processor(monkeypatch, tmp_path)
    rng = np.random.default_rng(0)
    for rows, depth, columns in SHAPES:
        left, right = rng.normal(size=(depth, rows)).astype("f4"), rng.normal(size=(depth, columns)).astype("f4")
        left[rng.random(left.shape) < share_of_zeros] = 0
        left = np.asarray(left, order=order)
        start = rng.normal(size=ROOM).astype("f4")
        start[: columns - 1] = right[0, :-1]
        plain, fast = (
            (*np.ones((2, rows, ROOM), "f4"), np.ones((rows, 3)), np.ones((ROOM, ROOM), "f4"), np.ones(ROOM, "f4"))
            for _ in range(2)
        )
        for routine, results in (every_routine, plain), (kernel(compiled, *fast, left, right, start), fast):
            assert routine(*results, left, right, start)
            out, gated, values, turned, copy = results
            once = left.T.astype(float) @ right
            expected = np.maximum(start[:columns] + 2 * once, 0)
            assert gated[:, :columns] == pytest.approx(once * (start[:columns] + once > 0), abs=1e-4)
            assert out[:, :columns] == pytest.approx(expected, abs=1e-4)
            assert values == pytest.approx(start[:3] + expected @ right[:3].T, abs=1e-3)
            assert np.array_equal(turned[:columns, :depth], right.T)
            assert (out[:, columns:] == 1).all()
            assert (gated[:, columns:] == 1).all()
            assert (copy[columns:] == 1).all()
        assert [array.tobytes() for array in plain[:3]] == [array.tobytes() for array in fast[:3]]


def test_a_product_is_rounded_once_even_where_64_bits_would_make_a_tie():
    """The sum is 2⁻⁷⁰ short of halfway between two 32-bit floats."""
    odd, out = 1 + 2.0**-23, np.zeros(1, "f4")
    matrices.product(out, np.float32([odd]), np.float32([[(1 - 2.0**-23) * 2.0**-24]]), np.float32([odd]))
    assert out[0] == odd
