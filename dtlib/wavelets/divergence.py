"""The Kullback–Leibler divergence between Gumbel distributions, and between signatures.

With ratio = scale_p / scale_q and shift = (loc_p - loc_q) / scale_q,

    KL(p ‖ q) = γ (ratio - 1) - log(ratio) + shift - 1 + exp(log Γ(ratio + 1) - shift).
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dtlib.simd.floats import LANES, fill, load, load_four, store
from dtlib.simd.jit import inline_kernel, kernel
from dtlib.simd.special import EXP_RANGE, exp, log_gammas

FLOOR = 1e-3  # grey levels: stands in for the parameters of an empty subband
LOG_CEILING = 690.0  # a divergence above exp(690), about 1e300, is compressed to stay finite
LIMIT = 1e290  # a ratio or shift beyond this counts as this


def _finite_exp(x: Any) -> Any:
    """exp(x) up to the ceiling, and then a curve that still rises but never overflows."""
    return np.exp(np.minimum(x, LOG_CEILING)) * (1 + np.log1p(np.maximum(x - LOG_CEILING, 0)))


_compiled_finite_exp = kernel()(_finite_exp)


@inline_kernel
def _add_subband(
    sums: tuple, ratio: Any, log_ratio: Any, shift: Any, log_gamma: Any,
    exponents: np.ndarray, band: int,
) -> tuple:  # fmt: skip
    """Add to the sum of the plain terms. Exponents are set aside until the largest is known."""
    (total, peak), shift = sums, max(min(shift, LIMIT), -LIMIT)
    store(exponents, band * LANES, log_gamma - shift, LANES)
    return total + (np.euler_gamma * ratio + shift - log_ratio), max(peak, log_gamma - shift)


@inline_kernel
def _finish(sums: tuple, exponents: np.ndarray, spare: np.ndarray, out: np.ndarray) -> None:
    """Add the exponentials, as multiples of the largest, and write as many lanes as fit."""
    total, peak, tails = sums[0] - len(exponents) * (1 + np.euler_gamma), sums[1], fill(0.0)
    for band in range(len(exponents)):
        tails = tails + exp(load(exponents, band * LANES) - peak)
    whole = max(total + tails * exp(min(peak, EXP_RANGE)), 0)
    for row, values in enumerate((whole, total, peak, tails)):  # the few that overflow go singly
        store(spare, row * LANES, values, LANES)
    for q in range(len(out)):
        if spare[2, q] < EXP_RANGE:
            out[q] = spare[0, q]
        else:
            out[q] = max(spare[1, q] + _compiled_finite_exp(spare[2, q] + np.log(spare[3, q])), 0)


@kernel()
def _divergences(queries: np.ndarray, references: np.ndarray, same: bool, out: np.ndarray) -> None:
    """Both hold (location, scale, 1 / scale, log scale), as (signatures, subbands, 4).

    If they are the `same`, each pair is visited once: the way back shares most of the work.
    `there` and `home` are each way's (sum of plain terms, largest exponent).
    """
    bands = queries.shape[1]
    block, spare = np.ones((bands, 4, LANES)), np.empty((4, LANES))
    forth, back = np.empty((bands, LANES)), np.empty((bands, LANES))  # each way's exponents
    for start in range(0, len(references), LANES):
        stop = min(start + LANES, len(references))
        for q, band, k in np.ndindex(stop - start, bands, 4):
            block[band, k, q] = references[start + q, band, k]
        for p in range(stop if same else len(queries)):
            there = home = fill(0.0), fill(0.0)
            for band in range(bands):
                locations, scales, rates, logs = load_four(block, 4 * band * LANES, LANES)
                gap, log = queries[p, band, 0] - locations, queries[p, band, 3] - logs
                scale, rate = queries[p, band, 1], queries[p, band, 2]
                ratio, inverse = min(scale * rates, LIMIT), min(rate * scales, LIMIT)
                gamma, other = log_gammas(ratio, inverse, log)
                there = _add_subband(there, ratio, log, gap * rates, gamma, forth, band)
                if same:
                    home = _add_subband(home, inverse, 0 - log, gap * -rate, other, back, band)
            _finish(there, forth, spare, out[p, start:stop])
            if same:
                _finish(home, back, spare, out[start:stop, p])


def _parameters(name: str, values: ArrayLike) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype.kind not in "buif" or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite real numbers")
    return array.astype(float)


def gumbel_kl(
    loc_p: ArrayLike, scale_p: ArrayLike, loc_q: ArrayLike, scale_q: ArrayLike
) -> np.ndarray:
    """KL(p ‖ q) between Gumbel distributions. The arguments broadcast.

    A scale of zero counts as `FLOOR`. The result is always finite: values above 1e300 are
    compressed, in their true order.

    Examples
    --------
    >>> gumbel_kl(0, 1, [0, 1], 2).round(3).tolist()
    [0.291, 0.366]
    """
    from scipy.special import gammaln

    loc_p, loc_q = _parameters("loc_p", loc_p), _parameters("loc_q", loc_q)
    scales = _parameters("scale_p", scale_p), _parameters("scale_q", scale_q)
    if any((scale < 0).any() for scale in scales):
        raise ValueError("a scale cannot be negative")
    scale_p, scale_q = (np.where(scale == 0, FLOOR, scale) for scale in scales)
    with np.errstate(over="ignore"):
        ratio = np.minimum(scale_p / scale_q, LIMIT)
        shift = np.clip((loc_p - loc_q) / scale_q, -LIMIT, LIMIT)
    total = np.euler_gamma * (ratio - 1) - (np.log(scale_p) - np.log(scale_q)) + shift - 1
    return np.maximum(total + _finite_exp(gammaln(ratio + 1) - shift), 0)


def _columns(name: str, signatures: ArrayLike) -> np.ndarray:
    rows = _parameters(name, signatures)
    if rows.ndim == 3 and rows.shape[2] == 2:
        rows = rows.reshape(len(rows), 2 * rows.shape[1])
    if rows.ndim != 2 or rows.shape[1] % 2 or rows.size == 0:
        raise ValueError(f"{name} must be rows of (location, scale) pairs, not shape {rows.shape}")
    if (rows < 0).any():
        raise ValueError(f"{name} has negative values: KL needs signatures that are not rescaled")
    peak = rows.max(axis=1, keepdims=True)
    rows = np.maximum(rows, np.where(peak > 0, np.clip(peak / 100, 1e-305, FLOOR), FLOOR))
    location, scale = rows[:, 0::2], rows[:, 1::2]
    return np.ascontiguousarray(np.stack([location, scale, 1 / scale, np.log(scale)], axis=2))


def kl_matrix(queries: ArrayLike, references: ArrayLike) -> np.ndarray:
    """Paper B's distance: KL(query ‖ reference), summed over subbands, for every pair.

    Signatures have the shape (n, 2 * subbands) or (n, subbands, 2), and each query gives a row.
    Parameters are floored at `FLOOR`, so that empty subbands compare as equal; a faint clip's floor
    is a hundredth of its largest parameter, if that is lower. As in `gumbel_kl`, all is finite.
    """
    p, q = _columns("queries", queries), _columns("references", references)
    if p.shape[1] != q.shape[1]:
        raise ValueError(f"queries have {p.shape[1]} subbands, but references have {q.shape[1]}")
    out = np.empty((len(p), len(q)))
    _divergences(p, q, np.array_equal(p, q), out)
    return out
