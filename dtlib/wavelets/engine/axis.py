"""The filtering of one axis."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dtlib.simd.constants import Constant, unwrap
from dtlib.simd.floats import LANES, ZERO, fill, load, store
from dtlib.simd.jit import inline_kernel, lean_kernel
from dtlib.wavelets.filters import filter_taps

# At level 1 and at later levels: the samples that a cell covers, and that its filters read.
SIDES, WINDOWS = (4, 8), (10, 24)
HALO = 2  # cells
LOWPASS_TAPS = 5  # at level 1


class Banks(NamedTuple):
    """A bank is a (lowpass, highpass) pair of weights for each sample that it meets."""

    lowpass: tuple  # level 1's lowpass alone
    first: tuple  # level 1's bank, for both trees
    even: tuple  # later levels' bank for the tree of even samples
    odd: tuple


@cache
def filter_banks(filters: str) -> Constant:
    """The `Banks` of a set of filters. Read from an array, the taps would cost 8% more time."""
    lowpass, highpass, qshift = filter_taps(filters)
    even = np.column_stack([qshift, (-1) ** np.arange(len(qshift)) * qshift[::-1]])
    banks = np.column_stack([np.pad(lowpass, 1), highpass]), even, even[::-1]
    pairs = (tuple(map(tuple, bank.astype(np.float32))) for bank in banks)
    return Constant(Banks(tuple(lowpass.astype(np.float32)), *pairs))


@lean_kernel
def split_axis(
    filters: Constant, source: np.ndarray, reads: np.ndarray, target: np.ndarray, count: int
) -> None:
    """Filter `count` cells, whose i-th samples start at `source.flat[reads[i]]`.

    `target` has the axes (half, place, cell). Each result is stored as soon as it is known: AVX2
    has too few registers to hold all eight.
    """
    banks = unwrap(filters)
    for cell in range(0, count, LANES):
        if len(reads) == WINDOWS[0]:
            _first_level(banks.first, source, reads, target, cell)
        else:
            _later_level(banks.even, 0, source, reads, target, cell)
            _later_level(banks.odd, 1, source, reads, target, cell)


@inline_kernel
def _first_level(
    bank: tuple, source: np.ndarray, reads: np.ndarray, target: np.ndarray, cell: int
) -> None:
    """The second tree is the first, one sample later. So one window slides along."""
    a, b, c, d, e, f = _six(source, cell, reads, 0, 1)
    for place in range(4):
        g = load(source, cell + reads[place + 6])
        low, high = _weigh(bank, (a + g, b + f, c + e, d))  # mirrored taps are equal
        _put(target, 0, place, cell, low)
        _put(target, 1, place, cell, high)
        a, b, c, d, e, f = b, c, d, e, f, g


@inline_kernel
def _later_level(
    bank: tuple, tree: int, source: np.ndarray, reads: np.ndarray, target: np.ndarray, cell: int
) -> None:
    """One tree. The two take alternate samples, and swap places in the highpass."""
    samples = _six(source, cell, reads, tree, 2) + _six(source, cell, reads, tree + 12, 2)
    for i, (low, high) in enumerate((_weigh(bank, samples[:10]), _weigh(bank, samples[2:]))):
        _put(target, 0, 2 * i + tree, cell, low)
        _put(target, 1, 2 * i + 1 - tree, cell, high)


@inline_kernel
def _six(source: np.ndarray, cell: int, reads: np.ndarray, first: int, step: int) -> tuple:
    """Samples first, first + step, and so on. A tuple stays in registers."""
    return (
        load(source, cell + reads[first]),
        load(source, cell + reads[first + step]),
        load(source, cell + reads[first + 2 * step]),
        load(source, cell + reads[first + 3 * step]),
        load(source, cell + reads[first + 4 * step]),
        load(source, cell + reads[first + 5 * step]),
    )


@inline_kernel
def _weigh(bank: tuple, samples: tuple) -> tuple:
    """The lowpass and the highpass of the samples. The loop unrolls, and zero taps drop out."""
    low = high = fill(ZERO)
    for tap, sample in enumerate(samples):
        low_weight, high_weight = bank[tap]
        if low_weight:
            low = low + low_weight * sample
        if high_weight:
            high = high + high_weight * sample
    return low, high


@inline_kernel
def _put(target: np.ndarray, half: int, place: int, cell: int, values: Any) -> None:
    store(target, (4 * half + place) * target.shape[-1] + cell, values, LANES)
