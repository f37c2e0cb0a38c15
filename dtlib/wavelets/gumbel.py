"""Paper B's model of a subband: block medians of its magnitudes (Fig. 3), and their Gumbel fit."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import sides
from dtlib.simd.jit import kernel

CELL = (2, 2, 2)  # the usual block, whose medians the wavelet engine takes by itself
CHUNK = 2048  # float32 sums stay accurate over this many terms
_POWERS = tuple(np.float32(math.log(2) ** k / math.factorial(k)) for k in range(6, -1, -1))


@kernel(fastmath=True, forceinline=True)
def _half_to_the(power: np.float32) -> np.float32:
    """2 ** -power, for power ≥ 0, in steps that LLVM can vectorise; libm's exp stops it."""
    exponent = -min(power, np.float32(80))
    whole = np.rint(exponent)
    series = np.float32(0)
    for coefficient in _POWERS:
        series = series * (exponent - whole) + coefficient
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


# Inlined, so that one copy exists: two might round differently, fresh and from the cache.
@kernel(fastmath=True, forceinline=True)
def _weighted(samples: np.ndarray, least: np.float32, scale: float) -> tuple[float, float, float]:
    """With z = (sample - least) / scale: the mean weight exp(-z); z's weighted mean, variance."""
    rate = np.float32(1 / (scale * math.log(2)))
    total = first = second = 0.0
    for start in range(0, len(samples), CHUNK):
        s0 = s1 = s2 = np.float32(0)
        for i in range(start, min(start + CHUNK, len(samples))):
            power = (samples[np.uintp(i)] - least) * rate
            weight = _half_to_the(power)
            s0, s1, s2 = s0 + weight, s1 + weight * power, s2 + weight * power * power
        total, first, second = total + float(s0), first + float(s1), second + float(s2)
    centre, square = first / total * math.log(2), second / total * math.log(2) ** 2
    return total / len(samples), centre, square - centre**2


@kernel(fastmath=True)
def fit_rows(rows: np.ndarray) -> np.ndarray:
    """The (location, scale) of each row of non-negative float32 samples."""
    fits = np.empty((len(rows), 2))
    for row in range(len(rows)):
        samples = rows[row]
        # Non-negative floats sort as their bits do, and a minimum of integers vectorises.
        bits, mean = np.int32(2**31 - 1), 0.0
        for i in range(len(samples)):
            bits = min(bits, np.float32(samples[i]).view(np.int32))
        least = np.int32(bits).view(np.float32)
        for i in range(len(samples)):
            mean += samples[i] - least
        mean /= len(samples)
        fits[row, 0], fits[row, 1] = least, 0
        if mean < 1e-30:
            continue
        # The likelihood peaks where scale * (1 + weighted mean of z) = mean. Newton's method
        # finds that root, and bisection catches a step that leaves its bracket.
        low, high, scale = 0.0, mean, mean / 2
        for _ in range(100):
            weight, centre, variance = _weighted(samples, least, scale)
            step = (mean - scale * (1 + centre)) / (1 + variance)
            fits[row, 0] = least - (scale + step) * (math.log(weight) + centre * step / scale)
            fits[row, 1] = scale + step
            if abs(step) < 5e-4 * scale:  # the error that remains is about its square
                break
            low, high = (scale, high) if step > 0 else (low, scale)
            scale = scale + step if low < scale + step <= high else (low + high) / 2
    return fits


def fit_gumbel(samples: ArrayLike) -> tuple[float, float]:
    """Fit a Gumbel distribution by maximum likelihood, to about six digits.

    The samples are real numbers, in any shape. Returns (location, scale), where the scale is zero
    if all samples are equal.

    Examples
    --------
    >>> samples = np.random.default_rng(0).gumbel(5, 2, size=100_000)
    >>> np.round(fit_gumbel(samples), 1).tolist()
    [5.0, 2.0]
    """
    values = np.asarray(samples)
    if values.dtype.kind not in "buif":
        raise ValueError(f"samples must be real numbers, not {values.dtype}")
    if values.size == 0:
        raise ValueError("there are no samples to fit")
    least = float(values.min())
    span = float(values.max()) - least
    if not math.isfinite(span):
        raise ValueError("the samples have NaN or infinite values, or an infinite range")
    unit = (values.reshape(1, -1).astype(float) - least) / (span or 1)
    location, scale = fit_rows(unit.astype(np.float32))[0].tolist()
    return least + span * location, span * scale


def block_medians(magnitudes: ArrayLike, block: Sequence[int] = CELL) -> np.ndarray:
    """The median of each whole block of one subband. Blocks do not overlap.

    `magnitudes` and `block` are both (t, y, x), and the medians are flattened in that order.
    Partial blocks at the far borders are dropped.

    Examples
    --------
    >>> block_medians(np.arange(20).reshape(2, 2, 5)).tolist()
    [8.0, 10.0]
    """
    return middle(sorted_blocks(magnitudes, block))


def middle(rows: np.ndarray) -> np.ndarray:
    """The median of each sorted row."""
    return rows[:, (rows.shape[1] - 1) // 2] / 2 + rows[:, rows.shape[1] // 2] / 2


def sorted_blocks(magnitudes: ArrayLike, block: Sequence[int]) -> np.ndarray:
    """The blocks of `block_medians`, each as a sorted row."""
    values, block = np.asarray(magnitudes), sides("block", block, 3)
    if values.ndim != 3 or values.dtype.kind not in "buif":
        raise ValueError(
            "magnitudes must be one real (t, y, x) subband, such as abs(level[..., band]), "
            f"not {values.dtype} of shape {values.shape}"
        )
    dt, dy, dx = block
    t, y, x = (size // side for size, side in zip(values.shape, block, strict=True))
    if t * y * x == 0:
        raise ValueError(f"a subband of shape {values.shape} is too small for a block of {block}")
    if not np.isfinite(values).all():
        raise ValueError("the magnitudes have NaN or infinite values")
    whole = values[: t * dt, : y * dy, : x * dx]
    whole = np.ascontiguousarray(whole, np.result_type(values, np.float32))
    # A block's rows move as single items, and NumPy's vectorised sort beats its median.
    blocks = whole.view(f"V{dx * whole.itemsize}").reshape(t, dt, y, dy, x).transpose(0, 2, 4, 1, 3)
    rows = blocks.copy().reshape(t * y * x, -1).view(whole.dtype)
    if rows.shape[1] > 8:
        rows.sort()
        return rows
    columns = rows.T.copy()
    for turn in range(len(columns)):  # an odd-even sort, since np.sort is slow on short rows
        low, high = columns[turn % 2 : -1 : 2], columns[turn % 2 + 1 :: 2]
        low[:], high[:] = np.minimum(low, high), np.maximum(low, high)
    return columns.T
