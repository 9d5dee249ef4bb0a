"""Writes one action's value over a slice as a sum of waves, from the weights of Fourier features."""

import numpy as np

from agents.values.features.fourier import Fourier
from agents.values.model import Array
from sim.views.models import Wave
from sim.worlds.world import State


def scaled(basis: Fourier, variable: int, value: Array | float) -> Array:
    return np.clip((value - basis.low[variable]) / (basis.high[variable] - basis.low[variable]), 0, 1)


def waves_in_slice(basis: Fourier, weights: Array, present: State, axes: tuple[int, int]) -> list[Wave]:
    """Features that differ only in the variables held still are the same wave here, shifted, so they add up to one."""
    count, side = len(present), basis.order + 1
    frequencies = np.indices((side,) * count).reshape(count, -1)[::-1]
    held = [0.0 if variable in axes else float(scaled(basis, variable, at)) for variable, at in enumerate(present)]
    across, up = (frequencies[axis] if axis < count else 0 for axis in axes)
    sums = np.zeros(side ** min(count, 2), complex)
    np.add.at(sums, up * side + across, weights[: basis.size] * np.exp(1j * np.pi * (np.array(held) @ frequencies)))
    sums[0] = sums[0].real  # A flat wave has no phase.
    pairs = zip(np.abs(sums).tolist(), np.angle(sums).tolist(), strict=True)
    return [Wave(number % side, number // side, *pair) for number, pair in enumerate(pairs)]
