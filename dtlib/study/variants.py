"""Paper B's signature with one part changed: the statistic of a block, or the fitted law."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import digamma, gammaln, polygamma

from dtlib.wavelets import BANDS, CELL, FLOOR, subband_magnitudes
from dtlib.wavelets.gumbel import fit_rows, middle, sorted_blocks

STATISTICS = ("minimum", "median", "maximum")
NARROWEST = 1e-4  # caps a gamma's shape near 5,000: for equal samples it would be infinite


def block_statistics(clip: ArrayLike) -> list[np.ndarray]:
    """Both levels' `STATISTICS` of the 2×2×2 blocks of magnitudes, as (3, 28, blocks)."""
    found = []
    for level in subband_magnitudes(clip):
        even = np.moveaxis(level[: len(level) // 2 * 2], -1, 0)  # so that no block spans two bands
        rows = sorted_blocks(even.reshape(-1, *even.shape[2:]), CELL)
        found.append(np.array([rows[:, 0], middle(rows), rows[:, -1]]).reshape(3, BANDS, -1))
    return found


def block_signatures(clip: ArrayLike) -> np.ndarray:
    """A Gumbel signature for each of `STATISTICS`, as (3, 56, 2). Paper B's is second."""
    fits = [[fit_rows(rows) for rows in level] for level in block_statistics(clip)]
    return np.concatenate(fits, axis=1)


def block_changes(clip: ArrayLike, changed: ArrayLike) -> pd.Series:
    """How far each of `STATISTICS` moves in the average block, by (measure, statistic).

    The "absolute" change is in grey levels, and the "relative" one in percent of the statistic.
    """
    before, after = (np.dstack(block_statistics(each)) for each in (clip, changed))
    moves = pd.Series(np.abs(after - before).mean(axis=(1, 2), dtype=float), STATISTICS)
    sizes = before.mean(axis=(1, 2), dtype=float).clip(FLOOR)
    return pd.concat({"absolute": moves, "relative": 100 * moves / sizes})


def fit_gamma(samples: np.ndarray) -> np.ndarray:
    """The maximum-likelihood gamma (shape, scale) along the last axis of positive samples."""
    mean = samples.mean(axis=-1, dtype=float)
    gap = np.maximum(np.log(mean) - np.log(samples).mean(axis=-1, dtype=float), NARROWEST)
    # The peak is where log(shape) - digamma(shape) = gap, which is nearly linear in 1 / shape.
    shape = 0.5 / gap
    for _ in range(4):
        slope = shape * (shape * polygamma(1, shape) - 1)
        shape = 1 / (1 / shape - (np.log(shape) - digamma(shape) - gap) / slope)
    return np.stack([shape, mean / shape], axis=-1)


def gamma_signature(clip: ArrayLike) -> np.ndarray:
    """The gamma (shape, scale) of each subband's block medians, as (56, 2).

    Medians are raised to `FLOOR`, since a gamma law needs positive samples.
    """
    medians = (level[1].clip(FLOOR) for level in block_statistics(clip))
    return np.concatenate([fit_gamma(rows) for rows in medians])


def gamma_kl_matrix(queries: ArrayLike, references: ArrayLike) -> np.ndarray:
    """KL(query ‖ reference) between gamma signatures, flat or not, summed over subbands.

    A gamma's log-density is linear in x and log x, so all pairs take two matrix products.
    """
    p, q = (np.asarray(rows, float) for rows in (queries, references))
    p, q = p.reshape(len(p), -1), q.reshape(len(q), -1)
    if not ((p > 0).all() and (q > 0).all()):
        raise ValueError("KL needs positive shapes and scales: do not rescale the signatures")
    shape, scale, shape_q, scale_q = p[:, ::2], p[:, 1::2], q[:, ::2], q[:, 1::2]
    entropy = shape + np.log(scale) + gammaln(shape) + (1 - shape) * digamma(shape)
    mean, mean_log = shape * scale, digamma(shape) + np.log(scale)
    normaliser = gammaln(shape_q) + shape_q * np.log(scale_q)
    surprise = mean @ (1 / scale_q).T - mean_log @ (shape_q - 1).T + normaliser.sum(axis=1)
    return np.maximum(surprise - entropy.sum(axis=1, keepdims=True), 0)
